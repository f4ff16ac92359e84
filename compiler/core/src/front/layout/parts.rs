//! From a layout as written to its parts.

use pws_grammar::Span;
use pws_grammar::ast::{self, ExprKind, Name};
use pws_runtime::schema::{Type, Value};

use super::{Mode, Operand, Order, Part, Repeat, Side, digit_count};
use crate::Diagnostic;
use crate::front::expr::FEW;
use crate::front::place::Place;
use crate::front::range::Range;
use crate::front::value::{Num, Val};
use crate::front::{Checker, Res};

/// An array of up to this many numbers is taken apart, in place of a loop.
const SPREAD: u64 = 256;

fn via(operand: Operand, parts: Vec<Part>) -> Vec<Part> {
    let Operand { pack, unpack, .. } = operand;
    if pack.is_empty() && unpack.is_empty() {
        return parts;
    }
    vec![Part::Via { prelude: Vec::new(), pack, unpack, parts }]
}

/// Puts a count or tag where reading meets it before the content that depends on it.
fn headed(head: Vec<Part>, content: Part, mode: Mode) -> Vec<Part> {
    match mode {
        Mode::Radix => [vec![content], head].concat(),
        _ => [head, vec![content]].concat(),
    }
}

fn end_to_end(each: impl IntoIterator<Item = Res<Vec<Part>>>) -> Res<Vec<Part>> {
    Ok(each.into_iter().collect::<Res<Vec<_>>>()?.into_iter().flatten().collect())
}

impl Mode {
    fn order(self) -> Order {
        if let Mode::Bits(order) = self { order } else { Order::Msb }
    }
}

impl<'a> Checker<'a> {
    pub fn parts(&mut self, expr: &'a ast::Expr, mode: Mode, side: Side) -> Res<Vec<Part>> {
        self.unfold(expr, &mut |this, expr| this.parts_kind(expr, mode, side))
    }

    /// The parts of several layouts, each of which is checked even if another is faulty.
    pub fn joined_parts(
        &mut self,
        exprs: &'a [ast::Expr],
        mode: Mode,
        side: Side,
    ) -> Res<Vec<Part>> {
        end_to_end(exprs.iter().map(|expr| self.parts(expr, mode, side)).collect::<Vec<_>>())
    }

    fn parts_kind(&mut self, expr: &'a ast::Expr, mode: Mode, side: Side) -> Res<Vec<Part>> {
        let span = expr.span;
        if let ExprKind::Call(name, args) = &expr.kind {
            match (self.builtin_name(name), self.mode_named(name), mode, &args[..]) {
                (_, Some(inner @ Mode::Bits(_)), Mode::Bits(_), _)
                | (_, Some(inner @ Mode::Radix), Mode::Radix, _) => {
                    return self.joined_parts(args, inner, side);
                }
                (Some("optional" | "counted" | "pad"), _, Mode::Symbols, _)
                | (Some("pad"), _, Mode::Radix, _) => {
                    return self.fail(
                        format!("`{}` cannot stand here", name.text),
                        span,
                        "it belongs in `lsb` or `msb`",
                    );
                }
                (Some("optional"), .., [inner]) => {
                    let operand = self.operand(inner, side, None)?;
                    if !matches!(operand.place.ty, Type::Optional(_)) {
                        return self.expected(
                            "an optional",
                            &Val::Place(operand.place),
                            inner.span,
                        );
                    }
                    let parts = self.tagged(&operand.place, mode, side, span)?;
                    return Ok(via(operand, parts));
                }
                (Some("counted"), .., [count, list]) => {
                    return self.counted(count, list, mode, side);
                }
                (Some("pad"), .., [multiple, value]) => {
                    return self.pad(multiple, value, mode, side, span);
                }
                (Some("optional" | "counted" | "pad"), ..) => {
                    let label = "write `optional(x)`, `counted(u3, list)` or `pad(8, 0)`";
                    return self.fail(format!("wrong arguments for `{}`", name.text), span, label);
                }
                _ => {}
            }
        }
        match &expr.kind {
            ExprKind::Array(items) => self.joined_parts(items, mode, side),
            ExprKind::Comprehension { value, name, over } => {
                self.each_part(value, name, over, mode, side)
            }
            _ => {
                let operand = self.operand(expr, side, None)?;
                let parts = self.parts_of(&operand.place.detached(), mode, side, span)?;
                Ok(via(operand, parts))
            }
        }
    }

    /// The parts of a whole value.
    pub fn parts_of(
        &mut self,
        place: &Place,
        mode: Mode,
        side: Side,
        span: Span,
    ) -> Res<Vec<Part>> {
        self.spend(1, span)?;
        match (&place.ty, mode) {
            (ty, Mode::Bits(_)) if ty.is_scalar() && Range::of(ty).lo < 0 => {
                let error = Diagnostic::error(format!("`{}` can be below zero, so it has no bits", place.name))
                    .at(span, format!("this is a `{ty}`"))
                    .help("`radix(x)` is its offset from its lowest value; `map x -> y: u8 = x % 256` is its two's complement");
                Err(self.report(error))
            }
            (ty, _) if ty.is_scalar() => Ok(vec![Part::Number(place.clone(), mode.order())]),
            (Type::Struct(record), _) => end_to_end(
                place.fields(record).iter().map(|field| self.parts_of(field, mode, side, span)),
            ),
            (Type::Array(_, len), _)
                if place.ty.leaves().iter().map(|leaf| u64::from(leaf.len)).sum::<u64>()
                    <= SPREAD =>
            {
                end_to_end(
                    (0..*len)
                        .map(|at| self.parts_of(&place.element(&Num::of(at)), mode, side, span)),
                )
            }
            (Type::Array(..), _) => Ok(vec![self.elements(place, mode, side, span)?.into()]),
            (ty, Mode::Radix) if let Some(count) = digit_count(ty) => {
                let operand = self.numbered(place, count, side, span)?;
                let digit = Part::Number(operand.place.clone(), Order::Msb);
                Ok(via(operand, vec![digit]))
            }
            (Type::List { .. }, Mode::Radix) => {
                let elements = self.elements(place, mode, side, span)?.into();
                Ok(headed(vec![Part::Number(place.head(), Order::Msb)], elements, mode))
            }
            (Type::List { .. }, _) => {
                let rest = Some((place.clone(), span));
                Ok(vec![Repeat { rest, ..self.elements(place, mode, side, span)? }.into()])
            }
            (_, Mode::Symbols) => self.expected(
                "numbers, arrays of them, or a list",
                &Val::Place(place.clone()),
                span,
            ),
            _ => self.tagged(place, mode, side, span),
        }
    }

    /// The live elements of an array or list.
    pub fn elements(&mut self, place: &Place, mode: Mode, side: Side, span: Span) -> Res<Repeat> {
        let count = place.length();
        let (counter, at) = self.counter(&count);
        Ok(Repeat {
            counter,
            count,
            rest: None,
            parts: self.parts_of(&place.element(&at), mode, side, span)?,
        })
    }

    /// The content of an optional or an enum for each code, in order of code.
    pub fn arms(
        &mut self,
        place: &Place,
        mode: Mode,
        side: Side,
        span: Span,
    ) -> Res<Vec<(u128, Vec<Part>)>> {
        let mut arms = Vec::new();
        match &place.ty {
            Type::Optional(content) => {
                arms = vec![
                    (0, Vec::new()),
                    (1, self.parts_of(&place.content(content), mode, side, span)?),
                ];
            }
            Type::Enum(choice) => {
                for (at, variant) in choice.variants.iter().enumerate() {
                    let parts = match variant.payload.fields.is_empty() {
                        true => Vec::new(),
                        false => self.parts_of(&place.payload(choice, at), mode, side, span)?,
                    };
                    arms.push((variant.code.into(), parts));
                }
                arms.sort_by_key(|arm| arm.0);
            }
            _ => {}
        }
        Ok(arms)
    }

    fn tagged(&mut self, place: &Place, mode: Mode, side: Side, span: Span) -> Res<Vec<Part>> {
        let choice = Part::Choice { tag: place.head(), arms: self.arms(place, mode, side, span)? };
        Ok(headed(vec![Part::Number(place.head(), mode.order())], choice, mode))
    }

    /// `counted(u3, list)`
    fn counted(
        &mut self,
        count: &'a ast::Expr,
        list: &'a ast::Expr,
        mode: Mode,
        side: Side,
    ) -> Res<Vec<Part>> {
        let ty = match &count.kind {
            ExprKind::Name(text) => {
                Some(self.named_type(&Name { text: text.clone(), span: count.span })?)
            }
            _ => match self.value(count, None)? {
                range @ Val::Span { .. } if !range.is_constant() => None,
                Val::Span { start, end, .. } => {
                    Range::new(start.range.lo, end.range.lo - 1).to_type()
                }
                _ => None,
            },
        };
        let Some(ty @ Type::Int(_)) = ty.filter(|ty| Range::of(ty).lo >= 0) else {
            return self.fail(
                "expected the type of the count",
                count.span,
                "such as `u3` or `0..=5`",
            );
        };
        let operand = self.operand(list, side, None)?;
        let place = operand.place.detached();
        if !matches!(place.ty, Type::List { .. }) {
            return self.expected("a list or a text", &Val::Place(place), list.span);
        }
        if !Range::of(&place.ty).within(Range::of(&ty)) {
            let error =
                Diagnostic::error(format!("the length of `{}` does not fit its count", place.name))
                    .at(count.span, format!("this counts {}", Range::of(&ty)))
                    .at(list.span, format!("and this has {} elements", Range::of(&place.ty)));
            return Err(self.report(error));
        }
        let length = Place { name: format!("len({})", place.name).into(), ..place.head() };
        let head = self.retyped(Operand::plain(length), &ty, side, count.span)?;
        let number = Part::Number(head.place.clone(), mode.order());
        let elements = self.elements(&place, mode, side, list.span)?.into();
        Ok(via(operand, headed(via(head, vec![number]), elements, mode)))
    }

    /// `pad(6, value)`
    fn pad(
        &mut self,
        multiple: &'a ast::Expr,
        value: &'a ast::Expr,
        mode: Mode,
        side: Side,
        span: Span,
    ) -> Res<Vec<Part>> {
        let size = self.size(multiple, "a multiple")?;
        if !(2..=64).contains(&size) {
            return self.fail(
                "`pad` fills to a multiple of 2 to 64 bits",
                multiple.span,
                format!("this is {size}"),
            );
        }
        let operand = match value.kind {
            ExprKind::Number(number) => Operand::plain(Place::constant(
                "",
                &Type::range(number, number),
                &Value::Number(number),
            )),
            _ => self.operand(value, side, None)?,
        };
        let place = operand.place.clone();
        if !place.ty.is_scalar() || Range::of(&place.ty).lo < 0 {
            return self.expected("a number to pad with", &Val::Place(place), value.span);
        }
        Ok(via(
            operand,
            vec![Part::Pad { multiple: size, value: place, order: mode.order(), span }],
        ))
    }

    /// `[value for name in over]`
    fn each_part(
        &mut self,
        value: &'a ast::Expr,
        name: &'a Name,
        over: &'a ast::Expr,
        mode: Mode,
        side: Side,
    ) -> Res<Vec<Part>> {
        let (sequence, list) = self.swept(over, side)?;
        let translate = |this: &mut Self, rounds: Option<u32>| {
            if let Some(rounds) = rounds.filter(|_| list.is_none()) {
                let item = |at| {
                    this.with_item(&sequence, name, &Num::of(at), |this| {
                        this.parts(value, mode, side)
                    })
                };
                return end_to_end((0..rounds).map(item));
            }
            let (counter, round) = this.counter(&sequence.count);
            let (prelude, parts) =
                this.sweep(&sequence, name, &round, |this| this.parts(value, mode, side))?;
            let parts = vec![Part::Via { prelude, pack: Vec::new(), unpack: Vec::new(), parts }];
            let repeat = Repeat { counter, count: sequence.count.clone(), rest: None, parts };
            Ok(match (&list, mode) {
                (Some(list), Mode::Radix) => {
                    headed(vec![Part::Number(list.head(), Order::Msb)], repeat.into(), mode)
                }
                _ => vec![
                    Repeat { rest: list.clone().map(|list| (list, over.span)), ..repeat }.into(),
                ],
            })
        };
        match sequence.fixed(FEW) {
            Some(rounds) => translate(self, Some(rounds)),
            None => self.rolled_or_not(&sequence, translate),
        }
    }
}
