//! `pwsc`, the command line of the pws password-scheme language.

mod assign;
mod batch;
mod block;
mod commands;
mod exit;
mod explain;
mod files;
mod load;
mod runner;
mod sheets;
mod solving;
mod table;
mod terminal;
mod web;
mod words;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

/// Check, run and compile game password schemes.
#[derive(Parser)]
#[command(
    name = "pwsc",
    version,
    after_help = "\
Examples:
  pwsc list
  pwsc decode mmx 6385-5336-5364
  pwsc encode mmx intro_done=true weapons=fire_wave,shotgun_ice hearts=all
  pwsc check my-game.pws

SCHEME is a .pws file, a compiled .pwb file, or the name of a bundled scheme.
The exit status is 0 for yes, 1 for no and 2 for a wrong call."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let parser = Cli::command();
    let arguments = words::protect(&parser, std::env::args_os().collect());
    let cli = Cli::from_arg_matches(&parser.get_matches_from(arguments));
    let cli = cli.unwrap_or_else(|error| error.exit());
    let mut out = BufWriter::new(io::stdout());
    let result = cli.command.run(&mut out);
    let flushed = out.flush();
    exit::status(result.and_then(|()| Ok(flushed?)))
}
