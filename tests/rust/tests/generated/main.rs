//! Generated Rust, as a game would use it.

mod blocks;
mod corpus;
mod interface;
mod own;
mod source;
