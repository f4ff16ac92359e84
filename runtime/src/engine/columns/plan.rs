//! Orders the rows of a traced round, and gives each value a column.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec;
use alloc::vec::Vec;

use super::{Column, Index, Line, Plan, Step};
use crate::engine::ops::{Bits, Kind, Row, Term};
use crate::engine::schedule::inputs;
use crate::engine::space::Space;

/// The most rows in a plan. More columns than this would not stay in a cache.
const MOST_ROWS: usize = 256;

/// One round, in which cells are only names. One that no row or source makes is a real cell that
/// the loop does not change.
pub struct Traced {
    pub rows: Vec<(Kind, Row)>,
    pub terms: Vec<Term>,
    pub sources: BTreeMap<u32, Source>,
    pub effects: Vec<Effect>,
}

/// Where a name's value comes from.
#[derive(Clone, Copy)]
pub enum Source {
    Rounds,
    Line(Line),
    /// The cells from this one on, which are read where they lie.
    Array(u32),
}

/// What a round leaves behind.
#[derive(Clone, Copy)]
pub enum Effect {
    /// See [`Step::Put`].
    Put { from: Bits, cell: u32, len: u64, index: Index },
    /// A new value for a cell, whose old one may have the name `before`. It is `needed` if code
    /// that was not traced may read it.
    Scalar { from: Bits, cell: u32, before: Option<u32>, needed: bool },
}

struct Planner<'a> {
    space: &'a mut Space,
    sources: BTreeMap<u32, Source>,
    /// The row that makes each name.
    rows: BTreeMap<u32, (Kind, Row)>,
    /// For the name of each scalar's old value, the name of its new one, and its cell.
    carried: BTreeMap<u32, (u32, u32)>,
    /// The names whose steps are being worked out.
    pending: BTreeSet<u32>,
    /// Each name's column, and whether that moves.
    columns: BTreeMap<u32, (u32, bool)>,
    /// How often each name is read.
    reads: BTreeMap<u32, u32>,
    taken: usize,
    plan: Plan,
}

impl Traced {
    /// The steps that the round's checks and effects need, unless a scalar's new value takes more
    /// than one row to work out from its old one.
    pub fn plan(self, space: &mut Space) -> Option<Plan> {
        let (rows, carried, pending, columns, reads, plan) = Default::default();
        let sources = self.sources;
        let mut planner =
            Planner { space, sources, rows, carried, pending, columns, reads, taken: 0, plan };
        let old: BTreeSet<u32> = (self.effects.iter())
            .filter_map(
                |effect| if let Effect::Scalar { before, .. } = effect { *before } else { None },
            )
            .collect();
        for &(kind, row) in self.rows.iter().filter(|row| row.0 != Kind::Check) {
            planner.add(kind, row, &self.terms, &old);
        }
        if planner.rows.len() > MOST_ROWS {
            return None;
        }
        let mut keeps = Vec::new();
        for &effect in &self.effects {
            if let Effect::Scalar { from, cell, before, needed } = effect {
                let name = planner.own(from);
                planner.carried.extend(before.map(|before| (before, (name, cell))));
                keeps.push((name, cell, before, needed));
            }
        }
        for &(kind, row) in self.rows.iter().filter(|row| row.0 == Kind::Check) {
            let column = planner.operands(kind, row, None)?;
            planner.plan.steps.push(Step::Row(column));
        }
        let mut stores = Vec::new();
        for &effect in &self.effects {
            if let Effect::Put { from, cell, len, mut index } = effect {
                if let Index::Column(bits) = &mut index {
                    *bits = planner.standing(*bits)?;
                }
                stores.push(Step::Put { from: planner.standing(from)?, cell, len, index });
            }
        }
        for &(name, ..) in keeps.iter().filter(|keep| keep.3) {
            planner.make(name)?;
        }
        for (name, to, before, needed) in keeps {
            if needed || before.is_some_and(|before| planner.reads.contains_key(&before)) {
                stores.push(Step::Keep { from: planner.make(name)?.0, to });
            }
        }
        planner.find_folds();
        planner.plan.steps.extend(stores);
        Some(planner.plan)
    }
}

impl Planner<'_> {
    /// Adds a row, or one for each of its terms. A scalar's `old` value is combined last.
    fn add(&mut self, kind: Kind, row: Row, terms: &[Term], old: &BTreeSet<u32>) {
        let pair = match kind {
            Kind::XorFields | Kind::XorLookups => Kind::Xor,
            Kind::OrFields | Kind::OrLookups => Kind::Or,
            Kind::AddFields | Kind::AddLookups => Kind::Add,
            _ => {
                self.rows.insert(row.out.cell, (kind, row));
                return;
            }
        };
        let looks_up = matches!(kind, Kind::XorLookups | Kind::OrLookups | Kind::AddLookups);
        let mut parts = vec![row.a];
        for &Term { bits: a, with: c, .. } in &terms[row.c as usize..row.d as usize] {
            parts.push(match (looks_up, c) {
                (false, 1) => a,
                (false, _) => self.fresh(Kind::MulAdd, Row { a, c, ..Row::EMPTY }),
                (true, _) => self.fresh(Kind::Lookup, Row { a, c, ..Row::EMPTY }),
            });
        }
        parts.sort_by_key(|part| old.contains(&part.cell));
        let (mut a, last) = (parts[0], parts.len() - 1);
        for &b in &parts[1..last] {
            a = self.fresh(pair, Row { a, b, ..Row::EMPTY });
        }
        self.rows.insert(row.out.cell, (pair, Row { out: row.out, a, b: parts[last], c: 0, d: 0 }));
    }

    fn fresh(&mut self, kind: Kind, row: Row) -> Bits {
        let out = Bits::whole(self.space.temporary());
        self.rows.insert(out.cell, (kind, Row { out, ..row }));
        out
    }

    /// A name for this value that a row makes, and that no other scalar has.
    fn own(&mut self, a: Bits) -> u32 {
        let free = self.carried.values().all(|other| other.0 != a.cell);
        match a.is_whole() && self.rows.contains_key(&a.cell) && free {
            true => a.cell,
            false => self.fresh(Kind::Move, Row { a, ..Row::EMPTY }).cell,
        }
    }

    /// The value in a column that does not move.
    fn standing(&mut self, mut a: Bits) -> Option<Bits> {
        if let Some(Source::Array(_)) = self.sources.get(&a.cell) {
            a = self.fresh(Kind::Move, Row { a, ..Row::EMPTY });
        }
        Some(Bits { cell: self.read(a.cell, None)?.0, ..a })
    }

    /// A name's column, as the row that makes `reader` sees it.
    fn read(&mut self, name: u32, reader: Option<(u32, u32)>) -> Option<(u32, bool)> {
        *self.reads.entry(name).or_default() += 1;
        let Some(&(new, cell)) = self.carried.get(&name) else { return self.make(name) };
        // The old values are the new ones, a lane earlier.
        let column = match reader {
            Some((reader, column)) if reader == new => column,
            _ => self.make(new)?.0,
        };
        self.plan.steps.push(Step::Carry { from: cell, to: column - 1 });
        Some((column - 1, false))
    }

    /// A name's column, after the steps that fill it.
    fn make(&mut self, name: u32) -> Option<(u32, bool)> {
        if let Some(&column) = self.columns.get(&name) {
            return Some(column);
        }
        let source = self.sources.get(&name).copied();
        if let Some(Source::Array(cell)) = source {
            return Some((cell, true));
        }
        if !self.pending.insert(name) {
            return None;
        }
        let column = self.space.column(self.taken);
        self.taken += 1;
        match (source, self.rows.get(&name).copied()) {
            (Some(Source::Line(line)), _) => self.plan.steps.push(Step::Fetch(column, line)),
            (Some(_), _) => self.plan.steps.push(Step::Rounds(column)),
            (None, Some((kind, row))) => {
                let mut step = self.operands(kind, row, Some((name, column)))?;
                step.row.out.cell = column;
                self.plan.steps.push(Step::Row(step));
            }
            (None, None) => self.plan.fills.push((name, column)),
        }
        self.columns.insert(name, (column, false));
        Some((column, false))
    }

    fn operands(&mut self, kind: Kind, mut row: Row, reader: Option<(u32, u32)>) -> Option<Column> {
        // A shaped `a` is the cheaper one to run.
        if kind.commutes() && row.a.is_whole() {
            (row.a, row.b) = (row.b, row.a);
        }
        let mut found = [(0, false); 3];
        for (column, input) in found.iter_mut().zip(inputs(kind, &row, &[])) {
            *column = self.read(input.cell, reader)?;
        }
        (row.a.cell, row.b.cell) = (found[0].0, found[1].0);
        if kind == Kind::Select {
            row.c = found[2].0.into();
        }
        Some(Column { kind, row, moving: found.map(|column| column.1) })
    }

    /// Makes a fold of each row that only accumulates.
    fn find_folds(&mut self) {
        for (old, (new, _)) in &self.carried {
            let alone = self.reads.get(old) == Some(&1) && !self.reads.contains_key(new);
            let Some(&(out, _)) = self.columns.get(new).filter(|_| alone) else { continue };
            for step in &mut self.plan.steps {
                let Step::Row(mut column) = step.clone() else { continue };
                let (row, earlier) = (&mut column.row, Bits::whole(out - 1));
                if row.b == earlier {
                    (row.a, row.b) = (row.b, row.a);
                    column.moving.swap(0, 1);
                }
                let associates = column.kind.commutes()
                    && row.out.turn == 0
                    && row.out.mask & row.out.mask.wrapping_add(1) == 0;
                if row.out.cell == out && row.a == earlier && associates {
                    *step = Step::Fold(column);
                }
            }
        }
    }
}
