//! Shared by the tests and benchmarks.
