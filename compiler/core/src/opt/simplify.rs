//! The constructors of nodes. They fold constants, track ranges and apply local identities.

use super::graph::{Graph, Id, Node, ONE, Value, ZERO, low_bits, width};
use crate::ir::Op;

impl Graph {
    /// An operation with a constant on the right.
    pub fn with(&mut self, op: Op, a: Id, number: u64) -> Id {
        let b = self.number(number);
        self.binary(op, a, b)
    }

    /// A shift to the left, or to the right for a negative distance.
    pub fn shift(&mut self, a: Id, distance: i32) -> Id {
        let op = if distance < 0 { Op::Shr } else { Op::Shl };
        self.with(op, a, distance.unsigned_abs().into())
    }

    /// `count` bits, from bit `low` up.
    pub fn field(&mut self, a: Id, low: u32, count: u32) -> Id {
        let shifted = self.with(Op::Shr, a, low.into());
        self.with(Op::And, shifted, low_bits(count) & self.full)
    }

    /// The node, lowest bit and width of which a value is a field; at worst, of itself.
    pub fn as_field(&self, id: Id) -> (Id, u32, u32) {
        let inner = match self.with_constant(id, Op::And) {
            Some((inner, mask)) if mask & mask.wrapping_add(1) == 0 => inner,
            _ => id,
        };
        let (base, low) = self.with_constant(inner, Op::Shr).unwrap_or((inner, 0));
        let count = match self.with_constant(id, Op::And) {
            Some((_, mask)) if inner != id => width(mask),
            _ => width(self[id].ones),
        };
        (base, low as u32, count)
    }

    /// The opposite of a condition.
    pub fn not(&mut self, a: Id) -> Id {
        self.binary(Op::Xor, a, ONE)
    }

    /// Whether the exact result can lie outside a word.
    pub fn wraps(&self, op: Op, a: Id, b: Id) -> bool {
        let (x, y) = (&self[a], &self[b]);
        match op {
            Op::Add => x.max > self.full - y.max,
            Op::Sub => x.min < y.max,
            Op::Mul => x.max as u128 * y.max as u128 > self.full as u128,
            Op::Shl => u64::from(width(x.max)).saturating_add(y.max) > self.target.word.into(),
            _ => false,
        }
    }

    pub fn binary(&mut self, op: Op, a: Id, b: Id) -> Id {
        let simpler = match (self[a].node, self[b].node) {
            (Node::Const(x), Node::Const(y)) => return self.number(self.apply(op, x, y)),
            (_, Node::Const(number)) => self.by_constant(op, a, number),
            (Node::Const(_), _) if op.commutes() => return self.binary(op, b, a),
            _ if a > b && op.commutes() => return self.binary(op, b, a),
            _ => self.by_variable(op, a, b),
        };
        if let Some(simpler) = simpler {
            return simpler;
        }
        let (min, max, ones) = self.range(op, a, b);
        self.intern(Node::Binary(op, a, b), min, max, ones)
    }

    /// The least and greatest result, and the bits that can be set.
    fn range(&self, op: Op, a: Id, b: Id) -> (u64, u64, u64) {
        let (x, y, full) = (&self[a], &self[b], self.full);
        let wraps = self.wraps(op, a, b);
        let above = |zeros: u32| full & !low_bits(zeros);
        let truth = |always: bool, never: bool| (always as u64, !never as u64, 1);
        match op {
            Op::Shl => {
                let ones = if y.min == y.max { self.apply(op, x.ones, y.min) } else { full };
                if wraps {
                    (0, full, ones)
                } else {
                    (x.min << (y.min & 63), x.max << (y.max & 63), ones)
                }
            }
            Op::Add | Op::Sub | Op::Mul if wraps => (0, full, full),
            Op::Add if x.ones & y.ones == 0 => (x.min + y.min, x.max + y.max, x.ones | y.ones),
            Op::Add => (x.min + y.min, x.max + y.max, above((x.ones | y.ones).trailing_zeros())),
            Op::Sub => (x.min - y.max, x.max - y.min, full),
            Op::Mul => {
                let zeros = x.ones.trailing_zeros() + y.ones.trailing_zeros();
                (x.min * y.min, x.max * y.max, above(zeros))
            }
            Op::Div => (x.min / y.max.max(1), x.max / y.min.max(1), full),
            Op::Rem => (0, x.max.min(y.max.saturating_sub(1)), full),
            Op::And => (0, x.max.min(y.max), x.ones & y.ones),
            Op::Or => (x.min.max(y.min), x.max.saturating_add(y.max), x.ones | y.ones),
            Op::Xor => (0, x.max.saturating_add(y.max), x.ones | y.ones),
            Op::Shr => {
                let ones = if y.min == y.max { self.apply(op, x.ones, y.min) } else { full };
                (self.apply(op, x.min, y.max), self.apply(op, x.max, y.min), ones)
            }
            Op::Eq => truth(false, x.max < y.min || y.max < x.min),
            Op::Ne => truth(x.max < y.min || y.max < x.min, false),
            Op::Lt => truth(x.max < y.min, x.min >= y.max),
            Op::Le => truth(x.max <= y.min, x.min > y.max),
        }
    }

    /// A node that agrees with `id` in the bits of `mask`, with the parts outside it left out.
    fn within(&self, mut id: Id, mask: u64) -> Id {
        loop {
            id = match self[id].node {
                // Parts that overlap are one value, whose other fields are likely to be wanted too.
                Node::Binary(Op::Or | Op::Xor, a, b) if self[a].ones & self[b].ones != 0 => {
                    return id;
                }
                Node::Binary(Op::Or | Op::Xor, a, b) if self[b].ones & mask == 0 => a,
                Node::Binary(Op::Or | Op::Xor, a, b) if self[a].ones & mask == 0 => b,
                Node::Binary(Op::And, a, b) if self.constant(b).is_some_and(|m| mask & !m == 0) => {
                    a
                }
                _ => return id,
            };
        }
    }

    fn by_constant(&mut self, op: Op, a: Id, number: u64) -> Option<Id> {
        let Value { node, max, ones, .. } = self[a];
        let inner = match node {
            Node::Binary(op, x, y) => self.constant(y).map(|first| (op, x, first)),
            _ => None,
        };
        let word = u64::from(self.target.word);
        Some(match (op, inner) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr, _) if number == 0 => a,
            (Op::Shl | Op::Shr, _) if number >= word => ZERO,
            (Op::Mul, _) if number.is_power_of_two() => self.shift(a, number.ilog2() as i32),
            (Op::Div, _) if number.is_power_of_two() => self.shift(a, -(number.ilog2() as i32)),
            (Op::Rem, _) if max < number => a,
            (Op::Rem, _) if number.is_power_of_two() => self.with(Op::And, a, number - 1),
            (Op::Rem, _) if max / 2 < number => {
                let (fits, less) = (self.with(Op::Lt, a, number), self.with(Op::Sub, a, number));
                let reduced = self.select(fits, a, less);
                self.bound(reduced, 0, number - 1)
            }
            (Op::And, _) if ones & !number == 0 => a,
            (Op::And, _) if ones & number == 0 => ZERO,
            (Op::And | Op::Or | Op::Xor, Some((first_op, x, first))) if first_op == op => {
                self.with(op, x, self.apply(op, first, number))
            }
            (Op::And, Some((Op::Shr, x, count))) => {
                let part = self.within(x, number << count & self.full);
                if part == x {
                    return None;
                }
                let shifted = self.with(Op::Shr, part, count);
                self.with(Op::And, shifted, number)
            }
            (Op::And, _) => {
                let part = self.within(a, number);
                return (part != a).then(|| self.with(Op::And, part, number));
            }
            (Op::Shl, Some((Op::Shl, x, first))) | (Op::Shr, Some((Op::Shr, x, first))) => {
                self.with(op, x, first + number)
            }
            (Op::Shl, Some((Op::Shr, x, first))) if first == number => {
                self.with(Op::And, x, self.full & !low_bits(number as u32))
            }
            (Op::Shr, Some((Op::Shl, x, first))) => {
                let moved = self.shift(x, first as i32 - number as i32);
                self.with(Op::And, moved, self.full >> number)
            }
            // Left as it is, this is the target's own 32-bit arithmetic.
            (Op::Shr, Some((Op::And, _, 0xFFFF_FFFF))) => return None,
            (Op::Shr, Some((Op::And, x, mask))) => {
                let moved = self.with(Op::Shr, x, number);
                self.with(Op::And, moved, mask >> number)
            }
            (Op::Shr, _) => {
                let part = self.within(a, self.full << number & self.full);
                return (part != a).then(|| self.with(Op::Shr, part, number));
            }
            (Op::Add | Op::Sub, Some((first_op @ (Op::Add | Op::Sub), x, first))) => {
                let total = self.apply(op, self.apply(first_op, 0, first), number);
                if total > self.full / 2 {
                    self.with(Op::Sub, x, self.apply(Op::Sub, 0, total))
                } else {
                    self.with(Op::Add, x, total)
                }
            }
            (Op::Xor, _) if number == 1 => match node {
                Node::Binary(Op::Eq, x, y) => self.binary(Op::Ne, x, y),
                Node::Binary(Op::Ne, x, y) => self.binary(Op::Eq, x, y),
                Node::Binary(Op::Lt, x, y) => self.binary(Op::Le, y, x),
                Node::Binary(Op::Le, x, y) => self.binary(Op::Lt, y, x),
                _ => return None,
            },
            (Op::Eq | Op::Ne, _) if number & !ones != 0 => (op == Op::Ne) as Id,
            (Op::Eq | Op::Ne, _) if max == 1 => {
                if (op == Op::Eq) == (number == 1) {
                    a
                } else {
                    self.not(a)
                }
            }
            (Op::Eq | Op::Ne, _) if number == 0 => {
                let simpler = self.zero_with(a, 0);
                return (simpler != a).then(|| self.binary(op, simpler, ZERO));
            }
            (Op::Le, _) if number == 0 => self.binary(Op::Eq, a, ZERO),
            (Op::Lt, _) if number == 1 => self.binary(Op::Eq, a, ZERO),
            _ => return None,
        })
    }

    /// A value, no dearer, that is zero exactly when this one is.
    fn zero_with(&mut self, id: Id, depth: u32) -> Id {
        match self[id].node {
            _ if depth > 8 => id,
            Node::Count(a) => self.zero_with(a, depth + 1),
            Node::Binary(op @ (Op::Add | Op::Or), a, b) if !self.wraps(op, a, b) => {
                let (x, y) = (self.zero_with(a, depth + 1), self.zero_with(b, depth + 1));
                if (x, y) == (a, b) { id } else { self.binary(Op::Or, x, y) }
            }
            _ if self.for_speed() => match self.as_field(id) {
                (base, low @ 1.., count)
                    if depth > 0 || self.with_constant(id, Op::And).is_some() =>
                {
                    self.with(Op::And, base, low_bits(count) << low & self.full)
                }
                _ => id,
            },
            _ => id,
        }
    }

    fn by_variable(&mut self, op: Op, a: Id, b: Id) -> Option<Id> {
        Some(match (op, self[a].node, self[b].node) {
            (Op::And | Op::Or, ..) if a == b => a,
            (Op::Sub | Op::Xor | Op::Ne | Op::Lt, ..) if a == b => ZERO,
            (Op::Eq | Op::Le, ..) if a == b => ONE,
            (Op::Lt, ..) if a == ZERO => self.binary(Op::Ne, b, ZERO),
            (Op::Shl | Op::Shr, ..) if a == ZERO => ZERO,
            (Op::Sub, Node::Binary(Op::Add, x, y), _) if x == b || y == b => x ^ y ^ b,
            (Op::Xor, _, Node::Binary(Op::Xor, x, y)) if x == a || y == a => x ^ y ^ a,
            (Op::Or | Op::Xor, Node::Binary(Op::And, x, m), Node::Binary(Op::And, y, n))
                if x == y =>
            {
                let mask = self.binary(op, m, n);
                self.binary(Op::And, x, mask)
            }
            (Op::Or, Node::Binary(test @ Op::Ne, x, ZERO), Node::Binary(Op::Ne, y, ZERO))
            | (Op::And, Node::Binary(test @ Op::Eq, x, ZERO), Node::Binary(Op::Eq, y, ZERO)) => {
                let either = self.binary(Op::Or, x, y);
                self.binary(test, either, ZERO)
            }
            _ => return None,
        })
    }

    pub fn select(&mut self, condition: Id, a: Id, b: Id) -> Id {
        if condition == ONE || a == b {
            return a;
        }
        if condition == ZERO {
            return b;
        }
        let (x, y) = (self[a], self[b]);
        match (x.node, y.node) {
            (Node::Select(inner, a, _), _) if inner == condition => self.select(condition, a, b),
            (_, Node::Select(inner, _, b)) if inner == condition => self.select(condition, a, b),
            (Node::Binary(op @ (Op::Add | Op::Or | Op::Xor), p, q), _)
                if (p == b || q == b) && self.for_speed() =>
            {
                // Only the change is chosen, which leaves one chain of the operation.
                let change = self.select(condition, p ^ q ^ b, ZERO);
                let changed = self.binary(op, b, change);
                self.bound(changed, x.min.min(y.min), x.max.max(y.max))
            }
            (Node::Binary(Op::And, p, q), _)
                if (p == b || q == b) && x.max | y.max | self[p ^ q ^ b].max <= 1 =>
            {
                let excused = self.select(condition, p ^ q ^ b, ONE);
                self.binary(Op::And, b, excused)
            }
            _ if b == ZERO && x.max <= 1 => self.binary(Op::And, condition, a),
            _ if a == ONE && y.max <= 1 => self.binary(Op::Or, condition, b),
            _ if (a == ZERO && y.max <= 1) || (b == ONE && x.max <= 1) => {
                let opposite = self.not(condition);
                self.select(opposite, b, a)
            }
            _ => {
                let node = Node::Select(condition, a, b);
                self.intern(node, x.min.min(y.min), x.max.max(y.max), x.ones | y.ones)
            }
        }
    }

    /// The lesser of a value and a constant.
    pub fn at_most(&mut self, a: Id, limit: u64) -> Id {
        let (fits, most) = (self.with(Op::Le, a, limit), self.number(limit));
        let least = self.select(fits, a, most);
        self.bound(least, 0, limit)
    }

    pub fn opaque(&mut self, a: Id) -> Id {
        let Value { min, max, ones, .. } = self[a];
        self.intern(Node::Opaque(a), min, max, ones)
    }

    pub fn count(&mut self, a: Id) -> Id {
        match self[a] {
            Value { node: Node::Const(number), .. } => number.count_ones() as Id,
            Value { max: 1, .. } => a,
            Value { ones, .. } => self.intern(Node::Count(a), 0, ones.count_ones().into(), !0),
        }
    }

    pub fn parity(&mut self, a: Id) -> Id {
        match self[a] {
            Value { node: Node::Const(number), .. } => number.count_ones() as Id & 1,
            Value { max: 1, .. } => a,
            _ => self.intern(Node::Parity(a), 0, 1, 1),
        }
    }
}
