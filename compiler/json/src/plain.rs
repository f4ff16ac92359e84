//! A short cut for JSON as programs write it: every field in declared order, and no escapes.
//!
//! It compares the text with the names that it expects, instead of cutting them out and looking
//! them up. At anything else it gives up, and a [`Reader`](crate::Reader) starts again, so it
//! decides no result and words no error.

use pws_runtime::schema::Cells;

use crate::scalar;
use crate::shape::{Kind, Record, Shape};

/// A place in some JSON. After a method has given `None`, neither it nor the cells mean anything.
#[derive(Debug)]
pub struct Plain<'a> {
    text: &'a str,
    rest: &'a [u8],
    codes: Vec<u32>,
}

impl<'a> Plain<'a> {
    /// The start of the text.
    pub fn new(text: &'a str) -> Self {
        Plain { text, rest: text.as_bytes(), codes: Vec::new() }
    }

    /// Whether all has been read.
    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    /// Passes a mark of punctuation, and one space after it.
    #[inline]
    pub fn mark(&mut self, mark: u8) -> Option<()> {
        self.rest = match self.rest {
            [first, b' ', rest @ ..] | [first, rest @ ..] if *first == mark => rest,
            _ => return None,
        };
        Some(())
    }

    /// Reads a string without escapes.
    #[inline]
    pub fn string(&mut self) -> Option<&'a str> {
        let inner = self.rest.strip_prefix(b"\"")?;
        let len = inner.iter().position(|&byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
        self.rest = inner[len..].strip_prefix(b"\"")?;
        self.text.get(self.text.len() - inner.len()..)?.get(..len)
    }

    /// Reads a value of the shape into the cells.
    pub fn value(&mut self, shape: &Shape, cells: &mut impl Cells) -> Option<()> {
        self.value_at(shape, cells, 0)
    }

    /// Passes a word, or else stays.
    #[inline]
    fn word(&mut self, word: &[u8]) -> bool {
        // Most quoted names differ in their first letter, which saves a call.
        let rest = (self.rest.get(1) == word.get(1)).then(|| self.rest.strip_prefix(word));
        rest.flatten().map(|rest| self.rest = rest).is_some()
    }

    /// Passes one of [`Names::quoted`](crate::shape::Names::quoted), without its punctuation.
    #[inline]
    fn name(&mut self, quoted: &[u8]) -> bool {
        self.word(&quoted[..quoted.len() - 1])
    }

    /// Reads an array, and gives its length.
    #[inline]
    fn array(&mut self, mut item: impl FnMut(&mut Self, usize) -> Option<()>) -> Option<usize> {
        self.mark(b'[')?;
        let mut len = 0;
        while self.mark(b']').is_none() {
            if len > 0 {
                self.mark(b',')?;
            }
            item(self, len)?;
            len += 1;
        }
        Some(len)
    }

    fn fields(&mut self, record: &Record, cells: &mut impl Cells, index: usize) -> Option<()> {
        self.mark(b'{')?;
        for (at, (name, field)) in record.names.quoted.iter().zip(&record.fields).enumerate() {
            if at > 0 {
                self.mark(b',')?;
            }
            self.name(name).then_some(())?;
            self.mark(b':')?;
            self.value_at(field, cells, index)?;
        }
        self.mark(b'}')
    }

    fn value_at(&mut self, shape: &Shape, cells: &mut impl Cells, index: usize) -> Option<()> {
        let number = match &shape.kind {
            Kind::Bool if self.word(b"true") => 1,
            Kind::Bool => self.word(b"false").then_some(0)?,
            Kind::Int(int) => {
                let len = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
                let (digits, rest) = self.rest.split_at(len);
                if !matches!(digits, [_] | [b'1'..=b'9', ..]) || len > u64::MAX.ilog10() as usize {
                    return None;
                }
                self.rest = rest;
                let size = digits.iter().fold(0, |size, digit| 10 * size + u64::from(digit - b'0'));
                scalar::hold(*int, false, size.into())?
            }
            Kind::Flags(names) => {
                let (mut bits, mut later) = (0, names.quoted.iter().enumerate());
                self.array(|this, _| {
                    later.find(|flag| this.name(flag.1)).map(|flag| bits |= 1 << flag.0)
                })?;
                bits
            }
            Kind::Enum(choice) => {
                let opened = self.mark(b'{').is_some();
                let at = choice.names.find(self.string()?, 0)?;
                if opened {
                    self.mark(b':')?;
                    self.fields(&choice.payloads[at], cells, index)?;
                    self.mark(b'}')?;
                } else if !choice.payloads[at].fields.is_empty() {
                    return None;
                }
                choice.codes[at].into()
            }
            Kind::Symbol(letters) => {
                scalar::spell(letters.speller(), self.string()?, (1, 1), &mut self.codes).ok()?;
                self.codes[0].into()
            }
            &Kind::Text { ref letters, min, max } => {
                scalar::spell(letters.speller(), self.string()?, (min, max), &mut self.codes)
                    .ok()?;
                for (at, &code) in (index * max as usize..).zip(&self.codes) {
                    cells.set(shape.leaf + 1, at, code.into());
                }
                self.codes.len() as u128
            }
            Kind::Struct(record) => return self.fields(record, cells, index),
            Kind::Sequence { element, min, max, counted } => {
                let room = *max as usize;
                let len = self.array(|this, at| {
                    (at < room).then(|| this.value_at(element, cells, index * room + at))?
                })?;
                (len >= *min as usize).then_some(())?;
                if !counted {
                    return Some(());
                }
                len as u128
            }
            Kind::Optional(_) if self.word(b"null") => 0,
            Kind::Optional(content) => self.value_at(content, cells, index).map(|()| 1)?,
        };
        cells.set(shape.leaf, index, number);
        Some(())
    }
}
