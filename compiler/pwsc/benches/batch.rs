//! Times `pwsc --batch`, as a whole process, beside serde_json alone reading and writing the same
//! states as `Value`s.
//!
//! `cargo bench -p pwsc [-- SCHEME...]`; the states are those of the scheme's vectors.

use std::fs::{self, File};
use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;

/// About how many bytes of states a run takes.
const SIZE: usize = 50 << 20;
const ROUNDS: usize = 7;

fn main() {
    let mut schemes: Vec<_> = std::env::args().skip(1).filter(|a| !a.starts_with('-')).collect();
    if schemes.is_empty() {
        schemes = ["mmx", "metroid", "dq1", "faxanadu", "punch-out"].map(String::from).into();
    }
    println!("ns a line      serde_json          decode          encode");
    schemes.iter().for_each(|scheme| measure(scheme));
}

fn measure(scheme: &str) {
    let path = format!("{}/../../tests/vectors/{scheme}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(path).expect("the scheme has vectors");
    let vectors = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let vectors: Vec<_> = vectors.filter(|vector| vector["state"].is_object()).collect();
    let line = |vector: &Value, members: [&str; 3]| {
        let kept = members.iter().filter_map(|&name| Some((name, vector.get(name)?.clone())));
        format!("{}\n", kept.collect::<Value>())
    };
    let count = SIZE / line(&vectors[0], ["state", "salt", "key"]).len();
    let mut random = fastrand::Rng::with_seed(1);
    let picked: Vec<_> = (0..count).map(|_| &vectors[random.usize(..vectors.len())]).collect();
    let lines = |members| picked.iter().map(|vector| line(vector, members)).collect::<String>();
    let (states, passwords) = (lines(["state", "salt", "key"]), lines(["password", "key", ""]));
    let folder = tempfile::tempdir().unwrap();
    let files = [("decode", &passwords), ("encode", &states)].map(|(command, lines)| {
        fs::write(folder.path().join(command), lines).unwrap();
        folder.path().join(command)
    });
    let runs: [&dyn Fn(); 3] =
        [&|| through_values(&states), &|| batch("decode", scheme, &files[0]), &|| {
            batch("encode", scheme, &files[1])
        }];
    let mut best = [f64::MAX; 3];
    for _ in 0..ROUNDS {
        for (best, run) in best.iter_mut().zip(runs) {
            let start = Instant::now();
            run();
            *best = best.min(start.elapsed().as_nanos() as f64 / count as f64);
        }
    }
    let [serde, decode, encode] = best;
    let ratios = [serde / decode, serde / encode];
    println!(
        "{scheme:14}{serde:11.0}{decode:9.0} {:5.1}x{encode:9.0} {:5.1}x",
        ratios[0], ratios[1]
    );
}

/// The baseline pays for no process and no I/O.
fn through_values(states: &str) {
    let mut out = Vec::new();
    for line in states.lines() {
        out.clear();
        serde_json::to_writer(&mut out, &serde_json::from_str::<Value>(line).unwrap()).unwrap();
        black_box(&out);
    }
}

fn batch(command: &str, scheme: &str, input: &Path) {
    let mut pwsc = Command::new(env!("CARGO_BIN_EXE_pwsc"));
    pwsc.args([command, scheme, "--batch"]).stdin(File::open(input).unwrap()).stdout(Stdio::null());
    assert!(pwsc.status().unwrap().success());
}
