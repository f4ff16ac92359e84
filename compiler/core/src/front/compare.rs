//! Equality of values of every type.

use pws_grammar::Span;
use pws_runtime::schema::Type;

use super::place::Place;
use super::types::same_names;
use super::value::{Num, Val};
use super::{Checker, Res};
use crate::ir::Expr;

impl Checker<'_> {
    /// Whether two values are the same.
    pub fn equal(&mut self, a: &Val, b: &Val, span: Span) -> Res<Expr> {
        self.spend(1, span)?;
        let a = b.ty().map_or(Ok(a.clone()), |ty| self.adapt(a, ty, span))?;
        let b = a.ty().map_or(Ok(b.clone()), |ty| self.adapt(b, ty, span))?;
        let rank = |val: &Val| match val.ty().filter(|_| matches!(val, Val::Place(_))) {
            Some(Type::Optional(_)) => 2,
            Some(ty) => u8::from(!ty.is_scalar()),
            None => 0,
        };
        let (a, b) = if rank(&a) < rank(&b) { (b, a) } else { (a, b) };
        match (&a, &b) {
            (Val::Place(place), _) if rank(&a) > 0 => self.equal_to_place(place, &b, span),
            (Val::Items(x), Val::Items(y)) if x.items.len() != y.items.len() => Ok(0.into()),
            (Val::Items(x), Val::Items(y)) => {
                self.all_equal(x.items.iter().cloned().zip(y.items.iter().cloned()), span)
            }
            _ => {
                let (a, b) = (self.numeric(&a, span)?, self.numeric(&b, span)?);
                Ok(self.same(&a, &b, span)?.expr)
            }
        }
    }

    fn all_equal(&mut self, pairs: impl Iterator<Item = (Val, Val)>, span: Span) -> Res<Expr> {
        let mut all = Expr::from(1);
        for (at, (a, b)) in pairs.enumerate() {
            all = all.and(self.equal(&a, &b, span)?);
            if at % 16 == 15 {
                all = self.b.snapshot(&all);
            }
        }
        Ok(all)
    }

    /// `first`, and also what `then` computes, which runs only if `first` holds.
    fn and_then(&mut self, first: Expr, then: impl FnOnce(&mut Self) -> Res<Expr>) -> Res<Expr> {
        let (mut block, second) = self.capture(then)?;
        if block.is_empty() {
            return Ok(first.and(second));
        }
        let both = self.b.var("same", 1, 1);
        self.b.set(both, 0);
        block.extend(self.b.nested(|builder| builder.set(both, second)));
        self.b.branch(first, block, Vec::new());
        Ok(self.b.get(both))
    }

    fn equal_to_place(&mut self, a: &Place, b: &Val, span: Span) -> Res<Expr> {
        let other = if let Val::Place(other) = b { Some((other, &other.ty)) } else { None };
        let places =
            |this: &mut Self, x: Place, y: Place| this.equal(&Val::Place(x), &Val::Place(y), span);
        match (&a.ty, b, other) {
            (Type::Optional(_), Val::Null, _) => Ok(a.head().held().not()),
            (Type::Optional(x), _, Some((other, Type::Optional(y)))) => {
                let (mine, theirs) = (a.head().held(), other.head().held());
                let both = self.and_then(mine.and(&theirs), |this| {
                    places(this, a.content(x), other.content(y))
                })?;
                Ok(both.or(mine.or(theirs).not()))
            }
            (Type::Optional(content), ..) => self.and_then(a.head().held(), |this| {
                this.equal(&Val::Place(a.content(content)), b, span)
            }),
            (Type::Array(_, room) | Type::List { max: room, .. }, Val::Items(list), _) => {
                let same_length =
                    self.same(&a.length(), &Num::of(list.items.len() as u64), span)?;
                let mine = (0..*room).map(|at| Val::Place(a.element(&Num::of(at))));
                self.and_then(same_length.expr, |this| {
                    this.all_equal(mine.zip(list.items.iter().cloned()), span)
                })
            }
            (Type::Array(..) | Type::List { .. }, _, Some((other, ty)))
                if ty.elements().is_some() =>
            {
                let same_length = self.same(&a.length(), &other.length(), span)?;
                let length = a.length().narrowed(other.length().range);
                self.and_then(same_length.expr.clone(), |this| {
                    let all = this.b.var("same", 1, 1);
                    this.b.set(all, 1);
                    if same_length.constant().is_none_or(|same| same == 1) {
                        this.each(&length, |this, at| {
                            let same = places(this, a.element(at), other.element(at))?;
                            this.b.set(all, this.b.get(all).and(same));
                            Ok(())
                        })?;
                    }
                    Ok(this.b.get(all))
                })
            }
            (Type::Struct(x), _, Some((other, Type::Struct(y)))) if same_names(x, y) => {
                let (mine, theirs) = (a.fields(x).into_iter(), other.fields(y).into_iter());
                self.all_equal(mine.map(Val::Place).zip(theirs.map(Val::Place)), span)
            }
            (Type::Enum(choice), _, Some((other, ty))) if *ty == a.ty => {
                let mut all = a.head().held().equals(other.head().held());
                for (at, variant) in choice.variants.iter().enumerate() {
                    let chosen = all.and(a.head().held().equals(u128::from(variant.code)));
                    let chosen = self.b.snapshot(&chosen);
                    let same = self.and_then(chosen.clone(), |this| {
                        places(this, a.payload(choice, at), other.payload(choice, at))
                    })?;
                    all = self.b.snapshot(&all.and(chosen.not().or(same)));
                }
                Ok(all)
            }
            (Type::Enum(_), Val::Num(code), _) => Ok(self.same(&a.head().load(), code, span)?.expr),
            (ty, ..) => self.expected(&format!("a `{ty}` to compare with"), b, span),
        }
    }
}
