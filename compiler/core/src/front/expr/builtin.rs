//! The built-in functions.

use pws_grammar::Span;
use pws_grammar::ast::{self, BinaryOp, ItemKind, Name};
use pws_runtime::schema::Type;

use crate::Diagnostic;
use crate::front::place::is_binary;
use crate::front::range::{Int, Range};
use crate::front::value::{Num, Val};
use crate::front::{Checker, Res};
use crate::ir::Unary;

/// The functions that combine all the numbers in their arguments.
#[derive(Clone, Copy, PartialEq)]
enum Fold {
    Sum,
    Count,
    Xor,
    Min,
    Max,
    Any,
    All,
}

const NAMES: [&str; 14] = [
    "all", "any", "count", "crc", "len", "lsb", "max", "min", "msb", "parity", "radix", "rev",
    "sum", "xor",
];

/// The range of the numbers in a value of a type, and the least and most that there can be.
fn contents(ty: &Type) -> (Range, Range) {
    match (ty, ty.elements()) {
        (_, Some((element, room))) => {
            let (values, count) = contents(element);
            let least = if let Type::List { min, .. } = ty { *min } else { room };
            (values, count.mul(Range::new(least, room)))
        }
        (Type::Struct(record), _) => {
            let fields = record.fields.iter().map(|field| contents(&field.ty));
            fields
                .reduce(|a, b| (a.0.join(b.0), a.1.add(b.1)))
                .unwrap_or((Range::of(ty), Range::of(ty)))
        }
        _ => (Range::of(ty), Range::new(1, 1)),
    }
}

impl<'a> Checker<'a> {
    pub fn builtin(&mut self, name: &'a Name, args: &'a [ast::Expr], span: Span) -> Res<Val> {
        let fold = match (&*name.text, args) {
            ("lsb" | "msb" | "radix", _) => {
                return self.packed_view(name, args, span).map(Val::Place);
            }
            ("crc", [data, options @ ..]) => return self.crc(data, options, span).map(Val::Num),
            ("len", [arg]) => return Ok(Num { ty: None, ..self.sequence_of(arg)?.count }.into()),
            ("rev", [arg]) => return self.reverse(arg),
            ("len" | "rev", _) => {
                return self.fail(
                    format!("`{}` takes 1 argument", name.text),
                    span,
                    format!("this gives {}", args.len()),
                );
            }
            (known, []) if NAMES.contains(&known) => {
                return self.fail(format!("`{known}` needs an argument"), span, "this gives none");
            }
            ("sum", _) => Fold::Sum,
            ("count", _) => Fold::Count,
            ("xor" | "parity", _) => Fold::Xor,
            ("min", _) => Fold::Min,
            ("max", _) => Fold::Max,
            ("any", _) => Fold::Any,
            ("all", _) => Fold::All,
            (unknown, _) => {
                let declared = self
                    .globals
                    .names(|kind| matches!(kind, ItemKind::Fn { .. } | ItemKind::Step { .. }));
                let error = Diagnostic::error(format!("unknown function `{unknown}`"))
                    .at(name.span, "not declared");
                return Err(self.report(error.suggest(unknown, declared.into_iter().chain(NAMES))));
            }
        };
        let vals: Vec<_> = args.iter().map(|arg| self.value(arg, None)).collect();
        let mut total = None;
        for (val, arg) in vals.into_iter().zip(args) {
            total = self.accumulate(fold, total, &val?, arg.span)?;
        }
        let total = match total {
            Some(total) => total,
            None if matches!(fold, Fold::Min | Fold::Max) => {
                return self.fail("there is nothing to compare", span, "empty");
            }
            None => Num::of(u8::from(fold == Fold::All)),
        };
        Ok(Val::Num(match (&*name.text, fold) {
            ("parity", _) => {
                let bits = self.bit_pattern(&total, span)?;
                Num::raw(bits.unary(Unary::Parity)).typed(&Type::unsigned(1))
            }
            (_, Fold::Any | Fold::All) => total.typed(&Type::Bool),
            _ => Num { ty: None, ..total },
        }))
    }

    fn bit_pattern(&mut self, num: &Num, span: Span) -> Res<crate::ir::Expr> {
        let num = self.prove_within(
            num,
            Range::at_least(Int::ZERO),
            "a number below zero has no bits to count",
            span,
        )?;
        self.unsigned(&num, span)
    }

    /// Combines what has been gathered so far, if anything, with the numbers in a value.
    fn accumulate(
        &mut self,
        fold: Fold,
        so_far: Option<Num>,
        val: &Val,
        span: Span,
    ) -> Res<Option<Num>> {
        self.spend(1, span)?;
        let (values, count) = match val {
            Val::Items(list) => {
                let mut total = so_far;
                for (at, item) in list.items.iter().enumerate() {
                    total = self.accumulate(fold, total, item, span)?;
                    total =
                        total.map(|total| if at % 16 == 15 { self.bind(&total) } else { total });
                }
                return Ok(total);
            }
            Val::Place(place) if let Type::Struct(record) = &place.ty => {
                let fields = Val::items(place.fields(record).into_iter().map(Val::Place).collect());
                return self.accumulate(fold, so_far, &fields, span);
            }
            Val::Place(place) if place.ty.elements().is_some() => contents(&place.ty),
            _ => {
                let num = self.numeric(val, span)?;
                return self.combine(fold, so_far, &num, span).map(Some);
            }
        };
        let first = so_far.unwrap_or_else(|| match fold {
            Fold::Min => Num::of(values.hi),
            Fold::Max => Num::of(values.lo),
            _ => Num::of(u8::from(fold == Fold::All)),
        });
        let values = match fold {
            Fold::Count => Range::new(0, crate::front::range::magnitude(values.hi)),
            _ => values,
        };
        let (last, throughout) = match fold {
            Fold::Sum | Fold::Count => {
                let after = |count| first.range.add(values.mul(count));
                (after(count), after(Range::new(0, count.hi)))
            }
            Fold::Xor => {
                let both = first.range.join(values);
                (both.or(both), both.or(both))
            }
            Fold::Min | Fold::Max => (first.range.join(values), first.range.join(values)),
            Fold::Any | Fold::All => (Range::new(0, 1), Range::new(0, 1)),
        };
        let slot = self.slot(throughout);
        slot.set(&mut self.b, &first);
        let sequence = self.sequence(val.clone(), span)?;
        self.visit(&sequence, span, &mut |this, item| {
            let next = this.accumulate(fold, Some(slot.get(&this.b)), &item, span)?;
            next.iter().for_each(|next| slot.set(&mut this.b, next));
            Ok(())
        })?;
        Ok(Some(slot.get(&self.b).narrowed(last)))
    }

    fn combine(&mut self, fold: Fold, so_far: Option<Num>, num: &Num, span: Span) -> Res<Num> {
        let num = match (fold, &num.ty) {
            (Fold::Count, _) => Num::raw(self.bit_pattern(num, span)?.unary(Unary::Count)),
            (Fold::All, Some(ty @ Type::Flags(_))) if is_binary(ty) => {
                self.same(num, &Num::of(ty.bounds().1), span)?
            }
            (Fold::Any | Fold::All, _) => self.same(num, &Num::of(0), span)?.negated(),
            _ => num.clone(),
        };
        let Some(so_far) = so_far else { return Ok(num) };
        let op = match fold {
            Fold::Sum | Fold::Count => BinaryOp::Add,
            Fold::Xor => BinaryOp::BitXor,
            Fold::Any => BinaryOp::BitOr,
            Fold::All => BinaryOp::BitAnd,
            Fold::Min | Fold::Max => {
                let (a, b) = (self.bind(&so_far), self.bind(&num));
                let ordered = self.at_most(&a, &b, span)?.expr;
                let (x, y) = (a.range, b.range);
                return Ok(match fold {
                    Fold::Min => Num::new(
                        ordered.select(a.expr, b.expr),
                        Range::new(x.lo.min(y.lo), x.hi.min(y.hi)),
                    ),
                    _ => Num::new(
                        ordered.select(b.expr, a.expr),
                        Range::new(x.lo.max(y.lo), x.hi.max(y.hi)),
                    ),
                });
            }
        };
        self.operate(op, &so_far, &num, [span; 2])
    }

    /// `rev(x)`: a range, an array or a list from its end, or a number with its bits reversed.
    fn reverse(&mut self, arg: &'a ast::Expr) -> Res<Val> {
        match self.eval(arg, None)? {
            Val::Span { start, end, reversed } => Ok(Val::Span { start, end, reversed: !reversed }),
            Val::Items(list) => Ok(Val::items(list.items.iter().rev().cloned().collect())),
            Val::Place(place) if let Type::Array(_, len) = place.ty => {
                Ok(Val::Place(place.reversed(len)))
            }
            val => match self.fetch(val, arg.span)? {
                Val::Place(list) if let Type::List { .. } = list.ty => {
                    let (length, room) = (list.length(), Range::new(0, list.ty.bounds().1 - 1));
                    self.tabulate(&length, arg.span, |_, at| {
                        Ok(Val::Place(list.element(&length.plus(-1).sub(at).narrowed(room))))
                    })
                }
                Val::Num(ref num) if let Some(ty) = num.ty.as_ref().filter(|ty| is_binary(ty)) => {
                    let reversed = num.exact().unary(Unary::Reverse(ty.bits()));
                    Ok(Num::raw(reversed).typed(&Type::unsigned(ty.bits())).into())
                }
                other => self.expected("a range, an array, a list or a `uN`", &other, arg.span),
            },
        }
    }
}
