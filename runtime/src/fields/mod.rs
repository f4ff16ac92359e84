//! The types in the interface of generated code. None allocates.

mod decoded;
mod flags;
mod list;
mod text;

pub use decoded::{Decoded, Warnings};
pub use flags::FlagsIter;
pub use list::{CapacityError, List};
pub use text::{Symbol, Text, TextError};
