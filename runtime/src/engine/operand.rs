//! Values that are not computed yet, so that what is done to them next can join the same row.

use alloc::vec::Vec;

use super::ops::{Bits, Kind, Row, Term};
use crate::bytecode::Binary;

/// A value on the stack while a routine is translated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    pub form: Form,
    /// The bits that may be set, which is also a bound.
    pub ones: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    Number(u64),
    Bits(Bits),
    /// The result of a row that has no cell for it yet.
    Row(Kind, Row),
    Sum(Sum),
    /// One if all of these tests hold.
    All(Vec<Row>),
    /// One unless all of these tests hold. There are at least two.
    NotAll(Vec<Row>),
}

/// A number, fields and look-ups, combined by one operation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sum {
    /// `Add`, `Or` or `Xor`; or `None` if no two parts share a bit, so that all three would do.
    /// Only with `Add` may a field's factor be other than one.
    pub operation: Option<Binary>,
    pub number: u64,
    pub fields: Vec<Term>,
    pub lookups: Vec<Term>,
}

/// The most fields that are changed one by one to save a row, which keeps loading linear.
const SPREAD: usize = 64;

/// The bits that numbers up to `max` may have set.
pub fn ones_up_to(max: u64) -> u64 {
    u64::MAX.unbounded_shr(max.leading_zeros())
}

impl Operand {
    pub fn number(number: u64) -> Operand {
        Operand { form: Form::Number(number), ones: number }
    }

    pub fn new(form: Form, ones: u64) -> Operand {
        if ones == 0 { Operand::number(0) } else { Operand { form, ones } }
    }

    pub fn constant(&self) -> Option<u64> {
        if let Form::Number(number) = self.form { Some(number) } else { None }
    }
}

impl Sum {
    /// Whether it is as it would be if its parts were combined by this operation.
    pub fn is(&self, operation: Binary) -> bool {
        self.operation.is_none_or(|own| own == operation)
    }

    /// Whether it has only a number and a few fields.
    pub fn spreads(&self) -> bool {
        self.lookups.is_empty() && self.fields.len() <= SPREAD
    }

    /// Combines two that are both of this operation.
    pub fn join(mut self, mut other: Sum, operation: Option<Binary>) -> Sum {
        if self.fields.len() + self.lookups.len() < other.fields.len() + other.lookups.len() {
            core::mem::swap(&mut self, &mut other);
        }
        self.fields.append(&mut other.fields);
        self.lookups.append(&mut other.lookups);
        let number = operation.unwrap_or(Binary::Or).apply(self.number, other.number);
        Sum { operation, number, ..self }
    }
}
