//! `move`: two descriptions of the same information, and the code from each to the other.
//!
//! Each side becomes a list of [`Part`]s, which can be both written to and read from a stream of
//! bits or digits. Encoding writes the left side and reads the right; decoding does the opposite.

mod bits;
mod digits;
mod filler;
mod operand;
mod parts;
mod radix;
mod size;
mod stream;

use pws_grammar::Span;
use pws_grammar::ast::{self, ExprKind, Name, TypeKind};
use pws_runtime::SiteKind;
use pws_runtime::schema::Type;

use super::guard::{Blame, Guard};
use super::live::Effect;
use super::place::{Place, Source};
use super::stmt::Pair;
use super::value::{Num, Val};
use super::{Checker, Res, types};
use crate::Diagnostic;
use crate::ir::{Block, VarId};
pub use digits::{digit_count, from_digit, last_digit};
pub use operand::Operand;

/// Which bit of a value comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Lsb,
    Msb,
}

/// What parts are joined as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Bits(Order),
    Radix,
    /// One symbol of the password each.
    Symbols,
}

/// What encoding does with a layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Consumes it.
    From,
    /// Makes it.
    To,
    /// Only reads it, in an expression.
    View,
}

/// A piece of a layout.
#[derive(Clone, Debug)]
pub enum Part {
    /// A scalar. One that is held in a table is a constant, which reading checks.
    Number(Place, Order),
    /// Parts that stand in for something else. `pack` fills them before they are written, and
    /// `unpack` takes from them after they are read; `prelude` runs first in both cases.
    Via {
        prelude: Block,
        pack: Block,
        unpack: Block,
        parts: Vec<Part>,
    },
    Repeat(Box<Repeat>),
    /// The parts for the code that `tag` holds, which is itself stored apart.
    Choice {
        tag: Place,
        arms: Vec<(u128, Vec<Part>)>,
    },
    /// As many bits of `value` as reach a multiple.
    Pad {
        multiple: u32,
        value: Place,
        order: Order,
        span: Span,
    },
}

/// The same parts for each element.
#[derive(Clone, Debug)]
pub struct Repeat {
    pub counter: VarId,
    pub count: Num,
    /// A list whose length is stored nowhere, so that it takes what the other parts leave.
    pub rest: Option<(Place, Span)>,
    pub parts: Vec<Part>,
}

impl From<Repeat> for Part {
    fn from(repeat: Repeat) -> Part {
        Part::Repeat(Box::new(repeat))
    }
}

/// A part other than [`Part::Via`], or code to run between parts.
#[derive(Clone, Copy)]
pub enum Flat<'p> {
    Run(&'p Block),
    Part(&'p Part),
}

/// The parts in the order in which they are written or read.
pub fn flatten(parts: &[Part], reading: bool, backwards: bool) -> Vec<Flat<'_>> {
    let mut ordered: Vec<_> = parts.iter().collect();
    if backwards {
        ordered.reverse();
    }
    let mut flat = Vec::new();
    for part in ordered {
        let Part::Via { prelude, pack, unpack, parts } = part else {
            flat.push(Flat::Part(part));
            continue;
        };
        flat.push(Flat::Run(prelude));
        flat.extend((!reading).then_some(Flat::Run(pack)));
        flat.extend(flatten(parts, reading, backwards));
        flat.extend(reading.then_some(Flat::Run(unpack)));
    }
    flat
}

impl Side {
    fn effect(self) -> Option<Effect> {
        match self {
            Side::From => Some(Effect::Consume),
            Side::To => Some(Effect::Make),
            Side::View => None,
        }
    }

    /// The guard for going from this side's variables towards the stream.
    pub fn packing(self, span: Span) -> Guard {
        Guard::new(if self == Side::To { Blame::Reject } else { Blame::Claim }, span)
    }

    /// The guard for going from the stream towards this side's variables.
    pub fn unpacking(self, span: Span) -> Guard {
        Guard::new(if self == Side::To { Blame::Claim } else { Blame::Reject }, span)
    }
}

impl<'a> Checker<'a> {
    /// The mode of `lsb`, `msb` or `radix`, unless the scheme has a function of that name.
    fn mode_named(&self, name: &Name) -> Option<Mode> {
        match self.builtin_name(name)? {
            "lsb" => Some(Mode::Bits(Order::Lsb)),
            "msb" => Some(Mode::Bits(Order::Msb)),
            "radix" => Some(Mode::Radix),
            _ => None,
        }
    }

    fn builtin_name<'n>(&self, name: &'n Name) -> Option<&'n str> {
        self.globals.kind(&name.text).is_none().then_some(&name.text)
    }

    fn mode_of(&mut self, expr: &'a ast::Expr) -> Res<Option<Mode>> {
        self.unfold(expr, &mut |this, expr| {
            Ok(if let ExprKind::Call(name, _) = &expr.kind { this.mode_named(name) } else { None })
        })
    }

    /// `move from -> to;`
    pub fn move_statement(&mut self, from: &'a ast::Expr, to: &'a ast::Expr) -> Res<Pair> {
        let (left, right) = match (self.mode_of(from)?, self.mode_of(to)?) {
            (None, None) => return self.retype(from, to),
            (Some(Mode::Radix), _) | (_, Some(Mode::Radix)) => (Mode::Radix, Mode::Radix),
            (Some(left), Some(right)) => (left, right),
            (Some(mode), None) | (None, Some(mode)) => (mode, mode),
        };
        let (source, target) =
            (self.parts(from, left, Side::From), self.parts(to, right, Side::To));
        let (source, target) = (source?, target?);
        if let Mode::Bits(_) = left {
            self.expect_same_size([(&source, from.span), (&target, to.span)])?;
        }
        Ok(Pair {
            forward: self.block(|this| {
                this.transfer(&source, &target, left, &Side::To.unpacking(to.span))
            })?,
            backward: self.block(|this| {
                this.transfer(&target, &source, left, &Side::From.unpacking(from.span))
            })?,
        })
    }

    /// A `move` between two values, with no layout.
    fn retype(&mut self, from: &'a ast::Expr, to: &'a ast::Expr) -> Res<Pair> {
        let hint = match &to.kind {
            ExprKind::Typed(name, ty) => Some(self.resolve_type(ty, &name.text, "")?),
            _ => None,
        };
        let mut source = self.operand(from, Side::From, hint.as_ref())?;
        let target = self.operand(to, Side::To, Some(&source.place.ty))?;
        // Elements that move within one variable must not overwrite those still to move.
        if source.place.vars().iter().any(|var| target.place.vars().contains(var)) {
            let ty = source.place.ty.clone();
            source = self.retyped(source, &ty, Side::From, from.span)?;
        }
        let forward =
            self.block(|this| this.give(&target.place, &source.place, &Guard::claim(from.span)))?;
        let backward = self.block(|this| {
            this.give(&source.place, &target.place, &Side::From.unpacking(from.span))
        })?;
        Ok(Pair { forward, backward }.between(&[source], &[target]))
    }

    fn transfer(&mut self, from: &[Part], to: &[Part], mode: Mode, guard: &Guard) -> Res<()> {
        match mode {
            Mode::Bits(order) => self.transfer_bits(from, to, order, guard),
            _ => self.transfer_digits(from, to, guard),
        }
    }

    /// Stores one place in another or, if that is a constant, checks that they are equal.
    pub fn give(&mut self, to: &Place, from: &Place, guard: &Guard) -> Res<()> {
        self.receive(to, &Val::Place(from.clone()), guard)
    }

    /// Stores a value in a place or, if that is a constant, checks that they are equal.
    pub fn receive(&mut self, to: &Place, val: &Val, guard: &Guard) -> Res<()> {
        if !matches!(to.leaves[0], Source::Table(_)) {
            return self.store(to, val, guard);
        }
        let same = self.equal(&Val::Place(to.clone()), val, guard.span)?;
        match &guard.blame {
            Blame::Symbol(at) => self.check_symbol(same, at, guard.span),
            _ => {
                let message = "bits that are always the same are wrong".to_owned();
                self.check(same, guard.kind(SiteKind::Check), "", message, guard.span);
            }
        }
        Ok(())
    }

    /// An operand in an expression.
    pub fn view(&mut self, expr: &'a ast::Expr, hint: Option<&Type>) -> Res<Place> {
        let operand = self.operand(expr, Side::View, hint)?;
        self.b.block.extend(operand.pack);
        Ok(operand.place)
    }

    /// `lsb(..)`, `msb(..)` or `radix(..)` in an expression.
    pub fn packed_view(&mut self, name: &Name, args: &'a [ast::Expr], span: Span) -> Res<Place> {
        let mode = self.mode_named(name).unwrap_or(Mode::Radix);
        let operand = self.packed(mode, args, Side::View, span)?;
        self.b.block.extend(operand.pack);
        Ok(operand.place)
    }

    /// `layout as [T]` or `layout as [T; N]`, if that is what a cast is.
    pub fn recut(
        &mut self,
        value: &'a ast::Expr,
        ty: &'a ast::Type,
        span: Span,
    ) -> Option<Res<Place>> {
        let aggregate =
            matches!(ty.kind, TypeKind::Slice(_) | TypeKind::Array(..) | TypeKind::List { .. });
        let mode = if aggregate { self.mode_of(value).transpose()? } else { return None };
        Some(mode.and_then(|mode| {
            let source = self.parts(value, mode, Side::View)?;
            let (mut ty, any_length) = self.parameter_type(ty, "")?;
            if any_length {
                ty = self.cut_type(&source, &ty, mode, span)?;
            }
            let place = self.temp("", &ty);
            let target = self.parts_of(&place, mode, Side::To, span)?;
            if let Mode::Bits(_) = mode {
                self.expect_overlapping_sizes([(&source, value.span), (&target, span)])?;
            }
            self.transfer(&source, &target, mode, &Guard::claim(span)).map(|()| place)
        }))
    }

    /// The array or list of as many `one`'s elements as a layout fills.
    fn cut_type(&mut self, source: &[Part], one: &Type, mode: Mode, span: Span) -> Res<Type> {
        let element =
            one.elements().map(|elements| elements.0).filter(|ty| ty.is_scalar() && ty.bits() > 0);
        let (Some(element), Mode::Bits(_)) = (element, mode) else {
            return self.fail(
                "this array needs a length",
                span,
                "only bits can be cut into any number of numbers",
            );
        };
        let (size, width) = (size::of(source), u64::from(element.bits()));
        if size.fixed().is_some_and(|bits| bits % width != 0) || size.max < width {
            let error = Diagnostic::error(format!("these bits do not cut into pieces of {width}"))
                .at(span, format!("there are {size}"))
                .help(format!("end the layout with `pad({width}, 0)`"));
            return Err(self.report(error));
        }
        let count = |pieces: u64| u32::try_from(pieces).unwrap_or(u32::MAX);
        let (min, max) = (count(size.min.div_ceil(width)), count(size.max / width));
        self.affordable(types::sequence(element.clone(), min.min(max), max), span)
    }

    /// Runs the rounds of a repeat of constant length, `group` at a time in a loop and the last
    /// few after it. `write` is given the number of the group, or `None` after the loop, and
    /// the value of the counter for each round of it.
    fn grouped(
        &mut self,
        count: u32,
        group: u32,
        mut write: impl FnMut(&mut Self, Option<&Num>, &[Num]) -> Res<()>,
    ) -> Res<()> {
        let groups = count / group;
        self.each(&Num::of(groups), |this, at| {
            let first = at.mul(&Num::of(group));
            write(this, Some(at), &(0..group).map(|k| first.plus(k)).collect::<Vec<_>>())
        })?;
        write(self, None, &(groups * group..count).map(Num::of).collect::<Vec<_>>())
    }
}
