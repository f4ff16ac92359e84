//! A table-driven codec.
//!
//! Everything between the state and the digit substitution is linear over GF(2), so
//! each input's contribution is tabulated and the contributions are XORed together.

use super::format::{GATHER, SUBSTITUTE, gather, pack, scatter, scramble, unpack};
use super::{Error, Password, State};

/// Bits 40-51 of a decode entry flag a bad character, one bit per position.
const BAD_DIGIT_SHIFT: usize = 40;
/// Bits 52-62 of a decode entry hold the parity syndrome.
const SYNDROME_SHIFT: usize = 52;

/// Per input byte, its contribution to four 16-bit lanes of three digit values each.
static LINEAR: [[u64; 256]; 4] = {
    let mut table = [[0; 256]; 4];
    let mut i = 0;
    while i < 4 * 256 {
        let bits = (i as u32 % 256) << (i / 256 * 8);
        let block = scramble(pack(State::from_bits(bits), (bits >> 26) as u8));
        let mut digit = 0;
        while digit < 12 {
            let shift = digit / 3 * 16 + digit % 3 * 3;
            table[i / 256][i % 256] |= gather(block, GATHER[digit]) << shift;
            digit += 1;
        }
        i += 1;
    }
    table
};

/// Per lane, the three characters for each nine-bit value.
static TRIPLES: [[u32; 512]; 4] = {
    let mut table = [[0; 512]; 4];
    let mut i = 0;
    while i < 4 * 512 {
        let (first, value) = (i / 512 * 3, i % 512);
        table[i / 512][value] = u32::from_le_bytes([
            SUBSTITUTE[first][value & 7],
            SUBSTITUTE[first + 1][value >> 3 & 7],
            SUBSTITUTE[first + 2][value >> 6],
            0,
        ]);
        i += 1;
    }
    table
};

/// Per position and character, its contribution to the state (one field per byte) and
/// to the error bits.
static DECODE: [[u64; 256]; 12] = {
    let mut table = [[0; 256]; 12];
    let mut position = 0;
    while position < 12 {
        table[position] = [1 << (BAD_DIGIT_SHIFT + position); 256];
        let mut value = 0;
        while value < 8 {
            let block = scramble(scatter(value as u64, GATHER[position]));
            let (state, salt) = unpack(block);
            let syndrome = (pack(state, salt) ^ block) >> 25;
            table[position][SUBSTITUTE[position][value] as usize] = (state.to_bits() & 0x1FF_FFFF)
                as u64
                | (state.intro as u64) << 32
                | syndrome << SYNDROME_SHIFT;
            value += 1;
        }
        position += 1;
    }
    table
};

#[inline]
pub fn encode(state: State, salt: u8) -> Password {
    let flags = u8::from(state.hadouken) | u8::from(state.intro) << 1 | salt << 2;
    let lanes = LINEAR[0][usize::from(state.upgrades)]
        ^ LINEAR[1][usize::from(state.hearts)]
        ^ LINEAR[2][usize::from(state.weapons)]
        ^ LINEAR[3][usize::from(flags)];
    let mut text = 0;
    for (lane, table) in TRIPLES.iter().enumerate() {
        let triple = table[(lanes >> (lane * 16)) as usize & 511];
        text |= u128::from(triple) << (lane * 24);
    }
    let [password @ .., _, _, _, _] = text.to_le_bytes();
    password
}

#[inline]
pub fn decode(password: &Password) -> Result<State, Error> {
    let mut sum = 0;
    for (table, &digit) in DECODE.iter().zip(password) {
        sum ^= table[usize::from(digit)];
    }
    finish(sum)
}

/// Interprets the XOR of twelve [`DECODE`] entries.
#[inline]
fn finish(sum: u64) -> Result<State, Error> {
    if sum >> BAD_DIGIT_SHIFT != 0 {
        let bad_digits = sum >> BAD_DIGIT_SHIFT & 0xFFF;
        return Err(if bad_digits != 0 { Error::Digit } else { Error::Parity });
    }
    let [upgrades, hearts, weapons, hadouken, intro, ..] = sum.to_le_bytes();
    Ok(State { upgrades, hearts, weapons, hadouken: hadouken & 1 != 0, intro: intro & 1 != 0 })
}
