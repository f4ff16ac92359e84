//! The bytecode back end, the loader and the interpreter.

mod api;
mod engine;
mod exercise;
mod loading;
mod stored;

use pws_compiler::{File, NoFiles, Scheme, bytecode};
use pws_runtime::Program;
use pws_runtime::bytecode::Image;

fn scheme(text: &str) -> Scheme {
    let root = File { name: "test.pws".into(), text: text.into() };
    let compiled = pws_compiler::compile(root, &mut NoFiles);
    let drawn = compiled.diagnostics.iter().map(|it| compiled.sources.render(it, false));
    let errors: String = drawn.collect();
    compiled.scheme.unwrap_or_else(|| panic!("{errors}"))
}

fn image(text: &str) -> Image {
    bytecode::compile(&scheme(text))
}

fn program(text: &str) -> Program {
    Program::load(&image(text).to_bytes()).unwrap()
}

/// The scheme on the manual's page.
fn quest() -> &'static str {
    let page = include_str!("../../../../docs/bytecode.md");
    page.split_once("```pws\n").and_then(|(_, rest)| rest.split("```").next()).unwrap()
}

/// A scheme with a field of every type.
const EVERYTHING: &str = r#"
/// Has it all.
scheme everything;

alphabet Letter: u3 { 1: "abc", 6: "é" }
struct Slot { id: 1..=5, count: u2 }

state {
    /// How warm it is.
    heat: -4..=3 = 1,
    big: u100,
    done: bool,
    mode: enum { slow = 1, fast = 4 },
    name: text(Letter, 3),
    slots: [Slot; ..=2],
    pet: enum { none, dog { age: 1..=3 } },
    spare: u2?,
}
salt { a: u2, b: u2 }
key { owner: 1..=9 }

encode {
    prefer a != 0;
    move radix(heat, big, done, mode, name, slots, pet, spare, a, b) -> radix(digits: [u4; 34]);
    let check: u4 = (sum(digits) + owner) % 16;
    emit digits, check;
}

password { alphabet: "0"..="9" "A"..="F", group: 7 }
special "FFFFFFF FFFFFFF FFFFFFF FFFFFFF FFFFFF#" credits;
"#;
