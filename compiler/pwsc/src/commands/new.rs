//! `pwsc new`

use std::io::Write;
use std::path::PathBuf;

use crate::exit::{Result, Stop};
use crate::{files, terminal};

const STARTER: &str = include_str!("starter.pws");

/// Write a commented starter scheme, NAME.pws
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc new dungeon
  pwsc new assets/space-race.pws")]
pub struct Args {
    /// The scheme's name, or the path of its file
    name: PathBuf,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    let mut path = args.name;
    if path.extension().is_none_or(|extension| extension != "pws") {
        path.add_extension("pws");
    }
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.replace(['-', ' ', '.'], "_");
    let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_name {
        return Err(Stop::usage(format_args!(
            "`{stem}` cannot name a scheme; start with a letter, and use ASCII letters, digits, `-` and `_`"
        )));
    }
    let create = || {
        let draft = files::draft(&path, STARTER.replace("NAME", &name).as_bytes())?;
        Ok(draft.persist_noclobber(&path).map(drop)?)
    };
    create().map_err(|error| files::failed("create", &path, error))?;
    Ok(writeln!(out, "wrote {}", terminal::safe(path.display()))?)
}
