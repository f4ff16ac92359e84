//! Fields, elements, slices and bits.

use pws_grammar::Span;
use pws_grammar::ast::{self, ExprKind, Name};
use pws_runtime::SiteKind;
use pws_runtime::schema::Type;

use crate::Diagnostic;
use crate::front::place::Place;
use crate::front::range::{Int, Range};
use crate::front::value::{Num, Val};
use crate::front::{Checker, Res};
use crate::ir::mask;

impl<'a> Checker<'a> {
    /// `base.name`: a struct's field, one flag of a set, or a type's variant or flag.
    pub fn member(&mut self, base: &'a ast::Expr, name: &Name) -> Res<Val> {
        if let ExprKind::Name(text) = &base.kind
            && self.local(text).is_none()
            && self.find_variable(text).is_none()
            && let Some(ty) = self.global_type(text, base.span)
        {
            return self.word(&name.text, &ty?, name.span).map(Val::Num);
        }
        let val = self.eval(base, None)?;
        match (&val, val.ty()) {
            (Val::Place(place), Some(Type::Struct(record))) => {
                let position = self.field_position(record, name)?;
                Ok(Val::Place(place.field(record, position)))
            }
            (_, Some(ty @ Type::Flags(_))) if name.text != "all" => {
                let bit = Num::of(self.word(&name.text, ty, name.span)?.range.lo.trailing_zeros());
                Ok(match self.bits(&val, &bit, 1, name.span)? {
                    Val::Place(flag) => {
                        let name = format!("{}.{}", flag.name, name.text).into();
                        Val::Place(Place { name, ty: Type::Bool, ..flag })
                    }
                    flag => self.numeric(&flag, name.span)?.typed(&Type::Bool).into(),
                })
            }
            (Val::Record(_, fields), _)
                if let Some(field) = fields.iter().find(|f| f.0.text == name.text) =>
            {
                Ok(field.1.clone())
            }
            (_, Some(Type::Enum(_) | Type::Optional(_))) => {
                let error =
                    Diagnostic::error(format!("{} has no field `{}`", val.describe(), name.text));
                Err(self.report(
                    error.at(name.span, "unknown field").help("use `match` to reach what it holds"),
                ))
            }
            _ => self.expected("a struct or a set of flags", &val, base.span),
        }
    }

    /// `base[index]`
    pub fn index(&mut self, base: &'a ast::Expr, index: &'a ast::Expr) -> Res<Val> {
        let (val, at) = (self.eval(base, None), self.value(index, None));
        let (val, span) = (val?, index.span);
        let (first, count) = match at? {
            Val::Span { start, end, reversed: false } => {
                let count = self.slice_length(&start, &end, span)?;
                (start, Some(count))
            }
            at => (self.numeric(&at, span)?, None),
        };
        let room = match &val {
            Val::Items(list) => list.items.len() as u32,
            Val::Place(place) if let Some((_, room)) = place.ty.elements() => room,
            _ => return self.bits(&val, &first, count.unwrap_or(1), span),
        };
        let needed = count.unwrap_or(1);
        if needed > room {
            return self.fail(
                format!("there are only {room} elements"),
                span,
                format!("this needs {needed}"),
            );
        }
        let what = match count {
            Some(_) => format!("this slice must start at {}", Range::new(0, room - needed)),
            None => format!("this index must be {}", Range::new(0, room - 1)),
        };
        let first = self.prove_within(&first, Range::new(0, room - needed), &what, span)?;
        if let (Val::Items(list), Some(at)) = (&val, first.constant()) {
            let items = &list.items[at.as_usize()..][..needed as usize];
            return Ok(if count.is_some() { Val::items(items.to_vec()) } else { items[0].clone() });
        }
        let place = self.in_memory(&val, base.span)?;
        if let Type::List { .. } = place.ty {
            self.expect_within_list(&place, &first.plus(needed - 1), span)?;
        }
        Ok(Val::Place(
            count.map_or_else(|| place.element(&first), |count| place.slice(&first, count)),
        ))
    }

    fn slice_length(&mut self, start: &Num, end: &Num, span: Span) -> Res<u32> {
        let ((a, from), (b, to)) = (start.affine(), end.affine());
        let length = if a == b {
            Some(Int::from(to) - Int::from(from))
        } else {
            self.tighten(&end.sub(start)).constant()
        };
        match length {
            Some(length) if length >= 1 && length <= Int::from(u32::MAX) => Ok(length.as_u32()),
            Some(_) => self.fail("this slice is empty", span, "it must end after it starts"),
            None => self.fail("a slice's length must be constant", span, "this one varies"),
        }
    }

    /// An index into a list is safe where the list's type or a loop's bound says so.
    /// Anywhere else, that is a claim.
    fn expect_within_list(&mut self, list: &Place, last: &Num, span: Span) -> Res<()> {
        if last.range.hi < Int::from(list.ty.bounds().0) {
            return Ok(());
        }
        let length = self.fetch(Val::Place(list.head()), span)?;
        let length = self.numeric(&length, span)?;
        let (index, end) = (last.affine(), length.affine());
        let bounded = |(counter, bound): &(Num, Num)| {
            let (counter, bound) = (counter.affine(), bound.affine());
            (&counter.0, &bound.0) == (&index.0, &end.0) && index.1 - counter.1 + bound.1 <= end.1
        };
        if !self.counters.iter().any(bounded) {
            let holds = self.at_most(&last.plus(1), &length, span)?.expr;
            let message = format!("index {{}} is past the end of `{}`", list.name);
            self.check_with(holds, last.expr.clone(), SiteKind::Fault, &list.name, message, span);
        }
        Ok(())
    }

    /// `count` bits of a number, from bit `first` up.
    fn bits(&mut self, val: &Val, first: &Num, count: u32, span: Span) -> Res<Val> {
        let place = match val {
            Val::Place(place) if place.ty.is_scalar() && Range::of(&place.ty).lo >= 0 => {
                Some(place)
            }
            _ => None,
        };
        let width = place.map_or(128, |place| place.ty.bits());
        let what = match place {
            Some(place) if !place.name.is_empty() => {
                format!("`{}` has only {width} bits", place.name)
            }
            _ => format!("there are only {width} bits"),
        };
        if count > width {
            return self.fail(what, span, format!("this takes {count}"));
        }
        let last = self.prove_within(
            &first.plus(count - 1),
            Range::new(count - 1, width - 1),
            &what,
            span,
        )?;
        let first = first.narrowed(last.plus(1 - i64::from(count)).range);
        if let Some(place) = place {
            return Ok(Val::Place(place.slice(&first, count)));
        }
        let val = self.fetch(val.clone(), span)?;
        let bits = self.numeric(&val, span)?.expr.shr(first.exact()).and(mask(count));
        Ok(Num::raw(bits).typed(&Type::unsigned(count)).into())
    }
}
