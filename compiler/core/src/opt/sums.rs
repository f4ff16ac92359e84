//! Adds many small fields of the same words a word at a time.

use super::affine::{Column, Forms};
use super::code::{Code, each_use};
use super::graph::{Graph, Id, Node, ZERO, low_bits, width};
use crate::ir::Op;

/// The fewest terms for which adding in lanes can pay.
const FEWEST_TERMS: usize = 6;

/// A sum, as terms to add in lanes and others.
struct Sum {
    lanes: Vec<Id>,
    /// The width of each of them.
    bits: u32,
    rest: Vec<Id>,
}

/// Rewrites sums whose terms mostly lie side by side. It packs them again, which fusion then
/// finds to cost next to nothing.
pub(super) fn add_in_lanes(code: &mut Code) {
    let live = code.sweep();
    let graph = &code.graph;
    let is_sum = |id: Id| matches!(graph[id].node, Node::Binary(Op::Add, ..));
    if live.iter().filter(|&&id| is_sum(id)).count() < FEWEST_TERMS - 1 {
        return;
    }
    // Zero for unused, one for a sum that only one other sum uses, and more for the rest.
    let mut uses = vec![0u32; graph.len()];
    each_use(&mut code.steps, &mut |id| uses[*id] += 2);
    for &id in &live {
        let weight = if is_sum(id) { 1 } else { 2 };
        graph[id].node.operands().iter().for_each(|&operand| uses[operand] += weight);
    }
    let mut forms = None;
    let mut sums = std::collections::BTreeMap::new();
    for &id in live.iter().filter(|&&id| is_sum(id) && uses[id] > 1) {
        let (mut terms, mut pending) = (Vec::new(), vec![id]);
        while let Some(next) = pending.pop() {
            match graph[next].node {
                Node::Binary(Op::Add, a, b) if next == id || uses[next] == 1 => {
                    pending.extend([a, b])
                }
                _ => terms.push(next),
            }
        }
        if terms.len() >= FEWEST_TERMS {
            let forms = forms.get_or_insert_with(|| Forms::ungated(graph, &live));
            sums.extend(arrange(graph, forms, terms).map(|sum| (id, sum)));
        }
    }
    if !sums.is_empty() {
        code.rewrite(&live, |graph, id, map| Some(build(graph, sums.get(&id)?, map)));
    }
}

/// Puts the terms in the order in which most of them are neighbours, if enough are.
fn arrange(graph: &Graph, forms: &mut Forms, terms: Vec<Id>) -> Option<Sum> {
    let mut widths: Vec<u32> = terms.iter().map(|&id| width(graph[id].ones)).collect();
    widths.sort_unstable();
    let bits = widths[widths.len() / 2];
    let (mut lanes, rest): (Vec<Id>, Vec<Id>) = terms.into_iter().partition(|&id| {
        width(graph[id].ones) <= bits && !forms.need(graph, id).columns.is_empty()
    });
    let word = graph.target.word;
    if 4 * bits > word
        || lanes.len() < FEWEST_TERMS
        || width(lanes.len() as u64 * low_bits(bits)) > 2 * bits
    {
        return None;
    }
    // How many shifts it takes to pack terms, so many to a word.
    let shifts = |terms: &[Id], each: usize| {
        let mut all = Vec::new();
        for (at, &id) in terms.iter().enumerate() {
            let distance =
                |c: &Column| (at % each) as u32 * bits + c.value.trailing_zeros() + 64 - c.bit();
            all.extend(forms.get(id).columns.iter().map(|c| (at / each, c.source(), distance(c))));
        }
        all.dedup();
        all.sort_unstable();
        all.dedup();
        all.len()
    };
    let (apart, written) = (shifts(&lanes, 1), lanes.clone());
    let reversed = written.iter().rev().copied().collect();
    lanes.sort_by_key(|&id| {
        let lowest = forms.get(id).columns.iter().min_by_key(|column| column.value);
        lowest.map(|column| (column.source(), column.bit()))
    });
    let each = 2 * (word / (2 * bits)) as usize;
    let (together, lanes) =
        [written, reversed, lanes].map(|order| (shifts(&order, each), order)).into_iter().min()?;
    (apart - together >= FEWEST_TERMS.max(lanes.len() / 2) - 2).then_some(Sum { lanes, bits, rest })
}

/// Alternate terms are added in lanes of twice their width, and one product adds the lanes up.
fn build(graph: &mut Graph, sum: &Sum, map: &[Id]) -> Id {
    let (bits, lanes) = (sum.bits, graph.target.word / (2 * sum.bits));
    let ones = (0..lanes).fold(0, |ones, lane| ones | 1 << (2 * bits * lane));
    let mut all = ZERO;
    for terms in sum.lanes.chunks(2 * lanes as usize) {
        let word = (0..).zip(terms).fold(ZERO, |word, (at, &term)| {
            let placed = graph.shift(map[term], at * bits as i32);
            graph.binary(Op::Or, word, placed)
        });
        let word = graph.opaque(word);
        for low in [0, bits] {
            let moved = graph.shift(word, -(low as i32));
            let alternate = graph.with(Op::And, moved, ones * low_bits(bits));
            all = graph.binary(Op::Add, all, alternate);
        }
    }
    let product = graph.with(Op::Mul, all, ones);
    let total = graph.field(product, 2 * bits * (lanes - 1), 2 * bits);
    sum.rest.iter().fold(total, |total, &term| graph.binary(Op::Add, total, map[term]))
}
