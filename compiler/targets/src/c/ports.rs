//! Moves data between the caller's structs and a program's variables, and refuses inputs that
//! are outside their types.

use pws_compiler::ir::{Port, Program, Role};
use pws_runtime::schema::{Struct, Type};

use super::code::{Code, Width, number, put};
use super::expr::Place;
use super::storage::Frame;
use super::support::Support;
use super::types::{Scalar, field_names, variant_names};

/// One of the state, the salt and the key.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    /// The parameter that points at it.
    pub name: &'static str,
    /// Its fields.
    pub fields: &'a Struct,
    /// The roles of its leaves.
    pub role: fn(usize) -> Role,
}

/// What the caller's struct offers for one leaf.
pub struct Leaf {
    /// The member itself, if a program could use it as its variable.
    pub place: Option<Place>,
    /// Whether some cells can be dead.
    pub partial: bool,
}

impl Record<'_> {
    /// Each leaf, in order.
    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        for (field, member) in self.fields.fields.iter().zip(field_names(self.fields)) {
            collect(&field.ty, format!("{}->{member}", self.name), &mut leaves);
        }
        leaves
    }

    /// The port of one leaf.
    pub fn port<'p>(&self, ports: &'p [Port], leaf: usize) -> Option<&'p Port> {
        ports.iter().find(|port| port.role == (self.role)(leaf))
    }
}

fn collect(ty: &Type, path: String, leaves: &mut Vec<Leaf>) {
    match ty {
        Type::Struct(record) => {
            for (field, member) in record.fields.iter().zip(field_names(record)) {
                collect(&field.ty, format!("{path}.{member}"), leaves);
            }
        }
        Type::Array(element, _) => collect(element, path + "[@]", leaves),
        _ => {
            let pattern = path + head(ty);
            let place = match Scalar::of(ty) {
                Scalar::Plain(width) if pattern.matches('@').count() <= 1 => {
                    Some(Place { pattern, width })
                }
                _ => None,
            };
            leaves.push(Leaf { place, partial: false });
            leaves.extend((1..ty.leaf_count()).map(|_| Leaf { place: None, partial: true }));
        }
    }
}

/// The member that holds a value's own number.
pub fn head(ty: &Type) -> &'static str {
    match ty {
        Type::List { .. } => ".length",
        Type::Optional(_) => ".present",
        _ if ty.is_scalar() => "",
        _ => ".kind",
    }
}

/// The name of a loop counter that can reach `max`, at this depth of loops.
pub fn counter(frame: &mut Frame, depth: usize, max: u32) -> String {
    let width = Width::holding(max);
    let name = format!("{}{depth}", ["i", "j", "k"][width as usize]);
    frame.insert(name.clone(), (width, None));
    name
}

/// Walks a value in the caller's memory, live cell by live cell.
pub struct Mover<'a> {
    /// The program whose ports these are.
    pub program: &'a Program,
    /// The variables' places. One that is the caller's own member is not copied.
    pub places: &'a [Option<Place>],
    /// Receives loop counters.
    pub frame: &'a mut Frame,
    /// Receives tables.
    pub support: &'a mut Support,
    /// The block that is walked.
    pub record: Record<'a>,
    /// Whether data moves into the program, which checks it. Then a wrong value returns `@`.
    pub inward: bool,
}

/// A value in the caller's memory, and where its cells are in the program's.
pub struct Cursor {
    /// The lvalue.
    pub path: String,
    /// The value's first leaf.
    pub leaf: usize,
    /// The index in each leaf, unless it is zero.
    pub index: Option<String>,
    /// How many loops stand around it.
    pub depth: usize,
}

impl Cursor {
    fn member(&self, member: &str, leaf: usize) -> Cursor {
        let (path, leaf) = (format!("{}.{member}", self.path), self.leaf + leaf);
        Cursor { path, leaf, index: self.index.clone(), depth: self.depth }
    }
}

impl Mover<'_> {
    /// The code for a value.
    pub fn value(&mut self, ty: &Type, at: &Cursor) -> Code {
        let mut code = Code::default();
        let own = format!("{}{}", at.path, head(ty));
        if !matches!(ty, Type::Struct(_) | Type::Array(..)) {
            self.scalar(&mut code, ty, &own, at);
        }
        match ty {
            Type::Struct(record) => code = self.fields(record, at),
            Type::Array(element, len) => self.elements(&mut code, element, *len, &number(*len), at),
            Type::List { element, max, .. } => {
                self.elements(&mut code, element, *max, &own, &at.member("items", 1));
            }
            Type::Optional(content) => {
                code.block(&format!("if ({own})"), &self.value(content, &at.member("value", 1)));
            }
            Type::Enum(choice) if !ty.is_scalar() => {
                for (position, member) in variant_names(choice).iter().enumerate() {
                    let variant = &choice.variants[position];
                    let at = at.member(&format!("as.{member}"), choice.first_leaf(position));
                    let test = format!("if ({own} == {})", number(variant.code));
                    code.block(&test, &self.fields(&variant.payload, &at));
                }
            }
            _ => {}
        }
        code
    }

    fn fields(&mut self, record: &Struct, at: &Cursor) -> Code {
        let (mut code, mut leaf) = (Code::default(), 0);
        for (field, member) in record.fields.iter().zip(field_names(record)) {
            code.append(&self.value(&field.ty, &at.member(&member, leaf)));
            leaf += field.ty.leaf_count();
        }
        code
    }

    fn elements(&mut self, code: &mut Code, element: &Type, room: u32, count: &str, at: &Cursor) {
        if room == 0 {
            return;
        }
        let i = counter(&mut Frame::new(), at.depth, room);
        let index = match &at.index {
            Some(outer) => format!("({outer}) * {room}u + {i}"),
            None => i.clone(),
        };
        let path = format!("{}[{i}]", at.path);
        let body = self.value(
            element,
            &Cursor { path, leaf: at.leaf, index: Some(index), depth: at.depth + 1 },
        );
        if !body.is_empty() {
            counter(self.frame, at.depth, room);
        }
        code.block(&format!("for ({i} = 0; {i} < {count}; ++{i})"), &body);
    }

    fn scalar(&mut self, code: &mut Code, ty: &Type, path: &str, at: &Cursor) {
        let scalar = Scalar::of(ty);
        let ports = if self.inward { &self.program.inputs } else { &self.program.outputs };
        let vars = self.record.port(ports, at.leaf).map_or(&[][..], |port| &port.vars);
        if self.inward
            && let Some(wrong) = outside(self.support, ty, None, path)
        {
            // A byte that is tested as it is copied is fetched only once.
            if let (Scalar::Plain(Width::Byte), [var], None) = (scalar, vars, &at.index)
                && let Some(Place { pattern, width: Width::Byte }) = &self.places[var.0 as usize]
                && !pattern.contains(['@', '>'])
                && wrong.matches(path).count() == 1
            {
                let wrong = wrong.replace(path, &format!("({pattern} = {path})"));
                return put!(code, "if ({wrong}) return @;");
            }
            put!(code, "if ({wrong}) return @;");
        }
        for (word, var) in vars.iter().enumerate() {
            let Some(place) = &self.places[var.0 as usize] else { continue };
            if place.pattern.contains("->") {
                continue;
            }
            let cell = place.pattern.replace('@', at.index.as_deref().unwrap_or("0"));
            let narrow = place.width.name();
            code.line(&match (scalar, self.inward) {
                (Scalar::Plain(width), true) if width > place.width => format!("{cell} = ({narrow}){path};"),
                (Scalar::Plain(_), true) => format!("{cell} = {path};"),
                (Scalar::Plain(width), false) if width < place.width => {
                    format!("{path} = ({}){cell};", width.name())
                }
                (Scalar::Plain(_), false) => format!("{path} = {cell};"),
                (Scalar::Words(_), true) => format!("{cell} = ({narrow}){path}[{word}];"),
                (Scalar::Words(_), false) => format!("{path}[{word}] = {cell};"),
                (Scalar::Signed(width, bias), true) => {
                    let unsigned = if width == Width::Word { "u32" } else { "unsigned" };
                    format!("{cell} = ({narrow})(({unsigned}){path} + {bias}u);")
                }
                (Scalar::Signed(Width::Byte, bias), false) => {
                    format!("{path} = (signed char)((int){cell} - {bias});")
                }
                (Scalar::Signed(Width::Half, bias), false) => {
                    format!("{path} = (short)((long){cell} - {bias}l);")
                }
                (Scalar::Signed(Width::Word, bias), false) => format!(
                    "{path} = {cell} < {bias}u ? -(long)({bias}u - 1 - {cell}) - 1 : (long)({cell} - {bias}u);"
                ),
            });
        }
    }
}

/// A signed literal. The least `long` has none of its own.
pub fn signed(value: i128) -> String {
    match value {
        -32767..=32767 => value.to_string(),
        ..-32767 => format!("({}l - 1)", value + 1),
        _ => format!("{value}l"),
    }
}

/// The condition that a number is not of its type, unless every number of its C type is.
/// That is the type's own, unless a `width` is given.
pub fn outside(
    support: &mut Support,
    ty: &Type,
    width: Option<Width>,
    path: &str,
) -> Option<String> {
    let (min, max) = ty.bounds();
    let mut tests = Vec::new();
    match width.map_or(Scalar::of(ty), Scalar::Plain) {
        Scalar::Plain(width) => {
            tests.extend((min > 0).then(|| format!("{path} < {}", number(min))));
            tests.extend((max < width.max()).then(|| format!("{path} > {}", number(max))));
        }
        Scalar::Signed(width, bias) => {
            let [low, high] = [min, max].map(|held| held as i128 - i128::from(bias));
            // A `long` may have more than 32 bits.
            let limit = if width == Width::Word { i128::MAX } else { (width.max() / 2) as i128 };
            tests.extend((low >= -limit).then(|| format!("{path} < {}", signed(low))));
            tests.extend((high < limit).then(|| format!("{path} > {}", signed(high))));
        }
        Scalar::Words(words) => {
            tests.extend(beyond(path, words, "<", min, 0));
            tests.extend(beyond(path, words, ">", max, u32::MAX));
        }
    }
    match ty.sparse_codes() {
        Some(codes) if codes.len() as u128 * 64 > max => {
            let mut bitmap = vec![0u8; max as usize / 8 + 1];
            codes.iter().for_each(|&code| bitmap[code as usize / 8] |= 1 << (code % 8));
            tests
                .push(format!("!(({}[{path} >> 3] >> ({path} & 7)) & 1)", support.numbers(bitmap)));
        }
        Some(codes) => {
            tests.extend(codes.windows(2).filter(|pair| pair[1] - pair[0] > 1).map(|pair| {
                format!("({path} > {} && {path} < {})", number(pair[0]), number(pair[1]))
            }))
        }
        None => {}
    }
    (!tests.is_empty()).then(|| tests.join(" || "))
}

/// Compares a number of several words with a bound. No word can pass `extreme`.
fn beyond(path: &str, words: u32, sign: &str, bound: u128, extreme: u32) -> Option<String> {
    (0..words).fold(None, |lower, word| {
        let part = (bound >> (32 * word)) as u32;
        let here = (part != extreme).then(|| format!("{path}[{word}] {sign} {}", number(part)));
        let tied = lower.map(|lower| format!("({path}[{word}] == {} && {lower})", number(part)));
        match (here, tied) {
            (Some(here), Some(tied)) => Some(format!("({here} || {tied})")),
            (here, tied) => here.or(tied),
        }
    })
}
