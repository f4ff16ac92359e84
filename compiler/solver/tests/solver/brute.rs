//! Every answer, worked out by trying every case on the reference evaluator.

use std::collections::{BTreeMap, BTreeSet};

use pws_compiler::{Outcome, Scheme};
use pws_runtime::schema::Value;
use pws_solver::{alphabet, spell};

pub struct Brute<'a> {
    pub scheme: &'a Scheme,
    pub key: Value,
    pub strings: usize,
    pub accepted: BTreeMap<Vec<u16>, Outcome>,
}

impl<'a> Brute<'a> {
    /// Decodes every string, unless there are more than `most`.
    pub fn new(scheme: &'a Scheme, most: usize) -> Option<Self> {
        let (mut all, mut layer) = (Vec::new(), vec![Vec::new()]);
        for length in 0..=scheme.length.1 {
            if length >= scheme.length.0 {
                all.extend(layer.clone());
            }
            let codes = &alphabet(scheme, length as usize).symbols;
            let longer = if length < scheme.length.1 { layer.len() * codes.len() } else { 0 };
            if all.len() + longer > most {
                return None;
            }
            let extend = |start: &Vec<u16>| {
                codes.iter().map(|code| [&start[..], &[code.0 as u16]].concat()).collect::<Vec<_>>()
            };
            layer = layer.iter().filter(|_| longer > 0).flat_map(extend).collect();
        }
        let (key, strings) = (scheme.initial().key, all.len());
        let decode = |symbols: Vec<u16>| {
            scheme.decode(&symbols, &key).ok().map(|outcome| (symbols, outcome))
        };
        let accepted = all.into_iter().filter_map(decode).collect();
        Some(Brute { scheme, key, strings, accepted })
    }

    /// The passwords that their own state and salt encode to.
    pub fn printed(&self) -> BTreeSet<Vec<u16>> {
        let printed =
            |outcome: &Outcome| self.scheme.encode(&outcome.data).ok().map(|again| again.symbols);
        self.accepted.values().filter_map(printed).collect()
    }

    pub fn states(&self) -> BTreeSet<Value> {
        self.printed().iter().map(|symbols| self.accepted[symbols].data.state.clone()).collect()
    }

    /// The accepted password that has these spellings.
    pub fn read(&self, word: &[String]) -> Option<Vec<u16>> {
        let code = |(at, spelling): (usize, &String)| {
            alphabet(self.scheme, at).code(spelling).map(|code| code as u16)
        };
        let symbols = word.iter().enumerate().map(code).collect::<Option<Vec<u16>>>()?;
        self.accepted.contains_key(&symbols).then_some(symbols)
    }

    /// For wrong symbols and for swaps, the typos that are accepted and all typos.
    pub fn typos(&self) -> [(usize, usize); 2] {
        let mut tallies = [(0, 0); 2];
        for word in self.printed().iter().map(|symbols| spell(self.scheme, symbols)) {
            for at in 0..word.len() {
                let spellings = alphabet(self.scheme, at).symbols.iter().map(|entry| &entry.1);
                let wrong = spellings.map(|spelling| (0, replaced(&word, at..at + 1, &[spelling])));
                let swap = word
                    .get(at + 1)
                    .map(|next| (1, replaced(&word, at..at + 2, &[next, &word[at]])));
                for (kind, typo) in wrong.chain(swap).filter(|typo| typo.1 != word) {
                    tallies[kind].0 += usize::from(self.read(&typo).is_some());
                    tallies[kind].1 += 1;
                }
            }
        }
        tallies
    }

    /// The accepted passwords that are one slip from a word.
    pub fn neighbours(&self, word: &[String]) -> BTreeSet<Vec<u16>> {
        let grid = self.scheme.text.as_ref().is_some_and(|form| form.grid.is_some());
        let near = |symbols: &&Vec<u16>| {
            let other = spell(self.scheme, symbols);
            let (short, long) =
                if other.len() < word.len() { (&other[..], word) } else { (word, &other[..]) };
            let differing: Vec<usize> =
                (0..short.len()).filter(|&at| short[at] != long[at]).collect();
            match (long.len() - short.len(), &differing[..]) {
                (0, [_]) => true,
                (0, &[a, b]) => (grid || b == a + 1) && short[a] == long[b] && short[b] == long[a],
                (1, _) => (0..long.len()).any(|at| replaced(long, at..at + 1, &[]) == short),
                _ => false,
            }
        };
        self.accepted.keys().filter(near).cloned().collect()
    }
}

fn replaced(word: &[String], range: std::ops::Range<usize>, with: &[&String]) -> Vec<String> {
    let mut word = word.to_vec();
    word.splice(range, with.iter().map(|&spelling| spelling.clone()));
    word
}
