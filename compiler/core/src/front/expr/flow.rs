//! `if`, `match` and blocks, as expressions and in functions.
//!
//! A `var` that holds a number is not memory but a name for its latest value, so its range
//! follows the flow of control. Memory appears only where two paths meet.

use pws_grammar::Span;
use pws_grammar::ast::{self, ExprKind};
use pws_runtime::schema::Type;

use super::pattern::Case;
use crate::front::scope::{Binding, Returned};
use crate::front::value::{Num, Val};
use crate::front::{Checker, Res};
use crate::ir::Block;

/// What one branch did.
struct Path {
    code: Block,
    val: Val,
    numbers: Vec<(usize, Num)>,
    returned: Returned,
}

impl<'a> Checker<'a> {
    /// Evaluates an expression. If it is the `last` thing that a function with `return`s does,
    /// its value is returned.
    pub fn flow(&mut self, expr: &'a ast::Expr, hint: Option<&Type>, last: bool) -> Res<Val> {
        match &expr.kind {
            ExprKind::If { condition, then, otherwise } => {
                let condition = self.condition(condition)?;
                self.conditional(&condition, hint, expr.span, &mut |this, taken| {
                    let block = if taken { Some(then) } else { otherwise.as_ref() };
                    block.map_or(Ok(Val::Unit), |block| this.pure_block(block, hint, last))
                })
            }
            ExprKind::Match { tag: Some(tag), .. } => self.fail(
                "only a statement can consume a value",
                tag.span,
                "remove `->` and this name",
            ),
            ExprKind::Match { value, arms, .. } => {
                let (subject, tag) = self.subject(value)?;
                let cases = self.cases(&subject, &tag, arms, value.span)?;
                self.first_case(&cases, hint, last, expr.span)
            }
            _ if last => self.leave(expr).map(|()| Val::Unit),
            _ => self.value(expr, hint),
        }
    }

    fn first_case(
        &mut self,
        cases: &[Case<'a>],
        hint: Option<&Type>,
        last: bool,
        span: Span,
    ) -> Res<Val> {
        let Some((case, rest)) = cases.split_first() else { return Ok(Val::Unit) };
        let arm = |this: &mut Self| {
            this.scoped(|this| {
                this.facts.extend(case.test.implies(true));
                if let Some((_, name, payload)) = &case.binding {
                    this.scope.locals.push((name, Binding::Value(Val::Place(payload.clone()))));
                }
                this.pure_block(&case.arm.body, hint, last)
            })
        };
        if rest.is_empty() {
            return arm(self);
        }
        self.conditional(&case.test, hint, span, &mut |this, taken| match taken {
            true => arm(this),
            false => this.descend(span, |this| this.first_case(rest, hint, last, span)),
        })
    }

    /// The value of each `var` that holds a number, with its position among the locals.
    pub fn numbers(&self) -> Vec<(usize, Num)> {
        let number = |(at, local): (usize, &(&str, Binding))| match &local.1 {
            Binding::Number(num, _) => Some((at, num.clone())),
            _ => None,
        };
        self.scope.locals.iter().enumerate().filter_map(number).collect()
    }

    pub fn set_number(&mut self, at: usize, value: Num) {
        if let Binding::Number(num, ty) = &mut self.scope.locals[at].1 {
            *num = Num { ty: ty.clone(), ..value };
        }
    }

    /// Takes one of two branches, and merges what they give and what they assign.
    pub fn conditional(
        &mut self,
        condition: &Num,
        hint: Option<&Type>,
        span: Span,
        branch: &mut dyn FnMut(&mut Self, bool) -> Res<Val>,
    ) -> Res<Val> {
        if let Some(value) = condition.constant() {
            return branch(self, value == 1);
        }
        let (before, returned) = (self.numbers(), self.scope.returned);
        let mut follow = |taken: bool| {
            let result = self.scoped(|this| {
                this.facts.extend(condition.implies(taken));
                this.capture(|this| {
                    let val = branch(this, taken)?;
                    let val = hint.map_or(Ok(val.clone()), |ty| this.adapt(&val, ty, span))?;
                    let refine = |(at, num): (usize, Num)| (at, this.refined(&num));
                    Ok((val, this.numbers().into_iter().map(refine).collect()))
                })
            });
            let path = result.map(|(code, (val, numbers))| Path {
                code,
                val,
                numbers,
                returned: self.scope.returned,
            });
            before.iter().for_each(|(at, num)| self.set_number(*at, num.clone()));
            self.scope.returned = returned;
            path
        };
        let (then, otherwise) = (follow(true), follow(false));
        let mut paths = [then?, otherwise?];
        let returns = paths.each_ref().map(|path| path.returned);
        self.scope.returned = if returns[0] == returns[1] { returns[0] } else { Returned::Maybe };
        let pure = paths.iter().all(|path| path.code.is_empty());
        let condition = if pure { self.bind(condition) } else { condition.clone() };
        let val = match returns.iter().position(|&returned| returned == Returned::Yes) {
            // Only the other path goes on.
            Some(gone) => {
                let Path { numbers, val, .. } = &paths[1 - gone];
                numbers.iter().for_each(|(at, num)| self.set_number(*at, num.clone()));
                self.facts.extend(condition.implies(gone == 1));
                val.clone()
            }
            None => {
                for (i, (at, old)) in before.iter().enumerate() {
                    let ends = paths.each_ref().map(|path| path.numbers[i].1.clone());
                    if ends.iter().any(|end| end.expr != old.expr || !end.range.within(old.range)) {
                        let merged = self.merge_numbers(&condition, ends, &mut paths, pure);
                        let merged = if pure { self.bind(&merged) } else { merged };
                        self.set_number(*at, merged);
                    }
                }
                self.merge_values(&condition, &mut paths, pure, hint, span)?
            }
        };
        let [then, otherwise] = paths;
        self.b.branch(condition.exact(), then.code, otherwise.code);
        Ok(val)
    }

    fn merge_numbers(
        &mut self,
        condition: &Num,
        ends: [Num; 2],
        paths: &mut [Path; 2],
        pure: bool,
    ) -> Num {
        let range = ends[0].range.join(ends[1].range);
        let ty = ends[0].ty.clone().filter(|ty| ends[1].ty.as_ref() == Some(ty));
        if pure {
            return Num {
                ty,
                ..Num::new(condition.exact().select(&ends[0].expr, &ends[1].expr), range)
            };
        }
        let slot = self.slot(range);
        for (path, end) in paths.iter_mut().zip(&ends) {
            path.code.extend(self.b.nested(|builder| slot.set(builder, end)));
        }
        Num { ty, ..slot.get(&self.b) }
    }

    fn merge_values(
        &mut self,
        condition: &Num,
        paths: &mut [Path; 2],
        pure: bool,
        hint: Option<&Type>,
        span: Span,
    ) -> Res<Val> {
        let [mut a, mut b] = paths.each_ref().map(|path| path.val.clone());
        if let (Val::Word(_) | Val::Text(_), Some(ty)) = (&a, b.ty()) {
            a = self.adapt(&a, ty, span)?;
        }
        if let (Val::Word(_) | Val::Text(_), Some(ty)) = (&b, a.ty()) {
            b = self.adapt(&b, ty, span)?;
        }
        let ty = match (&a, &b, hint) {
            (Val::Unit, Val::Unit, _) => return Ok(Val::Unit),
            (Val::Unit, ..) | (_, Val::Unit, _) => {
                return self.fail(
                    "only one branch gives a value",
                    span,
                    "every branch must, so an `if` needs an `else`",
                );
            }
            (
                Val::Num(_) | Val::Word(_) | Val::Text(_),
                Val::Num(_) | Val::Word(_) | Val::Text(_),
                _,
            ) => {
                let ends = [self.numeric(&a, span)?, self.numeric(&b, span)?];
                return Ok(self.merge_numbers(condition, ends, paths, pure).into());
            }
            (Val::Null, _, Some(ty)) | (_, Val::Null, Some(ty)) => ty.clone(),
            _ => {
                let (x, y) = (self.infer(&a, span)?, self.infer(&b, span)?);
                self.joined(&x, &y, span)?
            }
        };
        let result = self.temp("", &ty);
        for (path, val) in paths.iter_mut().zip([a, b]) {
            path.code.extend(self.block(|this| this.assign(&result, &val, span))?);
        }
        Ok(Val::Place(result))
    }

    /// The block of a function, or of an `if` or `match` that gives a value.
    pub fn pure_block(
        &mut self,
        block: &'a ast::Block,
        hint: Option<&Type>,
        last: bool,
    ) -> Res<Val> {
        self.scoped(|this| this.rest_of_block(block, 0, hint, last))
    }

    fn rest_of_block(
        &mut self,
        block: &'a ast::Block,
        from: usize,
        hint: Option<&Type>,
        last: bool,
    ) -> Res<Val> {
        let mut result = Ok(());
        for at in from..block.statements.len() + usize::from(block.value.is_some()) {
            match (self.scope.returned, &self.scope.exit, block.statements.get(at)) {
                (Returned::Yes, ..) => break,
                (Returned::Maybe, Some((_, done)), _) => {
                    let going = Num::truth(self.b.get(*done).not());
                    let rest = self.conditional(&going, hint, block.span, &mut |this, going| {
                        this.scope.returned = if going { Returned::No } else { Returned::Yes };
                        match going {
                            true => this.descend(block.span, |this| {
                                this.scoped(|this| this.rest_of_block(block, at, hint, last))
                            }),
                            false => Ok(Val::Unit),
                        }
                    });
                    return result.and(rest);
                }
                (.., Some(stmt)) => {
                    result = result.and(self.descend(stmt.span, |this| this.pure_statement(stmt)))
                }
                (.., None) if let Some(value) = &block.value => {
                    return result
                        .and(self.descend(value.span, |this| this.flow(value, hint, last)));
                }
                _ => {}
            }
        }
        result.map(|()| Val::Unit)
    }
}
