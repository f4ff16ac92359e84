//! Which characters mean the same, and which mean nothing.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{compose, is_combining_mark};

/// White space, and characters that take no room: soft hyphens, joiners, direction marks,
/// variation selectors and the byte-order mark.
const BLANK: &[RangeInclusive<char>] = &[
    '\t'..='\r',
    ' '..=' ',
    '\u{85}'..='\u{85}',
    '\u{A0}'..='\u{A0}',
    '\u{AD}'..='\u{AD}',
    '\u{1680}'..='\u{1680}',
    '\u{2000}'..='\u{200F}',
    '\u{2028}'..='\u{202F}',
    '\u{205F}'..='\u{2069}',
    '\u{3000}'..='\u{3000}',
    '\u{FE00}'..='\u{FE0F}',
    '\u{FEFF}'..='\u{FEFF}',
];

/// Full-width ASCII.
const WIDE: RangeInclusive<char> = '！'..='～';
/// All full-width and half-width forms.
const WIDTHS: RangeInclusive<char> = '！'..='\u{FFEE}';
/// Voicing marks and accents that take a place of their own, and the ellipsis.
const SPACING: &str = "゛゜´¨¸¯˘˙˚˛˜˝…";
/// The ohm, kelvin and ångström signs, and the final sigma: letters that no other leads to.
const TWINS: &str = "\u{2126}\u{212A}\u{212B}ς";

/// What word processors and input methods put in the place of plain punctuation.
const TYPOGRAPHY: &[(&str, char)] =
    &[("‐‑‒–—―−﹘﹣ー", '-'), ("。", '.'), ("、", ','), ("‘’", '\''), ("“”", '"')];

/// The separators that anyone may type, unless a spelling has them.
pub(super) const SEPARATORS: &str = "-.,·•・";

/// How much a text form can overlook without confusing two of its symbols.
#[derive(Clone, Debug)]
pub(super) struct Folding {
    /// The characters of the spellings and separators, composed and decomposed.
    own: HashSet<char>,
    /// Whether even those are read in their plain width.
    pub widths: bool,
    /// Whether case is ignored.
    pub cases: bool,
}

impl Folding {
    /// The most lenient folding for a form that is written with these characters.
    pub fn new(own: impl Iterator<Item = char>) -> Self {
        let own = own.flat_map(|character| std::iter::once(character).nfd().chain([character]));
        Folding { own: own.collect(), widths: true, cases: true }
    }

    /// What a text is compared as.
    pub fn text(&self, text: &str) -> String {
        let mut folded = String::new();
        text.chars().for_each(|character| self.push(character, &mut folded));
        folded
    }

    /// Appends what one character is compared as.
    pub fn push(&self, character: char, out: &mut String) {
        let once = std::iter::once(character);
        if BLANK.iter().any(|blank| blank.contains(&character)) {
        } else if character.len_utf16() > 1 {
            // The tables fold single code units.
            out.push(character);
        } else if has_plain_form(character) && (self.widths || !self.own.contains(&character)) {
            out.extend(once.nfkd().filter(|&part| part != ' ').map(|part| self.part(part)));
        } else if once.clone().nfd().all(|part| part.len_utf16() == 1) {
            out.extend(once.nfd().map(|part| self.part(part)));
        } else {
            out.push(character);
        }
    }

    fn part(&self, part: char) -> char {
        if part.is_ascii() {
            return if self.cases { part.to_ascii_lowercase() } else { part };
        }
        match TYPOGRAPHY.iter().find(|entry| entry.0.contains(part)) {
            Some(entry) if !self.own.contains(&part) => entry.1,
            _ if self.cases => lower(upper(part)),
            _ => part,
        }
    }

    /// Every character that might be compared as something else and matter to this form.
    pub fn candidates(&self) -> BTreeSet<char> {
        let mut all: BTreeSet<char> =
            self.own.iter().flat_map(|&own| std::iter::once(own).nfkd().chain([own])).collect();
        let marks: Vec<char> = all.iter().copied().filter(|&c| is_combining_mark(c)).collect();
        all.extend(all.clone().into_iter().flat_map(|own| [upper(own), lower(own)]));
        let pairs = marks.iter().flat_map(|&mark| all.iter().map(move |&base| (base, mark)));
        all.extend(pairs.filter_map(|(base, mark)| compose(base, mark)).collect::<Vec<_>>());
        all.extend(BLANK.iter().cloned().flatten().chain('!'..='~').chain(WIDTHS));
        let lists = TYPOGRAPHY.iter().map(|entry| entry.0).chain([SPACING, TWINS, SEPARATORS]);
        all.extend(lists.flat_map(str::chars));
        all.retain(|character| character.len_utf16() == 1);
        all
    }
}

/// Whether a character is a variant in width or spacing of others.
fn has_plain_form(character: char) -> bool {
    !character.is_ascii() && (WIDTHS.contains(&character) || SPACING.contains(character))
}

/// The ASCII character of which this is the full-width form, or else itself.
pub(super) fn narrow(character: char) -> char {
    if WIDE.contains(&character) { (character as u32 - 0xFEE0) as u8 as char } else { character }
}

/// Whether a character only ever continues the one before: an accent, or a Hangul vowel or final.
pub(super) fn is_mark(character: char) -> bool {
    is_combining_mark(character) || ('\u{1160}'..='\u{11FF}').contains(&character)
}

fn upper(character: char) -> char {
    only(character.to_uppercase()).unwrap_or(character)
}

fn lower(character: char) -> char {
    only(character.to_lowercase()).unwrap_or(character)
}

fn only(mut characters: impl ExactSizeIterator<Item = char>) -> Option<char> {
    if characters.len() == 1 { characters.next() } else { None }
}
