//! The operations that are run.
//!
//! Choosing the next operation costs more than most operations do. So each is a list of rows of
//! one kind, and each row shifts and masks its operands and its result for free.

use alloc::vec::Vec;

use super::columns::Plan;

/// Some bits of a cell: the cell, rotated right and then masked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    pub cell: u32,
    pub turn: u32,
    pub mask: u64,
}

/// The cell that always holds zero.
pub const ZERO: Bits = Bits::whole(0);

impl Bits {
    pub const fn whole(cell: u32) -> Bits {
        Bits { cell, turn: 0, mask: u64::MAX }
    }

    pub fn is_whole(self) -> bool {
        self == Bits::whole(self.cell)
    }

    /// Rotates and masks a number.
    #[inline(always)]
    pub fn of(self, number: u64) -> u64 {
        number.rotate_right(self.turn) & self.mask
    }

    /// The same, rotated and masked once more.
    pub fn then(self, turn: u32, mask: u64) -> Bits {
        Bits { turn: (self.turn + turn) % 64, mask: self.mask.rotate_right(turn) & mask, ..self }
    }
}

/// What each row of an operation does. Unless it says otherwise, a row computes a number, and
/// puts it in the cell of `out`, rotated and masked as `out` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `a`, with `out` a whole cell.
    Move,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Lt,
    Le,
    Count,
    Parity,
    /// `a * c + b`
    MulAdd,
    /// The high word of `a * c`: a quotient, by way of a reciprocal.
    Quotient,
    /// `a` less `d` times that quotient.
    Remainder,
    /// One if [`Row::holds`].
    Test,
    /// `a` if cell `c` has one of the bits of `d`, or else `b`.
    Select,
    /// Table entry `a + c`.
    Lookup,
    /// That entry, combined with `b`.
    XorLookup,
    AddLookup,
    /// That entry, combined with entry `b + d`.
    XorTwoLookups,
    /// Cell `a + c`.
    Load,
    /// Puts `b` in the cell that is `a + c` past that of `out`, if that is less than `d` past it.
    Store,
    /// `a`, combined with the bits of terms `c..d`.
    XorFields,
    OrFields,
    /// Likewise, with each term multiplied by its factor.
    AddFields,
    /// Likewise, with each term looked up in its table.
    XorLookups,
    OrLookups,
    AddLookups,
    /// `a` if all of terms `c..d` pass their tests, or else `b`.
    ChooseByOne,
    ChooseByTwo,
    ChooseByMany,
    /// Copies `d` cells from cell `c` to the cell of `out`.
    Copy,
    /// Goes to exit `out.cell` unless [`Row::holds`].
    Check,
    /// Goes to exit `out.cell` if all of terms `c..d` pass their tests.
    RefuseByTwo,
    RefuseByMany,
    /// Goes to operation `out.cell` unless [`Row::holds`].
    Branch,
    /// Goes to operation `out.cell`.
    Jump,
    /// Starts a loop of `a` rounds, or `d` if that is less, and goes to its [`Kind::Next`] at
    /// `out.cell`. Cell `c` counts the rounds that have begun, and the next holds their number.
    /// The loop is first run by columns if there is a plan at position `b.cell`.
    Enter,
    /// If the loop at cell `c` has another round, puts its number in the cell of `a` and goes to
    /// operation `out.cell`.
    Next,
}

impl Kind {
    /// Whether a row combines `a` with terms.
    pub fn gathers(self) -> bool {
        use Kind::*;
        matches!(self, XorFields | OrFields | AddFields | XorLookups | OrLookups | AddLookups)
    }

    /// Whether a row's `c..d` is a range of terms.
    pub fn has_terms(self) -> bool {
        use Kind::*;
        self.gathers()
            || matches!(self, ChooseByOne | ChooseByTwo | ChooseByMany | RefuseByTwo | RefuseByMany)
    }

    /// Whether it is a sum or a bitwise operation, and so takes operands in any order.
    pub fn commutes(self) -> bool {
        matches!(self, Kind::Add | Kind::And | Kind::Or | Kind::Xor)
    }

    /// Whether a row with nothing but `a` and `out` is a move.
    pub fn can_move(self) -> bool {
        self.gathers() || matches!(self, Kind::Add | Kind::Sub | Kind::Or | Kind::Xor)
    }
}

/// Operands, whose meaning a [`Kind`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub out: Bits,
    pub a: Bits,
    pub b: Bits,
    pub c: u64,
    pub d: u64,
}

impl Row {
    pub const EMPTY: Row = Row { out: ZERO, a: ZERO, b: ZERO, c: 0, d: 0 };

    /// The one form that every comparison takes.
    #[inline(always)]
    pub fn holds(&self, a: u64, b: u64) -> bool {
        a.wrapping_sub(b).wrapping_add(self.c) <= self.d
    }
}

/// One of many things that a row combines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub bits: Bits,
    /// A field's factor, where a look-up's table starts, or what a test adds to the bits.
    pub with: u64,
    /// The greatest sum that passes a test.
    pub span: u64,
}

impl Term {
    pub fn new(bits: Bits, with: u64) -> Term {
        Term { bits, with, span: 0 }
    }
}

/// Rows of one kind, run in order.
#[derive(Clone, Debug)]
pub struct Op {
    pub kind: Kind,
    /// Whether any result is rotated, or any operand is not a whole cell.
    pub shaped: bool,
    pub rows: Vec<Row>,
}

/// Where a failed check leads.
#[derive(Clone, Debug)]
pub struct Exit {
    pub site: u32,
    /// Works out the detail.
    pub ops: Vec<Op>,
    pub detail: Bits,
}

/// A routine that is ready to run.
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    pub(super) ops: Vec<Op>,
    pub(super) terms: Vec<Term>,
    pub(super) exits: Vec<Exit>,
    pub(super) plans: Vec<Plan>,
}

/// Why a routine stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    pub site: u32,
    pub detail: u32,
}
