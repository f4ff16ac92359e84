//! The reasons for which a program stops.

/// What kind of check failed. A failure is a site and one 32-bit detail, which takes the place
/// of `{}` in the site's message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SiteKind {
    /// The password has the wrong number of symbols. The detail is that number.
    Length,
    /// A symbol cannot stand where it does. The detail is its position, counted from 1.
    Symbol,
    /// A checksum, constant or padding in the password is wrong.
    Check,
    /// A value is outside its type.
    Range,
    /// A `require`, `drop`, `pad`, `pick`, `else` or capacity refuses the state or the salt.
    Refused,
    /// The password is a `special`, which holds no state. The message is its name.
    Special,
    /// The scheme is at fault: something that the checker could not prove turned out false.
    Fault,
}
