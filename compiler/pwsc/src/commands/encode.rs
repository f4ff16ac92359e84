//! `pwsc encode`

use std::io::Write;
use std::path::PathBuf;

use pws_compiler::codec::Goal;
use pws_runtime::Salting;

use crate::assign::{self, KeyArgs};
use crate::batch::{self, Direction};
use crate::exit::{Result, Stop};
use crate::runner::Runner;
use crate::{load, terminal};

/// Print the password for a state
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc encode mmx intro_done=true weapons=fire_wave,shotgun_ice hearts=all
  pwsc encode mmx --from 6385-5336-5364 weapons.fire_wave=true --seed 7
  pwsc encode dq1 name=ゆうてい gold=0xFFFF 'items[0]=torch'
  pwsc encode zelda-oracle game_id=14129 secret.game.hero_name=Link
  pwsc encode mmx --batch < states.jsonl

`pwsc info SCHEME` lists the fields. One that is left out takes its default.")]
pub struct Args {
    /// A .pws file, a .pwb file or a bundled scheme
    scheme: PathBuf,
    /// Sets a state, salt or key field, or a part of one
    #[arg(value_name = "NAME=VALUE", conflicts_with = "batch")]
    fields: Vec<String>,
    /// Start from this password's state
    #[arg(long, value_name = "PASSWORD", allow_hyphen_values = true, conflicts_with = "batch")]
    from: Option<String>,
    #[command(flatten)]
    key: KeyArgs,
    /// Draw the salt from this number, instead of taking the lowest
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Answer each line of JSON on standard input with one on standard output
    #[arg(long)]
    batch: bool,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    let program = load::program(&args.scheme, if args.batch { Goal::Speed } else { Goal::None })?;
    let mut runner = Runner::new(&program);
    let key = args.key.value(&runner.types)?;
    if args.batch {
        return batch::run(&program, &key, Direction::Encode(args.seed), out);
    }
    runner.set_key(&key);
    let mut data = runner.data();
    if let Some(password) = &args.from {
        // Only `--key` tells the old password's key from the new one's.
        if !args.key.is_given() {
            runner.set_key(&assign::key_among(&args.fields, &runner.types)?);
        }
        let keyed = runner.data().key != key || args.key.is_given();
        runner.machine.decode(password).map_err(|failure| runner.rejected(failure, keyed))?;
        data.state = runner.data().state;
    }
    let given = assign::apply(&args.fields, &runner.types, &mut data)?;
    runner.set(&data);
    let password = runner.machine.encode(Salting::Partly { given: &given, seed: args.seed });
    writeln!(out, "{}", terminal::safe(password.map_err(Stop::no)?))?;
    runner.warn();
    Ok(())
}
