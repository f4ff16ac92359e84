//! `pwsc explain`

use std::io::Write;
use std::path::PathBuf;

use pws_compiler::Scheme;
use pws_runtime::DecodeError;
use pws_runtime::text::read_hex;

use crate::assign::KeyArgs;
use crate::exit::{Result, Stop};
use crate::explain::{self, Detail};
use crate::{files, load};

/// Show the working of one password, statement by statement
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc explain mmx 6385-5336-5364
  pwsc explain mmx 6385-5336-5365
  pwsc explain punch-out 005 737 5423 --svg -o punch-out.svg")]
pub struct Args {
    /// A .pws file, a .pwb file or a bundled scheme
    scheme: PathBuf,
    /// The password; several words are one
    #[arg(required = true)]
    password: Vec<String>,
    #[command(flatten)]
    key: KeyArgs,
    #[command(flatten)]
    detail: Detail,
    /// Draw which field feeds which symbol instead
    #[arg(long, conflicts_with_all = ["rounds", "full"])]
    svg: bool,
    /// Where to write the picture [default: standard output]
    #[arg(short, long, value_name = "FILE", requires = "svg")]
    output: Option<PathBuf>,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    let load::Source { root, mut files } = load::source(&args.scheme)?;
    let checked = load::accept(pws_compiler::compile_draft(root, &mut *files))?;
    let scheme = &checked.scheme;
    let key = args.key.value(&scheme.types())?;
    let symbols = read(scheme, &args.password.join(" "))?;
    if !args.svg {
        return explain::working(&checked, &symbols, &key, args.detail, out);
    }
    if let Some(output) = &args.output {
        files::keep_apart(&args.scheme, output)?;
    }
    let decoded =
        scheme.decode(&symbols, &key).map_err(|failure| Stop::no(scheme.describe(failure)))?;
    files::write_or_print(
        args.output.as_deref(),
        explain::picture(&checked, &decoded.data).as_bytes(),
        out,
    )
}

fn read(scheme: &Scheme, text: &str) -> Result<Vec<u16>> {
    if let Some(form) = &scheme.text {
        return form.read(text).map_err(Stop::no);
    }
    let (min, max) = scheme.length;
    let mut bytes = vec![0; max as usize];
    let found = read_hex(text, &mut bytes).map_err(Stop::no)? as u32;
    if found < min || found > max {
        return Err(Stop::no(DecodeError::WrongLength { found, min, max }));
    }
    bytes.truncate(found as usize);
    Ok(bytes)
}
