//! `radix`: pushes one list of parts onto a number of any size, and pops another from it.

use num_bigint::BigUint;
use pws_grammar::Span;
use pws_runtime::SiteKind;
use pws_runtime::schema::Type;

use super::digits::{from_digit, last_digit, to_digit};
use super::{Flat, Part, Repeat, flatten};
use crate::front::guard::{Blame, Guard};
use crate::front::value::Num;
use crate::front::{Checker, Res, limits};
use crate::ir::{Builder, Expr, VarId, bit_length, mask};

/// The bits in a limb. Neighbouring digits are joined while their bases multiply to this many.
const LIMB: u32 = 32;

/// The product of the parts' bases, at its least or its greatest; `None` if it is too large.
fn product(parts: &[Part], greatest: bool) -> Option<BigUint> {
    parts.iter().try_fold(BigUint::from(1u8), |all, part| {
        let factor = match part {
            Part::Number(place, _) => BigUint::from(last_digit(&place.ty)) + 1u8,
            Part::Via { parts, .. } => product(parts, greatest)?,
            Part::Repeat(repeat) => {
                let (one, count) = (product(&repeat.parts, greatest)?, repeat.count.range);
                let rounds = if greatest { count.hi } else { count.lo };
                ((one.bits() - 1) * rounds.as_u64() <= limits::RADIX_BITS)
                    .then(|| one.pow(rounds.as_u32()))?
            }
            Part::Choice { arms, .. } => {
                let each =
                    arms.iter().map(|arm| product(&arm.1, greatest)).collect::<Option<Vec<_>>>()?;
                if greatest { each.into_iter().max()? } else { each.into_iter().min()? }
            }
            Part::Pad { .. } => BigUint::from(1u8),
        };
        Some(all * factor).filter(|all| all.bits() <= limits::RADIX_BITS + 1)
    })
}

/// The bases in which a scalar is pushed, most significant first: its own, or limbs of a `uN`.
fn bases(ty: &Type) -> Vec<u128> {
    let last = last_digit(ty);
    let bits = bit_length(last);
    if last != mask(bits) || bits <= LIMB {
        return vec![last + 1];
    }
    (0..bits).step_by(LIMB as usize).rev().map(|low| 1 << (bits - low).min(LIMB)).collect()
}

/// Whether some base is too large to multiply a limb by.
fn has_wide_base(parts: &[Part]) -> bool {
    parts.iter().any(|part| match part {
        Part::Number(place, _) => bases(&place.ty)[0] > 1 << (128 - LIMB),
        Part::Via { parts, .. } => has_wide_base(parts),
        Part::Repeat(repeat) => has_wide_base(&repeat.parts),
        Part::Choice { arms, .. } => arms.iter().any(|arm| has_wide_base(&arm.1)),
        Part::Pad { .. } => false,
    })
}

/// The number between the two sides.
struct Big<'g> {
    var: VarId,
    /// The bits in each of its cells.
    limb: u32,
    /// It is below this, which is tracked to skip limbs that are zero.
    bound: BigUint,
    /// Set in a loop or a branch, where the bound covers every round.
    nested: bool,
    /// Digits on their way in or out, as one number and its base.
    group: (Expr, u128),
    guard: &'g Guard,
}

impl Big<'_> {
    fn bits(&self) -> u64 {
        (&self.bound - 1u8).bits()
    }

    fn limbs(&self) -> u32 {
        self.bits().div_ceil(self.limb.into()) as u32
    }

    /// The lowest limb, which is the whole of a small number.
    fn low(&self, builder: &Builder) -> Expr {
        builder.get(self.var).and(mask(self.bits().min(128) as u32))
    }

    fn push(&mut self, builder: &mut Builder, digit: &Expr, base: u128) {
        if self.group.1.saturating_mul(base) > 1 << LIMB {
            self.flush(builder);
        }
        let (digits, base) = (self.group.0.mul(base).add(digit), self.group.1 * base);
        self.group = (builder.snapshot(&digits.and(mask(bit_length(base - 1)))), base);
    }

    /// Multiplies the number by the group's base, and adds the group.
    fn flush(&mut self, builder: &mut Builder) {
        let (digits, base) = std::mem::replace(&mut self.group, (0.into(), 1));
        if base == 1 {
            return;
        }
        let scaled = self.low(builder).mul(base).add(&digits);
        if !self.nested {
            self.bound *= base;
        }
        if self.limbs() <= 1 {
            return builder.set(self.var, scaled);
        }
        let carry = builder.var("carry", bit_length(base - 1), 1);
        builder.set(carry, digits);
        builder.each(u128::from(self.limbs()).into(), self.limbs(), |builder, at| {
            let sum =
                builder.snapshot(&builder.load(self.var, &at).mul(base).add(builder.get(carry)));
            builder.store(self.var, at, &sum);
            builder.set(carry, sum.shr(u128::from(self.limb)));
        });
    }

    /// Divides the number by `base`, and gives the remainder.
    fn divide(&mut self, builder: &mut Builder, base: u128) -> Expr {
        let (limbs, low) = (self.limbs(), self.low(builder));
        let last = self.bound <= BigUint::from(base);
        self.shrink(&BigUint::from(base));
        if limbs <= 1 {
            let remainder = builder.snapshot(&if last { low.clone() } else { low.rem(base) });
            builder.set(self.var, if last { 0.into() } else { low.div(base) });
            return remainder;
        }
        let remainder = builder.var("remainder", bit_length(base - 1), 1);
        builder.set(remainder, 0);
        builder.each(u128::from(limbs).into(), limbs, |builder, round| {
            let at = Expr::from(u128::from(limbs - 1))
                .sub(round)
                .and(mask(bit_length((limbs - 1).into())));
            let both = builder.snapshot(
                &builder.get(remainder).shl(u128::from(self.limb)).or(builder.load(self.var, &at)),
            );
            builder.store(self.var, at, both.div(base));
            builder.set(remainder, both.rem(base));
        });
        builder.get(remainder)
    }

    fn shrink(&mut self, base: &BigUint) {
        if !self.nested {
            self.bound = (&self.bound + base - 1u8) / base;
        }
    }

    /// The next digit. `later` are the bases after it, with which it may share a division.
    fn pop(
        &mut self,
        builder: &mut Builder,
        base: u128,
        later: impl Iterator<Item = u128>,
    ) -> Expr {
        if base == 1 {
            return 0.into();
        }
        if self.group.1 == 1 {
            let products = later.scan(base, |all, next| {
                *all = all.saturating_mul(next);
                Some(*all)
            });
            let together = products.take_while(|&all| all <= 1 << LIMB).last().unwrap_or(base);
            self.group = (self.divide(builder, together), together);
        }
        let (digits, rest) = (self.group.0.clone(), self.group.1 / base);
        if rest == 1 {
            self.group = (0.into(), 1);
            return digits;
        }
        self.group = (builder.snapshot(&digits.div(base).and(mask(bit_length(rest - 1)))), rest);
        digits.rem(base)
    }
}

impl Checker<'_> {
    /// How many numbers a layout has room for.
    pub fn radix_room(&mut self, parts: &[Part], span: Span) -> Res<BigUint> {
        let limit = limits::RADIX_BITS;
        product(parts, true).map_or_else(
            || {
                self.fail(
                    format!("a `radix` number has at most {limit} bits"),
                    span,
                    "this has more",
                )
            },
            Ok,
        )
    }

    pub fn transfer_digits(&mut self, from: &[Part], to: &[Part], guard: &Guard) -> Res<()> {
        let (room, other) = (self.radix_room(from, guard.span)?, self.radix_room(to, guard.span)?);
        let (bits, wide) = ((&room - 1u8).bits() as u32, has_wide_base(from) || has_wide_base(to));
        if wide && bits > 128 {
            return self.fail(
                "a digit of so large a number is a `uN`, or has at most 2^96 values",
                guard.span,
                "one here has more",
            );
        }
        let limb = if bits <= 64 || wide { bits.max(1) } else { LIMB };
        let len = bits.div_ceil(limb).max(1);
        let var = self.b.var("number", limb, len);
        self.b.each(u128::from(len).into(), len, |builder, at| builder.store(var, at, 0));
        let mut big =
            Big { var, limb, bound: 1u8.into(), nested: false, group: (0.into(), 1), guard };
        self.pass_digits(&mut big, from, false)?;
        self.pass_digits(&mut big, to, true)?;
        let (limbs, left) = (big.limbs(), self.b.var("left", limb, 1));
        if limbs > 0 {
            self.b.set(left, 0);
            self.b.each(u128::from(limbs).into(), limbs, |builder, at| {
                builder.set(left, builder.get(left).or(builder.load(var, at)))
            });
            let message = match guard.blame {
                Blame::Claim if bits <= 64 => {
                    format!("the left side has {room} values, and the right has room for {other}")
                }
                Blame::Claim => {
                    format!("the left side needs {bits} bits, more than the right has room for")
                }
                _ => "the password's number is out of range".to_owned(),
            };
            self.check(
                self.b.get(left).equals(0),
                guard.kind(SiteKind::Check),
                "",
                message,
                guard.span,
            );
        }
        Ok(())
    }

    /// Pushes the parts, most significant first, or pops them in the opposite order.
    fn pass_digits(&mut self, big: &mut Big, parts: &[Part], reading: bool) -> Res<()> {
        self.pass_flat(big, &flatten(parts, reading, reading), reading)
    }

    fn pass_flat(&mut self, big: &mut Big, flat: &[Flat], reading: bool) -> Res<()> {
        self.spend(flat.len(), big.guard.span)?;
        for (at, item) in flat.iter().enumerate() {
            match item {
                Flat::Run(code) => self.b.block.extend_from_slice(code),
                Flat::Part(Part::Number(place, _)) if reading => {
                    let numbers =
                        flat[at + 1..].iter().filter(|flat| matches!(flat, Flat::Part(_)));
                    let later = numbers.map_while(|flat| {
                        if let Flat::Part(Part::Number(next, _)) = flat { Some(next) } else { None }
                    });
                    let later = later.flat_map(|next| bases(&next.ty).into_iter().rev());
                    let own: Vec<_> = bases(&place.ty).into_iter().rev().collect();
                    let mut digit = Expr::from(0);
                    for (i, &base) in own.iter().enumerate() {
                        let limb = big.pop(
                            &mut self.b,
                            base,
                            own[i + 1..].iter().copied().chain(later.clone()),
                        );
                        digit = digit.or(limb.shl(i as u128 * u128::from(LIMB)));
                    }
                    self.receive(place, &from_digit(&place.ty, &digit).into(), big.guard)?;
                }
                Flat::Part(Part::Number(place, _)) => {
                    let (digit, bases) = (to_digit(place), bases(&place.ty));
                    for (i, &base) in bases.iter().enumerate() {
                        let limb = if bases.len() == 1 {
                            digit.clone()
                        } else {
                            digit.bits((bases.len() - 1 - i) as u32 * LIMB, LIMB)
                        };
                        big.push(&mut self.b, &limb, base);
                    }
                }
                Flat::Part(part) => {
                    let factor = product(std::slice::from_ref(part), !reading).unwrap_or_default();
                    if !reading {
                        big.flush(&mut self.b);
                    }
                    let outer = std::mem::replace(&mut big.nested, true);
                    if !reading && !outer {
                        big.bound *= &factor;
                    }
                    match part {
                        Part::Repeat(repeat) => self.repeat_digits(big, repeat, reading)?,
                        Part::Choice { tag, arms } => {
                            arms.iter().try_for_each(|(code, parts)| {
                                self.when(tag.held().equals(*code), |this| {
                                    this.pass_digits(big, parts, reading)
                                })
                            })?
                        }
                        _ => {}
                    }
                    big.nested = outer;
                    if reading {
                        big.shrink(&factor);
                    }
                }
            }
        }
        if !reading {
            big.flush(&mut self.b);
        }
        Ok(())
    }

    fn repeat_digits(&mut self, big: &mut Big, repeat: &Repeat, reading: bool) -> Res<()> {
        let Repeat { counter, count, parts, .. } = repeat;
        let mut rounds = |this: &mut Self, rounds: &[Num]| {
            let index =
                |round: &Num| if reading { count.plus(-1).sub(round) } else { round.clone() };
            let steps: Vec<_> = rounds
                .iter()
                .map(|round| this.b.nested(|builder| builder.set(*counter, index(round).expr)))
                .collect();
            let one = flatten(parts, reading, reading);
            let flat: Vec<_> =
                steps.iter().flat_map(|step| [&[Flat::Run(step)], &one[..]].concat()).collect();
            this.pass_flat(big, &flat, reading)
        };
        let bits = product(parts, true).map_or(u64::MAX, |room| (room - 1u8).bits().max(1));
        match count.constant() {
            Some(count) => {
                let group = (u64::from(LIMB) / bits).max(1) as u32;
                self.grouped(count.as_u32(), group, |this, _, group| rounds(this, group))
            }
            None => self.each(count, |this, round| rounds(this, std::slice::from_ref(round))),
        }
    }
}
