//! Runs the grammar over a file, one declaration at a time, so that each can have its own error.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;

use crate::ast::{Expr, Item};
use crate::build::Builder;
use crate::error::unexpected;
use crate::scan::{BYTE_ORDER_MARK, Kind, Token, scan};
use crate::{Span, SyntaxError};

pub(crate) use generated::Rule;

mod generated {
    #[derive(pest_derive::Parser)]
    #[grammar = "pws.pest"]
    pub(super) struct Grammar;
}

/// Parsing stops after this many errors.
const MAX_ERRORS: usize = 20;

/// Parses a file. Every span, in the tree or in an error, is offset by `base`.
///
/// # Errors
///
/// The first fault of each faulty declaration, or else one fault in the file's brackets or characters.
pub fn parse(text: &str, base: u32) -> Result<Vec<Item>, Vec<SyntaxError>> {
    let source = Source::new(text, base)?;
    let (mut items, mut errors) = (Vec::new(), Vec::new());
    let mut next = 0;
    while let Some(first) = source.tokens.get(next).filter(|_| errors.len() < MAX_ERRORS) {
        // A semicolon after a closing brace is harmless.
        if first.text == ";" && next > 0 && source.tokens[next - 1].text == "}" {
            next += 1;
            continue;
        }
        match source.run(Rule::item, first.start) {
            Ok(pair) => {
                next = source.token_at(first.start + pair.as_span().end());
                match Builder::new(&source, first.start).item(pair) {
                    Ok(item) => items.push(item),
                    Err(error) => errors.push(error),
                }
            }
            Err((at, error)) => {
                errors.push(error);
                next = source.next_item(at.max(next + 1));
            }
        }
    }
    if errors.is_empty() { Ok(items) } else { Err(errors) }
}

/// Parses text that is one expression. Spans are offset by `base`.
///
/// # Errors
///
/// The first fault in the text.
pub fn parse_expression(text: &str, base: u32) -> Result<Expr, Vec<SyntaxError>> {
    let source = Source::new(text, base)?;
    let pair = source.run(Rule::whole_expr, 0).map_err(|(_, error)| vec![error])?;
    Builder::new(&source, 0).expr(pair).map_err(|error| vec![error])
}

/// A scanned file.
pub(crate) struct Source<'a> {
    /// The text, with spaces in place of comments.
    code: String,
    /// The tokens that are not comments.
    tokens: Vec<Token<'a>>,
    /// Each doc comment's line, after the start of the token that it describes.
    docs: Vec<(usize, &'a str)>,
    pub base: u32,
}

impl<'a> Source<'a> {
    fn new(text: &'a str, base: u32) -> Result<Self, Vec<SyntaxError>> {
        let mut tokens = scan(text).map_err(|error| vec![error.shifted(base)])?;
        let mut code = String::with_capacity(text.len());
        if text.starts_with(BYTE_ORDER_MARK) {
            code.push_str(&" ".repeat(BYTE_ORDER_MARK.len_utf8()));
        }
        let (mut docs, mut pending) = (Vec::new(), Vec::new());
        for token in &tokens {
            if token.is_comment() {
                code.push_str(&text[code.len()..token.start]);
                code.push_str(&" ".repeat(token.text.len()));
            } else if !pending.is_empty() {
                docs.extend(pending.drain(..).map(|line| (token.start, line)));
            }
            if token.kind == Kind::Doc {
                let line = &token.text["///".len()..];
                pending.push(line.strip_prefix(' ').unwrap_or(line));
            }
        }
        code.push_str(&text[code.len()..]);
        tokens.retain(|token| !token.is_comment());
        Ok(Source { code, tokens, docs, base })
    }

    /// The doc comment of what starts at `span`.
    pub fn doc(&self, span: Span) -> String {
        let start = (span.start - self.base) as usize;
        let from = self.docs.partition_point(|(at, _)| *at < start);
        let lines = self.docs[from..].iter().take_while(|(at, _)| *at == start);
        lines.map(|(_, line)| *line).collect::<Vec<_>>().join("\n")
    }

    /// Matches `rule` at byte `start`. An error comes with the index of the token that did not fit.
    fn run(&self, rule: Rule, start: usize) -> Result<Pair<'_, Rule>, (usize, SyntaxError)> {
        let error = match generated::Grammar::parse(rule, &self.code[start..]) {
            Ok(mut pairs) => {
                return Ok(pairs.next().expect("a match holds the rule that was asked for"));
            }
            Err(error) => error,
        };
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let at = self.token_at(start + offset);
        let error = match error.variant {
            ErrorVariant::ParsingError { positives, .. } => {
                unexpected(&self.code, &self.tokens, at, &positives)
            }
            ErrorVariant::CustomError { message } => {
                SyntaxError::new(message, start + offset..start + offset, "while reading this")
            }
        };
        Err((at, error.shifted(self.base)))
    }

    /// The index of the first token that ends after `offset`.
    fn token_at(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| token.end() <= offset)
    }

    /// The first token from `from` on that looks like the start of a declaration.
    fn next_item(&self, from: usize) -> usize {
        let starts_item = |&at: &usize| {
            let (previous, token) = (self.tokens[at - 1], self.tokens[at]);
            let follows_end = matches!(previous.text, ";" | "}") && token.text != "else";
            let at_margin = self.code[..token.start].ends_with('\n');
            token.depth == 0 && token.kind == Kind::Word && (follows_end || at_margin)
        };
        (from..self.tokens.len()).find(starts_item).unwrap_or(self.tokens.len())
    }
}
