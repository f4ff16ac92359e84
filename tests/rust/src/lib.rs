//! Runs the examples of the manual's page on Rust. The other tests are in `tests/`.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
