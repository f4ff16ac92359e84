//! The effects of a program, in order. Values are not among them: they float in the graph until
//! they are scheduled.

use super::graph::{Graph, Id, Node, Time};
use crate::ir::{Op, Port, SiteId, Var};

/// One effect.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    Store { memory: usize, index: Id, value: Id, time: Time },
    If { condition: Id, then: Vec<Step>, otherwise: Vec<Step> },
    For { start: Time, count: Id, limit: u32, body: Vec<Step> },
    Check { condition: Id, site: SiteId, detail: Id },
}

/// A program whose values are words.
pub(crate) struct Code {
    pub graph: Graph,
    pub steps: Vec<Step>,
    /// One for each word of each variable. A port's `vars` are positions in this.
    pub memories: Vec<Var>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

/// Visits every step, outer ones before those inside them.
pub(crate) fn each_step(steps: &mut [Step], visit: &mut impl FnMut(&mut Step)) {
    for step in steps {
        visit(step);
        match step {
            Step::If { then, otherwise, .. } => {
                each_step(then, visit);
                each_step(otherwise, visit);
            }
            Step::For { body, .. } => each_step(body, visit),
            _ => {}
        }
    }
}

/// Visits every value that a step uses.
pub(crate) fn each_use(steps: &mut [Step], visit: &mut impl FnMut(&mut Id)) {
    each_step(steps, &mut |step| match step {
        Step::Store { index: a, value: b, .. } | Step::Check { condition: a, detail: b, .. } => {
            visit(a);
            visit(b);
        }
        Step::If { condition: a, .. } | Step::For { count: a, .. } => visit(a),
    });
}

/// Visits the values that a run without failures is likely to need: all but details, and those
/// under a test for one number among many.
pub(crate) fn common_uses(graph: &Graph, steps: &[Step], visit: &mut impl FnMut(Id)) {
    for step in steps {
        match step {
            Step::Store { index, value, .. } => [*index, *value].into_iter().for_each(&mut *visit),
            Step::Check { condition, .. } => visit(*condition),
            Step::If { condition, then, otherwise } => {
                visit(*condition);
                if !is_unlikely(graph, *condition) {
                    common_uses(graph, then, visit);
                }
                common_uses(graph, otherwise, visit);
            }
            Step::For { count, body, .. } => {
                visit(*count);
                common_uses(graph, body, visit);
            }
        }
    }
}

/// How many bits must all match for a test to count as unlikely to hold.
pub(crate) const UNLIKELY_BITS: u32 = 14;

fn is_unlikely(graph: &Graph, mut condition: Id) -> bool {
    while let Node::Binary(Op::Or, a, b) = graph[condition].node {
        condition = a.max(b);
    }
    graph
        .with_constant(condition, Op::Eq)
        .is_some_and(|(a, _)| graph[a].ones.count_ones() >= UNLIKELY_BITS)
}

/// Files the values that each step needs under the memory that it serves, or under `always`.
fn needs(steps: &[Step], around: &mut Vec<Id>, always: &mut Vec<Id>, by_memory: &mut [Vec<Id>]) {
    for step in steps {
        match step {
            Step::Store { memory, index, value, .. } => {
                by_memory[*memory].extend_from_slice(&[*index, *value]);
                by_memory[*memory].extend_from_slice(around);
            }
            Step::Check { condition, detail, .. } => {
                always.extend_from_slice(&[*condition, *detail]);
                always.extend_from_slice(around);
            }
            Step::If { condition, then, otherwise } => {
                around.push(*condition);
                needs(then, around, always, by_memory);
                needs(otherwise, around, always, by_memory);
                around.pop();
            }
            Step::For { count, body, .. } => {
                around.push(*count);
                needs(body, around, always, by_memory);
                around.pop();
            }
        }
    }
}

fn prune(steps: &mut Vec<Step>, read: &[bool]) {
    steps.retain_mut(|step| match step {
        Step::Store { memory, .. } => read[*memory],
        Step::Check { .. } => true,
        Step::If { then, otherwise, .. } => {
            prune(then, read);
            prune(otherwise, read);
            !then.is_empty() || !otherwise.is_empty()
        }
        Step::For { body, .. } => {
            prune(body, read);
            !body.is_empty()
        }
    });
}

impl Code {
    /// Removes the steps on which no check or output depends. Gives the nodes that are still
    /// needed, operands first and without the constants.
    pub fn sweep(&mut self) -> Vec<Id> {
        let mut by_memory = vec![Vec::new(); self.memories.len()];
        let mut pending = Vec::new();
        needs(&self.steps, &mut Vec::new(), &mut pending, &mut by_memory);
        let mut read = vec![false; self.memories.len()];
        for var in self.outputs.iter().flat_map(|port| &port.vars) {
            read[var.0 as usize] = true;
            pending.append(&mut by_memory[var.0 as usize]);
        }
        let mut live = vec![false; self.graph.len()];
        while let Some(id) = pending.pop() {
            let node = self.graph[id].node;
            if live[id] || matches!(node, Node::Const(_)) {
                continue;
            }
            live[id] = true;
            if let Node::Read { memory, .. } = node {
                read[memory] = true;
                pending.append(&mut by_memory[memory]);
            }
            let [a, b, c] = node.operands();
            pending.push(a);
            if b != 0 {
                pending.push(b);
            }
            if c != 0 {
                pending.push(c);
            }
        }
        prune(&mut self.steps, &read);
        (0..live.len()).filter(|&id| live[id]).collect()
    }

    /// Remakes the `live` nodes in order. `replace` is given the new nodes so far, by old
    /// position, and may give another node of the same value.
    pub fn rewrite(
        &mut self,
        live: &[Id],
        mut replace: impl FnMut(&mut Graph, Id, &[Id]) -> Option<Id>,
    ) {
        let mut map: Vec<Id> = (0..self.graph.len()).collect();
        for &id in live {
            map[id] = match replace(&mut self.graph, id, &map) {
                Some(made) => self.graph.bound(made, self.graph[id].min, self.graph[id].max),
                None => self.graph.remake(id, &map),
            };
        }
        each_use(&mut self.steps, &mut |id| *id = map[*id]);
    }
}
