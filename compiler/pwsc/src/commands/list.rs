//! `pwsc list`

use std::io::Write;

use pws_grammar::ast::ItemKind;

use crate::exit::Result;

/// List the bundled schemes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc list
  pwsc info mmx")]
pub struct Args {}

pub fn run(_: Args, out: &mut dyn Write) -> Result {
    let width = pws_schemes::ALL.iter().map(|entry| entry.0.len()).max().unwrap_or(0);
    for (name, text) in pws_schemes::ALL {
        let items = pws_grammar::parse(text, 0).unwrap_or_default();
        // A file without a `scheme` line only holds declarations for others.
        if let Some(item) = items.iter().find(|item| matches!(item.kind, ItemKind::Scheme(_))) {
            let title = item.doc.split("\n\n").next().unwrap_or_default().replace('\n', " ");
            writeln!(out, "{name:width$}  {title}")?;
        }
    }
    Ok(())
}
