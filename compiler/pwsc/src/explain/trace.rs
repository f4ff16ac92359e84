//! Runs a program, and notes the variables after each source statement.

use pws_compiler::ir::{Failure, Machine, MarkId, Stmt, walk};
use pws_compiler::{Mark, Scheme, Span, Watched};
use pws_runtime::schema::Value;

/// Loops are shown round by round only while the notes stay within this many.
const MOST_NOTES: usize = 5000;

/// Something that happened.
pub enum Note<'a> {
    /// A source statement ran.
    Statement(Span),
    /// It left a variable with this value, or only checked that it has it.
    Value { watched: &'a Watched, value: Value, checked: bool },
    /// A round of the loop around this statement starts; both numbers count from 1.
    Round { first: Span, round: u128, of: u128 },
    /// A loop that is shown only once has finished so many rounds.
    Rounds(u128),
}

/// The notes from one run.
pub struct Trace<'a> {
    scheme: &'a Scheme,
    encoding: bool,
    rounds: bool,
    /// What happened, in order.
    pub notes: Vec<Note<'a>>,
}

impl<'a> Trace<'a> {
    /// Notes for one direction. A loop's statements are noted once, unless `rounds` is set.
    pub fn new(scheme: &'a Scheme, encoding: bool, rounds: bool) -> Self {
        Trace { scheme, encoding, rounds, notes: Vec::new() }
    }

    /// Runs a block.
    pub fn run(&mut self, machine: &mut Machine, block: &[Stmt]) -> Result<(), Failure> {
        for stmt in block {
            match stmt {
                Stmt::If { condition, then, otherwise } => {
                    let taken = if machine.eval(condition) != 0 { then } else { otherwise };
                    self.run(machine, taken)?;
                }
                Stmt::For { counter, count, limit, body } if let Some(first) = first_mark(body) => {
                    let of = machine.eval(count).min((*limit).into());
                    let each = self.rounds && self.notes.len() as u128 + of <= MOST_NOTES as u128;
                    let (mut met, mut done) = (Vec::new(), 0);
                    let result = (0..of).try_for_each(|round| {
                        machine.set(*counter, 0, round);
                        if each {
                            let first = self.mark(first).span;
                            self.notes.push(Note::Round { first, round: round + 1, of });
                            return self.run(machine, body);
                        }
                        let mut meet =
                            |mark, _: &Machine| met.extend((!met.contains(&mark)).then_some(mark));
                        machine.trace(body, &mut meet).map(|()| done += 1)
                    });
                    self.summarise(&met, done, machine);
                    result?;
                }
                Stmt::Mark(mark) => self.note(self.mark(*mark), machine),
                _ => machine.run(std::slice::from_ref(stmt))?,
            }
        }
        Ok(())
    }

    fn mark(&self, mark: MarkId) -> &'a Mark {
        &self.scheme.marks[mark.0 as usize]
    }

    /// The variables that a statement leaves behind in this direction, and those that it takes.
    fn effects(&self, mark: &'a Mark) -> (&'a [Watched], &'a [Watched]) {
        if self.encoding { (&mark.made, &mark.consumed) } else { (&mark.consumed, &mark.made) }
    }

    fn show(&mut self, watched: &'a Watched, checked: bool, machine: &Machine) {
        self.notes.push(Note::Value { watched, value: value(watched, machine), checked });
    }

    fn note(&mut self, mark: &'a Mark, machine: &Machine) {
        self.notes.push(Note::Statement(mark.span));
        let (left, taken) = self.effects(mark);
        let checked = left.is_empty() && !self.encoding;
        for watched in if checked { taken } else { left } {
            self.show(watched, checked, machine);
        }
    }

    /// Notes a loop's statements once, and then the variables that outlive a round.
    fn summarise(&mut self, met: &[MarkId], rounds: u128, machine: &Machine) {
        let mut alive: Vec<&Watched> = Vec::new();
        for &mark in met {
            self.notes.push(Note::Statement(self.mark(mark).span));
            let (left, taken) = self.effects(self.mark(mark));
            alive.retain(|one| !left.iter().chain(taken).any(|other| other.vars == one.vars));
            alive.extend(left);
        }
        self.notes.extend((!met.is_empty()).then_some(Note::Rounds(rounds)));
        alive.into_iter().for_each(|watched| self.show(watched, false, machine));
    }
}

/// The first source statement in a block. A loop without any is only part of some statement.
pub fn first_mark(block: &[Stmt]) -> Option<MarkId> {
    let mut first = None;
    walk(block, &mut |stmt| {
        if let Stmt::Mark(mark) = stmt {
            first.get_or_insert(*mark);
        }
    });
    first
}

/// What a variable holds.
pub fn value(watched: &Watched, machine: &Machine) -> Value {
    let cells: Vec<_> = watched.vars.iter().map(|&var| machine.read(var)).collect();
    Value::read(&watched.ty, &cells, 0, 0)
}
