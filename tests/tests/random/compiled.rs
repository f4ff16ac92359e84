//! Generated C, Rust and JavaScript, many schemes to a run of the compiler.

use std::fs;
use std::path::Path;
use std::process::Command;

use pws_compiler::codec::Goal;
use pws_tests::c::{Toolchain, answers, output};
use pws_tests::generated::glue;
use pws_tests::trial::Trial;

use crate::{Verdict, compare, folder, run, seeds};

fn c(name: &str, toolchain: Toolchain, goal: Goal, trials: &[Trial]) -> Verdict {
    let answers =
        answers(&folder(name), toolchain, goal, trials).map_err(|why| format!("C fails\n{why}"))?;
    compare(&format!("C for {goal:?}"), trials, &answers)
}

#[test]
fn c_agrees() {
    run(seeds(8), 20, |trials| {
        c("c", Toolchain::Host(&[]), Goal::Size, trials)?;
        c("c", Toolchain::Host(&[]), Goal::Speed, trials)
    });
}

#[cfg(feature = "cc65")]
#[test]
fn a_6502_agrees() {
    run(seeds(30), 1, |trials| c("6502", Toolchain::Cc65, Goal::Size, trials));
}

/// The program makes the same queries again, from the source and the seed in the scheme's name.
fn rust(trials: &[Trial]) -> Verdict {
    let (folder, tests) = (folder("rust"), Path::new(env!("CARGO_MANIFEST_DIR")));
    let (mut modules, mut checks) = (String::new(), String::new());
    for Trial { source, scheme, .. } in trials {
        let mut answers = String::new();
        for goal in [Goal::Speed, Goal::Size] {
            let module = format!("{}_{goal:?}", scheme.name).to_lowercase();
            let code = pws_compiler::rust::source(scheme, goal);
            modules += &format!("pub mod {module} {{\n{code}\n{}\n}}\n", glue(scheme));
            answers += &format!("{module}::answer,");
        }
        checks += &format!("check({source:?}, {}, [{answers}]);\n", &scheme.name[1..]);
    }
    let main = format!(
        "use pws_tests::trial::{{Answer, Query, Trial}};
        {modules}
        fn check(source: &str, seed: u64, goals: [fn(&Query) -> Answer; 2]) {{
            let scheme = pws_tests::schemes::compile(source);
            let queries = pws_tests::random::queries(&scheme, seed, 6);
            let trial = Trial {{ source: source.into(), scheme, queries }};
            for answer in goals {{
                let answers: Vec<_> = trial.queries.iter().map(answer).collect();
                assert_eq!(trial.disagreement(&answers), None);
            }}
        }}
        fn main() {{ {checks} }}"
    );
    let manifest = format!(
        "[package]\nname = \"random-schemes\"\nedition = \"2024\"\n[workspace]\n\
         [[bin]]\nname = \"random-schemes\"\npath = \"main.rs\"\n[profile.dev]\ndebug = false\n\
         [lints.rust]\nwarnings = \"deny\"\n[dependencies]\n\
         pws-tests.path = {tests:?}\npws-samples.path = {:?}\npws-runtime.path = {:?}\n",
        tests.join("samples"),
        tests.join("../runtime"),
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(tests.join("../Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    fs::write(folder.join("main.rs"), main).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&folder).args(["run", "--quiet", "--offline", "--target-dir"]);
    output(cargo.arg(folder.join("../../.."))).map(drop).map_err(|why| format!("Rust fails\n{why}"))
}

#[test]
fn rust_agrees() {
    run(seeds(8), 25, rust);
}

#[cfg(feature = "node")]
#[test]
fn javascript_agrees() {
    run(seeds(40), 20, |trials| {
        [Goal::Speed, Goal::Size].into_iter().try_for_each(|goal| {
            let answers = pws_tests::js::answers(&folder("javascript"), goal, trials);
            compare(
                &format!("JavaScript for {goal:?}"),
                trials,
                &answers.map_err(|why| format!("Node fails\n{why}"))?,
            )
        })
    });
}
