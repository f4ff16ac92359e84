//! Division of numbers that may be wider than the word.

use super::words::Wide;
use crate::ir::{Op, Var};
use crate::opt::graph::{Graph, Id, ONE, ZERO, width};
use crate::opt::memory::State;

/// The fewest bits of the dividend that a step of short division should take.
const LEAST_STEP: u32 = 16;

/// The quotient and remainder, both zero for a divisor of zero.
pub(crate) fn divide(state: &mut State, a: &Wide, b: &Wide) -> [Wide; 2] {
    let graph = &mut state.graph;
    let all = graph.all_words();
    let constant = graph.wide_constant(b);
    match (graph.wide_constant(a), constant) {
        (_, Some(0)) => return [Wide::ZERO; 2],
        (Some(a), Some(b)) => return [a / b, a % b].map(|number| graph.wide_number(number)),
        (_, Some(b)) if b.is_power_of_two() => {
            let mask = graph.wide_number(b - 1);
            let quotient = graph.shifted(Op::Shr, a, b.ilog2(), all);
            return [quotient, graph.wide_binary(Op::And, a, &mask, all)];
        }
        _ => {}
    }
    let zero = graph.compare(Op::Eq, b, &Wide::ZERO);
    let mut divisor = *b;
    divisor.words[0] = graph.binary(Op::Or, b.words[0], zero);
    let spare = graph.target.word.saturating_sub(graph.wide_width(&divisor));
    let results = match (a.single(), divisor.single(), constant) {
        (Some(a), Some(b), _) => [Op::Div, Op::Rem].map(|op| Wide::word(graph.binary(op, a, b))),
        (_, Some(b), _) if spare >= LEAST_STEP => short(graph, a, b, spare),
        (_, Some(_), Some(b)) => by_reciprocal(graph, a, b as u64),
        _ => bit_by_bit(state, a, &divisor),
    };
    results.map(|result| state.graph.wide_select(zero, &Wide::ZERO, &result))
}

/// Schoolbook division by a divisor that leaves `step` bits of the word free.
fn short(graph: &mut Graph, a: &Wide, divisor: Id, step: u32) -> [Wide; 2] {
    let (mut quotient, mut rest) = (Wide::ZERO, ZERO);
    for at in (0..a.len()).rev() {
        let mut left = graph.target.word;
        while left > 0 {
            let count = if rest == ZERO { left } else { step.min(left) };
            left -= count;
            let (high, low) =
                (graph.shift(rest, count as i32), graph.field(a.words[at], left, count));
            let part = graph.binary(Op::Or, high, low);
            let digit = graph.binary(Op::Div, part, divisor);
            rest = graph.binary(Op::Rem, part, divisor);
            let placed = graph.shift(digit, left as i32);
            quotient.words[at] = graph.binary(Op::Or, quotient.words[at], placed);
        }
    }
    [quotient, Wide::word(rest)]
}

/// Division by a constant word, after Möller and Granlund, "Improved division by invariant
/// integers".
fn by_reciprocal(graph: &mut Graph, a: &Wide, divisor: u64) -> [Wide; 2] {
    let word = graph.target.word;
    let slack = word - width(divisor);
    let normal = divisor << slack;
    let reciprocal = graph.word_of(crate::ir::mask(2 * word) / u128::from(normal), 0);
    let reciprocal = graph.number(reciprocal);
    let (mut quotient, mut rest) = (Wide::ZERO, ZERO);
    for at in (0..a.len()).rev() {
        if rest == ZERO {
            quotient.words[at] = graph.with(Op::Div, a.words[at], divisor);
            rest = graph.with(Op::Rem, a.words[at], divisor);
            continue;
        }
        let mut pair = Wide::word(a.words[at]);
        pair.words[1] = rest;
        let pair = graph.shifted(Op::Shl, &pair, slack, 2);
        let mut estimate = Wide::word(graph.binary(Op::Mul, pair.words[1], reciprocal));
        estimate.words[1] = graph.high_product(pair.words[1], reciprocal);
        let [fraction, digit, ..] = graph.wide_binary(Op::Add, &estimate, &pair, 2).words;
        let mut digit = graph.binary(Op::Add, digit, ONE);
        let taken = graph.with(Op::Mul, digit, normal);
        let mut left = graph.binary(Op::Sub, pair.words[0], taken);
        // The estimate is at most one too great, and then at most one too small.
        for (undo, correct) in [(Op::Add, Op::Sub), (Op::Sub, Op::Add)] {
            let normal = graph.number(normal);
            let wrong = match undo {
                Op::Add => graph.binary(Op::Lt, fraction, left),
                _ => graph.binary(Op::Le, normal, left),
            };
            let mended = graph.binary(undo, left, normal);
            left = graph.select(wrong, mended, left);
            digit = graph.binary(correct, digit, wrong);
        }
        quotient.words[at] = digit;
        rest = graph.shift(left, -(slack as i32));
        graph.bound(rest, 0, divisor - 1);
    }
    [quotient, Wide::word(rest)]
}

/// Restoring division, as a loop. The dividend is shifted out as the quotient is shifted in.
fn bit_by_bit(state: &mut State, a: &Wide, divisor: &Wide) -> [Wide; 2] {
    let word = state.graph.target.word;
    let (long, short) = (a.len().max(1), divisor.len());
    let memories: Vec<_> = (0..long + short)
        .map(|_| state.declare(Var { name: "division".to_owned(), bits: word, len: 1 }))
        .collect();
    let parts = [&memories[..long], &memories[long..]];
    let save = |state: &mut State, values: [Wide; 2]| {
        for (part, value) in parts.iter().zip(values) {
            part.iter().zip(value.words).for_each(|(&memory, id)| state.store(memory, ZERO, id));
        }
    };
    let restore = |state: &mut State| {
        parts.map(|part| {
            let mut value = Wide::ZERO;
            for (id, &memory) in value.words.iter_mut().zip(part) {
                *id = state.load(memory, ZERO);
            }
            value
        })
    };
    save(state, [*a, Wide::ZERO]);
    let rounds = long as u32 * word;
    let (_, open) = state.open_loop(&memories, rounds);
    let [quotient, rest] = restore(state);
    let graph = &mut state.graph;
    let next = graph.field(quotient.words[long - 1], word - 1, 1);
    let overflow = graph.field(rest.words[short - 1], word - 1, 1);
    let mut rest = graph.shifted(Op::Shl, &rest, 1, short);
    rest.words[0] = graph.binary(Op::Or, rest.words[0], next);
    let reaches = graph.compare(Op::Le, divisor, &rest);
    let goes = graph.binary(Op::Or, reaches, overflow);
    let less = graph.wide_binary(Op::Sub, &rest, divisor, short);
    let rest = graph.wide_select(goes, &less, &rest);
    let mut quotient = graph.shifted(Op::Shl, &quotient, 1, long);
    quotient.words[0] = graph.binary(Op::Or, quotient.words[0], goes);
    save(state, [quotient, rest]);
    state.close_loop(&memories, rounds as Id, open);
    restore(state)
}
