//! Why a program refused a password or a state.

use alloc::string::{String, ToString};
use core::fmt;

use crate::bytecode::Site;
use crate::{DecodeError, SiteKind, describe};

/// Why a [`Machine`](crate::Machine) stopped. It borrows from the program, and allocates nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure<'p> {
    /// There is an unknown symbol, a repeated cell or a wrong number of symbols.
    Text(DecodeError),
    /// A check failed, a value is outside its type, or the password is a `special`.
    Stopped {
        /// Which of these.
        site: &'p Site,
        /// The number in its message.
        detail: u32,
    },
}

impl<'p> Failure<'p> {
    /// The kind of failure.
    pub fn kind(self) -> SiteKind {
        match self {
            Failure::Text(DecodeError::WrongLength { .. }) => SiteKind::Length,
            Failure::Text(_) => SiteKind::Symbol,
            Failure::Stopped { site, .. } => site.kind,
        }
    }

    /// The variable, field or special that it is about; may be empty.
    pub fn subject(self) -> &'p str {
        match self {
            Failure::Text(_) => "",
            Failure::Stopped { site, .. } => &site.subject,
        }
    }

    /// The name of the `special` that the password is, or would be.
    pub fn special(self) -> Option<&'p str> {
        (self.kind() == SiteKind::Special).then(|| self.subject())
    }

    /// The symbol to look at, counted from 1, where there is one.
    pub fn position(self) -> Option<u32> {
        if let Failure::Text(error) = self { error.position() } else { None }
    }
}

impl fmt::Display for Failure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (*self, self.special()) {
            (_, Some(name)) => write!(f, "the password is the special `{name}`"),
            (Failure::Text(error), _) => error.fmt(f),
            (Failure::Stopped { site, detail }, _) => describe(&site.message, detail).fmt(f),
        }
    }
}

impl core::error::Error for Failure<'_> {}

/// A [`Failure`] that owns its text, or a wrong use of a [`Record`](super::Record).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The kind of failure. An unknown field counts as a value out of range.
    pub kind: SiteKind,
    /// The variable, field or special that it is about; may be empty.
    pub subject: String,
    /// One clause for the user.
    pub message: String,
    /// The symbol to look at, counted from 1, where there is one.
    pub position: Option<u32>,
}

impl Error {
    pub(super) fn new(kind: SiteKind, subject: &str, message: String) -> Error {
        Error { kind, subject: subject.into(), message, position: None }
    }

    /// The name of the `special` that the password is, or would be.
    pub fn special(&self) -> Option<&str> {
        (self.kind == SiteKind::Special).then_some(&self.subject)
    }
}

impl From<Failure<'_>> for Error {
    fn from(failure: Failure) -> Error {
        let error = Error::new(failure.kind(), failure.subject(), failure.to_string());
        Error { position: failure.position(), ..error }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl core::error::Error for Error {}
