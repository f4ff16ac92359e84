//! Shared by the tests and benchmarks.

pub mod c;
pub mod conformance;
pub mod generated;
pub mod interpreted;
pub mod js;
pub mod random;
pub mod schemes;
pub mod trial;
pub mod vectors;
