//! The C types of a scheme's state, salt and key.

use std::collections::HashMap;

use pws_runtime::schema::{Alphabet, Enum, Flags, Int, Struct, Type, bit_length, mask};

use super::code::{Code, Width, number, put};
use super::names::{Namer, members, snake};

/// How C holds a single number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// As a program holds it.
    Plain(Width),
    /// As its true value, which is this much less than what a program holds.
    Signed(Width, u64),
    /// As this many 32-bit words of what a program holds, least significant first.
    Words(u32),
}

impl Scalar {
    /// How C holds a scalar, an enum's code, a list's length or an optional's presence.
    pub fn of(ty: &Type) -> Scalar {
        let max = ty.bounds().1;
        if let Type::Int(Int { bias: bias @ 1.., .. }) = *ty {
            let bits = bit_length(u128::from(bias - 1).max(max.saturating_sub(bias.into()))) + 1;
            if bits <= 32 {
                return Scalar::Signed(Width::of(bits), bias);
            }
        }
        match bit_length(max) {
            bits @ 0..=32 => Scalar::Plain(Width::of(bits)),
            bits => Scalar::Words(bits.div_ceil(32)),
        }
    }
}

/// The members of the C struct for these fields.
pub fn field_names(record: &Struct) -> Vec<String> {
    members(record.fields.iter().map(|field| field.name.as_str()))
}

/// The members of the C union for these variants.
pub fn variant_names(choice: &Enum) -> Vec<String> {
    members(choice.variants.iter().map(|variant| variant.name()))
}

/// The header's declarations of types and constants, and the names that they took.
pub struct Types {
    /// What every name starts with, in lower case.
    pub prefix: String,
    /// The declarations so far.
    pub code: Code,
    /// Whether some set has more than 32 flags.
    pub wide_flags: bool,
    namer: Namer,
    declared: HashMap<Type, String>,
}

impl Types {
    /// No declarations yet. The `fixed` names, which follow the prefix, are kept free.
    pub fn new(prefix: &str, fixed: impl Iterator<Item = &'static str>) -> Types {
        let mut namer = Namer::default();
        fixed.for_each(|name| drop(namer.fresh(&format!("{prefix}_{name}"))));
        let (code, declared) = Default::default();
        Types { prefix: prefix.to_owned(), code, wide_flags: false, namer, declared }
    }

    /// A new prefixed name. Types and constants share the names, whatever their case.
    pub fn fresh(&mut self, name: &str) -> String {
        self.namer.fresh(&snake(&format!("{}_{name}", self.prefix)))
    }

    /// How the header names an unsigned type.
    pub fn unsigned(&self, width: Width) -> String {
        match width {
            Width::Byte => "unsigned char".into(),
            Width::Half => "unsigned short".into(),
            Width::Word => format!("{}_u32", self.prefix),
        }
    }

    /// Declares a struct under a name that is already its own.
    pub fn record(&mut self, name: &str, record: &Struct) {
        let body = self.fields(record);
        self.typedef(name, &record.doc, &body);
    }

    fn typedef(&mut self, name: &str, doc: &str, body: &Code) {
        self.code.comment(doc);
        put!(self.code, "typedef struct {name} {{");
        self.code.append(body);
        if body.is_empty() {
            self.code.line("unsigned char unused;");
        }
        put!(self.code, "}} {name};\n");
    }

    fn fields(&mut self, record: &Struct) -> Code {
        let mut body = Code::default();
        for (field, name) in record.fields.iter().zip(field_names(record)) {
            body.comment(&format!("{}\n{}", field.doc, note(&field.ty)));
            put!(body, "{};", self.declare(&field.ty, &name, &field.name));
        }
        body
    }

    /// The declaration of `variable`, in a field called `field`.
    fn declare(&mut self, ty: &Type, variable: &str, field: &str) -> String {
        let name = match ty {
            Type::Array(element, len) => {
                return self.declare(element, &format!("{variable}[{}]", len.max(&1)), field);
            }
            Type::Bool | Type::Int(_) => return self.scalar(ty, variable),
            _ => match self.declared.get(ty) {
                Some(name) => name.clone(),
                None => self.define(ty, field),
            },
        };
        format!("{name} {variable}")
    }

    fn scalar(&self, ty: &Type, variable: &str) -> String {
        let prefix = &self.prefix;
        match Scalar::of(ty) {
            Scalar::Plain(width) => format!("{} {variable}", self.unsigned(width)),
            Scalar::Signed(Width::Byte, _) => format!("signed char {variable}"),
            Scalar::Signed(Width::Half, _) => format!("short {variable}"),
            Scalar::Signed(Width::Word, _) => format!("long {variable}"),
            Scalar::Words(words) => format!("{prefix}_u32 {variable}[{words}]"),
        }
    }

    /// Defines a type that has a name in C, and returns that.
    fn define(&mut self, ty: &Type, field: &str) -> String {
        let name = match ty {
            Type::Enum(choice) => self.choice(ty, choice),
            Type::Flags(set) => self.flags(ty, set),
            Type::Symbol(alphabet) => self.alphabet(ty, alphabet, field),
            Type::Struct(record) => {
                let name = self.fresh(&record.name);
                self.record(&name, record);
                name
            }
            Type::List { element, max, text, .. } => {
                let items = self.declare(element, &format!("items[{}]", max.max(&1)), field);
                self.pair(
                    ty,
                    &format!("{field}_{}", if *text { "text" } else { "list" }),
                    "length",
                    &items,
                )
            }
            Type::Optional(content) => {
                let value = self.declare(content, "value", field);
                self.pair(ty, &format!("optional_{field}"), "present", &value)
            }
            Type::Bool | Type::Int(_) | Type::Array(..) => unreachable!("written in place"),
        };
        self.declared.insert(ty.clone(), name.clone());
        name
    }

    /// A struct of a list's length or an optional's presence, and the content.
    fn pair(&mut self, ty: &Type, name: &str, head: &str, content: &str) -> String {
        let name = self.fresh(name);
        let mut body = Code::default();
        put!(body, "{};\n{content};", self.scalar(ty, head));
        self.typedef(&name, &format!("`{ty}`"), &body);
        name
    }

    fn alias(&mut self, ty: &Type, name: &str, doc: &str) {
        self.code.comment(doc);
        put!(self.code, "typedef {};", self.scalar(ty, name));
    }

    /// Defines a constant under a new name.
    pub fn constant(&mut self, name: &str, doc: &str, value: u128) {
        let name = self.fresh(name).to_ascii_uppercase();
        self.code.comment(doc);
        put!(self.code, "#define {name} {}", number(value));
    }

    fn choice(&mut self, ty: &Type, choice: &Enum) -> String {
        let name = self.fresh(&choice.name);
        let mut payloads = Code::default();
        for (variant, member) in choice.variants.iter().zip(variant_names(choice)) {
            if !variant.payload.fields.is_empty() {
                let payload = self.fresh(&format!("{}_{}_fields", choice.name, variant.name()));
                self.record(&payload, &variant.payload);
                put!(payloads, "{payload} {member};");
            }
        }
        if payloads.is_empty() {
            self.alias(ty, &name, &choice.doc);
        } else {
            let mut body = Code::default();
            put!(body, "{};\nunion {{", self.scalar(ty, "kind"));
            body.append(&payloads);
            body.line("} as;");
            self.typedef(&name, &choice.doc, &body);
        }
        for variant in &choice.variants {
            let constant = format!("{}_{}", choice.name, variant.name());
            self.constant(&constant, &variant.payload.doc, variant.code.into());
        }
        self.code.line("");
        name
    }

    fn flags(&mut self, ty: &Type, set: &Flags) -> String {
        let name = self.fresh(&set.name);
        let wide = set.flags.len() > 32;
        self.wide_flags |= wide;
        let upper = self.prefix.to_ascii_uppercase();
        let usage = if wide {
            format!(
                "The constants are bit numbers, for {upper}_HAS, {upper}_SET and {upper}_CLEAR."
            )
        } else {
            "Flags, to be joined with `|`.".into()
        };
        self.alias(ty, &name, &format!("{}\n{usage}", set.doc));
        for (bit, (flag, doc)) in (0..).zip(&set.flags) {
            self.constant(&format!("{}_{flag}", set.name), doc, if wide { bit } else { 1 << bit });
        }
        if !wide {
            self.constant(&format!("{}_all", set.name), "", mask(set.flags.len() as u32));
        }
        self.code.line("");
        name
    }

    fn alphabet(&mut self, ty: &Type, alphabet: &Alphabet, field: &str) -> String {
        let own = if alphabet.name.is_empty() { field } else { &alphabet.name };
        let name = self.fresh(&format!("{own}_symbol"));
        let rows = alphabet.symbols.chunks(8).map(|row| {
            let cells = row.iter().map(|(code, spelling)| format!("{code} \"{spelling}\""));
            cells.collect::<Vec<_>>().join(", ")
        });
        let rows = rows.collect::<Vec<_>>().join(",\n");
        self.alias(ty, &name, &format!("The code of a symbol:\n{rows}"));
        self.code.line("");
        name
    }
}

/// What the C type of a field does not say about its values.
fn note(ty: &Type) -> String {
    match ty {
        Type::Bool => "0 or 1.".into(),
        Type::Int(int) => {
            let scalar = Scalar::of(ty);
            let mut note = format!("From {} to {}", int.show(int.min), int.show(int.max));
            if int.bias > 0 && !matches!(scalar, Scalar::Signed(..)) {
                note += &format!(", held plus {}", int.bias);
            }
            if matches!(scalar, Scalar::Words(_)) {
                note += ", least significant word first";
            }
            note + "."
        }
        Type::Array(element, _) | Type::List { element, .. } | Type::Optional(element) => {
            note(element)
        }
        _ => String::new(),
    }
}
