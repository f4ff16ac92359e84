//! `NAME=VALUE` arguments.

mod value;

use pws_compiler::Data;
use pws_json::unknown;
use pws_runtime::schema::{Int, Struct, Type, Value};

use crate::exit::{Result, Stop};

/// The `--key` option.
#[derive(clap::Args)]
pub struct KeyArgs {
    /// Sets a key field, such as a player's name; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    key: Vec<String>,
}

impl KeyArgs {
    /// The key, given the types of the state, the salt and the key.
    pub fn value(&self, types: &[Type; 3]) -> Result<Value> {
        let mut key = Value::initial(&types[2]);
        assign(&self.key, "key field", &mut [(&types[2], &mut key)])?;
        Ok(key)
    }

    /// Whether the option was given.
    pub fn is_given(&self) -> bool {
        !self.key.is_empty()
    }
}

/// Changes state, salt and key fields, and tells which of the salt's were named.
pub fn apply(assignments: &[String], types: &[Type; 3], data: &mut Data) -> Result<Vec<bool>> {
    let [state, salt, key] = types;
    let mut blocks = [(state, &mut data.state), (salt, &mut data.salt), (key, &mut data.key)];
    let paths = assign(assignments, "field", &mut blocks)?;
    Ok(names(salt).map(|name| paths.iter().any(|path| path[0] == name)).collect())
}

/// The key that some assignments give; those to other fields are passed over.
pub fn key_among(assignments: &[String], types: &[Type; 3]) -> Result<Value> {
    let of_key = |assignment: &&String| {
        let first = assignment.split(['=', '.', '[']).next();
        names(&types[2]).any(|name| Some(name) == first)
    };
    KeyArgs { key: assignments.iter().filter(of_key).cloned().collect() }.value(types)
}

fn names(ty: &Type) -> impl Iterator<Item = &str> {
    let fields = if let Type::Struct(record) = ty { &record.fields[..] } else { &[] };
    fields.iter().map(|field| &*field.name)
}

/// Gives the steps of each assignment's path.
fn assign<'a>(
    assignments: &'a [String],
    what: &str,
    blocks: &mut [(&Type, &mut Value)],
) -> Result<Vec<Vec<&'a str>>> {
    let mut done: Vec<Vec<&str>> = Vec::new();
    for assignment in assignments {
        let malformed = || Stop::usage(format_args!("expected NAME=VALUE, not `{assignment}`"));
        let (name, text) = assignment.split_once('=').ok_or_else(malformed)?;
        let path = steps(name.trim()).ok_or_else(malformed)?;
        let Some(block) = blocks.iter().position(|b| names(b.0).any(|known| known == path[0]))
        else {
            return Err(Stop::Usage(unknown(
                what,
                path[0],
                blocks.iter().flat_map(|b| names(b.0)),
            )));
        };
        // One assignment may refine an earlier one, but never undo it.
        if done.iter().any(|earlier| earlier.starts_with(&path)) {
            return Err(Stop::usage(format_args!("`{name}` is given twice")));
        }
        let (ty, value) = &mut blocks[block];
        let target = Target { path: &path, text, done: &done };
        target.set(ty, value, 0).map_err(|why| Stop::no(format_args!("{name}: {why}")))?;
        done.push(path);
    }
    Ok(done)
}

/// Cuts `items[2].id` into `items`, `2` and `id`.
fn steps(name: &str) -> Option<Vec<&str>> {
    let mut steps = Vec::new();
    for part in name.split('.') {
        let mut pieces = part.split('[');
        steps.extend(pieces.next());
        for piece in pieces {
            steps.push(piece.strip_suffix(']')?);
        }
    }
    (!steps.contains(&"")).then_some(steps)
}

/// One assignment.
struct Target<'a> {
    path: &'a [&'a str],
    text: &'a str,
    done: &'a [Vec<&'a str>],
}

impl Target<'_> {
    /// Follows the path from its step `depth`, and stores the value at its end.
    fn set(&self, ty: &Type, value: &mut Value, depth: usize) -> value::Parsed<()> {
        let Some(&step) = self.path.get(depth) else {
            *value = value::parse(ty, self.text)?;
            return Ok(());
        };
        match (ty, value) {
            (Type::Optional(content), Value::Optional(held)) => {
                self.set(content, held.get_or_insert_with(|| Value::initial(content).into()), depth)
            }
            (Type::Struct(record), Value::Items(fields)) => self.field(record, fields, depth),
            (Type::Enum(choice), Value::Variant(code, fields)) => {
                let variant = value::variant(choice, step)?;
                if *code != variant.code {
                    if self.done.iter().any(|earlier| earlier.starts_with(&self.path[..depth])) {
                        return Err("an earlier argument chose another variant".into());
                    }
                    *code = variant.code;
                    *fields = variant.payload.fields.iter().map(|field| field.initial()).collect();
                }
                self.field(&variant.payload, fields, depth + 1)
            }
            (Type::Flags(set), Value::Number(bits)) if depth + 1 == self.path.len() => {
                let flag = value::flag(set, step)?;
                *bits = if value::truth(self.text)? { *bits | flag } else { *bits & !flag };
                Ok(())
            }
            (Type::Array(element, max) | Type::List { element, max, .. }, Value::Items(items)) => {
                let indexes = Int { min: 0, max: max.saturating_sub(1).into(), bias: 0 };
                let index =
                    pws_json::integer(indexes, step).map_err(|why| format!("index: {why}"))?;
                if index == items.len() as u128 && *max > 0 {
                    items.push(Value::initial(element));
                }
                let len = items.len();
                let gap = || format!("the list's length is {len}, so its next index is {len}");
                self.set(element, items.get_mut(index as usize).ok_or_else(gap)?, depth + 1)
            }
            _ => Err(format!("a value of type `{ty}` has no part `{step}`")),
        }
    }

    fn field(&self, record: &Struct, fields: &mut Vec<Value>, depth: usize) -> value::Parsed<()> {
        match self.path.get(depth) {
            Some(name) => {
                let at = value::field(record, name)?;
                self.set(&record.fields[at].ty, &mut fields[at], depth + 1)
            }
            None => value::fields(record, self.text).map(|all| *fields = all),
        }
    }
}
