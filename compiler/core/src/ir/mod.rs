//! One-way programs: what the checker produces, the optimiser rewrites and every back end prints.
//!
//! A program knows only unsigned numbers, arrays of them, bounded loops and checks. Arithmetic
//! wraps at 128 bits, and everything is total: no expression or store can fail, so a pass may
//! evaluate one early, late or not at all. [`Machine`] is the reference for the meaning.

mod builder;
mod expr;
mod machine;
mod program;

pub use builder::Builder;
pub use expr::{Expr, Node, Op, Table, Unary};
pub use machine::{Failure, Machine};
pub use program::{Block, MarkId, Port, Program, Role, SiteId, Stmt, Var, VarId, walk};
pub use pws_runtime::schema::{bit_length, mask};
