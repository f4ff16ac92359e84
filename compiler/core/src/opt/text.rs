//! Reading and printing of plain text, written as programs and joined to a scheme's own, so that
//! the optimiser sees text and logic as one.
//!
//! It needs every symbol of a position to take the same number of bytes.

use std::collections::BTreeSet;

use pws_runtime::schema::Alphabet;

use super::affine::{Column, Forms};
use super::execute::{Limits, execute};
use super::graph::{Id, Node};
use crate::codec::{GIVE_UP, Reader, Target};
use crate::ir::{Builder, Expr, Port, Program, Role, Stmt, Table, VarId, bit_length, mask, walk};
use crate::text::TextForm;
use crate::{Mark, Scheme};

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

/// How the bytes of one alphabet's symbols become their numbers.
enum Recogniser {
    /// Whether each byte is a symbol, and which.
    Byte([Table; 2]),
    /// A perfect hash of the last two bytes finds the only symbol that it can be. An entry is the
    /// symbol's bytes above `bits` bits of its number.
    Hash { width: usize, factor: u128, bits: u32, entries: Table },
}

impl Recogniser {
    fn new(alphabet: &Alphabet) -> Option<Recogniser> {
        let symbols =
            alphabet.symbols.iter().map(|(code, text)| (u128::from(*code), text.as_bytes()));
        let width = width(alphabet)?;
        if width == 1 {
            let mut tables = [vec![0; 256], vec![0; 256]];
            for (code, bytes) in symbols {
                (tables[0][usize::from(bytes[0])], tables[1][usize::from(bytes[0])]) = (1, code);
            }
            return Some(Recogniser::Byte(tables.map(Table::new)));
        }
        let bits = bit_length(symbols.clone().map(|(code, _)| code).max()?);
        let least = alphabet.symbols.len().next_power_of_two();
        // The first factor gives the low bits of the code point.
        let tries =
            [1, 2, 4, 8].map(|room| [64, 1, 7, 29, 83].map(|factor| (least * room, factor)));
        tries.into_iter().flatten().filter(|&(len, _)| len <= 1024).find_map(|(len, factor)| {
            let mut slots = vec![None; len];
            for (code, bytes) in symbols.clone() {
                let hash = usize::from(bytes[width - 1]) + factor * usize::from(bytes[width - 2]);
                if slots[hash % len].replace(packed(bytes) << bits | code).is_some() {
                    return None;
                }
            }
            // A symbol in another's slot matches nothing that hashes there.
            let filler = *slots.iter().flatten().next()?;
            let entries = Table::new(slots.iter().map(|slot| slot.unwrap_or(filler)).collect());
            Some(Recogniser::Hash { width, factor: factor as u128, bits, entries })
        })
    }

    /// Whether the text has a symbol at `start`, and its number.
    fn read(&self, out: &Builder, text: VarId, start: &Expr) -> [Expr; 2] {
        let byte = |at: usize| out.load(text, start.add(at as u128));
        match *self {
            Recogniser::Byte(ref tables) => {
                tables.each_ref().map(|table| Expr::lookup(table, byte(0)))
            }
            Recogniser::Hash { width, factor, bits, ref entries } => {
                let hash = byte(width - 1).add(byte(width - 2).mul(factor));
                let entry = Expr::lookup(entries, hash.rem(entries.entries().len() as u128));
                let bytes =
                    (1..width).fold(byte(0), |low, at| low.or(byte(at).shl(8 * at as u128)));
                [entry.shr(u128::from(bits)).equals(bytes), entry.and(mask(bits))]
            }
        }
    }
}

/// Which of two neighbouring symbols is the higher when decoding joins them.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    FirstHigh,
    FirstLow,
}

/// The order in which decoding joins most symbols as they are, if it does.
fn joining(decode: &Program, target: Target) -> Option<Order> {
    let mut code = execute(decode, target, Limits::new(decode, target.goal));
    let symbols = code.inputs.iter().find(|port| port.role == Role::Symbols)?.vars[0].0 as usize;
    let live = code.sweep();
    let (graph, forms) = (&code.graph, Forms::ungated(&code.graph, &live));
    let position = |source: Id| match graph[source].node {
        Node::Read { memory, version: 0, index } if memory == symbols => graph.constant(index),
        _ => None,
    };
    let mut joined = [BTreeSet::new(), BTreeSet::new()];
    for &id in live.iter().filter(|&&id| forms.inner[id]) {
        let columns = forms.get(id).columns.chunk_by(|a, b| a.source() == b.source());
        for (a, b) in columns.clone().zip(columns.skip(1)) {
            let (Some(first), Some(second)) = (position(a[0].source()), position(b[0].source()))
            else {
                continue;
            };
            let above =
                |high: &[Column], low: &[Column]| high[0].value == low[low.len() - 1].value << 1;
            if first.abs_diff(second) == 1 && (above(a, b) || above(b, a)) {
                joined[usize::from(above(a, b) != (first < second))].insert(first.min(second));
            }
        }
    }
    let most = |pairs: &BTreeSet<u64>| 2 * pairs.len() > code.memories[symbols].len as usize;
    joined.iter().position(most).map(|at| [Order::FirstHigh, Order::FirstLow][at])
}

/// Writes the code that finds the symbols in the text.
struct Placing<'a> {
    text: VarId,
    symbols: VarId,
    count: Expr,
    starts: &'a [usize],
}

impl Placing<'_> {
    fn one_by_one(&self, out: &mut Builder, recognisers: &[Recogniser]) {
        let period = recognisers.len() as u128;
        let stride = self.starts.get(recognisers.len()).map(|next| next - self.starts[0]);
        for (first, recogniser) in recognisers.iter().enumerate() {
            let starts: Vec<_> =
                self.starts.iter().copied().skip(first).step_by(period as usize).collect();
            let even =
                stride.filter(|&step| starts.windows(2).all(|pair| pair[1] - pair[0] == step));
            let rounds = self.count.add(period - 1 - first as u128).div(period);
            out.each(rounds, starts.len() as u32, |out, round| {
                let start = match (even, starts.first()) {
                    (Some(step), Some(&start)) => round.mul(step as u128).add(start as u128),
                    _ => lookup(starts.iter().copied(), &round),
                };
                let [known, symbol] = recogniser.read(out, self.text, &start);
                out.check(known, GIVE_UP, 0);
                out.store(self.symbols, round.mul(period).add(first as u128), symbol);
            });
        }
    }

    /// Reads several symbols into the low 24 bits of a word, with a table for each place in it.
    /// A stray byte sets a flag for its place, and the top bit. The optimiser then moves the
    /// symbols together, and cannot take the word apart, because the top bits overlap.
    fn in_groups(&self, out: &mut Builder, [known, codes]: &[Table; 2], order: Order) {
        let bits = bit_length(codes.max()).max(1);
        let size = (24 / bits).min(6);
        let low =
            |place: u32| bits * if order == Order::FirstHigh { size - 1 - place } else { place };
        let table = |place: u32| {
            let entry = |(&known, &code)| {
                if known == 1 { code << low(place) } else { (128 | 1 << place) << 24 }
            };
            Table::new(known.entries().iter().zip(codes.entries()).map(entry).collect())
        };
        let tables: Vec<Table> = (0..size).map(table).collect();
        for (first, starts) in (0..).step_by(size as usize).zip(self.starts.chunks(size as usize)) {
            let found = |(&start, table)| Expr::lookup(table, out.load(self.text, start as u128));
            let word =
                starts.iter().zip(&tables).map(found).fold(Expr::from(0), |all, one| all.or(one));
            let word = out.snapshot(&word);
            let flags =
                |count: usize| ((1 << count.saturating_sub(first).min(starts.len())) - 1) << 24;
            out.check(
                word.and(lookup((0..=self.starts.len()).map(flags), &self.count)).equals(0),
                GIVE_UP,
                0,
            );
            for place in 0..starts.len() {
                out.store(
                    self.symbols,
                    (first + place) as u128,
                    word.bits(low(place as u32), bits),
                );
            }
        }
    }
}

/// The decoder without its `accept`s, if it has any and they are proved to leave printed
/// passwords alone. What it takes is printed, so the whole decoder agrees; it gives up on the rest.
fn for_printed(scheme: &Scheme) -> Option<Program> {
    fn give_up(block: &mut [Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Check { site, detail, .. } => (*site, *detail) = (GIVE_UP, 0.into()),
                Stmt::If { then, otherwise, .. } => {
                    [then, otherwise].into_iter().for_each(|block| give_up(block))
                }
                Stmt::For { body, .. } => give_up(body),
                _ => {}
            }
        }
    }
    let alias = scheme.decode.output(Role::Alias)?.vars[0];
    let is_mark = |stmt: &Stmt| matches!(stmt, Stmt::Mark(_));
    // Whether encoding passes a statement without a check, and leaves its variables as they were.
    let idle = |mark: &Stmt| {
        let mut statements = scheme.encode.body.split_inclusive(is_mark);
        let (Stmt::Mark(id), Some(code)) =
            (mark, statements.find(|code| code.last() == Some(mark)))
        else {
            return false;
        };
        let Mark { made, consumed, .. } = &scheme.marks[id.0 as usize];
        let [made, consumed] =
            [made, consumed].map(|all| all.iter().flat_map(|w| &w.vars).collect::<Vec<_>>());
        let mut idle = made == consumed && !made.is_empty();
        walk(code, &mut |stmt| match stmt {
            Stmt::Set { var, .. } => idle &= !made.contains(&var),
            Stmt::Check { .. } => idle = false,
            _ => {}
        });
        idle
    };
    let mut body = Vec::new();
    for code in scheme.decode.body.split_inclusive(is_mark) {
        let raises = |stmt: &Stmt| matches!(stmt, Stmt::Set { var, value, .. } if *var == alias && value.max() > 0);
        let accepts = !body.is_empty() && code.iter().any(raises) && code.last().is_some_and(idle);
        body.extend_from_slice(if accepts { &[] } else { code });
    }
    give_up(&mut body);
    (body.len() < scheme.decode.body.len()).then(|| Program { body, ..scheme.decode.clone() })
}

/// Unoptimised readers for the text as it is printed, and with its separators left out.
pub(crate) fn readers(scheme: &Scheme, target: Target) -> Vec<Reader> {
    let Some(form) = plain_form(scheme) else { return Vec::new() };
    let mut shapes =
        Vec::from([true, false].map(|separated| shape(form, scheme.length.1, separated)));
    shapes.dedup();
    let printed = for_printed(scheme);
    let decode = printed.as_ref().unwrap_or(&scheme.decode);
    let bytes = matches!(&form.alphabets[..], [only] if width(only) == Some(1));
    let order = if bytes { joining(decode, target) } else { None };
    shapes.iter().filter_map(|shape| reader(scheme, decode, shape, order)).collect()
}

fn reader(
    scheme: &Scheme,
    decode: &Program,
    shape: &Shape,
    order: Option<Order>,
) -> Option<Reader> {
    let form = scheme.text.as_ref()?;
    let recognisers: Vec<_> =
        form.alphabets.iter().map(|a| Recogniser::new(a)).collect::<Option<_>>()?;
    let Program { vars, mut inputs, outputs, body } = decode.clone();
    let (symbols, length) = take_symbols(&mut inputs)?;
    let (least, most) = (scheme.length.0.max(1) as usize, scheme.length.1 as usize);
    let suffix = form.suffix().as_bytes();
    let [shortest, longest] = [least, most].map(|count| (shape.ends[count] + suffix.len()) as u32);

    let mut out = Builder { vars, block: Vec::new() };
    let text = out.var("text", 8, longest);
    inputs.push(Port { role: Role::Text, vars: vec![text], max: 255 });
    let (mut bytes, mut count) = (Expr::from(u128::from(longest)), Expr::from(most as u128));
    if least < most {
        let var = out.var("bytes", bit_length(longest.into()), 1);
        inputs.push(Port { role: Role::TextLength, vars: vec![var], max: longest.into() });
        bytes = out.get(var);
        let mut counts = vec![0; longest as usize + 1];
        (least..=most).for_each(|count| counts[shape.ends[count] + suffix.len()] = count);
        count = lookup(counts, &bytes);
        out.check(count.differs(0), GIVE_UP, 0);
    }
    if let Some(length) = length {
        out.set(length, &count);
    }

    let place = Placing { text, symbols, count: count.clone(), starts: &shape.starts };
    match (&recognisers[..], order) {
        ([Recogniser::Byte(tables)], Some(order)) => place.in_groups(&mut out, tables, order),
        _ => place.one_by_one(&mut out, &recognisers),
    }
    let within = |&end: &usize| shape.literals.partition_point(|&(at, _)| at < end);
    out.each(
        lookup(shape.ends.iter().map(within), &count),
        shape.literals.len() as u32,
        |out, i| {
            let found = out.load(text, lookup(shape.literals.iter().map(|&(at, _)| at), &i));
            let wanted = lookup(shape.literals.iter().map(|&(_, byte)| byte.into()), &i);
            out.check(found.equals(wanted), GIVE_UP, 0);
        },
    );
    for (back, &byte) in (1..).zip(suffix.iter().rev()) {
        out.check(out.load(text, bytes.sub(back)).equals(u128::from(byte)), GIVE_UP, 0);
    }
    out.block.extend(body);
    let program = Program { vars: out.vars, inputs, outputs, body: out.block };
    Some(Reader { bytes: (shortest, longest), program })
}

/// The unoptimised printer, which packs its text into words of this many bits.
pub(crate) fn printer(scheme: &Scheme, word: u32) -> Option<Program> {
    let form = plain_form(scheme).filter(|_| scheme.length.0 > 0)?;
    let shape = shape(form, scheme.length.1, true);
    let Program { vars, inputs, mut outputs, body } = scheme.encode.clone();
    let (symbols, length) = take_symbols(&mut outputs)?;
    let mut out = Builder { vars, block: body };
    let count = length.map_or(u128::from(scheme.length.1).into(), |length| out.get(length));
    let (suffix, size) = (form.suffix().as_bytes(), word as usize / 8);
    let longest = shape.ends[scheme.length.1 as usize] + suffix.len();

    let mut words = vec![Expr::from(0); longest.div_ceil(size)];
    let mut place = |start: usize, width: usize, value: Expr| {
        for (at, word) in
            (start / size..).zip(&mut words[start / size..(start + width).div_ceil(size)])
        {
            let [right, left] =
                [(at * size).saturating_sub(start), start.saturating_sub(at * size)];
            let part = value.shr(8 * right as u128).and(mask(8 * (size - left) as u32));
            *word = word.or(part.shl(8 * left as u128));
        }
    };
    let spellings = |alphabet: &Alphabet| {
        let mut entries = Vec::new();
        for (code, text) in &alphabet.symbols {
            entries.resize(*code as usize + 1, packed(text.as_bytes()));
        }
        Table::new(entries)
    };
    let tables: Vec<Table> = form.alphabets.iter().map(|alphabet| spellings(alphabet)).collect();
    for (position, &start) in shape.starts.iter().enumerate() {
        let spelled =
            Expr::lookup(&tables[position % tables.len()], out.load(symbols, position as u128));
        place(start, shape.ends[position + 1] - start, spelled);
    }
    shape.literals.iter().for_each(|&(at, byte)| place(at, 1, u128::from(byte).into()));

    let text = out.var("text", word, words.len() as u32);
    let bytes = out.var("bytes", bit_length(longest as u128), 1);
    out.set(bytes, lookup(shape.ends.iter().map(|end| end + suffix.len()), &count));
    for (at, whole) in words.into_iter().enumerate() {
        let start = at * size;
        let by_count = |byte: &dyn Fn(usize, usize) -> u8| {
            let word =
                |&end| packed(&(start..start + size).map(|at| byte(at, end)).collect::<Vec<_>>());
            match count.constant() {
                Some(count) => word(&shape.ends[count as usize]).into(),
                None => {
                    Expr::lookup(&Table::new(shape.ends.iter().map(word).collect()), count.clone())
                }
            }
        };
        let mut value = whole;
        if start + size > shape.ends[scheme.length.0 as usize] {
            let kept = by_count(&|at, end| if at < end { 0xFF } else { 0 });
            let last = by_count(&|at, end| *suffix.get(at.wrapping_sub(end)).unwrap_or(&0));
            value = value.and(kept).or(last);
        }
        let [then, otherwise] =
            [value, 0.into()].map(|value| out.nested(|out| out.store(text, at as u128, value)));
        let always = start < shape.ends[scheme.length.0 as usize];
        let reached =
            if always { 1.into() } else { Expr::from(start as u128).below(out.get(bytes)) };
        out.branch(reached, then, otherwise);
    }
    outputs.push(Port { role: Role::Text, vars: vec![text], max: mask(word) });
    outputs.push(Port { role: Role::TextLength, vars: vec![bytes], max: longest as u128 });
    Some(Program { vars: out.vars, inputs, outputs, body: out.block })
}
