//! Loads a `.pwb` file, and runs it.

mod cells;
mod error;
mod friendly;
mod layout;
mod link;
mod machine;
mod record;

use alloc::string::String;

pub use cells::BlockCells;
pub use error::{Error, Failure};
pub use friendly::{Decoded, Encoded, Options};
pub use machine::{Machine, Salting};
pub use record::{IntoValue, Item, Record};

use crate::bytecode::{Example, Image, LoadError, Schema, Site, Source, ensure};
use crate::text::Tables;
use layout::Block;
use link::Linked;

/// A compiled scheme, for mods and tools that learn of it at run time.
///
/// [`Program::decode`] and [`Program::encode`] work on fields by name. A [`Machine`] does the same
/// without allocating.
#[derive(Debug)]
pub struct Program {
    /// The file, without its code.
    image: Image,
    /// The state, the salt and the key.
    blocks: [Block; 3],
    linked: Linked,
    /// What is reported when the search for a salt runs out of steps.
    exhausted: Site,
}

/// What a program may use. Past a limit, it does not load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The 8-byte cells of one [`Machine`]. A password may have as many bytes, and the state, salt
    /// and key half as many values. More than 2^30 counts as 2^30.
    pub cells: u64,
    /// The instructions that one call may run.
    pub steps: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { cells: 1 << 24, steps: 1 << 32 }
    }
}

impl Limits {
    fn check(self, cells: u64, steps: u64) -> Result<(), LoadError> {
        within(cells, self.cells.min(1 << 30), "cells of memory")?;
        within(steps, self.steps, "steps in one call")
    }
}

fn within(count: u64, limit: u64, what: &'static str) -> Result<(), LoadError> {
    if count <= limit { Ok(()) } else { Err(LoadError::TooLarge { what, limit }) }
}

impl Program {
    /// Loads the bytes of a `.pwb` file. Whatever they are, the result is an error or a program
    /// that stays within the default [`Limits`].
    pub fn load(bytes: &[u8]) -> Result<Program, LoadError> {
        Program::new(Image::from_bytes(bytes)?)
    }

    /// Loads what the compiler made, or what [`Image::from_bytes`] read.
    pub fn new(image: Image) -> Result<Program, LoadError> {
        Program::with_limits(image, Limits::default())
    }

    /// Like [`Program::new`], with other limits.
    pub fn with_limits(mut image: Image, limits: Limits) -> Result<Program, LoadError> {
        ensure(image.length.0 <= image.length.1, "its least length is above its greatest")?;
        ensure(image.warnings.len() <= 32, "it has more than 32 warnings")?;
        let uses = image.sources.iter().flat_map(|source| &source.uses);
        let last = uses.map(|used| used.1 as usize).max();
        ensure(last.is_none_or(|at| at < image.sources.len()), "it lacks one of its sources")?;
        layout::check_schema(&image, limits)?;
        let code = core::mem::take(&mut image.code);
        let (blocks, linked) = link::link(&image, &code, limits)?;
        let exhausted = Site {
            kind: crate::SiteKind::Refused,
            subject: String::new(),
            message: "the search for a salt ran out of steps after {} tries".into(),
            salted: true,
        };
        Ok(Program { image, blocks, linked, exhausted })
    }

    /// The name after `scheme`.
    pub fn name(&self) -> &str {
        &self.image.name
    }

    /// The scheme's doc comment.
    pub fn doc(&self) -> &str {
        &self.image.doc
    }

    /// The fields of the state, the salt and the key, with their types, docs and defaults.
    pub fn schema(&self) -> &Schema {
        &self.image.schema
    }

    /// The least and greatest number of symbols, or of bytes in a save block.
    pub fn length(&self) -> (u32, u32) {
        self.image.length
    }

    /// Whether this is a binary save block. Its text is its bytes in hexadecimal.
    pub fn is_block(&self) -> bool {
        self.image.text.is_none()
    }

    /// How symbols are read and printed, or `None` for a save block.
    #[inline]
    pub fn tables(&self) -> Option<Tables<'_>> {
        self.image.text.as_ref().map(|text| text.tables(self.image.length))
    }

    /// The checks that can stop encoding or decoding.
    pub fn sites(&self) -> &[Site] {
        &self.image.sites
    }

    /// The message of every `warn`.
    pub fn warnings(&self) -> &[String] {
        &self.image.warnings
    }

    /// The scheme's `example` lines.
    pub fn examples(&self) -> &[Example] {
        &self.image.examples
    }

    /// The files that the compiler read, the root first. A stripped file has none.
    pub fn sources(&self) -> &[Source] {
        &self.image.sources
    }

    /// Memory in which to encode and decode, with every field at its default.
    pub fn machine(&self) -> Machine<'_> {
        Machine::new(self)
    }
}
