//! `pwsc expand`

use std::io::Write;
use std::path::PathBuf;

use pws_compiler::automatic;

use crate::exit::Result;
use crate::load::{self, Source};

/// Print an automatic scheme with the `encode` block that the compiler writes for it
#[derive(clap::Args)]
#[command(after_help = "\
The result stands alone, and gives the same passwords.

Examples:
  pwsc expand dungeon.pws")]
pub struct Args {
    /// A scheme without an `encode` block
    scheme: PathBuf,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    let Source { root, mut files } = load::source(&args.scheme)?;
    let text = automatic::expanded(root, &mut *files).map_err(|failed| load::refuse(&failed))?;
    Ok(out.write_all(text.as_bytes())?)
}
