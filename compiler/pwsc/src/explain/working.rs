//! The working in words: backwards from the password to the state, and forwards again.

use std::fmt::Display;
use std::io::{self, Write};

use pws_compiler::ir::{Failure, Machine};
use pws_compiler::{Data, Scheme, Sources, Span};
use pws_runtime::SiteKind;
use pws_runtime::schema::{Type, Value};
use pws_runtime::text::print_hex;

use super::Detail;
use super::outline::{Frame, Outline};
use super::trace::{self, Note, Trace};
use crate::exit::{Result, Stop};
use crate::load::Checked;
use crate::table::Table;
use crate::terminal::{count, safe};

/// Unless all is asked for: the most lines of a statement, and characters of a line or value.
const TALLEST_QUOTE: usize = 8;
const WIDEST: usize = 240;

/// Explains a password. The answer is no if it is rejected.
pub fn working(
    checked: &Checked,
    symbols: &[u16],
    key: &Value,
    detail: Detail,
    out: &mut dyn Write,
) -> Result {
    let Checked { scheme, sources } = checked;
    let outline = &Outline::new(sources);
    let file = sources.files().next().map_or("", |root| &root.name);
    let mut page = Page { scheme, sources, outline, open: Vec::new(), file, detail, out };
    page.heading(format_args!(
        "Decoding {}: the statements run backwards",
        page.password(symbols)
    ))?;
    page.symbols(symbols)?;
    let given = Data { key: key.clone(), ..scheme.initial() };
    if let Err(failure) = page.run(false, &given, symbols)? {
        let special = scheme.site(failure.site).kind == SiteKind::Special;
        return if special { Ok(()) } else { Err(Stop::no(scheme.describe(failure))) };
    }
    let decoded = scheme.decode(symbols, key).expect("the same run has just succeeded");
    page.heading("\nThe password holds")?;
    let mut table = Table::default();
    let [state, salt, _] = scheme.types();
    table.add("", &state, &decoded.data.state);
    table.add("", &salt, &decoded.data.salt);
    for (bit, warning) in scheme.warnings.iter().enumerate() {
        if decoded.warnings >> bit & 1 != 0 {
            table.row("(warning)", warning);
        }
    }
    table.print("  ", page.out)?;
    page.heading("\nEncoding that again")?;
    let failed = |failure| Stop::no(scheme.describe(failure));
    page.run(true, &decoded.data, &[])?.map_err(failed)?;
    let printed = scheme.encode(&decoded.data).map_err(failed)?.symbols;
    page.symbols(&printed)?;
    let same =
        if printed == symbols { "" } else { ". The one given is accepted, but never printed." };
    let password = page.password(&printed);
    Ok(writeln!(out, "\nThe password is {}{same}", safe(password))?)
}

struct Page<'a> {
    scheme: &'a Scheme,
    sources: &'a Sources,
    outline: &'a Outline,
    /// The frames whose heads stand above the next line.
    open: Vec<&'a Frame>,
    /// The file that was last quoted.
    file: &'a str,
    detail: Detail,
    out: &'a mut dyn Write,
}

impl<'a> Page<'a> {
    /// Runs one direction and writes it down, as far as it gets.
    fn run(&mut self, encoding: bool, data: &Data, symbols: &[u16]) -> Result<Result<(), Failure>> {
        let scheme = self.scheme;
        let program = if encoding { &scheme.encode } else { &scheme.decode };
        let mut machine = scheme.start(program, data, symbols);
        let mut trace = Trace::new(scheme, encoding, self.detail.rounds);
        let result = trace.run(&mut machine, &program.body);
        let mut in_heading = false;
        for note in &trace.notes {
            in_heading = match note {
                Note::Statement(span) => self.outline.is_heading(*span),
                Note::Value { .. } => in_heading,
                _ => false,
            };
            match note {
                _ if in_heading => {}
                Note::Statement(span) => self.statement(*span)?,
                Note::Value { watched, value, checked } => {
                    let verdict = if *checked { ", as it should be" } else { "" };
                    let shown = self.show(&watched.ty, value);
                    self.remark(format_args!("→ {} = {shown}{verdict}", watched.name))?;
                }
                Note::Round { first, round, of } => {
                    let mut frames = self.outline.around(*first);
                    while frames.pop_if(|frame| !frame.repeats).is_some() {}
                    self.enter(frames)?;
                    writeln!(self.out, "     │ {}round {round} of {of}:", self.indent())?;
                }
                Note::Rounds(rounds) => {
                    self.open.truncate(self.open.iter().position(|f| f.repeats).unwrap_or(0));
                    self.remark(format_args!("after {}:", count(*rounds as usize, "round")))?;
                }
            }
        }
        if let Err(failure) = result {
            self.refusal(failure, &machine)?;
        }
        self.open.clear();
        Ok(result)
    }

    fn refusal(&mut self, failure: Failure, machine: &Machine) -> io::Result<()> {
        let site = self.scheme.site(failure.site);
        let place = self.sources.locate(site.span);
        if site.kind == SiteKind::Special {
            let verdict = format!("This is the special password `{}` ({place}).", site.subject);
            return writeln!(self.out, "\n{}", safe(verdict));
        }
        self.statement(site.span)?;
        if let Some([held, wanted]) = &site.compared {
            let [found, computed] =
                [held, wanted].map(|one| self.show(&one.ty, &trace::value(one, machine)));
            self.remark(format_args!("✗ {} = {found}, but it should be {computed}", held.name))?;
        }
        let verdict = format!("Refused at {place}: {}", self.scheme.describe(failure));
        writeln!(self.out, "\n{}", safe(verdict))
    }

    fn heading(&mut self, text: impl Display) -> io::Result<()> {
        writeln!(self.out, "{}\n", safe(text))
    }

    fn symbols(&mut self, symbols: &[u16]) -> io::Result<()> {
        let numbers = self.cut(format!("{symbols:?}"));
        let what = if self.scheme.text.is_some() { "the symbols' numbers" } else { "the bytes" };
        writeln!(self.out, "     │ {what} are {numbers}")
    }

    /// Quotes a statement, under the heads of what it stands in.
    fn statement(&mut self, span: Span) -> io::Result<()> {
        self.enter(self.outline.around(span))?;
        self.quote(span, "")
    }

    fn enter(&mut self, frames: Vec<&'a Frame>) -> io::Result<()> {
        let shared = self.open.iter().zip(&frames).take_while(|(a, b)| a == b).count();
        self.open.truncate(shared);
        for frame in &frames[shared..] {
            self.quote(frame.head, frame.tail)?;
            self.open.push(frame);
        }
        Ok(())
    }

    fn quote(&mut self, span: Span, tail: &str) -> io::Result<()> {
        let place = self.sources.locate(span);
        if std::mem::replace(&mut self.file, place.file) != place.file {
            writeln!(self.out, "     │ (in {})", safe(place.file))?;
        }
        let text = self.sources.text(span).trim_end().to_owned() + tail;
        let lines: Vec<_> = text.lines().collect();
        for (i, line) in lines.iter().enumerate() {
            let margin = line.len() - line.trim_start_matches([' ', '\t']).len();
            let line = line[margin.min(place.column - 1)..].replace('\t', "    ");
            if self.detail.full || i < TALLEST_QUOTE || i + 1 == lines.len() {
                let line = safe(self.cut(line));
                writeln!(self.out, "{:4} │ {}{line}", place.line + i, self.indent())?;
            } else if i == TALLEST_QUOTE {
                self.remark("  …")?;
            }
        }
        Ok(())
    }

    fn indent(&self) -> String {
        "  ".repeat(self.open.len())
    }

    fn remark(&mut self, text: impl Display) -> io::Result<()> {
        writeln!(self.out, "     │ {}  {}", self.indent(), safe(text))
    }

    fn password(&self, symbols: &[u16]) -> String {
        self.cut(match &self.scheme.text {
            Some(text) => text.print(symbols),
            None => print_hex(symbols).map(char::from).collect(),
        })
    }

    /// A value as a guide would write it: bits in a row, and bytes in hexadecimal.
    fn show(&self, ty: &Type, value: &Value) -> String {
        let element = ty.elements().map(|elements| elements.0);
        let numbers = |items: &[Value], write: fn(u128) -> String| -> Vec<String> {
            let number = |item: &Value| if let Value::Number(n) = item { *n } else { 0 };
            items.iter().map(number).map(write).collect()
        };
        self.cut(match value {
            Value::Items(items) if !items.is_empty() && element == Some(&Type::unsigned(1)) => {
                let bits = numbers(items, |bit| bit.to_string());
                bits.chunks(8).map(<[_]>::concat).collect::<Vec<_>>().join(" ")
            }
            Value::Items(items) if !items.is_empty() && element == Some(&Type::unsigned(8)) => {
                format!("hex {}", numbers(items, |byte| format!("{byte:02X}")).join(" "))
            }
            Value::Number(number @ 10..) if ty.bits() >= 8 && *ty == Type::unsigned(ty.bits()) => {
                format!("{number} ({number:#X})")
            }
            _ => value.show(ty).to_string(),
        })
    }

    fn cut(&self, text: String) -> String {
        match text.char_indices().nth(WIDEST).filter(|_| !self.detail.full) {
            Some((end, _)) => format!("{} …", &text[..text[..end].rfind(' ').unwrap_or(end)]),
            None => text,
        }
    }
}
