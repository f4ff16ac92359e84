//! Mega Man X: three codecs that share one interface and differ only in technique.
//!
//! Each offers `encode(State, salt) -> Password` and `decode(&Password) -> Result<State, Error>`,
//! on twelve plain digits. Only the low three salt bits are used. [`Mmx`] adds text handling.

mod format;
pub mod fused;
pub mod handwritten;
#[cfg(feature = "peers")]
pub mod with_deku;

use pws_runtime::schema::Value;

use super::{Baseline, Fault, Printed, numbers, text};

/// Twelve ASCII digits, each `1` to `8`.
pub type Password = [u8; 12];

/// The progress a password records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// Armour upgrades in the low nibble, sub tanks in the high nibble.
    pub upgrades: u8,
    pub hearts: u8,
    pub weapons: u8,
    pub hadouken: bool,
    pub intro: bool,
}

impl State {
    /// Packs the state into 26 bits, in field order from the least significant bit.
    #[inline]
    pub const fn to_bits(self) -> u32 {
        let flags = self.hadouken as u8 | (self.intro as u8) << 1;
        u32::from_le_bytes([self.upgrades, self.hearts, self.weapons, flags])
    }

    /// The inverse of [`State::to_bits`]; higher bits are ignored.
    #[inline]
    pub const fn from_bits(bits: u32) -> Self {
        let [upgrades, hearts, weapons, flags] = bits.to_le_bytes();
        Self { upgrades, hearts, weapons, hadouken: flags & 1 != 0, intro: flags & 2 != 0 }
    }
}

/// Why a password was rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// A character is outside `1` to `8`.
    Digit,
    /// A parity bit is wrong.
    Parity,
}

/// The hand-written codec, with dashes in its passwords and tolerance in its reader.
pub struct Mmx;

static CODES: text::Codes = text::codes(b"12345678");

impl Baseline for Mmx {
    const NAME: &str = "mmx";
    type Save = (State, u8);
    type Text = Printed<14>;

    fn save(state: &Value, salt: &Value) -> (State, u8) {
        let [upgrades, tanks, hearts, weapons, hadouken, intro] = numbers(state).map(|n| n as u8);
        let (upgrades, [mask]) = (upgrades | tanks << 4, numbers(salt));
        let (hadouken, intro) = (hadouken != 0, intro != 0);
        (State { upgrades, hearts, weapons, hadouken, intro }, mask as u8)
    }

    #[inline]
    fn encode(&(state, salt): &(State, u8)) -> Result<Printed<14>, Fault> {
        if !possible(state) || salt > 7 {
            return Err(Fault::Range);
        }
        let [a, b, c, d, e, f, g, h, i, j, k, l] = handwritten::encode(state, salt);
        Ok(Printed::whole([a, b, c, d, b'-', e, f, g, h, b'-', i, j, k, l]))
    }

    #[inline]
    fn decode(password: &str) -> Result<(State, u8), Fault> {
        let digits = text::read_exactly::<12>(password, &CODES)?.map(|code| b'1' + code);
        let block = handwritten::from_digits(&digits).map_err(|_| Fault::Check)?;
        let (state, salt) = format::unpack(block);
        if format::pack(state, salt) != block {
            return Err(Fault::Check);
        }
        if possible(state) { Ok((state, salt)) } else { Err(Fault::Range) }
    }
}

/// Upgrades need the intro stage.
#[inline]
fn possible(state: State) -> bool {
    state.intro | (state.upgrades | state.hearts | state.weapons == 0)
}
