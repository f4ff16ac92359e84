//! How a command ends.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

use crate::terminal;

/// Why a command did not end with "yes".
#[derive(Debug)]
pub enum Stop {
    /// The answer is no, for this reason. Status 1.
    No(String),
    /// The answer is no, and the user has been told why. Status 1.
    Reported,
    /// The call is wrong, or names a file that cannot be read or written. Status 2.
    Usage(String),
    /// Nobody reads standard output any more. Status 0, without a word.
    Closed,
}

/// What a command, or a step of one, gives.
pub type Result<T = (), E = Stop> = std::result::Result<T, E>;

impl Stop {
    /// The answer is no.
    pub fn no(reason: impl Display) -> Stop {
        Stop::No(reason.to_string())
    }

    /// The call is wrong.
    pub fn usage(reason: impl Display) -> Stop {
        Stop::Usage(reason.to_string())
    }

    /// Tells the user, and gives the exit status.
    pub fn report(self) -> u8 {
        if let Stop::No(reason) | Stop::Usage(reason) = &self {
            terminal::error(reason);
        }
        match self {
            Stop::Closed => 0,
            Stop::No(_) | Stop::Reported => 1,
            Stop::Usage(_) => 2,
        }
    }
}

/// For the standard streams. Errors on files go through [`crate::files`], which names them.
impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Stop {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Stop::Closed,
            _ => Stop::usage(format_args!("cannot read or write a standard stream: {error}")),
        }
    }
}

/// The exit status for a command's result.
pub fn status(result: Result) -> ExitCode {
    ExitCode::from(result.map_or_else(Stop::report, |()| 0))
}
