//! Which field feeds which symbol, found by changing one field at a time.

use std::collections::HashMap;

use pws_compiler::Data;
use pws_compiler::ir::{Block, Machine, MarkId, Program, Stmt, walk};
use pws_runtime::schema::{Struct, Type, Value};

use super::outline::Outline;
use super::trace::first_mark;
use crate::load::Checked;

/// About how many statements and symbols all the trials together may take.
const BUDGET: usize = 4_000_000;
/// The fewest and the most trials for a field.
const TRIALS: (usize, usize) = (8, 96);

/// One field's effect on the password.
pub struct Feed {
    /// `state`, `salt` or `key`.
    pub block: &'static str,
    /// The field's path.
    pub name: String,
    /// Its link to each symbol.
    pub symbols: Vec<Link>,
}

/// How a field bears on a symbol.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    /// No other value of the field was seen to change the symbol.
    None,
    /// Some did, but only through a checksum or mixing.
    Mixed,
    /// Some did even with every `let` held still and all mixing left out.
    Stored,
}

/// The password for some data, and what each field does to it.
pub fn feeds(checked: &Checked, data: &Data) -> (Vec<u16>, Vec<Feed>) {
    let scheme = &checked.scheme;
    // A rule may forbid changing a field alone, but the field has its place all the same.
    let program = Program { body: unchecked(&scheme.encode.body), ..scheme.encode.clone() };
    let bare = Program { body: without_mixing(checked, &program, data), ..program.clone() };
    let encode = |data: &Data| {
        [&program, &bare].map(|one| scheme.run(one, data, &[]).expect("nothing is checked").symbols)
    };
    let [password, plain] = encode(data);
    let mut places = Vec::new();
    for (block, (ty, value)) in scheme.types().iter().zip(blocks(&mut data.clone())).enumerate() {
        collect(
            Place { block, route: Vec::new(), name: String::new(), ty: ty.clone() },
            value,
            &mut places,
        );
    }
    let mut work = 8 * password.len() + 1;
    walk(&program.body, &mut |_| work += 1);
    let trials = (BUDGET / work / places.len().max(1)).clamp(TRIALS.0, TRIALS.1);
    let mut random = fastrand::Rng::with_seed(0);
    let feed = |place: Place| {
        let (mut changed, mut symbols) = (data.clone(), vec![Link::None; password.len()]);
        for _ in 0..trials {
            *place.find(&mut changed) = draw(&place.ty, &mut random);
            let [new, new_plain] = encode(&changed);
            for at in (0..new.len().min(password.len())).filter(|&at| new[at] != password[at]) {
                let link =
                    if new_plain.get(at) == plain.get(at) { Link::Mixed } else { Link::Stored };
                symbols[at] = symbols[at].max(link);
            }
        }
        Feed { block: ["state", "salt", "key"][place.block], name: place.name, symbols }
    };
    let feeds = places.into_iter().map(feed).collect();
    (password, feeds)
}

fn blocks(data: &mut Data) -> [&mut Value; 3] {
    [&mut data.state, &mut data.salt, &mut data.key]
}

/// A field, perhaps inside structs and variants.
struct Place {
    block: usize,
    route: Vec<usize>,
    name: String,
    ty: Type,
}

impl Place {
    fn find<'a>(&self, data: &'a mut Data) -> &'a mut Value {
        let block = blocks(data).into_iter().nth(self.block).expect("there are three blocks");
        self.route.iter().fold(block, |value, &at| match value {
            Value::Items(fields) | Value::Variant(_, fields) => &mut fields[at],
            _ => unreachable!("a route leads through fields"),
        })
    }
}

/// Lists the fields of structs, and of the variants that the value has, one by one.
fn collect(place: Place, value: &Value, places: &mut Vec<Place>) {
    let inner = |record: &Struct, values: &[Value], prefix: &str, places: &mut Vec<Place>| {
        for (at, (field, value)) in record.fields.iter().zip(values).enumerate() {
            let name = format!("{prefix}.{}", field.name).trim_start_matches('.').to_owned();
            let route = [&place.route[..], &[at]].concat();
            collect(Place { block: place.block, route, name, ty: field.ty.clone() }, value, places);
        }
    };
    match (&place.ty, value) {
        (Type::Struct(record), Value::Items(values)) => inner(record, values, &place.name, places),
        (Type::Enum(choice), Value::Variant(code, values)) if !values.is_empty() => {
            for variant in choice.variants.iter().filter(|variant| variant.code == *code) {
                let prefix = format!("{}.{}", place.name, variant.name());
                inner(&variant.payload, values, &prefix, places);
            }
        }
        _ => places.push(place),
    }
}

/// Rewrites a block and every block in it, inner ones first.
fn rewrite(block: &mut Block, change: &mut impl FnMut(&mut Block)) {
    for stmt in block.iter_mut() {
        match stmt {
            Stmt::If { then, otherwise, .. } => {
                rewrite(then, change);
                rewrite(otherwise, change);
            }
            Stmt::For { body, .. } => rewrite(body, change),
            _ => {}
        }
    }
    change(block);
}

fn unchecked(block: &Block) -> Block {
    let mut block = block.clone();
    rewrite(&mut block, &mut |block| block.retain(|stmt| !matches!(stmt, Stmt::Check { .. })));
    block
}

/// The encoder in which no statement mixes, and each `let` has the value that it has for `data`.
fn without_mixing(checked: &Checked, program: &Program, data: &Data) -> Block {
    let Checked { scheme, sources } = checked;
    let outline = Outline::new(sources);
    let made = |mark: MarkId| scheme.marks[mark.0 as usize].made.iter().flat_map(|one| &one.vars);
    let mut held = HashMap::new();
    let mut hold = |mark: MarkId, machine: &Machine| {
        if outline.lets.contains(&scheme.marks[mark.0 as usize].span) {
            held.entry(mark).or_insert_with(|| {
                made(mark).map(|&var| (var, machine.read(var))).collect::<Vec<_>>()
            });
        }
    };
    let run = scheme.start(program, data, &[]).trace(&program.body, &mut hold);
    run.expect("nothing is checked");
    let mut body = program.body.clone();
    rewrite(&mut body, &mut |block| {
        for stmt in std::mem::take(block) {
            if let Stmt::Mark(mark) = stmt {
                if outline.mixers.contains(&scheme.marks[mark.0 as usize].span) {
                    // A statement's code is what stands between the one before it and its mark.
                    let start = block
                        .iter()
                        .rposition(|one| first_mark(std::slice::from_ref(one)).is_some());
                    let mut code = block.split_off(start.map_or(0, |at| at + 1));
                    let mixes = |one: &Stmt| matches!(one, Stmt::Set { var, .. } if made(mark).any(|own| own == var));
                    rewrite(&mut code, &mut |code| code.retain(|one| !mixes(one)));
                    block.append(&mut code);
                }
                for (var, cells) in held.get(&mark).into_iter().flatten() {
                    let set = |(index, &value): (u128, &u128)| Stmt::Set {
                        var: *var,
                        index: index.into(),
                        value: value.into(),
                    };
                    block.extend((0..).zip(cells).map(set));
                }
            }
            block.push(stmt);
        }
    });
    body
}

/// A random value of a type.
fn draw(ty: &Type, random: &mut fastrand::Rng) -> Value {
    let fields = |record: &Struct, random: &mut _| {
        record.fields.iter().map(|field| draw(&field.ty, random)).collect()
    };
    let number = random.u128(ty.bounds().0..=ty.bounds().1);
    match ty {
        Type::Bool | Type::Int(_) | Type::Flags(_) => Value::Number(number),
        Type::Symbol(alphabet) => {
            Value::Number(alphabet.symbols[random.usize(..alphabet.symbols.len())].0.into())
        }
        Type::Enum(choice) => {
            let variant = &choice.variants[random.usize(..choice.variants.len())];
            Value::Variant(variant.code, fields(&variant.payload, random))
        }
        Type::Struct(record) => Value::Items(fields(record, random)),
        Type::Array(element, len) => {
            Value::Items((0..*len).map(|_| draw(element, random)).collect())
        }
        Type::List { element, .. } => {
            Value::Items((0..number).map(|_| draw(element, random)).collect())
        }
        Type::Optional(content) => {
            Value::Optional((random.u8(..8) != 0).then(|| draw(content, random).into()))
        }
    }
}
