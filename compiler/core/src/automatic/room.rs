//! How large a number `radix` makes of a value.

use num_bigint::BigUint;
use pws_runtime::schema::{Shared, Struct, Type};

use crate::front::digit_count;

/// The largest state. Packing takes time that grows with the square of its bits.
pub(super) const MOST_BITS: u32 = 16_384;
pub(super) const MOST_CELLS: u64 = 1 << 16;

/// The factors by which a part enlarges a number.
pub(super) struct Room {
    /// With the shortest contents.
    pub least: BigUint,
    /// With the longest.
    pub most: BigUint,
}

impl Room {
    /// The room of a record. With `counted`, lists in it and in its structs are `counted` parts.
    pub fn of_fields(record: &Struct, counted: bool) -> Room {
        let rooms = record.fields.iter().map(|field| Room::of(&field.ty, counted));
        rooms.fold(Room::exactly(1u32), |all, room| Room {
            least: all.least * room.least,
            most: all.most * room.most,
        })
    }

    pub fn of(ty: &Type, counted: bool) -> Room {
        let is_split = counted && matches!(ty, Type::List { .. } | Type::Struct(_));
        if let Some(count) = digit_count(ty).filter(|_| !is_split) {
            return Room::exactly(count);
        }
        let sequence = |element, min: u32, max: u32| {
            let (each, lengths) = (Room::of(element, false), max - min + 1);
            Room { least: each.least.pow(min) * lengths, most: each.most.pow(max) * lengths }
        };
        match ty {
            Type::Struct(record) => Room::of_fields(record, counted),
            Type::Array(element, len) => sequence(element, *len, *len),
            Type::List { element, min, max, .. } => sequence(element, *min, *max),
            Type::Optional(content) => {
                Room::either(vec![Room::exactly(1u32), Room::of(content, false)])
            }
            Type::Enum(choice) => Room::either(
                choice.variants.iter().map(|v| Room::of_fields(&v.payload, false)).collect(),
            ),
            _ => Room::exactly(BigUint::from(ty.bounds().1 - ty.bounds().0) + 1u32),
        }
    }

    pub fn varies(&self) -> bool {
        self.least < self.most
    }

    fn exactly(count: impl Into<BigUint>) -> Room {
        let most = count.into();
        Room { least: most.clone(), most }
    }

    /// A tag, and above it one of the contents.
    fn either(contents: Vec<Room>) -> Room {
        let tagged = |room: Option<&BigUint>| room.cloned().unwrap_or_default() * contents.len();
        Room {
            least: tagged(contents.iter().map(|room| &room.least).min()),
            most: tagged(contents.iter().map(|room| &room.most).max()),
        }
    }
}

/// Whether a record is small enough to be packed.
pub(super) fn is_within_limits(record: &Shared<Struct>) -> bool {
    let ty = Type::Struct(record.clone());
    cells(&ty) <= MOST_CELLS && bits(&ty) <= MOST_BITS.into()
}

/// An upper bound on the numbers that a value is made of.
pub(super) fn cells(ty: &Type) -> u64 {
    let inner = ty.elements().map_or(0, |(_, room)| room.into());
    ty.leaves().iter().map(|leaf| u64::from(leaf.len)).sum::<u64>().max(inner)
}

/// Roughly the bits of a type's room, found without computing that.
pub(super) fn bits(ty: &Type) -> f64 {
    let fields = |record: &Struct| record.fields.iter().map(|field| bits(&field.ty)).sum::<f64>();
    let (low, high) = ty.bounds();
    let own = ((high - low) as f64 + 1.0).log2();
    own + match ty {
        Type::Struct(record) => fields(record),
        Type::Enum(choice) => {
            choice.variants.iter().map(|v| fields(&v.payload)).fold(0.0, f64::max)
        }
        Type::Array(element, max) | Type::List { element, max, .. } => {
            bits(element) * f64::from(*max)
        }
        Type::Optional(content) => bits(content),
        _ => 0.0,
    }
}
