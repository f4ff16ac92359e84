//! The bit layout declared with `deku`; parities, scrambling and digits are hand-written.

use deku::prelude::*;

use super::format::{byte_parities, column_parity};
use super::handwritten::{from_digits, to_digits};
use super::{Error, Password, State};

#[derive(DekuRead, DekuWrite)]
struct Block {
    upgrades: u8,
    hearts: u8,
    weapons: u8,
    #[deku(bits = 3)]
    salt: u8,
    #[deku(bits = 1)]
    intro: bool,
    #[deku(bits = 3)]
    parities: u8,
    #[deku(bits = 1)]
    hadouken: bool,
}

#[inline]
pub fn encode(state: State, salt: u8) -> Password {
    let State { upgrades, hearts, weapons, hadouken, intro } = state;
    let (salt, parities) = (salt & 7, byte_parities(state));
    let mut bytes = [0; 4];
    Block { upgrades, hearts, weapons, salt, intro, parities, hadouken }
        .to_slice(&mut bytes)
        .expect("every field fits its width");
    let word = u32::from_le_bytes(bytes);
    to_digits(u64::from(word) | u64::from(column_parity(word)) << 32)
}

#[inline]
pub fn decode(password: &Password) -> Result<State, Error> {
    let block = from_digits(password)?;
    let word = block as u32;
    if u64::from(column_parity(word)) != block >> 32 {
        return Err(Error::Parity);
    }
    let (_, Block { upgrades, hearts, weapons, intro, parities, hadouken, .. }) =
        Block::from_bytes((&word.to_le_bytes(), 0)).expect("any four bytes are a block");
    let state = State { upgrades, hearts, weapons, hadouken, intro };
    if byte_parities(state) == parities { Ok(state) } else { Err(Error::Parity) }
}
