//! The cost model: operations against bytes of tables.

use super::graph::{Graph, Id, Node, bytes_for};
use crate::ir::Op;

/// The cost of one simple operation.
pub(super) const OPERATION: usize = 4096;
/// The cost of a look-up.
pub(super) const LOOKUP: usize = 3 * OPERATION / 2;
/// The cost of swapping a word's bytes: one instruction once compiled, but a dozen in bytecode.
pub(super) const SWAP: usize = 3 * OPERATION;
/// The cost of a byte of table, until the allowance runs short.
pub(super) const BYTE: usize = 2;

/// The cost of a node, without its operands.
pub(super) fn cost(graph: &Graph, id: Id) -> usize {
    match graph[id].node {
        Node::Const(_) | Node::Counter(_) | Node::Read { .. } | Node::Opaque(_) => 0,
        Node::Lookup(..) => LOOKUP,
        // The usual targets have no instruction for it.
        Node::Count(_) => 10 * OPERATION,
        Node::Parity(_) | Node::Binary(Op::Div, ..) => 3 * OPERATION,
        Node::Binary(Op::Rem, ..) => 5 * OPERATION,
        Node::Select(..) | Node::Binary(Op::Mul, ..) => 2 * OPERATION,
        Node::Binary(..) => OPERATION,
    }
}

/// The bytes of the tables that the `live` nodes use.
pub(super) fn table_bytes(graph: &Graph, live: &[Id]) -> usize {
    let mut seen = vec![false; graph.tables.len()];
    let bytes = |&id: &Id| match graph[id].node {
        Node::Lookup(table, _) if !std::mem::replace(&mut seen[table], true) => {
            graph.tables[table].entries.len() * bytes_for(graph.tables[table].max)
        }
        _ => 0,
    };
    live.iter().map(bytes).sum()
}
