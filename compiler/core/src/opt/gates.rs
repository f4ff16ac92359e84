//! Masks a whole word at once where each of its fields is kept only under a condition.
//!
//! An unrolled loop of varying length leaves one selection for each element. When they all depend
//! on one small number, a table gives the mask, and the fields can be moved together.

use super::code::{Code, each_use};
use super::graph::{Graph, Id, Node, ZERO};
use super::tabulate::Roots;
use crate::ir::Op;

/// `value & masks[root]`
#[derive(Clone)]
struct Gate {
    root: Id,
    value: Id,
    masks: Vec<u64>,
    /// How many selections it stands for.
    selections: usize,
}

pub(super) fn merge_gates(code: &mut Code) {
    let live = code.sweep();
    let is_gate = |&&id: &&Id| matches!(code.graph[id].node, Node::Select(_, _, ZERO));
    if live.iter().filter(is_gate).nth(3).is_none() {
        return;
    }
    let mut roots = Roots::new(&code.graph, &live);
    let graph = &mut code.graph;
    let mut gates: Vec<Option<Gate>> = vec![None; graph.len()];
    let mut map: Vec<Id> = (0..graph.len()).collect();
    // A gate gets its table only when something uses it that is no gate itself.
    let close = |graph: &mut Graph, gates: &[Option<Gate>], map: &mut [Id], id: Id| {
        if let Some(gate @ Gate { selections: 2.., .. }) = &gates[id] {
            let mask = graph.tabulated(gate.masks.clone(), map[gate.root]);
            let masked = graph.binary(Op::And, gate.value, mask);
            map[id] = graph.bound(masked, graph[id].min, graph[id].max);
        }
    };
    for &id in &live {
        gates[id] = gate(graph, id, &map, &mut roots, &gates);
        if gates[id].is_none() {
            for operand in graph[id].node.operands() {
                close(graph, &gates, &mut map, operand);
            }
        }
        map[id] = graph.remake(id, &map);
    }
    each_use(&mut code.steps, &mut |id| {
        close(graph, &gates, &mut map, *id);
        *id = map[*id];
    });
}

fn gate(
    graph: &mut Graph,
    id: Id,
    map: &[Id],
    roots: &mut Roots,
    gates: &[Option<Gate>],
) -> Option<Gate> {
    // Any value is a gate that is always open.
    let under = |graph: &Graph, id: Id, root: Id| match &gates[id] {
        Some(gate) if gate.root == root => gate.clone(),
        _ => {
            let masks = vec![graph[map[id]].ones; graph[root].max as usize + 1];
            Gate { root, value: map[id], masks, selections: 0 }
        }
    };
    match graph[id].node {
        Node::Select(condition, a, ZERO) => {
            let root = roots.of(condition).filter(|&root| root != condition)?;
            let mut gate = under(graph, a, root);
            let open = roots.values(graph, condition);
            gate.masks.iter_mut().zip(&*open).for_each(|(mask, &open)| *mask *= open & 1);
            Some(Gate { selections: gate.selections + 1, ..gate })
        }
        Node::Binary(op @ (Op::Shl | Op::Shr | Op::And), a, b) => {
            let (number, gate) = (graph.constant(b)?, gates[a].as_ref()?);
            let masks = gate.masks.iter().map(|&mask| graph.apply(op, mask, number)).collect();
            Some(Gate { value: graph.binary(op, gate.value, b), masks, ..*gate })
        }
        Node::Binary(Op::Or | Op::Xor, a, b) => {
            let root = gates[a].as_ref().or(gates[b].as_ref())?.root;
            let (a, b) = (under(graph, a, root), under(graph, b, root));
            let (p, q) = (graph[a.value].ones, graph[b.value].ones);
            (p & q == 0).then(|| Gate {
                root,
                value: graph.binary(Op::Or, a.value, b.value),
                masks: a.masks.iter().zip(&b.masks).map(|(x, y)| x & p | y & q).collect(),
                selections: a.selections + b.selections,
            })
        }
        _ => None,
    }
}
