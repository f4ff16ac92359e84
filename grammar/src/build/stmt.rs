//! Blocks and statements.

use super::expr::binary_op;
use super::{Builder, Built, Children, Node};
use crate::Span;
use crate::ast::{Arm, Block, Carried, Row, Stmt, StmtKind};
use crate::parser::Rule;

impl Builder<'_> {
    pub(super) fn block(&mut self, node: Node) -> Built<Block> {
        let span = self.span(&node);
        let mut statements = Vec::new();
        let mut ends_open = false;
        for statement in Children::of(node) {
            ends_open = !statement.as_str().ends_with(';');
            let span = self.span(&statement);
            statements.push(self.stmt(Children::of(statement).one(), span)?);
        }
        Ok(block_of(statements, ends_open, span))
    }

    pub(super) fn arm(&mut self, node: Node) -> Built<Arm> {
        let mut parts = Children::of(node);
        let patterns = self.each(parts.one(), Self::expr)?;
        let body = parts.one();
        let span = self.span(&body);
        let body = match body.as_rule() {
            Rule::block => self.block(body)?,
            _ => block_of(vec![self.stmt(body, span)?], true, span),
        };
        Ok(Arm { patterns, body })
    }

    /// Statements that hold blocks are built apart from the others, to keep the frames of a recursion small.
    pub(super) fn stmt(&mut self, node: Node, span: Span) -> Built<Stmt> {
        let kind = match node.as_rule() {
            Rule::if_expr | Rule::match_expr => self.expr(node).map(StmtKind::Expr),
            Rule::for_stmt => self.for_loop(node),
            Rule::table_stmt => self.table(node),
            _ => self.simple(node),
        };
        Ok(Stmt { kind: kind?, span })
    }

    fn simple(&mut self, node: Node) -> Built<StmtKind> {
        let (rule, text) = (node.as_rule(), node.as_str());
        if rule == Rule::emit_stmt {
            return self.each(node, Self::expr).map(StmtKind::Emit);
        }
        let mut parts = Children::of(node);
        if let Some(name) = parts.optional(Rule::name) {
            let (name, ty) = (self.name(name), self.optional_type(&mut parts)?);
            let value = self.expr(parts.one())?;
            return Ok(match rule {
                Rule::def_stmt => StmtKind::Def { name, value },
                Rule::next_stmt => StmtKind::Next { name, value },
                _ => StmtKind::Let { mutable: text.starts_with("var"), name, ty, value },
            });
        }
        let first = self.expr(parts.one())?;
        let op = parts
            .optional(Rule::assign)
            .and_then(|mark| binary_op(mark.as_str().trim_end_matches('=')));
        let into = match parts.optional(Rule::name) {
            Some(name) => Some((self.name(name), self.ty(parts.one())?)),
            None => None,
        };
        let reason = parts.optional(Rule::string).map(|reason| self.text(reason)).transpose()?;
        Ok(match (rule, self.optional_expr(parts.next())?, reason) {
            (Rule::move_stmt, Some(to), _) => StmtKind::Move { from: first, to },
            (Rule::drop_stmt, Some(value), _) => StmtKind::Drop { target: first, value },
            (Rule::map_stmt, Some(value), _) => StmtKind::Map { target: first, into, value },
            (Rule::swap_stmt, Some(second), _) => StmtKind::Swap(first, second),
            (Rule::accept_stmt, Some(value), _) => StmtKind::Accept { target: first, value },
            (_, Some(value), _) => StmtKind::Assign { target: first, op, value },
            (Rule::warn_stmt, _, Some(reason)) => StmtKind::Warn(first, reason),
            (Rule::require_stmt, _, reason) => StmtKind::Require(first, reason),
            (Rule::prefer_stmt, ..) => StmtKind::Prefer(first),
            (Rule::return_stmt, ..) => StmtKind::Return(first),
            _ => StmtKind::Expr(first),
        })
    }

    fn for_loop(&mut self, node: Node) -> Built<StmtKind> {
        let mut parts = Children::of(node);
        let (name, over) = (self.name(parts.one()), self.expr(parts.one())?);
        let mut carried = Vec::new();
        while let Some(node) = parts.optional(Rule::carried) {
            let mut parts = Children::of(node);
            let (name, ty) = (self.name(parts.one()), self.ty(parts.one())?);
            carried.push(Carried { name, ty, first: self.expr(parts.one())? });
        }
        Ok(StmtKind::For { name, over, carried, body: self.block(parts.one())? })
    }

    fn table(&mut self, node: Node) -> Built<StmtKind> {
        let mut parts = Children::of(node);
        let inputs = self.each(parts.one(), Self::expr)?;
        let outputs = self.each(parts.one(), Self::expr)?;
        let pick = self.optional_expr(parts.optional(Rule::head))?;
        Ok(StmtKind::Table { inputs, outputs, pick, rows: self.each(parts.one(), Self::row)? })
    }

    fn row(&mut self, node: Node) -> Built<Row> {
        let span = self.span(&node);
        let mut parts = Children::of(node);
        let input = self.expr(parts.one())?;
        let printed = self.each(parts.one(), Self::expr)?;
        let also = parts.map(|patterns| self.each(patterns, Self::expr)).collect::<Built<_>>()?;
        Ok(Row { input, printed, also, span })
    }
}

/// A block whose last expression is its value, if no semicolon follows it.
fn block_of(mut statements: Vec<Stmt>, ends_open: bool, span: Span) -> Block {
    let value = match statements.pop() {
        Some(Stmt { kind: StmtKind::Expr(value), .. }) if ends_open => Some(Box::new(value)),
        last => {
            statements.extend(last);
            None
        }
    };
    Block { statements, value, span }
}
