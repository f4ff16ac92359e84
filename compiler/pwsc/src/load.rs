//! What SCHEME names: a `.pws` file, a compiled `.pwb` file, or a bundled scheme.

use std::io;
use std::path::{Component, Path, PathBuf};

use pws_compiler::{Diagnostic, File, Files, Scheme, Severity, Sources};

use crate::exit::{Result, Stop};
use crate::{files, terminal};

/// The largest file that is read as a scheme.
const LARGEST: usize = 64 << 20;

/// A scheme's text, and where the files that it uses come from.
pub struct Source {
    /// The scheme's own file.
    pub root: File,
    /// Its `use`d files and its lock.
    pub files: Box<dyn Files>,
}

/// A scheme that has passed its checks.
pub struct Checked {
    /// The scheme.
    pub scheme: Scheme,
    /// The text that its spans refer to.
    pub sources: Sources,
}

/// Checks the scheme that an argument names, and shows its errors.
pub fn scheme(argument: &Path) -> Result<Checked> {
    let Source { root, mut files } = source(argument)?;
    accept(compile(root, &mut *files))
}

pub struct Compilation {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub scheme: Option<Scheme>,
}

fn compile(_: File, _: &mut dyn Files) -> Compilation {
    let diagnostics = vec![Diagnostic::error("this build has no checker")];
    Compilation { sources: Sources::default(), diagnostics, scheme: None }
}

/// The scheme of a compilation; otherwise its errors are shown. Warnings are left to `check`.
pub fn accept(compilation: Compilation) -> Result<Checked> {
    let Compilation { sources, diagnostics, scheme } = compilation;
    let Some(scheme) = scheme else {
        terminal::diagnose(&sources, diagnostics.iter().filter(|d| d.severity == Severity::Error));
        return Err(Stop::Reported);
    };
    Ok(Checked { scheme, sources })
}

/// The text of the scheme that an argument names.
pub fn source(argument: &Path) -> Result<Source> {
    if let Some(root) = bundled(argument) {
        let used = |_: &str, path: &str| Ok(path.strip_suffix(".pws").and_then(bundled_file));
        return Ok(Source { root, files: Box::new(used) });
    }
    let bytes = files::read(argument, LARGEST).map_err(|error| unreadable(argument, error))?;
    let root = text_file(&tidy(argument), bytes).map_err(Stop::No)?;
    Ok(Source { root, files: Box::new(from_disk) })
}

/// The bundled scheme of this name, unless a file has the name.
fn bundled(argument: &Path) -> Option<File> {
    argument.to_str().filter(|_| !argument.is_file()).and_then(bundled_file)
}

fn bundled_file(name: &str) -> Option<File> {
    pws_schemes::get(name).map(|text| File { name: format!("{name}.pws"), text: text.to_owned() })
}

fn unreadable(argument: &Path, error: io::Error) -> Stop {
    let name = argument.to_string_lossy();
    if error.kind() != io::ErrorKind::NotFound || name.contains(std::path::is_separator) {
        return files::failed("read", argument, error);
    }
    let known = pws_schemes::ALL.iter().map(|entry| entry.0);
    let hint = match pws_compiler::nearest(name.trim_end_matches(".pws"), known) {
        _ if argument.with_extension("pws").is_file() => format!("did you mean `{name}.pws`?"),
        Some(near) => format!("did you mean `{near}`?"),
        None => "`pwsc list` shows the bundled schemes".to_owned(),
    };
    Stop::usage(format_args!("there is no file or bundled scheme `{name}`; {hint}"))
}

fn from_disk(from: &str, path: &str) -> Result<Option<File>, String> {
    let path = tidy(&Path::new(from).with_file_name("").join(path));
    match files::read(&path, LARGEST) {
        Ok(bytes) => text_file(&path, bytes).map(Some),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(format!("cannot read {}: {error}", path.display())),
    }
}

fn text_file(path: &Path, bytes: Vec<u8>) -> Result<File, String> {
    let name = path.display().to_string();
    match String::from_utf8(bytes) {
        Ok(text) => Ok(File { name, text }),
        Err(error) => {
            let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = memchr::memchr_iter(b'\n', before).count() + 1;
            Err(format!("{name}:{line}: this is not UTF-8 text; save the file as UTF-8"))
        }
    }
}

/// A path without needless `.` and `..`, so that one file has one name.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() && !tidied.is_symlink() => {
                tidied.pop();
            }
            _ => tidied.push(component),
        }
    }
    tidied
}
