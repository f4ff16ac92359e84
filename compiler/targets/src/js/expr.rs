//! Expressions on 32-bit words.
//!
//! Every value is held as the signed integer with its bit pattern, which is what JavaScript's
//! bitwise operators and `Int32Array` give, and what engines keep in a register. One that is
//! known to be below 2³¹ is simply itself, and needs no conversion anywhere.

use std::collections::HashMap;
use std::fmt;

use pws_compiler::ir::{Expr, Node, Op, Table, Unary, VarId};

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Choice,
    Either,
    Both,
    Or,
    Xor,
    And,
    Equality,
    Order,
    Shift,
    Sum,
    Product,
    Atom,
}

/// Printed code, with the level of its outermost operator.
pub(super) struct Code(String, Level);

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Code {
    fn atom(text: impl ToString) -> Code {
        Code(text.to_string(), Level::Atom)
    }

    fn within(self, bare: bool) -> String {
        if bare { self.0 } else { format!("({})", self.0) }
    }

    fn join(self, operator: &str, level: Level, right: Code) -> Code {
        let bare = (self.1 >= level, right.1 > level);
        Code(format!("{} {operator} {}", self.within(bare.0), right.within(bare.1)), level)
    }

    fn signed(self) -> Code {
        self.join("|", Level::Or, Code::atom(0))
    }

    fn choose(self, then: Code, otherwise: Code) -> Code {
        let bare = self.1 > Level::Choice;
        Code(format!("{} ? {then} : {otherwise}", self.within(bare)), Level::Choice)
    }
}

/// Where a variable lives.
#[derive(Clone, Debug)]
pub(super) enum Home {
    /// In a local of this name.
    Local(String),
    /// In the memory, from this cell on.
    Memory(usize),
}

/// Prints expressions, and collects the tables that they read.
#[derive(Default)]
pub(super) struct Exprs {
    /// For each variable of the current program.
    pub(super) homes: Vec<Home>,
    pub(super) tables: Vec<Table>,
    numbers: HashMap<Table, usize>,
}

fn is_small(expr: &Expr) -> bool {
    expr.max() < 1 << 31
}

impl Exprs {
    /// A cell of a variable, to read or to assign.
    pub(super) fn cell(&mut self, var: VarId, index: &Expr) -> String {
        match (self.homes[var.0 as usize].clone(), index.constant()) {
            (Home::Local(name), _) => name,
            (Home::Memory(start), Some(index)) => format!("M[{}]", start + index as usize),
            (Home::Memory(start), None) => {
                format!("M[{}]", self.value(index).join("+", Level::Sum, Code::atom(start)))
            }
        }
    }

    /// Code that is truthy when the expression is not zero.
    pub(super) fn condition(&mut self, expr: &Expr) -> Code {
        let Node::Binary(op, a, b) = expr.node() else { return self.value(expr) };
        let bits = a.max() == 1 && b.max() == 1;
        match op {
            Op::Eq => self.value(a).join("===", Level::Equality, self.value(b)),
            Op::Ne => self.value(a).join("!==", Level::Equality, self.value(b)),
            Op::Lt => self.unsigned(a).join("<", Level::Order, self.unsigned(b)),
            Op::Le => self.unsigned(a).join("<=", Level::Order, self.unsigned(b)),
            Op::And if bits => self.condition(a).join("&&", Level::Both, self.condition(b)),
            Op::Or if bits => self.condition(a).join("||", Level::Either, self.condition(b)),
            _ => self.value(expr),
        }
    }

    /// The expression's value from 0 to 2³² − 1.
    pub(super) fn unsigned(&mut self, expr: &Expr) -> Code {
        match expr.constant() {
            Some(number) => Code::atom(number as u32),
            None if is_small(expr) => self.value(expr),
            None => self.value(expr).join(">>>", Level::Shift, Code::atom(0)),
        }
    }

    /// The expression's bit pattern, as a signed integer.
    pub(super) fn value(&mut self, expr: &Expr) -> Code {
        match expr.node() {
            Node::Const(number) => Code::atom(*number as i32),
            Node::Load(var, index) => Code::atom(self.cell(*var, index)),
            Node::Lookup(table, index) => {
                let number = *self.numbers.entry(table.clone()).or_insert_with(|| {
                    self.tables.push(table.clone());
                    self.tables.len() - 1
                });
                Code::atom(format!("T{number}[{}]", self.value(index)))
            }
            Node::Unary(op, a) => {
                let ones = Code::atom(format!("ones({})", self.value(a)));
                match op {
                    Unary::Count => ones,
                    Unary::Parity => ones.join("&", Level::And, Code::atom(1)),
                    Unary::Reverse(_) => unreachable!("lowering leaves no reversal"),
                }
            }
            Node::Binary(op, a, b) => self.binary(expr, *op, a, b),
            Node::Select(test, a, b) => self.condition(test).choose(self.value(a), self.value(b)),
        }
    }

    fn binary(&mut self, whole: &Expr, op: Op, a: &Expr, b: &Expr) -> Code {
        let wrapped = |code: Code| if is_small(whole) { code } else { code.signed() };
        let mut plain = |operator, level| self.value(a).join(operator, level, self.value(b));
        match op {
            Op::Add => wrapped(plain("+", Level::Sum)),
            Op::Sub => wrapped(plain("-", Level::Sum)),
            Op::Mul if is_small(whole) => plain("*", Level::Product),
            Op::Mul => Code::atom(format!("Math.imul({}, {})", self.value(a), self.value(b))),
            Op::Div => self.unsigned(a).join("/", Level::Product, self.unsigned(b)).signed(),
            Op::Rem => self.unsigned(a).join("%", Level::Product, self.unsigned(b)).signed(),
            Op::And if b.constant() == Some(u32::MAX.into()) => self.value(a),
            Op::And => plain("&", Level::And),
            Op::Or => plain("|", Level::Or),
            Op::Xor => plain("^", Level::Xor),
            Op::Shl => plain("<<", Level::Shift),
            Op::Shr if b.constant().is_some_and(|count| count > 0) => plain(">>>", Level::Shift),
            Op::Shr => wrapped(plain(">>>", Level::Shift)),
            Op::Eq | Op::Ne | Op::Lt | Op::Le => {
                self.condition(whole).choose(Code::atom(1), Code::atom(0))
            }
        }
    }
}
