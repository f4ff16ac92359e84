//! Programs as text, for people.

use std::fmt::{Formatter, Result};

use crate::ir::{Expr, Node, Program, Stmt, Table, VarId, bit_length};

/// A program as text: its ports and arrays, its statements, and the shapes of its tables.
pub fn listing(program: &Program) -> String {
    std::fmt::from_fn(|out| Listing { program, tables: Vec::new(), out }.all()).to_string()
}

struct Listing<'a, 'b> {
    program: &'a Program,
    tables: Vec<Table>,
    out: &'a mut Formatter<'b>,
}

impl Listing<'_, '_> {
    fn all(&mut self) -> Result {
        for (word, ports) in [("in", &self.program.inputs), ("out", &self.program.outputs)] {
            for port in ports {
                for &id in &port.vars {
                    let (name, var) = (self.name(id), self.program.var(id));
                    writeln!(
                        self.out,
                        "{word} {:?} {name}: [u{}; {}]",
                        port.role, var.bits, var.len
                    )?;
                }
            }
        }
        self.block(&self.program.body, 0)?;
        for (number, table) in self.tables.iter().enumerate() {
            let (bits, len) = (bit_length(table.max()), table.entries().len());
            writeln!(self.out, "table T{number}: [u{bits}; {len}]")?;
        }
        Ok(())
    }

    fn name(&self, var: VarId) -> String {
        format!("{}_{}", self.program.var(var).name.escape_debug(), var.0)
    }

    fn cell(&mut self, var: VarId, index: &Expr) -> String {
        if self.program.var(var).len == 1 && index.constant() == Some(0) {
            return self.name(var);
        }
        format!("{}[{}]", self.name(var), self.expr(index))
    }

    fn block(&mut self, block: &[Stmt], indent: usize) -> Result {
        for stmt in block {
            let head = match stmt {
                Stmt::Set { var, index, value } => {
                    format!("{} = {}", self.cell(*var, index), self.expr(value))
                }
                Stmt::If { condition, .. } => format!("if {}:", self.expr(condition)),
                Stmt::For { counter, count, limit, .. } => {
                    format!(
                        "for {} in 0..{}, at most {limit}:",
                        self.name(*counter),
                        self.expr(count)
                    )
                }
                Stmt::Check { condition, site, detail } => {
                    format!(
                        "check {}, site {}, {}",
                        self.expr(condition),
                        site.0,
                        self.expr(detail)
                    )
                }
                Stmt::Mark(mark) => format!("mark {}", mark.0),
            };
            writeln!(self.out, "{:indent$}{head}", "")?;
            if let Stmt::If { then: body, .. } | Stmt::For { body, .. } = stmt {
                self.block(body, indent + 4)?;
            }
            if let Stmt::If { otherwise, .. } = stmt
                && !otherwise.is_empty()
            {
                writeln!(self.out, "{:indent$}else:", "")?;
                self.block(otherwise, indent + 4)?;
            }
        }
        Ok(())
    }

    fn operand(&mut self, expr: &Expr) -> String {
        match expr.node() {
            Node::Binary(..) | Node::Select(..) => format!("({})", self.expr(expr)),
            _ => self.expr(expr),
        }
    }

    fn expr(&mut self, expr: &Expr) -> String {
        match expr.node() {
            Node::Const(number @ ..256) => number.to_string(),
            Node::Const(number) => format!("{number:#x}"),
            Node::Load(var, index) => self.cell(*var, index),
            Node::Lookup(table, index) => {
                let number =
                    self.tables.iter().position(|seen| seen == table).unwrap_or_else(|| {
                        self.tables.push(table.clone());
                        self.tables.len() - 1
                    });
                format!("T{number}[{}]", self.expr(index))
            }
            Node::Unary(op, a) => format!("{op:?}({})", self.expr(a)),
            Node::Binary(op, a, b) => {
                format!("{} {} {}", self.operand(a), op.sign(), self.operand(b))
            }
            Node::Select(a, b, c) => {
                format!("{} ? {} : {}", self.operand(a), self.operand(b), self.operand(c))
            }
        }
    }
}
