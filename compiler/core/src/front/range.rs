//! Intervals of exact integers. They prove that values fit, and never decide a width.

use std::fmt;

use ethnum::I256;
use pws_runtime::schema::Type;

use super::value::Num;

/// An exact integer.
pub type Int = I256;

/// Bounds up to this size are exact; one beyond it stands for "no bound".
const EXACT: Int = Int::from_words(1 << 72, 0);
const UNBOUNDED: Int = Int::from_words(1 << 120, 0);

/// The integers from `lo` to `hi`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub lo: Int,
    pub hi: Int,
}

/// Two to the power `bits`.
pub fn power(bits: u32) -> Int {
    Int::ONE << bits.min(248)
}

/// The least `k` for which `number` is within `-2^k..2^k`.
pub fn magnitude(number: Int) -> u32 {
    256 - if number < 0 { !number } else { number }.leading_zeros()
}

impl Range {
    pub fn new(lo: impl Into<Int>, hi: impl Into<Int>) -> Range {
        let (lo, hi) = (lo.into(), hi.into());
        Range {
            lo: if lo < -EXACT { -UNBOUNDED } else { lo.min(EXACT) },
            hi: if hi > EXACT { UNBOUNDED } else { hi.max(-EXACT) },
        }
    }

    /// The values of a scalar type, or of an aggregate's own number.
    pub fn of(ty: &Type) -> Range {
        let (min, max) = ty.bounds();
        let bias = if let Type::Int(int) = ty { Int::from(int.bias) } else { Int::ZERO };
        Range::new(Int::from(min) - bias, Int::from(max) - bias)
    }

    /// The type with exactly these values, if there is one.
    pub fn to_type(self) -> Option<Type> {
        let bias = u64::try_from(-self.lo.min(Int::ZERO)).ok()?;
        let held = |value: Int| u128::try_from(value + Int::from(bias)).ok();
        let (min, max) = (held(self.lo)?, held(self.hi)?);
        (bias == 0 || i128::try_from(max).is_ok()).then_some(Type::Int(pws_runtime::schema::Int {
            min,
            max,
            bias,
        }))
    }

    /// How many values there are.
    pub fn size(self) -> Num {
        Num::of(self.hi - self.lo + 1)
    }

    pub fn single(self) -> Option<Int> {
        (self.lo == self.hi).then_some(self.lo)
    }

    pub fn within(self, outer: Range) -> bool {
        outer.lo <= self.lo && self.hi <= outer.hi
    }

    /// Whether every value is a `u128`, so that the IR's wrapping arithmetic holds it exactly.
    pub fn is_unsigned(self) -> bool {
        self.within(Range::new(0, u128::MAX))
    }

    pub fn join(self, other: Range) -> Range {
        Range { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi) }
    }

    pub fn meet(self, other: Range) -> Option<Range> {
        let (lo, hi) = (self.lo.max(other.lo), self.hi.min(other.hi));
        (lo <= hi).then_some(Range { lo, hi })
    }

    pub fn at_least(lo: Int) -> Range {
        Range::new(lo, UNBOUNDED)
    }

    pub fn at_most(hi: Int) -> Range {
        Range::new(-UNBOUNDED, hi)
    }

    pub fn add(self, other: Range) -> Range {
        Range::new(self.lo + other.lo, self.hi + other.hi)
    }

    pub fn sub(self, other: Range) -> Range {
        Range::new(self.lo - other.hi, self.hi - other.lo)
    }

    pub fn mul(self, other: Range) -> Range {
        self.corners(other, Int::saturating_mul)
    }

    /// Rounds down. The divisor is positive.
    pub fn div(self, divisor: Range) -> Range {
        self.corners(divisor, Int::div_euclid)
    }

    fn corners(self, other: Range, apply: fn(Int, Int) -> Int) -> Range {
        let ends = [self.lo, self.hi].map(|a| [other.lo, other.hi].map(|b| apply(a, b)));
        let [[a, b], [c, d]] = ends;
        Range::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    /// The divisor is positive.
    pub fn rem(self, divisor: Range) -> Range {
        match divisor.single() {
            Some(m) if self.hi < EXACT && self.div(divisor).single().is_some() => {
                Range::new(self.lo.rem_euclid(m), self.hi.rem_euclid(m))
            }
            _ if self.lo >= 0 => Range::new(0, self.hi.min(divisor.hi - 1)),
            _ => Range::new(0, divisor.hi - 1),
        }
    }

    pub fn and(self, other: Range) -> Range {
        match (self.lo >= 0, other.lo >= 0) {
            (true, true) => Range::new(0, self.hi.min(other.hi)),
            (true, false) => Range::new(0, self.hi),
            (false, true) => Range::new(0, other.hi),
            (false, false) => self.or(other),
        }
    }

    /// Also bounds an exclusive or.
    pub fn or(self, other: Range) -> Range {
        let both = self.join(other);
        let limit = power(magnitude(both.lo).max(magnitude(both.hi)));
        match both.lo >= 0 {
            true => Range::new(0, (limit - 1).min(self.hi + other.hi)),
            false => Range::new(-limit, limit - 1),
        }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.single() {
            Some(value) => write!(f, "{value}"),
            None if self.lo < -EXACT || self.hi > EXACT => f.write_str("over 200 bits wide"),
            None => write!(f, "{} to {}", self.lo, self.hi),
        }
    }
}
