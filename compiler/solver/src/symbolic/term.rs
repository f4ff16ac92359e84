//! Terms: numbers that depend on inputs. Equal terms are one term, and each knows its bounds.

use pws_compiler::ir::{Op, Table, Unary, bit_length, mask};
use rustc_hash::FxHashMap;

/// A position in a list of [`Node`]s. Operands come before the terms that use them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(pub u32);

/// The top of a term. Operations mean what they do in programs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Const(u128),
    /// Any number within the node's bounds.
    Input,
    Lookup(Table, Term),
    Unary(Unary, Term),
    Binary(Op, Term, Term),
    Select(Term, Term, Term),
}

/// A term, with what is known of its value while all inputs are within their bounds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: Kind,
    pub low: u128,
    pub high: u128,
    /// The bits that can be set.
    pub ones: u128,
}

/// All terms of one question.
#[derive(Clone, Debug)]
pub struct Terms {
    pub(super) nodes: Vec<Node>,
    known: FxHashMap<Kind, Term>,
}

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Kind {
    pub fn operands(&self) -> impl Iterator<Item = Term> + use<> {
        let operands = match *self {
            Kind::Const(_) | Kind::Input => [None, None, None],
            Kind::Lookup(_, a) | Kind::Unary(_, a) => [Some(a), None, None],
            Kind::Binary(_, a, b) => [Some(a), Some(b), None],
            Kind::Select(a, b, c) => [Some(a), Some(b), Some(c)],
        };
        operands.into_iter().flatten()
    }

    /// The same operation on other operands.
    pub fn map(&self, change: impl Fn(Term) -> Term) -> Kind {
        match *self {
            Kind::Const(_) | Kind::Input => self.clone(),
            Kind::Lookup(ref table, a) => Kind::Lookup(table.clone(), change(a)),
            Kind::Unary(op, a) => Kind::Unary(op, change(a)),
            Kind::Binary(op, a, b) => Kind::Binary(op, change(a), change(b)),
            Kind::Select(a, b, c) => Kind::Select(change(a), change(b), change(c)),
        }
    }
}

impl Node {
    pub fn constant(&self) -> Option<u128> {
        (self.low == self.high).then_some(self.low)
    }

    /// How many bits the value takes.
    pub fn width(&self) -> u32 {
        bit_length(self.high)
    }
}

impl std::ops::Index<Term> for Terms {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.nodes[term.index()]
    }
}

impl Terms {
    /// The most terms that a question may have, which bounds its memory.
    pub const LIMIT: usize = 1 << 20;

    pub fn new() -> Terms {
        let mut terms = Terms { nodes: Vec::new(), known: FxHashMap::default() };
        for number in 0..2 {
            terms.intern(Kind::Const(number));
        }
        terms
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn constant(&mut self, number: u128) -> Term {
        if number < 2 { Term(number as u32) } else { self.intern(Kind::Const(number)) }
    }

    /// A new input, or a constant if the bounds leave no choice.
    pub fn input(&mut self, low: u128, high: u128) -> Term {
        if low == high {
            return self.constant(low);
        }
        self.push(Node { kind: Kind::Input, low, high, ones: mask(bit_length(high)) })
    }

    fn push(&mut self, node: Node) -> Term {
        self.nodes.push(node);
        Term(self.nodes.len() as u32 - 1)
    }

    /// The term with this top, or a constant if its bounds meet.
    pub(super) fn intern(&mut self, kind: Kind) -> Term {
        if let Some(&term) = self.known.get(&kind) {
            return term;
        }
        let (low, high, ones) = self.bounds(&kind);
        let high = high.min(ones);
        if low == high && !matches!(kind, Kind::Const(_)) {
            return self.constant(low);
        }
        let ones = ones & mask(bit_length(high));
        let term = self.push(Node { kind: kind.clone(), low, high, ones });
        self.known.insert(kind, term);
        term
    }

    /// The least value, the greatest, and the bits that can be set.
    fn bounds(&self, kind: &Kind) -> (u128, u128, u128) {
        match *kind {
            Kind::Const(number) => (number, number, number),
            Kind::Input => (0, u128::MAX, u128::MAX),
            Kind::Lookup(ref table, index) => {
                let (first, last) = (self[index].low, self[index].high);
                let last = last.min(first.max(table.entries().len() as u128));
                if last - first > 1024 {
                    return (0, table.max(), u128::MAX);
                }
                (first..=last).map(|at| table.get(at)).fold((u128::MAX, 0, 0), |bounds, entry| {
                    (bounds.0.min(entry), bounds.1.max(entry), bounds.2 | entry)
                })
            }
            Kind::Unary(Unary::Count, a) => (0, self[a].ones.count_ones().into(), u128::MAX),
            Kind::Unary(Unary::Parity, _) => (0, 1, 1),
            Kind::Unary(reverse, a) => (0, u128::MAX, reverse.apply(self[a].ones)),
            Kind::Binary(op, a, b) => binary_bounds(op, &self[a], &self[b]),
            Kind::Select(_, a, b) => {
                let (a, b) = (&self[a], &self[b]);
                (a.low.min(b.low), a.high.max(b.high), a.ones | b.ones)
            }
        }
    }
}

fn binary_bounds(op: Op, a: &Node, b: &Node) -> (u128, u128, u128) {
    const ALL: u128 = u128::MAX;
    let between = |low: Option<u128>, high: Option<u128>| {
        low.zip(high).map_or((0, ALL, ALL), |(low, high)| (low, high, ALL))
    };
    let truth = |always: bool, never: bool| (always.into(), (!never).into(), 1);
    let apart = a.high < b.low || b.high < a.low || b.constant().is_some_and(|b| b & !a.ones != 0);
    match op {
        Op::Add => between(a.low.checked_add(b.low), a.high.checked_add(b.high)),
        Op::Sub => between(a.low.checked_sub(b.high), a.high.checked_sub(b.low)),
        Op::Mul => between(a.low.checked_mul(b.low), a.high.checked_mul(b.high)),
        Op::Div if b.low > 0 => (a.low / b.high, a.high / b.low, ALL),
        Op::Div => (0, a.high, ALL),
        Op::Rem => (0, a.high.min(b.high.saturating_sub(1)), ALL),
        Op::And => (0, a.high.min(b.high), a.ones & b.ones),
        Op::Or => (a.low.max(b.low), a.high.saturating_add(b.high), a.ones | b.ones),
        Op::Xor => (0, a.high.saturating_add(b.high), a.ones | b.ones),
        Op::Shl | Op::Shr => {
            let ones = b.constant().map_or(ALL, |count| op.apply(a.ones, count));
            match op {
                Op::Shr => (op.apply(a.low, b.high), op.apply(a.high, b.low), ones),
                _ if b.high > u128::from(a.high.leading_zeros()) => (0, ALL, ones),
                _ => (op.apply(a.low, b.low), op.apply(a.high, b.high), ones),
            }
        }
        Op::Eq => truth(false, apart),
        Op::Ne => truth(apart, false),
        Op::Lt => truth(a.high < b.low, a.low >= b.high),
        Op::Le => truth(a.high <= b.low, a.low > b.high),
    }
}
