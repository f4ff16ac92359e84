//! Messages on standard error, and text that is safe to show.

use std::fmt::{self, Display, Write as _};
use std::io::{self, IsTerminal, Write};

use pws_compiler::{Diagnostic, Sources};

/// Whether standard error takes colours.
pub fn colour() -> bool {
    let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    set("NO_COLOR").is_none()
        && io::stderr().is_terminal()
        && set("TERM").is_none_or(|name| name != "dumb")
}

/// Shows text from a user or a scheme so that it cannot steer the terminal. Line feeds stay.
pub fn safe(text: impl Display) -> impl Display {
    let steers = |c: char| {
        c.is_control() && c != '\n'
            || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    fmt::from_fn(move |f| {
        text.to_string().chars().try_for_each(|character| match steers(character) {
            true => write!(f, "{}", character.escape_default()),
            false => f.write_char(character),
        })
    })
}

/// A number of things in words.
pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

/// Says what went wrong.
pub fn error(message: impl Display) {
    say("error", "31", message);
}

/// Says what the user should know.
pub fn warning(message: impl Display) {
    say("warning", "33", message);
}

/// Says something that is no result.
pub fn note(message: impl Display) {
    say("note", "36", message);
}

/// Draws diagnostics with their lines of source.
pub fn diagnose<'a>(sources: &Sources, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    for diagnostic in diagnostics {
        tell(&format!("{}\n", sources.render(diagnostic, colour())));
    }
}

fn say(label: &str, hue: &str, message: impl Display) {
    let (on, off) = if colour() { (&*format!("\x1b[1;{hue}m"), "\x1b[0m") } else { ("", "") };
    tell(&format!("{on}{label}:{off} {}\n", safe(message)));
}

fn tell(text: &str) {
    // If standard error is closed, there is nobody left to tell.
    let _ = io::stderr().write_all(text.as_bytes());
}
