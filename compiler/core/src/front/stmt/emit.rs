//! `emit`: the password's symbols.

use pws_grammar::Span;
use pws_grammar::ast::{self, ExprKind};
use pws_runtime::SiteKind;
use pws_runtime::schema::{Type, Value};

use super::Pair;
use crate::front::guard::{Blame, Guard};
use crate::front::layout::{Flat, Mode, Order, Part, Side, flatten};
use crate::front::place::Place;
use crate::front::range::Range;
use crate::front::value::{Num, Val};
use crate::front::{Checker, Res, limits, types};
use crate::ir::{Expr, Table};

/// The password, and what each position may hold.
struct Symbols {
    place: Place,
    /// Repeated along the password.
    types: Vec<Type>,
    reading: bool,
    span: Span,
}

/// The least and most symbols in some parts.
fn length(flat: &[Flat]) -> Range {
    let one = |flat: &Flat| match flat {
        Flat::Part(Part::Repeat(repeat)) => {
            repeat.count.range.mul(length(&flatten(&repeat.parts, false, false)))
        }
        Flat::Part(_) => Range::new(1, 1),
        Flat::Run(_) => Range::new(0, 0),
    };
    flat.iter().map(one).fold(Range::new(0, 0), Range::add)
}

impl<'a> Checker<'a> {
    pub fn emit(&mut self, exprs: &'a [ast::Expr], span: Span) -> Res<Pair> {
        let types: Vec<_> = match &self.text {
            Some(text) => text.alphabets.iter().cloned().map(Type::Symbol).collect(),
            None => vec![Type::unsigned(8)],
        };
        let (mut parts, mut at, mut result) = (Vec::new(), 0, Ok(()));
        for expr in exprs {
            let more = match expr.kind {
                ExprKind::Number(_) | ExprKind::Text(_) => self.literal_symbols(expr, &types, at),
                _ => self.parts(expr, Mode::Symbols, Side::From),
            };
            at +=
                more.as_ref().map_or(0, |more| length(&flatten(more, false, false)).lo.as_usize());
            result = result.and(more.map(|more| parts.extend(more)));
        }
        result?;
        let total = length(&flatten(&parts, false, false));
        let most = if self.text.is_some() { limits::SYMBOLS } else { limits::CELLS };
        if total.hi == 0 || !total.within(Range::new(0, most)) {
            return self.fail(
                format!("a password has from 1 to {most} symbols"),
                span,
                format!("this has {total}"),
            );
        }
        let highest = types.iter().map(|ty| ty.bounds().1).max().unwrap_or(0);
        let place = self.temp(
            "symbols",
            &types::sequence(Type::range(0, highest), total.lo.as_u32(), total.hi.as_u32()),
        );
        let mut symbols = Symbols { place, types, reading: false, span };
        let forward = self.block(|this| {
            let end = this.pass_symbols(&symbols, &parts, &Num::of(0), true)?;
            this.store_length(&symbols.place, &end, &Guard::claim(span)).map(drop)
        })?;
        symbols.reading = true;
        let backward =
            self.block(|this| this.pass_symbols(&symbols, &parts, &Num::of(0), true).map(drop))?;
        self.signals.symbols = Some((symbols.place, span));
        Ok(Pair { forward, backward })
    }

    /// Symbols that every password has, from position `at` on.
    fn literal_symbols(
        &mut self,
        expr: &'a ast::Expr,
        types: &[Type],
        at: usize,
    ) -> Res<Vec<Part>> {
        let vals = match self.eval(expr, None)? {
            Val::Text(text) => crate::alphabet::split(&text)
                .iter()
                .map(|symbol| Val::Text(symbol.as_str().into()))
                .collect(),
            number => vec![number],
        };
        let part = |(val, ty): (Val, &Type)| {
            let val = self.coerce(&val, "", ty, expr.span)?;
            let code = self.numeric(&val, expr.span)?.range.lo.as_u128();
            Ok(Part::Number(Place::constant("", ty, &Value::Number(code)), Order::Msb))
        };
        vals.into_iter().zip(types.iter().cycle().skip(at % types.len())).map(part).collect()
    }

    /// Writes or reads the parts from a position on, and gives the position after them.
    fn pass_symbols(
        &mut self,
        symbols: &Symbols,
        parts: &[Part],
        start: &Num,
        outermost: bool,
    ) -> Res<Num> {
        let flat = flatten(parts, symbols.reading, false);
        let mut at = start.clone();
        for (i, item) in flat.iter().enumerate() {
            match item {
                Flat::Run(code) => self.b.block.extend_from_slice(code),
                Flat::Part(Part::Number(place, _)) => {
                    self.pass_symbol(symbols, place, &at)?;
                    at = at.plus(1);
                }
                Flat::Part(Part::Repeat(repeat)) => {
                    let (each, after) =
                        (length(&flatten(&repeat.parts, false, false)), length(&flat[i + 1..]));
                    let each = Num::of(each.hi);
                    if let Some((list, span)) = &repeat.rest {
                        if !outermost || after.single().is_none() || each.range.hi == 0 {
                            return Err(self.undelimited(&list.name, *span));
                        }
                        if symbols.reading {
                            self.read_length(
                                symbols,
                                list,
                                &symbols.place.length().sub(&at).plus(-after.lo),
                                &each,
                            )?;
                        }
                    }
                    let round = Num::new(
                        self.b.get(repeat.counter),
                        Range::new(0, repeat.count.range.hi - 1),
                    );
                    let first = round.mul(&each).add(&at);
                    let body = self.block(|this| {
                        this.pass_symbols(symbols, &repeat.parts, &first, false).map(drop)
                    })?;
                    self.b.repeat(
                        repeat.counter,
                        repeat.count.exact(),
                        repeat.count.range.hi.as_u32(),
                        body,
                    );
                    at = repeat.count.mul(&each).add(&at);
                }
                Flat::Part(_) => {}
            }
        }
        Ok(at)
    }

    /// Gives a list as many elements of `each` symbols as there are `left`.
    fn read_length(&mut self, symbols: &Symbols, list: &Place, left: &Num, each: &Num) -> Res<()> {
        let (spare, total) = (self.divide(true, left, each, symbols.span)?, symbols.place.length());
        let message = "no password has {} symbols".to_owned();
        self.check_with(
            spare.exact().equals(0),
            total.exact(),
            SiteKind::Length,
            "",
            message,
            symbols.span,
        );
        let count = self.divide(false, left, each, symbols.span)?;
        self.store_length(list, &count, &Guard::new(Blame::Reject, symbols.span)).map(drop)
    }

    fn pass_symbol(&mut self, symbols: &Symbols, place: &Place, at: &Num) -> Res<()> {
        self.spend(1, symbols.span)?;
        let cell = symbols.place.element(at);
        let types = match at.constant() {
            Some(at) => std::slice::from_ref(&symbols.types[at.as_usize() % symbols.types.len()]),
            None => &symbols.types[..],
        };
        if symbols.reading {
            let symbol = if let [ty] = types { Num::held(cell.held(), ty) } else { cell.load() };
            return self.receive(
                place,
                &symbol.into(),
                &Guard::new(Blame::Symbol(at.exact()), symbols.span),
            );
        }
        let (guard, name) = (Guard::claim(symbols.span), &place.name);
        let symbol = self.fit_type(
            &place.load(),
            if let [ty] = types { ty } else { &cell.ty },
            name,
            &guard,
        )?;
        let has = |ty: &Type, code: u128| Value::Number(code).is_of(ty);
        let codes = symbol.range.lo.as_u128()..=symbol.range.hi.as_u128();
        if types.len() > 1 && !types.iter().all(|ty| codes.clone().all(|code| has(ty, code))) {
            let row = cell.ty.bounds().1 + 1;
            self.spend(types.len() * row as usize / 16, symbols.span)?;
            let known =
                types.iter().flat_map(|ty| (0..row).map(move |code| u128::from(has(ty, code))));
            let index = at.exact().rem(types.len() as u128).mul(row).add(symbol.exact());
            let message = format!("`{name}` gives {{}}, which is not in its position's alphabet");
            self.check_with(
                Expr::lookup(&Table::new(known.collect()), index),
                symbol.exact(),
                SiteKind::Fault,
                name,
                message,
                symbols.span,
            );
        }
        cell.set(&mut self.b, &symbol);
        Ok(())
    }
}
