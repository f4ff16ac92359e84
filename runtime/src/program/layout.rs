//! Where the state, the salt and the key are in a machine's memory, and what they may hold.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use super::Limits;
use crate::SiteKind;
use crate::bytecode::{Image, LoadError, Site, ensure};
use crate::engine::Space;
use crate::schema::{Struct, Type};

/// The state, the salt or the key.
#[derive(Debug)]
pub struct Block {
    pub leaves: Vec<Leaf>,
    /// For each field, what is reported when it is outside its type.
    pub sites: Vec<Site>,
    /// What is reported when a cell that does not exist was written.
    pub stray: Site,
}

/// The cells of one [`schema::Leaf`](crate::schema::Leaf).
#[derive(Debug)]
pub struct Leaf {
    /// The first cell. In a wide leaf, all the high words follow all the low ones.
    pub cell: usize,
    pub len: usize,
    pub min: u128,
    pub max: u128,
    /// The numbers that it may hold, in rising order, unless that is all from `min` to `max`.
    pub codes: Option<Vec<u32>>,
    /// The least and the count of some numbers that it admits, all of one word. It is empty
    /// for a wide leaf.
    plain: (u64, u64),
    /// Which field of the block it is part of.
    pub field: usize,
    /// When a cell is live, unless all always are.
    pub guard: Option<Guard>,
}

/// An earlier leaf, one cell of which says whether a run of cells is live.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub leaf: usize,
    pub condition: Condition,
}

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    /// The cell is this code, or this presence.
    Is(u32),
    /// The cell is the length of a list with this much room, and covers the element.
    Covers(u32),
}

impl Leaf {
    #[inline]
    pub fn is_wide(&self) -> bool {
        self.max > u64::MAX.into()
    }

    /// Whether a live cell may hold this number.
    pub fn admits(&self, number: u128) -> bool {
        let is_code = |codes: &Vec<u32>| codes.binary_search(&(number as u32)).is_ok();
        (self.min..=self.max).contains(&number) && self.codes.as_ref().is_none_or(is_code)
    }

    /// A quick test that implies [`Leaf::admits`], and that the leaf is not wide.
    #[inline]
    pub fn surely_admits(&self, number: u128) -> bool {
        u64::try_from(number).is_ok_and(|number| number.wrapping_sub(self.plain.0) < self.plain.1)
    }

    #[inline]
    pub fn get(&self, cells: &[u64], index: usize) -> u128 {
        let high = if self.is_wide() { cells[self.cell + self.len + index] } else { 0 };
        u128::from(cells[self.cell + index]) | u128::from(high) << 64
    }

    #[inline]
    pub fn set(&self, cells: &mut [u64], index: usize, number: u128) {
        cells[self.cell + index] = number as u64;
        if self.is_wide() {
            cells[self.cell + self.len + index] = (number >> 64) as u64;
        }
    }
}

impl Block {
    /// Lays out a block whose size [`check_schema`] has allowed.
    pub fn new(name: &str, record: &Struct, space: &mut Space) -> Block {
        let site = |subject: &str, message| Site {
            kind: SiteKind::Range,
            subject: subject.into(),
            message,
            salted: false,
        };
        let stray = site("", format!("the {name} has no such cell"));
        let mut block = Block { leaves: Vec::new(), sites: Vec::new(), stray };
        for field in &record.fields {
            block.add(&field.ty, 1, None, space);
            block.sites.push(site(&field.name, outside(&field.name, &field.ty)));
        }
        block
    }

    fn add(&mut self, ty: &Type, len: usize, guard: Option<Guard>, space: &mut Space) {
        let leaf = self.leaves.len();
        if !matches!(ty, Type::Struct(_) | Type::Array(..)) {
            let ((min, max), codes, field) = (ty.bounds(), ty.sparse_codes(), self.sites.len());
            let count = match &codes {
                _ if max > u64::MAX.into() => 0,
                Some(codes) => {
                    (min..).zip(codes).take_while(|(n, c)| *n == (**c).into()).count() as u64
                }
                None => ((max - min) as u64).saturating_add(1),
            };
            let plain = (min as u64, count);
            let mut own = Leaf { cell: 0, len, min, max, codes, plain, field, guard };
            own.cell = space.reserve((len as u64) << u32::from(own.is_wide())) as usize;
            self.leaves.push(own);
        }
        let under = |condition| Some(Guard { leaf, condition });
        match ty {
            Type::Struct(record) => {
                record.fields.iter().for_each(|field| self.add(&field.ty, len, guard, space));
            }
            Type::Enum(choice) => {
                for variant in &choice.variants {
                    for field in &variant.payload.fields {
                        self.add(&field.ty, len, under(Condition::Is(variant.code)), space);
                    }
                }
            }
            Type::Array(element, room) => self.add(element, len * *room as usize, guard, space),
            Type::List { element, max, .. } => {
                self.add(element, len * *max as usize, under(Condition::Covers(*max)), space);
            }
            Type::Optional(content) => self.add(content, len, under(Condition::Is(1)), space),
            _ => {}
        }
    }

    /// Whether a cell is part of the value.
    pub fn is_live(&self, cells: &[u64], leaf: &Leaf, index: usize) -> bool {
        let Some(guard) = leaf.guard else { return true };
        let outer = &self.leaves[guard.leaf];
        let run = leaf.len / outer.len;
        let number = outer.get(cells, index / run);
        let holds = match guard.condition {
            Condition::Is(code) => number == code.into(),
            Condition::Covers(room) => ((index % run / (run / room as usize)) as u128) < number,
        };
        holds && self.is_live(cells, outer, index / run)
    }
}

/// The message for a field whose value is not of its type.
pub fn outside(name: &str, ty: &Type) -> String {
    /// Stops once it is long, because many fields may share a type with an enormous name.
    struct Brief(String);

    impl Write for Brief {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let room = text.floor_char_boundary(200 - self.0.len());
            self.0.push_str(&text[..room]);
            if room < text.len() { Err(fmt::Error) } else { Ok(()) }
        }
    }

    let mut brief = Brief(String::new());
    let more = if write!(brief, "{ty}").is_ok() { "" } else { "..." };
    format!("`{name}` is outside its type, {}{more}", brief.0)
}

/// Checks that values of a file's types are within the limits, and that its values are of them.
pub fn check_schema(image: &Image, limits: Limits) -> Result<(), LoadError> {
    let types = image.schema.types();
    let mut size = Size { limits, values: 0, steps: 0, parts: 0 };
    types.iter().try_for_each(|ty| size.add(ty, 1, 1))?;
    limits.check(0, size.steps.saturating_mul(image.examples.len() as u64))?;
    ensure(types.iter().all(defaults_fit), "a default is outside its type")?;
    let [state, salt, key] = &types;
    let fit = image.examples.iter().all(|example| {
        example.state.is_of(state) && example.salt.is_of(salt) && example.key.is_of(key)
    });
    ensure(fit, "an example is outside its type")
}

/// What it takes to hold and walk values. A file shares its types, so this can be far more than
/// its size suggests.
struct Size {
    limits: Limits,
    values: u64,
    steps: u64,
    /// A rough cost of the layout: the types and their codes, wherever they are used.
    parts: u64,
}

impl Size {
    fn add(&mut self, ty: &Type, count: u64, depth: u64) -> Result<(), LoadError> {
        // Finding an enum's variant is linear, and each level counts the leaves below it.
        let (search, codes) = match ty {
            Type::Enum(choice) => (choice.variants.len(), choice.variants.len()),
            Type::Symbol(alphabet) => (0, alphabet.symbols.len()),
            _ => (0, 0),
        };
        self.values = self.values.saturating_add(count.max(1));
        self.steps = self.steps.saturating_add(count.max(1).saturating_mul(depth + search as u64));
        self.parts += 64 + codes as u64;
        // A `Value` is four cells in size, so a state as a tree takes at most twice the limit.
        self.limits.check(self.values.saturating_mul(2).max(self.parts / 2), self.steps)?;
        let mut fields = |record: &Struct| {
            record.fields.iter().try_for_each(|field| self.add(&field.ty, count, depth + 1))
        };
        match ty {
            Type::Struct(record) => fields(record),
            Type::Enum(choice) => choice.variants.iter().try_for_each(|v| fields(&v.payload)),
            Type::Array(element, room) | Type::List { element, max: room, .. } => {
                self.add(element, count.max(1).saturating_mul((*room).into()), depth + 1)
            }
            Type::Optional(content) => self.add(content, count, depth + 1),
            _ => Ok(()),
        }
    }
}

fn defaults_fit(ty: &Type) -> bool {
    let fields = |record: &Struct| {
        record.fields.iter().all(|field| {
            field.default.as_ref().is_none_or(|value| value.is_of(&field.ty))
                && defaults_fit(&field.ty)
        })
    };
    match ty {
        Type::Struct(record) => fields(record),
        Type::Enum(choice) => choice.variants.iter().all(|variant| fields(&variant.payload)),
        Type::Array(inner, _) | Type::List { element: inner, .. } | Type::Optional(inner) => {
            defaults_fit(inner)
        }
        _ => true,
    }
}
