//! The pws compiler. It does no I/O: text goes in, and a checked [`Scheme`] comes out.

mod diagnostic;
pub mod ir;
mod scheme;
pub mod text;

pub use diagnostic::{Diagnostic, Severity, nearest};
pub use pws_grammar::Span;
pub use scheme::{Data, Example, Mark, Outcome, Scheme, Site, Watched};
