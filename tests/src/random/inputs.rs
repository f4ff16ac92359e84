//! Passwords that are right, nearly right and wrong.

use fastrand::Rng;
use pws_compiler::{Data, Scheme};
use pws_samples::value;

use crate::trial::{Answer, Query, Salt, reference};

/// What people put into a password by mistake, or without meaning anything by it.
const STRAYS: [&str; 12] =
    [" ", "\r\n", "-", "\u{3000}", "\u{FEFF}", "\u{3099}", "é", "Ａ", "a", "[", "😂", "[one]"];

/// For each of some random states: encodings, and decodings of its password and of damaged ones.
pub fn queries(scheme: &Scheme, seed: u64, states: u32) -> Vec<Query> {
    let rng = &mut Rng::with_seed(seed);
    let mut queries = Vec::new();
    for round in 0..states {
        let [state, salt, key] = scheme.types().each_ref().map(|ty| value(rng, ty));
        let data = Data { state, salt, key: key.clone() };
        let given = Query::Encode(data.clone(), Salt::Given);
        let symbols = match reference(scheme, &given) {
            Answer::Encoded { symbols, .. } => symbols,
            _ => noise(rng, scheme),
        };
        let choice = if round % 2 == 0 { Salt::Lowest } else { Salt::Seeded(rng.u32(..)) };
        queries.extend([given, Query::Encode(data, choice)]);
        if let Some(form) = &scheme.text {
            let mut text = form.print(&symbols);
            if round % 3 > 0 {
                let at = text.floor_char_boundary(rng.usize(..=text.len()));
                text.insert_str(at, STRAYS[rng.usize(..STRAYS.len())]);
            }
            queries.push(Query::Read(
                if round % 4 == 1 { text.to_lowercase() } else { text },
                key.clone(),
            ));
        }
        let tries = [
            damage(rng, scheme, &symbols),
            damage(rng, scheme, &symbols),
            noise(rng, scheme),
            symbols,
        ];
        queries.extend(tries.map(|symbols| Query::Decode(symbols, key.clone())));
    }
    queries
}

fn symbol(rng: &mut Rng, scheme: &Scheme, position: usize) -> u16 {
    let Some(form) = &scheme.text else { return rng.u8(..).into() };
    let symbols = &form.alphabet(position).symbols;
    symbols[rng.usize(..symbols.len())].0 as u16
}

fn noise(rng: &mut Rng, scheme: &Scheme) -> Vec<u16> {
    let (length, lowest) = (rng.u32(scheme.length.0..=scheme.length.1) as usize, rng.u8(..4) == 0);
    (0..length)
        .map(|at| if lowest && at * 3 < length * 2 { 0 } else { symbol(rng, scheme, at) })
        .collect()
}

fn damage(rng: &mut Rng, scheme: &Scheme, symbols: &[u16]) -> Vec<u16> {
    let mut symbols = symbols.to_vec();
    let at = rng.usize(..symbols.len().max(1));
    match rng.u8(..12) {
        _ if symbols.is_empty() => symbols.push(0),
        0 => drop(symbols.remove(at)),
        1 => symbols.push(symbol(rng, scheme, symbols.len())),
        2 => symbols[at] = rng.u8(..).into(),
        3 => symbols.swap(at, at.saturating_sub(1)),
        _ => symbols[at] = symbol(rng, scheme, at),
    }
    symbols
}
