//! Tries every way of building a diagram, in rounds of growing effort, and keeps the best.

use super::blast::{Blasted, blast};
use super::plan::Plan;
use super::relax::{LEVELS, relax};
use super::space::Space;
use crate::Budget;
use crate::symbolic::Problem;

/// The steps of each way in each round.
const ROUNDS: [u64; 5] = [1 << 12, 1 << 15, 1 << 18, 1 << 21, 1 << 24];
/// The most gates of a circuit.
const GATES: usize = 1 << 20;

/// One plan for one problem.
struct Way {
    problem: usize,
    plan: Plan,
    /// How good its last result was: the less the better.
    labour: f64,
}

/// The search for a good [`Space`], among problems whose solutions have the same outputs.
pub struct Portfolio<'a> {
    problems: &'a [Problem],
    /// Each problem's circuit, once it has been built.
    circuits: Vec<Option<Blasted>>,
    ways: Vec<Way>,
    in_order: bool,
    round: usize,
    /// The space with the fewest candidates to reject so far.
    pub best: Option<Space>,
}

impl<'a> Portfolio<'a> {
    pub fn new(problems: &'a [Problem]) -> Self {
        let circuits = problems.iter().map(|_| None).collect();
        Portfolio { problems, circuits, ways: Vec::new(), in_order: false, round: 0, best: None }
    }

    /// Makes only diagrams that decide the inputs one after another.
    pub fn in_order(self) -> Self {
        Portfolio { in_order: true, ..self }
    }

    /// The steps that each way had in the last round.
    pub fn effort(&self) -> u64 {
        ROUNDS[self.round.saturating_sub(1)]
    }

    /// The problems that have circuits.
    pub fn circuits(&self) -> impl Iterator<Item = (&Problem, &Blasted)> {
        self.problems
            .iter()
            .zip(&self.circuits)
            .filter_map(|(problem, blasted)| Some((problem, blasted.as_ref()?)))
    }

    /// Whether rejecting candidates one by one costs less than another round would.
    pub fn settled(&self) -> bool {
        let next = (8 * self.effort()) as f64;
        self.best.as_ref().is_some_and(|space| space.labour() <= next.log2())
    }

    /// Runs another round, and returns whether there was one to run.
    pub fn refine(&mut self, budget: &mut Budget) -> bool {
        let Some(&steps) = ROUNDS.get(self.round) else { return false };
        if self.settled() || budget.left() == 0 {
            return false;
        }
        self.round += 1;
        self.ways.sort_by(|a, b| a.labour.total_cmp(&b.labour));
        let mut at = 0;
        while (at < self.ways.len() || self.open(budget)) && budget.left() > 0 {
            let way = &mut self.ways[at];
            at += 1;
            let Some(blasted) = &self.circuits[way.problem] else { continue };
            let relaxed = budget.at_most(steps, |budget| relax(blasted, &way.plan, budget));
            let Ok((diagram, untested)) = relaxed else { continue };
            let space = Space::new(&self.problems[way.problem], diagram, &untested);
            way.labour = space.labour();
            if self.best.as_ref().is_none_or(|best| way.labour < best.labour()) {
                self.best = Some(space);
            }
            if way.labour == f64::NEG_INFINITY {
                break;
            }
        }
        true
    }

    /// Builds the circuit of one more problem and adds its ways, if there is one to build.
    fn open(&mut self, budget: &mut Budget) -> bool {
        let fits = |problem: &Problem| {
            problem.nodes[..problem.inputs].iter().map(|node| node.width()).sum::<u32>() <= LEVELS
        };
        let closed = |&at: &usize| self.circuits[at].is_none() && fits(&self.problems[at]);
        let Some(problem) = (0..self.problems.len()).find(closed) else { return false };
        let blasted = blast(&self.problems[problem], GATES.min(budget.left() as usize / 2));
        budget.spend(blasted.circuit.gates.len() as u64);
        let way = |plan| Way { problem, plan, labour: f64::INFINITY };
        self.ways.extend(Plan::all(&blasted, self.in_order).into_iter().map(way));
        self.circuits[problem] = Some(blasted);
        true
    }

    /// Refines for as long as that is worth it.
    pub fn settle(mut self, budget: &mut Budget) -> Option<Space> {
        while self.refine(budget) {}
        self.best
    }
}
