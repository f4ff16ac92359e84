//! The baselines' tolerant reader.

use super::Fault;

/// What each byte means: a symbol's code, [`SKIP`] or [`OTHER`].
pub type Codes = [u8; 256];

/// White space or a separator.
pub const SKIP: u8 = 0xFE;
/// No symbol, or part of a longer character.
pub const OTHER: u8 = 0xFF;

/// The table for an alphabet of ASCII.
pub const fn codes(alphabet: &[u8]) -> Codes {
    let mut codes = [OTHER; 256];
    let skipped = b" \t\n\x0B\x0C\r-.,";
    let mut i = 0;
    while i < skipped.len() {
        codes[skipped[i] as usize] = SKIP;
        i += 1;
    }
    i = 0;
    while i < alphabet.len() {
        codes[alphabet[i] as usize] = i as u8;
        i += 1;
    }
    codes
}

/// What any character means.
pub fn fold(character: char, codes: &Codes) -> u8 {
    match character {
        '\0'..='\x7F' => codes[character as usize],
        '！'..='～' => codes[character as usize - 0xFEE0],
        '‐'..='―' | '−' | 'ー' => codes[usize::from(b'-')],
        '、' => codes[usize::from(b',')],
        '。' | '·' | '•' | '・' | '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{FEFF}' => SKIP,
        _ if character.is_whitespace() => SKIP,
        _ => OTHER,
    }
}

/// Reads up to `N` symbols, and gives their number, which may be greater.
#[inline]
pub fn read<const N: usize>(text: &str, codes: &Codes) -> Result<([u8; N], usize), Fault> {
    let (mut symbols, mut count) = ([0; N], 0);
    for byte in text.bytes() {
        match codes[usize::from(byte)] {
            SKIP => {}
            code if code != OTHER && count < N => {
                symbols[count] = code;
                count += 1;
            }
            _ => return read_slowly(text, codes),
        }
    }
    Ok((symbols, count))
}

#[cold]
fn read_slowly<const N: usize>(text: &str, codes: &Codes) -> Result<([u8; N], usize), Fault> {
    let (mut symbols, mut count) = ([0; N], 0);
    for code in text.chars().map(|character| fold(character, codes)).filter(|&code| code != SKIP) {
        if code == OTHER {
            return Err(Fault::Symbol(count as u32 + 1));
        }
        if let Some(symbol) = symbols.get_mut(count) {
            *symbol = code;
        }
        count += 1;
    }
    Ok((symbols, count))
}

/// Reads exactly `N` symbols.
#[inline]
pub fn read_exactly<const N: usize>(text: &str, codes: &Codes) -> Result<[u8; N], Fault> {
    let (symbols, count) = read(text, codes)?;
    if count == N { Ok(symbols) } else { Err(Fault::Length(count as u32)) }
}
