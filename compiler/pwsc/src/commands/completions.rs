//! `pwsc completions`

use std::io::Write;

use clap::CommandFactory;

use crate::exit::Result;

/// Print a script that completes pwsc's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc completions bash > ~/.local/share/bash-completion/completions/pwsc
  pwsc completions fish > ~/.config/fish/completions/pwsc.fish")]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    // The generator panics if it cannot write, so it is given memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "pwsc", &mut script);
    Ok(out.write_all(&script)?)
}
