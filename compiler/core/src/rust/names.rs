//! The scheme's names and comments, made fit for Rust.

use std::collections::HashSet;

use proc_macro2::{Ident, Span};

/// Words that are identifiers only in the raw form, in some edition.
const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

/// Words that have no raw form either.
const UNUSABLE: &[&str] = &["_", "crate", "self", "Self", "super"];

/// An identifier that is as near to `name` as Rust allows.
pub(super) fn ident(name: &str) -> Ident {
    let span = Span::call_site();
    let name: String = name.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
    if KEYWORDS.contains(&name.as_str()) {
        Ident::new_raw(&name, span)
    } else if UNUSABLE.contains(&name.as_str()) {
        Ident::new(&format!("{name}_"), span)
    } else if name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        Ident::new(&name, span)
    } else {
        ident(&format!("_{name}"))
    }
}

/// Hands out identifiers that differ from each other.
#[derive(Default)]
pub(super) struct Namespace(HashSet<String>);

impl Namespace {
    /// `name`, or if that is taken the first free one of `name_2`, `name_3` and so on.
    pub fn claim(&mut self, name: &str) -> Ident {
        let mut candidate = ident(name);
        let mut number = 1;
        while !self.0.insert(candidate.to_string()) {
            number += 1;
            candidate = ident(&format!("{name}_{number}"));
        }
        candidate
    }

    /// An identifier for each name.
    pub fn all(names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Ident> {
        let mut space = Namespace::default();
        names.into_iter().map(|name| space.claim(name.as_ref())).collect()
    }
}

/// `fire_wave` as `FireWave`. An underscore between digits stays, as it does in Rust's style.
pub(super) fn pascal(name: &str) -> String {
    let digit = |c: char| c.is_ascii_digit();
    let mut joined = String::new();
    for word in name.split(|c: char| !c.is_alphanumeric()) {
        if word.starts_with(digit) && joined.ends_with(digit) {
            joined.push('_');
        }
        let mut letters = word.chars();
        joined.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        joined.extend(letters);
    }
    if joined.is_empty() { "Unnamed".to_owned() } else { joined }
}

/// `fire_wave` or `fireWave` as `FIRE_WAVE`.
pub(super) fn screaming(name: &str) -> String {
    let mut loud = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if after_lower && c.is_ascii_uppercase() {
            loud.push('_');
        }
        after_lower = c.is_ascii_lowercase();
        loud.push(c.to_ascii_uppercase());
    }
    loud
}

/// A scheme's comment as Markdown that shows the same text, and holds no doctest, link or HTML.
/// `fallback` stands in for an empty one.
pub(super) fn doc(comment: &str, fallback: &str) -> String {
    if comment.trim().is_empty() {
        return fallback.to_owned();
    }
    let comment: String = comment.chars().map(printable).collect();
    let longest = comment.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let mut lines = Vec::new();
    let mut fenced = false;
    for line in comment.lines() {
        if ["```", "~~~"].iter().any(|mark| line.trim_start().starts_with(mark)) {
            fenced = !fenced;
            lines.push(if fenced { format!("{fence}text") } else { fence.clone() });
        } else {
            lines.push(if fenced { line.to_owned() } else { prose(line) });
        }
    }
    lines.extend(fenced.then_some(fence));
    lines.join("\n")
}

/// rustc refuses carriage returns and changes of direction in comments.
fn printable(c: char) -> char {
    let reorders = matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if reorders || (c.is_control() && c != '\n') { ' ' } else { c }
}

/// One line outside a fence. Runs of spaces go, since four of them can start a block of code.
fn prose(line: &str) -> String {
    let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
    let spans_close = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    let mut safe = String::new();
    let mut in_span = false;
    for c in line.chars() {
        if c == '`' && spans_close {
            in_span = !in_span;
        } else if !in_span && matches!(c, '`' | '~' | '<' | '[' | ']' | '\\') {
            safe.push('\\');
        }
        safe.push(c);
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_names_stay_apart() {
        let names = Namespace::all(["type", "self", "self_", "_", "2p"]);
        let names: Vec<_> = names.iter().map(Ident::to_string).collect();
        assert_eq!(names, ["r#type", "self_", "self__2", "__", "_2p"]);
        assert_eq!(["a_1_2", "a_12", "_"].map(pascal), ["A1_2", "A12", "Unnamed"]);
        assert_eq!(screaming("fireWave_2"), "FIRE_WAVE_2");
    }

    #[test]
    fn comments_hold_no_doctests() {
        let comment = "Uses `a[0]`, <b>\r.\n\n    indented()\n> ```\n~~~rust\n  run(````)";
        let safe = "Uses `a[0]`, \\<b> .\n\nindented()\n> \\`\\`\\`\n`````text\n  run(````)\n`````";
        assert_eq!(doc(comment, ""), safe);
    }
}
