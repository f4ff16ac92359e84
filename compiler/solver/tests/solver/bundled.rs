//! The bundled schemes, against totals that are known from the games' own routines.

use pws_compiler::Scheme;
use pws_solver::{BigUint, Budget, Census, Count, Search, Valid};

use crate::compile;

fn bundled(name: &str) -> Scheme {
    compile(pws_schemes::get(name).unwrap())
}

fn census(name: &str) -> Census {
    let scheme = bundled(name);
    pws_solver::census(&scheme, &scheme.initial().key, &mut Budget::default())
}

fn power(base: u32, exponent: u32) -> BigUint {
    BigUint::from(base).pow(exponent)
}

#[test]
fn counts_are_exact() {
    let mmx = census("mmx");
    assert_eq!([mmx.states, mmx.passwords], [33_554_434, 268_435_472].map(Count::from));
    let mm2 = census("mm2");
    assert_eq!([mm2.passwords, mm2.accepted], [1280, 3328].map(Count::from));
    assert_eq!(census("dq1").passwords, Count::Proved(power(2, 72) * 49u8 * power(15, 8)));
    let metroid = census("metroid");
    assert_eq!(
        [metroid.states, metroid.passwords],
        [power(2, 118), power(2, 136) - power(2, 40)].map(Count::Proved)
    );
}

#[test]
fn aliases_are_counted_apart() {
    let census = census("punch-out");
    assert_eq!([census.passwords, census.accepted], [49_176, 785_603].map(Count::from));
}

#[test]
fn blanks_are_counted_wherever_they_are() {
    let scheme = &bundled("dq1");
    let symbols =
        scheme.text.as_ref().unwrap().read("ざぼちずどぢぎきつたうずせれえむるのぢえ").unwrap();
    for (blanks, count) in [(16..20, 57_600), (0..2, 27), (0..4, 61_608), (15..20, 3_456_000)] {
        let pattern: Vec<_> = (0..)
            .zip(&symbols)
            .map(|(at, &symbol)| (!blanks.contains(&at)).then_some(symbol))
            .collect();
        let search = Search {
            scheme,
            key: &scheme.initial().key,
            pattern: &pattern,
            valid: Valid::Accepted,
        };
        assert_eq!(search.count(&mut Budget::default()), count.into());
    }
}

#[test]
fn a_wide_crc_is_solved_for_the_blanks() {
    let scheme = &compile(
        r#"scheme test;
        state { data: [u8; 8] }
        encode {
            let check: u32 = crc(data, width: 32, poly: 0x04C11DB7);
            move msb(data, check) -> msb(digits: [u4; 24]);
            emit digits;
        }
        password { alphabet: "0123456789ABCDEF" }"#,
    );
    let (key, budget) = (&scheme.initial().key, &mut Budget::default());
    let pattern =
        &scheme.text.as_ref().unwrap().read_pattern("12____________34DEADBEEF", '_').unwrap();
    let search = Search { scheme, key, pattern, valid: Valid::Accepted };
    assert_eq!(search.count(budget), Count::from(1 << (48 - 32)));
    let found = search.some(20, budget).passwords;
    assert!(found.len() == 20 && found.iter().all(|symbols| scheme.decode(symbols, key).is_ok()));
}

#[test]
fn half_of_any_example_gives_passwords_that_decode() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut searched = 0;
    for (name, _) in pws_schemes::ALL {
        let scheme = &bundled(name);
        let (Some(form), Some(example)) = (&scheme.text, scheme.examples.first()) else { continue };
        let mut pattern: Vec<_> =
            form.read(&example.password).unwrap().into_iter().map(Some).collect();
        let length = pattern.len();
        random.choose_multiple(0..length, length / 2).into_iter().for_each(|at| pattern[at] = None);
        let search =
            Search { scheme, key: &example.key, pattern: &pattern, valid: Valid::Accepted };
        let found = search.some(20, &mut Budget::default());
        assert!(
            found.passwords.len() == 20 || found.complete && !found.passwords.is_empty(),
            "{name}"
        );
        assert!(
            found.passwords.iter().all(|symbols| scheme.decode(symbols, &example.key).is_ok()),
            "{name}"
        );
        searched += 1;
    }
    assert!(searched >= 8);
}

#[test]
fn every_state_of_every_scheme_encodes() {
    for (name, _) in pws_schemes::ALL {
        let scheme = bundled(name);
        let proof = pws_solver::prove(&scheme, &mut Budget::default());
        assert!(proof.is_complete(), "{name}: {:?}", proof.diagnostics(&scheme));
    }
}
