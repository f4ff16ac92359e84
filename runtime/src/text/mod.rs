//! Reading and printing passwords, driven by [`Tables`] that the compiler builds.
//!
//! Every back end carries the same tables, and so reads the same input in the same way. Nothing
//! here trusts them: damaged tables give wrong text or errors, but never a panic or a hang.
//!
//! # Reading
//!
//! 1. Take the input as UTF-16 code units, and replace each by what [`Tables::folds`] says: by
//!    nothing (white space, separators), by another (case, width) or by several (`é`, `が`).
//! 2. Until the units run out, read symbol `i` with row `i % rows` of [`Tables::alphabets`]: walk
//!    [`Tables::edges`] from that row's root for as long as the next unit has an edge. The last
//!    edge taken gives the symbol. If there is none, or it gives [`NONE`], symbol `i + 1` is
//!    unknown. There is no going back.
//! 3. Only then compare the count with [`Tables::min`] and [`Tables::max`].
//!
//! In a grid, step 2 reads a row's name and then a column's, and sets symbol
//! `row * columns + column` to 1. The others are 0. A cell that is set twice is an error, and a
//! row without a column is an unknown symbol. Positions count the cells as they were named.
//!
//! # Printing
//!
//! Write string 0. For symbol `i`, write string `gaps[i % gaps.len()]` (unless `i` is 0, or
//! there are no gaps) and then the symbol's string. End with string 1.
//!
//! In a grid, `i` counts the cells that are set, in order, and each is written as its row's
//! string and then its column's.

mod hex;
mod print;
mod read;

pub use hex::{print_hex, read_hex};
pub use read::Reader;

/// In [`Tables::edges`] and [`Tables::quick`]: no symbol. No symbol has this code.
pub const NONE: u16 = 0xFFFF;
/// In [`Tables::quick`]: a character that means nothing. No symbol has this code.
pub const SKIP: u16 = 0xFFFE;

/// How one scheme's passwords are written. Tables with rows are flat: row after row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tables<'a> {
    /// The fewest symbols.
    pub min: u32,
    /// The most symbols.
    pub max: u32,
    /// The number of columns in a grid, or else 0.
    pub columns: u16,
    /// Rows of `[root, string, codes, quick]`, one for each position, repeating. A grid has two:
    /// its rows and its columns. `root` is a node of `edges`. The symbol with code `c`, below
    /// `codes`, is printed as string `string + c`, which is empty if no symbol has that code.
    /// `quick` is where the alphabet's part of `quick` starts.
    pub alphabets: &'a [u16],
    /// Rows of `[first, last, to]`, in rising order. A code unit `c` from `first` to `last`
    /// means nothing if `to` is 0, and otherwise becomes `to + (c - first)`. One that becomes
    /// several units has a row for each, in order, with `first == last`. One in no row stays.
    pub folds: &'a [u16],
    /// Rows of `[node, first, last, symbol, next]`, in rising order. At `node`, a unit `c` from
    /// `first` to `last` gives the symbol `symbol + (c - first)`, or none if `symbol` is
    /// [`NONE`]. The walk goes on at the node `next`, or ends if that is 0.
    pub edges: &'a [u16],
    /// The strings that stand between symbols, repeating. May be empty.
    pub gaps: &'a [u16],
    /// String `i` is `pool[starts[i]..starts[i + 1]]`.
    pub starts: &'a [u16],
    /// The UTF-8 of every string.
    pub pool: &'a [u8],
    /// A short cut, which changes no result and may be left empty. Each alphabet has
    /// `128 + window_len` entries: for ASCII, and then for the characters from `window`. An
    /// entry is a symbol, [`SKIP`], or [`NONE`], upon which the whole input is read the long way.
    pub quick: &'a [u16],
    /// The first character past ASCII that `quick` covers.
    pub window: u16,
    /// How many characters past ASCII `quick` covers.
    pub window_len: u16,
}

/// A number that holds a symbol's code: `u8` where every code fits one, or else `u16`.
pub trait Symbol: Copy + Into<u16> {
    /// The low bits of a code.
    fn from_code(code: u16) -> Self;
}

impl Symbol for u8 {
    #[inline]
    fn from_code(code: u16) -> u8 {
        code as u8
    }
}

impl Symbol for u16 {
    #[inline]
    fn from_code(code: u16) -> u16 {
        code
    }
}

impl<'a> Tables<'a> {
    /// The row of `alphabets` for a position, or one that matches nothing if there are no rows.
    #[inline]
    fn alphabet(&self, position: usize) -> [u16; 4] {
        match self.alphabets.as_chunks().0 {
            [] => [NONE, 0, 0, 0],
            [only] => *only,
            rows => rows[position % rows.len()],
        }
    }

    /// One of the strings; empty if there is no such string.
    #[inline]
    pub fn string(&self, index: usize) -> &'a [u8] {
        match self.starts.get(index..index.wrapping_add(2)) {
            Some(&[start, end]) => self.pool.get(start.into()..end.into()).unwrap_or_default(),
            _ => &[],
        }
    }

    /// How a symbol is printed at a position, counted from 0; empty if it cannot stand there.
    #[inline]
    pub fn spelling(&self, position: usize, code: u16) -> &'a [u8] {
        let [_, first, codes, _] = self.alphabet(position);
        if code < codes { self.string(usize::from(first) + usize::from(code)) } else { &[] }
    }
}
