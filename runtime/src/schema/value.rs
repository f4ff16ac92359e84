//! Values as trees, and their conversion to and from a program's cells.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use super::{Field, Struct, Type};

/// A value of some [`Type`], which gives it its meaning.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    /// A bool, an integer plus its bias, flags, or a symbol's code.
    Number(u128),
    /// An enum's code, and the fields of its payload.
    Variant(u32, Vec<Value>),
    /// The elements of an array, list or text, or the fields of a struct.
    Items(Vec<Value>),
    /// An optional.
    Optional(Option<Box<Value>>),
}

/// Memory that holds the leaves of a value.
pub trait Cells {
    /// Reads one cell.
    fn get(&self, leaf: usize, index: usize) -> u128;
    /// Writes one cell.
    fn set(&mut self, leaf: usize, index: usize, number: u128);
}

impl Cells for Vec<Vec<u128>> {
    fn get(&self, leaf: usize, index: usize) -> u128 {
        self[leaf][index]
    }

    fn set(&mut self, leaf: usize, index: usize, number: u128) {
        self[leaf][index] = number;
    }
}

impl Field {
    /// What the field holds when it is left out.
    pub fn initial(&self) -> Value {
        self.default.clone().unwrap_or_else(|| Value::initial(&self.ty))
    }
}

impl Value {
    /// False, empty, absent or the lowest value; fields take their defaults.
    pub fn initial(ty: &Type) -> Value {
        let fields = |record: &Struct| record.fields.iter().map(Field::initial).collect();
        match ty {
            Type::Enum(choice) => {
                let lowest = &choice.variants[choice.position(ty.bounds().0).unwrap_or(0)];
                Value::Variant(lowest.code, fields(&lowest.payload))
            }
            Type::Struct(record) => Value::Items(fields(record)),
            Type::Array(element, len) | Type::List { element, min: len, .. } => {
                Value::Items(vec![Value::initial(element); *len as usize])
            }
            Type::Optional(_) => Value::Optional(None),
            _ => Value::Number(ty.bounds().0),
        }
    }

    /// Reads the value whose leaves start at `leaf`, at `index` in each.
    pub fn read(ty: &Type, cells: &dyn Cells, leaf: usize, index: usize) -> Value {
        let fields = |record: &Struct, mut leaf: usize| {
            let read = |field: &Field| {
                let value = Value::read(&field.ty, cells, leaf, index);
                leaf += field.ty.leaf_count();
                value
            };
            record.fields.iter().map(read).collect()
        };
        let elements = |element: &Type, leaf: usize, room: u32, len: u128| {
            let first = index * room as usize;
            let indexes = first..first + len.min(room.into()) as usize;
            Value::Items(indexes.map(|index| Value::read(element, cells, leaf, index)).collect())
        };
        match ty {
            Type::Enum(choice) => {
                let code = cells.get(leaf, index);
                let payload = match choice.position(code) {
                    Some(at) if !choice.variants[at].payload.fields.is_empty() => {
                        fields(&choice.variants[at].payload, leaf + choice.first_leaf(at))
                    }
                    _ => Vec::new(),
                };
                Value::Variant(code as u32, payload)
            }
            Type::Struct(record) => Value::Items(fields(record, leaf)),
            Type::Array(element, len) => elements(element, leaf, *len, (*len).into()),
            Type::List { element, max, .. } => {
                elements(element, leaf + 1, *max, cells.get(leaf, index))
            }
            Type::Optional(content) => Value::Optional(
                (cells.get(leaf, index) != 0)
                    .then(|| Box::new(Value::read(content, cells, leaf + 1, index))),
            ),
            _ => Value::Number(cells.get(leaf, index)),
        }
    }

    /// Writes the live cells of a value that [`Value::is_of`] the type.
    pub fn write(&self, ty: &Type, cells: &mut dyn Cells, leaf: usize, index: usize) {
        let fields = |record: &Struct, values: &[Value], cells: &mut dyn Cells, mut leaf| {
            for (field, value) in record.fields.iter().zip(values) {
                value.write(&field.ty, cells, leaf, index);
                leaf += field.ty.leaf_count();
            }
        };
        match (self, ty) {
            (Value::Number(number), _) => cells.set(leaf, index, *number),
            (Value::Variant(code, values), Type::Enum(choice)) => {
                cells.set(leaf, index, (*code).into());
                if let Some(at) = choice.position((*code).into()).filter(|_| !values.is_empty()) {
                    let first = leaf + choice.first_leaf(at);
                    fields(&choice.variants[at].payload, values, cells, first);
                }
            }
            (Value::Items(values), Type::Struct(record)) => fields(record, values, cells, leaf),
            (Value::Items(values), Type::Array(element, max) | Type::List { element, max, .. }) => {
                let counted = matches!(ty, Type::List { .. });
                if counted {
                    cells.set(leaf, index, values.len() as u128);
                }
                for (i, value) in values.iter().enumerate() {
                    let index = index * *max as usize + i;
                    value.write(element, cells, leaf + usize::from(counted), index);
                }
            }
            (Value::Optional(value), Type::Optional(content)) => {
                cells.set(leaf, index, value.is_some().into());
                if let Some(value) = value {
                    value.write(content, cells, leaf + 1, index);
                }
            }
            _ => {}
        }
    }

    /// The value's leaves, with zero in every dead cell.
    pub fn to_cells(&self, ty: &Type) -> Vec<Vec<u128>> {
        let mut cells: Vec<_> = ty.leaves().iter().map(|leaf| vec![0; leaf.len as usize]).collect();
        self.write(ty, &mut cells, 0, 0);
        cells
    }

    /// Whether this is a value of the type.
    pub fn is_of(&self, ty: &Type) -> bool {
        let within = |number: u128| (ty.bounds().0..=ty.bounds().1).contains(&number);
        let fields = |record: &Struct, values: &[Value]| {
            values.len() == record.fields.len()
                && values.iter().zip(&record.fields).all(|(value, field)| value.is_of(&field.ty))
        };
        match (self, ty) {
            (Value::Number(code), Type::Symbol(alphabet)) => alphabet.spelling(*code).is_some(),
            (Value::Number(number), Type::Bool | Type::Int(_) | Type::Flags(_)) => within(*number),
            (Value::Variant(code, values), Type::Enum(choice)) => choice
                .position((*code).into())
                .is_some_and(|at| fields(&choice.variants[at].payload, values)),
            (Value::Items(values), Type::Struct(record)) => fields(record, values),
            (Value::Items(values), Type::Array(element, len)) => {
                values.len() == *len as usize && values.iter().all(|value| value.is_of(element))
            }
            (Value::Items(values), Type::List { element, .. }) => {
                within(values.len() as u128) && values.iter().all(|value| value.is_of(element))
            }
            (Value::Optional(value), Type::Optional(content)) => {
                value.as_ref().is_none_or(|value| value.is_of(content))
            }
            _ => false,
        }
    }

    /// Writes the value as a scheme would, such as `{ level: 3, items: [lamp, key] }`.
    pub fn show<'a>(&'a self, ty: &'a Type) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| self.fmt(ty, f))
    }

    fn fmt(&self, ty: &Type, f: &mut fmt::Formatter) -> fmt::Result {
        match (self, ty) {
            (Value::Number(number), Type::Bool) => write!(f, "{}", *number != 0),
            (Value::Number(number), Type::Int(int)) => write!(f, "{}", int.show(*number)),
            (Value::Number(bits), Type::Flags(set)) => {
                let held = set.flags.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 != 0);
                join(f, ["[", "]"], held.map(|(_, flag)| &flag.0))
            }
            (Value::Number(code), Type::Symbol(alphabet)) => match alphabet.spelling(*code) {
                Some(spelling) => write!(f, "{spelling:?}"),
                None => write!(f, "{code}"),
            },
            (Value::Variant(code, values), Type::Enum(choice)) => {
                let Some(at) = choice.position((*code).into()) else { return write!(f, "{code}") };
                let payload = &choice.variants[at].payload;
                f.write_str(&payload.name)?;
                if values.is_empty() { Ok(()) } else { show_fields(f, " { ", payload, values) }
            }
            (Value::Items(values), Type::Struct(record)) => show_fields(f, "{ ", record, values),
            (Value::Items(values), Type::List { element, text: true, .. }) => {
                let spelling = |value: &Value| match (value, &**element) {
                    (Value::Number(code), Type::Symbol(alphabet)) => alphabet.spelling(*code),
                    _ => None,
                };
                write!(f, "{:?}", values.iter().filter_map(spelling).collect::<String>())
            }
            (Value::Items(values), Type::Array(element, _) | Type::List { element, .. }) => {
                join(f, ["[", "]"], values.iter().map(|value| value.show(element)))
            }
            (Value::Optional(Some(value)), Type::Optional(content)) => value.fmt(content, f),
            _ => f.write_str("null"),
        }
    }
}

fn show_fields(
    f: &mut fmt::Formatter,
    open: &str,
    record: &Struct,
    values: &[Value],
) -> fmt::Result {
    let fields = record.fields.iter().zip(values).map(|(field, value)| {
        fmt::from_fn(move |f| write!(f, "{}: {}", field.name, value.show(&field.ty)))
    });
    join(f, [open, " }"], fields)
}

fn join(
    f: &mut fmt::Formatter,
    [open, close]: [&str; 2],
    items: impl Iterator<Item = impl fmt::Display>,
) -> fmt::Result {
    f.write_str(open)?;
    for (i, item) in items.enumerate() {
        write!(f, "{}{item}", if i == 0 { "" } else { ", " })?;
    }
    f.write_str(close)
}
