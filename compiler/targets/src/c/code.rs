//! Lines of C, indented by their braces, and the unsigned types that they compute in.

use std::fmt::Display;

use pws_compiler::ir::bit_length;

/// Appends one formatted line to a [`Code`].
macro_rules! put {
    ($code:expr, $($format:tt)*) => { $code.line(&format!($($format)*)) };
}
pub(super) use put;

/// Source text under construction.
#[derive(Default)]
pub struct Code {
    text: String,
    depth: usize,
}

impl Code {
    /// Appends lines. One that ends in `{` indents those after it, up to one that starts with `}`.
    pub fn line(&mut self, lines: &str) {
        for line in lines.split('\n').map(str::trim) {
            self.depth -= usize::from(line.starts_with('}'));
            self.raw(line);
            self.depth += usize::from(line.ends_with('{'));
        }
    }

    fn raw(&mut self, line: &str) {
        if !line.is_empty() && !line.starts_with('#') {
            self.text += &"    ".repeat(self.depth);
        }
        self.text += line;
        self.text.push('\n');
    }

    /// Appends other code at this depth.
    pub fn append(&mut self, other: &Code) {
        other.text.lines().for_each(|line| self.raw(line));
    }

    /// Appends a block after `head`, unless it is empty.
    pub fn block(&mut self, head: &str, body: &Code) {
        if !body.is_empty() {
            put!(self, "{head} {{");
            self.append(body);
            self.line("}");
        }
    }

    /// Appends any text as a comment, from which nothing in it can escape.
    pub fn comment(&mut self, text: &str) {
        let lines: Vec<String> = text.trim().lines().map(defuse).collect();
        match &lines[..] {
            [] => {}
            [line] => self.raw(&format!("/** {line} */")),
            _ => {
                self.raw("/**");
                lines.iter().for_each(|line| self.raw(format!(" * {line}").trim_end()));
                self.raw(" */");
            }
        }
    }

    /// Appends `head = { items };`, wrapped.
    pub fn array(&mut self, head: &str, items: impl IntoIterator<Item = impl Display>) {
        put!(self, "{head} = {{");
        let mut row = String::new();
        for item in items {
            if row.len() > 84 {
                self.raw(std::mem::take(&mut row).trim_end());
            }
            row += &format!("{item}, ");
        }
        self.raw(row.trim_end_matches([',', ' ']));
        self.line("};");
    }

    /// Whether nothing has been written.
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// The text so far.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

/// Breaks up whatever a C compiler would act on inside a comment: its delimiters, trigraphs,
/// a backslash that joins lines, and control or direction characters.
fn defuse(line: &str) -> String {
    let mut safe = String::new();
    for c in line.trim_end().chars() {
        let after = safe.chars().next_back();
        if matches!((after, c), (Some('*'), '/') | (Some('/'), '*') | (Some('?'), '?')) {
            safe.push(' ');
        }
        let hidden = c.is_control()
            || matches!(c, '\u{200E}'..='\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
        safe.push(if hidden { ' ' } else { c });
    }
    let mut safe = safe.trim_end().to_owned();
    if safe.ends_with('\\') {
        safe += " .";
    }
    safe
}

/// An unsigned type of C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Width {
    /// `unsigned char`
    Byte,
    /// `unsigned short`
    Half,
    /// Exactly 32 bits.
    Word,
}

impl Width {
    /// The narrowest that has this many bits, or else the widest.
    pub fn of(bits: u32) -> Width {
        match bits {
            0..=8 => Width::Byte,
            9..=16 => Width::Half,
            _ => Width::Word,
        }
    }

    /// The narrowest that holds this number, or else the widest.
    pub fn holding(max: impl Into<u128>) -> Width {
        Width::of(bit_length(max.into()))
    }

    /// Its bits.
    pub fn bits(self) -> u32 {
        8 << self as u32
    }

    /// Its greatest value.
    pub fn max(self) -> u128 {
        (1 << self.bits()) - 1
    }

    /// Its name in the source file.
    pub fn name(self) -> &'static str {
        ["u8", "u16", "u32"][self as usize]
    }
}

/// A literal of the narrowest type that is safe where `int` has 16 bits.
pub fn number(value: impl Into<u128>) -> String {
    match value.into() {
        value @ 0..=0x7FFF => value.to_string(),
        value @ 0..=0xFFFF => format!("0x{value:X}u"),
        value => format!("0x{value:X}ul"),
    }
}
