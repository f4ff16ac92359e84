//! The statements that compute, check or change one value.

use pws_grammar::Span;
use pws_grammar::ast::{self, Name, Text};
use pws_runtime::SiteKind;
use pws_runtime::schema::Type;

use super::Pair;
use crate::Diagnostic;
use crate::front::guard::{Blame, Guard, verbatim};
use crate::front::live::Effect;
use crate::front::place::Place;
use crate::front::range::Range;
use crate::front::value::Val;
use crate::front::{Checker, Res, limits};
use crate::ir::Expr;

impl<'a> Checker<'a> {
    /// Evaluates an expression, and reads its literals as values of `ty`.
    pub fn value_for(&mut self, expr: &'a ast::Expr, ty: &Type) -> Res<Val> {
        let val = self.value(expr, Some(ty))?;
        self.adapt(&val, ty, expr.span)
    }

    /// `let name: ty = value;`
    pub fn let_statement(
        &mut self,
        name: &Name,
        ty: Option<&'a ast::Type>,
        value: &'a ast::Expr,
        span: Span,
    ) -> Res<Pair> {
        let declared = ty.map(|ty| self.resolve_type(ty, &name.text, "")).transpose()?;
        let val = self.value(value, declared.as_ref())?;
        let Some(ty) = declared.or(val.ty().cloned()) else {
            let error = Diagnostic::error(format!("`{}` needs a type", name.text))
                .at(name.span, "whatever is stored has a declared type")
                .help("add one, as in `let x: u8 = ..`; to name a value that is not stored, use `def`");
            return Err(self.report(error));
        };
        let place = self.declare(name, &ty)?;
        self.affect(&place, Effect::Make, name.span)?;
        let val = self.adapt(&val, &ty, value.span)?;
        let forward = self.block(|this| this.assign(&place, &val, value.span))?;
        let backward = self.block(|this| this.verify(&place, val, span))?;
        Ok(Pair { forward, backward })
    }

    /// Rejects a password unless the place, which it filled, holds the value.
    fn verify(&mut self, place: &Place, mut val: Val, span: Span) -> Res<()> {
        let site = self.site(
            SiteKind::Check,
            &place.name,
            format!("`{}` does not match", place.name),
            span,
        );
        // The value is put in memory, so that an explanation can show it.
        if let Val::Num(num) = &val
            && place.ty.is_scalar()
            && place.window.is_none()
            && place.index.constant() == Some(0)
            && let Some(ty) = if num.range.within(Range::of(&place.ty)) {
                Some(place.ty.clone())
            } else {
                num.range.to_type()
            }
        {
            let expected = self.temp("expected", &ty);
            expected.set(&mut self.b, num);
            self.sites[site.0 as usize].compared = Some([place.watched(), expected.watched()]);
            val = expected.load().narrowed(num.range).into();
        }
        let same = self.equal(&Val::Place(place.clone()), &val, span)?;
        self.b.check(same, site, 0);
        Ok(())
    }

    /// `drop target = value;`
    pub fn drop_statement(
        &mut self,
        target: &'a ast::Expr,
        value: &'a ast::Expr,
        span: Span,
    ) -> Res<Pair> {
        let place = self.target(target)?;
        let val = self.value_for(value, &place.ty)?;
        self.affect(&place, Effect::Consume, target.span)?;
        if let Val::Num(num) = &val
            && place.ty.is_scalar()
            && num.range.meet(Range::of(&place.ty)).is_none()
        {
            self.fit(num, &place, &Guard::claim(value.span))?;
        }
        let forward = self.block(|this| {
            let same = this.equal(&Val::Place(place.clone()), &val, span)?;
            let message =
                format!("`{}` must be {} here", this.quote(target.span), this.quote(value.span));
            this.check(same, SiteKind::Refused, &place.name, message, span);
            Ok(())
        })?;
        let backward =
            self.block(|this| this.store(&place, &val, &Guard::new(Blame::Reject, span)))?;
        Ok(Pair { forward, backward })
    }

    /// Some source text on one line, for a message.
    pub fn quote(&self, span: Span) -> String {
        let text = pws_grammar::strip_comments(self.sources.text(span));
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let short = &line[..line.floor_char_boundary(60)];
        verbatim(&if short.len() < line.len() { format!("{short}…") } else { line })
    }

    /// `swap a, b;`
    pub fn swap(&mut self, a: &'a ast::Expr, b: &'a ast::Expr) -> Res<Pair> {
        let (x, y) = (self.target(a), self.target(b));
        let (x, y) = (x?, y?);
        if x.ty != y.ty {
            let error = Diagnostic::error("only values of one type can be swapped")
                .at(a.span, format!("this is a `{}`", x.ty))
                .at(b.span, format!("and this is a `{}`", y.ty));
            return Err(self.report(error));
        }
        let overlap =
            x.footprint.as_ref().zip(y.footprint.as_ref()).is_some_and(|(x, y)| x.overlaps(y));
        if overlap && (x.window.is_some() || y.window.is_some()) && x.ty != Type::unsigned(1) {
            return self.fail(
                "these slices can overlap",
                a.span.to(b.span),
                "swapping them would lose bits",
            );
        }
        self.affect(&x, Effect::Change, a.span)?;
        self.affect(&y, Effect::Change, b.span)?;
        let saved = self.temp(&x.name, &x.ty);
        for (to, from) in [(&saved, &x), (&x, &y), (&y, &saved)] {
            self.assign(to, &Val::Place(from.clone()), a.span)?;
        }
        Ok(Pair::default())
    }

    /// `require condition, "why";`
    pub fn require(&mut self, condition: &'a ast::Expr, why: Option<&Text>) -> Res<Pair> {
        let holds = self.condition(condition)?;
        let message = why.map_or_else(
            || format!("`{}` does not hold", self.quote(condition.span)),
            |why| verbatim(&why.value),
        );
        self.check(holds.expr, SiteKind::Refused, "", message, condition.span);
        Ok(Pair::default())
    }

    /// `warn condition, "why";`
    pub fn warn(&mut self, condition: &'a ast::Expr, why: &Text) -> Res<Pair> {
        let holds = self.condition(condition)?;
        let known = &mut self.signals.warnings;
        let bit = known.iter().position(|known| *known == why.value).unwrap_or(known.len());
        if bit == limits::WARNINGS {
            return self.fail(
                format!("a scheme may have {bit} different warnings"),
                why.span,
                "this is one more",
            );
        }
        if bit == known.len() {
            known.push(why.value.clone());
        }
        self.raise(
            |signals| &mut signals.warned,
            "warnings",
            limits::WARNINGS as u32,
            holds.expr.not().shl(bit as u128),
        );
        Ok(Pair::default())
    }

    /// `prefer condition;`
    pub fn prefer(&mut self, condition: &'a ast::Expr) -> Res<Pair> {
        let forward = self.block(|this| {
            let holds = this.condition(condition)?;
            this.shun(holds.expr.not());
            Ok(())
        })?;
        Ok(Pair { forward, backward: Vec::new() })
    }

    /// Steers the choice of salt away from those for which a condition holds.
    pub fn shun(&mut self, condition: Expr) {
        self.raise(|signals| &mut signals.shunned, "shunned", 1, condition);
    }

    /// `accept target = value;`
    pub fn accept(&mut self, target: &'a ast::Expr, value: &'a ast::Expr, span: Span) -> Res<Pair> {
        let place = self.target(target)?;
        self.affect(&place, Effect::Change, target.span)?;
        let val = self.value_for(value, &place.ty)?;
        let val = self.keep(val, value.span)?;
        let same = self.equal(&Val::Place(place.clone()), &val, span)?;
        // It alone may read what it changes, because encoding changes nothing.
        self.reads.retain(|read| {
            place.footprint.as_ref().is_none_or(|own| !own.overlaps(&read.footprint))
        });
        let forward = self.block(|this| {
            let message =
                format!("`accept` changes the `{}` of a password that is printed", place.name);
            this.check(same.clone(), SiteKind::Fault, &place.name, message, span);
            Ok(())
        })?;
        let backward = self.block(|this| {
            this.raise(|signals| &mut signals.alias, "alias", 1, same.not());
            let (new, guard) = (this.temp(&place.name, &place.ty), Guard::new(Blame::Reject, span));
            this.store(&new, &val, &guard)?;
            this.store(&place, &Val::Place(new), &guard)
        })?;
        Ok(Pair { forward, backward })
    }
}
