//! Where each variable of a program is declared.
//!
//! A scalar whose every use follows its first store, in that store's block, is declared there.
//! That reads better than a list at the top, and rustc has much less to analyse.

use crate::ir::{Expr, Program, Stmt, VarId};

/// How one variable is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    /// Never, or only as a loop's counter.
    Unused,
    /// From its first store to the end of the block with this number.
    Local(usize),
    /// In a way that needs it declared at the top.
    Whole,
}

/// The scope of every variable, and how many statements store to it.
pub(super) fn find(program: &Program) -> Vec<(Scope, u32)> {
    let mut finder = Finder {
        program,
        found: vec![(Scope::Unused, 0); program.vars.len()],
        open: Vec::new(),
        counters: Vec::new(),
    };
    for &var in program.inputs.iter().flat_map(|port| &port.vars) {
        finder.mention(var);
    }
    finder.block(&program.body);
    finder.open[0] = true;
    for &var in program.outputs.iter().flat_map(|port| &port.vars) {
        finder.mention(var);
    }
    finder.found
}

struct Finder<'a> {
    program: &'a Program,
    found: Vec<(Scope, u32)>,
    /// For each block so far, whether the walk is still inside it.
    open: Vec<bool>,
    counters: Vec<VarId>,
}

impl Finder<'_> {
    fn mention(&mut self, var: VarId) {
        let scope = &mut self.found[var.0 as usize].0;
        let in_scope = matches!(*scope, Scope::Local(block) if self.open[block]);
        if !in_scope && !self.counters.contains(&var) {
            *scope = Scope::Whole;
        }
    }

    fn read(&mut self, expr: &Expr) {
        expr.each_load(&mut |var, _| self.mention(var));
    }

    fn block(&mut self, block: &[Stmt]) {
        let number = self.open.len();
        self.open.push(true);
        for stmt in block {
            stmt.exprs().for_each(|expr| self.read(expr));
            match stmt {
                Stmt::Set { var, .. } => {
                    let (scope, stores) = &mut self.found[var.0 as usize];
                    *stores += 1;
                    if *scope == Scope::Unused && self.program.var(*var).len == 1 {
                        *scope = Scope::Local(number);
                    }
                    self.mention(*var);
                }
                Stmt::If { then, otherwise, .. } => {
                    self.block(then);
                    self.block(otherwise);
                }
                Stmt::For { counter, body, .. } => {
                    self.counters.push(*counter);
                    self.block(body);
                    self.counters.pop();
                }
                Stmt::Check { .. } | Stmt::Mark(_) => {}
            }
        }
        self.open[number] = false;
    }
}
