//! The interpreter's loop.

use alloc::vec;
use alloc::vec::Vec;
use core::cell::Cell;

use super::columns;
use super::memory::{Memory, Rows, arithmetic};
use super::ops::{Bits, Compiled, Kind, Op, Row, Stop, Term};
use super::space::Space;
use crate::bytecode::Binary;

/// What all of a program's routines and machines share.
#[derive(Debug)]
pub struct Engine {
    /// Every table's entries, padded to a power of two.
    entries: Vec<u64>,
    constants: Vec<(u64, u32)>,
    cells: usize,
}

impl From<Space> for Engine {
    fn from(mut space: Space) -> Engine {
        space.entries.resize(space.entries.len().next_power_of_two(), 0);
        let constants = space.constants.into_iter().collect();
        Engine { entries: space.entries, constants, cells: space.cells as usize }
    }
}

impl Engine {
    /// Memory for one machine.
    pub fn memory(&self) -> Vec<u64> {
        let mut cells = vec![0; self.cells.next_power_of_two()];
        self.constants.iter().for_each(|&(number, cell)| cells[cell as usize] = number);
        cells
    }

    /// Runs a routine on what [`Engine::memory`] gave.
    #[inline]
    pub fn run(&self, routine: &Compiled, cells: &mut [u64]) -> Result<(), Stop> {
        match execute(&routine.ops, routine, &self.entries, cells) {
            None => Ok(()),
            Some(exit) => {
                let exit = &routine.exits[exit as usize];
                if !exit.ops.is_empty() {
                    execute(&exit.ops, routine, &self.entries, cells);
                }
                let detail = exit.detail.of(cells[exit.detail.cell as usize]) as u32;
                Err(Stop { site: exit.site, detail })
            }
        }
    }
}

#[inline(always)]
fn read(memory: Memory, bits: Bits, shaped: bool) -> u64 {
    let number = memory.get(bits.cell.into());
    if shaped { bits.of(number) } else { number }
}

/// Stores what `compute` makes of a row and its operands.
#[inline(always)]
fn run_row(memory: Memory, row: &Row, shaped: bool, compute: impl Fn(u64, u64) -> u64) {
    let result = compute(read(memory, row.a, shaped), read(memory, row.b, shaped));
    memory
        .set(row.out.cell.into(), if shaped { row.out.of(result) } else { result & row.out.mask });
}

impl Rows for (Memory<'_>, &Op) {
    #[inline(always)]
    fn each(self, compute: impl Fn(Memory, &Row, u64, u64, u64) -> u64) {
        let (memory, op) = self;
        let run = |row, shaped| run_row(memory, row, shaped, |a, b| compute(memory, row, a, b, 0));
        match op.shaped {
            true => op.rows.iter().for_each(|row| run(row, true)),
            false => op.rows.iter().for_each(|row| run(row, false)),
        }
    }
}

/// Combines each row's terms, whose `with` and bits `value` turns into a number.
#[inline(always)]
fn gather(memory: Memory, op: &Op, terms: &[Term], by: Binary, value: impl Fn(u64, u64) -> u64) {
    let run = |row: &Row, shaped| {
        let terms = terms.get(row.c as usize..row.d as usize).unwrap_or_default();
        let values = terms.iter().map(|term| value(term.with, read(memory, term.bits, shaped)));
        run_row(memory, row, shaped, |a, _| values.clone().fold(a, |sum, b| by.apply(sum, b)));
    };
    match op.shaped {
        true => op.rows.iter().for_each(|row| run(row, true)),
        false => op.rows.iter().for_each(|row| run(row, false)),
    }
}

/// Where the first row whose test fails leads.
#[inline(always)]
fn failed(memory: Memory, op: &Op) -> Option<u32> {
    let holds =
        |row: &Row, shaped| row.holds(read(memory, row.a, shaped), read(memory, row.b, shaped));
    let row = match op.shaped {
        true => op.rows.iter().find(|row| !holds(row, true)),
        false => op.rows.iter().find(|row| !holds(row, false)),
    };
    row.map(|row| row.out.cell)
}

/// Runs operations, and gives the exit of the check that fails, if one does.
#[inline(never)]
fn execute(ops: &[Op], routine: &Compiled, entries: &[u64], cells: &mut [u64]) -> Option<u32> {
    if cells.is_empty() || entries.is_empty() {
        return None;
    }
    let memory = Memory { cells: Cell::from_mut(cells).as_slice_of_cells(), entries };
    let terms = &routine.terms[..];
    let field = |_, bits| bits;
    let entry = |start, index| memory.entry(start, index);
    let from = |target: u32| ops.get(target as usize..).unwrap_or_default().iter();
    let mut rest = ops.iter();
    loop {
        let op = rest.next()?;
        match op.kind {
            Kind::Store => {
                for row in &op.rows {
                    // Staying in the variable keeps a routine away from its loops' counts.
                    let index = read(memory, row.a, true).wrapping_add(row.c);
                    if index < row.d {
                        memory.set(u64::from(row.out.cell) + index, read(memory, row.b, true));
                    }
                }
            }
            Kind::XorFields => gather(memory, op, terms, Binary::Xor, field),
            Kind::OrFields => gather(memory, op, terms, Binary::Or, field),
            Kind::AddFields => gather(memory, op, terms, Binary::Add, u64::wrapping_mul),
            Kind::XorLookups => gather(memory, op, terms, Binary::Xor, entry),
            Kind::OrLookups => gather(memory, op, terms, Binary::Or, entry),
            Kind::AddLookups => gather(memory, op, terms, Binary::Add, entry),
            Kind::Copy => copy(memory, op.rows.first()?),
            Kind::Check => {
                if let Some(exit) = failed(memory, op) {
                    return Some(exit);
                }
            }
            Kind::Branch => {
                if let Some(target) = failed(memory, op) {
                    rest = from(target);
                }
            }
            Kind::Jump => rest = from(op.rows.first()?.out.cell),
            Kind::Enter => {
                let row = op.rows.first()?;
                let count = read(memory, row.a, true).min(row.d);
                let plan = routine.plans.get(row.b.cell as usize);
                let plan = plan.filter(|_| count >= columns::WORTHWHILE);
                memory.set(row.c, plan.map_or(0, |plan| columns::run(plan, memory, count)));
                memory.set(row.c + 1, count);
                rest = from(row.out.cell);
            }
            Kind::Next => {
                let row = op.rows.first()?;
                let round = memory.get(row.c);
                if round < memory.get(row.c + 1) {
                    memory.set(row.c, round + 1);
                    memory.set(row.a.cell.into(), round);
                    rest = from(row.out.cell);
                }
            }
            kind => arithmetic(kind, (memory, op)),
        }
    }
}

#[inline(never)]
fn copy(memory: Memory, row: &Row) {
    let cells = |first: u64| &memory.cells[first as usize..][..row.d as usize];
    cells(row.out.cell.into()).iter().zip(cells(row.c)).for_each(|(to, from)| to.set(from.get()));
}
