//! `map`: a one-to-one function of a small value, inverted by trying every value.

use pws_grammar::Span;
use pws_grammar::ast::{self, ExprKind, Name};
use pws_runtime::SiteKind;
use pws_runtime::schema::Value;

use super::Pair;
use super::table::Entries;
use crate::Diagnostic;
use crate::front::enumerate::{Free, cases, set_case};
use crate::front::expr::Sequence;
use crate::front::guard::Guard;
use crate::front::layout::{digit_count, from_digit};
use crate::front::limits::{self, MAP_VALUES, steps};
use crate::front::live::Effect;
use crate::front::place::Place;
use crate::front::range::{Int, Range};
use crate::front::value::{Num, Val};
use crate::front::{Checker, Res};
use crate::ir::{Block, Expr, Machine, bit_length};

/// The function of a `map`, as code.
struct Function<'p> {
    /// Stands in for the value that is mapped.
    argument: Place,
    count: u128,
    code: Block,
    result: Num,
    into: &'p Place,
    span: Span,
}

impl<'a> Checker<'a> {
    pub fn map_statement(
        &mut self,
        target: &'a ast::Expr,
        into: Option<&'a (Name, ast::Type)>,
        value: &'a ast::Expr,
    ) -> Res<Pair> {
        let from = self.target(target)?;
        let Some((name, ty)) = into else {
            self.affect(&from, Effect::Change, target.span)?;
            return self.map_place(&from, &from, target.span, value);
        };
        // The new variable is declared last, because it may take the old one's name.
        let ty = self.resolve_type(ty, &name.text, "")?;
        let result = self.temp(&name.text, &ty);
        let pair = self.map_place(&from, &result, target.span, value)?;
        self.affect(&from, Effect::Consume, target.span)?;
        let to = self.declare(name, &ty)?;
        self.affect(&to, Effect::Make, name.span)?;
        Ok(Pair::sequence(vec![pair, self.copy_pair(&result, &to, name.span)?]))
    }

    fn map_place(
        &mut self,
        from: &Place,
        to: &Place,
        span: Span,
        value: &'a ast::Expr,
    ) -> Res<Pair> {
        if from.ty.is_scalar() && to.ty.is_scalar() {
            return self.map_number(from, to, span, value);
        }
        let ExprKind::Comprehension { value: each, name, over } = &value.kind else {
            let error = Diagnostic::error("`map` takes one number to another")
                .at(span, format!("this goes from `{}` to `{}`", from.ty, to.ty))
                .help("map an array with a comprehension, as in `map a = [T[x] for x in a]`; join a struct into a number with `move`");
            return Err(self.report(error));
        };
        let (over, lengths) = (
            self.eval(over, None)?,
            [from, to].map(|place| place.ty.elements().map(|_| place.length().range)),
        );
        let own = matches!(&over, Val::Place(place) if place.footprint == from.footprint);
        let count = self
            .sequence(if own { Val::Place(from.detached()) } else { over.clone() }, span)?
            .count;
        let sequence = Sequence { val: over, count };
        if lengths != [Some(sequence.count.range); 2]
            || !(own || sequence.count.constant().is_some())
        {
            let label = format!(
                "this has {} elements, and goes from `{}` to `{}`",
                sequence.count.range, from.ty, to.ty
            );
            return self.fail(
                "a comprehension maps each element to one element",
                value.span,
                label,
            );
        }
        let element = |this: &mut Self, at: &Num| {
            let map = |this: &mut Self| {
                this.descend(span, |this| {
                    this.map_place(&from.element(at), &to.element(at), span, each)
                })
            };
            let (prelude, pair) = this.capture(|this| this.with_item(&sequence, name, at, map))?;
            Ok(pair.after(prelude))
        };
        let elements = self.rolled_or_not(&sequence, |this, rounds| {
            if let Some(rounds) = rounds {
                return Ok(Pair::sequence(
                    (0..rounds).map(|at| element(this, &Num::of(at))).collect::<Res<_>>()?,
                ));
            }
            let (counter, at) = this.counter(&sequence.count);
            let Pair { forward, backward } = element(this, &at)?;
            let limit = sequence.count.range.hi.as_u32();
            let mut all = |body, place: &Place| {
                this.b
                    .nested(|builder| builder.repeat(counter, place.length().exact(), limit, body))
            };
            Ok(Pair { forward: all(forward, from), backward: all(backward, to) })
        })?;
        let mut copy = |to: &Place, from: &Place| {
            self.block(|this| this.store_length(to, &from.length(), &Guard::claim(span)).map(drop))
        };
        Ok(Pair::sequence(vec![
            Pair { forward: copy(to, from)?, backward: copy(from, to)? },
            elements,
        ]))
    }

    fn map_number(
        &mut self,
        from: &Place,
        to: &Place,
        span: Span,
        value: &'a ast::Expr,
    ) -> Res<Pair> {
        let Some(count) = digit_count(&from.ty).filter(|&count| count <= MAP_VALUES) else {
            let error = Diagnostic::error(format!(
                "`map` takes a type with at most {MAP_VALUES} values"
            ))
            .at(span, format!("this is a `{}`", from.ty))
            .help("map a slice at a time, or build the function from `^=`, `+=` and rotations");
            return Err(self.report(error));
        };
        let argument = self.temp(&from.name, &from.ty);
        let outer = std::mem::replace(
            &mut self.mapped,
            from.footprint.clone().map(|footprint| (footprint, argument.clone())),
        );
        let function = self.capture(|this| {
            let val = this.value_for(value, &to.ty)?;
            let num = this.numeric(&val, value.span)?;
            Ok(this.bind(&num))
        });
        self.mapped = outer;
        let (code, result) = function?;
        let function = Function { argument, count, code, result, into: to, span: value.span };
        let others = self.other_inputs(&function);
        let inverse =
            others.as_ref().map(|others| self.tabulate_inverse(&function, others)).transpose()?;
        let Function { argument, code, result, .. } = &function;
        let forward = self.block(|this| {
            argument.put(&mut this.b, from.held());
            this.b.block.extend_from_slice(code);
            let proved = inverse.as_ref().is_some_and(|inverse| inverse.1);
            let result = if proved {
                result.clone()
            } else {
                this.fit(result, to, &Guard::claim(value.span))?
            };
            let result = this.snapshot(&result);
            if inverse.is_none() {
                let once = this.search(&function, &result)?.0.equals(1);
                let message =
                    format!("this `map` sends two values of `{}` to the same result", from.name);
                this.check(once, SiteKind::Fault, &from.name, message, value.span);
            }
            to.set(&mut this.b, &result);
            Ok(())
        })?;
        let backward = self.block(|this| {
            let (found, held) = match others.as_ref().zip(inverse.as_ref()) {
                Some((others, (entries, _))) => {
                    let case = others.iter().fold(Expr::from(0), |case, cell| {
                        let offset = Num::new(
                            this.b.load(cell.var, cell.index).sub(cell.min),
                            Range::new(0, cell.max - cell.min),
                        );
                        case.mul(cell.max - cell.min + 1).add(offset.exact())
                    });
                    let (found, values) =
                        this.find(entries, &case.shl(u128::from(to.ty.bits())).or(to.held()));
                    let onto = digit_count(&to.ty)
                        .zip(cases(others, MAP_VALUES))
                        .is_some_and(|(a, b)| a * b == entries.len() as u128);
                    (
                        if onto { 1.into() } else { found },
                        values.into_iter().next().unwrap_or(0.into()),
                    )
                }
                None => this
                    .search(&function, &to.load())
                    .map(|(matches, held)| (matches.equals(1), held))?,
            };
            this.check(
                found,
                SiteKind::Check,
                &to.name,
                format!("`{}` has a value that encoding never gives it", to.name),
                value.span,
            );
            from.put(&mut this.b, held);
            Ok(())
        })?;
        Ok(Pair { forward, backward })
    }

    /// What the function reads besides its argument, if all cases are few enough to try.
    fn other_inputs(&self, function: &Function) -> Option<Vec<Free>> {
        let mut others = self.free_cells(&function.code, &[&function.result.expr])?;
        others.retain(|cell| !function.argument.vars().contains(&cell.var));
        for cell in &mut others {
            let load = self.b.load(cell.var, cell.index);
            for (_, known) in self.facts.iter().filter(|fact| fact.0 == load) {
                let range = Range::new(cell.min, cell.max).meet(*known)?;
                (cell.min, cell.max) = (range.lo.as_u128(), range.hi.as_u128());
            }
        }
        let count = cases(&others, MAP_VALUES / function.count)?;
        let affordable =
            steps(&function.code).saturating_mul((count * function.count) as u64) <= 1 << 22;
        let exact = function.result.plus(-function.result.range.lo).range.is_unsigned();
        (affordable && exact && bit_length(count - 1) + function.into.ty.bits() <= 128)
            .then_some(others)
    }

    /// The argument for each case of the other inputs and each result, and whether all results fit.
    fn tabulate_inverse(&mut self, function: &Function, others: &[Free]) -> Res<(Entries, bool)> {
        let Function { argument, count, code, result, into, span } = function;
        let all = cases(others, MAP_VALUES).unwrap_or(0);
        self.spend(
            ((all * count) as u64 * steps(code).max(1) / limits::STEPS_PER_WORK) as usize,
            *span,
        )?;
        let digits = self.b.var("", 16, 1);
        let set_argument = self.b.nested(|builder| {
            argument.set(builder, &from_digit(&argument.ty, &builder.get(digits)))
        });
        let (offset, room, codes) =
            (result.plus(-result.range.lo).expr, Range::of(&into.ty), into.ty.sparse_codes());
        let (mut entries, mut fits, stand_in) = (Entries::new(), true, argument.held());
        // A loop's index is computed from its bounds and its round, which are not independent.
        let is_input = |var| others.iter().any(|cell| (cell.var, cell.index) == (var, 0));
        let indexes: Vec<_> = (self.counters.iter().map(|counter| &counter.0))
            .filter(|index| {
                let mut known = true;
                index.expr.each_load(&mut |var, at| known &= is_input(var) && at.max() == 0);
                known
            })
            .map(|index| (index.plus(-index.range.lo).expr, index.range.hi - index.range.lo))
            .collect();
        let mut machine = Machine::new(&self.b.vars);
        for (case, digit) in (0..all).flat_map(|case| (0..*count).map(move |digit| (case, digit))) {
            set_case(&mut machine, others, case);
            if indexes.iter().any(|(offset, most)| Int::from(machine.eval(offset)) > *most) {
                continue;
            }
            machine.set(digits, 0, digit);
            let ran = machine.run(&set_argument).and_then(|()| machine.run(code));
            let value = result.range.lo + Int::from(machine.eval(&offset));
            let is_code = |codes: &Vec<u32>| codes.binary_search(&value.as_u32()).is_ok();
            if ran.is_err()
                || value < room.lo
                || value > room.hi
                || !codes.as_ref().is_none_or(is_code)
            {
                fits = false;
                continue;
            }
            let held = machine.eval(&stand_in);
            let key = case.unbounded_shl(into.ty.bits())
                | ((value - room.lo).as_u128() + into.ty.bounds().0);
            if let Some(first) = entries.insert(key, vec![held]) {
                let show = |held| {
                    Value::read(&argument.ty, &vec![vec![held]], 0, 0)
                        .show(&argument.ty)
                        .to_string()
                };
                let mut label = format!("both {} and {} give {value}", show(first[0]), show(held));
                for (at, cell) in others.iter().enumerate() {
                    let var = &self.b.vars[cell.var.0 as usize];
                    let name = if var.len > 1 {
                        format!("{}[{}]", var.name, cell.index)
                    } else {
                        var.name.clone()
                    };
                    label += &format!(
                        " {} `{name}` is {}",
                        if at == 0 { "when" } else { "and" },
                        machine.get(cell.var, cell.index)
                    );
                }
                let error = Diagnostic::error(format!(
                    "this `map` of `{}` is not one-to-one",
                    argument.name
                ))
                .at(*span, label);
                return Err(self.report(error.help("decoding could not tell which was meant")));
            }
        }
        Ok((entries, fits))
    }

    /// Tries every argument at run time: how many give `wanted`, up to 2, and the last that does.
    fn search(&mut self, function: &Function, wanted: &Num) -> Res<(Expr, Expr)> {
        let Function { argument, count, code, result, span, .. } = function;
        let (matches, found) = (self.b.var("matches", 2, 1), self.temp("", &argument.ty));
        self.b.set(matches, 0);
        found.put(&mut self.b, 0.into());
        self.each(&Num::of(*count), |this, digit| {
            argument.set(&mut this.b, &from_digit(&argument.ty, &digit.expr));
            this.b.block.extend_from_slice(code);
            let same = this.same(result, wanted, *span)?;
            this.when(same.expr, |this| {
                this.b.set(matches, this.b.get(matches).equals(0).select(1, 2));
                found.put(&mut this.b, argument.held());
                Ok(())
            })
        })?;
        Ok((self.b.get(matches), found.held()))
    }
}
