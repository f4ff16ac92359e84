//! Runs a program, and notes the variables after each source statement.

use pws_compiler::ir::{Failure, Machine, MarkId, Stmt};
use pws_compiler::{Mark, Scheme, Watched};
use pws_runtime::schema::Value;

/// The most statements that are noted within loops.
const MOST_IN_LOOPS: usize = 5000;

/// A source statement that has run.
pub struct Step<'a> {
    /// The statement.
    pub mark: &'a Mark,
    /// The variables that it made, or else those that it only checked, with their values.
    pub values: Vec<(&'a Watched, Value)>,
    /// Whether they were only checked.
    pub checked: bool,
}

/// The notes from one run.
pub struct Trace<'a> {
    scheme: &'a Scheme,
    encoding: bool,
    rounds: bool,
    /// The statements, in the order in which they finished.
    pub steps: Vec<Step<'a>>,
}

impl<'a> Trace<'a> {
    /// Notes for one direction. Statements inside loops are left out unless `rounds` is set.
    pub fn new(scheme: &'a Scheme, encoding: bool, rounds: bool) -> Self {
        Trace { scheme, encoding, rounds, steps: Vec::new() }
    }

    /// Runs a block.
    pub fn run(&mut self, machine: &mut Machine, block: &[Stmt]) -> Result<(), Failure> {
        for stmt in block {
            match stmt {
                Stmt::If { condition, then, otherwise } => {
                    let taken = if machine.eval(condition) != 0 { then } else { otherwise };
                    self.run(machine, taken)?;
                }
                Stmt::Mark(mark) => self.note(*mark, machine),
                _ => machine.trace(std::slice::from_ref(stmt), &mut |mark, machine| {
                    if self.rounds && self.steps.len() < MOST_IN_LOOPS {
                        self.note(mark, machine);
                    }
                })?,
            }
        }
        Ok(())
    }

    fn note(&mut self, mark: MarkId, machine: &Machine) {
        let mark = &self.scheme.marks[mark.0 as usize];
        let (made, used) =
            if self.encoding { (&mark.made, &mark.consumed) } else { (&mark.consumed, &mark.made) };
        let shown = if made.is_empty() { used } else { made };
        let values = shown.iter().map(|watched| (watched, value(watched, machine))).collect();
        self.steps.push(Step { mark, values, checked: made.is_empty() });
    }
}

/// What a variable holds.
pub fn value(watched: &Watched, machine: &Machine) -> Value {
    let cells: Vec<_> = watched.vars.iter().map(|&var| machine.read(var)).collect();
    Value::read(&watched.ty, &cells, 0, 0)
}
