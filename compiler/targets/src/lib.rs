//! The C, JavaScript and HTML back ends.
