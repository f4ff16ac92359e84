//! Bytes and cycles of generated C on a 6502, beside hand-written C. The simulator counts cycles,
//! so every run gives the same figures.
//!
//! `cargo test -p pws-tests --features cc65 --bench 6502 [-- SCHEME...]`

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use pws_compiler::codec::Goal;
use pws_compiler::{Data, Scheme};
use pws_tests::c::{output, write_files};
use pws_tests::random::value;
use pws_tests::schemes;

const AUTOMATIC: &str = "scheme automatic; state { level: u6, coins: u12, items: u8 }";
const PASSWORDS: usize = 32;

/// What the symbol-level encoder and decoder cost together.
struct Cost {
    /// Code and tables, with the routines of cc65's library that only they need.
    rom: u64,
    /// Static memory. Arguments take a dozen bytes of stack besides.
    ram: u64,
    /// Mean cycles of a call.
    encode: u64,
    decode: u64,
    /// The bytes of the decoded states.
    states: Vec<u8>,
}

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    println!("{:<22}{:>7}{:>6}{:>10}{:>10}", "", "ROM", "RAM", "encode", "decode");
    let show = |name: &str, Cost { rom, ram, encode, decode, .. }: &Cost| {
        println!("{name:<22}{rom:>7}{ram:>6}{encode:>10}{decode:>10}");
    };
    for &(name, source) in [("automatic", AUTOMATIC)].iter().chain(pws_schemes::ALL) {
        if !wanted.is_empty() && !wanted.iter().any(|word| word == name) {
            continue;
        }
        let scheme = schemes::compile(source);
        if scheme.text.is_none() || !scheme.key.fields.is_empty() {
            continue;
        }
        let directory = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("6502").join(name);
        write_files(&directory, &scheme, Goal::Size);
        let cost = measure(&directory, &scheme);
        show(name, &cost);
        if name == "automatic" {
            assert!(cost.decode <= 200_000);
        } else if name == "mmx" {
            let directory = directory.with_file_name("mmx-by-hand");
            fs::create_dir_all(&directory).unwrap();
            fs::write(directory.join("mmx.c"), include_str!("../baselines/c/mmx.c")).unwrap();
            fs::write(directory.join("mmx.h"), include_str!("../baselines/c/mmx.h")).unwrap();
            let by_hand = measure(&directory, &scheme);
            show("mmx, by hand", &by_hand);
            assert_eq!(cost.states, by_hand.states);
            assert!(cost.rom <= 2048 && cost.ram <= 64);
            assert!(cost.encode <= by_hand.encode && cost.decode <= by_hand.decode);
        }
    }
}

/// Passwords of random states, each after its length.
fn passwords(scheme: &Scheme) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(1);
    let encoded = std::iter::repeat_with(|| {
        let [state, salt, key] = scheme.types().each_ref().map(|ty| value(&mut rng, ty));
        scheme.encode(&Data { state, salt, key })
    });
    let symbols: Vec<_> =
        encoded.take(1_000_000).flatten().take(PASSWORDS).map(|done| done.symbols).collect();
    assert_eq!(symbols.len(), PASSWORDS, "too few random states of {} have passwords", scheme.name);
    symbols
        .iter()
        .flat_map(|symbols| [symbols.len() as u16].into_iter().chain(symbols.clone()))
        .map(|n| n as u8)
        .collect()
}

fn measure(directory: &Path, scheme: &Scheme) -> Cost {
    let name = pws_targets::c::prefix(scheme);
    let salted = !scheme.salt.fields.is_empty();
    let encoder = format!("{name}_encode_symbols{}", if salted { "_salted" } else { "" });
    let (declare_salt, salt) =
        if salted { (format!("static {name}_salt salt;"), "&salt,") } else { Default::default() };
    let length = if scheme.length.0 == scheme.length.1 { "" } else { "&length," };
    let main = format!(
        "#include <stdio.h>
        #include <string.h>
        #include \"{name}.h\"
        static {name}_state state; {declare_salt}
        static unsigned char given[255], made[255];
        static unsigned length;
        int main(void) {{
            int mode = getchar(), wrong = 0;
            while ((length = getchar()) != (unsigned)EOF) {{
                fread(given, 1, length, stdin);
                if (mode >= 1) wrong |= {name}_decode_symbols(given, length, &state, {salt} 0);
                if (mode >= 2) wrong |= {encoder}(&state, {salt} made, {length} 0);
                if (mode == 3) wrong |= memcmp(given, made, length) != 0;
                if (mode == 3) fwrite(&state, 1, sizeof state, stdout);
            }}
            return wrong;
        }}\n"
    );
    fs::write(directory.join("main.c"), main).unwrap();
    let link = |arguments: &[String]| {
        let mut cl65 = Command::new("cl65");
        cl65.current_dir(directory).args(["-t", "sim6502", "-O", "-m", "map", "-o", "program"]);
        output(cl65.args(arguments).arg("main.c")).unwrap();
        let map = fs::read_to_string(directory.join("map")).unwrap();
        let size = |segment: &str| {
            let row = map.lines().find(|row| row.starts_with(&format!("{segment} ")));
            let size = row.and_then(|row| row.split_whitespace().nth(3));
            u64::from_str_radix(size.unwrap_or("0"), 16).unwrap()
        };
        (size("CODE") + size("RODATA") + size("DATA"), size("BSS") + size("DATA"))
    };
    let without =
        link(&["-Wl".into(), format!("-D,_{encoder}=4096,-D,_{name}_decode_symbols=4096")]);
    let switch = |part| format!("-D{}_WITH_{part}", name.to_ascii_uppercase());
    let with = link(&[switch("ENCODE"), switch("DECODE"), format!("{name}.c")]);

    let passwords = passwords(scheme);
    let run = |mode: u8, flags: &[&str]| {
        fs::write(directory.join("input"), [&[mode], &passwords[..]].concat()).unwrap();
        let input = File::open(directory.join("input")).unwrap();
        output(Command::new("sim65").args(flags).arg(directory.join("program")).stdin(input))
            .unwrap()
    };
    let [idle, decoding, both] = [0, 1, 2].map(|mode| {
        let said = String::from_utf8(run(mode, &["-c"])).unwrap();
        said.split(' ').next().unwrap().parse::<u64>().unwrap() / PASSWORDS as u64
    });
    Cost {
        rom: with.0 - without.0,
        ram: with.1 - without.1,
        encode: both - decoding,
        decode: decoding - idle,
        states: run(3, &[]),
    }
}
