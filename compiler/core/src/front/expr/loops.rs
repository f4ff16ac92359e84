//! Loops in functions, and the ranges that their `var`s reach.

use std::collections::BTreeMap;

use pws_grammar::ast::{self, Name};
use pws_runtime::schema::Type;

use super::Sequence;
use super::function::has_return;
use crate::front::range::Range;
use crate::front::scope::{Binding, Returned};
use crate::front::value::Num;
use crate::front::{Checker, Res};

/// After this many rounds without settling, a `var` is taken to reach all of its declared type.
const PATIENCE: u32 = 300;

/// The ranges of the `var`s that a loop changes, by their positions among the locals.
type Invariant = BTreeMap<usize, Range>;

struct Loop<'a> {
    sequence: Sequence,
    name: &'a Name,
    body: &'a ast::Block,
}

impl<'a> Checker<'a> {
    /// `for name in over { body }`
    pub fn pure_loop(
        &mut self,
        name: &'a Name,
        over: &'a ast::Expr,
        body: &'a ast::Block,
    ) -> Res<()> {
        let the_loop = Loop { sequence: self.sequence_of(over)?, name, body };
        self.rolled_or_not(&the_loop.sequence, |this, rounds| match rounds {
            Some(rounds) => {
                (0..rounds).try_for_each(|round| this.round(&the_loop, &Num::of(round)))
            }
            None => this.rolled(&the_loop),
        })
    }

    fn round(&mut self, the_loop: &Loop<'a>, round: &Num) -> Res<()> {
        let Loop { sequence, name, body } = the_loop;
        let val = self.with_item(sequence, name, round, |this| {
            if let Some((_, Binding::Value(item))) = this.scope.locals.last().cloned()
                && item.ty().is_some_and(Type::is_scalar)
            {
                let item = this.keep(item, name.span)?;
                this.define(name, Binding::Value(item));
            }
            this.pure_block(body, None, false)
        })?;
        self.expect_unit(&val, body.span)
    }

    /// Translates the body once. The ranges that it assumes are widened a round at a time, until
    /// they hold for every round or for as many as there can be.
    fn rolled(&mut self, the_loop: &Loop<'a>) -> Res<()> {
        let rounds = the_loop.sequence.count.range.hi.as_u32();
        if rounds == 0 {
            return Ok(());
        }
        let mut assumed = Invariant::new();
        for round in 1..rounds.max(2) {
            let mut reached = None;
            let settled = |_: &Self, ends: &Invariant, _| *reached.insert(ends.clone()) == assumed;
            if self.attempt(|this| this.assuming(the_loop, &assumed), settled).is_some() {
                return Ok(());
            }
            let Some(reached) = reached else { break };
            assumed = reached;
            // Declared types usually suffice, and then need only one more pass.
            let declared = self.declared(&assumed);
            let proved = |_: &Self, ends: &Invariant, claims: bool| !claims && *ends == declared;
            if round == 2
                && declared != assumed
                && self.attempt(|this| this.assuming(the_loop, &declared), proved).is_some()
            {
                return Ok(());
            }
            if round >= PATIENCE {
                assumed = declared;
            }
        }
        self.assuming(the_loop, &assumed).map(drop)
    }

    fn declared(&self, invariant: &Invariant) -> Invariant {
        let widen = |(&at, &range): (&usize, &Range)| match &self.scope.locals[at].1 {
            Binding::Number(_, Some(ty)) => (at, Range::of(ty)),
            _ => (at, range),
        };
        invariant.iter().map(widen).collect()
    }

    /// Writes the loop, assuming these ranges at the start of each round. Gives the ranges that
    /// also cover its end.
    fn assuming(&mut self, the_loop: &Loop<'a>, assumed: &Invariant) -> Res<Invariant> {
        let before = self.numbers();
        // The memory for each is sized once the last round's result is known.
        let mut starts = Vec::new();
        for (&at, &range) in assumed {
            let slot = self.slot(range);
            self.set_number(at, slot.get(&self.b));
            starts.push((at, slot));
        }
        let may_return = has_return(the_loop.body);
        if may_return {
            self.scope.returned = Returned::Maybe;
        }
        let count = &the_loop.sequence.count;
        let (counter, round) = self.counter(count);
        let entering = self.numbers();
        let mut body = self.block(|this| this.round(the_loop, &round))?;
        if may_return {
            self.scope.returned = Returned::Maybe;
        }
        let (mut reached, mut closing, mut opening) = (Invariant::new(), Vec::new(), Vec::new());
        for (((at, first), (_, start)), (_, end)) in
            before.iter().zip(&entering).zip(self.numbers())
        {
            if !assumed.contains_key(at) && end.expr == start.expr && end.range.within(start.range)
            {
                continue;
            }
            let range = first.range.join(start.range).join(end.range);
            reached.insert(*at, range);
            let own = starts.iter().find(|start| start.0 == *at).map(|start| &start.1);
            let carrier = self.slot(range);
            carrier.set(&mut self.b, first);
            closing.extend(self.b.nested(|builder| carrier.set(builder, &end)));
            if let Some(own) = own {
                opening.extend(self.b.nested(|builder| own.set(builder, &carrier.get(builder))));
            }
            self.set_number(*at, carrier.get(&self.b));
        }
        body.splice(0..0, opening);
        body.extend(closing);
        self.b.repeat(counter, count.exact(), count.range.hi.as_u32(), body);
        Ok(reached)
    }
}
