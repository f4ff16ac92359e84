//! The corpus and the law, on the reference evaluator and the interpreter.

use pws_compiler::codec::{Codec, Goal, Target};
use pws_compiler::{Scheme, bytecode};
use pws_runtime::Program;
use pws_tests::conformance::{agree, follows_vectors, keeps_the_law};
use pws_tests::interpreted::answer;
use pws_tests::trial::reference;
use pws_tests::{schemes, vectors};

/// The bytecode for each goal; that for speed has been through a `.pwb` file.
fn programs(scheme: &Scheme) -> [Program; 3] {
    let direct = |goal| {
        let codec = Codec::new(scheme, Target { word: 64, goal });
        Program::new(bytecode::image(scheme, &codec)).unwrap()
    };
    let file = bytecode::compile(scheme).to_bytes();
    [Program::load(&file).unwrap(), direct(Goal::Size), direct(Goal::None)]
}

#[test]
fn the_reference_evaluator_follows_the_vectors() {
    for name in vectors::names() {
        let scheme = schemes::bundled(&name);
        follows_vectors(&name, &scheme, &mut |query| reference(&scheme, query));
    }
}

#[test]
fn the_interpreter_follows_the_vectors() {
    for name in vectors::names() {
        let scheme = schemes::bundled(&name);
        for program in programs(&scheme) {
            let mut machine = program.machine();
            follows_vectors(&name, &scheme, &mut |query| answer(&mut machine, query));
        }
    }
}

#[test]
fn the_interpreter_agrees_with_the_reference_and_keeps_the_law() {
    for (_, text) in schemes::all() {
        let scheme = schemes::compile(&text);
        let programs = programs(&scheme);
        let [mut speed, mut size, mut plain] = programs.each_ref().map(|program| {
            let mut machine = program.machine();
            move |query: &_| answer(&mut machine, query)
        });
        agree(&scheme, &mut [("speed", &mut speed), ("size", &mut size), ("plain", &mut plain)]);
        keeps_the_law(&scheme, &mut speed);
    }
}
