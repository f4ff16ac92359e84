//! Dragon Quest: 14 bytes and a CRC, chained, in kana.

use pws_runtime::schema::Value;
use pws_samples::{items, number};

use super::text::{self, OTHER, SKIP};
use super::{Baseline, Fault, Printed, list, numbers};

const ALPHABET: &[[u8; 3]] =
    "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわ\
     がぎぐげござじずぜぞだぢづでどばびぶべぼ"
        .as_bytes()
        .as_chunks()
        .0;
const SPACE: u8 = 63;

static ASCII: text::Codes = text::codes(b"");

/// The code of each character from U+3040 on.
static KANA: [u8; 128] = {
    let (mut codes, mut i) = ([OTHER; 128], 0);
    while i < 64 {
        let [_, middle, last] = ALPHABET[i];
        codes[((middle as usize & 63) - 1) << 6 | last as usize & 63] = i as u8;
        i += 1;
    }
    codes
};

static CRC: [u16; 256] = {
    let (mut table, mut i) = ([0; 256], 0);
    while i < 256 {
        let (mut crc, mut bit) = ((i as u16) << 8, 0);
        while bit < 8 {
            crc = crc << 1 ^ if crc >> 15 != 0 { 0x1021 } else { 0 };
            bit += 1;
        }
        table[i] = crc;
        i += 1;
    }
    table
};

/// The codec.
pub struct Dq1;

/// The state and the salt.
#[derive(Debug, PartialEq)]
pub struct Save {
    /// Filled out with spaces.
    name: [u8; 4],
    name_length: u8,
    experience: u16,
    gold: u16,
    weapon: u8,
    armor: u8,
    shield: u8,
    herbs: u8,
    keys: u8,
    items: [u8; 8],
    flags: u8,
    variant: u8,
}

#[inline]
fn check(data: &[u8]) -> u8 {
    data.iter().fold(0u16, |crc, &byte| crc << 8 ^ CRC[usize::from((crc >> 8) as u8 ^ byte)]) as u8
}

#[inline]
fn read(password: &str) -> Result<[u8; 20], Fault> {
    let (mut symbols, mut count) = ([0; 20], 0);
    let mut previous = 0;
    for character in password.chars() {
        let offset = (character as usize).wrapping_sub(0x3040);
        let code = match KANA.get(offset) {
            Some(&code) if code != OTHER => code,
            _ if matches!(character, '\u{3099}' | '゛') && (1..=20).contains(&count) => {
                // A voiced kana follows its plain one.
                match KANA.get(previous + 1) {
                    Some(&voiced @ 44..64) => symbols[count - 1] = voiced,
                    _ => return Err(Fault::Symbol(count as u32)),
                }
                continue;
            }
            _ if text::fold(character, &ASCII) == SKIP => continue,
            _ => return Err(Fault::Symbol(count as u32 + 1)),
        };
        if let Some(symbol) = symbols.get_mut(count) {
            *symbol = code;
        }
        (count, previous) = (count + 1, offset);
    }
    if count == 20 { Ok(symbols) } else { Err(Fault::Length(count as u32)) }
}

impl Baseline for Dq1 {
    const NAME: &str = "dq1";
    type Save = Save;
    type Text = Printed<63>;

    fn save(state: &Value, salt: &Value) -> Save {
        let fields = items(state);
        let (mut name, name_length) = list(&fields[0]);
        name[usize::from(name_length)..].fill(SPACE);
        let byte = |at: usize| number(&fields[at]) as u8;
        Save {
            name,
            name_length,
            experience: number(&fields[1]) as u16,
            gold: number(&fields[2]) as u16,
            weapon: byte(3),
            armor: byte(4),
            shield: byte(5),
            herbs: byte(6),
            keys: byte(7),
            items: list(&fields[8]).0,
            flags: byte(9),
            variant: numbers::<1>(salt)[0] as u8,
        }
    }

    #[inline]
    fn encode(save: &Save) -> Result<Printed<63>, Fault> {
        let Save { name, items, flags, variant, .. } = *save;
        if save.herbs > 6 || save.keys > 6 || variant > 7 {
            return Err(Fault::Range);
        }
        let flag = |bit: u8| flags >> bit & 1;
        let ([experience_low, experience_high], [gold_low, gold_high]) =
            (save.experience.to_le_bytes(), save.gold.to_le_bytes());
        let mut block = [
            0,
            experience_low,
            (variant >> 1 & 1) << 7 | flag(2) << 6 | name[2],
            items[3] << 4 | items[2],
            gold_low,
            name[0] << 2 | flag(3) << 1 | variant & 1,
            items[7] << 4 | items[6],
            (variant >> 2) << 7 | flag(4) << 6 | name[3],
            save.weapon << 5 | save.armor << 2 | save.shield,
            gold_high,
            save.keys << 4 | save.herbs,
            items[5] << 4 | items[4],
            experience_high,
            flag(0) << 7 | name[1] << 1 | flag(1),
            items[1] << 4 | items[0],
            0,
        ];
        block[0] = check(&block[1..15]);
        let bits = u128::from_le_bytes(block);
        let (mut bytes, mut symbol) = ([b' '; 63], 0);
        for (half, digits) in [bits as u64, (bits >> 60) as u64].into_iter().enumerate() {
            for j in 0..10 {
                let i = 10 * half + j;
                symbol = (symbol + (digits >> (6 * j)) as usize % 64 + 4) % 64;
                let at = 3 * i + usize::from(i >= 5) + usize::from(i >= 12) + usize::from(i >= 17);
                bytes[at..at + 3].copy_from_slice(&ALPHABET[symbol]);
            }
        }
        Ok(Printed::whole(bytes))
    }

    #[inline]
    fn decode(password: &str) -> Result<Save, Fault> {
        let symbols = read(password)?;
        let (mut halves, mut previous) = ([0u64; 2], 0u8);
        for (i, &symbol) in symbols.iter().enumerate() {
            halves[i / 10] |= u64::from(symbol.wrapping_sub(previous + 4) & 63) << (i % 10 * 6);
            previous = symbol;
        }
        let b = (u128::from(halves[0]) | u128::from(halves[1]) << 60).to_le_bytes();
        if check(&b[1..15]) != b[0] {
            return Err(Fault::Check);
        }
        let items = std::array::from_fn(|i| b[[14, 3, 11, 6][i / 2]] >> (i % 2 * 4) & 15);
        let (keys, herbs) = (b[10] >> 4, b[10] & 15);
        if keys > 6 || herbs > 6 || items.contains(&15) {
            return Err(Fault::Range);
        }
        let name = [b[5] >> 2, b[13] >> 1 & 63, b[2] & 63, b[7] & 63];
        let spaces =
            (u32::from_le_bytes(name) ^ u32::from_le_bytes([SPACE; 4])).leading_zeros() / 8;
        let flags = [b[13] >> 7, b[13], b[2] >> 6, b[5] >> 1, b[7] >> 6];
        Ok(Save {
            name,
            name_length: 4 - spaces as u8,
            experience: u16::from_le_bytes([b[1], b[12]]),
            gold: u16::from_le_bytes([b[4], b[9]]),
            weapon: b[8] >> 5,
            armor: b[8] >> 2 & 7,
            shield: b[8] & 3,
            herbs,
            keys,
            items,
            flags: (0..5).fold(0, |all, bit| all | (flags[bit] & 1) << bit),
            variant: b[5] & 1 | (b[2] >> 7) << 1 | (b[7] >> 7) << 2,
        })
    }
}
