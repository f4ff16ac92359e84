//! The files of a compilation, and diagnostics drawn on them.

#[cfg(feature = "pretty")]
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, NamedSource, Report,
};
use pws_grammar::Span;

use crate::Diagnostic;

/// A named text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// How diagnostics name it, and what tells it from other files.
    pub name: String,
    /// Its contents.
    pub text: String,
}

/// Supplies the files that a scheme uses, and its lock.
pub trait Files {
    /// The file at `path`, relative to the file named `from`; `None` if there is none.
    fn read(&mut self, from: &str, path: &str) -> Result<Option<File>, String>;
}

impl<F: FnMut(&str, &str) -> Result<Option<File>, String>> Files for F {
    fn read(&mut self, from: &str, path: &str) -> Result<Option<File>, String> {
        self(from, path)
    }
}

/// For a scheme that stands alone.
#[derive(Clone, Copy, Debug)]
pub struct NoFiles;

impl Files for NoFiles {
    fn read(&mut self, _: &str, _: &str) -> Result<Option<File>, String> {
        Ok(None)
    }
}

/// A place, as an editor counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The file's name.
    pub file: &'a str,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
}

impl std::fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// Every text that was read or generated, each at its own range of offsets.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<(u32, File)>,
}

/// The widest line that is quoted in a diagnostic.
const WIDEST_QUOTE: usize = 400;

impl Sources {
    /// Adds a file, and gives the offset of its first byte.
    pub fn add(&mut self, file: File) -> u32 {
        let base = self.files.last().map_or(0, |(base, last)| base + last.text.len() as u32 + 1);
        self.files.push((base, file));
        base
    }

    /// The files, the root first.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.files.iter().map(|entry| &entry.1)
    }

    /// The file that a span starts in, and the span's range there.
    fn find(&self, span: Span) -> (&File, std::ops::Range<usize>) {
        let (base, file) = &self.files[self.files.partition_point(|e| e.0 <= span.start) - 1];
        let offset = |at: u32| file.text.floor_char_boundary((at - base) as usize);
        (file, offset(span.start)..offset(span.end.max(span.start)))
    }

    /// The file that a span lies in.
    pub fn file(&self, span: Span) -> &File {
        self.find(span).0
    }

    /// The text of a span.
    pub fn text(&self, span: Span) -> &str {
        let (file, range) = self.find(span);
        &file.text[range]
    }

    /// Where a span starts.
    pub fn locate(&self, span: Span) -> Location<'_> {
        let (file, range) = self.find(span);
        let before = file.text[..range.start].trim_start_matches('\u{FEFF}');
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Location { file: &file.name, line: before.matches('\n').count() + 1, column }
    }

    /// Writes a diagnostic as plain text, with the first line of each place, for the macro to
    /// hand to rustc. Control characters are made harmless.
    pub fn quote(&self, diagnostic: &Diagnostic) -> String {
        let mut lines = vec![diagnostic.message.clone()];
        for (span, label) in &diagnostic.labels {
            lines.push(format!(" at {}", self.locate(*span)));
            let (file, range) = self.find(*span);
            if !quotable(&file.text, &range) {
                lines.push(format!("  | {label}"));
                continue;
            }
            let before = file.text[..range.start].rsplit('\n').next().unwrap_or_default();
            let rest = file.text[range.start..].lines().next().unwrap_or_default();
            let indent = before.chars().map(|c| if c == '\t' { c } else { ' ' });
            let marks = "^".repeat(rest[..range.len().min(rest.len())].chars().count().max(1));
            lines.push(format!("  | {before}{rest}"));
            lines.push(format!("  | {}{marks} {label}", indent.collect::<String>()));
        }
        lines.extend(diagnostic.help.iter().map(|help| format!(" help: {help}")));
        harmless(&lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n"))
    }

    /// Draws a diagnostic with its lines of source. Control characters are made harmless.
    #[cfg(feature = "pretty")]
    pub fn render(&self, diagnostic: &Diagnostic, colour: bool) -> String {
        let theme =
            if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
        let main = diagnostic.labels.first().map(|label| self.file(label.0));
        let severity = match diagnostic.severity {
            crate::Severity::Error => miette::Severity::Error,
            crate::Severity::Warning => miette::Severity::Warning,
        };
        let mut report =
            MietteDiagnostic::new(harmless(&diagnostic.message)).with_severity(severity);
        // One report quotes one file, so places elsewhere are only named.
        let mut notes = Vec::new();
        for (i, (span, label)) in diagnostic.labels.iter().enumerate() {
            let (file, range) = self.find(*span);
            if main.is_some_and(|main| std::ptr::eq(main, file)) && quotable(&file.text, &range) {
                let label = Some(harmless(label)).filter(|label| !label.is_empty());
                report = report.and_label(match i {
                    0 => LabeledSpan::new_primary_with_span(label, range),
                    _ => LabeledSpan::new_with_span(label, range),
                });
            } else {
                notes.push(harmless(&format!("{}: {label}", self.locate(*span))));
            }
        }
        notes.extend(diagnostic.help.as_deref().map(harmless));
        report.help = Some(notes.join("\n")).filter(|help| !help.is_empty());
        let mut report = Report::new(report);
        if let Some(file) = main {
            report = report
                .with_source_code(NamedSource::new(harmless(&file.name), harmless(&file.text)));
        }
        let mut text = String::new();
        handler.render_report(&mut text, report.as_ref()).expect("writing to a string succeeds");
        text
    }
}

/// Whether the lines around a range are short and few enough to be worth quoting.
fn quotable(text: &str, range: &std::ops::Range<usize>) -> bool {
    let before = text[..range.start].rsplit('\n').take(2).map(str::len);
    let after = text[range.end..].split('\n').take(2).map(str::len);
    range.len() <= 20 * WIDEST_QUOTE && before.chain(after).all(|len| len <= WIDEST_QUOTE)
}

/// Replaces control characters by as many bytes of `?`, which keeps every offset.
fn harmless(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        let spacing = matches!(c, '\n' | '\t') || (c == '\r' && characters.peek() == Some(&'\n'));
        let reorders = matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
        if reorders || (c.is_control() && !spacing) {
            safe.extend(std::iter::repeat_n('?', c.len_utf8()));
        } else {
            safe.push(c);
        }
    }
    safe
}
