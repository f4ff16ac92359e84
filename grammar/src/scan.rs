//! Cuts text into tokens, and finds the faults that need no grammar: stray characters,
//! unbalanced brackets, and input past the limits.

use std::ops::Range;

use crate::{MAX_DEPTH, MAX_NESTING, MAX_SOURCE, SyntaxError};

pub(crate) const BYTE_ORDER_MARK: char = '\u{feff}';

/// Longer marks stand before their prefixes.
const MARKS: [&str; 41] = [
    ",", ";", ":", "<<<=", ">>>=", "<<<", ">>>", "<<=", ">>=", "..=", "<<", ">>", "..", "->", "=>",
    "==", "!=", "<=", ">=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "+", "-",
    "*", "/", "%", "&", "|", "^", "<", ">", "=", "!",
];

/// An unbroken chain with more operators than this is refused without being parsed.
const MAX_CHAIN: usize = 16 * MAX_DEPTH;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A name, a keyword or a number.
    Word,
    Text,
    Mark,
    Open,
    Close,
    Comment,
    Doc,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    /// How many brackets enclose it. A bracket does not enclose itself.
    pub depth: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn is_comment(&self) -> bool {
        matches!(self.kind, Kind::Comment | Kind::Doc)
    }
}

/// All tokens of `text`, comments included. Brackets in the result are balanced.
pub(crate) fn scan(text: &str) -> Result<Vec<Token<'_>>, SyntaxError> {
    if text.len() > MAX_SOURCE {
        return Err(SyntaxError::new(
            "the file is too large",
            0..0,
            format!("it has {} bytes", text.len()),
        )
        .help(format!("a scheme may have up to {} MB of source", MAX_SOURCE >> 20)));
    }
    let mut tokens: Vec<Token> = Vec::new();
    let mut open: Vec<Token> = Vec::new();
    let mut chains = [0; MAX_NESTING + 1];
    let mut start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len_utf8() } else { 0 };
    while let Some(&byte) = text.as_bytes().get(start) {
        if matches!(byte, b' ' | b'\t' | b'\r' | b'\n') {
            start += 1;
            continue;
        }
        let (kind, length) = token_at(text, start)?;
        let mut token =
            Token { kind, text: &text[start..start + length], start, depth: open.len() };
        match kind {
            Kind::Open if open.len() == MAX_NESTING => {
                let label = format!("more than {MAX_NESTING} brackets are open here");
                return Err(SyntaxError::new("brackets nest too deeply", token.range(), label));
            }
            Kind::Open => {
                open.push(token);
                chains[open.len()] = 0;
            }
            Kind::Close => match open.pop() {
                Some(opener) if closer_of(opener.text) == token.text => token.depth = opener.depth,
                Some(opener) if open.iter().any(|outer| closer_of(outer.text) == token.text) => {
                    return Err(unclosed(opener));
                }
                opener => return Err(stray_closer(token, opener)),
            },
            _ => {}
        }
        let chain = &mut chains[token.depth];
        match (kind, token.text) {
            (Kind::Mark, "," | ";") => *chain = 0,
            (Kind::Mark, "..=") => {}
            (Kind::Mark, _) | (Kind::Open, "[") | (Kind::Word, "else" | "as") => *chain += 1,
            (Kind::Word, _) if tokens.last().is_some_and(|last| last.text == "}") => *chain = 0,
            _ => {}
        }
        if *chain > MAX_CHAIN {
            return Err(SyntaxError::too_deep(token.range()));
        }
        tokens.push(token);
        start += length;
    }
    match open.pop() {
        Some(opener) => Err(unclosed(misaligned_opener(text, &tokens, opener).unwrap_or(opener))),
        None => Ok(tokens),
    }
}

fn token_at(text: &str, start: usize) -> Result<(Kind, usize), SyntaxError> {
    let rest = &text[start..];
    Ok(match rest.as_bytes() {
        [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_', ..] => (
            Kind::Word,
            rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count(),
        ),
        [b'(' | b'[' | b'{', ..] => (Kind::Open, 1),
        [b')' | b']' | b'}', ..] => (Kind::Close, 1),
        [b'/', b'/', ..] => {
            let line = rest.lines().next().unwrap_or(rest).trim_end();
            let is_doc = line.starts_with("///") && !line.starts_with("////");
            (if is_doc { Kind::Doc } else { Kind::Comment }, line.len())
        }
        [b'/', b'*', ..] => {
            let error = || {
                SyntaxError::new(
                    "this comment is never closed",
                    start..start + 2,
                    "it needs a `*/`",
                )
            };
            (Kind::Comment, block_comment_length(rest.as_bytes()).ok_or_else(error)?)
        }
        [b'"', ..] => {
            let error = || {
                SyntaxError::new(
                    "this string is never closed",
                    start..start + 1,
                    "it needs a `\"` on the same line",
                )
                .help("to continue on the next line, close the string and start another")
            };
            (Kind::Text, string_length(rest.as_bytes()).ok_or_else(error)?)
        }
        bytes => match MARKS.iter().find(|mark| bytes.starts_with(mark.as_bytes())) {
            Some(mark) => (Kind::Mark, mark.len()),
            None if matches!(bytes, [b'.' | b'?', ..]) => (Kind::Mark, 1),
            None => return Err(stray_character(rest, start)),
        },
    })
}

fn block_comment_length(bytes: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match bytes.get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += match bytes.get(at..)? {
            [b'"', ..] => return Some(at + 1),
            [] | [b'\n', ..] | [b'\\', b'\n', ..] => return None,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
}

fn stray_character(rest: &str, start: usize) -> SyntaxError {
    let found = rest.chars().next().unwrap_or_default();
    let shown = if found.is_ascii_graphic() || found.is_alphanumeric() {
        format!("`{found}`")
    } else {
        format!("U+{:04X}", u32::from(found))
    };
    let error = SyntaxError::new(
        format!("unexpected character {shown}"),
        start..start + found.len_utf8(),
        "not allowed here",
    );
    match found {
        '\'' | '‘' | '’' | '“' | '”' => {
            error.help("strings and symbols stand in straight double quotes: \"A\"")
        }
        '#' => error.help("a comment starts with `//`"),
        '$' => error.help("a hexadecimal number starts with `0x`"),
        '~' => error.help("`!x` inverts the bits of a `uN`"),
        _ if found.is_whitespace() => {
            error.help("this is an unusual space; replace it with an ordinary one")
        }
        _ if found.is_alphanumeric() => error.help(
            "names use ASCII letters, digits and `_`; strings and comments may hold any text",
        ),
        _ => error,
    }
}

fn closer_of(opener: &str) -> &'static str {
    match opener {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

fn unclosed(opener: Token) -> SyntaxError {
    let label = format!("it needs a `{}`", closer_of(opener.text));
    SyntaxError::new(format!("this `{}` is never closed", opener.text), opener.range(), label)
}

fn stray_closer(closer: Token, opener: Option<Token>) -> SyntaxError {
    let label = match opener {
        Some(opener) => format!("the open `{}` needs a `{}`", opener.text, closer_of(opener.text)),
        None => "no bracket is open here".into(),
    };
    SyntaxError::new(format!("unexpected `{}`", closer.text), closer.range(), label)
}

/// When a `}` is missing, each later one closes the wrong block, and the outermost is left open.
/// The likely culprit is the first block inside it whose `}` is indented less than its own line.
fn misaligned_opener<'a>(text: &str, tokens: &[Token<'a>], outermost: Token) -> Option<Token<'a>> {
    let mut open = Vec::new();
    let (mut indent, mut previous_end) = (0, 0);
    for token in tokens {
        let gap = &text[previous_end..token.start];
        let line_start = gap.rfind('\n');
        indent = line_start.map_or(indent, |at| gap.len() - at - 1);
        previous_end = token.end();
        match token.text {
            "{" => open.push((*token, indent)),
            "}" => match open.pop()? {
                (opener, inner)
                    if line_start.is_some() && indent < inner && opener.start > outermost.start =>
                {
                    return Some(opener);
                }
                _ => {}
            },
            _ => {}
        }
    }
    None
}

/// Drops ordinary comments, and the spaces that led up to them at the end of a line.
///
/// Doc comments stay, and every token keeps its line. Text that is not made of tokens comes back unchanged.
pub fn strip_comments(text: &str) -> String {
    let Ok(tokens) = scan(text) else { return text.into() };
    let mut stripped = String::with_capacity(text.len());
    let mut copied = 0;
    for comment in tokens.iter().filter(|token| token.kind == Kind::Comment) {
        stripped.push_str(text[copied..comment.start].trim_end_matches([' ', '\t']));
        stripped.extend(comment.text.matches('\n'));
        copied = comment.end();
        // The comment may have been all that parted two tokens.
        if text[copied..].starts_with(|next: char| !next.is_whitespace()) {
            stripped.push(' ');
        }
    }
    stripped + &text[copied..]
}

/// The text of each token that is not a comment.
///
/// # Errors
///
/// A fault in the text's brackets or characters, with its span from zero.
pub fn tokens(text: &str) -> Result<Vec<&str>, SyntaxError> {
    Ok(scan(text)?.iter().filter(|token| !token.is_comment()).map(|token| token.text).collect())
}
