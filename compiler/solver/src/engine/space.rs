//! The solutions of a problem, as the rows of a diagram that pass a filter.

use std::ops::ControlFlow;

use rayon::prelude::*;

use super::diagram::{Diagram, Slice};
use super::tape::{Filter, Tape};
use crate::Budget;
use crate::symbolic::Problem;

/// The base-two logarithm of the most rows in one thread's task.
const TASK: f64 = 12.0;
/// The most tasks whose results are held at once.
const WAVE: usize = 32;
/// The rows that are filtered at once.
const BLOCK: usize = 1024;
/// The steps that each solution of a stream earns back.
const REWARD: u64 = 1 << 14;

/// Candidates, and what tells the solutions among them.
#[derive(Debug)]
pub struct Space {
    pub diagram: Diagram,
    /// The conditions that the diagram does not test.
    pub filter: Filter,
    outputs: Tape,
    inputs: usize,
}

/// Which candidates to try.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tour {
    /// Each in turn.
    Ordered,
    /// Each in turn, for as long as solutions keep coming.
    Streamed,
    /// Drawn evenly from a seed, with repeats.
    Random(u64),
}

/// How a tour went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub tried: u64,
    pub found: u64,
    pub steps: u64,
    /// Whether every candidate was tried.
    pub complete: bool,
}

enum Task {
    Walk(Slice),
    Draw(u64),
}

impl Space {
    pub fn new(problem: &Problem, diagram: Diagram, untested: &[usize]) -> Space {
        let untested: Vec<_> = untested.iter().map(|&at| problem.conditions[at]).collect();
        let (filter, outputs) =
            (Filter::new(problem, &untested), Tape::new(problem, &problem.outputs));
        Space { diagram, filter, outputs, inputs: problem.inputs }
    }

    /// Whether every candidate is a solution.
    pub fn is_exact(&self) -> bool {
        self.filter.is_empty()
    }

    /// The base-two logarithm of the most steps that it takes to reject every candidate.
    pub fn labour(&self) -> f64 {
        if self.is_exact() {
            f64::NEG_INFINITY
        } else {
            self.diagram.size + (1.0 + self.filter.cost()).log2()
        }
    }

    /// Tries candidates on all cores. Each task `gather`s the outputs of its solutions into a
    /// value of its own, and those reach `take` in an order that does not depend on the cores.
    pub fn tour<T: Default + Send>(
        &self,
        tour: Tour,
        budget: &mut Budget,
        gather: impl Fn(&mut T, &[u128]) + Sync,
        mut take: impl FnMut(T) -> ControlFlow<()>,
    ) -> Tally {
        let mut tasks: Box<dyn Iterator<Item = Task>> = match tour {
            Tour::Random(seed) if self.diagram.size.is_finite() => {
                Box::new((seed << 32..).map(Task::Draw))
            }
            _ => Box::new(self.diagram.slices(self.inputs, self.task_size()).map(Task::Walk)),
        };
        let (mut tally, mut wave) = (Tally::default(), 1);
        loop {
            let batch: Vec<Task> = tasks.by_ref().take(wave).collect();
            tally.complete = batch.is_empty();
            if tally.complete || budget.left() == 0 {
                return tally;
            }
            let work = |task| self.work(task, &gather);
            let done: Vec<(T, Tally)> = match batch.len() {
                1 => batch.into_iter().map(work).collect(),
                _ => batch.into_par_iter().map(work).collect(),
            };
            let steps_before = tally.steps;
            for (gathered, part) in done {
                tally.tried += part.tried;
                tally.found += part.found;
                tally.steps += part.steps;
                let reward = if tour == Tour::Streamed { part.found * REWARD } else { 0 };
                budget.spend(part.steps.saturating_sub(reward));
                if take(gathered).is_break() {
                    return tally;
                }
            }
            let affordable = budget.left() / ((tally.steps - steps_before) / wave as u64 + 1);
            wave = (wave * 2).min(WAVE).min(affordable as usize + 1);
        }
    }

    /// The base-two logarithm of the rows in a task, which are fewer where each is dear.
    fn task_size(&self) -> f64 {
        let cost = 1.0 + self.filter.cost() + self.outputs.cost(BLOCK) as f64 / BLOCK as f64;
        (TASK + 3.0 - cost.log2()).clamp(6.0, TASK)
    }

    fn work<T: Default>(&self, task: Task, gather: &impl Fn(&mut T, &[u128])) -> (T, Tally) {
        let (mut gathered, mut tally) = (T::default(), Tally::default());
        let mut flush = |rows: &mut Vec<u128>, count: usize| {
            let (found, steps) = self.filter.retain(rows, count);
            self.outputs.run(rows, found, |_, outputs| gather(&mut gathered, outputs));
            rows.clear();
            tally.tried += count as u64;
            tally.found += found as u64;
            tally.steps += steps + self.outputs.cost(found);
        };
        let (mut rows, mut count) = (Vec::new(), 0);
        let mut add = |row: &[u128]| {
            let start = rows.len();
            rows.extend_from_slice(row);
            self.diagram.completion.fill(&mut rows[start..]);
            count += 1;
            if count == BLOCK {
                flush(&mut rows, std::mem::take(&mut count));
            }
        };
        let price = match task {
            Task::Walk(slice) => {
                self.diagram.walk(slice, add);
                1
            }
            Task::Draw(seed) => {
                let (mut random, mut row) = (fastrand::Rng::with_seed(seed), vec![0; self.inputs]);
                for _ in 0..(self.task_size() - 2.0).exp2() as usize {
                    self.diagram.sample(&mut random, &mut row);
                    add(&row);
                }
                1 + self.inputs as u64 / 2
            }
        };
        flush(&mut rows, count);
        tally.steps += tally.tried * (price + self.diagram.completion.cost());
        (gathered, tally)
    }

    /// Tries candidates only to count them.
    pub fn tally(&self, tour: Tour, budget: &mut Budget) -> Tally {
        self.tour(tour, budget, |(), _| {}, ControlFlow::Continue)
    }

    /// Gives the outputs of solutions to `take`, one by one.
    pub fn each(
        &self,
        tour: Tour,
        budget: &mut Budget,
        mut take: impl FnMut(Vec<u128>) -> ControlFlow<()>,
    ) -> Tally {
        let gather = |found: &mut Vec<_>, outputs: &[u128]| found.push(outputs.to_vec());
        self.tour(tour, budget, gather, |found| found.into_iter().try_for_each(&mut take))
    }
}
