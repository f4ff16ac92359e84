//! Follows one round of a loop, and turns it into rows that neither branch nor store.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::mem;

use super::plan::{Effect, Source, Traced};
use super::{Index, Line, Plan, WORTHWHILE};
use crate::bytecode::{Binary, Instruction};
use crate::engine::operand::{Form, Operand, ones_up_to};
use crate::engine::ops::{Bits, Kind, Row};
use crate::engine::select::{Selector, pop};
use crate::engine::space::Space;
use crate::engine::translate::Variables;

/// The most instructions in a body that is run by columns, which keeps loading linear.
const LONGEST: usize = 1024;

/// A loop that might be run by columns.
pub struct Loop<'a> {
    pub body: &'a [Instruction],
    pub counter: u32,
    pub limit: u32,
    /// The variables that stand for values from before the loop.
    pub aliases: &'a BTreeMap<u32, Operand>,
}

/// A variable, and its cell in each round.
type Place = (u32, Line);
/// What has been stored in each place so far in this round.
type Stored = BTreeMap<Place, Operand>;

/// An `If` that has begun. Both of its blocks are run.
struct Branch {
    condition: Operand,
    /// When the code around it is reached.
    reached: Operand,
    /// What was stored before it; from its `Else` on, what its first block stored.
    other: Stored,
    in_else: bool,
}

struct Tracer<'a> {
    of: &'a Loop<'a>,
    variables: Variables<'a>,
    selector: Selector<'a>,
    /// The variables that the body writes, and how many reads of each have been traced.
    written: BTreeMap<u32, u32>,
    /// The name of the counter's column.
    rounds: u32,
    /// The name of what each place held when the round began.
    before: BTreeMap<Place, u32>,
    stored: Stored,
    /// Stores to cells that follow no line: the variable, the index and the value.
    scattered: Vec<(u32, Bits, Bits)>,
    /// One in the lanes that reach this point.
    reached: Operand,
    branches: Vec<Branch>,
    checks: Vec<Row>,
}

impl Loop<'_> {
    /// A plan, unless rounds depend on each other in a way that columns cannot follow.
    pub fn plan(&self, variables: Variables, space: &mut Space) -> Option<Plan> {
        if u64::from(self.limit) < WORTHWHILE || self.body.len() > LONGEST {
            return None;
        }
        let target = |instruction: &Instruction| match instruction {
            Instruction::Set(variable) | Instruction::Store(variable) => Some((*variable, 0)),
            _ => None,
        };
        let mut tracer = Tracer {
            of: self,
            variables,
            written: self.body.iter().filter_map(target).collect(),
            rounds: space.temporary(),
            selector: Selector { by_columns: true, ..Selector::new(space) },
            before: BTreeMap::new(),
            stored: Stored::new(),
            scattered: Vec::new(),
            reached: Operand::number(1),
            branches: Vec::new(),
            checks: Vec::new(),
        };
        tracer.trace()?;
        tracer.rounds_are_apart().then(|| tracer.finish())?.plan(space)
    }
}

impl Tracer<'_> {
    fn trace(&mut self) -> Option<()> {
        let (mut stack, mut code) = (Vec::new(), self.of.body.iter());
        while let Some(&instruction) = code.next() {
            match instruction {
                Instruction::Get(variable) => stack.push(self.load(variable, Operand::number(0))?),
                Instruction::Load(variable) => {
                    let [index] = pop(&mut stack);
                    stack.push(self.load(variable, index)?);
                }
                Instruction::Set(variable) => {
                    let [value] = pop(&mut stack);
                    self.store(variable, Operand::number(0), value);
                }
                Instruction::Store(variable) => {
                    let [index, value] = pop(&mut stack);
                    self.store(variable, index, value);
                }
                Instruction::Unless => {
                    let [condition] = pop(&mut stack);
                    self.check(condition);
                    // The detail is left to the plain loop.
                    code.find(|skipped| skipped.is_statement());
                }
                Instruction::If => {
                    let [condition] = pop(&mut stack);
                    self.branch(condition);
                }
                Instruction::Else => self.otherwise()?,
                Instruction::End => self.merge()?,
                Instruction::For(..) | Instruction::Fail(_) => return None,
                _ => self.selector.compute(instruction, &mut stack),
            }
        }
        Some(())
    }

    /// The same value, in a form that costs nothing to use again.
    fn settle(&mut self, value: Operand) -> Operand {
        match (self.line(&value), value.ones) {
            (Some(_), _) => value,
            (None, ones) => Operand::new(Form::Bits(self.selector.bits(value)), ones),
        }
    }

    /// The line that a value follows from round to round, if it follows one.
    fn line(&self, value: &Operand) -> Option<Line> {
        let ones = ones_up_to(u64::from(self.of.limit) - 1);
        let stride = |bits: Bits| {
            let shift = (64 - bits.turn) % 64;
            let whole = shift <= ones.leading_zeros() && ones << shift & !bits.mask == 0;
            (bits.cell == self.rounds && whole).then(|| 1_u64 << shift)
        };
        match &value.form {
            Form::Number(number) => Some(Line { stride: 0, offset: *number }),
            Form::Bits(bits) => Some(Line { stride: stride(*bits)?, offset: 0 }),
            Form::Sum(sum) if sum.spreads() && sum.is(Binary::Add) => {
                let stride = sum.fields.iter().try_fold(0_u64, |total, field| {
                    Some(total.wrapping_add(stride(field.bits)?.wrapping_mul(field.with)))
                });
                Some(Line { stride: stride?, offset: sum.number })
            }
            _ => None,
        }
    }

    fn load(&mut self, variable: u32, index: Operand) -> Option<Operand> {
        if variable == self.of.counter {
            let ones = ones_up_to(u64::from(self.of.limit) - 1);
            return Some(Operand::new(Form::Bits(Bits::whole(self.rounds)), ones));
        }
        if let Some(value) = self.of.aliases.get(&variable) {
            return Some(value.clone());
        }
        let written = self.written.get_mut(&variable).map(|reads| *reads += 1).is_some();
        match self.line(&index).filter(|line| written || line.stride != 0) {
            Some(line) => Some(self.current((variable, line))),
            None if written => None,
            None => Some(self.selector.load(self.variables.cells(variable), index)),
        }
    }

    fn current(&mut self, place: Place) -> Operand {
        self.stored.get(&place).cloned().unwrap_or_else(|| self.original(place))
    }

    fn original(&mut self, place: Place) -> Operand {
        let name = *self.before.entry(place).or_insert_with(|| self.selector.space.temporary());
        Operand::new(Form::Bits(Bits::whole(name)), self.variables.cells(place.0).ones)
    }

    fn store(&mut self, variable: u32, index: Operand, value: Operand) {
        let mut value = self.settle(value);
        if value.constant().is_none() {
            value.ones &= self.variables.cells(variable).ones;
        }
        if let Some(line) = self.line(&index) {
            self.stored.insert((variable, line), value);
        } else {
            let nowhere = Operand::number(u64::MAX);
            let index = self.selector.select(self.reached.clone(), index, nowhere);
            self.scattered.push((variable, self.selector.bits(index), self.selector.bits(value)));
        }
    }

    fn check(&mut self, condition: Operand) {
        let holds = match self.reached.constant() {
            Some(1) => condition,
            _ => self.selector.binary(Binary::Le, self.reached.clone(), condition),
        };
        self.checks.extend(self.selector.tests(holds));
    }

    fn branch(&mut self, condition: Operand) {
        let condition = self.settle(condition);
        let inside = self.selector.binary(Binary::And, self.reached.clone(), condition.clone());
        let inside = self.settle(inside);
        let (reached, other) = (mem::replace(&mut self.reached, inside), self.stored.clone());
        self.branches.push(Branch { condition, reached, other, in_else: false });
    }

    fn otherwise(&mut self) -> Option<()> {
        let branch = self.branches.last_mut()?;
        mem::swap(&mut branch.other, &mut self.stored);
        branch.in_else = true;
        let rest = self.selector.binary(Binary::Xor, branch.reached.clone(), self.reached.clone());
        self.reached = self.settle(rest);
        Some(())
    }

    /// Ends an `If`, by choosing between what its blocks stored.
    fn merge(&mut self) -> Option<()> {
        let Branch { condition, reached, other, in_else } = self.branches.pop()?;
        let mut blocks = [mem::take(&mut self.stored), other];
        blocks.rotate_left(in_else.into());
        let places: BTreeSet<Place> = blocks.iter().flat_map(Stored::keys).copied().collect();
        for place in places {
            let [then, otherwise] = (blocks.each_mut())
                .map(|stored| stored.remove(&place).unwrap_or_else(|| self.original(place)));
            let value = match then == otherwise {
                true => then,
                false => self.selector.select(condition.clone(), then, otherwise),
            };
            let value = self.settle(value);
            self.stored.insert(place, value);
        }
        self.reached = reached;
        Some(())
    }

    /// Whether no round touches a cell that another stores to, other than as a scalar.
    fn rounds_are_apart(&self) -> bool {
        let places = || self.before.keys().chain(self.stored.keys());
        let apart = |a: Line, b: Line| {
            let distance = (a.offset.wrapping_sub(b.offset) as i64).unsigned_abs();
            let stride = (a.stride as i64).unsigned_abs();
            a.stride == b.stride
                && (stride == 0
                    || distance == 0
                    || !distance.is_multiple_of(stride)
                    || distance / stride >= self.of.limit.into())
        };
        let lines = self.stored.keys().all(|&(variable, line)| {
            places().all(|other| other.0 != variable || apart(line, other.1))
        });
        let alone = |variable: u32| {
            self.scattered.iter().filter(|store| store.0 == variable).count() == 1
                && places().all(|place| place.0 != variable)
        };
        lines && self.scattered.iter().all(|store| alone(store.0))
    }

    fn finish(mut self) -> Traced {
        let mut sources = BTreeMap::from([(self.rounds, Source::Rounds)]);
        for (&(variable, line), &name) in &self.before {
            let cells = self.variables.cells(variable);
            let lies_whole = line.stride == 1
                && line.offset.saturating_add(self.of.limit.into()) <= cells.len
                && !self.written.contains_key(&variable);
            let line = Line { offset: line.offset.wrapping_add(cells.first.into()), ..line };
            let source =
                if lies_whole { Source::Array(line.offset as u32) } else { Source::Line(line) };
            sources.insert(name, source);
        }
        let mut effects = Vec::new();
        let put = |variables: Variables, variable, from, index| {
            let cells = variables.cells(variable);
            Effect::Put { from, cell: cells.first, len: cells.len, index }
        };
        for (place @ (variable, line), value) in mem::take(&mut self.stored) {
            let (from, cells) = (self.selector.bits(value), self.variables.cells(variable));
            if line.stride != 0 {
                effects.push(put(self.variables, variable, from, Index::Line(line)));
            } else if line.offset < cells.len {
                let needed = self.variables.is_read_more(variable, self.written[&variable]);
                let (cell, before) = (cells.first + line.offset as u32, self.before.get(&place));
                effects.push(Effect::Scalar { from, cell, before: before.copied(), needed });
            }
        }
        for &(variable, index, from) in &self.scattered {
            effects.push(put(self.variables, variable, from, Index::Column(index)));
        }
        let Selector { schedule, terms, .. } = self.selector;
        let rows = schedule.ops.iter().flat_map(|op| op.rows.iter().map(|&row| (op.kind, row)));
        let checks = self.checks.iter().map(|&row| (Kind::Check, row));
        Traced { rows: rows.chain(checks).collect(), terms, sources, effects }
    }
}
