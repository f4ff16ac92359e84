//! The spaces between two tokens on a line.

use crate::scan::{Kind, Token};

/// Words that an operand may follow. Each can also be a name, and then the spaces around a
/// bracket or a minus sign after it tell which it is, so those stay as they are.
const LEADING_WORDS: [&str; 19] = [
    "accept", "also", "as", "drop", "else", "emit", "if", "in", "map", "match", "move", "pick",
    "prefer", "require", "return", "swap", "table", "warn", "with",
];

pub(super) fn is_number(token: Token) -> bool {
    token.text.starts_with(|first: char| first.is_ascii_digit())
}

fn ends_operand(token: Token) -> bool {
    matches!(token.kind, Kind::Word | Kind::Text | Kind::Close)
}

/// Whether `token` is a prefix operator, given the token before it and the white space after it.
pub(super) fn is_prefix(previous: Option<Token>, token: Token, after: &str) -> bool {
    match (previous, token.text) {
        (Some(previous), "-") if LEADING_WORDS.contains(&previous.text) => after.is_empty(),
        (Some(previous), "-") => !ends_operand(previous),
        (_, text) => matches!(text, "-" | "!"),
    }
}

/// How many spaces go between two tokens that now have `gap` between them.
pub(super) fn between(left: Token, gap: &str, right: Token, after_prefix: bool) -> usize {
    let usual = match (left.text, right.text) {
        (_, "," | ";") => 0,
        ("(" | "[", _) | (_, ")" | "]") => 0,
        _ if left.is_comment() || right.is_comment() => 1,
        _ if after_prefix => 0,
        (";" | "," | ":", "..=") => 1,
        (_, ":" | "." | "?" | ".." | "..=") | ("." | ".." | "..=", _) | ("{", "}") => 0,
        (word, "(" | "[" | "-") if LEADING_WORDS.contains(&word) => gap.len().min(1),
        ("}", _) => 1,
        (_, "(" | "[") if ends_operand(left) => 0,
        _ => 1,
    };
    let lines_up = match (left.text, right.text) {
        _ if right.is_comment() => {
            return gap.len().max(usize::from(right.text.starts_with("//")).max(usual));
        }
        ("(" | "[", _) => {
            return if is_number(right) && is_padded_row(gap) { gap.len() } else { 0 };
        }
        (_, "," | ";" | ")" | "]") => false,
        ("," | ":" | "=>" | "|", _) | (_, "=>" | "=" | "|" | "also") => true,
        ("{", _) => is_number(right),
        _ => left.kind == Kind::Text && right.kind != Kind::Mark,
    };
    if lines_up && is_padded_row(gap) { gap.len().max(usual) } else { usual }
}

/// Only spaces line up alike in every editor.
fn is_padded_row(gap: &str) -> bool {
    gap.bytes().all(|byte| byte == b' ')
}
