//! `for`, with or without values carried from round to round.
//!
//! A plain loop is undone last round first. One that carries values runs its rounds in the same
//! order in both directions, which is sound because no round touches what another changes.

use std::collections::HashSet;

use pws_grammar::Span;
use pws_grammar::ast::{self, Carried, Name, StmtKind};

use super::Pair;
use crate::Diagnostic;
use crate::front::expr::Sequence;
use crate::front::live::{Access, Life};
use crate::front::place::Place;
use crate::front::scope::Binding;
use crate::front::value::{Num, Val};
use crate::front::{Checker, Res};
use crate::ir::{Expr, Node, Op, VarId, walk};

/// What a round reads and, where true, writes.
type Touched = Vec<(bool, Access)>;

struct Loop<'a> {
    sequence: Sequence,
    name: &'a Name,
    /// Each carried value, with the next round's.
    carried: Vec<(&'a Name, Place, Place)>,
    body: &'a ast::Block,
}

impl<'a> Checker<'a> {
    pub fn for_statement(
        &mut self,
        name: &'a Name,
        over: &'a ast::Expr,
        carried: &'a [Carried],
        body: &'a ast::Block,
    ) -> Res<Pair> {
        let (prelude, the_loop, reads) = self.reading(|this| {
            let sequence = this.sequence_of(over)?;
            let mut places = Vec::new();
            for Carried { name, ty, first } in carried {
                let ty = this.resolve_type(ty, &name.text, "")?;
                let (now, next) = (this.temp(&name.text, &ty), this.temp(&name.text, &ty));
                let val = this.value(first, Some(&ty))?;
                this.assign(&now, &val, first.span)?;
                places.push((name, now, next));
            }
            Ok(Loop { sequence, name, carried: places, body })
        })?;
        let pair = self.freezing(reads, "the loop", |this| {
            this.rolled_or_not(&the_loop.sequence, |this, rounds| match rounds {
                Some(rounds) => this.unrolled_statement(&the_loop, rounds),
                None => this.rolled_statement(&the_loop),
            })
        });
        Ok(pair?.after(prelude))
    }

    fn unrolled_statement(&mut self, the_loop: &Loop<'a>, rounds: u32) -> Res<Pair> {
        let (mut pairs, mut earlier) = (Vec::new(), Touched::new());
        for round in 0..rounds {
            let (pair, touched) = self.round_statement(the_loop, &Num::of(round))?;
            self.expect_independent(&touched, &earlier, |a, b| {
                a.footprint.ever_overlaps(&b.footprint)
            })?;
            earlier.extend(touched);
            pairs.push(pair);
        }
        if the_loop.carried.is_empty() {
            return Ok(Pair::sequence(pairs));
        }
        let (forward, backward): (Vec<_>, Vec<_>) =
            pairs.into_iter().map(|pair| (pair.forward, pair.backward)).unzip();
        Ok(Pair { forward: forward.concat(), backward: backward.concat() })
    }

    fn rolled_statement(&mut self, the_loop: &Loop<'a>) -> Res<Pair> {
        let count = &the_loop.sequence.count;
        let limit = count.range.hi.as_u32();
        if limit == 0 {
            return Ok(Pair::default());
        }
        let (before, (counter, round)) = (self.lives.clone(), self.counter(count));
        let (Pair { forward, mut backward }, touched) = self.round_statement(the_loop, &round)?;
        self.expect_unchanged_life(&before, the_loop.body.span)?;
        let mut changing = HashSet::new();
        walk(&forward, &mut |stmt| changing.extend(stmt.written()));
        let own = |index: &Expr| follows(index, counter, &changing);
        let clash = |a: &Access, b: &Access| {
            limit > 1
                && a.footprint.ever_overlaps(&b.footprint)
                && !a.footprint.shares_index(&b.footprint, own)
        };
        self.expect_independent(&touched, &touched, clash)?;
        let mut undoing = counter;
        if the_loop.carried.is_empty() && !backward.is_empty() {
            undoing = self.b.counter(limit);
            let mirrored = count.exact().sub(1).sub(self.b.get(undoing));
            backward.splice(0..0, self.b.nested(|builder| builder.set(counter, mirrored)));
        }
        Ok(Pair {
            forward: self
                .b
                .nested(|builder| builder.repeat(counter, count.exact(), limit, forward)),
            backward: self
                .b
                .nested(|builder| builder.repeat(undoing, count.exact(), limit, backward)),
        })
    }

    /// One round. If the loop carries values, also what the round touches beyond its own variables.
    fn round_statement(&mut self, the_loop: &Loop<'a>, round: &Num) -> Res<(Pair, Touched)> {
        let Loop { sequence, name, carried, body } = the_loop;
        let before = if carried.is_empty() { Vec::new() } else { self.lives.clone() };
        let outer = if carried.is_empty() { None } else { Some(self.touched.replace(Vec::new())) };
        let result = self.capture(|this| {
            this.with_item(sequence, name, round, |this| {
                for (name, now, next) in carried {
                    let sets = |stmt: &&ast::Stmt| matches!(&stmt.kind, StmtKind::Next { name: set, .. } if set.text == name.text);
                    let Some(setter) = body.statements.iter().find(sets) else {
                        let label = format!("put `next {} = ..;` directly in the loop's body", name.text);
                        return this.fail(format!("`{}` has no next value", name.text), name.span, label);
                    };
                    this.define(name, Binding::Carried(now.clone(), next.clone(), setter.span));
                }
                this.statements(body).and_then(|pair| this.expect_no_emit().map(|()| pair))
            })
        });
        let mut touched = Vec::new();
        if let Some(outer) = outer {
            touched = std::mem::replace(&mut self.touched, outer).unwrap_or_default();
            self.touched.iter_mut().for_each(|all| all.extend(touched.iter().cloned()));
            touched.retain(|(_, access)| {
                before.get(access.footprint.variable.0).is_some_and(|life| !life.is_dead())
            });
        }
        let (prelude, mut pair) = result?;
        if !carried.is_empty() {
            self.expect_unchanged_life(&before, body.span)?;
        }
        for (name, now, next) in carried {
            let advance =
                self.block(|this| this.assign(now, &Val::Place(next.clone()), name.span))?;
            pair.forward.extend(advance.iter().cloned());
            pair.backward.extend(advance);
        }
        Ok((pair.after(prelude), touched))
    }

    /// `next name = value;`
    pub fn next_statement(&mut self, name: &Name, value: &'a ast::Expr, span: Span) -> Res<Pair> {
        let next = match self.local(&name.text) {
            Some((_, Binding::Carried(_, next, setter))) if *setter == span => next.clone(),
            Some((_, Binding::Carried(..))) => {
                return self.fail(
                    "`next` stands once, directly in its loop's body",
                    span,
                    "use an `if` expression to choose a value",
                );
            }
            _ => {
                return self.fail(
                    format!("no loop carries `{}`", name.text),
                    name.span,
                    "write `for i in .. with name: u8 = first`",
                );
            }
        };
        let val = self.value(value, Some(&next.ty))?;
        self.assign(&next, &val, value.span).map(|()| Pair::default())
    }

    fn expect_unchanged_life(&mut self, before: &[Life], body: Span) -> Res<()> {
        let Some(id) = self.differs_from(before) else { return Ok(()) };
        let variable = self.variable(id);
        let error = Diagnostic::error(format!(
            "a round of this loop consumes or makes `{}` for good",
            variable.place.name
        ))
        .at(super::closing(body), "by the end of the round")
        .at(variable.declared, "this variable")
        .help("only a loop with a constant number of rounds, and no `with`, may do that");
        Err(self.report(error))
    }

    fn expect_independent(
        &mut self,
        these: &Touched,
        those: &Touched,
        clash: impl Fn(&Access, &Access) -> bool,
    ) -> Res<()> {
        for (writes, access) in these {
            self.spend(those.len() / 64, access.span)?;
            if let Some((_, other)) =
                those.iter().find(|other| (*writes || other.0) && clash(access, &other.1))
            {
                let mut error = Diagnostic::error(format!(
                    "the rounds of this loop share part of `{}`",
                    access.name
                ))
                .at(access.span, "one round uses this");
                if other.span != access.span {
                    error = error.at(other.span, "and another can use the same here");
                }
                return Err(self.report(error.help("in a loop `with` a value, each round has its own element; carry what the next round needs")));
            }
        }
        Ok(())
    }
}

/// Whether an index is the counter, or its negative, plus something that the loop leaves alone.
fn follows(index: &Expr, counter: VarId, changing: &HashSet<VarId>) -> bool {
    let steady = |expr: &Expr| {
        let mut steady = true;
        expr.each_load(&mut |var, _| steady &= var != counter && !changing.contains(&var));
        steady
    };
    match index.node() {
        Node::Load(var, _) => *var == counter,
        Node::Binary(Op::Add | Op::Sub, a, b) => {
            (steady(b) && follows(a, counter, changing))
                || (steady(a) && follows(b, counter, changing))
        }
        _ => false,
    }
}
