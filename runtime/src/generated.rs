//! What generated Rust code calls. This is no interface for other code.

use crate::{DecodeError, List, Site, SiteKind};

/// An entry of the table of sites.
pub const fn site(kind: SiteKind, name: &'static str, message: &'static str) -> Site {
    Site { kind, name, message }
}

/// Where a program stopped. It fits a register, and becomes an error only at the end.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    /// A position in the scheme's table of sites.
    pub site: u32,
    /// The number for the site's message.
    pub detail: u32,
}

/// The result of a program.
pub type Run<T> = Result<T, Failure>;

/// Stops a program.
#[inline(always)]
pub fn fail<T>(site: u32, detail: u32) -> Run<T> {
    core::hint::cold_path();
    Err(Failure { site, detail })
}

impl Failure {
    /// This failure's entry in a table, which always has one.
    #[inline]
    pub fn find<T, const N: usize>(self, table: &[T; N]) -> &T {
        // The bound spares small targets the code of a panic.
        &table[(self.site as usize).min(N - 1)]
    }
}

/// What an encoder puts out.
#[derive(Clone, Copy, Debug)]
pub struct Encoded<T> {
    /// The password, in some form.
    pub output: T,
    /// A bit for each warning.
    pub warnings: u32,
    /// Whether a `prefer` does not hold.
    pub shunned: bool,
}

impl<T> Encoded<T> {
    /// The same with the password in another form.
    #[inline(always)]
    pub fn with<U>(self, output: U) -> Encoded<U> {
        Encoded { output, warnings: self.warnings, shunned: self.shunned }
    }
}

/// Tries salts in turn: the first that is not shunned wins, or else the first that encodes at
/// all, or else the first failure. `salted` tells the sites that another salt might get past.
///
/// The winner is always the one that was encoded last, so `attempt` may write to a buffer.
#[inline(always)]
pub fn choose<T, const N: usize>(
    attempts: u32,
    salted: &[bool; N],
    mut attempt: impl FnMut(u32) -> Run<Encoded<T>>,
) -> Run<Encoded<T>> {
    let (mut number, mut settled) = (0, false);
    let mut shunned = None;
    loop {
        match attempt(number) {
            Ok(encoded) if !encoded.shunned || settled => return Ok(encoded),
            Ok(_) => shunned = shunned.or(Some(number)),
            Err(failure) if !failure.find(salted) || settled => return Err(failure),
            Err(_) => {}
        }
        number += 1;
        if number >= attempts {
            (number, settled) = (shunned.unwrap_or(0), true);
        }
    }
}

/// Refuses a number of symbols outside `min..=max`.
#[inline]
pub fn check_length(found: usize, min: u32, max: u32) -> Result<(), DecodeError> {
    let found = u32::try_from(found).unwrap_or(u32::MAX);
    if (min..=max).contains(&found) {
        Ok(())
    } else {
        Err(DecodeError::WrongLength { found, min, max })
    }
}

/// Refuses the first symbol that is not `known` at its position, counted from 0.
#[inline]
pub fn check_symbols<S: Copy>(
    symbols: &[S],
    known: impl Fn(usize, S) -> bool,
) -> Result<(), DecodeError> {
    match symbols.iter().enumerate().position(|(at, &symbol)| !known(at, symbol)) {
        Some(at) => Err(DecodeError::UnknownSymbol { position: at as u32 + 1, character: None }),
        None => Ok(()),
    }
}

/// The first `N` elements, with zeros after them if there are fewer.
#[inline(always)]
pub fn padded<S: Copy + Default, const N: usize>(elements: &[S]) -> [S; N] {
    let mut all = [S::default(); N];
    let len = elements.len().min(N);
    all[..len].copy_from_slice(&elements[..len]);
    all
}

/// The first `N` bytes of little-endian words, each of `W` bytes.
#[inline(always)]
pub fn unpack<const W: usize, const N: usize>(words: &[[u8; W]]) -> [u8; N] {
    padded(words.as_flattened())
}

/// Converts between the types of a scheme and of a struct of the game's own, or stops at `site`.
#[inline(always)]
pub fn convert<From, To: TryFrom<From>>(value: From, site: u32) -> Run<To> {
    To::try_from(value).or_else(|_| fail(site, 0))
}

/// Converts each element of an array.
#[inline]
pub fn convert_array<From, To, const N: usize>(
    elements: &[From; N],
    convert: impl FnMut(&From) -> Run<To>,
) -> Run<[To; N]> {
    let converted = elements.each_ref().map(convert);
    match converted.iter().find_map(|element| element.as_ref().err()) {
        Some(&failure) => Err(failure),
        None => Ok(converted.map(|element| element.unwrap_or_else(|_| unreachable!()))),
    }
}

/// A list of these elements, or a stop at `site` if there are too many.
#[inline]
pub fn collect_list<T: Copy, const N: usize>(
    filler: T,
    elements: impl Iterator<Item = Run<T>>,
    site: u32,
) -> Run<List<T, N>> {
    let mut list = List::from_slots([filler; N], 0);
    for element in elements {
        list.push(element?).or_else(|_| fail(site, 0))?;
    }
    Ok(list)
}

/// A table of little-endian numbers. One byte string compiles far faster than as many literals.
#[derive(Debug)]
#[repr(C, align(8))]
pub struct Packed<const BYTES: usize>(pub [u8; BYTES]);

macro_rules! entries {
    ($($width:ident)*) => {$(
        #[doc = concat!("An entry of a table of `", stringify!($width), "`.")]
        #[inline(always)]
        pub fn $width(&self, index: usize) -> $width {
            $width::from_le_bytes(self.0.as_chunks().0[index])
        }
    )*};
}

impl<const BYTES: usize> Packed<BYTES> {
    entries!(u16 u32 u64);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each salt's fate: a failure at that site, or whether it is shunned.
    fn winner(fates: &[Result<bool, u32>]) -> Result<u32, (u32, u32)> {
        let attempt = |number: u32| match fates[number as usize] {
            Ok(shunned) => Ok(Encoded { output: number, warnings: 0, shunned }),
            Err(site) => fail(site, number),
        };
        let chosen = choose(fates.len() as u32, &[true, false], attempt);
        chosen.map(|encoded| encoded.output).map_err(|failure| (failure.site, failure.detail))
    }

    #[test]
    fn salts_rank_as_in_the_reference() {
        assert_eq!(winner(&[Err(0), Ok(true), Ok(false)]), Ok(2));
        assert_eq!(winner(&[Err(0), Ok(true), Ok(true), Err(0)]), Ok(1));
        assert_eq!(winner(&[Err(0), Err(0)]), Err((0, 0)));
        assert_eq!(winner(&[Ok(true), Err(1), Ok(false)]), Err((1, 1)));
    }
}
