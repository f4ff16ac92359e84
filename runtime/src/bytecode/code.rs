//! The stored instruction set: a stack machine on 64-bit words, with nested blocks.

use alloc::vec::Vec;

use super::LoadError;
use super::wire::{Input, Stored, stored_enum, stored_struct};

/// The site at which a reader hands over to the general one.
pub const GIVE_UP: u32 = u32::MAX;

/// A function from its inputs to its outputs or a failure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Routine {
    /// All memory. It keeps its contents from one call to the next.
    pub variables: Vec<Variable>,
    /// What is filled in first.
    pub inputs: Vec<Port>,
    /// What is read after a success.
    pub outputs: Vec<Port>,
    /// The code.
    pub code: Vec<Instruction>,
}

/// An array of numbers; a scalar has one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    /// The width of a cell, from 0 to 64.
    pub bits: u8,
    /// The number of cells.
    pub len: u32,
}

/// An input or output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// What it is for.
    pub role: Role,
    /// A variable for each word, the least significant first.
    pub variables: Vec<u32>,
}

/// What an input or output is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A leaf of the state.
    State(u32),
    /// A leaf of the salt.
    Salt(u32),
    /// A leaf of the key.
    Key(u32),
    /// The symbol numbers, or a save block's bytes.
    Symbols,
    /// How many symbols there are.
    Length,
    /// Bit `i` is set when warning `i` applies.
    Warnings,
    /// One when decoding used an `accept` or an `also`.
    Alias,
    /// One when a `prefer` does not hold.
    Shunned,
    /// One when the caller chose the salt field at this position.
    Given(u32),
    /// One when the salt is to be drawn from the seed.
    Seeded,
    /// A 32-bit seed.
    Seed,
    /// How many salts were tried before this one.
    Attempt,
    /// UTF-8: as an input a byte a cell, and as an output eight, the first lowest.
    Text,
    /// How many bytes of text there are.
    TextLength,
}

/// One step of a routine.
///
/// A statement is some instructions that push operands, and then one that takes all that are on
/// the stack. The compiler sees to it that indexes are in range, stored values fit their
/// variables, conditions are 0 or 1, shift counts are below 64 and divisors are not zero. A
/// routine that breaks one of these rules computes wrong numbers, but does no other harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    /// Pushes a number.
    Push(u64),
    /// Pushes the first cell of a variable.
    Get(u32),
    /// Replaces an index by that cell of a variable.
    Load(u32),
    /// Replaces an index by that entry of a table.
    Lookup(u32),
    /// Replaces a number by how many of its bits are set.
    Count,
    /// Replaces a number by one if an odd number of its bits are set, or else by zero.
    Parity,
    /// Replaces two numbers by the result of an operation.
    Binary(Binary),
    /// Replaces a condition and two numbers by the first if it is one, or else by the second.
    Select,
    /// Takes a value, and puts it in the first cell of a variable.
    Set(u32),
    /// Takes an index and a value, and puts the value in that cell of a variable.
    Store(u32),
    /// Takes a condition, and if it is zero goes on after the matching `Else` or `End`.
    If,
    /// Starts the second block of an `If`.
    Else,
    /// Takes a count, and runs the code up to the matching `End` that many times, with the first
    /// operand, a variable, counting from 0. The second operand is the most rounds.
    For(u32, u32),
    /// Closes an `If` or a `For`.
    End,
    /// Takes a condition, and if it is one goes on after the next `Fail`.
    Unless,
    /// Takes a detail, and stops at a site. It is the statement after an `Unless`.
    Fail(u32),
}

/// Operations on two numbers. Arithmetic wraps, and comparisons give zero or one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binary {
    /// Sum.
    Add,
    /// Difference.
    Sub,
    /// Product.
    Mul,
    /// Quotient.
    Div,
    /// Remainder.
    Rem,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Left shift.
    Shl,
    /// Right shift.
    Shr,
    /// Equal.
    Eq,
    /// Not equal.
    Ne,
    /// Less.
    Lt,
    /// Less or equal.
    Le,
}

stored_struct! {
    Routine { variables, inputs, outputs, code }
    Variable { bits, len }
    Port { role, variables }
}

stored_enum!(
    Role, "a port has no known role",
    0 State(leaf), 1 Salt(leaf), 2 Key(leaf), 3 Symbols, 4 Length, 5 Warnings, 6 Alias, 7 Shunned,
    8 Given(field), 9 Seeded, 10 Seed, 11 Attempt, 12 Text, 13 TextLength
);

stored_enum!(
    Instruction, "there is an unknown instruction",
    0 Push(number), 1 Get(variable), 2 Load(variable), 3 Lookup(table), 4 Count, 5 Parity,
    6 Binary(operation), 7 Select, 8 Set(variable), 9 Store(variable), 10 If, 11 Else,
    12 For(counter, limit), 13 End, 14 Unless, 15 Fail(site)
);

stored_enum!(
    Binary, "there is an unknown operation",
    0 Add, 1 Sub, 2 Mul, 3 Div, 4 Rem, 5 And, 6 Or, 7 Xor, 8 Shl, 9 Shr, 10 Eq, 11 Ne, 12 Lt, 13 Le
);

impl Instruction {
    /// How many numbers it takes from the stack.
    pub fn operands(self) -> usize {
        match self {
            Self::Push(_) | Self::Get(_) | Self::Else | Self::End => 0,
            Self::Binary(_) | Self::Store(_) => 2,
            Self::Select => 3,
            _ => 1,
        }
    }

    /// Whether it ends a statement. Every other instruction pushes one number.
    pub fn is_statement(self) -> bool {
        use Instruction::*;
        matches!(self, Set(_) | Store(_) | If | Else | For(..) | End | Unless | Fail(_))
    }
}

impl Binary {
    /// The operation's meaning.
    #[inline(always)]
    pub fn apply(self, a: u64, b: u64) -> u64 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Div => a.checked_div(b).unwrap_or(0),
            Self::Rem => a.checked_rem(b).unwrap_or(0),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.wrapping_shl(b as u32),
            Self::Shr => a.wrapping_shr(b as u32),
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::Lt => (a < b).into(),
            Self::Le => (a <= b).into(),
        }
    }
}
