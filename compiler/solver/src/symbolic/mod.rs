//! Programs as formulas: what a run computes, in terms of inputs that are left open.

mod problem;
mod simplify;
mod term;
mod unroll;
mod untangle;

pub use problem::Problem;
pub use term::{Kind, Node, Term, Terms};
pub use unroll::{Run, unroll};
