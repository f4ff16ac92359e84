//! Shared by the tests and benchmarks.

pub mod c;
pub mod random;
pub mod trial;
