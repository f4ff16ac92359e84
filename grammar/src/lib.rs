//! The syntax of `.pws` files: a parser, and a tree with byte spans.

pub mod ast;
mod span;

pub use span::Span;
