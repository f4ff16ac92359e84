//! The constructors of terms. They fold what the bounds decide, and see through layouts, so that
//! a field which was packed and unpacked is the term that it was before.

use pws_compiler::ir::{Op, Table, Unary, mask};

use super::{Kind, Term, Terms};

impl Terms {
    pub fn lookup(&mut self, table: &Table, index: Term) -> Term {
        match self[index].constant() {
            Some(index) => self.constant(table.get(index)),
            None => self.intern(Kind::Lookup(table.clone(), index)),
        }
    }

    pub fn unary(&mut self, op: Unary, a: Term) -> Term {
        match self[a].constant() {
            Some(a) => self.constant(op.apply(a)),
            None => self.intern(Kind::Unary(op, a)),
        }
    }

    pub fn binary(&mut self, op: Op, a: Term, b: Term) -> Term {
        match (self[a].constant(), self[b].constant()) {
            (Some(a), Some(b)) => self.constant(op.apply(a, b)),
            (Some(_), None) if op.commutes() => self.binary(op, b, a),
            (None, Some(number)) => self.with(op, a, number),
            _ if a == b && matches!(op, Op::And | Op::Or) => a,
            _ if a == b && matches!(op, Op::Eq | Op::Le) => Term::TRUE,
            _ if a == b && matches!(op, Op::Ne | Op::Lt | Op::Xor | Op::Sub) => Term::FALSE,
            _ if op == Op::Xor
                && let Some(rest) = self.cancel(a, b).or(self.cancel(b, a)) =>
            {
                rest
            }
            _ if matches!(op, Op::Add | Op::Xor) && self[a].ones & self[b].ones == 0 => {
                self.binary(Op::Or, a, b)
            }
            (None, None) if op.commutes() => self.intern(Kind::Binary(op, a.min(b), a.max(b))),
            _ => self.intern(Kind::Binary(op, a, b)),
        }
    }

    /// `x`, if `a` is `x ^ b`.
    fn cancel(&self, a: Term, b: Term) -> Option<Term> {
        match self[a].kind {
            Kind::Binary(Op::Xor, x, y) | Kind::Binary(Op::Xor, y, x) if y == b => Some(x),
            _ => None,
        }
    }

    /// `a op number`
    pub fn with(&mut self, op: Op, a: Term, number: u128) -> Term {
        if let Some(a) = self[a].constant() {
            return self.constant(op.apply(a, number));
        }
        let power = number.is_power_of_two();
        match (op, self.split(a)) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl, _) if number == 0 => a,
            (Op::And, _) => self.field(a, 0, number),
            (Op::Shr, _) => self.field(a, number.min(128) as u32, u128::MAX),
            (Op::Mul, _) if power => self.with(Op::Shl, a, number.ilog2().into()),
            (Op::Div, _) if power => self.field(a, number.ilog2(), u128::MAX),
            (Op::Rem, _) if power => self.field(a, 0, number - 1),
            (Op::Rem, _) if self[a].high < number => a,
            (Op::Xor, Some((Op::Xor, a, first))) => self.with(op, a, first ^ number),
            (Op::Add, Some((Op::Add, a, first))) => self.with(op, a, first.wrapping_add(number)),
            (Op::Sub, Some((Op::Add, a, first))) if first >= number => {
                self.with(Op::Add, a, first - number)
            }
            (Op::Eq | Op::Ne, _) if self[a].high == 1 && number <= 1 => {
                if (op == Op::Eq) == (number == 1) { a } else { self.not(a) }
            }
            _ => self.plain(op, a, number),
        }
    }

    fn plain(&mut self, op: Op, a: Term, number: u128) -> Term {
        let number = self.constant(number);
        self.intern(Kind::Binary(op, a, number))
    }

    /// The parts of an operation with a constant.
    fn split(&self, term: Term) -> Option<(Op, Term, u128)> {
        match self[term].kind {
            Kind::Binary(op, a, b) => Some((op, a, self[b].constant()?)),
            _ => None,
        }
    }

    /// `term >> low & keep`
    fn field(&mut self, term: Term, low: u32, keep: u128) -> Term {
        let ones = self[term].ones.unbounded_shr(low);
        if ones & keep == 0 {
            return Term::FALSE;
        } else if let Some(number) = self[term].constant() {
            return self.constant(number >> low & keep);
        } else if low == 0 && ones & !keep == 0 {
            return term;
        }
        let keep = keep & mask(self[term].width() - low);
        // From here on `low` is below 128, and so is any constant shift, or `ones` would be zero.
        match (self.split(term), &self[term].kind) {
            (Some((Op::Shr, a, count)), _) => self.field(a, low + count as u32, keep),
            (Some((Op::And, a, first)), _) => self.field(a, low, keep & first >> low),
            (Some((Op::Shl, a, count)), _) => {
                let up = (count as u32).saturating_sub(low);
                let part = self.field(a, low.saturating_sub(count as u32), keep >> up);
                self.with(Op::Shl, part, up.into())
            }
            (_, &Kind::Binary(Op::Or, a, b)) if self[a].ones & self[b].ones == 0 => {
                let (a, b) = (self.field(a, low, keep), self.field(b, low, keep));
                self.binary(Op::Or, a, b)
            }
            _ => {
                let shifted = if low == 0 { term } else { self.plain(Op::Shr, term, low.into()) };
                if ones & !keep == 0 { shifted } else { self.plain(Op::And, shifted, keep) }
            }
        }
    }

    /// `then` if the condition, which is zero or one, holds.
    pub fn select(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        match (self[condition].constant(), then, otherwise) {
            (Some(0), ..) => otherwise,
            (Some(_), ..) => then,
            _ if then == otherwise => then,
            (_, Term::TRUE, Term::FALSE) => condition,
            (_, Term::FALSE, Term::TRUE) => self.not(condition),
            _ => self.intern(Kind::Select(condition, then, otherwise)),
        }
    }

    pub fn not(&mut self, condition: Term) -> Term {
        self.with(Op::Xor, condition, 1)
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.binary(Op::And, a, b)
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        self.binary(Op::Or, a, b)
    }

    pub fn equal(&mut self, a: Term, b: Term) -> Term {
        self.binary(Op::Eq, a, b)
    }

    /// Whether a term has this value.
    pub fn is(&mut self, term: Term, number: u128) -> Term {
        self.with(Op::Eq, term, number)
    }

    /// Whether a term is above this value.
    pub fn exceeds(&mut self, term: Term, number: u128) -> Term {
        let number = self.constant(number);
        self.binary(Op::Lt, number, term)
    }

    pub fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let excused = self.not(premise);
        self.or(excused, conclusion)
    }

    pub fn all(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(Term::TRUE, |all, condition| self.and(all, condition))
    }

    /// The cell at `index`, or zero past the end.
    pub fn pick(&mut self, cells: &[Term], index: Term) -> Term {
        let (low, high) = (self[index].low, self[index].high);
        if low >= cells.len() as u128 {
            return Term::FALSE;
        } else if low == high {
            return cells[low as usize];
        }
        let cells = &cells[..=high.min(cells.len() as u128 - 1) as usize];
        if let Some(entries) = cells.iter().map(|&cell| self[cell].constant()).collect() {
            return self.lookup(&Table::new(entries), index);
        }
        (low as usize..cells.len()).rev().fold(Term::FALSE, |rest, at| {
            let here = if at as u128 == high { Term::TRUE } else { self.is(index, at as u128) };
            self.select(here, cells[at], rest)
        })
    }
}
