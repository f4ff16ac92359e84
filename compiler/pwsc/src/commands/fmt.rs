//! `pwsc fmt`

use std::io::{self, Write};
use std::path::PathBuf;

use pws_compiler::{Diagnostic, File, Sources};

use crate::exit::{Result, Stop};
use crate::{files, load, terminal};

/// Tidy the indentation and spacing of .pws files, keeping comments, line breaks and tables
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc fmt dungeon.pws
  pwsc fmt --check schemes/*.pws
  pwsc fmt - < dungeon.pws")]
pub struct Args {
    /// Files to rewrite, or - to format standard input to standard output
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    let mut all_good = true;
    for path in &args.paths {
        let is_piped = path == "-";
        let file = if is_piped {
            File { name: "<stdin>".into(), text: io::read_to_string(io::stdin())? }
        } else {
            load::file(path)?
        };
        match pws_grammar::format(&file.text) {
            Ok(tidy) if is_piped && !args.check => out.write_all(tidy.as_bytes())?,
            Ok(tidy) if tidy == file.text => {}
            Ok(tidy) if !args.check => files::write(path, tidy.as_bytes())?,
            Ok(_) => {
                writeln!(out, "{}", terminal::safe(&file.name))?;
                all_good = false;
            }
            Err(errors) => {
                let mut sources = Sources::default();
                sources.add(file);
                let errors: Vec<_> = errors.into_iter().map(Diagnostic::from).collect();
                terminal::diagnose(&sources, &errors);
                all_good = false;
            }
        }
    }
    if all_good { Ok(()) } else { Err(Stop::Reported) }
}
