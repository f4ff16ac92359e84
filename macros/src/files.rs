//! All that the macro reads.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use pws_compiler::{File, Files};

/// Reads files relative to the crate's manifest, and remembers them so that cargo can watch them.
#[derive(Default)]
pub struct Disk {
    /// The full path of each file, and the name that it was first read by.
    read: BTreeMap<PathBuf, String>,
}

impl Disk {
    /// The scheme that the attribute names.
    pub fn root(&mut self, path: &str) -> Result<File, String> {
        self.open(Path::new(path))?.ok_or_else(|| {
            format!("there is no file `{path}`; the path is relative to the crate's Cargo.toml")
        })
    }

    /// The full path of each file that was read.
    pub fn tracked(&self) -> impl Iterator<Item = &str> {
        self.read.keys().filter_map(|path| path.to_str())
    }

    fn open(&mut self, path: &Path) -> Result<Option<File>, String> {
        let full = Path::new(&env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(path);
        let read = fs::canonicalize(full).and_then(|full| Ok((fs::read_to_string(&full)?, full)));
        match read {
            Ok((text, full)) => {
                let name = self.read.entry(full).or_insert_with(|| path.display().to_string());
                Ok(Some(File { name: name.clone(), text }))
            }
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(format!("cannot read `{}`: {error}", path.display())),
        }
    }
}

impl Files for Disk {
    fn read(&mut self, from: &str, path: &str) -> Result<Option<File>, String> {
        let beside = Path::new(from).parent().unwrap_or(Path::new("")).join(path);
        Ok(self.open(&beside)?.or_else(|| {
            let text = pws_schemes::get(path.strip_suffix(".pws")?)?;
            Some(File { name: path.to_owned(), text: text.to_owned() })
        }))
    }
}

/// The name after `scheme`, even in a file that does not compile, or else the file's own.
pub fn scheme_name(file: Option<&File>, path: &str) -> String {
    let declared = file.and_then(|file| {
        let mut lines = file.text.lines().map(str::trim_start);
        let rest = lines.find_map(|line| line.strip_prefix("scheme "))?;
        rest.split([';', ' ']).find(|word| !word.is_empty())
    });
    let name = declared.or_else(|| Path::new(path).file_stem()?.to_str()).unwrap_or_default();
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

/// Whether a `#[derive]` stands above the attribute. rustc expands it first, on a struct without
/// fields, and a derived `PartialEq` would then call all states equal. The macro's input has no
/// trace of it, so only the source tells.
pub fn derive_above(attribute: proc_macro::Span) -> bool {
    let Some(Ok(source)) = attribute.local_file().map(fs::read_to_string) else { return false };
    let before: Vec<_> = source.lines().take(attribute.line() - 1).map(str::trim).collect();
    let is_attribute =
        |line: &&&str| line.starts_with("//") || (line.starts_with("#[") && line.ends_with(']'));
    before.iter().rev().take_while(is_attribute).any(|line| line.starts_with("#[derive("))
}
