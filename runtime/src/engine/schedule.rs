//! Groups rows into operations, by moving each up to earlier rows of its kind where that is safe.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::ops::{Bits, Kind, Op, Row, Term};

/// How far back a row looks for an operation to join, which keeps loading linear.
const REACH: usize = 48;
/// The most moves that are cheaper as rows of other kinds than as an operation of their own.
const STRAYS: usize = 2;

/// The operations so far. A row that joins one goes after its other rows, so it may join any
/// that is no earlier than everything that it has to follow.
#[derive(Default)]
pub struct Schedule {
    pub ops: Vec<Op>,
    /// The last operation that writes each cell, and the last that reads it.
    uses: BTreeMap<u32, (usize, usize)>,
    /// No row joins an operation before this.
    floor: usize,
    /// The last operation that may read any variable.
    read_any: usize,
    /// The last operation that writes a variable.
    wrote_any: usize,
    /// The last check.
    checked: usize,
    /// How many moves in a row have joined operations of other kinds.
    strays: usize,
}

/// The cells that a row reads.
pub fn inputs(kind: Kind, row: &Row, terms: &[Term]) -> Vec<Bits> {
    let mut inputs = vec![row.a, row.b];
    if kind == Kind::Select {
        inputs.push(Bits::whole(row.c as u32));
    }
    if kind.has_terms() {
        inputs.extend(terms[row.c as usize..row.d as usize].iter().map(|term| term.bits));
    }
    inputs
}

impl Schedule {
    /// Adds a row that puts its result in a temporary cell, or else in a `variable`.
    pub fn compute(&mut self, kind: Kind, row: Row, terms: &[Term], variable: bool) {
        let inputs = inputs(kind, &row, terms);
        let (wrote, read) = self.uses.get(&row.out.cell).copied().unwrap_or_default();
        let mut after = wrote.max(read);
        if variable {
            after = after.max(self.read_any);
        }
        let at = self.place(kind, row, &inputs, after, kind == Kind::Load);
        self.uses.entry(row.out.cell).or_default().0 = at;
        if variable {
            self.wrote_any = self.wrote_any.max(at);
        }
    }

    /// Adds a store to a cell that is not known yet, which nothing may pass.
    pub fn store(&mut self, row: Row) {
        let last = self.ops.len().saturating_sub(1);
        self.floor = self.place(Kind::Store, row, &[row.a, row.b], last, false);
    }

    /// Adds a check. Its exit runs `exit`, and reads `detail`.
    pub fn check(&mut self, kind: Kind, row: Row, exit: &[Op], detail: Bits, terms: &[Term]) {
        let mut read = inputs(kind, &row, terms);
        read.push(Bits::whole(detail.cell));
        for op in exit {
            let cells = op.rows.iter().flat_map(|row| inputs(op.kind, row, terms));
            read.extend(cells.map(|bits| Bits::whole(bits.cell)));
        }
        let loads = exit.iter().any(|op| op.kind == Kind::Load);
        self.checked = self.place(kind, row, &read, self.checked, loads);
    }

    /// Adds an operation that jumps, and gives its position.
    pub fn control(&mut self, kind: Kind, rows: Vec<Row>) -> usize {
        let shaped = rows.iter().any(|row| !row.a.is_whole() || !row.b.is_whole());
        self.ops.push(Op { kind, shaped, rows });
        self.label() as usize - 1
    }

    /// Makes the jumps of the operation at `at` lead to the next that is added.
    pub fn land(&mut self, at: usize) {
        let target = self.label();
        self.ops[at].rows.iter_mut().for_each(|row| row.out.cell = target);
    }

    /// The position of the next operation, to which no later row is moved up.
    pub fn label(&mut self) -> u32 {
        self.floor = self.ops.len();
        self.uses.clear();
        self.floor as u32
    }

    fn place(&mut self, kind: Kind, row: Row, read: &[Bits], after: usize, loads: bool) -> usize {
        let lone = kind == Kind::Move && row.a.is_whole() && self.strays < STRAYS;
        let ready = read.iter().filter_map(|bits| self.uses.get(&bits.cell)).map(|uses| uses.0);
        let earliest = ready
            .chain([after, self.floor, self.ops.len().saturating_sub(REACH)])
            .fold(if loads { self.wrote_any } else { 0 }, usize::max);
        let mut open = earliest..self.ops.len();
        let at = (open.clone().find(|&at| self.ops[at].kind == kind))
            .or_else(|| open.find(|&at| lone && self.ops[at].kind.can_move()));
        let at = at.unwrap_or_else(|| {
            self.ops.push(Op { kind, shaped: false, rows: Vec::with_capacity(1) });
            self.ops.len() - 1
        });
        let op = &mut self.ops[at];
        op.shaped |= row.out.turn != 0 || read.iter().any(|bits| !bits.is_whole());
        self.strays = if op.kind == kind { 0 } else { self.strays + 1 };
        op.rows.push(row);
        for bits in read {
            let uses = self.uses.entry(bits.cell).or_default();
            uses.1 = uses.1.max(at);
        }
        if loads {
            self.read_any = self.read_any.max(at);
        }
        at
    }
}
