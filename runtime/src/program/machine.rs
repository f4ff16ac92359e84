//! The fast layer: memory that is used again for each call.

use alloc::vec;
use alloc::vec::Vec;

use super::cells::{BlockCells, Trust};
use super::{Failure, Program};
use crate::bytecode::GIVE_UP;
use crate::engine::{Compiled, Stop};
use crate::schema::Value;
use crate::text::{Symbol, print_hex, read_hex};
use crate::{DecodeError, SiteKind};

const STATE: usize = 0;
const SALT: usize = 1;
const KEY: usize = 2;

/// A state, a salt and a key, and the memory to encode and decode them. No call allocates.
///
/// Decoding replaces the state and the salt, which mean nothing if it fails. Encoding keeps the
/// state, and leaves the salt that it chose. Both keep the key.
#[derive(Clone, Debug)]
pub struct Machine<'p> {
    program: &'p Program,
    cells: Vec<u64>,
    trust: [Trust<'p>; 3],
    symbols: Vec<u16>,
    text: Vec<u8>,
}

/// Where the salt of a new password comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Salting<'a> {
    /// It is what [`Machine::salt`] holds.
    Given,
    /// Fields take their defaults, or else the lowest values with which encoding succeeds.
    Lowest,
    /// Fields take their defaults, or else are drawn from this seed.
    Seeded(u64),
    /// Some fields are what [`Machine::salt`] holds, and the others are chosen.
    Partly {
        /// Whether each field, in order, is given. Those past the end are not.
        given: &'a [bool],
        /// The seed for the others, or `None` for the lowest values.
        seed: Option<u64>,
    },
}

impl<'p> Machine<'p> {
    pub(super) fn new(program: &'p Program) -> Self {
        let mut machine = Machine {
            program,
            cells: program.linked.engine.memory(),
            trust: Default::default(),
            symbols: vec![0; program.length().1 as usize],
            text: vec![0; program.linked.capacity.max(8 * program.linked.homes.printed.1)],
        };
        machine.cells[program.linked.homes.length] = program.length().1.into();
        for (block, ty) in program.schema().types().iter().enumerate() {
            for leaf in program.blocks[block].leaves.iter().filter(|leaf| leaf.min != 0) {
                (0..leaf.len).for_each(|index| leaf.set(&mut machine.cells, index, leaf.min));
            }
            Value::initial(ty).write(ty, &mut machine.block(block), 0, 0);
        }
        machine
    }

    /// The program that it runs.
    pub fn program(&self) -> &'p Program {
        self.program
    }

    /// The cells of the state.
    #[inline]
    pub fn state(&mut self) -> BlockCells<'_, 'p> {
        self.block(STATE)
    }

    /// The cells of the salt.
    #[inline]
    pub fn salt(&mut self) -> BlockCells<'_, 'p> {
        self.block(SALT)
    }

    /// The cells of the key.
    #[inline]
    pub fn key(&mut self) -> BlockCells<'_, 'p> {
        self.block(KEY)
    }

    /// The messages of the warnings that apply, after a call that succeeded.
    pub fn warnings(&self) -> impl Iterator<Item = &'p str> + use<'p> {
        let bits = self.cells[self.program.linked.homes.warnings];
        let all = self.program.warnings().iter().enumerate();
        all.filter(move |(bit, _)| bits >> bit & 1 != 0).map(|(_, message)| message.as_str())
    }

    /// Whether the last password that was decoded is one that the scheme takes but never prints.
    pub fn alias(&self) -> bool {
        self.cells[self.program.linked.homes.alias] != 0
    }

    /// Decodes a password as people type it, or a save block in hexadecimal.
    #[inline]
    pub fn decode(&mut self, text: &str) -> Result<(), Failure<'p>> {
        self.begin_decoding()?;
        let linked = &self.program.linked;
        for (min, max, reader) in &linked.readers {
            if (*min..=*max).contains(&text.len()) {
                widen(text.as_bytes(), &mut self.cells[linked.homes.text..]);
                self.cells[linked.homes.text_length] = text.len() as u64;
                match self.run(reader) {
                    Err(Stop { site: GIVE_UP, .. }) => {}
                    outcome => return outcome.map_err(|stop| self.failure(stop)),
                }
            }
        }
        self.read_and_decode(text)
    }

    fn read_and_decode(&mut self, text: &str) -> Result<(), Failure<'p>> {
        let count = match self.program.tables() {
            Some(tables) => tables.read(text, &mut self.symbols),
            None => read_hex(text, &mut self.symbols),
        };
        let count = count.map_err(Failure::Text)?;
        self.check_length(count)?;
        widen(&self.symbols[..count], &mut self.cells[self.program.linked.homes.symbols..]);
        self.run_decoder(count)
    }

    /// Decodes symbol numbers.
    pub fn decode_symbols<S: Symbol>(&mut self, symbols: &[S]) -> Result<(), Failure<'p>> {
        self.begin_decoding()?;
        self.check_length(symbols.len())?;
        let mut codes = symbols.iter().map(|&symbol| symbol.into());
        let unknown = match self.program.tables() {
            Some(tables) if tables.columns != 0 => codes.position(|code| code > 1),
            Some(tables) => codes.enumerate().position(|(at, c)| tables.spelling(at, c).is_empty()),
            None => codes.position(|code| code > u8::MAX.into()),
        };
        if let Some(at) = unknown {
            return Err(unknown_symbol(at as u32 + 1));
        }
        widen(symbols, &mut self.cells[self.program.linked.homes.symbols..]);
        self.run_decoder(symbols.len())
    }

    /// Decodes a save block, or symbol numbers that are bytes.
    pub fn decode_bytes(&mut self, bytes: &[u8]) -> Result<(), Failure<'p>> {
        self.decode_symbols(bytes)
    }

    /// Encodes the state as a password, or as a save block in hexadecimal.
    #[inline]
    pub fn encode(&mut self, salting: Salting) -> Result<&str, Failure<'p>> {
        Ok(str::from_utf8(self.encode_utf8(salting)?).unwrap_or_default())
    }

    /// Like [`Machine::encode`], without checking that the bytes are UTF-8. They are, unless the
    /// program was not made by the compiler.
    #[inline(always)]
    pub fn encode_utf8(&mut self, salting: Salting) -> Result<&[u8], Failure<'p>> {
        let linked = &self.program.linked;
        let Some(printer) = &linked.printer else { return self.encode_and_print(salting) };
        self.run_encoder(printer, salting)?;
        let (first, words) = linked.homes.printed;
        for (bytes, word) in
            self.text.as_chunks_mut().0.iter_mut().zip(&self.cells[first..][..words])
        {
            *bytes = word.to_le_bytes();
        }
        Ok(self.text.get(..self.cells[linked.homes.text_length] as usize).unwrap_or_default())
    }

    #[inline(never)]
    fn encode_and_print(&mut self, salting: Salting) -> Result<&[u8], Failure<'p>> {
        let count = self.encode_symbols(salting)?.len();
        let (symbols, text) = (&self.symbols[..count], &mut self.text);
        let len = match self.program.tables() {
            Some(tables) => tables.print_into(symbols, text),
            None => text.iter_mut().zip(print_hex(symbols)).map(|(to, digit)| *to = digit).count(),
        };
        Ok(&text[..len])
    }

    /// Encodes the state as symbol numbers.
    pub fn encode_symbols(&mut self, salting: Salting) -> Result<&[u16], Failure<'p>> {
        self.run_encoder(&self.program.linked.encode, salting)?;
        let cells = emitted(self.program, &self.cells);
        narrow(cells, &mut self.symbols);
        Ok(&self.symbols[..cells.len()])
    }

    /// Encodes the state as a save block at the start of the buffer, and gives its length. A
    /// buffer that is too short is a wrong length, and a symbol number above 255 is an unknown
    /// symbol. The buffer is not touched if there is an error.
    pub fn encode_bytes(
        &mut self,
        salting: Salting,
        buffer: &mut [u8],
    ) -> Result<usize, Failure<'p>> {
        self.run_encoder(&self.program.linked.encode, salting)?;
        let cells = emitted(self.program, &self.cells);
        if buffer.len() < cells.len() {
            let (found, min) = (buffer.len() as u32, cells.len() as u32);
            return Err(Failure::Text(DecodeError::WrongLength { found, min, max: min }));
        }
        let codes = if self.program.is_block() { &[] } else { cells };
        if let Some(at) = codes.iter().position(|&code| code > u8::MAX.into()) {
            return Err(unknown_symbol(at as u32 + 1));
        }
        narrow(cells, buffer);
        Ok(cells.len())
    }

    #[inline]
    fn block(&mut self, block: usize) -> BlockCells<'_, 'p> {
        let (trust, block) = (&mut self.trust[block], &self.program.blocks[block]);
        BlockCells { block, leaves: &block.leaves, cells: &mut self.cells, trust }
    }

    /// Makes sure that the fields of a block that matter are of their types.
    #[inline]
    fn vouch(&mut self, block: usize, matters: &dyn Fn(usize) -> bool) -> Result<(), Failure<'p>> {
        if !self.trust[block].doubted {
            return Ok(());
        }
        self.block(block).vouch(matters).map_err(|site| Failure::Stopped { site, detail: 0 })
    }

    #[inline]
    fn run(&mut self, routine: &Compiled) -> Result<(), Stop> {
        self.program.linked.engine.run(routine, &mut self.cells)
    }

    #[inline(never)]
    fn failure(&self, Stop { site, detail }: Stop) -> Failure<'p> {
        let site = &self.program.image.sites[site as usize];
        match site.kind {
            SiteKind::Length => {
                Failure::Text(DecodeError::WrongLength { found: detail, min: 0, max: 0 })
            }
            SiteKind::Symbol => unknown_symbol(detail),
            _ => Failure::Stopped { site, detail },
        }
    }

    #[inline]
    fn begin_decoding(&mut self) -> Result<(), Failure<'p>> {
        // A decoder may leave anything in dead cells, and in any cell if it fails.
        self.trust[..KEY].fill(Trust { doubted: true, dropped: None });
        self.vouch(KEY, &|_| true)
    }

    fn check_length(&self, count: usize) -> Result<(), Failure<'p>> {
        let (found, (min, max)) = (u32::try_from(count).unwrap_or(u32::MAX), self.program.length());
        if (min..=max).contains(&found) {
            return Ok(());
        }
        Err(Failure::Text(DecodeError::WrongLength { found, min, max }))
    }

    fn run_decoder(&mut self, count: usize) -> Result<(), Failure<'p>> {
        self.cells[self.program.linked.homes.length] = count as u64;
        self.run(&self.program.linked.decode).map_err(|stop| self.failure(stop))
    }

    #[inline(always)]
    fn run_encoder(&mut self, encoder: &Compiled, salting: Salting) -> Result<(), Failure<'p>> {
        self.vouch(STATE, &|_| true)?;
        self.vouch(KEY, &|_| true)?;
        match salting {
            Salting::Lowest => self.search(encoder, &[], None),
            Salting::Seeded(seed) => self.search(encoder, &[], Some(seed)),
            Salting::Partly { given, seed } => self.search(encoder, given, seed),
            Salting::Given => {
                self.vouch(SALT, &|_| true)?;
                self.run(encoder).map_err(|stop| self.failure(stop))
            }
        }
    }

    /// Encodes with the first salt that no `prefer` shuns, or else with the first that works.
    #[inline(never)]
    fn search(
        &mut self,
        encoder: &Compiled,
        given: &[bool],
        seed: Option<u64>,
    ) -> Result<(), Failure<'p>> {
        let Program { image, linked, exhausted, .. } = self.program;
        let is_given = |field: usize| given.get(field) == Some(&true);
        self.vouch(SALT, &is_given)?;
        let homes = &linked.homes;
        for field in 0..image.schema.salt.fields.len() {
            self.cells[homes.given + field] = is_given(field).into();
        }
        self.cells[homes.seeded] = seed.is_some().into();
        self.cells[homes.seed] = seed.map_or(0, |seed| (seed ^ seed >> 32) & u64::from(u32::MAX));
        let first = match given.contains(&true) {
            true => &linked.choose,
            false => &linked.choose_first[usize::from(seed.is_some())],
        };
        let mut best = None;
        for attempt in 0..image.attempts {
            if attempt == linked.affordable {
                return Err(Failure::Stopped { site: exhausted, detail: attempt });
            }
            match self.attempt(encoder, if attempt == 0 { first } else { &linked.choose }, attempt)
            {
                Ok(()) if self.cells[homes.shunned] == 0 => return Ok(()),
                Ok(()) if !matches!(best, Some(Ok(_))) => best = Some(Ok(attempt)),
                Err(stop) if !image.sites[stop.site as usize].salted => {
                    return Err(self.failure(stop));
                }
                Err(stop) if best.is_none() => best = Some(Err(stop)),
                _ => {}
            }
        }
        let outcome = best
            .unwrap_or(Ok(0))
            .and_then(|attempt| self.attempt(encoder, &linked.choose, attempt));
        outcome.map_err(|stop| self.failure(stop))
    }

    #[inline]
    fn attempt(&mut self, encoder: &Compiled, choose: &Compiled, attempt: u32) -> Result<(), Stop> {
        self.cells[self.program.linked.homes.attempt] = attempt.into();
        self.run(choose)?;
        self.run(encoder)
    }
}

fn unknown_symbol(position: u32) -> Failure<'static> {
    Failure::Text(DecodeError::UnknownSymbol { position, character: None })
}

/// The symbols that the encoder has put out.
fn emitted<'a>(program: &Program, cells: &'a [u64]) -> &'a [u64] {
    let (homes, max) = (&program.linked.homes, program.length().1);
    &cells[homes.symbols..][..cells[homes.length].min(max.into()) as usize]
}

#[inline]
fn widen<S: Symbol>(symbols: &[S], cells: &mut [u64]) {
    cells.iter_mut().zip(symbols).for_each(|(cell, &symbol)| *cell = u64::from(symbol.into()));
}

#[inline]
fn narrow<S: Symbol>(cells: &[u64], symbols: &mut [S]) {
    symbols.iter_mut().zip(cells).for_each(|(symbol, &cell)| *symbol = S::from_code(cell as u16));
}
