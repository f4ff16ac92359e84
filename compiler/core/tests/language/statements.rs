//! Schemes that use each statement and layout. Their `example` lines pin what they mean, and
//! every string of symbols, or a seeded sample of them, is checked against the law.

use pws_compiler::{Data, Scheme};
use pws_runtime::SiteKind;
use pws_runtime::schema::Value;

use crate::{cases, scheme};

/// The most strings that are tried at each length.
const MOST: u64 = 2048;

fn strings(scheme: &Scheme, length: u32) -> impl Iterator<Item = Vec<u16>> {
    let alphabet = |at| scheme.text.as_ref().unwrap().alphabet(at as usize);
    let all =
        (0..length).fold(1u64, |all, at| all.saturating_mul(alphabet(at).symbols.len() as u64));
    let mut random = u64::from(length);
    (0..all.min(MOST)).map(move |mut rest| {
        let symbol = |at| {
            let symbols = &alphabet(at).symbols;
            random = random.wrapping_mul(6364136223846793005).wrapping_add(1);
            let digit = if all <= MOST { rest } else { random >> 40 } % symbols.len() as u64;
            rest /= symbols.len() as u64;
            symbols[digit as usize].0 as u16
        };
        (0..length).map(symbol).collect()
    })
}

#[test]
fn what_decodes_encodes_to_the_same_password() {
    for (name, body) in cases(include_str!("accepted.txt")) {
        let scheme = scheme(body);
        assert!(!scheme.examples.is_empty(), "{name} has no example");
        let text = scheme.text.as_ref().unwrap();
        let examples = scheme.examples.iter().map(|example| text.read(&example.password).unwrap());
        let others =
            (scheme.length.0..=scheme.length.1).take(6).flat_map(|length| strings(&scheme, length));
        for symbols in examples.chain(others) {
            let Ok(decoded) = scheme.decode(&symbols, &scheme.initial().key) else { continue };
            assert!(decoded.data.state.is_of(&scheme.types()[0]), "{name}: {symbols:?}");
            let encoded =
                scheme.encode(&decoded.data).unwrap_or_else(|_| panic!("{name}: {symbols:?}"));
            assert_eq!(encoded.symbols == symbols, !decoded.alias, "{name}: {symbols:?}");
        }
    }
}

fn numbers(values: &[u128]) -> Value {
    Value::Items(values.iter().copied().map(Value::Number).collect())
}

fn chosen(scheme: &Scheme, state: &[u128], seed: Option<u32>) -> Value {
    let data = Data { state: numbers(state), ..scheme.initial() };
    let given = vec![false; scheme.salt.fields.len()];
    scheme.encode_choosing(&data, &given, seed).unwrap().data.salt
}

#[test]
fn a_salt_takes_its_default_or_the_lowest_value_that_works() {
    let scheme = scheme(
        "state { a: u3 }
         salt { free: u2, limited: 2..=9, fixed: u3 = 5, derived: u3 = (a + limited) % 8 }
         require limited > a;
         prefer limited != 6;
         encode { emit a, free, limited, fixed, derived; }",
    );
    assert_eq!(chosen(&scheme, &[0], None), numbers(&[0, 2, 5, 2]));
    assert_eq!(chosen(&scheme, &[5], None), numbers(&[0, 7, 5, 4]));
    let drawn: std::collections::BTreeSet<_> =
        (0..200).map(|seed| chosen(&scheme, &[5], Some(seed))).collect();
    assert_eq!(drawn.len(), 4 * 3);
}

#[test]
fn a_pick_with_no_alternative_fails_and_never_wraps() {
    let scheme = scheme(
        "state { a: bool } salt { r: u1 }
         encode { table (a) -> (s: u5) pick r { false => 1, true => 2 | 3 } emit s; }",
    );
    let failure = scheme.encode(&Data { salt: numbers(&[1]), ..scheme.initial() }).unwrap_err();
    assert_eq!(scheme.describe(failure), "`r` is 1, and this row has no such alternative");
    assert!((0..20).all(|seed| chosen(&scheme, &[0], Some(seed)) == numbers(&[0])));
}

#[test]
fn a_text_that_ends_in_its_filler_is_refused() {
    let scheme =
        scheme(r#"alphabet L = " AB"; state { name: text(L, 3) } encode { emit name else " "; }"#);
    let state = Value::Items(vec![numbers(&[1, 2, 0])]);
    let failure = scheme.encode(&Data { state, ..scheme.initial() }).unwrap_err();
    assert_eq!(scheme.describe(failure), "`name` ends in its filler");
}

#[test]
fn a_claim_that_is_not_settled_is_checked_at_run_time() {
    let scheme = scheme(
        "state { x: u40 }
         encode {
             let c: u5 = if x * 3 == 0x12_3456_789C { 32 } else { 0 };
             move x -> msb(d: [u5; 8]);
             emit c, d;
         }",
    );
    let failure =
        scheme.encode(&Data { state: numbers(&[0x12_3456_789C / 3]), ..scheme.initial() });
    assert_eq!(scheme.site(failure.unwrap_err().site).kind, SiteKind::Fault);
}

#[test]
fn warnings_and_specials_are_reported() {
    let scheme = scheme(r#"use "base.pws"; warn b < 3, "three"; warn a < 8, "eight";"#);
    let key = scheme.initial().key;
    assert_eq!(scheme.warnings, ["three", "eight"]);
    let warnings = |symbols: [u16; 2]| scheme.decode(&symbols, &key).unwrap().warnings;
    assert_eq!([[1, 0], [1, 3], [9, 3]].map(warnings), [0, 1, 3]);
    let special = scheme.site(scheme.decode(&[0, 0], &key).unwrap_err().site);
    assert_eq!((special.kind, &*special.subject), (SiteKind::Special, "zero"));
}
