//! Generated C, Rust and JavaScript, many schemes to a run of the compiler.

use std::fs;
use std::path::{Path, PathBuf};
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
    let folder = folder("rust");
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
        "extern crate self as pws_runtime;
        extern crate self as pws_samples;
        pub use pws_tests::linked::*;
        use pws_tests::trial::{{Answer, Query, Trial}};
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
    fs::write(folder.join("main.rs"), main).unwrap();
    let library = library();
    let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
    rustc.current_dir(&folder).args(["--edition=2024", "-Dwarnings", "main.rs", "-L"]);
    rustc.arg(library.parent().unwrap()).arg(format!("--extern=pws_tests={}", library.display()));
    let ran = output(&mut rustc).and_then(|_| output(&mut Command::new(folder.join("main"))));
    ran.map(drop).map_err(|why| format!("Rust fails\n{why}"))
}

/// The newest build of this package's library. A package of its own would build the compiler again.
fn library() -> PathBuf {
    let this = std::env::current_exe().unwrap();
    let built = fs::read_dir(this.parent().unwrap()).unwrap().map(Result::unwrap).filter(|file| {
        file.file_name()
            .to_str()
            .is_some_and(|name| name.starts_with("libpws_tests-") && name.ends_with(".rlib"))
    });
    built
        .max_by_key(|file| file.metadata().unwrap().modified().unwrap())
        .expect("the library is built")
        .path()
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
