//! Fuses the operations of an expression into as few rows as it can.

use alloc::vec;
use alloc::vec::Vec;

use super::conditions::is_test;
use super::operand::{Form, Operand, Sum, ones_up_to};
use super::ops::{Bits, Kind, Row, Term, ZERO};
use super::schedule::Schedule;
use super::space::Space;
use super::translate::Cells;
use crate::bytecode::{Binary, Instruction};

/// Builds operands, and writes the rows that they need.
pub struct Selector<'a> {
    pub space: &'a mut Space,
    pub schedule: Schedule,
    pub terms: Vec<Term>,
    /// Whether the rows are for running by columns, where a test is best a row of its own.
    pub by_columns: bool,
}

/// The top of a stack that has been verified to be deep enough.
pub fn pop<const N: usize>(stack: &mut Vec<Operand>) -> [Operand; N] {
    let mut operands = stack.drain(stack.len() - N..);
    core::array::from_fn(|_| operands.next().expect("N operands were drained"))
}

impl<'a> Selector<'a> {
    pub fn new(space: &'a mut Space) -> Self {
        Selector { space, schedule: Schedule::default(), terms: Vec::new(), by_columns: false }
    }

    /// Applies an instruction that is no statement, and that reads no variable.
    pub fn compute(&mut self, instruction: Instruction, stack: &mut Vec<Operand>) {
        let value = match instruction {
            Instruction::Push(number) => Operand::number(number),
            Instruction::Binary(operation) => {
                let [a, b] = pop(stack);
                self.binary(operation, a, b)
            }
            Instruction::Select => {
                let [condition, then, otherwise] = pop(stack);
                self.select(condition, then, otherwise)
            }
            _ => match (instruction, pop(stack)) {
                (Instruction::Lookup(table), [index]) => self.lookup(table, index),
                (Instruction::Count, [value]) => self.count(Kind::Count, value),
                (_, [value]) => self.count(Kind::Parity, value),
            },
        };
        stack.push(value);
    }

    /// A cell of a variable.
    pub fn load(&mut self, cells: Cells, index: Operand) -> Operand {
        let form = match index.constant() {
            Some(index) if index >= cells.len => return Operand::number(0),
            Some(index) => Form::Bits(Bits::whole(cells.first + index as u32)),
            None => {
                let (a, offset) = self.index(index);
                let c = offset.wrapping_add(cells.first.into());
                Form::Row(Kind::Load, Row { a, c, ..Row::EMPTY })
            }
        };
        Operand::new(form, cells.ones)
    }

    /// Puts a value in a cell of a variable.
    pub fn store(&mut self, cells: Cells, index: Operand, value: Operand) {
        match index.constant() {
            Some(index) if index >= cells.len => {}
            Some(index) => {
                let (kind, mut row) = self.row(value);
                row.out.cell = cells.first + index as u32;
                self.schedule.compute(kind, row, &self.terms, true);
            }
            None => {
                let ((a, c), b) = (self.index(index), self.bits(value));
                self.schedule.store(Row { out: Bits::whole(cells.first), a, b, c, d: cells.len });
            }
        }
    }

    /// Where a value can be read.
    pub fn bits(&mut self, value: Operand) -> Bits {
        match self.row(value) {
            (Kind::Move, row) => row.a,
            (kind, mut row) => {
                row.out.cell = self.space.temporary();
                self.schedule.compute(kind, row, &self.terms, false);
                Bits::whole(row.out.cell)
            }
        }
    }

    /// An index, as something to read and a number to add to that.
    pub fn index(&mut self, mut index: Operand) -> (Bits, u64) {
        let offset = match &mut index.form {
            Form::Sum(sum) if sum.is(Binary::Add) => core::mem::take(&mut sum.number),
            _ => 0,
        };
        (self.bits(index), offset)
    }

    /// The last row of a value. Any others are written.
    pub fn row(&mut self, value: Operand) -> (Kind, Row) {
        match value.form {
            Form::Number(number) => {
                (Kind::Move, Row { a: self.space.constant(number), ..Row::EMPTY })
            }
            Form::Bits(a) => (Kind::Move, Row { a, ..Row::EMPTY }),
            Form::Row(kind, row) => (kind, row),
            Form::Sum(sum) => self.total(sum),
            Form::All(ref tests) if tests.len() == 1 => (Kind::Test, tests[0]),
            Form::All(_) | Form::NotAll(_) => self.truth(value),
        }
    }

    fn total(&mut self, sum: Sum) -> (Kind, Row) {
        let Sum { operation, number, mut fields, lookups } = sum;
        let (pair, of_fields, of_lookups) = match operation {
            Some(Binary::Add) => (Kind::Add, Kind::AddFields, Kind::AddLookups),
            Some(Binary::Or) => (Kind::Or, Kind::OrFields, Kind::OrLookups),
            _ => (Kind::Xor, Kind::XorFields, Kind::XorLookups),
        };
        if !lookups.is_empty() {
            let looked_up =
                |term: Term, b, d| Row { a: term.bits, b, c: term.with, d, ..Row::EMPTY };
            match (&lookups[..], &fields[..], number) {
                (&[only], [], 0) => return (Kind::Lookup, looked_up(only, ZERO, 0)),
                (&[a, b], [], 0) if pair == Kind::Xor => {
                    return (Kind::XorTwoLookups, looked_up(a, b.bits, b.with));
                }
                _ => {}
            }
            let rest = Sum { operation, number, fields, lookups: Vec::new() };
            let first = self.bits(Operand::new(Form::Sum(rest), u64::MAX));
            return match (&lookups[..], pair) {
                (&[only], Kind::Xor) => (Kind::XorLookup, looked_up(only, first, 0)),
                (&[only], Kind::Add) => (Kind::AddLookup, looked_up(only, first, 0)),
                _ => (of_lookups, self.gather(first, &lookups)),
            };
        }
        if number != 0 {
            fields.push(Term::new(self.space.constant(number), 1));
        }
        let first = fields.iter().position(|field| field.with == 1);
        let first = first.map_or(ZERO, |at| fields.remove(at).bits);
        let row = |a, b, c| Row { a, b, c, ..Row::EMPTY };
        match fields[..] {
            [] => (Kind::Move, row(first, ZERO, 0)),
            [Term { bits, with: 1, .. }] => (pair, row(first, bits, 0)),
            [Term { bits, with: u64::MAX, .. }] => (Kind::Sub, row(first, bits, 0)),
            [Term { bits, with, .. }] => (Kind::MulAdd, row(bits, first, with)),
            _ => (of_fields, self.gather(first, &fields)),
        }
    }

    /// A row on `a` and these terms.
    pub fn gather(&mut self, a: Bits, terms: &[Term]) -> Row {
        let c = self.terms.len() as u64;
        self.terms.extend(terms);
        Row { a, c, d: self.terms.len() as u64, ..Row::EMPTY }
    }

    /// A value as a sum that `fits`, which a sum of one field must.
    fn sum(&mut self, value: Operand, fits: impl Fn(&Sum) -> bool) -> Sum {
        match value.form {
            Form::Number(number) => Sum { number, ..Sum::default() },
            Form::Sum(sum) if fits(&sum) => sum,
            _ => Sum { fields: vec![Term::new(self.bits(value), 1)], ..Sum::default() },
        }
    }

    /// An entry of a table.
    fn lookup(&mut self, table: u32, index: Operand) -> Operand {
        let table = self.space.tables[table as usize];
        match index.constant() {
            Some(index) if index >= table.len => Operand::number(0),
            Some(index) => Operand::number(self.space.entries[(table.start + index) as usize]),
            None => {
                let (bits, offset) = self.index(index);
                let lookups = vec![Term::new(bits, table.start.wrapping_add(offset))];
                Operand::new(Form::Sum(Sum { lookups, ..Sum::default() }), table.ones)
            }
        }
    }

    /// [`Kind::Count`] or [`Kind::Parity`] of a value.
    fn count(&mut self, kind: Kind, value: Operand) -> Operand {
        let most = u64::from(value.ones.count_ones());
        let ones = if kind == Kind::Parity { 1 } else { ones_up_to(most) };
        match value.constant() {
            Some(_) => Operand::number(most & ones),
            None => self.pair(kind, value, Operand::number(0), ones),
        }
    }

    /// An operation on two values.
    pub fn binary(&mut self, operation: Binary, a: Operand, b: Operand) -> Operand {
        use Binary::*;
        match (operation, a.constant(), b.constant()) {
            (_, Some(a), Some(b)) => Operand::number(operation.apply(a, b)),
            (Add | Mul | And | Or | Xor | Eq | Ne, Some(_), _) => self.binary(operation, b, a),
            (Add | Sub | Or | Xor, _, Some(0)) | (Mul | Div, _, Some(1)) => a,
            (And, _, Some(mask)) => self.shape(a, 0, mask),
            (Shr, _, Some(count @ ..64)) => self.shape(a, count as u32, u64::MAX >> count),
            (Shl, _, Some(count @ ..64)) => self.scale(a, 1 << count),
            (Mul, _, Some(factor)) => self.scale(a, factor),
            (Div | Rem, _, Some(divisor @ 2..)) => self.divide(operation, a, divisor),
            (Sub, ..) => {
                let negative = self.scale(b, u64::MAX);
                self.binary(Add, a, negative)
            }
            (Xor, _, Some(1)) if is_test(&a) => self.not(a),
            (And | Or, ..) if a.ones | b.ones == 1 && (is_test(&a) || is_test(&b)) => {
                self.connect(operation, a, b)
            }
            (Add | Or | Xor, ..) => self.combine(operation, a, b),
            (Eq | Ne | Lt | Le, ..) => self.compare(operation, a, b),
            _ => {
                let (kind, ones) = match operation {
                    And => (Kind::And, a.ones & b.ones),
                    Mul => (Kind::Mul, ones_up_to(a.ones.saturating_mul(b.ones))),
                    Div => (Kind::Div, ones_up_to(a.ones)),
                    Rem => (Kind::Rem, ones_up_to(a.ones.min(b.ones))),
                    Shr => (Kind::Shr, ones_up_to(a.ones)),
                    _ => (Kind::Shl, u64::MAX),
                };
                self.pair(kind, a, b, ones)
            }
        }
    }

    /// A row on two values.
    pub fn pair(&mut self, kind: Kind, a: Operand, b: Operand, ones: u64) -> Operand {
        let row = Row { a: self.bits(a), b: self.bits(b), ..Row::EMPTY };
        Operand::new(Form::Row(kind, row), ones)
    }

    /// A value rotated right and then masked.
    fn shape(&mut self, value: Operand, turn: u32, mask: u64) -> Operand {
        let ones = value.ones.rotate_right(turn) & mask;
        let form = match value.form {
            _ if turn == 0 && ones == value.ones => return value,
            Form::Bits(bits) => Form::Bits(bits.then(turn, ones)),
            Form::Sum(mut sum)
                if turn != 0 && sum.spreads() && sum.operation != Some(Binary::Add) =>
            {
                sum.number = sum.number.rotate_right(turn) & mask;
                sum.fields.iter_mut().for_each(|field| field.bits = field.bits.then(turn, mask));
                Form::Sum(sum)
            }
            _ => match self.row(value) {
                (Kind::Move, row) => Form::Bits(row.a.then(turn, mask)),
                (kind, row) => Form::Row(kind, Row { out: row.out.then(turn, mask), ..row }),
            },
        };
        Operand::new(form, ones)
    }

    /// A value times a number.
    fn scale(&mut self, value: Operand, factor: u64) -> Operand {
        let (shift, is_shift) = (factor.trailing_zeros(), factor.is_power_of_two());
        let adds = |sum: &Sum| sum.spreads() && sum.is(Binary::Add);
        let spread = matches!(&value.form, Form::Sum(sum) if adds(sum) && sum.operation.is_some());
        if let Some(number) = value.constant() {
            return Operand::number(number.wrapping_mul(factor));
        } else if is_shift && !spread {
            return self.shape(value, (64 - shift) % 64, u64::MAX << shift);
        }
        let ones = match is_shift {
            true => value.ones << shift,
            false => ones_up_to(value.ones.saturating_mul(factor)) & u64::MAX.unbounded_shl(shift),
        };
        let mut sum = self.sum(value, adds);
        sum.fields.iter_mut().for_each(|field| field.with = field.with.wrapping_mul(factor));
        let number = sum.number.wrapping_mul(factor);
        Operand::new(Form::Sum(Sum { operation: Some(Binary::Add), number, ..sum }), ones)
    }

    /// A quotient or remainder, for a divisor above one.
    fn divide(&mut self, operation: Binary, value: Operand, divisor: u64) -> Operand {
        let (kind, slow, max) = match operation {
            Binary::Div => (Kind::Quotient, Kind::Div, value.ones / divisor),
            _ => (Kind::Remainder, Kind::Rem, value.ones.min(divisor - 1)),
        };
        // The reciprocal is rounded up. It is exact while the error stays below one in 2^64.
        let reciprocal = u64::MAX / divisor + 1;
        if value.ones.checked_mul(reciprocal.wrapping_mul(divisor)).is_none() {
            return self.pair(slow, value, Operand::number(divisor), ones_up_to(max));
        }
        let row = Row { a: self.bits(value), c: reciprocal, d: divisor, ..Row::EMPTY };
        Operand::new(Form::Row(kind, row), ones_up_to(max))
    }

    /// `Add`, `Or` or `Xor` of two values.
    fn combine(&mut self, mut operation: Binary, a: Operand, b: Operand) -> Operand {
        let apart = a.ones & b.ones == 0;
        let mut ones = a.ones | b.ones;
        if apart {
            let own = |value: &Operand| match &value.form {
                Form::Sum(sum) => sum.operation,
                _ => None,
            };
            operation = own(&a).or(own(&b)).unwrap_or(operation);
        } else if operation == Binary::Add {
            ones = ones_up_to(a.ones.saturating_add(b.ones)) & u64::MAX << ones.trailing_zeros();
        }
        let [a, b] = [a, b].map(|value| self.sum(value, |sum| sum.is(operation)));
        let free = apart && a.operation.is_none() && b.operation.is_none();
        Operand::new(Form::Sum(a.join(b, (!free).then_some(operation))), ones)
    }
}
