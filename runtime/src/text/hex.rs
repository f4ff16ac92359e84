//! The text of a save block: its bytes in hexadecimal.

use crate::DecodeError;

/// Reads a save block, and gives its number of bytes. Those that do not fit are only counted.
pub fn read_hex(text: &str, bytes: &mut [u16]) -> Result<usize, DecodeError> {
    let mut digits = text.chars().filter(|c| !c.is_whitespace() && *c != '\u{FEFF}');
    let mut count = 0;
    while let Some(high) = digits.next() {
        let position = u32::try_from(count + 1).unwrap_or(u32::MAX);
        let value = |character: Option<char>| {
            let digit = character.and_then(|digit| digit.to_digit(16));
            digit.ok_or(DecodeError::UnknownSymbol { position, character })
        };
        let byte = value(Some(high))? << 4 | value(digits.next())?;
        if let Some(place) = bytes.get_mut(count) {
            *place = byte as u16;
        }
        count += 1;
    }
    Ok(count)
}

/// The ASCII of a save block, two lower-case digits a byte.
pub fn print_hex(bytes: &[u16]) -> impl Iterator<Item = u8> {
    let digit = |value: u16| b"0123456789abcdef"[usize::from(value & 15)];
    bytes.iter().flat_map(move |&byte| [digit(byte >> 4), digit(byte)])
}
