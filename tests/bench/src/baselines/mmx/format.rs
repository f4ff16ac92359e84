//! The tables and bit arithmetic that define the format.
//!
//! The 36-bit block holds upgrades (bits 0-7), hearts (8-15), weapons (16-23), the
//! hadouken (24), three byte parities (25-27), the intro flag (28), the salt (29-31)
//! and four column parities (32-35).

use super::State;

/// The block bits that make up each digit, most significant first.
#[rustfmt::skip]
pub const GATHER: [[u8; 3]; 12] = [
    [5, 8, 35], [0, 19, 26], [7, 12, 29], [10, 20, 31], [2, 16, 33], [13, 22, 27],
    [1, 18, 32], [11, 21, 28], [3, 9, 34], [4, 17, 30], [6, 15, 25], [14, 23, 24],
];

/// The character shown for each three-bit value, per position.
#[rustfmt::skip]
pub const SUBSTITUTE: [[u8; 8]; 12] = [
    *b"72148365", *b"65417832", *b"75614328", *b"13857642", *b"23574618", *b"82471365",
    *b"45187326", *b"48571236", *b"37521864", *b"25148736", *b"87264153", *b"47138265",
];

/// The inverse of [`SUBSTITUTE`], indexed by `character - b'1'`.
pub const UNSUBSTITUTE: [[u8; 8]; 12] = {
    let mut table = [[0; 8]; 12];
    let mut i = 0;
    while i < 12 * 8 {
        let (position, value) = (i / 8, i % 8);
        table[position][(SUBSTITUTE[position][value] - b'1') as usize] = value as u8;
        i += 1;
    }
    table
};

#[inline]
const fn parity(byte: u8) -> u8 {
    byte.count_ones() as u8 & 1
}

/// XORs the eight nibbles of `word` together.
#[inline]
pub const fn column_parity(word: u32) -> u8 {
    let half = word ^ (word >> 16);
    let byte = half ^ (half >> 8);
    (byte ^ (byte >> 4)) as u8 & 0xF
}

/// The three byte parities, weapons in the lowest bit.
#[inline]
pub const fn byte_parities(state: State) -> u8 {
    parity(state.weapons) | parity(state.hearts) << 1 | parity(state.upgrades) << 2
}

/// Builds the unscrambled block, parities included.
#[inline]
pub const fn pack(state: State, salt: u8) -> u64 {
    let flags =
        state.hadouken as u8 | byte_parities(state) << 1 | (state.intro as u8) << 4 | salt << 5;
    let word = u32::from_le_bytes([state.upgrades, state.hearts, state.weapons, flags]);
    word as u64 | (column_parity(word) as u64) << 32
}

/// Reads the state and salt from an unscrambled block without checking parities.
#[inline]
pub const fn unpack(block: u64) -> (State, u8) {
    let [upgrades, hearts, weapons, flags] = (block as u32).to_le_bytes();
    let (hadouken, intro) = (flags & 1 != 0, flags & 0x10 != 0);
    (State { upgrades, hearts, weapons, hadouken, intro }, flags >> 5)
}

/// XORs bits 28-31 into each nibble of the first three bytes. Its own inverse.
#[inline]
pub const fn scramble(block: u64) -> u64 {
    block ^ ((block >> 28 & 0xF) * 0x11_1111)
}

/// Collects the three block bits of one digit.
#[inline]
pub const fn gather(block: u64, [high, middle, low]: [u8; 3]) -> u64 {
    (block >> high & 1) << 2 | (block >> middle & 1) << 1 | (block >> low & 1)
}

/// Spreads one digit's value over its three block bits.
#[inline]
pub const fn scatter(value: u64, [high, middle, low]: [u8; 3]) -> u64 {
    (value >> 2 & 1) << high | (value >> 1 & 1) << middle | (value & 1) << low
}
