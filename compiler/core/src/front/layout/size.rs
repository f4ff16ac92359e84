//! How many bits a layout has, and whether it can be read back.

use std::fmt;

use pws_grammar::Span;

use super::{Flat, Part, flatten};
use crate::Diagnostic;
use crate::front::{Checker, Res, Stop};

/// From `min` to `max` bits, in multiples of `step` above `min`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub min: u64,
    pub max: u64,
    pub step: u64,
}

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The size of a layout.
pub fn of(parts: &[Part]) -> Size {
    parts.iter().fold(Size::default(), Size::then)
}

pub fn of_flat(flat: &[Flat]) -> Size {
    flat.iter().fold(Size::default(), |size, flat| match flat {
        Flat::Part(part) => size.then(part),
        Flat::Run(_) => size,
    })
}

impl Size {
    pub fn fixed(self) -> Option<u64> {
        (self.min == self.max).then_some(self.min)
    }

    fn then(self, part: &Part) -> Size {
        let more = match part {
            Part::Number(place, _) => {
                Size { min: place.ty.bits().into(), max: place.ty.bits().into(), step: 0 }
            }
            Part::Via { parts, .. } => return parts.iter().fold(self, Size::then),
            Part::Repeat(repeat) => {
                let (one, least, most) = (
                    of(&repeat.parts),
                    repeat.count.range.lo.as_u64(),
                    repeat.count.range.hi.as_u64(),
                );
                let step = gcd(one.step, if least < most { one.min } else { 0 });
                Size { min: one.min.saturating_mul(least), max: one.max.saturating_mul(most), step }
            }
            Part::Choice { arms, .. } => {
                let either = |a: Size, b: Size| Size {
                    min: a.min.min(b.min),
                    max: a.max.max(b.max),
                    step: gcd(gcd(a.step, b.step), a.min.abs_diff(b.min)),
                };
                arms.iter().map(|arm| of(&arm.1)).reduce(either).unwrap_or_default()
            }
            Part::Pad { multiple, .. } => {
                let multiple = u64::from(*multiple);
                let step = if self.step.is_multiple_of(multiple) { self.step } else { multiple };
                let up = |bits: u64| bits.checked_next_multiple_of(multiple).unwrap_or(bits);
                return Size { min: up(self.min), max: up(self.max), step };
            }
        };
        Size {
            min: self.min.saturating_add(more.min),
            max: self.max.saturating_add(more.max),
            step: gcd(self.step, more.step),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.fixed() {
            Some(1) => f.write_str("1 bit"),
            Some(bits) => write!(f, "{bits} bits"),
            None if self.step > 1 => {
                write!(f, "{} to {} bits, in steps of {}", self.min, self.max, self.step)
            }
            None => write!(f, "{} to {} bits", self.min, self.max),
        }
    }
}

impl Checker<'_> {
    /// Checks the two sides of a `move`, each of which is read in one direction.
    pub fn expect_same_size(&mut self, sides: [(&[Part], Span); 2]) -> Res<()> {
        let delimited = sides.map(|side| self.expect_delimited(side.0, true));
        delimited.into_iter().collect::<Res<()>>()?;
        self.expect_overlapping_sizes(sides)
    }

    pub fn expect_overlapping_sizes(&mut self, sides: [(&[Part], Span); 2]) -> Res<()> {
        let [a, b] = sides.map(|side| of(side.0));
        let step = gcd(a.step, b.step);
        if a.min <= b.max && b.min <= a.max && a.min.abs_diff(b.min).is_multiple_of(step) {
            return Ok(());
        }
        let error = Diagnostic::error("the two sides have different sizes")
            .at(sides[0].1, format!("this has {a}"))
            .at(sides[1].1, format!("and this has {b}"))
            .help("make up the difference with a constant such as `0 as u2`, a widening such as `level as u8`, or `pad`; `radix(level)` stores a range counted from zero");
        Err(self.report(error))
    }

    /// Refuses a layout in which a reader could not tell where a part ends.
    fn expect_delimited(&mut self, parts: &[Part], outermost: bool) -> Res<()> {
        let flat = flatten(parts, false, false);
        for (at, item) in flat.iter().enumerate() {
            match item {
                Flat::Part(Part::Repeat(repeat)) => {
                    if let Some((list, span)) = &repeat.rest {
                        let varies = |flat: &Flat| matches!(flat, Flat::Part(Part::Pad { .. }));
                        let after = &flat[at + 1..];
                        let fixed = of_flat(after).fixed().is_some() && !after.iter().any(varies);
                        if !outermost
                            || !fixed
                            || of(&repeat.parts).fixed().is_none_or(|bits| bits == 0)
                        {
                            return Err(self.undelimited(&list.name, *span));
                        }
                    }
                    self.expect_delimited(&repeat.parts, false)?;
                }
                Flat::Part(Part::Choice { arms, .. }) => {
                    arms.iter().try_for_each(|arm| self.expect_delimited(&arm.1, false))?;
                }
                Flat::Part(Part::Pad { span, .. }) if !outermost => {
                    return self.fail(
                        "`pad` cannot be repeated",
                        *span,
                        "it counts from the start of the whole layout",
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn undelimited(&mut self, name: &str, span: Span) -> Stop {
        let error = Diagnostic::error(format!("decoding could not tell where `{name}` ends"))
            .at(span, "this list's length is not stored")
            .help("write `counted(u4, list)`; a bare list has elements of one size, and only parts of a fixed size after it");
        self.report(error)
    }
}
