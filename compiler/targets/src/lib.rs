//! The C, JavaScript and HTML back ends.

pub mod c;
pub mod html;
pub mod js;
