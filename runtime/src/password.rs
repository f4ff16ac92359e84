//! A printed password that needs no allocator.

use core::cmp::Ordering;
use core::hash::{Hash, Hasher};
use core::{fmt, ops};

/// The text of a password, held inline in at most `N` bytes.
///
/// It behaves like a `str`. Making one costs only its stores: the bytes are checked to be UTF-8
/// when they are viewed as a `str`, and [`Password::as_bytes`] skips even that.
#[derive(Clone, Copy)]
pub struct Password<const N: usize> {
    bytes: [u8; N],
    len: u32,
}

impl<const N: usize> Password<N> {
    /// The password whose text is the first `len` of these bytes, which should be UTF-8.
    /// Any others give a password that reads as the empty string.
    #[inline]
    pub const fn from_parts(bytes: [u8; N], len: usize) -> Self {
        Password { bytes, len: if len < N { len } else { N } as u32 }
    }

    /// The text.
    #[inline]
    pub fn as_str(&self) -> &str {
        str::from_utf8(self.as_bytes()).unwrap_or_default()
    }

    /// The text, as UTF-8.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..N.min(self.len as usize)]
    }
}

impl<const N: usize> ops::Deref for Password<N> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl<const N: usize> AsRef<str> for Password<N> {
    #[inline]
    fn as_ref(&self) -> &str {
        self
    }
}

impl<const N: usize> fmt::Display for Password<N> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self)
    }
}

impl<const N: usize> fmt::Debug for Password<N> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl<const N: usize> Eq for Password<N> {}

impl<const N: usize> Ord for Password<N> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_bytes().cmp(other.as_bytes())
    }
}

impl<const N: usize> PartialOrd for Password<N> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<const N: usize> Hash for Password<N> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_bytes().hash(state);
    }
}

macro_rules! compare_as_text {
    ($($left:ty, $right:ty;)*) => {$(
        impl<const N: usize> PartialEq<$right> for $left {
            #[inline]
            fn eq(&self, other: &$right) -> bool {
                self.as_bytes() == other.as_bytes()
            }
        }
    )*};
}

compare_as_text! {
    Password<N>, Password<N>;
    Password<N>, str;
    Password<N>, &str;
    str, Password<N>;
    &str, Password<N>;
}
