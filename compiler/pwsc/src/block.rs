//! Where a save block lies in a file.

use std::ops::Range;
use std::path::Path;

use pws_runtime::Program;
use pws_runtime::schema::Int;

use crate::exit::{Result, Stop};
use crate::files;

/// The largest save file.
const LARGEST: usize = 256 << 20;

/// The `--offset` and `--length` options.
#[derive(clap::Args)]
pub struct Place {
    /// Where the block starts in the file, such as 2560 or 0xA00 [default: 0]
    #[arg(long, value_name = "N", value_parser = size)]
    offset: Option<usize>,
    /// How many bytes the block has, if the scheme allows several [default: the rest of the file]
    #[arg(long, value_name = "N", value_parser = size)]
    length: Option<usize>,
}

fn size(text: &str) -> Result<usize, String> {
    pws_json::integer(Int { min: 0, max: u32::MAX.into(), bias: 0 }, text).map(|n| n as usize)
}

impl Place {
    /// Whether either option was given.
    pub fn is_given(&self) -> bool {
        self.offset.or(self.length).is_some()
    }

    /// The whole of a save file, and the range of the program's block in it.
    pub fn read(&self, program: &Program, path: &Path) -> Result<(Vec<u8>, Range<usize>)> {
        if !program.is_block() {
            let name = program.name();
            return Err(Stop::usage(format_args!("`{name}` is a password, not a save block")));
        }
        let bytes =
            files::read(path, LARGEST).map_err(|error| files::failed("read", path, error))?;
        let (min, max) = program.length();
        let start = self.offset.unwrap_or(0);
        let rest = bytes.len().saturating_sub(start);
        let length = match self.length {
            Some(length) => length,
            None if min != max && rest > max as usize => {
                let message = format!("a block has {min} to {max} bytes; give `--length`");
                return Err(Stop::Usage(message));
            }
            None => rest.clamp(min as usize, max as usize),
        };
        if start.saturating_add(length) > bytes.len() {
            return Err(Stop::no(format_args!(
                "{} has {} bytes, too few for a block of {length} at offset {start}",
                path.display(),
                bytes.len()
            )));
        }
        Ok((bytes, start..start + length))
    }
}
