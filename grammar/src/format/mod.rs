//! The formatter. It sets indentation, spaces and blank lines, and moves no token to another line.

mod spacing;

use crate::scan::{BYTE_ORDER_MARK, Kind, Token, scan};
use crate::{SyntaxError, parse};

const INDENT: usize = 4;

/// Formats a file. Comments, line breaks, padding that lines up a table, the kind of line
/// ending and a byte-order mark all stay.
///
/// # Errors
///
/// The file's syntax errors, with spans from zero.
pub fn format(text: &str) -> Result<String, Vec<SyntaxError>> {
    parse(text, 0)?;
    let tokens = scan(text).map_err(|error| vec![error])?;
    let ending = if text.split('\n').next().is_some_and(|line| line.ends_with('\r')) {
        "\r\n"
    } else {
        "\n"
    };
    let mut writer = Writer { text, tokens: &tokens, ending, ..Writer::default() };
    writer.out.extend(text.starts_with(BYTE_ORDER_MARK).then_some(BYTE_ORDER_MARK));
    (0..tokens.len()).for_each(|at| writer.write(at));
    Ok(if tokens.is_empty() { writer.out } else { writer.out + ending })
}

/// A column as it was, and as it is now.
#[derive(Clone, Copy, Default)]
struct Column {
    old: usize,
    new: usize,
}

/// The inside of a pair of brackets, or the file.
#[derive(Clone, Copy, Default)]
struct Level<'a> {
    /// Where a line goes that starts with the closing bracket.
    outer: usize,
    /// Where a line goes that starts an entry. `None` until the first entry shows whether it
    /// stands on the line of the bracket, in which case the others line up with it.
    inner: Option<usize>,
    /// The least old indentation of a line that starts with a number.
    numbers: usize,
    /// The first word of the entry or statement under way, and the indentation of its line.
    entry: Option<(&'a str, Column)>,
}

#[derive(Default)]
struct Writer<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
    ending: &'a str,
    out: String,
    level: Level<'a>,
    enclosing: Vec<Level<'a>>,
    /// The indentation of this line.
    indent: Column,
    /// The end of the last token.
    column: Column,
    /// The start of the last token.
    last_start: Column,
    /// The last token that is not a comment.
    last_code: Option<Token<'a>>,
    /// Whether that token is a prefix operator.
    after_prefix: bool,
}

impl<'a> Writer<'a> {
    fn write(&mut self, at: usize) {
        let token = self.tokens[at];
        let previous = at.checked_sub(1).map(|before| self.tokens[before]);
        let gap = self.gap(at);
        let follows_brace = self.last_code.is_some_and(|last| last.text == "}");
        if follows_brace && token.kind != Kind::Mark && !matches!(token.text, "else" | "as") {
            self.level.entry = None;
        }
        let start = match previous {
            Some(previous) if !gap.contains('\n') => {
                let space = spacing::between(previous, gap, token, self.after_prefix);
                self.out.push_str(&" ".repeat(space));
                Column { old: self.column.old + gap.len(), new: self.column.new + space }
            }
            _ => self.start_line(token, gap, previous),
        };
        self.out.push_str(token.text);
        let width = token.text.chars().count();
        self.column = Column { old: start.old + width, new: start.new + width };
        self.last_start = start;
        if !token.is_comment() {
            self.track(at, start);
        }
    }

    /// The white space before a token.
    fn gap(&self, at: usize) -> &'a str {
        let from = at.checked_sub(1).map_or(0, |before| self.tokens[before].end());
        self.text[from..self.tokens[at].start].trim_start_matches(BYTE_ORDER_MARK)
    }

    fn start_line(&mut self, token: Token, gap: &str, previous: Option<Token>) -> Column {
        if let Some(previous) = previous {
            let may_be_blank =
                !matches!(previous.kind, Kind::Open | Kind::Doc) && token.kind != Kind::Close;
            let breaks = gap.matches('\n').count().min(1 + usize::from(may_be_blank));
            self.out.push_str(&self.ending.repeat(breaks));
        }
        let old = indentation(gap);
        let fresh = if self.enclosing.is_empty() { 0 } else { self.level.outer + INDENT };
        let inner = *self.level.inner.get_or_insert(fresh);
        let continues_remark = previous.is_some_and(|previous| previous.kind == Kind::Comment)
            && self.last_start.old > self.indent.old
            && self.last_start.old == old;
        let new = match self.level.entry {
            _ if token.kind == Kind::Close => self.level.outer,
            _ if token.kind == Kind::Comment && continues_remark => {
                self.out.push_str(&" ".repeat(self.last_start.new));
                return self.last_start;
            }
            Some((_, first)) if matches!(token.text, "{" | "else") && self.has_head() => first.new,
            Some((_, first)) if token.kind == Kind::Text || matches!(token.text, "|" | "also") => {
                (first.new + old.saturating_sub(first.old)).max(inner + INDENT)
            }
            Some(_)
                if !token.is_comment() || self.last_code.is_some_and(|last| last.text == ",") =>
            {
                inner + INDENT
            }
            None if spacing::is_number(token) => inner + old.saturating_sub(self.level.numbers),
            _ => inner,
        };
        self.out.push_str(&" ".repeat(new));
        self.indent = Column { old, new };
        self.indent
    }

    /// Whether the statement under way has a block, which lines up with its first line.
    fn has_head(&self) -> bool {
        let heads = [
            "if", "match", "for", "table", "fn", "step", "example", "reject", "state", "salt",
            "key", "encode", "password",
        ];
        self.level.entry.is_some_and(|(word, _)| heads.contains(&word))
    }

    /// Follows the structure past a token of code.
    fn track(&mut self, at: usize, start: Column) {
        let token = self.tokens[at];
        let next = self.tokens.get(at + 1);
        let after = &self.text[token.end()..next.map_or(token.end(), |next| next.start)];
        self.after_prefix = spacing::is_prefix(self.last_code, token, after);
        self.last_code = Some(token);
        if token.kind == Kind::Close {
            self.level = self.enclosing.pop().unwrap_or_default();
            return;
        }
        if !self.enclosing.is_empty() {
            self.level.inner.get_or_insert(start.new);
        }
        let is_name = next.is_some_and(|next| matches!(next.text, ":" | "," | "=>"));
        let (word, first) =
            *self.level.entry.get_or_insert((if is_name { "" } else { token.text }, self.indent));
        match token.text {
            ";" => self.level.entry = None,
            "," if !matches!(word, "require" | "warn" | "emit" | "swap" | "for") => {
                self.level.entry = None
            }
            "(" | "[" | "{" => {
                let outer =
                    if token.text == "{" && self.has_head() { first.new } else { self.indent.new };
                let level = Level {
                    outer,
                    inner: None,
                    numbers: self.least_indented_number(at),
                    entry: None,
                };
                self.enclosing.push(std::mem::replace(&mut self.level, level));
            }
            _ => {}
        }
    }

    /// Numbers that start lines may be padded, to line up at their right ends.
    fn least_indented_number(&self, opener: usize) -> usize {
        let depth = self.tokens[opener].depth + 1;
        let inside =
            (opener + 1..self.tokens.len()).take_while(|&at| self.tokens[at].depth >= depth);
        let numbers = inside
            .filter(|&at| self.tokens[at].depth == depth && spacing::is_number(self.tokens[at]));
        numbers
            .map(|at| self.gap(at))
            .filter(|gap| gap.contains('\n'))
            .map(indentation)
            .min()
            .unwrap_or(0)
    }
}

/// The width of the last line of some white space.
fn indentation(gap: &str) -> usize {
    let line = gap.rsplit('\n').next().unwrap_or_default();
    line.chars().map(|space| if space == '\t' { INDENT } else { 1 }).sum()
}
