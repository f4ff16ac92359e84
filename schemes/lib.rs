//! The schemes that ship with `pwsc`.
