//! Types and values written out in full, as the lock and the generated source hold them.

use std::fmt::Write;

use pws_runtime::schema::{Alphabet, Shared, Struct, Type, Value};

use crate::alphabet;

/// A string literal. It never holds a `$`, which marks a generated name.
pub(super) fn quote(text: &str) -> String {
    format!("{text:?}").replace('$', "\\u{24}")
}

pub(super) fn join(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// An alphabet's symbols: one string where that reads back as the same symbols, or else a list.
pub(super) fn symbols(symbols: &[String]) -> String {
    let together = symbols.concat();
    if alphabet::split(&together) == symbols {
        quote(&together)
    } else {
        format!("[{}]", join(symbols.iter().map(|symbol| quote(symbol))))
    }
}

/// A record literal, from an expression for each field.
pub(super) fn record(of: &Struct, values: impl IntoIterator<Item = String>) -> String {
    let entries =
        join(of.fields.iter().zip(values).map(|(field, value)| format!("{}: {value}", field.name)));
    if entries.is_empty() { "{}".into() } else { format!("{{ {entries} }}") }
}

/// A constant. Text is a list of its symbols, which cannot be cut wrongly.
pub(super) fn literal(value: &Value, ty: &Type) -> String {
    let fields = |of: &Struct, values: &[Value]| {
        record(of, of.fields.iter().zip(values).map(|(field, value)| literal(value, &field.ty)))
    };
    match (value, ty) {
        (Value::Number(code), Type::Symbol(alphabet)) => {
            quote(alphabet.spelling(*code).unwrap_or_default())
        }
        (Value::Variant(code, values), Type::Enum(choice)) if !ty.is_scalar() => {
            let payload = &choice.variants[choice.position((*code).into()).unwrap_or(0)].payload;
            format!("{} {}", payload.name, fields(payload, values))
        }
        (Value::Items(values), Type::Struct(record)) => fields(record, values),
        (Value::Items(values), Type::Array(element, _) | Type::List { element, .. }) => {
            match &values[..] {
                [first, _, _, _, ..] if values.iter().all(|value| value == first) => {
                    format!("[{}; {}]", literal(first, element), values.len())
                }
                _ => format!("[{}]", join(values.iter().map(|value| literal(value, element)))),
            }
        }
        (Value::Optional(Some(value)), Type::Optional(content)) => literal(value, content),
        _ => value.show(ty).to_string(),
    }
}

/// All that passwords depend on: kinds, bounds, codes, order and, with `names`, members' names.
/// The seeds of a first version come from this text, so its form is fixed.
pub(super) fn outline(record: &Struct, names: bool) -> String {
    let name = |name: &str| if names { format!("{name:?}") } else { String::new() };
    fn of(ty: &Type, names: bool, name: &dyn Fn(&str) -> String) -> String {
        match ty {
            Type::Bool => "bool".into(),
            Type::Int(int) => format!("{}..={}", int.show(int.min), int.show(int.max)),
            Type::Flags(set) => {
                format!("flags({})", join(set.flags.iter().map(|flag| name(&flag.0))))
            }
            Type::Symbol(all) => {
                let spelling = |text: &str| {
                    if names { format!("{:?}", text.as_bytes()) } else { String::new() }
                };
                format!(
                    "symbol({})",
                    join(
                        all.symbols.iter().map(|(code, text)| format!("{code}{}", spelling(text)))
                    )
                )
            }
            Type::Enum(choice) => {
                let variants = choice.variants.iter();
                format!(
                    "enum({})",
                    join(variants.map(|v| format!(
                        "{}{}{}",
                        v.code,
                        name(v.name()),
                        outline(&v.payload, names)
                    )))
                )
            }
            Type::Struct(record) => outline(record, names),
            Type::Array(element, len) => format!("[{}; {len}]", of(element, names, name)),
            Type::List { element, min, max, .. } => {
                format!("[{}; {min}..={max}]", of(element, names, name))
            }
            Type::Optional(content) => format!("{}?", of(content, names, name)),
        }
    }
    format!(
        "({})",
        join(record.fields.iter().map(|field| name(&field.name) + &of(&field.ty, names, &name)))
    )
}

/// Writes types with every member in place. Only alphabets need declarations of their own.
pub(super) struct Printer {
    /// What alphabets' names start with.
    prefix: &'static str,
    alphabets: Vec<Shared<Alphabet>>,
    /// Declarations of alphabets that are still to be written.
    pending: String,
}

impl Printer {
    pub fn new(prefix: &'static str) -> Printer {
        Printer { prefix, alphabets: Vec::new(), pending: String::new() }
    }

    /// A `struct` declaration, after those of the alphabets that it is the first to use.
    pub fn declare(&mut self, name: &str, record: &Struct) -> String {
        let fields = self.fields(record, 0);
        format!("{}struct {name} {fields}\n", std::mem::take(&mut self.pending))
    }

    fn fields(&mut self, record: &Struct, depth: usize) -> String {
        let fields = record.fields.iter().map(|field| {
            let default =
                field.default.as_ref().map(|value| format!(" = {}", literal(value, &field.ty)));
            format!(
                "{}: {}{}",
                field.name,
                self.ty(&field.ty, depth + 1),
                default.unwrap_or_default()
            )
        });
        lines(fields.collect(), depth)
    }

    fn ty(&mut self, ty: &Type, depth: usize) -> String {
        match ty {
            Type::Bool | Type::Int(_) => ty.to_string(),
            Type::Flags(set) => format!(
                "flags {}",
                lines(set.flags.iter().map(|flag| flag.0.clone()).collect(), depth)
            ),
            Type::Symbol(alphabet) => self.alphabet(alphabet),
            Type::Enum(choice) => {
                let is_plain =
                    choice.variants.iter().zip(0..).all(|(variant, at)| variant.code == at);
                let variants = choice.variants.iter().map(|variant| {
                    let mut text = variant.name().to_owned();
                    if !variant.payload.fields.is_empty() {
                        text = format!("{text} {}", self.fields(&variant.payload, depth + 1));
                    }
                    if is_plain { text } else { format!("{text} = {}", variant.code) }
                });
                format!("enum {}", lines(variants.collect(), depth))
            }
            Type::Struct(record) => format!("struct {}", self.fields(record, depth)),
            Type::Array(element, len) => format!("[{}; {len}]", self.ty(element, depth)),
            Type::List { element, min, max, .. } => {
                format!("[{}; {min}..={max}]", self.ty(element, depth))
            }
            Type::Optional(content) => format!("{}?", self.ty(content, depth)),
        }
    }

    fn alphabet(&mut self, alphabet: &Shared<Alphabet>) -> String {
        let known = self.alphabets.iter().position(|known| known.symbols == alphabet.symbols);
        let name = format!("{}{}", self.prefix, known.unwrap_or(self.alphabets.len()) + 1);
        if known.is_none() {
            self.alphabets.push(alphabet.clone());
            let runs = alphabet.symbols.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| {
                let spellings: Vec<_> = run.iter().map(|symbol| symbol.1.clone()).collect();
                format!("{}: {}", run[0].0, symbols(&spellings))
            });
            let _ = writeln!(self.pending, "alphabet {name}: u16 {}", lines(runs.collect(), 0));
        }
        name
    }
}

/// Braces with an entry on each line, so that an edit shows as few changed lines.
pub(super) fn lines(entries: Vec<String>, depth: usize) -> String {
    let indent = "    ".repeat(depth);
    let entries: String = entries.iter().map(|entry| format!("{indent}    {entry},\n")).collect();
    if entries.is_empty() { "{}".into() } else { format!("{{\n{entries}{indent}}}") }
}
