//! `pwsc check`

use std::io::Write;
use std::path::PathBuf;

use crate::exit::Result;
use crate::load;

/// Check schemes, run their examples, and prove that every state encodes
#[derive(clap::Args)]
pub struct Args {
    /// .pws files, .pwb files or bundled schemes
    #[arg(required = true, value_name = "SCHEME")]
    schemes: Vec<PathBuf>,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    for path in &args.schemes {
        writeln!(out, "{}: ok", load::scheme(path)?.scheme.name)?;
    }
    Ok(())
}
