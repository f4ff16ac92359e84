//! Generated JavaScript against the reference evaluator, on every bundled and fresh scheme.

use std::path::Path;

use pws_compiler::codec::Goal;
use pws_tests::trial::Trial;
use pws_tests::{js, random, schemes};

#[test]
fn modules_agree_with_the_reference() {
    let trial = |(name, text): (&str, String)| {
        let scheme = schemes::compile(&text);
        let states = if scheme.length.1 > 200 { 2 } else { 30 };
        Trial { source: name.to_owned(), queries: random::queries(&scheme, 1, states), scheme }
    };
    let trials: Vec<_> = schemes::all().map(trial).collect();
    for goal in [Goal::Speed, Goal::Size] {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("js-{goal:?}"));
        let answers = js::answers(&folder, goal, &trials).unwrap_or_else(|why| panic!("{why}"));
        for (trial, answers) in trials.iter().zip(answers) {
            assert_eq!(trial.disagreement(&answers), None, "{} for {goal:?}", trial.source);
        }
    }
}
