//! The types of fields in generated code. All are `Copy`, and none allocates.

mod flags;
mod list;
mod text;

pub use flags::FlagsIter;
pub use list::{CapacityError, List};
pub use text::{Symbol, Text, TextError};
