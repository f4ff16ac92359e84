//! A change of variables that undoes chaining. Where each symbol has its neighbour added to it,
//! a diagram over the symbols must remember that neighbour; over the differences, it need not.

use pws_compiler::ir::{Op, mask};

use super::{Kind, Problem, Term, Terms};

impl Problem {
    /// The same problem over other inputs, if some input is only a disguise: a term that takes
    /// each of the input's values once, whatever the inputs before it hold.
    pub fn untangled(&self) -> Option<Problem> {
        // A term stands for an input only if just as many of its bits are read.
        let widths = self.widths(&[&self.conditions[..], &self.outputs].concat());
        // For each term, the last input that it reads, and whether the two determine each other
        // in that input's bits.
        let mut last: Vec<Option<usize>> = Vec::with_capacity(self.nodes.len());
        let mut invertible = Vec::with_capacity(self.nodes.len());
        let mut chosen: Vec<Term> = (0..self.inputs as u32).map(Term).collect();
        for (at, node) in self.nodes.iter().enumerate() {
            let own = (at < self.inputs).then_some(at);
            let input =
                node.kind.operands().map(|operand| last[operand.index()]).fold(own, Option::max);
            let all = input.map_or(0, |input| self.nodes[input].high);
            invertible.push(match node.kind {
                Kind::Input => node.low == 0 && all > 1 && all & all.wrapping_add(1) == 0,
                Kind::Binary(Op::Add | Op::Sub | Op::Xor, a, b)
                    if last[a.index()] != last[b.index()] =>
                {
                    invertible[if last[a.index()] == input { a } else { b }.index()]
                }
                Kind::Binary(Op::And, a, b) => {
                    invertible[a.index()]
                        && self[b].constant().is_some_and(|kept| kept & all == all)
                }
                _ => false,
            });
            last.push(input);
            if let Some(input) = input.filter(|_| invertible[at] && mask(widths[at]) == all) {
                chosen[input] = Term(at as u32);
            }
        }
        if chosen.iter().all(|term| term.index() < self.inputs) {
            return None;
        }
        let mut terms = Terms::new();
        let inputs: Vec<Term> =
            self.nodes[..self.inputs].iter().map(|node| terms.input(node.low, node.high)).collect();
        let mut order: Vec<usize> = (0..self.nodes.len()).collect();
        order.sort_by_key(|&at| last[at]);
        let mut new = vec![Term::FALSE; self.nodes.len()];
        for at in order {
            new[at] = match (last[at], self.nodes[at].kind.map(|operand| new[operand.index()])) {
                (Some(input), _) if chosen[input].index() == at => inputs[input],
                (_, Kind::Input) => {
                    // Undoes each operation between the chosen term and the old input.
                    let (mut term, mut value) = (chosen[at], inputs[at]);
                    while let Kind::Binary(op, a, b) = self[term].kind {
                        let left = last[a.index()] == Some(at);
                        let other = new[if left { b } else { a }.index()];
                        value = match op {
                            Op::Add => terms.binary(Op::Sub, value, other),
                            Op::Sub if left => terms.binary(Op::Add, value, other),
                            Op::Sub => terms.binary(Op::Sub, other, value),
                            Op::Xor => terms.binary(Op::Xor, value, other),
                            _ => value,
                        };
                        term = if left { a } else { b };
                    }
                    terms.with(Op::And, value, self.nodes[at].high)
                }
                (_, Kind::Const(number)) => terms.constant(number),
                (_, Kind::Lookup(table, index)) => terms.lookup(&table, index),
                (_, Kind::Unary(op, a)) => terms.unary(op, a),
                (_, Kind::Binary(op, a, b)) => terms.binary(op, a, b),
                (_, Kind::Select(test, a, b)) => terms.select(test, a, b),
            };
        }
        let renamed = |old: &[Term]| old.iter().map(|term| new[term.index()]).collect::<Vec<_>>();
        Some(terms.problem(&inputs, &renamed(&self.conditions), &renamed(&self.outputs)))
    }
}
