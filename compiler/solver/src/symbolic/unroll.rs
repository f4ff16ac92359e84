//! Runs a program on terms. Loops are unrolled, and both arms of an open branch are merged.

use std::collections::BTreeMap;

use pws_compiler::ir::{Expr, Node, Op, Port, Program, Role, SiteId, Stmt, VarId, mask, walk};

use super::{Term, Terms};
use crate::Exhausted;

/// The most statements and cells that one run may visit.
const WORK: u64 = 1 << 23;

/// One execution of a check.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub site: SiteId,
    /// Whether the check holds or is not reached, supposing that no earlier one stopped the run.
    pub passes: Term,
}

/// What a program did.
#[derive(Clone, Debug)]
pub struct Run {
    /// The checks that can fail, in order.
    pub guards: Vec<Guard>,
    outputs: BTreeMap<Role, Vec<Term>>,
}

impl Run {
    /// The cells of an output, which are none if the program lacks it or it was not wanted.
    pub fn output(&self, role: Role) -> &[Term] {
        self.outputs.get(&role).map_or(&[], Vec::as_slice)
    }

    /// The conditions under which the run succeeds.
    pub fn passes(&self) -> impl Iterator<Item = Term> {
        self.guards.iter().map(|guard| guard.passes)
    }
}

/// Runs what the checks and the `wanted` outputs depend on. `input` is asked only for the
/// inputs that those read.
pub fn unroll(
    terms: &mut Terms,
    program: &Program,
    mut input: impl FnMut(&mut Terms, Role) -> Vec<Term>,
    wanted: impl Fn(Role) -> bool,
) -> Result<Run, Exhausted> {
    let outputs: Vec<&Port> = program.outputs.iter().filter(|port| wanted(port.role)).collect();
    let needed = slice(program, &outputs);
    let cells =
        program.vars.iter().zip(&needed).map(|(var, &needed)| if needed { var.len } else { 0 });
    if cells.clone().map(u64::from).sum::<u64>() > WORK {
        return Err(Exhausted);
    }
    let mut memory: Vec<_> = cells.map(|len| vec![Term::FALSE; len as usize]).collect();
    for port in program.inputs.iter().filter(|port| needed[port.vars[0].0 as usize]) {
        let cells = &mut memory[port.vars[0].0 as usize];
        cells.iter_mut().zip(input(terms, port.role)).for_each(|(cell, term)| *cell = term);
    }
    let (guards, journals) = (Vec::new(), Vec::new());
    let mut unroller = Unroller { terms, program, memory, guards, journals, work: 0 };
    unroller.block(&program.body, Term::TRUE)?;
    let output = |port: &&Port| (port.role, unroller.memory[port.vars[0].0 as usize].clone());
    Ok(Run { outputs: outputs.iter().map(output).collect(), guards: unroller.guards })
}

/// The variables on which a check or one of the outputs can depend.
fn slice(program: &Program, outputs: &[&Port]) -> Vec<bool> {
    /// Notes what each variable reads, under the branches and loops around its stores. The
    /// last entry stands for the checks.
    fn gather(block: &[Stmt], around: &mut Vec<VarId>, reads: &mut [Vec<VarId>]) {
        for stmt in block {
            let outer = around.len();
            // A check's detail has no bearing on whether it passes.
            let bearing = if matches!(stmt, Stmt::Check { .. }) { 1 } else { 2 };
            for expr in stmt.exprs().take(bearing) {
                expr.each_load(&mut |var, _| around.push(var));
            }
            match stmt {
                Stmt::Set { var, .. } => reads[var.0 as usize].extend(&*around),
                Stmt::Check { .. } => reads[reads.len() - 1].extend(&*around),
                Stmt::For { body, .. } => gather(body, around, reads),
                Stmt::If { then, otherwise, .. } => {
                    gather(then, around, reads);
                    gather(otherwise, around, reads);
                }
                Stmt::Mark(_) => {}
            }
            around.truncate(outer);
        }
    }
    let mut reads = vec![Vec::new(); program.vars.len() + 1];
    gather(&program.body, &mut Vec::new(), &mut reads);
    let mut pending = reads.pop().unwrap_or_default();
    pending.extend(outputs.iter().map(|port| port.vars[0]));
    let mut needed = vec![false; program.vars.len()];
    while let Some(VarId(var)) = pending.pop() {
        needed[var as usize] = true;
        pending.append(&mut reads[var as usize]);
    }
    needed
}

/// What each cell held before a block first wrote it.
type Journal = BTreeMap<(VarId, usize), Term>;

struct Unroller<'a> {
    terms: &'a mut Terms,
    program: &'a Program,
    /// A variable that was sliced away has no cells.
    memory: Vec<Vec<Term>>,
    guards: Vec<Guard>,
    /// One for each enclosing block that may not run.
    journals: Vec<Journal>,
    work: u64,
}

impl Unroller<'_> {
    fn eval(&mut self, expr: &Expr) -> Term {
        match expr.node() {
            Node::Const(number) => self.terms.constant(*number),
            Node::Load(var, index) => {
                let index = self.eval(index);
                let cells = &self.memory[var.0 as usize];
                if self.terms[index].constant().is_none() {
                    self.work += cells.len() as u64;
                }
                if self.overdrawn() { Term::FALSE } else { self.terms.pick(cells, index) }
            }
            Node::Lookup(table, index) => {
                let index = self.eval(index);
                self.terms.lookup(table, index)
            }
            Node::Unary(op, a) => {
                let a = self.eval(a);
                self.terms.unary(*op, a)
            }
            Node::Binary(op, a, b) => {
                let a = self.eval(a);
                if let Some(number) = b.constant() {
                    return self.terms.with(*op, a, number);
                }
                let b = self.eval(b);
                self.terms.binary(*op, a, b)
            }
            Node::Select(condition, a, b) => match self.eval(condition) {
                Term::TRUE => self.eval(a),
                Term::FALSE => self.eval(b),
                condition => {
                    let (a, b) = (self.eval(a), self.eval(b));
                    self.terms.select(condition, a, b)
                }
            },
        }
    }

    fn overdrawn(&self) -> bool {
        self.work > WORK || self.terms.len() > Terms::LIMIT
    }

    /// Runs a block that is reached when `reached` holds.
    fn block(&mut self, block: &[Stmt], reached: Term) -> Result<(), Exhausted> {
        for stmt in block {
            self.work += 1;
            match stmt {
                Stmt::Set { var, .. } if self.memory[var.0 as usize].is_empty() => {}
                Stmt::Set { var, index, value } => {
                    let (index, value) = (self.eval(index), self.eval(value));
                    self.store(*var, index, value);
                }
                Stmt::If { condition, then, otherwise } => match self.eval(condition) {
                    Term::TRUE => self.block(then, reached)?,
                    Term::FALSE => self.block(otherwise, reached)?,
                    condition => self.branch(condition, [then, otherwise], reached)?,
                },
                Stmt::For { counter, count, limit, body } if self.matters(body) => {
                    let count = self.eval(count);
                    self.repeat(*counter, count, *limit, body, reached)?;
                }
                Stmt::Check { condition, site, .. } => {
                    let condition = self.eval(condition);
                    let passes = self.terms.implies(reached, condition);
                    if passes != Term::TRUE {
                        self.guards.push(Guard { site: *site, passes });
                    }
                }
                Stmt::For { .. } | Stmt::Mark(_) => {}
            }
            if self.overdrawn() {
                return Err(Exhausted);
            }
        }
        Ok(())
    }

    /// Whether anything in a block survived slicing.
    fn matters(&self, block: &[Stmt]) -> bool {
        let mut matters = false;
        walk(block, &mut |stmt| {
            matters |= match stmt {
                Stmt::Set { var, .. } => !self.memory[var.0 as usize].is_empty(),
                other => matches!(other, Stmt::Check { .. }),
            }
        });
        matters
    }

    fn store(&mut self, var: VarId, index: Term, value: Term) {
        let value = self.terms.with(Op::And, value, mask(self.program.var(var).bits));
        let len = self.memory[var.0 as usize].len() as u128;
        let end = self.terms[index].high.saturating_add(1).min(len);
        for at in self.terms[index].low..end {
            let here = self.terms.is(index, at);
            let merged = self.terms.select(here, value, self.memory[var.0 as usize][at as usize]);
            self.write((var, at as usize), merged);
        }
    }

    fn write(&mut self, (var, at): (VarId, usize), value: Term) {
        self.work += 1;
        let old = std::mem::replace(&mut self.memory[var.0 as usize][at], value);
        if let Some(journal) = self.journals.last_mut() {
            journal.entry((var, at)).or_insert(old);
        }
    }

    /// Runs a block, and returns what it overwrote.
    fn tentative(&mut self, block: &[Stmt], reached: Term) -> Result<Journal, Exhausted> {
        self.journals.push(Journal::new());
        self.block(block, reached)?;
        let journal = self.journals.pop().unwrap_or_default();
        if let Some(outer) = self.journals.last_mut() {
            for (&cell, &old) in &journal {
                outer.entry(cell).or_insert(old);
            }
        }
        Ok(journal)
    }

    /// Keeps what the cells hold now if the condition holds, and else gives them these values.
    fn merge(&mut self, condition: Term, otherwise: Journal) {
        for ((var, at), other) in otherwise {
            let merged = self.terms.select(condition, self.memory[var.0 as usize][at], other);
            self.write((var, at), merged);
        }
    }

    fn branch(
        &mut self,
        condition: Term,
        arms: [&[Stmt]; 2],
        reached: Term,
    ) -> Result<(), Exhausted> {
        let unmet = self.terms.not(condition);
        let [first, second] = [condition, unmet].map(|taken| self.terms.and(reached, taken));
        let mut results = self.tentative(arms[0], first)?;
        for (&(var, at), value) in &mut results {
            std::mem::swap(value, &mut self.memory[var.0 as usize][at]);
        }
        for (cell, old) in self.tentative(arms[1], second)? {
            results.entry(cell).or_insert(old);
        }
        self.merge(unmet, results);
        Ok(())
    }

    /// Runs every round that may happen, and only then undoes those that may not, last first.
    /// Each round thus sees the plain results of the one before.
    fn repeat(
        &mut self,
        counter: VarId,
        count: Term,
        limit: u32,
        body: &[Stmt],
        reached: Term,
    ) -> Result<(), Exhausted> {
        let mut doubtful = Vec::new();
        for round in 0..self.terms[count].high.min(limit.into()) {
            if let Some(cell) = self.memory[counter.0 as usize].first_mut() {
                *cell = self.terms.constant(round);
            }
            match self.terms.exceeds(count, round) {
                Term::TRUE => self.block(body, reached)?,
                happens => {
                    let reached = self.terms.and(reached, happens);
                    doubtful.push((happens, self.tentative(body, reached)?));
                }
            }
        }
        doubtful.into_iter().rev().for_each(|(happens, before)| self.merge(happens, before));
        Ok(())
    }
}
