//! Keeps the files of a compilation in a `.pwb` file, and serves them again.

use pws_runtime::bytecode::Source;

use crate::{File, Files};

/// [`Files`] that remembers what it has served.
pub struct Recorder<'a> {
    files: &'a mut dyn Files,
    /// Each file under its full name, as it was read.
    read: Vec<Source>,
}

impl<'a> Recorder<'a> {
    /// Starts to record a compilation of `root`.
    pub fn new(root: &File, files: &'a mut dyn Files) -> Self {
        let mut recorder = Recorder { files, read: Vec::new() };
        recorder.position(root);
        recorder
    }

    /// The sources to store. They keep neither the author's folders nor ordinary comments.
    pub fn finish(mut self) -> Vec<Source> {
        for at in 0..self.read.len() {
            let (earlier, [source, ..]) = self.read.split_at_mut(at) else { break };
            let name = source.name.rsplit(['/', '\\']).next().unwrap_or_default();
            let taken = earlier.iter().any(|other| other.name == name);
            source.name = if taken { format!("{at}/{name}") } else { name.to_owned() };
            if !source.name.ends_with(".lock") {
                source.text = pws_grammar::strip_comments(&source.text);
            }
        }
        self.read
    }

    fn position(&mut self, file: &File) -> usize {
        self.read.iter().position(|source| source.name == file.name).unwrap_or_else(|| {
            let File { name, text } = file.clone();
            self.read.push(Source { name, text, uses: Vec::new() });
            self.read.len() - 1
        })
    }
}

impl Files for Recorder<'_> {
    fn read(&mut self, from: &str, path: &str) -> Result<Option<File>, String> {
        let found = self.files.read(from, path)?;
        if let Some(file) = &found {
            let used = (path.to_owned(), self.position(file) as u32);
            let user = self.read.iter_mut().find(|source| source.name == from);
            if let Some(user) = user.filter(|user| !user.uses.contains(&used)) {
                user.uses.push(used);
            }
        }
        Ok(found)
    }
}

/// [`Files`] that serves the sources of a `.pwb` file, and nothing else.
#[derive(Clone, Copy, Debug)]
pub struct Embedded<'a>(&'a [Source]);

impl<'a> Embedded<'a> {
    /// The root and the other files, or `None` if the sources were stripped.
    pub fn new(sources: &'a [Source]) -> Option<(File, Self)> {
        Some((file(sources.first()?), Embedded(sources)))
    }
}

impl Files for Embedded<'_> {
    fn read(&mut self, from: &str, path: &str) -> Result<Option<File>, String> {
        let user = self.0.iter().find(|source| source.name == from);
        let used = user.and_then(|user| user.uses.iter().find(|used| used.0 == path));
        Ok(used.and_then(|used| self.0.get(used.1 as usize)).map(file))
    }
}

fn file(source: &Source) -> File {
    File { name: source.name.clone(), text: source.text.clone() }
}
