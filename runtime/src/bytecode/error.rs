//! Why a file does not load.

use core::fmt;

use super::VERSION;

/// Why bytes are not a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadError {
    /// They do not start as a `.pwb` file does.
    NotBytecode,
    /// The file is in a later version of the format.
    Newer {
        /// That version.
        version: u32,
    },
    /// The file's end is missing.
    Truncated,
    /// The file has changed since it was written.
    Damaged,
    /// The checksum holds, but no compiler would write this. The text says what is wrong.
    Invalid(&'static str),
    /// The program is past a limit.
    TooLarge {
        /// What it has too many of.
        what: &'static str,
        /// How many are allowed.
        limit: u64,
    },
}

/// Refuses the file as invalid, for this reason, unless the condition holds.
pub(crate) fn ensure(condition: bool, reason: &'static str) -> Result<(), LoadError> {
    if condition { Ok(()) } else { Err(LoadError::Invalid(reason)) }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotBytecode => f.write_str("this is not a .pwb file"),
            Self::Newer { version } => write!(
                f,
                "this .pwb file has format version {version}, but this release reads only up to \
                 version {VERSION}; update pws, or compile the scheme again"
            ),
            Self::Truncated => f.write_str("this .pwb file is damaged: its end is missing"),
            Self::Damaged => f.write_str("this .pwb file is damaged: its checksum does not match"),
            Self::Invalid(reason) => write!(f, "this .pwb file is invalid: {reason}"),
            Self::TooLarge { what, limit } => {
                write!(f, "this program is too large: it needs more than {limit} {what}")
            }
        }
    }
}

impl core::error::Error for LoadError {}
