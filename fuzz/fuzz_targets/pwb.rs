//! The `.pwb` loader and the interpreter. The header is made anew, so that mutations get past
//! the checksum.
#![no_main]

#[path = "../../compiler/core/tests/bytecode/exercise.rs"]
mod exercise;

use pws_runtime::bytecode::{HEADER_BYTES, Image, seal};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Image::from_bytes(bytes);
    let _ = exercise::exercise(&seal(bytes.get(HEADER_BYTES..).unwrap_or_default()));
});
