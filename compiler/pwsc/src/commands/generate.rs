//! `pwsc gen`

use std::io::Write;
use std::path::PathBuf;

use pws_compiler::codec::Goal;

use crate::exit::{Result, Stop};
use crate::load::Checked;
use crate::{files, load};

/// Generate source code, or a web page
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc gen mmx --lang rust -o src/mmx.rs
  pwsc gen my-game.pws --lang c --optimize size -o password.c
  pwsc gen mmx metroid dq1 --lang html -o passwords.html")]
pub struct Args {
    /// A .pws file, a .pwb file or a bundled scheme; several for one page
    #[arg(required = true, value_name = "SCHEME")]
    schemes: Vec<PathBuf>,
    /// What to generate
    #[arg(long)]
    lang: Language,
    /// Where to write it; for C, the header goes beside it [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to optimise for
    #[arg(long, value_name = "GOAL", default_value = "speed")]
    optimize: Optimize,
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
        Optimize::Speed => Goal::Speed,
        Optimize::Size => Goal::Size,
    };
    let code = match args.lang {
        Language::Rust => missing(&schemes, goal)?,

        Language::C => missing(&schemes, goal)?,

        Language::Js => missing(&schemes, goal)?,
        Language::Html => missing(&schemes, goal)?,
    };
    files::write_or_print(output, code.as_bytes(), out)
}

fn missing(_: &[Checked], _: Goal) -> Result<String> {
    Err(Stop::usage("this build has no such back end"))
}
