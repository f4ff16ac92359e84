//! Merges and orders boxes, in time that grows with the sheet's area and not with pairs of boxes.

use std::ops::Range;

use crate::Frame;

/// Merges boxes that lie within a gap of each other into their bounding box, until none do.
///
/// Runs of pixels arrive from the top down, so a box that grows always reaches the newest row.
/// The boxes that it meets in a column are therefore the last ones that were listed there.
pub(crate) struct Merger {
    gap: u32,
    /// Every box so far, and whether it still stands by itself. Those that do are apart.
    boxes: Vec<(Frame, bool)>,
    /// For each column, the standing boxes whose [`Merger::reach`] covers it, from the top down.
    columns: Vec<Vec<u32>>,
}

impl Merger {
    pub(crate) fn new(width: u32, gap: u32) -> Merger {
        Merger { gap, boxes: Vec::new(), columns: vec![Vec::new(); width as usize] }
    }

    /// Two boxes are within the gap from side to side exactly when their reaches overlap.
    fn reach(&self, frame: Frame) -> Range<usize> {
        frame.x as usize..self.columns.len().min((frame.right() + self.gap) as usize + 1)
    }

    /// The lowest box in a column, if it comes within the gap of row `y`.
    fn met(&self, column: usize, y: u32) -> Option<u32> {
        let near = |id: &u32| self.boxes[*id as usize].0.bottom() + self.gap >= y;
        self.columns[column].last().copied().filter(near)
    }

    /// Adds a box one pixel high, no higher up than any before it.
    pub(crate) fn add(&mut self, run: Frame) {
        let reach = self.reach(run);
        match reach.clone().find_map(|column| self.met(column, run.y)) {
            Some(id) => self.grow(id, run),
            None => {
                let id = self.boxes.len() as u32;
                self.boxes.push((run, true));
                self.columns[reach].iter_mut().for_each(|column| column.push(id));
            }
        }
    }

    fn grow(&mut self, id: u32, run: Frame) {
        // The columns in `swept` list no other box that comes within the gap of row `top`.
        let before = self.boxes[id as usize].0;
        let (mut swept, mut top) = (self.reach(before), before.y);
        let mut grown = before.union(run);
        loop {
            let reach = self.reach(grown);
            if grown.y < top {
                (swept, top) = (reach.start..reach.start, grown.y);
            } else if reach == swept {
                break;
            }
            for column in (reach.start..swept.start).chain(swept.end..reach.end) {
                while let Some(other) = self.met(column, top) {
                    self.columns[column].pop();
                    let (frame, standing) = &mut self.boxes[other as usize];
                    grown = grown.union(*frame);
                    *standing = false;
                }
                self.columns[column].push(id);
            }
            swept = reach;
        }
        self.boxes[id as usize] = (grown, true);
    }

    pub(crate) fn finish(self) -> Vec<Frame> {
        self.boxes.into_iter().filter(|entry| entry.1).map(|entry| entry.0).collect()
    }
}

/// Sorts frames into rows by vertical overlap, and each row from left to right.
///
/// A frame right below one of the row starts the next, so that one tall frame does not join
/// the rows beside it.
pub(crate) fn reading_order(mut frames: Vec<Frame>, width: u32) -> Vec<Frame> {
    frames.sort_by_key(|frame| (frame.y, frame.x));
    // The number of the last row to use each column.
    let mut used = vec![0u32; width as usize];
    let (mut row, mut first, mut bottom) = (0, 0, 0);
    for at in 0..frames.len() {
        let frame = frames[at];
        let columns = &mut used[frame.x as usize..frame.right() as usize];
        if frame.y >= bottom || columns.contains(&row) {
            frames[first..at].sort_unstable();
            (row, first, bottom) = (row + 1, at, 0);
        }
        columns.fill(row);
        bottom = bottom.max(frame.bottom());
    }
    frames[first..].sort_unstable();
    frames
}
