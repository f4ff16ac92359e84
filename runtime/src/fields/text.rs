//! Text in a scheme's own alphabet, with a fixed capacity.

use core::fmt::{self, Write};
use core::ops::{Deref, DerefMut};
use core::str::FromStr;

use super::List;

/// One symbol of an alphabet. Generated code has such a type for each alphabet in a field.
pub trait Symbol: Copy + Default + 'static {
    /// Every symbol with its spelling, in order of code.
    const ALL: &'static [(Self, &'static str)];

    /// Other ways to type one or more symbols, such as `ど` for `と゛`.
    const TYPED: &'static [(&'static [Self], &'static str)] = &[];

    /// The number that stands for the symbol.
    fn code(self) -> u16;

    /// The symbol with this code.
    fn from_code(code: u16) -> Option<Self> {
        let found = Self::ALL.binary_search_by_key(&code, |entry| entry.0.code());
        found.ok().map(|at| Self::ALL[at].0)
    }

    /// How the symbol is written.
    fn as_str(self) -> &'static str {
        let found = Self::ALL.binary_search_by_key(&self.code(), |entry| entry.0.code());
        found.map_or("\u{FFFD}", |at| Self::ALL[at].1)
    }
}

/// Up to `N` symbols, held inline: a scheme's `text(Alphabet, N)`. Make one with
/// [`str::parse`] and show it with `Display`. It dereferences to the [`List`] of its symbols.
#[derive(Clone, Copy, Eq, PartialOrd, Ord)]
pub struct Text<S, const N: usize>(pub List<S, N>);

/// Why a string is no [`Text`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextError {
    /// A character is not in the alphabet.
    Unknown {
        /// The character.
        found: char,
        /// Which symbol it would have been, counted from 1.
        position: usize,
    },
    /// There are too many symbols.
    TooLong {
        /// How many fit.
        capacity: usize,
    },
    /// There is no symbol where one is needed.
    Empty,
}

impl<S: Symbol, const N: usize> Text<S, N> {
    /// The empty text.
    pub fn new() -> Self {
        Text(List::new())
    }

    /// The characters that spell the text.
    pub fn chars(&self) -> impl Iterator<Item = char> {
        self.iter().flat_map(|symbol| symbol.as_str().chars())
    }
}

impl<S: Symbol, const N: usize> Default for Text<S, N> {
    fn default() -> Self {
        Self::new()
    }
}

/// Takes the longest spelling at each place.
impl<S: Symbol, const N: usize> FromStr for Text<S, N> {
    type Err = TextError;

    fn from_str(mut rest: &str) -> Result<Self, TextError> {
        let mut text = Self::new();
        while let Some(found) = rest.chars().next() {
            let exact = S::ALL.iter().map(|entry| (core::slice::from_ref(&entry.0), entry.1));
            let matches = exact.chain(S::TYPED.iter().copied()).filter(|e| rest.starts_with(e.1));
            let unknown = TextError::Unknown { found, position: text.len() + 1 };
            let (symbols, spelling) = matches.max_by_key(|entry| entry.1.len()).ok_or(unknown)?;
            for &symbol in symbols {
                text.push(symbol).map_err(|_| TextError::TooLong { capacity: N })?;
            }
            rest = &rest[spelling.len()..];
        }
        Ok(text)
    }
}

impl<S: Symbol, const N: usize> TryFrom<&str> for Text<S, N> {
    type Error = TextError;

    fn try_from(text: &str) -> Result<Self, TextError> {
        text.parse()
    }
}

impl<S, const N: usize> Deref for Text<S, N> {
    type Target = List<S, N>;

    #[inline]
    fn deref(&self) -> &List<S, N> {
        &self.0
    }
}

impl<S, const N: usize> DerefMut for Text<S, N> {
    #[inline]
    fn deref_mut(&mut self) -> &mut List<S, N> {
        &mut self.0
    }
}

impl<S: PartialEq, const N: usize> PartialEq for Text<S, N> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<S: Symbol, const N: usize> PartialEq<str> for Text<S, N> {
    fn eq(&self, other: &str) -> bool {
        self.chars().eq(other.chars())
    }
}

impl<S: Symbol, const N: usize> PartialEq<&str> for Text<S, N> {
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

impl<S: core::hash::Hash, const N: usize> core::hash::Hash for Text<S, N> {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<S: Symbol, const N: usize> fmt::Display for Text<S, N> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let padding = f.width().unwrap_or(0).saturating_sub(self.chars().count());
        let before = match f.align() {
            Some(fmt::Alignment::Right) => padding,
            Some(fmt::Alignment::Center) => padding / 2,
            _ => 0,
        };
        let fill = |count| core::iter::repeat_n(f.fill(), count);
        let mut padded = fill(before).chain(self.chars()).chain(fill(padding - before));
        padded.try_for_each(|c| f.write_char(c))
    }
}

impl<S: Symbol, const N: usize> fmt::Debug for Text<S, N> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_char('"')?;
        self.chars().flat_map(char::escape_debug).try_for_each(|c| f.write_char(c))?;
        f.write_char('"')
    }
}

impl fmt::Display for TextError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            TextError::Unknown { found, position } => {
                write!(f, "{found:?}, at position {position}, is not in the alphabet")
            }
            TextError::TooLong { capacity } => write!(f, "the text has room for only {capacity}"),
            TextError::Empty => f.write_str("a symbol is needed"),
        }
    }
}

impl core::error::Error for TextError {}

/// Gives a generated symbol type, which implements [`Symbol`], its methods and standard traits.
#[doc(hidden)]
#[macro_export]
macro_rules! symbol_methods {
    ($name:ident) => {
        impl $name {
            /// The number that stands for the symbol.
            pub const fn code(self) -> u16 {
                self.0 as u16
            }

            /// The symbol with this code.
            pub fn from_code(code: u16) -> ::core::option::Option<Self> {
                <Self as $crate::Symbol>::from_code(code)
            }

            /// How the symbol is written.
            pub fn as_str(self) -> &'static str {
                <Self as $crate::Symbol>::as_str(self)
            }
        }

        impl ::core::default::Default for $name {
            fn default() -> Self {
                <Self as $crate::Symbol>::ALL[0].0
            }
        }

        impl ::core::str::FromStr for $name {
            type Err = $crate::TextError;

            fn from_str(text: &str) -> ::core::result::Result<Self, $crate::TextError> {
                let text = text.parse::<$crate::Text<Self, 1>>()?;
                text.first().copied().ok_or($crate::TextError::Empty)
            }
        }

        impl ::core::fmt::Display for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(self.as_str(), f)
            }
        }
    };
}
