//! Random well-formed schemes, as source text, and random questions to put to them.
//!
//! A scheme is written statement by statement, from the variables that are alive at that point.
//! Every value is reduced into its place, so a scheme that does not compile is a finding too.

mod expr;
mod inputs;
mod pack;
mod statements;
mod types;

use fastrand::Rng;

pub use inputs::queries;
pub use pws_samples::value;
use types::Ty;

/// How large a scheme is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// A few bits of state and a short password with no key, for comparing with brute force.
    /// There are seldom more than 2^16 strings of symbols, but the caller should count them.
    Tiny,
    /// Several fields of any type, up to some hundreds of bits.
    Full,
}

/// The source of the scheme with this seed, which is called `s` and the seed.
pub fn scheme(seed: u64, size: Size) -> String {
    let mut writer = Writer {
        rng: Rng::with_seed(seed),
        tiny: size == Size::Tiny,
        items: vec![format!("scheme s{seed};")],
        lines: Vec::new(),
        live: Vec::new(),
        fixed: Vec::new(),
        names: 0,
    };
    writer.scheme();
    writer.items.join("\n") + "\n"
}

/// Removes lines from a scheme for as long as `fails` still holds.
pub fn shrink(source: &str, mut fails: impl FnMut(&str) -> bool) -> String {
    let mut lines: Vec<&str> = source.lines().collect();
    loop {
        let before = lines.len();
        for run in (1..=4).rev() {
            for at in (0..lines.len()).rev() {
                let Some(rest) = lines.get(at + run..) else { continue };
                let fewer = [&lines[..at], rest].concat();
                if fails(&fewer.join("\n")) {
                    lines = fewer;
                }
            }
        }
        if lines.len() == before {
            return lines.join("\n");
        }
    }
}

/// A variable, or a part of one.
#[derive(Clone, Debug)]
struct Var {
    name: String,
    ty: Ty,
}

struct Writer {
    rng: Rng,
    tiny: bool,
    /// The declarations.
    items: Vec<String>,
    /// The statements of `encode`.
    lines: Vec<String>,
    /// What has yet to be consumed, and may be changed.
    live: Vec<Var>,
    /// What may only be read: the key, counters, and what an enclosing condition reads.
    fixed: Vec<Var>,
    names: u32,
}

impl Writer {
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// True once in so many times.
    fn one_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    /// A size from 1 up to one of two limits, by the size of the scheme.
    fn up_to(&mut self, tiny: u32, full: u32) -> u32 {
        self.rng.u32(1..=if self.tiny { tiny } else { full })
    }

    fn block(&mut self, keyword: &str, fields: &[Var]) {
        let mut declared = Vec::new();
        for field in fields {
            let default = if self.one_in(6) { self.literal(&field.ty) } else { None };
            let default = default.map(|value| format!(" = {value}")).unwrap_or_default();
            declared.push(format!("{}: {}{default}", field.name, field.ty));
        }
        self.items.push(format!("{keyword} {{\n    {},\n}}", declared.join(",\n    ")));
    }

    fn scheme(&mut self) {
        let automatic = !self.tiny && self.one_in(12);
        let count = self.up_to(2, 5);
        self.live = self.fields(count, if self.tiny { 1 } else { 2 });
        self.block("state", &self.live.clone());
        if !self.tiny && self.one_in(4) {
            self.fixed = self.fields(1, 1);
            self.block("key", &self.fixed.clone());
        }
        if !automatic && self.one_in(2) {
            let salt: Vec<_> = (0..self.up_to(1, 2)).map(|_| self.salt_field()).collect();
            self.block("salt", &salt);
            self.live.extend(salt);
        }
        for _ in 0..self.rng.u32(..3) {
            let rule = self.rule();
            self.items.push(rule);
        }
        if automatic {
            return;
        }
        for _ in 0..self.up_to(4, 10) {
            self.step();
        }
        let settings = self.finish();
        self.items.push(format!("encode {{\n    {}\n}}\n{settings}", self.lines.join("\n    ")));
    }

    fn salt_field(&mut self) -> Var {
        let ty = match self.rng.u32(..4) {
            0 => Ty::Bool,
            1 => Ty::Range(1, 1 + i128::from(self.up_to(2, 5))),
            _ => Ty::Uint(self.up_to(1, 4)),
        };
        Var { name: self.name("r"), ty }
    }
}
