//! `x op= e`: the changes in place that can be undone.

use num_bigint::BigUint;
use pws_grammar::Span;
use pws_grammar::ast::{self, BinaryOp};
use pws_runtime::schema::Type;

use super::Pair;
use crate::Diagnostic;
use crate::front::guard::Guard;
use crate::front::live::Effect;
use crate::front::place::{Place, is_binary};
use crate::front::range::{Int, Range};
use crate::front::value::{Num, Val};
use crate::front::{Checker, Res};

impl<'a> Checker<'a> {
    /// `target op= value;`
    pub fn update(
        &mut self,
        target: &'a ast::Expr,
        op: Option<BinaryOp>,
        value: &'a ast::Expr,
        span: Span,
    ) -> Res<Pair> {
        let (op, undo) = match op {
            Some(op @ (BinaryOp::BitXor | BinaryOp::Mul)) => (op, op),
            Some(op @ BinaryOp::Add) => (op, BinaryOp::Sub),
            Some(op @ BinaryOp::Sub) => (op, BinaryOp::Add),
            Some(op @ BinaryOp::RotateLeft) => (op, BinaryOp::RotateRight),
            Some(op @ BinaryOp::RotateRight) => (op, BinaryOp::RotateLeft),
            _ => {
                let error = Diagnostic::error("this assignment cannot be run backwards")
                    .at(span, "it may lose the old value")
                    .help("use `^=`, `+=`, `-=`, `*=`, `<<<=` or `>>>=`; for any other one-to-one change, `map x = ..`");
                return Err(self.report(error));
            }
        };
        let place = self.target(target)?;
        let val = self.value_for(value, &place.ty)?;
        self.affect(&place, Effect::Change, target.span)?;
        self.change(&place, [op, undo], &val, [target.span, value.span])
    }

    fn change(
        &mut self,
        place: &Place,
        [op, undo]: [BinaryOp; 2],
        val: &Val,
        spans: [Span; 2],
    ) -> Res<Pair> {
        let (target, value) = (spans[0], spans[1]);
        match (&place.ty, op) {
            (Type::Array(_, len), BinaryOp::RotateLeft | BinaryOp::RotateRight) => {
                return self.rotate_elements(place, *len, op, val, value);
            }
            (
                Type::Array(..) | Type::List { .. },
                BinaryOp::BitXor | BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul,
            ) => {
                return self.change_elements(place, [op, undo], val, spans);
            }
            _ => {}
        }
        let operand = self.numeric(val, value)?;
        let wraps = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul);
        self.expect_changeable(&place.ty, wraps, target)?;
        let operand = match op {
            BinaryOp::BitXor => {
                let (name, ty) = (self.quote(value), Type::unsigned(place.ty.bits()));
                self.fit_type(&operand, &ty, &name, &Guard::claim(value))?
            }
            _ if wraps => self.divide(true, &operand, &Range::of(&place.ty).size(), value)?,
            _ => operand,
        };
        let operand = self.bind(&operand);
        let opposite = if op == BinaryOp::Mul {
            self.reciprocal(&operand, &place.ty, value)?
        } else {
            operand.clone()
        };
        Ok(Pair {
            forward: self.block(|this| this.apply(place, op, &operand, spans))?,
            backward: self.block(|this| this.apply(place, undo, &opposite, spans))?,
        })
    }

    /// Changes each element by one number, or by its own element of an array that is long enough.
    fn change_elements(
        &mut self,
        place: &Place,
        ops: [BinaryOp; 2],
        val: &Val,
        spans: [Span; 2],
    ) -> Res<Pair> {
        let length = place.length();
        let operands = match self.keep(val.clone(), spans[1])? {
            number @ Val::Num(_) => number,
            array => {
                let array = self.in_memory(&array, spans[1])?;
                let exact = matches!(place.ty, Type::Array(..));
                match array.ty {
                    Type::Array(_, len)
                        if length.range.hi == Int::from(len)
                            || (!exact && length.range.hi < Int::from(len)) =>
                    {
                        Val::Place(array)
                    }
                    _ => {
                        return self.expected(
                            &format!("a number, or an array of {}", length.range.hi),
                            val,
                            spans[1],
                        );
                    }
                }
            }
        };
        let (counter, at) = self.counter(&length);
        let operand = if let Val::Place(array) = &operands {
            Val::Place(array.element(&at))
        } else {
            operands
        };
        let (prelude, pair) =
            self.capture(|this| this.change(&place.element(&at), ops, &operand, spans))?;
        let Pair { forward, backward } = pair.after(prelude);
        let mut all = |body| {
            self.b.nested(|builder| {
                builder.repeat(counter, length.exact(), length.range.hi.as_u32(), body)
            })
        };
        Ok(Pair { forward: all(forward), backward: all(backward) })
    }

    /// Rotates an array by whole elements; left is towards index 0.
    fn rotate_elements(
        &mut self,
        place: &Place,
        len: u32,
        op: BinaryOp,
        val: &Val,
        span: Span,
    ) -> Res<Pair> {
        let (room, count) = (Range::new(0, len - 1), self.numeric(val, span)?);
        let count = self.wrapped(&count, room, span)?;
        let (count, old) = (self.bind(&count), self.temp(&place.name, &place.ty));
        let mut turn = |right: bool| {
            self.block(|this| {
                this.assign(&old, &Val::Place(place.clone()), span)?;
                this.each(&Num::of(len), |this, at| {
                    let from = old.element(&wrapping_add(at, &count, right, room));
                    this.assign(&place.element(at), &Val::Place(from), span)
                })
            })
        };
        Ok(Pair {
            forward: turn(op == BinaryOp::RotateRight)?,
            backward: turn(op == BinaryOp::RotateLeft)?,
        })
    }

    fn expect_changeable(&mut self, ty: &Type, wraps: bool, span: Span) -> Res<()> {
        let (message, help) = if matches!(ty, Type::List { .. }) {
            (
                "only an array rotates, not a list",
                "`swap` each element to its new place in a blank list, as in the recipes",
            )
        } else if !ty.is_scalar() {
            ("this cannot be changed in place", "change its parts one at a time")
        } else if wraps && ty.sparse_codes().is_some() {
            ("wrapping needs a type with no gaps", "`move radix(x) -> n: ..` numbers its values")
        } else if !wraps && !is_binary(ty) {
            (
                "XOR and rotation need a `uN`",
                "the result might be outside the type; `move` it to a `uN` first",
            )
        } else {
            return Ok(());
        };
        Err(self
            .report(Diagnostic::error(message).at(span, format!("this is a `{ty}`")).help(help)))
    }

    /// The factor that undoes a constant one within a type.
    fn reciprocal(&mut self, factor: &Num, ty: &Type, span: Span) -> Res<Num> {
        let size = BigUint::from(ty.bounds().1 - ty.bounds().0) + 1u8;
        let inverse =
            factor.constant().and_then(|factor| BigUint::from(factor.as_u128()).modinv(&size));
        inverse.and_then(|inverse| u128::try_from(inverse).ok()).map(Num::of).ok_or_else(|| {
            let error = Diagnostic::error("this multiplication cannot be run backwards")
                .at(
                    span,
                    format!("this must be a constant that has no factor in common with {size}"),
                )
                .help("for a factor that varies, use `map`");
            self.report(error)
        })
    }

    fn apply(&mut self, place: &Place, op: BinaryOp, operand: &Num, spans: [Span; 2]) -> Res<()> {
        let (old, room) = (place.load(), Range::of(&place.ty));
        let new = match op {
            BinaryOp::Add | BinaryOp::Sub if !is_binary(&place.ty) => {
                wrapping_add(&old, operand, op == BinaryOp::Sub, room)
            }
            BinaryOp::Mul => self.wrapped(&old.mul(operand), room, spans[0])?,
            // A store keeps only the bits that its place has room for.
            _ => self.operate(op, &old, operand, spans)?,
        };
        place.set(&mut self.b, &new);
        Ok(())
    }
}

/// A sum or difference that wraps within `room`. The amount is less than the room's size.
fn wrapping_add(value: &Num, amount: &Num, subtract: bool, room: Range) -> Num {
    let size = room.size();
    let offset = value.plus(-room.lo).exact();
    let (wraps, plain, wrapped) = match subtract {
        true => (offset.below(amount.exact()), value.sub(amount), value.add(&size.sub(amount))),
        false => (
            size.sub(amount).exact().at_most(offset),
            value.add(amount),
            value.sub(&size.sub(amount)),
        ),
    };
    Num::new(wraps.select(wrapped.expr, plain.expr), room)
}
