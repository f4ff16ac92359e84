//! Operations on numbers, as gates.

use pws_compiler::ir::{Table, bit_length};

use super::circuit::{Circuit, Wire};

/// A number's bits, least significant first. Those past the end are zero.
pub type Bits = Vec<Wire>;

pub fn bit(number: &[Wire], at: usize) -> Wire {
    number.get(at).copied().unwrap_or(Wire::FALSE)
}

pub fn constant(number: u128) -> Bits {
    (0..bit_length(number)).map(|at| (number >> at & 1 == 1).into()).collect()
}

impl Circuit {
    /// The low `width` bits of `a + b`, or of `a - b`.
    pub fn add(&mut self, a: &[Wire], b: &[Wire], subtract: bool, width: usize) -> Bits {
        let mut carry = Wire::from(subtract);
        let column = |at| {
            let (a, b) = (bit(a, at), bit(b, at).flip(subtract));
            let differ = self.xor(a, b);
            let sum = self.xor(differ, carry);
            carry = self.mux(differ, carry, a);
            sum
        };
        (0..width).map(column).collect()
    }

    pub fn multiply(&mut self, a: &[Wire], b: &[Wire], width: usize) -> Bits {
        let mut product = vec![Wire::FALSE; width];
        for (at, &set) in b.iter().enumerate().take(width).filter(|bit| *bit.1 != Wire::FALSE) {
            let row: Bits = a.iter().take(width - at).map(|&bit| self.and(bit, set)).collect();
            let upper = self.add(&product[at..], &row, false, width - at);
            product[at..].copy_from_slice(&upper);
        }
        product
    }

    /// The quotient and the remainder, both zero for a divisor of zero.
    pub fn divide(&mut self, a: &[Wire], b: &[Wire]) -> [Bits; 2] {
        let (mut quotient, mut rest) = (vec![Wire::FALSE; a.len()], Bits::new());
        for at in (0..a.len()).rev() {
            rest.insert(0, a[at]);
            quotient[at] = !self.below(&rest, b);
            let width = rest.len().min(b.len());
            let less = self.add(&rest, b, true, width);
            rest = self.choose(quotient[at], &less, &rest, width);
        }
        let zero = self.equal(b, &[]);
        [quotient, rest].map(|result| self.choose(zero, &[], &result, result.len()))
    }

    pub fn choose(&mut self, condition: Wire, a: &[Wire], b: &[Wire], width: usize) -> Bits {
        (0..width).map(|at| self.mux(condition, bit(a, at), bit(b, at))).collect()
    }

    pub fn shift(&mut self, a: &[Wire], count: &[Wire], left: bool, width: usize) -> Bits {
        let room = if left { width } else { a.len() };
        let mut value = a.to_vec();
        for (stage, &set) in count.iter().enumerate().filter(|bit| *bit.1 != Wire::FALSE) {
            let places = 1 << stage.min(7);
            let from = |at: usize| if left { at.wrapping_sub(places) } else { at + places };
            let moved: Bits = (0..room).map(|at| bit(&value, from(at))).collect();
            value = self.choose(set, &moved, &value, room);
        }
        value
    }

    pub fn equal(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        (0..a.len().max(b.len())).fold(Wire::TRUE, |rest, at| {
            let differ = self.xor(bit(a, at), bit(b, at));
            self.and(rest, !differ)
        })
    }

    pub fn below(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        (0..a.len().max(b.len())).fold(Wire::FALSE, |lower, at| {
            let differ = self.xor(bit(a, at), bit(b, at));
            self.mux(differ, bit(b, at), lower)
        })
    }

    pub fn parity(&mut self, bits: impl IntoIterator<Item = Wire>) -> Wire {
        bits.into_iter().fold(Wire::FALSE, |parity, bit| self.xor(parity, bit))
    }

    /// A table's entry, for an index that is at most `last`. A table that is linear over GF(2),
    /// such as a CRC's, becomes XORs.
    pub fn lookup(&mut self, table: &Table, index: &[Wire], last: u128, width: usize) -> Bits {
        let within = last < table.entries().len() as u128;
        let (first, entry) = (table.get(0), |at| table.get(at));
        let linear = |at: u128| entry(at) == entry(at & (at - 1)) ^ entry(at & !(at - 1)) ^ first;
        if within && (1..=last).all(linear) {
            let column = |at| {
                let flips = |place: &usize| (entry(1 << place) ^ first) >> at & 1 == 1;
                let bits = (0..index.len()).filter(flips).map(|place| index[place]);
                self.parity(bits).flip(first >> at & 1 == 1)
            };
            return (0..width).map(column).collect();
        }
        let used = index.len().min(bit_length(table.entries().len() as u128) as usize);
        let inside = self.equal(&index[used..], &[]);
        let column = |at| {
            let mut layer: Bits =
                (0..1 << used).map(|row| (entry(row) >> at & 1 == 1).into()).collect();
            for &set in &index[..used] {
                layer = layer.chunks(2).map(|pair| self.mux(set, pair[1], pair[0])).collect();
            }
            self.and(inside, layer[0])
        };
        (0..width).map(column).collect()
    }
}
