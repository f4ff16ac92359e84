//! The schemes that are timed, as the build script lists them.

use crate::inputs::Inputs;
use crate::timing::Case;

/// One scheme, in each of its forms.
pub struct Subject {
    /// Its name.
    pub name: &'static str,
    /// Its source file.
    pub path: &'static str,
    /// Its `.pwb` file.
    pub image: &'static [u8],
    /// Encoding, decoding, rejecting and reading messy input through the macro.
    pub cases: for<'a> fn(&'a Inputs) -> [Case<'a>; 4],
    /// The size of the tables in its generated Rust.
    pub table_bytes: usize,
}

include!(concat!(env!("OUT_DIR"), "/subjects.rs"));
