//! `pwsc` itself, timed as a whole process.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, fs};

use pws_samples::fresh;

use crate::inputs::{Loaded, texts};
use crate::table::{self, figure, with_ratio};

/// After this long a command is stopped.
const PATIENCE: Duration = Duration::from_secs(10);

/// The folder of this program, where cargo also puts an optimised `pwsc`.
fn folder() -> PathBuf {
    env::current_exe().expect("a program has a path").with_file_name("")
}

/// The path of `pwsc`, which is built on first use unless `PWSC` names one.
static PWSC: LazyLock<PathBuf> = LazyLock::new(|| {
    env::var_os("PWSC").map(PathBuf::from).unwrap_or_else(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--quiet", "--release", "-p", "pwsc"]);
        let built = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).status();
        assert!(built.expect("cargo runs").success(), "pwsc does not build");
        folder().join("../release/pwsc")
    })
});

/// A call of `pwsc`.
pub fn pwsc(arguments: &[&str]) -> Command {
    let mut command = Command::new(&*PWSC);
    command.args(arguments);
    command
}

/// A path for a file that the benchmarks write.
pub fn scratch(name: &str) -> String {
    let folder = folder().join("pws-bench-files");
    fs::create_dir_all(&folder).expect("the target folder can be written");
    folder.join(name).to_string_lossy().into_owned()
}

/// The least milliseconds of a few runs, or else what went wrong.
fn milliseconds(arguments: &[&str]) -> Result<f64, String> {
    let (begun, mut best) = (Instant::now(), f64::MAX);
    for _ in 0..9 {
        let mut command = pwsc(arguments);
        let start = Instant::now();
        let mut child =
            command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("pwsc runs");
        let status = loop {
            match child.try_wait().expect("pwsc can be waited for") {
                Some(status) => break status,
                None if start.elapsed() > PATIENCE => {
                    child.kill().and_then(|()| child.wait()).expect("pwsc can be stopped");
                    return Err(format!("over {PATIENCE:?}"));
                }
                None => std::thread::sleep(Duration::from_micros(50)),
            }
        };
        // A search or a repair that finds nothing has still done its work.
        if !(status.success()
            || status.code() == Some(1) && matches!(arguments[0], "search" | "repair"))
        {
            return Err("fails".to_owned());
        }
        best = best.min(start.elapsed().as_secs_f64() * 1e3);
        if begun.elapsed() > Duration::from_millis(300) {
            break;
        }
    }
    Ok(best)
}

/// The peak megabytes of one run, as GNU time tells it.
fn megabytes(arguments: &[&str]) -> f64 {
    let mut time = Command::new("time");
    let output = time.args(["-f", "%M"]).arg(&*PWSC).args(arguments).output();
    let said = String::from_utf8(output.expect("GNU time is installed").stderr).unwrap_or_default();
    said.lines().last().and_then(|line| line.parse().ok()).map_or(f64::NAN, |kb: f64| kb / 1024.0)
}

/// A password whose last three characters, other than separators, are wildcards.
fn pattern(password: &str) -> String {
    let mut open = 3;
    let mut characters: Vec<_> = password.chars().collect();
    for character in characters.iter_mut().rev().filter(|c| !matches!(c, ' ' | '-')) {
        if open > 0 {
            (*character, open) = ('_', open - 1);
        }
    }
    characters.into_iter().collect()
}

/// Prints the time of each command on each scheme.
pub fn report(schemes: &[Loaded]) {
    let about = "Milliseconds for the whole process. `gen` writes Rust, `search` fills in the \
        last three symbols, and `repair` is given one wrong symbol.";
    let columns =
        ["Scheme", "`check`", "MB", "`compile`", "`gen`", "`analyze`", "`search`", "`repair`"];
    table::begin("Commands", about, &columns);
    let (image, code) = (scratch("out.pwb"), scratch("out.rs"));
    for scheme in schemes {
        let path = scheme.subject.path;
        let time = |arguments: &[&str]| milliseconds(arguments).map_or_else(|fault| fault, figure);
        let mut cells = vec![
            time(&["check", path]),
            figure(megabytes(&["check", path])),
            time(&["compile", path, "-o", &image]),
            time(&["gen", path, "--lang", "rust", "-o", &code]),
            time(&["analyze", path]),
        ];
        if scheme.program.is_block() {
            cells.extend(["-", "-"].map(String::from));
        } else {
            let (valid, invalid) =
                (texts(&scheme.inputs.valid)[0], texts(&scheme.inputs.invalid)[0]);
            let grid = scheme.program.tables().is_some_and(|tables| tables.columns != 0);
            let open =
                if grid { format!("{} _", &valid[..valid.len() / 2]) } else { pattern(valid) };
            cells.extend([time(&["search", path, &open]), time(&["repair", path, invalid])]);
        }
        table::row(&scheme.label(), cells);
    }
}

/// Prints how checking and compiling grow with a scheme.
pub fn scaling(_: &[Loaded]) {
    let about = "A scheme ten times as large, and how many times as much it takes.";
    let columns = ["Scheme", "`check`, ms", "`check`, MB", "`compile`, ms", "`compile`, MB"];
    table::begin("Growth", about, &columns);
    type Source = fn(u32) -> String;
    let families: [(&str, u32, Source); 4] = [
        ("symbols", 260, fresh::long),
        ("automatic bits", 1500, fresh::deck),
        ("fields", 500, fresh::wide),
        ("slots", 20_000, fresh::slots),
    ];
    let (path, image) = (scratch("grown.pws"), scratch("out.pwb"));
    for (unit, size, source) in families {
        let [small, large] = [size, 10 * size].map(|size| {
            fs::write(&path, source(size)).unwrap();
            let measure = |arguments: &[&str]| match milliseconds(arguments) {
                Ok(time) => [time, megabytes(arguments)],
                Err(_) => [f64::NAN; 2],
            };
            [measure(&["check", &path]), measure(&["compile", &path, "-o", &image])].concat()
        });
        let cells = large.iter().zip(small).map(|(&large, small)| with_ratio(large, large / small));
        table::row(&format!("{size} to {} {unit}", 10 * size), cells);
    }
}
