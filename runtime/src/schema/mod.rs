//! Descriptions of a scheme's data, and how programs hold it.
//!
//! Programs know only numbers. A value is held as its [`Leaf`]s, each an array of numbers:
//!
//! | Type | Leaves, in order |
//! | --- | --- |
//! | bool, integer, flags, symbol | the number |
//! | enum | the code, then the leaves of every variant's fields |
//! | struct | the leaves of each field |
//! | array | the leaves of the element |
//! | list, text | the length, then the leaves of the element |
//! | optional | 1 if present, then the leaves of the content |
//!
//! Element `i` of a sequence with room for `n`, itself at index `k`, is at index `k * n + i`.
//! Cells past a list's length, in an absent optional or in another variant are dead: they may
//! hold any number up to their leaf's maximum, and mean nothing.

mod types;
mod value;

pub use types::{Alphabet, Enum, Field, Flags, Int, Leaf, Shared, Struct, Type, Variant};
pub use value::{Cells, Value};

/// The number of bits needed to write `max`.
pub const fn bit_length(max: u128) -> u32 {
    u128::BITS - max.leading_zeros()
}

/// The number whose low `bits` bits are set.
pub const fn mask(bits: u32) -> u128 {
    if bits >= u128::BITS { u128::MAX } else { (1 << bits) - 1 }
}
