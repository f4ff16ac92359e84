//! Counts and finds the solutions of problems. It knows nothing of schemes.
//!
//! A problem's conditions become a circuit, and as many as are affordable become a decision
//! diagram. The rest are tested on the diagram's rows, all of them or a sample. A SAT solver
//! looks for solutions that are too rare for that. Where a function takes several problems, they
//! are ways to pose one question: their solutions correspond one to one, with equal outputs.

mod arithmetic;
mod bdd;
mod blast;
mod circuit;
mod diagram;
mod linear;
mod plan;
mod portfolio;
mod relax;
mod sat;
mod space;
mod tape;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

pub use portfolio::Portfolio;
pub use space::{Space, Tour};
pub use tape::Tape;

use crate::symbolic::Problem;
use crate::{Budget, Count, Estimate, Verdict};

/// How many solutions there are.
pub fn count(problems: &[Problem], budget: &mut Budget) -> Count {
    count_factors(problems, true, budget)
}

/// How many solutions there are, with no effort spent on an estimate.
pub fn count_exactly(problems: &[Problem], budget: &mut Budget) -> Count {
    count_factors(problems, false, budget)
}

fn count_factors(problems: &[Problem], estimates: bool, budget: &mut Budget) -> Count {
    let [problem] = problems else { return count_whole(problems, estimates, budget) };
    let (mut shapes, mut factors) = (FxHashMap::default(), Vec::<(Problem, u32)>::new());
    for (_, mut factor) in problem.factors() {
        factor.outputs.clear();
        let at = *shapes.entry(factor).or_insert_with_key(|factor| {
            factors.push((factor.clone(), 0));
            factors.len() - 1
        });
        factors[at].1 += 1;
    }
    // Small factors go first, so that a hard one cannot keep an empty one from being seen.
    factors.sort_by_key(|(factor, _)| factor.nodes.len());
    let mut total = Count::from(1);
    for (factor, times) in factors {
        let each = match factor.conditions[..] {
            [] => Count::Proved(factor.size()),
            _ => count_whole(&[factor], estimates, budget),
        };
        total = match each {
            Count::Proved(each) => total * Count::Proved(each.pow(times)),
            _ => (0..times).fold(total, |total, _| total * each.clone()),
        };
        if total.is_zero() {
            break;
        }
    }
    total
}

fn count_whole(problems: &[Problem], estimates: bool, budget: &mut Budget) -> Count {
    /// The fewest solutions in a sample that make an estimate.
    const HITS: u64 = 10;
    let spare = budget.left() - budget.left() / 4;
    let space = budget.at_most(spare, |budget| Portfolio::new(problems).settle(budget));
    let Some(space) = space else { return Count::Unknown };
    let Ok(candidates) = space.diagram.count() else { return Count::Unknown };
    if space.is_exact() {
        return Count::Proved(candidates);
    }
    // The filter's worst case is pessimistic, so a short tour measures the real cost.
    let trial = budget.share(32, |budget| space.tally(Tour::Ordered, budget));
    let labour = space.diagram.size.exp2() * trial.steps as f64 / trial.tried as f64;
    let whole = match trial.complete || labour > budget.left() as f64 || labour.is_nan() {
        true => trial,
        false => space.tally(Tour::Ordered, budget),
    };
    if whole.complete {
        return whole.found.into();
    } else if !estimates {
        return Count::Unknown;
    }
    let sample = budget.share(4, |budget| space.tally(Tour::Random(0), budget));
    if sample.found < HITS {
        return Count::Unknown;
    }
    Count::Estimated(Estimate::of_trials(sample.found as f64, sample.tried as f64).of(&candidates))
}

/// Some solutions.
#[derive(Debug, Default)]
pub struct Found {
    /// Their outputs.
    pub outputs: BTreeSet<Vec<u128>>,
    /// Whether it is proved that there are no others.
    pub complete: bool,
}

/// Looks for `limit` solutions with different outputs.
pub fn list(problems: &[Problem], limit: usize, budget: &mut Budget) -> Found {
    /// The least effort at which the SAT solver is worth starting.
    const SAT: u64 = 1 << 18;
    let (mut found, mut portfolio) = (Found::default(), Portfolio::new(problems));
    let mut last = false;
    while !last {
        last = !portfolio.refine(budget) || portfolio.settled();
        let effort = if last { budget.left() / 3 } else { portfolio.effort() };
        let add = |found: &mut Found, outputs| {
            found.outputs.insert(outputs);
            if found.outputs.len() < limit {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        if let Some(space) = &portfolio.best {
            let ordered = if space.is_exact() { Tour::Streamed } else { Tour::Ordered };
            for tour in [ordered, Tour::Random(effort)] {
                let visit =
                    |budget: &mut _| space.each(tour, budget, |outputs| add(&mut found, outputs));
                found.complete = budget.at_most(effort, visit).complete;
                if found.complete || found.outputs.len() >= limit {
                    return found;
                }
            }
        }
        for (problem, blasted) in portfolio.circuits().filter(|_| effort >= SAT) {
            let solve = |budget: &mut _| sat::solve(blasted, problem.inputs, limit, budget);
            let (rows, complete) = budget.at_most(effort, solve);
            Tape::new(problem, &problem.outputs).run(&rows.concat(), rows.len(), |_, outputs| {
                if found.outputs.len() < limit {
                    found.outputs.insert(outputs.to_vec());
                }
            });
            found.complete = complete;
            if complete || found.outputs.len() >= limit {
                return found;
            }
        }
    }
    found
}

/// Decides whether problems have solutions, and remembers the answer for each shape.
#[derive(Debug, Default)]
pub struct Prover {
    known: FxHashMap<Problem, Verdict<Vec<u128>>>,
}

impl Prover {
    /// Proves that a problem has no solution, or refutes that with the outputs of one.
    pub fn impossible(&mut self, problem: &Problem, budget: &mut Budget) -> Verdict<Vec<u128>> {
        budget.spend(problem.nodes.len() as u64 * 16);
        let mut factors: Vec<_> = problem.factors().collect();
        factors.sort_by_key(|(_, factor)| factor.nodes.len());
        let mut row: Vec<u128> =
            problem.nodes[..problem.inputs].iter().map(|node| node.low).collect();
        let mut solved = true;
        for (inputs, factor) in
            factors.into_iter().filter(|(_, factor)| !factor.conditions.is_empty())
        {
            let verdict = self.known.entry(factor).or_insert_with_key(|factor| {
                let mut found = list(std::slice::from_ref(factor), 1, budget);
                match found.outputs.pop_first() {
                    Some(values) => Verdict::Refuted(values),
                    None if found.complete => Verdict::Proved,
                    None => Verdict::Unknown,
                }
            });
            match verdict {
                Verdict::Proved => return Verdict::Proved,
                Verdict::Unknown => solved = false,
                Verdict::Refuted(values) => {
                    inputs
                        .iter()
                        .zip(values)
                        .for_each(|(input, value)| row[input.index()] = *value);
                }
            }
        }
        let mut verdict = Verdict::Unknown;
        let report = |_, outputs: &[u128]| verdict = Verdict::Refuted(outputs.to_vec());
        Tape::new(problem, &problem.outputs).run(&row, solved.into(), report);
        verdict
    }
}
