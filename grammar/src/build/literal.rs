//! Numbers and strings.

use std::num::IntErrorKind;

use super::{Builder, Built, Node};
use crate::ast::Text;
use crate::{Span, SyntaxError};

impl Builder<'_> {
    pub(super) fn number(&self, node: Node) -> Built<u128> {
        let written = node.as_str().replace('_', "");
        let (radix, digits) = match written.split_at_checked(2) {
            Some(("0x" | "0X", digits)) => (16, digits),
            Some(("0o", digits)) => (8, digits),
            Some(("0b", digits)) => (2, digits),
            _ => (10, written.as_str()),
        };
        u128::from_str_radix(digits, radix).map_err(|error| match error.kind() {
            IntErrorKind::PosOverflow => {
                SyntaxError::at("this number is too large", self.span(&node), "it needs more than 128 bits")
            }
            _ => SyntaxError::at(format!("`{:.40}` is not a number", node.as_str()), self.span(&node), "not a number")
                .help("numbers look like `42`, `0x2A` or `0b10_1010`, and a name cannot start with a digit"),
        })
    }

    pub(super) fn text(&self, node: Node) -> Built<Text> {
        let span = self.span(&node);
        let mut rest = &node.as_str()[1..node.as_str().len() - 1];
        let mut value = String::with_capacity(rest.len());
        while let Some((plain, escape)) = rest.split_once('\\') {
            let Some((character, after)) = unescape(escape) else {
                let start = span.end - escape.len() as u32 - 2;
                let end = start + 1 + escape.chars().next().map_or(0, char::len_utf8) as u32;
                return Err(SyntaxError::at(
                    "unknown escape",
                    Span { start, end },
                    "not an escape",
                )
                .help(r#"the escapes are \\, \", \', \n, \r, \t, \0 and \u{2605}"#));
            };
            value.push_str(plain);
            value.push(character);
            rest = after;
        }
        Ok(Text { value: value + rest, span })
    }
}

/// Reads what follows a backslash, and returns the text after it too.
fn unescape(text: &str) -> Option<(char, &str)> {
    if let Some(rest) = text.strip_prefix("u{") {
        let (digits, rest) = rest.split_once('}')?;
        return Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest));
    }
    let character = match text.chars().next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        same @ ('\\' | '"' | '\'') => same,
        _ => return None,
    };
    Some((character, &text[1..]))
}
