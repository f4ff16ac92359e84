//! Fuses comparisons with the logic on them, and with the choices and checks that they steer.

use alloc::vec;
use alloc::vec::Vec;

use super::operand::{Form, Operand};
use super::ops::{Bits, Kind, Row, Term, ZERO};
use super::select::Selector;
use crate::bytecode::Binary;

/// Whether a value is made of comparisons.
pub fn is_test(value: &Operand) -> bool {
    matches!(value.form, Form::All(_) | Form::NotAll(_))
}

/// One test for two that compare different bits of one cell with numbers.
fn both(first: Row, second: Row) -> Option<Row> {
    let in_place = |Row { a, b, c, d, .. }| {
        let number = c.wrapping_neg();
        let is_simple = b == ZERO && d == 0 && number & !a.mask == 0;
        is_simple.then(|| (a.mask.rotate_left(a.turn), number.rotate_left(a.turn)))
    };
    let ((mask, number), (other_mask, other_number)) = (in_place(first)?, in_place(second)?);
    let a = Bits { turn: 0, mask: mask | other_mask, ..first.a };
    let merged = Row { a, c: (number | other_number).wrapping_neg(), ..first };
    (a.cell == second.a.cell && mask & other_mask == 0).then_some(merged)
}

impl Selector<'_> {
    /// Tests that all hold exactly if a condition is one.
    pub fn tests(&mut self, condition: Operand) -> Vec<Row> {
        match condition.form {
            Form::All(tests) => tests,
            _ => vec![Row { a: self.bits(condition), c: u64::MAX, d: u64::MAX - 1, ..Row::EMPTY }],
        }
    }

    /// The opposite of a condition.
    pub fn not(&mut self, condition: Operand) -> Operand {
        match condition.form {
            Form::Number(holds) => Operand::number((holds == 0).into()),
            Form::NotAll(tests) => Operand::new(Form::All(tests), 1),
            _ => match self.tests(condition) {
                tests if tests.len() > 1 => Operand::new(Form::NotAll(tests), 1),
                tests => self.test(tests[0], false),
            },
        }
    }

    /// `And` or `Or` of two conditions.
    pub fn connect(&mut self, operation: Binary, a: Operand, b: Operand) -> Operand {
        let mut flip = |value| if operation == Binary::Or { self.not(value) } else { value };
        let [a, b] = [flip(a), flip(b)].map(|value| self.tests(value));
        let (mut more, fewer) = if a.len() < b.len() { (b, a) } else { (a, b) };
        for test in fewer {
            match more.last().and_then(|&last| both(last, test)) {
                Some(merged) => *more.last_mut().expect("there was a last") = merged,
                None => more.push(test),
            }
        }
        let all = Operand::new(Form::All(more), 1);
        if operation == Binary::Or { self.not(all) } else { all }
    }

    /// The last row of a condition that is made of several tests.
    pub fn truth(&mut self, condition: Operand) -> (Kind, Row) {
        if !self.by_columns {
            let chosen = self.select(condition, Operand::number(1), Operand::number(0));
            return self.row(chosen);
        }
        let (by, tests) = match condition.form {
            Form::NotAll(tests) => (Kind::Or, tests),
            _ => (Kind::And, self.tests(condition)),
        };
        let mut whole = None;
        for test in tests {
            let part = self.test(test, by == Kind::And);
            whole = Some(match whole {
                Some(before) => self.pair(by, before, part, 1),
                None => part,
            });
        }
        self.row(whole.unwrap_or(Operand::number(1)))
    }

    /// One of two values.
    pub fn select(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        let ones = then.ones | otherwise.ones;
        let form = match condition.form {
            Form::Number(holds) => return if holds != 0 { then } else { otherwise },
            Form::All(tests) if !self.by_columns => self.choose(tests, then, otherwise),
            Form::NotAll(tests) if !self.by_columns => self.choose(tests, otherwise, then),
            _ => {
                let bits = self.bits(condition);
                let (c, d) = (bits.cell.into(), bits.mask.rotate_left(bits.turn));
                let (a, b) = (self.bits(then), self.bits(otherwise));
                Form::Row(Kind::Select, Row { a, b, c, d, ..Row::EMPTY })
            }
        };
        Operand::new(form, ones)
    }

    fn choose(&mut self, tests: Vec<Row>, then: Operand, otherwise: Operand) -> Form {
        let kind = match tests.len() {
            1 => Kind::ChooseByOne,
            2 => Kind::ChooseByTwo,
            _ => Kind::ChooseByMany,
        };
        let row = self.as_terms(tests);
        Form::Row(kind, Row { a: self.bits(then), b: self.bits(otherwise), ..row })
    }

    /// Rows that go to an exit unless a condition is one.
    pub fn checks(&mut self, condition: Operand) -> (Kind, Vec<Row>) {
        match condition.form {
            Form::NotAll(tests) => {
                let kind = if tests.len() == 2 { Kind::RefuseByTwo } else { Kind::RefuseByMany };
                (kind, vec![self.as_terms(tests)])
            }
            _ => (Kind::Check, self.tests(condition)),
        }
    }

    /// A row whose terms are these tests.
    fn as_terms(&mut self, tests: Vec<Row>) -> Row {
        let term = |Row { a, b, c, d, .. }| {
            let difference = Form::Row(Kind::Sub, Row { a, b, ..Row::EMPTY });
            let bits = if b == ZERO { a } else { self.bits(Operand::new(difference, u64::MAX)) };
            Term { bits, with: c, span: d }
        };
        let terms: Vec<_> = tests.into_iter().map(term).collect();
        self.gather(ZERO, &terms)
    }

    /// `Eq`, `Ne`, `Lt` or `Le` of two values.
    pub fn compare(&mut self, operation: Binary, a: Operand, b: Operand) -> Operand {
        // `a < b` is the opposite of `b <= a`.
        let (a, b) = if operation == Binary::Lt { (b, a) } else { (a, b) };
        let holds = matches!(operation, Binary::Eq | Binary::Le);
        let test = match (operation, a.constant(), b.constant()) {
            (Binary::Eq | Binary::Ne, _, Some(number)) => self.within(a, number, 0),
            (Binary::Eq | Binary::Ne, ..) => Row { a: self.bits(a), b: self.bits(b), ..Row::EMPTY },
            (_, _, Some(max)) => self.within(a, 0, max),
            (_, Some(min), _) => self.within(b, min, u64::MAX - min),
            _ if (a.ones | b.ones) >> 63 == 0 => {
                Row { a: self.bits(b), b: self.bits(a), d: u64::MAX >> 1, ..Row::EMPTY }
            }
            _ if holds => return self.pair(Kind::Le, a, b, 1),
            _ => return self.pair(Kind::Lt, b, a, 1),
        };
        self.test(test, holds)
    }

    /// The test for a value from `min` to `min + span`.
    fn within(&mut self, value: Operand, min: u64, span: u64) -> Row {
        let (a, offset) = self.index(value);
        Row { a, c: offset.wrapping_sub(min), d: span, ..Row::EMPTY }
    }

    /// One if the test's outcome is `holds`.
    fn test(&mut self, test: Row, holds: bool) -> Operand {
        let test = match (holds, test.d) {
            (_, u64::MAX) => return Operand::number(holds.into()),
            (true, _) => test,
            (false, span) => Row { c: test.c.wrapping_sub(span + 1), d: !span - 1, ..test },
        };
        Operand::new(Form::All(vec![test]), 1)
    }
}
