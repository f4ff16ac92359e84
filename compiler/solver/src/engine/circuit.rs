//! Circuits of one-bit gates, which decision diagrams and the SAT solver both read.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// A gate's output, or its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    False,
    /// A bit of an input, by its position among all such bits.
    Input(u32),
    And(Wire, Wire),
    Xor(Wire, Wire),
    /// The second if the first is set, and else the third.
    Mux(Wire, Wire, Wire),
    /// The same as the wire, which tests the congruence at this position in [`Circuit::sums`].
    Sum(Wire, u32),
}

/// The claim that `constant` and the weights of the wires that are set add up to a multiple
/// of the modulus.
#[derive(Clone, Debug)]
pub struct Congruence {
    pub weights: Vec<(Wire, u32)>,
    pub constant: u32,
    pub modulus: u32,
}

/// Gates, each after those that feed it. Equal gates are one gate.
#[derive(Debug)]
pub struct Circuit {
    pub gates: Vec<Gate>,
    pub sums: Vec<Congruence>,
    known: FxHashMap<Gate, Wire>,
}

impl Wire {
    pub const FALSE: Wire = Wire(0);
    pub const TRUE: Wire = Wire(1);

    pub fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn inverted(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn flip(self, flip: bool) -> Wire {
        Wire(self.0 ^ u32::from(flip))
    }

    fn upright(self) -> Wire {
        Wire(self.0 & !1)
    }
}

impl From<bool> for Wire {
    fn from(bit: bool) -> Wire {
        Wire(bit.into())
    }
}

impl Not for Wire {
    type Output = Wire;

    fn not(self) -> Wire {
        self.flip(true)
    }
}

impl Gate {
    pub fn feeds(self) -> impl Iterator<Item = Wire> {
        let feeds = match self {
            Gate::False | Gate::Input(_) => [None, None, None],
            Gate::Sum(a, _) => [Some(a), None, None],
            Gate::And(a, b) | Gate::Xor(a, b) => [Some(a), Some(b), None],
            Gate::Mux(a, b, c) => [Some(a), Some(b), Some(c)],
        };
        feeds.into_iter().flatten()
    }
}

impl Circuit {
    pub fn new() -> Circuit {
        Circuit { gates: vec![Gate::False], sums: Vec::new(), known: FxHashMap::default() }
    }

    pub fn gate(&mut self, gate: Gate) -> Wire {
        *self.known.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            Wire((self.gates.len() as u32 - 1) << 1)
        })
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        match (a.min(b), a.max(b)) {
            (a, b) if a == Wire::FALSE || a == !b => Wire::FALSE,
            (a, b) if a == Wire::TRUE || a == b => b,
            (a, b) => self.gate(Gate::And(a, b)),
        }
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let upright = match (a.min(b).upright(), a.max(b).upright()) {
            (a, b) if a == b => Wire::FALSE,
            (Wire::FALSE, b) => b,
            (a, b) => self.gate(Gate::Xor(a, b)),
        };
        upright.flip(a.inverted() != b.inverted())
    }

    pub fn mux(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        match (condition, then, otherwise) {
            _ if condition.inverted() => self.mux(!condition, otherwise, then),
            _ if condition == Wire::FALSE || then == otherwise => otherwise,
            _ if then == !otherwise => self.xor(condition, otherwise),
            (_, Wire::TRUE, _) => self.or(condition, otherwise),
            (_, Wire::FALSE, _) => self.and(!condition, otherwise),
            (_, _, Wire::TRUE) => self.or(!condition, then),
            (_, _, Wire::FALSE) => self.and(condition, then),
            _ => self.gate(Gate::Mux(condition, then, otherwise)),
        }
    }

    /// Wires that are all set exactly when this one is.
    pub fn conjuncts(&self, wire: Wire) -> Vec<Wire> {
        let (mut pending, mut conjuncts) = (std::collections::BTreeSet::from([wire]), Vec::new());
        while let Some(wire) = pending.pop_last() {
            match self.gates[wire.gate()] {
                Gate::And(a, b) if !wire.inverted() => pending.extend([a, b]),
                _ if wire == Wire::TRUE => {}
                _ => conjuncts.push(wire),
            }
        }
        conjuncts
    }

    /// For every gate, whether it feeds one of the wires.
    pub fn cone(&self, wires: impl IntoIterator<Item = Wire>) -> Vec<bool> {
        let mut feeds = vec![false; self.gates.len()];
        wires.into_iter().for_each(|wire| feeds[wire.gate()] = true);
        for (at, gate) in self.gates.iter().enumerate().rev() {
            if feeds[at] {
                gate.feeds().for_each(|wire| feeds[wire.gate()] = true);
            }
        }
        feeds
    }
}
