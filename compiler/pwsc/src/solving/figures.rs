//! The solver's figures in words.

use pws_solver::{BigUint, Count, Estimate, Rate, log2};

/// How far a figure can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    Proved,
    Estimated,
    Unknown,
}

impl Trust {
    pub fn name(self) -> &'static str {
        match self {
            Trust::Proved => "proved",
            Trust::Estimated => "estimated",
            Trust::Unknown => "unknown",
        }
    }
}

impl From<&Count> for Trust {
    fn from(count: &Count) -> Trust {
        match count {
            Count::Proved(_) => Trust::Proved,
            Count::Estimated(_) => Trust::Estimated,
            Count::Unknown => Trust::Unknown,
        }
    }
}

impl From<&Rate> for Trust {
    fn from(rate: &Rate) -> Trust {
        match rate {
            Rate::Proved { .. } => Trust::Proved,
            Rate::Estimated(_) => Trust::Estimated,
            Rate::Unknown => Trust::Unknown,
        }
    }
}

/// A whole number with its thousands marked, or as a power of two if it is very long.
pub fn exact(number: &BigUint) -> String {
    if number.bits() > 256 {
        return format!("2^{:.2}", log2(number));
    }
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// The number that has this base-two logarithm, to three or four figures.
pub fn rough(bits: f64) -> String {
    match bits.exp2() {
        number @ ..1000.0 => significant(number),
        number @ ..1e9 => exact(&BigUint::from(number.round() as u64)),
        number @ ..1e300 => format!("{number:.2e}"),
        _ => format!("2^{bits:.2}"),
    }
}

/// A number below a thousand to three figures, without trailing zeros.
fn significant(number: f64) -> String {
    let places = if number == 0.0 { 0.0 } else { 2.0 - number.log10().floor() };
    let text = format!("{number:.*}", places.max(0.0) as usize);
    if text.contains('.') {
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    } else {
        text
    }
}

/// A count, and how far it can be trusted.
pub fn count(count: &Count) -> String {
    match count {
        Count::Proved(number) => format!("{} (proved)", exact(number)),
        Count::Estimated(Estimate { value, low, high }) => {
            let [value, low, high] = [value, low, high].map(|number| rough(log2(number)));
            format!("about {value} (estimated; 95% interval {low} to {high})")
        }
        Count::Unknown => "unknown".to_owned(),
    }
}

/// A rate as a number from zero to one.
pub fn share(rate: &Rate) -> Option<f64> {
    match rate {
        Rate::Proved { unnoticed, .. } if unnoticed.bits() == 0 => Some(0.0),
        Rate::Proved { unnoticed, all } => Some((log2(unnoticed) - log2(all)).exp2()),
        Rate::Estimated(estimate) => Some(estimate.value),
        Rate::Unknown => None,
    }
}

/// A rate of unnoticed typos, and how far it can be trusted.
pub fn rate(rate: &Rate) -> String {
    let percent = |share: f64| format!("{}%", significant(share * 100.0));
    match (rate, share(rate)) {
        (Rate::Estimated(Estimate { value, low, high }), _) => {
            let [value, low, high] = [*value, *low, *high].map(percent);
            format!("{value} accepted (estimated; 95% interval {low} to {high})")
        }
        (_, Some(0.0)) => "none accepted (proved)".to_owned(),
        (_, Some(share)) => format!("{} accepted (proved)", percent(share)),
        (_, None) => "unknown".to_owned(),
    }
}
