//! Run-time support for pws password schemes.
#![no_std]

#[cfg(feature = "interpreter")]
extern crate alloc;

#[cfg(feature = "interpreter")]
pub mod bytecode;
#[cfg(feature = "interpreter")]
mod engine;
mod error;
mod fields;
#[doc(hidden)]
pub mod generated;
mod password;
#[cfg(feature = "interpreter")]
pub mod program;
#[cfg(feature = "interpreter")]
pub mod schema;
mod site;
pub mod text;

pub use error::{DecodeError, EncodeError, Site, describe};
pub use fields::{CapacityError, Decoded, FlagsIter, List, Symbol, Text, TextError, Warnings};
pub use password::Password;
#[cfg(feature = "interpreter")]
pub use program::{Failure, Machine, Program, Salting};
pub use site::SiteKind;
