//! `pwsc edit`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use pws_compiler::codec::Goal;
use pws_runtime::Salting;

use crate::assign::{self, KeyArgs};
use crate::block::Place;
use crate::exit::{Result, Stop};
use crate::runner::Runner;
use crate::terminal::safe;
use crate::{files, load};

/// Change fields in a save file, and recompute its checksum
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc edit ff6 game.srm --offset 0xA00 'inventory[0].quantity=99'
  pwsc edit lufia2 ram.bin --offset 0xA8D 'inventory[3]={id: 256, quantity: 1}'

The old file is kept as SAVE.bak or, if there is one, as SAVE.bak2 and so on.")]
pub struct Args {
    /// A .pws file, a .pwb file or a bundled scheme, with a `bytes` block
    scheme: PathBuf,
    /// The save file
    save: PathBuf,
    /// Sets a field, or a part of one
    #[arg(value_name = "NAME=VALUE", required = true)]
    fields: Vec<String>,
    #[command(flatten)]
    place: Place,
    #[command(flatten)]
    key: KeyArgs,
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    let program = load::program(&args.scheme, Goal::None)?;
    let (old, range) = args.place.read(&program, &args.save)?;
    let block = edited(&args, &mut Runner::new(&program), &old[range.clone()])?;
    if block.len() != range.len() && range.end != old.len() {
        return Err(Stop::no(format_args!(
            "the block would have {} bytes instead of {}, and so move the rest of the file",
            block.len(),
            range.len()
        )));
    }
    let name = safe(args.save.display());
    let differing = block.iter().zip(&old[range.clone()]).filter(|(new, old)| new != old).count();
    let changed = differing + block.len().abs_diff(range.len());
    if changed == 0 {
        return Ok(writeln!(out, "{name}: nothing to change")?);
    }
    let backup = back_up(&args.save, &old)?;
    let new = [&old[..range.start], &block, &old[range.end..]].concat();
    // The save is as it was if this fails, so the copy is only litter.
    files::write(&args.save, &new).inspect_err(|_| drop(std::fs::remove_file(&backup)))?;
    let bytes = if changed == 1 { "byte" } else { "bytes" };
    Ok(writeln!(
        out,
        "{name}: changed {changed} {bytes}; the old file is {}",
        safe(backup.display())
    )?)
}

/// The block with its fields changed.
fn edited(args: &Args, runner: &mut Runner, old: &[u8]) -> Result<Vec<u8>> {
    let encode = |runner: &mut Runner| -> Result<Vec<u8>> {
        let symbols = runner.machine.encode_symbols(Salting::Given).map_err(Stop::no)?;
        Ok(symbols.iter().map(|&byte| byte as u8).collect())
    };
    runner.set_key(&args.key.value(&runner.types)?);
    let read = runner.machine.decode_bytes(old);
    read.map_err(|failure| runner.rejected(failure, args.key.is_given()))?;
    let mut data = runner.data();
    let canonical = if runner.machine.alias() { encode(runner).ok() } else { None };
    assign::apply(&args.fields, &runner.types, &mut data)?;
    runner.set(&data);
    let new = encode(runner)?;
    runner.warn();
    // Bytes that the scheme accepts but never writes stay, if the block then still means the same.
    if let Some(canonical) =
        canonical.filter(|one| one.len() == old.len() && old.len() == new.len())
    {
        let keep = |i: usize| if canonical[i] == new[i] { old[i] } else { new[i] };
        let kept: Vec<u8> = (0..old.len()).map(keep).collect();
        if runner.machine.decode_bytes(&kept).is_ok() && runner.data() == data {
            return Ok(kept);
        }
    }
    Ok(new)
}

/// Copies a save to the first backup name that is free.
fn back_up(save: &Path, contents: &[u8]) -> Result<PathBuf> {
    let copy = || -> io::Result<PathBuf> {
        let mut draft = files::draft(save, contents)?;
        draft.as_file().set_permissions(save.metadata()?.permissions())?;
        let (mut backup, mut number) = (save.with_added_extension("bak"), 1u64);
        loop {
            match draft.persist_noclobber(&backup) {
                Ok(_) => return Ok(backup),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                    draft = taken.file;
                }
                Err(failure) => return Err(failure.error),
            }
            number += 1;
            backup = save.with_added_extension(format!("bak{number}"));
        }
    };
    copy().map_err(|error| files::failed("back up", save, error))
}
