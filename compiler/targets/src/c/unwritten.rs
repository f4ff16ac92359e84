//! Clears the variables that might be read before they are written.
//!
//! A program does not care what such a cell holds, as long as it fits the cell's width. But C's
//! cells are wider, share their storage, and may not be read while they are indeterminate.

use std::collections::{BTreeSet, HashSet};

use pws_compiler::ir::{Builder, Expr, Machine, Program, Role, Stmt, Var, VarId};

use super::prepare::{loads, stores};

/// Past this many statements, loops are no longer followed round by round.
const BUDGET: u32 = 300_000;

/// Clears each such variable just before the outermost statement that first uses it.
pub fn clear(program: &mut Program) {
    let mut unsure = Trace::run(program);
    let mut builder = Builder { vars: std::mem::take(&mut program.vars), block: Vec::new() };
    let zero = |builder: &mut Builder, var: VarId| match builder.vars[var.0 as usize].len {
        1 => builder.set(var, 0),
        len => builder.each(u128::from(len).into(), len + 1, |b, i| b.store(var, i, 0)),
    };
    for stmt in std::mem::take(&mut program.body) {
        if !unsure.is_empty() {
            let block = std::slice::from_ref(&stmt);
            let used = &loads(block) | &stores(block);
            unsure.extract_if(.., |var| used.contains(var)).for_each(|var| zero(&mut builder, var));
        }
        builder.block.push(stmt);
    }
    unsure.into_iter().for_each(|var| zero(&mut builder, var));
    (program.vars, program.body) = (builder.vars, builder.block);
}

/// Follows a program with only its counters known.
struct Trace<'a> {
    vars: &'a [Var],
    counters: Machine<'a>,
    known: HashSet<VarId>,
    written: HashSet<(VarId, u128)>,
    /// How many cells of each variable are written.
    filled: Vec<u32>,
    /// `written` in order, so that what a branch did can be taken back.
    journal: Vec<(VarId, u128)>,
    unsure: BTreeSet<VarId>,
    steps: u32,
}

impl Trace<'_> {
    fn run(program: &Program) -> BTreeSet<VarId> {
        let mut trace = Trace {
            vars: &program.vars,
            counters: Machine::new(&program.vars),
            known: HashSet::new(),
            written: HashSet::new(),
            filled: vec![0; program.vars.len()],
            journal: Vec::new(),
            unsure: BTreeSet::new(),
            steps: 0,
        };
        for &var in program.inputs.iter().flat_map(|port| &port.vars) {
            trace.filled[var.0 as usize] = program.var(var).len;
        }
        trace.block(&program.body);
        // The symbols are the caller's own, and only those up to the length mean anything.
        let outputs = program.outputs.iter().filter(|port| port.role != Role::Symbols);
        outputs.flat_map(|port| &port.vars).for_each(|&var| trace.read(var, None));
        trace.unsure
    }

    fn value(&self, expr: &Expr) -> Option<u128> {
        let mut known = true;
        expr.each_load(&mut |var, _| known &= self.known.contains(&var));
        known.then(|| self.counters.eval(expr))
    }

    fn is_full(&self, var: VarId) -> bool {
        self.filled[var.0 as usize] == self.vars[var.0 as usize].len
    }

    fn read(&mut self, var: VarId, index: Option<&Expr>) {
        let written = |index| self.value(index).is_some_and(|at| self.written.contains(&(var, at)));
        if !self.is_full(var) && !index.is_some_and(written) {
            self.unsure.insert(var);
        }
    }

    fn write(&mut self, cell @ (var, _): (VarId, u128)) {
        if !self.is_full(var) && self.written.insert(cell) {
            self.filled[var.0 as usize] += 1;
            self.journal.push(cell);
        }
    }

    /// Follows a block that may not run, and gives the cells that it would write.
    fn perhaps(&mut self, block: &[Stmt]) -> BTreeSet<(VarId, u128)> {
        let before = self.journal.len();
        self.block(block);
        let cells: BTreeSet<_> = self.journal.drain(before..).collect();
        for cell in &cells {
            self.written.remove(cell);
            self.filled[cell.0.0 as usize] -= 1;
        }
        cells
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            self.steps += 1;
            stmt.exprs().for_each(|expr| expr.each_load(&mut |var, at| self.read(var, Some(at))));
            match stmt {
                Stmt::Set { var, index, .. } => {
                    if let Some(at) = self.value(index) {
                        self.write((*var, at));
                    }
                }
                Stmt::If { then, otherwise, .. } => {
                    let both = &self.perhaps(then) & &self.perhaps(otherwise);
                    both.into_iter().for_each(|cell| self.write(cell));
                }
                Stmt::For { counter, count, body, .. } => {
                    self.write((*counter, 0));
                    let (mut round, rounds) = (0, self.value(count));
                    self.known.insert(*counter);
                    while round < rounds.unwrap_or(0) && self.steps < BUDGET {
                        self.counters.set(*counter, 0, round);
                        self.block(body);
                        round += 1;
                    }
                    self.known.remove(counter);
                    if Some(round) != rounds {
                        self.perhaps(body);
                    }
                }
                Stmt::Check { .. } | Stmt::Mark(_) => {}
            }
        }
    }
}
