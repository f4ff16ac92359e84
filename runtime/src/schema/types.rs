//! Types.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::{Value, bit_length, mask};

/// A cheaply cloned pointer, which is atomic where the target allows.
#[cfg(target_has_atomic = "ptr")]
pub type Shared<T> = alloc::sync::Arc<T>;
/// A cheaply cloned pointer, which is atomic where the target allows.
#[cfg(not(target_has_atomic = "ptr"))]
pub type Shared<T> = alloc::rc::Rc<T>;

/// The type of a field or variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `bool`
    Bool,
    /// `uN` or `low..=high`
    Int(Int),
    /// `enum`
    Enum(Shared<Enum>),
    /// `flags`
    Flags(Shared<Flags>),
    /// One symbol of an alphabet.
    Symbol(Shared<Alphabet>),
    /// `struct`
    Struct(Shared<Struct>),
    /// `[element; length]`
    Array(Shared<Type>, u32),
    /// `[element; min..=max]`, or `text(Alphabet, max)`
    List {
        /// The type of each element.
        element: Shared<Type>,
        /// The least length.
        min: u32,
        /// The greatest length.
        max: u32,
        /// Whether the elements are symbols that are written as one string.
        text: bool,
    },
    /// `content?`
    Optional(Shared<Type>),
}

/// A range of integers. A value is held as itself plus `bias`, so that no cell is negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    /// The least number held.
    pub min: u128,
    /// The greatest number held.
    pub max: u128,
    /// Zero, unless the range starts below zero. Then `min` is zero, and `max` fits an `i128`.
    pub bias: u64,
}

/// A choice between named variants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Enum {
    /// The declared name, or else the name of the field that it was written in.
    pub name: String,
    /// The doc comment.
    pub doc: String,
    /// At least one variant, in declared order.
    pub variants: Vec<Variant>,
}

/// One variant of an [`Enum`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The number that stands for it.
    pub code: u32,
    /// Its name, doc comment and payload. Most variants have no fields.
    pub payload: Shared<Struct>,
}

/// A set of names, held as a number whose bit 0 is the first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Flags {
    /// The declared name, or else the name of the field that it was written in.
    pub name: String,
    /// The doc comment.
    pub doc: String,
    /// From 1 to 128 names, each with its doc comment second.
    pub flags: Vec<(String, String)>,
}

/// Numbered symbols.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Alphabet {
    /// The declared name; empty for one written in place.
    pub name: String,
    /// How many bits a symbol takes in a layout.
    pub bits: u32,
    /// At least one code with its spelling, in order of code. Codes are below 65,536.
    pub symbols: Vec<(u32, String)>,
}

/// Named fields: a struct, a variant's payload, or a scheme's state, salt or key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Struct {
    /// The declared name, or else the name of the field that it was written in.
    pub name: String,
    /// The doc comment.
    pub doc: String,
    /// The fields, in declared order.
    pub fields: Vec<Field>,
}

/// One field of a [`Struct`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its doc comment.
    pub doc: String,
    /// Its type.
    pub ty: Type,
    /// Its declared default, if that is a constant.
    pub default: Option<Value>,
}

/// One array of numbers in a program's memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// What a live cell holds: a bool, an integer, flags, a symbol, or an enum's code.
    pub ty: Type,
    /// The number of cells.
    pub len: u32,
}

impl Type {
    /// The integers from `min` to `max`.
    pub const fn range(min: u128, max: u128) -> Type {
        Type::Int(Int { min, max, bias: 0 })
    }

    /// `uN`
    pub const fn unsigned(bits: u32) -> Type {
        Type::range(0, mask(bits))
    }

    /// Whether a value is a single number.
    pub fn is_scalar(&self) -> bool {
        match self {
            Type::Bool | Type::Int(_) | Type::Flags(_) | Type::Symbol(_) => true,
            Type::Enum(choice) => choice.variants.iter().all(|v| v.payload.fields.is_empty()),
            _ => false,
        }
    }

    /// The least and greatest number that is a scalar's value, an enum's code, a list's length
    /// or an optional's presence. Structs and arrays have no number of their own, and give zeros.
    pub fn bounds(&self) -> (u128, u128) {
        match self {
            Type::Bool | Type::Optional(_) => (0, 1),
            Type::Int(int) => (int.min, int.max),
            Type::Flags(set) => (0, mask(set.flags.len() as u32)),
            Type::Enum(choice) => {
                let codes = choice.variants.iter().map(|variant| u128::from(variant.code));
                (codes.clone().min().unwrap_or(0), codes.max().unwrap_or(0))
            }
            Type::Symbol(alphabet) => {
                let code = |entry: Option<&(u32, String)>| entry.map_or(0, |entry| entry.0.into());
                (code(alphabet.symbols.first()), code(alphabet.symbols.last()))
            }
            Type::List { min, max, .. } => ((*min).into(), (*max).into()),
            Type::Struct(_) | Type::Array(..) => (0, 0),
        }
    }

    /// The codes of an enum or alphabet in rising order, if some number between them is no code.
    pub fn sparse_codes(&self) -> Option<Vec<u32>> {
        let mut codes: Vec<u32> = match self {
            Type::Enum(choice) => choice.variants.iter().map(|variant| variant.code).collect(),
            Type::Symbol(alphabet) => alphabet.symbols.iter().map(|entry| entry.0).collect(),
            _ => return None,
        };
        codes.sort_unstable();
        let (min, max) = self.bounds();
        (max - min >= codes.len() as u128).then_some(codes)
    }

    /// How many bits a scalar, or an enum's code, takes in a layout.
    pub fn bits(&self) -> u32 {
        match self {
            Type::Symbol(alphabet) => alphabet.bits,
            _ => bit_length(self.bounds().1),
        }
    }

    /// The element type of an array or list, and how many it has room for.
    pub fn elements(&self) -> Option<(&Type, u32)> {
        match self {
            Type::Array(element, max) | Type::List { element, max, .. } => Some((element, *max)),
            _ => None,
        }
    }

    /// The leaves that hold a value of this type.
    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.each_leaf(1, &mut |ty, len| leaves.push(Leaf { ty: ty.clone(), len }));
        leaves
    }

    /// The number of [`Type::leaves`].
    pub fn leaf_count(&self) -> usize {
        let mut count = 0;
        self.each_leaf(1, &mut |_, _| count += 1);
        count
    }

    fn each_leaf(&self, len: u32, visit: &mut dyn FnMut(&Type, u32)) {
        match self {
            Type::Bool | Type::Int(_) | Type::Flags(_) | Type::Symbol(_) => visit(self, len),
            Type::Enum(choice) => {
                visit(self, len);
                let fields = choice.variants.iter().flat_map(|variant| &variant.payload.fields);
                fields.for_each(|field| field.ty.each_leaf(len, visit));
            }
            Type::Struct(record) => {
                record.fields.iter().for_each(|field| field.ty.each_leaf(len, visit));
            }
            Type::Array(element, room) => element.each_leaf(len.saturating_mul(*room), visit),
            Type::List { element, min, max, .. } => {
                visit(&Type::range((*min).into(), (*max).into()), len);
                element.each_leaf(len.saturating_mul(*max), visit);
            }
            Type::Optional(content) => {
                visit(&Type::Bool, len);
                content.each_leaf(len, visit);
            }
        }
    }
}

impl Int {
    /// Shows the integer that is held as `held`.
    pub fn show(self, held: u128) -> impl fmt::Display {
        fmt::from_fn(move |f| match held.checked_sub(self.bias.into()) {
            Some(value) => write!(f, "{value}"),
            None => write!(f, "-{}", u128::from(self.bias) - held),
        })
    }
}

impl Enum {
    /// The position of the variant with this code.
    pub fn position(&self, code: u128) -> Option<usize> {
        self.variants.iter().position(|variant| u128::from(variant.code) == code)
    }

    /// The first leaf of a variant's fields, where the enum's code is leaf 0.
    pub fn first_leaf(&self, position: usize) -> usize {
        let before = self.variants[..position].iter().map(|variant| &variant.payload);
        1 + before.map(|payload| payload.first_leaf(payload.fields.len())).sum::<usize>()
    }
}

impl Variant {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.payload.name
    }
}

impl Alphabet {
    /// How the symbol with this code is written.
    pub fn spelling(&self, code: u128) -> Option<&str> {
        let found = self.symbols.binary_search_by_key(&code, |entry| entry.0.into());
        found.ok().map(|at| self.symbols[at].1.as_str())
    }

    /// The code of the symbol that is written exactly so.
    pub fn code(&self, spelling: &str) -> Option<u32> {
        self.symbols.iter().find(|entry| entry.1 == spelling).map(|entry| entry.0)
    }
}

impl Struct {
    /// The first leaf of the field at `position`.
    pub fn first_leaf(&self, position: usize) -> usize {
        self.fields[..position].iter().map(|field| field.ty.leaf_count()).sum()
    }
}

/// Writes the type as a scheme would.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Bool => f.write_str("bool"),
            Type::Int(int) if int.max > 0 && *self == Type::unsigned(self.bits()) => {
                write!(f, "u{}", self.bits())
            }
            Type::Int(int) => write!(f, "{}..={}", int.show(int.min), int.show(int.max)),
            Type::Enum(choice) => f.write_str(&choice.name),
            Type::Flags(set) => f.write_str(&set.name),
            Type::Symbol(alphabet) if alphabet.name.is_empty() => f.write_str("symbol"),
            Type::Symbol(alphabet) => f.write_str(&alphabet.name),
            Type::Struct(record) => f.write_str(&record.name),
            Type::Array(element, len) => write!(f, "[{element}; {len}]"),
            Type::List { element, max, text: true, .. } => write!(f, "text({element}, {max})"),
            Type::List { element, min: 0, max, .. } => write!(f, "[{element}; ..={max}]"),
            Type::List { element, min, max, .. } => write!(f, "[{element}; {min}..={max}]"),
            Type::Optional(content) => write!(f, "{content}?"),
        }
    }
}
