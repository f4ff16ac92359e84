//! Computes one affine word as an XOR of terms: table look-ups, or shifts and masks.

use super::affine::{Form, set_bits};
use super::cost::{LOOKUP, OPERATION, SWAP};
use super::graph::{Graph, Id, Node, ZERO, bytes_for, low_bits, width};
use crate::ir::Op;

/// The most bits that index a table which joins several pieces.
const WIDEST_WINDOW: u32 = 10;
/// The same for a table that is expected to serve many windows, and its most bytes.
const WIDEST_SHARED: u32 = 12;
const LARGEST_SHARED: usize = 8192;
/// How many look-ups of one table make it likely that pairs of them repeat.
const OFTEN: usize = 8;

/// What a field of a value contributes to the word.
struct Piece {
    base: Id,
    low: u32,
    count: u32,
    /// The bits that it can change.
    ones: u64,
    /// For a single bit, `None`: its contribution is `ones`. For a source that is a look-up by
    /// the field, its table and the column of each bit of an entry.
    through: Option<(usize, Vec<(u32, u64)>)>,
}

enum Term {
    /// Some bits of a value, perhaps with its bytes swapped, moved left by a distance.
    Move {
        swapped: bool,
        base: Id,
        mask: u64,
        distance: i32,
    },
    Window(Window),
}

/// A look-up of the sum of some pieces.
#[derive(Clone, Default)]
struct Window {
    pieces: std::ops::Range<usize>,
    /// Entries are kept this many places to the right.
    shift: u32,
    /// Whether other windows are expected to have the same table, and bear part of `bytes`.
    shared: bool,
    time: usize,
    bytes: usize,
}

/// The prices at which a plan is made.
#[derive(Clone, Copy)]
pub(super) struct Prices<'a> {
    /// How many look-ups each table had before fusion.
    pub lookups: &'a [usize],
    /// The cost of a byte of table.
    pub byte: usize,
    /// Whether a source that is a look-up is folded into the new tables.
    pub through: bool,
}

/// A way to compute a word.
pub(super) struct Plan {
    constant: u64,
    pieces: Vec<Piece>,
    terms: Vec<Term>,
    /// Whether the terms make the word with its bytes swapped.
    swapped: bool,
    /// The cost of its operations.
    pub time: usize,
    /// The bytes of its tables.
    pub bytes: usize,
}

/// The extent of a window over some pieces of one base.
struct Span {
    low: u32,
    count: u32,
    len: usize,
    /// Whether the field needs a mask.
    masked: bool,
}

fn span(graph: &Graph, base: Id, low: u32, high: u32) -> Span {
    let masked = width(graph[base].ones) > high;
    let greatest = if masked { low_bits(high - low) } else { graph[base].max >> low };
    Span { low, count: high - low, len: greatest as usize + 1, masked }
}

fn pieces(graph: &Graph, form: &Form, map: &[Id], through: bool) -> (u64, Vec<Piece>) {
    let (mut constant, mut pieces) = (form.constant, Vec::new());
    for columns in form.columns.chunk_by(|a, b| a.source() == b.source()) {
        let source = map[columns[0].source()];
        match graph[source].node {
            Node::Const(number) => {
                let set = columns.iter().filter(|column| number >> column.bit() & 1 != 0);
                set.for_each(|column| constant ^= column.value);
            }
            Node::Lookup(table, index) if through && graph[index].max < 1 << WIDEST_WINDOW => {
                let (base, low, count) = graph.as_field(index);
                let ones = columns.iter().fold(0, |ones, column| ones | column.value);
                let columns = columns.iter().map(|column| (column.bit(), column.value)).collect();
                pieces.push(Piece { base, low, count, ones, through: Some((table, columns)) });
            }
            _ => {
                let (base, low, _) = graph.as_field(source);
                for column in columns {
                    if graph[source].ones >> column.bit() & 1 != 0 {
                        let (low, ones) = (low + column.bit(), column.value);
                        pieces.push(Piece { base, low, count: 1, ones, through: None });
                    }
                }
            }
        }
    }
    pieces.sort_by_key(|piece| (piece.base, piece.low));
    (constant, pieces)
}

impl Plan {
    /// The cheapest plan found for a form, whose sources `map` renames.
    pub fn new(graph: &Graph, form: &Form, map: &[Id], prices: Prices) -> Plan {
        let plain = Plan::direct(graph, form, map, prices);
        if plain.time <= 3 * SWAP
            || prices.through
            || form.ones.count_ones() < graph.target.word * 3 / 4
        {
            return plain;
        }
        let form = form.map(|x| swapped(graph, x));
        let other = Plan::direct(graph, &form, map, prices);
        let other = Plan { swapped: true, time: other.time + SWAP, ..other };
        let cost = |plan: &Plan| plan.time + plan.bytes * prices.byte;
        if cost(&other) < cost(&plain) { other } else { plain }
    }

    fn direct(graph: &Graph, form: &Form, map: &[Id], prices: Prices) -> Plan {
        let (constant, pieces) = pieces(graph, form, map, prices.through);
        let mut plan = Plan {
            constant,
            pieces: Vec::new(),
            terms: Vec::new(),
            swapped: false,
            time: 0,
            bytes: 0,
        };
        let mut start = 0;
        for group in pieces.chunk_by(|a, b| a.base == b.base) {
            let moved = moves(graph, group, false).map(|plain| match plain.1 > 2 * SWAP {
                true => {
                    moves(graph, group, true).filter(|swapped| swapped.1 < plain.1).unwrap_or(plain)
                }
                false => plain,
            });
            let (terms, time, bytes) = match moved {
                Some((terms, time)) if time <= 3 * OPERATION => (terms, time, 0),
                _ => match (windows(graph, group, start, prices), moved) {
                    ((_, time, bytes), Some((terms, less)))
                        if less <= time + bytes * prices.byte =>
                    {
                        (terms, less, 0)
                    }
                    (found, _) => found,
                },
            };
            plan.terms.extend(terms);
            (plan.time, plan.bytes, start) =
                (plan.time + time, plan.bytes + bytes, start + group.len());
        }
        // The first term is not XORed with anything.
        plan.time = plan.time.saturating_sub(OPERATION);
        Plan { pieces, ..plan }
    }

    pub fn build(&self, graph: &mut Graph) -> Id {
        let mut constant = self.constant;
        let mut terms = Vec::new();
        for term in &self.terms {
            terms.push(match *term {
                Term::Move { base, swapped, mask, distance } => {
                    let base = if swapped { swap(graph, base) } else { base };
                    let masked = graph.with(Op::And, base, mask);
                    graph.shift(masked, distance)
                }
                Term::Window(Window { ref pieces, shift, shared, .. }) => {
                    let pieces = &self.pieces[pieces.clone()];
                    let ones = pieces.iter().fold(0, |ones, piece| ones | piece.ones);
                    // As much of the constant as does not widen the table goes into it.
                    let taken = constant & low_bits(8 * bytes_for(ones >> shift) as u32) << shift;
                    let taken = if shared { 0 } else { taken };
                    constant ^= taken;
                    window(graph, pieces, taken, shift)
                }
            });
        }
        // A balanced tree keeps the chain of dependencies short.
        while terms.len() > 1 {
            let join = |pair: &[Id]| graph.binary(Op::Xor, pair[0], *pair.get(1).unwrap_or(&ZERO));
            terms = terms.chunks(2).map(join).collect();
        }
        let word = graph.with(Op::Xor, terms.pop().unwrap_or(ZERO), constant);
        if self.swapped { swap(graph, word) } else { word }
    }
}

fn swapped(graph: &Graph, number: u64) -> u64 {
    number.swap_bytes() >> (64 - graph.target.word)
}

/// A word with its bytes in the opposite order, written as compilers recognise it.
fn swap(graph: &mut Graph, word: Id) -> Id {
    let mut word = graph.opaque(word);
    for distance in [8, 16, 32] {
        if distance < graph.target.word {
            let lower = graph.full / ((1 << distance) + 1);
            let (kept, high) =
                (graph.with(Op::And, word, lower), graph.shift(word, -(distance as i32)));
            let (up, down) = (graph.shift(kept, distance as i32), graph.with(Op::And, high, lower));
            let both = graph.binary(Op::Or, up, down);
            word = graph.opaque(both);
        }
    }
    word
}

/// One term for each distance that bits move, unless there is a look-up among the pieces.
fn moves(graph: &Graph, pieces: &[Piece], swap: bool) -> Option<(Vec<Term>, usize)> {
    let mut masks = [0u64; 128];
    let (mut rightward, mut leftward) = (0u64, 0u64);
    for piece in pieces {
        if piece.through.is_some() {
            return None;
        }
        let (mut ones, low) =
            (piece.ones, if swap { piece.low ^ (graph.target.word - 8) } else { piece.low });
        while ones != 0 {
            masks[(64 + ones.trailing_zeros() - low) as usize] ^= 1 << low;
            ones &= ones - 1;
        }
        leftward |= piece.ones >> low;
        rightward |= piece.ones.unbounded_shl(64 - low);
    }
    let base = pieces[0].base;
    let ones = if swap { swapped(graph, graph[base].ones) } else { graph[base].ones };
    let (mut terms, mut operations) = (Vec::new(), 0);
    for at in set_bits(rightward).chain(set_bits(leftward).map(|bit| bit + 64)) {
        let (mask, distance) = (masks[at as usize], at as i32 - 64);
        let staying = ones & !low_bits((-distance).max(0) as u32);
        operations += 1 + usize::from(distance != 0) + usize::from(staying != mask);
        terms.push(Term::Move { base, swapped: swap, mask, distance });
    }
    Some((terms, operations * OPERATION + if swap { SWAP } else { 0 }))
}

/// How many windows are likely to have the table of these pieces: more than one if they only
/// move whole entries of a table that is looked up often.
fn sharers(graph: &Graph, pieces: &[Piece], lookups: &[usize]) -> usize {
    let Some((table, _)) = pieces[0].through else { return 1 };
    let ones = graph.tables[table].ones;
    let moves_entry = |piece: &Piece| {
        piece.through.as_ref().is_some_and(|through| through.0 == table)
            && piece.ones >> piece.ones.trailing_zeros() == ones >> ones.trailing_zeros()
    };
    match lookups.get(table) {
        Some(&count @ OFTEN..) if pieces.iter().all(moves_entry) => (count / pieces.len()).max(1),
        _ => 1,
    }
}

/// The cheapest cut of the pieces into tables, with its time and bytes.
fn windows(
    graph: &Graph,
    pieces: &[Piece],
    start: usize,
    prices: Prices,
) -> (Vec<Term>, usize, usize) {
    // For each first piece: the cost from there on, and the window that starts there.
    let mut best = vec![(0, Window::default()); pieces.len() + 1];
    for first in (0..pieces.len()).rev() {
        let Piece { base, low, .. } = pieces[first];
        let (mut end, mut high, mut ones) = (first, low, 0);
        best[first].0 = usize::MAX;
        while end < pieces.len() {
            high = high.max(pieces[end].low + pieces[end].count);
            ones |= pieces[end].ones;
            end += 1;
            let sharers = sharers(graph, &pieces[first..end], prices.lookups);
            let alone = high - low <= WIDEST_WINDOW || end == first + 1;
            if !alone && (sharers == 1 || high - low > WIDEST_SHARED) {
                break;
            }
            let Span { len, masked, .. } = span(graph, base, low, high);
            let time = LOOKUP + ((low > 0) as usize + masked as usize) * OPERATION;
            let rest = best[end].0;
            let mut offer = |shift: u32, sharers: usize| {
                let bytes = len * bytes_for(ones >> shift);
                let (time, shared) = (time + (shift > 0) as usize * OPERATION, sharers > 1);
                let total = time + bytes / sharers * prices.byte + rest;
                if total <= best[first].0 && if shared { bytes <= LARGEST_SHARED } else { alone } {
                    let pieces = start + first..start + end;
                    best[first] =
                        (total, Window { pieces, shift, shared, time, bytes: bytes / sharers });
                }
            };
            offer(ones.trailing_zeros(), sharers);
            offer(0, 1);
        }
    }
    let (mut terms, mut first, mut time, mut bytes) = (Vec::new(), 0, 0, 0);
    while first < pieces.len() {
        let window = best[first].1.clone();
        (first, time, bytes) =
            (window.pieces.end - start, time + window.time, bytes + window.bytes);
        terms.push(Term::Window(window));
    }
    (terms, time, bytes)
}

/// Builds a table by doubling, and looks the window up in it.
fn window(graph: &mut Graph, pieces: &[Piece], constant: u64, shift: u32) -> Id {
    let base = pieces[0].base;
    let high = pieces.iter().map(|piece| piece.low + piece.count).max().unwrap_or(0);
    let Span { low, count, len, .. } = span(graph, base, pieces[0].low, high);
    let mut basis = [0; 64];
    for piece in pieces.iter().filter(|piece| piece.through.is_none()) {
        basis[(piece.low - low) as usize] ^= piece.ones >> shift;
    }
    let mut entries = vec![constant >> shift; len];
    let table = entries.as_mut_slice();
    let mut at = if pieces.iter().any(|piece| piece.through.is_none()) { 1 } else { len };
    while at < len {
        table[at] = table[at & (at - 1)] ^ basis[at.trailing_zeros() as usize];
        at += 1;
    }
    for piece in pieces {
        let Some((inner, columns)) = &piece.through else { continue };
        let own = contributions(&graph.tables[*inner].entries, columns, shift);
        let (own, mask) = (own.as_slice(), low_bits(piece.count) as usize);
        let mut at = 0;
        while at < len {
            let index = at >> (piece.low - low) & mask;
            if index < own.len() {
                table[at] ^= own[index];
            }
            at += 1;
        }
    }
    let index = graph.field(base, low, count);
    let found = graph.tabulated(entries, index);
    graph.shift(found, shift as i32)
}

/// The XOR of the columns that each entry selects.
fn contributions(entries: &[u64], columns: &[(u32, u64)], shift: u32) -> Vec<u64> {
    let mut made = vec![0; entries.len()];
    let (out, mut at) = (made.as_mut_slice(), 0);
    while at < entries.len() {
        if at > 0 && entries[at] == entries[at - 1] {
            out[at] = out[at - 1];
        } else {
            let mut rest = columns;
            while let [(bit, column), more @ ..] = rest {
                out[at] ^= (entries[at] >> bit & 1) * (column >> shift);
                rest = more;
            }
        }
        at += 1;
    }
    made
}
