//! What every generated set of flags can do.

/// Gives a generated set of flags its methods and operators. The type wraps a `$bits` in which
/// only bits of `$all` are ever set, and has a constant `_NAMES`.
#[doc(hidden)]
#[macro_export]
macro_rules! flags_methods {
    ($name:ident, $bits:ty, $all:expr) => {
        impl $name {
            /// No flags.
            #[inline]
            pub const fn empty() -> Self {
                Self(0)
            }

            /// Every flag.
            #[inline]
            pub const fn all() -> Self {
                Self($all)
            }

            /// The set as a number, whose bit 0 is the first flag.
            #[inline]
            pub const fn bits(self) -> $bits {
                self.0
            }

            /// The set with these bits, unless one of them is no flag.
            #[inline]
            pub const fn from_bits(bits: $bits) -> ::core::option::Option<Self> {
                if bits & !Self::all().0 == 0 {
                    ::core::option::Option::Some(Self(bits))
                } else {
                    ::core::option::Option::None
                }
            }

            /// The set with those of these bits that are flags.
            #[inline]
            pub const fn from_bits_truncate(bits: $bits) -> Self {
                Self(bits & Self::all().0)
            }

            /// The flag that the scheme calls `name`.
            pub fn from_name(name: &str) -> ::core::option::Option<Self> {
                ::core::iter::Iterator::position(&mut Self::_NAMES.iter(), |known| *known == name)
                    .map(|bit| Self(1 << bit))
            }

            /// Whether no flag is set.
            #[inline]
            pub const fn is_empty(self) -> bool {
                self.0 == 0
            }

            /// Whether every flag is set.
            #[inline]
            pub const fn is_all(self) -> bool {
                self.0 == Self::all().0
            }

            /// How many flags are set.
            #[inline]
            pub const fn len(self) -> usize {
                self.0.count_ones() as usize
            }

            /// Whether every flag of `other` is set.
            #[inline]
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// Whether some flag of `other` is set.
            #[inline]
            pub const fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }

            /// The flags of either set: `|` for constants.
            #[inline]
            #[must_use]
            pub const fn union(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }

            /// Sets the flags of `other`.
            #[inline]
            pub const fn insert(&mut self, other: Self) {
                self.0 |= other.0;
            }

            /// Clears the flags of `other`.
            #[inline]
            pub const fn remove(&mut self, other: Self) {
                self.0 &= !other.0;
            }

            /// Flips the flags of `other`.
            #[inline]
            pub const fn toggle(&mut self, other: Self) {
                self.0 ^= other.0;
            }

            /// Sets or clears the flags of `other`.
            #[inline]
            pub const fn set(&mut self, other: Self, value: bool) {
                if value { self.insert(other) } else { self.remove(other) }
            }

            /// Each flag that is set, in declared order.
            pub fn iter(self) -> $crate::FlagsIter<Self> {
                $crate::FlagsIter::new(self.0 as u128, |bit| Self(1 << bit))
            }

            /// The scheme's name for each flag that is set, in declared order.
            pub fn names(self) -> $crate::FlagsIter<&'static str> {
                $crate::FlagsIter::new(self.0 as u128, |bit| Self::_NAMES[bit as usize])
            }
        }

        $crate::flags_methods!(@operator $name, BitOr bitor, BitOrAssign bitor_assign, |);
        $crate::flags_methods!(@operator $name, BitAnd bitand, BitAndAssign bitand_assign, &);
        $crate::flags_methods!(@operator $name, BitXor bitxor, BitXorAssign bitxor_assign, ^);
        $crate::flags_methods!(@operator $name, Sub sub, SubAssign sub_assign, & !);

        impl ::core::ops::Not for $name {
            type Output = Self;

            #[inline]
            fn not(self) -> Self {
                Self::from_bits_truncate(!self.0)
            }
        }

        impl ::core::iter::IntoIterator for $name {
            type Item = Self;
            type IntoIter = $crate::FlagsIter<Self>;

            fn into_iter(self) -> $crate::FlagsIter<Self> {
                self.iter()
            }
        }

        impl ::core::iter::FromIterator<Self> for $name {
            fn from_iter<_I: ::core::iter::IntoIterator<Item = Self>>(sets: _I) -> Self {
                ::core::iter::Iterator::fold(sets.into_iter(), Self::empty(), Self::union)
            }
        }

        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                self.names().show(f)
            }
        }
    };
    (@operator $name:ident, $op:ident $method:ident, $assign:ident $in_place:ident, $($sign:tt)+) => {
        impl ::core::ops::$op for $name {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(self.0 $($sign)+ other.0)
            }
        }

        impl ::core::ops::$assign for $name {
            #[inline]
            fn $in_place(&mut self, other: Self) {
                *self = ::core::ops::$op::$method(*self, other);
            }
        }
    };
}

/// The members of a set of flags, or their names, in declared order.
#[derive(Clone, Debug)]
pub struct FlagsIter<T> {
    left: u128,
    item: fn(u32) -> T,
}

impl<T> FlagsIter<T> {
    /// Yields `item(position)` for each bit that is set.
    #[doc(hidden)]
    pub fn new(bits: u128, item: fn(u32) -> T) -> Self {
        FlagsIter { left: bits, item }
    }
}

impl FlagsIter<&str> {
    /// Writes the names as a scheme would: `[lamp, key]`.
    #[doc(hidden)]
    pub fn show(self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
        let bare = |name| core::fmt::from_fn(move |f| f.write_str(name));
        f.debug_list().entries(self.map(bare)).finish()
    }
}

impl<T> Iterator for FlagsIter<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let bit = self.left.trailing_zeros();
        self.left &= self.left.checked_sub(1)?;
        Some((self.item)(bit))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.left.count_ones() as usize;
        (len, Some(len))
    }
}

impl<T> ExactSizeIterator for FlagsIter<T> {}
