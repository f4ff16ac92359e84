//! Builds generated C with a driver, and asks it questions.

mod driver;
mod wire;

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use pws_compiler::codec::Goal;

use crate::trial::{Answer, Trial};

/// The warnings that generated and hand-written C must pass.
pub const STRICT: [&str; 5] = ["-std=c89", "-pedantic", "-Wall", "-Wextra", "-Werror"];

/// What builds and runs the C.
#[derive(Clone, Copy, Debug)]
pub enum Toolchain<'a> {
    /// The host's compiler, with the strict warnings, the sanitizers and these further flags.
    Host(&'a [&'a str]),
    /// cc65, and its simulator of the 6502.
    Cc65,
}

/// Runs a command, and gives what it printed, or else all that it said.
pub fn output(command: &mut Command) -> Result<Vec<u8>, String> {
    let done = command.output().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if done.status.success() {
        return Ok(done.stdout);
    }
    Err(format!("{command:?}: {}\n{}", done.status, String::from_utf8_lossy(&done.stderr)))
}

/// Writes a scheme's two files, named by its prefix, and gives the name of the source.
pub fn write_files(directory: &Path, scheme: &pws_compiler::Scheme, goal: Goal) -> String {
    let name = pws_targets::c::prefix(scheme);
    let files = pws_targets::c::generate(scheme, goal, &format!("{name}.h")).unwrap();
    fs::create_dir_all(directory).unwrap();
    fs::write(directory.join(format!("{name}.h")), files.header).unwrap();
    fs::write(directory.join(format!("{name}.c")), files.source).unwrap();
    format!("{name}.c")
}

/// Builds the schemes, whose names differ, into one program in `directory`, and runs their
/// queries. A driver that finds the interface breaking its own promises aborts.
pub fn answers(
    directory: &Path,
    toolchain: Toolchain,
    goal: Goal,
    trials: &[Trial],
) -> Result<Vec<Vec<Answer>>, String> {
    let sources: Vec<_> =
        trials.iter().map(|trial| write_files(directory, &trial.scheme, goal)).collect();
    fs::write(directory.join("driver.h"), include_str!("driver.h")).unwrap();
    fs::write(directory.join("test-driver.c"), driver::source(trials)).unwrap();
    fs::write(directory.join("queries"), wire::queries(trials)).unwrap();
    let program = directory.join("program");
    let (mut build, mut run);
    match toolchain {
        Toolchain::Host(flags) => {
            (build, run) = (Command::new("cc"), Command::new(&program));
            build
                .args(STRICT)
                .args(["-fsanitize=address,undefined", "-fno-sanitize-recover=all"])
                .args(flags);
            // The leak checker needs `ptrace`, which containers often deny, and there is no heap.
            run.env("ASAN_OPTIONS", "detect_leaks=0");
        }
        Toolchain::Cc65 => {
            (build, run) = (Command::new("cl65"), Command::new("sim65"));
            build.args(["-t", "sim6502", "-O"]);
            run.args(["-x", "2000000000"]).arg(&program);
        }
    }
    output(build.current_dir(directory).args(["-o", "program", "test-driver.c"]).args(sources))?;
    let replies = output(run.stdin(File::open(directory.join("queries")).unwrap()))?;
    Ok(wire::answers(trials, &replies))
}
