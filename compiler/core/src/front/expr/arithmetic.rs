//! Operators. They are exact, on top of an IR that is unsigned and wraps at 128 bits: sums and
//! products are right modulo 2^128, and whatever needs more is first shifted to be unsigned.

use std::rc::Rc;

use pws_grammar::Span;
use pws_grammar::ast::{self, BinaryOp, UnaryOp};
use pws_runtime::schema::Type;

use crate::Diagnostic;
use crate::front::place::is_binary;
use crate::front::range::{Int, Range, power};
use crate::front::value::{Fact, Num, Val};
use crate::front::{Checker, Res, Stop};
use crate::ir::{Expr, Op, mask};

fn with_facts(condition: Expr, if_false: Vec<Fact>, if_true: Vec<Fact>) -> Num {
    Num { facts: Some(Rc::new([if_false, if_true])), ..Num::truth(condition) }
}

impl Num {
    /// What follows from a condition having this value.
    pub fn implies(&self, value: bool) -> Vec<Fact> {
        self.facts.as_ref().map_or(Vec::new(), |facts| facts[usize::from(value)].clone())
    }

    /// The opposite of a condition.
    pub fn negated(&self) -> Num {
        with_facts(self.exact().not(), self.implies(true), self.implies(false))
    }
}

impl<'a> Checker<'a> {
    pub fn unary(&mut self, op: UnaryOp, operand: &'a ast::Expr) -> Res<Num> {
        let num = self.num(operand)?;
        match (op, &num.ty) {
            (UnaryOp::Negate, _) => Ok(Num::of(0).sub(&num)),
            (_, Some(ty)) if is_binary(ty) && ty.bits() > 1 => {
                Ok(Num::new(num.exact().xor(mask(ty.bits())), Range::of(ty)).typed(ty))
            }
            _ if num.range.within(Range::new(0, 1)) => Ok(num.negated()),
            _ => {
                let error = Diagnostic::error("`!` needs a bool or a `uN`")
                    .at(operand.span, format!("this is {}, of no declared width", num.range))
                    .help("write the mask out, as in `x ^ 0xFF`");
                Err(self.report(error))
            }
        }
    }

    pub fn binary(&mut self, op: BinaryOp, a: &'a ast::Expr, b: &'a ast::Expr) -> Res<Num> {
        let span = a.span.to(b.span);
        match op {
            BinaryOp::And | BinaryOp::Or => self.logic(op == BinaryOp::And, a, b),
            BinaryOp::In => self.contains(a, b),
            _ => {
                let x = self.value(a, None);
                let y = self.value(b, x.as_ref().ok().and_then(Val::ty))?;
                let x = x?;
                let x = y.ty().map_or(Ok(x.clone()), |ty| self.adapt(&x, ty, a.span))?;
                let y = x.ty().map_or(Ok(y.clone()), |ty| self.adapt(&y, ty, b.span))?;
                if matches!(op, BinaryOp::Eq | BinaryOp::Ne) {
                    let same = match (&x, &y) {
                        (Val::Num(x), Val::Num(y)) => self.same(x, y, span)?,
                        _ => Num::truth(self.equal(&x, &y, span)?),
                    };
                    return Ok(if op == BinaryOp::Eq { same } else { same.negated() });
                }
                let (x, y) = (self.numeric(&x, a.span), self.numeric(&y, b.span));
                self.operate(op, &x?, &y?, [a.span, b.span])
            }
        }
    }

    /// `a && b` or `a || b`. The second is evaluated only if it matters.
    fn logic(&mut self, and: bool, a: &'a ast::Expr, b: &'a ast::Expr) -> Res<Num> {
        let first = self.condition(a);
        let Ok(first) = first else { return self.condition(b).and(first) };
        if first.constant() == Some(Int::from(!and)) {
            return Ok(first);
        }
        let (mut block, second) = self.scoped(|this| {
            this.facts.extend(first.implies(and));
            this.capture(|this| this.sealed(|this| this.condition(b)))
        })?;
        let both = if block.is_empty() {
            Expr::binary(
                if and { Op::And } else { Op::Or },
                first.expr.clone(),
                second.expr.clone(),
            )
        } else {
            let result = self.b.var("", 1, 1);
            self.b.set(result, &first.expr);
            block.extend(self.b.nested(|builder| builder.set(result, &second.expr)));
            let matters = if and { self.b.get(result) } else { self.b.get(result).not() };
            self.b.branch(matters, block, Vec::new());
            self.b.get(result)
        };
        let facts = [first.implies(and), second.implies(and)].concat();
        Ok(if and {
            with_facts(both, Vec::new(), facts)
        } else {
            with_facts(both, facts, Vec::new())
        })
    }

    /// `item in collection`
    fn contains(&mut self, item: &'a ast::Expr, collection: &'a ast::Expr) -> Res<Num> {
        let span = item.span.to(collection.span);
        let val = self.eval(item, None)?;
        let val = self.keep(val, item.span)?;
        let like = val.ty().map(|ty| Type::Array(ty.clone().into(), 1));
        match self.value(collection, like.as_ref())? {
            Val::Span { start, end, .. } => {
                let num = self.numeric(&val, item.span)?;
                self.between(&start, &num, &end.plus(-1), span)
            }
            Val::Num(ref set) if let Some(ty @ Type::Flags(_)) = &set.ty => {
                let wanted = self.adapt(&val, ty, item.span)?;
                let wanted = self.numeric(&wanted, item.span)?;
                let common = self.operate(BinaryOp::BitAnd, set, &wanted, [span; 2])?;
                self.same(&common, &wanted, span)
            }
            all => {
                let sequence = self.sequence(all, collection.span)?;
                let found = self.b.var("found", 1, 1);
                self.b.set(found, 0);
                self.visit(&sequence, span, &mut |this, other| {
                    let same = this.equal(&val, &other, span)?;
                    this.b.set(found, this.b.get(found).or(same));
                    Ok(())
                })?;
                Ok(Num::truth(self.b.get(found)))
            }
        }
    }

    /// Whether `low <= num <= high`.
    pub fn between(&mut self, low: &Num, num: &Num, high: &Num, span: Span) -> Res<Num> {
        let (above, below) = (self.at_most(low, num, span)?, self.at_most(num, high, span)?);
        let facts = [above.implies(true), below.implies(true)].concat();
        Ok(with_facts(above.expr.and(below.expr), Vec::new(), facts))
    }

    /// Any operator on numbers, but for `&&`, `||` and `in`.
    pub fn operate(&mut self, op: BinaryOp, a: &Num, b: &Num, spans: [Span; 2]) -> Res<Num> {
        let span = spans[0].to(spans[1]);
        let bitwise = |op, range, exact: fn(Int, Int) -> Int| {
            let num = match a.constant().zip(b.constant()) {
                Some((a, b)) => Num::of(exact(a, b)),
                None => Num::new(Expr::binary(op, a.expr.clone(), b.expr.clone()), range),
            };
            // Bits of one declared width stay in it.
            let ty = a.ty.clone().filter(|ty| is_binary(ty) && b.ty.as_ref() == Some(ty));
            Num { ty, ..num }
        };
        Ok(match op {
            BinaryOp::Add => a.add(b),
            BinaryOp::Sub => a.sub(b),
            BinaryOp::Mul => a.mul(b),
            BinaryOp::Div | BinaryOp::Rem => {
                let b = self.prove_within(
                    b,
                    Range::at_least(Int::ONE),
                    "a divisor must be above zero",
                    spans[1],
                )?;
                self.divide(op == BinaryOp::Rem, a, &b, spans[0])?
            }
            BinaryOp::Shl | BinaryOp::Shr => {
                let b = self.prove_within(
                    b,
                    Range::new(0, 128),
                    "a shift is by 0 to 128 places",
                    spans[1],
                )?;
                let factor = Range::new(power(b.range.lo.as_u32()), power(b.range.hi.as_u32()));
                match op {
                    BinaryOp::Shl => Num::new(a.expr.shl(b.exact()), a.range.mul(factor)),
                    _ if a.range.is_unsigned() => {
                        Num::new(a.exact().shr(b.exact()), a.range.div(factor))
                    }
                    _ => self.divide(
                        false,
                        a,
                        &Num::new(Expr::from(1).shl(b.exact()), factor),
                        spans[0],
                    )?,
                }
            }
            BinaryOp::RotateLeft | BinaryOp::RotateRight => self.rotate(op, a, b, spans)?,
            BinaryOp::BitAnd => bitwise(Op::And, a.range.and(b.range), |a, b| a & b),
            BinaryOp::BitOr => bitwise(Op::Or, a.range.or(b.range), |a, b| a | b),
            BinaryOp::BitXor => bitwise(Op::Xor, a.range.or(b.range), |a, b| a ^ b),
            BinaryOp::Le => self.at_most(a, b, span)?,
            BinaryOp::Ge => self.at_most(b, a, span)?,
            BinaryOp::Gt => self.at_most(a, b, span)?.negated(),
            BinaryOp::Lt => self.at_most(b, a, span)?.negated(),
            BinaryOp::Eq => self.same(a, b, span)?,
            BinaryOp::Ne => self.same(a, b, span)?.negated(),
            BinaryOp::In | BinaryOp::And | BinaryOp::Or => {
                return self.fail("this operator does not work here", span, "write it out");
            }
        })
    }

    /// The quotient, rounded down, or the remainder. The divisor is positive.
    pub fn divide(&mut self, remainder: bool, a: &Num, b: &Num, span: Span) -> Res<Num> {
        let range = if remainder { a.range.rem(b.range) } else { a.range.div(b.range) };
        if remainder
            && let Some(m) = b.constant()
            && m.count_ones() == 1
            && m <= power(128)
        {
            return Ok(Num::new(a.expr.and((m - 1).as_u128()), range));
        }
        if let Some(value) = range.single().filter(|_| a.constant().is_some()) {
            return Ok(Num::of(value));
        }
        let b = self.bind(b);
        let lift = Num::of(-a.range.lo.min(Int::ZERO).div_euclid(b.range.lo));
        let (dividend, divisor) =
            (self.unsigned(&a.add(&lift.mul(&b)), span)?, self.unsigned(&b, span)?);
        Ok(Num::new(
            if remainder { dividend.rem(divisor) } else { dividend.div(divisor).sub(lift.expr) },
            range,
        ))
    }

    /// The value in `room` that differs from a number by a multiple of the room's size.
    pub fn wrapped(&mut self, num: &Num, room: Range, span: Span) -> Res<Num> {
        Ok(self.divide(true, &num.plus(-room.lo), &room.size(), span)?.plus(room.lo))
    }

    fn rotate(&mut self, op: BinaryOp, a: &Num, count: &Num, spans: [Span; 2]) -> Res<Num> {
        let Some(ty) = a.ty.as_ref().filter(|ty| is_binary(ty) && ty.bits() > 0) else {
            let error = Diagnostic::error("rotation needs a `uN`")
                .at(spans[0], "this has no declared width");
            return Err(self.report(error.help("give it one, as in `(x as u8) <<< 1`")));
        };
        let width = Num::of(ty.bits());
        let count = self.divide(true, count, &width, spans[1])?;
        let (value, count) = (self.bind(a).exact(), self.bind(&count));
        let mut places = [count.exact(), width.sub(&count).exact()];
        if op == BinaryOp::RotateRight {
            places.reverse();
        }
        let turned = value.shl(&places[0]).and(mask(ty.bits())).or(value.shr(&places[1]));
        Ok(Num::new(turned, Range::of(ty)).typed(ty))
    }

    /// A number that is not negative, in full.
    pub fn unsigned(&mut self, num: &Num, span: Span) -> Res<Expr> {
        if num.range.is_unsigned() { Ok(num.exact()) } else { Err(self.too_wide(num, span)) }
    }

    pub fn too_wide(&mut self, num: &Num, span: Span) -> Stop {
        let error = Diagnostic::error("this value needs more than 128 bits")
            .at(span, format!("it is {}", num.range))
            .help("reduce it first with `&`, or with `%` by a power of two");
        self.report(error)
    }

    /// Both numbers, raised alike until neither is negative.
    fn comparable(&mut self, a: &Num, b: &Num, span: Span) -> Res<(Expr, Expr)> {
        let lift = -a.range.lo.min(b.range.lo).min(Int::ZERO);
        Ok((self.unsigned(&a.plus(lift), span)?, self.unsigned(&b.plus(lift), span)?))
    }

    /// Whether `a <= b`.
    pub fn at_most(&mut self, a: &Num, b: &Num, span: Span) -> Res<Num> {
        let (x, y) = (a.range, b.range);
        if x.hi <= y.lo || x.lo > y.hi {
            return Ok(Num::truth(u128::from(x.hi <= y.lo).into()));
        }
        let (low, high) = self.comparable(a, b, span)?;
        let facts = |x: Range, y: Range| vec![(a.expr.clone(), x), (b.expr.clone(), y)];
        let if_false = facts(Range::at_least(y.lo + 1), Range::at_most(x.hi - 1));
        Ok(with_facts(
            low.at_most(high),
            if_false,
            facts(Range::at_most(y.hi), Range::at_least(x.lo)),
        ))
    }

    /// Whether `a == b`.
    pub fn same(&mut self, a: &Num, b: &Num, span: Span) -> Res<Num> {
        let Some(common) = a.range.meet(b.range) else { return Ok(Num::truth(0.into())) };
        let (x, y) = self.comparable(a, b, span)?;
        // A constant at one end of the other's range is ruled out by being unequal.
        let without = |num: &Num, other: &Num| {
            let value = other.constant()?;
            let Range { lo, hi } = num.range;
            Some((
                num.expr.clone(),
                Range::new(lo + Int::from(lo == value), hi - Int::from(hi == value)),
            ))
        };
        let if_false = without(a, b).into_iter().chain(without(b, a)).collect();
        Ok(with_facts(
            x.equals(y),
            if_false,
            vec![(a.expr.clone(), common), (b.expr.clone(), common)],
        ))
    }
}
