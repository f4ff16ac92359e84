//! Functions from JSON values to a program's inputs (`put…`), and back from its outputs (`get…`).
//!
//! They are written out for the scheme's own types, because an engine is several times quicker
//! with literal property names than with a walk over a description.

use std::collections::HashMap;
use std::fmt;

use pws_compiler::Scheme;
use pws_compiler::text::Speller;
use pws_runtime::schema::{Enum, Int, Struct, Type, Value};
use serde_json::{Value as Json, json};

use super::literal::{is_big, key, literal, string, to_json};
use super::memory::{Bank, Memory, words};
use super::program::Lines;

/// The most fields whose names are compared in turn, which takes quadratic time, not looked up.
const MOST_COMPARED: usize = 24;

/// The functions, and the constants that they use.
pub(super) struct Values<'a> {
    memory: &'a Memory,
    /// Each constant's code and number.
    constants: HashMap<String, usize>,
    out: Lines,
    locals: usize,
}

/// Where a value lies, and what messages call it.
#[derive(Clone)]
struct Spot {
    bank: Bank,
    leaf: usize,
    /// Code for its index in each leaf; empty outside all arrays.
    index: String,
    /// How many arrays it is in.
    depth: usize,
    path: String,
}

impl Spot {
    fn new(bank: Bank, path: &str) -> Spot {
        Spot { bank, leaf: 0, index: String::new(), depth: 0, path: path.to_owned() }
    }

    fn after(&self, leaves: usize) -> Spot {
        Spot { leaf: self.leaf + leaves, ..self.clone() }
    }

    fn member(&self, leaves: usize, name: &str) -> Spot {
        Spot { path: format!("{}.{name}", self.path), ..self.after(leaves) }
    }

    /// The spot of each of a record's fields.
    fn fields(&self, record: &Struct) -> Vec<Spot> {
        let mut leaves = 0;
        let spots = record.fields.iter().map(|field| {
            let spot = self.member(leaves, &field.name);
            leaves += field.ty.leaf_count();
            spot
        });
        spots.collect()
    }

    /// The spot of the element of a sequence whose index is `i`.
    fn element(&self, ty: &Type, i: &str) -> Spot {
        let room = ty.elements().map_or(0, |elements| elements.1);
        Spot {
            index: if self.depth == 0 {
                i.into()
            } else {
                format!("({}) * {room} + {i}", self.index)
            },
            depth: self.depth + 1,
            path: format!("{}[]", self.path),
            ..self.after(matches!(ty, Type::List { .. }).into())
        }
    }
}

impl<'a> Values<'a> {
    pub(super) fn print(scheme: &Scheme, memory: &'a Memory) -> Self {
        let mut values =
            Values { memory, constants: HashMap::new(), out: Lines::default(), locals: 0 };
        for (name, record, bank) in [
            ("State", &scheme.state, Bank::State),
            ("Salt", &scheme.salt, Bank::Salt),
            ("Key", &scheme.key, Bank::Key),
        ] {
            values.out.line(format!("\nfunction put{name}(value) {{"));
            let given = bank == Bank::Salt;
            values.put_fields(record, "value", &Spot::new(bank, &name.to_lowercase()), given);
            values.out.line("}");
        }
        for (name, record, bank) in [
            ("State", &scheme.state, Bank::DecodedState),
            ("Salt", &scheme.salt, Bank::DecodedSalt),
        ] {
            values.out.line(format!("\nfunction get{name}() {{"));
            let object = values.get_fields(record, &Spot::new(bank, ""));
            values.out.line(format!("return {object};"));
            values.out.line("}");
        }
        values
    }

    /// Whether the code needs `speller.js`.
    pub(super) fn spells(&self) -> bool {
        self.constants.keys().any(|code| code.starts_with("speller("))
    }

    fn constant(&mut self, code: String) -> String {
        let next = self.constants.len();
        format!("C{}", self.constants.entry(code).or_insert(next))
    }

    fn local(&mut self, stem: char) -> String {
        self.locals += 1;
        format!("{stem}{}", self.locals)
    }

    fn address(&self, spot: &Spot, word: usize) -> String {
        let start = self.memory.place(spot.bank, spot.leaf, word);
        if spot.depth == 0 { start.to_string() } else { format!("{} + {start}", spot.index) }
    }

    fn cell(&self, spot: &Spot, word: usize) -> String {
        format!("M[{}]", self.address(spot, word))
    }

    fn store(&mut self, spot: &Spot, word: usize, value: impl fmt::Display) {
        self.out.line(format!("{} = {value};", self.cell(spot, word)));
    }

    /// The constant that maps the names of an enum, flags or an alphabet to their codes.
    fn by_name(&mut self, ty: &Type) -> String {
        let (codes, names): (Vec<u32>, Vec<&str>) = match ty {
            Type::Enum(choice) => choice.variants.iter().map(|v| (v.code, v.name())).unzip(),
            Type::Flags(set) => (0..).zip(set.flags.iter().map(|flag| flag.0.as_str())).unzip(),
            Type::Symbol(alphabet) => alphabet.symbols.iter().map(|s| (s.0, s.1.as_str())).unzip(),
            _ => unreachable!("no other type has names"),
        };
        let plain = codes.iter().copied().eq(0..codes.len() as u32);
        let codes = if plain { String::new() } else { format!(", {codes:?}") };
        self.constant(format!("byName({}{codes})", literal(&json!(names))))
    }

    fn by_code(&mut self, ty: &Type) -> String {
        let names = self.by_name(ty);
        self.constant(format!("byCode({names})"))
    }

    fn speller(&mut self, symbol: &Type) -> String {
        let Type::Symbol(alphabet) = symbol else { unreachable!("a text holds symbols") };
        let folds: Json = Speller::new(alphabet).folds().collect();
        let names = self.by_name(symbol);
        self.constant(format!("speller({names}, {})", literal(&folds)))
    }

    /// Declares a variable for each field, which holds that member of the object in `x`.
    fn members(&mut self, record: &Struct, x: &str, path: &str) -> Vec<String> {
        let locals: Vec<_> = record.fields.iter().map(|_| self.local('x')).collect();
        let names = literal(&record.fields.iter().map(|field| field.name.as_str()).collect());
        if locals.len() > MOST_COMPARED {
            let (names, all) = (self.constant(format!("byName({names})")), self.local('x'));
            self.out.line(format!("const {all} = toMembers({x}, {names}, {path});"));
            for (at, local) in locals.iter().enumerate() {
                self.out.line(format!("let {local} = {all}[{at}];"));
            }
            return locals;
        }
        if !locals.is_empty() {
            self.out.line(format!("let {};", locals.join(", ")));
        }
        // Unlike `x.name`, a loop is not misled by a field called `constructor`.
        self.out
            .line(format!("if ({x} !== undefined) for (const name in toRecord({x}, {path})) {{"));
        let mut otherwise = "";
        for (field, local) in record.fields.iter().zip(&locals) {
            let name = string(&field.name);
            self.out.line(format!("{otherwise}if (name === {name}) {local} = {x}[name];"));
            otherwise = "else ";
        }
        self.out.line(format!("{otherwise}unknownName(name, {names}, {path});"));
        self.out.line("}");
        locals
    }

    /// Stores the members of the object in the variable `x`, noting which were `given` if asked.
    fn put_fields(&mut self, record: &Struct, x: &str, spot: &Spot, given: bool) {
        let locals = self.members(record, x, &string(&spot.path));
        for (at, (field, spot)) in record.fields.iter().zip(spot.fields(record)).enumerate() {
            let x = &locals[at];
            if given {
                self.store(
                    &Spot::new(Bank::Given, "").after(at),
                    0,
                    format!("+({x} !== undefined)"),
                );
            }
            if let Some(default) = &field.default {
                self.fill(x, default, &field.ty);
            }
            self.put(&field.ty, x, &spot);
        }
    }

    /// Gives the variable `x` a value if it has none.
    fn fill(&mut self, x: &str, value: &Value, ty: &Type) {
        self.out.line(format!("if ({x} === undefined) {x} = {};", literal(&to_json(value, ty))));
    }

    /// Stores the value in the variable `x`, or the type's initial value if it has none.
    fn put(&mut self, ty: &Type, x: &str, spot: &Spot) {
        let path = string(&spot.path);
        if ty.is_scalar() || matches!(ty, Type::Enum(_) | Type::List { text: true, .. }) {
            self.fill(x, &Value::initial(ty), ty);
        }
        match ty {
            Type::Bool => self.store(spot, 0, format!("toBool({x}, {path})")),
            Type::Int(int) => self.put_int(*int, words(ty), x, spot),
            Type::Flags(_) => {
                let names = self.by_name(ty);
                for word in 0..words(ty) {
                    self.store(spot, word, format!("toFlags({x}, {names}, {word}, {path})"));
                }
            }
            Type::Symbol(_) => {
                let spell = self.speller(ty);
                self.store(spot, 0, format!("{spell}({x}, 1, 1, {path})[0]"));
            }
            Type::Enum(_) if ty.is_scalar() => {
                let names = self.by_name(ty);
                self.store(spot, 0, format!("toCode({x}, {names}, {path})"));
            }
            Type::Enum(choice) => {
                let (names, name, payload) = (self.by_name(ty), self.local('x'), self.local('x'));
                self.out.line(format!("const [{name}, {payload}] = toVariant({x}, {path});"));
                self.store(spot, 0, format!("toCode({name}, {names}, {path})"));
                for (record, spot) in variants(choice, spot) {
                    self.out.line(format!("if ({name} === {}) {{", string(&record.name)));
                    self.put_fields(record, &payload, &spot, false);
                    self.out.line("}");
                }
            }
            Type::Struct(record) => self.put_fields(record, x, spot, false),
            Type::Array(element, len) => self.put_items(ty, element, (*len, *len), x, spot),
            Type::List { element, min, max, text: false } => {
                self.put_items(ty, element, (*min, *max), x, spot);
                self.store(spot, 0, format!("{x}.length"));
            }
            Type::List { element, min, max, .. } => {
                let spell = self.speller(element);
                self.out.line(format!("{x} = {spell}({x}, {min}, {max}, {path});"));
                let cell = self.cell(&spot.element(ty, "i"), 0);
                self.out.line(format!("for (let i = 0; i < {x}.length; i++) {cell} = {x}[i];"));
                self.store(spot, 0, format!("{x}.length"));
            }
            Type::Optional(content) => {
                self.out.line(format!("if (({} = +({x} != null))) {{", self.cell(spot, 0)));
                self.put(content, x, &spot.after(1));
                self.out.line("}");
            }
        }
    }

    fn put_int(&mut self, int: Int, words: usize, x: &str, spot: &Spot) {
        let (check, n) = if is_big(int) { ("toBig", "n") } else { ("toInt", "") };
        let (min, max, path) = (int.show(int.min), int.show(int.max), string(&spot.path));
        let bias = if int.bias == 0 { String::new() } else { format!(" + {}{n}", int.bias) };
        let held = format!("{check}({x}, {min}{n}, {max}{n}, {path}){bias}");
        if words == 1 && !is_big(int) {
            return self.store(spot, 0, held);
        }
        self.out.line(format!("{x} = {held};"));
        // A store keeps the low 32 bits of a number's whole part.
        for word in 0..words {
            match is_big(int) {
                true => {
                    self.store(spot, word, format!("Number({x} >> {}n & 0xffffffffn)", 32 * word))
                }
                false => self.store(spot, word, format!("{x} / {}", 1u64 << (32 * word))),
            }
        }
    }

    fn put_items(
        &mut self,
        ty: &Type,
        element: &Type,
        (min, max): (u32, u32),
        x: &str,
        spot: &Spot,
    ) {
        let (i, item, path) = (self.local('i'), self.local('x'), string(&spot.path));
        let checked = format!("toList({x}, {min}, {max}, {path})");
        self.out.line(format!("{x} = {x} === undefined ? new Array({min}) : {checked};"));
        self.out.line(format!("for (let {i} = 0; {i} < {x}.length; {i}++) {{"));
        self.out.line(format!("let {item} = {x}[AT[{}] = {i}];", spot.depth));
        self.put(element, &item, &spot.element(ty, &i));
        self.out.line("}");
    }

    fn get_fields(&mut self, record: &Struct, spot: &Spot) -> String {
        let fields = record.fields.iter().zip(spot.fields(record));
        let members =
            fields.map(|(f, spot)| format!("{}: {}", key(&f.name), self.get(&f.ty, &spot)));
        format!("{{ {} }}", members.collect::<Vec<_>>().join(", "))
    }

    /// Writes any statements that the value needs, and gives an expression for it.
    fn get(&mut self, ty: &Type, spot: &Spot) -> String {
        match ty {
            Type::Bool => format!("{} !== 0", self.cell(spot, 0)),
            Type::Int(int) => self.get_int(*int, words(ty), spot),
            Type::Flags(_) => {
                let names = self.by_code(ty);
                (0..words(ty)).fold("[]".to_owned(), |list, word| {
                    format!("fromFlags({list}, {}, {names}, {word})", self.cell(spot, word))
                })
            }
            Type::Enum(choice) if !ty.is_scalar() => {
                let (x, names) = (self.local('x'), self.by_code(ty));
                self.out.line(format!("let {x} = {names}[{} >>> 0];", self.cell(spot, 0)));
                for (record, spot) in variants(choice, spot).filter(|v| !v.0.fields.is_empty()) {
                    self.out.line(format!("if ({x} === {}) {{", string(&record.name)));
                    let payload = self.get_fields(record, &spot);
                    self.out.line(format!("{x} = {{ {}: {payload} }};", key(&record.name)));
                    self.out.line("}");
                }
                x
            }
            Type::Enum(_) | Type::Symbol(_) => {
                format!("{}[{} >>> 0]", self.by_code(ty), self.cell(spot, 0))
            }
            Type::Struct(record) => self.get_fields(record, spot),
            Type::List { element, text: true, .. } => {
                let (names, first) = (self.by_code(element), spot.element(ty, "0"));
                format!("fromText({names}, M, {}, {})", self.address(&first, 0), self.cell(spot, 0))
            }
            Type::Array(element, len) => self.get_items(ty, element, len.to_string(), spot),
            Type::List { element, .. } => self.get_items(ty, element, self.cell(spot, 0), spot),
            Type::Optional(content) => {
                let x = self.local('x');
                self.out.line(format!("let {x} = null;"));
                self.out.line(format!("if ({}) {{", self.cell(spot, 0)));
                let content = self.get(content, &spot.after(1));
                self.out.line(format!("{x} = {content};"));
                self.out.line("}");
                x
            }
        }
    }

    fn get_int(&self, int: Int, words: usize, spot: &Spot) -> String {
        let word = |word: usize| match self.cell(spot, word) {
            cell if is_big(int) => format!("(BigInt({cell} >>> 0) << {}n)", 32 * word),
            cell if word == 1 => format!("{cell} * 4294967296"),
            cell if int.max >= 1 << 31 => format!("({cell} >>> 0)"),
            cell => cell,
        };
        let held = (0..words).map(word).collect::<Vec<_>>().join(" + ");
        match int.bias {
            0 => held,
            bias => format!("{held} - {bias}{}", if is_big(int) { "n" } else { "" }),
        }
    }

    fn get_items(&mut self, ty: &Type, element: &Type, len: String, spot: &Spot) -> String {
        let (x, i) = (self.local('x'), self.local('i'));
        self.out.line(format!("const {x} = new Array({len});"));
        self.out.line(format!("for (let {i} = 0; {i} < {x}.length; {i}++) {{"));
        let item = self.get(element, &spot.element(ty, &i));
        self.out.line(format!("{x}[{i}] = {item};"));
        self.out.line("}");
        x
    }
}

/// Each variant's payload, with its spot.
fn variants<'t>(choice: &'t Enum, spot: &Spot) -> impl Iterator<Item = (&'t Struct, Spot)> {
    choice.variants.iter().scan(1, move |leaves, variant| {
        let payload = &*variant.payload;
        let spot = spot.member(*leaves, &payload.name);
        *leaves += payload.first_leaf(payload.fields.len());
        Some((payload, spot))
    })
}

impl fmt::Display for Values<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut constants: Vec<_> = self.constants.iter().map(|(code, n)| (n, code)).collect();
        constants.sort_unstable();
        writeln!(f)?;
        constants.iter().try_for_each(|(number, code)| writeln!(f, "const C{number} = {code};"))?;
        self.out.fmt(f)
    }
}
