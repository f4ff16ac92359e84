//! Generated names. Templates write each as `$name`, which becomes `name` with as many `_` after
//! it as it takes to differ from every name of the scheme's.

use std::collections::{HashMap, HashSet};

use pws_runtime::schema::{Shared, Struct, Type};

/// Replaces every `$name` in `text`.
pub(super) fn resolve(text: &str, mut taken: HashSet<String>) -> String {
    let mut chosen: HashMap<&str, String> = HashMap::new();
    let mut pieces = text.split('$');
    let mut resolved = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end = piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let (name, rest) = piece.split_at(end.unwrap_or(piece.len()));
        resolved += chosen.entry(name).or_insert_with(|| {
            let mut fresh = name.to_owned();
            while !taken.insert(fresh.clone()) {
                fresh.push('_');
            }
            fresh
        });
        resolved += rest;
    }
    resolved
}

/// A field's name as an expression.
pub(super) fn variable(name: &str) -> String {
    if matches!(name, "as" | "in" | "else" | "for") { format!("({name})") } else { name.into() }
}

/// A version's state with generated names for its variants and flags. Those are global, so under
/// their own names they could make the scheme's uses of them ambiguous.
pub(super) fn private(record: &Struct, version: usize) -> Struct {
    let mut record = record.clone();
    record.fields.iter_mut().for_each(|field| hide(&mut field.ty, version));
    record
}

fn hide(ty: &mut Type, version: usize) {
    let rename = |name: &mut String| *name = format!("$v{version}_{name}");
    match ty {
        Type::Flags(set) => {
            Shared::make_mut(set).flags.iter_mut().for_each(|flag| rename(&mut flag.0))
        }
        Type::Enum(choice) => {
            for variant in &mut Shared::make_mut(choice).variants {
                let mut payload = private(&variant.payload, version);
                rename(&mut payload.name);
                variant.payload = Shared::new(payload);
            }
        }
        Type::Struct(record) => *record = Shared::new(private(record, version)),
        Type::Array(inner, _) | Type::List { element: inner, .. } | Type::Optional(inner) => {
            hide(Shared::make_mut(inner), version);
        }
        Type::Bool | Type::Int(_) | Type::Symbol(_) => {}
    }
}
