//! Careful, allocation-free codecs written by hand, which generated code is measured against.
//!
//! They read text as generated code does: white space and separators anywhere, full-width forms
//! and decomposed kana, with the position of an unknown symbol. Enums are held as their codes,
//! and like a Rust enum are not checked again when encoding.

pub mod dq1;
pub mod faxanadu;
pub mod metroid;
pub mod mmx;
pub mod punch_out;
mod text;

use std::fmt::Debug;

use pws_runtime::schema::Value;
use pws_samples::{items, number};

/// A hand-written codec for one bundled scheme.
pub trait Baseline: 'static {
    /// The scheme's name.
    const NAME: &str;
    /// The state and the salt.
    type Save: PartialEq + Debug;
    /// A printed password.
    type Text: AsRef<[u8]>;

    /// The save for a state and salt of the scheme.
    fn save(state: &Value, salt: &Value) -> Self::Save;
    /// Prints a password.
    fn encode(save: &Self::Save) -> Result<Self::Text, Fault>;
    /// Reads one.
    fn decode(password: &str) -> Result<Self::Save, Fault>;
}

/// Why a baseline failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The symbol at this position, counted from 1, is unknown.
    Symbol(u32),
    /// There are this many symbols, which is wrong.
    Length(u32),
    /// A checksum is wrong.
    Check,
    /// A value is out of range.
    Range,
    /// The password holds no state.
    Special,
}

/// Up to `N` bytes of text.
pub struct Printed<const N: usize> {
    bytes: [u8; N],
    len: u32,
}

impl<const N: usize> Printed<N> {
    #[inline]
    fn whole(bytes: [u8; N]) -> Self {
        Printed { bytes, len: N as u32 }
    }
}

impl<const N: usize> AsRef<[u8]> for Printed<N> {
    fn as_ref(&self) -> &[u8] {
        &self.bytes[..self.len as usize]
    }
}

/// The first `N` fields or elements of a value, as numbers.
fn numbers<const N: usize>(value: &Value) -> [u64; N] {
    std::array::from_fn(|at| number(&items(value)[at]) as u64)
}

/// The elements of a list, followed by zeros, and their number.
fn list<const N: usize>(value: &Value) -> ([u8; N], u8) {
    let elements = items(value);
    (std::array::from_fn(|at| elements.get(at).map_or(0, number) as u8), elements.len() as u8)
}

#[cfg(test)]
mod tests {
    use pws_tests::{schemes, vectors};

    use super::*;

    fn follows_its_vectors<B: Baseline>() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for vector in vectors::read(B::NAME, &schemes::bundled(B::NAME)) {
            let save = vector.meaning.map(|data| B::save(&data.state, &data.salt));
            assert_eq!(B::decode(&vector.password).ok(), save, "{}", vector.password);
            let typed = pws_samples::messy(rng, &vector.password);
            assert_eq!(B::decode(&typed).ok(), save, "{typed:?}");
            if let Some(save) = save {
                let printed = vector.canonical.unwrap_or(vector.password);
                assert_eq!(B::encode(&save).unwrap().as_ref(), printed.as_bytes(), "{printed}");
            }
        }
    }

    #[test]
    fn baselines_follow_their_vectors() {
        follows_its_vectors::<mmx::Mmx>();
        follows_its_vectors::<metroid::Metroid>();
        follows_its_vectors::<dq1::Dq1>();
        follows_its_vectors::<faxanadu::Faxanadu>();
        follows_its_vectors::<punch_out::PunchOut>();
    }

    #[test]
    fn the_mmx_codecs_agree() {
        let rng = &mut fastrand::Rng::with_seed(2);
        for _ in 0..1000 {
            let (state, salt) = (mmx::State::from_bits(rng.u32(..)), rng.u8(..8));
            let password = mmx::handwritten::encode(state, salt);
            assert_eq!(mmx::fused::encode(state, salt), password);
            assert_eq!(mmx::fused::decode(&password), Ok(state));
            assert_eq!(mmx::handwritten::decode(&password), Ok(state));
            #[cfg(feature = "peers")]
            assert_eq!(mmx::with_deku::encode(state, salt), password);
            #[cfg(feature = "peers")]
            assert_eq!(mmx::with_deku::decode(&password), Ok(state));
        }
    }
}
