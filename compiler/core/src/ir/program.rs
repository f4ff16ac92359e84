//! Programs, their variables and their statements.

use super::Expr;

/// A position in [`Program::vars`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VarId(pub u32);

/// A position in [`Scheme::sites`](crate::Scheme::sites).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SiteId(pub u32);

/// A position in [`Scheme::marks`](crate::Scheme::marks).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MarkId(pub u32);

/// An array of numbers; a scalar has one cell. Until it is written, a cell holds any number
/// that fits it, and no live output may depend on which.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Var {
    /// For listings only: not unique, and not always an identifier.
    pub name: String,
    /// The width of a cell, from 0 to 128. A store keeps this many low bits.
    pub bits: u32,
    /// The number of cells.
    pub len: u32,
}

/// Statements, run in order.
pub type Block = Vec<Stmt>;

/// One step of a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stmt {
    /// Stores a value in a cell. An index past the end stores nothing.
    Set {
        /// The variable.
        var: VarId,
        /// The cell.
        index: Expr,
        /// The value, of which the variable's width is kept.
        value: Expr,
    },
    /// Runs one of two blocks.
    If {
        /// Zero or one.
        condition: Expr,
        /// Run for one.
        then: Block,
        /// Run for zero.
        otherwise: Block,
    },
    /// Runs the body with `counter` at 0, 1 and so on, `min(count, limit)` times.
    For {
        /// A scalar that the body does not write, and that means nothing after the loop.
        counter: VarId,
        /// Evaluated once, before the first round.
        count: Expr,
        /// The most rounds.
        limit: u32,
        /// One round.
        body: Block,
    },
    /// Stops the program with a [`Failure`](super::Failure) unless the condition holds.
    /// The outputs then mean nothing.
    Check {
        /// Zero or one.
        condition: Expr,
        /// What failed.
        site: SiteId,
        /// The failure's detail, of which 32 bits are kept.
        detail: Expr,
    },
    /// Does nothing. It follows the code of a source statement, for explanations.
    Mark(MarkId),
}

/// What an input or output is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    /// A leaf of the state, by its position in [`Type::leaves`](pws_runtime::schema::Type::leaves).
    State(usize),
    /// A leaf of the salt.
    Salt(usize),
    /// A leaf of the key.
    Key(usize),
    /// The password's symbol numbers, or a save block's bytes, with room for the longest.
    Symbols,
    /// How many symbols there are. A scheme of one length has no such port.
    Length,
    /// Bit `i` is set when warning `i` applies. A scheme without `warn` has no such port.
    Warnings,
    /// One when decoding used an `accept` or an `also`. Absent if it cannot.
    Alias,
    /// One when a `prefer` does not hold for this salt. Absent if there is none.
    Shunned,
    /// One when the caller chose the salt field at this position, which is then kept.
    Given(usize),
    /// One when the salt is to be drawn from the seed; zero for the lowest.
    Seeded,
    /// A 32-bit seed. Hosts fold a 64-bit one by XORing its halves.
    Seed,
    /// How many salts were tried before this one.
    Attempt,
    /// The password's UTF-8, in the fast paths of a [`Codec`](crate::codec::Codec).
    Text,
    /// How many bytes of it there are.
    TextLength,
}

/// An input or output. A program may overwrite its inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// What it is for.
    pub role: Role,
    /// One variable; after lowering, one for each machine word, least significant first.
    pub vars: Vec<VarId>,
    /// No cell of an input exceeds this, which the host sees to. The host also sees to it that
    /// live cells are of their type, and that each symbol is in its position's alphabet.
    pub max: u128,
}

/// A function from its inputs to its outputs or a failure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    /// All memory.
    pub vars: Vec<Var>,
    /// What the host fills in first.
    pub inputs: Vec<Port>,
    /// What the host reads after a success.
    pub outputs: Vec<Port>,
    /// The code.
    pub body: Block,
}

impl Program {
    /// The description of a variable.
    pub fn var(&self, var: VarId) -> &Var {
        &self.vars[var.0 as usize]
    }

    /// The input with this role.
    pub fn input(&self, role: Role) -> Option<&Port> {
        self.inputs.iter().find(|port| port.role == role)
    }

    /// The output with this role.
    pub fn output(&self, role: Role) -> Option<&Port> {
        self.outputs.iter().find(|port| port.role == role)
    }
}

impl Stmt {
    /// The variable that the statement itself writes: the one it sets, or its loop counter.
    pub fn written(&self) -> Option<VarId> {
        match self {
            Stmt::Set { var, .. } | Stmt::For { counter: var, .. } => Some(*var),
            _ => None,
        }
    }

    /// The statement's own expressions, without those of nested blocks.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let exprs = match self {
            Stmt::Set { index, value, .. } => [Some(index), Some(value)],
            Stmt::If { condition, .. } => [Some(condition), None],
            Stmt::For { count, .. } => [Some(count), None],
            Stmt::Check { condition, detail, .. } => [Some(condition), Some(detail)],
            Stmt::Mark(_) => [None, None],
        };
        exprs.into_iter().flatten()
    }
}

/// Visits every statement, outer ones before those inside them.
pub fn walk<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        match stmt {
            Stmt::If { then, otherwise, .. } => {
                walk(then, visit);
                walk(otherwise, visit);
            }
            Stmt::For { body, .. } => walk(body, visit),
            _ => {}
        }
    }
}
