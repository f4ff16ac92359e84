//! Removes the arrays that only carry values from one loop to the next.

use std::collections::{BTreeMap, HashMap};

use super::code::{Code, Step, each_step, each_use};
use super::graph::{Graph, Id, Node, Time, ZERO};
use crate::ir::Op;

/// The most operations that are repeated in place of a read.
const DEAREST_ELEMENT: usize = 32;

/// An index as `base * scale + offset`, with nothing wrapping.
fn affine(graph: &Graph, id: Id) -> (Id, u64, u64) {
    if let Some(number) = graph.constant(id) {
        return (ZERO, 0, number);
    }
    if let Node::Binary(op, a, b) = graph[id].node
        && let Some(number) = graph.constant(b)
        && graph[id].max <= u32::MAX.into()
        && !graph.wraps(op, a, b)
    {
        let (base, scale, offset) = affine(graph, a);
        match op {
            Op::Add => return (base, scale, offset + number),
            Op::Or if graph[a].ones & number == 0 => return (base, scale, offset + number),
            Op::Mul => return (base, scale * number, offset * number),
            Op::Shl => return (base, scale << number, offset << number),
            _ => {}
        }
    }
    (id, 1, 0)
}

/// What the code does with one memory.
#[derive(Clone, Default)]
struct Traffic {
    /// The time and index of each store.
    stores: Vec<(Time, Id)>,
    reads: Vec<Id>,
    input: bool,
    output: bool,
}

fn traffic(code: &mut Code, live: &[Id]) -> Vec<Traffic> {
    let mut all = vec![Traffic::default(); code.memories.len()];
    each_step(&mut code.steps, &mut |step| {
        if let Step::Store { memory, index, time, .. } = *step {
            all[memory].stores.push((time, index));
        }
    });
    for &id in live {
        if let Node::Read { memory, .. } = code.graph[id].node {
            all[memory].reads.push(id);
        }
    }
    code.inputs.iter().flat_map(|port| &port.vars).for_each(|var| all[var.0 as usize].input = true);
    code.outputs
        .iter()
        .flat_map(|port| &port.vars)
        .for_each(|var| all[var.0 as usize].output = true);
    all
}

/// For each memory and index that a round stores to, the value and how many stores make it. A
/// cell that is stored only under a condition may as well be stored always.
fn stored(graph: &mut Graph, steps: &[Step]) -> BTreeMap<(usize, Id), (Id, usize)> {
    let mut all = BTreeMap::new();
    for step in steps {
        let mut found = BTreeMap::new();
        match *step {
            Step::Store { memory, index, value, .. } => {
                found.extend([((memory, index), (value, 1))])
            }
            Step::If { condition, ref then, ref otherwise } => {
                found = stored(graph, then);
                for (cell, (other, count)) in stored(graph, otherwise) {
                    let (value, stores) = found.entry(cell).or_insert((other, 0));
                    (*value, *stores) = (graph.select(condition, *value, other), *stores + count);
                }
            }
            _ => {}
        }
        // A second store to a cell goes uncounted, which rules its memory out.
        all.append(&mut found);
    }
    all
}

/// An array that one loop fills: round `i` gives the cells from `first + stride * i` on.
struct Formula {
    start: Time,
    limit: u32,
    first: u64,
    stride: u64,
    /// The value of each of a round's cells, by index in round zero.
    cells: BTreeMap<u64, Id>,
}

impl Formula {
    /// The round and the value of a cell, or `None` if the index does not show which value.
    fn locate(&self, graph: &mut Graph, index: Id) -> Option<(Id, Id)> {
        let (base, scale, offset) = affine(graph, index);
        let past = offset.checked_sub(self.first).filter(|_| scale % self.stride == 0)?;
        let scaled = graph.with(Op::Mul, base, scale / self.stride);
        let round = graph.with(Op::Add, scaled, past / self.stride);
        let value = self.cells.get(&(self.first + past % self.stride)).copied().unwrap_or(ZERO);
        Some((graph.at_most(round, u64::from(self.limit) - 1), value))
    }

    /// Whether a round's values are cheap, and could be computed at any later time.
    fn can_wait(&self, graph: &Graph, traffic: &[Traffic], values: Vec<Id>) -> bool {
        let (mut pending, mut seen) = (values, Vec::new());
        while let Some(id) = pending.pop() {
            if graph[id].born < self.start || seen.contains(&id) {
                continue;
            }
            let lasting = match graph[id].node {
                Node::Read { memory, version, .. } => {
                    version < self.start
                        && traffic[memory].stores.last().is_none_or(|s| s.0 < version)
                }
                Node::Counter(start) => start == self.start,
                _ => true,
            };
            seen.push(id);
            if !lasting || seen.len() > DEAREST_ELEMENT * self.cells.len() {
                return false;
            }
            pending.extend(graph[id].node.operands());
        }
        true
    }

    /// A value of the loop's, in another round.
    fn in_round(&self, graph: &mut Graph, id: Id, round: Id, made: &mut HashMap<Id, Id>) -> Id {
        match graph[id].node {
            _ if graph[id].born < self.start => id,
            Node::Counter(_) => round,
            _ if made.contains_key(&id) => made[&id],
            node => {
                let operands =
                    node.operands().map(|operand| self.in_round(graph, operand, round, made));
                *made.entry(id).or_insert(graph.remake_with(id, operands))
            }
        }
    }
}

fn formulas(code: &mut Code, traffic: &[Traffic]) -> HashMap<usize, Formula> {
    let mut formulas = HashMap::new();
    for step in &code.steps {
        let Step::For { start, limit, ref body, .. } = *step else { continue };
        let graph = &mut code.graph;
        let all: Vec<_> = stored(graph, body).into_iter().collect();
        for stores in all.chunk_by(|a, b| a.0.0 == b.0.0) {
            let (memory, index) = stores[0].0;
            let Traffic { stores: all_stores, reads, input, output } = &traffic[memory];
            let (counter, stride, _) = affine(graph, index);
            let cell = |&((_, index), (value, _)): &((usize, Id), (Id, usize))| {
                let (base, scale, offset) = affine(graph, index);
                ((base, scale) == (counter, stride)).then_some((offset, value))
            };
            let cells: BTreeMap<u64, Id> = stores.iter().filter_map(cell).collect();
            let (Some(&first), Some(&last)) = (cells.keys().next(), cells.keys().last()) else {
                continue;
            };
            let fills = graph[counter].node == Node::Counter(start)
                && cells.len() == stores.len()
                && last - first < stride
                && stores.iter().map(|store| store.1.1).sum::<usize>() == all_stores.len();
            let formula = Formula { start, limit, first, stride, cells };
            let mut follows = |&read: &Id| match graph[read].node {
                Node::Read { version, index, .. } => {
                    version > start && formula.locate(graph, index).is_some()
                }
                _ => false,
            };
            if fills && !input && !output && reads.iter().all(&mut follows) {
                formulas.insert(memory, formula);
            }
        }
    }
    formulas
}

/// Computes an array's elements where they are read, when one loop fills it with a cheap function
/// of things that do not change afterwards. That joins the loop to those that follow it.
pub(super) fn forward(code: &mut Code) {
    if !code.steps.iter().any(|step| matches!(step, Step::For { .. })) {
        return;
    }
    let live = code.sweep();
    let traffic = traffic(code, &live);
    let formulas = formulas(code, &traffic);
    let mut made: HashMap<Id, Id> = HashMap::new();
    let mut map: Vec<Id> = (0..code.graph.len()).collect();
    let graph = &mut code.graph;
    for &id in &live {
        map[id] = graph.remake(id, &map);
        let Node::Read { memory, index, .. } = graph[map[id]].node else { continue };
        let Some(formula) = formulas.get(&memory) else { continue };
        let values =
            formula.cells.values().map(|&value| current(graph, value, &live, &map)).collect();
        if formula.can_wait(graph, &traffic, values)
            && let Some((round, value)) = formula.locate(graph, index)
        {
            made.clear();
            let value = current(graph, value, &live, &map);
            map[id] = formula.in_round(graph, value, round, &mut made);
        }
    }
    each_use(&mut code.steps, &mut |id| *id = map[*id]);
    retarget(code);
}

/// A stored value as rewritten so far. One that is not live is a selection made by [`stored`].
fn current(graph: &mut Graph, id: Id, live: &[Id], map: &[Id]) -> Id {
    if graph.constant(id).is_some() || live.binary_search(&id).is_ok() {
        return map[id];
    }
    let operands = graph[id].node.operands().map(|operand| current(graph, operand, live, map));
    graph.remake_with(id, operands)
}

/// Where an array is only copied into another, stores into that one in the first place.
fn retarget(code: &mut Code) {
    let live = code.sweep();
    let mut traffic = traffic(code, &live);
    let mut uses = vec![0u32; code.graph.len()];
    each_use(&mut code.steps, &mut |id| uses[*id] += 1);
    live.iter().flat_map(|&id| code.graph[id].node.operands()).for_each(|id| uses[id] += 1);
    let (graph, memories) = (&mut code.graph, &code.memories);
    let mut moved: HashMap<usize, (usize, u64)> = HashMap::new();
    for step in &mut code.steps {
        let Step::For { start, body, .. } = step else { continue };
        body.retain(|step| {
            let Step::Store { memory: to, index, value, time } = *step else { return true };
            let Node::Read { memory: from, index: counter, .. } = graph[value].node else { return true };
            let (base, scale, offset) = affine(graph, index);
            let (source, target) = (&traffic[from], &traffic[to]);
            let end = offset + u64::from(memories[from].len);
            let apart = |&(at, other): &(Time, Id)| {
                (at, other) == (time, index) || graph[other].max < offset || graph[other].min >= end
            };
            let after = |&read: &Id| matches!(graph[read].node, Node::Read { version, .. } if version > time);
            let only_copied = graph[counter].node == Node::Counter(*start)
                && (base, scale) == (counter, 1)
                && (source.reads.len(), uses[value]) == (1, 1)
                && !(source.input || source.output || target.input)
                && source.stores.last().is_some_and(|last| last.0 < *start)
                && end <= memories[to].len.into()
                && memories[from].bits <= memories[to].bits
                && target.stores.iter().all(apart)
                && target.reads.iter().all(after);
            if only_copied {
                moved.insert(from, (to, offset));
                // Its stores are no longer where the traffic says, so it is not moved again.
                traffic[to].output = true;
            }
            !only_copied
        });
    }
    each_step(&mut code.steps, &mut |step| {
        if let Step::Store { memory, index, .. } = step
            && let Some(&(to, offset)) = moved.get(memory)
        {
            (*memory, *index) = (to, graph.with(Op::Add, *index, offset));
        }
    });
}
