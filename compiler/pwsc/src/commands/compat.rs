//! `pwsc compat`

use std::io::Write;
use std::path::PathBuf;

use pws_compiler::Scheme;
use pws_runtime::schema::Value;
use pws_solver::{Breakage, Budget, Reading, Verdict, abridge};

use crate::exit::{Result, Stop};
use crate::load;
use crate::solving::{Effort, GAVE_UP, text};
use crate::table::Table;

/// Prove that every old password still means the same, or show one that does not
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc compat released.pws draft.pws
  pwsc compat mmx my-hack.pws")]
pub struct Args {
    /// The scheme whose passwords players have
    old: PathBuf,
    /// The scheme that must read them
    new: PathBuf,
    #[command(flatten)]
    effort: Effort,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    let (old, new) = (&load::scheme(&args.old)?.scheme, &load::scheme(&args.new)?.scheme);
    match args.effort.solve(Budget::UNIT, |budget| pws_solver::compat(old, new, budget)) {
        Verdict::Proved => {
            Ok(writeln!(out, "compatible (proved): every old password means the same")?)
        }
        Verdict::Refuted(breakage) => {
            writeln!(out, "incompatible: this password no longer means the same")?;
            report(old, new, &breakage).print("  ", out)?;
            Err(Stop::Reported)
        }
        Verdict::Unknown => {
            writeln!(out, "unknown")?;
            let keys = if old.key == new.key {
                ""
            } else {
                "; or a key field has changed its type, which it cannot follow"
            };
            Err(Stop::no(format_args!("{GAVE_UP}{keys}")))
        }
    }
}

fn report(old: &Scheme, new: &Scheme, breakage: &Breakage) -> Table {
    let mut table = Table::default();
    table.row("password", text::print(old, &breakage.symbols));
    if !old.key.fields.is_empty() {
        table.row("key", abridge(breakage.key.show(&old.types()[2])));
    }
    for (name, scheme, reading) in
        [("before", old, &breakage.before), ("after", new, &breakage.after)]
    {
        let meaning = match reading {
            Reading::State(Value::Items(values)) if !breakage.fields.is_empty() => {
                let field = |name: &String| match scheme
                    .state
                    .fields
                    .iter()
                    .position(|field| field.name == *name)
                {
                    Some(at) => {
                        format!("{name}: {}", abridge(values[at].show(&scheme.state.fields[at].ty)))
                    }
                    None => format!("no field `{name}`"),
                };
                breakage.fields.iter().map(field).collect::<Vec<_>>().join(", ")
            }
            Reading::State(state) => abridge(state.show(&scheme.types()[0])),
            Reading::Special(name) => format!("the special `{name}`"),
            Reading::Rejected(reason) => format!("rejected: {reason}"),
        };
        table.row(name, meaning);
    }
    table
}
