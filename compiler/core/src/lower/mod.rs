//! From 128-bit numbers to machine words, and from the optimiser's graph back to a program.

mod divide;
mod emit;
mod schedule;
mod words;

pub(crate) use divide::divide;
pub(crate) use emit::emit;
pub(crate) use words::Wide;
