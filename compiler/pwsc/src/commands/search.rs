//! `pwsc search`

use std::io::Write;
use std::num::{NonZeroU16, NonZeroUsize};
use std::ops::ControlFlow;
use std::path::PathBuf;

use pws_compiler::Diagnostic;
use pws_solver::{Budget, Count, Layout, Screen, Search, Valid, Wrap};

use crate::assign::KeyArgs;
use crate::exit::{Result, Stop};
use crate::load::{self, Checked, Source};
use crate::solving::text::{self, Lines};
use crate::solving::{self, Effort, GAVE_UP, figures};
use crate::terminal;

/// The most results that are gathered and sorted; a longer list is streamed.
const SORTED: usize = 10_000;

/// Find the valid passwords that match a pattern
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc search mmx 6385-53__-____
  pwsc search punch-out ___ ___ ____ --where 'wins == 99 && losses == 0' --all
  pwsc search metroid JUSTIN ______ ______ ______ --count
  pwsc search metroid ______ ______ ______ ______ --where suitless --cheapest --columns 13")]
pub struct Args {
    /// A .pws file, a .pwb file or a bundled scheme
    scheme: PathBuf,
    /// A password with `_` for each symbol that may be any; several words are one
    #[arg(required = true)]
    pattern: Vec<String>,
    /// Only passwords whose state meets this condition, written as in a `require`
    #[arg(long = "where", value_name = "EXPR")]
    condition: Option<String>,
    /// Print at most this many
    #[arg(long, value_name = "N", default_value = "20", conflicts_with_all = ["all", "count"])]
    limit: NonZeroUsize,
    /// Print every one
    #[arg(long, conflicts_with_all = ["count", "cheapest"])]
    all: bool,
    /// Print only how many there are
    #[arg(long, conflicts_with = "cheapest")]
    count: bool,
    /// Leave out aliases, which the scheme accepts but never prints
    #[arg(long)]
    printed: bool,
    /// Print those that take the fewest button presses, cheapest first
    #[arg(long)]
    cheapest: bool,
    #[command(flatten)]
    key: KeyArgs,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    screen: ScreenArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The entry screen, for --cheapest")]
struct ScreenArgs {
    /// The alphabet stands in order, so many symbols to a row
    #[arg(long, value_name = "N", requires = "cheapest", conflicts_with_all = ["row", "dials"])]
    columns: Option<NonZeroU16>,
    /// One row of the screen, a character to a cell; repeat it for each row
    #[arg(long, value_name = "CELLS", requires = "cheapest", conflicts_with = "dials")]
    row: Vec<String>,
    /// Each position has a dial that turns through the alphabet
    #[arg(long, requires = "cheapest")]
    dials: bool,
    /// The edges at which the cursor wraps around: none, horizontal, vertical or both
    #[arg(long, value_name = "EDGES", requires = "cheapest", num_args = 0..=1, default_missing_value = "both")]
    wrap: Option<Wrap>,
}

impl ScreenArgs {
    /// The scheme's screen, with what the options change.
    fn screen(&self, Checked { scheme, sources }: &Checked) -> Result<Screen> {
        let faulty = |error: Diagnostic| {
            terminal::diagnose(sources, [&error]);
            Stop::Reported
        };
        let layout = match self.columns {
            Some(columns) => Some(Layout::Columns(columns.get().into())),
            None if self.dials => Some(Layout::Dials),
            None if self.row.is_empty() => Layout::of(scheme).map_err(faulty)?,
            None => Some(Layout::Rows(
                self.row.iter().map(|row| pws_compiler::alphabet::split(row)).collect(),
            )),
        };
        if layout.is_none() && scheme.text.as_ref().is_none_or(|form| form.grid.is_none()) {
            terminal::note(
                "the scheme has no `screen`, so its symbols are taken to stand in one row; see `--columns`",
            );
        }
        let wrap = self.wrap.map_or_else(|| Wrap::of(scheme).map_err(faulty), Ok)?;
        Screen::new(scheme, &layout.unwrap_or(Layout::Columns(usize::MAX)), wrap)
            .map_err(Stop::Usage)
    }
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    let checked = match &args.condition {
        Some(condition) => narrowed(&args.scheme, condition)?,
        None => load::scheme(&args.scheme)?,
    };
    let scheme = &checked.scheme;
    let (key, pattern) =
        (&args.key.value(&scheme.types())?, &text::pattern(scheme, &args.pattern.join(" "))?);
    let valid = if args.printed { Valid::Printed } else { Valid::Accepted };
    let (search, limit) = (Search { scheme, key, pattern, valid }, args.limit.get());
    if args.count {
        count(search, &args.effort, out)
    } else if args.cheapest {
        cheapest(search, &args.screen.screen(&checked)?, limit, &args.effort, out)
    } else if args.all || limit > SORTED {
        stream(search, if args.all { usize::MAX } else { limit }, &args.effort, out)
    } else {
        // One more than is shown tells whether there are more.
        let found = args.effort.solve(Budget::UNIT, |budget| search.some(limit + 1, budget));
        for password in found.passwords.iter().take(limit) {
            writeln!(out, "{}", text::print(scheme, password))?;
        }
        out.flush()?;
        conclude(found.passwords.len(), limit, found.complete)
    }
}

/// The scheme with one more rule. An error that the rule brings is the caller's.
fn narrowed(argument: &std::path::Path, condition: &str) -> Result<Checked> {
    let Source { root, mut files } = load::source(argument)?;
    let compilation = pws_compiler::compile_where(root, &mut *files, condition);
    if compilation.scheme.is_none() {
        load::scheme(argument)?;
    }
    load::accept(compilation).map_err(|_| Stop::usage("the condition after `--where` is faulty"))
}

/// Says what the passwords that were printed leave open.
fn conclude(found: usize, limit: usize, complete: bool) -> Result {
    match found {
        _ if found > limit => {
            terminal::note("there are more; see `--limit`, `--all` and `--count`")
        }
        0 if complete => return Err(Stop::no("no valid password matches (proved)")),
        _ if complete => {}
        0 => {
            return Err(Stop::no(format_args!(
                "it is unknown whether any password matches: {GAVE_UP}"
            )));
        }
        _ if found == limit => terminal::note("it is unknown whether there are more"),
        _ => return Err(Stop::no(format_args!("it is unknown whether there are more: {GAVE_UP}"))),
    }
    Ok(())
}

fn count(search: Search, effort: &Effort, out: &mut dyn Write) -> Result {
    let count = effort.solve(Budget::UNIT, |budget| search.count(budget));
    match &count {
        Count::Proved(number) => writeln!(out, "{number}")?,
        _ => writeln!(out, "{}", figures::count(&count))?,
    }
    if count == Count::Unknown { Err(Stop::no(GAVE_UP)) } else { Ok(()) }
}

fn stream(search: Search, limit: usize, effort: &Effort, out: &mut dyn Write) -> Result {
    let (mut lines, mut found, mut written) =
        (Lines::new(search.scheme, search.pattern), 0, Ok(()));
    let each = |budget: &mut _| {
        search.each(budget, &mut |password| {
            found += 1;
            if found <= limit {
                written = lines.write(password, out);
            }
            if found <= limit && written.is_ok() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })
    };
    let complete = effort.solve_streaming(Budget::UNIT, each);
    written?;
    lines.flush(out)?;
    out.flush()?;
    conclude(found, limit, complete)
}

fn cheapest(
    search: Search,
    screen: &Screen,
    limit: usize,
    effort: &Effort,
    out: &mut dyn Write,
) -> Result {
    if limit > SORTED {
        return Err(Stop::usage(format_args!("`--cheapest` takes a limit of at most {SORTED}")));
    }
    let found = effort.solve(Budget::UNIT, |budget| search.cheapest(screen, limit, budget));
    let line = |(presses, password): &(u32, Vec<u16>)| {
        (text::print(search.scheme, password), format!("{presses} presses"))
    };
    solving::annotate(found.passwords.iter().map(line), out)?;
    match (found.passwords.is_empty(), found.proved) {
        (true, proved) => return conclude(0, limit, proved),
        (false, true) => terminal::note("it is proved that no other takes fewer presses"),
        (false, false) => terminal::warning(format_args!(
            "it is unknown whether others take fewer presses: {GAVE_UP}"
        )),
    }
    Ok(())
}
