//! What can be said of an automatic scheme's passwords.

use std::fmt;

use super::lock::Lock;
use super::plan::SecretMark;

/// The facts of an automatic scheme. It displays as its odds and its guarantee against typos:
/// one wrong, missing or extra symbol, or one swap of neighbours.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    /// The number of the newest release, or `None` before the first.
    pub version: Option<usize>,
    /// The least and greatest number of symbols in a password that is written now.
    pub length: (u32, u32),
    /// A guess is valid at most once in this many, counting the passwords of all versions.
    pub odds: u64,
    /// What else a password depends on.
    pub protection: Protection,
}

/// What a password is bound to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    /// Nothing: whoever has the scheme can write any password.
    None,
    /// The key's fields.
    Key,
    /// A secret that the game supplies in a key field.
    SuppliedSecret,
    /// A secret in the scheme, and so in everything that is compiled from it.
    EmbeddedSecret,
}

impl Summary {
    pub(super) fn new(lock: &Lock, is_released: bool) -> Summary {
        let versions: Vec<_> =
            lock.owners().map(|(_, version)| (version.slot, &*version.state)).collect();
        Summary {
            version: is_released.then_some(lock.versions.len()),
            length: versions.last().map_or((0, 0), |newest| lock.lengths(newest.0)),
            odds: lock.plan.true_odds(&versions),
            protection: match lock.plan.secret {
                Some(SecretMark::Digest(_)) => Protection::EmbeddedSecret,
                Some(SecretMark::Field(_)) => Protection::SuppliedSecret,
                None if lock.plan.key.fields.is_empty() => Protection::None,
                None => Protection::Key,
            },
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let guess = match self.protection {
            Protection::None | Protection::Key => "guess",
            Protection::SuppliedSecret | Protection::EmbeddedSecret => "forgery",
        };
        write!(f, "at most 1 {guess} in {} works, and any single typo is caught", self.odds)
    }
}
