//! `pwsc decode`

use std::io::Write;
use std::path::{Path, PathBuf};

use pws_compiler::codec::Goal;
use pws_runtime::Salting;

use crate::assign::KeyArgs;
use crate::batch::{self, Direction, Shapes};
use crate::block::Place;
use crate::exit::{Result, Stop};
use crate::load;
use crate::runner::Runner;
use crate::table::Table;

/// Show the state that a password or a save block holds
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc decode mmx 6385-5336-5364
  pwsc decode metroid JUSTIN BAILEY ------ ------ --json
  pwsc decode castlevania3 --key 'name=HELP ME' .H.. W... .WR. RR.H
  pwsc decode ff6 --file game.srm --offset 0xA00
  pwsc decode mmx --batch < passwords.jsonl")]
pub struct Args {
    /// A .pws file, a .pwb file or a bundled scheme
    scheme: PathBuf,
    /// The password; several words are one. For a save block, its bytes in hexadecimal
    #[arg(required_unless_present_any = ["batch", "file"], conflicts_with_all = ["batch", "file"])]
    password: Vec<String>,
    #[command(flatten)]
    key: KeyArgs,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    /// Answer each line of JSON on standard input with one on standard output
    #[arg(long, conflicts_with = "file")]
    batch: bool,
    /// Read a save block from this file
    #[arg(long, value_name = "SAVE")]
    file: Option<PathBuf>,
    #[command(flatten)]
    place: Place,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    if args.place.is_given() && args.file.is_none() {
        return Err(Stop::usage("`--offset` and `--length` need `--file`"));
    }
    let program = load::program(&args.scheme, if args.batch { Goal::Speed } else { Goal::None })?;
    let mut runner = Runner::new(&program);
    let key = args.key.value(&runner.types)?;
    if args.batch {
        return batch::run(&program, &key, Direction::Decode, out);
    }
    let is_key = |word: &&String| {
        let name = word.split_once('=').map(|assignment| assignment.0);
        program.schema().key.fields.iter().any(|field| Some(&*field.name) == name)
    };
    if let Some(word) = args.password.iter().find(is_key) {
        return Err(Stop::usage(format_args!("a key is given as `--key {word}`")));
    }
    if program.is_block() && args.password.iter().any(|word| Path::new(word).is_file()) {
        return Err(Stop::usage("a save file is given with `--file`"));
    }
    runner.set_key(&key);
    let result = match &args.file {
        Some(path) => {
            let (bytes, block) = args.place.read(&program, path)?;
            runner.machine.decode_bytes(&bytes[block])
        }
        None => runner.machine.decode(&args.password.join(" ")),
    };
    let rejected = |runner: &Runner, failure| match runner.rejected(failure, args.key.is_given()) {
        Stop::No(reason) if !program.is_block() => {
            let hint = super::repair::hint(&args.scheme, &key, &args.password.join(" "));
            Stop::No(hint.map_or(reason.clone(), |hint| format!("{reason}\n{hint}")))
        }
        stop => stop,
    };
    if args.json {
        let mut line = Vec::new();
        let result = Shapes::new(&program).write_decoded(result, &mut runner.machine, &mut line);
        if let Err(failure) = result {
            batch::write_error(&failure.to_string(), &mut line);
        }
        line.push(b'\n');
        out.write_all(&line)?;
        return result.map_err(|failure| rejected(&runner, failure));
    }
    let mut table = Table::default();
    if let Err(failure) = result {
        table.row("special", failure.special().ok_or_else(|| rejected(&runner, failure))?);
    } else {
        let data = runner.data();
        table.add("", &runner.types[0], &data.state);
        table.add("", &runner.types[1], &data.salt);
        runner.warn();
        if runner.machine.alias()
            && let Ok(canonical) = runner.machine.encode(Salting::Given)
        {
            table.row("(canonical)", canonical);
        }
    }
    Ok(table.print("", out)?)
}
