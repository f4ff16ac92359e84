//! The `.pwb` file format: an [`Image`], and the bytes that hold it.
//!
//! This is what the compiler writes and [`Program::load`](crate::Program::load) reads. Files must
//! open in every later release, so a change to anything that is stored needs a new [`VERSION`],
//! and a way to read the old one.

mod code;
mod error;
mod types;
mod wire;

use alloc::string::String;
use alloc::vec::Vec;

pub use code::{Binary, GIVE_UP, Instruction, Port, Role, Routine, Variable};
pub use error::LoadError;
pub(crate) use error::ensure;
use wire::{Input, Stored, stored_struct};

use crate::SiteKind;
use crate::schema::{Shared, Struct, Type, Value};
use crate::text::Tables;

/// How every `.pwb` file starts. As in PNG, a transfer that treats it as text spoils this.
pub const MAGIC: [u8; 8] = *b"\x89PWB\r\n\x1A\n";
/// The version of the format that is written, and the newest that is read.
pub const VERSION: u32 = 1;
/// The size of the magic number, the version, the body's length and the body's checksum.
pub const HEADER_BYTES: usize = 20;
/// The size of the largest file that is read.
pub const MAX_BYTES: usize = 16 << 20;

/// Everything in a `.pwb` file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    /// The scheme's name.
    pub name: String,
    /// Its doc comment.
    pub doc: String,
    /// The types of its data.
    pub schema: Schema,
    /// The least and greatest number of symbols.
    pub length: (u32, u32),
    /// How symbols are written, or `None` for a save block.
    pub text: Option<Text>,
    /// Every reason for which the routines stop.
    pub sites: Vec<Site>,
    /// The message of each `warn`.
    pub warnings: Vec<String>,
    /// How many salts are tried.
    pub attempts: u32,
    /// The routines.
    pub code: Code,
    /// The `example` lines.
    pub examples: Vec<Example>,
    /// What the compiler read, the root first. Empty in a stripped file.
    pub sources: Vec<Source>,
}

/// The types of a scheme's three blocks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    /// What the game saves.
    pub state: Shared<Struct>,
    /// Free choices that vary the password.
    pub salt: Shared<Struct>,
    /// What both sides know.
    pub key: Shared<Struct>,
}

/// A scheme's routines, and the tables that they share.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    /// Constant numbers.
    pub tables: Vec<Vec<u64>>,
    /// From state, salt and key to symbols.
    pub encode: Routine,
    /// From symbols and key to state and salt.
    pub decode: Routine,
    /// From state, key, the given salt fields, the seed and the attempt to a salt.
    pub choose: Routine,
    /// Fast paths from plain text to state and salt, each with the least and greatest number of
    /// bytes that it takes. One may stop at [`GIVE_UP`].
    pub readers: Vec<((u32, u32), Routine)>,
    /// A fast path from state, salt and key to text.
    pub printer: Option<Routine>,
}

/// The contents of [`Tables`], which documents each of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Text {
    pub columns: u16,
    pub alphabets: Vec<u16>,
    pub folds: Vec<u16>,
    pub edges: Vec<u16>,
    pub gaps: Vec<u16>,
    pub starts: Vec<u16>,
    pub pool: Vec<u8>,
    pub quick: Vec<u16>,
    pub window: u16,
    pub window_len: u16,
}

/// A reason for which encoding or decoding stops.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// The kind of reason.
    pub kind: SiteKind,
    /// The variable, field or special that it is about; may be empty.
    pub subject: String,
    /// One clause for the user, in which the first `{}`, if any, stands for the detail.
    pub message: String,
    /// Whether another salt might get past it.
    pub salted: bool,
}

/// An `example` line, with what it meant when it was compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    /// The password as written.
    pub password: String,
    /// Its key.
    pub key: Value,
    /// The state that it holds.
    pub state: Value,
    /// The salt that it holds.
    pub salt: Value,
}

/// A scheme or lock file that the compiler read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// Its name, without any folder.
    pub name: String,
    /// Its contents. A scheme's ordinary comments are left out.
    pub text: String,
    /// Each path that was read from this file, and the position of the source that it led to.
    pub uses: Vec<(String, u32)>,
}

stored_struct! {
    Image { name, doc, schema, length, text, sites, warnings, attempts, code, examples, sources }
    Code { tables, encode, decode, choose, readers, printer }
    Text { columns, alphabets, folds, edges, gaps, starts, pool, quick, window, window_len }
    Site { kind, subject, message, salted }
    Example { password, key, state, salt }
    Source { name, text, uses }
}

impl Image {
    /// The bytes of the file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut body = Vec::new();
        self.put(&mut body);
        seal(&body)
    }

    /// Reads a file. Whether its parts fit together is left to [`Program`](crate::Program).
    pub fn from_bytes(bytes: &[u8]) -> Result<Image, LoadError> {
        if !bytes.starts_with(&MAGIC) {
            let begun = !bytes.is_empty() && MAGIC.starts_with(bytes);
            return Err(if begun { LoadError::Truncated } else { LoadError::NotBytecode });
        }
        let mut fields = bytes[MAGIC.len()..].as_chunks().0.iter().copied().map(u32::from_le_bytes);
        let mut field = || fields.next().ok_or(LoadError::Truncated);
        match field()? {
            0 => return Err(LoadError::Damaged),
            1..=VERSION => {}
            version => return Err(LoadError::Newer { version }),
        }
        let (length, sum) = (field()? as usize, field()?);
        if bytes.len() > MAX_BYTES {
            return Err(LoadError::TooLarge { what: "bytes", limit: MAX_BYTES as u64 });
        }
        let body = &bytes[HEADER_BYTES..];
        if body.len() < length {
            return Err(LoadError::Truncated);
        }
        if body.len() > length || checksum(body) != sum {
            return Err(LoadError::Damaged);
        }
        let mut input = Input::new(body);
        let image = Image::take(&mut input)?;
        ensure(input.is_empty(), "there are bytes after its last part")?;
        Ok(image)
    }
}

/// Puts the header before the body of a file.
pub fn seal(body: &[u8]) -> Vec<u8> {
    let fields = [VERSION, body.len() as u32, checksum(body)].map(u32::to_le_bytes);
    [&MAGIC, fields.as_flattened(), body].concat()
}

/// 32-bit FNV-1a, which any change to a single byte alters.
fn checksum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811C_9DC5, |sum, &byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

impl Schema {
    /// The types of the state, the salt and the key.
    pub fn types(&self) -> [Type; 3] {
        [&self.state, &self.salt, &self.key].map(|record| Type::Struct(record.clone()))
    }
}

impl Text {
    /// The tables for reading and printing from `min` to `max` symbols.
    #[inline]
    pub fn tables(&self, (min, max): (u32, u32)) -> Tables<'_> {
        let Text { alphabets, folds, edges, gaps, starts, pool, quick, .. } = self;
        let &Text { columns, window, window_len, .. } = self;
        Tables {
            min,
            max,
            columns,
            alphabets,
            folds,
            edges,
            gaps,
            starts,
            pool,
            quick,
            window,
            window_len,
        }
    }
}

impl From<Tables<'_>> for Text {
    fn from(tables: Tables) -> Text {
        Text {
            columns: tables.columns,
            alphabets: tables.alphabets.into(),
            folds: tables.folds.into(),
            edges: tables.edges.into(),
            gaps: tables.gaps.into(),
            starts: tables.starts.into(),
            pool: tables.pool.into(),
            quick: tables.quick.into(),
            window: tables.window,
            window_len: tables.window_len,
        }
    }
}
