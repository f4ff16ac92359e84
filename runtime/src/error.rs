//! Why encoding or decoding failed. Each error is two words, and allocates nothing.

use core::fmt;

use crate::SiteKind;

/// One check in a scheme. Generated code holds a static table of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// The kind of check.
    pub kind: SiteKind,
    /// The variable, field or special that it is about; may be empty.
    pub name: &'static str,
    /// One clause for the user, in which the first `{}`, if any, stands for the detail.
    pub message: &'static str,
}

/// Why text or symbols are not a password.
///
/// ```
/// use pws_runtime::{DecodeError, Site};
///
/// fn advice(error: DecodeError) -> String {
///     match error {
///         DecodeError::UnknownSymbol { position, .. } => format!("Look at letter {position}."),
///         DecodeError::Special { site: Site { name: "credits", .. } } => "Thank you!".into(),
///         _ => "Wrong password.".into(),
///     }
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DecodeError {
    /// Something is no symbol, or none that can stand where it does.
    UnknownSymbol {
        /// Which symbol, or in a grid which of the named cells, counted from 1.
        position: u32,
        /// The character that could not be read, if the fault was found in text.
        character: Option<char>,
    },
    /// There are too few or too many symbols.
    WrongLength {
        /// How many there are.
        found: u32,
        /// The fewest allowed. Both bounds are zero where the password's content sets its length.
        min: u32,
        /// The most allowed.
        max: u32,
    },
    /// A grid's cell is named twice.
    RepeatedCell {
        /// Which of the named cells repeats an earlier one, counted from 1.
        position: u32,
    },
    /// A checksum, constant or padding is wrong.
    FailedCheck {
        /// The check, with its name.
        site: &'static Site,
        /// The number in its message.
        detail: u32,
    },
    /// The password holds a value that its field cannot.
    OutOfRange {
        /// The check, with the field's name.
        site: &'static Site,
        /// The number in its message.
        detail: u32,
    },
    /// A rule of the scheme refuses what the password holds.
    Refused {
        /// The rule.
        site: &'static Site,
        /// The number in its message.
        detail: u32,
    },
    /// The password is a `special`, which holds no state.
    Special {
        /// The special, with its name.
        site: &'static Site,
    },
}

/// Why a state has no password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EncodeError {
    /// A value is outside its type.
    OutOfRange {
        /// The check, with the field's name.
        site: &'static Site,
        /// The number in its message.
        detail: u32,
    },
    /// A rule of the scheme refuses the state or the salt.
    Refused {
        /// The rule.
        site: &'static Site,
        /// The number in its message.
        detail: u32,
    },
    /// The password would be a `special`, which is never printed.
    Special {
        /// The special, with its name.
        site: &'static Site,
    },
    /// The scheme is at fault: something that its checker could not prove turned out false.
    Fault {
        /// The claim.
        site: &'static Site,
        /// The number in its message.
        detail: u32,
    },
}

impl DecodeError {
    /// The error for a decoder that stopped at `site`.
    #[inline]
    pub const fn at(site: &'static Site, detail: u32) -> Self {
        match site.kind {
            SiteKind::Length => Self::WrongLength { found: detail, min: 0, max: 0 },
            SiteKind::Symbol => Self::UnknownSymbol { position: detail, character: None },
            SiteKind::Check => Self::FailedCheck { site, detail },
            SiteKind::Range => Self::OutOfRange { site, detail },
            SiteKind::Refused | SiteKind::Fault => Self::Refused { site, detail },
            SiteKind::Special => Self::Special { site },
        }
    }

    /// The check that failed, unless the symbols themselves are at fault.
    pub const fn site(self) -> Option<&'static Site> {
        match self {
            Self::FailedCheck { site, .. }
            | Self::OutOfRange { site, .. }
            | Self::Refused { site, .. }
            | Self::Special { site } => Some(site),
            _ => None,
        }
    }

    /// The symbol to look at, counted from 1, where there is one.
    pub const fn position(self) -> Option<u32> {
        match self {
            Self::UnknownSymbol { position, .. } | Self::RepeatedCell { position } => {
                Some(position)
            }
            _ => None,
        }
    }
}

impl EncodeError {
    /// The error for an encoder that stopped at `site`.
    #[inline]
    pub const fn at(site: &'static Site, detail: u32) -> Self {
        match site.kind {
            SiteKind::Range => Self::OutOfRange { site, detail },
            SiteKind::Special => Self::Special { site },
            SiteKind::Fault => Self::Fault { site, detail },
            _ => Self::Refused { site, detail },
        }
    }

    /// The check that failed.
    pub const fn site(self) -> &'static Site {
        match self {
            Self::OutOfRange { site, .. }
            | Self::Refused { site, .. }
            | Self::Special { site }
            | Self::Fault { site, .. } => site,
        }
    }
}

/// A site's message, with the detail in the place of its first `{}`.
pub fn describe(message: &str, detail: u32) -> impl fmt::Display {
    fmt::from_fn(move |f| match message.as_bytes().windows(2).position(|pair| pair == b"{}") {
        Some(at) => write!(f, "{}{detail}{}", &message[..at], &message[at + 2..]),
        None => f.write_str(message),
    })
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::UnknownSymbol { position, character: Some(character) } => {
                write!(f, "unknown symbol {character:?} at position {position}")
            }
            Self::UnknownSymbol { position, .. } => {
                write!(f, "the symbol at position {position} cannot stand there")
            }
            Self::WrongLength { found, min, max } => {
                write!(f, "wrong length: {found} symbol{}", if found == 1 { "" } else { "s" })?;
                match max {
                    0 => Ok(()),
                    _ if min == max => write!(f, " instead of {max}"),
                    _ => write!(f, " instead of {min} to {max}"),
                }
            }
            Self::RepeatedCell { position } => {
                write!(f, "the cell at position {position} is named twice")
            }
            Self::FailedCheck { site, detail }
            | Self::OutOfRange { site, detail }
            | Self::Refused { site, detail } => describe(site.message, detail).fmt(f),
            Self::Special { site } => write!(f, "this is the special password `{}`", site.name),
        }
    }
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::OutOfRange { site, detail }
            | Self::Refused { site, detail }
            | Self::Fault { site, detail } => describe(site.message, detail).fmt(f),
            Self::Special { site } => {
                write!(f, "the password would be the special `{}`", site.name)
            }
        }
    }
}

impl core::error::Error for DecodeError {}

impl core::error::Error for EncodeError {}
