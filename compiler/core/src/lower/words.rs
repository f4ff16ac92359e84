//! Arithmetic on 128 bits, in words.
//!
//! Words that are known to be zero fold away and unused ones are swept, so a narrow value costs
//! what it would have cost if it had been written narrow.

use crate::ir::{Op, Unary};
use crate::opt::graph::{Graph, Id, ONE, ZERO, low_bits, width};

/// A number of 128 bits, least significant word first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wide {
    /// Only the first two are used with 64-bit words.
    pub words: [Id; 4],
    /// Its bounds as a signed number, if it is small and may have wrapped below zero. A later
    /// sum that brings it back is then known to fit one word.
    signed: Option<(i32, i32)>,
}

impl Wide {
    pub const ZERO: Wide = Wide::word(ZERO);

    pub const fn word(id: Id) -> Wide {
        Wide { words: [id, ZERO, ZERO, ZERO], signed: None }
    }

    /// The only word, if the others are zero.
    #[inline(always)]
    pub fn single(&self) -> Option<Id> {
        if self.words[1] | self.words[2] | self.words[3] == ZERO {
            Some(self.words[0])
        } else {
            None
        }
    }

    /// The number of words up to the last that is not zero.
    pub fn len(&self) -> usize {
        self.words.iter().rposition(|&word| word != ZERO).map_or(0, |last| last + 1)
    }

    fn from_fn(count: usize, mut word: impl FnMut(usize) -> Id) -> Wide {
        let mut made = Wide::ZERO;
        for at in 0..count {
            made.words[at] = word(at);
        }
        made
    }

    /// A word, or zero outside the number.
    fn at(&self, index: isize) -> Id {
        usize::try_from(index).ok().and_then(|at| self.words.get(at)).copied().unwrap_or(ZERO)
    }
}

impl Graph {
    /// How many words hold this many bits.
    pub fn words_for(&self, bits: u32) -> usize {
        if bits <= self.target.word { 1 } else { bits.div_ceil(self.target.word) as usize }
    }

    /// How many words hold any number.
    pub fn all_words(&self) -> usize {
        if self.target.word == 64 { 2 } else { 4 }
    }

    /// One word of a number.
    pub fn word_of(&self, number: u128, at: usize) -> u64 {
        (number >> (at as u32 * self.target.word)) as u64 & self.full
    }

    pub fn wide_number(&mut self, number: u128) -> Wide {
        if number <= self.full as u128 {
            return Wide::word(self.number(number as u64));
        }
        Wide::from_fn(self.all_words(), |at| self.number(self.word_of(number, at)))
    }

    pub fn wide_constant(&self, a: &Wide) -> Option<u128> {
        (0..self.all_words()).rev().try_fold(0, |high: u128, at| {
            Some(high << self.target.word | u128::from(self.constant(a.words[at])?))
        })
    }

    /// How many bits a number can need.
    pub fn wide_width(&self, a: &Wide) -> u32 {
        let top = a.len().saturating_sub(1);
        top as u32 * self.target.word + width(self[a.words[top]].max)
    }

    /// Whether a number is less than a word-sized limit.
    pub fn wide_below(&mut self, a: &Wide, limit: u64) -> Id {
        match (a.single(), a.signed) {
            (None, None) => {
                let limit = Wide::word(self.number(limit));
                self.compare(Op::Lt, a, &limit)
            }
            // Below zero, the low word is in its upper half, as no limit is.
            _ => self.with(Op::Lt, a.words[0], limit),
        }
    }

    pub fn wide_select(&mut self, condition: Id, a: &Wide, b: &Wide) -> Wide {
        let count = if a.single().is_some() && b.single().is_some() { 1 } else { self.all_words() };
        Wide::from_fn(count, |at| self.select(condition, a.words[at], b.words[at]))
    }

    /// Any operation but division. Only the low `wanted` words need be right.
    pub fn wide_binary(&mut self, op: Op, a: &Wide, b: &Wide, wanted: usize) -> Wide {
        let shifts = matches!(op, Op::Shl | Op::Shr);
        if let (Some(x), Some(y)) = (a.single(), b.single())
            && (!shifts || self[y].max < self.target.word.into())
            && (wanted == 1 || !self.wraps(op, x, y))
        {
            return Wide::word(self.binary(op, x, y));
        }
        if let Some(small) = self.signed(op, a, b) {
            return small;
        }
        match op {
            Op::Add => self.add(a, b, wanted),
            Op::Sub => self.subtract(a, b, wanted),
            Op::Mul => self.multiply(a, b, wanted),
            Op::And | Op::Or | Op::Xor => {
                Wide::from_fn(wanted, |at| self.binary(op, a.words[at], b.words[at]))
            }
            Op::Shl | Op::Shr => self.wide_shift(op, a, b, wanted),
            _ => Wide::word(self.compare(op, a, b)),
        }
    }

    /// A sum, difference or product of small signed numbers, if it is small too.
    fn signed(&mut self, op: Op, a: &Wide, b: &Wide) -> Option<Wide> {
        let span = |wide: &Wide| match wide.signed {
            Some((low, high)) => Some((i64::from(low), i64::from(high))),
            None => {
                let value = &self[wide.single()?];
                (value.max <= i32::MAX as u64).then_some((value.min as i64, value.max as i64))
            }
        };
        let ((p, q), (r, s)) = (span(a)?, span(b)?);
        let (low, high) = match op {
            Op::Add => (p + r, q + s),
            Op::Sub => (p - s, q - r),
            Op::Mul => {
                let corners = [p * r, p * s, q * r, q * s];
                (*corners.iter().min()?, *corners.iter().max()?)
            }
            _ => return None,
        };
        let (low, high) = (i32::try_from(low).ok()?, i32::try_from(high).ok()?);
        let word = self.binary(op, a.words[0], b.words[0]);
        if low >= 0 {
            return Some(Wide::word(self.bound(word, low as u64, high as u64)));
        }
        let negative = self.with(Op::Shr, word, u64::from(self.target.word - 1));
        let sign = self.binary(Op::Sub, ZERO, negative);
        let made = Wide::from_fn(self.all_words(), |at| if at == 0 { word } else { sign });
        Some(Wide { signed: Some((low, high)), ..made })
    }

    /// A sum and its carry.
    fn carrying(&mut self, a: Id, b: Id) -> (Id, Id) {
        let sum = self.binary(Op::Add, a, b);
        if self[a].ones & self[b].ones == 0 || !self.wraps(Op::Add, a, b) {
            return (sum, ZERO);
        }
        (sum, self.binary(Op::Lt, sum, a))
    }

    fn add(&mut self, a: &Wide, b: &Wide, wanted: usize) -> Wide {
        let mut carry = ZERO;
        Wide::from_fn(wanted, |at| {
            let (sum, first) = self.carrying(a.words[at], b.words[at]);
            let (sum, second) = self.carrying(sum, carry);
            carry = self.binary(Op::Or, first, second);
            sum
        })
    }

    fn subtract(&mut self, a: &Wide, b: &Wide, wanted: usize) -> Wide {
        let mut borrow = ZERO;
        Wide::from_fn(wanted, |at| {
            let partial = self.binary(Op::Sub, a.words[at], b.words[at]);
            let difference = self.binary(Op::Sub, partial, borrow);
            let first = self.binary(Op::Lt, a.words[at], b.words[at]);
            let second = self.binary(Op::Lt, partial, borrow);
            borrow = self.binary(Op::Or, first, second);
            difference
        })
    }

    /// The upper word of a product, from products of half words.
    pub fn high_product(&mut self, a: Id, b: Id) -> Id {
        if !self.wraps(Op::Mul, a, b) {
            return ZERO;
        }
        let half = self.target.word / 2;
        let [[a0, a1], [b0, b1]] = [a, b].map(|x| [0, half].map(|low| self.field(x, low, half)));
        let multiply_add = |graph: &mut Graph, x, y, addend, from| {
            let (product, addend) = (graph.binary(Op::Mul, x, y), graph.field(addend, from, half));
            graph.binary(Op::Add, product, addend)
        };
        let low = self.binary(Op::Mul, a0, b0);
        let first = multiply_add(self, a1, b0, low, half);
        let second = multiply_add(self, a0, b1, first, 0);
        let high = multiply_add(self, a1, b1, first, half);
        let carry = self.field(second, half, half);
        let high = self.binary(Op::Add, high, carry);
        let max = (u128::from(self[a].max) * u128::from(self[b].max)) >> self.target.word;
        self.bound(high, 0, max as u64)
    }

    fn multiply(&mut self, a: &Wide, b: &Wide, wanted: usize) -> Wide {
        let mut total = Wide::ZERO;
        for i in 0..a.len().min(wanted) {
            for j in 0..b.len().min(wanted - i) {
                let mut part = Wide::ZERO;
                part.words[i + j] = self.binary(Op::Mul, a.words[i], b.words[j]);
                if i + j + 1 < wanted {
                    part.words[i + j + 1] = self.high_product(a.words[i], b.words[j]);
                }
                total = self.add(&total, &part, wanted);
            }
        }
        total
    }

    pub fn compare(&mut self, op: Op, a: &Wide, b: &Wide) -> Id {
        let count = a.len().max(b.len());
        if matches!(op, Op::Eq | Op::Ne) {
            let difference = (0..count).fold(ZERO, |rest, at| {
                let here = self.binary(Op::Xor, a.words[at], b.words[at]);
                self.binary(Op::Or, rest, here)
            });
            return self.binary(op, difference, ZERO);
        }
        let lowest = self.binary(op, a.words[0], b.words[0]);
        (1..count).fold(lowest, |lower, at| {
            let same = self.binary(Op::Eq, a.words[at], b.words[at]);
            let less = self.binary(Op::Lt, a.words[at], b.words[at]);
            self.select(same, lower, less)
        })
    }

    /// A word shifted by less than its width, with bits of another coming in behind.
    fn joined(&mut self, op: Op, word: Id, behind: Id, count: Id) -> Id {
        let (back, last) =
            (if op == Op::Shl { Op::Shr } else { Op::Shl }, u64::from(self.target.word - 1));
        let main = self.binary(op, word, count);
        let spill = match self.constant(count) {
            Some(count) => self.with(back, behind, last + 1 - count),
            None => {
                // Two shifts, since one by the whole word is not allowed.
                let (first, rest) =
                    (self.binary(back, behind, ONE), self.with(Op::Xor, count, last));
                self.binary(back, first, rest)
            }
        };
        self.binary(Op::Or, main, spill)
    }

    /// A shift by whole words, and then by `count`, which is less than one.
    fn funnel(&mut self, op: Op, a: &Wide, words: isize, count: Id, wanted: usize) -> Wide {
        let step = if op == Op::Shl { -1 } else { 1 };
        Wide::from_fn(wanted, |at| {
            let from = at as isize + words * step;
            self.joined(op, a.at(from), a.at(from + step), count)
        })
    }

    /// Rotates a number of one, two or four words the way that `op` shifts.
    pub fn rotate(&mut self, op: Op, a: &Wide, words: usize, count: Id) -> Wide {
        let (word, step) = (self.target.word, if op == Op::Shl { words - 1 } else { 1 });
        let mut turned = *a;
        for stage in 0..words.ilog2() {
            let taken = self.field(count, word.ilog2() + stage, 1);
            let further = Wide::from_fn(words, |at| turned.words[(at + (step << stage)) % words]);
            turned = self.wide_select(taken, &further, &turned);
        }
        let within = self.with(Op::And, count, (word - 1).into());
        Wide::from_fn(words, |at| {
            self.joined(op, turned.words[at], turned.words[(at + step) % words], within)
        })
    }

    pub fn shifted(&mut self, op: Op, a: &Wide, count: u32, wanted: usize) -> Wide {
        let word = self.target.word;
        self.funnel(op, a, (count / word) as isize, (count % word) as Id, wanted)
    }

    fn wide_shift(&mut self, op: Op, a: &Wide, count: &Wide, wanted: usize) -> Wide {
        if let Some(count) = self.wide_constant(count) {
            return self.shifted(op, a, count.min(128) as u32, wanted);
        }
        let word = self.target.word;
        // From this count on, nothing that is wanted remains.
        let reach = if op == Op::Shl { wanted } else { a.len() }.next_power_of_two();
        let within = self.with(Op::And, count.words[0], (word - 1).into());
        let span = if op == Op::Shl { wanted } else { a.len() };
        let mut moved = self.funnel(op, a, 0, within, span);
        for stage in 0..reach.ilog2() {
            let taken = self.field(count.words[0], word.ilog2() + stage, 1);
            let further = self.funnel(op, &moved, 1 << stage, ZERO, span);
            moved = self.wide_select(taken, &further, &moved);
        }
        let near = self.wide_below(count, reach as u64 * u64::from(word));
        self.wide_select(near, &moved, &Wide::ZERO)
    }

    pub fn wide_unary(&mut self, op: Unary, a: &Wide) -> Wide {
        let words = &a.words[..a.len()];
        match op {
            Unary::Count => Wide::word(words.iter().fold(ZERO, |total, &word| {
                let count = self.count(word);
                self.binary(Op::Add, total, count)
            })),
            Unary::Parity => {
                let folded = words.iter().fold(ZERO, |all, &word| self.binary(Op::Xor, all, word));
                Wide::word(self.parity(folded))
            }
            Unary::Reverse(bits) => self.reverse(a, bits),
        }
    }

    /// Reverses piece by piece through a table, which fusion sees to be linear.
    fn reverse(&mut self, a: &Wide, bits: u32) -> Wide {
        let piece = if self.for_speed() { 8 } else { 4 };
        let (word, wanted) = (self.target.word, self.words_for(bits));
        let mut total = Wide::ZERO;
        for low in (0..bits).step_by(piece as usize) {
            let count = piece.min(bits - low);
            let field = self.field(a.words[(low / word) as usize], low % word, count);
            let entries = (0..=low_bits(count)).map(|x| x.reverse_bits() >> (64 - count));
            let turned = Wide::word(self.tabulated(entries.collect(), field));
            let placed = self.shifted(Op::Shl, &turned, bits - low - count, wanted);
            total = self.wide_binary(Op::Or, &total, &placed, wanted);
        }
        total
    }
}
