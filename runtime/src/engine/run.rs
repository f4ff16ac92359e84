//! The interpreter's loop.

use alloc::vec;
use alloc::vec::Vec;
use core::cell::Cell;
use core::hint::select_unpredictable;

use super::columns;
use super::memory::{Memory, Rows, arithmetic};
use super::ops::{Bits, Compiled, Exit, Kind, Op, Row, Stop};
use super::space::Space;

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
        match execute(&routine.ops, routine, &self.entries, cells) {
            None => Ok(()),
            Some(exit) => Err(self.leave(routine, &routine.exits[exit as usize], cells)),
        }
    }

    #[inline(never)]
    fn leave(&self, routine: &Compiled, exit: &Exit, cells: &mut [u64]) -> Stop {
        if !exit.ops.is_empty() {
            execute(&exit.ops, routine, &self.entries, cells);
        }
        Stop { site: exit.site, detail: exit.detail.of(cells[exit.detail.cell as usize]) as u32 }
    }
}

// Closures in this file and in `arithmetic` capture nothing. One that did, and was not inlined
// early, would bring back the bounds checks and choose its operation at run time.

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

/// Combines each row's terms. `add` is given the sum so far, and a term's `with` and bits.
#[inline(always)]
fn gather(memory: Memory, op: &Op, routine: &Compiled, add: impl Fn(Memory, u64, u64, u64) -> u64) {
    for_rows!(row, shaped in op {
        let (mut sum, mut terms) = (read(memory, row.a, shaped), &routine.terms[row.c as usize..row.d as usize]);
        macro_rules! take {
            ($rest:ident $($term:ident)*) => {{
                $(sum = add(memory, sum, $term.with, read(memory, $term.bits, shaped));)*
                $rest
            }};
        }
        // Most rows have few terms, for which this is quicker than the compiler's unrolling.
        while let [a, b, c, d, rest @ ..] = terms {
            terms = take!(rest a b c d);
        }
        if let [a, b, rest @ ..] = terms {
            terms = take!(rest a b);
        }
        if let [a, rest @ ..] = terms {
            take!(rest a);
        }
        write(memory, row.out, shaped, sum);
    });
}

/// Whether all of a row's terms pass: `COUNT` of them without a jump, or if that is zero any
/// number, up to the first that fails.
#[inline(always)]
fn all_pass<const COUNT: usize>(
    memory: Memory,
    row: &Row,
    routine: &Compiled,
    shaped: bool,
) -> bool {
    let first = row.c as u32 as usize;
    let end = if COUNT == 0 { row.d as usize } else { first + COUNT };
    let mut all = true;
    for term in &routine.terms[first..end] {
        all &= read(memory, term.bits, shaped).wrapping_add(term.with) <= term.span;
        if COUNT == 0 && !all {
            break;
        }
    }
    all
}

#[inline(always)]
fn choose<const COUNT: usize>(memory: Memory, op: &Op, routine: &Compiled) {
    for_rows!(row, shaped in op {
        let all = all_pass::<COUNT>(memory, row, routine, shaped);
        let (a, b) = (read(memory, row.a, shaped), read(memory, row.b, shaped));
        write(memory, row.out, shaped, select_unpredictable(all, a, b));
    });
}

/// Where the first row whose terms all pass leads.
#[inline(always)]
fn refused<const COUNT: usize>(memory: Memory, op: &Op, routine: &Compiled) -> Option<u32> {
    for_rows!(row, shaped in op {
        if all_pass::<COUNT>(memory, row, routine, shaped) {
            return Some(row.out.cell);
        }
    });
    None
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
    let from = |target: u32| ops.get(target as usize..).unwrap_or_default().iter();
    let mut rest = ops.iter();
    loop {
        let op = rest.next()?;
        match op.kind {
            Kind::Move => for_rows!(row, shaped in op {
                memory.set(row.out.cell.into(), read(memory, row.a, shaped));
            }),
            Kind::Store => {
                for row in &op.rows {
                    // Staying in the variable keeps a routine away from its loops' counts.
                    let index = read(memory, row.a, true).wrapping_add(row.c);
                    if index < row.d {
                        memory.set(u64::from(row.out.cell) + index, read(memory, row.b, true));
                    }
                }
            }
            Kind::XorFields => gather(memory, op, routine, |_, sum, _, bits| sum ^ bits),
            Kind::OrFields => gather(memory, op, routine, |_, sum, _, bits| sum | bits),
            Kind::AddFields => gather(memory, op, routine, |_, sum, factor, bits| {
                sum.wrapping_add(bits.wrapping_mul(factor))
            }),
            Kind::XorLookups => {
                gather(memory, op, routine, |it, sum, start, at| sum ^ it.entry(start, at))
            }
            Kind::OrLookups => {
                gather(memory, op, routine, |it, sum, start, at| sum | it.entry(start, at))
            }
            Kind::AddLookups => gather(memory, op, routine, |it, sum, start, at| {
                sum.wrapping_add(it.entry(start, at))
            }),
            Kind::ChooseByOne => choose::<1>(memory, op, routine),
            Kind::ChooseByTwo => choose::<2>(memory, op, routine),
            Kind::ChooseByMany => choose::<0>(memory, op, routine),
            Kind::Copy => copy(memory.cells, op.rows.first()?),
            Kind::Check => {
                if let Some(exit) = failed(memory, op) {
                    return Some(exit);
                }
            }
            Kind::RefuseByTwo => {
                if let Some(exit) = refused::<2>(memory, op, routine) {
                    return Some(exit);
                }
            }
            Kind::RefuseByMany => {
                if let Some(exit) = refused::<0>(memory, op, routine) {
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
