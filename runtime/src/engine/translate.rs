//! Walks a routine's statements, and turns its blocks into jumps.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::mem;

use super::columns::{Loop, Plan};
use super::operand::{Form, Operand};
use super::ops::{Bits, Compiled, Exit, Kind, Row};
use super::schedule::Schedule;
use super::select::{Selector, pop};
use super::space::Space;
use super::verify::{Outline, Uses};
use crate::bytecode::{Instruction, Routine};

/// The most cells that are copied by a row each.
const COPIED_BY_ROWS: u64 = 8;

/// Where a routine's variables are. All their cells have positions that fit a `u32`.
pub struct Binding {
    /// The first cell of each.
    pub cells: Vec<u32>,
    /// Whether each is read once the routine has ended.
    pub outputs: Vec<bool>,
    /// Variables that start as a copy, each with the first cell to copy.
    pub copies: Vec<(u32, u32)>,
    /// Scalar inputs that are never written, each with the value that it is taken to have.
    pub known: Vec<(u32, u64)>,
}

/// What is known of a routine's variables.
#[derive(Clone, Copy)]
pub struct Variables<'a> {
    routine: &'a Routine,
    outline: &'a Outline,
    binding: &'a Binding,
}

/// The cells of one variable.
#[derive(Clone, Copy)]
pub struct Cells {
    pub first: u32,
    pub len: u64,
    /// The bits that they may have set.
    pub ones: u64,
}

impl Variables<'_> {
    pub fn cells(self, variable: u32) -> Cells {
        let about = self.routine.variables[variable as usize];
        let ones = u64::MAX.unbounded_shr(64 - u32::from(about.bits));
        Cells { first: self.binding.cells[variable as usize], len: about.len.into(), ones }
    }

    /// Whether a variable is an output, or more instructions than this read it.
    pub fn is_read_more(self, variable: u32, reads: u32) -> bool {
        self.binding.outputs[variable as usize]
            || self.outline.uses[variable as usize].reads.count > reads
    }
}

/// A block that has begun.
enum Open {
    /// An `If` or `Else` that the operation at this position jumps over.
    Skipped(usize),
    /// A loop whose [`Kind::Enter`] is at this position.
    Loop { enter: usize, counter: u32 },
    /// An `Unless`, with the schedule that is set aside while its detail is translated.
    Check(Kind, Vec<Row>, Schedule),
}

struct Translator<'a> {
    variables: Variables<'a>,
    selector: Selector<'a>,
    exits: Vec<Exit>,
    plans: Vec<Plan>,
    stack: Vec<Operand>,
    open: Vec<Open>,
    /// Where each open block ends.
    ends: Vec<usize>,
    /// Scalars that are never stored, since they only name a number or some bits of a cell.
    aliases: BTreeMap<u32, Operand>,
    /// Whether this statement has read a variable that it, or later code, may write.
    unsettled: bool,
}

/// Translates a routine that has been verified.
pub fn translate(
    routine: &Routine,
    outline: &Outline,
    binding: &Binding,
    space: &mut Space,
) -> Compiled {
    space.release();
    let variables = Variables { routine, outline, binding };
    let selector = Selector::new(space);
    let aliases = binding.known.iter().map(|&(at, number)| (at, Operand::number(number))).collect();
    let (exits, plans, stack, open, ends, unsettled) = Default::default();
    let mut translator =
        Translator { variables, selector, exits, plans, stack, open, ends, aliases, unsettled };
    binding.copies.iter().for_each(|&(variable, from)| translator.copy(variable, from));
    for at in 0..routine.code.len() {
        translator.step(at);
        translator.follow(at);
    }
    let Translator { selector, exits, plans, .. } = translator;
    Compiled { ops: selector.schedule.ops, terms: selector.terms, exits, plans }
}

impl Translator<'_> {
    fn copy(&mut self, variable: u32, first: u32) {
        let to = self.variables.cells(variable);
        if to.len > COPIED_BY_ROWS {
            let row = Row { out: Bits::whole(to.first), c: first.into(), d: to.len, ..Row::EMPTY };
            self.control(Kind::Copy, vec![row]);
            return;
        }
        for index in (0..to.len).map(Operand::number) {
            let value = self.selector.load(Cells { first, ..to }, index.clone());
            self.selector.store(to, index, value);
        }
    }

    fn step(&mut self, at: usize) {
        let (selector, stack, variables) = (&mut self.selector, &mut self.stack, self.variables);
        match variables.routine.code[at] {
            read @ (Instruction::Get(variable) | Instruction::Load(variable)) => {
                let [index] = if read.operands() == 0 { [Operand::number(0)] } else { pop(stack) };
                let alias = self.aliases.get(&variable).cloned();
                stack
                    .push(alias.unwrap_or_else(|| selector.load(variables.cells(variable), index)));
            }
            Instruction::Set(variable) => {
                let [value] = pop(stack);
                self.set(variable, value, at);
            }
            Instruction::Store(variable) => {
                let [index, value] = pop(stack);
                selector.store(variables.cells(variable), index, value);
            }
            Instruction::If => {
                let [condition] = pop(stack);
                let tests = selector.tests(condition);
                let branch = self.control(Kind::Branch, tests);
                self.open.push(Open::Skipped(branch));
            }
            Instruction::Else => {
                let jump = self.control(Kind::Jump, vec![Row::EMPTY]);
                self.close();
                self.open.push(Open::Skipped(jump));
            }
            Instruction::For(counter, limit) => {
                let body = &variables.routine.code[at + 1..variables.outline.ends[at] as usize];
                self.enter(body, counter, limit);
            }
            Instruction::End => self.close(),
            Instruction::Unless => {
                let [condition] = pop(stack);
                let (kind, tests) = selector.checks(condition);
                self.open.push(Open::Check(kind, tests, mem::take(&mut selector.schedule)));
            }
            Instruction::Fail(site) => self.fail(site),
            instruction => selector.compute(instruction, stack),
        }
    }

    /// Keeps track of where the next instruction stands.
    fn follow(&mut self, at: usize) {
        let Variables { routine, outline, .. } = self.variables;
        self.ends.pop_if(|end| *end == at);
        self.ends.extend(Some(outline.ends[at] as usize).filter(|&end| end != 0));
        match routine.code[at] {
            Instruction::Get(variable) | Instruction::Load(variable) => {
                self.unsettled |= outline.uses[variable as usize].writes.last > at;
            }
            instruction => self.unsettled &= !instruction.is_statement(),
        }
    }

    /// Sets a scalar. If the value costs nothing, and cannot change before the last read, the
    /// reads take it directly.
    fn set(&mut self, variable: u32, value: Operand, at: usize) {
        let Uses { reads, writes } = self.variables.outline.uses[variable as usize];
        let free = match value.form {
            Form::Number(_) => true,
            Form::Bits(bits) => !self.unsettled && !self.selector.space.is_temporary(bits.cell),
            _ => false,
        };
        let inside = at < reads.first && self.ends.last().is_none_or(|&end| reads.last < end);
        let cells = self.variables.cells(variable);
        if free
            && inside
            && cells.len == 1
            && writes.count == 1
            && !self.variables.binding.outputs[variable as usize]
        {
            self.aliases.insert(variable, value);
        } else {
            self.selector.store(cells, Operand::number(0), value);
        }
    }

    /// Adds an operation that jumps. No temporary cell is live across one.
    fn control(&mut self, kind: Kind, rows: Vec<Row>) -> usize {
        self.selector.space.release();
        self.selector.schedule.control(kind, rows)
    }

    fn enter(&mut self, body: &[Instruction], counter: u32, limit: u32) {
        let of = Loop { body, counter, limit, aliases: &self.aliases };
        let [count] = pop(&mut self.stack);
        let (a, c) = (self.selector.bits(count), self.selector.space.reserve(2).into());
        let plan = of.plan(self.variables, self.selector.space);
        let b = Bits::whole(if plan.is_some() { self.plans.len() as u32 } else { u32::MAX });
        self.plans.extend(plan);
        let enter = self.control(Kind::Enter, vec![Row { a, b, c, d: limit.into(), ..Row::EMPTY }]);
        self.open.push(Open::Loop { enter, counter });
    }

    fn close(&mut self) {
        match self.open.pop() {
            Some(Open::Skipped(jump)) => self.selector.schedule.land(jump),
            Some(Open::Loop { enter, counter }) => {
                self.selector.schedule.land(enter);
                let a = match self.variables.cells(counter) {
                    Cells { len: 0, .. } => Bits::whole(self.selector.space.temporary()),
                    cells => Bits::whole(cells.first),
                };
                let c = self.selector.schedule.ops[enter].rows[0].c;
                let row = Row { out: Bits::whole(enter as u32 + 1), a, c, ..Row::EMPTY };
                self.control(Kind::Next, vec![row]);
            }
            _ => {}
        }
    }

    fn fail(&mut self, site: u32) {
        let [detail] = pop(&mut self.stack);
        let detail = self.selector.bits(detail);
        let Some(Open::Check(kind, tests, schedule)) = self.open.pop() else { return };
        let ops = mem::replace(&mut self.selector.schedule, schedule).ops;
        // Only the first test need wait for the detail's operands, and only the last hold them.
        let last = tests.len() - 1;
        for (i, test) in tests.into_iter().enumerate() {
            let row = Row { out: Bits::whole(self.exits.len() as u32), ..test };
            let exit = if i == 0 || i == last { &ops[..] } else { &[] };
            self.selector.schedule.check(kind, row, exit, detail, &self.selector.terms);
        }
        self.exits.push(Exit { site, ops, detail });
    }
}
