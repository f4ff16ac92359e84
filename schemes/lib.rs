//! The schemes that ship with `pwsc`.

/// Each scheme's name and source, in order of name.
pub const ALL: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/all.rs"));

/// The source of the scheme with this name.
pub fn get(name: &str) -> Option<&'static str> {
    ALL.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}
