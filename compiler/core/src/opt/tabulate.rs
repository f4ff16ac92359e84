//! Replaces a function of one small value by a table.

use std::collections::HashMap;
use std::rc::Rc;

use super::code::{Code, each_use};
use super::cost::{BYTE, LOOKUP, cost, table_bytes};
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

/// Adds tables while all of them come to at most `allowance` bytes.
pub(super) fn tabulate(code: &mut Code, allowance: usize) {
    let live = code.sweep();
    let graph = &code.graph;
    // The small value of which each node is a function, and the cost from there.
    let mut roots = vec![(ZERO, 0); graph.len()];
    let mut wanted = vec![false; graph.len()];
    for &id in &live {
        let operands = graph[id].node.operands();
        let (mut root, mut total, mut single) = (ZERO, cost(graph, id), true);
        for operand in operands {
            if operand != ZERO && graph.constant(operand).is_none() {
                let (from, spent) = roots[operand];
                single &= from != ZERO && (root == ZERO || root == from);
                (root, total) = (from, total + spent);
            }
        }
        let narrows =
            root == operands[0] && moves_bits(graph, id) && graph[id].max < graph[root].max;
        let read = matches!(graph[id].node, Node::Read { .. } | Node::Counter(_));
        if single && !narrows && !read && total <= DEAREST {
            roots[id] = (root, total);
        } else {
            roots[id].0 = if graph[id].max <= GREATEST_ROOT { id } else { ZERO };
            operands.iter().for_each(|&operand| wanted[operand] = true);
        }
    }
    each_use(&mut code.steps, &mut |id| wanted[*id] = true);
    let mut left = allowance.saturating_sub(table_bytes(graph, &live));
    let mut chosen = vec![false; graph.len()];
    for &id in live.iter().rev() {
        let (root, spent) = roots[id];
        if !wanted[id] || spent == 0 {
            continue;
        }
        let bytes = (graph[root].max as usize + 1) * bytes_for(graph[id].max);
        if spent > LOOKUP + bytes * BYTE && bytes <= left && !moves_bits(graph, id) {
            (chosen[id], left) = (true, left - bytes);
        } else {
            graph[id].node.operands().iter().for_each(|&operand| wanted[operand] = true);
        }
    }
    if chosen.contains(&true) {
        let mut known = HashMap::new();
        code.rewrite(&live, |graph, id, map| {
            let root = roots[id].0;
            let entries = chosen[id].then(|| values(graph, id, root, &mut known).to_vec())?;
            Some(graph.tabulated(entries, map[root]))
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
