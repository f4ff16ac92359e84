//! How each kind of data is laid out in a file's body.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use super::{LoadError, ensure};
use crate::SiteKind;
use crate::schema::Value;

/// How deeply types and values may nest.
pub(super) const MAX_DEPTH: u32 = 128;

/// The bytes that are still to be read.
pub(super) struct Input<'a> {
    rest: &'a [u8],
    /// How many boxes and lists enclose what is being read.
    depth: u32,
}

impl<'a> Input<'a> {
    pub fn new(rest: &'a [u8]) -> Self {
        Input { rest, depth: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline]
    fn bytes(&mut self, count: usize) -> Result<&'a [u8], LoadError> {
        self.rest.split_off(..count).ok_or(LoadError::Invalid("a part runs past the end"))
    }

    fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, LoadError>,
    ) -> Result<T, LoadError> {
        ensure(self.depth < 2 * MAX_DEPTH, "a value is nested too deeply")?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}

/// Something that can be in a file. Each takes at least one byte, which bounds what a list can
/// make the reader allocate.
pub(super) trait Stored: Sized {
    fn put(&self, out: &mut Vec<u8>);
    fn take(input: &mut Input) -> Result<Self, LoadError>;
}

/// Stores structs as their fields, in the order given.
macro_rules! stored_struct {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Stored for $name {
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)*
            }

            fn take(input: &mut Input) -> Result<Self, LoadError> {
                Ok($name { $($field: Stored::take(input)?),* })
            }
        }
    )*};
}

/// Stores an enum as the byte given for its variant, and then the variant's fields.
macro_rules! stored_enum {
    ($name:ident, $unknown:literal, $($tag:literal $variant:ident $(($($field:ident),*))?),*) => {
        impl Stored for $name {
            fn put(&self, out: &mut Vec<u8>) {
                match self {$(
                    $name::$variant $(($($field),*))? => {
                        out.push($tag);
                        $($($field.put(out);)*)?
                    }
                )*}
            }

            fn take(input: &mut Input) -> Result<Self, LoadError> {
                match u8::take(input)? {
                    $($tag => {
                        $($(let $field = Stored::take(input)?;)*)?
                        Ok($name::$variant $(($($field),*))?)
                    })*
                    _ => Err(LoadError::Invalid($unknown)),
                }
            }
        }
    };
}

pub(super) use {stored_enum, stored_struct};

stored_enum!(
    SiteKind, "a check is of no known kind",
    0 Length, 1 Symbol, 2 Check, 3 Range, 4 Refused, 5 Special, 6 Fault
);

stored_enum!(
    Value, "a value is of no known kind",
    0 Number(number), 1 Variant(code, fields), 2 Items(items), 3 Optional(content)
);

impl Stored for u8 {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(*self);
    }

    #[inline]
    fn take(input: &mut Input) -> Result<u8, LoadError> {
        Ok(input.bytes(1)?[0])
    }
}

/// Stores numbers as unsigned LEB128.
macro_rules! stored_numbers {
    ($($number:ty),*) => {$(
        impl Stored for $number {
            fn put(&self, out: &mut Vec<u8>) {
                let mut rest = *self;
                while rest >= 0x80 {
                    out.push(rest as u8 | 0x80);
                    rest >>= 7;
                }
                out.push(rest as u8);
            }

            fn take(input: &mut Input) -> Result<Self, LoadError> {
                let mut number = 0;
                for shift in (0..Self::BITS).step_by(7) {
                    let byte = u8::take(input)?;
                    let part = Self::from(byte & 0x7F);
                    number |= part << shift;
                    if byte < 0x80 && part.leading_zeros() >= shift {
                        return Ok(number);
                    }
                    if byte < 0x80 {
                        break;
                    }
                }
                Err(LoadError::Invalid("a number is too large"))
            }
        }
    )*};
}

stored_numbers!(u16, u32, u64, u128);

impl Stored for bool {
    fn put(&self, out: &mut Vec<u8>) {
        out.push((*self).into());
    }

    fn take(input: &mut Input) -> Result<bool, LoadError> {
        u8::take(input)?.try_into().map_err(|_| LoadError::Invalid("a flag is neither 0 nor 1"))
    }
}

impl Stored for String {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u32).put(out);
        out.extend(self.bytes());
    }

    fn take(input: &mut Input) -> Result<String, LoadError> {
        let len = u32::take(input)?;
        let text = str::from_utf8(input.bytes(len as usize)?);
        text.map(String::from).map_err(|_| LoadError::Invalid("a string is not UTF-8"))
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u32).put(out);
        self.iter().for_each(|item| item.put(out));
    }

    fn take(input: &mut Input) -> Result<Self, LoadError> {
        // The count is not trusted to reserve room.
        let (count, mut items) = (u32::take(input)?, Vec::new());
        input.nested(|input| {
            for _ in 0..count {
                items.push(T::take(input)?);
            }
            items.shrink_to_fit();
            Ok(items)
        })
    }
}

impl<T: Stored> Stored for Box<T> {
    fn put(&self, out: &mut Vec<u8>) {
        T::put(self, out);
    }

    fn take(input: &mut Input) -> Result<Self, LoadError> {
        input.nested(T::take).map(Box::new)
    }
}

impl<T: Stored> Stored for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        self.iter().for_each(|content| content.put(out));
    }

    fn take(input: &mut Input) -> Result<Self, LoadError> {
        bool::take(input)?.then(|| T::take(input)).transpose()
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
        self.1.put(out);
    }

    fn take(input: &mut Input) -> Result<Self, LoadError> {
        Ok((A::take(input)?, B::take(input)?))
    }
}
