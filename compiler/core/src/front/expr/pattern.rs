//! The patterns of `match`.

use pws_grammar::Span;
use pws_grammar::ast::{self, Arm, ExprKind, Name};
use pws_runtime::schema::Type;

use crate::Diagnostic;
use crate::front::place::Place;
use crate::front::range::{Int, Range};
use crate::front::value::{Num, Val};
use crate::front::{Checker, Res};

/// An arm, with its patterns resolved.
pub struct Case<'a> {
    pub arm: &'a Arm,
    /// Whether the arm is taken, if no earlier one is.
    pub test: Num,
    /// The codes that it takes.
    pub covers: Vec<Range>,
    /// The name that it gives to a payload, and that payload.
    pub binding: Option<(Name, &'a str, Place)>,
}

impl<'a> Checker<'a> {
    /// Resolves the arms of a match on `subject`, whose code or number is `tag`.
    pub fn cases(
        &mut self,
        subject: &Val,
        tag: &Num,
        arms: &'a [Arm],
        span: Span,
    ) -> Res<Vec<Case<'a>>> {
        let cases: Vec<_> = arms.iter().map(|arm| self.case(subject, tag, arm)).collect();
        let cases = cases.into_iter().collect::<Res<Vec<_>>>()?;
        let mut covered: Vec<_> = cases.iter().flat_map(|case| &case.covers).collect();
        covered.sort_by_key(|range| range.lo);
        let codes = subject.ty().and_then(Type::sparse_codes);
        let next_code = |from: Int| match &codes {
            Some(codes) => codes.iter().map(|&code| Int::from(code)).find(|&code| code >= from),
            None => Some(from),
        };
        let mut missing = next_code(tag.range.lo);
        for range in covered {
            missing = missing.and_then(|at| {
                if range.lo <= at { next_code(at.max(range.hi + 1)) } else { Some(at) }
            });
        }
        let Some(missing) = missing.filter(|&missing| missing <= tag.range.hi) else {
            return Ok(cases);
        };
        let shown = match subject.ty() {
            Some(Type::Enum(choice)) if let Some(at) = choice.position(missing.as_u128()) => {
                choice.variants[at].name().to_owned()
            }
            Some(Type::Optional(_)) => (if missing == 0 { "null" } else { "some(_)" }).to_owned(),
            Some(Type::Bool) => (missing == 1).to_string(),
            _ => missing.to_string(),
        };
        let error = Diagnostic::error(format!("this `match` has no arm for `{shown}`"));
        Err(self.report(
            error.at(span, "not every value is covered").help("add one, or end with `_ =>`"),
        ))
    }

    fn case(&mut self, subject: &Val, tag: &Num, arm: &'a Arm) -> Res<Case<'a>> {
        let mut case = Case { arm, test: Num::truth(0.into()), covers: Vec::new(), binding: None };
        for (at, pattern) in arm.patterns.iter().enumerate() {
            let optional = matches!(subject.ty(), Some(Type::Optional(_)));
            let single = |value: Int| Range::new(value, value);
            let range = match (&pattern.kind, subject) {
                (ExprKind::Name(name), _) if name == "_" => tag.range,
                (ExprKind::Name(name), _) if optional && (name == "null" || name == "none") => {
                    single(Int::ZERO)
                }
                (ExprKind::Call(name, args), Val::Place(place)) if !place.ty.is_scalar() => {
                    let (code, payload) = self.payload(place, name)?;
                    match &args[..] {
                        [ast::Expr { kind: ExprKind::Name(text), .. }] if text == "_" => {}
                        [ast::Expr { kind: ExprKind::Name(text), span }]
                            if arm.patterns.len() == 1 =>
                        {
                            case.binding =
                                Some((Name { text: text.clone(), span: *span }, text, payload));
                        }
                        _ => {
                            return self.fail(
                                "expected one name for the payload",
                                pattern.span,
                                "in an arm of its own",
                            );
                        }
                    }
                    single(code)
                }
                _ if optional => {
                    return self.fail(
                        "expected `some(name)` or `null`",
                        pattern.span,
                        "the value is optional",
                    );
                }
                _ => self.constant_pattern(pattern, subject.ty())?,
            };
            let test = match range.single() {
                Some(value) => self.same(tag, &Num::of(value), pattern.span)?,
                None => self.between(&Num::of(range.lo), tag, &Num::of(range.hi), pattern.span)?,
            };
            let either = case.test.expr.or(&test.expr);
            case.test = if at == 0 { test } else { Num::truth(self.b.share(&either)) };
            case.covers.push(range);
        }
        Ok(case)
    }

    fn payload(&mut self, place: &Place, name: &Name) -> Res<(Int, Place)> {
        match &place.ty {
            Type::Optional(content) if name.text == "some" => {
                Ok((Int::ONE, place.content(content)))
            }
            Type::Enum(choice) => {
                let code = self.word(&name.text, &place.ty, name.span)?.range.lo;
                Ok((code, place.payload(choice, choice.position(code.as_u128()).unwrap_or(0))))
            }
            _ => self.fail("expected `some(name)` or `null`", name.span, "the value is optional"),
        }
    }

    fn constant_pattern(&mut self, pattern: &'a ast::Expr, ty: Option<&Type>) -> Res<Range> {
        let val = self.value(pattern, ty)?;
        let val = ty.map_or(Ok(val.clone()), |ty| self.adapt(&val, ty, pattern.span))?;
        match &val {
            _ if !val.is_constant() => {
                self.fail("a pattern must be constant", pattern.span, "not known until run time")
            }
            Val::Span { start, end, .. } => Ok(Range::new(start.range.lo, end.range.lo - 1)),
            _ => self.numeric(&val, pattern.span).map(|num| num.range),
        }
    }

    /// Evaluates what a `match` looks at, and reads its code or number.
    pub fn subject(&mut self, expr: &'a ast::Expr) -> Res<(Val, Num)> {
        let subject = self.eval(expr, None)?;
        let tag = match &subject {
            Val::Place(place) if matches!(place.ty, Type::Enum(_) | Type::Optional(_)) => {
                Val::Place(place.head())
            }
            other => other.clone(),
        };
        let tag = self.keep(tag, expr.span)?;
        Ok((subject, self.numeric(&tag, expr.span)?))
    }
}
