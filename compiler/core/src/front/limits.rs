//! Budgets. Each is checked before the memory or time that it bounds is spent.

use crate::ir::Stmt;

/// The most cells in one value: scalars, lengths and tags, with every list full.
pub const CELLS: u64 = 1 << 21;
/// The most cells in all of a scheme's variables together.
pub const MEMORY: u64 = 1 << 23;
/// The most types that one type may mention, counting each use, and how deeply they may nest.
pub const TYPE_NODES: u64 = 1 << 16;
pub const TYPE_DEPTH: u32 = 32;
/// The most expressions and statements, after loops, functions and steps are expanded.
pub const WORK: usize = 1 << 20;
/// What a statement counts for, beside its expressions.
pub const STATEMENT: usize = 8;
/// How many steps of evaluation at compile time count as one unit of [`WORK`].
pub const STEPS_PER_WORK: u64 = 16;
/// The most nested expressions and calls, after functions and `def`s are expanded.
pub const DEPTH: usize = 512;
/// The bytes of stack that are set aside for that depth. Only what is used is ever touched.
pub const STACK: usize = 64 << 20;
/// The most steps that encoding or decoding may take.
pub const STEPS: u64 = 1 << 26;
/// The most rounds of one loop.
pub const ROUNDS: u32 = 1 << 21;
/// The most rounds of a loop that has to be checked round by round.
pub const UNROLLED: u32 = 1 << 12;
/// The most symbols in a password. A save block may have as many bytes as a value has cells.
pub const SYMBOLS: u64 = (1 << 16) - 1;
/// The most bits in a `radix` number.
pub const RADIX_BITS: u64 = 1 << 16;
/// The most files that one scheme may `use`.
pub const FILES: usize = 64;
/// The most `warn`s.
pub const WARNINGS: usize = 32;
/// The most values of what a `map` maps.
pub const MAP_VALUES: u128 = 1 << 16;
/// The most salts that encoding tries.
pub const ATTEMPTS: u32 = 1 << 12;

/// The most statements that running a block can take.
pub fn steps(block: &[Stmt]) -> u64 {
    let inner = |stmt: &Stmt| match stmt {
        Stmt::If { then, otherwise, .. } => steps(then).max(steps(otherwise)),
        Stmt::For { limit, body, .. } => steps(body).saturating_mul((*limit).into()),
        _ => 0,
    };
    block.iter().fold(0, |total: u64, stmt| total.saturating_add(inner(stmt)).saturating_add(1))
}
