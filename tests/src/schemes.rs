//! Checked schemes for tests.

use std::fs;
use std::path::{Path, PathBuf};

use pws_compiler::{File, Scheme};

/// Checks a scheme's text, whose `use` lines may name bundled schemes.
///
/// # Panics
/// With the diagnostics, if it does not compile.
pub fn compile(text: &str) -> Scheme {
    checked(File { name: "test.pws".to_owned(), text: text.to_owned() })
}

/// The bundled scheme of this name, or else the one in `tests/schemes`, with its lock.
pub fn bundled(name: &str) -> Scheme {
    let path = path(name);
    checked(read(&path).unwrap_or_else(|| panic!("there is no {path:?}")))
}

/// The file of the scheme that [`bundled`] gives.
pub fn path(name: &str) -> PathBuf {
    let folder = if pws_schemes::get(name).is_some() { "../schemes" } else { "schemes" };
    Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join(format!("{name}.pws"))
}

/// The name and text of each bundled scheme, and then of each fresh one.
pub fn all() -> impl Iterator<Item = (&'static str, String)> {
    let bundled = pws_schemes::ALL.iter().map(|&(name, text)| (name, text.to_owned()));
    bundled.chain(pws_samples::fresh::all())
}

fn read(path: &Path) -> Option<File> {
    Some(File { name: path.to_string_lossy().into_owned(), text: fs::read_to_string(path).ok()? })
}

fn checked(root: File) -> Scheme {
    let mut files = |from: &str, used: &str| {
        let bundled = || used.strip_suffix(".pws").and_then(|name| read(&path(name)));
        Ok(read(&Path::new(from).with_file_name(used)).or_else(bundled))
    };
    let compilation = pws_compiler::compile(root, &mut files);
    compilation.scheme.unwrap_or_else(|| {
        let drawn = compilation.diagnostics.iter().map(|d| compilation.sources.render(d, false));
        panic!("{}", drawn.collect::<String>())
    })
}
