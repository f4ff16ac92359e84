//! The C back end, under the host's compiler and, with the feature `cc65`, on a 6502.

mod corpus;
mod interface;
mod names;

use std::path::PathBuf;

use pws_compiler::codec::Goal;
use pws_tests::c::{Toolchain, answers};
use pws_tests::trial::{Answer, Query, Trial};
use pws_tests::{random, schemes};

/// The host's compiler, as quick as it gets.
const HOST: Toolchain = Toolchain::Host(&[]);

/// A folder of a test's own.
fn folder(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("c").join(name)
}

/// A scheme with random queries.
fn trial(source: &str) -> Trial {
    let scheme = schemes::compile(source);
    let queries: Vec<Query> = random::queries(&scheme, 1, 12);
    Trial { source: source.into(), scheme, queries }
}

/// The answers of the generated C, which must be the reference evaluator's.
fn agree(name: &str, toolchain: Toolchain, goal: Goal, trials: &[Trial]) -> Vec<Vec<Answer>> {
    let answers =
        answers(&folder(name), toolchain, goal, trials).unwrap_or_else(|why| panic!("{why}"));
    for (trial, answers) in trials.iter().zip(&answers) {
        if let Some(difference) = trial.disagreement(answers) {
            panic!("{}\n{difference}", trial.source);
        }
    }
    answers
}
