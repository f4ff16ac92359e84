//! The bookkeeping that makes a scheme reversible: every bit is consumed exactly once, and no
//! statement reads what it changes.

use std::rc::Rc;

use pws_grammar::Span;
use pws_grammar::ast::Name;
use pws_runtime::schema::Type;

use super::footprint::{Footprint, VariableId, size};
use super::guard::{Blame, Guard};
use super::place::{Place, is_binary};
use super::value::Num;
use super::{Checker, Res, Stop};
use crate::Diagnostic;

/// A field, or a variable of the `encode` block or a step.
#[derive(Clone, Debug)]
pub struct Variable {
    pub place: Place,
    pub declared: Span,
    pub is_key: bool,
    /// Set once a faulty statement has mentioned it. Nothing more is said of what it holds.
    pub excused: bool,
}

/// Which bits of a variable hold something at this point of encoding.
#[derive(Clone, Debug, Default)]
pub struct Life {
    bits: Rc<Vec<u64>>,
    count: u64,
    consumed: Option<Span>,
}

/// A use of a place by the current statement.
#[derive(Clone, Debug)]
pub struct Access {
    pub footprint: Footprint,
    pub name: Rc<str>,
    pub span: Span,
}

/// What a statement does to a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Make,
    Change,
    Consume,
}

impl Life {
    pub fn is_dead(&self) -> bool {
        self.count == 0
    }

    /// The words that cover a range of bits, each with its share of the range.
    fn words(start: u64, end: u64) -> impl Iterator<Item = (usize, u64)> {
        (start / 64..end.div_ceil(64)).map(move |word| {
            let below =
                |bit: u64| !u64::MAX.unbounded_shl(bit.saturating_sub(word * 64).min(64) as u32);
            (word as usize, below(end) & !below(start))
        })
    }

    fn word(&self, word: usize) -> u64 {
        self.bits.get(word).copied().unwrap_or(0)
    }

    /// Whether all of the footprint is alive, or all of it is dead.
    fn is(&self, footprint: &Footprint, alive: bool) -> bool {
        let mut all = true;
        footprint.each_range(&mut |start, end| {
            all &= Life::words(start, end)
                .all(|(word, part)| self.word(word) & part == if alive { part } else { 0 });
        });
        all
    }

    fn set(&mut self, footprint: &Footprint, alive: bool) {
        let bits = Rc::make_mut(&mut self.bits);
        footprint.each_range(&mut |start, end| {
            for (word, part) in Life::words(start, end) {
                bits.resize(bits.len().max(word + 1), 0);
                self.count -= u64::from(bits[word].count_ones());
                bits[word] = if alive { bits[word] | part } else { bits[word] & !part };
                self.count += u64::from(bits[word].count_ones());
            }
        });
    }

    fn same(&self, other: &Life) -> bool {
        Rc::ptr_eq(&self.bits, &other.bits)
            || (0..self.bits.len().max(other.bits.len())).all(|at| self.word(at) == other.word(at))
    }
}

impl Checker<'_> {
    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }

    pub fn life(&self, id: VariableId) -> Life {
        self.lives.get(id.0).cloned().unwrap_or_default()
    }

    /// Adds a variable, which holds nothing yet.
    pub fn new_variable(&mut self, name: &Name, ty: &Type) -> VariableId {
        let id = VariableId(self.variables.len());
        let place =
            Place { footprint: Some(Footprint::whole(id, ty)), ..self.temp(&name.text, ty) };
        self.variables.push(Variable { place, declared: name.span, is_key: false, excused: false });
        id
    }

    pub fn set_alive(&mut self, footprint: &Footprint, alive: bool) {
        self.lives.resize_with(self.variables.len(), Life::default);
        self.lives[footprint.variable.0].set(footprint, alive);
    }

    /// Whether all of a footprint is alive, or all of it is dead.
    fn is(&self, footprint: &Footprint, alive: bool) -> bool {
        let (variable, life) = (self.variable(footprint.variable), self.life(footprint.variable));
        let whole = if alive { size(&variable.place.ty) } else { 0 };
        variable.excused || life.count == whole || life.is(footprint, alive)
    }

    pub fn is_dead(&self, place: &Place) -> bool {
        place.footprint.as_ref().is_some_and(|footprint| self.is(footprint, false))
    }

    /// Notes that an expression reads a place.
    pub fn read(&mut self, place: &Place, span: Span) -> Res<()> {
        let Some(footprint) = &place.footprint else { return Ok(()) };
        self.expect_alive(place, footprint, "read", span)?;
        self.reads.push(Access { footprint: footprint.clone(), name: place.name.clone(), span });
        Ok(())
    }

    fn expect_alive(&mut self, place: &Place, at: &Footprint, verb: &str, span: Span) -> Res<()> {
        if self.is(at, true) {
            return Ok(());
        }
        let name = &place.name;
        let error = match self.life(at.variable).consumed {
            Some(consumed) if verb == "stored" => {
                Diagnostic::error(format!("`{name}` is stored twice"))
                    .at(span, "stored again here")
                    .at(consumed, "after being consumed here")
                    .help("each bit is consumed once; for a second copy, make one first with `let`")
            }
            Some(consumed) => Diagnostic::error(format!("`{name}` is {verb} after it is consumed"))
                .at(span, format!("{verb} here"))
                .at(consumed, "consumed here")
                .help("decoding runs backwards, and would not have rebuilt it yet"),
            None => Diagnostic::error(format!("`{name}` is {verb} before it holds anything"))
                .at(span, format!("{verb} here")),
        };
        Err(self.report(error))
    }

    /// Notes that the current statement makes, changes or consumes a place.
    pub fn affect(&mut self, place: &Place, effect: Effect, span: Span) -> Res<()> {
        let name = &place.name;
        let Some(footprint) = &place.footprint else {
            let error = Diagnostic::error("only a variable can be changed or consumed");
            return Err(self.report(error.at(span, "not a variable")));
        };
        if self.variable(footprint.variable).is_key {
            return Err(self.report(
                Diagnostic::error(format!("`{name}` is part of the key, which is read-only"))
                    .at(span, "changed or consumed here")
                    .help("a key is not in the password; to store something of it, use `let`"),
            ));
        }
        self.expect_unfrozen(footprint, span)?;
        if effect != Effect::Change {
            self.expect_fixed(footprint, span)?;
        }
        match effect {
            Effect::Make if !self.is(footprint, false) => {
                return Err(self.report(
                    Diagnostic::error(format!("`{name}` still holds something"))
                        .at(span, "overwritten here")
                        .help("store or `drop` the old value first, or choose another name"),
                ));
            }
            Effect::Make => {}
            Effect::Change => self.expect_alive(place, footprint, "changed", span)?,
            Effect::Consume => self.expect_alive(place, footprint, "stored", span)?,
        }
        self.guard_slice(place, effect, span)?;
        if effect != Effect::Change {
            self.set_alive(footprint, effect == Effect::Make);
        }
        if effect == Effect::Consume {
            self.lives[footprint.variable.0].consumed = Some(span);
        }
        let access = Access { footprint: footprint.clone(), name: place.name.clone(), span };
        self.writes.push((effect, access));
        Ok(())
    }

    /// Bits of a number that is no `uN` can make a value outside its type. Decoding checks it
    /// once the last of them is rebuilt, which is where encoding consumes the first.
    fn guard_slice(&mut self, place: &Place, effect: Effect, span: Span) -> Res<()> {
        let Some(whole) = place.window.as_ref().map(|window| &window.whole) else { return Ok(()) };
        let Some(footprint) = whole.footprint.as_ref() else { return Ok(()) };
        if !whole.ty.is_scalar() || is_binary(&whole.ty) {
            return Ok(());
        }
        if effect != Effect::Consume || footprint.varying().next().is_some() {
            return Err(self.report(
                Diagnostic::error(format!(
                    "writing some bits of `{}` could take it out of range",
                    whole.name
                ))
                .at(span, format!("these are bits of a `{}`", whole.ty))
                .help("`move` it to a `uN` first"),
            ));
        }
        if self.is(footprint, true) {
            self.domains.remove(&whole.vars()[0]);
            let guard = Guard::new(Blame::Reject, span);
            let check =
                self.block(|this| this.fit(&Num::raw(whole.held()), whole, &guard).map(drop))?;
            self.rebuilt.extend(check);
        }
        Ok(())
    }

    /// What is alive must not depend on the data. An index may vary only with the counters of
    /// the comprehensions around it, each once, so that the rounds cover its range exactly.
    fn expect_fixed(&mut self, footprint: &Footprint, span: Span) -> Res<()> {
        let bases: Vec<_> = footprint.varying().map(|index| &index.0).collect();
        if bases.len() == self.sweeping.len() && self.sweeping.iter().all(|i| bases.contains(&i)) {
            return Ok(());
        }
        Err(self.report(
            Diagnostic::error("which part is consumed or made here is not known until run time")
                .at(span, "an index varies")
                .help("`swap` the part into a fixed place first"),
        ))
    }

    fn expect_unfrozen(&mut self, footprint: &Footprint, span: Span) -> Res<()> {
        let clash = self.frozen.iter().find(|(read, _)| read.footprint.overlaps(footprint));
        let Some((read, reader)) = clash else { return Ok(()) };
        let error =
            Diagnostic::error(format!("`{}` changes while {reader} depends on it", read.name))
                .at(span, "changed or consumed here")
                .at(read.span, "read here")
                .help("decoding must find the same value after the body as encoding did before it");
        Err(self.report(error))
    }

    /// Refuses a statement that reads what it writes.
    pub fn expect_disjoint(&mut self) -> Res<()> {
        let mut reads: Vec<_> = self.reads.iter().collect();
        reads.sort_by_key(|read| read.footprint.variable);
        for (_, write) in &self.writes {
            let variable = write.footprint.variable;
            let from = reads.partition_point(|read| read.footprint.variable < variable);
            let mut same = reads[from..].iter().take_while(|r| r.footprint.variable == variable);
            if let Some(read) = same.find(|read| read.footprint.overlaps(&write.footprint)) {
                let error = Diagnostic::error(format!(
                    "this statement reads the `{}` that it changes",
                    write.name
                ))
                .at(write.span, "changed here")
                .at(read.span, "and this can be the same bits")
                .help(
                    "decoding could not undo it; for a one-to-one function of a value, use `map`",
                );
                return Err(self.report(error));
            }
        }
        Ok(())
    }

    /// A variable that is not equally alive now and in `other`.
    pub fn differs_from(&self, other: &[Life]) -> Option<VariableId> {
        let none = Life::default();
        (0..self.variables.len()).map(VariableId).find(|&id| {
            !self.variable(id).excused && !self.life(id).same(other.get(id.0).unwrap_or(&none))
        })
    }

    /// Refuses each of the variables that still holds something.
    pub fn expect_consumed(&mut self, ids: impl Iterator<Item = VariableId>, end: Span) -> Res<()> {
        let mut result = Ok(());
        for id in ids {
            let (variable, life) = (self.variable(id), self.life(id));
            if variable.is_key || variable.excused || life.is_dead() {
                continue;
            }
            let (name, whole) = (&variable.place.name, size(&variable.place.ty));
            let error = match life.consumed.filter(|_| life.count < whole) {
                Some(consumed) => Diagnostic::error(format!("part of `{name}` is never stored"))
                    .at(variable.declared, format!("{} of its {whole} bits are left", life.count))
                    .at(consumed, "only a part is consumed here"),
                None => Diagnostic::error(format!("`{name}` is never stored"))
                    .at(variable.declared, "declared here")
                    .at(end, "and still not consumed by here"),
            };
            self.report(
                error.help(
                    "decoding could not rebuild it: `move` it into the password, or `drop` it",
                ),
            );
            self.variables[id.0].excused = true;
            result = Err(Stop);
        }
        result
    }
}
