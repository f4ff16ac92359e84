//! Run-time checks, and the proofs by range that make them unnecessary.

use pws_grammar::Span;
use pws_runtime::SiteKind;
use pws_runtime::schema::Type;

use super::place::Place;
use super::range::{Int, Range};
use super::value::Num;
use super::{Checker, Res};
use crate::ir::{Expr, SiteId, Table};
use crate::{Diagnostic, Site};

/// What it means when a value does not fit.
#[derive(Clone, Debug, PartialEq)]
pub enum Blame {
    /// The scheme is at fault, so the checker has to prove that it never happens.
    Claim,
    /// Decoding rejects the password.
    Reject,
    /// Decoding rejects the symbol at this position, counted from 0.
    Symbol(Expr),
}

/// The blame for a failure, and its place in the source.
#[derive(Clone, Debug)]
pub struct Guard {
    pub blame: Blame,
    pub span: Span,
}

impl Guard {
    pub fn new(blame: Blame, span: Span) -> Guard {
        Guard { blame, span }
    }

    pub fn claim(span: Span) -> Guard {
        Guard::new(Blame::Claim, span)
    }

    /// The kind of a failure that would be `rejected` in decoding.
    pub fn kind(&self, rejected: SiteKind) -> SiteKind {
        if self.blame == Blame::Claim { SiteKind::Fault } else { rejected }
    }

    /// The same for a check by which encoding may refuse a state.
    pub fn refusal(&self, rejected: SiteKind) -> SiteKind {
        if self.blame == Blame::Claim { SiteKind::Refused } else { rejected }
    }
}

/// Keeps an author's text from being taken for the place of a message's detail.
pub fn verbatim(text: &str) -> String {
    text.replace("{}", "{ }")
}

impl Checker<'_> {
    pub fn site(&mut self, kind: SiteKind, subject: &str, message: String, span: Span) -> SiteId {
        let next = SiteId(self.sites.len() as u32);
        let site = *self.site_ids.entry((kind, message.clone(), span)).or_insert(next);
        if site == next {
            let subject = subject.to_owned();
            self.sites.push(Site {
                kind,
                subject,
                message,
                span,
                rule: false,
                salted: false,
                compared: None,
            });
        }
        site
    }

    /// Makes the refusals among the sites from `first` on part of what says which states there are.
    pub fn mark_rules(&mut self, first: usize) {
        self.sites[first..].iter_mut().for_each(|site| site.rule = site.kind == SiteKind::Refused);
    }

    /// Fails unless the condition holds.
    pub fn check(
        &mut self,
        holds: Expr,
        kind: SiteKind,
        subject: &str,
        message: String,
        span: Span,
    ) {
        self.check_with(holds, 0.into(), kind, subject, message, span);
    }

    /// Fails with a detail unless the condition holds.
    pub fn check_with(
        &mut self,
        holds: Expr,
        detail: Expr,
        kind: SiteKind,
        subject: &str,
        message: String,
        span: Span,
    ) {
        if holds.constant() != Some(1) {
            self.claims += usize::from(kind == SiteKind::Fault);
            let site = self.site(kind, subject, message, span);
            self.b.check(holds, site, detail);
        }
    }

    /// Rejects the symbol at a position unless the condition holds.
    pub fn check_symbol(&mut self, holds: Expr, at: &Expr, span: Span) {
        let message = "the symbol at position {} cannot stand there".to_owned();
        self.check_with(holds, at.add(1), SiteKind::Symbol, "", message, span);
    }

    /// Makes sure that a number is of a scalar place's type, and gives it that type.
    pub fn fit(&mut self, num: &Num, place: &Place, guard: &Guard) -> Res<Num> {
        self.fit_type(num, &place.ty, &place.name, guard)
    }

    /// Makes sure that a number is of a scalar type, and gives it that type.
    pub fn fit_type(&mut self, num: &Num, ty: &Type, name: &str, guard: &Guard) -> Res<Num> {
        let (room, codes) = (Range::of(ty), ty.sparse_codes());
        let is_code = |value: Int| {
            codes.as_ref().is_none_or(|all| all.binary_search(&value.as_u32()).is_ok())
        };
        let all_codes = |num: &Num| match (&codes, num.constant()) {
            (None, _) => true,
            (_, Some(value)) => is_code(value),
            _ => num.ty.as_ref().is_some_and(|own| own.sparse_codes() == codes),
        };
        let mut num = num.clone();
        if !num.range.within(room) && guard.blame == Blame::Claim {
            num = self.tighten(&num);
        }
        if num.range.within(room) && all_codes(&num) {
            return Ok(num.typed(ty));
        }
        let subject = if name.is_empty() { "the value".to_owned() } else { format!("`{name}`") };
        let wanted = match ty {
            Type::Enum(_) if codes.is_some() => format!("the code of a `{ty}`"),
            Type::Symbol(_) if codes.is_some() => "the code of a symbol".to_owned(),
            _ => room.to_string(),
        };
        let never = num.range.meet(room).is_none() || num.constant().is_some();
        if never && guard.blame == Blame::Claim {
            let error = Diagnostic::error(format!("{subject} must be {wanted}"));
            return Err(self.report(error.at(guard.span, format!("this is {}", num.range))));
        }
        let num = self.bind(&num);
        let span = guard.span;
        let fail = |this: &mut Self, holds: Expr, shown: Option<(&str, Num)>| {
            let shown = shown.filter(|shown| shown.1.range.hi <= Int::from(u32::MAX));
            let (kind, detail, message) = match (&guard.blame, shown) {
                (Blame::Symbol(at), _) => return this.check_symbol(holds, at, span),
                (_, Some((sign, size))) => {
                    let message = format!("{subject} is {sign}{{}}, but must be {wanted}");
                    (guard.kind(SiteKind::Range), size.expr, message)
                }
                _ => (guard.kind(SiteKind::Range), 0.into(), format!("{subject} is not {wanted}")),
            };
            this.check_with(holds, detail, kind, name, message, span);
        };
        let high_enough = self.at_most(&Num::of(room.lo), &num, span)?.expr;
        let low_enough = self.at_most(&num, &Num::of(room.hi), span)?.expr;
        let mut holds = if num.range.lo < 0 && room.lo <= 0 {
            fail(self, high_enough, Some(("-", Num::of(0).sub(&num))));
            low_enough
        } else {
            high_enough.and(low_enough)
        };
        if let Some(codes) = &codes {
            let mut is_code = vec![0; room.hi.as_usize() + 1];
            codes.iter().for_each(|&code| is_code[code as usize] = 1);
            holds = holds.and(Expr::lookup(&Table::new(is_code), num.narrowed(room).exact()));
        }
        let positive = room.hi >= 0 && (num.range.lo >= 0 || room.lo <= 0);
        fail(self, holds, positive.then(|| ("", num.clone())));
        Ok(num.narrowed(room).typed(ty))
    }

    /// Proves from types alone that a number is in a range, as indexes and divisors must be:
    /// decoding meets them before any `require` has been checked.
    pub fn prove_within(&mut self, num: &Num, room: Range, what: &str, span: Span) -> Res<Num> {
        let num = if num.range.within(room) { num.clone() } else { self.tighten(num) };
        if num.range.within(room) {
            return Ok(num);
        }
        let verb = if num.constant().is_some() { "is" } else { "can be" };
        let error = Diagnostic::error(what).at(span, format!("this {verb} {}", num.range));
        Err(self.report(match num.constant() {
            Some(_) => error,
            None => error.help(
                "this must follow from types alone, as decoding gets here before any `require`; \
                 narrow a type, or use `%`, `min`, `max` or an `if`",
            ),
        }))
    }
}
