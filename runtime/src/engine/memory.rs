//! Memory as running code sees it, and what the rows that compute a number mean.

use core::cell::Cell;
use core::hint::select_unpredictable;

use super::ops::{Kind, Row};
use crate::bytecode::Binary;

/// Cells and table entries, each a power of two in number. Masking an index keeps any routine
/// inside them, and takes the place of a bounds check.
#[derive(Clone, Copy)]
pub struct Memory<'a> {
    pub cells: &'a [Cell<u64>],
    pub entries: &'a [u64],
    cell_mask: usize,
    entry_mask: usize,
}

impl<'a> Memory<'a> {
    /// The compiler drops the bounds checks only in a function that this is inlined into.
    #[inline(always)]
    pub fn new(cells: &'a [Cell<u64>], entries: &'a [u64]) -> Self {
        let [cell_mask, entry_mask] =
            [cells.len(), entries.len()].map(|len| (len as u32).wrapping_sub(1) as usize);
        Memory {
            cells: &cells[..=cell_mask],
            entries: &entries[..=entry_mask],
            cell_mask,
            entry_mask,
        }
    }

    #[inline(always)]
    pub fn get(self, cell: u64) -> u64 {
        self.cells[cell as usize & self.cell_mask].get()
    }

    #[inline(always)]
    pub fn set(self, cell: u64, number: u64) {
        self.cells[cell as usize & self.cell_mask].set(number);
    }

    #[inline(always)]
    pub fn entry(self, start: u64, index: u64) -> u64 {
        self.entries[start.wrapping_add(index) as usize & self.entry_mask]
    }
}

/// Many rows, or one row on many lanes.
pub trait Rows: Sized {
    /// Stores what `compute` makes of each row, its two operands and its lane.
    fn each(self, compute: impl Fn(Memory, &Row, u64, u64, u64) -> u64);
}

/// The high word of a product.
#[inline(always)]
fn high(a: u64, b: u64) -> u64 {
    ((u128::from(a) * u128::from(b)) >> 64) as u64
}

/// Runs rows of a kind that computes a number from no more than its own operands.
#[inline(always)]
pub fn arithmetic(kind: Kind, rows: impl Rows) {
    match kind {
        Kind::Move => rows.each(|_, _, a, _, _| a),
        Kind::Add => rows.each(|_, _, a, b, _| Binary::Add.apply(a, b)),
        Kind::Sub => rows.each(|_, _, a, b, _| Binary::Sub.apply(a, b)),
        Kind::Mul => rows.each(|_, _, a, b, _| Binary::Mul.apply(a, b)),
        Kind::Div => rows.each(|_, _, a, b, _| Binary::Div.apply(a, b)),
        Kind::Rem => rows.each(|_, _, a, b, _| Binary::Rem.apply(a, b)),
        Kind::And => rows.each(|_, _, a, b, _| Binary::And.apply(a, b)),
        Kind::Or => rows.each(|_, _, a, b, _| Binary::Or.apply(a, b)),
        Kind::Xor => rows.each(|_, _, a, b, _| Binary::Xor.apply(a, b)),
        Kind::Shl => rows.each(|_, _, a, b, _| Binary::Shl.apply(a, b)),
        Kind::Shr => rows.each(|_, _, a, b, _| Binary::Shr.apply(a, b)),
        Kind::Lt => rows.each(|_, _, a, b, _| Binary::Lt.apply(a, b)),
        Kind::Le => rows.each(|_, _, a, b, _| Binary::Le.apply(a, b)),
        Kind::Count => rows.each(|_, _, a, _, _| a.count_ones().into()),
        Kind::Parity => rows.each(|_, _, a, _, _| (a.count_ones() & 1).into()),
        Kind::MulAdd => rows.each(|_, row, a, b, _| a.wrapping_mul(row.c).wrapping_add(b)),
        Kind::Quotient => rows.each(|_, row, a, _, _| high(a, row.c)),
        Kind::Remainder => {
            rows.each(|_, row, a, _, _| a.wrapping_sub(high(a, row.c).wrapping_mul(row.d)));
        }
        Kind::Test => rows.each(|_, row, a, b, _| row.holds(a, b).into()),
        Kind::Select => rows.each(|memory, row, a, b, lane| {
            select_unpredictable(memory.get(row.c + lane) & row.d != 0, a, b)
        }),
        Kind::Lookup => rows.each(|memory, row, a, _, _| memory.entry(row.c, a)),
        Kind::XorLookup => rows.each(|memory, row, a, b, _| memory.entry(row.c, a) ^ b),
        Kind::AddLookup => rows.each(|memory, row, a, b, _| memory.entry(row.c, a).wrapping_add(b)),
        Kind::XorTwoLookups => {
            rows.each(|memory, row, a, b, _| memory.entry(row.c, a) ^ memory.entry(row.d, b));
        }
        Kind::Load => rows.each(|memory, row, a, _, _| memory.get(a.wrapping_add(row.c))),
        _ => {}
    }
}
