//! Reading and printing of plain text, written as programs and joined to a scheme's own, so that
//! the optimiser sees text and logic as one.
//!
//! It needs every symbol of a position to take the same number of bytes.

mod printed;
mod printer;
mod reader;

use pws_runtime::schema::Alphabet;

pub(crate) use printer::printer;
pub(crate) use reader::readers;

use crate::Scheme;
use crate::ir::{Expr, Port, Role, Table, VarId};
use crate::text::TextForm;

/// Longer passwords, and wider symbols, are left to the general reader and printer.
const MOST_SYMBOLS: u32 = 512;
const WIDEST_SYMBOL: usize = 6;

/// Where everything stands in one way of writing a password.
#[derive(PartialEq)]
struct Shape {
    /// The first byte of each symbol.
    starts: Vec<usize>,
    /// The byte after each number of symbols.
    ends: Vec<usize>,
    /// The place and value of each byte before or between symbols.
    literals: Vec<(usize, u8)>,
}

fn width(alphabet: &Alphabet) -> Option<usize> {
    let width = alphabet.symbols[0].1.len();
    let plain = |(_, text): &(u32, String)| text.len() == width && text.trim() == text;
    (width <= WIDEST_SYMBOL && alphabet.symbols.iter().all(plain)).then_some(width)
}

/// The scheme's text form, if this module can handle it.
fn plain_form(scheme: &Scheme) -> Option<&TextForm> {
    let fits = (1..=MOST_SYMBOLS).contains(&scheme.length.1);
    let even = |form: &TextForm| form.alphabets.iter().all(|alphabet| width(alphabet).is_some());
    scheme.text.as_ref().filter(|form| fits && form.grid.is_none() && even(form))
}

fn shape(form: &TextForm, symbols: u32, separated: bool) -> Shape {
    let mut shape = Shape { starts: Vec::new(), ends: vec![0], literals: Vec::new() };
    for position in 0..symbols as usize {
        let before = if separated || position == 0 { form.before(position) } else { "" };
        let start = shape.ends[position] + before.len();
        shape.literals.extend((shape.ends[position]..).zip(before.bytes()));
        shape.starts.push(start);
        shape.ends.push(start + form.alphabet(position).symbols[0].1.len());
    }
    shape
}

/// Bytes as a number, the first lowest.
fn packed(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |high, &byte| high << 8 | u128::from(byte))
}

fn lookup(entries: impl IntoIterator<Item = usize>, index: &Expr) -> Expr {
    Expr::lookup(&Table::new(entries.into_iter().map(|x| x as u128).collect()), index.clone())
}

/// Takes the symbols and their number out of some ports.
fn take_symbols(ports: &mut Vec<Port>) -> Option<(VarId, Option<VarId>)> {
    let mut take =
        |role| Some(ports.remove(ports.iter().position(|port| port.role == role)?).vars[0]);
    Some((take(Role::Symbols)?, take(Role::Length)))
}
