//! How a password is written: the `password` block, compiled to the runtime's [`Tables`].

mod fold;
mod settings;
mod speller;
mod spellings;
mod tables;

use pws_grammar::Span;
use pws_grammar::ast::{Expr, Name};
use pws_runtime::DecodeError;
use pws_runtime::schema::{Alphabet, Shared};
use pws_runtime::text::{Reader, Tables};

use crate::Diagnostic;
use crate::alphabet::Named;
pub use settings::SETTINGS;
use settings::{Layout, Settings};
pub use speller::Speller;
use spellings::Spellings;
use tables::Storage;

/// The text form of a scheme's passwords.
#[derive(Clone, Debug)]
pub struct TextForm {
    /// Position `i` takes alphabet `i % alphabets.len()`. A grid's cells are symbols 0 and 1.
    pub alphabets: Vec<Shared<Alphabet>>,
    /// The names of a grid's rows and of its columns, each numbered from zero. The cell in row
    /// `r` and column `c` is symbol `r * columns + c`.
    pub grid: Option<[Shared<Alphabet>; 2]>,
    /// The further spellings, each after the printed spelling that it stands for.
    pub spellings: Vec<(String, String)>,
    /// The block as written, for the features that have settings of their own.
    pub settings: Vec<(Name, Expr)>,
    layout: Layout,
    storage: Storage,
    length: (u32, u32),
}

impl TextForm {
    /// Compiles the settings of a `password` block. Until [`TextForm::fit`], any length reads.
    pub fn build(
        settings: &[(Name, Expr)],
        named: &Named,
        block: Span,
    ) -> Result<TextForm, Vec<Diagnostic>> {
        let parsed = Settings::parse(settings, named, block)?;
        let spellings = Spellings::check(&parsed)?;
        let storage = Storage::build(&parsed, &spellings).ok_or_else(|| {
            let error = Diagnostic::error("this text form is too large").at(block, "too large");
            vec![error.help("its spellings and separators must come to less than 64 KB")]
        })?;
        let mut form = TextForm {
            alphabets: parsed.names.iter().map(|names| names.0.clone()).collect(),
            grid: None,
            spellings: parsed.further.into_iter().map(|(of, alias)| (of, alias.value)).collect(),
            settings: settings.to_vec(),
            layout: parsed.layout,
            storage,
            length: (0, u32::MAX),
        };
        if let (true, [rows, columns]) = (parsed.grid, &form.alphabets[..]) {
            let cells = (rows.symbols.len() * columns.symbols.len()) as u32;
            let symbols = vec![(0, "0".to_owned()), (1, "1".to_owned())];
            form.grid = Some([rows.clone(), columns.clone()]);
            form.length = (cells, cells);
            form.alphabets = vec![Shared::new(Alphabet { name: String::new(), bits: 1, symbols })];
        }
        Ok(form)
    }

    /// Sets the least and greatest number of symbols, and checks the settings against them.
    pub fn fit(&mut self, length: (u32, u32)) -> Result<(), Vec<Diagnostic>> {
        let (min, max) = length;
        let emitted = if min == max { format!("{max}") } else { format!("{min} to {max}") };
        let misfit = |name: &str, count: usize, things: &str| {
            let span = self.setting(name).map_or(Span::default(), |value| value.span);
            let message =
                format!("`{name}` has {count} {things}, but the password has {emitted} symbols");
            Diagnostic::error(message).at(span, format!("{count} {things}"))
        };
        let mut errors = Vec::new();
        if self.grid.is_some() && self.length != length {
            let error = misfit("grid", self.length.1 as usize, "cells");
            errors.push(error.help("emit one bool for each cell, row by row"));
        }
        if let Some(places) = self.layout.places.filter(|&places| places != max as usize) {
            let error = misfit("format", places, "places");
            errors.push(error.help("write one `#` for each symbol of the longest password"));
        }
        if self.alphabets.len() > max.max(1) as usize {
            let error = misfit("alphabets", self.alphabets.len(), "entries");
            errors.push(error.help("list one for each position; a shorter list repeats"));
        }
        self.length = length;
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    /// The value of a setting, as written.
    pub fn setting(&self, name: &str) -> Option<&Expr> {
        self.settings.iter().rfind(|setting| setting.0.text == name).map(|setting| &setting.1)
    }

    /// The alphabet of a position, counted from 0.
    pub fn alphabet(&self, position: usize) -> &Shared<Alphabet> {
        &self.alphabets[position % self.alphabets.len()]
    }

    /// What is printed before the symbol at a position, or before that many of a grid's cells.
    pub fn before(&self, position: usize) -> &str {
        match &self.layout.gaps[..] {
            _ if position == 0 => &self.layout.prefix,
            [] => "",
            gaps => &gaps[position % gaps.len()],
        }
    }

    /// What is printed after the last symbol.
    pub fn suffix(&self) -> &str {
        &self.layout.suffix
    }

    /// The most bytes in a printed password, once the length is known.
    pub fn capacity(&self) -> usize {
        let widest = |alphabet: &Shared<Alphabet>| {
            alphabet.symbols.iter().map(|symbol| symbol.1.len()).max().unwrap_or(0)
        };
        let widths: Vec<usize> = match &self.grid {
            Some(names) => vec![names.iter().map(widest).sum()],
            None => self.alphabets.iter().map(widest).collect(),
        };
        let symbols = (0..self.length.1.max(1) as usize).zip(widths.iter().cycle());
        symbols.map(|(i, width)| self.before(i).len() + width).sum::<usize>() + self.suffix().len()
    }

    /// The tables from which every back end reads and prints.
    pub fn tables(&self) -> Tables<'_> {
        Tables { min: self.length.0, max: self.length.1, ..self.storage.tables() }
    }

    /// Prints symbols.
    pub fn print(&self, symbols: &[u16]) -> String {
        let mut text = Vec::new();
        self.tables().print_with(symbols, |piece| text.extend_from_slice(piece));
        String::from_utf8(text).expect("the pool holds whole strings")
    }

    /// Reads a password as people type it.
    pub fn read(&self, text: &str) -> Result<Vec<u16>, DecodeError> {
        // No character becomes more symbols than twice its bytes.
        let room = if self.grid.is_some() { usize::MAX } else { 2 * text.len() };
        let mut symbols = vec![0; room.min(self.length.1 as usize)];
        let count = self.tables().read(text, &mut symbols)?;
        symbols.truncate(count);
        Ok(symbols)
    }

    /// Reads a password in which `wildcard` stands for any one symbol, unless it is a symbol.
    ///
    /// In a grid, the wildcard leaves open every cell that is not named or, after a row's name,
    /// those of that row.
    pub fn read_pattern(
        &self,
        text: &str,
        wildcard: char,
    ) -> Result<Vec<Option<u16>>, DecodeError> {
        let wild = !self.storage.spells_with(wildcard);
        let pieces = text.split(|character| wild && fold::narrow(character) == wildcard);
        let tables = self.tables();
        let readers = pieces.map(|piece| Reader::new(&tables, piece));
        if self.grid.is_some() {
            return read_grid_pattern(&tables, readers.collect());
        }
        let mut symbols = Vec::new();
        for (i, mut reader) in readers.enumerate() {
            symbols.extend((i > 0).then_some(None));
            while !reader.is_done() {
                symbols.push(Some(reader.symbol(symbols.len(), symbols.len())?));
            }
        }
        let (found, (min, max)) = (symbols.len() as u32, self.length);
        if found < min || found > max {
            return Err(DecodeError::WrongLength { found, min, max });
        }
        Ok(symbols)
    }
}

/// Reads a grid's cells from the pieces between wildcards.
fn read_grid_pattern(
    tables: &Tables,
    pieces: Vec<Reader>,
) -> Result<Vec<Option<u16>>, DecodeError> {
    let columns = usize::from(tables.columns);
    let mut cells = vec![Some(0); tables.max as usize];
    let (last, mut named) = (pieces.len() - 1, 0);
    for (i, mut reader) in pieces.into_iter().enumerate() {
        let mut open = if i == last { 0..0 } else { 0..cells.len() };
        while !reader.is_done() {
            let row = usize::from(reader.symbol(0, named)?) * columns;
            if reader.is_done() && i != last {
                open = row..row + columns;
                break;
            }
            let cell = row + usize::from(reader.symbol(1, named)?);
            named += 1;
            if cells[cell].replace(1) == Some(1) {
                return Err(DecodeError::RepeatedCell { position: named as u32 });
            }
        }
        named += 1;
        cells[open].iter_mut().for_each(|cell| *cell = cell.filter(|&set| set == 1));
    }
    Ok(cells)
}
