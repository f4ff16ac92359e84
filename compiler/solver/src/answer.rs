//! Answers, each of which says how far it can be trusted.

use std::ops::{Add, Mul};

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

/// Whether a claim holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict<T> {
    /// It holds in every case.
    Proved,
    /// It fails in this case.
    Refuted(T),
    /// The budget ran out.
    Unknown,
}

impl<T> Verdict<T> {
    /// Turns a counterexample into another kind, or the verdict into "unknown" where that fails.
    pub(crate) fn and_then<U>(self, confirm: impl FnOnce(T) -> Option<U>) -> Verdict<U> {
        match self {
            Verdict::Proved => Verdict::Proved,
            Verdict::Refuted(case) => confirm(case).map_or(Verdict::Unknown, Verdict::Refuted),
            Verdict::Unknown => Verdict::Unknown,
        }
    }
}

/// How many things there are.
#[derive(Clone, Debug, PartialEq)]
pub enum Count {
    /// Exactly so many.
    Proved(BigUint),
    /// From a sample.
    Estimated(Estimate<BigUint>),
    /// The budget ran out.
    Unknown,
}

/// A figure from a sample, with a 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate<T> {
    /// The likeliest value.
    pub value: T,
    /// The interval's lower end.
    pub low: T,
    /// The interval's upper end.
    pub high: T,
}

/// The standard deviations on either side of a 95% interval.
pub(crate) const DEVIATIONS: f64 = 1.96;

impl Estimate<f64> {
    /// The share of hits in independent trials, with Wilson's interval.
    pub(crate) fn of_trials(hits: f64, trials: f64) -> Estimate<f64> {
        let (value, weight) = (hits / trials, DEVIATIONS.powi(2) / trials);
        let middle = value + weight / 2.0;
        let spread = (weight * value * (1.0 - value) + weight.powi(2) / 4.0).sqrt();
        let end = |sign: f64| ((middle + sign * spread) / (1.0 + weight)).clamp(0.0, 1.0);
        Estimate { value, low: end(-1.0).min(value), high: end(1.0).max(value) }
    }

    /// This share of a whole.
    pub(crate) fn of(self, whole: &BigUint) -> Estimate<BigUint> {
        let part = |share: f64| (whole * (share * 2f64.powi(64)) as u128) >> 64;
        Estimate { value: part(self.value), low: part(self.low), high: part(self.high) + 1u8 }
    }
}

impl Count {
    /// The number, exact or estimated.
    pub fn value(&self) -> Option<&BigUint> {
        match self {
            Count::Proved(value) | Count::Estimated(Estimate { value, .. }) => Some(value),
            Count::Unknown => None,
        }
    }

    /// The number, if it is exact.
    pub fn proved(&self) -> Option<&BigUint> {
        if let Count::Proved(value) = self { Some(value) } else { None }
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.proved().is_some_and(BigUint::is_zero)
    }

    /// Joins two counts by an operation that rises with both.
    fn join(self, other: Count, op: fn(BigUint, BigUint) -> BigUint) -> Count {
        let ends = |count| match count {
            Count::Proved(value) => {
                Some(Estimate { low: value.clone(), high: value.clone(), value })
            }
            Count::Estimated(estimate) => Some(estimate),
            Count::Unknown => None,
        };
        match (self, other) {
            (Count::Proved(a), Count::Proved(b)) => Count::Proved(op(a, b)),
            (a, b) => ends(a).zip(ends(b)).map_or(Count::Unknown, |(a, b)| {
                let (value, low) = (op(a.value, b.value), op(a.low, b.low));
                Count::Estimated(Estimate { value, low, high: op(a.high, b.high) })
            }),
        }
    }
}

impl From<u64> for Count {
    fn from(number: u64) -> Count {
        Count::Proved(number.into())
    }
}

impl Add for Count {
    type Output = Count;

    fn add(self, other: Count) -> Count {
        self.join(other, BigUint::add)
    }
}

impl Mul for Count {
    type Output = Count;

    fn mul(self, other: Count) -> Count {
        if self.is_zero() || other.is_zero() { 0.into() } else { self.join(other, BigUint::mul) }
    }
}

/// The base-two logarithm of a number of any size.
pub fn log2(number: &BigUint) -> f64 {
    let dropped = number.bits().saturating_sub(64);
    (number >> dropped).to_f64().map_or(f64::INFINITY, f64::log2) + dropped as f64
}

/// Text for a message, cut short if it is as long as a save block.
pub fn abridge(text: impl std::fmt::Display) -> String {
    const LONGEST: usize = 1000;
    let text = text.to_string();
    text.char_indices()
        .nth(LONGEST)
        .map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}
