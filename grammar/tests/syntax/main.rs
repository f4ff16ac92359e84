//! The parser and the formatter.

mod errors;
mod format;
mod limits;
mod outline;
mod trees;

/// A file that uses every form of the syntax.
const TOUR: &str = include_str!("tour.pws");
