//! Which bits of which variable a place covers.
//!
//! For this purpose alone, a variable is one row of bits: its scalars end to end, with a list's
//! length, an optional's presence and an enum's code before their contents.

use pws_runtime::schema::{Struct, Type, bit_length};

use super::value::Num;
use crate::ir::Expr;

/// A position in the checker's list of variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub usize);

/// A part of a variable, as the path that leads to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Footprint {
    pub variable: VariableId,
    path: Vec<Step>,
}

/// `count` neighbouring items of `stride` bits, in a row of them that begins at bit `start` of
/// what the step before has selected.
#[derive(Clone, Debug, PartialEq)]
struct Step {
    start: u64,
    stride: u64,
    count: u64,
    /// The least and greatest position of the first item.
    first: (u64, u64),
    /// That position, as an expression and a constant.
    affine: (Expr, i128),
}

/// The length of a type's row of bits.
pub fn size(ty: &Type) -> u64 {
    let fields = |record: &Struct| record.fields.iter().map(|field| size(&field.ty)).sum::<u64>();
    let own = u64::from(ty.bits().max(1));
    match ty {
        Type::Struct(record) => fields(record),
        Type::Array(element, len) => size(element) * u64::from(*len),
        Type::List { element, max, .. } => {
            u64::from(bit_length((*max).into()).max(1)) + size(element) * u64::from(*max)
        }
        Type::Optional(content) => own + size(content),
        Type::Enum(choice) => own + choice.variants.iter().map(|v| fields(&v.payload)).sum::<u64>(),
        _ => own,
    }
}

impl Step {
    /// The bits that the step may cover.
    fn hull(&self) -> (u64, u64) {
        let (least, greatest) = self.first;
        (self.start + least * self.stride, self.start + (greatest + self.count) * self.stride)
    }

    /// Whether the two never share a bit.
    fn avoids(&self, other: &Step) -> bool {
        let ((a, a_end), (b, b_end)) = (self.hull(), other.hull());
        let gap = other.affine.1.wrapping_sub(self.affine.1);
        let in_step = (self.start, self.stride) == (other.start, other.stride)
            && self.affine.0 == other.affine.0;
        a_end <= b
            || b_end <= a
            || (in_step && (gap >= i128::from(self.count) || gap <= -i128::from(other.count)))
    }
}

impl Footprint {
    pub fn whole(variable: VariableId, ty: &Type) -> Footprint {
        Footprint { variable, path: Vec::new() }.part(0, size(ty))
    }

    /// `width` bits from `start`.
    pub fn part(&self, start: u64, width: u64) -> Footprint {
        self.run(start, width, &Num::of(0), 1)
    }

    /// `count` items of `stride` bits, from item `first` of a row that begins at bit `start`.
    pub fn run(&self, start: u64, stride: u64, first: &Num, count: u32) -> Footprint {
        let bounds = (first.range.lo.as_u64(), first.range.hi.as_u64());
        let step =
            Step { start, stride, count: count.into(), first: bounds, affine: first.affine() };
        let mut longer = self.clone();
        longer.path.push(step);
        longer
    }

    /// Whether the two can share a bit.
    pub fn overlaps(&self, other: &Footprint) -> bool {
        self.variable == other.variable
            && !self.path.iter().zip(&other.path).any(|(a, b)| a.avoids(b))
    }

    /// Whether the two can share a bit when their indexes are taken at different times.
    pub fn ever_overlaps(&self, other: &Footprint) -> bool {
        let apart = |(a, b): (&Step, &Step)| a.hull().1 <= b.hull().0 || b.hull().1 <= a.hull().0;
        self.variable == other.variable && !self.path.iter().zip(&other.path).any(apart)
    }

    /// Whether both go through the very same element, at an index that passes a test.
    pub fn shares_index(&self, other: &Footprint, test: impl Fn(&Expr) -> bool) -> bool {
        self.path.iter().zip(&other.path).any(|(a, b)| a == b && a.count == 1 && test(&a.affine.0))
    }

    /// The indexes along the path that are not constant.
    pub fn varying(&self) -> impl Iterator<Item = &(Expr, i128)> {
        self.path.iter().filter(|step| step.first.0 != step.first.1).map(|step| &step.affine)
    }

    /// Visits every range of bits that the footprint may cover.
    pub fn each_range(&self, visit: &mut impl FnMut(u64, u64)) {
        fn descend(path: &[Step], base: u64, visit: &mut impl FnMut(u64, u64)) {
            match path {
                [] => {}
                [last] => visit(base + last.hull().0, base + last.hull().1),
                [step, rest @ ..] => {
                    for item in step.first.0..step.first.1 + step.count {
                        descend(rest, base + step.start + item * step.stride, visit);
                    }
                }
            }
        }
        descend(&self.path, 0, visit);
    }
}
