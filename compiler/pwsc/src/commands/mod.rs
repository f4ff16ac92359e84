//! The subcommands, a file each. A file has its `Args`, whose doc comment is its help, and `run`.

mod analyze;
mod check;
mod compat;
mod compile;
mod completions;
mod decode;
mod derive;
mod edit;
mod encode;
mod expand;
mod explain;
mod fmt;
mod generate;
mod glyphs;
mod info;
mod list;
mod new;
mod release;
mod render;
mod repair;
mod search;

use std::io::Write;

use crate::exit::Result;

/// Lists the subcommands in the order of the help.
macro_rules! commands {
    ($($name:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($name($module::Args),)*
        }

        impl Command {
            /// Runs the command. Its results go to `out`, which is buffered.
            pub fn run(self, out: &mut dyn Write) -> Result {
                match self {
                    $(Command::$name(args) => $module::run(args, out),)*
                }
            }
        }
    };
}

commands! {
    Check => check,
    Encode => encode,
    Decode => decode,
    Explain => explain,
    Edit => edit,
    Repair => repair,
    Search => search,
    Analyze => analyze,
    Compat => compat,
    List => list,
    Info => info,
    Compile => compile,
    Gen => generate,
    New => new,
    Expand => expand,
    Release => release,
    Fmt => fmt,
    Glyphs => glyphs,
    Render => render,
    Derive => derive,
    Completions => completions,
}
