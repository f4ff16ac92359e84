//! What passed checks and taken branches show about values.
//!
//! It holds only at the current point of the code, so it decides conditions there and is never
//! recorded in the graph.

use super::graph::{Graph, Id, Node, ONE, ZERO};
use crate::ir::Op;

/// How far into a value's operands a question is followed.
const DEPTH: u32 = 3;

/// Ranges that are narrower here than everywhere.
#[derive(Default)]
pub(crate) struct Known {
    ranges: Vec<Option<(u64, u64)>>,
    /// What each entry was before it changed.
    trail: Vec<(Id, Option<(u64, u64)>)>,
}

impl Known {
    /// A point to which [`Known::forget`] returns.
    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn forget(&mut self, mark: usize) {
        for (id, range) in self.trail.drain(mark..).rev() {
            self.ranges[id] = range;
        }
    }

    fn narrow(&mut self, graph: &Graph, id: Id, min: u64, max: u64) {
        let (low, high) = self.range(graph, id);
        let (min, max) = (min.max(low), max.min(high));
        if min <= max && (min, max) != (low, high) {
            self.ranges.resize(graph.len(), None);
            self.trail.push((id, self.ranges[id].replace((min, max))));
        }
    }

    /// Notes that a condition holds, or that it does not.
    pub fn assume(&mut self, graph: &Graph, condition: Id, holds: bool) {
        let mut pending = vec![condition];
        while let Some(condition) = pending.pop() {
            self.narrow(graph, condition, holds.into(), holds.into());
            let Node::Binary(op, a, b) = graph[condition].node else { continue };
            let mut ordered = |a: Id, b: Id, gap: u64| {
                let (low, high) = (self.range(graph, a).0, self.range(graph, b).1);
                self.narrow(graph, a, 0, high.saturating_sub(gap));
                self.narrow(graph, b, low.saturating_add(gap), u64::MAX);
            };
            match (op, holds) {
                (Op::Lt, true) => ordered(a, b, 1),
                (Op::Le, true) => ordered(a, b, 0),
                (Op::Lt, false) => ordered(b, a, 0),
                (Op::Le, false) => ordered(b, a, 1),
                (Op::Eq, true) | (Op::Ne, false) => {
                    ordered(a, b, 0);
                    ordered(b, a, 0);
                }
                (Op::Ne, true) | (Op::Eq, false) if b == ZERO => ordered(b, a, 1),
                (Op::And, true) | (Op::Or, false) if graph[a].max | graph[b].max <= 1 => {
                    pending.extend([a, b].into_iter().filter(|&id| {
                        let (min, max) = self.range(graph, id);
                        min != max
                    }));
                }
                _ => {}
            }
        }
    }

    /// The least and greatest value that a node can have here.
    pub fn range(&self, graph: &Graph, id: Id) -> (u64, u64) {
        self.range_within(graph, id, if self.trail.is_empty() { 0 } else { DEPTH })
    }

    fn range_within(&self, graph: &Graph, id: Id, depth: u32) -> (u64, u64) {
        if let Some(Some(range)) = self.ranges.get(id) {
            return *range;
        }
        let value = &graph[id];
        let (Node::Binary(op, a, b), 1..) = (value.node, depth) else {
            return (value.min, value.max);
        };
        if matches!(op, Op::Xor | Op::Rem | Op::Shl | Op::Div) {
            return (value.min, value.max);
        }
        let (p, q) = self.range_within(graph, a, depth - 1);
        let (r, s) = self.range_within(graph, b, depth - 1);
        let (min, max) = match op {
            Op::Lt => ((q < r).into(), (p < s).into()),
            Op::Le => ((q <= r).into(), (p <= s).into()),
            _ if p == q && r == s => (graph.apply(op, p, r), graph.apply(op, p, r)),
            Op::Eq if q < r || s < p => (0, 0),
            Op::Ne if q < r || s < p => (1, 1),
            Op::Add | Op::Mul if !graph.wraps(op, a, b) => {
                (graph.apply(op, p, r), graph.apply(op, q, s))
            }
            Op::Sub if p >= s => (p - s, q - r),
            Op::Shr => (graph.apply(op, p, s), graph.apply(op, q, r)),
            Op::And => (0, q.min(s)),
            Op::Or => (p.max(r), u64::MAX),
            _ => (0, u64::MAX),
        };
        (min.max(value.min), max.min(value.max))
    }

    /// A condition, or a constant if it is settled here.
    pub fn decide(&self, graph: &Graph, condition: Id) -> Id {
        if condition <= ONE {
            return condition;
        }
        match self.range(graph, condition) {
            (1, 1) => ONE,
            (0, 0) => ZERO,
            _ => condition,
        }
    }
}
