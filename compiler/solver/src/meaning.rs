//! When a value of one type means the same as a value of another: fields, variants and flags
//! match by name, symbols by spelling, and integers by value.

use pws_compiler::ir::{Op, Table};
use pws_runtime::schema::{Field, Struct, Type};

use crate::model::{self, Cells};
use crate::symbolic::{Term, Terms};

/// Where a value lies.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub ty: &'a Type,
    cells: &'a Cells,
    leaf: usize,
    index: usize,
}

impl<'a> Place<'a> {
    pub fn new(ty: &'a Type, cells: &'a Cells) -> Self {
        Place { ty, cells, leaf: 0, index: 0 }
    }

    fn cell(self) -> Term {
        self.cells[self.leaf][self.index]
    }

    fn inner(self, ty: &'a Type, skipped: usize) -> Self {
        Place { ty, leaf: self.leaf + skipped, ..self }
    }

    /// The fields of a record whose leaves start after `skipped` others.
    pub fn fields(self, record: &'a Struct, skipped: usize) -> Vec<(&'a Field, Place<'a>)> {
        let place = |skipped: &mut usize, field: &'a Field| {
            let place = self.inner(&field.ty, *skipped);
            *skipped += field.ty.leaf_count();
            Some((field, place))
        };
        record.fields.iter().scan(skipped, place).collect()
    }

    /// The cells of a value that is in no sequence.
    pub fn leaves(self) -> &'a [Vec<Term>] {
        &self.cells[self.leaf..][..self.ty.leaf_count()]
    }
}

/// Gathers the conditions under which old values mean the same as new ones.
pub struct Comparison<'a> {
    pub terms: &'a mut Terms,
    /// Each condition, with the name of the outermost field that it is about.
    pub claims: Vec<(Term, String)>,
    subject: Option<String>,
}

impl<'a> Comparison<'a> {
    pub fn new(terms: &'a mut Terms) -> Self {
        Comparison { terms, claims: Vec::new(), subject: None }
    }

    fn claim(&mut self, live: Term, holds: Term) {
        let claim = self.terms.implies(live, holds);
        if claim != Term::TRUE {
            self.claims.push((claim, self.subject.clone().unwrap_or_default()));
        }
    }

    fn equal(&mut self, live: Term, a: Term, b: Term) {
        let equal = self.terms.equal(a, b);
        self.claim(live, equal);
    }

    /// Compares two values, wherever `live` holds.
    pub fn values(&mut self, old: Place, new: Place, live: Term) {
        match (old.ty, new.ty) {
            _ if live == Term::FALSE => {}
            (Type::Struct(a), Type::Struct(b)) => {
                self.records(&old.fields(a, 0), &new.fields(b, 0), live)
            }
            (Type::Bool, Type::Bool) => self.equal(live, old.cell(), new.cell()),
            (Type::Int(a), Type::Int(b)) => {
                let shared = a.bias.min(b.bias);
                let left = self.terms.with(Op::Add, old.cell(), (b.bias - shared).into());
                let right = self.terms.with(Op::Add, new.cell(), (a.bias - shared).into());
                self.equal(live, left, right);
            }
            (Type::Flags(a), Type::Flags(b)) => {
                for name in a.flags.iter().chain(&b.flags).map(|flag| &flag.0) {
                    let [before, after] = [(a, old), (b, new)].map(|(set, place)| {
                        let at = set.flags.iter().position(|flag| flag.0 == *name).unwrap_or(128);
                        let shifted = self.terms.with(Op::Shr, place.cell(), at as u128);
                        self.terms.with(Op::And, shifted, 1)
                    });
                    self.equal(live, before, after);
                }
            }
            (Type::Symbol(a), Type::Symbol(b)) => {
                let codes = a.symbols.iter().map(|(code, spelling)| (*code, b.code(spelling)));
                let (known, code) = translate(self.terms, old.cell(), codes);
                self.claim(live, known);
                self.equal(live, code, new.cell());
            }
            (Type::Enum(a), Type::Enum(b)) => {
                let twin =
                    |name: &str| b.variants.iter().position(|variant| variant.name() == name);
                let codes = a.variants.iter().map(|variant| {
                    (variant.code, twin(variant.name()).map(|at| b.variants[at].code))
                });
                let (known, code) = translate(self.terms, old.cell(), codes);
                self.claim(live, known);
                self.equal(live, code, new.cell());
                let loaded = !old.ty.is_scalar() || !new.ty.is_scalar();
                for (at, variant) in a.variants.iter().enumerate().filter(|_| loaded) {
                    let Some(other) = twin(variant.name()) else { continue };
                    let chosen = self.terms.is(old.cell(), variant.code.into());
                    let live = self.terms.and(live, chosen);
                    let before = old.fields(&variant.payload, a.first_leaf(at));
                    self.records(
                        &before,
                        &new.fields(&b.variants[other].payload, b.first_leaf(other)),
                        live,
                    );
                }
            }
            (Type::Optional(a), Type::Optional(b)) => {
                self.equal(live, old.cell(), new.cell());
                let live = self.terms.and(live, old.cell());
                self.values(old.inner(a, 1), new.inner(b, 1), live);
            }
            (Type::Optional(a), _) => {
                self.claim(live, old.cell());
                self.values(old.inner(a, 1), new, live);
            }
            (_, Type::Optional(b)) => {
                self.claim(live, new.cell());
                self.values(old, new.inner(b, 1), live);
            }
            _ => self.sequences(old, new, live),
        }
    }

    fn sequences(&mut self, old: Place, new: Place, live: Term) {
        let (Some(a), Some(b)) = (old.ty.elements(), new.ty.elements()) else {
            return self.claim(live, Term::FALSE);
        };
        let listed = |place: Place| matches!(place.ty, Type::List { .. });
        let [before, after] = [(old, a.1), (new, b.1)].map(|(place, room)| {
            if listed(place) { place.cell() } else { self.terms.constant(room.into()) }
        });
        self.equal(live, before, after);
        for at in 0..a.1.min(b.1) {
            let held = self.terms.exceeds(before, at.into());
            let live = self.terms.and(live, held);
            let (first, second) =
                (old.inner(a.0, listed(old).into()), new.inner(b.0, listed(new).into()));
            let index = |place: Place, room: u32| place.index * room as usize + at as usize;
            self.values(
                Place { index: index(old, a.1), ..first },
                Place { index: index(new, b.1), ..second },
                live,
            );
        }
    }

    /// A field that is gone has lost its meaning, and one that is new must take its default.
    fn records(&mut self, old: &[(&Field, Place)], new: &[(&Field, Place)], live: Term) {
        let outermost = self.subject.is_none();
        let added =
            new.iter().filter(|(field, _)| old.iter().all(|other| other.0.name != field.name));
        for (at, &(field, place)) in old.iter().chain(added).enumerate() {
            if outermost {
                self.subject = Some(field.name.clone());
            }
            match new.iter().find(|other| other.0.name == field.name) {
                None => self.claim(live, Term::FALSE),
                Some(twin) if at < old.len() => self.values(place, twin.1, live),
                Some(_) => {
                    let default = model::constants(self.terms, &field.ty, &field.initial());
                    self.values(Place::new(&field.ty, &default), place, live);
                }
            }
        }
    }
}

/// Whether a code has a counterpart, and which. Every code that the term can hold is listed.
pub fn translate(
    terms: &mut Terms,
    code: Term,
    pairs: impl Iterator<Item = (u32, Option<u32>)> + Clone,
) -> (Term, Term) {
    if pairs.clone().all(|(from, to)| to == Some(from)) {
        return (Term::TRUE, code);
    }
    let size = pairs.clone().map(|pair| pair.0 as usize + 1).max().unwrap_or(0);
    if size > 1 << 16 {
        return pairs.fold((Term::FALSE, Term::FALSE), |(known, rest), (from, to)| {
            let Some(to) = to else { return (known, rest) };
            let (here, to) = (terms.is(code, from.into()), terms.constant(to.into()));
            (terms.or(known, here), terms.select(here, to, rest))
        });
    }
    let (mut known, mut codes) = (vec![1; size], (0..size as u128).collect::<Vec<_>>());
    for (from, to) in pairs {
        known[from as usize] = to.is_some().into();
        codes[from as usize] = to.unwrap_or(from).into();
    }
    let moved = (0..).zip(&codes).any(|(from, &to)| from != to);
    (
        terms.lookup(&Table::new(known), code),
        if moved { terms.lookup(&Table::new(codes), code) } else { code },
    )
}
