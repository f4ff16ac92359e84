//! Random types.

use std::fmt;

use super::{Var, Writer};

/// A type, with what the generator has to know of it.
#[derive(Clone, Debug)]
pub enum Ty {
    Bool,
    Uint(u32),
    Range(i128, i128),
    /// The name, and each variant's code and payload. A variant is called `v` and its code.
    Enum(String, Vec<(u32, Vec<Var>)>),
    /// The name and the number of flags, which are called `f0`, `f1` and so on.
    Flags(String, u32),
    /// The name and the bits of a code. The symbols are letters from `a`.
    Symbol(String, u32),
    Struct(String, Vec<Var>),
    Array(Box<Ty>, u32),
    List(Box<Ty>, u32, u32),
    Text(Box<Ty>, u32),
    Optional(Box<Ty>),
}

/// The bits needed to write a number.
pub fn bit_length(max: impl Into<i128>) -> u32 {
    i128::BITS - max.into().leading_zeros()
}

impl Ty {
    /// The bits that it takes in `lsb` and `msb`, if it can stand there as it is.
    pub fn bits(&self) -> Option<u32> {
        match self {
            Ty::Bool => Some(1),
            Ty::Uint(bits) | Ty::Flags(_, bits) | Ty::Symbol(_, bits) => Some(*bits),
            Ty::Range(low, high) => (*low >= 0).then(|| bit_length(*high)),
            Ty::Enum(_, variants) if variants.iter().all(|variant| variant.1.is_empty()) => {
                variants.iter().map(|variant| bit_length(variant.0)).max()
            }
            Ty::Struct(_, fields) => fields.iter().map(|field| field.ty.bits()).sum(),
            Ty::Array(element, len) => Some(element.bits()? * len),
            _ => None,
        }
    }

    /// No fewer bits than it takes in `radix`.
    pub fn room(&self) -> f64 {
        let all = |fields: &[Var]| fields.iter().map(|field| field.ty.room()).sum::<f64>();
        match self {
            Ty::Range(low, high) => ((high - low + 1) as f64).log2(),
            Ty::Enum(_, variants) => {
                let codes = variants.iter().map(|variant| variant.0).max().unwrap_or(0) + 1;
                f64::from(codes).log2() + variants.iter().map(|v| all(&v.1)).fold(0.0, f64::max)
            }
            Ty::Struct(_, fields) => all(fields),
            Ty::Array(element, len) => element.room() * f64::from(*len),
            Ty::List(element, _, max) | Ty::Text(element, max) => {
                f64::from(max + 1).log2() + element.room() * f64::from(*max)
            }
            Ty::Optional(content) => 1.0 + content.room(),
            _ => self.bits().unwrap_or(0).into(),
        }
    }

    /// The least value and the number of values, if it is an integer type of at most 100 bits.
    pub fn span(&self) -> Option<(i128, i128)> {
        match *self {
            Ty::Uint(bits @ ..=100) => Some((0, 1 << bits)),
            Ty::Range(low, high) => Some((low, high - low + 1)),
            _ => None,
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ty::Bool => write!(f, "bool"),
            Ty::Uint(bits) => write!(f, "u{bits}"),
            Ty::Range(low, high) => write!(f, "{low}..={high}"),
            Ty::Enum(name, _) | Ty::Flags(name, _) | Ty::Symbol(name, _) | Ty::Struct(name, _) => {
                write!(f, "{name}")
            }
            Ty::Array(element, len) => write!(f, "[{element}; {len}]"),
            Ty::List(element, min, max) => write!(f, "[{element}; {min}..={max}]"),
            Ty::Text(symbol, max) => write!(f, "text({symbol}, {max})"),
            Ty::Optional(content) => write!(f, "{content}?"),
        }
    }
}

fn declare(fields: &[Var]) -> String {
    let fields: Vec<_> =
        fields.iter().map(|field| format!("{}: {}", field.name, field.ty)).collect();
    format!("{{ {} }}", fields.join(", "))
}

impl Writer {
    /// New fields, whose types nest at most this deep.
    pub(super) fn fields(&mut self, count: u32, depth: u32) -> Vec<Var> {
        (0..count).map(|_| Var { name: self.name("x"), ty: self.ty(depth) }).collect()
    }

    /// A width, which is often next to a machine's.
    pub(super) fn width(&mut self) -> u32 {
        if !self.tiny && self.one_in(5) {
            return self.pick(&[8, 8, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 100, 127, 128]);
        }
        self.up_to(3, 10)
    }

    /// A `uN` or a range.
    pub(super) fn integer(&mut self) -> Ty {
        let bits = self.width();
        if self.one_in(2) {
            return Ty::Uint(bits);
        }
        let low = match self.rng.u32(..6) {
            0 => -self.rng.i128(1..=1 << bits.min(40)),
            1 | 2 => self.up_to(1, 300).into(),
            _ => 0,
        };
        Ty::Range(low, low + self.rng.i128(1..1 << bits.clamp(2, 70)))
    }

    fn ty(&mut self, depth: u32) -> Ty {
        let inner = |writer: &mut Writer| Box::new(writer.ty(depth - 1));
        match self.rng.u32(..if depth == 0 { 9 } else { 17 }) {
            0 => Ty::Bool,
            1 => self.choice(0),
            2 => {
                let (name, count) = (self.name("F"), self.width());
                let flags: Vec<_> = (0..count).map(|bit| format!("f{bit}")).collect();
                self.items.push(format!("flags {name} {{ {} }}", flags.join(", ")));
                Ty::Flags(name, count)
            }
            3 => self.alphabet(),
            4..9 => self.integer(),
            9 => {
                let count = self.up_to(2, 3);
                let (name, fields) = (self.name("S"), self.fields(count, depth - 1));
                self.items.push(format!("struct {name} {}", declare(&fields)));
                Ty::Struct(name, fields)
            }
            10 => self.choice(depth),
            11 | 12 => Ty::Array(inner(self), self.up_to(2, 5)),
            13 | 14 => {
                let max = self.up_to(2, 5);
                Ty::List(inner(self), if self.one_in(3) { self.rng.u32(..max) } else { 0 }, max)
            }
            15 => Ty::Text(Box::new(self.alphabet()), self.up_to(2, 4)),
            _ => match inner(self) {
                optional if matches!(*optional, Ty::Optional(_)) => *optional,
                content => Ty::Optional(content),
            },
        }
    }

    /// An enum, with payloads if it may nest.
    fn choice(&mut self, depth: u32) -> Ty {
        let (name, sparse) = (self.name("E"), self.one_in(3));
        let (mut variants, mut declared, mut code) = (Vec::new(), Vec::new(), 0);
        for _ in 0..=self.up_to(2, 4) {
            code += if sparse { self.up_to(2, 9) - 1 } else { 0 };
            let count = if depth == 0 { 0 } else { self.up_to(2, 3) - 1 };
            let payload = self.fields(count, depth.saturating_sub(1));
            let fields = if payload.is_empty() { String::new() } else { declare(&payload) };
            declared.push(format!(
                "v{code} {fields}{}",
                if sparse { format!(" = {code}") } else { String::new() }
            ));
            variants.push((code, payload));
            code += 1;
        }
        self.items.push(format!("enum {name} {{ {} }}", declared.join(", ")));
        Ty::Enum(name, variants)
    }

    fn alphabet(&mut self) -> Ty {
        let (name, count) = (self.name("A"), 1 + self.up_to(2, 20));
        let letters: String = ('a'..='z').take(count as usize).collect();
        if self.tiny || self.one_in(2) {
            self.items.push(format!("alphabet {name} = \"{letters}\";"));
            return Ty::Symbol(name, bit_length(count - 1));
        }
        let (first, rest) = letters.split_at(1);
        self.items.push(format!("alphabet {name}: u7 {{ 3: \"{first}\", 0x41: \"{rest}\" }}"));
        Ty::Symbol(name, 7)
    }

    /// A constant of the type, where it has a short one.
    pub(super) fn literal(&mut self, ty: &Ty) -> Option<String> {
        Some(match ty {
            Ty::Bool => self.rng.bool().to_string(),
            Ty::Enum(_, variants) => match self.pick(variants) {
                (code, payload) if payload.is_empty() => format!("v{code}"),
                _ => return None,
            },
            Ty::Flags(_, count) => format!("[f{}]", self.rng.u32(..*count)),
            Ty::Symbol(..) => "\"b\"".into(),
            Ty::Text(..) => "\"a\"".into(),
            Ty::Optional(_) if self.one_in(2) => "null".into(),
            Ty::Optional(content) => self.literal(content)?,
            Ty::Array(element, len) | Ty::List(element, _, len) => {
                let items: Option<Vec<_>> = (0..*len).map(|_| self.literal(element)).collect();
                format!("[{}]", items?.join(", "))
            }
            Ty::Struct(name, fields) => {
                let field =
                    |field: &Var| Some(format!("{}: {}", field.name, self.literal(&field.ty)?));
                format!(
                    "{name} {{ {} }}",
                    fields.iter().map(field).collect::<Option<Vec<_>>>()?.join(", ")
                )
            }
            Ty::Uint(_) | Ty::Range(..) => {
                let (low, count) = ty.span()?;
                (low + self.rng.i128(0..count)).to_string()
            }
        })
    }
}
