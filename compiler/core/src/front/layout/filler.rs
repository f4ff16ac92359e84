//! `x else filler`: a text, list or optional in a fixed number of slots.

use pws_grammar::Span;
use pws_grammar::ast;
use pws_runtime::SiteKind;
use pws_runtime::schema::Type;

use super::{Operand, Side};
use crate::front::place::Place;
use crate::front::range::{Range, magnitude};
use crate::front::value::{Num, Val};
use crate::front::{Checker, Res};

impl<'a> Checker<'a> {
    pub fn filled(
        &mut self,
        inner: &'a ast::Expr,
        filler: &'a ast::Expr,
        side: Side,
        hint: Option<&Type>,
    ) -> Res<Operand> {
        let span = inner.span.to(filler.span);
        let operand = self.operand(inner, side, None)?;
        let source = operand.place.clone();
        let (content, hint) = match &source.ty {
            Type::Optional(content) => (&**content, hint),
            Type::List { element, .. } => {
                (&**element, hint.and_then(Type::elements).map(|elements| elements.0))
            }
            _ => {
                return self.expected(
                    "a text, a list or an optional before `else`",
                    &Val::Place(source),
                    inner.span,
                );
            }
        };
        // A literal that names no struct is one of the slots' type, if that is known.
        let wanted = hint
            .filter(|hint| !hint.is_scalar() && !content.is_scalar() && side != Side::View)
            .unwrap_or(content);
        let blank = self.eval(filler, Some(wanted))?;
        let blank = self.keep(blank, filler.span)?;
        let blank = match blank.is_constant() {
            true => self.fold(filler.span, |this| this.adapt(&blank, wanted, filler.span))?,
            false if side == Side::View => self.adapt(&blank, wanted, filler.span)?,
            false => {
                return self.fail(
                    "a filler must be constant",
                    filler.span,
                    "not known until run time",
                );
            }
        };
        let slot = self.slot_type(content, &blank, wanted, filler.span)?;
        let (packing, unpacking) = (side.packing(span), side.unpacking(span));
        let is_blank = |this: &mut Self, place: Place| this.equal(&Val::Place(place), &blank, span);
        // Decoding could not tell such a value from a shorter one.
        let refuse = |this: &mut Self, last: Place, how: &str| {
            if side != Side::View {
                let (holds, name) = (is_blank(this, last)?.not(), &source.name);
                let first = this.sites.len();
                this.check(
                    holds,
                    packing.refusal(SiteKind::Check),
                    name,
                    format!("`{name}` {how} its filler"),
                    span,
                );
                this.mark_rules(first);
            }
            Ok(())
        };
        let Type::List { max, .. } = source.ty else {
            let (place, held) = (self.temp(&source.name, &slot), source.content(content));
            let present = self.block(|this| {
                this.give(&place, &held, &packing)?;
                refuse(this, held.clone(), "is the same as")
            })?;
            let absent = self.block(|this| this.assign(&place, &blank, filler.span))?;
            let pack =
                self.b.nested(|builder| builder.branch(source.head().held(), present, absent));
            let unpack = self.block(|this| {
                let present = is_blank(this, place.clone())?.not();
                source.head().put(&mut this.b, present);
                this.when(source.head().held(), |this| this.give(&held, &place, &unpacking))
            })?;
            return Ok(operand.wrapped(place, pack, unpack));
        };
        let place = self.temp(&source.name, &Type::Array(slot.into(), max));
        let (room, length) = (Num::of(max), source.length());
        let pack = self.block(|this| {
            let last = length.plus(-1).narrowed(Range::new(0, max - 1));
            this.when(length.exact().differs(0), |this| {
                refuse(this, source.element(&last), "ends in")
            })?;
            this.each(&room, |this, at| {
                let used = this
                    .block(|this| this.give(&place.element(at), &source.element(at), &packing))?;
                let spare =
                    this.block(|this| this.assign(&place.element(at), &blank, filler.span))?;
                this.b.branch(at.exact().below(length.exact()), used, spare);
                Ok(())
            })
        })?;
        let unpack = self.block(|this| {
            let end = this.slot(Range::new(0, max));
            end.set(&mut this.b, &Num::of(0));
            this.each(&room, |this, at| {
                let next = is_blank(this, place.element(at))?
                    .select(end.get(&this.b).expr, at.plus(1).expr);
                end.set(&mut this.b, &Num::raw(next));
                Ok(())
            })?;
            let length = this.store_length(&source, &end.get(&this.b), &unpacking)?;
            this.each(&length, |this, at| {
                this.give(&source.element(at), &place.element(at), &unpacking)
            })
        })?;
        Ok(operand.wrapped(place, pack, unpack))
    }

    /// The content's type, widened if that is what it takes to hold the filler.
    fn slot_type(&mut self, content: &Type, blank: &Val, wanted: &Type, span: Span) -> Res<Type> {
        if !content.is_scalar() {
            return Ok(blank
                .ty()
                .filter(|_| matches!(blank, Val::Place(_)))
                .unwrap_or(wanted)
                .clone());
        }
        let (blank, own) = (self.numeric(blank, span)?, Range::of(content));
        let is_code = |codes: Vec<u32>| {
            blank.ty.as_ref() == Some(content)
                || blank.constant().is_some_and(|code| codes.contains(&code.as_u32()))
        };
        if blank.range.within(own) && content.sparse_codes().is_none_or(is_code) {
            return Ok(content.clone());
        }
        match (content, own.join(blank.range)) {
            (Type::Symbol(_), both) if both.is_unsigned() => {
                Ok(Type::unsigned(content.bits().max(magnitude(both.hi))))
            }
            (_, both) => both.to_type().ok_or_else(|| self.too_wide(&blank, span)),
        }
    }
}
