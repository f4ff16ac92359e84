//! Random expressions over the variables that can be read.

use super::types::{Ty, bit_length};
use super::{Var, Writer};

/// No operand has more bits than this, so that no result is too wide for the checker.
const WIDEST: u32 = 60;

/// An integer expression, and a bound on the bits of its magnitude.
type Number = (String, u32);

impl Writer {
    /// An expression whose value is of an integer type.
    pub(super) fn fitting(&mut self, ty: &Ty) -> String {
        let (low, count) = ty.span().unwrap_or((0, 1 << 100));
        let depth = self.rng.u32(..=3);
        let reduced = format!("{} % {count}", self.number(depth).0);
        if low == 0 { reduced } else { format!("{reduced} + {low}") }
    }

    /// An index below `len`.
    pub(super) fn index(&mut self, len: u32) -> String {
        if self.one_in(3) {
            format!("{} % {len}", self.number(0).0)
        } else {
            self.rng.u32(..len).to_string()
        }
    }

    /// A condition.
    pub(super) fn condition(&mut self, depth: u32) -> String {
        match self.rng.u32(..if depth == 0 { 4 } else { 7 }) {
            0 => format!("{} % 8 in {}..=6", self.number(depth).0, self.rng.u32(..4)),
            1 => format!("{} % {} != 1", self.number(depth).0, self.rng.u32(2..9)),
            2 | 3 => {
                let sign = self.pick(&["==", "!=", "!=", "<", "<=", ">", ">="]);
                format!("{} {sign} {}", self.number(depth).0, self.number(0).0)
            }
            4 => format!("!({})", self.condition(depth - 1)),
            _ => {
                let sign = self.pick(&["&&", "||", "||"]);
                format!("({}) {sign} ({})", self.condition(depth - 1), self.condition(depth - 1))
            }
        }
    }

    /// An operand.
    pub(super) fn number(&mut self, depth: u32) -> Number {
        let (text, bits) = if depth == 0 { self.atom() } else { self.operation(depth - 1) };
        if bits <= WIDEST {
            return (text, bits);
        }
        let modulus =
            self.pick(&[251, 256, 65536, 1_000_003, 1 << 32, (1 << 40) + 15, 1 << WIDEST]);
        (format!("({text} % {modulus})"), bit_length(modulus - 1_i128))
    }

    fn operation(&mut self, depth: u32) -> Number {
        let (a, a_bits) = self.number(depth);
        let other = self.rng.u32(..=depth);
        let (b, b_bits) = self.number(other);
        let (wider, small) = (a_bits.max(b_bits) + 1, self.rng.u32(1..20));
        match self.rng.u32(..18) {
            0..3 => (format!("({a} {} {b})", self.pick(&["+", "+", "-"])), wider),
            3..6 => (format!("({a} {} {b})", self.pick(&["&", "|", "^", "^"])), wider),
            6 => (format!("({a} * {b})"), a_bits + b_bits),
            7 => (format!("({a} {} {small})", self.pick(&["/", "%", ">>"])), a_bits.max(5)),
            8 => (
                format!("({a} {} ({b} % {small} + 1))", self.pick(&["/", "%", ">>"])),
                a_bits.max(5),
            ),
            9 => (format!("({a} << {small})"), a_bits + small),
            10 => (format!("({a} << ({b} % {small}))"), a_bits + small),
            11 => (format!("{}({a}, {b})", self.pick(&["min", "max"])), wider),
            12 => (format!("(if {} {{ {a} }} else {{ {b} }})", self.condition(0)), wider),
            13 => (
                format!("(match {a} % 5 {{ 0 | 4 => {b}, 1..=2 => {small}, _ => 7 }})"),
                b_bits.max(5),
            ),
            14 => {
                let (name, bits) = (self.name("T"), self.up_to(4, 20));
                let entries: Vec<_> =
                    (0..small).map(|_| self.rng.u32(..1 << bits).to_string()).collect();
                self.items.push(format!("const {name} = [{}];", entries.join(", ")));
                (format!("{name}[{a} % {small}]"), bits)
            }
            15 => self.call(&a, &b),
            16 => {
                let (j, fold) = (self.name("j"), self.pick(&["sum", "xor"]));
                (format!("{fold}([({a} + {j}) % 97 * {j} for {j} in 0..{}])", small % 5 + 1), 12)
            }
            _ => (format!("(-{a})"), a_bits),
        }
    }

    /// A call of a new `fn`, whose body is a small hash.
    fn call(&mut self, a: &str, b: &str) -> Number {
        let (name, bits) = (self.name("hash"), self.pick(&[4, 8, 12, 16, 32]));
        let parameter = |name: &str, bits| Var { name: name.into(), ty: Ty::Uint(bits) };
        let locals =
            vec![parameter("p", 8), parameter("q", 5), parameter("h", bits), parameter("n", 2)];
        let outer = (std::mem::take(&mut self.live), std::mem::replace(&mut self.fixed, locals));
        let mut round = String::new();
        for _ in 0..self.rng.u32(1..=3) {
            let op = self.pick(&["=", "+=", "-=", "*=", "^=", "|="]);
            let change = format!("h {op} {};", self.fitting(&Ty::Uint(bits)));
            round += &match self.rng.u32(..6) {
                0 => format!("if {} {{ {change} }} ", self.condition(0)),
                1 => format!("if {} {{ return h; }} ", self.condition(0)),
                _ => change + " ",
            };
        }
        (self.live, self.fixed) = outer;
        let rounds = self.pick(&["3", "4", "q % 4"]);
        self.items.push(format!(
            "fn {name}(p: u8, q: u5) -> u{bits} {{ var h: u{bits} = 5; for n in 0..{rounds} {{ {round}}} h }}"
        ));
        (format!("{name}({a} % 256, {b} % 32)"), bits)
    }

    fn atom(&mut self) -> Number {
        let readable = [&self.live[..], &self.fixed].concat();
        if readable.is_empty() || self.one_in(6) {
            let bits = self.pick(&[2, 3, 4, 8, 16, 32]);
            return (self.rng.u64(..1 << bits).to_string(), bits);
        }
        let var = self.pick(&readable);
        self.read(&var.name, &var.ty)
    }

    /// Some number that depends on a value.
    fn read(&mut self, path: &str, ty: &Ty) -> Number {
        match ty {
            Ty::Uint(bits) | Ty::Flags(_, bits) if *bits > 120 || self.one_in(3) => {
                let (low, high) = (self.rng.u32(..*bits), self.rng.u32(..*bits));
                match self.rng.u32(..5) {
                    0 => (format!("count({path})"), 8),
                    1 => (format!("parity({path})"), 1),
                    2 if matches!(ty, Ty::Flags(..)) => (format!("{path}.f{low}"), 1),
                    2 => (format!("{path}[{}]", self.index(*bits)), 1),
                    _ => (format!("{path}[{}..{}]", low.min(high), low.max(high) + 1), *bits),
                }
            }
            Ty::Range(low, high) => (path.into(), bit_length(high.abs().max(low.abs()))),
            Ty::Enum(_, variants) if ty.bits().is_none() || self.one_in(3) => {
                let ((code, payload), binding) = (self.pick(variants), self.name("p"));
                let Some(field) = payload.first() else {
                    return (format!("(match {path} {{ v{code} => 3, _ => 1 }})"), 2);
                };
                let (inner, bits) = self.read(&format!("{binding}.{}", field.name), &field.ty);
                (format!("(match {path} {{ v{code}({binding}) => {inner} + 0, _ => 1 }})"), bits)
            }
            Ty::Struct(_, fields) => {
                let field = self.pick(fields);
                self.read(&format!("{path}.{}", field.name), &field.ty)
            }
            Ty::Array(element, len) if !matches!(**element, Ty::Uint(..=32)) || self.one_in(2) => {
                let path = format!("{path}[{}]", self.index(*len));
                self.read(&path, element)
            }
            Ty::Array(element, _) | Ty::List(element, ..) => match **element {
                Ty::Uint(bits @ ..=32) if !self.one_in(5) => self.fold(path, ty, bits),
                _ => (format!("len({path})"), 10),
            },
            Ty::Text(..) => (format!("len({path})"), 10),
            Ty::Optional(_) => (format!("({path} == null)"), 1),
            _ => (path.into(), ty.bits().unwrap_or(1)),
        }
    }

    /// A checksum of an array or list of numbers with this many bits.
    fn fold(&mut self, path: &str, ty: &Ty, bits: u32) -> Number {
        let e = self.name("e");
        match self.rng.u32(..7) {
            0 => (format!("{}({path})", self.pick(&["parity", "count", "xor"])), bits.max(16)),
            1 => (format!("{}([{e} > 2 for {e} in {path}])", self.pick(&["any", "all"])), 1),
            2 => (format!("sum([{e} * 3 % 7 for {e} in {path}])"), 13),
            3 if ty.bits().is_some() => {
                let (cut, order) = (self.rng.u32(1..9), self.pick(&["lsb", "msb"]));
                let fill = cut - ty.bits().unwrap_or(0) % cut;
                (format!("sum({order}({path}, 0 as u{fill}) as [u{cut}])"), 20)
            }
            4 => {
                let width = self.pick(&[5, 8, 16, 32]);
                let [poly, init, out] = [1, 0, 0].map(|odd| self.rng.u64(..1 << width) | odd);
                let reflect = self.rng.bool();
                let settings = format!(
                    "width: {width}, poly: {poly}, init: {init}, reflect: {reflect}, xor: {out}"
                );
                (format!("crc({path}, {settings})"), width)
            }
            _ => (format!("sum({path})"), bits + 10),
        }
    }
}
