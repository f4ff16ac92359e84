//! Beside other people's libraries.

use std::fs::{self, File};
use std::hint::black_box;
use std::process::Stdio;

use data_encoding::BASE32_NOPAD;
use pws_macros::password_scheme;
use serde_json::{Value, json};

use crate::commands::{pwsc, scratch};
use crate::inputs::Loaded;
use crate::table::{self, figure, with_ratio};
use crate::timing::{self, Case};

#[password_scheme("short.pws")]
#[derive(Clone, Copy, Debug, PartialEq, bitcode::Encode, bitcode::Decode)]
struct Short;

impl Short {
    fn from_number(number: u64) -> Short {
        let [a, b, c, rest, ..] = number.to_le_bytes();
        Short { a, b, c, d: rest & 1 != 0, e: rest & 2 != 0 }
    }

    fn number(self) -> u64 {
        let rest = u8::from(self.d) | u8::from(self.e) << 1;
        u32::from_le_bytes([self.a, self.b, self.c, rest]).into()
    }
}

/// The cases for one library, after a check that its codes come back.
fn round_trip<'a, T: AsRef<str>>(
    states: &'a [Short],
    mut encode: impl FnMut(&Short) -> T + 'a,
    mut decode: impl FnMut(&str) -> Option<Short> + 'a,
) -> [Case<'a>; 2] {
    let codes: Vec<String> = states.iter().map(|state| encode(state).as_ref().to_owned()).collect();
    assert!(codes.iter().zip(states).all(|(code, state)| decode(code) == Some(*state)));
    [Case::new(states, encode), Case::new(codes, move |code: &String| decode(code))]
}

/// Prints an automatic password beside libraries for short codes.
pub fn short_codes(_: &[Loaded]) {
    let rng = &mut fastrand::Rng::with_seed(1);
    let states: Vec<_> = (0..4096).map(|_| Short::from_number(rng.u64(..))).collect();
    let (sqids, harsh) = (sqids::Sqids::default(), harsh::Harsh::default());
    let (mut writer, mut reader) = (bitcode::Buffer::new(), bitcode::Buffer::new());
    let check = |bytes: &[u8]| (crc32fast::hash(bytes) as u16).to_le_bytes();
    let cases = [
        round_trip(&states, |state| state.encode().unwrap(), |code| Short::decode(code).ok()),
        round_trip(
            &states,
            |state| sqids.encode(&[state.number()]).unwrap(),
            |code| sqids.decode(code).pop().map(Short::from_number),
        ),
        round_trip(
            &states,
            |state| harsh.encode(&[state.number()]),
            |code| harsh.decode(code).ok()?.pop().map(Short::from_number),
        ),
        round_trip(
            &states,
            |state| {
                let mut bytes = bitcode::encode(state);
                bytes.extend(check(&bytes));
                BASE32_NOPAD.encode(&bytes)
            },
            |code| {
                let all = BASE32_NOPAD.decode(code.as_bytes()).ok()?;
                let (bytes, sum) = all.split_last_chunk()?;
                (check(bytes) == *sum).then(|| bitcode::decode(bytes).ok())?
            },
        ),
        round_trip(
            &states,
            move |state| {
                let (bytes, mut all) = (writer.encode(state), [0; 16]);
                all[..bytes.len()].copy_from_slice(bytes);
                all[bytes.len()..][..2].copy_from_slice(&check(bytes));
                BASE32_NOPAD.encode(&all[..bytes.len() + 2])
            },
            move |code| {
                let mut all = [0; 16];
                let all = all.get_mut(..BASE32_NOPAD.decode_len(code.len()).ok()?)?;
                BASE32_NOPAD.decode_mut(code.as_bytes(), all).ok()?;
                let (bytes, sum) = all.split_last_chunk()?;
                (check(bytes) == *sum).then(|| reader.decode(bytes).ok())?
            },
        ),
    ];
    let times = timing::least(cases.into_iter().flatten());
    let about = "Nanoseconds a call on a state of 26 bits, and how many times as long as an \
        automatic password takes, with its search for a code without blocked words.";
    table::begin("Short codes", about, &["Library", "encode", "decode"]);
    let names = [
        "generated Rust",
        "sqids",
        "harsh",
        "bitcode, CRC and base 32",
        "the same, with buffers used again",
    ];
    for (name, row) in names.iter().zip(times.chunks(2)) {
        table::row(name, (0..2).map(|at| with_ratio(row[at], row[at] / times[at])));
    }
}

/// About how many bytes of states a batch has.
const BATCH_BYTES: usize = 16 << 20;

/// Prints `--batch`, as a whole process, beside serde_json with no process and no I/O.
pub fn batch(schemes: &[Loaded]) {
    let about = "Nanoseconds a line for serde_json alone to read and write the states as \
        `Value`s, then for `pwsc`, with how many times as fast it is.";
    table::begin(
        "Batches",
        about,
        &["Scheme", "serde_json", "`encode --batch`", "`decode --batch`"],
    );
    for scheme in schemes {
        let line = |password: &Vec<u8>| {
            let text = match scheme.program.is_block() {
                true => data_encoding::HEXLOWER.encode(password),
                false => String::from_utf8_lossy(password).into_owned(),
            };
            format!("{}\n", json!({ "password": text }))
        };
        let run = |command: &str, output: Stdio| {
            let mut pwsc = pwsc(&[command, scheme.subject.path, "--batch"]);
            pwsc.stdin(File::open(scratch(command)).unwrap()).stdout(output);
            let output = pwsc.output().expect("pwsc runs");
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8(output.stdout).expect("JSON is text")
        };
        let passwords: String = scheme.inputs.valid.iter().map(line).collect();
        fs::write(scratch("decode"), &passwords).unwrap();
        let states = run("decode", Stdio::piped());
        let copies = (BATCH_BYTES / states.len()).max(1);
        fs::write(scratch("decode"), passwords.repeat(copies)).unwrap();
        fs::write(scratch("encode"), states.repeat(copies)).unwrap();

        let mut out = Vec::new();
        let alone = Case::new(states.lines().collect::<Vec<_>>(), move |line| {
            out.clear();
            serde_json::to_writer(&mut out, &serde_json::from_str::<Value>(line).unwrap()).unwrap();
            black_box(&out).len()
        });
        let [encode, decode] = ["encode", "decode"]
            .map(|command| Case::new([command], |command| run(command, Stdio::null())));
        let times = timing::least([alone, encode, decode]);
        let lines = (copies * scheme.inputs.valid.len()) as f64;
        let cell = |time: f64| with_ratio(time / lines, times[0] * lines / time);
        table::row(&scheme.label(), [figure(times[0]), cell(times[1]), cell(times[2])]);
    }
}
