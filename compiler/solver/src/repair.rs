//! The valid passwords that are nearest to a mistyped one.

use std::collections::BTreeMap;
use std::fmt;

use pws_compiler::Scheme;
use pws_compiler::text::TextForm;
use pws_runtime::schema::Value;
use pws_runtime::text::Reader;
use unicode_normalization::UnicodeNormalization;

use crate::judge::Judge;
use crate::{Budget, Exhausted, model};

/// Characters that are taken for each other, besides those that differ only in case or accent.
const ALIKE: &[&str] = &[
    "0OQD",
    "1IL|!",
    "1I7",
    "IJT",
    "2Z",
    "5S",
    "6G",
    "6b",
    "8B",
    "38",
    "9gq",
    "4A",
    "UV",
    "VY",
    "MN",
    "nh",
    "CG",
    "EF",
    "PR",
    "ぬめ",
    "はほ",
    "わねれ",
    "るろ",
    "さち",
    "さき",
    "あお",
    "いり",
    "けは",
    "こに",
    "まも",
    "らう",
    "シツ",
    "ソン",
    "クケ",
    "ウワフ",
    "コユ",
];
/// The candidates that are judged at once.
const BATCH: usize = 1024;

/// One slip, undone. Positions count from zero, in the password as it stood before.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edit<S = String> {
    /// At this position, the first symbol was typed for the second, which looks like it.
    Alike(usize, S, S),
    /// This symbol and the next were exchanged.
    Swap(usize),
    /// This symbol was typed at this position and does not belong.
    Extra(usize, S),
    /// The dot in the first cell of a grid belongs in the second.
    Moved(S, S),
    /// At this position, the first symbol was typed for the second.
    Wrong(usize, S, S),
    /// This symbol was left out at this position.
    Missing(usize, S),
    /// This cell of a grid should have a dot, or should not.
    Dot(S, bool),
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Edit::Alike(at, typed, meant) => {
                write!(f, "symbol {} is `{meant}`, which looks like `{typed}`", at + 1)
            }
            Edit::Swap(at) => write!(f, "symbols {} and {} change places", at + 1, at + 2),
            Edit::Extra(at, typed) => write!(f, "symbol {}, `{typed}`, is left out", at + 1),
            Edit::Moved(from, to) => write!(f, "the dot at {from} moves to {to}"),
            Edit::Wrong(at, typed, meant) => {
                write!(f, "symbol {} is `{meant}`, not `{typed}`", at + 1)
            }
            Edit::Missing(at, meant) => write!(f, "`{meant}` is put in as symbol {}", at + 1),
            Edit::Dot(cell, true) => write!(f, "a dot is added at {cell}"),
            Edit::Dot(cell, false) => write!(f, "the dot at {cell} is left out"),
        }
    }
}

impl<S> Edit<S> {
    /// How unlikely the slip is, in rough terms. A swap or an extra symbol has no choice of
    /// symbol in it, so each is likelier than any one wrong symbol.
    fn cost(&self) -> u32 {
        match self {
            Edit::Alike(..) => 1,
            Edit::Swap(_) | Edit::Extra(..) | Edit::Moved(..) => 3,
            Edit::Wrong(..) | Edit::Missing(..) | Edit::Dot(..) => 4,
        }
    }
}

/// A valid password, and how it differs from what was typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    /// Its symbols.
    pub symbols: Vec<u16>,
    /// The changes, in order; none if the password was valid as typed.
    pub edits: Vec<Edit>,
}

/// The nearest valid passwords.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repairs {
    /// All of them take the same number of edits. The likeliest is first.
    pub nearest: Vec<Repair>,
    /// Whether every password within that many edits, or else within the limit, was tried.
    pub complete: bool,
}

/// What was typed, cut into symbols: each is spelled as the scheme prints it, unless it is none
/// of the scheme's. For a grid or a save block, [`spell`] its symbols instead.
pub fn tokens(form: &TextForm, text: &str) -> Vec<String> {
    let tables = form.tables();
    let (mut reader, mut tokens) = (Reader::new(&tables, text), Vec::new());
    while !reader.is_done() {
        // After a missing or extra symbol, the others are of their neighbours' alphabets.
        let read = |at: usize| {
            let mut ahead = reader.clone();
            let symbol = ahead.symbol(at, 0).ok()?;
            Some((form.alphabet(at).spelling(symbol.into())?.to_owned(), ahead))
        };
        match (tokens.len()..).take(form.alphabets.len()).find_map(read) {
            Some((token, ahead)) => {
                tokens.push(token);
                reader = ahead;
            }
            None => tokens.extend(reader.skip_character().map(String::from)),
        }
    }
    tokens
}

/// The spelling of each of a password's symbols.
pub fn spell(scheme: &Scheme, symbols: &[u16]) -> Vec<String> {
    let spelling =
        |(at, &symbol): (usize, &u16)| model::alphabet(scheme, at).spelling(symbol.into());
    symbols.iter().enumerate().filter_map(spelling).map(str::to_owned).collect()
}

fn look_alike(a: &str, b: &str) -> bool {
    let base = |text: &str| {
        let mut letters =
            text.nfd().filter(|&c| !unicode_normalization::char::is_combining_mark(c));
        letters.next().filter(|_| letters.next().is_none())
    };
    let (Some(a), Some(b)) = (base(a), base(b)) else { return false };
    let within = |group: &str, c: char| group.contains([c, c.to_ascii_uppercase()]);
    a.to_lowercase().eq(b.to_lowercase())
        || ALIKE.iter().any(|group| within(group, a) && within(group, b))
}

/// The valid passwords that the fewest edits, and at most `most`, make of the typed symbols.
pub fn repair(
    scheme: &Scheme,
    key: &Value,
    typed: &[String],
    most: usize,
    budget: &mut Budget,
) -> Repairs {
    let mut mender = Mender::new(scheme, key, budget);
    let mut word: Vec<usize> = typed.iter().map(|token| mender.letter(token)).collect();
    let mut complete =
        (0..=most).try_for_each(|edits| mender.round(&word, &mut Vec::new(), edits)).is_ok();
    // Any number of characters that are no symbols may be the same misreading.
    let mut edits = Vec::new();
    for (at, letter) in word.iter_mut().enumerate() {
        let alphabet = &mender.codes[at % mender.codes.len()];
        let alike = |&other: &usize| {
            alphabet[other].is_some()
                && look_alike(&mender.letters[*letter], &mender.letters[other])
        };
        if alphabet[*letter].is_none()
            && let Some(meant) = (0..alphabet.len()).find(alike)
        {
            edits.push(Edit::Alike(at, std::mem::replace(letter, meant), meant));
        }
    }
    if complete && edits.len() > most {
        complete = mender.round(&word, &mut edits, 0).is_ok();
    }
    let mut nearest: Vec<_> = std::mem::take(&mut mender.found).into_iter().collect();
    nearest.sort_by(|a, b| a.1.cmp(&b.1));
    let nearest =
        nearest.into_iter().map(|(symbols, (_, edits))| Repair { symbols, edits }).collect();
    Repairs { nearest, complete }
}

/// Candidates of one length that await their judge.
struct Queue {
    judge: Judge,
    symbols: Vec<u16>,
    edits: Vec<Vec<Edit<usize>>>,
}

/// Edits words, whose letters are positions in `letters`, and keeps those that are passwords.
struct Mender<'a> {
    scheme: &'a Scheme,
    key: &'a Value,
    budget: &'a mut Budget,
    /// The spellings of all symbols, then those of whatever else was typed.
    letters: Vec<String>,
    /// How many letters are symbols.
    symbols: usize,
    /// For each alphabet, the code of each letter.
    codes: Vec<Vec<Option<u16>>>,
    queues: BTreeMap<usize, Queue>,
    found: BTreeMap<Vec<u16>, (u32, Vec<Edit>)>,
}

impl<'a> Mender<'a> {
    fn new(scheme: &'a Scheme, key: &'a Value, budget: &'a mut Budget) -> Self {
        let alphabets: Vec<_> =
            (0..model::period(scheme)).map(|at| model::alphabet(scheme, at)).collect();
        let mut letters: Vec<String> = alphabets
            .iter()
            .flat_map(|alphabet| &alphabet.symbols)
            .map(|entry| entry.1.clone())
            .collect();
        letters.sort_unstable();
        letters.dedup();
        let mut codes = vec![vec![None; letters.len()]; alphabets.len()];
        for (codes, alphabet) in codes.iter_mut().zip(alphabets) {
            for (code, spelling) in &alphabet.symbols {
                codes[letters.partition_point(|letter| letter < spelling)] = Some(*code as u16);
            }
        }
        let (queues, found) = (BTreeMap::new(), BTreeMap::new());
        Mender { scheme, key, budget, symbols: letters.len(), letters, codes, queues, found }
    }

    fn letter(&mut self, token: &String) -> usize {
        self.letters[..self.symbols].binary_search(token).unwrap_or_else(|_| {
            self.letters.push(token.clone());
            self.codes.iter_mut().for_each(|codes| codes.push(None));
            self.letters.len() - 1
        })
    }

    /// Tries all words that take this many more edits, unless nearer ones were passwords.
    fn round(
        &mut self,
        word: &[usize],
        edits: &mut Vec<Edit<usize>>,
        more: usize,
    ) -> Result<(), Exhausted> {
        if !self.found.is_empty() {
            return Ok(());
        }
        let result = self.edit(&mut word.to_vec(), edits, more);
        self.queues
            .keys()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|length| self.judge(length));
        result
    }

    fn edit(
        &mut self,
        word: &mut Vec<usize>,
        edits: &mut Vec<Edit<usize>>,
        more: usize,
    ) -> Result<(), Exhausted> {
        let (lengths, length) = (model::lengths(self.scheme), word.len());
        let misfit = length.abs_diff(length.clamp(*lengths.start(), *lengths.end()));
        let strangers = word.iter().filter(|&&letter| letter >= self.symbols).count();
        self.budget.spend(1 + length as u64 / 8);
        if self.budget.left() == 0 {
            return Err(Exhausted);
        } else if misfit.max(strangers) > more {
            return Ok(());
        } else if more == 0 {
            return self.submit(word, edits);
        }
        let (grid, symbols) = (model::is_grid(self.scheme), self.symbols);
        let mut attempt = |edit: Edit<usize>, word: &mut Vec<usize>| {
            let undo = apply(&edit, word);
            edits.push(edit);
            let result = self.edit(word, edits, more - 1);
            edits.pop();
            apply(&undo, word);
            result
        };
        for at in 0..length {
            let typed = word[at];
            if grid {
                attempt(Edit::Dot(at, typed == 0), word)?;
                for to in (0..length).filter(|_| typed == 1) {
                    if word[to] == 0 {
                        attempt(Edit::Moved(at, to), word)?;
                    }
                }
                continue;
            }
            for meant in (0..symbols).filter(|&meant| meant != typed) {
                attempt(Edit::Wrong(at, typed, meant), word)?;
            }
            attempt(Edit::Extra(at, typed), word)?;
            if word.get(at + 1).is_some_and(|&next| next != typed) {
                attempt(Edit::Swap(at), word)?;
            }
        }
        if !grid && length + 1 < lengths.end() + more {
            for at in 0..=length {
                (0..symbols).try_for_each(|meant| attempt(Edit::Missing(at, meant), word))?;
            }
        }
        Ok(())
    }

    fn submit(&mut self, word: &[usize], edits: &[Edit<usize>]) -> Result<(), Exhausted> {
        let codes =
            || word.iter().zip(self.codes.iter().cycle()).map(|(&letter, codes)| codes[letter]);
        if codes().any(|code| code.is_none()) {
            return Ok(());
        }
        let queue = match self.queues.entry(word.len()) {
            std::collections::btree_map::Entry::Occupied(entry) => entry.into_mut(),
            std::collections::btree_map::Entry::Vacant(entry) => {
                let judge = Judge::new(self.scheme, self.key, word.len())?;
                entry.insert(Queue { judge, symbols: Vec::new(), edits: Vec::new() })
            }
        };
        queue.symbols.extend(codes().flatten());
        queue.edits.push(edits.to_vec());
        if queue.edits.len() == BATCH || queue.symbols.len() > BATCH * BATCH {
            self.judge(word.len());
        }
        // Where almost anything is valid, the repairs themselves must not fill the memory.
        if self.found.len() * word.len().max(64) > 1 << 24 { Err(Exhausted) } else { Ok(()) }
    }

    fn judge(&mut self, length: usize) {
        let Some(queue) = self.queues.get_mut(&length) else { return };
        let (symbols, edits) =
            (std::mem::take(&mut queue.symbols), std::mem::take(&mut queue.edits));
        let mut valid = Vec::new();
        queue.judge.run(&symbols, edits.len(), |at| valid.push(at));
        self.budget.spend(queue.judge.cost(edits.len()));
        for at in valid {
            let edits: Vec<Edit> = edits[at].iter().map(|edit| self.describe(edit)).collect();
            let rank = (edits.iter().map(Edit::cost).sum(), edits);
            let known = self
                .found
                .entry(symbols[at * length..][..length].to_vec())
                .or_insert_with(|| rank.clone());
            *known = rank.min(std::mem::take(known));
        }
    }

    fn describe(&self, edit: &Edit<usize>) -> Edit {
        let letter = |letter: usize| self.letters[letter].clone();
        let cell = |at: usize| {
            let names = self.scheme.text.iter().flat_map(|text| &text.grid);
            let name = |[rows, columns]: &[pws_runtime::schema::Shared<pws_runtime::schema::Alphabet>;
                             2]| {
                let width = columns.symbols.len();
                format!("{}{}", rows.symbols[at / width].1, columns.symbols[at % width].1)
            };
            names.map(name).collect::<String>()
        };
        match *edit {
            Edit::Alike(at, typed, meant) | Edit::Wrong(at, typed, meant) => {
                let (typed, meant) = (letter(typed), letter(meant));
                if look_alike(&typed, &meant) {
                    Edit::Alike(at, typed, meant)
                } else {
                    Edit::Wrong(at, typed, meant)
                }
            }
            Edit::Swap(at) => Edit::Swap(at),
            Edit::Extra(at, typed) => Edit::Extra(at, letter(typed)),
            Edit::Missing(at, meant) => Edit::Missing(at, letter(meant)),
            Edit::Moved(from, to) => Edit::Moved(cell(from), cell(to)),
            Edit::Dot(at, set) => Edit::Dot(cell(at), set),
        }
    }
}

/// Makes an edit, and returns the one that undoes it. A grid's letters are 0 and 1.
fn apply(edit: &Edit<usize>, word: &mut Vec<usize>) -> Edit<usize> {
    match *edit {
        Edit::Alike(at, typed, meant) | Edit::Wrong(at, typed, meant) => {
            word[at] = meant;
            Edit::Wrong(at, meant, typed)
        }
        Edit::Swap(at) => {
            word.swap(at, at + 1);
            Edit::Swap(at)
        }
        Edit::Extra(at, _) => Edit::Missing(at, word.remove(at)),
        Edit::Missing(at, meant) => {
            word.insert(at, meant);
            Edit::Extra(at, meant)
        }
        Edit::Moved(from, to) => {
            word.swap(from, to);
            Edit::Moved(to, from)
        }
        Edit::Dot(at, set) => {
            word[at] = set.into();
            Edit::Dot(at, !set)
        }
    }
}
