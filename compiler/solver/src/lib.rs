//! Proves, counts, searches and repairs the passwords of any pws scheme.

mod answer;
mod budget;
mod engine;
mod symbolic;

pub use answer::{Count, Estimate, Verdict, log2};
pub use budget::{Budget, Exhausted};
