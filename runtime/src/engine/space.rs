//! Hands out the cells of a machine's memory, which all of a program's routines share.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::columns::LANES;
use super::ops::{Bits, ZERO};

/// The cells and tables that have been handed out so far.
pub struct Space {
    /// How many cells there are. It may pass any limit, which is checked after each routine;
    /// positions have wrapped if it does not fit a `u32`.
    pub cells: u64,
    /// The cells that hold constants, by value.
    pub(super) constants: BTreeMap<u64, u32>,
    /// Every table's entries, one table after another.
    pub(super) entries: Vec<u64>,
    /// Where each table is.
    pub(super) tables: Vec<Table>,
    /// Cells for values within a statement.
    temporaries: Vec<u32>,
    /// How many of them are taken.
    taken: usize,
    /// The first lane of each column.
    columns: Vec<u32>,
}

/// A run of [`Space::entries`].
#[derive(Clone, Copy)]
pub(super) struct Table {
    pub start: u64,
    pub len: u64,
    /// The bits that some entry has set.
    pub ones: u64,
}

impl Space {
    /// Room for a program that has these tables.
    pub fn new(tables: &[Vec<u64>]) -> Space {
        let mut start = 0;
        let place = |entries: &Vec<u64>| {
            let (len, ones) = (entries.len() as u64, entries.iter().fold(0, |ones, x| ones | x));
            start += len;
            Table { start: start - len, len, ones }
        };
        Space {
            cells: 1,
            constants: BTreeMap::from([(0, ZERO.cell)]),
            entries: tables.concat(),
            tables: tables.iter().map(place).collect(),
            temporaries: Vec::new(),
            taken: 0,
            columns: Vec::new(),
        }
    }

    /// The first of `count` new cells.
    pub fn reserve(&mut self, count: u64) -> u32 {
        let first = self.cells as u32;
        self.cells = self.cells.saturating_add(count);
        first
    }

    /// A cell that always holds this number.
    pub(super) fn constant(&mut self, number: u64) -> Bits {
        Bits::whole(*self.constants.entry(number).or_insert_with(|| {
            self.cells = self.cells.saturating_add(1);
            (self.cells - 1) as u32
        }))
    }

    /// A cell that is not handed out again before [`Space::release`].
    pub(super) fn temporary(&mut self) -> u32 {
        if self.taken == self.temporaries.len() {
            let cell = self.reserve(1);
            self.temporaries.push(cell);
        }
        self.taken += 1;
        self.temporaries[self.taken - 1]
    }

    pub(super) fn is_temporary(&self, cell: u32) -> bool {
        self.temporaries.binary_search(&cell).is_ok()
    }

    /// The first lane of one of the columns that all loops share. A spare cell comes before it.
    pub(super) fn column(&mut self, position: usize) -> u32 {
        while self.columns.len() <= position {
            let spare = self.reserve(u64::from(LANES) + 1);
            self.columns.push(spare + 1);
        }
        self.columns[position]
    }

    /// Frees every temporary cell.
    pub(super) fn release(&mut self) {
        self.taken = 0;
    }
}
