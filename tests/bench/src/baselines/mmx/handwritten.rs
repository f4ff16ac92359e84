//! A direct, allocation-free codec on packed integers.

use super::format::{GATHER, SUBSTITUTE, UNSUBSTITUTE, gather, pack, scatter, scramble, unpack};
use super::{Error, Password, State};

#[inline]
pub fn encode(state: State, salt: u8) -> Password {
    to_digits(pack(state, salt))
}

#[inline]
pub fn decode(password: &Password) -> Result<State, Error> {
    let block = from_digits(password)?;
    let (state, salt) = unpack(block);
    if pack(state, salt) == block { Ok(state) } else { Err(Error::Parity) }
}

/// Scrambles, gathers and substitutes a block.
#[inline]
pub fn to_digits(block: u64) -> Password {
    let block = scramble(block);
    let mut password = [0; 12];
    for (i, digit) in password.iter_mut().enumerate() {
        *digit = SUBSTITUTE[i][gather(block, GATHER[i]) as usize];
    }
    password
}

/// The inverse of [`to_digits`].
#[inline]
pub fn from_digits(password: &Password) -> Result<u64, Error> {
    let mut block = 0;
    for (i, digit) in password.iter().enumerate() {
        let index = usize::from(digit.wrapping_sub(b'1'));
        let value = *UNSUBSTITUTE[i].get(index).ok_or(Error::Digit)?;
        block |= scatter(value.into(), GATHER[i]);
    }
    Ok(scramble(block))
}
