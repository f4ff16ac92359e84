//! Connects the ports of a program's routines to shared cells, so that no call copies them.

use alloc::collections::BTreeSet;
use alloc::vec;
use alloc::vec::Vec;

use super::layout::Block;
use super::{Limits, within};
use crate::bytecode::{Code, GIVE_UP, Image, LoadError, Role, Routine, ensure};
use crate::engine::{Binding, Compiled, Engine, Space, translate, verify};

/// The most stored instructions, and the most readers. These bound the cost of loading.
const INSTRUCTIONS: u64 = 1 << 21;
const READERS: u64 = 64;

/// A program's routines, ready to run.
#[derive(Debug)]
pub struct Linked {
    pub engine: Engine,
    pub homes: Homes,
    pub encode: Compiled,
    pub decode: Compiled,
    pub choose: Compiled,
    /// `choose` for the first attempt when no field is given: without a seed, and with one.
    pub choose_first: [Compiled; 2],
    /// Each with its least and greatest number of bytes.
    pub readers: Vec<(usize, usize, Compiled)>,
    pub printer: Option<Compiled>,
    /// How many salts can be tried within the limit of steps.
    pub affordable: u32,
    /// The most bytes in a printed password.
    pub capacity: usize,
}

/// The first cell of each port that is no leaf.
#[derive(Clone, Copy, Debug)]
pub struct Homes {
    pub symbols: usize,
    pub given: usize,
    /// What readers take.
    pub text: usize,
    /// What the printer gives, and how many words that is.
    pub printed: (usize, usize),
    pub length: usize,
    pub text_length: usize,
    pub warnings: usize,
    pub alias: usize,
    pub shunned: usize,
    pub seeded: usize,
    pub seed: usize,
    pub attempt: usize,
}

/// How a routine will be called.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    General,
    Reader,
    FirstSalt { seeded: bool },
}

impl Purpose {
    /// The value that an input always has.
    fn input(self, role: Role) -> Option<u64> {
        match (self, role) {
            (Purpose::FirstSalt { .. }, Role::Given(_) | Role::Attempt) => Some(0),
            (Purpose::FirstSalt { seeded }, Role::Seeded) => Some(seeded.into()),
            (Purpose::FirstSalt { seeded: false }, Role::Seed) => Some(0),
            _ => None,
        }
    }
}

struct Linker<'a> {
    image: &'a Image,
    code: &'a Code,
    limits: Limits,
    blocks: &'a [Block; 3],
    homes: Homes,
    /// The cells at [`Homes::text`].
    text_len: usize,
    space: Space,
}

/// Checks and translates all routines.
pub fn link(image: &Image, code: &Code, limits: Limits) -> Result<([Block; 3], Linked), LoadError> {
    let readers = || code.readers.iter().map(|reader| &reader.1);
    let routines = [&code.encode, &code.decode, &code.choose].into_iter().chain(&code.printer);
    let instructions = routines.chain(readers()).map(|routine| routine.code.len() as u64).sum();
    within(instructions, INSTRUCTIONS, "instructions")?;
    within(code.readers.len() as u64, READERS, "readers")?;
    let capacity = capacity(image);
    limits.check(capacity, 0)?;

    let mut space = Space::new(&code.tables);
    let schema = &image.schema;
    let blocks = [("state", &schema.state), ("salt", &schema.salt), ("key", &schema.key)]
        .map(|(name, record)| Block::new(name, record, &mut space));
    let longest = code.readers.iter().map(|reader| reader.0.1 as usize);
    let text_len = readers().map(text_cells).chain(longest).max().unwrap_or(0);
    let words = code.printer.as_ref().map_or(0, text_cells);
    let mut reserve = |count: usize| space.reserve(count as u64) as usize;
    let homes = Homes {
        symbols: reserve(image.length.1 as usize),
        given: reserve(schema.salt.fields.len()),
        text: reserve(text_len),
        printed: (reserve(words), words),
        length: reserve(1),
        text_length: reserve(1),
        warnings: reserve(1),
        alias: reserve(1),
        shunned: reserve(1),
        seeded: reserve(1),
        seed: reserve(1),
        attempt: reserve(1),
    };
    limits.check(space.cells, 0)?;

    let mut linker = Linker { image, code, limits, blocks: &blocks, homes, text_len, space };
    let (encode, mut encoding) = linker.routine(&code.encode, Purpose::General)?;
    let (decode, mut decoding) = linker.routine(&code.decode, Purpose::General)?;
    let (choose, choosing) = linker.routine(&code.choose, Purpose::General)?;
    let mut first = |seeded| linker.routine(&code.choose, Purpose::FirstSalt { seeded });
    let choose_first = [first(false)?.0, first(true)?.0];
    let (mut readers, mut printer) = (Vec::new(), None);
    for ((min, max), routine) in &code.readers {
        let (reader, steps) = linker.routine(routine, Purpose::Reader)?;
        decoding = decoding.saturating_add(steps);
        readers.push((*min as usize, *max as usize, reader));
    }
    if let Some(routine) = &code.printer {
        let (compiled, steps) = linker.routine(routine, Purpose::General)?;
        (printer, encoding) = (Some(compiled), encoding.max(steps));
    }
    // The host's part of an attempt costs a little too, and the best attempt is run again.
    let attempt = encoding.saturating_add(choosing).saturating_add(16);
    limits.check(0, decoding.max(attempt.saturating_mul(2)))?;
    // Checking the examples is one call, which decodes each twice and encodes it once.
    let example = decoding.saturating_mul(2).saturating_add(encoding).saturating_add(capacity);
    limits.check(0, example.saturating_mul(image.examples.len() as u64))?;
    let affordable = u32::try_from(limits.steps / attempt - 1).unwrap_or(u32::MAX);
    let (engine, capacity) = (linker.space.into(), capacity as usize);
    Ok((
        blocks,
        Linked {
            engine,
            homes,
            encode,
            decode,
            choose,
            choose_first,
            readers,
            printer,
            affordable,
            capacity,
        },
    ))
}

/// A bound on the bytes that the general printer writes.
fn capacity(image: &Image) -> u64 {
    let Some(text) = &image.text else { return 2 * u64::from(image.length.1) };
    let lengths = text.starts.windows(2).map(|pair| pair[1].saturating_sub(pair[0]));
    // A symbol is at most a gap, a row and a column.
    u64::from(lengths.max().unwrap_or(0)) * (3 * u64::from(image.length.1) + 2)
}

/// The size of a routine's port for text.
fn text_cells(routine: &Routine) -> usize {
    let ports = routine.inputs.iter().chain(&routine.outputs);
    let variables = ports.filter(|port| port.role == Role::Text).flat_map(|port| &port.variables);
    let found = variables.filter_map(|&variable| routine.variables.get(variable as usize));
    found.map(|variable| variable.len as usize).max().unwrap_or(0)
}

impl Linker<'_> {
    /// A routine, and the most steps that it takes.
    fn routine(
        &mut self,
        routine: &Routine,
        purpose: Purpose,
    ) -> Result<(Compiled, u64), LoadError> {
        let reader = purpose == Purpose::Reader;
        let sites = self.image.sites.len();
        let is_site = |site| (site as usize) < sites || (reader && site == GIVE_UP);
        let outline = verify(routine, self.code.tables.len(), is_site)?;

        // An output is always at home. An input is read there unless the routine would spoil it.
        let mut cells = vec![None; routine.variables.len()];
        let mut produced = BTreeSet::new();
        for port in &routine.outputs {
            ensure(!matches!(port.role, Role::Key(_)), "a routine changes the key")?;
            ensure(produced.insert(port.role), "an output is listed twice")?;
            for (word, &variable) in port.variables.iter().enumerate() {
                let home = self.home(routine, port.role, word, variable, reader)?;
                let before = cells[variable as usize].replace(home);
                ensure(before.is_none(), "a variable is in two outputs")?;
            }
        }
        let mut known = Vec::new();
        let outputs: Vec<_> = cells.iter().map(Option::is_some).collect();
        let (mut copies, mut consumed, mut steps) = (Vec::new(), BTreeSet::new(), outline.steps);
        for port in &routine.inputs {
            for (word, &variable) in port.variables.iter().enumerate() {
                let home = self.home(routine, port.role, word, variable, reader)?;
                ensure(consumed.insert(variable), "a variable is in two inputs")?;
                let at = variable as usize;
                let spoilt = outline.uses[at].writes.count > 0 || produced.contains(&port.role);
                if cells[at].is_none() && !spoilt {
                    cells[at] = Some(home);
                    known.extend(purpose.input(port.role).map(|number| (variable, number)));
                } else if cells[at] != Some(home)
                    && (outputs[at] || outline.uses[at].reads.count > 0)
                {
                    copies.push((variable, home));
                    steps = steps.saturating_add(routine.variables[at].len.into());
                }
            }
        }
        let used = |at: usize| outline.uses[at].writes.count + outline.uses[at].reads.count > 0;
        let cells =
            routine.variables.iter().zip(cells).enumerate().map(|(at, (variable, cell))| {
                cell.unwrap_or_else(|| {
                    self.space.reserve(if used(at) { variable.len.into() } else { 0 })
                })
            });
        let binding = Binding { cells: cells.collect(), outputs, copies, known };
        self.limits.check(self.space.cells, steps)?;
        let compiled = translate(routine, &outline, &binding, &mut self.space);
        self.limits.check(self.space.cells, 0)?;
        Ok((compiled, steps))
    }

    /// The first cell of one word of a port, which the variable has to fit.
    fn home(
        &self,
        routine: &Routine,
        role: Role,
        word: usize,
        variable: u32,
        reader: bool,
    ) -> Result<u32, LoadError> {
        let homes = &self.homes;
        let leaf = |block: usize, leaf: u32| {
            let leaf = self.blocks[block].leaves.get(leaf as usize)?;
            (word <= leaf.is_wide().into()).then(|| (leaf.cell + word * leaf.len, leaf.len))
        };
        let home = match role {
            Role::State(at) => leaf(0, at),
            Role::Salt(at) => leaf(1, at),
            Role::Key(at) => leaf(2, at),
            _ if word > 0 => None,
            Role::Symbols => Some((homes.symbols, self.image.length.1 as usize)),
            Role::Text if reader => Some((homes.text, self.text_len)),
            Role::Text => Some(homes.printed),
            Role::Given(field) => ((field as usize) < self.image.schema.salt.fields.len())
                .then(|| (homes.given + field as usize, 1)),
            Role::Length => Some((homes.length, 1)),
            Role::TextLength => Some((homes.text_length, 1)),
            Role::Warnings => Some((homes.warnings, 1)),
            Role::Alias => Some((homes.alias, 1)),
            Role::Shunned => Some((homes.shunned, 1)),
            Role::Seeded => Some((homes.seeded, 1)),
            Role::Seed => Some((homes.seed, 1)),
            Role::Attempt => Some((homes.attempt, 1)),
        };
        match (home, routine.variables.get(variable as usize)) {
            (Some((cell, room)), Some(variable)) if variable.len as usize <= room => {
                Ok(cell as u32)
            }
            _ => Err(LoadError::Invalid("a port does not fit the scheme's data")),
        }
    }
}
