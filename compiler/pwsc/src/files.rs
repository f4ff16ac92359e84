//! Reading and writing files, with errors that name them.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::exit::{Result, Stop};

/// An error on a file, as the end of a command.
pub fn failed(verb: &str, path: &Path, error: io::Error) -> Stop {
    Stop::usage(format_args!("cannot {verb} {}: {error}", path.display()))
}

/// The contents of a file of at most `limit` bytes.
pub fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        let message = format!("it is larger than {} MB", limit >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(bytes)
}

/// Writes a file so that it has either its old contents or all of the new, whatever happens.
/// A file that exists keeps its permissions, and a link to it stays a link.
pub fn write(path: &Path, contents: &[u8]) -> Result {
    let replace = || match fs::metadata(path) {
        Ok(old) if !old.is_file() => fs::write(path, contents),
        Ok(old) if old.permissions().readonly() => Err(io::ErrorKind::PermissionDenied.into()),
        Ok(old) => {
            let target = fs::canonicalize(path)?;
            let draft = draft(&target, contents)?;
            draft.as_file().set_permissions(old.permissions())?;
            Ok(draft.persist(target).map(drop)?)
        }
        Err(_) => Ok(draft(path, contents)?.persist(path).map(drop)?),
    };
    replace().map_err(|error| failed("write", path, error))
}

/// Writes a result to a file, or to standard output if the file is `-` or is not given.
pub fn write_or_print(path: Option<&Path>, contents: &[u8], out: &mut dyn Write) -> Result {
    match path {
        Some(path) if path != "-" => write(path, contents),
        _ => Ok(out.write_all(contents)?),
    }
}

/// Refuses an output that would replace an input.
pub fn keep_apart(input: &Path, output: &Path) -> Result {
    match (fs::canonicalize(input), fs::canonicalize(output)) {
        (Ok(a), Ok(b)) if a == b => {
            Err(Stop::usage(format_args!("the output would replace {}", input.display())))
        }
        _ => Ok(()),
    }
}

/// A finished file beside `path`, which is deleted unless it is persisted.
pub fn draft(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    // Opened by hand, so that it gets the usual permissions and errors do not name it.
    let mut builder = tempfile::Builder::new();
    let mut draft = builder.prefix(".pwsc").make_in(folder, |name| File::create_new(name))?;
    draft.write_all(contents)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
