//! Run-time support for pws password schemes.
#![no_std]

#[cfg(feature = "interpreter")]
extern crate alloc;

#[cfg(feature = "interpreter")]
pub mod schema;
mod site;

pub use site::SiteKind;
