//! The ways to build a diagram of one circuit. None is best for all.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::blast::Blasted;
use super::circuit::{Gate, Wire};
use super::linear::{Pivot, pivots};

/// The most input bits whose cases are built one by one.
const SPLIT: usize = 10;
/// The most linear conditions that a diagram tests more cheaply than its rows could be completed.
const NARROW: usize = 8;

/// One way to build a diagram.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The input bit at each level.
    pub order: Vec<u32>,
    /// Input bits that are fixed in turn to each of their values.
    pub split: Vec<u32>,
    /// Input bits that are worked out from the others.
    pub pivots: Vec<Pivot>,
    /// The wires that the pivots set.
    pub solved: BTreeSet<Wire>,
}

impl Plan {
    /// The plans that are worth trying. If `in_order`, only those whose diagrams decide every
    /// input, one after another.
    pub fn all(blasted: &Blasted, in_order: bool) -> Vec<Plan> {
        let order = (0..blasted.bits.len() as u32).collect();
        let plain = Plan { order, split: Vec::new(), pivots: Vec::new(), solved: BTreeSet::new() };
        let mut plans = vec![plain.clone()];
        let split = controls(blasted);
        if !split.is_empty() {
            plans.push(Plan { split, ..plain.clone() });
        }
        if in_order {
            return plans;
        }
        let (pivots, solved) = pivots(blasted);
        if pivots.iter().filter(|pivot| pivot.sources.len() > 1).count() > NARROW {
            plans.push(Plan { pivots, solved, ..plain.clone() });
        }
        // Comparing or adding wide fields is cheap only with bits of equal weight side by side.
        if blasted.bits.iter().filter(|bit| bit.place == 8).count() > 1 {
            let mut plan = plain;
            plan.order.sort_by_key(|&bit| Reverse(blasted.bits[bit as usize].place));
            plans.push(plan);
        }
        plans
    }
}

/// The input bits that decide the counts of the first shifts, as far as they are few.
fn controls(blasted: &Blasted) -> Vec<u32> {
    let mut split = BTreeSet::new();
    for control in blasted.controls.iter().take(8) {
        let cone = blasted.circuit.cone(control.iter().copied());
        let read = blasted.circuit.gates.iter().zip(cone).filter_map(|gate| match gate {
            (Gate::Input(bit), true) => Some(*bit),
            _ => None,
        });
        let wider: BTreeSet<u32> = read.chain(split.iter().copied()).collect();
        if wider.len() <= SPLIT {
            split = wider;
        }
    }
    split.into_iter().collect()
}
