//! The syntax of `.pws` files: a parser, a tree with byte spans, and a formatter.

pub mod ast;
mod build;
mod error;
mod format;
mod parser;
mod scan;
mod span;

pub use error::SyntaxError;
pub use format::format;
pub use parser::{parse, parse_expression};
pub use scan::{strip_comments, tokens};
pub use span::Span;

/// The largest source text, in bytes.
pub const MAX_SOURCE: usize = 1 << 20;
/// How deep brackets may nest.
pub const MAX_NESTING: usize = 64;
/// How deep an expression's tree may be, counting operators, indexes and `else if`s.
pub const MAX_DEPTH: usize = 256;
