//! Checks on single values, with their messages. Other notations than JSON share them.

use std::fmt::Display;
use std::num::IntErrorKind;

use pws_compiler::Diagnostic;
use pws_compiler::text::Speller;
use pws_runtime::schema::Int;

/// The most characters of a user's text that a message repeats.
const LONGEST_ECHO: usize = 60;

fn echo(text: &str) -> String {
    match text.char_indices().nth(LONGEST_ECHO) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Says that there is no `what` of this name, and offers the nearest.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name = echo(name);
    let error = Diagnostic::error(format!("there is no {what} `{name}`")).suggest(&name, known);
    match error.help {
        Some(help) => format!("{}; {help}", error.message),
        None => error.message,
    }
}

/// The number that holds an integer written in decimal, or with `0x` or `0b`.
pub fn integer(int: Int, text: &str) -> Result<u128, String> {
    let (negative, digits) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ => (10, digits),
    };
    let size = match digits.contains('_') {
        true => u128::from_str_radix(&digits.replace('_', ""), radix),
        false => u128::from_str_radix(digits, radix),
    };
    match size {
        Ok(size) => hold(int, negative, size).ok_or_else(|| out_of_range(int, text)),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => {
            Err(out_of_range(int, echo(text)))
        }
        Err(_) => Err(format!("expected {}, not `{}`", wanted(int), echo(text))),
    }
}

/// The number that holds an integer, if that is in range.
#[inline]
pub(crate) fn hold(int: Int, negative: bool, size: u128) -> Option<u128> {
    let bias = u128::from(int.bias);
    let held = if negative { bias.checked_sub(size) } else { bias.checked_add(size) };
    held.filter(|held| (int.min..=int.max).contains(held))
}

pub(crate) fn wanted(int: Int) -> String {
    format!("a whole number in {}..={}", int.show(int.min), int.show(int.max))
}

pub(crate) fn out_of_range(int: Int, value: impl Display) -> String {
    format!("{value} is out of range; it must be in {}..={}", int.show(int.min), int.show(int.max))
}

/// Checks that there are from `min` to `max` of some `things`.
pub fn check_length(found: usize, min: u32, max: u32, things: &str) -> Result<(), String> {
    match found {
        _ if (min as usize..=max as usize).contains(&found) => Ok(()),
        _ if min == max => Err(format!("expected {max} {things}, not {found}")),
        _ if min == 0 => Err(format!("there is room for {max} {things}, not {found}")),
        _ => Err(format!("expected {min} to {max} {things}, not {found}")),
    }
}

/// Replaces `codes` by those of a text of `min` to `max` symbols.
pub fn spell(
    speller: &Speller,
    text: &str,
    (min, max): (u32, u32),
    codes: &mut Vec<u32>,
) -> Result<(), String> {
    let unknown = |character| format!("{character:?} is not in this field's alphabet");
    speller.spell(text, codes).map_err(unknown)?;
    check_length(codes.len(), min, max, if max == 1 { "symbol" } else { "symbols" })
}
