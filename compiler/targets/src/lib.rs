//! The C, JavaScript and HTML back ends.

pub mod c;
