//! Every vector, and an automatic scheme with two versions.

use pws_compiler::automatic::release;
use pws_compiler::codec::Goal;
use pws_compiler::{File, Scheme, compile};
use pws_runtime::schema::Value;
use pws_tests::c::Toolchain;
use pws_tests::conformance::follows_vectors;
use pws_tests::trial::{Answer, Query, Trial, reference};
use pws_tests::{random, schemes, vectors};

use crate::{HOST, agree};

/// Runs the vectors of these schemes, and some random queries, in one program.
fn run(folder: &str, toolchain: Toolchain, goal: Goal, schemes: &[(String, Scheme)]) {
    assert!(!schemes.is_empty());
    let trial = |(name, scheme): &(String, Scheme)| {
        // The reference evaluator's answers are held to the vectors here, and C's to those.
        let mut queries = random::queries(scheme, 1, 4);
        follows_vectors(name, scheme, &mut |query| {
            queries.push(query.clone());
            reference(scheme, query)
        });
        Trial { source: name.clone(), scheme: scheme.clone(), queries }
    };
    agree(folder, toolchain, goal, &schemes.iter().map(trial).collect::<Vec<_>>());
}

/// The password schemes that have vectors, or else the save blocks.
fn bundled(passwords: bool) -> Vec<(String, Scheme)> {
    let all = vectors::names().into_iter().map(|name| (name.clone(), schemes::bundled(&name)));
    all.filter(|(_, scheme)| scheme.text.is_some() == passwords).collect()
}

#[test]
fn passwords() {
    run("size", HOST, Goal::Size, &bundled(true));
}

#[test]
fn passwords_for_speed() {
    run("speed", HOST, Goal::Speed, &bundled(true));
}

#[test]
fn save_blocks() {
    run("blocks", HOST, Goal::Size, &bundled(false));
}

#[cfg(feature = "cc65")]
#[test]
fn passwords_on_a_6502() {
    // Of the pinned automatic schemes, the largest overflows the machine's 64 KB.
    for scheme in bundled(true).into_iter().filter(|scheme| scheme.0 != "deck") {
        run(
            &format!("6502/{}", scheme.0),
            Toolchain::Cc65,
            Goal::Size,
            std::slice::from_ref(&scheme),
        );
    }
}

/// Releases a scheme over a lock, and gives it with the new lock.
fn released(source: &str, lock: Option<&str>) -> (Scheme, String) {
    let file = |name: &str, text: &str| File { name: name.into(), text: text.into() };
    let root = file("quest.pws", source);
    let done = release(
        root.clone(),
        &mut |_: &str, path: &str| Ok(lock.map(|lock| file(path, lock))),
        false,
    );
    let lock = done.ok().and_then(|done| done.lock).expect("a new version");
    let built = compile(root, &mut |_: &str, path: &str| Ok(Some(file(path, &lock))));
    (built.scheme.expect("a released scheme compiles"), lock)
}

fn two_versions(folder: &str, toolchain: Toolchain) {
    let source = |more| {
        format!("scheme quest; state {{ level: 1..=30, items: flags {{ lamp, rope }}, {more} }}")
    };
    let (old, lock) = released(&source(""), None);
    let (scheme, _) = released(&source("gold: u16 = 7"), Some(&lock));
    let (mut queries, mut expected) = (Vec::new(), Vec::new());
    for query in random::queries(&old, 2, 20) {
        if let (Query::Encode(data, _), Answer::Encoded { text, .. }) =
            (&query, reference(&old, &query))
        {
            let Value::Items(fields) = &data.state else { unreachable!() };
            queries.push(Query::Read(text, data.key.clone()));
            expected.push(Value::Items([&fields[..], &[Value::Number(7)]].concat()));
        }
    }
    assert!(expected.len() >= 20);
    queries.extend(random::queries(&scheme, 3, 20));
    let answers =
        agree(folder, toolchain, Goal::Size, &[Trial { source: "quest".into(), scheme, queries }]);
    for (answer, expected) in answers[0].iter().zip(&expected) {
        assert!(matches!(answer, Answer::Decoded { state, .. } if state == expected), "{answer:?}");
    }
}

#[test]
fn an_automatic_scheme_with_two_versions() {
    two_versions("versions", HOST);
}

#[cfg(feature = "cc65")]
#[test]
fn an_automatic_scheme_with_two_versions_on_a_6502() {
    two_versions("6502/versions", Toolchain::Cc65);
}
