//! What a page needs to know of a scheme. `page/types.d.ts` declares its shape.

use pws_compiler::Scheme;
use pws_compiler::text::TextForm;
use pws_runtime::schema::{Alphabet, Shared, Struct, Type};
use serde_json::{Value as Json, json};

use super::Glyphs;
use crate::js::to_json;

pub(super) fn describe(scheme: &Scheme, text: &TextForm, glyphs: &Glyphs) -> Json {
    let alphabets: Vec<_> = text.alphabets.iter().map(|alphabet| &alphabet.symbols).collect();
    let labels = |names: &[Shared<Alphabet>; 2]| names.each_ref().map(|names| spellings(names));
    let starts_group = |&at: &usize| !text.before(at).is_empty();
    json!({
        "state": fields(&scheme.state),
        "salt": fields(&scheme.salt),
        "key": fields(&scheme.key),
        "alphabets": alphabets,
        "grid": text.grid.as_ref().map(labels),
        "groups": (1..scheme.length.1 as usize).filter(starts_group).collect::<Vec<_>>(),
        "min": scheme.length.0,
        "max": scheme.length.1,
        "glyphs": glyphs.pictures,
        "background": glyphs.background,
    })
}

fn spellings(alphabet: &Alphabet) -> Json {
    alphabet.symbols.iter().map(|symbol| symbol.1.as_str()).collect()
}

/// A name, with only those of its doc comment and its other members that say something.
fn named(name: &str, doc: &str, mut rest: Json) -> Json {
    rest["name"] = json!(name);
    if !doc.is_empty() {
        rest["doc"] = json!(doc);
    }
    rest
}

fn fields(record: &Struct) -> Json {
    let fields = record.fields.iter().map(|field| {
        let mut rest = json!({ "type": shape(&field.ty) });
        if let Some(default) = &field.default {
            rest["default"] = to_json(default, &field.ty);
        }
        let of_type = match &field.ty {
            Type::Enum(choice) => &*choice.doc,
            Type::Flags(set) => &set.doc,
            Type::Struct(record) => &record.doc,
            _ => "",
        };
        named(&field.name, if field.doc.is_empty() { of_type } else { &field.doc }, rest)
    });
    fields.collect()
}

fn shape(ty: &Type) -> Json {
    match ty {
        Type::Bool => json!({ "kind": "bool" }),
        Type::Int(int) => {
            let [min, max] = [int.min, int.max].map(|held| int.show(held).to_string());
            json!({ "kind": "int", "min": min, "max": max })
        }
        Type::Flags(set) => {
            let flags = set.flags.iter().map(|(name, doc)| named(name, doc, json!({})));
            json!({ "kind": "flags", "flags": flags.collect::<Json>() })
        }
        Type::Enum(choice) => {
            let variants = choice.variants.iter().map(|variant| {
                let payload = &variant.payload;
                let rest = match payload.fields[..] {
                    [] => json!({}),
                    _ => json!({ "fields": fields(payload) }),
                };
                named(&payload.name, &payload.doc, rest)
            });
            let lowest = choice.position(ty.bounds().0);
            json!({ "kind": "enum", "variants": variants.collect::<Json>(), "lowest": lowest })
        }
        Type::Symbol(alphabet) => json!({ "kind": "symbol", "symbols": spellings(alphabet) }),
        Type::Struct(record) => json!({ "kind": "struct", "fields": fields(record) }),
        Type::List { element, max, text: true, .. } => {
            json!({ "kind": "text", "symbols": shape(element)["symbols"], "max": max })
        }
        Type::Array(element, min @ max) | Type::List { element, min, max, .. } => {
            json!({ "kind": "list", "element": shape(element), "min": min, "max": max })
        }
        Type::Optional(content) => json!({ "kind": "optional", "content": shape(content) }),
    }
}
