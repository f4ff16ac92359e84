//! Proves claims one after another, under a growing list of premises.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::Prover;
use crate::symbolic::{Term, Terms};
use crate::{Budget, Verdict};

/// The steps for each input that is found by walking through terms.
const VISIT: u64 = 16;

/// What may be taken for granted.
#[derive(Default)]
pub struct Premises {
    prover: Prover,
    all: Vec<Term>,
    known: FxHashSet<Term>,
    /// The premises that read each input, among the first `indexed`.
    readers: FxHashMap<Term, Vec<Term>>,
    indexed: usize,
}

impl Premises {
    pub fn assume(&mut self, terms: &Terms, premise: Term) {
        self.all.extend(
            terms.conjuncts(&[premise]).into_iter().filter(|&term| self.known.insert(term)),
        );
    }

    /// Notes which inputs the premises read, unless they are too entangled for that to be quick.
    fn index(&mut self, terms: &Terms, budget: &mut Budget) {
        while let Some(&premise) = self.all.get(self.indexed).filter(|_| budget.left() > 0) {
            let inputs = terms.support(&[premise]);
            budget.spend(inputs.len() as u64 * VISIT);
            for input in inputs {
                self.readers.entry(input).or_default().push(premise);
            }
            self.indexed += 1;
        }
        self.indexed = self.all.len();
    }

    /// Proves a claim, or gives what the `witness` terms are in a case that refutes it.
    pub fn prove(
        &mut self,
        terms: &mut Terms,
        claim: Term,
        witness: &[Term],
        budget: &mut Budget,
    ) -> Verdict<Vec<u128>> {
        if terms.conjuncts(&[claim]).iter().all(|part| self.known.contains(part)) {
            return Verdict::Proved;
        }
        let doubt = terms.not(claim);
        // With only the premises on its own inputs, a claim about one slot of thousands has the
        // same small shape as that about any other, and is decided once.
        budget.share(16, |budget| self.index(terms, budget));
        let inputs = terms.support(&[claim]);
        let mut near: Vec<Term> =
            inputs.iter().filter_map(|input| self.readers.get(input)).flatten().copied().collect();
        budget.spend((inputs.len() + near.len()) as u64 * VISIT);
        near.sort_unstable();
        near.dedup();
        if near.len() < self.all.len() {
            near.push(doubt);
            let problem = terms.problem(&[], &near, &[]);
            if budget.share(2, |budget| self.prover.impossible(&problem, budget)) == Verdict::Proved
            {
                return Verdict::Proved;
            }
        }
        if budget.left() == 0 {
            return Verdict::Unknown;
        }
        let conditions = [&self.all[..], &[doubt]].concat();
        self.prover.impossible(&terms.problem(&[], &conditions, witness), budget)
    }
}
