//! Tests of the solver, on schemes as their authors write them.

mod brute;
mod bundled;
mod compat;
mod generated;
mod proofs;

use pws_compiler::{File, Scheme};

/// A scheme, if its text compiles.
fn try_compile(text: &str) -> Result<Scheme, String> {
    let root = File { name: "test.pws".to_owned(), text: text.to_owned() };
    let mut bundled = |_: &str, path: &str| {
        let text = pws_schemes::get(path.trim_end_matches(".pws"));
        Ok(text.map(|text| File { name: path.to_owned(), text: text.to_owned() }))
    };
    let pws_compiler::Compilation { sources, diagnostics, scheme } =
        pws_compiler::compile(root, &mut bundled);
    scheme.ok_or_else(|| diagnostics.iter().map(|error| sources.render(error, false)).collect())
}

#[track_caller]
fn compile(text: &str) -> Scheme {
    try_compile(text).unwrap_or_else(|errors| panic!("{errors}"))
}
