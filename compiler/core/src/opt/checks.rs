//! Makes checks quick to pass, and leaves finding which one failed to a rare path.

use std::collections::BTreeMap;

use super::code::{Code, Step, UNLIKELY_BITS, each_step};
use super::graph::{Graph, Id, Node, ONE, ZERO, low_bits, width};
use super::tabulate::Roots;
use crate::codec::GIVE_UP;
use crate::ir::Op;

/// The least and most comparisons in a check that is screened.
const FEWEST_TERMS: usize = 5;
const MOST_TERMS: usize = 256;

/// Rewrites each check of `a == b` as `a ^ b == 0`, so that fusion computes only the difference.
pub(super) fn expose_differences(code: &mut Code) {
    let graph = &mut code.graph;
    each_step(&mut code.steps, &mut |step| {
        if let Step::Check { condition, .. } = step
            && let Node::Binary(Op::Eq, a, b) = graph[*condition].node
            && graph.constant(b).is_none()
        {
            let difference = graph.binary(Op::Xor, a, b);
            *condition = graph.binary(Op::Eq, difference, ZERO);
        }
    });
}

/// In a program that only ever gives up, the order of checks does not matter. Those that depend
/// on one small value become one, and so one table.
pub(super) fn join_by_root(code: &mut Code) {
    let mut alike = true;
    each_step(&mut code.steps, &mut |step| {
        alike &= !matches!(step, Step::Check { site, .. } if *site != GIVE_UP);
    });
    if !alike {
        return;
    }
    let live = code.sweep();
    let roots = Roots::new(&code.graph, &live);
    let mut first_for = BTreeMap::new();
    for step in std::mem::take(&mut code.steps) {
        if let Step::Check { condition, .. } = step
            && let Some(root) = roots.of(condition)
            && let at = *first_for.entry(root).or_insert(code.steps.len())
            && let Some(Step::Check { condition: first, .. }) = code.steps.get_mut(at)
        {
            *first = code.graph.binary(Op::And, *first, condition);
        } else {
            code.steps.push(step);
        }
    }
}

/// Puts each check that many values are not all certain numbers, as for a special password,
/// behind one test of the first few.
pub(super) fn screen(graph: &mut Graph, steps: &mut Vec<Step>) {
    let mut screening = false;
    for step in std::mem::take(steps) {
        let test = if let Step::Check { condition, .. } = step {
            screen_for(graph, condition)
        } else {
            None
        };
        match (test, steps.last_mut()) {
            (Some(test), Some(Step::If { condition, then, .. })) if screening => {
                *condition = graph.binary(Op::Or, *condition, test);
                then.push(step);
            }
            (Some(condition), _) => {
                steps.push(Step::If { condition, then: vec![step], otherwise: Vec::new() })
            }
            (None, _) => steps.push(step),
        }
        screening = test.is_some();
    }
}

/// A condition that is cheaper than this one, is unlikely, and holds whenever this one fails.
fn screen_for(graph: &mut Graph, condition: Id) -> Option<Id> {
    // Values that all have these numbers when the condition fails.
    let (mut pending, mut equal) = (vec![(condition, 0)], Vec::new());
    while let Some((id, number)) = pending.pop().filter(|_| equal.len() < MOST_TERMS) {
        match (graph[id].node, graph.with_constant(id, Op::Ne)) {
            (Node::Binary(Op::Or, a, b), _)
                if number == 0 && graph[a].ones & graph[b].ones != 0 =>
            {
                pending.extend([(a, 0), (b, 0)]);
            }
            (_, Some(differing)) if number == 0 => pending.push(differing),
            _ => equal.push((id, number)),
        }
    }
    equal.retain(|&(id, _)| graph[id].max > 1);
    if equal.len() < FEWEST_TERMS || equal.iter().all(|&(_, number)| number == 0) {
        return None;
    }
    equal.sort_unstable();
    let (mut packed, mut expected) = (ZERO, 0);
    for (id, number) in equal {
        let low = graph[id].ones.trailing_zeros();
        let count = width(graph[id].ones) - low;
        if width(graph[packed].ones) + count > graph.target.word {
            continue;
        }
        let (high, field) = (graph.shift(packed, count as i32), graph.field(id, low, count));
        packed = graph.binary(Op::Or, high, field);
        expected = u64::unbounded_shl(expected, count) | number >> low & low_bits(count);
        if graph[packed].ones.count_ones() >= UNLIKELY_BITS {
            return Some(graph.with(Op::Eq, packed, expected));
        }
    }
    None
}

/// A condition as `word & mask == expected`.
fn as_test(graph: &Graph, condition: Id) -> Option<(Id, u64, u64)> {
    let (tested, expected) = match graph.with_constant(condition, Op::Eq) {
        Some(found) => found,
        None => graph
            .with_constant(condition, Op::Xor)
            .map_or((condition, 1), |(a, flip)| (a, flip ^ 1)),
    };
    let (word, low, count) = graph.as_field(tested);
    let (word, mask) = match graph.with_constant(word, Op::And) {
        Some((word, mask)) => (word, mask & low_bits(count) << low),
        None => (word, low_bits(count) << low & graph.full),
    };
    let fits = expected & !(mask >> low) == 0 && graph.constant(word).is_none();
    fits.then_some((word, mask, expected << low))
}

/// Makes one check stand for the next too, if both test one word and fail alike.
fn absorb(graph: &mut Graph, earlier: &mut Step, later: &Step) -> bool {
    if let Step::Check { condition, site, detail } = earlier
        && let Step::Check { condition: next, site: same_site, detail: same_detail } = *later
        && (*site, *detail) == (same_site, same_detail)
        && let (Some((word, mask, expected)), Some((other, more, also))) =
            (as_test(graph, *condition), as_test(graph, next))
        && word == other
        && mask & more == 0
    {
        let tested = graph.with(Op::And, word, mask | more);
        *condition = graph.with(Op::Eq, tested, expected | also);
        return true;
    }
    false
}

/// Merges the checks of a block and of those within it, and drops those that always hold.
pub(super) fn merge(graph: &mut Graph, steps: &mut Vec<Step>) {
    let mut run = Vec::new();
    for mut step in std::mem::take(steps) {
        match &mut step {
            Step::Check { condition: ONE, .. } => continue,
            Step::Check { .. } => {
                run.push(step);
                continue;
            }
            Step::If { then, otherwise, .. } => {
                merge(graph, then);
                merge(graph, otherwise);
            }
            Step::For { body, .. } => merge(graph, body),
            Step::Store { .. } => {}
        }
        merge_run(graph, std::mem::take(&mut run), steps);
        steps.push(step);
    }
    merge_run(graph, run, steps);
}

/// A merged test stands where its first check did. If it fails, the checks from there to its
/// last are made in order, so that the same one is reported.
fn merge_run(graph: &mut Graph, mut checks: Vec<Step>, out: &mut Vec<Step>) {
    let mut by_word: BTreeMap<Id, (u64, u64, Vec<usize>)> = BTreeMap::new();
    for (at, check) in checks.iter_mut().enumerate() {
        let Step::Check { condition, .. } = check else { continue };
        if let Some((word, mask, expected)) = as_test(graph, *condition) {
            let (all, wanted, members) = by_word.entry(word).or_default();
            if (*wanted ^ expected) & *all & mask == 0 {
                (*all, *wanted) = (*all | mask, *wanted | expected);
                members.push(at);
            }
        }
        if let Some((difference, 0)) = graph.with_constant(*condition, Op::Eq)
            && let Node::Binary(Op::Xor, a, b) = graph[difference].node
        {
            *condition = graph.binary(Op::Eq, a, b);
        }
    }
    let mut replaced: Vec<Option<Step>> = checks.iter().cloned().map(Some).collect();
    // The rare paths together repeat each check only a few times.
    let mut repeats = 3 * checks.len();
    for (word, (mask, expected, members)) in by_word {
        let [first, .., last] = members[..] else { continue };
        let Some(left) = repeats.checked_sub(last - first) else { continue };
        repeats = left;
        let mut then = checks[first..=last].to_vec();
        then.dedup_by(|later, earlier| absorb(graph, earlier, later));
        if let Some(Step::Check { condition, .. }) = then.last_mut() {
            *condition = ZERO;
        }
        members.iter().for_each(|&at| replaced[at] = None);
        let tested = graph.with(Op::And, word, mask);
        let condition = graph.with(Op::Ne, tested, expected);
        replaced[first] = Some(Step::If { condition, then, otherwise: Vec::new() });
    }
    out.extend(replaced.into_iter().flatten());
}
