//! Runs a loop's body one row at a time over many rounds, which are its lanes.
//!
//! [`trace`] turns the body into rows without branches or stores, [`plan`] gives each value a
//! column of cells, and [`run`] works through the rounds a stretch at a time. Nothing is stored
//! before all checks of a stretch have passed, so the plain loop can take over from its start,
//! and report the failure.

mod plan;
mod run;
mod trace;

use alloc::vec::Vec;

use super::ops::{Bits, Kind, Row};
pub use run::run;
pub use trace::Loop;

/// The most rounds in a stretch. A few dozen columns of this many cells fit the nearest cache.
pub const LANES: u32 = 128;
/// The fewest rounds for which columns are quicker than the plain loop.
pub const WORTHWHILE: u64 = 8;

/// How to run a loop by columns. In its rows, a cell is the first of a column.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Cells that the loop does not change, each with the column to fill with it.
    fills: Vec<(u32, u32)>,
    steps: Vec<Step>,
}

/// A variable's cell for each round: `offset + stride * round`, wrapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    stride: u64,
    offset: u64,
}

#[derive(Clone, Debug)]
enum Step {
    /// Fills a column with the numbers of the rounds.
    Rounds(u32),
    /// Fills a column from cells.
    Fetch(u32, Line),
    /// Runs a row on each lane in turn, so that a lane may read what the one before has made.
    Row(Column),
    /// Like that, for a row that only combines `b` into the lane before's result, of which only
    /// the last is needed.
    Fold(Column),
    /// Copies a cell to another: a scalar to the place before its column's first lane.
    Carry { from: u32, to: u32 },
    /// Copies a column's last lane to a scalar.
    Keep { from: u32, to: u32 },
    /// Stores a column in a variable of `len` cells at `cell`.
    Put { from: Bits, cell: u32, len: u64, index: Index },
}

/// Where the lanes of a store go.
#[derive(Clone, Copy, Debug)]
enum Index {
    Line(Line),
    Column(Bits),
}

/// A row on columns.
#[derive(Clone, Debug)]
struct Column {
    kind: Kind,
    row: Row,
    /// Whether each of `a`, `b` and a select's `c` is an array that is read where it lies, and so
    /// starts further on for each stretch.
    moving: [bool; 3],
}

impl Line {
    fn at(self, round: u64) -> u64 {
        self.offset.wrapping_add(self.stride.wrapping_mul(round))
    }
}
