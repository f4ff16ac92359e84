//! The benchmarks. They print the tables of `docs/performance.md`.
//!
//! `cargo run --release -p pws-bench [-- WORD...]`, where each word is a section or a scheme.

mod baselines;
mod codecs;
mod commands;
mod foreign;
mod inputs;
#[cfg(feature = "peers")]
mod peers;
mod rivals;
mod subjects;
mod table;
mod timing;

use std::process::ExitCode;

use inputs::Loaded;

/// A part of the report, which is given the chosen schemes.
type Section = fn(&[Loaded]);

const SECTIONS: &[(&str, Section)] = &[
    ("codecs", codecs::report),
    ("handwritten", rivals::handwritten),
    ("digits", rivals::digits),
    #[cfg(feature = "peers")]
    ("short-codes", peers::short_codes),
    #[cfg(feature = "peers")]
    ("batch", peers::batch),
    ("c", foreign::c),
    ("js", foreign::javascript),
    ("commands", commands::report),
    ("tables", codecs::tables),
    ("scaling", commands::scaling),
];

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let sections: Vec<_> = SECTIONS.iter().map(|section| section.0).collect();
    let schemes: Vec<_> = subjects::ALL.iter().map(|subject| subject.name).collect();
    let among = |names: &[&str], word: &String| names.contains(&word.as_str());
    if let Some(word) = words.iter().find(|word| !among(&sections, word) && !among(&schemes, word))
    {
        eprintln!("`{word}` is no section or scheme");
        eprintln!("sections: {}\nschemes: {}", sections.join(" "), schemes.join(" "));
        return ExitCode::from(2);
    }
    let chosen = |names: &[&str], name: &str| {
        words.iter().any(|word| word == name) || !words.iter().any(|word| among(names, word))
    };
    let subjects = subjects::ALL.iter().filter(|subject| chosen(&schemes, subject.name));
    let loaded: Vec<_> = subjects.map(Loaded::new).collect();
    for (_, section) in SECTIONS.iter().filter(|section| chosen(&sections, section.0)) {
        section(&loaded);
    }
    ExitCode::SUCCESS
}
