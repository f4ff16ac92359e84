//! Writes programs statement by statement.

use super::{Block, Expr, Node, SiteId, Stmt, Var, VarId, bit_length};

/// Variables, and the block that is being written.
#[derive(Clone, Debug, Default)]
pub struct Builder {
    /// Every variable so far.
    pub vars: Vec<Var>,
    /// The current block.
    pub block: Block,
}

impl Builder {
    /// Declares a variable.
    pub fn var(&mut self, name: &str, bits: u32, len: u32) -> VarId {
        self.vars.push(Var { name: name.to_owned(), bits, len });
        VarId(self.vars.len() as u32 - 1)
    }

    /// Reads a cell.
    pub fn load(&self, var: VarId, index: impl Into<Expr>) -> Expr {
        Expr::load(var, self.vars[var.0 as usize].bits, index.into())
    }

    /// Reads a scalar.
    pub fn get(&self, var: VarId) -> Expr {
        self.load(var, 0)
    }

    /// Writes a cell.
    pub fn store(&mut self, var: VarId, index: impl Into<Expr>, value: impl Into<Expr>) {
        self.block.push(Stmt::Set { var, index: index.into(), value: value.into() });
    }

    /// Writes a scalar.
    pub fn set(&mut self, var: VarId, value: impl Into<Expr>) {
        self.store(var, 0, value);
    }

    /// Computes a value now, so that later stores do not change it.
    pub fn snapshot(&mut self, value: &Expr) -> Expr {
        if value.constant().is_some() {
            return value.clone();
        }
        let var = self.var("", bit_length(value.max()), 1);
        self.set(var, value);
        self.get(var)
    }

    /// Makes a value cheap to use more than once.
    pub fn share(&mut self, value: &Expr) -> Expr {
        match value.node() {
            Node::Load(_, index) if index.constant().is_some() => value.clone(),
            _ => self.snapshot(value),
        }
    }

    /// Fails at `site` unless the condition holds.
    pub fn check(&mut self, condition: Expr, site: SiteId, detail: impl Into<Expr>) {
        if condition.constant() != Some(1) {
            self.block.push(Stmt::Check { condition, site, detail: detail.into() });
        }
    }

    /// Runs one of two blocks.
    pub fn branch(&mut self, condition: Expr, then: Block, otherwise: Block) {
        match condition.constant() {
            Some(0) => self.block.extend(otherwise),
            Some(_) => self.block.extend(then),
            None if then.is_empty() && otherwise.is_empty() => {}
            None => self.block.push(Stmt::If { condition, then, otherwise }),
        }
    }

    /// Declares the counter of a loop of at most `limit` rounds.
    pub fn counter(&mut self, limit: u32) -> VarId {
        self.var("i", bit_length(limit.saturating_sub(1).into()), 1)
    }

    /// Runs a block `count` times, which is at most `limit`.
    pub fn repeat(&mut self, counter: VarId, count: Expr, limit: u32, body: Block) {
        if limit > 0 && count.max() > 0 && !body.is_empty() {
            self.block.push(Stmt::For { counter, count, limit, body });
        }
    }

    /// Collects what `write` writes, and leaves the current block as it was.
    pub fn nested(&mut self, write: impl FnOnce(&mut Builder)) -> Block {
        let outer = std::mem::take(&mut self.block);
        write(self);
        std::mem::replace(&mut self.block, outer)
    }

    /// A loop whose body is written by `write`, which is given the counter.
    pub fn each(&mut self, count: Expr, limit: u32, write: impl FnOnce(&mut Builder, Expr)) {
        let counter = self.counter(limit);
        let index = self.get(counter);
        let body = self.nested(|builder| write(builder, index));
        self.repeat(counter, count, limit, body);
    }
}
