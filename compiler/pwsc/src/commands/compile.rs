//! `pwsc compile`

use std::io::Write;
use std::path::PathBuf;

use pws_compiler::bytecode;

use crate::exit::Result;
use crate::{files, load, terminal};

/// Compile a scheme to bytecode
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc compile my-game.pws -o my-game.pwb
  pwsc compile mmx --dump")]
pub struct Args {
    /// A .pws file, a .pwb file or a bundled scheme
    scheme: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "FILE.pwb", required_unless_present = "dump")]
    output: Option<PathBuf>,
    /// List the bytecode
    #[arg(long)]
    dump: bool,
    /// Leave out the scheme's text, which commands such as `explain`, `search` and `gen` need
    #[arg(long)]
    strip: bool,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    let mut image = load::image(&args.scheme)?;
    if args.strip {
        image.sources = Default::default();
    }
    if let Some(output) = &args.output {
        files::keep_apart(&args.scheme, output)?;
        files::write_or_print(Some(output), &image.to_bytes(), out)?;
    }
    if args.dump {
        write!(out, "{}", terminal::safe(bytecode::listing(&image)))?;
    }
    Ok(())
}
