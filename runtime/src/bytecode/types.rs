//! Stores a schema as a table of types, each of which refers only to earlier ones.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::wire::{Input, MAX_DEPTH, Stored, stored_enum, stored_struct};
use super::{LoadError, Schema, ensure};
use crate::schema::{Alphabet, Enum, Field, Flags, Int, Shared, Struct, Type, Value, Variant};

/// A [`Type`], with positions in the table in the place of the types inside it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Entry {
    Bool,
    Int(u128, u128, u64),
    /// The variants are pairs of a code and a struct.
    Enum(String, String, Vec<(u32, u32)>),
    Flags(String, String, Vec<(String, String)>),
    Symbol(String, u32, Vec<(u32, String)>),
    Struct(String, String, Vec<Member>),
    Array(u32, u32),
    List(u32, u32, u32, bool),
    Optional(u32),
}

/// A [`Field`], likewise.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    name: String,
    doc: String,
    ty: u32,
    default: Option<Value>,
}

stored_enum!(
    Entry, "a type is of no known kind",
    0 Bool, 1 Int(min, max, bias), 2 Enum(name, doc, variants), 3 Flags(name, doc, flags),
    4 Symbol(name, bits, symbols), 5 Struct(name, doc, fields), 6 Array(element, len),
    7 List(element, min, max, text), 8 Optional(content)
);

stored_struct!(Member { name, doc, ty, default });

impl Stored for Schema {
    fn put(&self, out: &mut Vec<u8>) {
        let mut positions = BTreeMap::new();
        let roots = self.types().map(|ty| enter(&ty, &mut positions));
        let mut entries: Vec<_> = positions.into_iter().collect();
        entries.sort_by_key(|entry| entry.1);
        entries.into_iter().map(|entry| entry.0).collect::<Vec<_>>().put(out);
        roots.iter().for_each(|root| root.put(out));
    }

    fn take(input: &mut Input) -> Result<Schema, LoadError> {
        let mut table = Table::default();
        for _ in 0..u32::take(input)? {
            table.add(Entry::take(input)?)?;
        }
        let mut root = || table.record(u32::take(input)?);
        Ok(Schema { state: root()?, salt: root()?, key: root()? })
    }
}

/// The position of a type, which is added if it is new.
fn enter(ty: &Type, positions: &mut BTreeMap<Entry, u32>) -> u32 {
    let mut inner = |ty: &Type| enter(ty, positions);
    let entry = match ty {
        Type::Bool => Entry::Bool,
        Type::Int(int) => Entry::Int(int.min, int.max, int.bias),
        Type::Enum(choice) => {
            let variant = |v: &Variant| (v.code, inner(&Type::Struct(v.payload.clone())));
            let variants = choice.variants.iter().map(variant).collect();
            Entry::Enum(choice.name.clone(), choice.doc.clone(), variants)
        }
        Type::Flags(set) => Entry::Flags(set.name.clone(), set.doc.clone(), set.flags.clone()),
        Type::Symbol(set) => Entry::Symbol(set.name.clone(), set.bits, set.symbols.clone()),
        Type::Struct(record) => {
            let member =
                |Field { name, doc, ty, default }| Member { name, doc, ty: inner(&ty), default };
            let members = record.fields.iter().cloned().map(member).collect();
            Entry::Struct(record.name.clone(), record.doc.clone(), members)
        }
        Type::Array(element, len) => Entry::Array(inner(element), *len),
        Type::List { element, min, max, text } => Entry::List(inner(element), *min, *max, *text),
        Type::Optional(content) => Entry::Optional(inner(content)),
    };
    let next = positions.len() as u32;
    *positions.entry(entry).or_insert(next)
}

/// The types read so far.
#[derive(Default)]
struct Table {
    /// Each with its depth.
    types: Vec<(Type, u32)>,
    /// The depth of the type that is being read.
    depth: u32,
}

impl Table {
    fn get(&mut self, position: u32) -> Result<Type, LoadError> {
        let found = self.types.get(position as usize);
        let (ty, depth) = found.ok_or(LoadError::Invalid("a type refers to a later one"))?;
        self.depth = self.depth.max(depth + 1);
        Ok(ty.clone())
    }

    fn record(&mut self, position: u32) -> Result<Shared<Struct>, LoadError> {
        match self.get(position)? {
            Type::Struct(record) => Ok(record),
            _ => Err(LoadError::Invalid("a block or a payload is not a struct")),
        }
    }

    fn add(&mut self, entry: Entry) -> Result<(), LoadError> {
        self.depth = 0;
        let ty = match entry {
            Entry::Bool => Type::Bool,
            Entry::Int(min, max, bias) => Type::Int(Int { min, max, bias }),
            Entry::Enum(name, doc, variants) => {
                let variant = |(code, at)| Ok(Variant { code, payload: self.record(at)? });
                let variants = variants.into_iter().map(variant).collect::<Result<_, _>>()?;
                Type::Enum(Enum { name, doc, variants }.into())
            }
            Entry::Flags(name, doc, flags) => Type::Flags(Flags { name, doc, flags }.into()),
            Entry::Symbol(name, bits, symbols) => {
                Type::Symbol(Alphabet { name, bits, symbols }.into())
            }
            Entry::Struct(name, doc, members) => {
                let field = |Member { name, doc, ty, default }| {
                    Ok(Field { name, doc, ty: self.get(ty)?, default })
                };
                let fields = members.into_iter().map(field).collect::<Result<_, _>>()?;
                Type::Struct(Struct { name, doc, fields }.into())
            }
            Entry::Array(element, len) => Type::Array(self.get(element)?.into(), len),
            Entry::List(element, min, max, text) => {
                Type::List { element: self.get(element)?.into(), min, max, text }
            }
            Entry::Optional(content) => Type::Optional(self.get(content)?.into()),
        };
        ensure(self.depth <= MAX_DEPTH, "a type is nested too deeply")?;
        ensure(is_well_formed(&ty), "a type has no values, or more than it can hold")?;
        self.types.push((ty, self.depth));
        Ok(())
    }
}

/// Whether the top of a type is as the documentation of its fields says.
fn is_well_formed(ty: &Type) -> bool {
    match ty {
        Type::Int(Int { min, max, bias }) => {
            min <= max && (*bias == 0 || (*min == 0 && i128::try_from(*max).is_ok()))
        }
        Type::Enum(choice) => {
            let mut codes: Vec<_> = choice.variants.iter().map(|variant| variant.code).collect();
            codes.sort_unstable();
            !codes.is_empty() && codes.is_sorted_by(|a, b| a < b)
        }
        Type::Flags(set) => (1..=128).contains(&set.flags.len()),
        Type::Symbol(alphabet) => {
            alphabet.bits <= 128
                && alphabet.symbols.is_sorted_by(|a, b| a.0 < b.0)
                && alphabet.symbols.last().is_some_and(|last| last.0 <= u16::MAX.into())
        }
        Type::List { element, min, max, text } => {
            min <= max && (!text || matches!(**element, Type::Symbol(_)))
        }
        Type::Bool | Type::Struct(_) | Type::Array(..) | Type::Optional(_) => true,
    }
}
