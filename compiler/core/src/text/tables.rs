//! Builds the runtime's [`Tables`], whose documentation gives their format.

use std::collections::{BTreeMap, HashMap};

use pws_runtime::text::{NONE, Reader, SKIP, Tables};

use super::fold::narrow;
use super::settings::Settings;
use super::spellings::{Spelling, Spellings};

/// The most entries in the short cut.
const MOST_QUICK: usize = 4096;

/// Owns what [`Tables`] borrows.
#[derive(Clone, Debug, Default)]
pub(super) struct Storage {
    columns: u16,
    alphabets: Vec<[u16; 4]>,
    folds: Vec<[u16; 3]>,
    edges: Vec<[u16; 5]>,
    gaps: Vec<u16>,
    starts: Vec<u16>,
    pool: Vec<u8>,
    quick: Vec<u16>,
    window: u16,
    window_len: u16,
}

impl Storage {
    /// `None` if some index does not fit 16 bits.
    pub fn build(settings: &Settings, spellings: &Spellings) -> Option<Storage> {
        let mut storage =
            Storage { starts: vec![0], folds: folds(spellings), ..Storage::default() };
        storage.edges = edges(spellings.lists.iter().map(|list| &list.1[..]).collect())?;
        let layout = &settings.layout;
        storage.string(&layout.prefix)?;
        storage.string(&layout.suffix)?;
        let mut strings = HashMap::new();
        for gap in &layout.gaps {
            if !strings.contains_key(gap) {
                strings.insert(gap, storage.string(gap)?);
            }
            storage.gaps.push(strings[gap]);
        }
        let mut rows = Vec::new();
        for (root, (alphabet, _)) in spellings.lists.iter().enumerate() {
            let first = u16::try_from(storage.starts.len() - 1).ok()?;
            let codes = alphabet.symbols.last()?.0 as u16 + 1;
            for code in 0..codes {
                storage.string(alphabet.spelling(code.into()).unwrap_or_default())?;
            }
            rows.push([root as u16, first, codes, 0]);
        }
        if settings.grid {
            storage.columns = settings.names[1].0.symbols.len() as u16;
        } else {
            storage.add_quick(spellings, &mut rows);
        }
        storage.alphabets = spellings.positions.iter().map(|&list| rows[list]).collect();
        Some(storage)
    }

    /// The tables, but for the length.
    pub fn tables(&self) -> Tables<'_> {
        Tables {
            min: 0,
            max: 0,
            columns: self.columns,
            alphabets: self.alphabets.as_flattened(),
            folds: self.folds.as_flattened(),
            edges: self.edges.as_flattened(),
            gaps: &self.gaps,
            starts: &self.starts,
            pool: &self.pool,
            quick: &self.quick,
            window: self.window,
            window_len: self.window_len,
        }
    }

    /// Whether an ASCII character that has no case occurs in some spelling.
    pub fn spells_with(&self, character: char) -> bool {
        self.edges
            .iter()
            .any(|edge| (edge[1].into()..=edge[2].into()).contains(&(character as u32)))
    }

    fn string(&mut self, text: &str) -> Option<u16> {
        self.pool.extend(text.bytes());
        self.starts.push(self.pool.len().try_into().ok()?);
        (self.starts.len() - 2).try_into().ok()
    }

    /// Tabulates what the reader makes of single characters. A run of such characters reads as
    /// each does alone, because what continues a spelling never starts the next.
    fn add_quick(&mut self, spellings: &Spellings, rows: &mut [[u16; 4]]) {
        let symbols = spellings.lists.iter().flat_map(|list| &list.0.symbols);
        let printed = symbols.filter_map(|symbol| symbol.1.parse::<char>().ok());
        let far = printed.filter_map(|c| u16::try_from(c).ok()).filter(|&unit| unit >= 128);
        let (first, last) = (far.clone().min().unwrap_or(1), far.max().unwrap_or(0));
        let fits = |window: usize| rows.len() * (128 + window) <= MOST_QUICK;
        if first <= last && fits(usize::from(last - first) + 1) {
            (self.window, self.window_len) = (first, last - first + 1);
        } else if !fits(0) {
            return;
        }
        let tables = Tables { alphabets: rows.as_flattened(), ..self.tables() };
        let window = u32::from(self.window)..u32::from(self.window) + u32::from(self.window_len);
        let entry = |list: usize, character: char| {
            let mut bytes = [0; 4];
            let mut reader = Reader::new(&tables, character.encode_utf8(&mut bytes));
            if reader.is_done() {
                return SKIP;
            }
            reader.symbol(list, 0).ok().filter(|_| reader.is_done()).unwrap_or(NONE)
        };
        let mut quick = Vec::new();
        for list in 0..rows.len() {
            let characters = (0..128).chain(window.clone()).map(char::from_u32);
            quick.extend(characters.map(|c| c.map_or(NONE, |character| entry(list, character))));
        }
        rows.iter_mut().zip(0..).for_each(|(row, i)| row[3] = i * (128 + self.window_len));
        self.quick = quick;
    }
}

fn folds(spellings: &Spellings) -> Vec<[u16; 3]> {
    let mut rows: Vec<[u16; 3]> = Vec::new();
    let mut extendable = false;
    let mut folded = String::new();
    for character in spellings.folding.candidates() {
        folded.clear();
        spellings.folding.push(character, &mut folded);
        folded.retain(|part| !spellings.separators.contains(&part));
        // ASCII is folded whether it matters or not, since that makes for longer runs.
        let matters = folded.chars().all(|part| spellings.used.contains(&part));
        if folded.chars().eq([character]) || !matters && !narrow(character).is_ascii() {
            continue;
        }
        let unit = character as u16;
        let to: Vec<u16> =
            if folded.is_empty() { vec![0] } else { folded.encode_utf16().collect() };
        let continues = |&&mut [first, last, base]: &&mut [u16; 3]| {
            let expected = if base == 0 { 0 } else { base.wrapping_add(unit - first) };
            extendable && last + 1 == unit && to == [expected]
        };
        match rows.last_mut().filter(continues) {
            Some(run) => run[1] = unit,
            None => rows.extend(to.iter().map(|&to| [unit, unit, to])),
        }
        extendable = to.len() == 1;
    }
    rows
}

/// The tries of the alphabets, whose roots are the first nodes.
fn edges(lists: Vec<&[Spelling]>) -> Option<Vec<[u16; 5]>> {
    let mut nodes = u16::try_from(lists.len()).ok()?;
    let mut trie: BTreeMap<(u16, u16), (u16, u16)> = BTreeMap::new();
    for (list, root) in lists.iter().zip(0..) {
        for spelling in *list {
            let units: Vec<u16> = spelling.folded.encode_utf16().collect();
            let (last, path) = units.split_last()?;
            let mut node = root;
            for &unit in path {
                let (_, next) = trie.entry((node, unit)).or_insert((NONE, 0));
                if *next == 0 {
                    (*next, nodes) = (nodes, nodes.checked_add(1)?);
                }
                node = *next;
            }
            trie.entry((node, *last)).or_insert((NONE, 0)).0 = spelling.code;
        }
    }
    let mut rows: Vec<[u16; 5]> = Vec::new();
    for ((node, unit), (symbol, next)) in trie {
        match rows.last_mut() {
            Some([from, first, last, code, 0])
                if (*from, next) == (node, 0)
                    && *last + 1 == unit
                    && code.checked_add(unit - *first) == Some(symbol) =>
            {
                *last = unit;
            }
            _ => rows.push([node, unit, unit, symbol, next]),
        }
    }
    Some(rows)
}
