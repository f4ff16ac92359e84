//! Solves the conditions that are linear over GF(2), such as a CRC's. A diagram of `k` such
//! conditions is `2^k` wide; but once `k` input bits are written in terms of the others, they
//! cost nothing.

use std::collections::BTreeSet;

use num_bigint::BigUint;

use super::blast::{Blasted, InputBit};
use super::circuit::{Gate, Wire};

/// The most input bits for which equations are sought.
const BITS: usize = 1024;

/// An input bit that the conditions make the parity of some that are left free.
#[derive(Clone, Debug)]
pub struct Pivot {
    /// Its position among the input bits.
    pub bit: u32,
    /// The positions of the free bits.
    pub sources: Vec<u32>,
    /// Whether it is the opposite of their parity.
    pub inverted: bool,
}

/// As many pivots as the linear conditions determine, each as late a bit as it can be, and
/// the wires that are then sure to be set.
pub fn pivots(blasted: &Blasted) -> (Vec<Pivot>, BTreeSet<Wire>) {
    let circuit = &blasted.circuit;
    if blasted.bits.len() > BITS {
        return Default::default();
    }
    // In a form, bit zero stands for the constant one, and bit `i + 1` for input bit `i`.
    let mut forms: Vec<Option<BigUint>> = Vec::with_capacity(circuit.gates.len());
    let form = |forms: &[Option<BigUint>], wire: Wire| {
        forms[wire.gate()].as_ref().map(|form| form ^ BigUint::from(wire.inverted()))
    };
    for gate in &circuit.gates {
        forms.push(match *gate {
            Gate::Input(bit) => Some(BigUint::from(2u8) << bit),
            Gate::Xor(a, b) => {
                forms[a.gate()].as_ref().zip(forms[b.gate()].as_ref()).map(|(a, b)| a ^ b)
            }
            _ => None,
        });
    }
    // Each row must come to zero, and no other row has its highest bit.
    let (mut rows, mut solved) = (Vec::<BigUint>::new(), BTreeSet::new());
    let wires = blasted.conditions.iter().flatten().flat_map(|&wire| circuit.conjuncts(wire));
    for (wire, mut row) in wires.filter_map(|wire| Some((wire, form(&forms, !wire)?))) {
        for known in &rows {
            if row.bit(known.bits() - 1) {
                row ^= known;
            }
        }
        // A contradiction is left for the diagram to find.
        solved.extend((row.bits() != 1).then_some(wire));
        if row.bits() > 1 {
            rows.iter_mut()
                .filter(|known| known.bit(row.bits() - 1))
                .for_each(|known| *known ^= &row);
            rows.push(row);
        }
    }
    let pivot = |row: &BigUint| {
        let bit = row.bits() as u32 - 2;
        let sources = (0..bit).filter(|&source| row.bit(u64::from(source) + 1)).collect();
        Pivot { bit, sources, inverted: row.bit(0) }
    };
    (rows.iter().map(pivot).collect(), solved)
}

/// Fills in the pivots of rows in which they are zero.
#[derive(Debug, Default)]
pub struct Completion(Vec<(InputBit, Vec<u128>, bool)>);

impl Completion {
    pub fn new(bits: &[InputBit], pivots: &[Pivot]) -> Completion {
        let masks = |pivot: &Pivot| {
            let target = bits[pivot.bit as usize];
            let mut masks = vec![0; target.input + 1];
            for source in pivot.sources.iter().map(|&source| bits[source as usize]) {
                masks[source.input] |= 1 << source.place;
            }
            (target, masks, pivot.inverted)
        };
        Completion(pivots.iter().map(masks).collect())
    }

    /// The steps that a row takes.
    pub fn cost(&self) -> u64 {
        self.0.len() as u64 / 4
    }

    #[inline]
    pub fn fill(&self, row: &mut [u128]) {
        for (target, masks, inverted) in &self.0 {
            let read = masks.iter().zip(&*row).fold(0, |read, (mask, value)| read ^ (mask & value));
            row[target.input] |=
                u128::from((read.count_ones() % 2 == 1) != *inverted) << target.place;
        }
    }
}
