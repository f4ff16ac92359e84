//! The parser and the checker.
#![no_main]

use pws_compiler::{File, NoFiles, compile};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = pws_grammar::strip_comments(text);
    let compiled = compile(File { name: "fuzz.pws".into(), text: text.into() }, &mut NoFiles);
    assert!(compiled.scheme.is_some() || !compiled.diagnostics.is_empty(), "no reason is given");
    for diagnostic in &compiled.diagnostics {
        compiled.sources.render(diagnostic, false);
    }
});
