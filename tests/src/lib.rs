//! Shared by the tests and benchmarks.

pub mod c;
pub mod generated;
pub mod js;
pub mod random;
pub mod trial;
pub mod vectors;
