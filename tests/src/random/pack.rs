//! Random layouts: from any type to numbers, from numbers to symbols, and their text form.

use super::types::{Ty, bit_length};
use super::{Var, Writer};

/// Symbols for passwords, with no two that differ only in case, and some that are not ASCII.
const SYMBOLS: [&str; 2] = [
    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ!$%&*+<=>?@^あいうえおがぎぐげごぱぴ♠♥♦♣😀😁",
    "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわがぎぐげござじずぜぞだぢづでどばびぶべぼ",
];

/// How many digits in a base surely hold this many bits.
fn digits(room: f64, base: u32) -> u32 {
    ((room + 1e-6) / f64::from(base).log2()).ceil().max(1.0) as u32
}

fn array(element: Ty, len: u32) -> Ty {
    Ty::Array(Box::new(element), len)
}

impl Writer {
    fn order(&mut self) -> &'static str {
        self.pick(&["lsb", "msb"])
    }

    /// Turns a variable into something nearer to plain numbers.
    pub(super) fn reshape(&mut self, var: Var) -> String {
        let Var { name, ty } = &var;
        let slot = |element: &Ty| {
            element
                .span()
                .filter(|span| span.1 < 1 << 60)
                .map(|(low, count)| (Ty::Range(low, low + count), low + count))
        };
        match ty {
            _ if ty.bits().is_some() && !self.one_in(4) => self.recut(&[var]),
            Ty::Enum(_, variants) if ty.bits().is_none() && !self.one_in(3) => {
                self.unfold(name, ty, variants)
            }
            Ty::Text(symbol, max) if !self.one_in(3) => {
                format!(
                    "move ({name} else \"a\") -> {};",
                    self.make(array((**symbol).clone(), *max))
                )
            }
            Ty::List(element, _, max)
                if let Some((slot, filler)) = slot(element)
                    && self.one_in(2) =>
            {
                format!("move ({name} else {filler}) -> {};", self.make(array(slot, *max)))
            }
            Ty::Optional(content)
                if let Some((slot, filler)) = slot(content)
                    && self.one_in(2) =>
            {
                format!("move ({name} else {filler}) -> {};", self.make(slot))
            }
            _ => {
                let made = self.radix_room(ty.room());
                format!("move radix({name}) -> radix({});", self.make(made))
            }
        }
    }

    /// A type with room for so many bits in `radix`.
    fn radix_room(&mut self, room: f64) -> Ty {
        if room < 100.0 && self.one_in(2) {
            return Ty::Uint(digits(room, 2));
        }
        let base = if self.tiny { 3 } else { self.pick(&[3, 10, 16, 36, 256, 1000, 70_000]) };
        let base = if room > 200.0 { base.max(256) } else { base };
        array(Ty::Range(0, i128::from(base) - 1), digits(room, base))
    }

    /// A `match` that moves each payload into the same variable.
    fn unfold(&mut self, name: &str, ty: &Ty, variants: &[(u32, Vec<Var>)]) -> String {
        let (tag, binding) = (self.name("g"), self.name("p"));
        let body = self.radix_room(ty.room());
        let zero = if let Ty::Array(_, len) = body { format!("[0; {len}]") } else { "0".into() };
        let made = self.make(body);
        let arms = variants.iter().map(|(code, payload)| match payload[..] {
            [] => format!("v{code} => {{ let {made} = {zero}; }}"),
            _ => format!("v{code}({binding}) => move radix({binding}) -> radix({made}),"),
        });
        let arms = arms.collect::<Vec<_>>().join(" ");
        let codes = variants.iter().map(|variant| (variant.0, Vec::new())).collect();
        self.live.push(Var { name: tag.clone(), ty: Ty::Enum(String::new(), codes) });
        format!("match {name} -> {tag} {{ {arms} }}")
    }

    /// Joins some variables bit by bit, and cuts them anew.
    pub(super) fn repack(&mut self) -> Option<String> {
        let vars: Vec<_> = (0..3).flat_map(|_| self.take(|ty| ty.bits().is_some())).collect();
        (!vars.is_empty()).then(|| self.recut(&vars))
    }

    fn recut(&mut self, vars: &[Var]) -> String {
        let (mut parts, bits) = self.parts(vars);
        let made = if bits <= 128 && self.one_in(2) {
            self.make(Ty::Uint(bits))
        } else {
            let cut = self.width().max(bits / 60);
            let len = self.fill(&mut parts, bits, cut);
            self.make(array(Ty::Uint(cut), len))
        };
        format!("move {}({}) -> {}({made});", self.order(), parts.join(", "), self.order())
    }

    /// Adds a constant, if one is needed to fill whole cells, and gives their number.
    fn fill(&mut self, parts: &mut Vec<String>, bits: u32, cut: u32) -> u32 {
        let len = bits.div_ceil(cut);
        if let spare @ 1.. = len * cut - bits {
            let at = self.rng.usize(..=parts.len());
            parts.insert(at, format!("{} as u{spare}", self.rng.u32(..1 << spare.min(20))));
        }
        len
    }

    /// Layout parts for these variables, in any order, and the most bits that they take.
    fn parts(&mut self, vars: &[Var]) -> (Vec<String>, u32) {
        let (mut parts, mut total) = (Vec::new(), 0);
        for Var { name, ty } in vars {
            let mut bits = ty.bits().unwrap_or(0);
            match ty {
                Ty::Uint(2..) if self.one_in(3) => {
                    let cut = self.rng.u32(1..bits);
                    parts.extend([format!("{name}[0..{cut}]"), format!("{name}[{cut}..{bits}]")]);
                }
                Ty::Range(..) | Ty::Enum(..) if self.one_in(4) => {
                    bits += 1;
                    parts.push(format!("{name} as u{bits}"));
                }
                Ty::Array(_, len @ ..=12) if self.one_in(3) => {
                    let mut order: Vec<_> = (0..*len).map(|i| i.to_string()).collect();
                    self.rng.shuffle(&mut order);
                    let n = self.name("n");
                    parts.push(format!("[{name}[{n}] for {n} in [{}]]", order.join(", ")));
                }
                Ty::Array(..) if self.one_in(4) => parts.push(format!("rev({name})")),
                Ty::List(element, _, max) | Ty::Text(element, max) => {
                    bits = bit_length(*max) + max * element.bits().unwrap_or(0);
                    parts.push(format!("counted(u{}, {name})", bit_length(*max)));
                }
                Ty::Optional(content) => {
                    bits = 1 + content.bits().unwrap_or(0);
                    parts.push(format!("optional({name})"));
                }
                _ if self.one_in(4) => parts.push(format!("{}({name})", self.order())),
                _ => parts.push(name.clone()),
            }
            total += bits;
        }
        self.rng.shuffle(&mut parts);
        (parts, total)
    }

    /// Moves everything into symbols, emits them, and gives the declarations of the text form.
    pub(super) fn finish(&mut self) -> String {
        if self.one_in(2) {
            let checksum = self.checksum();
            self.lines.push(checksum);
        }
        let (base, len) = match self.rng.u32(..3) {
            0 => self.pack_radix(),
            way => self.pack_bits(way == 2),
        };
        for _ in 0..self.rng.u32(..3) {
            let change = self.change(1);
            self.lines.extend(change);
        }
        let Var { name, ty } = self.live[0].clone();
        let fixed = matches!(ty, Ty::Array(..));
        if base == 256 {
            self.lines.push(format!("emit {name};"));
            return "bytes { }".into();
        }
        if base == 2 && fixed && len % 3 == 0 && (6..=27).contains(&len) {
            self.lines.push(format!("emit {name};"));
            return format!(
                "password {{ grid: (\"ABC\", \"{}\") }}",
                &"123456789"[..len as usize / 3]
            );
        }
        let alphabet = |symbols: &str, count: u32| {
            format!("{:?}", symbols.chars().take(count as usize).collect::<String>())
        };
        let symbols = self.pick(&SYMBOLS);
        let mut settings = format!("alphabet: {}", alphabet(symbols, base));
        let mut last = String::new();
        if fixed && !self.tiny && self.one_in(4) {
            let check = self.fitting(&Ty::Range(0, 6));
            self.lines.push(format!("let last: 0..=6 = {check};"));
            let mut each = vec![alphabet(symbols, base); len as usize];
            each.push(alphabet(SYMBOLS[0], 7));
            (settings, last) = (format!("alphabets: [{}]", each.join(", ")), ", last".into());
        } else if fixed && len > 1 && self.one_in(4) {
            let first = symbols.chars().next().unwrap_or('0').to_string();
            self.items.push(format!(
                "special \"{}{}\" secret;",
                first.repeat(len as usize / 2 + 1),
                "#".repeat((len as usize - 1) / 2)
            ));
        }
        self.lines.push(format!("emit {name}{last};"));
        if self.one_in(2) {
            settings += &format!(", group: {}", self.rng.u32(2..6));
        }
        if symbols == SYMBOLS[0] && self.one_in(3) {
            settings += ", spellings: { \"1\": [\"|\", \"[one]\"] }";
        }
        format!("password {{ {settings} }}")
    }

    /// Gives the number of different symbols, and the most in a password.
    fn pack_radix(&mut self) -> (u32, u32) {
        let vars = std::mem::take(&mut self.live);
        let names: Vec<_> = vars.iter().map(|var| var.name.as_str()).collect();
        let base = 1 + self.up_to(6, 60).max(if self.tiny { 1 } else { 4 });
        let len = digits(vars.iter().map(|var| var.ty.room()).sum(), base);
        let digit = Ty::Range(0, i128::from(base) - 1);
        let made = self.make(array(digit.clone(), len));
        self.lines.push(format!("move radix({}) -> radix({made});", names.join(", ")));
        if len > 2 && self.one_in(4) {
            let (slots, n) = (self.live.remove(0).name, self.name("n"));
            let used = format!("if {slots}[{}] != 0 {{ {len} }} else {{ {} }}", len - 1, len - 1);
            let made = self.make(Ty::List(Box::new(digit), len - 1, len));
            self.lines.push(format!(
                "let {n}: {}..={len} = {used}; move prefix({slots}, {n}) -> {made};",
                len - 1
            ));
        }
        (base, len)
    }

    fn pack_bits(&mut self, counted: bool) -> (u32, u32) {
        let varies = |ty: &Ty| match ty {
            Ty::List(content, ..) | Ty::Text(content, _) | Ty::Optional(content) => {
                counted && content.bits().is_some()
            }
            _ => false,
        };
        while let Some(var) = self.take(|ty| ty.bits().is_none() && !varies(ty)) {
            let statement = self.reshape(var);
            self.lines.push(statement);
        }
        let vars = std::mem::take(&mut self.live);
        let (mut parts, bits) = self.parts(&vars);
        let cut = if self.tiny { self.up_to(3, 3) } else { self.pick(&[1, 3, 4, 5, 6, 6, 8]) };
        let cut = if bits > 200 { cut.max(5) } else { cut };
        let (ty, len) = if vars.iter().any(|var| varies(&var.ty)) {
            parts.extend((cut > 1).then(|| format!("pad({cut}, 0)")));
            (Ty::List(Box::new(Ty::Uint(cut)), 0, bits.div_ceil(cut)), bits.div_ceil(cut))
        } else {
            let len = self.fill(&mut parts, bits, cut);
            (array(Ty::Uint(cut), len), len)
        };
        let (order, made) = (self.order(), self.make(ty));
        self.lines.push(format!("move {order}({}) -> {order}({made});", parts.join(", ")));
        (1 << cut, len)
    }
}
