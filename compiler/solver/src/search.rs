//! Valid passwords that match a pattern.

use std::ops::ControlFlow;

use pws_compiler::Scheme;
use pws_runtime::schema::Value;

use crate::engine::{self, Portfolio, Tour};
use crate::model::{self, Printing, Valid};
use crate::symbolic::{Problem, Term, Terms};
use crate::{Budget, Count, Exhausted};

/// The most bits of blanks for which trying them all is surely quick.
const FEW: u64 = 24;

/// A question about the passwords that match a pattern. A condition on the state is put to the
/// compiler instead, as one more `require`.
#[derive(Clone, Copy, Debug)]
pub struct Search<'a> {
    /// The scheme.
    pub scheme: &'a Scheme,
    /// A value of its key's type.
    pub key: &'a Value,
    /// A symbol of its position's alphabet, or `None` for any. The length is one that the
    /// scheme allows.
    pub pattern: &'a [Option<u16>],
    /// Which passwords are wanted.
    pub valid: Valid,
}

/// Some of the passwords that were asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matches {
    /// Their symbols, in order.
    pub passwords: Vec<Vec<u16>>,
    /// Whether it is proved that there are no others.
    pub complete: bool,
}

impl Search<'_> {
    /// The positions that are left open.
    pub(crate) fn blanks(&self) -> Vec<usize> {
        (0..self.pattern.len()).filter(|&at| self.pattern[at].is_none()).collect()
    }

    /// The pattern with its blanks filled in.
    pub(crate) fn filled(&self, blanks: &[u128]) -> Vec<u16> {
        let mut blanks = blanks.iter().map(|&symbol| symbol as u16);
        self.pattern.iter().filter_map(|given| given.or_else(|| blanks.next())).collect()
    }

    fn at_blanks(&self, symbols: &[Term]) -> Vec<Term> {
        self.blanks().into_iter().map(|at| symbols[at]).collect()
    }

    /// The question as one about the blanks, which the decoder must accept.
    pub(crate) fn decoding(&self) -> Result<Problem, Exhausted> {
        let mut terms = Terms::new();
        let key = model::key(&mut terms, self.scheme, self.key);
        let symbols = model::fill(&mut terms, self.scheme, self.pattern);
        let conditions = model::validity(&mut terms, self.scheme, &symbols, &key, self.valid)?;
        Ok(terms.problem(&[], &conditions, &self.at_blanks(&symbols)))
    }

    /// The question as one about states and salts, whose passwords must match. Checksums and
    /// scrambling then cost nothing where the pattern is blank.
    fn encoding(&self) -> Result<Problem, Exhausted> {
        let mut printing = Printing::new(self.scheme, self.key)?;
        printing.require(printing.length, self.pattern.len() as u128);
        for (at, given) in self.pattern.iter().enumerate() {
            given.inspect(|&symbol| printing.require(printing.symbols[at], symbol.into()));
        }
        Ok(printing.problem(&self.at_blanks(&printing.symbols)))
    }

    /// Each way to pose the question. The outputs are the symbols in the blanks.
    fn problems(&self) -> Vec<Problem> {
        let decoding = self.decoding();
        let printed = self.valid == Valid::Printed || !model::has_aliases(self.scheme);
        let easy = decoding.as_ref().is_ok_and(|problem| problem.size().bits() <= FEW + 1);
        let encoding = (printed && !easy && self.scheme.text.is_some()).then(|| self.encoding());
        let untangled =
            decoding.iter().filter(|_| self.scheme.text.is_some()).find_map(Problem::untangled);
        untangled.into_iter().chain(decoding).chain(encoding.into_iter().flatten()).collect()
    }

    /// How many passwords match.
    pub fn count(&self, budget: &mut Budget) -> Count {
        engine::count(&self.problems(), budget)
    }

    /// Up to `limit` passwords that match. They are the same on every run.
    pub fn some(&self, limit: usize, budget: &mut Budget) -> Matches {
        let found = engine::list(&self.problems(), limit.max(1), budget);
        let passwords =
            found.outputs.iter().take(limit).map(|blanks| self.filled(blanks)).collect();
        Matches { passwords, complete: found.complete && found.outputs.len() <= limit }
    }

    /// Gives every password that matches to `take`, once each and in bounded memory, and returns
    /// whether it got to the end. The budget limits only the work between results.
    pub fn each(
        &self,
        budget: &mut Budget,
        take: &mut dyn FnMut(&[u16]) -> ControlFlow<()>,
    ) -> bool {
        self.tour(Tour::Streamed, budget, take)
    }

    pub(crate) fn tour(
        &self,
        tour: Tour,
        budget: &mut Budget,
        mut take: impl FnMut(&[u16]) -> ControlFlow<()>,
    ) -> bool {
        let problems = self.problems();
        let settle = |budget: &mut _| Portfolio::new(&problems).settle(budget);
        let Some(space) = budget.share(2, settle) else { return false };
        let blanks = self.blanks();
        let mut password = self.filled(&vec![0; blanks.len()]);
        let gather = |(count, symbols): &mut (usize, Vec<u16>), outputs: &[u128]| {
            *count += 1;
            symbols.extend(outputs.iter().map(|&symbol| symbol as u16));
        };
        let deliver = |(count, symbols): (usize, Vec<u16>)| {
            (0..count).try_for_each(|row| {
                let found = &symbols[row * blanks.len()..];
                blanks.iter().zip(found).for_each(|(&at, &symbol)| password[at] = symbol);
                take(&password)
            })
        };
        space.tour(tour, budget, gather, deliver).complete
    }
}
