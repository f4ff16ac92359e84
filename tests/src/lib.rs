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

/// What generated Rust and its glue name, for a program that is given only this library.
pub mod linked {
    pub use pws_runtime::*;
    pub use pws_samples::{items, number};
}
