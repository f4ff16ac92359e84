//! The `#[password_scheme]` attribute.
