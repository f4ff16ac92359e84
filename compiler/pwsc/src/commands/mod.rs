//! The subcommands, a file each. A file has its `Args`, whose doc comment is its help, and `run`.

mod check;
mod completions;
mod generate;
mod list;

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
    List => list,
    Gen => generate,
    Completions => completions,
}
