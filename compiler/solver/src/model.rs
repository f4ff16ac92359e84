//! A scheme's two programs as terms.

use std::sync::LazyLock;

use num_bigint::BigUint;
use pws_compiler::Scheme;
use pws_compiler::ir::{Op, Role, Table};
use pws_runtime::schema::{Alphabet, Shared, Struct, Type, Value};

use crate::symbolic::{Problem, Run, Term, Terms, unroll};
use crate::{Budget, Count, Exhausted, engine};

/// The cells of a value, leaf by leaf.
pub type Cells = Vec<Vec<Term>>;

/// The alphabet of a position. A save block's symbols are its bytes, spelled in hexadecimal.
pub fn alphabet(scheme: &Scheme, position: usize) -> &Shared<Alphabet> {
    static BYTES: LazyLock<Shared<Alphabet>> = LazyLock::new(|| {
        let symbols = (0..256).map(|byte| (byte, format!("{byte:02x}"))).collect();
        Shared::new(Alphabet { name: String::new(), bits: 8, symbols })
    });
    scheme.text.as_ref().map_or_else(|| &*BYTES, |text| text.alphabet(position))
}

/// How many positions pass before the alphabets repeat.
pub fn period(scheme: &Scheme) -> usize {
    scheme.text.as_ref().map_or(1, |text| text.alphabets.len())
}

/// Whether a scheme's passwords are dots on a grid.
pub fn is_grid(scheme: &Scheme) -> bool {
    scheme.text.as_ref().is_some_and(|text| text.grid.is_some())
}

/// Whether a scheme can accept a password that it never prints.
pub fn has_aliases(scheme: &Scheme) -> bool {
    scheme.decode.output(Role::Alias).is_some()
}

/// Every length that a password can have.
pub fn lengths(scheme: &Scheme) -> std::ops::RangeInclusive<usize> {
    scheme.length.0 as usize..=scheme.length.1 as usize
}

/// Symbol numbers, from the engine's outputs.
pub fn symbols(outputs: &[u128]) -> Vec<u16> {
    outputs.iter().map(|&symbol| symbol as u16).collect()
}

/// A state, salt or key that may be any value of its type.
pub struct Open {
    pub ty: Type,
    pub cells: Cells,
    fields: Vec<Part>,
}

/// What belongs to one field of an [`Open`].
#[derive(Default)]
struct Part {
    inputs: Vec<Term>,
    /// That dead cells hold their lowest values, so that each value has one set of cells.
    pins: Vec<Term>,
}

/// Whether two sets of cells for one value count as one solution or as two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dead {
    Pinned,
    Free,
}

impl Open {
    pub fn new(terms: &mut Terms, record: &Shared<Struct>, dead: Dead) -> Result<Open, Exhausted> {
        let ty = Type::Struct(record.clone());
        let leaves = ty.leaves();
        if leaves.iter().map(|leaf| leaf.len as usize).sum::<usize>() > Terms::LIMIT / 4 {
            return Err(Exhausted);
        }
        let cells = leaves.iter().map(|leaf| vec![Term::FALSE; leaf.len as usize]).collect();
        let domains = leaves.iter().map(|leaf| Domain::of(&leaf.ty)).collect();
        let mut opener = Opener { terms, dead, domains, cells, part: Part::default() };
        let mut leaf = 0;
        let open = |field: &pws_runtime::schema::Field| {
            leaf = opener.value(&field.ty, leaf, 0, Term::TRUE);
            std::mem::take(&mut opener.part)
        };
        let fields = record.fields.iter().map(open).collect();
        Ok(Open { ty, cells: opener.cells, fields })
    }

    pub fn inputs(&self) -> impl Iterator<Item = Term> {
        self.fields.iter().flat_map(|part| part.inputs.iter().copied())
    }

    pub fn pins(&self) -> impl Iterator<Item = Term> {
        self.fields.iter().flat_map(|part| part.pins.iter().copied())
    }

    /// Takes the value that [`Open::cells`], end to end, had in a solution.
    pub fn take(&self, outputs: &mut impl Iterator<Item = u128>) -> Value {
        let leaves = self.cells.iter().map(|leaf| outputs.by_ref().take(leaf.len()).collect());
        Value::read(&self.ty, &leaves.collect::<Vec<Vec<u128>>>(), 0, 0)
    }
}

/// The numbers that a cell may hold.
pub enum Domain {
    Between(u128, u128),
    Among(Table),
}

impl Domain {
    pub fn of(ty: &Type) -> Domain {
        match ty.sparse_codes() {
            Some(codes) => Domain::Among(Table::new(codes.into_iter().map(u128::from).collect())),
            None => Domain::Between(ty.bounds().0, ty.bounds().1),
        }
    }

    /// A new input, and the cell that it chooses.
    pub fn open(&self, terms: &mut Terms) -> (Term, Term) {
        match self {
            Domain::Between(low, high) => [terms.input(*low, *high); 2].into(),
            Domain::Among(codes) => {
                let input = terms.input(0, codes.entries().len() as u128 - 1);
                (input, terms.lookup(codes, input))
            }
        }
    }
}

/// Makes inputs in the order of a value's elements, which keeps those of one slot together.
struct Opener<'a> {
    terms: &'a mut Terms,
    dead: Dead,
    domains: Vec<Domain>,
    cells: Cells,
    part: Part,
}

impl Opener<'_> {
    fn cell(&mut self, leaf: usize, index: usize, live: Term) -> Term {
        let (input, cell) = self.domains[leaf].open(self.terms);
        self.part.inputs.push(input);
        if live != Term::TRUE {
            let lowest = self.terms.is(input, self.terms[input].low);
            self.part.pins.push(self.terms.or(live, lowest));
        }
        self.cells[leaf][index] = cell;
        cell
    }

    /// When the content of a live value is live, which matters only for pins.
    fn within(&mut self, live: Term, test: impl FnOnce(&mut Terms) -> Term) -> Term {
        let test = if self.dead == Dead::Pinned { test(self.terms) } else { Term::TRUE };
        self.terms.and(live, test)
    }

    /// Opens the value whose leaves start at `leaf`, and returns the leaf after its last.
    fn value(&mut self, ty: &Type, leaf: usize, index: usize, live: Term) -> usize {
        match ty {
            Type::Struct(record) => self.record(record, leaf, index, live),
            Type::Enum(choice) => {
                let code = self.cell(leaf, index, live);
                let loaded =
                    choice.variants.iter().filter(|variant| !variant.payload.fields.is_empty());
                loaded.fold(leaf + 1, |leaf, variant| {
                    let live = self.within(live, |terms| terms.is(code, variant.code.into()));
                    self.record(&variant.payload, leaf, index, live)
                })
            }
            Type::Optional(content) => {
                let present = self.cell(leaf, index, live);
                let live = self.within(live, |_| present);
                self.value(content, leaf + 1, index, live)
            }
            Type::Array(element, room) | Type::List { element, max: room, .. } => {
                let length = matches!(ty, Type::List { .. }).then(|| self.cell(leaf, index, live));
                let first = leaf + usize::from(length.is_some());
                for at in 0..*room {
                    let held = |terms: &mut Terms| {
                        length.map_or(Term::TRUE, |length| terms.exceeds(length, at.into()))
                    };
                    let live = self.within(live, held);
                    self.value(element, first, index * *room as usize + at as usize, live);
                }
                leaf + ty.leaf_count()
            }
            _ => {
                self.cell(leaf, index, live);
                leaf + 1
            }
        }
    }

    fn record(&mut self, record: &Struct, leaf: usize, index: usize, live: Term) -> usize {
        record.fields.iter().fold(leaf, |leaf, field| self.value(&field.ty, leaf, index, live))
    }
}

/// How many values a type has.
fn cardinality(ty: &Type) -> BigUint {
    let product =
        |record: &Struct| record.fields.iter().map(|field| cardinality(&field.ty)).product();
    match ty {
        Type::Struct(record) => product(record),
        Type::Enum(choice) => choice.variants.iter().map(|variant| product(&variant.payload)).sum(),
        Type::Symbol(alphabet) => alphabet.symbols.len().into(),
        Type::Optional(content) => cardinality(content) + 1u8,
        Type::Array(element, len) => cardinality(element).pow(*len),
        Type::List { element, min, max, .. } => match cardinality(element) {
            each if each.bits() == 1 => (max - min + 1).into(),
            each => (each.pow(max + 1) - each.pow(*min)) / (each - 1u8),
        },
        _ => BigUint::from(ty.bounds().1 - ty.bounds().0) + 1u8,
    }
}

/// Counts the values of some blocks, whose dead cells are pinned, that meet the conditions. A
/// field that no condition reads is counted from its type.
pub fn count_values(
    terms: &Terms,
    blocks: &[&Open],
    conditions: &[Term],
    budget: &mut Budget,
) -> Count {
    let read = terms.support(conditions);
    let (mut inputs, mut conditions, mut free) = (Vec::new(), conditions.to_vec(), Count::from(1));
    for block in blocks {
        let Type::Struct(record) = &block.ty else { continue };
        for (field, part) in record.fields.iter().zip(&block.fields) {
            if part.inputs.iter().any(|input| read.binary_search(input).is_ok()) {
                inputs.extend(&part.inputs);
                conditions.extend(&part.pins);
            } else {
                free = free * Count::Proved(cardinality(&field.ty));
            }
        }
    }
    free * engine::count(&[terms.problem(&inputs, &conditions, &[])], budget)
}

/// The cells of a known value.
pub fn constants(terms: &mut Terms, ty: &Type, value: &Value) -> Cells {
    let leaf = |leaf: Vec<u128>| leaf.into_iter().map(|cell| terms.constant(cell)).collect();
    value.to_cells(ty).into_iter().map(leaf).collect()
}

/// The cells of a known key.
pub fn key(terms: &mut Terms, scheme: &Scheme, key: &Value) -> Cells {
    constants(terms, &Type::Struct(scheme.key.clone()), key)
}

/// Runs the encoder on a state, a salt and a key. Its symbols are worked out only if `printing`.
pub fn encode(
    terms: &mut Terms,
    scheme: &Scheme,
    data: [&Cells; 3],
    printing: bool,
) -> Result<Run, Exhausted> {
    let input = |_: &mut Terms, role| match role {
        Role::State(leaf) => data[0][leaf].clone(),
        Role::Salt(leaf) => data[1][leaf].clone(),
        Role::Key(leaf) => data[2][leaf].clone(),
        _ => Vec::new(),
    };
    unroll(terms, &scheme.encode, input, |role| {
        printing && matches!(role, Role::Symbols | Role::Length)
    })
}

/// Runs the decoder. Its state is worked out only if `loading`.
pub fn decode(
    terms: &mut Terms,
    scheme: &Scheme,
    symbols: &[Term],
    key: &Cells,
    loading: bool,
) -> Result<Run, Exhausted> {
    let input = |terms: &mut Terms, role| match role {
        Role::Symbols => symbols.to_vec(),
        Role::Length => vec![terms.constant(symbols.len() as u128)],
        Role::Key(leaf) => key[leaf].clone(),
        _ => Vec::new(),
    };
    let wanted = |role| role == Role::Alias || loading && matches!(role, Role::State(_));
    unroll(terms, &scheme.decode, input, wanted)
}

/// Which passwords count as valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Valid {
    /// Those that decode to a state, aliases included.
    Accepted,
    /// Those that encoding gives.
    Printed,
}

/// The conditions under which some symbols are a valid password.
pub fn validity(
    terms: &mut Terms,
    scheme: &Scheme,
    symbols: &[Term],
    key: &Cells,
    valid: Valid,
) -> Result<Vec<Term>, Exhausted> {
    let run = decode(terms, scheme, symbols, key, false)?;
    let alias = run.output(Role::Alias).iter().filter(|_| valid == Valid::Printed);
    Ok(run.passes().chain(alias.map(|&alias| terms.not(alias))).collect())
}

/// The symbols of a pattern, with a new input for each blank.
pub fn fill(terms: &mut Terms, scheme: &Scheme, pattern: &[Option<u16>]) -> Vec<Term> {
    let domain = |position| Domain::of(&Type::Symbol(alphabet(scheme, position).clone()));
    let domains: Vec<Domain> = (0..period(scheme)).map(domain).collect();
    let symbol = |(given, domain): (&Option<u16>, &Domain)| match *given {
        Some(symbol) => terms.constant(symbol.into()),
        None => domain.open(terms).1,
    };
    pattern.iter().zip(domains.iter().cycle()).map(symbol).collect()
}

/// Every state and salt that encodes, with its password. By the law, each printed password
/// comes once.
pub struct Printing {
    pub terms: Terms,
    inputs: Vec<Term>,
    conditions: Vec<Term>,
    /// With room for the longest password.
    pub symbols: Vec<Term>,
    pub length: Term,
}

impl Printing {
    pub fn new(scheme: &Scheme, given: &Value) -> Result<Printing, Exhausted> {
        let mut terms = Terms::new();
        let state = Open::new(&mut terms, &scheme.state, Dead::Pinned)?;
        let salt = Open::new(&mut terms, &scheme.salt, Dead::Pinned)?;
        let key = key(&mut terms, scheme, given);
        let run = encode(&mut terms, scheme, [&state.cells, &salt.cells, &key], true)?;
        let longest = terms.constant(scheme.length.1.into());
        Ok(Printing {
            inputs: state.inputs().chain(salt.inputs()).collect(),
            conditions: state.pins().chain(salt.pins()).chain(run.passes()).collect(),
            symbols: run.output(Role::Symbols).to_vec(),
            length: run.output(Role::Length).first().copied().unwrap_or(longest),
            terms,
        })
    }

    /// Keeps only the passwords in which a term has this value.
    pub fn require(&mut self, term: Term, value: u128) {
        self.conditions.push(self.terms.with(Op::Eq, term, value));
    }

    pub fn problem(&self, outputs: &[Term]) -> Problem {
        self.terms.problem(&self.inputs, &self.conditions, outputs)
    }
}
