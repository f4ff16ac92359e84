//! Stores values of every type.

use pws_grammar::Span;
use pws_runtime::SiteKind;
use pws_runtime::schema::Type;

use super::guard::Guard;
use super::place::{Place, tag_type};
use super::range::Range;
use super::types::same_names;
use super::value::{Num, Val};
use super::{Checker, Res};

impl Checker<'_> {
    /// A value as one of type `ty`, which it is claimed to fit.
    pub fn coerce(&mut self, val: &Val, name: &str, ty: &Type, span: Span) -> Res<Val> {
        match self.adapt(val, ty, span)? {
            val if ty.is_scalar() => {
                let num = self.numeric(&val, span)?;
                Ok(self.fit_type(&num, ty, name, &Guard::claim(span))?.into())
            }
            Val::Place(place) if place.ty == *ty => Ok(Val::Place(place)),
            val => {
                let place = self.temp(name, ty);
                self.assign(&place, &val, span)?;
                Ok(Val::Place(place))
            }
        }
    }

    /// An array literal in memory: in tables if it is constant.
    pub fn in_memory(&mut self, val: &Val, span: Span) -> Res<Place> {
        match val {
            Val::Place(place) => return Ok(place.clone()),
            Val::Items(list) if let Some(tables) = list.tables.get() => return Ok(tables.clone()),
            _ => {}
        }
        let ty = self.infer(val, span)?;
        if let Val::Items(list) = val
            && val.is_constant()
            && let Some(value) = self.constant_value(val, "", &ty, span)?
        {
            return Ok(list.tables.get_or_init(|| Place::constant("", &ty, &value)).clone());
        }
        let place = self.temp("", &ty);
        self.assign(&place, val, span).map(|()| place)
    }

    /// Stores a value that is claimed to fit.
    pub fn assign(&mut self, to: &Place, val: &Val, span: Span) -> Res<()> {
        self.store(to, val, &Guard::claim(span))
    }

    /// Stores a value, and checks every part of it against the place's type.
    pub fn store(&mut self, to: &Place, val: &Val, guard: &Guard) -> Res<()> {
        let span = guard.span;
        self.work += 1;
        let val = self.adapt(val, &to.ty, span)?;
        let from = if let Val::Place(from) = &val { Some((from, &from.ty)) } else { None };
        match (&to.ty, &val, from) {
            (ty, ..) if ty.is_scalar() => {
                let num = self.numeric(&val, span)?;
                let num = self.fit(&num, to, guard)?;
                to.set(&mut self.b, &num);
            }
            (Type::Optional(_), Val::Null, _) => to.head().put(&mut self.b, 0.into()),
            (Type::Optional(content), _, Some((from, Type::Optional(own)))) => {
                to.head().put(&mut self.b, from.head().held());
                let inner = Val::Place(from.content(own));
                self.when(from.head().held(), |this| {
                    this.store(&to.content(content), &inner, guard)
                })?;
            }
            (Type::Optional(content), ..) => {
                to.head().put(&mut self.b, 1.into());
                self.store(&to.content(content), &val, guard)?;
            }
            (Type::Array(..) | Type::List { .. }, Val::Items(list), _) => {
                self.store_length(to, &Num::of(list.items.len() as u64), guard)?;
                for (at, item) in (0u32..).zip(&list.items) {
                    self.store(&to.element(&Num::of(at)), item, guard)?;
                }
            }
            (Type::Array(..) | Type::List { .. }, _, Some((from, own)))
                if own.elements().is_some() =>
            {
                let length = self.store_length(to, &from.length(), guard)?;
                self.each(&length, |this, at| {
                    this.store(&to.element(at), &Val::Place(from.element(at)), guard)
                })?;
            }
            (Type::Struct(record), _, Some((from, Type::Struct(own))))
                if same_names(record, own) =>
            {
                for (to, from) in to.fields(record).iter().zip(from.fields(own)) {
                    self.store(to, &Val::Place(from), guard)?;
                }
            }
            (Type::Enum(choice), _, Some((from, own))) if *own == to.ty => {
                to.head().put(&mut self.b, from.head().held());
                for (at, variant) in choice.variants.iter().enumerate() {
                    let chosen = from.head().held().equals(u128::from(variant.code));
                    let payload = Val::Place(from.payload(choice, at));
                    self.when(chosen, |this| this.store(&to.payload(choice, at), &payload, guard))?;
                }
            }
            (Type::Enum(choice), Val::Num(code), _) if code.ty.as_ref() == Some(&to.ty) => {
                let position = choice.position(code.range.lo.as_u128()).unwrap_or(0);
                to.head().set(&mut self.b, code);
                self.fill(&to.payload(choice, position), &choice.variants[position].payload, &[])?;
            }
            (ty, ..) => return self.expected(&format!("a `{ty}`"), &val, span),
        }
        Ok(())
    }

    /// Gives an array or list its length. A list that is full refuses more.
    pub fn store_length(&mut self, to: &Place, length: &Num, guard: &Guard) -> Res<Num> {
        let room = match to.ty {
            Type::Array(_, len) => Range::new(len, len),
            _ => Range::of(&tag_type(&to.ty)),
        };
        let name = &to.name;
        let wanted = if name.is_empty() {
            "there must be".to_owned()
        } else {
            format!("`{name}` must have")
        };
        if length.range.meet(room).is_none() {
            let label = format!("this has {}", length.range);
            return self.fail(format!("{wanted} {room} elements"), guard.span, label);
        }
        let length = self.bind(length);
        let too_many = match to.ty {
            Type::List { .. } => guard.refusal(SiteKind::Range),
            _ => guard.kind(SiteKind::Range),
        };
        let bounds = [
            (&Num::of(room.lo), &length, guard.kind(SiteKind::Range)),
            (&length, &Num::of(room.hi), too_many),
        ];
        for (low, high, kind) in bounds {
            let holds = self.at_most(low, high, guard.span)?.expr;
            let message = format!("{wanted} {room} elements, not {{}}");
            self.check_with(holds, length.expr.clone(), kind, name, message, guard.span);
        }
        let length = length.narrowed(room);
        if let Type::List { .. } = to.ty {
            to.head().set(&mut self.b, &length);
        }
        Ok(length)
    }
}
