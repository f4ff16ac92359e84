//! Random schemes: each keeps the law, and every way of running it gives the same answers.
//!
//! `PWS_SCHEMES=N` runs `N` schemes in each test, and `PWS_SEED=S` starts from the seed `S`.
//! A scheme that fails is shrunk before it is shown, unless `PWS_WHOLE` is set.

mod compiled;
mod evaluated;
#[path = "../../../compiler/core/tests/opt/strict.rs"]
mod strict;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pws_compiler::{File, NoFiles, compile};
use pws_tests::random::{self, Size};
use pws_tests::trial::Trial;

/// What is wrong, in words whose first line names the kind of fault.
type Verdict = Result<(), String>;

fn seeds(usual: u64) -> Range<u64> {
    let setting =
        |name| std::env::var(name).ok().map(|value| value.parse::<u64>().expect("a number"));
    let first = setting("PWS_SEED").unwrap_or(0);
    first..first + setting("PWS_SCHEMES").unwrap_or(usual)
}

/// A panic is a finding like any other.
fn caught<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Err(format!("a panic\n{}", text.or(panic.downcast_ref().copied()).unwrap_or_default()))
    })
}

fn trial(source: &str, seed: u64) -> Result<Trial, String> {
    caught(|| {
        let built = compile(File { name: "random.pws".into(), text: source.into() }, &mut NoFiles);
        let render = |diagnostic| built.sources.render(diagnostic, false);
        let scheme =
            built.scheme.ok_or_else(|| built.diagnostics.iter().map(render).collect::<String>())?;
        Ok(Trial { source: source.into(), queries: random::queries(&scheme, seed, 6), scheme })
    })
}

/// Runs `test` on the schemes in batches, and reports each one that fails alone.
fn run(seeds: Range<u64>, batch: usize, test: impl Fn(&[Trial]) -> Verdict) {
    let source = |seed| random::scheme(seed, if seed % 8 == 7 { Size::Tiny } else { Size::Full });
    let mut failed = Vec::new();
    for seeds in seeds.collect::<Vec<_>>().chunks(batch) {
        let trials: Result<Vec<_>, _> =
            seeds.iter().map(|&seed| trial(&source(seed), seed)).collect();
        if trials.and_then(|trials| caught(|| test(&trials))).is_ok() {
            continue;
        }
        let before = failed.len();
        for &seed in seeds {
            let alone =
                |source: &str| trial(source, seed).and_then(|trial| caught(|| test(&[trial])));
            let mut source = source(seed);
            let Err(why) = alone(&source) else { continue };
            // Most cuts give a scheme that does not compile, which costs little to find.
            if failed.is_empty() && std::env::var_os("PWS_WHOLE").is_none() {
                let alike = |other: String| other.lines().next() == why.lines().next();
                source = random::shrink(&source, |source| alone(source).is_err_and(alike));
            }
            eprintln!("=== seed {seed}: {}\n{source}", alone(&source).unwrap_err());
            failed.push(seed);
        }
        assert!(failed.len() > before, "the seeds {seeds:?} fail only together");
    }
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
}

/// Whether each scheme's answers are the reference evaluator's.
fn compare(what: &str, trials: &[Trial], answers: &[Vec<pws_tests::trial::Answer>]) -> Verdict {
    assert_eq!(trials.len(), answers.len());
    let difference =
        trials.iter().zip(answers).find_map(|(trial, answers)| trial.disagreement(answers));
    difference.map_or(Ok(()), |difference| Err(format!("{what} differs\n{difference}")))
}

/// A folder of a test's own.
fn folder(name: &str) -> std::path::PathBuf {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("random").join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}
