//! The lock reader. The input is a scheme, a zero byte, and the scheme's lock. The lock's checksum
//! is made anew, so that mutations get past it.
#![no_main]

use std::hash::Hasher;

use pws_compiler::{File, compile};

/// The lock with the right checksum, if its last line still looks like one.
fn mend(lock: &str) -> Option<String> {
    let (body, rest) = lock.rsplit_once("const CHECKSUM")?;
    let mut hasher = siphasher::sip::SipHasher24::new();
    for token in pws_grammar::tokens(body).into_iter().flatten() {
        hasher.write(token.as_bytes());
        hasher.write(b"\n");
    }
    rest.ends_with(";\n").then(|| format!("{body}const CHECKSUM = {:#x};", hasher.finish()))
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((scheme, lock)) = input.split_once('\0') else { return };
    let lock = mend(lock).unwrap_or_else(|| lock.into());
    let mut files = |_: &str, path: &str| {
        Ok(path.ends_with(".lock").then(|| File { name: path.into(), text: lock.clone() }))
    };
    let compiled = compile(File { name: "fuzz.pws".into(), text: scheme.into() }, &mut files);
    for diagnostic in &compiled.diagnostics {
        compiled.sources.render(diagnostic, false);
    }
});
