//! Text fields, such as a hero's name, as symbols of their alphabet.

use std::collections::HashMap;

use pws_runtime::schema::Alphabet;
use unicode_normalization::UnicodeNormalization;

use super::fold::Folding;

/// Cuts the value of a text field into symbols.
///
/// Unlike in a password, spaces and case count. A character that the alphabet lacks is taken
/// apart or narrowed, so that `ど` is `と゛` in a game that gives the voicing mark its own place.
#[derive(Clone, Debug)]
pub struct Speller {
    exact: Index,
    loose: Index,
    folding: Folding,
}

#[derive(Clone, Debug, Default)]
struct Index {
    codes: HashMap<String, u32>,
    /// The most characters in a key.
    longest: usize,
}

impl Speller {
    /// Prepares for one alphabet.
    pub fn new(alphabet: &Alphabet) -> Self {
        let mut folding = Folding::new(alphabet.symbols.iter().flat_map(|symbol| symbol.1.chars()));
        folding.cases = false;
        let mut speller = Speller { exact: Index::default(), loose: Index::default(), folding };
        for (code, spelling) in &alphabet.symbols {
            speller.exact.insert(spelling.clone(), *code);
            speller.loose.insert(speller.loosen(spelling), *code);
        }
        speller
    }

    /// Replaces `codes` by those of the text's symbols, or gives the character that is none.
    pub fn spell(&self, text: &str, codes: &mut Vec<u32>) -> Result<(), char> {
        codes.clear();
        if self.exact.take(text, codes).is_empty() {
            return Ok(());
        }
        codes.clear();
        let composed: String = text.nfc().collect();
        let mut rest = self.exact.take(&composed, codes);
        if !rest.is_empty() {
            // A mark may belong to the symbol before it, so all is tried again before any part.
            let mut all = Vec::new();
            if self.exact.codes.len() == self.loose.codes.len()
                && self.loose.take(&self.loosen(&composed), &mut all).is_empty()
            {
                *codes = all;
                return Ok(());
            }
        }
        while let Some(character) = rest.chars().next() {
            let (one, after) = rest.split_at(character.len_utf8());
            if !self.loose.take(&self.loosen(one), codes).is_empty() {
                return Err(character);
            }
            rest = self.exact.take(after, codes);
        }
        Ok(())
    }

    /// Each character that is compared as something else when no match is exact, with what that
    /// is. Those that could match nothing are left out. This is for back ends.
    pub fn folds(&self) -> impl Iterator<Item = (String, String)> {
        let keys: String = self.loose.codes.keys().map(String::as_str).collect();
        let characters = self.folding.candidates().into_iter().map(String::from);
        let folds = characters.map(|character| (character.clone(), self.loosen(&character)));
        folds.filter(move |(from, to)| from != to && to.chars().all(|part| keys.contains(part)))
    }

    fn loosen(&self, text: &str) -> String {
        let mut loose = String::new();
        for character in text.chars() {
            if character.is_whitespace() {
                loose.push(if character.is_control() { character } else { ' ' });
            } else {
                self.folding.push(character, &mut loose);
            }
        }
        loose
    }
}

impl Index {
    fn insert(&mut self, key: String, code: u32) {
        self.longest = self.longest.max(key.chars().count());
        self.codes.entry(key).or_insert(code);
    }

    /// Takes the longest match for as long as there is one, and gives the rest of the text.
    fn take<'a>(&self, mut text: &'a str, codes: &mut Vec<u32>) -> &'a str {
        loop {
            let ends = text.char_indices().take(self.longest).map(|(at, c)| at + c.len_utf8());
            let found = ends.filter_map(|end| Some((end, *self.codes.get(&text[..end])?))).last();
            let Some((end, code)) = found else { return text };
            codes.push(code);
            text = &text[end..];
        }
    }
}
