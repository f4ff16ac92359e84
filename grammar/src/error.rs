//! Syntax errors, and the wording of what the grammar expected.

use std::fmt;
use std::ops::Range;

use crate::parser::Rule;
use crate::scan::Token;
use crate::{MAX_DEPTH, Span};

/// A fault in the text of a scheme.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// What is wrong.
    pub message: String,
    /// Where it is.
    pub span: Span,
    /// A few words to show under that place.
    pub label: String,
    /// How to put it right.
    pub help: Option<String>,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}

impl SyntaxError {
    pub(crate) fn new(
        message: impl Into<String>,
        at: Range<usize>,
        label: impl Into<String>,
    ) -> Self {
        Self::at(message, Span { start: at.start as u32, end: at.end as u32 }, label)
    }

    pub(crate) fn at(message: impl Into<String>, span: Span, label: impl Into<String>) -> Self {
        SyntaxError { message: message.into(), span, label: label.into(), help: None }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        SyntaxError { help: Some(help.into()), ..self }
    }

    pub(crate) fn too_deep(at: Range<usize>) -> Self {
        Self::new(
            "this expression is too long",
            at,
            format!("it chains more than {MAX_DEPTH} operations"),
        )
        .help("name some of its parts, or use an array and a loop")
    }

    pub(crate) fn shifted(self, base: u32) -> Self {
        SyntaxError {
            span: Span { start: self.span.start + base, end: self.span.end + base },
            ..self
        }
    }
}

/// What a rule stands for, if it is worth naming. Optional continuations, such as an operator, are not.
fn describe(rule: Rule) -> Option<&'static str> {
    use Rule::*;
    Some(match rule {
        item => "a declaration",
        ty => "a type",
        statement => "a statement",
        expr | head | bound | pattern | patterns | operand | plain_operand | arm | row | typed
        | labelled => "a value",
        name | field | variant | param | carried => "a name",
        number => "a number",
        string => "a string",
        semicolon => "`;`",
        comma | last => "`,`",
        colon => "`:`",
        equals => "`=`",
        arrow => "`->`",
        fat_arrow => "`=>`",
        through => "`..=`",
        in_word => "`in`",
        open_brace | block | fields | variants | flag_names | entries | runs | rows => "`{`",
        open_paren | params | parts => "`(`",
        close_brace => "`}`",
        close_paren => "`)`",
        close_bracket => "`]`",
        EOI => "the end",
        _ => return None,
    })
}

/// Words that other languages have, with what this one has in their place.
fn foreign_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "while" | "loop" | "do" => {
            "every loop has bounds, so that it can run backwards: `for i in 0..n { ... }`"
        }
        "break" | "continue" => {
            "every round of a loop runs; put the rest of the round under an `if`"
        }
        "mut" => "a variable that changes is declared with `var`",
        "elif" | "elseif" => "write `else if`",
        "switch" => "write `match value { pattern => ... }`",
        "decode" => "there is no decoder to write: the compiler runs `encode` backwards",
        "import" | "include" => "write `use \"file.pws\";`",
        "function" | "func" => "a function starts with `fn`",
        _ => return None,
    })
}

/// Words the failure to match any of `rules` at `tokens[at]`. `code` is the text of the tokens.
pub(crate) fn unexpected(code: &str, tokens: &[Token], at: usize, rules: &[Rule]) -> SyntaxError {
    let mut expected: Vec<&str> = Vec::new();
    for description in rules.iter().filter_map(|rule| describe(*rule)) {
        if !expected.contains(&description) {
            expected.push(description);
        }
    }
    let previous = at.checked_sub(1).map(|before| tokens[before]);
    let found = tokens.get(at);
    let found_text = found.map_or("", |token| token.text);
    let after_previous = previous.map_or(0..0, |token| token.end()..token.end());

    let depth = found.map_or(0, |token| token.depth);
    let is_inside = |token: &&Token| token.depth >= depth && !matches!(token.text, ";" | "}");
    let statement = tokens[..at].iter().rev().take_while(is_inside).last();
    let suspects = [
        found.filter(|_| rules.contains(&Rule::item)),
        previous.as_ref().filter(|token| token.text == "mut"),
        statement.filter(|_| rules.contains(&Rule::assign)),
    ];
    let culprit =
        suspects.into_iter().flatten().find_map(|word| Some((word, foreign_word(word.text)?)));
    if let Some((word, help)) = culprit {
        return SyntaxError::new(
            format!("this language has no `{}`", word.text),
            word.range(),
            "not a keyword",
        )
        .help(help);
    }
    if let Some(token) = found.filter(|_| found_text == ".." && rules.contains(&Rule::through)) {
        return SyntaxError::new(
            "a range type includes its upper bound",
            token.range(),
            "write `..=`",
        )
        .help("`0..=9` holds the ten numbers from 0 to 9");
    }
    let starts_line =
        found.is_none_or(|token| code[after_previous.end..token.start].contains('\n'));
    let is_closer = matches!(found_text, ")" | "]" | "}");
    let separator = ["`;`", "`,`"].into_iter().find(|mark| expected.contains(mark));
    if let Some(mark) =
        separator.filter(|_| starts_line && !is_closer && !expected.contains(&"`]`"))
    {
        return SyntaxError::new(
            format!("missing {mark}"),
            previous.map_or(0..0, |token| token.range()),
            format!("add {mark} after this"),
        );
    }

    let wanted = match expected.as_slice() {
        [] => "something else".into(),
        [only] => (*only).into(),
        [others @ .., last] => format!("{} or {last}", others.join(", ")),
    };
    let shown = match found_text {
        "" => "the end of the text".into(),
        text if text.starts_with('"') => "a string".into(),
        text => format!("`{text:.40}`"),
    };
    let place = found.or(previous.as_ref()).map_or(0..0, Token::range);
    let error = SyntaxError::new(
        format!("expected {wanted}, found {shown}"),
        place,
        format!("expected {wanted}"),
    );
    match found_text {
        _ if rules.contains(&Rule::item) => error.help(
            "a file holds `scheme`, `use`, `state`, `salt`, `key`, types, `const`, `alphabet`, `fn`, `step`, \
             rules, `encode`, `password` and examples",
        ),
        ".." if rules.contains(&Rule::question) => error.help("a range type is written `low..=high`"),
        "=" if expected.contains(&"`{`") || expected.contains(&"`;`") => error.help("to compare, write `==`"),
        "=" if expected.contains(&"`:`") => error.help("write `name: value`"),
        ":" if rules.contains(&Rule::assign) => error.help("declare a variable with `let`; before a block, put a record in parentheses"),
        ";" if expected.contains(&"`,`") && !rules.contains(&Rule::semicolon) && depth > 0 => error.help("the entries of a list are separated by commas"),
        "if" | "match" if expected.contains(&"a value") => error.help("put it in parentheses"),
        _ => error,
    }
}
