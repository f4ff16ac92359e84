//! What the commands that use the solver share.

pub mod figures;
pub mod text;

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use pws_solver::Budget;

use crate::terminal;

/// What to say after "unknown".
pub const GAVE_UP: &str = "the solver's budget ran out; a higher `--effort` gives it more";

/// The `--effort` option.
#[derive(clap::Args)]
pub struct Effort {
    /// Multiplies the work that the solver may do before it answers "unknown"
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    effort: u32,
}

impl Effort {
    /// Runs `work` with a budget of `unit` steps for each unit of effort. If that takes long, a
    /// terminal shows how much is spent.
    pub fn solve<T>(&self, unit: u64, work: impl FnOnce(&mut Budget) -> T) -> T {
        const PATIENCE: Duration = Duration::from_millis(400);
        let steps = self.steps(unit);
        if !io::stderr().is_terminal() {
            return work(&mut Budget::new(steps));
        }
        let bar = std::sync::Arc::new(OnceLock::new());
        let (shown, start, spent) = (bar.clone(), Instant::now(), AtomicU64::new(0));
        let watcher = move |more| {
            let spent = spent.fetch_add(more, Ordering::Relaxed) + more;
            // The clock is read only once in a while, since steps come in tiny amounts too.
            if spent >> 14 != (spent - more) >> 14 && start.elapsed() > PATIENCE {
                shown.get_or_init(|| progress_bar(steps)).set_position(spent);
            }
        };
        let result = work(&mut Budget::new(steps).watched(watcher));
        bar.get().inspect(|bar| bar.finish_and_clear());
        result
    }

    /// Like [`Effort::solve`], for work that prints as it goes. Results on the terminal are their
    /// own sign of progress.
    pub fn solve_streaming<T>(&self, unit: u64, work: impl FnOnce(&mut Budget) -> T) -> T {
        if io::stdout().is_terminal() {
            work(&mut Budget::new(self.steps(unit)))
        } else {
            self.solve(unit, work)
        }
    }

    fn steps(&self, unit: u64) -> u64 {
        unit * u64::from(self.effort)
    }
}

fn progress_bar(steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} solving {bar:30} {percent}% of the budget");
    let bar = ProgressBar::new(steps).with_style(style.expect("the template is valid"));
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}

/// Prints passwords one a line, each with a remark. The remarks stand beside them on a terminal,
/// and otherwise go to standard error, which leaves the lines fit for another command.
pub fn annotate(
    lines: impl Iterator<Item = (String, String)>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let beside = io::stdout().is_terminal();
    for (password, remark) in lines {
        if beside {
            writeln!(out, "{}", terminal::safe(format_args!("{password}    {remark}")))?;
        } else {
            writeln!(out, "{password}")?;
            out.flush()?;
            terminal::note(remark);
        }
    }
    out.flush()
}
