//! The interpreter's loop.

use alloc::vec;
use alloc::vec::Vec;
use core::cell::Cell;
use core::hint::select_unpredictable;

use super::columns;
use super::memory::{Memory, Rows, arithmetic};
use super::ops::{Bits, Compiled, Kind, Op, Row, Stop, Term};
use super::space::Space;
use crate::bytecode::Binary;

/// What all of a program's routines and machines share.
#[derive(Debug)]
pub struct Engine {
    /// Every table's entries, padded to a power of two.
    entries: Vec<u64>,
    constants: Vec<(u64, u32)>,
    cells: usize,
}

impl From<Space> for Engine {
    fn from(mut space: Space) -> Engine {
        space.entries.resize(space.entries.len().next_power_of_two(), 0);
        let constants = space.constants.into_iter().collect();
        Engine { entries: space.entries, constants, cells: space.cells as usize }
    }
}

impl Engine {
    /// Memory for one machine.
    pub fn memory(&self) -> Vec<u64> {
        let mut cells = vec![0; self.cells.next_power_of_two()];
        self.constants.iter().for_each(|&(number, cell)| cells[cell as usize] = number);
        cells
    }

    /// Runs a routine on what [`Engine::memory`] gave.
    #[inline]
    pub fn run(&self, routine: &Compiled, cells: &mut [u64]) -> Result<(), Stop> {
        if routine.ops.is_empty() {
            return Ok(());
        }
        match execute(&routine.ops, routine, &self.entries, cells) {
            None => Ok(()),
            Some(exit) => {
                let exit = &routine.exits[exit as usize];
                if !exit.ops.is_empty() {
                    execute(&exit.ops, routine, &self.entries, cells);
                }
                let detail = exit.detail.of(cells[exit.detail.cell as usize]) as u32;
                Err(Stop { site: exit.site, detail })
            }
        }
    }
}

#[inline(always)]
fn read(memory: Memory, bits: Bits, shaped: bool) -> u64 {
    let number = memory.get(bits.cell.into());
    if shaped { bits.of(number) } else { number }
}

#[inline(always)]
fn write(memory: Memory, out: Bits, shaped: bool, number: u64) {
    memory.set(out.cell.into(), if shaped { out.of(number) } else { number & out.mask });
}

/// Loops over an operation's rows, in one copy of the code for shaped ones and one for others.
macro_rules! for_rows {
    ($row:ident, $shaped:ident in $op:ident $body:block) => {
        if $op.shaped {
            let $shaped = true;
            for $row in &$op.rows $body
        } else {
            let $shaped = false;
            for $row in &$op.rows $body
        }
    };
}

impl Rows for (Memory<'_>, &Op) {
    #[inline(always)]
    fn each(self, compute: impl Fn(Memory, &Row, u64, u64, u64) -> u64) {
        let (memory, op) = self;
        for_rows!(row, shaped in op {
            let (a, b) = (read(memory, row.a, shaped), read(memory, row.b, shaped));
            write(memory, row.out, shaped, compute(memory, row, a, b, 0));
        });
    }
}

/// Combines each row's terms, whose `with` and bits `value` turns into a number.
#[inline(always)]
fn gather(
    memory: Memory,
    op: &Op,
    terms: Terms,
    by: Binary,
    value: impl Fn(Memory, u64, u64) -> u64,
) {
    for_rows!(row, shaped in op {
        let mut sum = read(memory, row.a, shaped);
        // Were the count known, the loop would be unrolled, which is slower for the usual few.
        for at in row.c.. {
            let term = terms.get(at);
            sum = by.apply(sum, value(memory, term.with, read(memory, term.bits, shaped)));
            if term.span == 0 {
                break;
            }
        }
        write(memory, row.out, shaped, sum);
    });
}

/// Chooses by each row's tests: by all `count` of them, or else up to the first that fails.
#[inline(always)]
fn choose(memory: Memory, op: &Op, terms: Terms, count: Option<u64>) {
    for_rows!(row, shaped in op {
        let passes = |at: u64| {
            let term = terms.get(at);
            read(memory, term.bits, shaped).wrapping_add(term.with) <= term.span
        };
        let all = match count {
            Some(count) => (0..count).fold(true, |all, at| all & passes(row.c + at)),
            None => (row.c..row.d).all(passes),
        };
        let (a, b) = (read(memory, row.a, shaped), read(memory, row.b, shaped));
        write(memory, row.out, shaped, select_unpredictable(all, a, b));
    });
}

/// A routine's terms, which are a power of two in number.
#[derive(Clone, Copy)]
struct Terms<'a>(&'a [Term], usize);

impl<'a> Terms<'a> {
    #[inline(always)]
    fn new(terms: &'a [Term]) -> Self {
        let mask = (terms.len() as u32).wrapping_sub(1) as usize;
        Terms(&terms[..=mask], mask)
    }

    #[inline(always)]
    fn get(self, at: u64) -> &'a Term {
        &self.0[at as usize & self.1]
    }
}

/// Where the first row whose test fails leads.
#[inline(always)]
fn failed(memory: Memory, op: &Op) -> Option<u32> {
    for_rows!(row, shaped in op {
        if !row.holds(read(memory, row.a, shaped), read(memory, row.b, shaped)) {
            return Some(row.out.cell);
        }
    });
    None
}

/// Runs operations, and gives the exit of the check that fails, if one does.
#[inline(never)]
fn execute(ops: &[Op], routine: &Compiled, entries: &[u64], cells: &mut [u64]) -> Option<u32> {
    let memory = Memory::new(Cell::from_mut(cells).as_slice_of_cells(), entries);
    let terms = Terms::new(&routine.terms);
    let field = |_: Memory, _, bits| bits;
    let product = |_: Memory, factor, bits: u64| bits.wrapping_mul(factor);
    let entry = |memory: Memory, start, index| memory.entry(start, index);
    let from = |target: u32| ops.get(target as usize..).unwrap_or_default().iter();
    let mut rest = ops.iter();
    loop {
        let op = rest.next()?;
        match op.kind {
            Kind::Store => {
                for row in &op.rows {
                    // Staying in the variable keeps a routine away from its loops' counts.
                    let index = read(memory, row.a, true).wrapping_add(row.c);
                    if index < row.d {
                        memory.set(u64::from(row.out.cell) + index, read(memory, row.b, true));
                    }
                }
            }
            Kind::XorFields => gather(memory, op, terms, Binary::Xor, field),
            Kind::OrFields => gather(memory, op, terms, Binary::Or, field),
            Kind::AddFields => gather(memory, op, terms, Binary::Add, product),
            Kind::XorLookups => gather(memory, op, terms, Binary::Xor, entry),
            Kind::OrLookups => gather(memory, op, terms, Binary::Or, entry),
            Kind::AddLookups => gather(memory, op, terms, Binary::Add, entry),
            Kind::ChooseByOne => choose(memory, op, terms, Some(1)),
            Kind::ChooseByTwo => choose(memory, op, terms, Some(2)),
            Kind::ChooseByMany => choose(memory, op, terms, None),
            Kind::Copy => copy(memory.cells, op.rows.first()?),
            Kind::Check => {
                if let Some(exit) = failed(memory, op) {
                    return Some(exit);
                }
            }
            Kind::Branch => {
                if let Some(target) = failed(memory, op) {
                    rest = from(target);
                }
            }
            Kind::Jump => rest = from(op.rows.first()?.out.cell),
            Kind::Enter => {
                let row = op.rows.first()?;
                let count = read(memory, row.a, true).min(row.d);
                let plan = routine.plans.get(row.b.cell as usize);
                let plan = plan.filter(|_| count >= columns::WORTHWHILE);
                let Memory { cells, entries, .. } = memory;
                memory.set(
                    row.c,
                    plan.map_or(0, move |plan| columns::run(plan, cells, entries, count)),
                );
                memory.set(row.c + 1, count);
                rest = from(row.out.cell);
            }
            Kind::Next => {
                let row = op.rows.first()?;
                let round = memory.get(row.c);
                if round < memory.get(row.c + 1) {
                    memory.set(row.c, round + 1);
                    memory.set(row.a.cell.into(), round);
                    rest = from(row.out.cell);
                }
            }
            kind => arithmetic(kind, (memory, op)),
        }
    }
}

#[inline(never)]
fn copy(cells: &[Cell<u64>], row: &Row) {
    let cells = |first: u64| &cells[first as usize..][..row.d as usize];
    cells(row.out.cell.into()).iter().zip(cells(row.c)).for_each(|(to, from)| to.set(from.get()));
}
