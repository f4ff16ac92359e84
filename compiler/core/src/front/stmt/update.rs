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
use crate::front::range::Range;
use crate::front::value::Num;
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
        let operand = self.numeric(&val, value.span)?;
        self.affect(&place, Effect::Change, target.span)?;
        let wraps = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul);
        self.expect_changeable(&place.ty, wraps, target.span)?;
        let operand = match op {
            BinaryOp::BitXor => {
                let (name, ty) = (self.quote(value.span), Type::unsigned(place.ty.bits()));
                self.fit_type(&operand, &ty, &name, &Guard::claim(value.span))?
            }
            _ if wraps => self.divide(true, &operand, &Range::of(&place.ty).size(), value.span)?,
            _ => operand,
        };
        let operand = self.bind(&operand);
        let opposite = if op == BinaryOp::Mul {
            self.reciprocal(&operand, &place.ty, value.span)?
        } else {
            operand.clone()
        };
        let spans = [target.span, value.span];
        Ok(Pair {
            forward: self.block(|this| this.apply(&place, op, &operand, spans))?,
            backward: self.block(|this| this.apply(&place, undo, &opposite, spans))?,
        })
    }

    fn expect_changeable(&mut self, ty: &Type, wraps: bool, span: Span) -> Res<()> {
        let (message, help) = if !ty.is_scalar() {
            ("only a number can be changed in place", "change each element in a `for` loop")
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
