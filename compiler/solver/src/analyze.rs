//! The figures that describe a scheme.

use num_bigint::BigUint;
use pws_compiler::Scheme;
use pws_runtime::schema::Value;

use crate::model::{self, Dead, Valid};
use crate::prove::Encoder;
use crate::symbolic::Terms;
use crate::typos::{self, Typos};
use crate::{Budget, Count, Search};

/// How many states and passwords a scheme has for one key.
#[derive(Clone, Debug, PartialEq)]
pub struct Census {
    /// The states that have a password.
    pub states: Count,
    /// The passwords that encoding can print.
    pub passwords: Count,
    /// The passwords that decode to a state, which include aliases but not specials.
    pub accepted: Count,
    /// The strings of symbols that have a password's length.
    pub strings: BigUint,
}

/// Counts a scheme's states and passwords.
pub fn census(scheme: &Scheme, key: &Value, budget: &mut Budget) -> Census {
    let mut terms = Terms::new();
    let cells = model::key(&mut terms, scheme, key);
    let (mut states, mut passwords) = (Count::Unknown, Count::Unknown);
    if let Ok(mut encoder) = Encoder::new(terms, scheme, cells, Dead::Pinned) {
        let (passes, blocks) =
            (encoder.run.passes().collect::<Vec<_>>(), [&encoder.state, &encoder.salt]);
        passwords =
            budget.share(2, |budget| model::count_values(&encoder.terms, &blocks, &passes, budget));
        states = match scheme.salt.fields[..] {
            [] => passwords.clone(),
            _ => budget.share(2, |budget| match encoder.encodable(true, budget) {
                Ok(needs) => model::count_values(&encoder.terms, &[&encoder.state], &needs, budget),
                Err(_) => Count::Unknown,
            }),
        };
    }
    let accepted = if model::has_aliases(scheme) {
        model::lengths(scheme).fold(Count::from(0), |sum, length| {
            let pattern = &vec![None; length];
            let search = Search { scheme, key, pattern, valid: Valid::Accepted };
            if sum == Count::Unknown { sum } else { sum + search.count(budget) }
        })
    } else {
        passwords.clone()
    };
    Census { states, passwords, accepted, strings: strings(scheme) }
}

/// The number of strings of every allowed length. Each round of alphabets multiplies those of
/// the round before, so they are summed as geometric series.
fn strings(scheme: &Scheme) -> BigUint {
    let sizes: Vec<_> =
        (0..model::period(scheme)).map(|at| model::alphabet(scheme, at).symbols.len()).collect();
    let product = |count: usize| sizes[..count].iter().product::<BigUint>();
    let (round, lengths) = (product(sizes.len()), model::lengths(scheme));
    let series = |first: usize| {
        let terms = ((lengths.end() - first) / sizes.len() + 1) as u32;
        let sum = if round.bits() == 1 {
            terms.into()
        } else {
            (round.pow(terms) - 1u8) / (&round - 1u8)
        };
        product(first % sizes.len()) * round.pow((first / sizes.len()) as u32) * sum
    };
    lengths.clone().take(sizes.len()).map(series).sum()
}

/// Everything that `analyze` reports.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    /// The counts.
    pub census: Census,
    /// One symbol replaced by another.
    pub wrong_symbols: Typos,
    /// Two different neighbours exchanged.
    pub swaps: Typos,
}

/// Counts a scheme's states and passwords, and the typos that it does not notice.
pub fn analyze(scheme: &Scheme, key: &Value, budget: &mut Budget) -> Analysis {
    let census = budget.at_most(budget.left() / 4 * 3, |budget| census(scheme, key, budget));
    let [wrong_symbols, swaps] =
        budget.share(3, |budget| typos::measure(scheme, key, &census.passwords, budget));
    Analysis { census, wrong_symbols, swaps }
}
