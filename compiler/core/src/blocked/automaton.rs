//! An Aho-Corasick automaton over classes of symbols, packed by row displacement.

use std::collections::{BTreeMap, HashSet, VecDeque};

use pws_runtime::schema::bit_length;

/// A state is the offset of its row in `moves`, and the start is 0. In state `s`, class `c` leads
/// to `moves[s + c] >> class_bits` if that entry's low bits are `c`, and else to `first[c]`.
/// No two rows share an offset, so an entry of another row never has the right low bits.
pub(super) struct Automaton {
    pub first: Vec<u128>,
    pub moves: Vec<u128>,
    pub class_bits: u32,
    /// The state after the last letter of a word. It is the greatest.
    pub found: u128,
}

/// The start of some word.
#[derive(Default)]
struct Node {
    children: BTreeMap<char, usize>,
    /// The node of its longest proper suffix that has one.
    suffix: usize,
    ends_word: bool,
}

struct Trie(Vec<Node>);

impl Trie {
    fn new<'a>(words: impl Iterator<Item = &'a String>) -> Trie {
        let mut nodes = vec![Node::default()];
        for word in words {
            let mut at = 0;
            for letter in word.chars() {
                let new = nodes.len();
                at = *nodes[at].children.entry(letter).or_insert(new);
                if at == new {
                    nodes.push(Node::default());
                }
            }
            nodes[at].ends_word = true;
        }
        let mut trie = Trie(nodes);
        let mut queue: VecDeque<usize> = trie.0[0].children.values().copied().collect();
        while let Some(parent) = queue.pop_front() {
            for (letter, child) in trie.0[parent].children.clone() {
                let suffix = trie.step(trie.0[parent].suffix, letter);
                trie.0[child].suffix = suffix;
                trie.0[child].ends_word |= trie.0[suffix].ends_word;
                queue.push_back(child);
            }
        }
        trie
    }

    fn step(&self, mut at: usize, letter: char) -> usize {
        loop {
            match self.0[at].children.get(&letter) {
                Some(&child) => return child,
                None if at == 0 => return 0,
                None => at = self.0[at].suffix,
            }
        }
    }

    /// The node after a symbol, or `None` if a word ends in it.
    fn read(&self, at: usize, reading: &str) -> Option<usize> {
        let step = |at, letter| Some(self.step(at, letter)).filter(|&at| !self.0[at].ends_word);
        reading.chars().try_fold(if reading.is_empty() { 0 } else { at }, step)
    }
}

impl Automaton {
    /// `readings` holds the letters of each class; an empty one breaks any word.
    /// `None` if no word can be spelt in `longest` symbols.
    pub fn new(words: &[String], readings: &[String], longest: usize) -> Option<Automaton> {
        let letters: HashSet<char> = readings.iter().flat_map(|reading| reading.chars()).collect();
        let widest = readings.iter().map(|reading| reading.chars().count()).max()?;
        let possible = |word: &&String| {
            word.chars().count() <= longest * widest && word.chars().all(|c| letters.contains(&c))
        };
        let trie = Trie::new(words.iter().filter(possible));
        if trie.0.len() == 1 {
            return None;
        }
        let first: Vec<_> = readings.iter().map(|reading| trie.read(0, reading)).collect();

        let mut offsets = vec![None; trie.0.len()];
        let mut packing = Packing::default();
        let mut queue: VecDeque<usize> =
            [0].into_iter().chain(first.iter().flatten().copied()).collect();
        while let Some(node) = queue.pop_front() {
            if offsets[node].is_none() {
                let row = readings.iter().map(|reading| trie.read(node, reading)).enumerate();
                let row: Vec<_> = row.filter(|&(class, next)| next != first[class]).collect();
                queue.extend(row.iter().filter_map(|entry| entry.1));
                offsets[node] = Some(packing.place(&row, readings.len()));
            }
        }

        let found = packing.starts.len();
        let state = |node: Option<usize>| node.and_then(|at| offsets[at]).unwrap_or(found) as u128;
        // An empty entry names class 0, which leads to the start from every state.
        let class_bits = bit_length(readings.len() as u128 - 1);
        let entry = |(class, next)| state(next) << class_bits | class as u128;
        packing.entries.resize(found + readings.len(), None);
        Some(Automaton {
            first: first.iter().copied().map(state).collect(),
            moves: packing.entries.iter().map(|slot| slot.map_or(0, entry)).collect(),
            class_bits,
            found: found as u128,
        })
    }
}

/// A class, and the node that it leads to.
type Move = (usize, Option<usize>);

/// Rows laid over one another.
#[derive(Default)]
struct Packing {
    entries: Vec<Option<Move>>,
    /// Whether a row starts at each offset.
    starts: Vec<bool>,
}

impl Packing {
    /// Puts a row in the first gap near the end, and gives its offset.
    fn place(&mut self, row: &[Move], width: usize) -> usize {
        let is_free = |at: usize| self.entries.get(at).is_none_or(Option::is_none);
        let mut offset = self.starts.len().saturating_sub(4 * width);
        while self.starts.get(offset) == Some(&true) || !row.iter().all(|m| is_free(offset + m.0)) {
            offset += 1;
        }
        self.starts.resize(self.starts.len().max(offset + 1), false);
        self.entries.resize(self.starts.len() + width, None);
        self.starts[offset] = true;
        row.iter().for_each(|&entry| self.entries[offset + entry.0] = Some(entry));
        offset
    }
}
