//! From text to symbols.

use core::hint::select_unpredictable;
use core::str::Chars;

use super::{NONE, SKIP, Symbol, Tables};
use crate::DecodeError;

impl Tables<'_> {
    /// Reads a password as people type it, and gives the number of symbols. `symbols` should have
    /// room for [`Tables::max`]; those past the count may be overwritten.
    #[inline]
    pub fn read<S: Symbol>(&self, text: &str, symbols: &mut [S]) -> Result<usize, DecodeError> {
        let count = match self.read_quickly(text, symbols) {
            Some(count) => count,
            None if self.columns == 0 => self.read_symbols(text, symbols)?,
            None => self.read_cells(text, symbols)?,
        };
        let found = u32::try_from(count).unwrap_or(u32::MAX);
        if found < self.min || found > self.max || count > symbols.len() {
            return Err(DecodeError::WrongLength { found, min: self.min, max: self.max });
        }
        Ok(count)
    }

    /// Reads input in which each character is a whole symbol or nothing; `None` for any other.
    #[inline]
    fn read_quickly<S: Symbol>(&self, text: &str, symbols: &mut [S]) -> Option<usize> {
        let rows = self.alphabets.as_chunks::<4>().0;
        if self.columns != 0 {
            return None;
        }
        let (mut row, mut count, mut fold) = (0, 0, [1, 0, 0]);
        let mut rest = text;
        // ASCII in one alphabet is the usual case, and needs only a look-up for each byte.
        if let [only] = rows {
            let codes = self.quick.get(usize::from(only[3])..)?.first_chunk::<128>()?;
            let known = |byte: u8| codes.get(usize::from(byte)).filter(|&&code| code != NONE);
            let mut read = 0;
            for &code in text.bytes().map_while(known) {
                keep(code, symbols, &mut count);
                read += 1;
            }
            rest = text.get(read..)?;
        }
        for character in rest.chars() {
            let entry = match u32::from(character) {
                ascii @ ..128 => ascii,
                other => match other.wrapping_sub(self.window.into()) {
                    offset if offset < self.window_len.into() => 128 + offset,
                    _ => self.as_ascii(character, &mut fold)?.into(),
                },
            };
            let code = *self.quick.get(usize::from(rows.get(row)?[3]) + entry as usize)?;
            if code == NONE {
                return None;
            }
            let kept = keep(code, symbols, &mut count);
            if rows.len() > 1 {
                row += usize::from(kept);
                row = select_unpredictable(row == rows.len(), 0, row);
            }
        }
        Some(count)
    }

    /// The one ASCII character that another is folded to, or a space if it means nothing.
    /// `fold` keeps the row that was last used, since one row covers most full-width forms.
    #[inline]
    fn as_ascii(&self, character: char, fold: &mut [u16; 3]) -> Option<u8> {
        let (unit, folds) = (u16::try_from(character).ok()?, self.folds.as_chunks::<3>().0);
        if !(fold[0]..=fold[1]).contains(&unit) {
            *fold = match folds[folds.partition_point(|row| row[1] < unit)..] {
                [_, [next, ..], ..] if next == unit => return None,
                [row, ..] if row[0] <= unit => row,
                _ => return None,
            };
        }
        match *fold {
            [_, _, 0] => Some(b' '),
            [first, _, to] => u8::try_from(to.wrapping_add(unit - first)).ok().filter(u8::is_ascii),
        }
    }

    #[inline(never)]
    fn read_symbols<S: Symbol>(&self, text: &str, symbols: &mut [S]) -> Result<usize, DecodeError> {
        let mut reader = Reader::new(self, text);
        let mut count = 0;
        while !reader.is_done() {
            let code = reader.symbol(count, count)?;
            if let Some(symbol) = symbols.get_mut(count) {
                *symbol = S::from_code(code);
            }
            count += 1;
        }
        Ok(count)
    }

    #[inline(never)]
    fn read_cells<S: Symbol>(&self, text: &str, symbols: &mut [S]) -> Result<usize, DecodeError> {
        symbols.fill(S::from_code(0));
        let mut reader = Reader::new(self, text);
        let mut named = 0;
        while !reader.is_done() {
            let (row, column) = (reader.symbol(0, named)?, reader.symbol(1, named)?);
            named += 1;
            let position = named as u32;
            let index = usize::from(row) * usize::from(self.columns) + usize::from(column);
            match symbols.get_mut(index) {
                Some(cell) if (*cell).into() == 0 => *cell = S::from_code(1),
                Some(_) => return Err(DecodeError::RepeatedCell { position }),
                None => return Err(DecodeError::UnknownSymbol { position, character: None }),
            }
        }
        Ok(self.max as usize)
    }
}

/// Adds a symbol unless it is [`SKIP`], and tells which. Spaces fall anywhere, so a branch on them
/// would often be mispredicted.
#[inline(always)]
fn keep<S: Symbol>(code: u16, symbols: &mut [S], count: &mut usize) -> bool {
    let kept = code != SKIP;
    if let Some(symbol) = symbols.get_mut(*count) {
        *symbol = S::from_code(select_unpredictable(kept, code, 0));
    }
    *count += usize::from(kept);
    kept
}

/// Cuts text into symbols, one at a time. [`Tables::read`] is the usual way to use it.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    tables: &'a Tables<'a>,
    rest: Chars<'a>,
    /// The next unit, after folding.
    unit: Option<u16>,
    /// The character that `unit` came from.
    character: Option<char>,
    /// The second half of a surrogate pair, if it is still to come.
    low: Option<u16>,
    /// The rows of `folds` that are still to come for a character that becomes several units.
    pending: &'a [[u16; 3]],
}

impl<'a> Reader<'a> {
    /// A reader at the start of the text.
    pub fn new(tables: &'a Tables<'a>, text: &'a str) -> Self {
        let rest = text.chars();
        let mut reader =
            Reader { tables, rest, unit: None, character: None, low: None, pending: &[] };
        reader.advance();
        reader
    }

    /// Whether nothing is left but characters that mean nothing.
    #[inline]
    pub fn is_done(&self) -> bool {
        self.unit.is_none()
    }

    /// Reads a symbol of the alphabet for the position `alphabet`. An error is reported as
    /// standing after `before` others.
    pub fn symbol(&mut self, alphabet: usize, before: usize) -> Result<u16, DecodeError> {
        let edges = self.tables.edges.as_chunks::<5>().0;
        let character = self.character;
        let (mut node, mut symbol) = (self.tables.alphabet(alphabet)[0], NONE);
        while let Some(unit) = self.unit {
            let key = |node: u16, unit: u16| u32::from(node) << 16 | u32::from(unit);
            let at = edges.partition_point(|edge| key(edge[0], edge[2]) < key(node, unit));
            match edges.get(at) {
                Some(&[from, first, _, code, next]) if from == node && first <= unit => {
                    (node, symbol) = (next, code.saturating_add(unit - first));
                }
                _ => break,
            }
            self.advance();
            if node == 0 {
                break;
            }
        }
        let position = u32::try_from(before + 1).unwrap_or(u32::MAX);
        if symbol == NONE {
            return Err(DecodeError::UnknownSymbol { position, character });
        }
        Ok(symbol)
    }

    /// Passes over a character that is no symbol, and gives it.
    pub fn skip_character(&mut self) -> Option<char> {
        let character = self.character;
        (self.low, self.pending) = (None, &[]);
        self.advance();
        character
    }

    fn advance(&mut self) {
        if let [row, rest @ ..] = self.pending {
            (self.unit, self.pending) = (Some(row[2]), rest);
            return;
        }
        let folds = self.tables.folds.as_chunks::<3>().0;
        self.unit = loop {
            let Some(unit) = self.next_code_unit() else { break None };
            match &folds[folds.partition_point(|row| row[1] < unit)..] {
                [[first, _, 0], ..] if *first <= unit => {}
                [[first, _, to], rest @ ..] if *first <= unit => {
                    // The bound keeps damaged tables from making the input much longer.
                    let more = rest.iter().take(7).take_while(|row| row[0] == unit).count();
                    self.pending = &rest[..more];
                    break Some(to.wrapping_add(unit - first));
                }
                _ => break Some(unit),
            }
        };
    }

    fn next_code_unit(&mut self) -> Option<u16> {
        self.low.take().or_else(|| {
            self.character = self.rest.next();
            let mut pair = [0; 2];
            let units = self.character?.encode_utf16(&mut pair);
            self.low = units.get(1).copied();
            units.first().copied()
        })
    }
}
