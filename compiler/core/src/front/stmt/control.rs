//! `if`, `match` and calls of steps.

use pws_grammar::Span;
use pws_grammar::ast::{self, Arm, ExprKind, ItemKind, Name};
use pws_runtime::schema::Type;

use super::Pair;
use crate::Diagnostic;
use crate::front::expr::Case;
use crate::front::live::{Access, Effect};
use crate::front::place::{Place, tag_type};
use crate::front::range::{Int, Range};
use crate::front::scope::{Binding, Frame, Scope};
use crate::front::value::{Num, Val};
use crate::front::{Checker, Res};

impl<'a> Checker<'a> {
    pub fn if_statement(
        &mut self,
        condition: &'a ast::Expr,
        then: &'a ast::Block,
        otherwise: Option<&'a ast::Block>,
        span: Span,
    ) -> Res<Pair> {
        let (prelude, test, reads) = self.reading(|this| this.condition(condition))?;
        let pair = self.freezing(reads, "the condition", |this| {
            this.branches(&test, span, &mut |this, taken| {
                if taken { Some(then) } else { otherwise }
                    .map_or(Ok(Pair::default()), |block| this.statements(block))
            })
        });
        Ok(pair?.after(prelude))
    }

    /// Takes the same branch in both directions.
    fn branches(
        &mut self,
        test: &Num,
        span: Span,
        branch: &mut dyn FnMut(&mut Self, bool) -> Res<Pair>,
    ) -> Res<Pair> {
        if let Some(value) = test.constant() {
            return branch(self, value == 1);
        }
        let mut follow = |this: &mut Self, taken| {
            this.scoped(|this| {
                this.facts.extend(test.implies(taken));
                branch(this, taken).and_then(|pair| this.expect_no_emit().map(|()| pair))
            })
        };
        let before = self.lives.clone();
        self.spend(before.len() / 64, span)?;
        let then = follow(self, true);
        let after_then = std::mem::replace(&mut self.lives, before);
        let otherwise = follow(self, false);
        if let Some(id) = self.differs_from(&after_then) {
            let variable = self.variable(id);
            let (name, ty) = (&variable.place.name, &variable.place.ty);
            let error = Diagnostic::error(format!("`{name}: {ty}` is left alive by only one branch"))
                .at(closing(span), "after these branches")
                .at(variable.declared, "this variable")
                .help("each branch must consume and make the same variables, with the same types; `drop` what a branch does not store");
            return Err(self.report(error));
        }
        let (then, otherwise) = (then?, otherwise?);
        Ok(Pair {
            forward: self
                .b
                .nested(|builder| builder.branch(test.exact(), then.forward, otherwise.forward)),
            backward: self
                .b
                .nested(|builder| builder.branch(test.exact(), then.backward, otherwise.backward)),
        })
    }

    pub fn expect_no_emit(&mut self) -> Res<()> {
        let Some((_, span)) = self.signals.symbols.take() else { return Ok(()) };
        let error = Diagnostic::error("`emit` cannot be in a branch or a loop")
            .at(span, "decoding starts here, knowing nothing");
        Err(self
            .report(error.help("have each branch make the same list, and emit that afterwards")))
    }

    /// `match value { .. }`, or `match value -> tag { .. }`, which consumes the value.
    pub fn match_statement(
        &mut self,
        value: &'a ast::Expr,
        tag: Option<&Name>,
        arms: &'a [Arm],
        span: Span,
    ) -> Res<Pair> {
        let Some(tag) = tag else {
            let (prelude, cases, reads) = self.reading(|this| {
                let (subject, tag) = this.subject(value)?;
                this.cases(&subject, &tag, arms, value.span)
            })?;
            let pair =
                self.freezing(reads, "the `match`", |this| this.arms_in_turn(&cases, false, span));
            return Ok(pair?.after(prelude));
        };
        let made = self.reading(|this| {
            let whole = this.target(value)?;
            if !matches!(whole.ty, Type::Enum(_) | Type::Optional(_)) {
                return this.expected("an enum or an optional", &Val::Place(whole), value.span);
            }
            this.affect(&whole, Effect::Consume, value.span)?;
            let code = this.declare(tag, &tag_type(&whole.ty))?;
            this.affect(&code, Effect::Make, tag.span)?;
            Ok((whole.detached(), code))
        });
        self.frames[self.scope.frame].poisoned.extend(made.is_err().then(|| tag.text.clone()));
        let (prelude, (whole, code), mut reads) = made?;
        let made = Pair {
            forward: self.b.nested(|builder| code.put(builder, whole.head().held())),
            backward: self.b.nested(|builder| whole.head().put(builder, code.held())),
        };
        let (tests, cases) = self.capture(|this| {
            this.cases(&Val::Place(whole.clone()), &code.load(), arms, value.span)
        })?;
        self.expect_payloads_bound(&whole, &cases)?;
        reads.extend(code.footprint.map(|footprint| Access {
            footprint,
            name: code.name,
            span: tag.span,
        }));
        let arms =
            self.freezing(reads, "the `match`", |this| this.arms_in_turn(&cases, true, span))?;
        Ok(Pair::sequence(vec![made, arms.after(tests)]).after(prelude))
    }

    fn expect_payloads_bound(&mut self, whole: &Place, cases: &[Case]) -> Res<()> {
        let loaded: Vec<_> = match &whole.ty {
            Type::Enum(choice) => choice
                .variants
                .iter()
                .filter(|v| !v.payload.fields.is_empty())
                .map(|v| (Int::from(v.code), v.name()))
                .collect(),
            _ => vec![(Int::ONE, "some")],
        };
        for (code, name) in loaded {
            let covers = |case: &&Case| {
                case.covers.iter().any(|range| Range::new(code, code).within(*range))
            };
            if let Some(case) = cases.iter().find(covers).filter(|case| case.binding.is_none()) {
                let error = Diagnostic::error(format!("the payload of `{name}` is never stored"))
                    .at(case.arm.patterns[0].span, "this arm does not name it")
                    .help(format!("write `{name}(x) =>`, and store `x`"));
                return Err(self.report(error));
            }
        }
        Ok(())
    }

    fn arms_in_turn(&mut self, cases: &[Case<'a>], consuming: bool, span: Span) -> Res<Pair> {
        let Some((case, rest)) = cases.split_first() else { return Ok(Pair::default()) };
        let test = if rest.is_empty() { Num::of(1) } else { case.test.clone() };
        self.branches(&test, span, &mut |this, taken| match taken {
            true => this.scoped(|this| this.arm(case, consuming)),
            false => this.descend(span, |this| this.arms_in_turn(rest, consuming, span)),
        })
    }

    fn arm(&mut self, case: &Case<'a>, consuming: bool) -> Res<Pair> {
        self.facts.extend(case.test.implies(true));
        let Some((name, text, payload)) = &case.binding else {
            return self.statements(&case.arm.body);
        };
        if !consuming {
            self.scope.locals.push((text, Binding::Value(Val::Place(payload.clone()))));
            return self.statements(&case.arm.body);
        }
        if payload.leaves.is_empty() {
            return self.fail(
                format!("`{}` has no payload", payload.ty),
                name.span,
                "there is nothing to name",
            );
        }
        let mut bound = None;
        let copy = self.simple(case.arm.patterns[0].span, |this| {
            let own = this.declare(name, &payload.ty)?;
            this.affect(&own, Effect::Make, name.span)?;
            bound = own.footprint.as_ref().map(|footprint| footprint.variable);
            this.copy_pair(payload, &own, name.span)
        })?;
        let body = self.statements(&case.arm.body)?;
        self.expect_consumed(bound.into_iter(), closing(case.arm.body.span))?;
        Ok(Pair::sequence(vec![copy, body]))
    }

    /// Copies a value to a place of the same type, and back.
    pub fn copy_pair(&mut self, from: &Place, to: &Place, span: Span) -> Res<Pair> {
        Ok(Pair {
            forward: self.block(|this| this.assign(to, &Val::Place(from.clone()), span))?,
            backward: self.block(|this| this.assign(from, &Val::Place(to.clone()), span))?,
        })
    }

    /// `name(args);` Each argument is evaluated where the step uses it, like a `def`.
    pub fn call_step(&mut self, name: &Name, args: &'a [ast::Expr], span: Span) -> Res<Pair> {
        let Some(ItemKind::Step { name: declared, params, body }) = self.globals.kind(&name.text)
        else {
            let steps = self.globals.names(|kind| matches!(kind, ItemKind::Step { .. }));
            let error = Diagnostic::error(format!("there is no step `{}`", name.text))
                .at(name.span, "only a step is called as a statement");
            self.variables.iter_mut().for_each(|variable| variable.excused = true);
            return Err(self.report(error.suggest(&name.text, steps)));
        };
        self.expect_arguments(declared, params.len(), args.len(), span)?;
        let mut locals = Vec::new();
        for (param, arg) in params.iter().zip(args) {
            let binding = match &arg.kind {
                ExprKind::Typed(name, ty) => {
                    let ty = self.resolve_type(ty, &name.text, "")?;
                    Binding::Value(Val::Place(self.declare(name, &ty)?))
                }
                _ => self.closure(arg),
            };
            if let Some(ty) = &param.ty {
                self.expect_argument_type(&param.name, ty, &binding, arg)?;
            }
            locals.push((&*param.name.text, binding));
        }
        self.frames.push(Frame::default());
        let scope =
            Scope { frame: self.frames.len() - 1, has_variables: true, locals, ..Scope::default() };
        self.expanding(declared, span, |this| {
            this.within(scope, |this| {
                let pair = this.statements(body)?;
                let mut own: Vec<_> =
                    this.frames[this.scope.frame].variables.values().flatten().copied().collect();
                own.sort_unstable();
                this.expect_consumed(own.into_iter(), closing(body.span)).map(|()| pair)
            })
        })
    }

    /// A variable must have the parameter's very type, and any other value must fit it.
    fn expect_argument_type(
        &mut self,
        param: &Name,
        ty: &'a ast::Type,
        binding: &Binding,
        arg: &'a ast::Expr,
    ) -> Res<()> {
        let (wanted, any_length) =
            self.within(Scope::default(), |this| this.parameter_type(ty, &param.text))?;
        let claims = self.claims;
        let check = self.block(|this| {
            let val = if let Binding::Value(val) = binding {
                val.clone()
            } else {
                this.eval(arg, Some(&wanted))?
            };
            let element = |ty: &Type| ty.elements().map(|elements| elements.0.clone());
            match &val {
                Val::Place(place) if place.footprint.is_some() => {
                    if place.ty == wanted || (any_length && element(&place.ty) == element(&wanted))
                    {
                        return Ok(());
                    }
                    let error = Diagnostic::error(format!(
                        "`{}` has another type than this argument",
                        param.text
                    ))
                    .at(arg.span, format!("this is a `{}`", place.ty))
                    .at(ty.span, "and this is wanted");
                    Err(this.report(error))
                }
                _ => this.pass(val, &param.text, (wanted.clone(), any_length), arg.span).map(drop),
            }
        });
        if check.is_ok() && self.claims > claims {
            return self.fail(
                format!("this might not fit `{}`", param.text),
                arg.span,
                format!("that is a `{wanted}`"),
            );
        }
        check.map(drop)
    }
}

/// The last character of a block.
pub fn closing(block: Span) -> Span {
    Span { start: block.end.saturating_sub(1), ..block }
}
