//! Inputs for the tests and benchmarks. They need no compiler, so the benchmarks build quickly.

pub mod fresh;
mod values;

pub use values::{items, messy, number, value};
