//! Patterns and passwords as text, for schemes with a text form and save blocks alike.

use std::io::{self, Write};

use pws_compiler::Scheme;
use pws_runtime::DecodeError;

use crate::exit::{Result, Stop};

/// Stands for any symbol. Many games have `?` as a symbol.
const WILDCARD: char = '_';

/// Reads a pattern. A save block's is hexadecimal, with `__` for any byte.
pub fn pattern(scheme: &Scheme, text: &str) -> Result<Vec<Option<u16>>> {
    let pattern = match &scheme.text {
        Some(form) => form.read_pattern(text, WILDCARD),
        None => bytes(text).and_then(|bytes| {
            let (found, (min, max)) = (bytes.len() as u32, scheme.length);
            if (min..=max).contains(&found) {
                Ok(bytes)
            } else {
                Err(DecodeError::WrongLength { found, min, max })
            }
        }),
    };
    pattern.map_err(|error| Stop::usage(format_args!("cannot read the pattern: {error}")))
}

fn bytes(text: &str) -> std::result::Result<Vec<Option<u16>>, DecodeError> {
    let digits: Vec<char> = text.chars().filter(|digit| !digit.is_whitespace()).collect();
    let byte = |(position, pair): (u32, &[char])| match *pair {
        [WILDCARD, WILDCARD] => Ok(None),
        [high, low] if let (Some(high), Some(low)) = (high.to_digit(16), low.to_digit(16)) => {
            Ok(Some((high * 16 + low) as u16))
        }
        _ => {
            let character = pair.iter().copied().find(|digit| !digit.is_ascii_hexdigit());
            Err(DecodeError::UnknownSymbol { position, character })
        }
    };
    (1..).zip(digits.chunks(2)).map(byte).collect()
}

/// Cuts a password that may be mistyped into symbols.
pub fn tokens(scheme: &Scheme, text: &str) -> std::result::Result<Vec<String>, DecodeError> {
    match &scheme.text {
        Some(form) if form.grid.is_some() => Ok(pws_solver::spell(scheme, &form.read(text)?)),
        Some(form) => Ok(pws_solver::tokens(form, text)),
        None => {
            let spell =
                |byte: Option<u16>| byte.map_or("__".to_owned(), |byte| format!("{byte:02x}"));
            Ok(bytes(text)?.into_iter().map(spell).collect())
        }
    }
}

/// Prints a password, or a save block in hexadecimal.
pub fn print(scheme: &Scheme, symbols: &[u16]) -> String {
    match &scheme.text {
        Some(form) => form.print(symbols),
        None => pws_solver::spell(scheme, symbols).concat(),
    }
}

/// Prints the passwords that match one pattern, a line each. Where every blank's spellings are
/// of one length, it patches the last line instead of making a new one.
pub struct Lines<'a> {
    scheme: &'a Scheme,
    /// The last line.
    line: Vec<u8>,
    /// `None` if lines cannot be patched.
    blanks: Option<Vec<Blank>>,
    buffer: Vec<u8>,
}

struct Blank {
    position: usize,
    /// Where it starts in the line.
    offset: usize,
    /// The symbol in the line.
    symbol: Option<u16>,
    /// The bytes in each spelling.
    width: usize,
    /// The spellings end to end, by code.
    spellings: Vec<u8>,
}

impl<'a> Lines<'a> {
    /// The bytes that are written at once.
    const BUFFER: usize = 1 << 16;

    pub fn new(scheme: &'a Scheme, pattern: &[Option<u16>]) -> Self {
        let blanks = scheme.text.as_ref().filter(|form| form.grid.is_none()).and_then(|form| {
            let (mut blanks, mut offset) = (Vec::new(), 0);
            for (position, given) in pattern.iter().enumerate() {
                let alphabet = form.alphabet(position);
                let spelling = given.and_then(|code| alphabet.spelling(code.into()));
                let width = spelling.unwrap_or(&alphabet.symbols[0].1).len();
                offset += form.before(position).len();
                if given.is_none() {
                    let mut spellings = Vec::new();
                    for (code, spelling) in &alphabet.symbols {
                        spellings.resize(*code as usize * width, 0);
                        spellings
                            .extend(Some(spelling).filter(|text| text.len() == width)?.bytes());
                    }
                    blanks.push(Blank { position, offset, symbol: None, width, spellings });
                }
                offset += width;
            }
            Some(blanks)
        });
        Lines { scheme, line: Vec::new(), blanks, buffer: Vec::new() }
    }

    pub fn write(&mut self, symbols: &[u16], out: &mut dyn Write) -> io::Result<()> {
        match &mut self.blanks {
            Some(blanks) if !self.line.is_empty() => {
                for blank in blanks {
                    let symbol = symbols[blank.position];
                    if blank.symbol.replace(symbol) != Some(symbol) {
                        let spelling = &blank.spellings[usize::from(symbol) * blank.width..];
                        let place = &mut self.line[blank.offset..][..blank.width];
                        place.iter_mut().zip(spelling).for_each(|(place, byte)| *place = *byte);
                    }
                }
            }
            _ => self.line = (print(self.scheme, symbols) + "\n").into_bytes(),
        }
        self.buffer.extend_from_slice(&self.line);
        if self.buffer.len() >= Self::BUFFER { self.flush(out) } else { Ok(()) }
    }

    pub fn flush(&mut self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}
