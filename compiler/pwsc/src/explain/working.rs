//! The working in words: backwards from the password to the state, and forwards again.

use std::fmt::Display;
use std::io::{self, Write};

use pws_compiler::ir::{Failure, Machine};
use pws_compiler::{Data, Scheme, Sources, Span};
use pws_runtime::SiteKind;
use pws_runtime::schema::{Type, Value};
use pws_runtime::text::print_hex;

use super::Detail;
use super::trace::{self, Step, Trace};
use crate::exit::{Result, Stop};
use crate::load::Checked;
use crate::table::Table;
use crate::terminal::safe;

/// The most characters of a statement, and of a value unless all is asked for.
const WIDEST_STATEMENT: usize = 110;
const WIDEST_VALUE: usize = 240;

/// Explains a password. The answer is no if it is rejected.
pub fn working(
    checked: &Checked,
    symbols: &[u16],
    key: &Value,
    detail: Detail,
    out: &mut dyn Write,
) -> Result {
    let Checked { scheme, sources } = checked;
    let mut page = Page { scheme, sources, detail, out };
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
    detail: Detail,
    out: &'a mut dyn Write,
}

impl Page<'_> {
    /// Runs one direction and writes it down, as far as it gets.
    fn run(&mut self, encoding: bool, data: &Data, symbols: &[u16]) -> Result<Result<(), Failure>> {
        let scheme = self.scheme;
        let program = if encoding { &scheme.encode } else { &scheme.decode };
        let mut machine = scheme.start(program, data, symbols);
        let mut trace = Trace::new(scheme, encoding, self.detail.rounds);
        let result = trace.run(&mut machine, &program.body);
        for (depth, step, is_heading) in self.outline(&trace.steps) {
            self.statement(step.mark.span, depth)?;
            for (watched, value) in step.values.iter().filter(|_| !is_heading) {
                let verdict = if step.checked && !encoding { ", as it should be" } else { "" };
                let shown = self.show(&watched.ty, value);
                self.remark(depth, format_args!("{} = {shown}{verdict}", watched.name))?;
            }
        }
        if let Err(failure) = result {
            self.refusal(failure, &machine)?;
        }
        Ok(result)
    }

    /// Puts a statement such as an `if`, which finishes after those inside it, above them.
    fn outline<'s, 'a>(&self, steps: &'s [Step<'a>]) -> Vec<(usize, &'s Step<'a>, bool)> {
        let mut lines: Vec<(usize, &Step, bool)> = Vec::new();
        for step in steps {
            let outer = step.mark.span;
            let inside = |span: Span| span != outer && outer.to(span) == outer;
            // What a `step` runs lies elsewhere in the source, so the search passes over it.
            let since = lines.iter().rposition(|line| line.1.mark.span == outer);
            let since = since.map_or(0, |at| {
                at + 1 + lines[at + 1..].iter().take_while(|line| line.0 > lines[at].0).count()
            });
            let first = (since..lines.len()).find(|&at| inside(lines[at].1.mark.span));
            let at = first.unwrap_or(lines.len());
            lines[at..].iter_mut().for_each(|line| line.0 += 1);
            lines.insert(at, (0, step, first.is_some()));
        }
        lines
    }

    fn refusal(&mut self, failure: Failure, machine: &Machine) -> io::Result<()> {
        let site = self.scheme.site(failure.site);
        self.statement(site.span, 0)?;
        if let Some([held, wanted]) = &site.compared {
            let [found, computed] =
                [held, wanted].map(|one| self.show(&one.ty, &trace::value(one, machine)));
            self.remark(0, format_args!("{} = {found}, but it should be {computed}", held.name))?;
        }
        let place = self.sources.locate(site.span);
        let verdict = match site.kind {
            SiteKind::Special => {
                format!("This is the special password `{}`, of {place}.", site.subject)
            }
            _ => format!("Refused at {place}: {}", self.scheme.describe(failure)),
        };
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

    /// Quotes a statement on one line.
    fn statement(&mut self, span: Span, depth: usize) -> io::Result<()> {
        let source = pws_grammar::strip_comments(self.sources.text(span));
        let text = cut(source.split_whitespace().collect::<Vec<_>>().join(" "), WIDEST_STATEMENT);
        let place = self.sources.locate(span);
        let is_root = self.sources.files().next().is_some_and(|root| root.name == place.file);
        let file = if is_root { String::new() } else { format!("  ({})", place.file) };
        let line = format!("{:4} │ {:indent$}{text}{file}", place.line, "", indent = 2 * depth);
        writeln!(self.out, "{}", safe(line))
    }

    fn remark(&mut self, depth: usize, text: impl Display) -> io::Result<()> {
        writeln!(self.out, "     │ {:indent$}→ {}", "", safe(text), indent = 2 * depth + 2)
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
                format!("bits {}", bits.chunks(8).map(<[_]>::concat).collect::<Vec<_>>().join(" "))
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
        cut(text, if self.detail.full { usize::MAX } else { WIDEST_VALUE })
    }
}

fn cut(text: String, widest: usize) -> String {
    match text.char_indices().nth(widest) {
        Some((end, _)) => {
            format!("{} …", text[..end].rsplit_once(' ').map_or(&text[..end], |cut| cut.0))
        }
        None => text,
    }
}
