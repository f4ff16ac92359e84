//! Reading and printing of plain text, written as programs and joined to a scheme's own, so that
//! the optimiser sees text and logic as one.
//!
//! It needs every symbol of a position to take the same number of bytes.

use pws_runtime::schema::Alphabet;

use crate::Scheme;
use crate::codec::{GIVE_UP, Reader};
use crate::ir::{Builder, Expr, Port, Program, Role, Table, VarId, bit_length, mask};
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

/// Unoptimised readers for the text as it is printed, and with its separators left out.
pub(crate) fn readers(scheme: &Scheme) -> Vec<Reader> {
    let Some(form) = plain_form(scheme) else { return Vec::new() };
    let mut shapes =
        Vec::from([true, false].map(|separated| shape(form, scheme.length.1, separated)));
    shapes.dedup();
    shapes.iter().filter_map(|shape| reader(scheme, form, shape)).collect()
}

fn reader(scheme: &Scheme, form: &TextForm, shape: &Shape) -> Option<Reader> {
    let recognisers: Vec<_> =
        form.alphabets.iter().map(|a| Recogniser::new(a)).collect::<Option<_>>()?;
    let Program { vars, mut inputs, outputs, body } = scheme.decode.clone();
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

    let period = recognisers.len() as u128;
    let stride = shape.starts.get(recognisers.len()).map(|next| next - shape.starts[0]);
    for (first, recogniser) in recognisers.iter().enumerate() {
        let starts: Vec<_> =
            shape.starts.iter().copied().skip(first).step_by(period as usize).collect();
        let even = stride.filter(|&step| starts.windows(2).all(|pair| pair[1] - pair[0] == step));
        let rounds = count.add(period - 1 - first as u128).div(period);
        out.each(rounds, starts.len() as u32, |out, round| {
            let start = match (even, starts.first()) {
                (Some(step), Some(&start)) => round.mul(step as u128).add(start as u128),
                _ => lookup(starts.iter().copied(), &round),
            };
            let [known, symbol] = recogniser.read(out, text, &start);
            out.check(known, GIVE_UP, 0);
            out.store(symbols, round.mul(period).add(first as u128), symbol);
        });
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
