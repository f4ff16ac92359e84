//! Replaces a function of one small value by a table.

use std::collections::HashMap;
use std::rc::Rc;

use super::code::{Code, common_uses};
use super::cost::{BYTE, LOOKUP, OPERATION, cost, table_bytes};
use super::graph::{Graph, Id, Node, ZERO, bytes_for};
use crate::ir::Op;

/// The greatest value that a table is made for.
const GREATEST_ROOT: u64 = 255;
/// A longer computation starts afresh from its own result, which bounds the work of a table.
const DEAREST: usize = 64 * LOOKUP;

/// Whether a node only moves bits. Fusion does those better, so no table ends in one.
fn moves_bits(graph: &Graph, id: Id) -> bool {
    match graph[id].node {
        Node::Binary(Op::Shl | Op::Shr | Op::And, _, b) => graph.constant(b).is_some(),
        Node::Binary(Op::Or | Op::Xor, a, b) => graph[a].ones & graph[b].ones == 0,
        _ => false,
    }
}

/// The small value of which each node is a function.
pub(super) struct Roots {
    /// The root, or zero for none, and the cost from there.
    roots: Vec<(Id, usize)>,
    known: HashMap<Id, Rc<[u64]>>,
}

impl Roots {
    pub fn new(graph: &Graph, live: &[Id]) -> Roots {
        let mut roots = vec![(ZERO, 0); graph.len()];
        for &id in live {
            let node = graph[id].node;
            let operands = node.operands();
            let (mut root, mut total, mut at) = (ZERO, cost(graph, id), 0);
            let mut single = !matches!(node, Node::Read { .. } | Node::Counter(_));
            while single && at < 3 {
                if graph.constant(operands[at]).is_none() {
                    let (from, spent) = roots[operands[at]];
                    single = from != ZERO && (root == ZERO || root == from);
                    (root, total) = (from, total + spent);
                }
                at += 1;
            }
            // A field of a root needs a smaller table than the root.
            let narrows =
                root == operands[0] && graph[id].max < graph[root].max && moves_bits(graph, id);
            if single && !narrows && total <= DEAREST {
                roots[id] = (root, total);
            } else if graph[id].max <= GREATEST_ROOT {
                roots[id].0 = id;
            }
        }
        Roots { roots, known: HashMap::new() }
    }

    pub fn of(&self, id: Id) -> Option<Id> {
        Some(self.roots[id].0).filter(|&root| root != ZERO)
    }

    /// A node's value for each value of its root.
    pub fn values(&mut self, graph: &Graph, id: Id) -> Rc<[u64]> {
        values(graph, id, self.roots[id].0, &mut self.known)
    }
}

/// Adds tables while all of them come to at most `allowance` bytes.
pub(super) fn tabulate(code: &mut Code, allowance: usize) {
    let live = code.sweep();
    let mut roots = Roots::new(&code.graph, &live);
    let mut wanted = vec![false; code.graph.len()];
    common_uses(&code.graph, &code.steps, &mut |id| wanted[id] = true);
    let graph = &code.graph;
    let mut left = allowance.saturating_sub(table_bytes(graph, &live));
    let mut chosen = vec![false; graph.len()];
    for &id in live.iter().rev() {
        if !wanted[id] {
            continue;
        }
        let ((root, spent), node) = (roots.roots[id], graph[id].node);
        let bytes = (graph[root].max as usize + 1) * bytes_for(graph[id].max);
        // A table that only replaces arithmetic has to win clearly.
        let is_lookup = |id: Id| matches!(graph[id].node, Node::Lookup(..));
        let divides = matches!(node, Node::Binary(Op::Div, ..));
        let replaces = divides
            || is_lookup(id)
            || node.operands().into_iter().any(|a| a != root && is_lookup(a));
        let price = LOOKUP + bytes * BYTE + if replaces { 0 } else { 2 * OPERATION };
        if spent > price && bytes <= left && !moves_bits(graph, id) {
            (chosen[id], left) = (true, left - bytes);
            wanted[root] = true;
        } else {
            let [a, b, c] = node.operands();
            (wanted[a], wanted[b], wanted[c]) = (true, true, true);
        }
    }
    if chosen.contains(&true) {
        code.rewrite(&live, |graph, id, map| {
            let entries = chosen[id].then(|| roots.values(graph, id).to_vec())?;
            Some(graph.tabulated(entries, map[roots.roots[id].0]))
        });
    }
}

/// A node's value for each value of its root. Where the root cannot really be so, it is any number.
fn values(graph: &Graph, id: Id, root: Id, known: &mut HashMap<Id, Rc<[u64]>>) -> Rc<[u64]> {
    let count = graph[root].max as usize + 1;
    let node = graph[id].node;
    match node {
        _ if id == root => return Rc::from(&IDENTITY[..count]),
        Node::Const(number) => return vec![number; count].into(),
        _ if known.contains_key(&id) => return known[&id].clone(),
        _ => {}
    }
    let [a, b, c] = node.operands().map(|operand| values(graph, operand, root, known));
    let (a, b, c) = (&a[..], &b[..], &c[..]);
    let table =
        if let Node::Lookup(table, _) = node { &graph.tables[table].entries[..] } else { &[] };
    let mut made = vec![0; count];
    let (out, mut at) = (made.as_mut_slice(), 0);
    while at < count {
        out[at] = match node {
            Node::Lookup(..) if a[at] < table.len() as u64 => table[a[at] as usize],
            Node::Opaque(_) => a[at],
            Node::Count(_) => a[at].count_ones().into(),
            Node::Parity(_) => (a[at].count_ones() & 1).into(),
            Node::Binary(op, ..) => graph.apply(op, a[at], b[at]),
            Node::Select(..) if a[at] != 0 => b[at],
            _ => c[at],
        };
        at += 1;
    }
    known.entry(id).or_insert(made.into()).clone()
}

const IDENTITY: [u64; GREATEST_ROOT as usize + 1] = {
    let (mut all, mut at) = ([0; GREATEST_ROOT as usize + 1], 0);
    while at < all.len() {
        all[at] = at as u64;
        at += 1;
    }
    all
};
