//! Metroid: 128 bits, rotated, in base 64.

use pws_runtime::schema::Value;

use super::{Baseline, Fault, Printed, numbers, text};

const ALPHABET: &[u8; 64] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz?-";
static CODES: text::Codes = text::codes(ALPHABET);

/// The first 12 bytes of a password that starts with `NARPAS SWORD0 0000`.
const DEBUG_MODE: u128 = {
    let (mut bits, mut i) = (0, 0);
    while i < 16 {
        bits = bits << 6 | text::codes(ALPHABET)[b"NARPASSWORD00000"[i] as usize] as u128;
        i += 1;
    }
    bits
};

/// The codec.
pub struct Metroid;

/// The state and the salt.
#[derive(Debug, PartialEq)]
pub struct Save {
    world: u64,
    area: u8,
    unused_area_bits: u8,
    suitless: bool,
    equipment: u8,
    missiles: u8,
    age: u32,
    bosses: [bool; 4],
    shift: u8,
    ignored: [u8; 3],
}

#[inline]
fn checksum(data: u128, shift: u8) -> u8 {
    const EVEN: u64 = 0x00FF_00FF_00FF_00FF;
    let (low, high) = (data as u64, (data >> 64) as u64);
    let lanes = (low & EVEN) + (low >> 8 & EVEN) + (high & EVEN) + (high >> 8 & EVEN);
    ((lanes.wrapping_mul(0x0001_0001_0001_0001) >> 48) as u8).wrapping_add(shift)
}

impl Baseline for Metroid {
    const NAME: &str = "metroid";
    type Save = Save;
    type Text = Printed<27>;

    fn save(state: &Value, salt: &Value) -> Save {
        let [world, area, unused, suitless, equipment, missiles, age, bosses @ ..] =
            numbers::<11>(state);
        let [shift, ignored @ ..] = numbers::<4>(salt).map(|n| n as u8);
        Save {
            world,
            area: area as u8,
            unused_area_bits: unused as u8,
            suitless: suitless != 0,
            equipment: equipment as u8,
            missiles: missiles as u8,
            age: age as u32,
            bosses: bosses.map(|boss| boss != 0),
            shift,
            ignored,
        }
    }

    #[inline]
    fn encode(save: &Save) -> Result<Printed<27>, Fault> {
        let [a, b, c] = save.ignored;
        if save.unused_area_bits >> 2 | a >> 5 | b >> 1 | c >> 4 != 0 {
            return Err(Fault::Range);
        }
        let area = save.area | save.unused_area_bits << 4 | b << 6 | u8::from(save.suitless) << 7;
        let last = (0..4).fold(c, |byte, i| byte | u8::from(save.bosses[i]) << (4 + i));
        let high = u64::from_le_bytes([area, save.equipment, save.missiles, 0, 0, 0, 0, last])
            | u64::from(save.age) << 24;
        let data = u128::from(save.world | u64::from(a) << 59) | u128::from(high) << 64;
        let rotated = data.swap_bytes().rotate_right(save.shift.into());
        if rotated >> 32 == DEBUG_MODE {
            return Err(Fault::Special);
        }
        let tail = u64::from(save.shift) << 8 | u64::from(checksum(data, save.shift));
        let groups = [92, 56, 20].map(|place| (rotated >> place) as u64);
        let mut bytes = [b' '; 27];
        for (i, group) in groups.into_iter().chain([(rotated as u64) << 16 | tail]).enumerate() {
            for j in 0..6 {
                bytes[7 * i + j] = ALPHABET[(group >> (30 - 6 * j)) as usize & 63];
            }
        }
        Ok(Printed::whole(bytes))
    }

    #[inline]
    fn decode(password: &str) -> Result<Save, Fault> {
        let symbols = text::read_exactly::<24>(password, &CODES)?;
        let [first, second, third]: [u64; 3] = std::array::from_fn(|i| {
            symbols[8 * i..][..8].iter().fold(0, |bits, &symbol| bits << 6 | u64::from(symbol))
        });
        let rotated = u128::from(first) << 80 | u128::from(second) << 32 | u128::from(third >> 16);
        if rotated >> 32 == DEBUG_MODE {
            return Err(Fault::Special);
        }
        let shift = (third >> 8) as u8;
        let data = rotated.rotate_left(shift.into()).swap_bytes();
        if checksum(data, shift) != third as u8 {
            return Err(Fault::Check);
        }
        let (low, high) = (data as u64, (data >> 64) as u64);
        let [area, equipment, missiles, .., last] = high.to_le_bytes();
        Ok(Save {
            world: low & (u64::MAX >> 5),
            area: area & 15,
            unused_area_bits: area >> 4 & 3,
            suitless: area >> 7 != 0,
            equipment,
            missiles,
            age: (high >> 24) as u32,
            bosses: std::array::from_fn(|i| last >> (4 + i) & 1 != 0),
            shift,
            ignored: [(low >> 59) as u8, area >> 6 & 1, last & 15],
        })
    }
}
