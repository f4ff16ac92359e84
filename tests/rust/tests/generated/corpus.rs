//! Every scheme through the macro, for both goals.

use pws_compiler::Scheme;
use pws_tests::conformance::{agree, follows_vectors, keeps_the_law};
use pws_tests::trial::{Answer, Query};
use pws_tests::{schemes, vectors};

struct Expanded {
    name: &'static str,
    path: &'static str,
    /// For speed and for size.
    codecs: [fn(&Query) -> Answer; 2],
}

include!(concat!(env!("OUT_DIR"), "/all.rs"));

/// What `pwsc gen` prints for the scheme with awkward names.
mod printed {
    include!(concat!(env!("OUT_DIR"), "/printed.rs"));
}

impl Expanded {
    fn scheme(&self) -> Scheme {
        if vectors::names().iter().any(|name| name == self.name) {
            schemes::bundled(self.name)
        } else {
            schemes::compile(&std::fs::read_to_string(self.path).unwrap())
        }
    }
}

#[test]
fn the_macro_follows_the_vectors() {
    for name in vectors::names() {
        let expanded = ALL.iter().find(|expanded| expanded.name == name).unwrap();
        let scheme = expanded.scheme();
        expanded
            .codecs
            .into_iter()
            .for_each(|mut codec| follows_vectors(&name, &scheme, &mut codec));
    }
}

#[test]
fn the_macro_agrees_with_the_reference_and_keeps_the_law() {
    for expanded in ALL {
        let (scheme, [mut speed, mut size]) = (expanded.scheme(), expanded.codecs);
        agree(&scheme, &mut [("speed", &mut speed), ("size", &mut size)]);
        keeps_the_law(&scheme, &mut speed);
    }
}

#[test]
fn printed_source_agrees_too() {
    let scheme = schemes::compile(include_str!("../../schemes/awkward.pws"));
    agree(&scheme, &mut [("printed", &mut printed::answer)]);
}
