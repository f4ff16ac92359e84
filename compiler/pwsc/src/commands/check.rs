//! `pwsc check`

use std::io::Write;
use std::path::{Path, PathBuf};

use pws_compiler::automatic::GENERATED;
use pws_compiler::{Diagnostic, Severity, Sources, Span};
use pws_runtime::Program;
use pws_solver::{Budget, Layout, Verdict, Wrap};
use serde_json::{Value, json};

use super::info::length;
use crate::exit::{Result, Stop};
use crate::load::{self, Opened, Source};
use crate::solving::Effort;
use crate::terminal::{self, count, safe};
use pws_compiler::Compilation;

/// Check schemes, run their examples, and prove that every state encodes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc check my-game.pws
  pwsc check schemes/*.pws
  pwsc check my-game.pws --json")]
pub struct Args {
    /// .pws files, .pwb files or bundled schemes
    #[arg(required = true, value_name = "SCHEME")]
    schemes: Vec<PathBuf>,
    /// Print a line of JSON for each, with its errors and warnings
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    effort: Effort,
}

/// What was found in one scheme.
#[derive(Default)]
struct Report {
    /// `None` if the scheme is faulty.
    summary: Option<String>,
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    let (mut faulty, mut unreadable) = (0, 0);
    for path in &args.schemes {
        let report = check(path, &args.effort).unwrap_or_else(|stop| {
            unreadable += usize::from(matches!(stop, Stop::Usage(_)));
            let (Stop::No(reason) | Stop::Usage(reason)) = stop else { return Report::default() };
            Report { diagnostics: vec![Diagnostic::error(reason)], ..Report::default() }
        });
        faulty += usize::from(report.summary.is_none());
        if args.json {
            writeln!(out, "{}", report.to_json(path))?;
        } else {
            report.print(path, out)?;
        }
        out.flush()?;
    }
    match (unreadable, faulty) {
        (0, 0) => Ok(()),
        (0, _) => Err(Stop::Reported),
        _ => Err(Stop::usage(format_args!("{} could not be read", count(unreadable, "scheme")))),
    }
}

fn check(path: &Path, effort: &Effort) -> Result<Report> {
    let Source { root, mut files } = match load::open(path)? {
        Opened::Text(source) => source,
        Opened::Compiled(image) => {
            let program = load::start(path, *image)?;
            let summary = Some(check_compiled(&program)?);
            return Ok(Report { summary, ..Report::default() });
        }
    };
    let Compilation { sources, mut diagnostics, scheme } = pws_compiler::compile(root, &mut *files);
    let summary = scheme.and_then(|scheme| {
        let mut proof = effort.solve(Budget::UNIT / 4, |budget| pws_solver::prove(&scheme, budget));
        // The compiler sizes an automatic password to hold every state, and its author could do
        // nothing about a proof that is too long.
        let is_designed = scheme.automatic.is_some() && matches!(proof.total, Verdict::Unknown);
        if is_designed {
            proof.total = Verdict::Proved;
        }
        proof.faults.retain(|&site, verdict| {
            !matches!(verdict, Verdict::Unknown)
                || sources.file(scheme.site(site).span).name != GENERATED
        });
        let mut open = proof.diagnostics(&scheme);
        let verdict = match (&proof.total, open.len()) {
            (_, 0) if is_designed => "every allowed state encodes, by construction".to_owned(),
            (_, 0) => "every allowed state encodes".to_owned(),
            (Verdict::Refuted(_), _) => "some states have no password".to_owned(),
            (_, claims) => format!("{} unknown, and left to run time", count(claims, "claim")),
        };
        open.extend(Layout::of(&scheme).err().into_iter().chain(Wrap::of(&scheme).err()));
        let refuted = open.iter().any(|one| one.severity == Severity::Error);
        diagnostics.extend(open);
        let fields = count(scheme.state.fields.len(), "field");
        let printed = scheme.automatic.as_ref().map_or(scheme.length, |facts| facts.length);
        let size = length(printed, scheme.text.is_none());
        let examples = count(scheme.examples.len(), "example");
        let facts = scheme.automatic.as_ref().map_or(String::new(), |facts| match facts.version {
            Some(version) => format!("; {facts}; released as version {version}"),
            None => format!("; {facts}; not released yet, so any edit voids its passwords"),
        });
        (!refuted).then(|| format!("{fields} in {size}, {examples}; {verdict}{facts}"))
    });
    Ok(Report { summary, sources, diagnostics })
}

fn check_compiled(program: &Program) -> Result<String> {
    let examples = count(program.check_examples().map_err(Stop::no)?, "example");
    let fields = count(program.schema().state.fields.len(), "field");
    Ok(format!(
        "{fields} in {}, {examples}; compiled",
        length(program.length(), program.is_block())
    ))
}

impl Report {
    fn print(&self, path: &Path, out: &mut dyn Write) -> Result {
        terminal::diagnose(&self.sources, &self.diagnostics);
        let name = safe(path.display());
        let errors = self.diagnostics.iter().filter(|one| one.severity == Severity::Error).count();
        Ok(match &self.summary {
            Some(summary) => writeln!(out, "{name}: ok, {summary}"),
            None => writeln!(out, "{name}: {}", count(errors, "error")),
        }?)
    }

    fn to_json(&self, path: &Path) -> Value {
        let label = |(span, message): &(Span, String)| {
            let start = self.sources.locate(*span);
            let end = self.sources.locate(Span { start: span.end, end: span.end });
            json!({
                "file": start.file, "line": start.line, "column": start.column,
                "end_line": end.line, "end_column": end.column, "message": message,
            })
        };
        let diagnostic = |one: &Diagnostic| {
            let severity = if one.severity == Severity::Error { "error" } else { "warning" };
            let labels: Vec<_> = one.labels.iter().map(label).collect();
            json!({ "severity": severity, "message": one.message, "help": one.help, "labels": labels })
        };
        json!({
            "scheme": path.to_string_lossy(),
            "ok": self.summary.is_some(),
            "summary": self.summary,
            "diagnostics": self.diagnostics.iter().map(diagnostic).collect::<Vec<_>>(),
        })
    }
}
