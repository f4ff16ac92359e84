//! `lsb` and `msb`: writes one list of parts to a stream of bits, and reads another from it.

use pws_grammar::Span;
use pws_runtime::SiteKind;

use super::size::{self, Size, gcd};
use super::stream::Stream;
use super::{Flat, Order, Part, Repeat, flatten};
use crate::front::guard::{Blame, Guard};
use crate::front::place::Place;
use crate::front::range::Range;
use crate::front::value::Num;
use crate::front::{Checker, Res, limits};
use crate::ir::{Expr, VarId, bit_length, mask};

/// Up to this many elements of a list whose length is known are wired one by one.
const WIRED: u32 = 256;

/// The most bits of a part of varying size that passes through one number.
const BUNDLED: u64 = 48;

/// A short list or a choice as one number, so that the stream is visited once for all of it.
struct Bundle {
    bits: VarId,
    /// How many bits it has at its longest.
    room: u64,
    /// The stream's offset at its start.
    start: u64,
}

/// The width of parts that are only numbers.
fn plain_width(parts: &[Part]) -> Option<u64> {
    let plain = |flat: &Flat| {
        matches!(flat, Flat::Run(_) | Flat::Part(Part::Number(..) | Part::Via { .. }))
    };
    size::of(parts).fixed().filter(|_| flatten(parts, false, false).iter().all(plain))
}

struct Transfer<'g> {
    stream: Stream,
    guard: &'g Guard,
    /// The sizes of what is written and of what is read.
    sizes: [Size; 2],
    /// How many bits were written; `None` until reading starts.
    total: Option<Num>,
    /// Whether a list has taken the rest, so that nothing can be left over.
    filled: bool,
}

impl Checker<'_> {
    pub fn transfer_bits(
        &mut self,
        from: &[Part],
        to: &[Part],
        order: Order,
        guard: &Guard,
    ) -> Res<()> {
        let sizes = [size::of(from), size::of(to)];
        let most = sizes[0].max.max(sizes[1].max);
        if most > 8 * limits::MEMORY {
            return self.fail(
                "this layout is too large",
                guard.span,
                format!("it has up to {most} bits"),
            );
        }
        let stream = Stream::new(order, most, sizes.iter().any(|size| size.fixed().is_none()));
        let mut transfer = Transfer { stream, guard, sizes, total: None, filled: false };
        self.pass_bits(&mut transfer, from)?;
        let total = self.position(&transfer, sizes[0]);
        transfer.total = Some(self.snapshot(&total));
        transfer.stream.rewind(&mut self.b);
        self.pass_bits(&mut transfer, to)?;
        if let Some(total) = transfer.total.as_ref().filter(|_| !transfer.filled) {
            let same = self.same(&self.position(&transfer, sizes[1]), total, guard.span)?;
            self.check_size(same.expr, guard);
        }
        Ok(())
    }

    fn position(&self, transfer: &Transfer, size: Size) -> Num {
        let position = transfer.stream.position(&self.b);
        position
            .constant()
            .map_or_else(|| Num::new(position, Range::new(size.min, size.max)), Num::of)
    }

    fn check_size(&mut self, holds: Expr, guard: &Guard) {
        let message = match guard.blame {
            Blame::Claim => "the two sides have different sizes",
            _ => "the password's length does not match its contents",
        };
        self.check(holds, guard.kind(SiteKind::Check), "", message.to_owned(), guard.span);
    }

    /// Writes the parts or, once the total is known, reads them.
    fn pass_bits(&mut self, transfer: &mut Transfer, parts: &[Part]) -> Res<()> {
        let reading = transfer.total.is_some();
        let flat = flatten(parts, reading, false);
        self.spend(flat.len(), transfer.guard.span)?;
        for (at, item) in flat.iter().enumerate() {
            match item {
                Flat::Run(code) => self.b.block.extend_from_slice(code),
                Flat::Part(Part::Number(place, order)) if reading => {
                    let bits = transfer.stream.read(&mut self.b, place.ty.bits(), *order);
                    self.receive(place, &Num::raw(bits).into(), transfer.guard)?;
                }
                Flat::Part(Part::Number(place, order)) => {
                    transfer.stream.write(&mut self.b, &place.held(), place.ty.bits(), *order);
                }
                Flat::Part(Part::Repeat(repeat)) => {
                    let count = match &repeat.rest {
                        Some((list, _)) => self.rest(
                            transfer,
                            repeat,
                            list,
                            [&flat[..at], &flat[at + 1..]].map(size::of_flat),
                        )?,
                        None => repeat.count.clone(),
                    };
                    self.repeat_bits(transfer, repeat, &count)?;
                }
                Flat::Part(Part::Choice { tag, arms }) => self.choice_bits(transfer, tag, arms)?,
                Flat::Part(Part::Pad { multiple, value, order, span }) => {
                    self.padding(transfer, *multiple, value, *order, *span)?;
                }
                Flat::Part(Part::Via { .. }) => {}
            }
        }
        Ok(())
    }

    fn choice_bits(
        &mut self,
        transfer: &mut Transfer,
        tag: &Place,
        arms: &[(u128, Vec<Part>)],
    ) -> Res<()> {
        let widths: Option<Vec<u64>> = arms.iter().map(|arm| plain_width(&arm.1)).collect();
        let Some(widths) = widths.filter(|widths| widths.iter().all(|&width| width <= BUNDLED))
        else {
            transfer.stream.settle(&mut self.b);
            for (code, parts) in arms {
                self.when(tag.held().equals(*code), |this| this.settled(transfer, parts))?;
            }
            return Ok(());
        };
        let bundle = self.open_bundle(transfer, widths.iter().copied().max().unwrap_or(0));
        let used = self.b.var("used", bit_length(bundle.room.into()), 1);
        self.b.set(used, 0);
        for ((code, parts), width) in arms.iter().zip(widths) {
            self.when(tag.held().equals(*code), |this| {
                this.b.set(used, u128::from(width));
                this.bundled(transfer, &bundle, parts, width, 0.into())
            })?;
        }
        self.close_bundle(transfer, &bundle, self.b.get(used));
        Ok(())
    }

    fn open_bundle(&mut self, transfer: &mut Transfer, room: u64) -> Bundle {
        let stream = &mut transfer.stream;
        let bundle =
            Bundle { bits: self.b.var("bundle", room as u32, 1), room, start: stream.at.offset };
        let first = match transfer.total {
            Some(_) => stream.read(&mut self.b, room as u32, stream.order),
            None => 0.into(),
        };
        self.b.set(bundle.bits, first);
        bundle
    }

    /// Passes parts of a fixed width, which stand `offset` bits into a bundle.
    fn bundled(
        &mut self,
        outer: &Transfer,
        bundle: &Bundle,
        parts: &[Part],
        width: u64,
        offset: Expr,
    ) -> Res<()> {
        let order = outer.stream.order;
        let low = match order {
            Order::Lsb => offset,
            Order::Msb => Expr::from(u128::from(bundle.room - width)).sub(offset),
        };
        let (stream, total) = (Stream::new(order, width, false), outer.total.clone());
        let mut inner = Transfer { stream, total, ..*outer };
        let (bits, width) = (self.b.get(bundle.bits), width as u32);
        if inner.total.is_some() {
            inner.stream.write(&mut self.b, &bits.shr(low).and(mask(width)), width, order);
            inner.stream.rewind(&mut self.b);
            return self.pass_bits(&mut inner, parts);
        }
        self.pass_bits(&mut inner, parts)?;
        inner.stream.rewind(&mut self.b);
        let value = inner.stream.read(&mut self.b, width, order);
        self.b.set(bundle.bits, bits.or(value.shl(low)));
        Ok(())
    }

    /// Moves past the `used` bits of a bundle.
    fn close_bundle(&mut self, transfer: &mut Transfer, bundle: &Bundle, used: Expr) {
        let (stream, writing) = (&mut transfer.stream, transfer.total.is_none());
        if writing {
            let bits = self.b.get(bundle.bits);
            stream.write(&mut self.b, &bits, bundle.room as u32, stream.order);
        }
        stream.shorten(&mut self.b, bundle.start, used, writing);
    }

    /// Passes parts inside a loop or a branch.
    fn settled(&mut self, transfer: &mut Transfer, parts: &[Part]) -> Res<()> {
        self.pass_bits(transfer, parts)?;
        transfer.stream.settle(&mut self.b);
        Ok(())
    }

    /// The number of elements of a list that takes what the parts around it leave.
    fn rest(
        &mut self,
        transfer: &mut Transfer,
        repeat: &Repeat,
        list: &Place,
        [before, after]: [Size; 2],
    ) -> Res<Num> {
        let (guard, span, one) = (transfer.guard, transfer.guard.span, size::of(&repeat.parts));
        let width = one.max.max(1);
        let Some(total) = transfer.total.clone() else {
            // If the reader's size is fixed, only one length can work, and no loop is needed.
            let around = before
                .fixed()
                .zip(after.fixed())
                .filter(|_| one.fixed().is_some() && transfer.stream.at.moving.is_none());
            let left = around
                .zip(transfer.sizes[1].fixed())
                .and_then(|((a, b), all)| all.checked_sub(a + b));
            let count = left.filter(|left| left % width == 0).map(|left| Num::of(left / width));
            let Some(count) = count.filter(|count| count.range.within(repeat.count.range)) else {
                return Ok(repeat.count.clone());
            };
            let same = self.same(&repeat.count, &count, span)?;
            self.check_size(same.expr, guard);
            return Ok(count);
        };
        transfer.filled = true;
        let left =
            self.bind(&total.sub(&self.position(transfer, before)).plus(-i128::from(after.min)));
        let enough = self.at_most(&Num::of(0), &left, span)?;
        let left = if left.range.hi < 0 {
            Num::of(0)
        } else {
            left.narrowed(Range::new(0, left.range.hi))
        };
        let step = gcd(transfer.sizes[0].step, before.step);
        let whole = step.is_multiple_of(width)
            && transfer.sizes[0].min.abs_diff(before.min + after.min).is_multiple_of(width);
        let whole = if whole { 1.into() } else { left.exact().rem(u128::from(width)).equals(0) };
        self.check_size(enough.expr.and(whole), guard);
        let count = self.divide(false, &left, &Num::of(width), span)?;
        self.store_length(list, &count, guard)
    }

    fn repeat_bits(&mut self, transfer: &mut Transfer, repeat: &Repeat, count: &Num) -> Res<()> {
        let most = count.range.hi.as_u32();
        if let (None, Some(width @ 1..)) = (count.constant(), plain_width(&repeat.parts))
            && width * u64::from(most) <= BUNDLED
        {
            let bundle = self.open_bundle(transfer, width * u64::from(most));
            let offset = self.b.get(repeat.counter).mul(u128::from(width));
            let body =
                self.block(|this| this.bundled(transfer, &bundle, &repeat.parts, width, offset))?;
            self.b.repeat(repeat.counter, count.exact(), most, body);
            self.close_bundle(transfer, &bundle, count.exact().mul(u128::from(width)));
            return Ok(());
        }
        let width = size::of(&repeat.parts).fixed().filter(|_| transfer.stream.at.moving.is_none());
        let Some((count, width)) = count.constant().map(|count| count.as_u32()).zip(width) else {
            transfer.stream.settle(&mut self.b);
            let body = self.block(|this| this.settled(transfer, &repeat.parts))?;
            self.b.repeat(repeat.counter, count.exact(), most, body);
            return Ok(());
        };
        // A group of rounds fills whole chunks, so that each group has the same shifts.
        let chunk = u64::from(transfer.stream.chunk);
        let wired = repeat.rest.is_some() && count <= WIRED;
        let group = if wired { count + 1 } else { (chunk / gcd(width, chunk)) as u32 };
        let bits = width * u64::from(group);
        if count >= group {
            transfer.stream.flush(&mut self.b);
        }
        self.grouped(count, group, |this, number, rounds| {
            let outer = transfer.stream.at.base.clone();
            if let Some(number) = number {
                transfer.stream.at.base = outer.add(number.expr.mul(u128::from(bits / chunk)));
            }
            for round in rounds {
                this.b.set(repeat.counter, &round.expr);
                this.pass_bits(transfer, &repeat.parts)?;
            }
            if number.is_some() {
                transfer.stream.flush(&mut this.b);
                transfer.stream.at.base = outer;
                transfer.stream.at.offset += bits * u64::from(count / group - 1);
            }
            Ok(())
        })
    }

    fn padding(
        &mut self,
        transfer: &mut Transfer,
        multiple: u32,
        value: &Place,
        order: Order,
        span: Span,
    ) -> Res<()> {
        let (stream, multiple) = (&mut transfer.stream, u128::from(multiple));
        let past = stream.position(&self.b).add(multiple - 1).rem(multiple);
        let count = self.b.snapshot(&Expr::from(multiple - 1).sub(past));
        // A varying number of bits is the start of a field that has room for the most.
        let room = count.constant().unwrap_or(multiple - 1);
        let unused =
            if order == Order::Msb { Expr::from(room).sub(&count).and(63) } else { 0.into() };
        let start = stream.at.offset;
        if transfer.total.is_some() {
            let bits = stream.read(&mut self.b, room as u32, order).shr(unused);
            let bits = bits.and(Expr::from(1).shl(&count).sub(1));
            self.receive(
                value,
                &Num::raw(bits).into(),
                &Guard::new(transfer.guard.blame.clone(), span),
            )?;
        } else {
            let subject = if value.name.is_empty() {
                "the padding".to_owned()
            } else {
                format!("`{}`", value.name)
            };
            let (kind, message) = (
                transfer.guard.refusal(SiteKind::Check),
                format!("{subject} does not fit the {{}} bits that are left"),
            );
            self.check_with(
                value.held().shr(&count).equals(0),
                count.clone(),
                kind,
                &value.name,
                message,
                span,
            );
            stream.write(&mut self.b, &value.held().shl(unused), room as u32, order);
        }
        if count.constant().is_none() {
            transfer.stream.shorten(&mut self.b, start, count, transfer.total.is_none());
        }
        Ok(())
    }
}
