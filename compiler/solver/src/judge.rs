//! Tells which of many concrete passwords decode.

use pws_compiler::Scheme;
use pws_runtime::schema::{Type, Value};

use crate::Exhausted;
use crate::engine::Tape;
use crate::model::{self, Valid};
use crate::symbolic::{Term, Terms};

/// The decoder's checks for one key and one length.
pub struct Judge {
    tape: Tape,
    length: usize,
}

impl Judge {
    pub fn new(scheme: &Scheme, key: &Value, length: usize) -> Result<Judge, Exhausted> {
        let mut terms = Terms::new();
        let key = model::key(&mut terms, scheme, key);
        let highest = |at| Type::Symbol(model::alphabet(scheme, at).clone()).bounds().1;
        let symbols: Vec<Term> = (0..length).map(|at| terms.input(0, highest(at).max(1))).collect();
        let conditions = model::validity(&mut terms, scheme, &symbols, &key, Valid::Accepted)?;
        let accepted = terms.all(conditions);
        let problem = terms.problem(&symbols, &[], &[accepted]);
        Ok(Judge { tape: Tape::new(&problem, &problem.outputs), length })
    }

    /// The steps that it takes to make and judge this many passwords.
    pub fn cost(&self, passwords: usize) -> u64 {
        self.tape.cost(passwords) + (passwords * self.length / 16) as u64
    }

    /// Tells `accept` the position of each password that decodes, of `count` that lie end to end.
    pub fn run(&self, passwords: &[u16], count: usize, mut accept: impl FnMut(usize)) {
        self.tape.run(passwords, count, |at, accepted| {
            if accepted[0] != 0 {
                accept(at);
            }
        });
    }
}
