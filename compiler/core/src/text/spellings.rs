//! The rule on spellings: once normalised, they are distinct, prefix-free and free of separators.

use std::collections::{BTreeSet, HashMap, HashSet};

use pws_grammar::Span;
use pws_runtime::schema::Alphabet;
use pws_runtime::text::SKIP;

use super::fold::{Folding, SEPARATORS, is_mark};
use super::settings::Settings;
use crate::Diagnostic;

/// The most faults reported, since one slip can touch every symbol.
const MOST_ERRORS: usize = 5;

/// One way to type one symbol.
pub(super) struct Spelling<'a> {
    /// What it is compared as.
    pub folded: String,
    pub code: u16,
    written: &'a str,
    /// The symbol's printed spelling, if this is a further one.
    of: Option<&'a str>,
    span: Span,
}

/// Spellings that obey the rule.
pub(super) struct Spellings<'a> {
    pub folding: Folding,
    /// The different alphabets, each with its spellings in order of `folded`.
    pub lists: Vec<(&'a Alphabet, Vec<Spelling<'a>>)>,
    /// For each position, an index into `lists`.
    pub positions: Vec<usize>,
    /// The folded characters that occur in spellings.
    pub used: HashSet<char>,
    /// The folded characters that mean nothing.
    pub separators: HashSet<char>,
}

impl<'a> Spellings<'a> {
    /// Finds the most lenient folding under which the rule holds.
    pub fn check(settings: &'a Settings) -> Result<Self, Vec<Diagnostic>> {
        let mut spellings = Spellings::collect(settings)?;
        let mut errors = Vec::new();
        for (widths, cases) in [(true, true), (false, true), (true, false), (false, false)] {
            (spellings.folding.widths, spellings.folding.cases) = (widths, cases);
            spellings.fold(settings);
            errors = spellings.faults(settings);
            if errors.is_empty() {
                return Ok(spellings);
            }
        }
        Err(errors)
    }

    fn collect(settings: &'a Settings) -> Result<Self, Vec<Diagnostic>> {
        let (mut lists, mut positions, mut seen) = (Vec::new(), Vec::new(), HashMap::new());
        for (alphabet, span) in &settings.names {
            if alphabet.symbols.last().is_some_and(|last| last.0 >= SKIP.into()) {
                let message = format!("a password's symbols must have codes below {SKIP}");
                return Err(vec![Diagnostic::error(message).at(*span, "goes past that")]);
            }
            positions.push(*seen.entry(&alphabet.symbols).or_insert_with(|| {
                lists.push((&**alphabet, list(alphabet, *span, settings)));
                lists.len() - 1
            }));
        }
        let written = lists.iter().flat_map(|list| &list.1).flat_map(|one| one.written.chars());
        let folding = Folding::new(written.chain(settings.layout.characters()));
        let (used, separators) = Default::default();
        Ok(Spellings { folding, lists, positions, used, separators })
    }

    fn fold(&mut self, settings: &Settings) {
        self.used.clear();
        for (_, list) in &mut self.lists {
            list.iter_mut().for_each(|one| one.folded = self.folding.text(one.written));
            list.sort_by(|a, b| (&a.folded, a.of).cmp(&(&b.folded, b.of)));
            self.used.extend(list.iter().flat_map(|one| one.folded.chars()));
        }
        let printed = self.folding.text(&settings.layout.characters().collect::<String>());
        let usual = SEPARATORS.chars().filter(|separator| !self.used.contains(separator));
        self.separators = printed.chars().chain(usual).collect();
    }

    fn faults(&self, settings: &Settings) -> Vec<Diagnostic> {
        if let Some(wide) = settings.layout.characters().find(|c| c.len_utf16() > 1) {
            return vec![
                Diagnostic::error(format!("{wide:?} cannot be a separator"))
                    .at(settings.layout.span, "past U+FFFF"),
            ];
        }
        let all = || self.lists.iter().flat_map(|list| &list.1);
        let alone = all().filter_map(|one| self.fault(one, settings.layout.span));
        let errors: Vec<_> = alone.take(MOST_ERRORS).collect();
        if !errors.is_empty() {
            return errors;
        }
        let next = self.positions.iter().cycle().skip(1);
        let neighbours: BTreeSet<_> = self.positions.iter().zip(next).collect();
        let mut errors = Vec::new();
        for (&list, &next) in neighbours {
            clashes(&self.lists[list].1, &self.lists[next].1, settings.grid, &mut errors);
        }
        errors
    }

    /// What is wrong with a spelling on its own.
    fn fault(&self, spelling: &Spelling, layout: Span) -> Option<Diagnostic> {
        let Spelling { written, span, folded, .. } = spelling;
        if folded.is_empty() || written.contains(char::is_control) {
            return Some(
                Diagnostic::error(format!("the spelling {written:?} cannot be seen"))
                    .at(*span, "white space or a control character")
                    .help("a typed password may have white space anywhere; write a blank as something visible, such as \"_\" or \"[space]\""),
            );
        }
        let separator = folded.chars().find(|character| self.separators.contains(character))?;
        let message = if folded.chars().count() == 1 {
            format!("{written:?} is both a symbol and a separator")
        } else {
            format!("the spelling {written:?} holds the separator {separator:?}")
        };
        Some(
            Diagnostic::error(message)
                .at(layout, "printed between symbols here")
                .at(*span, spelling.role())
                .help("separators are skipped when reading; choose another, such as a space"),
        )
    }
}

impl Spelling<'_> {
    fn role(&self) -> String {
        match self.of {
            Some(symbol) => format!("{:?} stands for {symbol:?}", self.written),
            None => format!("{:?} is a symbol", self.written),
        }
    }
}

fn list<'a>(alphabet: &'a Alphabet, span: Span, settings: &'a Settings) -> Vec<Spelling<'a>> {
    let spelling = |code: u32, written: &'a str, of, span| Spelling {
        folded: String::new(),
        code: code as u16,
        written,
        of,
        span,
    };
    let codes: HashMap<_, _> = alphabet.symbols.iter().map(|(code, text)| (text, *code)).collect();
    let printed = alphabet.symbols.iter().map(|(code, text)| spelling(*code, text, None, span));
    let further = settings.further.iter().filter_map(|(of, text)| {
        Some(spelling(*codes.get(of)?, &text.value, Some(of.as_str()), text.span))
    });
    printed.chain(further).collect()
}

/// Reports the spellings of a sorted list that are the same as another, or that start another.
///
/// The reader takes the longest match. That is sure to be right where the longer spelling goes on
/// with something that cannot start the `next` symbol, which is allowed for an accent (`e`, `é`)
/// and in a grid's names (`1`, `10`).
fn clashes(list: &[Spelling], next: &[Spelling], grid: bool, errors: &mut Vec<Diagnostic>) {
    let starters: HashSet<_> = next.iter().filter_map(|one| one.folded.chars().next()).collect();
    let mut prefixes: Vec<&Spelling> = Vec::new();
    for long in list {
        while prefixes.pop_if(|short| !long.folded.starts_with(&short.folded)).is_some() {}
        let short = prefixes.last().copied();
        prefixes.push(long);
        let Some(short) = short else { continue };
        let (a, b) = (short.written, long.written);
        let error = match long.folded[short.folded.len()..].chars().next() {
            None if short.code == long.code => continue,
            None if a == b => Diagnostic::error(format!("{a:?} would stand for two symbols"))
                .help("each spelling must belong to one symbol"),
            None => Diagnostic::error(format!("{a:?} and {b:?} read as the same text"))
                .help("white space, invisible characters and the way an accent is stored do not tell spellings apart"),
            Some(more) if (grid || is_mark(more)) && !starters.contains(&more) => continue,
            Some(_) => Diagnostic::error(format!("the spelling {a:?} is the start of {b:?}"))
                .help("separators may be left out, so no spelling may start another; pad the shorter, or put both in brackets"),
        };
        let error = error.at(long.span, long.role()).at(short.span, short.role());
        if errors.len() < MOST_ERRORS && !errors.contains(&error) {
            errors.push(error);
        }
    }
}
