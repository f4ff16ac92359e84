//! Runs a plan.

use core::cell::Cell;

use super::{Column, Index, LANES, Line, Plan, Step};
use crate::engine::memory::{Memory, Rows, arithmetic};
use crate::engine::ops::{Bits, Kind, Row};

/// Runs the first of a loop's `count` rounds, and gives how many: all, unless a check fails.
#[inline(never)]
pub fn run(plan: &Plan, cells: &[Cell<u64>], entries: &[u64], count: u64) -> u64 {
    let memory = Memory::new(cells, entries);
    let mut stretch = Stretch { memory, start: 0, lanes: count.min(LANES.into()) as usize };
    for &(cell, column) in &plan.fills {
        let number = memory.get(cell.into());
        stretch.column(column).iter().for_each(|lane| lane.set(number));
    }
    while stretch.start < count && plan.steps.iter().all(|step| stretch.step(step)) {
        stretch.start += stretch.lanes as u64;
        stretch.lanes = (count - stretch.start).min(LANES.into()) as usize;
    }
    stretch.start
}

/// Some rounds in a row.
#[derive(Clone, Copy)]
struct Stretch<'a> {
    memory: Memory<'a>,
    start: u64,
    lanes: usize,
}

impl<'a> Stretch<'a> {
    #[inline(always)]
    fn column(self, first: u32) -> &'a [Cell<u64>] {
        &self.memory.cells[first as usize..][..self.lanes]
    }

    /// Runs a step, and gives whether its check, if it is one, passes in all lanes.
    fn step(mut self, step: &Step) -> bool {
        self.memory = Memory::new(self.memory.cells, self.memory.entries);
        let memory = self.memory;
        match *step {
            Step::Rounds(to) => {
                self.column(to).iter().zip(self.start..).for_each(|(to, n)| to.set(n))
            }
            Step::Fetch(to, line) => {
                let mut cell = line.at(self.start);
                for to in self.column(to) {
                    to.set(memory.get(cell));
                    cell = cell.wrapping_add(line.stride);
                }
            }
            Step::Row(ref column) if column.kind == Kind::Check => {
                return self.check(self.row(column));
            }
            Step::Row(ref column) => arithmetic(column.kind, (self, self.row(column))),
            Step::Fold(ref column) => match column.kind {
                Kind::Add => self.fold(self.row(column), u64::wrapping_add),
                Kind::Xor => self.fold(self.row(column), |a, b| a ^ b),
                Kind::Or => self.fold(self.row(column), |a, b| a | b),
                _ => self.fold(self.row(column), |a, b| a & b),
            },
            Step::Carry { from, to } => memory.set(to.into(), memory.get(from.into())),
            Step::Keep { from, to } => {
                memory.set(to.into(), self.column(from)[self.lanes - 1].get())
            }
            Step::Put { from, cell, len, index } => {
                let variable = &memory.cells[cell as usize..][..len as usize];
                let values = self.column(from.cell).iter().map(|value| from.of(value.get()));
                match index {
                    Index::Line(line) => self.put(variable, line, values),
                    Index::Column(index) => {
                        let indexes = self.column(index.cell).iter().map(|at| index.of(at.get()));
                        indexes.zip(values).for_each(|(at, value)| store(variable, at, value));
                    }
                }
            }
        }
        true
    }

    /// A row with the columns of this stretch.
    fn row(self, &Column { mut row, moving, .. }: &Column) -> Row {
        let [a, b, c] = moving.map(|moves| if moves { self.start as u32 } else { 0 });
        (row.a.cell, row.b.cell, row.c) = (row.a.cell + a, row.b.cell + b, row.c + u64::from(c));
        row
    }

    fn check(self, row: Row) -> bool {
        let lanes = self.column(row.a.cell).iter().zip(self.column(row.b.cell));
        lanes.fold(true, |all, (a, b)| all & row.holds(row.a.of(a.get()), row.b.of(b.get())))
    }

    #[inline(always)]
    fn fold(self, row: Row, combine: impl Fn(u64, u64) -> u64) {
        let values = self.column(row.b.cell).iter().map(Cell::get);
        let first = self.memory.get(row.a.cell.into());
        let total = match row.b.is_whole() {
            true => values.fold(first, combine),
            false => values.fold(first, |total, b| combine(total, row.b.of(b))),
        };
        self.column(row.out.cell)[self.lanes - 1].set(total & row.out.mask);
    }

    #[inline(always)]
    fn put(self, variable: &[Cell<u64>], line: Line, values: impl Iterator<Item = u64>) {
        let mut at = line.at(self.start);
        let run = usize::try_from(at).ok().and_then(|at| variable.get(at..)?.get(..self.lanes));
        if let (1, Some(run)) = (line.stride, run) {
            return run.iter().zip(values).for_each(|(cell, value)| cell.set(value));
        }
        for value in values {
            store(variable, at, value);
            at = at.wrapping_add(line.stride);
        }
    }
}

#[inline(always)]
fn store(variable: &[Cell<u64>], index: u64, value: u64) {
    if index < variable.len() as u64 {
        variable[index as usize].set(value);
    }
}

impl Rows for (Stretch<'_>, Row) {
    #[inline(always)]
    fn each(self, compute: impl Fn(Memory, &Row, u64, u64, u64) -> u64) {
        let (stretch, row) = self;
        let [out, a, b] = [row.out, row.a, row.b].map(|bits| stretch.column(bits.cell));
        let memory = stretch.memory;
        macro_rules! lanes {
            ($of_a:expr, $of_b:expr, $of_out:expr) => {
                for lane in 0..stretch.lanes {
                    let (a, b) = ($of_a.of(a[lane].get()), $of_b.of(b[lane].get()));
                    out[lane].set($of_out.of(compute(memory, &row, a, b, lane as u64)));
                }
            };
        }
        // Each case is a loop of its own, without the shaping that is known to do nothing.
        let (whole, masked) = (Bits::whole(0), Bits { turn: 0, ..row.out });
        if row.out.turn != 0 || !row.b.is_whole() {
            lanes!(row.a, row.b, row.out);
        } else if !row.a.is_whole() {
            lanes!(row.a, whole, masked);
        } else {
            lanes!(whole, whole, masked);
        }
    }
}
