//! Seeded random programs give the same on the interpreter as on the reference evaluator.
//!
//! They keep the promises of a lowered program but are not optimised, so that every form that the
//! loader fuses, unrolls or runs by columns meets every other.

use fastrand::Rng;
use pws_compiler::codec::{Codec, Goal, Target};
use pws_compiler::ir::{Builder, Expr, Op, Port, Program, Role, SiteId, Table, Unary, VarId, mask};
use pws_compiler::{Scheme, Site, Span, bytecode};
use pws_runtime::schema::{Field, Struct, Type, Value};
use pws_runtime::{Failure, SiteKind};

const SITES: u32 = 8;
const WIDTHS: [u32; 8] = [1, 3, 8, 8, 16, 32, 63, 64];

struct Writer {
    rng: Rng,
    code: Builder,
    /// Variables that hold a value.
    ready: Vec<VarId>,
    /// The counter of each loop around here, with its limit.
    counters: Vec<(Expr, u32)>,
    /// How often, in hundredths, an index follows the innermost counter.
    regular: u32,
}

impl Writer {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn number(&mut self) -> u128 {
        let bits = self.pick(&WIDTHS);
        match self.rng.u32(..4) {
            0 => mask(bits),
            1 => 1 << (bits - 1),
            _ => self.rng.u128(..=mask(bits)),
        }
    }

    fn variable(&mut self) -> (VarId, u32, Expr) {
        let var = self.ready[self.rng.usize(..self.ready.len())];
        let (bits, len) = (self.code.vars[var.0 as usize].bits, self.code.vars[var.0 as usize].len);
        (var, bits, self.index(len))
    }

    fn index(&mut self, len: u32) -> Expr {
        let regular = self.rng.u32(..100) < self.regular;
        match self.counters.last().cloned() {
            Some((counter, limit)) if regular && limit <= len => {
                let stride = if self.rng.bool() { len / limit } else { 1 };
                let room = len - (limit - 1) * stride;
                let offset = if self.rng.bool() { 0 } else { self.rng.u32(..room.min(4)) };
                let round = match self.rng.u32(..12) {
                    0 => Expr::from(u128::from(limit - 1)).sub(counter),
                    _ => counter,
                };
                round.mul(u128::from(stride)).add(u128::from(offset))
            }
            _ if len > 1 && self.rng.u32(..3) == 0 => self.expr(1).rem(u128::from(len)),
            _ => self.rng.u128(..u128::from(len)).into(),
        }
    }

    fn expr(&mut self, depth: u32) -> Expr {
        if depth == 0 || self.rng.u32(..8) == 0 {
            return match self.rng.u32(..8) {
                0 => self.number().into(),
                1 if !self.counters.is_empty() => self.pick(&self.counters.clone()).0,
                _ => {
                    let (var, _, index) = self.variable();
                    self.code.load(var, index)
                }
            };
        }
        let a = self.expr(depth - 1);
        let b = if self.rng.bool() { self.number().into() } else { self.expr(depth - 1) };
        let count = if self.rng.u32(..4) == 0 { b.and(63) } else { self.rng.u128(..64).into() };
        let exact = match self.rng.u32(..16) {
            0..6 => Expr::binary(self.pick(&[Op::Add, Op::Sub, Op::Mul, Op::Or, Op::Xor]), a, b),
            6 => a.and(b),
            7 => Expr::binary(self.pick(&[Op::Div, Op::Rem]), a, b.or(1)),
            8 | 9 => Expr::binary(self.pick(&[Op::Shl, Op::Shr]), a, count),
            10 => a.and(255).shl(8).or(b.and(255)),
            11 => a.unary(self.pick(&[Unary::Count, Unary::Parity])),
            12 => self.condition(depth - 1),
            13 => self.condition(depth - 1).select(a, b),
            _ => {
                let table = Table::new((0..20).map(|_| self.number()).collect());
                Expr::lookup(&table, a.bits(self.rng.u32(..8), 4).add(self.rng.u128(..4)))
            }
        };
        exact.and(mask(64))
    }

    fn condition(&mut self, depth: u32) -> Expr {
        match self.rng.u32(..8) {
            0 => self.condition(depth).and(self.condition(depth)),
            1 => self.condition(depth).xor(1),
            2 => self.expr(depth).bits(self.rng.u32(..4), 1),
            _ => {
                let op = self.pick(&[Op::Eq, Op::Ne, Op::Lt, Op::Le]);
                Expr::binary(op, self.expr(depth), self.expr(depth))
            }
        }
    }

    fn nested(&mut self, depth: u32) -> Vec<pws_compiler::ir::Stmt> {
        let (outer, ready) = (std::mem::take(&mut self.code.block), self.ready.len());
        (0..self.rng.u32(1..4)).for_each(|_| self.statement(depth));
        self.ready.truncate(ready);
        std::mem::replace(&mut self.code.block, outer)
    }

    fn statement(&mut self, depth: u32) {
        let size = self.rng.u32(..3);
        match self.rng.u32(..if depth == 0 { 8 } else { 12 }) {
            0..3 => {
                let ((var, bits, index), value) = (self.variable(), self.expr(size));
                self.code.store(var, index, value.and(mask(bits)));
            }
            3 | 4 => {
                let (var, bits, index) = self.variable();
                let (op, old) =
                    (self.pick(&[Op::Add, Op::Xor, Op::Or]), self.code.load(var, &index));
                let value = Expr::binary(op, old, self.expr(size));
                self.code.store(var, index, value.and(mask(bits)));
            }
            5 | 6 => {
                let bits = self.pick(&WIDTHS);
                let (var, value) = (self.code.var("", bits, 1), self.expr(size));
                self.code.set(var, value.and(mask(bits)));
                self.ready.push(var);
            }
            7 => {
                // Most checks must pass, or little would run.
                let mut condition = self.expr(size).and(255).differs(self.rng.u128(2..256));
                if self.rng.u32(..4) == 0 {
                    condition = condition.and(self.expr(size).differs(self.number()));
                }
                let detail = self.expr(size).and(mask(32));
                self.code.check(condition, SiteId(self.rng.u32(..SITES)), detail);
            }
            8 => {
                let (condition, then) = (self.condition(size), self.nested(depth - 1));
                let otherwise = if self.rng.bool() { self.nested(depth - 1) } else { Vec::new() };
                self.code.branch(condition, then, otherwise);
            }
            _ => {
                let limits =
                    if self.counters.is_empty() { &[3, 40, 150, 300][..] } else { &[2, 3] };
                let limit = self.pick(limits);
                let count = match self.rng.bool() {
                    true => self.expr(1).rem(u128::from(limit) + 1),
                    false => u128::from(limit).into(),
                };
                let counter = self.code.counter(limit);
                self.counters.push((self.code.get(counter), limit));
                let body = self.nested(depth - 1);
                self.counters.pop();
                self.code.repeat(counter, count, limit, body);
            }
        }
    }
}

/// A scheme whose decoder copies its key to its state, and then changes both at random.
fn scheme(seed: u64) -> Scheme {
    let mut rng = Rng::with_seed(seed);
    let regular = if rng.bool() { 100 } else { 80 };
    let (code, ready, counters) = Default::default();
    let mut writer = Writer { rng, code, ready, counters, regular };
    let (mut record, mut decode) = (Struct::default(), Program::default());
    for (leaf, len) in [1, 1, 1, 4, 300, 300, 300, 600].into_iter().enumerate() {
        let bits = writer.pick(&WIDTHS);
        let ty = Type::Array(Type::unsigned(bits).into(), len);
        record.fields.push(Field {
            name: format!("f{leaf}"),
            doc: String::new(),
            ty,
            default: None,
        });
        let [key, state] = ["key", "state"].map(|name| writer.code.var(name, bits, len));
        decode.inputs.push(Port { role: Role::Key(leaf), vars: vec![key], max: mask(bits) });
        decode.outputs.push(Port { role: Role::State(leaf), vars: vec![state], max: mask(bits) });
        writer.code.each(u128::from(len).into(), len, |code, i| {
            code.store(state, &i, code.load(key, &i));
        });
        writer.ready.extend(&[state, key][..writer.rng.usize(1..=2)]);
    }
    (0..8).for_each(|_| writer.statement(2));
    (decode.vars, decode.body) = (writer.code.vars, writer.code.block);
    let site = |at| Site {
        kind: SiteKind::Check,
        subject: format!("{at}"),
        message: String::new(),
        span: Span::default(),
        rule: false,
        salted: false,
        compared: None,
    };
    Scheme {
        glyphs: None,
        policy: None,
        automatic: None,
        name: "random".into(),
        doc: String::new(),
        state: record.clone().into(),
        salt: Default::default(),
        key: record.into(),
        text: None,
        length: (0, 0),
        encode: Program::default(),
        decode,
        choose: Program::default(),
        attempts: 1,
        sites: (0..SITES).map(site).collect(),
        warnings: Vec::new(),
        marks: Vec::new(),
        examples: Vec::new(),
    }
}

#[test]
fn random_programs_agree_with_the_reference() {
    let seeds = std::env::var("PWS_SEEDS").map_or(300, |count| count.parse().unwrap());
    let (mut passed, mut stopped) = (0, 0);
    for seed in 0..seeds {
        let scheme = scheme(seed);
        let codec = Codec {
            target: Target { word: 64, goal: Goal::None },
            encode: scheme.encode.clone(),
            decode: scheme.decode.clone(),
            choose: scheme.choose.clone(),
            readers: Vec::new(),
            printer: None,
        };
        let image = bytecode::image(&scheme, &codec);
        let program = pws_runtime::Program::load(&image.to_bytes()).unwrap();
        let (mut machine, mut rng) = (program.machine(), Rng::with_seed(seed));
        let [ty, ..] = scheme.types();
        for _ in 0..2 {
            let mut cells = Vec::new();
            for leaf in ty.leaves() {
                cells.push((0..leaf.len).map(|_| rng.u128(..=leaf.ty.bounds().1)).collect());
            }
            let key = Value::read(&ty, &cells, 0, 0);
            key.write(&ty, &mut machine.key(), 0, 0);
            let expected = scheme.decode(&[], &key).map(|outcome| outcome.data.state);
            let expected = expected.map_err(|stop| (stop.site.0.to_string(), stop.detail));
            let found = match machine.decode_bytes(&[]) {
                Ok(()) => Ok(Value::read(&ty, &machine.state(), 0, 0)),
                Err(Failure::Stopped { site, detail }) => Err((site.subject.clone(), detail)),
                Err(other) => panic!("seed {seed}: {other}"),
            };
            assert!(found == expected, "seed {seed} differs:\n{}", bytecode::listing(&image));
            assert!(Value::read(&ty, &machine.key(), 0, 0) == key, "seed {seed} changes the key");
            *if found.is_ok() { &mut passed } else { &mut stopped } += 1;
        }
    }
    assert!(passed > seeds && stopped > seeds / 20, "{passed} passed and {stopped} stopped");
}
