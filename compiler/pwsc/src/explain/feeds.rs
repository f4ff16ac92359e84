//! Which field feeds which symbol, found by changing one field at a time.

use pws_compiler::ir::{Block, Program, Stmt, walk};
use pws_compiler::{Data, Scheme};
use pws_runtime::schema::{Struct, Type, Value};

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
    /// For each symbol, whether some other value of the field changed it.
    pub symbols: Vec<bool>,
}

/// The password for some data, and what each field does to it.
pub fn feeds(scheme: &Scheme, data: &Data) -> (Vec<u16>, Vec<Feed>) {
    // A rule may forbid changing a field alone, but the field has its place all the same.
    let program = Program { body: unchecked(&scheme.encode.body), ..scheme.encode.clone() };
    let encode = |data: &Data| scheme.run(&program, data, &[]).expect("nothing is checked").symbols;
    let password = encode(data);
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
        let (mut changed, mut symbols) = (data.clone(), vec![false; password.len()]);
        for _ in 0..trials {
            *place.find(&mut changed) = draw(&place.ty, &mut random);
            for ((fed, old), new) in symbols.iter_mut().zip(&password).zip(encode(&changed)) {
                *fed |= *old != new;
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

fn unchecked(block: &[Stmt]) -> Block {
    let keep = |stmt: &Stmt| {
        let mut stmt = stmt.clone();
        match &mut stmt {
            Stmt::Check { .. } | Stmt::Mark(_) => return None,
            Stmt::If { then, otherwise, .. } => {
                (*then, *otherwise) = (unchecked(then), unchecked(otherwise));
            }
            Stmt::For { body, .. } => *body = unchecked(body),
            Stmt::Set { .. } => {}
        }
        Some(stmt)
    };
    block.iter().filter_map(keep).collect()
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
