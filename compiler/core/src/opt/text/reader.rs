//! From the bytes of plain text to symbols.

use std::collections::BTreeSet;

use pws_runtime::schema::Alphabet;

use super::printed::for_printed;
use super::{Shape, lookup, packed, plain_form, shape, take_symbols, width};
use crate::Scheme;
use crate::codec::{GIVE_UP, Reader, Target};
use crate::ir::{Builder, Expr, Port, Program, Role, Table, VarId, bit_length, mask};
use crate::opt::affine::{Column, Forms};
use crate::opt::execute::{Limits, execute};
use crate::opt::graph::{Id, Node};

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

/// Unoptimised readers for the text as it is printed, and with its separators left out.
pub(crate) fn readers(scheme: &Scheme, target: Target) -> Vec<Reader> {
    let Some(form) = plain_form(scheme) else { return Vec::new() };
    let mut shapes =
        Vec::from([true, false].map(|separated| shape(form, scheme.length.1, separated)));
    shapes.dedup();
    let printed = for_printed(scheme, target);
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
    let place = Placing { text, symbols, count: count.clone(), starts: &shape.starts };
    match (&recognisers[..], order) {
        ([Recogniser::Byte(tables)], Some(order)) => place.in_groups(&mut out, tables, order),
        _ => place.one_by_one(&mut out, &recognisers),
    }
    out.block.extend(body);
    let program = Program { vars: out.vars, inputs, outputs, body: out.block };
    Some(Reader { bytes: (shortest, longest), program })
}
