//! The matching passwords that take the fewest button presses.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use crate::engine::{Portfolio, Space, Tape, Tour};
use crate::screen::{Cell, Screen};
use crate::symbolic::Problem;
use crate::{Budget, Exhausted, Search, model};

/// The most moves of a map, which bounds its memory.
const MOVES: usize = 1 << 21;
/// The most blanks of a map, over which it recurses.
const DEPTH: usize = 512;

/// Passwords in order of their cost.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cheapest {
    /// The presses and the symbols of each.
    pub passwords: Vec<(u32, Vec<u16>)>,
    /// Whether it is proved that no other is cheaper than the last.
    pub proved: bool,
}

impl Search<'_> {
    /// The `limit` matching passwords that are quickest to enter.
    pub fn cheapest(&self, screen: &Screen, limit: usize, budget: &mut Budget) -> Cheapest {
        let mut best = BTreeSet::new();
        let mapped = !model::is_grid(self.scheme) && self.blanks().len() <= DEPTH;
        let mut proved =
            mapped && budget.share(2, |budget| self.by_cost(screen, limit, &mut best, budget));
        if !proved {
            // There may be few enough to price them all; if not, the best that were seen must do.
            let (mut left, mut exact) = (budget.left() / 4, true);
            let mut consider = |password: &[u16]| {
                let labour = screen.labour(password);
                exact &= labour.is_some();
                left = left.saturating_sub(labour.unwrap_or(password.len() as u64));
                let presses = screen.presses(password);
                if best.len() < limit || best.last().is_some_and(|last: &(u32, _)| presses < last.0)
                {
                    best.insert((presses, password.to_vec()));
                    if best.len() > limit {
                        best.pop_last();
                    }
                }
                if left > 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            proved = budget.share(2, |budget| self.tour(Tour::Ordered, budget, &mut consider));
            if !proved {
                self.some(limit, budget)
                    .passwords
                    .iter()
                    .for_each(|password| _ = consider(password));
            }
            proved &= exact;
        }
        Cheapest { passwords: best.into_iter().take(limit).collect(), proved }
    }

    /// Tries the candidates of ever better diagrams from the cheapest up, and returns whether
    /// that gave `limit` passwords or all that there are.
    fn by_cost(
        &self,
        screen: &Screen,
        limit: usize,
        best: &mut BTreeSet<(u32, Vec<u16>)>,
        budget: &mut Budget,
    ) -> bool {
        let Ok(problem) = self.decoding() else { return false };
        let problems = [problem];
        let mut portfolio = Portfolio::new(&problems).in_order();
        let mut last = false;
        while !last {
            last = !portfolio.refine(budget) || portfolio.settled();
            let effort = if last { budget.left() } else { portfolio.effort() * 32 };
            let Some(space) = &portfolio.best else { continue };
            let mut map = Map::new(self, screen, &problems[0], space, effort.min(budget.left()));
            let done = map.explore(limit);
            budget.spend(map.steps);
            let priced = map.found.iter().map(|blanks| self.filled(blanks));
            best.extend(priced.map(|password| (screen.presses(&password), password)));
            while best.len() > limit {
                best.pop_last();
            }
            if done.is_ok() {
                return true;
            }
        }
        false
    }
}

/// A choice of symbol for one blank.
#[derive(Clone, Copy)]
struct Move {
    symbol: u16,
    /// The input that chooses it.
    value: u16,
    /// The place that it leads to.
    to: u32,
    /// The presses for the given symbols that follow it, and where they leave the cursor.
    given: (u32, Cell),
    /// The fewest presses from after it to the end.
    rest: u32,
}

/// The paths through a diagram, with the fewest presses that finish each.
struct Map<'a> {
    search: &'a Search<'a>,
    screen: &'a Screen,
    problem: &'a Problem,
    space: &'a Space,
    outputs: Tape,
    /// The position of each input, and then the length. A blank with one choice has no input.
    positions: Vec<usize>,
    /// The moves from each place. Place zero is the end.
    places: Vec<Vec<Move>>,
    /// The place for each input and node.
    known: FxHashMap<(usize, u32), u32>,
    /// The fewest presses from each place and cursor.
    fewest: FxHashMap<(u32, Cell), u32>,
    moves: usize,
    steps: u64,
    deadline: u64,
    /// Candidates that await the filter, end to end, and their number.
    waiting: (Vec<u128>, usize),
    /// The blanks of each password so far, cheapest first.
    found: Vec<Vec<u128>>,
}

impl<'a> Map<'a> {
    fn new(
        search: &'a Search,
        screen: &'a Screen,
        problem: &'a Problem,
        space: &'a Space,
        deadline: u64,
    ) -> Self {
        let mut positions = search.blanks();
        positions.retain(|&at| model::alphabet(search.scheme, at).symbols.len() > 1);
        positions.push(search.pattern.len());
        Map {
            search,
            screen,
            problem,
            space,
            positions,
            deadline,
            outputs: Tape::new(problem, &problem.outputs),
            places: vec![Vec::new()],
            known: FxHashMap::default(),
            fewest: FxHashMap::default(),
            moves: 0,
            steps: 0,
            waiting: (Vec::new(), 0),
            found: Vec::new(),
        }
    }

    fn step(&mut self, steps: u64) -> Result<(), Exhausted> {
        self.steps += steps;
        if self.steps > self.deadline || self.moves > MOVES { Err(Exhausted) } else { Ok(()) }
    }

    /// Enters the symbols that leave no choice, from a position up to the next input.
    fn given(&self, from: usize, input: usize, cursor: Cell) -> (u32, Cell) {
        (from..self.positions[input]).fold((0, cursor), |(total, cursor), at| {
            let only = || model::alphabet(self.search.scheme, at).symbols[0].0 as u16;
            let (presses, cursor) =
                self.screen.enter(at, cursor, self.search.pattern[at].unwrap_or_else(only));
            (total + presses, cursor)
        })
    }

    /// The fewest presses from the place before an input to the end.
    fn fewest(&mut self, input: usize, place: u32, cursor: Cell) -> u32 {
        let (moves, position) = (&self.places[place as usize], self.positions[input]);
        *self.fewest.entry((place, cursor)).or_insert_with(|| {
            self.steps += moves.len() as u64 / 8;
            let total =
                |next: &Move| self.screen.enter(position, cursor, next.symbol).0 + next.rest;
            moves.iter().map(total).min().unwrap_or(0)
        })
    }

    /// The place before an input, whose first bit is at `level`.
    fn place(&mut self, input: usize, level: u32, node: u32) -> Result<u32, Exhausted> {
        if input == self.problem.inputs {
            return Ok(0);
        } else if let Some(&place) = self.known.get(&(input, node)) {
            return Ok(place);
        }
        let (bounds, position) = (&self.problem.nodes[input], self.positions[input]);
        let mut choices = vec![(0u16, node)];
        for level in level..level + bounds.width() {
            let branch = |&(value, node): &(u16, u32)| {
                (value << 1..=value << 1 | 1).zip(self.space.diagram.next(node, level))
            };
            choices = choices.iter().flat_map(branch).filter(|choice| choice.1 != 0).collect();
        }
        self.moves += choices.len();
        self.step(choices.len() as u64 * (1 + (self.positions[input + 1] - position) as u64 / 8))?;
        let mut moves = Vec::with_capacity(choices.len());
        for (value, node) in choices {
            let symbols = &model::alphabet(self.search.scheme, position).symbols;
            let symbol = symbols[usize::from(value) - bounds.low as usize].0 as u16;
            let cursor = self.screen.enter(position, [0; 2], symbol).1;
            let given = self.given(position + 1, input + 1, cursor);
            let to = self.place(input + 1, level + bounds.width(), node)?;
            let rest = given.0 + self.fewest(input + 1, to, given.1);
            moves.push(Move { symbol, value, to, given, rest });
        }
        self.places.push(moves);
        self.known.insert((input, node), self.places.len() as u32 - 1);
        Ok(self.places.len() as u32 - 1)
    }

    /// Tries all paths of one cost after another, until `limit` pass the filter or none is left.
    fn explore(&mut self, limit: usize) -> Result<(), Exhausted> {
        let (cursor, space) = (self.given(0, 0, [0; 2]).1, self.space);
        let starts = space.diagram.roots().map(|root| self.place(0, 0, root));
        let starts = starts.collect::<Result<Vec<_>, _>>()?;
        let mut cost = starts.iter().map(|&start| self.fewest(0, start, cursor)).min();
        while let Some(presses) = cost.filter(|_| self.found.len() < limit) {
            let mut excess = u32::MAX;
            for &start in &starts {
                self.walk((start, cursor), presses, &mut Vec::new(), &mut excess, limit)?;
            }
            self.sift()?;
            cost = (excess != u32::MAX).then(|| presses + excess);
        }
        Ok(())
    }

    /// Follows the paths that take exactly `left` more presses, and notes the least `excess` of
    /// those that take more.
    fn walk(
        &mut self,
        (place, cursor): (u32, Cell),
        left: u32,
        row: &mut Vec<u128>,
        excess: &mut u32,
        limit: usize,
    ) -> Result<(), Exhausted> {
        if place == 0 && left == 0 {
            self.waiting.0.extend_from_slice(row);
            self.waiting.1 += 1;
            return if self.waiting.1 < 256 { Ok(()) } else { self.sift() };
        }
        let moves = self.places[place as usize].len();
        self.step(1 + moves as u64 / 8)?;
        for at in 0..moves {
            let next = self.places[place as usize][at];
            let own = self.screen.enter(self.positions[row.len()], cursor, next.symbol).0;
            if own + next.rest > left {
                *excess = (own + next.rest - left).min(*excess);
            } else if self.found.len() < limit {
                row.push(next.value.into());
                self.walk((next.to, next.given.1), left - own - next.given.0, row, excess, limit)?;
                row.pop();
            }
        }
        Ok(())
    }

    fn sift(&mut self) -> Result<(), Exhausted> {
        let (mut rows, count) = std::mem::take(&mut self.waiting);
        let (kept, steps) = self.space.filter.retain(&mut rows, count);
        self.outputs.run(&rows, kept, |_, blanks| self.found.push(blanks.to_vec()));
        self.step(steps)
    }
}
