//! Lengths, and the construction beside a plain implementation of it.

use std::hash::Hasher;

use pws_compiler::{Data, Scheme};
use pws_runtime::schema::Value;
use siphasher::sip::SipHasher24;

use crate::{Project, meaning, password, state, states};

const DUNGEON: &str = "state { level: 1..=30, lives: 0..=9, difficulty: enum { easy, normal, hard }, items: flags { lamp, rope, key } }";

/// An `alphabet` setting with this many symbols.
fn alphabet(size: u32) -> String {
    format!("alphabet: \"一\"..=\"{}\"", char::from_u32('一' as u32 + size - 1).unwrap())
}

fn mix(h: u32, value: u32) -> u32 {
    let h = h.wrapping_add(value).wrapping_add(1).wrapping_mul(0x9E37_79B1);
    h ^ h >> 15
}

fn fold(q: u32, sum: u32, digit: u32, position: usize) -> u32 {
    let (two, odd) = (1 << q.trailing_zeros(), q >> q.trailing_zeros());
    if two == 2 {
        let is_mirrored = position % 2 == 1 && digit.is_multiple_of(2);
        let turn = if is_mirrored { odd + 1 - digit / 2 } else { digit / 2 } % odd;
        return (sum / 2 + if sum % 2 == 1 { odd - turn } else { turn }) % odd * 2
            + (sum ^ digit) % 2;
    }
    let doubled = sum % two * 2;
    let reduced = if doubled >= two { doubled ^ two ^ 3 } else { doubled };
    (2 * (sum / two) + digit / two) % odd * two + (reduced ^ (digit % two))
}

/// Diffuses the digits, and appends the check symbol.
fn sealed(mut digits: Vec<u32>, q: u32, seed: u32) -> Vec<u16> {
    let size = digits.len();
    let start = |pass| [pass, size as u32 + 1, seed, 1].into_iter().fold(0, mix);
    let digit_of = |h: u32| ((h >> 16) * q) >> 16;
    for pass in 0..4 {
        let mut h = start(pass);
        for i in (0..size).map(|i| if pass % 2 == 0 { i } else { size - 1 - i }) {
            digits[i] = (digits[i] + digit_of(h)) % q;
            h = mix(h, digits[i]);
        }
    }
    let sum = digits.iter().enumerate().fold(0, |sum, (i, &digit)| fold(q, sum, digit, i));
    digits.extend((0..q).find(|&last| fold(q, sum, last, size) == digit_of(start(4))));
    digits.into_iter().map(|digit| digit as u16).collect()
}

fn digits(number: u128, q: u32, count: u32) -> Vec<u32> {
    (0..count).map(|i| (number / u128::from(q).pow(i) % u128::from(q)) as u32).collect()
}

/// A released scheme, and the seed in its lock.
fn released(text: &str) -> (Scheme, u32) {
    let project = Project::new(text).release();
    let seed = &project.lock.as_ref().unwrap().split("seed: 0x").nth(1).unwrap()[..8];
    (project.scheme(), u32::from_str_radix(seed, 16).unwrap())
}

fn encode(scheme: &Scheme, state: u128, variant: u128, key: &[u128]) -> Vec<u16> {
    let record =
        |numbers: &[u128]| Value::Items(numbers.iter().copied().map(Value::Number).collect());
    let data = Data { state: record(&[state]), salt: record(&[variant]), key: record(key) };
    let symbols = scheme.encode(&data).unwrap().symbols;
    assert_eq!(scheme.decode(&symbols, &data.key).unwrap().data, data);
    symbols
}

#[test]
fn lengths_are_the_shortest_that_meet_the_odds() {
    for (state, settings, length) in [
        (DUNGEON, "", 5),
        (DUNGEON, "alphabet: consonants", 6),
        ("state { bits: u26 }", "", 8),
        ("state { bits: u26 }", "alphabet: consonants", 9),
        ("state { bits: u3 }", "", 3),
        ("state { bits: u3 }", "odds: 2, variants: 1", 2),
        (DUNGEON, "odds: 1_000_000", 7),
        (&format!("{DUNGEON} key {{ player: u8 }}"), "", 6),
    ] {
        let scheme = Project::new(&format!("{state} password {{ {settings} }}")).scheme();
        assert_eq!(scheme.length, (length, length), "{state} {settings}");
    }
}

#[test]
fn every_kind_of_alphabet_follows_the_construction() {
    for q in [3, 4, 6, 9, 10, 12, 20, 26, 32, 64, 100] {
        let (scheme, seed) =
            released(&format!("state {{ x: 5..=900_000 }} password {{ {} }}", alphabet(q)));
        for (x, variant) in [(5, 0), (6, 1), (123_456, 2), (900_000, 3)] {
            let expected = sealed(digits((x - 5) * 4 + variant, q, scheme.length.0 - 1), q, seed);
            assert_eq!(encode(&scheme, x, variant, &[]), expected, "{q} symbols");
        }
    }
}

#[test]
fn a_key_feeds_the_seed() {
    let (scheme, seed) = released("state { x: u20 } key { a: u8, b: u40 }");
    let seed = [7, 0x3456_789A, 0x12].into_iter().fold(seed, mix);
    let expected = sealed(digits(99 * 4 + 1, 32, scheme.length.0 - 1), 32, seed);
    assert_eq!(encode(&scheme, 99, 1, &[7, 0x12_3456_789A]), expected);
}

#[test]
fn the_tag_is_siphash() {
    let secret = 0x0F0E_0D0C_0B0A_0908_0706_0504_0302_0100_u128;
    let (scheme, seed) = released(
        "state { x: u70 } key { k: u128 } password { secret: k, odds: 1_000_000_000_000 }",
    );
    assert_eq!(scheme.length.0, 15 + 8 + 1);
    for x in [0, 1, 0x3F_FFFF_FFFF_FFFF_FFFF] {
        let mut body = digits(x * 4, 32, 23);
        let packed =
            body.chunks(12).map(|chunk| chunk.iter().fold(0, |word, &d| word * 32 + u64::from(d)));
        let mut hasher = SipHasher24::new_with_key(&secret.to_le_bytes());
        for word in [(u64::from(seed) << 32) + 23, secret as u64, (secret >> 64) as u64]
            .into_iter()
            .chain(packed)
        {
            hasher.write(&word.to_le_bytes());
        }
        body.splice(15.., digits(hasher.finish().into(), 32, 8));
        assert_eq!(encode(&scheme, x, 0, &[secret]), sealed(body, 32, seed));
    }
}

#[test]
fn another_key_or_secret_is_refused() {
    let text =
        |secret| format!("state {{ x: u8 }} password {{ secret: \"{secret} is long enough\" }}");
    let [ours, theirs] = ["ours", "theirs"].map(|secret| Project::new(&text(secret)).scheme());
    assert!(ours.has_secret() && !Project::new(DUNGEON).scheme().has_secret());
    assert!(
        states(&ours, 30).iter().all(|state| meaning(&theirs, &password(&ours, state)).is_none())
    );

    let key = "key { a: [u2; ..=2], b: enum { x, y { n: -9..=9 } }?, c: struct { d: [bool; 2] } }";
    let scheme =
        Project::new(&format!("state {{ x: u8 }} {key} password {{ odds: 1_000_000 }}")).scheme();
    let mut rng = fastrand::Rng::with_seed(1);
    let keys: Vec<_> = (0..12).map(|_| pws_samples::value(&mut rng, &scheme.types()[2])).collect();
    for key in &keys {
        let symbols =
            scheme.encode(&Data { key: key.clone(), ..scheme.initial() }).unwrap().symbols;
        assert!(keys.iter().all(|other| scheme.decode(&symbols, other).is_ok() == (other == key)));
    }
}

#[test]
fn short_contents_give_short_passwords() {
    let text = "state { level: u4, a: [u8; ..=40], b: struct { c: [u8; ..=5] } }";
    let scheme = Project::new(text).scheme();
    let length = |a: usize, c: usize| {
        let state = state(
            &scheme,
            &format!(
                r#"{{"level": 15, "a": {:?}, "b": {{"c": {:?}}}}}"#,
                vec![255; a],
                vec![255; c]
            ),
        );
        let symbols = password(&scheme, &state);
        assert_eq!(meaning(&scheme, &symbols), Some(state));
        symbols.len()
    };
    assert_eq!(
        [length(0, 0), length(5, 0), length(0, 5), length(20, 0), length(40, 5)],
        [7, 13, 13, 37, 77]
    );
    assert_eq!(
        Project::new(&format!("{text} password {{ length: fixed }}")).scheme().length,
        (77, 77)
    );
}

#[test]
fn a_level_of_thousands_of_bits_round_trips() {
    let scheme = Project::new("state { tiles: [[0..=11; 32]; 32], things: [u16; ..=30] }").scheme();
    let state = &states(&scheme, 1)[0];
    assert_eq!(meaning(&scheme, &password(&scheme, state)).as_ref(), Some(state));
}

#[test]
fn blocked_words_are_avoided_but_still_decode() {
    let with = |list| Project::new(&format!("{DUNGEON} password {{ blocked: {list} }}")).scheme();
    let (free, strict) = (with("[]"), with(r#"["x"]"#));
    let has_x = |symbols: &Vec<u16>| free.text.as_ref().unwrap().print(symbols).contains('X');
    let mut avoided = 0;
    for state in states(&free, 100) {
        let first = password(&free, &state);
        assert!(!has_x(&password(&strict, &state)));
        assert_eq!(meaning(&strict, &first), Some(state));
        avoided += usize::from(has_x(&first));
    }
    assert!(avoided > 5);
}
