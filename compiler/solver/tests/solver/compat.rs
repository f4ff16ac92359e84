//! Edits that keep the meaning of old passwords, and edits that do not.

use pws_solver::{Budget, Reading, Verdict};

use crate::compile;

const OLD: &str = r#"scheme test;
state { gold: 0..=999999, hero: enum { ann, bob, cy }, items: flags { lamp, rope } }
key { player: u8 }
encode {
    move msb(gold, hero, items, 0 as u8) -> msb(data: [u8; 4]);
    let check: u8 = (sum(data) + player) % 256;
    move msb(data, check) -> msb(digits: [u4; 10]);
    emit digits;
}
password { alphabet: "0123456789ABCDEF", group: 5 }
special "FFFFF FFFFF" credits;"#;

/// What breaks when each text is replaced by another: nothing, some fields, or the reading.
fn breaks(edits: &[(&str, &str)]) -> String {
    let edit = |text: String, (from, to): &(&str, &str)| {
        assert!(text.contains(from));
        text.replace(from, to)
    };
    let new = compile(&edits.iter().fold(OLD.to_owned(), edit));
    match pws_solver::compat(&compile(OLD), &new, &mut Budget::default()) {
        Verdict::Proved => "nothing".to_owned(),
        Verdict::Unknown => "unknown".to_owned(),
        Verdict::Refuted(breakage) => match (breakage.before, breakage.after) {
            (Reading::Special(name), _) => name,
            (_, Reading::State(_)) => breakage.fields.join(" "),
            _ => "rejected".to_owned(),
        },
    }
}

#[test]
fn harmless_edits_are_proved() {
    assert_eq!(breaks(&[]), "nothing");
    assert_eq!(
        breaks(&[("999999", "1000000"), ("cy", "cy, di"), ("group: 5", "group: 2")]),
        "nothing"
    );
    assert_eq!(breaks(&[("state {", "state { lives: u8,"), ("0 as u8", "lives")]), "nothing");
    assert_eq!(
        breaks(&[("sum(data) + player", "player + data[3] + data[1] + data[2] + data[0]")]),
        "nothing"
    );
    assert_eq!(breaks(&[("ann, bob, cy", "cy = 2, ann = 0, bob = 1")]), "nothing");
}

#[test]
fn harmful_edits_are_shown() {
    assert_eq!(breaks(&[("999999", "999998")]), "rejected");
    assert_eq!(breaks(&[("ann, bob", "bob, ann")]), "hero");
    assert_eq!(breaks(&[("lamp, rope", "rope, lamp")]), "items");
    assert_eq!(breaks(&[("gold", "coins")]), "gold");
    assert_eq!(breaks(&[("state {", "state { lives: u8 = 3,"), ("0 as u8", "lives")]), "lives");
    assert_eq!(breaks(&[("+ player", "+ player % 255")]), "rejected");
    assert_eq!(breaks(&[("credits", "ending")]), "credits");
    assert_eq!(breaks(&[("credits;", "credits; special \"00000 00000\" start;")]), "rejected");
    assert_ne!(breaks(&[("789ABC", "798ABC")]), "nothing");
}
