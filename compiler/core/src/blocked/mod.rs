//! The `blocked` setting: words that the encoder steers its choice of salt away from.
//!
//! The decoder never reads the list, so changing it breaks no password.

mod automaton;

use std::collections::HashMap;

use pws_grammar::ast::{Expr as Written, ExprKind};
use pws_runtime::schema::bit_length;
use unicode_normalization::UnicodeNormalization;

use crate::Diagnostic;
use crate::ir::{Builder, Expr, Table, VarId};
use crate::text::TextForm;
use automaton::Automaton;

/// English slurs and obscenities, chosen by a model. A word also blocks those that contain it.
const DEFAULT_WORDS: &str = include_str!("words.txt");

/// The most letters in all blocked words together.
const MOST_LETTERS: usize = 50_000;

/// Writes code that searches the first `length` cells of `symbols` for a blocked word, and gives
/// an expression that is one if it finds any. `None` if no password can hold one.
pub fn finds(
    form: &TextForm,
    builder: &mut Builder,
    symbols: VarId,
    length: Expr,
) -> Result<Option<Expr>, Diagnostic> {
    let Some(setting) = form.setting("blocked") else { return Ok(None) };
    if form.grid.is_some() {
        return Err(Diagnostic::error("a grid spells no words").at(setting.span, "not for a grid"));
    }
    let limit = builder.vars[symbols.0 as usize].len;
    let words = words(setting)?;

    // Symbols that read alike share a class. The classes of all alphabets lie in one table.
    let codes = form.alphabets.iter().flat_map(|alphabet| &alphabet.symbols);
    let stride = codes.map(|symbol| symbol.0 as usize + 1).max().unwrap_or(0);
    let mut classes = vec![0; stride * form.alphabets.len()];
    let mut readings = vec![String::new()];
    let mut known = HashMap::from([(String::new(), 0)]);
    let letters: std::collections::HashSet<char> = words.iter().flat_map(|w| w.chars()).collect();
    for (alphabet, row) in form.alphabets.iter().zip(classes.chunks_mut(stride)) {
        for (code, spelling) in &alphabet.symbols {
            let reading = fold(spelling);
            let is_icon = spelling.starts_with('[') && spelling.ends_with(']');
            if !is_icon && reading.chars().any(|letter| letters.contains(&letter)) {
                row[*code as usize] = *known.entry(reading.clone()).or_insert_with(|| {
                    readings.push(reading);
                    readings.len() as u128 - 1
                });
            }
        }
    }
    let Some(automaton) = Automaton::new(&words, &readings, limit as usize) else {
        return Ok(None);
    };

    let Automaton { first, moves, class_bits, found } = automaton;
    let (classes, first, moves) = (Table::new(classes), Table::new(first), Table::new(moves));
    let state = builder.var("word", bit_length(found.max(first.max())), 1);
    let any = builder.var("blocked", 1, 1);
    builder.set(state, 0);
    builder.set(any, 0);
    builder.each(length, limit, |builder, i| {
        let row = i.rem(form.alphabets.len() as u128).mul(stride as u128);
        let class = builder.snapshot(&Expr::lookup(&classes, row.add(builder.load(symbols, i))));
        let entry = builder.snapshot(&Expr::lookup(&moves, builder.get(state).add(&class)));
        let is_own = entry.bits(0, class_bits).equals(&class);
        let next = is_own.select(entry.shr(u128::from(class_bits)), Expr::lookup(&first, class));
        builder.set(state, next);
        builder.set(any, builder.get(any).or(builder.get(state).equals(found)));
    });
    Ok(Some(builder.get(any)))
}

/// The folded words of a setting.
fn words(setting: &Written) -> Result<Vec<String>, Diagnostic> {
    let entries = match &setting.kind {
        ExprKind::Array(entries) => entries,
        _ => std::slice::from_ref(setting),
    };
    let mut words = Vec::new();
    for entry in entries {
        let text = match &entry.kind {
            ExprKind::Name(name) if name == "default" => DEFAULT_WORDS,
            ExprKind::Text(text) => text,
            _ => {
                return Err(Diagnostic::error("expected words in quotes, or `default`")
                    .at(entry.span, "not this")
                    .help(r#"write `blocked: [default, "boss"]`, or `blocked: []` for none"#));
            }
        };
        words.extend(text.split_whitespace().map(fold));
    }
    if words.iter().map(|word| word.chars().count()).sum::<usize>() > MOST_LETTERS {
        return Err(Diagnostic::error("too many blocked words")
            .at(setting.span, format!("more than {MOST_LETTERS} letters in all")));
    }
    Ok(words)
}

/// How text reads to someone who looks for words in it: without case, and with digits as letters.
fn fold(text: &str) -> String {
    let letter = |character| match character {
        '0' => 'o',
        '1' | 'l' | '!' => 'i',
        '3' => 'e',
        '4' | '@' => 'a',
        '5' | '$' => 's',
        '7' => 't',
        '8' => 'b',
        'v' => 'u',
        other => other,
    };
    text.nfkc().flat_map(char::to_lowercase).map(letter).collect()
}

#[cfg(test)]
mod tests {
    use pws_grammar::ast::ItemKind;

    use super::*;
    use crate::ir::Machine;

    /// Compares the automaton with a plain search, on every password of up to `length` symbols.
    fn agrees(settings: &str, length: u32) -> usize {
        let items = pws_grammar::parse(&format!("password {{ {settings} }}"), 0).unwrap();
        let ItemKind::Settings(_, settings) = &items[0].kind else { unreachable!() };
        let form = TextForm::build(settings, &Default::default(), items[0].span).unwrap();
        let words = words(form.setting("blocked").unwrap()).unwrap();
        let mut builder = Builder::default();
        let symbols = builder.var("symbols", 8, length);
        let any = finds(&form, &mut builder, symbols, u128::from(length).into()).unwrap().unwrap();
        let size = form.alphabets[0].symbols.len();
        let blocked = (0..size.pow(length)).filter(|number| {
            let symbol = |i| &form.alphabet(i as usize).symbols[number / size.pow(i) % size];
            let text = fold(&(0..length).map(|i| &*symbol(i).1).collect::<String>());
            let mut machine = Machine::new(&builder.vars);
            machine.write(symbols, (0..length).map(|i| symbol(i).0.into()));
            machine.run(&builder.block).unwrap();
            let expected = words.iter().any(|word| text.contains(word));
            assert_eq!(machine.eval(&any) == 1, expected, "{text}");
            expected
        });
        blocked.count()
    }

    #[test]
    fn finds_the_default_words_with_digits_as_letters() {
        assert!(agrees(r#"alphabet: "A5SH1TCVM-", blocked: default, separator: """#, 4) > 100);
    }

    #[test]
    fn finds_words_that_overlap_or_have_one_letter() {
        assert!(agrees(r#"alphabet: "ABCDZ", blocked: ["abab bac", "abcd", "bc", "z"]"#, 5) > 0);
    }

    #[test]
    fn finds_words_across_syllables_and_alphabets() {
        let settings = r#"alphabets: [["ba", "ka", "to"], "kxr"], blocked: ["akk", "torb", "xt"]"#;
        assert!(agrees(settings, 5) > 0);
    }
}
