//! The interpreter's loop.

use alloc::vec;
use alloc::vec::Vec;
use core::hint::select_unpredictable;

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

/// Cells and tables whose lengths are powers of two. Masking an index keeps any routine inside
/// them, and takes the place of a bounds check.
struct Memory<'a> {
    cells: &'a mut [u64],
    entries: &'a [u64],
}

impl Memory<'_> {
    #[inline(always)]
    fn get(&self, cell: u64) -> u64 {
        self.cells[cell as usize & (self.cells.len() - 1)]
    }

    #[inline(always)]
    fn set(&mut self, cell: u64, number: u64) {
        self.cells[cell as usize & (self.cells.len() - 1)] = number;
    }

    #[inline(always)]
    fn entry(&self, index: u64) -> u64 {
        self.entries[index as usize & (self.entries.len() - 1)]
    }

    #[inline(always)]
    fn read(&self, bits: Bits, shaped: bool) -> u64 {
        let number = self.get(bits.cell.into());
        if shaped { bits.of(number) } else { number }
    }

    /// Stores what `compute` makes of each row, its two operands, and whether it is shaped.
    #[inline(always)]
    fn each(&mut self, op: &Op, compute: impl Fn(&Self, &Row, u64, u64, bool) -> u64) {
        if op.shaped {
            for row in &op.rows {
                let (a, b) = (self.read(row.a, true), self.read(row.b, true));
                self.set(row.out.cell.into(), row.out.of(compute(self, row, a, b, true)));
            }
        } else {
            for row in &op.rows {
                let (a, b) = (self.read(row.a, false), self.read(row.b, false));
                self.set(row.out.cell.into(), compute(self, row, a, b, false) & row.out.mask);
            }
        }
    }

    #[inline(always)]
    fn binary(&mut self, op: &Op, operation: Binary) {
        self.each(op, |_, _, a, b, _| operation.apply(a, b));
    }

    /// Combines each row's terms, whose bits `value` turns into numbers.
    #[inline(always)]
    fn gather(
        &mut self,
        op: &Op,
        terms: &[Term],
        operation: Binary,
        value: impl Fn(&Self, u64, u64) -> u64,
    ) {
        self.each(op, |memory, row, mut sum, _, shaped| {
            for term in terms.get(row.c as usize..row.d as usize).unwrap_or_default() {
                sum =
                    operation.apply(sum, value(memory, memory.read(term.bits, shaped), term.with));
            }
            sum
        });
    }

    /// Where the first row whose test fails leads.
    #[inline(always)]
    fn failed(&self, op: &Op) -> Option<u32> {
        let fails =
            |row: &Row, shaped| !row.holds(self.read(row.a, shaped), self.read(row.b, shaped));
        let row = match op.shaped {
            true => op.rows.iter().find(|row| fails(row, true)),
            false => op.rows.iter().find(|row| fails(row, false)),
        };
        row.map(|row| row.out.cell)
    }
}

/// The high word of a product.
#[inline(always)]
pub(super) fn high(a: u64, b: u64) -> u64 {
    ((u128::from(a) * u128::from(b)) >> 64) as u64
}

/// Runs operations, and gives the exit of the check that fails, if one does.
#[inline(never)]
fn execute(ops: &[Op], routine: &Compiled, entries: &[u64], cells: &mut [u64]) -> Option<u32> {
    if cells.is_empty() || entries.is_empty() {
        return None;
    }
    let mut memory = Memory { cells, entries };
    let terms = &routine.terms[..];
    let field = |_: &Memory, bits: u64, _| bits;
    let product = |_: &Memory, bits: u64, factor| bits.wrapping_mul(factor);
    let entry = |memory: &Memory, index: u64, start| memory.entry(index.wrapping_add(start));
    let from = |target: u32| ops.get(target as usize..).unwrap_or_default().iter();
    let mut rest = ops.iter();
    loop {
        let op = rest.next()?;
        match op.kind {
            Kind::Move => memory.each(op, |_, _, a, _, _| a),
            Kind::Add => memory.binary(op, Binary::Add),
            Kind::Sub => memory.binary(op, Binary::Sub),
            Kind::Mul => memory.binary(op, Binary::Mul),
            Kind::Div => memory.binary(op, Binary::Div),
            Kind::Rem => memory.binary(op, Binary::Rem),
            Kind::And => memory.binary(op, Binary::And),
            Kind::Or => memory.binary(op, Binary::Or),
            Kind::Xor => memory.binary(op, Binary::Xor),
            Kind::Shl => memory.binary(op, Binary::Shl),
            Kind::Shr => memory.binary(op, Binary::Shr),
            Kind::Lt => memory.binary(op, Binary::Lt),
            Kind::Le => memory.binary(op, Binary::Le),
            Kind::Count => memory.each(op, |_, _, a, _, _| a.count_ones().into()),
            Kind::Parity => memory.each(op, |_, _, a, _, _| (a.count_ones() & 1).into()),
            Kind::MulAdd => {
                memory.each(op, |_, row, a, b, _| a.wrapping_mul(row.c).wrapping_add(b))
            }
            Kind::Quotient => memory.each(op, |_, row, a, _, _| high(a, row.c)),
            Kind::Remainder => {
                memory
                    .each(op, |_, row, a, _, _| a.wrapping_sub(high(a, row.c).wrapping_mul(row.d)));
            }
            Kind::Test => memory.each(op, |_, row, a, b, _| row.holds(a, b).into()),
            Kind::Select => memory.each(op, |memory, row, a, b, _| {
                select_unpredictable(memory.get(row.c) & row.d != 0, a, b)
            }),
            Kind::Lookup => memory.each(op, |memory, row, a, _, _| entry(memory, a, row.c)),
            Kind::Load => memory.each(op, |memory, row, a, _, _| memory.get(a.wrapping_add(row.c))),
            Kind::Store => {
                for row in &op.rows {
                    // Staying in the variable keeps a routine away from its loops' counts.
                    let index = memory.read(row.a, true).wrapping_add(row.c);
                    if index < row.d {
                        memory.set(u64::from(row.out.cell) + index, memory.read(row.b, true));
                    }
                }
            }
            Kind::XorFields => memory.gather(op, terms, Binary::Xor, field),
            Kind::OrFields => memory.gather(op, terms, Binary::Or, field),
            Kind::AddFields => memory.gather(op, terms, Binary::Add, product),
            Kind::XorLookups => memory.gather(op, terms, Binary::Xor, entry),
            Kind::OrLookups => memory.gather(op, terms, Binary::Or, entry),
            Kind::AddLookups => memory.gather(op, terms, Binary::Add, entry),
            Kind::Copy => {
                let Row { out, c, d, .. } = *op.rows.first()?;
                memory.cells.copy_within(c as usize..(c + d) as usize, out.cell as usize);
            }
            Kind::Check => {
                if let Some(exit) = memory.failed(op) {
                    return Some(exit);
                }
            }
            Kind::Branch => {
                if let Some(target) = memory.failed(op) {
                    rest = from(target);
                }
            }
            Kind::Jump => rest = from(op.rows.first()?.out.cell),
            Kind::Enter => {
                let row = op.rows.first()?;
                memory.set(row.c + 1, memory.read(row.a, true).min(row.d));
                memory.set(row.c, 0);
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
        }
    }
}
