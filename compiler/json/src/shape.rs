//! Types, with everything worked out that reading and writing would otherwise repeat.

use std::collections::HashMap;
use std::sync::OnceLock;

use pws_compiler::text::Speller;
use pws_runtime::schema::{Alphabet, Field, Int, Shared, Struct, Type, Value};

use crate::write_string;

/// A type, prepared for reading and writing JSON.
#[derive(Debug)]
pub struct Shape {
    pub(crate) ty: Type,
    /// The first of its leaves, among those of the outermost type.
    pub(crate) leaf: usize,
    pub(crate) kind: Kind,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Bool,
    Int(Int),
    Flags(Names),
    Enum(Choice),
    Symbol(Letters),
    Text { letters: Letters, min: u32, max: u32 },
    Struct(Record),
    Sequence { element: Box<Shape>, min: u32, max: u32, counted: bool },
    Optional(Box<Shape>),
}

/// An enum's variants, in order of code.
#[derive(Debug)]
pub(crate) struct Choice {
    pub names: Names,
    pub codes: Vec<u32>,
    pub payloads: Vec<Record>,
}

#[derive(Debug)]
pub(crate) struct Record {
    pub declared: Shared<Struct>,
    pub names: Names,
    pub fields: Vec<Shape>,
    initial: Vec<OnceLock<Value>>,
}

#[derive(Debug)]
pub(crate) struct Letters {
    pub alphabet: Shared<Alphabet>,
    /// Each symbol as it stands inside a JSON string, in order of code.
    pub escaped: Vec<Vec<u8>>,
    speller: OnceLock<Speller>,
}

/// Names to look up and to write.
#[derive(Debug)]
pub(crate) struct Names {
    pub plain: Vec<String>,
    /// Each as a JSON string, with a comma after it (or a colon, for a field).
    pub quoted: Vec<Vec<u8>>,
    /// Only for so many names that a search would be slower.
    index: Option<HashMap<String, usize>>,
}

impl Shape {
    /// Prepares a type.
    pub fn new(ty: &Type) -> Shape {
        Shape::at(ty, &mut 0)
    }

    /// The type.
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    fn at(ty: &Type, next_leaf: &mut usize) -> Shape {
        let leaf = *next_leaf;
        *next_leaf += usize::from(!matches!(ty, Type::Struct(_) | Type::Array(..)));
        let kind = match ty {
            Type::Bool => Kind::Bool,
            Type::Int(int) => Kind::Int(*int),
            Type::Flags(set) => Kind::Flags(Names::new(set.flags.iter().map(|f| &*f.0), b',')),
            Type::Enum(choice) => {
                let variants = choice.variants.iter();
                let mut variants: Vec<_> =
                    variants.map(|one| (one, Record::at(&one.payload, next_leaf))).collect();
                variants.sort_by_key(|entry| entry.0.code);
                Kind::Enum(Choice {
                    names: Names::new(variants.iter().map(|entry| entry.0.name()), b':'),
                    codes: variants.iter().map(|entry| entry.0.code).collect(),
                    payloads: variants.into_iter().map(|entry| entry.1).collect(),
                })
            }
            Type::Symbol(alphabet) => Kind::Symbol(Letters::new(alphabet)),
            Type::Struct(record) => Kind::Struct(Record::at(record, next_leaf)),
            Type::Array(element, len) => {
                let element = Box::new(Shape::at(element, next_leaf));
                Kind::Sequence { element, min: *len, max: *len, counted: false }
            }
            &Type::List { ref element, min, max, text } => match Shape::at(element, next_leaf) {
                Shape { kind: Kind::Symbol(letters), .. } if text => {
                    Kind::Text { letters, min, max }
                }
                element => Kind::Sequence { element: Box::new(element), min, max, counted: true },
            },
            Type::Optional(content) => Kind::Optional(Box::new(Shape::at(content, next_leaf))),
        };
        Shape { ty: ty.clone(), leaf, kind }
    }
}

impl Record {
    fn at(declared: &Shared<Struct>, next_leaf: &mut usize) -> Record {
        let fields = &declared.fields;
        Record {
            declared: declared.clone(),
            names: Names::new(fields.iter().map(|field| &*field.name), b':'),
            fields: fields.iter().map(|field| Shape::at(&field.ty, next_leaf)).collect(),
            initial: fields.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// What a field holds when it is left out.
    pub fn initial(&self, field: usize) -> &Value {
        self.initial[field].get_or_init(|| Field::initial(&self.declared.fields[field]))
    }
}

impl Letters {
    fn new(alphabet: &Shared<Alphabet>) -> Letters {
        let escape = |symbol: &(u32, String)| {
            let mut quoted = Vec::new();
            write_string(&symbol.1, &mut quoted);
            quoted[1..quoted.len() - 1].to_vec()
        };
        let escaped = alphabet.symbols.iter().map(escape).collect();
        Letters { alphabet: alphabet.clone(), escaped, speller: OnceLock::new() }
    }

    pub fn speller(&self) -> &Speller {
        self.speller.get_or_init(|| Speller::new(&self.alphabet))
    }
}

impl Names {
    fn new<'a>(names: impl Iterator<Item = &'a str>, after: u8) -> Names {
        let plain: Vec<String> = names.map(str::to_owned).collect();
        let quote = |name: &String| {
            let mut quoted = Vec::new();
            write_string(name, &mut quoted);
            quoted.push(after);
            quoted
        };
        let index = (plain.len() > 32).then(|| plain.iter().cloned().zip(0..).collect());
        Names { quoted: plain.iter().map(quote).collect(), plain, index }
    }

    /// The position of a name, which is likely to be at `hint` or soon after.
    #[inline]
    pub fn find(&self, name: &str, hint: usize) -> Option<usize> {
        let among = |names: &[String]| names.iter().position(|known| known == name);
        match &self.index {
            Some(_) if self.plain.get(hint).is_some_and(|known| known == name) => Some(hint),
            Some(index) => index.get(name).copied(),
            None => among(&self.plain[hint..]).map(|at| hint + at).or_else(|| among(&self.plain)),
        }
    }
}
