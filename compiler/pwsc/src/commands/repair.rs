//! `pwsc repair`

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use pws_runtime::schema::Value;
use pws_solver::{Budget, Repair};

use crate::assign::KeyArgs;
use crate::exit::{Result, Stop};
use crate::load::{self, Source};
use crate::solving::{self, Effort, GAVE_UP, text};
use crate::terminal;

/// The most edits that are tried.
const EDITS: usize = 2;
/// The steps that a rejected `decode` spends on its hint.
const HINT: u64 = 1 << 20;

/// Find the valid passwords that are nearest to a mistyped one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc repair mmx 6385-5336-5365
  pwsc repair punch-out 005 737 542")]
pub struct Args {
    /// A .pws file, a .pwb file or a bundled scheme
    scheme: PathBuf,
    /// The password as it was typed; several words are one
    #[arg(required = true)]
    password: Vec<String>,
    /// Print at most this many
    #[arg(long, value_name = "N", default_value = "20")]
    limit: NonZeroUsize,
    /// Print every one of the nearest
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    #[command(flatten)]
    key: KeyArgs,
    #[command(flatten)]
    effort: Effort,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    let scheme = &load::scheme(&args.scheme)?.scheme;
    let key = args.key.value(&scheme.types())?;
    let typed = text::tokens(scheme, &args.password.join(" ")).map_err(Stop::no)?;
    let found = args
        .effort
        .solve(Budget::UNIT / 2, |budget| pws_solver::repair(scheme, &key, &typed, EDITS, budget));
    let limit = if args.all { usize::MAX } else { args.limit.get() };
    let line = |repair: &Repair| (text::print(scheme, &repair.symbols), changes(repair));
    solving::annotate(found.nearest.iter().take(limit).map(line), out)?;
    match (found.nearest.len(), found.complete) {
        (0, true) => {
            return Err(Stop::no("no valid password is within two slips of this one (proved)"));
        }
        (0, false) => {
            return Err(Stop::no(format_args!(
                "it is unknown whether a valid password is near: {GAVE_UP}"
            )));
        }
        (_, false) => {
            terminal::warning(format_args!("it is unknown whether others are as near: {GAVE_UP}"))
        }
        (count, true) if count > limit => {
            terminal::note(format_args!("{} more are as near; see `--all`", count - limit))
        }
        _ => {}
    }
    Ok(())
}

fn changes(repair: &Repair) -> String {
    match &repair.edits[..] {
        [] => "valid as typed".to_owned(),
        edits => edits.iter().map(ToString::to_string).collect::<Vec<_>>().join(", then "),
    }
}

/// The repair of a rejected password in words, if exactly one is a single slip away.
pub fn hint(argument: &Path, key: &Value, password: &str) -> Option<String> {
    let Source { root, mut files } = load::source(argument).ok()?;
    let scheme = &pws_compiler::compile(root, &mut *files).scheme?;
    let typed = text::tokens(scheme, password).ok()?;
    let found = pws_solver::repair(scheme, key, &typed, 1, &mut Budget::new(HINT));
    match &found.nearest[..] {
        [only] if found.complete && !only.edits.is_empty() => Some(format!(
            "did you mean {} ({})?",
            text::print(scheme, &only.symbols),
            changes(only)
        )),
        _ => None,
    }
}
