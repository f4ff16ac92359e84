//! What is particular to the C interface.

use std::fs;
use std::process::Command;

use pws_compiler::codec::Goal;
use pws_runtime::SiteKind;
use pws_runtime::schema::Value::{self, Items, Number, Optional, Variant};
use pws_tests::c::{STRICT, answers, output, write_files};
use pws_tests::schemes;
use pws_tests::trial::{Answer, Query, Salt};

use crate::{HOST, agree, folder, trial};

const TYPES: &str = "scheme types;
    state {
        on: bool,
        level: 3..=300,
        depth: -100..=100,
        far: -2147483648..=2147483000,
        huge: 5000000000..=9000000000,
        code: enum { a = 1, b = 4, c = 60000 },
        bag: [u3; 1..=2],
        pet: u2?,
    }
    key { id: u4 }";

#[test]
fn every_type_passes_through_static_memory() {
    agree(
        "static",
        pws_tests::c::Toolchain::Host(&["-O2", "-DTYPES_STATIC=1"]),
        Goal::Size,
        &[trial(TYPES)],
    );
}

#[test]
fn a_value_outside_its_type_is_refused_by_name() {
    let wrong: [(usize, Value); 12] = [
        (0, Number(2)),
        (1, Number(2)),
        (1, Number(301)),
        (2, Number(201)),
        (2, Number(u128::MAX)),
        (3, Number(u32::MAX.into())),
        (4, Number(4_999_999_999)),
        (4, Number(9_000_000_001)),
        (5, Variant(2, Vec::new())),
        (6, Items(vec![Number(0); 3])),
        (6, Items(vec![Number(0), Number(8)])),
        (7, Optional(Some(Number(4).into()))),
    ];
    let mut trial = trial(TYPES);
    let (initial, fields) = (trial.scheme.initial(), trial.scheme.state.fields.clone());
    let with = |(field, value): &(usize, Value)| {
        let mut data = initial.clone();
        let Items(values) = &mut data.state else { unreachable!() };
        values[*field] = value.clone();
        Query::Encode(data, Salt::Lowest)
    };
    trial.queries = wrong.iter().map(with).collect();
    let length = trial.scheme.length.1 as usize;
    trial.queries.push(Query::Decode(vec![0; length], Items(vec![Number(16)])));
    let refusal = |name: &str, ty: String| {
        Answer::Failed(SiteKind::Range, format!("`{name}` is outside its type, {ty}"))
    };
    let refusals =
        wrong.iter().map(|(at, _)| refusal(&fields[*at].name, fields[*at].ty.to_string()));
    let expected: Vec<_> = refusals.chain([refusal("id", "u4".into())]).collect();
    assert_eq!(answers(&folder("outside"), HOST, Goal::Size, &[trial]).unwrap()[0], expected);
}

/// Builds a program with `mmx`, each part of which is an object of its own, and gives its output.
fn with_mmx(name: &str, main: &str, parts: &[&str]) -> String {
    let folder = folder(name);
    let source = write_files(&folder, &schemes::bundled("mmx"), Goal::Size);
    fs::write(folder.join("main.c"), main).unwrap();
    let cc = |arguments: &[&str]| {
        let mut cc = Command::new("cc");
        output(cc.current_dir(&folder).args(STRICT).args(arguments))
            .unwrap_or_else(|why| panic!("{why}"));
    };
    let objects: Vec<_> = parts.iter().map(|part| format!("{part}.o")).collect();
    for (part, object) in parts.iter().zip(&objects) {
        cc(&["-c", &source, &format!("-DMMX_WITH_{part}"), "-DMMX_STATIC=1", "-o", object]);
    }
    cc(&[&["main.c", "-o", "main"], &objects.iter().map(String::as_str).collect::<Vec<_>>()[..]]
        .concat());
    String::from_utf8(output(&mut Command::new(folder.join("main"))).unwrap()).unwrap()
}

#[test]
fn the_manuals_example_links_from_separate_parts() {
    let page = include_str!("../../../docs/c.md");
    let main = page.split("```c\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let parts = ["ENCODE", "DECODE", "SALT", "INIT", "PRINT", "READ", "TEXT", "MESSAGES"];
    assert_eq!(with_mmx("manual", main, &parts), "1368-5258-1881\n");
}

#[test]
fn bytes_that_are_not_utf8_are_an_unknown_symbol() {
    let main = r#"#include <stdio.h>
        #include "mmx.h"
        int main(void) {
            static const char *const texts[] = {"1\377", "12\343\200", "\300\261", "1\340\200\2611", "\355\240\200"};
            mmx_symbol symbols[MMX_MAX_LENGTH];
            mmx_report report;
            unsigned i, length;
            for (i = 0; i < 5; ++i) {
                mmx_error error = mmx_read(texts[i], symbols, &length, &report);
                printf("%d ", MMX_KIND(error) == MMX_KIND_SYMBOL ? (int)report.detail : -1);
            }
            return 0;
        }
    "#;
    assert_eq!(with_mmx("bytes", main, &["READ"]), "2 3 1 2 1 ");
}

#[test]
fn a_symbol_number_outside_the_alphabet_is_refused_at_its_position() {
    let main = r#"#include <stdio.h>
        #include "mmx.h"
        int main(void) {
            mmx_symbol symbols[MMX_MAX_LENGTH] = {0};
            mmx_state state;
            mmx_report report;
            unsigned i = MMX_MAX_LENGTH;
            state.hearts = 77;
            while (i--) {
                mmx_error error;
                symbols[i] = (mmx_symbol)(8 + 22 * i);
                error = mmx_decode_symbols(symbols, MMX_MAX_LENGTH, &state, NULL, &report);
                printf("%d ", error == MMX_ERROR_SYMBOL ? (int)report.detail : -1);
            }
            printf("%d", state.hearts);
            return 0;
        }
    "#;
    assert_eq!(with_mmx("numbers", main, &["DECODE"]), "12 11 10 9 8 7 6 5 4 3 2 1 77");
}

#[cfg(feature = "cc65")]
#[test]
fn a_choice_within_a_choice_keeps_its_width_on_a_6502() {
    let source = "scheme choices;
        state { a: bool, b: bool, x: u8, g: u16, h: u16, v: u32, w: u32, pad: u6 }
        encode {
            let half: u16 = if a { x } else if b { g } else { h };
            let word: u32 = if b { x } else if a { v } else { w };
            move lsb(a, b, x, g, h, v, w, pad, half, word) -> lsb(digits: [u2; 80]);
            emit digits;
        }
        password { alphabet: \"abcd\" }";
    agree("6502/choices", pws_tests::c::Toolchain::Cc65, Goal::Size, &[trial(source)]);
}
