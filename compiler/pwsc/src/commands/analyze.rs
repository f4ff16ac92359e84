//! `pwsc analyze`

use std::io::Write;
use std::path::PathBuf;

use pws_compiler::Scheme;
use pws_solver::{Analysis, Budget, Census, Count, Rate, Typos, log2};
use serde_json::{Value, json};

use crate::assign::KeyArgs;
use crate::exit::Result;
use crate::load;
use crate::solving::figures::{self, Trust};
use crate::solving::{Effort, text};
use crate::table::Table;

/// Count a scheme's states and passwords, and the typos that it lets through
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc analyze mmx
  pwsc analyze punch-out --json
  pwsc analyze castlevania3 --key name=AKAMA")]
pub struct Args {
    /// A .pws file, a .pwb file or a bundled scheme
    scheme: PathBuf,
    #[command(flatten)]
    key: KeyArgs,
    /// Print one line of JSON, with counts as decimal strings
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    effort: Effort,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    let scheme = load::scheme(&args.scheme)?.scheme;
    let key = args.key.value(&scheme.types())?;
    let analysis =
        args.effort.solve(Budget::UNIT, |budget| pws_solver::analyze(&scheme, &key, budget));
    if args.json {
        return Ok(writeln!(out, "{}", to_json(&scheme, &analysis))?);
    }
    let census = &analysis.census;
    let mut table = Table::default();
    table.row("states", figures::count(&census.states));
    table.row("passwords", figures::count(&census.passwords));
    table.row("accepted", figures::count(&census.accepted));
    table.row("strings", figures::count(&Count::Proved(census.strings.clone())));
    let derived = |count: &Count, show: &dyn Fn(f64) -> String| match surplus(census, count) {
        Some(bits) => format!("{} ({})", show(bits), Trust::from(count).name()),
        None if count.value().is_some() => "no password".to_owned(),
        None => "unknown".to_owned(),
    };
    table.row(
        "guess odds",
        derived(&census.accepted, &|bits| format!("1 in {}", figures::rough(bits))),
    );
    let held = log2(&census.strings);
    table.row("wasted bits", derived(&census.states, &|bits| format!("{bits:.2} of {held:.2}")));
    for (name, typos) in [("wrong symbols", &analysis.wrong_symbols), ("swaps", &analysis.swaps)] {
        table.row(name, figures::rate(&typos.rate));
        if let Some([meant, typed]) = example(&scheme, typos) {
            table.row("", format_args!("such as {typed} for {meant}"));
        }
    }
    Ok(table.print("", out)?)
}

/// How many more bits it takes to tell all strings apart than the things counted.
fn surplus(census: &Census, count: &Count) -> Option<f64> {
    let bits = log2(&census.strings) - log2(count.value()?);
    bits.is_finite().then_some(bits.max(0.0))
}

fn example(scheme: &Scheme, typos: &Typos) -> Option<[String; 2]> {
    typos.example.as_ref().map(|pair| pair.each_ref().map(|symbols| text::print(scheme, symbols)))
}

fn to_json(scheme: &Scheme, analysis: &Analysis) -> Value {
    let census = &analysis.census;
    let mut json = json!({ "scheme": scheme.name, "strings": census.strings.to_string() });
    let counts = [
        ("states", &census.states),
        ("passwords", &census.passwords),
        ("accepted", &census.accepted),
    ];
    for (name, count) in counts {
        json[name] = count.value().map(ToString::to_string).into();
        json["status"][name] = Trust::from(count).name().into();
        if let Count::Estimated(estimate) = count {
            json["intervals"][name] = json!([estimate.low.to_string(), estimate.high.to_string()]);
        }
    }
    json["guess_odds"] = surplus(census, &census.accepted).map(f64::exp2).into();
    json["status"]["guess_odds"] = json["status"]["accepted"].clone();
    json["wasted_bits"] = surplus(census, &census.states).into();
    json["status"]["wasted_bits"] = json["status"]["states"].clone();
    for (name, typos) in [("wrong_symbols", &analysis.wrong_symbols), ("swaps", &analysis.swaps)] {
        json[name] = figures::share(&typos.rate).into();
        json["status"][name] = Trust::from(&typos.rate).name().into();
        if let Rate::Estimated(estimate) = typos.rate {
            json["intervals"][name] = json!([estimate.low, estimate.high]);
        }
        if let Some([meant, typed]) = example(scheme, typos) {
            json["examples"][name] = json!({ "password": meant, "typo": typed });
        }
    }
    json
}
