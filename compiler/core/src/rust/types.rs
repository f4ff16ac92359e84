//! Which Rust type stands for each of a scheme's types, and how its values are written.

use std::collections::HashMap;

use proc_macro2::{Ident, Literal, TokenStream};
use pws_runtime::schema::{Enum, Int, Struct, Type, Value, bit_length};
use quote::{format_ident, quote};

use super::names::{Namespace, pascal};
use crate::Scheme;

/// The Rust names of a scheme's types.
#[derive(Clone, Debug)]
pub struct Types {
    /// The state, salt and key, whose names are not taken from the scheme.
    pub(super) blocks: [Ident; 3],
    /// Every other type that needs a declaration, in order of first use.
    pub(super) declared: Vec<(Type, Ident)>,
    positions: HashMap<Type, usize>,
    /// The path of the module with its `::`, or nothing for code inside it.
    prefix: TokenStream,
}

impl Types {
    /// The names as they are written beside `module`.
    pub fn new(scheme: &Scheme, module: &Ident) -> Types {
        let mut space = Namespace::default();
        let salt = space.claim("Salt");
        let key = if scheme.key.fields.is_empty() { salt.clone() } else { space.claim("Key") };
        let blocks = [salt.clone(), salt, key];
        let mut types = Types {
            blocks,
            declared: Vec::new(),
            positions: HashMap::new(),
            prefix: quote!(#module::),
        };
        for block in [&scheme.state, &scheme.salt, &scheme.key] {
            block.fields.iter().for_each(|field| types.add(&field.ty, &field.name, &mut space));
        }
        types.blocks[0] = space.claim("State");
        types
    }

    /// The names as they are written inside the module.
    pub(super) fn inside(&self) -> Types {
        Types { prefix: TokenStream::new(), ..self.clone() }
    }

    fn add(&mut self, ty: &Type, field: &str, space: &mut Namespace) {
        let (name, records) = match ty {
            Type::Bool | Type::Int(_) => return,
            Type::Array(inner, _) | Type::List { element: inner, .. } | Type::Optional(inner) => {
                return self.add(inner, field, space);
            }
            _ if self.positions.contains_key(ty) => return,
            Type::Flags(set) => (set.name.clone(), Vec::new()),
            Type::Symbol(alphabet) if alphabet.name.is_empty() => {
                (format!("{field}_symbol"), Vec::new())
            }
            Type::Symbol(alphabet) => (alphabet.name.clone(), Vec::new()),
            Type::Struct(record) => (record.name.clone(), vec![record]),
            Type::Enum(choice) => {
                (choice.name.clone(), choice.variants.iter().map(|v| &v.payload).collect())
            }
        };
        self.positions.insert(ty.clone(), self.declared.len());
        self.declared.push((ty.clone(), space.claim(&pascal(&name))));
        for field in records.into_iter().flat_map(|record| &record.fields) {
            self.add(&field.ty, &field.name, space);
        }
    }

    /// The path of something in the module.
    pub(super) fn path(&self, name: &Ident) -> TokenStream {
        let prefix = &self.prefix;
        quote!(#prefix #name)
    }

    /// The Rust type of a field.
    pub fn rust(&self, ty: &Type) -> TokenStream {
        match ty {
            Type::Bool => quote!(bool),
            Type::Int(int) => {
                let name = integer(*int);
                quote!(#name)
            }
            Type::Array(element, len) => {
                let (element, len) = (self.rust(element), number(*len));
                quote!([#element; #len])
            }
            Type::List { element, max, text, .. } => {
                let (element, max) = (self.rust(element), number(*max));
                let holder = if *text { quote!(Text) } else { quote!(List) };
                quote!(::pws_runtime::#holder<#element, #max>)
            }
            Type::Optional(content) => {
                let content = self.rust(content);
                quote!(::core::option::Option<#content>)
            }
            _ => self.path(&self.declared[self.positions[ty]].1),
        }
    }

    /// The names of a struct's fields: the scheme's own, where Rust allows them.
    pub fn fields(record: &Struct) -> Vec<Ident> {
        Namespace::all(record.fields.iter().map(|field| &field.name))
    }

    /// The names of an enum's variants.
    pub fn variants(choice: &Enum) -> Vec<Ident> {
        let mut space = Namespace::default();
        space.claim("ALL");
        choice.variants.iter().map(|variant| space.claim(&pascal(variant.name()))).collect()
    }

    /// A constant expression for the value that a type has when it is left out.
    pub fn initial(&self, ty: &Type) -> TokenStream {
        self.literal(ty, &Value::initial(ty))
    }

    /// A constant expression for a value.
    pub(super) fn literal(&self, ty: &Type, value: &Value) -> TokenStream {
        match (ty, value) {
            (Type::Bool, Value::Number(0)) => quote!(false),
            (Type::Bool, _) => quote!(true),
            (Type::Int(int), Value::Number(held)) => match held.checked_sub(int.bias.into()) {
                Some(value) => number(value),
                None => {
                    let size = number(u128::from(int.bias) - held);
                    quote!(-#size)
                }
            },
            (Type::Flags(_), Value::Number(bits)) => {
                let (name, bits) = (self.rust(ty), number(*bits));
                quote!(#name::from_bits_truncate(#bits))
            }
            (Type::Symbol(_), Value::Number(code)) => {
                let (name, code) = (self.rust(ty), number(*code));
                quote!(#name::_new(#code))
            }
            (Type::Enum(choice), Value::Variant(code, values)) => {
                let at = choice.position((*code).into()).expect("a value is of its type");
                let (name, variant) = (self.rust(ty), &Types::variants(choice)[at]);
                let fields = (!values.is_empty())
                    .then(|| self.field_literals(&choice.variants[at].payload, values));
                quote!(#name::#variant #fields)
            }
            (Type::Struct(record), Value::Items(values)) => {
                let (name, fields) = (self.rust(ty), self.field_literals(record, values));
                quote!(#name #fields)
            }
            (Type::Array(element, len), Value::Items(values)) => self.slots(element, *len, values),
            (Type::List { element, max, text, .. }, Value::Items(values)) => {
                let (slots, len) = (self.slots(element, *max, values), number(values.len() as u32));
                list(*text, &slots, &len)
            }
            (Type::Optional(content), Value::Optional(Some(value))) => {
                let value = self.literal(content, value);
                quote!(::core::option::Option::Some(#value))
            }
            _ => quote!(::core::option::Option::None),
        }
    }

    /// `{ name: value, ... }` with each field as it is when left out.
    pub(super) fn initial_fields(&self, record: &Struct) -> TokenStream {
        let values: Vec<_> = record.fields.iter().map(|field| field.initial()).collect();
        self.field_literals(record, &values)
    }

    fn field_literals(&self, record: &Struct, values: &[Value]) -> TokenStream {
        let names = Types::fields(record);
        let values = record.fields.iter().zip(values).map(|(f, value)| self.literal(&f.ty, value));
        quote!({ #(#names: #values),* })
    }

    /// An array of `room` elements that starts with `values`. Its code does not grow with `room`.
    fn slots(&self, element: &Type, room: u32, values: &[Value]) -> TokenStream {
        let filler = values.last().cloned().unwrap_or_else(|| Value::initial(element));
        let (repeated, len) = (self.literal(element, &filler), number(room));
        let literal = |value| self.literal(element, value);
        if values.iter().all(|value| *value == filler) {
            quote!([#repeated; #len])
        } else if values.len() == room as usize {
            let values = values.iter().map(literal);
            quote!([#(#values),*])
        } else {
            let (indexes, values) = ((0..room).map(number), values.iter().map(literal));
            let stores = indexes.zip(values).map(|(index, value)| quote!(slots[#index] = #value;));
            quote!({ let mut slots = [#repeated; #len]; #(#stores)* slots })
        }
    }
}

/// A list or text of the first `len` slots.
pub(super) fn list(text: bool, slots: &TokenStream, len: &TokenStream) -> TokenStream {
    let list = quote!(::pws_runtime::List::from_slots(#slots, #len));
    if text { quote!(::pws_runtime::Text(#list)) } else { list }
}

/// A literal without a suffix.
pub(super) fn number(value: impl Into<u128>) -> TokenStream {
    proc_macro2::TokenTree::Literal(Literal::u128_unsuffixed(value.into())).into()
}

/// The width of the narrowest integer type with at least this many bits.
pub(super) fn width(bits: u32) -> u32 {
    bits.next_power_of_two().max(8)
}

/// The narrowest unsigned type with at least this many bits.
pub(super) fn unsigned(bits: u32) -> Ident {
    format_ident!("u{}", width(bits))
}

/// The bits that every value of a range needs, a sign included if some are negative.
pub(super) fn integer_bits(int: Int) -> u32 {
    match u128::from(int.bias) {
        0 => bit_length(int.max),
        bias => 1 + bit_length(int.max.saturating_sub(bias).max(bias - 1)),
    }
}

/// The narrowest type that holds every value of a range.
pub(super) fn integer(int: Int) -> Ident {
    format_ident!("{}{}", if int.bias == 0 { "u" } else { "i" }, width(integer_bits(int)))
}
