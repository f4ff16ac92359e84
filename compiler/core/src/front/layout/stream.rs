//! A row of bits between the two sides of a `move`.
//!
//! While every position is known at compile time, the bits are only wired from one side to the
//! other. A loop or a part of varying size needs them in memory, as an array of chunks.

use super::Order;
use crate::ir::{Builder, Expr, Unary, VarId, bit_length, mask};

/// `width` bits of the stream from `start` on, which are `value` in the given order.
#[derive(Clone)]
struct Piece {
    start: u64,
    width: u32,
    value: Expr,
    order: Order,
}

/// `width` bits from `start` on, as a number in the given order. Bits in no piece are zero.
fn gather(pieces: &[Piece], start: u64, width: u32, order: Order) -> Expr {
    let end = start + u64::from(width);
    let first = pieces.partition_point(|piece| piece.start + u64::from(piece.width) <= start);
    pieces[first..].iter().take_while(|piece| piece.start < end).fold(
        0.into(),
        |all: Expr, piece| {
            let piece_end = piece.start + u64::from(piece.width);
            let (from, to) = (piece.start.max(start), piece_end.min(end));
            let low = if piece.order == Order::Lsb { from - piece.start } else { piece_end - to };
            let bits = piece.value.bits(low as u32, (to - from) as u32);
            let bits = if piece.order == order {
                bits
            } else {
                bits.unary(Unary::Reverse((to - from) as u32))
            };
            all.or(bits.shl(u128::from(if order == Order::Lsb { from - start } else { end - to })))
        },
    )
}

/// A position: `offset` bits past the chunk `base` or, once it varies, past the bit in `moving`.
#[derive(Clone)]
pub struct Cursor {
    pub base: Expr,
    pub moving: Option<VarId>,
    pub offset: u64,
}

impl Default for Cursor {
    fn default() -> Self {
        Cursor { base: 0.into(), moving: None, offset: 0 }
    }
}

pub struct Stream {
    pub order: Order,
    /// The bits in a chunk.
    pub chunk: u32,
    /// The most bits that either side has.
    most: u64,
    /// Whether positions can vary, so that a reader may pass the end.
    varies: bool,
    buffer: Option<VarId>,
    /// What was written before the buffer was needed.
    head: Vec<Piece>,
    /// What has been written, and is not in the buffer yet.
    pending: Vec<Piece>,
    pub at: Cursor,
}

impl Stream {
    pub fn new(order: Order, most: u64, varies: bool) -> Stream {
        // Two chunks of 16 bits fit every target's word. Bytes need no shifts in a save block.
        let chunk = if varies { 16 } else { 8 };
        Stream {
            order,
            chunk,
            most,
            varies,
            buffer: None,
            head: Vec::new(),
            pending: Vec::new(),
            at: Cursor::default(),
        }
    }

    /// The present position, outside a loop over chunks.
    pub fn position(&self, builder: &Builder) -> Expr {
        self.at
            .moving
            .map_or(0.into(), |moving| builder.get(moving))
            .add(u128::from(self.at.offset))
    }

    pub fn write(&mut self, builder: &mut Builder, value: &Expr, width: u32, order: Order) {
        if width > 0 {
            let piece =
                Piece { start: self.at.offset, width, value: builder.snapshot(value), order };
            if self.buffer.is_none() {
                self.head.push(piece.clone());
            }
            self.pending.push(piece);
            self.at.offset += u64::from(width);
        }
    }

    /// Puts everything that has been written in memory.
    pub fn flush(&mut self, builder: &mut Builder) -> VarId {
        let chunk = u64::from(self.chunk);
        let buffer = *self.buffer.get_or_insert_with(|| {
            let len = ((self.most + if self.varies { 64 + 2 * chunk } else { 0 }).div_ceil(chunk))
                .max(1) as u32;
            let buffer = builder.var("stream", self.chunk, len);
            if self.varies {
                builder
                    .each(u128::from(len).into(), len, |builder, at| builder.store(buffer, at, 0));
            }
            buffer
        });
        let pieces = std::mem::take(&mut self.pending);
        let (Some(first), Some(last)) = (pieces.first(), pieces.last()) else { return buffer };
        let (start, end) = (first.start, last.start + u64::from(last.width));
        let Some(moving) = self.at.moving else {
            for number in start / chunk..end.div_ceil(chunk) {
                let at = self.at.base.add(u128::from(number));
                let bits = gather(&pieces, number * chunk, self.chunk, self.order);
                let bits =
                    if number * chunk < start { bits.or(builder.load(buffer, &at)) } else { bits };
                builder.store(buffer, at, bits);
            }
            return buffer;
        };
        for from in (start..end).step_by(chunk as usize) {
            let width = (end - from).min(chunk) as u32;
            let bits = gather(&pieces, from, width, self.order);
            if bits.max() == 0 {
                continue;
            }
            let (at, phase) = self.locate(builder, moving, from);
            let pair = builder.snapshot(&match self.order {
                Order::Lsb => bits.shl(phase),
                Order::Msb => bits.shl(u128::from(2 * self.chunk - width)).shr(phase),
            });
            let mut halves = [pair.bits(0, self.chunk), pair.shr(u128::from(self.chunk))];
            if self.order == Order::Msb {
                halves.reverse();
            }
            builder.store(buffer, &at, builder.load(buffer, &at).or(&halves[0]));
            builder.store(buffer, at.add(1), &halves[1]);
        }
        buffer
    }

    /// The chunk of a varying position, and how far into it the position is.
    fn locate(&self, builder: &mut Builder, moving: VarId, offset: u64) -> (Expr, Expr) {
        let position = builder.share(&builder.get(moving).add(u128::from(offset)));
        (position.div(u128::from(self.chunk)), position.rem(u128::from(self.chunk)))
    }

    /// Brings the variable that holds the position up to date, as a loop or a branch needs.
    pub fn settle(&mut self, builder: &mut Builder) -> VarId {
        self.flush(builder);
        let position = self.position(builder);
        let moving = self
            .at
            .moving
            .unwrap_or_else(|| builder.var("position", bit_length(self.most.into()), 1));
        if self.at.moving.is_none() || self.at.offset > 0 {
            builder.set(moving, position);
        }
        self.at = Cursor { moving: Some(moving), ..Cursor::default() };
        moving
    }

    /// Makes what was passed since the offset `start` only `count` bits long. If it was written,
    /// the rest of it was zeros.
    pub fn shorten(&mut self, builder: &mut Builder, start: u64, count: Expr, writing: bool) {
        if writing && self.buffer.is_none() {
            self.head.retain(|piece| piece.start < start);
        }
        self.flush(builder);
        self.at.offset = start;
        let moving = self.settle(builder);
        builder.set(moving, builder.get(moving).add(count));
    }

    /// Goes back to the start, to read.
    pub fn rewind(&mut self, builder: &mut Builder) {
        if self.buffer.is_some() {
            self.flush(builder);
        }
        self.at = Cursor::default();
    }

    pub fn read(&mut self, builder: &mut Builder, width: u32, order: Order) -> Expr {
        let (start, chunk) = (self.at.offset, u64::from(self.chunk));
        let end = start + u64::from(width);
        let wired = self.head.last().map_or(0, |last| last.start + u64::from(last.width));
        let unmoved = self.at.moving.is_none() && self.at.base.constant() == Some(0);
        self.at.offset = end;
        let Some(buffer) = self.buffer.filter(|_| !unmoved || end > wired) else {
            return gather(&self.head, start, width, order);
        };
        let piece = |start, width, value| Piece { start, width, value, order: self.order };
        let pieces: Vec<_> = match self.at.moving {
            None => (start / chunk..end.div_ceil(chunk))
                .map(|number| {
                    piece(
                        number * chunk,
                        self.chunk,
                        builder.load(buffer, self.at.base.add(u128::from(number))),
                    )
                })
                .collect(),
            Some(moving) => (start..end)
                .step_by(chunk as usize)
                .map(|from| {
                    let width = (end - from).min(chunk) as u32;
                    let (at, phase) = self.locate(builder, moving, from);
                    let (first, second) =
                        (builder.load(buffer, &at), builder.load(buffer, at.add(1)));
                    let bits = match self.order {
                        Order::Lsb => second.shl(u128::from(chunk)).or(first).shr(phase),
                        Order::Msb => {
                            let low = Expr::from(u128::from(2 * self.chunk - width)).sub(phase);
                            first.shl(u128::from(chunk)).or(second).shr(low)
                        }
                    };
                    piece(from, width, bits.and(mask(width)))
                })
                .collect(),
        };
        gather(&pieces, start, width, order)
    }
}
