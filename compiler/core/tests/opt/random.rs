//! Seeded random programs. Set `PWS_SEEDS` to try more of them.

use fastrand::Rng;
use pws_compiler::ir::{
    Block, Builder, Expr, Op, Port, Program, Role, SiteId, Table, Unary, VarId, mask,
};
use pws_compiler::opt::{listing, optimise};

use crate::strict::{Cells, run_lowered, run_plain};

const WIDTHS: [u32; 14] = [1, 2, 3, 4, 6, 8, 8, 16, 31, 32, 33, 64, 100, 128];

/// `Linear` programs are mostly bit moves, XORs and small tables, which fusion rewrites.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Arithmetic,
    Linear,
}

struct Writer {
    rng: Rng,
    style: Style,
    out: Builder,
    vars: Vec<VarId>,
    counters: Vec<VarId>,
}

fn number(rng: &mut Rng, max: u128) -> u128 {
    let bits = rng.u32(0..=128);
    match rng.u8(0..6) {
        0 => max,
        1 => mask(bits) & max,
        2 => rng.u128(0..=max.min(mask(bits))),
        _ => rng.u128(0..=max),
    }
}

impl Writer {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn constant(&mut self) -> Expr {
        let bits = self.pick(&WIDTHS);
        number(&mut self.rng, mask(bits)).into()
    }

    fn index(&mut self, var: VarId, depth: u32) -> Expr {
        let len = self.out.vars[var.0 as usize].len;
        match self.rng.u8(0..10) {
            0 if depth > 0 => self.expr(depth - 1).and(7),
            1..5 if len > 1 && !self.counters.is_empty() => {
                let counter = self.pick(&self.counters.clone());
                self.out.get(counter).sub(self.rng.u128(0..4) / 3)
            }
            _ => self.rng.u128(0..len.into()).into(),
        }
    }

    fn table(&mut self, depth: u32) -> Expr {
        let (bits, wide) = (self.rng.u32(1..=8), self.pick(&WIDTHS));
        let mut entries = vec![self.rng.u128(..=mask(wide))];
        let affine = self.rng.bool();
        for _ in 0..bits {
            let column = self.rng.u128(..=mask(wide));
            for at in 0..entries.len() {
                entries.push(if affine {
                    entries[at] ^ column
                } else {
                    self.rng.u128(..=mask(wide))
                });
            }
        }
        let index = self.expr(depth);
        let index = if self.rng.u8(0..5) == 0 { index } else { index.and(mask(bits)) };
        Expr::lookup(&Table::new(entries), index.add(self.rng.u128(0..6) / 5 * 3))
    }

    /// The sum of a value's fields, or their entries in one table side by side.
    fn fields(&mut self, depth: u32) -> Expr {
        let (value, bits, sum) = (self.expr(depth.min(1)), self.rng.u32(3..10), self.rng.bool());
        let table = Table::new((0..1 << bits).map(|_| self.rng.u128(..256)).collect());
        (0..self.rng.u32(4..14)).fold(0.into(), |all: Expr, at| {
            let field = value.bits(at * bits, bits);
            if sum { all.add(field) } else { all.shl(8).or(Expr::lookup(&table, field)) }
        })
    }

    /// A rotation, fields that are kept below a count, or a comparison with a special value.
    fn idiom(&mut self, depth: u32) -> Expr {
        let (value, count) = (self.expr(depth.min(1)), self.expr(0));
        let fields = (0..self.rng.u32(2..9)).map(|at| (u128::from(at), value.bits(4 * at, 4)));
        match self.rng.u8(0..4) {
            3 => (0..self.rng.u32(3..=16))
                .fold(0.into(), |all: Expr, at| all.shl(8).or(value.bits(8 * at, 8))),
            0 => {
                let bits = self.pick(&[32, 64, 128]);
                let (value, count) = (value.and(mask(bits)), count.rem(u128::from(bits)));
                let mut counts = [Expr::from(u128::from(bits)).sub(&count), count];
                self.rng.shuffle(&mut counts);
                value.shl(&counts[0]).and(mask(bits)).or(value.shr(&counts[1]))
            }
            1 => fields.fold(0.into(), |all: Expr, (at, field)| {
                all.shl(4).or(Expr::from(at).below(count.and(7)).select(field, 0))
            }),
            _ => fields.fold(0.into(), |any: Expr, (_, field)| any.or(field.differs(15))),
        }
    }

    fn condition(&mut self, depth: u32) -> Expr {
        let op = self.pick(&[Op::Eq, Op::Ne, Op::Ne, Op::Lt, Op::Le]);
        let (a, b) = (self.expr(depth), self.expr(depth.saturating_sub(1)));
        match self.rng.u8(0..4) {
            0 if self.rng.bool() => self.idiom(0).and(1),
            0 => a.and(1),
            1 => Expr::binary(op, a.and(3), b.and(3)),
            _ => Expr::binary(op, a, b),
        }
    }

    fn expr(&mut self, depth: u32) -> Expr {
        if depth == 0 || self.rng.u8(0..8) == 0 {
            if self.rng.u8(0..6) == 0 {
                return self.constant();
            }
            let var = self.pick(&[&self.vars[..], &self.counters].concat());
            let index = self.index(var, depth);
            return self.out.load(var, index);
        }
        let depth = depth - 1;
        if self.rng.u8(0..30) == 0 {
            return self.idiom(depth);
        }
        let linear = self.style == Style::Linear && self.rng.u8(0..12) != 0;
        if self.rng.u8(0..40) == 0 {
            return self.fields(depth);
        }
        match self.rng.u8(0..if linear { 11 } else { 22 }) {
            0 | 1 => self.expr(depth).bits(self.rng.u32(0..6), self.rng.u32(1..10)),
            2 => self.expr(depth).shl(self.rng.u128(0..40)),
            3 => self.expr(depth).shr(self.rng.u128(0..40)),
            4..7 => self.expr(depth).xor(self.expr(depth)),
            7 => self.expr(depth).shl(4).or(self.expr(depth).and(15)),
            8 => self.table(depth),
            9 => {
                let bits = self.pick(&WIDTHS);
                let op = self.pick(&[Unary::Parity, Unary::Count, Unary::Reverse(bits)]);
                self.expr(depth).unary(op)
            }
            10 => {
                let value = self.expr(depth);
                self.expr(depth).and(1).select(value.xor(self.constant()), value)
            }
            11 => self.condition(depth).select(self.expr(depth), self.expr(depth)),
            12 => self.condition(depth),
            13 => {
                let op = self.pick(&[Op::Shl, Op::Shr]);
                let most = mask(self.rng.u32(1..9));
                Expr::binary(op, self.expr(depth), self.expr(depth).and(most))
            }
            14 | 15 => {
                let op = self.pick(&[Op::Div, Op::Rem, Op::Mul, Op::And, Op::Add, Op::Sub]);
                Expr::binary(op, self.expr(depth), self.constant())
            }
            _ => {
                use Op::{Add, And, Div, Mul, Or, Rem, Shl, Shr, Sub};
                let op = self.pick(&[Add, Add, Add, Sub, Sub, Mul, And, Or, Div, Rem, Shl, Shr]);
                Expr::binary(op, self.expr(depth), self.expr(depth))
            }
        }
    }

    fn block(&mut self, depth: u32) -> Block {
        let outer = std::mem::take(&mut self.out.block);
        (0..self.rng.u32(0..=2 + 3 * depth)).for_each(|_| self.stmt(depth));
        std::mem::replace(&mut self.out.block, outer)
    }

    /// A new array that a loop fills, with several cells a round, or as a copy.
    fn fill(&mut self) {
        let last = self.vars[self.vars.len() - 1];
        let copy = self.rng.u8(0..3) == 0;
        let shape = self.out.vars[last.0 as usize].clone();
        let (rounds, stride) =
            if copy { (shape.len, 1) } else { (self.rng.u32(2..7), self.rng.u32(1..4)) };
        let (array, counter) =
            (self.out.var("a", shape.bits, rounds * stride), self.out.counter(rounds));
        let round = self.out.get(counter);
        self.counters.push(counter);
        let mut body = Builder::default();
        for cell in 0..stride {
            let index = round.mul(u128::from(stride)).add(u128::from(cell));
            let values =
                [0, 1].map(|_| if copy { self.out.load(last, &round) } else { self.expr(2) });
            let [then, otherwise] =
                values.map(|value| body.nested(|body| body.store(array, &index, value)));
            body.branch(
                if copy || self.rng.bool() { 1.into() } else { self.condition(0) },
                then,
                otherwise,
            );
        }
        self.counters.pop();
        self.out.repeat(counter, u128::from(rounds).into(), rounds, body.block);
        self.vars.retain(|&var| var != last || !copy);
        self.vars.push(array);
    }

    fn stmt(&mut self, depth: u32) {
        match self.rng.u8(0..if self.style == Style::Linear { 24 } else { 12 }) {
            0 if depth > 0 => {
                let condition = self.condition(1);
                let (then, otherwise) = (self.block(depth - 1), self.block(depth - 1));
                self.out.branch(condition, then, otherwise);
            }
            1 | 12 if depth > 0 => {
                let limit = self.rng.u32(1..7);
                let count =
                    if self.rng.u8(0..3) > 0 { u128::from(limit).into() } else { self.expr(1) };
                let counter = self.out.counter(limit);
                self.counters.push(counter);
                let body = self.block(depth - 1);
                self.counters.pop();
                self.out.repeat(counter, count, limit, body);
            }
            3 if self.rng.bool() => {
                let var = self.pick(&self.vars.clone());
                self.out.set(var, self.out.get(var).add(self.rng.u128(1..9)));
            }
            4 if depth == 2 => self.fill(),
            2 | 13 => {
                let (condition, detail) = (self.condition(1), self.expr(1));
                self.out.check(condition, SiteId(self.rng.u32(0..100)), detail);
            }
            _ => {
                let var = self.pick(&self.vars.clone());
                let deep = self.rng.u32(0..4);
                let (index, value) = (self.index(var, 1), self.expr(deep));
                self.out.store(var, index, value);
            }
        }
    }
}

fn program(seed: u64, style: Style) -> Program {
    let (vars, counters) = Default::default();
    let mut writer =
        Writer { rng: Rng::with_seed(seed), style, out: Builder::default(), vars, counters };
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for leaf in 0..6 {
        let bits = writer.pick(if style == Style::Linear { &WIDTHS[..10] } else { &WIDTHS });
        let len = writer.pick(&[1, 1, 1, 2, 5, 6]);
        let var = writer.out.var("v", bits, len);
        let port = |max| Port { role: Role::State(leaf), vars: vec![var], max };
        if leaf < 4 {
            inputs.push(port(number(&mut writer.rng, mask(bits)).max(mask(bits) / 2)));
        } else {
            for index in 0..len {
                let value = writer.expr(1);
                writer.out.store(var, u128::from(index), value);
            }
        }
        if leaf > 2 || writer.rng.bool() {
            outputs.push(port(mask(bits)));
        }
        writer.vars.push(var);
    }
    (0..8).for_each(|_| writer.stmt(2));
    (0..writer.rng.u8(0..3)).for_each(|_| writer.fill());
    outputs.push(Port {
        role: Role::Symbols,
        vars: writer.vars.pop().into_iter().collect(),
        max: 0,
    });
    Program { vars: writer.out.vars, inputs, outputs, body: writer.out.block }
}

fn agree(style: Style) {
    let seeds = std::env::var("PWS_SEEDS").map_or(60, |seeds| seeds.parse().unwrap());
    let mut successes = 0;
    for seed in 0..seeds {
        let plain = program(seed, style);
        let rng = &mut Rng::with_seed(seed);
        let mut cells = |port: &Port| {
            let len = plain.var(port.vars[0]).len;
            (port.role, (0..len).map(|_| number(rng, port.max)).collect())
        };
        let cases: Vec<Cells> =
            (0..8).map(|_| plain.inputs.iter().map(&mut cells).collect()).collect();
        let expected: Vec<_> = cases.iter().map(|inputs| run_plain(&plain, inputs)).collect();
        successes += expected.iter().filter(|outcome| outcome.is_ok()).count() as u64;
        for target in crate::targets() {
            let lowered = optimise(&plain, target);
            for (inputs, expected) in cases.iter().zip(&expected) {
                let found = std::panic::catch_unwind(|| run_lowered(&lowered, target.word, inputs));
                assert!(
                    found.as_ref().ok() == Some(expected),
                    "seed {seed}, {target:?}\n{}\n{}\n{inputs:?}\n{expected:?}\n{found:?}",
                    listing(&plain),
                    listing(&lowered),
                );
            }
        }
    }
    assert!(successes > 2 * seeds, "too few runs reach the outputs");
}

#[test]
fn arithmetic_programs_agree() {
    agree(Style::Arithmetic);
}

#[test]
fn linear_programs_agree() {
    agree(Style::Linear);
}
