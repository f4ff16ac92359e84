//! Run-time support for pws password schemes.
#![no_std]

#[cfg(feature = "interpreter")]
extern crate alloc;

mod error;
mod password;
#[cfg(feature = "interpreter")]
pub mod schema;
mod site;
pub mod text;

pub use error::{DecodeError, EncodeError, Site, describe};
pub use password::Password;
pub use site::SiteKind;
