//! Expressions that can be undone: what may stand on either side of `->`.

use pws_grammar::Span;
use pws_grammar::ast::{self, ExprKind, Name};
use pws_runtime::SiteKind;
use pws_runtime::schema::{Type, Value};

use super::{Mode, Order, Part, Side, size};
use crate::Diagnostic;
use crate::front::expr::{FEW, Sequence};
use crate::front::place::{Place, is_binary};
use crate::front::range::Range;
use crate::front::value::{Num, Val};
use crate::front::{Checker, Res, types};
use crate::ir::{Block, Unary};

/// A value that stands for some variables.
#[derive(Clone, Debug)]
pub struct Operand {
    pub place: Place,
    /// Fills the place from the variables.
    pub pack: Block,
    /// Fills the variables from the place.
    pub unpack: Block,
}

impl Operand {
    pub fn plain(place: Place) -> Operand {
        Operand { place, pack: Vec::new(), unpack: Vec::new() }
    }

    /// An operand that is made from this one.
    pub fn wrapped(self, place: Place, pack: Block, unpack: Block) -> Operand {
        Operand { place, pack: [self.pack, pack].concat(), unpack: [unpack, self.unpack].concat() }
    }
}

impl<'a> Checker<'a> {
    /// `hint` is the type of the other side, if that is known.
    pub fn operand(
        &mut self,
        expr: &'a ast::Expr,
        side: Side,
        hint: Option<&Type>,
    ) -> Res<Operand> {
        self.unfold(expr, &mut |this, expr| this.operand_kind(expr, side, hint))
    }

    fn operand_kind(
        &mut self,
        expr: &'a ast::Expr,
        side: Side,
        hint: Option<&Type>,
    ) -> Res<Operand> {
        let span = expr.span;
        let element = hint.and_then(Type::elements).map(|elements| elements.0);
        match &expr.kind {
            ExprKind::Typed(name, ty) if side == Side::To => {
                let ty = self.resolve_type(ty, &name.text, "")?;
                let place = self.declare(name, &ty)?;
                self.leaf(Val::Place(place), side, name.span)
            }
            ExprKind::Cast(inner, ty) if side != Side::View => {
                let ty = self.resolve_type(ty, "", "")?;
                let constant = |this: &mut Self| this.eval(inner, Some(&ty));
                if !self.names_variable(inner)
                    && self.attempt(constant, |_, val, _| val.is_constant()).is_some()
                {
                    let value = self.constant(inner, "", &ty)?;
                    return Ok(Operand::plain(Place::constant("", &ty, &value)));
                }
                let inner = self.operand(inner, side, Some(&ty))?;
                self.retyped(inner, &ty, side, span)
            }
            ExprKind::Else(inner, filler) => self.filled(inner, filler, side, hint),
            ExprKind::Call(name, args) if let Some(mode) = self.mode_named(name) => {
                self.packed(mode, args, side, span)
            }
            ExprKind::Call(name, args)
                if let (Some("rev"), [inner]) = (self.builtin_name(name), &args[..])
                    && side != Side::View =>
            {
                let inner = self.operand(inner, side, hint)?;
                self.reversed(inner, span)
            }
            ExprKind::Call(name, args) if self.builtin_name(name) == Some("prefix") => {
                match &args[..] {
                    [slots, length] => self.prefix(slots, length, side, span),
                    _ => self.fail(
                        "`prefix` takes an array and a length",
                        span,
                        "as in `prefix(slots, n)`",
                    ),
                }
            }
            ExprKind::Array(items) if side != Side::View => {
                let items: Vec<_> =
                    items.iter().map(|item| self.operand(item, side, element)).collect();
                self.gathered(items.into_iter().collect::<Res<_>>()?, side, span)
            }
            ExprKind::Comprehension { value, name, over } if side != Side::View => {
                self.mapped(value, name, over, side, element)
            }
            _ => {
                let val = self.eval(expr, hint)?;
                self.leaf(val, side, span)
            }
        }
    }

    /// Whether an expression is plainly a variable or a part of one.
    fn names_variable(&self, expr: &ast::Expr) -> bool {
        match &expr.kind {
            ExprKind::Field(base, _) | ExprKind::Index(base, _) => self.names_variable(base),
            ExprKind::Name(name) => {
                self.local(name).is_none() && self.find_variable(name).is_some()
            }
            _ => false,
        }
    }

    /// A variable, a constant of a declared type or, in an expression, any value of one.
    fn leaf(&mut self, val: Val, side: Side, span: Span) -> Res<Operand> {
        let val = match (val, side.effect()) {
            (Val::Place(place), Some(effect)) if place.footprint.is_some() => {
                return self.affect(&place, effect, span).map(|()| Operand::plain(place));
            }
            (val @ (Val::Word(_) | Val::Text(_)), _) => self.numeric(&val, span)?.into(),
            (val, _) => self.fetch(val, span)?,
        };
        let error = match &val {
            _ if !val.is_constant() && side != Side::View => Diagnostic::error(
                "a computed value cannot be consumed or made",
            )
            .at(span, "neither a variable nor a constant")
            .help("to store it, name it with `let`; to change a variable one-to-one, use `map`"),
            Val::Place(place) => return Ok(Operand::plain(place.clone())),
            Val::Items(list)
                if let Some(ty) = list.items.first().and_then(Val::ty)
                    && list.items.iter().all(|item| item.ty() == Some(ty)) =>
            {
                let len = list.items.len() as u32;
                return self.placed(&val, &types::sequence(ty.clone(), len, len), span);
            }
            Val::Num(Num { ty: Some(ty), .. }) => return self.placed(&val, ty, span),
            _ => Diagnostic::error("this value has no declared width")
                .at(span, format!("this is {}", val.describe()))
                .help("give it one, as in `0 as u4`"),
        };
        Err(self.report(error))
    }

    fn placed(&mut self, val: &Val, ty: &Type, span: Span) -> Res<Operand> {
        if val.is_constant()
            && let Some(value) = self.constant_value(val, "", ty, span)?
        {
            return Ok(Operand::plain(Place::constant("", ty, &value)));
        }
        let place = self.temp("", ty);
        self.assign(&place, val, span).map(|()| Operand::plain(place))
    }

    /// The same value as another type.
    pub fn retyped(&mut self, inner: Operand, ty: &Type, side: Side, span: Span) -> Res<Operand> {
        let place = self.temp(&inner.place.name, ty);
        self.copied(inner, place, side, span)
    }

    /// The same value in another place.
    fn copied(&mut self, inner: Operand, place: Place, side: Side, span: Span) -> Res<Operand> {
        let pack = self.block(|this| this.give(&place, &inner.place, &side.packing(span)))?;
        let unpack = self.block(|this| this.give(&inner.place, &place, &side.unpacking(span)))?;
        Ok(inner.wrapped(place, pack, unpack))
    }

    /// A layout as one number.
    pub fn packed(
        &mut self,
        mode: Mode,
        args: &'a [ast::Expr],
        side: Side,
        span: Span,
    ) -> Res<Operand> {
        let parts = self.joined_parts(args, mode, side)?;
        self.one_number(&parts, mode, side, span)
    }

    /// Parts as one number.
    pub fn one_number(
        &mut self,
        parts: &[Part],
        mode: Mode,
        side: Side,
        span: Span,
    ) -> Res<Operand> {
        let (ty, order) = match mode {
            Mode::Bits(order) => {
                let size = size::of(parts);
                match size.fixed() {
                    Some(bits @ 0..=128) => (Type::unsigned(bits as u32), order),
                    _ => {
                        let error = Diagnostic::error(
                            "a layout that is one number has a fixed size of up to 128 bits",
                        )
                        .at(span, format!("this has {size}"))
                        .help("in an expression, cut it into pieces, as in `msb(..) as [u8]`");
                        return Err(self.report(error));
                    }
                }
            }
            _ => match u128::try_from(self.radix_room(parts, span)? - 1u8) {
                Ok(max) => (Type::range(0, max), Order::Msb),
                Err(_) => {
                    return self.fail(
                        "this number needs more than 128 bits",
                        span,
                        "only a whole side of a `move` may",
                    );
                }
            },
        };
        let place = self.temp("", &ty);
        let whole = [Part::Number(place.clone(), order)];
        let pack = self.block(|this| this.transfer(parts, &whole, mode, &side.packing(span)))?;
        let unpack = match side {
            Side::View => Vec::new(),
            _ => self.block(|this| this.transfer(&whole, parts, mode, &side.unpacking(span)))?,
        };
        Ok(Operand { place, pack, unpack })
    }

    fn reversed(&mut self, inner: Operand, span: Span) -> Res<Operand> {
        match inner.place.ty {
            Type::Array(_, len) => Ok(Operand { place: inner.place.reversed(len), ..inner }),
            ref ty if is_binary(ty) && !inner.place.is_constant() => {
                let (place, turn) = (
                    self.temp(&inner.place.name, &Type::unsigned(ty.bits())),
                    Unary::Reverse(ty.bits()),
                );
                let pack =
                    self.b.nested(|builder| place.put(builder, inner.place.held().unary(turn)));
                let unpack =
                    self.b.nested(|builder| inner.place.put(builder, place.held().unary(turn)));
                Ok(inner.wrapped(place, pack, unpack))
            }
            _ => self.expected("an array or a `uN` variable", &Val::Place(inner.place), span),
        }
    }

    /// `prefix(slots, length)`: the list of an array's first elements.
    fn prefix(
        &mut self,
        slots: &'a ast::Expr,
        length: &'a ast::Expr,
        side: Side,
        span: Span,
    ) -> Res<Operand> {
        let (array, count) = (self.operand(slots, side, None)?, self.operand(length, side, None)?);
        let Type::Array(element, room) = &array.place.ty else {
            return self.expected("an array", &Val::Place(array.place), slots.span);
        };
        let used = self.numeric(&Val::Place(count.place.clone()), length.span)?;
        let what = format!("this length must be {}", Range::new(0, *room));
        let used = self.prove_within(&used, Range::new(0, *room), &what, length.span)?;
        let (min, max) = (used.range.lo.as_u32(), used.range.hi.as_u32().max(1));
        let list = self.temp(
            &array.place.name,
            &Type::List { element: element.clone(), min, max, text: false },
        );
        let blank = Place::constant("", element, &Value::initial(element));
        let (packing, unpacking) = (side.packing(span), side.unpacking(span));
        let spare = Num::of(*room).sub(&used);
        let beyond =
            |at: &Num| array.place.element(&at.add(&used).narrowed(Range::new(0, room - 1)));
        let pack = self.block(|this| {
            list.head().set(&mut this.b, &used);
            this.each(&used, |this, at| {
                this.give(&list.element(at), &array.place.element(at), &packing)
            })?;
            this.each(&spare, |this, at| {
                let unused =
                    this.equal(&Val::Place(beyond(at)), &Val::Place(blank.clone()), span)?;
                let name = &array.place.name;
                this.check(
                    unused,
                    packing.refusal(SiteKind::Check),
                    name,
                    format!("`{name}` holds something past its length"),
                    span,
                );
                Ok(())
            })
        })?;
        let unpack = self.block(|this| {
            this.give(&count.place, &list.head(), &unpacking)?;
            this.each(&used, |this, at| {
                this.give(&array.place.element(at), &list.element(at), &unpacking)
            })?;
            this.each(&spare, |this, at| this.give(&beyond(at), &blank, &unpacking))
        })?;
        let Operand { pack, unpack, .. } = count.wrapped(list.clone(), pack, unpack);
        Ok(array.wrapped(list, pack, unpack))
    }

    /// Operands of one type as an array.
    fn gathered(&mut self, items: Vec<Operand>, side: Side, span: Span) -> Res<Operand> {
        let Some(element) = items.first().map(|item| item.place.ty.clone()) else {
            return self.fail("there must be room for an element", span, "this is empty");
        };
        if let Some(other) = items.iter().find(|item| item.place.ty != element) {
            let label = format!("`{element}` and `{}`", other.place.ty);
            let error = Diagnostic::error("the elements of an array have one type").at(span, label);
            return Err(self.report(error.help("widen one, as in `b as u4`; to join arrays, write `msb(a, b) -> msb(all: [u4; 3])`")));
        }
        let len = items.len() as u32;
        let ty = self.affordable(types::sequence(element, len, len), span)?;
        let mut array = Operand::plain(self.temp(&items[0].place.name, &ty));
        for (at, item) in (0u32..).zip(items) {
            let item = self.copied(item, array.place.element(&Num::of(at)), side, span)?;
            array.pack.extend(item.pack);
            array.unpack.extend(item.unpack);
        }
        Ok(array)
    }

    /// What a comprehension on one side of `->` runs over. A list gives up its length with it.
    pub fn swept(&mut self, over: &'a ast::Expr, side: Side) -> Res<(Sequence, Option<Place>)> {
        match (self.eval(over, None)?, side.effect()) {
            (Val::Place(list), Some(effect))
                if matches!(list.ty, Type::List { .. }) && list.footprint.is_some() =>
            {
                self.affect(&list.head(), effect, over.span)?;
                Ok((Sequence { count: list.length(), val: Val::Place(list.clone()) }, Some(list)))
            }
            (val, effect) => {
                let sequence = self.sequence(val, over.span)?;
                if effect.is_some() && sequence.count.constant().is_none() {
                    return self.fail(
                        "the number of parts must be constant",
                        over.span,
                        "or else run over a list itself",
                    );
                }
                Ok((sequence, None))
            }
        }
    }

    /// Checks all rounds of a comprehension at once.
    pub fn sweep<T>(
        &mut self,
        sequence: &Sequence,
        name: &'a Name,
        round: &Num,
        work: impl FnOnce(&mut Self) -> Res<T>,
    ) -> Res<(Block, T)> {
        let depth = self.sweeping.len();
        if round.constant().is_none() {
            self.sweeping.push(round.expr.clone());
        }
        let result = self.capture(|this| this.with_item(sequence, name, round, work));
        self.sweeping.truncate(depth);
        result
    }

    /// `[value for name in over]` as an array or a list.
    fn mapped(
        &mut self,
        value: &'a ast::Expr,
        name: &'a Name,
        over: &'a ast::Expr,
        side: Side,
        hint: Option<&Type>,
    ) -> Res<Operand> {
        let (sequence, list) = self.swept(over, side)?;
        let span = value.span;
        let translate = |this: &mut Self, rounds: Option<u32>| {
            if let Some(rounds) = rounds.filter(|_| list.is_none()) {
                let item = |at| {
                    this.with_item(&sequence, name, &Num::of(at), |this| {
                        this.operand(value, side, hint)
                    })
                };
                let items = (0..rounds).map(item).collect::<Res<_>>()?;
                return this.gathered(items, side, span);
            }
            let count = &sequence.count;
            let (counter, round) = this.counter(count);
            let (prelude, item) =
                this.sweep(&sequence, name, &round, |this| this.operand(value, side, hint))?;
            let (element, min, max) =
                (item.place.ty.clone().into(), count.range.lo.as_u32(), count.range.hi.as_u32());
            let ty = if list.is_some() {
                Type::List { element, min, max, text: false }
            } else {
                Type::Array(element, max)
            };
            let ty = this.affordable(ty, span)?;
            let place = this.temp(&item.place.name, &ty);
            let Operand { pack, unpack, .. } =
                this.copied(item, place.element(&round), side, span)?;
            let mut whole = |body: Block, length: Option<(Place, Place)>| {
                this.b.nested(|builder| {
                    length.iter().for_each(|(to, from)| to.put(builder, from.held()));
                    builder.repeat(counter, count.exact(), max, [prelude.clone(), body].concat());
                })
            };
            let pack = whole(pack, list.as_ref().map(|list| (place.head(), list.head())));
            let unpack = whole(unpack, list.as_ref().map(|list| (list.head(), place.head())));
            Ok(Operand { place, pack, unpack })
        };
        match sequence.fixed(FEW / 8) {
            Some(rounds) => translate(self, Some(rounds)),
            None => self.rolled_or_not(&sequence, translate),
        }
    }
}
