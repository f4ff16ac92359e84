//! Runs code at compile time: on nothing, for constants, or on every value of a small domain.

use std::collections::BTreeSet;

use pws_grammar::Span;
use pws_runtime::schema::{Type, Value};

use super::limits::{self, steps};
use super::place::Place;
use super::range::{Int, Range};
use super::value::{Num, Val};
use super::{Checker, Res};
use crate::Diagnostic;
use crate::ir::{Block, Expr, Machine, Stmt, VarId, mask, walk};

/// A cell that code reads and does not write, with the numbers that it can hold.
#[derive(Clone, Copy, Debug)]
pub struct Free {
    pub var: VarId,
    pub index: u128,
    pub min: u128,
    pub max: u128,
}

/// The most cases that are tried to narrow one range.
const TIGHTEN_CASES: u128 = 1 << 12;

/// How many combinations of values the cells have, if no more than `limit`.
pub fn cases(cells: &[Free], limit: u128) -> Option<u128> {
    cells.iter().try_fold(1u128, |product, cell| {
        product.checked_mul((cell.max - cell.min).checked_add(1)?).filter(|&n| n <= limit)
    })
}

/// Sets the cells to their combination numbered `case`, the last cell counting fastest.
pub fn set_case(machine: &mut Machine, cells: &[Free], mut case: u128) {
    for cell in cells.iter().rev() {
        let count = cell.max - cell.min + 1;
        machine.set(cell.var, cell.index, cell.min + case % count);
        case /= count;
    }
}

impl Checker<'_> {
    /// The inputs of some code and its results, unless there are a great many.
    pub fn free_cells(&self, block: &[Stmt], results: &[&Expr]) -> Option<Vec<Free>> {
        let (mut written, mut loaded) = (BTreeSet::new(), BTreeSet::new());
        let mut note = |var, index: &Expr| loaded.extend([(var, index.constant())]);
        walk(block, &mut |stmt| {
            stmt.exprs().for_each(|expr| expr.each_load(&mut note));
            written.extend(stmt.written());
        });
        results.iter().for_each(|expr| expr.each_load(&mut note));
        let mut cells = BTreeSet::new();
        for (var, index) in loaded.into_iter().filter(|load| !written.contains(&load.0)) {
            let len = u128::from(self.b.vars[var.0 as usize].len);
            cells.extend(index.map_or(0..len.min(129), |at| at..at + 1).map(|at| (var, at)));
        }
        let free = |&(var, index): &(VarId, u128)| {
            let any = (0, mask(self.b.vars[var.0 as usize].bits));
            let (min, max) = self.domains.get(&var).copied().unwrap_or(any);
            Free { var, index, min, max }
        };
        (cells.len() <= 128).then(|| cells.iter().map(free).collect())
    }

    /// Narrows a number's range to the values that it takes, where they are few enough to try.
    pub fn tighten(&mut self, num: &Num) -> Num {
        let offset = num.plus(-num.range.lo);
        let cells = self.free_cells(&[], &[&offset.expr]).filter(|_| offset.range.is_unsigned());
        let Some((count, cells)) = cells.and_then(|c| Some((cases(&c, TIGHTEN_CASES)?, c))) else {
            return num.clone();
        };
        self.work += count as usize / 16;
        let mut machine = Machine::new(&self.b.vars);
        // Cases outside the known range are those that a condition around this code rules out.
        let values = (0..count).map(|case| {
            set_case(&mut machine, &cells, case);
            num.range.lo + Int::from(machine.eval(&offset.expr))
        });
        let seen = values.filter(|&value| value <= num.range.hi).map(|v| Range::new(v, v));
        seen.reduce(Range::join).map_or(num.clone(), |range| num.narrowed(range))
    }

    /// Runs code that reads no variable before `start`, and gives what it leaves in a place.
    fn run_closed(
        &mut self,
        block: &Block,
        place: &Place,
        start: usize,
        span: Span,
    ) -> Res<Option<Value>> {
        let mut closed = true;
        let mut note = |var: VarId, _: &Expr| closed &= var.0 as usize >= start;
        walk(block, &mut |stmt| stmt.exprs().for_each(|expr| expr.each_load(&mut note)));
        if !closed {
            return Ok(None);
        }
        self.spend((steps(block) / limits::STEPS_PER_WORK) as usize, span)?;
        let mut machine = Machine::new(&self.b.vars);
        if let Err(failure) = machine.run(block) {
            let site = &self.sites[failure.site.0 as usize];
            let message = site.message.replacen("{}", &failure.detail.to_string(), 1);
            let mut error = Diagnostic::error(message).at(site.span, "here");
            if site.span != span {
                error = error.at(span, "while this constant is computed");
            }
            return Err(self.report(error));
        }
        let cells: Vec<_> = place.vars().into_iter().map(|var| machine.read(var)).collect();
        Ok(Some(Value::read(&place.ty, &cells, 0, 0)))
    }

    /// Evaluates code whose inputs are all constant, and gives its result as a constant.
    pub fn fold(&mut self, span: Span, compute: impl FnOnce(&mut Self) -> Res<Val>) -> Res<Val> {
        let start = self.b.vars.len();
        let (mut block, val) = self.capture(compute)?;
        if !val.is_constant() || !block.is_empty() {
            let val = match val {
                Val::Unit => Val::Unit,
                val if val.is_constant() => {
                    let nothing = self.temp("", &Type::Bool);
                    self.run_closed(&block, &nothing, start, span)?;
                    val
                }
                val => {
                    let ty = self.infer(&val, span)?;
                    let place = self.temp("", &ty);
                    block.extend(self.block(|this| this.assign(&place, &val, span))?);
                    let Some(value) = self.run_closed(&block, &place, start, span)? else {
                        let error = Diagnostic::error("expected a constant");
                        return Err(self.report(error.at(span, "not known until run time")));
                    };
                    match (Place::constant("", &ty, &value), val.ty()) {
                        (place, declared) if ty.is_scalar() => {
                            Num { ty: declared.cloned(), ..place.load() }.into()
                        }
                        (place, _) => Val::Place(place),
                    }
                }
            };
            self.forget_vars(start);
            return Ok(val);
        }
        Ok(val)
    }

    /// A value of type `ty`, if it is constant.
    pub fn constant_value(
        &mut self,
        val: &Val,
        name: &str,
        ty: &Type,
        span: Span,
    ) -> Res<Option<Value>> {
        if ty.is_scalar() && val.is_constant() {
            let val = self.coerce(val, name, ty, span)?;
            let held = self.numeric(&val, span)?.plus(-Range::of(ty).lo).plus(ty.bounds().0);
            return Ok(Some(Value::read(ty, &vec![vec![held.expr.max()]], 0, 0)));
        }
        let start = self.b.vars.len();
        let place = self.temp(name, ty);
        let block = self.block(|this| this.assign(&place, val, span))?;
        let value = self.run_closed(&block, &place, start, span)?;
        self.forget_vars(start);
        Ok(value)
    }
}
