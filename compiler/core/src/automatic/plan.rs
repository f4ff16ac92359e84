//! How long passwords are, and which numbers each version owns.
//!
//! A password is a *body* of digits, a tag if there is a secret, and a check symbol. The body is a
//! number, and its top few digits are its *window*. Each version owns one interval of the window
//! at each of its lengths, so versions never share a password.

use std::ops::Range;

use num_bigint::BigUint;
use pws_runtime::schema::{Shared, Struct};

use super::room::Room;

/// The window has just enough digits to tell this many intervals apart.
const FINENESS: u32 = 1 << 16;

/// Lengths vary only where that can save this many symbols.
const WORTH_VARYING: u32 = 4;

/// What the first release freezes.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub seed: u32,
    /// The password's symbols, in the order of the digits that they stand for.
    pub symbols: Vec<String>,
    /// A guess is valid at most once in this many.
    pub odds: u64,
    /// How many passwords each state has.
    pub variants: u32,
    pub key: Shared<Struct>,
    pub secret: Option<SecretMark>,
}

/// What tells one secret from another without giving it away.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum SecretMark {
    Digest(u32),
    /// The secret is the key field at this position.
    Field(usize),
}

/// A version's place: the same interval of the window at every second body length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot {
    pub shortest: u32,
    pub longest: u32,
    pub base: u128,
    pub size: u128,
}

impl Slot {
    pub fn varies(&self) -> bool {
        self.shortest < self.longest
    }

    pub fn interval(&self) -> Range<u128> {
        self.base..self.base + self.size
    }

    fn has(&self, body: u32) -> bool {
        (self.shortest..=self.longest).contains(&body) && (body - self.shortest).is_multiple_of(2)
    }

    /// Whether one symbol more or less would turn a body of this length into one of the slot's.
    fn adjoins(&self, body: u32) -> bool {
        self.has(body + 1) || self.has(body - 1)
    }
}

impl Plan {
    pub fn radix(&self) -> u32 {
        self.symbols.len() as u32
    }

    pub fn power(&self, digits: u32) -> BigUint {
        BigUint::from(self.radix()).pow(digits)
    }

    /// How many digits of keyed hash follow the body.
    pub fn tag(&self) -> u32 {
        if self.secret.is_some() { (self.odds - 1).ilog(self.radix().into()) + 1 } else { 0 }
    }

    /// The number of symbols in a password with this body.
    pub fn length(&self, body: u32) -> u32 {
        body + self.tag() + 1
    }

    /// The most digits in the window.
    pub fn window(&self) -> u32 {
        first_from(1, |digits| self.capacity(digits) >= FINENESS.into())
    }

    /// How many passwords a guesser must choose among. The check symbol counts only against
    /// idle guesses: with a key, the guesser is taken to know the construction.
    fn guesses(&self, body: u32) -> BigUint {
        let is_keyed = self.secret.is_some() || !self.key.fields.is_empty();
        self.power(self.length(body) - u32::from(is_keyed))
    }

    /// How many bodies of a length may be valid.
    fn capacity(&self, body: u32) -> BigUint {
        match self.secret {
            Some(_) => self.power(body),
            None => self.power(body).min(self.guesses(body) / self.odds),
        }
    }

    /// How many bodies share one value of the window.
    fn unit(&self, body: u32) -> BigUint {
        self.power(body.saturating_sub(self.window()))
    }

    /// A body length at or below the shortest that holds `count` numbers.
    fn at_least(&self, count: &BigUint) -> u32 {
        (count.bits() as f64 / f64::from(self.radix()).log2()).max(2.0) as u32 - 1
    }

    /// The place for a new version.
    pub fn place(&self, state: &Struct, may_vary: bool, taken: &[Slot]) -> Slot {
        let varying = may_vary.then(|| self.place_varying(Room::of_fields(state, true), taken));
        varying.flatten().unwrap_or_else(|| self.place_fixed(&self.count(state), taken))
    }

    /// How many numbers a version of one length needs.
    fn count(&self, state: &Struct) -> BigUint {
        Room::of_fields(state, false).most * self.variants
    }

    fn place_fixed(&self, count: &BigUint, taken: &[Slot]) -> Slot {
        let base = |body| {
            let sharing = taken.iter().filter(|slot| slot.has(body));
            sharing.map(|slot| slot.interval().end).max().unwrap_or(0)
        };
        let body = first_from(self.at_least(count), |body| {
            !taken.iter().any(|slot| slot.adjoins(body))
                && self.unit(body) * base(body) + count <= self.capacity(body)
        });
        let size = small(&((count - 1u32) / self.unit(body))) + 1;
        Slot { shortest: body, longest: body, base: base(body), size }
    }

    /// The k-th version whose length varies takes 1/(k + 1) of what the others left of the
    /// window, so that there is always some left for the next.
    fn place_varying(&self, room: Room, taken: &[Slot]) -> Option<Slot> {
        let earlier = taken.iter().filter(|slot| slot.varies());
        let base = earlier.clone().map(|slot| slot.interval().end).max().unwrap_or(0);
        let window = self.window();
        let size = (small(&self.capacity(window)) - base) / (earlier.count() as u128 + 2);
        if size == 0 || room.most < &room.least * self.power(WORTH_VARYING) {
            return None;
        }
        let is_free = |body| {
            let overlaps = |slot: &Slot| slot.base < base + size && base < slot.interval().end;
            !taken.iter().any(|slot| slot.adjoins(body) || slot.has(body) && overlaps(slot))
        };
        let first_holding = |count: BigUint, usable: &dyn Fn(u32) -> bool| {
            let count = count * self.variants;
            let from = self.at_least(&count).max(window);
            first_from(from, |body| usable(body) && self.unit(body) * size >= count)
        };
        let longest = first_holding(room.most, &is_free);
        let floor = first_holding(room.least, &|_| true);
        let shorter = (floor..=longest).rev().step_by(2).take_while(|&body| is_free(body));
        Some(Slot { shortest: shorter.last()?, longest, base, size }).filter(Slot::varies)
    }

    /// The best odds that a guess has at any length, as one in so many.
    pub fn true_odds(&self, versions: &[(Slot, &Struct)]) -> u64 {
        let odds_at = |body| {
            let valid = versions.iter().filter(|(slot, _)| slot.has(body)).map(|(slot, state)| {
                if slot.varies() { self.unit(body) * slot.size } else { self.count(state) }
            });
            // Whoever knows the construction can write a valid body, but not its tag.
            let valid = if self.secret.is_some() { self.power(body) } else { valid.sum() };
            u64::try_from(self.guesses(body) / valid).unwrap_or(u64::MAX)
        };
        versions.iter().map(|(slot, _)| odds_at(slot.shortest)).min().unwrap_or(self.odds)
    }
}

fn first_from(start: u32, holds: impl Fn(u32) -> bool) -> u32 {
    (start..u32::MAX).find(|&digits| holds(digits)).expect("capacity grows with length")
}

fn small(number: &BigUint) -> u128 {
    number.try_into().expect("the limits on odds and alphabets keep a window within 128 bits")
}
