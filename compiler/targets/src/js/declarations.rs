//! TypeScript declarations: the scheme's own types, and then the functions of `api.d.ts`.

use std::collections::{HashMap, HashSet};

use heck::ToUpperCamelCase;
use pws_compiler::Scheme;
use pws_runtime::schema::{Struct, Type};

use super::literal::{comment, is_big, string};

const API: &str = include_str!("runtime/api.d.ts");

/// The types that `api.d.ts` declares or uses, which a scheme's must not hide.
const RESERVED: &str = "State Salt Key Special Loose EncodeInput DecodeInput Encoded Decoded \
    PasswordError Error Record Array ArrayLike";

pub(super) fn declare(scheme: &Scheme) -> String {
    let taken = RESERVED.split(' ').map(str::to_owned).collect();
    let mut types = Types { names: HashMap::new(), taken, out: String::new() };
    for (name, about, record) in [
        ("State", "What the game saves.", &scheme.state),
        ("Salt", "Free choices that vary the password.", &scheme.salt),
        ("Key", "What both sides know. It is not in the password.", &scheme.key),
    ] {
        let body = types.record(record, "");
        types.define(name, about, &body);
    }
    let specials = scheme.sites.iter().filter(|site| site.kind == pws_runtime::SiteKind::Special);
    let mut specials: Vec<_> = specials.map(|site| string(&site.subject)).collect();
    specials.sort_unstable();
    specials.dedup();
    let specials = if specials.is_empty() { "never".to_owned() } else { specials.join(" | ") };
    types.define("Special", "The names of the passwords that hold no state.", &specials);
    let (_imports, functions) = API.split_once("\n\n").expect("a blank line follows the imports");
    types.out + functions
}

struct Types {
    names: HashMap<Type, String>,
    taken: HashSet<String>,
    out: String,
}

impl Types {
    fn define(&mut self, name: &str, doc: &str, body: &str) {
        let space = if body.starts_with('\n') { "" } else { " " };
        self.out += &format!("{}export type {name} ={space}{body};\n\n", comment(doc, ""));
    }

    fn record(&mut self, record: &Struct, indent: &str) -> String {
        if record.fields.is_empty() {
            return "Record<string, never>".to_owned();
        }
        let inner = format!("{indent}  ");
        let mut body = "{\n".to_owned();
        for field in &record.fields {
            let doc = match field.ty {
                Type::Int(_) | Type::Array(..) | Type::List { .. } => {
                    format!("{}\n`{}`", field.doc, field.ty)
                }
                _ => field.doc.clone(),
            };
            let (name, ty) = (string(&field.name), self.mention(&field.ty));
            body += &format!("{}{inner}{name}: {ty};\n", comment(doc.trim(), &inner));
        }
        body + indent + "}"
    }

    /// How a field writes a type. Those with names of their own are defined on the way.
    fn mention(&mut self, ty: &Type) -> String {
        match ty {
            Type::Bool => "boolean".into(),
            Type::Int(int) => if is_big(*int) { "bigint" } else { "number" }.into(),
            Type::Symbol(_) | Type::List { text: true, .. } => "string".into(),
            Type::Array(element, _) | Type::List { element, .. } => {
                format!("Array<{}>", self.mention(element))
            }
            Type::Optional(content) => format!("{} | null", self.mention(content)),
            Type::Flags(_) => format!("Array<{}>", self.named(ty)),
            Type::Enum(_) | Type::Struct(_) => self.named(ty),
        }
    }

    fn named(&mut self, ty: &Type) -> String {
        if let Some(name) = self.names.get(ty) {
            return name.clone();
        }
        let arm = |doc: &str, arm: String| format!("\n{}  | {arm}", comment(doc, "  "));
        let (doc, body) = match ty {
            Type::Flags(set) => {
                (&set.doc, set.flags.iter().map(|(name, doc)| arm(doc, string(name))).collect())
            }
            Type::Enum(choice) => {
                let arms = choice.variants.iter().map(|variant| {
                    let (payload, name) = (&variant.payload, string(variant.name()));
                    match payload.fields[..] {
                        [] => arm(&payload.doc, name),
                        _ => arm(
                            &payload.doc,
                            format!("{{ {name}: {} }}", self.record(payload, "    ")),
                        ),
                    }
                });
                (&choice.doc, arms.collect())
            }
            Type::Struct(record) => (&record.doc, self.record(record, "")),
            _ => unreachable!("no other type is named"),
        };
        let mut stem = ty.to_string().to_upper_camel_case();
        stem.retain(|c| c.is_ascii_alphanumeric());
        if !stem.starts_with(|c: char| c.is_ascii_uppercase()) {
            stem.insert_str(0, "Type");
        }
        let mut candidates =
            (1..).map(|n| if n == 1 { stem.clone() } else { format!("{stem}{n}") });
        let name = candidates.find(|name| self.taken.insert(name.clone())).unwrap_or_default();
        self.define(&name, doc, &body);
        self.names.insert(ty.clone(), name.clone());
        name
    }
}
