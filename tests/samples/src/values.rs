//! Random values, and passwords as people type them.

use fastrand::Rng;
use pws_runtime::schema::{Struct, Type, Value};

/// A value of a type, whose numbers are often the least or the greatest.
pub fn value(rng: &mut Rng, ty: &Type) -> Value {
    let (min, max) = ty.bounds();
    let number = match rng.u8(..6) {
        0 => min,
        1 => max,
        _ => rng.u128(min..=max),
    };
    let fields = |rng: &mut Rng, record: &Struct| {
        record.fields.iter().map(|field| value(rng, &field.ty)).collect()
    };
    match ty {
        Type::Symbol(alphabet) => {
            Value::Number(alphabet.symbols[rng.usize(..alphabet.symbols.len())].0.into())
        }
        Type::Enum(choice) => {
            let variant = &choice.variants[rng.usize(..choice.variants.len())];
            Value::Variant(variant.code, fields(rng, &variant.payload))
        }
        Type::Struct(record) => Value::Items(fields(rng, record)),
        Type::Array(element, len) => Value::Items((0..*len).map(|_| value(rng, element)).collect()),
        Type::List { element, .. } => {
            Value::Items((0..number).map(|_| value(rng, element)).collect())
        }
        Type::Optional(content) => {
            Value::Optional((number == 1).then(|| value(rng, content).into()))
        }
        Type::Bool | Type::Int(_) | Type::Flags(_) => Value::Number(number),
    }
}

/// A password with white space in odd places, as if pasted, and sometimes in full-width forms.
/// It means the same under every scheme whose alphabet has no full-width symbols.
pub fn messy(rng: &mut Rng, password: &str) -> String {
    let wide = rng.u8(..8) == 0;
    let mut typed = String::new();
    for character in password.chars() {
        if rng.u8(..5) == 0 {
            typed += [" ", " ", "\t", "\r\n"][rng.usize(..4)];
        }
        typed.push(match character {
            '0'..='9' | 'A'..='Z' | 'a'..='z' if wide => {
                char::from_u32(u32::from(character) + 0xFEE0).expect("a full-width form")
            }
            _ => character,
        });
    }
    typed + "\n"
}

/// A value's number, or a variant's code.
pub fn number(value: &Value) -> u128 {
    match value {
        Value::Number(number) => *number,
        Value::Variant(code, _) => (*code).into(),
        _ => panic!("{value:?} is no number"),
    }
}

/// A value's elements or fields, or an optional's content.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Items(items) | Value::Variant(_, items) => items,
        Value::Optional(Some(content)) => std::slice::from_ref(content),
        _ => &[],
    }
}
