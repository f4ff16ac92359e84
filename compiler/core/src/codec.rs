//! The optimised, lowered programs that every back end prints.
//!
//! # What a back end may assume
//!
//! These hold for every [`Goal`], whenever the inputs are as [`Port::max`](crate::ir::Port::max)
//! says. So each operation can be printed as the target's own, with no guard around it.
//!
//! - **Words.** No variable, constant or table entry is wider than the word. `Add`, `Sub`, `Mul`
//!   and `Shl` may overflow, and must wrap at the word or at any greater width: wherever the
//!   higher bits would matter, the program has masked them off. [`Expr::max`] is still a bound,
//!   but may exceed the word.
//! - **Stores.** A value that was computed with wrapping at the word fits its variable, and a
//!   detail fits 32 bits. No store needs a mask.
//! - **Guards.** Every index of a load, store or look-up is in range, every shift count is below
//!   the word size, and no divisor is zero. This is so in both arms of a `Select`, which may be
//!   eager or lazy. A check's detail may only be evaluated once the check has failed.
//! - **Loops.** `count` never exceeds `limit`. The counter's width holds `limit - 1`, but perhaps
//!   not `limit`. The body may write what `count` reads, so evaluate it once.
//! - **Operations.** `Count` and `Parity` remain. `Reverse` and `Mark` do not.
//! - **Ports.** They have the roles and order of the scheme's own program, and their variables
//!   the same lengths and widths (which may be zero), cut into words. No variable is in two
//!   ports. An input may be unused, or overwritten (see [`writes`]). Dead cells of an output, such
//!   as a list's past its length, may be left unwritten.
//! - **Memory** need not be cleared, as long as each cell holds a number that fits its width.
//!   A variable of one cell is always indexed by the constant zero.
//! - **Tables** that are equal are meant to be printed once for the whole codec.
//!
//! An `If` whose block holds only checks and their working is the rare path of several checks
//! that were merged into one test.
//!
//! [`Expr::max`]: crate::ir::Expr::max

use std::collections::HashSet;

use crate::Scheme;
use crate::ir::{Expr, Node, Program, SiteId, Stmt, Table, VarId, walk};
use crate::opt::graph::bytes_for;
use crate::opt::{TABLE_BUDGET, optimise_within, text};

/// What to optimise for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    /// Time, with at most 48 KB of tables.
    Speed,
    /// Bytes of code, tables and memory.
    Size,
    /// Nothing: the programs are only lowered.
    None,
}

/// The machine that the programs are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The bits in a word: 32 or 64.
    pub word: u32,
    /// What to optimise for.
    pub goal: Goal,
}

/// The site at which a [`Reader`] gives up. It is not in [`Scheme::sites`].
pub const GIVE_UP: SiteId = SiteId(u32::MAX);

/// A scheme's programs, ready to print.
#[derive(Clone, Debug)]
pub struct Codec {
    /// What they were made for.
    pub target: Target,
    /// [`Scheme::encode`], with the same live outputs and the same failures, site and detail.
    pub encode: Program,
    /// [`Scheme::decode`], likewise.
    pub decode: Program,
    /// [`Scheme::choose`], likewise.
    pub choose: Program,
    /// Fast paths from plain text to the state. Their ranges of lengths may overlap; try each
    /// that fits, in order. Only [`Codec::with_text`] makes any, and it may make none.
    pub readers: Vec<Reader>,
    /// [`Codec::encode`] and printing in one, with the same inputs and failures. It never gives
    /// up. In place of `Symbols` it puts out `Text`: the printed UTF-8, packed into whole words
    /// with the first byte lowest, and zeros after the end. It also puts out `TextLength`, in
    /// bytes, always. Only [`Codec::with_text`] makes one, and it may not.
    pub printer: Option<Program>,
}

/// Reading and [`Codec::decode`] in one, for text in one plain form.
#[derive(Clone, Debug)]
pub struct Reader {
    /// The least and greatest number of bytes that it may be given.
    pub bytes: (u32, u32),
    /// In place of `Symbols` and `Length` it takes `Text`, a byte a cell, which it never
    /// overwrites, and `TextLength` unless there is only one length. The bytes may be any at all.
    /// Cells past the length may be read, but do not matter.
    ///
    /// If it fails at [`GIVE_UP`], the host runs the general reader and [`Codec::decode`]. Any
    /// other outcome, failure or not, is the one that those would have had.
    pub program: Program,
}

impl Codec {
    /// The three programs on symbol numbers.
    pub fn new(scheme: &Scheme, target: Target) -> Codec {
        Ledger { target, tables: HashSet::new() }.codec(scheme)
    }

    /// The same, with fast paths for text where the goal is speed and the text form allows.
    pub fn with_text(scheme: &Scheme, target: Target) -> Codec {
        if target.goal != Goal::Speed {
            return Codec::new(scheme, target);
        }
        let mut ledger = Ledger { target, tables: HashSet::new() };
        let mut readers = text::readers(scheme, target);
        for reader in &mut readers {
            // Readers mostly come to the same tables, so each is first given the same room.
            let mut made = optimise_within(&reader.program, target, READERS_SHARE);
            if bytes(ledger.tables.union(&tables(&made))) > READERS_SHARE && ledger.spent() > 0 {
                let left = READERS_SHARE.saturating_sub(ledger.spent());
                made = optimise_within(&reader.program, target, left);
            }
            ledger.tables.extend(tables(&made));
            reader.program = made;
        }
        let printer = text::printer(scheme, target.word).map(|printer| ledger.add(&printer, 2));
        Codec { readers, printer, ..ledger.codec(scheme) }
    }

    /// Every program.
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        let readers = self.readers.iter().map(|reader| &reader.program);
        [&self.encode, &self.decode, &self.choose].into_iter().chain(readers).chain(&self.printer)
    }

    /// The bytes of all tables, with entries of one, two, four or eight.
    pub fn table_bytes(&self) -> usize {
        bytes(&self.programs().flat_map(tables).collect::<HashSet<_>>())
    }
}

/// The part of the budget that the readers may take.
const READERS_SHARE: usize = TABLE_BUDGET * 7 / 12;

/// Shares the budget for tables among a scheme's programs.
struct Ledger {
    target: Target,
    tables: HashSet<Table>,
}

impl Ledger {
    fn spent(&self) -> usize {
        bytes(&self.tables)
    }

    /// Optimises a program within this many thirds of what is left.
    fn add(&mut self, program: &Program, thirds: usize) -> Program {
        let allowance = TABLE_BUDGET.saturating_sub(self.spent()) * thirds / 3;
        let made = optimise_within(program, self.target, allowance);
        self.tables.extend(tables(&made));
        made
    }

    fn codec(mut self, scheme: &Scheme) -> Codec {
        let choose = self.add(&scheme.choose, 1);
        let (encode, decode) = (self.add(&scheme.encode, 2), self.add(&scheme.decode, 3));
        Codec { target: self.target, encode, decode, choose, readers: Vec::new(), printer: None }
    }
}

fn bytes<'a>(tables: impl IntoIterator<Item = &'a Table>) -> usize {
    tables.into_iter().map(|table| table.entries().len() * bytes_for(table.max() as u64)).sum()
}

fn tables(program: &Program) -> HashSet<Table> {
    fn collect(expr: &Expr, found: &mut HashSet<Table>) {
        if let Node::Lookup(table, _) = expr.node() {
            found.insert(table.clone());
        }
        expr.operands().for_each(|operand| collect(operand, found));
    }
    let mut found = HashSet::new();
    walk(&program.body, &mut |stmt| stmt.exprs().for_each(|expr| collect(expr, &mut found)));
    found
}

/// Whether a program stores to a variable. An input that it does not can be read in place.
pub fn writes(program: &Program, target: VarId) -> bool {
    let mut found = false;
    walk(&program.body, &mut |stmt| {
        found |= matches!(stmt, Stmt::Set { var, .. } if *var == target)
    });
    found
}
