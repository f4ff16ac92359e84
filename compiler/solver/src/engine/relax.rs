//! Builds a diagram of as many conditions as a number of steps allows, cheapest first. Every
//! solution is in the diagram; the conditions that were left out are tested one case at a time.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::bdd::{Arena, Edge};
use super::blast::Blasted;
use super::circuit::{Congruence, Gate, Wire};
use super::diagram::Diagram;
use super::linear::Completion;
use super::plan::Plan;
use crate::{Budget, Exhausted};

/// The most input bits of one diagram.
pub const LEVELS: u32 = 1 << 13;
/// Stack for one call of a function that recurses over levels or gates.
const FRAME: usize = 512;

/// A diagram within the whole budget, and the positions of the conditions that it does not test.
pub fn relax(
    blasted: &Blasted,
    plan: &Plan,
    budget: &mut Budget,
) -> Result<(Diagram, Vec<usize>), Exhausted> {
    let mut levels = vec![0; plan.order.len()];
    (0..).zip(&plan.order).for_each(|(level, &bit)| levels[bit as usize] = level);
    let (arena, stack) = (Arena::new(levels.len() as u32), (levels.len() + 128) * FRAME);
    let mut builder =
        Builder { blasted, plan, arena, levels, built: Vec::new(), fixed: Vec::new(), stack };
    let steps = budget.left();
    let result = stacker::maybe_grow(stack, 2 * stack, || {
        let (roots, untested) = builder.cases(steps)?;
        let bits = plan.order.iter().map(|&bit| blasted.bits[bit as usize]).collect();
        let completion = Completion::new(&blasted.bits, &plan.pivots);
        Ok((Diagram::new(&builder.arena, &roots, bits, completion), untested))
    });
    budget.spend(builder.arena.steps);
    result
}

struct Builder<'a> {
    blasted: &'a Blasted,
    plan: &'a Plan,
    arena: Arena,
    /// The level of each input bit.
    levels: Vec<u32>,
    /// The function of each gate, in the present case.
    built: Vec<Option<Edge>>,
    /// The value of each input bit that has only one in the present case.
    fixed: Vec<Option<bool>>,
    /// The stack that an operation on diagrams may need.
    stack: usize,
}

impl Builder<'_> {
    fn cases(&mut self, steps: u64) -> Result<(Vec<Edge>, Vec<usize>), Exhausted> {
        let plan = self.plan;
        let Blasted { circuit, conditions, bounds, .. } = self.blasted;
        let mut untested: BTreeSet<usize> = BTreeSet::new();
        let mut pieces = Vec::new();
        for (at, wire) in conditions.iter().enumerate() {
            match wire {
                Some(wire) => {
                    pieces.extend(circuit.conjuncts(*wire).into_iter().map(|wire| (at, wire)))
                }
                None => drop(untested.insert(at)),
            }
        }
        pieces.retain(|piece| !plan.solved.contains(&piece.1));
        // The bounds must be in every diagram, and are small unless their bits are interleaved.
        let chores = 64 * (self.levels.len() as u64 + 1);
        self.arena.deadline = steps + chores;
        self.start(vec![None; self.levels.len()]);
        let mut within = Edge::TRUE;
        for &bound in bounds.iter().rev() {
            let bound = self.build(bound)?;
            within = self.arena.and(within, bound)?;
        }
        // A pivot's own level holds zero, and is filled in when a row is read.
        for pivot in &plan.pivots {
            let set = self.variable(pivot.bit);
            within = self.arena.and(within, !set)?;
        }
        let cases = 1u64 << plan.split.len();
        if cases * circuit.gates.len() as u64 > 64 * steps && cases > 1 {
            return Err(Exhausted);
        }
        let mut roots = Vec::new();
        for case in 0..cases {
            let (mut fixed, mut root) = (vec![None; self.levels.len()], Edge::TRUE);
            self.arena.deadline = self.arena.steps + chores;
            for (place, &bit) in plan.split.iter().rev().enumerate() {
                fixed[bit as usize] = Some(case >> place & 1 == 1);
                let literal = self.variable(bit).flip(case >> place & 1 == 0);
                root = self.arena.and(root, literal)?;
            }
            root = self.arena.and(root, within)?;
            self.start(fixed);
            // Cases differ in cost, so each may take somewhat more than an even share.
            let share = steps.saturating_sub(self.arena.steps) / (cases - case).div_ceil(2);
            let mut pending = pieces.clone();
            root = self.absorb(root, &mut pending, self.arena.steps + share);
            if root != Edge::FALSE {
                roots.push(root);
                untested.extend(pending.iter().map(|piece| piece.0));
            }
        }
        Ok((roots, untested.into_iter().collect()))
    }

    fn start(&mut self, fixed: Vec<Option<bool>>) {
        self.fixed = fixed;
        self.built.clear();
        self.built.resize(self.blasted.circuit.gates.len(), None);
    }

    /// Narrows `root` by as many wires as it can, and leaves the others pending. Each pass
    /// allows a wire more steps, so that a hard one does not starve the easy ones.
    fn absorb(&mut self, mut root: Edge, pending: &mut Vec<(usize, Wire)>, end: u64) -> Edge {
        let mut allowance = 256;
        while !pending.is_empty() && root != Edge::FALSE {
            let mut ready = Vec::new();
            for (at, &(_, wire)) in pending.iter().enumerate() {
                self.arena.deadline = end.min(self.arena.steps + allowance);
                match self.build(wire) {
                    Ok(Edge::FALSE) => return Edge::FALSE,
                    Ok(edge) => ready.push((Reverse(self.arena.level(edge)), at, edge)),
                    Err(Exhausted) => {}
                }
            }
            // From the bottom up, a condition on a few neighbouring bits costs only those levels.
            ready.sort_unstable();
            let (before, mut absorbed) = (root, vec![false; pending.len()]);
            for (_, at, edge) in ready {
                self.arena.deadline = end.min(self.arena.steps + allowance);
                if let Ok(narrower) = self.arena.and(root, edge) {
                    (root, absorbed[at]) = (narrower, true);
                }
            }
            let mut absorbed = absorbed.into_iter();
            pending.retain(|_| absorbed.next() == Some(false));
            if self.arena.steps >= end || allowance > end {
                break;
            } else if root == before || pending.is_empty() || !self.learn(root) {
                allowance *= 8;
            }
        }
        root
    }

    /// Fixes the input bits that have one value throughout `root`, which simplifies every gate
    /// that is built later. Returns whether there were new ones.
    fn learn(&mut self, root: Edge) -> bool {
        const SURVEY: usize = 1 << 12;
        let mut seen = vec![[false; 2]; self.levels.len() + 1];
        // At each level, the change in the number of edges that pass over it.
        let mut passing = vec![0i32; self.levels.len() + 1];
        passing[0] += 1;
        passing[self.arena.level(root) as usize] -= 1;
        let (mut pending, mut visited) = (vec![root], rustc_hash::FxHashSet::default());
        while let Some(edge) = pending.pop() {
            if visited.len() > SURVEY {
                return false;
            } else if edge <= Edge::TRUE || !visited.insert(edge) {
                continue;
            }
            let level = self.arena.level(edge);
            for (value, next) in self.arena.branches(edge, level).into_iter().enumerate() {
                if next != Edge::FALSE {
                    seen[level as usize][value] = true;
                    passing[level as usize + 1] += 1;
                    passing[self.arena.level(next) as usize] -= 1;
                    pending.push(next);
                }
            }
        }
        (1..passing.len()).for_each(|level| passing[level] += passing[level - 1]);
        let only = |&level: &u32| {
            let [zero, one] = seen[level as usize];
            (passing[level as usize] == 0 && zero != one).then_some(one)
        };
        let fixed: Vec<_> = self.levels.iter().map(only).collect();
        let news = fixed != self.fixed && root != Edge::FALSE;
        if news {
            self.arena.steps += visited.len() as u64;
            self.start(fixed);
        }
        news
    }

    fn variable(&mut self, bit: u32) -> Edge {
        self.arena.node(self.levels[bit as usize], Edge::FALSE, Edge::TRUE)
    }

    fn input(&mut self, bit: u32) -> Result<Edge, Exhausted> {
        let Some(pivot) = self.plan.pivots.iter().find(|pivot| pivot.bit == bit) else {
            return Ok(match self.fixed[bit as usize] {
                Some(value) => Edge::FALSE.flip(value),
                None => self.variable(bit),
            });
        };
        pivot.sources.iter().rev().try_fold(Edge::FALSE.flip(pivot.inverted), |parity, &source| {
            let source = self.input(source)?;
            self.arena.xor(parity, source)
        })
    }

    fn build(&mut self, wire: Wire) -> Result<Edge, Exhausted> {
        let edge = match self.built[wire.gate()] {
            Some(edge) => edge,
            None => stacker::maybe_grow(self.stack, self.stack + (1 << 20), || self.gate(wire))?,
        };
        self.built[wire.gate()] = Some(edge);
        Ok(edge.flip(wire.inverted()))
    }

    /// The function of a wire's gate.
    fn gate(&mut self, wire: Wire) -> Result<Edge, Exhausted> {
        self.arena.step()?;
        let circuit = &self.blasted.circuit;
        match circuit.gates[wire.gate()] {
            Gate::False => Ok(Edge::FALSE),
            Gate::Input(bit) => self.input(bit),
            Gate::And(a, b) => match self.build(a)? {
                Edge::FALSE => Ok(Edge::FALSE),
                a => self.build(b).and_then(|b| self.arena.and(a, b)),
            },
            Gate::Mux(test, then, otherwise) => match self.build(test)? {
                Edge::TRUE => self.build(then),
                Edge::FALSE => self.build(otherwise),
                test => {
                    let (then, otherwise) = (self.build(then)?, self.build(otherwise)?);
                    self.arena.mux(test, then, otherwise)
                }
            },
            Gate::Xor(a, b) => self.parity(a, b),
            Gate::Sum(_, at) => self.congruence(&circuit.sums[at as usize]),
        }
    }

    /// Joins a whole tree of XORs at once, from the bottom level up. Wires that occur twice
    /// cancel, and the intermediate values of a CRC are never built.
    fn parity(&mut self, a: Wire, b: Wire) -> Result<Edge, Exhausted> {
        let mut leaves = self.leaves(a, b)?;
        if leaves.iter().any(|leaf| self.built[leaf.gate()].is_none()) {
            // Building the carries of an addition builds most of the tree too.
            leaves.iter().rev().try_for_each(|&leaf| self.build(leaf).map(drop))?;
            leaves = self.leaves(a, b)?;
        }
        let mut edges =
            leaves.into_iter().map(|leaf| self.build(leaf)).collect::<Result<Vec<_>, _>>()?;
        edges.sort_by_key(|&edge| Reverse(self.arena.level(edge)));
        edges.into_iter().try_fold(Edge::FALSE, |parity, edge| self.arena.xor(parity, edge))
    }

    /// Wires whose parity is `a ^ b`, none of them an XOR that is still to be built.
    fn leaves(&mut self, a: Wire, b: Wire) -> Result<Vec<Wire>, Exhausted> {
        let (mut pending, mut leaves) = (std::collections::BinaryHeap::from([a, b]), Vec::new());
        while let Some(wire) = pending.pop() {
            match self.blasted.circuit.gates[wire.gate()] {
                _ if pending.peek() == Some(&wire) => drop(pending.pop()),
                Gate::Xor(a, b) if self.built[wire.gate()].is_none() => {
                    self.arena.step()?;
                    pending.extend([a, b]);
                }
                _ => leaves.push(wire),
            }
        }
        Ok(leaves)
    }

    /// Builds a modular sum without adders: one function for each remainder that can be pending
    /// at each addend.
    fn congruence(&mut self, sum: &Congruence) -> Result<Edge, Exhausted> {
        let (mut addends, mut start) = (Vec::new(), sum.constant);
        for &(wire, weight) in &sum.weights {
            match self.build(wire)? {
                Edge::FALSE => {}
                Edge::TRUE => start = (start + weight) % sum.modulus,
                edge => addends.push((self.arena.level(edge), edge, weight)),
            }
        }
        addends.sort_unstable();
        let spare = self.arena.deadline.saturating_sub(self.arena.steps) as usize;
        let (mut remainders, mut counts) = (vec![start], Vec::new());
        let mut reached = vec![false; sum.modulus as usize];
        reached[start as usize] = true;
        let mut work = 0;
        for &(.., weight) in &addends {
            counts.push(remainders.len());
            work += remainders.len();
            if work > spare {
                return Err(Exhausted);
            }
            for at in 0..remainders.len() {
                let next = (remainders[at] + weight) % sum.modulus;
                if !std::mem::replace(&mut reached[next as usize], true) {
                    remainders.push(next);
                }
            }
        }
        let mut below = vec![Edge::FALSE; sum.modulus as usize];
        below[0] = Edge::TRUE;
        let mut above = below.clone();
        for (&(_, edge, weight), &count) in addends.iter().zip(&counts).rev() {
            for &remainder in &remainders[..count] {
                let set = below[((remainder + weight) % sum.modulus) as usize];
                above[remainder as usize] = self.arena.mux(edge, set, below[remainder as usize])?;
            }
            std::mem::swap(&mut above, &mut below);
        }
        Ok(below[start as usize])
    }
}
