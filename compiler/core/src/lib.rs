//! The pws compiler. It does no I/O: text goes in, and a checked [`Scheme`] comes out.

pub mod alphabet;
pub mod automatic;
pub mod blocked;
pub mod bytecode;
mod claims;
pub mod codec;
mod diagnostic;
pub mod front;
pub mod glyphs;
pub mod ir;
mod lower;
pub mod opt;
mod pipeline;
pub mod policy;
pub mod rust;
mod scheme;
mod sources;
pub mod text;

pub use diagnostic::{Diagnostic, Severity, nearest};
pub use pipeline::{Compilation, compile, compile_draft, compile_where};
pub use pws_grammar::Span;
pub use scheme::{Data, Example, Mark, Outcome, Scheme, Site, Watched};
pub use sources::{File, Files, Location, NoFiles, Sources};
