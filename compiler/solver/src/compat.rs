//! Whether the passwords of one scheme mean the same in another.

use pws_compiler::Scheme;
use pws_compiler::ir::{Failure, Role};
use pws_runtime::SiteKind;
use pws_runtime::schema::{Type, Value};
use pws_runtime::text::Reader;

use crate::claims::Premises;
use crate::meaning::{Comparison, Place, translate};
use crate::model::{self, Cells, Dead, Open};
use crate::symbolic::{Run, Term, Terms};
use crate::{Budget, Exhausted, Verdict};

/// A password of the old scheme that the new one treats differently.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breakage {
    /// Its symbols in the old scheme.
    pub symbols: Vec<u16>,
    /// The old key for which it breaks.
    pub key: Value,
    /// What it meant.
    pub before: Reading,
    /// What it means now.
    pub after: Reading,
    /// The fields that differ, if both are states.
    pub fields: Vec<String>,
}

/// What a scheme makes of a password.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    /// This state.
    State(Value),
    /// The `special` of this name.
    Special(String),
    /// Nothing, for this reason.
    Rejected(String),
}

/// Proves that every password that `old` accepts, with any key, gives the same state or special
/// in `new`. Fields match by name, and one that is new must come out as its default.
pub fn compat(old: &Scheme, new: &Scheme, budget: &mut Budget) -> Verdict<Breakage> {
    let (mut verdict, lengths) = (Verdict::Proved, model::lengths(old));
    for length in lengths.clone() {
        let parts = (lengths.end() - length + 1).min(4) as u64;
        let compare = |budget: &mut _| Pair::new(old, new)?.compare(length, budget);
        match budget.share(parts, compare).unwrap_or(Verdict::Unknown) {
            Verdict::Proved => {}
            Verdict::Unknown if budget.left() < 1 << 10 => return Verdict::Unknown,
            Verdict::Unknown => verdict = Verdict::Unknown,
            refuted => return refuted,
        }
        budget.spend(length as u64 * 64);
    }
    verdict
}

struct Pair<'a> {
    old: &'a Scheme,
    new: &'a Scheme,
    terms: Terms,
    key: Open,
    /// For each field of the new key, the old field that it is, if any.
    sources: Vec<Option<usize>>,
    new_key: Cells,
}

impl<'a> Pair<'a> {
    /// Gives both schemes the same key. It gives up on a key field whose type has changed.
    fn new(old: &'a Scheme, new: &'a Scheme) -> Result<Self, Exhausted> {
        let mut terms = Terms::new();
        let key = Open::new(&mut terms, &old.key, Dead::Free)?;
        let fields = Place::new(&key.ty, &key.cells).fields(&old.key, 0);
        let (mut sources, mut new_key) = (Vec::new(), Cells::new());
        for field in &new.key.fields {
            let source = fields.iter().position(|other| other.0.name == field.name);
            sources.push(source);
            let Some(place) = source.map(|at| fields[at].1) else {
                new_key.extend(model::constants(&mut terms, &field.ty, &field.initial()));
                continue;
            };
            let (cells, mut comparison) = (place.leaves().to_vec(), Comparison::new(&mut terms));
            let shape = |ty: &Type| ty.leaves().iter().map(|leaf| leaf.len).collect::<Vec<_>>();
            if shape(place.ty) != shape(&field.ty) {
                return Err(Exhausted);
            }
            comparison.values(place, Place::new(&field.ty, &cells), Term::TRUE);
            let fits = |(cells, leaf): (&Vec<Term>, pws_runtime::schema::Leaf)| {
                let (low, high) = leaf.ty.bounds();
                cells.iter().all(|&cell| {
                    low <= comparison.terms[cell].low && comparison.terms[cell].high <= high
                })
            };
            if !comparison.claims.is_empty() || !cells.iter().zip(field.ty.leaves()).all(fits) {
                return Err(Exhausted);
            }
            new_key.extend(cells);
        }
        Ok(Pair { old, new, terms, key, sources, new_key })
    }

    /// Decides the claim for the passwords of one length.
    fn compare(
        &mut self,
        length: usize,
        budget: &mut Budget,
    ) -> Result<Verdict<Breakage>, Exhausted> {
        let (old, new) = (self.old, self.new);
        let symbols = model::fill(&mut self.terms, old, &vec![None; length]);
        let before = model::decode(&mut self.terms, old, &symbols, &self.key.cells, true)?;
        let (readable, respelled) = self.respell(&symbols);
        let after = match readable {
            Term::FALSE => None,
            _ => Some(model::decode(&mut self.terms, new, &respelled, &self.new_key, true)?),
        };
        let witness = [symbols, self.key.cells.concat()].concat();
        let mut claims = vec![readable];
        if let Some(after) = &after {
            let state = |run: &Run, ty: &Type| {
                (0..ty.leaf_count()).map(|leaf| run.output(Role::State(leaf)).to_vec()).collect()
            };
            let types = [old, new].map(|scheme| Type::Struct(scheme.state.clone()));
            let cells = [state(&before, &types[0]), state(after, &types[1])];
            claims.extend(after.passes());
            claims.extend(
                differences(&mut self.terms, &types, &cells).into_iter().map(|claim| claim.0),
            );
        }
        let mut premises = Premises::default();
        for (name, reached) in specials(&mut self.terms, old, &before) {
            let twins = after
                .iter()
                .flat_map(|after| specials(&mut self.terms, new, after))
                .collect::<Vec<_>>();
            let twins = twins.into_iter().filter(|twin| twin.0 == name);
            let kept = twins.fold(Term::FALSE, |kept, twin| self.terms.or(kept, twin.1));
            let kept = self.terms.and(kept, readable);
            let claim =
                if kept == reached { Term::TRUE } else { self.terms.implies(reached, kept) };
            let verdict = premises.prove(&mut self.terms, claim, &witness, budget);
            if verdict != Verdict::Proved {
                return Ok(verdict.and_then(|outputs| self.breakage(length, outputs)));
            }
        }
        before.passes().for_each(|passes| premises.assume(&self.terms, passes));
        // Separators are no part of the programs, so if they differ, one password is tried as text.
        let mut verdict = Verdict::Proved;
        if !self.same_separators(length) {
            let any =
                |budget: &mut _| premises.prove(&mut self.terms, Term::FALSE, &witness, budget);
            verdict = match budget.share(4, any) {
                Verdict::Proved => return Ok(Verdict::Proved),
                Verdict::Refuted(outputs) => {
                    self.breakage(length, outputs).map_or(Verdict::Proved, Verdict::Refuted)
                }
                Verdict::Unknown => Verdict::Unknown,
            };
        }
        for claim in claims {
            if matches!(verdict, Verdict::Refuted(_)) {
                break;
            }
            let found =
                budget.share(2, |budget| premises.prove(&mut self.terms, claim, &witness, budget));
            match found.and_then(|outputs| self.breakage(length, outputs)) {
                Verdict::Proved => {}
                Verdict::Unknown if budget.left() < 1 << 10 => return Ok(Verdict::Unknown),
                other => verdict = other,
            }
        }
        Ok(verdict)
    }

    fn same_separators(&self, length: usize) -> bool {
        match (&self.old.text, &self.new.text) {
            (Some(old), Some(new)) => {
                old.suffix() == new.suffix()
                    && (0..length).all(|at| old.before(at) == new.before(at))
            }
            (old, new) => old.is_none() && new.is_none(),
        }
    }

    /// Whether the new scheme reads the spellings of the old symbols, and as which of its own.
    fn respell(&mut self, symbols: &[Term]) -> (Term, Vec<Term>) {
        let unreadable = (Term::FALSE, Vec::new());
        let (old, new) = match (&self.old.text, &self.new.text) {
            _ if !model::lengths(self.new).contains(&symbols.len())
                && !model::is_grid(self.new) =>
            {
                return unreadable;
            }
            (None, None) => return (Term::TRUE, symbols.to_vec()),
            (Some(old), Some(new)) if old.grid.is_some() == new.grid.is_some() => (old, new),
            _ => return unreadable,
        };
        let (mut readable, mut respelled) = (Term::TRUE, Vec::new());
        if old.grid.is_some() {
            respelled.resize(self.new.length.1 as usize, Term::FALSE);
            for (at, &cell) in symbols.iter().enumerate() {
                let alone: Vec<u16> =
                    (0..symbols.len()).map(|other| (other == at).into()).collect();
                match new
                    .read(&old.print(&alone))
                    .ok()
                    .and_then(|cells| cells.iter().position(|&set| set == 1))
                {
                    Some(to) => respelled[to] = cell,
                    None => readable = self.terms.select(cell, Term::FALSE, readable),
                }
            }
            return (readable, respelled);
        }
        let tables = new.tables();
        for (at, &symbol) in symbols.iter().enumerate() {
            let read = |(code, spelling): &(u32, String)| {
                let mut reader = Reader::new(&tables, spelling);
                (*code, reader.symbol(at, at).ok().filter(|_| reader.is_done()).map(u32::from))
            };
            let codes: Vec<_> = old.alphabet(at).symbols.iter().map(read).collect();
            let (known, code) = translate(&mut self.terms, symbol, codes.into_iter());
            readable = self.terms.and(readable, known);
            respelled.push(code);
        }
        (readable, respelled)
    }

    /// Runs a solution through both reference evaluators, as text, and gives the difference.
    fn breakage(&self, length: usize, outputs: Vec<u128>) -> Option<Breakage> {
        let (old, new) = (self.old, self.new);
        let symbols = model::symbols(&outputs[..length]);
        let key = self.key.take(&mut outputs.into_iter().skip(length));
        let Value::Items(given) = &key else { return None };
        let field = |(source, field): (&Option<usize>, &pws_runtime::schema::Field)| {
            source.map_or_else(|| field.initial(), |at| given[at].clone())
        };
        let new_key = Value::Items(self.sources.iter().zip(&new.key.fields).map(field).collect());
        let read = match (&old.text, &new.text) {
            (Some(old), Some(new)) => {
                new.read(&old.print(&symbols)).map_err(|error| error.to_string())
            }
            (None, None) if model::lengths(new).contains(&length) => Ok(symbols.clone()),
            (None, None) => Err(format!("it does not take a block of {length} bytes")),
            _ => Err("one scheme has passwords, and the other save blocks".to_owned()),
        };
        let before = reading(old, &symbols, &key);
        let after = read.map_or_else(Reading::Rejected, |symbols| reading(new, &symbols, &new_key));
        let mut fields = Vec::new();
        let same = match (&before, &after) {
            (Reading::Rejected(_), _) => true,
            (Reading::State(a), Reading::State(b)) => {
                let (mut terms, types) =
                    (Terms::new(), [old, new].map(|scheme| Type::Struct(scheme.state.clone())));
                let cells = [(&types[0], a), (&types[1], b)]
                    .map(|(ty, value)| model::constants(&mut terms, ty, value));
                fields.extend(
                    differences(&mut terms, &types, &cells).into_iter().map(|claim| claim.1),
                );
                fields.dedup();
                fields.is_empty()
            }
            (a, b) => a == b,
        };
        (!same).then_some(Breakage { symbols, key, before, after, fields })
    }
}

/// The conditions for an old and a new state to mean the same, less those that plainly hold.
fn differences(terms: &mut Terms, types: &[Type; 2], cells: &[Cells; 2]) -> Vec<(Term, String)> {
    let mut comparison = Comparison::new(terms);
    comparison.values(
        Place::new(&types[0], &cells[0]),
        Place::new(&types[1], &cells[1]),
        Term::TRUE,
    );
    comparison.claims
}

/// The name of each special, and when the decoder stops there.
fn specials<'a>(terms: &mut Terms, scheme: &'a Scheme, run: &Run) -> Vec<(&'a str, Term)> {
    let is_special = |site| scheme.site(site).kind == SiteKind::Special;
    let end =
        run.guards.iter().rposition(|guard| is_special(guard.site)).map_or(0, |last| last + 1);
    let (mut running, mut specials) = (Term::TRUE, Vec::new());
    for guard in &run.guards[..end] {
        if is_special(guard.site) {
            let stops = terms.not(guard.passes);
            specials.push((&*scheme.site(guard.site).message, terms.and(running, stops)));
        }
        running = terms.and(running, guard.passes);
    }
    specials
}

fn reading(scheme: &Scheme, symbols: &[u16], key: &Value) -> Reading {
    let special = |failure: Failure| scheme.site(failure.site).kind == SiteKind::Special;
    match scheme.decode(symbols, key) {
        Ok(outcome) => Reading::State(outcome.data.state),
        Err(failure) if special(failure) => Reading::Special(scheme.describe(failure)),
        Err(failure) => Reading::Rejected(scheme.describe(failure)),
    }
}
