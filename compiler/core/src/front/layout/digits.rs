//! Values as digits: each value of a small type has a number, counted from zero.

use pws_grammar::Span;
use pws_runtime::schema::{Struct, Type};

use super::{Mode, Operand, Order, Part, Side};
use crate::front::guard::{Blame, Guard};
use crate::front::place::Place;
use crate::front::range::Range;
use crate::front::value::Num;
use crate::front::{Checker, Res};
use crate::ir::{Expr, Table};

/// A value of a type with at most this many values is one digit. Passwords depend on it.
const ONE_DIGIT: u128 = 1 << 64;

/// The highest digit of a scalar.
pub fn last_digit(ty: &Type) -> u128 {
    let (min, max) = ty.bounds();
    ty.sparse_codes().map_or(max - min, |codes| codes.len() as u128 - 1)
}

/// How many values a type has, if they are few enough for one digit.
pub fn digit_count(ty: &Type) -> Option<u128> {
    let product = |record: &Struct| {
        record.fields.iter().try_fold(1u128, |all, field| all.checked_mul(digit_count(&field.ty)?))
    };
    let count = match ty {
        _ if ty.is_scalar() => last_digit(ty).checked_add(1)?,
        Type::Struct(record) => product(record)?,
        Type::Array(element, len) => digit_count(element)?.checked_pow(*len)?,
        Type::List { element, min, max, .. } => {
            let base = digit_count(element)?;
            (*min..=*max).try_fold(0u128, |all, len| all.checked_add(base.checked_pow(len)?))?
        }
        Type::Optional(content) => digit_count(content)? + 1,
        Type::Enum(choice) => choice
            .variants
            .iter()
            .try_fold(0u128, |all, v| all.checked_add(product(&v.payload)?))?,
        _ => return None,
    };
    (count <= ONE_DIGIT).then_some(count)
}

/// A scalar's position among the values of its type.
pub fn to_digit(place: &Place) -> Expr {
    let ty = &place.ty;
    let Some(codes) = ty.sparse_codes() else {
        return Num::new(place.held().sub(ty.bounds().0), Range::new(0, last_digit(ty))).exact();
    };
    let mut digits = vec![0; ty.bounds().1 as usize + 1];
    (0..).zip(codes).for_each(|(digit, code)| digits[code as usize] = digit);
    Expr::lookup(&Table::new(digits), place.held())
}

/// The value at a position among those of a scalar type.
pub fn from_digit(ty: &Type, digit: &Expr) -> Num {
    let held = match ty.sparse_codes() {
        Some(codes) => {
            Expr::lookup(&Table::new(codes.into_iter().map(u128::from).collect()), digit.clone())
        }
        None => digit.add(ty.bounds().0),
    };
    Num::held(held, ty)
}

impl Checker<'_> {
    /// A list, optional or enum with `count` values as its number among them: by length or by
    /// code first, and then by content.
    pub fn numbered(&mut self, place: &Place, count: u128, side: Side, span: Span) -> Res<Operand> {
        let number = self.temp(&place.name, &Type::range(0, count - 1));
        let Type::List { element, min, max, .. } = &place.ty else {
            let (mut all, mut first) = (Operand::plain(number.clone()), 0);
            for (code, parts) in self.arms(place, Mode::Radix, side, span)? {
                let end =
                    first + u128::try_from(self.radix_room(&parts, span)?).unwrap_or(ONE_DIGIT);
                let Operand { pack, mut unpack, .. } =
                    self.content(&number, &parts, &first.into(), side, span)?;
                unpack
                    .splice(0..0, self.b.nested(|builder| place.head().put(builder, code.into())));
                let within = Expr::from(first).at_most(number.held()).and(number.held().below(end));
                all.pack.extend(self.b.nested(|builder| {
                    builder.branch(place.head().held().equals(code), pack, Vec::new())
                }));
                all.unpack
                    .extend(self.b.nested(|builder| builder.branch(within, unpack, Vec::new())));
                first = end;
            }
            // Every code has a branch, but the optimiser need not work that out.
            all.pack.splice(0..0, self.b.nested(|builder| number.put(builder, 0.into())));
            return Ok(all);
        };
        let base = digit_count(element).unwrap_or(1);
        let mut firsts = vec![0; *max as usize + 1];
        (*min..*max)
            .for_each(|len| firsts[len as usize + 1] = firsts[len as usize] + base.pow(len));
        let firsts = Table::new(firsts);
        let length = self.block(|this| {
            place.head().put(&mut this.b, u128::from(*min).into());
            this.each(&Num::of(max - min), |this, at| {
                let longer = Expr::lookup(&firsts, at.plus(min + 1).exact()).at_most(number.held());
                place.head().put(&mut this.b, place.head().held().add(longer));
                Ok(())
            })
        })?;
        let parts = [self.elements(place, Mode::Radix, side, span)?.into()];
        let mut all =
            self.content(&number, &parts, &Expr::lookup(&firsts, place.head().held()), side, span)?;
        all.unpack.splice(0..0, length);
        Ok(all)
    }

    /// `number` as `first` plus the number of some parts.
    fn content(
        &mut self,
        number: &Place,
        parts: &[Part],
        first: &Expr,
        side: Side,
        span: Span,
    ) -> Res<Operand> {
        let room = u128::try_from(self.radix_room(parts, span)?).unwrap_or(ONE_DIGIT);
        let inner = self.temp("", &Type::range(0, room - 1));
        let whole = [Part::Number(inner.clone(), Order::Msb)];
        let pack = self.block(|this| {
            this.transfer_digits(parts, &whole, &side.packing(span))?;
            number.put(&mut this.b, inner.held().add(first));
            Ok(())
        })?;
        let unpack = self.block(|this| {
            inner.put(&mut this.b, number.held().sub(first));
            this.transfer_digits(&whole, parts, &Guard::new(Blame::Reject, span))
        })?;
        Ok(Operand { place: number.clone(), pack, unpack })
    }
}
