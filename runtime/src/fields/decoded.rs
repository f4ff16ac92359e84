//! Everything that decoding finds.

use core::fmt;

/// A decoded password in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decoded<State, Salt> {
    /// What the game saved.
    pub state: State,
    /// The free choices that the password was made with.
    pub salt: Salt,
    /// The scheme's `warn` rules that the state breaks.
    pub warnings: Warnings,
    /// Whether this is a password that the game takes but never prints. Encoding the state and
    /// salt gives the one that it would print.
    pub alias: bool,
}

/// The `warn` rules that a state breaks: the game takes it, but play cannot reach it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Warnings {
    bits: u32,
    messages: &'static [&'static str],
}

impl Warnings {
    /// Those of a scheme's messages whose bits are set.
    #[doc(hidden)]
    #[inline]
    pub const fn new(bits: u32, messages: &'static [&'static str]) -> Self {
        Warnings { bits, messages }
    }

    /// Whether the state breaks no rule.
    pub const fn is_empty(self) -> bool {
        self.bits == 0
    }

    /// Bit `i` is set when the state breaks the scheme's `warn` number `i`, counted from 0.
    pub const fn bits(self) -> u32 {
        self.bits
    }

    /// The message of each broken rule.
    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        let numbered = self.messages.iter().zip(0..u32::BITS);
        numbered.filter(move |(_, bit)| self.bits >> bit & 1 != 0).map(|(message, _)| *message)
    }
}

impl fmt::Debug for Warnings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
