//! Turns a problem's conditions into a circuit.

use std::collections::BTreeMap;

use pws_compiler::ir::{Op, Unary, bit_length};

use super::arithmetic::{Bits, bit, constant};
use super::circuit::{Circuit, Congruence, Gate, Wire};
use crate::symbolic::{Kind, Problem, Term};

/// The greatest modulus of a sum that is worth knowing as one.
const MODULUS: u128 = 1 << 16;

/// One bit of one input.
#[derive(Clone, Copy, Debug)]
pub struct InputBit {
    pub input: usize,
    pub place: u32,
}

/// A problem as gates.
#[derive(Debug)]
pub struct Blasted {
    pub circuit: Circuit,
    /// Every bit of every input, in order, and most significant first.
    pub bits: Vec<InputBit>,
    /// That the inputs are within their bounds. The other wires mean nothing unless they are.
    pub bounds: Vec<Wire>,
    /// For each condition, its wire, unless the limit on gates came first.
    pub conditions: Vec<Option<Wire>>,
    /// The counts of shifts. Once they are fixed, bits stay in one place.
    pub controls: Vec<Bits>,
}

/// Builds the circuit, stopping at about `limit` gates.
pub fn blast(problem: &Problem, limit: usize) -> Blasted {
    let (circuit, words) = (Circuit::new(), vec![Bits::new(); problem.nodes.len()]);
    let mut blaster = Blaster { problem, circuit, words, controls: Vec::new() };
    let (mut bits, mut bounds) = (Vec::new(), Vec::new());
    for (input, node) in problem.nodes[..problem.inputs].iter().enumerate() {
        let (circuit, word) = (&mut blaster.circuit, &mut blaster.words[input]);
        for place in (0..node.width()).rev() {
            word.insert(0, circuit.gate(Gate::Input(bits.len() as u32)));
            bits.push(InputBit { input, place });
        }
        bounds.push(!circuit.below(word, &constant(node.low)));
        bounds.push(!circuit.below(&constant(node.high), word));
    }
    let mut done = problem.inputs;
    for width in problem.widths(&problem.conditions).into_iter().skip(done) {
        if blaster.circuit.gates.len() > limit {
            break;
        } else if width > 0 {
            blaster.words[done] = blaster.word(Term(done as u32), width as usize);
        }
        done += 1;
    }
    let wire = |term: &Term| (term.index() < done).then(|| bit(&blaster.words[term.index()], 0));
    let conditions = problem.conditions.iter().map(wire).collect();
    Blasted { circuit: blaster.circuit, bits, bounds, conditions, controls: blaster.controls }
}

struct Blaster<'a> {
    problem: &'a Problem,
    circuit: Circuit,
    words: Vec<Bits>,
    controls: Vec<Bits>,
}

impl Blaster<'_> {
    fn word(&mut self, term: Term, width: usize) -> Bits {
        let node = &self.problem[term];
        let (circuit, of) = (&mut self.circuit, |term: Term| &self.words[term.index()][..]);
        let word = match node.kind {
            Kind::Const(number) => constant(number),
            Kind::Input => of(term).to_vec(),
            Kind::Lookup(ref table, at) => {
                circuit.lookup(table, of(at), self.problem[at].high, width)
            }
            Kind::Unary(Unary::Parity, a) => vec![circuit.parity(of(a).iter().copied())],
            Kind::Unary(Unary::Count, a) => {
                of(a).iter().fold(Bits::new(), |sum, &bit| circuit.add(&sum, &[bit], false, width))
            }
            Kind::Unary(Unary::Reverse(bits), a) => {
                (0..bits as usize).rev().map(|at| bit(of(a), at)).collect()
            }
            Kind::Select(condition, a, b) => {
                circuit.choose(bit(of(condition), 0), of(a), of(b), width)
            }
            Kind::Binary(op, a, b) => self.binary(op, a, b, width),
        };
        let possible = |at| if node.ones >> at & 1 == 1 { bit(&word, at) } else { Wire::FALSE };
        (0..width).map(possible).collect()
    }

    fn binary(&mut self, op: Op, left: Term, right: Term, width: usize) -> Bits {
        let (a, b) = (&self.words[left.index()], &self.words[right.index()]);
        let circuit = &mut self.circuit;
        let mut bitwise = |gate: fn(&mut Circuit, Wire, Wire) -> Wire| {
            (0..width).map(|at| gate(circuit, bit(a, at), bit(b, at))).collect()
        };
        match op {
            Op::And => bitwise(Circuit::and),
            Op::Or => bitwise(Circuit::or),
            Op::Xor => bitwise(Circuit::xor),
            Op::Add | Op::Sub => circuit.add(a, b, op == Op::Sub, width),
            Op::Mul => circuit.multiply(a, b, width),
            Op::Div | Op::Rem => circuit.divide(a, b)[usize::from(op == Op::Rem)].clone(),
            Op::Shl | Op::Shr => {
                if self.problem[right].constant().is_none()
                    && self.problem[left].constant().is_none()
                {
                    self.controls.push(b.clone());
                }
                circuit.shift(a, b, op == Op::Shl, width)
            }
            Op::Lt => vec![circuit.below(a, b)],
            Op::Le => vec![!circuit.below(b, a)],
            Op::Eq | Op::Ne => {
                let mut equal = circuit.equal(a, b);
                if let Some(sum) = self.congruence(left, right).filter(|_| equal.gate() != 0) {
                    equal = self.circuit.gate(Gate::Sum(equal, self.circuit.sums.len() as u32));
                    self.circuit.sums.push(sum);
                }
                vec![equal.flip(op == Op::Ne)]
            }
        }
    }

    /// `a == b` as one weighted sum of bits, if it compares a sum of several numbers. Two numbers
    /// below a modulus are equal exactly when they are congruent.
    fn congruence(&self, a: Term, b: Term) -> Option<Congruence> {
        let problem = self.problem;
        let high = problem[a].high.max(problem[b].high);
        let divisor = |term: Term| match problem[term].kind {
            Kind::Binary(Op::Rem, _, divisor) => problem[divisor].constant().filter(|&d| d > high),
            _ => None,
        };
        let modulus = divisor(a).or(divisor(b)).or(1u128.checked_shl(bit_length(high)))?;
        if modulus > MODULUS {
            return None;
        }
        // Later terms go first, so that each is opened once, with its whole weight.
        let mut pending = BTreeMap::from([(a, 1), (b, modulus - 1)]);
        let (mut weights, mut total, mut additions) = (BTreeMap::<Wire, u128>::new(), 0, 0);
        while let Some((term, weight)) = pending.pop_last() {
            let mut weigh = |wire: Wire, weight: u128| *weights.entry(wire).or_default() += weight;
            let weight = weight % modulus;
            if let Some(number) = problem[term].constant() {
                total += number % modulus * weight;
            } else if let Kind::Unary(Unary::Count, counted) = problem[term].kind {
                self.words[counted.index()].iter().for_each(|&wire| weigh(wire, weight));
                additions += 2;
            } else if let Some(parts) = self.addends(term, modulus) {
                additions +=
                    usize::from(matches!(problem[term].kind, Kind::Binary(Op::Add | Op::Sub, ..)));
                for (part, factor) in parts {
                    *pending.entry(part).or_default() += weight * (factor % modulus);
                }
            } else {
                let mut weight = weight;
                for at in 0..problem[term].width() as usize {
                    if weight != 0 && problem[term].ones >> at & 1 == 1 {
                        weigh(*self.words[term.index()].get(at)?, weight);
                    }
                    weight = weight * 2 % modulus;
                }
            }
        }
        let weights = weights.into_iter().map(|(wire, weight)| (wire, (weight % modulus) as u32));
        (additions >= 2).then(|| Congruence {
            weights: weights.filter(|&(_, weight)| weight != 0).collect(),
            constant: (total % modulus) as u32,
            modulus: modulus as u32,
        })
    }

    /// Terms and factors whose products add up to something congruent to this term.
    fn addends(&self, term: Term, modulus: u128) -> Option<Vec<(Term, u128)>> {
        let Kind::Binary(op, a, b) = self.problem[term].kind else { return None };
        let (left, right) = (&self.problem[a], &self.problem[b]);
        // Wrapping at 128 bits keeps only the remainders by powers of two.
        let binary = modulus.is_power_of_two();
        let exact = |fits: bool| binary || fits;
        Some(match (op, right.constant()) {
            (Op::Add, _) if exact(left.high.checked_add(right.high).is_some()) => {
                vec![(a, 1), (b, 1)]
            }
            (Op::Sub, _) if exact(left.low >= right.high) => vec![(a, 1), (b, modulus - 1)],
            (Op::Or, _) if left.ones & right.ones == 0 => vec![(a, 1), (b, 1)],
            (Op::Mul, Some(factor)) if exact(left.high.checked_mul(factor).is_some()) => {
                vec![(a, factor)]
            }
            (Op::Shl, Some(count)) if exact(count <= u128::from(left.high.leading_zeros())) => {
                vec![(a, op.apply(1, count))]
            }
            (Op::And, Some(kept)) if binary && left.ones & !kept & (modulus - 1) == 0 => {
                vec![(a, 1)]
            }
            (Op::Rem, Some(divisor)) if divisor != 0 && divisor % modulus == 0 => vec![(a, 1)],
            _ => return None,
        })
    }
}
