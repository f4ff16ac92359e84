//! `pwsc release`

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use pws_compiler::automatic::{self, LOCK_SUFFIX, Release};

use super::info::length;
use crate::exit::{Result, Stop};
use crate::load::{self, Source};
use crate::{files, terminal};

/// Record an automatic scheme in FILE.lock, so that its passwords survive later edits
#[derive(clap::Args)]
#[command(after_help = "\
Run it before players get passwords, and again after each edit to the state. Commit the lock file.

Examples:
  pwsc release dungeon.pws
  pwsc release --replace dungeon.pws")]
pub struct Args {
    /// A .pws file without an `encode` block
    file: PathBuf,
    /// Overwrite the newest version, which no player may ever have had
    #[arg(long)]
    replace: bool,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    let Source { root, mut files } = load::source(&args.file)?;
    if !args.file.is_file() || args.file.extension().is_some_and(|extension| extension == "pwb") {
        return Err(Stop::usage("only a .pws file can be released"));
    }
    let path = PathBuf::from(format!("{}{LOCK_SUFFIX}", root.name));
    let Release { lock, summary, notes } = automatic::release(root, &mut *files, args.replace)
        .map_err(|failed| load::refuse(&failed))?;
    let (version, shown) = (summary.version.unwrap_or(1), terminal::safe(path.display()));
    let Some(lock) = lock else {
        return Ok(writeln!(out, "{shown} has this scheme already, as version {version}")?);
    };
    let is_first = !path.exists();
    files::write(&path, lock.as_bytes())?;
    if is_first {
        // Cargo cannot watch a file that does not exist yet, but it does watch the scheme.
        let touched = fs::File::options()
            .append(true)
            .open(&args.file)
            .and_then(|file| file.set_modified(SystemTime::now()));
        if touched.is_err() {
            terminal::note("rebuild from clean once, so that cargo learns of the lock file");
        }
    }
    writeln!(
        out,
        "recorded version {version} in {shown}: {}; {summary}",
        length(summary.length, false)
    )?;
    for note in notes {
        writeln!(out, "  in older passwords, {}", terminal::safe(note))?;
    }
    Ok(())
}
