//! What loops and comprehensions run over: a range, an array or a list.

use pws_grammar::Span;
use pws_grammar::ast::{self, Name};
use pws_runtime::schema::Type;

use crate::front::range::{Int, Range};
use crate::front::scope::Binding;
use crate::front::value::{Num, Val};
use crate::front::{Checker, Res, limits, types};

/// Up to this many items are written out one by one, in place of a loop.
pub const FEW: u32 = 64;

/// Items to run over.
#[derive(Clone, Debug)]
pub struct Sequence {
    pub val: Val,
    pub count: Num,
}

impl Sequence {
    /// The number of items, if it is constant and at most `most`.
    pub fn fixed(&self, most: u32) -> Option<u32> {
        self.count.constant().filter(|&count| count <= Int::from(most)).map(Int::as_u32)
    }
}

impl<'a> Checker<'a> {
    /// Reads how many items a value has, and nothing else of it.
    pub fn sequence(&mut self, val: Val, span: Span) -> Res<Sequence> {
        let count = match &val {
            Val::Span { start, end, .. } => {
                let gap = end.sub(start);
                let gap = if start.affine().0 == end.affine().0 {
                    Num::of(end.affine().1 - start.affine().1)
                } else {
                    gap
                };
                let any = self.at_most(&Num::of(0), &gap, span)?.expr;
                let range = Range::new(gap.range.lo.max(Int::ZERO), gap.range.hi.max(Int::ZERO));
                Num::new(any.select(&gap.expr, 0), range)
            }
            Val::Items(list) => Num::of(list.items.len() as u64),
            Val::Place(place) if let Type::List { .. } = place.ty => {
                let length = self.fetch(Val::Place(place.head()), span)?;
                self.numeric(&length, span)?
            }
            Val::Place(place) if let Type::Array(..) = place.ty => place.length(),
            _ => return self.expected("a range, an array or a list", &val, span),
        };
        if count.range.hi > Int::from(limits::ROUNDS) {
            let message = format!("a loop may have at most {} rounds", limits::ROUNDS);
            return self.fail(message, span, format!("this has {}", count.range));
        }
        Ok(Sequence { val, count })
    }

    pub fn sequence_of(&mut self, over: &'a ast::Expr) -> Res<Sequence> {
        let val = self.eval(over, None)?;
        self.sequence(val, over.span)
    }

    /// The item of a round.
    pub fn item_at(&mut self, sequence: &Sequence, round: &Num, span: Span) -> Res<Val> {
        Ok(match (&sequence.val, round.constant()) {
            (Val::Span { start, end, reversed }, _) => {
                let value = if *reversed { end.plus(-1).sub(round) } else { round.add(start) };
                let value = value.narrowed(Range::new(start.range.lo, end.range.hi - 1));
                self.counters.push((value.clone(), end.clone()));
                value.into()
            }
            (Val::Items(list), Some(at)) => list.items[at.as_usize()].clone(),
            (val, _) => Val::Place(self.in_memory(val, span)?.element(round)),
        })
    }

    /// Runs `work` with a name for the item of a round.
    pub fn with_item<T>(
        &mut self,
        sequence: &Sequence,
        name: &'a Name,
        round: &Num,
        work: impl FnOnce(&mut Self) -> Res<T>,
    ) -> Res<T> {
        self.scoped(|this| {
            let item = this.item_at(sequence, round, name.span)?;
            this.define(name, Binding::Value(item));
            work(this)
        })
    }

    /// Writes code for each item: in a loop, unless the items are written out in the source.
    pub fn visit(
        &mut self,
        sequence: &Sequence,
        span: Span,
        write: &mut dyn FnMut(&mut Self, Val) -> Res<()>,
    ) -> Res<()> {
        if let Val::Items(list) = &sequence.val {
            return list.items.iter().try_for_each(|item| write(self, item.clone()));
        }
        self.each(&sequence.count, |this, round| {
            let item = this.scoped(|this| this.item_at(sequence, round, span))?;
            write(this, item)
        })
    }

    /// Translates a loop once for all rounds if that works, and proves as much as translating
    /// it round by round would. `translate` is given the number of rounds in the second case.
    pub fn rolled_or_not<T>(
        &mut self,
        sequence: &Sequence,
        mut translate: impl FnMut(&mut Self, Option<u32>) -> Res<T>,
    ) -> Res<T> {
        let Some(rounds) = sequence.fixed(limits::UNROLLED) else { return translate(self, None) };
        if rounds > 1 {
            let short = rounds <= 4 * FEW;
            let rolled =
                self.attempt(|this| translate(this, None), |_, _, claims| !(claims && short));
            if let Some(result) = rolled {
                return Ok(result);
            }
        }
        translate(self, Some(rounds))
    }

    /// `[value for name in over]`
    pub fn comprehension(
        &mut self,
        value: &'a ast::Expr,
        name: &'a Name,
        over: &'a ast::Expr,
        hint: Option<&Type>,
    ) -> Res<Val> {
        let sequence = self.sequence_of(over)?;
        let item = |this: &mut Self, round: &Num| {
            this.with_item(&sequence, name, round, |this| {
                this.sealed(|this| this.item(value, hint))
            })
        };
        let translate = |this: &mut Self, rounds: Option<u32>| match rounds {
            Some(rounds) => (0..rounds)
                .map(|round| item(this, &Num::of(round)))
                .collect::<Res<_>>()
                .map(Val::items),
            None => this.tabulate(&sequence.count, value.span, item),
        };
        match sequence.fixed(FEW) {
            Some(rounds) => translate(self, Some(rounds)),
            None => self.rolled_or_not(&sequence, translate),
        }
    }

    /// `[value; count]`
    pub fn repeated(
        &mut self,
        value: &'a ast::Expr,
        count: &'a ast::Expr,
        hint: Option<&Type>,
    ) -> Res<Val> {
        let (val, count) = (self.item(value, hint)?, self.size(count, "a length")?);
        if count > FEW && matches!(val, Val::Num(_) | Val::Place(_)) {
            return self.tabulate(&Num::of(count), value.span, |_, _| Ok(val));
        }
        self.spend((count as usize).saturating_mul(val.weight()), value.span)?;
        Ok(Val::items(vec![val; count as usize]))
    }

    /// An array or list, filled by a loop.
    pub fn tabulate(
        &mut self,
        count: &Num,
        span: Span,
        item: impl FnOnce(&mut Self, &Num) -> Res<Val>,
    ) -> Res<Val> {
        let (min, max) = (count.range.lo.as_u32(), count.range.hi.as_u32());
        let (counter, round) = self.counter(count);
        let (mut body, val) = self.capture(|this| item(this, &round))?;
        let element = self.infer(&val, span)?;
        let ty = self.affordable(types::sequence(element, min, max), span)?;
        let place = self.temp("", &ty);
        if min < max {
            place.head().set(&mut self.b, count);
        }
        body.extend(self.block(|this| this.assign(&place.element(&round), &val, span))?);
        self.b.repeat(counter, count.exact(), max, body);
        Ok(Val::Place(place))
    }
}
