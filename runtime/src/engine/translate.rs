//! Walks a routine's statements, and turns its blocks into jumps or unrolls them.

use alloc::vec;
use alloc::vec::Vec;
use core::mem;

use super::operand::{Form, Operand};
use super::ops::{Bits, Compiled, Exit, Kind, Row};
use super::schedule::Schedule;
use super::select::Selector;
use super::space::Space;
use super::verify::Outline;
use crate::bytecode::{Instruction, Routine};

/// The most instructions that one loop is unrolled to.
const UNROLLED: u64 = 4096;
/// The most instructions that unrolling adds to a routine, for each that it has.
const GROWTH: u64 = 256;
/// The most instructions that unrolling adds to any routine.
const MOST_GROWTH: u64 = 1 << 15;
/// The most cells that are copied by a row each.
const COPIED_BY_ROWS: u64 = 8;

/// Where a routine's variables are.
pub struct Binding {
    /// The first cell of each.
    pub cells: Vec<u32>,
    /// Whether each is read once the routine has ended.
    pub outputs: Vec<bool>,
    /// Variables that start as a copy, each with the first cell to copy.
    pub copies: Vec<(u32, u32)>,
}

/// A block that has begun.
enum Open {
    /// An `If` or `Else` that the operation at this position jumps over.
    Skipped(usize),
    /// An `If` or `Else` that always runs.
    Taken,
    /// A loop whose [`Kind::Enter`] is at this position.
    Loop { enter: usize, counter: u32 },
    /// A loop whose body, from instruction `start`, is translated once for each round.
    Unrolled { start: usize, counter: u32, round: u64, count: u64 },
    /// An `Unless`, with the schedule that is set aside while its detail is translated.
    Check(Vec<Row>, Schedule),
}

struct Translator<'a> {
    routine: &'a Routine,
    outline: &'a Outline,
    binding: &'a Binding,
    selector: Selector<'a>,
    exits: Vec<Exit>,
    stack: Vec<Operand>,
    open: Vec<Open>,
    /// The counter of each unrolled loop.
    known: Vec<Option<u64>>,
    /// A variable and its new value, which the next statement alone reads, and so never stored.
    passed: Option<(u32, Operand)>,
    /// How many instructions unrolling may still add.
    growth: u64,
}

/// Translates a routine that has been verified.
pub fn translate(
    routine: &Routine,
    outline: &Outline,
    binding: &Binding,
    space: &mut Space,
) -> Compiled {
    space.release();
    let mut translator = Translator {
        routine,
        outline,
        binding,
        selector: Selector { space, schedule: Schedule::default(), terms: Vec::new() },
        exits: Vec::new(),
        stack: Vec::new(),
        open: Vec::new(),
        known: vec![None; routine.variables.len()],
        passed: None,
        growth: MOST_GROWTH.min(GROWTH * routine.code.len() as u64),
    };
    binding.copies.iter().for_each(|&(variable, from)| translator.copy(variable, from));
    let mut at = 0;
    while at < routine.code.len() {
        at = translator.step(at);
    }
    let Translator { selector, exits, .. } = translator;
    Compiled { ops: selector.schedule.ops, terms: selector.terms, exits }
}

impl Translator<'_> {
    fn copy(&mut self, variable: u32, from: u32) {
        let (to, len, _) = self.place(variable);
        if len > COPIED_BY_ROWS {
            let row = Row { out: Bits::whole(to), c: from.into(), d: len, ..Row::EMPTY };
            self.control(Kind::Copy, vec![row]);
            return;
        }
        for index in 0..len as u32 {
            let value = Form::Bits(Bits::whole(from.wrapping_add(index)));
            self.selector.assign(to.wrapping_add(index), Operand::new(value, u64::MAX));
        }
    }

    /// A variable's first cell, its number of cells, and the bits that they may have set.
    fn place(&self, variable: u32) -> (u32, u64, u64) {
        let about = self.routine.variables[variable as usize];
        let ones = u64::MAX.unbounded_shr(64 - u32::from(about.bits));
        (self.binding.cells[variable as usize], about.len.into(), ones)
    }

    fn pop<const N: usize>(&mut self) -> [Operand; N] {
        let mut operands = self.stack.drain(self.stack.len() - N..);
        core::array::from_fn(|_| operands.next().expect("the stack has been verified"))
    }

    /// Translates one instruction, and gives the position of the next.
    fn step(&mut self, at: usize) -> usize {
        let value = match self.routine.code[at] {
            Instruction::Push(number) => Operand::number(number),
            Instruction::Get(variable) => match self.passed.take_if(|set| set.0 == variable) {
                Some((_, value)) => value,
                None => self.load(variable, Operand::number(0)),
            },
            Instruction::Load(variable) => {
                let [index] = self.pop();
                self.load(variable, index)
            }
            Instruction::Lookup(table) => {
                let [index] = self.pop();
                self.selector.lookup(table, index)
            }
            count @ (Instruction::Count | Instruction::Parity) => {
                let [value] = self.pop();
                let kind = if count == Instruction::Count { Kind::Count } else { Kind::Parity };
                self.selector.count(kind, value)
            }
            Instruction::Binary(operation) => {
                let [a, b] = self.pop();
                self.selector.binary(operation, a, b)
            }
            Instruction::Select => {
                let [condition, then, otherwise] = self.pop();
                self.selector.select(condition, then, otherwise)
            }
            _ => return self.statement(at),
        };
        self.stack.push(value);
        at + 1
    }

    fn load(&mut self, variable: u32, index: Operand) -> Operand {
        let (cell, len, ones) = self.place(variable);
        if let Some(round) = self.known[variable as usize] {
            return Operand::number(round);
        }
        let form = match index.constant() {
            Some(index) if index >= len => return Operand::number(0),
            Some(index) => Form::Bits(Bits::whole(cell.wrapping_add(index as u32))),
            None => {
                let (a, offset) = self.selector.index(index);
                Form::Row(Kind::Load, Row { a, c: offset.wrapping_add(cell.into()), ..Row::EMPTY })
            }
        };
        Operand::new(form, ones)
    }

    fn store(&mut self, variable: u32, index: Operand, value: Operand) {
        let (cell, len, _) = self.place(variable);
        match index.constant() {
            Some(index) if index >= len => {}
            Some(index) => self.selector.assign(cell.wrapping_add(index as u32), value),
            None => {
                let ((a, c), b) = (self.selector.index(index), self.selector.bits(value));
                self.selector.schedule.store(Row { out: Bits::whole(cell), a, b, c, d: len });
            }
        }
    }

    /// Translates the instruction that ends a statement, and gives the position of the next.
    fn statement(&mut self, at: usize) -> usize {
        let end = self.outline.ends[at] as usize;
        match self.routine.code[at] {
            Instruction::Set(variable) => {
                let [mut value] = self.pop();
                if self.is_passed_on(variable, at) {
                    if value.constant().is_none() {
                        value.ones &= self.place(variable).2;
                    }
                    self.passed = Some((variable, value));
                } else {
                    self.store(variable, Operand::number(0), value);
                }
            }
            Instruction::Store(variable) => {
                let [index, value] = self.pop();
                self.store(variable, index, value);
            }
            Instruction::If => return self.branch(at, end),
            Instruction::Else => {
                let Some(Open::Skipped(branch)) = self.open.pop() else { return end + 1 };
                let jump = self.control(Kind::Jump, vec![Row::EMPTY]);
                self.selector.schedule.land(branch);
                self.open.push(Open::Skipped(jump));
            }
            Instruction::For(counter, limit) => return self.enter(at, end, counter, limit),
            Instruction::Unless => {
                let [condition] = self.pop();
                if condition.constant().is_some_and(|holds| holds != 0) {
                    return end + 1;
                }
                let tests = self.selector.tests(condition);
                self.open.push(Open::Check(tests, mem::take(&mut self.selector.schedule)));
            }
            Instruction::Fail(site) => self.fail(site),
            _ => return self.close(at),
        }
        at + 1
    }

    /// Whether only the statement after the `Set` at `at` reads the value, and only once.
    fn is_passed_on(&self, variable: u32, at: usize) -> bool {
        let code = &self.routine.code;
        let next = match (code.get(at + 1), self.open.last()) {
            (Some(Instruction::End), Some(&Open::Unrolled { start, round, count, .. })) => {
                if round + 1 == count {
                    return false;
                }
                &code[start..]
            }
            _ => &code[at + 1..],
        };
        let Some(len) = next.iter().position(|instruction| instruction.is_statement()) else {
            return false;
        };
        let is_last =
            self.outline.reads[variable as usize] == 1 && !self.binding.outputs[variable as usize];
        let mut reads = next[..len].iter().filter(
            |read| matches!(read, Instruction::Get(v) | Instruction::Load(v) if *v == variable),
        );
        (is_last || next[len] == Instruction::Set(variable))
            && (reads.next(), reads.next()) == (Some(&Instruction::Get(variable)), None)
    }

    /// Adds an operation that jumps. No temporary cell is live across one.
    fn control(&mut self, kind: Kind, rows: Vec<Row>) -> usize {
        self.selector.space.release();
        self.selector.schedule.control(kind, rows)
    }

    fn branch(&mut self, at: usize, end: usize) -> usize {
        let [condition] = self.pop();
        match condition.constant() {
            Some(0) if self.routine.code[end] == Instruction::End => end + 1,
            Some(holds) => {
                self.open.push(Open::Taken);
                if holds == 0 { end + 1 } else { at + 1 }
            }
            None => {
                let tests = self.selector.tests(condition);
                let branch = self.control(Kind::Branch, tests);
                self.open.push(Open::Skipped(branch));
                at + 1
            }
        }
    }

    fn enter(&mut self, at: usize, end: usize, counter: u32, limit: u32) -> usize {
        let [count] = self.pop();
        let rounds = count.constant().map(|count| count.min(limit.into()));
        let size = rounds.map_or(u64::MAX, |rounds| rounds * (end - at) as u64);
        match rounds {
            Some(0) => return end + 1,
            Some(count) if size <= UNROLLED.min(self.growth) => {
                self.growth -= size;
                self.known[counter as usize] = Some(0);
                self.open.push(Open::Unrolled { start: at + 1, counter, round: 0, count });
            }
            _ => {
                let (a, c) = (self.selector.bits(count), self.selector.space.reserve(2).into());
                let row = Row { a, c, d: limit.into(), ..Row::EMPTY };
                let enter = self.control(Kind::Enter, vec![row]);
                self.open.push(Open::Loop { enter, counter });
            }
        }
        at + 1
    }

    fn close(&mut self, at: usize) -> usize {
        match self.open.pop() {
            Some(Open::Skipped(jump)) => self.selector.schedule.land(jump),
            Some(Open::Loop { enter, counter }) => {
                self.selector.schedule.land(enter);
                let a = match self.place(counter) {
                    (_, 0, _) => Bits::whole(self.selector.space.temporary()),
                    (cell, ..) => Bits::whole(cell),
                };
                let c = self.selector.schedule.ops[enter].rows[0].c;
                let row = Row { out: Bits::whole(enter as u32 + 1), a, c, ..Row::EMPTY };
                self.control(Kind::Next, vec![row]);
            }
            Some(Open::Unrolled { start, counter, round, count }) => {
                let round = round + 1;
                self.known[counter as usize] = (round < count).then_some(round);
                if round < count {
                    self.open.push(Open::Unrolled { start, counter, round, count });
                    return start;
                }
            }
            _ => {}
        }
        at + 1
    }

    fn fail(&mut self, site: u32) {
        let [detail] = self.pop();
        let detail = self.selector.bits(detail);
        let Some(Open::Check(tests, schedule)) = self.open.pop() else { return };
        let ops = mem::replace(&mut self.selector.schedule, schedule).ops;
        // Only the first test need wait for the detail's operands, and only the last hold them.
        let last = tests.len() - 1;
        for (i, test) in tests.into_iter().enumerate() {
            let row = Row { out: Bits::whole(self.exits.len() as u32), ..test };
            let exit = if i == 0 || i == last { &ops[..] } else { &[] };
            self.selector.schedule.check(row, exit, detail, &self.selector.terms);
        }
        self.exits.push(Exit { site, ops, detail });
    }
}
