//! Alphabets as schemes write them.

use std::collections::HashMap;

use pws_grammar::Span;
use pws_grammar::ast::{BinaryOp, Expr, ExprKind, Text};
use pws_runtime::schema::{Alphabet, Shared, bit_length};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::Diagnostic;

/// The declared alphabets, by name.
pub type Named = HashMap<String, Shared<Alphabet>>;

/// The most symbols in an alphabet. Codes are below this too.
pub const MOST_SYMBOLS: u32 = 1 << 16;

/// The alphabet that an expression names, or else its symbols numbered from zero.
pub fn evaluate(expr: &Expr, named: &Named) -> Result<Shared<Alphabet>, Diagnostic> {
    match &expr.kind {
        ExprKind::Name(name) => find(name, expr.span, named).cloned(),
        _ => from_runs(&[(0, expr)], named, expr.span).map(Shared::new),
    }
}

/// A nameless alphabet from runs of symbols, each with the code of its first.
pub fn from_runs(
    runs: &[(u128, &Expr)],
    named: &Named,
    span: Span,
) -> Result<Alphabet, Diagnostic> {
    let mut symbols = Vec::new();
    let (mut by_spelling, mut by_code) = (HashMap::new(), HashMap::new());
    for &(first, run) in runs {
        let mut spellings = Vec::new();
        collect(run, named, &mut spellings)?;
        if first.saturating_add(spellings.len() as u128) > u128::from(MOST_SYMBOLS) {
            return Err(too_many(run.span));
        }
        for (code, (spelling, span)) in (first as u32..).zip(spellings) {
            if let Some((other, earlier)) = by_spelling.insert(spelling.clone(), (code, span)) {
                return Err(Diagnostic::error(format!("the symbol {spelling:?} is listed twice"))
                    .at(span, format!("as {code}"))
                    .at(earlier, format!("and as {other}")));
            }
            if let Some((other, earlier)) = by_code.insert(code, (spelling.clone(), span)) {
                return Err(Diagnostic::error(format!("two symbols have the code {code}"))
                    .at(span, format!("{spelling:?}"))
                    .at(earlier, format!("and {other:?}")));
            }
            symbols.push((code, spelling));
        }
    }
    symbols.sort();
    match symbols.last() {
        Some(last) => {
            Ok(Alphabet { name: String::new(), bits: bit_length(last.0.into()), symbols })
        }
        None => Err(Diagnostic::error("this alphabet has no symbols").at(span, "empty")),
    }
}

/// Cuts text into symbols: characters in composed form, each with the marks that follow it.
pub fn split(text: &str) -> Vec<String> {
    let mut symbols: Vec<String> = Vec::new();
    for character in text.nfc() {
        match symbols.last_mut() {
            Some(symbol) if is_combining_mark(character) => symbol.push(character),
            _ => symbols.push(character.into()),
        }
    }
    symbols
}

fn find<'a>(name: &str, span: Span, named: &'a Named) -> Result<&'a Shared<Alphabet>, Diagnostic> {
    named.get(name).ok_or_else(|| {
        let mut known: Vec<_> = named.keys().map(String::as_str).collect();
        known.sort_unstable();
        Diagnostic::error(format!("there is no alphabet `{name}`"))
            .at(span, "not declared")
            .help("declare it with `alphabet`; presets are only for schemes with no `encode` block")
            .suggest(name, known)
    })
}

fn collect(expr: &Expr, named: &Named, out: &mut Vec<(String, Span)>) -> Result<(), Diagnostic> {
    let placed = |text: &str, span| split(text).into_iter().map(move |symbol| (symbol, span));
    match &expr.kind {
        ExprKind::Text(text) => out.extend(placed(text, expr.span)),
        ExprKind::Symbols(runs) => {
            for (first, last) in runs {
                match last {
                    None => out.extend(placed(&first.value, first.span)),
                    Some(last) => range(first, last, out)?,
                }
            }
        }
        ExprKind::Name(name) => {
            let symbols = &find(name, expr.span, named)?.symbols;
            out.extend(symbols.iter().map(|symbol| (symbol.1.clone(), expr.span)));
        }
        ExprKind::Array(items) => {
            for item in items {
                match &item.kind {
                    ExprKind::Text(text) if !text.is_empty() => {
                        out.push((text.nfc().collect(), item.span));
                    }
                    _ => {
                        return Err(Diagnostic::error("expected a symbol in quotes")
                            .at(item.span, "not a symbol")
                            .help("for a different alphabet at each position, use `alphabets`"));
                    }
                }
            }
        }
        ExprKind::Binary(BinaryOp::Add, a, b) => {
            collect(a, named, out)?;
            collect(b, named, out)?;
        }
        _ => {
            return Err(Diagnostic::error("expected an alphabet")
                .at(expr.span, "not an alphabet")
                .help(r#"write its symbols, as in `"A"..="Z" "?!"` or `["[up]", "[down]"]`"#));
        }
    }
    if out.len() > MOST_SYMBOLS as usize { Err(too_many(expr.span)) } else { Ok(()) }
}

fn range(first: &Text, last: &Text, out: &mut Vec<(String, Span)>) -> Result<(), Diagnostic> {
    let single = |text: &Text| {
        text.value.nfc().collect::<String>().parse::<char>().map_err(|_| {
            Diagnostic::error("a range of symbols runs from one character to another")
                .at(text.span, "not one character")
        })
    };
    let (span, characters) = (first.span.to(last.span), single(first)?..=single(last)?);
    if characters.is_empty() {
        return Err(Diagnostic::error("this range of symbols runs backwards").at(span, "empty"));
    }
    if out.len() + characters.size_hint().0 > MOST_SYMBOLS as usize {
        return Err(too_many(span));
    }
    out.extend(characters.map(|character| (character.into(), span)));
    Ok(())
}

fn too_many(span: Span) -> Diagnostic {
    Diagnostic::error(format!("an alphabet's codes must be below {MOST_SYMBOLS}"))
        .at(span, "goes past that")
}
