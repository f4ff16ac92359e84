//! `pwsc gen`

use std::io::Write;
use std::path::{Path, PathBuf};

use pws_compiler::codec::Goal;

use crate::exit::{Result, Stop};
use crate::load::Checked;
use crate::{files, load, web};

/// Generate source code, or a web page
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc gen mmx --lang rust -o src/mmx.rs
  pwsc gen my-game.pws --lang c -o password.c
  pwsc gen mmx --lang js -o mmx.js
  pwsc gen mmx --lang html -o mmx.html
  pwsc gen mmx metroid dq1 --lang html -o site")]
pub struct Args {
    /// A .pws file, a .pwb file or a bundled scheme; several make a site
    #[arg(required = true, value_name = "SCHEME")]
    schemes: Vec<PathBuf>,
    /// What to generate
    #[arg(long)]
    lang: Language,
    /// Where to write it; a C header or TypeScript declarations go beside it [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to optimise for [default: size for C, or else speed]
    #[arg(long, value_name = "GOAL")]
    optimize: Option<Optimize>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Language {
    Rust,
    C,
    Js,
    Html,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Optimize {
    Speed,
    Size,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    if args.schemes.len() > 1 && args.lang != Language::Html {
        return Err(Stop::usage("only `--lang html` takes several schemes"));
    }
    let output = args.output.as_deref();
    if let Some(output) = output {
        args.schemes.iter().try_for_each(|scheme| files::keep_apart(scheme, output))?;
    }
    let schemes = args.schemes.iter().map(|path| load::scheme(path));
    let schemes: Vec<Checked> = schemes.collect::<Result<_>>()?;
    let goal = match args.optimize {
        Some(Optimize::Size) => Goal::Size,
        None if args.lang == Language::C => Goal::Size,
        Some(Optimize::Speed) | None => Goal::Speed,
    };
    let code = match args.lang {
        Language::Rust => pws_compiler::rust::source(&schemes[0].scheme, goal),

        Language::C => return write_c(&args.schemes[0], &schemes[0], goal, output, out),

        Language::Js => return web::write_module(&schemes[0].scheme, goal, output, out),
        Language::Html => return web::write_pages(&schemes, output, out),
    };
    files::write_or_print(output, code.as_bytes(), out)
}

/// Writes `FILE.c` and `FILE.h`, or prints both as one source.
fn write_c(
    input: &Path,
    checked: &Checked,
    goal: Goal,
    output: Option<&Path>,
    out: &mut dyn Write,
) -> Result {
    let Some(output) = output.filter(|path| *path != "-") else {
        let code = pws_targets::c::amalgamate(&checked.scheme, goal);
        return files::write_or_print(None, code.as_bytes(), out);
    };
    let named = output.extension().is_some_and(|extension| extension == "c" || extension == "h");
    let stem = if named { output.with_extension("") } else { output.to_owned() };
    let [source, header] = ["c", "h"].map(|extension| stem.with_added_extension(extension));
    let name = header.file_name().and_then(|name| name.to_str());
    let name = name.ok_or_else(|| Stop::usage("the output needs a file name, in UTF-8"))?;
    let code = pws_targets::c::generate(&checked.scheme, goal, name).map_err(Stop::usage)?;
    files::keep_apart(input, &source)?;
    files::keep_apart(input, &header)?;
    files::write(&header, code.header.as_bytes())?;
    files::write(&source, code.source.as_bytes())
}
