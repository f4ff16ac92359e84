//! Fields by name.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use super::Error;
use super::layout::outside;
use crate::SiteKind;
use crate::schema::{Alphabet, Field, Shared, Struct, Type, Value};

/// A state, a salt or a key. Every field is always of its type.
#[derive(Clone, Debug)]
pub struct Record {
    pub(super) ty: Type,
    pub(super) value: Value,
    /// Which fields have been set or decoded. Encoding chooses the others of a salt.
    pub(super) given: Vec<bool>,
}

impl Record {
    /// A record of these fields, each at its default.
    pub(super) fn new(record: &Shared<Struct>) -> Record {
        let ty = Type::Struct(record.clone());
        Record { value: Value::initial(&ty), ty, given: vec![false; record.fields.len()] }
    }

    /// The whole record.
    pub fn item(&self) -> Item<'_> {
        Item { ty: &self.ty, value: &self.value }
    }

    /// The field with this name.
    pub fn get(&self, name: &str) -> Option<Item<'_>> {
        self.item().get(name)
    }

    /// Changes a field. An unknown name, or a value outside the field's type, changes nothing.
    pub fn set(&mut self, name: &str, value: impl IntoValue) -> Result<(), Error> {
        let refuse = |message| Error::new(SiteKind::Range, name, message);
        let found = self.item().fields().enumerate().find(|(_, (field, _))| field.name == name);
        let (at, (Field { ty, .. }, _)) = found.ok_or_else(|| {
            let names: Vec<_> = self.item().fields().map(|(field, _)| &*field.name).collect();
            refuse(format!("there is no field `{name}` among [{}]", names.join(", ")))
        })?;
        let value = value.into_value(ty).filter(|value| value.is_of(ty));
        let value = value.ok_or_else(|| refuse(outside(name, ty)))?;
        if let Value::Items(values) = &mut self.value {
            (values[at], self.given[at]) = (value, true);
        }
        Ok(())
    }
}

/// Records are equal if their types and values are.
impl PartialEq for Record {
    fn eq(&self, other: &Record) -> bool {
        self.item() == other.item()
    }
}

impl Eq for Record {}

/// Writes the record as a scheme would, such as `{ level: 3, items: [lamp, key] }`.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.item().fmt(f)
    }
}

/// A value with its type. Each method gives `None`, or nothing, for a type that it is not for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item<'a> {
    /// The type.
    pub ty: &'a Type,
    /// The value.
    pub value: &'a Value,
}

impl<'a> Item<'a> {
    /// An integer, a bool, the bits of flags, or the code of an enum or symbol, if it fits `N`.
    pub fn number<N: TryFrom<u128> + TryFrom<i128>>(self) -> Option<N> {
        match (self.value, self.ty) {
            (Value::Number(held), Type::Int(int)) if int.bias != 0 => {
                N::try_from(*held as i128 - i128::from(int.bias)).ok()
            }
            (Value::Number(number), _) => N::try_from(*number).ok(),
            (Value::Variant(code, _), _) => N::try_from(u128::from(*code)).ok(),
            _ => None,
        }
    }

    /// A bool.
    pub fn bool(self) -> Option<bool> {
        (*self.ty == Type::Bool).then(|| *self.value != Value::Number(0))
    }

    /// The name of an enum's variant, or the spelling of a symbol.
    pub fn name(self) -> Option<&'a str> {
        match (self.value, self.ty) {
            (Value::Number(code), Type::Symbol(alphabet)) => alphabet.spelling(*code),
            _ => self.payload().map(|payload| payload.name.as_str()),
        }
    }

    /// A text.
    pub fn text(self) -> Option<String> {
        let is_text = matches!(self.ty, Type::List { text: true, .. });
        is_text.then(|| self.elements().filter_map(Item::name).collect())
    }

    /// The names of the flags that are set, in declared order.
    pub fn flags(self) -> impl Iterator<Item = &'a str> {
        let (bits, flags) = match (self.value, self.ty) {
            (Value::Number(bits), Type::Flags(set)) => (*bits, &set.flags[..]),
            _ => (0, &[][..]),
        };
        let held = flags.iter().enumerate().filter(move |(bit, _)| bits >> bit & 1 != 0);
        held.map(|(_, flag)| flag.0.as_str())
    }

    /// The elements of an array, list or text.
    pub fn elements(self) -> impl Iterator<Item = Item<'a>> {
        let (ty, values) = match (self.ty.elements(), self.value) {
            (Some((ty, _)), Value::Items(values)) => (ty, &values[..]),
            _ => (self.ty, &[][..]),
        };
        values.iter().map(move |value| Item { ty, value })
    }

    /// The content of an optional that is present.
    pub fn content(self) -> Option<Item<'a>> {
        match (self.value, self.ty) {
            (Value::Optional(Some(value)), Type::Optional(ty)) => Some(Item { ty, value }),
            _ => None,
        }
    }

    /// The fields of a struct, or of an enum's payload.
    pub fn fields(self) -> impl Iterator<Item = (&'a Field, Item<'a>)> {
        let (fields, values) = match (self.value, self.ty, self.payload()) {
            (Value::Items(values), Type::Struct(record), _) => (&record.fields[..], &values[..]),
            (Value::Variant(_, values), _, Some(payload)) => (&payload.fields[..], &values[..]),
            _ => (&[][..], &[][..]),
        };
        fields.iter().zip(values).map(|(field, value)| (field, Item { ty: &field.ty, value }))
    }

    /// The one of those fields that has this name.
    pub fn get(self, name: &str) -> Option<Item<'a>> {
        self.fields().find(|(field, _)| field.name == name).map(|(_, item)| item)
    }

    fn payload(self) -> Option<&'a Struct> {
        let (Value::Variant(code, _), Type::Enum(choice)) = (self.value, self.ty) else {
            return None;
        };
        choice.position((*code).into()).map(|at| &*choice.variants[at].payload)
    }
}

/// Writes the value as a scheme would.
impl fmt::Display for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.value.show(self.ty).fmt(f)
    }
}

/// What [`Record::set`] takes: a bool or an integer; a string for a variant, a symbol or a text;
/// an array or vector for an array or a list, or of names for flags; an `Option`; or any
/// [`Value`].
pub trait IntoValue {
    /// The value that this stands for in a place of the type. It may be outside the type's range.
    fn into_value(self, ty: &Type) -> Option<Value>;
}

impl IntoValue for Value {
    fn into_value(self, _: &Type) -> Option<Value> {
        Some(self)
    }
}

impl IntoValue for bool {
    fn into_value(self, ty: &Type) -> Option<Value> {
        (*ty == Type::Bool).then_some(Value::Number(self.into()))
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl IntoValue for $integer {
            fn into_value(self, ty: &Type) -> Option<Value> {
                let bias = u128::from(if let Type::Int(int) = ty { int.bias } else { 0 });
                let held = match u128::try_from(self) {
                    Ok(number) => number.checked_add(bias),
                    Err(_) => bias.checked_add_signed(self as i128),
                };
                held.map(Value::Number)
            }
        }
    )*};
}

integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128);

impl IntoValue for &str {
    fn into_value(self, ty: &Type) -> Option<Value> {
        match ty {
            Type::Enum(choice) => {
                let variant = choice.variants.iter().find(|variant| variant.name() == self)?;
                let fields = variant.payload.fields.iter().map(Field::initial);
                Some(Value::Variant(variant.code, fields.collect()))
            }
            Type::Flags(set) => {
                set.flags.iter().position(|flag| flag.0 == self).map(|bit| Value::Number(1 << bit))
            }
            Type::Symbol(alphabet) => alphabet.code(self).map(|code| Value::Number(code.into())),
            _ => match ty.elements()? {
                (Type::Symbol(alphabet), _) => spell(self, alphabet).map(Value::Items),
                _ => None,
            },
        }
    }
}

/// Cuts text into symbols as they are printed, the longest first.
fn spell(mut text: &str, alphabet: &Alphabet) -> Option<Vec<Value>> {
    let mut codes = Vec::new();
    while !text.is_empty() {
        let next = alphabet.symbols.iter().filter(|(_, s)| !s.is_empty() && text.starts_with(s));
        let (code, spelling) = next.max_by_key(|symbol| symbol.1.len())?;
        codes.push(Value::Number((*code).into()));
        text = &text[spelling.len()..];
    }
    Some(codes)
}

impl<T: IntoValue> IntoValue for Vec<T> {
    fn into_value(self, ty: &Type) -> Option<Value> {
        if let Type::Flags(_) = ty {
            let add = |bits, flag: T| {
                Item { ty, value: &flag.into_value(ty)? }.number().map(|bit: u128| bits | bit)
            };
            return self.into_iter().try_fold(0, add).map(Value::Number);
        }
        let (element, _) = ty.elements()?;
        self.into_iter()
            .map(|item| item.into_value(element))
            .collect::<Option<_>>()
            .map(Value::Items)
    }
}

impl<T: IntoValue, const N: usize> IntoValue for [T; N] {
    fn into_value(self, ty: &Type) -> Option<Value> {
        Vec::from(self).into_value(ty)
    }
}

impl<T: IntoValue> IntoValue for Option<T> {
    fn into_value(self, ty: &Type) -> Option<Value> {
        let Type::Optional(content) = ty else { return None };
        Some(Value::Optional(match self {
            Some(item) => Some(Box::new(item.into_value(content)?)),
            None => None,
        }))
    }
}
