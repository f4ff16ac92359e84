//! What SCHEME names: a `.pws` file, a compiled `.pwb` file, or a bundled scheme.

use std::io;
use std::path::{Component, Path, PathBuf};

use pws_compiler::bytecode::{self, Embedded, Recorder};
use pws_compiler::codec::{Codec, Goal, Target};
use pws_compiler::{Compilation, File, Files, Scheme, Severity, Sources, compile};
use pws_runtime::Program;
use pws_runtime::bytecode::{Image, LoadError, MAGIC, MAX_BYTES};

use crate::exit::{Result, Stop};
use crate::{files, terminal};

/// Ends the name of a bundled file that is used from disk, to tell it from the user's own files.
const BUNDLED: &str = " (bundled)";

/// What an argument turned out to be.
pub enum Opened {
    /// A `.pws` file or a bundled scheme.
    Text(Source),
    /// A `.pwb` file, whose code is not validated yet.
    Compiled(Box<Image>),
}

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

/// The scheme of a compilation; otherwise its errors are shown. Warnings are left to `check`.
pub fn accept(compilation: Compilation) -> Result<Checked> {
    match compilation {
        Compilation { sources, scheme: Some(scheme), .. } => Ok(Checked { scheme, sources }),
        failed => Err(refuse(&failed)),
    }
}

/// Shows the errors of a compilation that failed.
pub fn refuse(Compilation { sources, diagnostics, .. }: &Compilation) -> Stop {
    terminal::diagnose(sources, diagnostics.iter().filter(|d| d.severity == Severity::Error));
    Stop::Reported
}

/// The text of the scheme that an argument names. A `.pwb` file has it inside.
pub fn source(argument: &Path) -> Result<Source> {
    let embedded = match open(argument)? {
        Opened::Text(source) => return Ok(source),
        Opened::Compiled(image) => image.sources,
    };
    let Some((root, _)) = Embedded::new(&embedded) else {
        return Err(Stop::usage(format_args!(
            "this needs the scheme's text, but {} was compiled with `--strip`",
            argument.display()
        )));
    };
    let used = move |from: &str, path: &str| {
        Embedded::new(&embedded).map_or(Ok(None), |(_, mut files)| files.read(from, path))
    };
    Ok(Source { root, files: Box::new(used) })
}

/// The scheme that an argument names, ready to run. The goal applies if it has to be compiled:
/// one password does not earn back the time that optimising takes.
pub fn program(argument: &Path, goal: Goal) -> Result<Program> {
    let image = match open(argument)? {
        Opened::Compiled(image) => *image,
        Opened::Text(Source { root, mut files }) => {
            let scheme = accept(compile(root, &mut *files))?.scheme;
            bytecode::image(&scheme, &Codec::with_text(&scheme, Target { word: 64, goal }))
        }
    };
    start(argument, image)
}

/// The optimised bytecode of the scheme that an argument names, with its sources.
pub fn image(argument: &Path) -> Result<Image> {
    let Source { root, mut files } = match open(argument)? {
        Opened::Compiled(image) => return Ok(*image),
        Opened::Text(source) => source,
    };
    let mut recorder = Recorder::new(&root, &mut *files);
    let scheme = accept(compile(root, &mut recorder))?.scheme;
    Ok(Image { sources: recorder.finish(), ..bytecode::compile(&scheme) })
}

/// The text of a file, whatever it holds.
pub fn file(path: &Path) -> Result<File> {
    let bytes = files::read(path, MAX_BYTES).map_err(|error| files::failed("read", path, error))?;
    text_file(path, bytes).map_err(Stop::No)
}

/// Validates the bytecode that came from an argument.
pub fn start(argument: &Path, image: Image) -> Result<Program> {
    Program::new(image).map_err(|error| damaged(argument, error))
}

/// Reads what an argument names.
pub fn open(argument: &Path) -> Result<Opened> {
    if let Some(root) = bundled(argument) {
        let used = |_: &str, path: &str| Ok(bundled_use(path));
        return Ok(Opened::Text(Source { root, files: Box::new(used) }));
    }
    let bytes = files::read(argument, MAX_BYTES).map_err(|error| unreadable(argument, error))?;
    if bytes.starts_with(&MAGIC) || argument.extension().is_some_and(|ending| ending == "pwb") {
        let image = Image::from_bytes(&bytes).map_err(|error| damaged(argument, error))?;
        return Ok(Opened::Compiled(Box::new(image)));
    }
    let root = text_file(&tidy(argument), bytes).map_err(Stop::No)?;
    Ok(Opened::Text(Source { root, files: Box::new(from_disk) }))
}

fn damaged(argument: &Path, error: LoadError) -> Stop {
    Stop::no(format_args!("{}: {error}", argument.display()))
}

/// The bundled scheme of this name, unless a file has the name.
fn bundled(argument: &Path) -> Option<File> {
    argument.to_str().filter(|_| !argument.is_file()).and_then(bundled_file)
}

/// The bundled scheme that `use "NAME.pws";` means.
fn bundled_use(path: &str) -> Option<File> {
    path.strip_suffix(".pws").and_then(bundled_file)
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

/// The file beside `from`, or else the bundled scheme of that name.
fn from_disk(from: &str, used: &str) -> Result<Option<File>, String> {
    let bundled = || bundled_use(used).map(|file| File { name: file.name + BUNDLED, ..file });
    if from.ends_with(BUNDLED) {
        return Ok(bundled());
    }
    let path = tidy(&Path::new(from).with_file_name("").join(used));
    match files::read(&path, MAX_BYTES) {
        Ok(bytes) => text_file(&path, bytes).map(Some),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(bundled()),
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
