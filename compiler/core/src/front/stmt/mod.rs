//! The statements of `encode`. Each is translated to a [`Pair`] in one place, so an encoder and
//! its decoder cannot drift apart.

mod control;
mod emit;
mod loops;
mod map;
mod simple;
mod table;
mod update;

use pws_grammar::Span;
use pws_grammar::ast::{self, ExprKind, StmtKind};

use super::layout::Operand;
use super::live::{Access, Effect};
use super::place::Place;
use super::{Checker, Res, limits};
use crate::ir::{Block, Expr, MarkId, Stmt, VarId};
use crate::{Diagnostic, Mark};
pub use control::closing;

/// Code for encoding, and the code that undoes it.
#[derive(Clone, Debug, Default)]
pub struct Pair {
    pub forward: Block,
    pub backward: Block,
}

/// What the programs put out beside their data. Each exists once a statement has needed it.
#[derive(Clone, Debug, Default)]
pub struct Signals {
    pub warnings: Vec<String>,
    pub warned: Option<VarId>,
    pub alias: Option<VarId>,
    pub shunned: Option<VarId>,
    /// The password, as an array or a list, and the statement that makes it.
    pub symbols: Option<(Place, Span)>,
}

impl Pair {
    /// Runs the pairs in order, and undoes them last first.
    pub fn sequence(pairs: Vec<Pair>) -> Pair {
        let (forward, backward): (Vec<_>, Vec<_>) =
            pairs.into_iter().map(|pair| (pair.forward, pair.backward)).unzip();
        Pair {
            forward: forward.into_iter().flatten().collect(),
            backward: backward.into_iter().rev().flatten().collect(),
        }
    }

    /// Runs some code first in both directions.
    pub fn after(mut self, prelude: Block) -> Pair {
        self.forward.splice(0..0, prelude.iter().cloned());
        self.backward.splice(0..0, prelude);
        self
    }

    /// For a pair that works on the places of operands: the same on their variables.
    pub fn between(self, sources: &[Operand], targets: &[Operand]) -> Pair {
        let before = sources
            .iter()
            .map(|from| Pair { forward: from.pack.clone(), backward: from.unpack.clone() });
        let after =
            targets.iter().map(|to| Pair { forward: to.unpack.clone(), backward: to.pack.clone() });
        Pair::sequence(before.chain([self]).chain(after).collect())
    }
}

impl<'a> Checker<'a> {
    /// The statements of a block. A faulty one is reported, and the rest are still checked.
    pub fn statements(&mut self, block: &'a ast::Block) -> Res<Pair> {
        self.scoped(|this| {
            let mut pairs: Vec<_> =
                block.statements.iter().map(|stmt| this.statement(stmt)).collect();
            pairs.extend(
                block
                    .value
                    .iter()
                    .map(|value| this.recovering(value.span, |this| this.compound(value))),
            );
            Ok(Pair::sequence(pairs.into_iter().collect::<Res<_>>()?))
        })
    }

    pub fn statement(&mut self, stmt: &'a ast::Stmt) -> Res<Pair> {
        let result = self.recovering(stmt.span, |this| this.statement_kind(stmt));
        if let (Err(_), StmtKind::Let { name, .. }) = (&result, &stmt.kind) {
            self.frames[self.scope.frame].poisoned.push(name.text.clone());
        }
        result
    }

    fn recovering(
        &mut self,
        span: Span,
        translate: impl FnOnce(&mut Self) -> Res<Pair>,
    ) -> Res<Pair> {
        let result = match self.signals.symbols.take() {
            Some((_, emit)) => {
                let error = Diagnostic::error("nothing can follow `emit`")
                    .at(span, "this does")
                    .at(emit, "the password is made here");
                Err(self.report(error))
            }
            None => self.descend(span, translate),
        };
        if result.is_err() && self.exhausted.is_none() {
            self.excuse(span);
        }
        result
    }

    fn statement_kind(&mut self, stmt: &'a ast::Stmt) -> Res<Pair> {
        match &stmt.kind {
            StmtKind::Def { name, value } => {
                self.define(name, self.closure(value));
                Ok(Pair::default())
            }
            StmtKind::For { name, over, carried, body } => {
                self.for_statement(name, over, carried, body)
            }
            StmtKind::Expr(expr) => self.compound(expr),
            _ => self.simple(stmt.span, |this| this.simple_kind(stmt)),
        }
    }

    fn simple_kind(&mut self, stmt: &'a ast::Stmt) -> Res<Pair> {
        let span = stmt.span;
        match &stmt.kind {
            StmtKind::Let { mutable: false, name, ty, value } => {
                self.let_statement(name, ty.as_ref(), value, span)
            }
            StmtKind::Drop { target, value } => self.drop_statement(target, value, span),
            StmtKind::Move { from, to } => self.move_statement(from, to),
            StmtKind::Assign { target, op, value } => self.update(target, *op, value, span),
            StmtKind::Swap(a, b) => self.swap(a, b),
            StmtKind::Map { target, into, value } => {
                self.map_statement(target, into.as_ref(), value)
            }
            StmtKind::Table { inputs, outputs, pick, rows } => {
                self.table_statement(inputs, outputs, pick.as_ref(), rows, span)
            }
            StmtKind::Next { name, value } => self.next_statement(name, value, span),
            StmtKind::Require(condition, why) => self.require(condition, why.as_ref()),
            StmtKind::Warn(condition, why) => self.warn(condition, why),
            StmtKind::Prefer(condition) => self.prefer(condition),
            StmtKind::Accept { target, value } => self.accept(target, value, span),
            StmtKind::Emit(parts) => self.emit(parts, span),
            _ => {
                let error = Diagnostic::error("this statement belongs in a `fn`")
                    .at(span, "it cannot be run backwards");
                Err(self.report(
                    error.help("here, `let` makes a variable and `+=`, `^=` or `map` change it; `for .. with` carries a running value"),
                ))
            }
        }
    }

    fn compound(&mut self, expr: &'a ast::Expr) -> Res<Pair> {
        match &expr.kind {
            ExprKind::If { condition, then, otherwise } => {
                self.if_statement(condition, then, otherwise.as_ref(), expr.span)
            }
            ExprKind::Match { value, tag, arms } => {
                self.match_statement(value, tag.as_ref(), arms, expr.span)
            }
            ExprKind::Call(name, args) => self.call_step(name, args, expr.span),
            _ => self.fail("expected a statement", expr.span, "this value is not used"),
        }
    }

    /// Runs `work`, and gives the code that it wrote and what it read.
    fn reading<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Res<T>,
    ) -> Res<(Block, T, Vec<Access>)> {
        self.reads.clear();
        self.writes.clear();
        let (prelude, result) = self.capture(work)?;
        self.expect_disjoint()?;
        if let Some(touched) = &mut self.touched {
            touched.extend(self.reads.iter().map(|read| (false, read.clone())));
            touched.extend(self.writes.iter().map(|write| (true, write.1.clone())));
        }
        Ok((prelude, result, std::mem::take(&mut self.reads)))
    }

    /// A statement with no others in it. What it writes to the current block reads only what
    /// it leaves alone, and so runs first in both directions.
    fn simple(&mut self, span: Span, translate: impl FnOnce(&mut Self) -> Res<Pair>) -> Res<Pair> {
        self.spend(limits::STATEMENT, span)?;
        self.rebuilt.clear();
        let (prelude, mut pair, _) = self.reading(translate)?;
        let watched = |skipped: Effect| {
            let writes = self.writes.iter().filter(|write| write.0 != skipped);
            let mut seen = std::collections::HashSet::new();
            writes
                .map(|write| write.1.footprint.variable)
                .filter(|&id| seen.insert(id))
                .map(|id| self.variable(id).place.watched())
                .collect()
        };
        let mark = Stmt::Mark(MarkId(self.marks.len() as u32));
        self.marks.push(Mark {
            span,
            made: watched(Effect::Consume),
            consumed: watched(Effect::Make),
        });
        pair.forward.push(mark.clone());
        pair.backward.append(&mut self.rebuilt);
        pair.backward.push(mark);
        Ok(pair.after(prelude))
    }

    /// Runs `work` while nothing may change what has been read.
    fn freezing<T>(
        &mut self,
        reads: Vec<Access>,
        reader: &'static str,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let depth = self.frozen.len();
        self.frozen.extend(reads.into_iter().map(|read| (read, reader)));
        let result = work(self);
        self.frozen.truncate(depth);
        result
    }

    /// ORs a value into one of the signals.
    fn raise(
        &mut self,
        signal: fn(&mut Signals) -> &mut Option<VarId>,
        name: &str,
        bits: u32,
        value: Expr,
    ) {
        let var = *signal(&mut self.signals).get_or_insert_with(|| self.b.var(name, bits, 1));
        self.b.set(var, self.b.get(var).or(value));
    }
}
