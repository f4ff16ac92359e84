//! Reads and writes a block's cells, and keeps values outside their types from the routines.

use super::layout::{Block, Leaf};
use crate::bytecode::Site;
use crate::schema::Cells;

/// The state, the salt or the key of a [`Machine`](crate::Machine).
///
/// Nothing that is written is trusted. The next call that reads the block fails if a live cell is
/// outside its type, or if a write was dropped: one above its leaf's maximum, or to a cell that
/// does not exist. Such a cell reads as zero.
#[derive(Debug)]
pub struct BlockCells<'m, 'p> {
    pub(super) block: &'p Block,
    /// The block's leaves, at hand for a loop of writes.
    pub(super) leaves: &'p [Leaf],
    pub(super) cells: &'m mut [u64],
    pub(super) trust: &'m mut Trust<'p>,
}

/// What has happened to a block since it was last found to be of its type.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Trust<'p> {
    /// Whether some cell, live or dead, may hold a number that its leaf does not admit.
    pub doubted: bool,
    /// The first write that was dropped.
    pub dropped: Option<&'p Site>,
}

impl Cells for BlockCells<'_, '_> {
    #[inline]
    fn get(&self, leaf: usize, index: usize) -> u128 {
        match self.leaves.get(leaf) {
            Some(leaf) if index < leaf.len => leaf.get(self.cells, index),
            _ => 0,
        }
    }

    #[inline]
    fn set(&mut self, leaf: usize, index: usize, number: u128) {
        match self.leaves.get(leaf) {
            Some(leaf) if index < leaf.len && leaf.surely_admits(number) => {
                self.cells[leaf.cell + index] = number as u64;
            }
            leaf => Self::set_with_care(self.block, self.cells, self.trust, leaf, index, number),
        }
    }
}

impl<'p> BlockCells<'_, 'p> {
    #[cold]
    fn set_with_care(
        block: &'p Block,
        cells: &mut [u64],
        trust: &mut Trust<'p>,
        leaf: Option<&Leaf>,
        index: usize,
        number: u128,
    ) {
        let dropped = match leaf.filter(|leaf| index < leaf.len) {
            Some(leaf) if number <= leaf.max => {
                trust.doubted |= !leaf.admits(number);
                return leaf.set(cells, index, number);
            }
            Some(leaf) => &block.sites[leaf.field],
            None => &block.stray,
        };
        *trust = Trust { doubted: true, dropped: trust.dropped.or(Some(dropped)) };
    }

    /// Refuses a value outside its type in any field that `matters`, and puts the lowest value in
    /// any other cell that its leaf does not admit.
    #[inline(never)]
    pub(super) fn vouch(self, matters: &dyn Fn(usize) -> bool) -> Result<(), &'p Site> {
        if let Some(site) = self.trust.dropped.take() {
            return Err(site);
        }
        for leaf in &self.block.leaves {
            let low = &self.cells[leaf.cell..][..leaf.len];
            if !leaf.is_wide() && low.iter().all(|&number| leaf.surely_admits(number.into())) {
                continue;
            }
            for index in 0..leaf.len {
                if leaf.admits(leaf.get(self.cells, index)) {
                    continue;
                }
                if matters(leaf.field) && self.block.is_live(self.cells, leaf, index) {
                    return Err(&self.block.sites[leaf.field]);
                }
                leaf.set(self.cells, index, leaf.min);
            }
        }
        self.trust.doubted = false;
        Ok(())
    }
}
