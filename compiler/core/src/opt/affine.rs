//! Finds the values that are affine over GF(2): a constant, XORed with a column for each set bit
//! of some other values, the sources.

use super::graph::{Graph, Id, Node, ZERO};
use crate::ir::Op;

/// A value that would depend on more bits than this becomes a source itself, which keeps the
/// analysis of a long checksum linear.
const MOST_COLUMNS: usize = 288;

/// What one bit of a source contributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Column {
    /// The source times 64, plus the bit.
    key: usize,
    /// XORed in when the bit is set. It is never zero.
    pub value: u64,
}

impl Column {
    #[inline(always)]
    pub fn source(self) -> Id {
        self.key >> 6
    }

    #[inline(always)]
    pub fn bit(self) -> u32 {
        self.key as u32 & 63
    }
}

/// An affine function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Form {
    pub constant: u64,
    /// In order of source and bit.
    pub columns: Vec<Column>,
    /// The bits that can be set.
    pub ones: u64,
}

/// The set bits of a number, lowest first.
pub(crate) fn set_bits(mut number: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = number.trailing_zeros();
        number &= number.wrapping_sub(1);
        (bit < 64).then_some(bit)
    })
}

impl Form {
    /// A node as its own source.
    pub fn of(graph: &Graph, id: Id) -> Form {
        let ones = graph[id].ones;
        if let Some(constant) = graph.constant(id) {
            return Form { constant, columns: Vec::new(), ones };
        }
        let columns =
            set_bits(ones).map(|bit| Column { key: id << 6 | bit as usize, value: 1 << bit });
        Form { constant: 0, columns: columns.collect(), ones }
    }

    /// A linear function of this one.
    pub fn map(&self, function: impl Fn(u64) -> u64) -> Form {
        let constant = function(self.constant);
        let mut made = Form { constant, columns: Vec::new(), ones: constant };
        // Indexing, since the macro runs this unoptimised, where iterators cost several calls.
        let (columns, mut at) = (self.columns.as_slice(), 0);
        while at < columns.len() {
            let value = function(columns[at].value);
            if value != 0 {
                made.columns.push(Column { key: columns[at].key, value });
                made.ones |= value;
            }
            at += 1;
        }
        made
    }

    pub fn xor(&self, other: &Form) -> Form {
        let (mut a, mut b) = (self.columns.as_slice(), other.columns.as_slice());
        let constant = self.constant ^ other.constant;
        let columns = Vec::with_capacity(a.len() + b.len());
        let mut made = Form { constant, columns, ones: constant };
        loop {
            let column;
            (column, a, b) = match (a, b) {
                ([x, left @ ..], [y, right @ ..]) if x.key == y.key => {
                    (Column { key: x.key, value: x.value ^ y.value }, left, right)
                }
                ([x, left @ ..], [y, ..]) if x.key < y.key => (*x, left, b),
                (_, [y, right @ ..]) => (*y, a, right),
                ([x, left @ ..], []) => (*x, left, b),
                ([], []) => return made,
            };
            if column.value != 0 {
                made.columns.push(column);
                made.ones |= column.value;
            }
        }
    }

    fn plus(mut self, constant: u64) -> Form {
        self.constant ^= constant;
        self.ones |= constant;
        self
    }
}

/// The form of every value.
pub(crate) struct Forms {
    forms: Vec<Option<Form>>,
    /// Whether a node is an affine function of its operands, and so is no source.
    pub inner: Vec<bool>,
    /// Whether a value that is chosen against zero counts as the value itself.
    ungated: bool,
}

impl Forms {
    /// Analyses the `live` nodes, which come operands first.
    pub fn new(graph: &Graph, live: &[Id]) -> Forms {
        Forms::analyse(graph, live, false)
    }

    /// The forms as if every list were full. They show where bits go, but are not exact.
    pub fn ungated(graph: &Graph, live: &[Id]) -> Forms {
        Forms::analyse(graph, live, true)
    }

    fn analyse(graph: &Graph, live: &[Id], ungated: bool) -> Forms {
        let (forms, inner) = (vec![None; graph.len()], vec![false; graph.len()]);
        let mut all = Forms { forms, inner, ungated };
        for &id in live {
            if let Some(form) = all.derive(graph, id).filter(|f| f.columns.len() <= MOST_COLUMNS) {
                let ones = graph[id].ones;
                let form = if form.ones & !ones == 0 { form } else { form.map(|x| x & ones) };
                (all.forms[id], all.inner[id]) = (Some(form), true);
            }
        }
        all
    }

    /// The form of an inner node, or of one that [`Forms::need`] was given.
    pub fn get(&self, id: Id) -> &Form {
        self.forms[id].as_ref().expect("a form is made before it is used")
    }

    /// The form of any node.
    pub fn need(&mut self, graph: &Graph, id: Id) -> &Form {
        self.forms[id].get_or_insert_with(|| Form::of(graph, id))
    }

    fn both(&mut self, graph: &Graph, a: Id, b: Id) -> (&Form, &Form) {
        self.need(graph, a);
        self.need(graph, b);
        (self.get(a), self.get(b))
    }

    fn derive(&mut self, graph: &Graph, id: Id) -> Option<Form> {
        let full = graph.full;
        Some(match graph[id].node {
            Node::Parity(a) => self.need(graph, a).map(|x| (x.count_ones() & 1).into()),
            Node::Lookup(table, a) if graph.tables[table].affine => {
                let entries = &graph.tables[table].entries[..];
                let linear = |x: u64| entries[x as usize & (entries.len() - 1)] ^ entries[0];
                self.need(graph, a).map(linear).plus(entries[0])
            }
            Node::Select(_, a, ZERO) if self.ungated => self.need(graph, a).clone(),
            Node::Select(condition, a, b) => {
                let (a, b) = self.both(graph, a, b);
                if a.columns != b.columns {
                    return None;
                }
                let difference = a.constant ^ b.constant;
                let change = self.need(graph, condition).map(|x| (x & 1) * difference);
                self.get(graph[id].node.operands()[2]).xor(&change)
            }
            Node::Binary(Op::Xor, a, b) => {
                let (a, b) = self.both(graph, a, b);
                a.xor(b)
            }
            Node::Binary(Op::Or | Op::Add, a, b) => {
                let ones = |id: Id| if self.inner[id] { self.get(id).ones } else { graph[id].ones };
                if ones(a) & ones(b) != 0 {
                    return None;
                }
                let (a, b) = self.both(graph, a, b);
                a.xor(b)
            }
            Node::Binary(Op::Sub, a, b) => {
                let from = graph.constant(a).filter(|from| graph[b].ones & !from == 0)?;
                self.need(graph, b).clone().plus(from)
            }
            Node::Binary(op, a, b) => {
                let (number, ones) = (graph.constant(b)?, graph[a].ones);
                match op {
                    Op::And => self.need(graph, a).map(|x| x & number),
                    Op::Shl => self.need(graph, a).map(|x| x << number & full),
                    Op::Shr => self.need(graph, a).map(|x| x >> number),
                    Op::Mul if copies_apart(ones, number) => {
                        self.need(graph, a).map(|x| (x & ones).wrapping_mul(number) & full)
                    }
                    Op::Eq | Op::Ne if ones.is_power_of_two() => {
                        let flipped = (op == Op::Eq) == (number == 0);
                        self.need(graph, a).map(|x| (x & ones != 0).into()).plus(flipped.into())
                    }
                    _ => return None,
                }
            }
            _ => return None,
        })
    }
}

/// Whether multiplying a value with these possible bits by `factor` never carries.
fn copies_apart(ones: u64, factor: u64) -> bool {
    let apart = |taken: u64, bit| (taken & ones << bit == 0).then_some(taken | ones << bit);
    set_bits(factor).try_fold(0, apart).is_some()
}
