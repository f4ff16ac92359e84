//! Every question on small generated schemes, against brute force. `PWS_CASES` sets how many.

use std::ops::ControlFlow;

use fastrand::Rng;
use pws_compiler::Data;
use pws_solver::{
    Budget, Count, Layout, Rate, Reading, Screen, Search, Valid, Verdict, Wrap, alphabet, spell,
};
use pws_tests::random::{self, Size};

use crate::brute::Brute;
use crate::{compile, try_compile};

/// The most strings of a scheme that is tried.
const STRINGS: usize = 1 << 11;

/// Runs a test on each of the first schemes that are small enough.
fn each_scheme(test: impl Fn(&Brute, &str, &mut Rng)) {
    let cases = std::env::var("PWS_CASES").map_or(15, |cases| cases.parse().unwrap());
    let attempt = |seed: &u64| {
        let source = random::scheme(*seed, Size::Tiny);
        let scheme = compile(&source);
        Brute::new(&scheme, STRINGS)
            .map(|brute| test(&brute, &source, &mut Rng::with_seed(*seed)))
            .is_some()
    };
    assert_eq!((0..20 * cases as u64).filter(attempt).take(cases).count(), cases);
}

/// A string that is near a valid one, if there is any.
fn pattern(brute: &Brute, random: &mut Rng) -> Vec<Option<u16>> {
    let blank = vec![0; brute.scheme.length.1 as usize];
    let base = random.choice(brute.accepted.keys()).unwrap_or(&blank);
    let symbol = |(at, &symbol): (usize, &u16)| match random.u32(..8) {
        _ if brute.accepted.is_empty() => None,
        0 => random.choice(&alphabet(brute.scheme, at).symbols).map(|entry| entry.0 as u16),
        1..4 => Some(symbol),
        _ => None,
    };
    base.iter().enumerate().map(symbol).collect()
}

#[test]
fn analysis_agrees() {
    each_scheme(|brute, source, _| {
        let analysis = pws_solver::analyze(brute.scheme, &brute.key, &mut Budget::default());
        let census = analysis.census;
        let counts = [brute.states().len(), brute.printed().len(), brute.accepted.len()];
        assert_eq!(
            [census.states, census.passwords, census.accepted],
            counts.map(|count| Count::from(count as u64)),
            "{source}"
        );
        assert_eq!(census.strings, brute.strings.into(), "{source}");
        for (typos, (unnoticed, all)) in
            [analysis.wrong_symbols, analysis.swaps].iter().zip(brute.typos())
        {
            assert_eq!(
                typos.rate,
                Rate::Proved { unnoticed: unnoticed.into(), all: all.into() },
                "{source}"
            );
            let real = |[meant, typed]: &[Vec<u16>; 2]| {
                meant != typed && brute.accepted.contains_key(typed)
            };
            assert_eq!(typos.example.as_ref().is_some_and(real), unnoticed > 0, "{source}");
        }
    });
}

#[test]
fn searches_agree() {
    each_scheme(|brute, source, random| {
        let (scheme, budget) = (brute.scheme, &mut Budget::default());
        for valid in [Valid::Accepted, Valid::Printed] {
            let pattern = &pattern(brute, random);
            let search = Search { scheme, key: &brute.key, pattern, valid };
            let mut expected: Vec<Vec<u16>> = match valid {
                Valid::Accepted => brute.accepted.keys().cloned().collect(),
                Valid::Printed => brute.printed().into_iter().collect(),
            };
            let fits =
                |(given, symbol): (&Option<u16>, &u16)| given.is_none_or(|given| given == *symbol);
            expected.retain(|symbols| {
                symbols.len() == pattern.len() && pattern.iter().zip(symbols).all(fits)
            });

            assert_eq!(search.count(budget), Count::from(expected.len() as u64), "{source}");
            let some = search.some(5, budget).passwords;
            assert_eq!(some.len(), expected.len().min(5), "{source}");
            assert!(some.iter().all(|symbols| expected.contains(symbols)), "{source}");
            let mut all = Vec::new();
            assert!(search.each(budget, &mut |symbols| {
                all.push(symbols.to_vec());
                ControlFlow::Continue(())
            }));
            all.sort();
            assert_eq!(all, expected, "{source}");

            let layout = if random.bool() { Layout::Columns(3) } else { Layout::Dials };
            let screen = Screen::new(
                scheme,
                &layout,
                Wrap { horizontal: random.bool(), vertical: random.bool() },
            )
            .unwrap();
            let mut presses: Vec<u32> =
                expected.iter().map(|symbols| screen.presses(symbols)).collect();
            presses.sort_unstable();
            let cheapest = search.cheapest(&screen, 5, budget);
            assert!(
                cheapest.proved
                    && cheapest.passwords.iter().all(|found| expected.contains(&found.1)),
                "{source}"
            );
            assert!(
                cheapest.passwords.iter().map(|found| found.0).eq(presses.into_iter().take(5)),
                "{source}"
            );
        }
    });
}

#[test]
fn repairs_agree() {
    each_scheme(|brute, source, random| {
        let scheme = brute.scheme;
        for _ in 0..4 {
            let fill = |(at, given): (usize, Option<u16>)| {
                given.unwrap_or(alphabet(scheme, at).symbols[0].0 as u16)
            };
            let symbols: Vec<u16> =
                pattern(brute, random).into_iter().enumerate().map(fill).collect();
            let mut word = spell(scheme, &symbols);
            if scheme.text.as_ref().is_none_or(|form| form.grid.is_none()) {
                let at = random.usize(..=word.len());
                match random.u32(..3) {
                    0 => word.insert(at, "§".to_owned()),
                    1 if at < word.len() => drop(word.remove(at)),
                    _ => {}
                }
            }
            let expected =
                brute.read(&word).map_or_else(|| brute.neighbours(&word), |valid| [valid].into());
            let found = pws_solver::repair(scheme, &brute.key, &word, 1, &mut Budget::default());
            assert!(found.complete);
            assert_eq!(
                expected,
                found.nearest.into_iter().map(|repair| repair.symbols).collect(),
                "{word:?} in {source}"
            );
        }
    });
}

#[test]
fn proofs_agree() {
    each_scheme(|brute, source, random| {
        let (scheme, states) = (brute.scheme, brute.states());
        let proof = pws_solver::prove(scheme, &mut Budget::default());
        assert!(proof.faults.values().all(|verdict| *verdict == Verdict::Proved), "{source}");
        match proof.total {
            Verdict::Refuted(example) => assert!(!states.contains(&example.data.state), "{source}"),
            verdict => {
                assert_eq!(verdict, Verdict::Proved, "{source}");
                for _ in 0..100 {
                    let [state, salt, key] =
                        scheme.types().each_ref().map(|ty| random::value(random, ty));
                    let encodes = states.contains(&state);
                    let failure = scheme.encode(&Data { state, salt, key }).err();
                    assert!(
                        encodes || failure.is_some_and(|failure| scheme.site(failure.site).rule),
                        "{source}"
                    );
                }
            }
        }
    });
}

/// Compares each scheme with itself, and with the ones that lack one line of `encode` or one rule.
#[test]
fn compatibility_agrees() {
    each_scheme(|brute, source, _| {
        let lines: Vec<&str> = source.lines().collect();
        let without =
            |at: usize| [&lines[..at], &lines[(at + 1).min(lines.len())..]].concat().join("\n");
        for edited in (0..=lines.len()).map(without) {
            let Ok(new) = try_compile(&edited) else { continue };
            let (Some(before), Some(after), true) =
                (&brute.scheme.text, &new.text, new.state == brute.scheme.state)
            else {
                continue;
            };
            let broken = |symbols: &Vec<u16>| {
                let outcome = after
                    .read(&before.print(symbols))
                    .ok()
                    .and_then(|read| new.decode(&read, &brute.key).ok());
                outcome
                    .is_none_or(|outcome| outcome.data.state != brute.accepted[symbols].data.state)
            };
            match pws_solver::compat(brute.scheme, &new, &mut Budget::default()) {
                Verdict::Refuted(breakage) if matches!(breakage.before, Reading::Special(_)) => {
                    assert!(breakage.before != breakage.after && edited != source, "{source}");
                }
                Verdict::Refuted(breakage) => {
                    assert!(broken(&breakage.symbols), "{source}\n{edited}")
                }
                verdict => assert!(
                    verdict == Verdict::Proved && !brute.accepted.keys().any(broken),
                    "{source}\n{edited}"
                ),
            }
        }
    });
}
