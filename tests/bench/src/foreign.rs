//! Generated C and JavaScript. A driver in each language times it as [`crate::timing`] would.

use std::fs;
use std::process::Command;

use crate::codecs::{self, COLUMNS};
use crate::commands::{pwsc, scratch};
use crate::inputs::Loaded;
use crate::table::{self, with_ratio};

const DRIVERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/drivers");

/// Runs a command, and gives what it printed.
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Writes the three files that a driver reads: each input is its 32-bit length, itself and a zero.
fn input_files(scheme: &Loaded) -> [String; 3] {
    let inputs = &scheme.inputs;
    [("valid", &inputs.valid), ("invalid", &inputs.invalid), ("messy", &inputs.messy)].map(
        |(name, all)| {
            let framed = all
                .iter()
                .map(|input| [&(input.len() as u32).to_le_bytes(), &input[..], &[0]].concat());
            fs::write(scratch(name), framed.collect::<Vec<_>>().concat()).unwrap();
            scratch(name)
        },
    )
}

/// Prints a table whose rows come from a driver, which prints its four times.
fn report(title: &str, how: &str, schemes: &[Loaded], driver: impl Fn(&Loaded) -> Command) {
    let about =
        format!("Nanoseconds a call {how}, and how many times as long as generated Rust takes.");
    table::begin(title, &about, &COLUMNS);
    for scheme in schemes {
        let printed = output(driver(scheme).args(input_files(scheme)));
        let times = printed.split_whitespace().map(|time| time.parse().unwrap_or(f64::NAN));
        let cells =
            times.zip(codecs::generated(scheme)).map(|(time, rust)| with_ratio(time, time / rust));
        table::row(&scheme.label(), cells);
    }
}

/// Prints the table for C.
pub fn c(schemes: &[Loaded]) {
    report("Generated C", "with `--optimize speed` and `cc -O2`", schemes, |scheme| {
        let (source, program) = (scratch("codec.c"), scratch("driver"));
        let generate =
            ["gen", scheme.subject.path, "--lang", "c", "--optimize", "speed", "-o", &source];
        output(&mut pwsc(&generate));
        let (schema, (min, max)) = (scheme.program.schema(), scheme.program.length());
        let name = scheme.program.name();
        let definitions = [
            format!("-DNAME(x)={name}_##x"),
            format!("-DCONSTANT(x)={}_##x", name.to_uppercase()),
            format!("-DSALTED={}", u8::from(!schema.salt.fields.is_empty())),
            format!("-DKEYED={}", u8::from(!schema.key.fields.is_empty())),
            format!("-DBLOCK={}", u8::from(scheme.program.is_block())),
            format!("-DVARYING={}", u8::from(min != max)),
        ];
        let mut cc = Command::new("cc");
        cc.args(["-O2", "-Wall", "-Wextra", "-I", &scratch(""), "-o", &program]).args(definitions);
        output(cc.args([format!("{DRIVERS}/driver.c"), source]));
        Command::new(program)
    });
}

/// Prints the table for JavaScript.
pub fn javascript(schemes: &[Loaded]) {
    report("Generated JavaScript", "under Node.js", schemes, |scheme| {
        let module = scratch("codec.mjs");
        output(&mut pwsc(&["gen", scheme.subject.path, "--lang", "js", "-o", &module]));
        let mut node = Command::new("node");
        let form = if scheme.program.is_block() { "block" } else { "text" };
        node.args([
            &format!("{DRIVERS}/../../../compiler/targets/benches/driver.js"),
            &module,
            form,
        ]);
        node
    });
}
