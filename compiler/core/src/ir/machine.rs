//! The reference evaluator. It folds constants, builds tables and runs a scheme's examples,
//! and every optimisation and back end is tested against it.

use super::{Expr, MarkId, Node, SiteId, Stmt, Var, VarId, mask};

/// Why a program stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Failure {
    /// The check that failed.
    pub site: SiteId,
    /// A value or a position; the site says which.
    pub detail: u32,
}

/// The memory of a running program. It starts as zeros.
#[derive(Clone, Debug)]
pub struct Machine<'a> {
    vars: &'a [Var],
    /// A variable's cells are allocated when it is first written.
    cells: Vec<Vec<u128>>,
}

impl<'a> Machine<'a> {
    /// Memory for these variables.
    pub fn new(vars: &'a [Var]) -> Self {
        Machine { vars, cells: vec![Vec::new(); vars.len()] }
    }

    /// Reads a cell.
    #[inline]
    pub fn get(&self, var: VarId, index: u128) -> u128 {
        let cells = &self.cells[var.0 as usize];
        if index < cells.len() as u128 { cells[index as usize] } else { 0 }
    }

    /// Writes a cell.
    #[inline]
    pub fn set(&mut self, var: VarId, index: u128, value: u128) {
        let Var { bits, len, .. } = self.vars[var.0 as usize];
        if index < u128::from(len) {
            let cells = &mut self.cells[var.0 as usize];
            if cells.is_empty() {
                *cells = vec![0; len as usize];
            }
            cells[index as usize] = value & mask(bits);
        }
    }

    /// All cells of a variable.
    pub fn read(&self, var: VarId) -> Vec<u128> {
        (0..self.vars[var.0 as usize].len).map(|index| self.get(var, index.into())).collect()
    }

    /// Writes the first cells of a variable.
    pub fn write(&mut self, var: VarId, values: impl IntoIterator<Item = u128>) {
        (0..).zip(values).for_each(|(index, value)| self.set(var, index, value));
    }

    /// The value of an expression.
    pub fn eval(&self, expr: &Expr) -> u128 {
        match expr.node() {
            Node::Const(number) => *number,
            Node::Load(var, index) => self.get(*var, self.eval(index)),
            Node::Lookup(table, index) => table.get(self.eval(index)),
            Node::Unary(op, a) => op.apply(self.eval(a)),
            Node::Binary(op, a, b) => op.apply(self.eval(a), self.eval(b)),
            Node::Select(condition, a, b) => {
                self.eval(if self.eval(condition) != 0 { a } else { b })
            }
        }
    }

    /// Runs a block.
    pub fn run(&mut self, block: &[Stmt]) -> Result<(), Failure> {
        self.trace(block, &mut |_, _| {})
    }

    /// Runs a block, and shows the memory to `observe` at each mark.
    pub fn trace(
        &mut self,
        block: &[Stmt],
        observe: &mut dyn FnMut(MarkId, &Machine),
    ) -> Result<(), Failure> {
        for stmt in block {
            match stmt {
                Stmt::Set { var, index, value } => {
                    self.set(*var, self.eval(index), self.eval(value));
                }
                Stmt::If { condition, then, otherwise } => {
                    self.trace(if self.eval(condition) != 0 { then } else { otherwise }, observe)?;
                }
                Stmt::For { counter, count, limit, body } => {
                    for round in 0..self.eval(count).min((*limit).into()) {
                        self.set(*counter, 0, round);
                        self.trace(body, observe)?;
                    }
                }
                Stmt::Check { condition, site, detail } => {
                    if self.eval(condition) == 0 {
                        return Err(Failure { site: *site, detail: self.eval(detail) as u32 });
                    }
                }
                Stmt::Mark(mark) => observe(*mark, self),
            }
        }
        Ok(())
    }
}
