//! The VALUE of `NAME=VALUE`. It takes what `decode` shows, and shorter forms of it.

use pws_compiler::text::Speller;
use pws_json::{check_length, unknown};
use pws_runtime::schema::{Alphabet, Enum, Flags, Struct, Type, Value, Variant};

/// A value, or what is wrong with its text.
pub type Parsed<T> = Result<T, String>;

/// Reads a value of a type.
pub fn parse(ty: &Type, raw: &str) -> Parsed<Value> {
    let text = raw.trim();
    Ok(match ty {
        Type::Bool => Value::Number(truth(text)?.into()),
        Type::Int(int) => Value::Number(pws_json::integer(*int, text)?),
        Type::Flags(set) => Value::Number(flags(set, text)?),
        Type::Enum(choice) => {
            let (name, payload) = text.split_at(text.find('{').unwrap_or(text.len()));
            let variant = variant(choice, name.trim())?;
            Value::Variant(variant.code, fields(&variant.payload, payload)?)
        }
        Type::Symbol(alphabet) => symbols(alphabet, raw, (1, 1))?.remove(0),
        Type::Struct(record) => Value::Items(fields(record, text)?),
        Type::Array(element, len) => elements(element, text, (*len, *len))?,
        Type::List { element, min, max, text: whole } => match &**element {
            Type::Symbol(alphabet) if *whole => Value::Items(symbols(alphabet, raw, (*min, *max))?),
            _ => elements(element, text, (*min, *max))?,
        },
        Type::Optional(_) if text == "null" => Value::Optional(None),
        Type::Optional(content) => match parse(content, raw) {
            Err(_) if matches!(text, "" | "none") => Value::Optional(None),
            value => Value::Optional(Some(value?.into())),
        },
    })
}

/// Reads a bool.
pub fn truth(text: &str) -> Parsed<bool> {
    match &*text.trim().to_ascii_lowercase() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err(format!("expected true or false, not `{text}`")),
    }
}

/// The variant with a name.
pub fn variant<'a>(choice: &'a Enum, name: &str) -> Parsed<&'a Variant> {
    Ok(&choice.variants[find("variant", name, choice.variants.iter().map(Variant::name))?])
}

/// The bit of the flag with a name.
pub fn flag(set: &Flags, name: &str) -> Parsed<u128> {
    Ok(1 << find("flag", name, set.flags.iter().map(|flag| &*flag.0))?)
}

/// The position of the field with a name.
pub fn field(record: &Struct, name: &str) -> Parsed<usize> {
    find("field", name, record.fields.iter().map(|field| &*field.name))
}

/// Reads `{ name: value, ... }`, with or without the braces. Fields left out take their defaults.
pub fn fields(record: &Struct, text: &str) -> Parsed<Vec<Value>> {
    let mut values = vec![None; record.fields.len()];
    for item in items(inside(text.trim(), '{', '}').unwrap_or(text)) {
        let (name, text) = item
            .split_once([':', '='])
            .ok_or_else(|| format!("expected `{{ name: value, ... }}`, not `{item}`"))?;
        let at = field(record, name.trim())?;
        let name = &record.fields[at].name;
        let value = parse(&record.fields[at].ty, text.trim());
        if values[at].replace(value.map_err(|why| format!("{name}: {why}"))?).is_some() {
            return Err(format!("the field `{name}` is given twice"));
        }
    }
    let values = values.into_iter().zip(&record.fields);
    Ok(values.map(|(value, field)| value.unwrap_or_else(|| field.initial())).collect())
}

fn find<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Parsed<usize> {
    let name = inside(name, '"', '"').unwrap_or(name);
    known.clone().position(|known| known == name).ok_or_else(|| unknown(what, name, known))
}

fn flags(set: &Flags, text: &str) -> Parsed<u128> {
    let names = items(inside(text, '[', ']').unwrap_or(text));
    let mut bits = 0;
    for &name in &names {
        // A flag that is really called `all` or `none` comes first.
        let more = match (flag(set, name), &names[..]) {
            (Err(_), ["all"]) => pws_runtime::schema::mask(set.flags.len() as u32),
            (Err(_), ["none"]) => 0,
            (bit, _) => bit?,
        };
        if bits & more != 0 {
            return Err(format!("the flag `{name}` is given twice"));
        }
        bits |= more;
    }
    Ok(bits)
}

fn elements(element: &Type, text: &str, (min, max): (u32, u32)) -> Parsed<Value> {
    let read = |items: Vec<&str>| {
        check_length(items.len(), min, max, "elements")?;
        let one = |(i, item)| parse(element, item).map_err(|why| format!("element {i}: {why}"));
        items.into_iter().enumerate().map(one).collect::<Parsed<_>>().map(Value::Items)
    };
    // `[a],[b]` starts and ends with a bracket too, but is two items.
    let bare = items(text);
    match inside(text, '[', ']').filter(|_| bare.len() == 1) {
        Some(inner) => read(items(inner)),
        None => read(bare).or_else(|why| if text == "none" { read(Vec::new()) } else { Err(why) }),
    }
}

fn symbols(alphabet: &Alphabet, text: &str, length: (u32, u32)) -> Parsed<Vec<Value>> {
    let unquoted = serde_json::from_str::<String>(text);
    let mut codes = Vec::new();
    let text = unquoted.as_deref().unwrap_or(text);
    pws_json::spell(&Speller::new(alphabet), text, length, &mut codes)?;
    Ok(codes.into_iter().map(|code| Value::Number(code.into())).collect())
}

fn inside(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

/// Cuts text at the commas that are outside brackets and quotes. A last comma ends nothing.
fn items(text: &str) -> Vec<&str> {
    let (mut depth, mut quoted, mut escaped) = (0, false, false);
    let cuts = |character: char| {
        match character {
            _ if escaped => escaped = false,
            '\\' if quoted => escaped = true,
            '"' => quoted = !quoted,
            '[' | '{' if !quoted => depth += 1,
            ']' | '}' if !quoted => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0 && !quoted
    };
    let mut items: Vec<_> = text.split(cuts).map(str::trim).collect();
    items.pop_if(|last| last.is_empty());
    items
}
