//! Old passwords after new releases.

use pws_compiler::{Data, Scheme};
use pws_macros::password_scheme;
use pws_runtime::DecodeError;

use crate::{Project, meaning, password, state, states};

const SAGA: [&str; 4] = [
    include_str!("../../schemes/saga/1.pws"),
    include_str!("../../schemes/saga/2.pws"),
    include_str!("../../schemes/saga/3.pws"),
    include_str!("../../schemes/saga.pws"),
];

#[password_scheme("schemes/saga.pws")]
struct Saga;

/// Releases each text in turn.
fn releases(texts: &[&str]) -> Vec<Project> {
    let mut project = Project::default();
    texts
        .iter()
        .map(|text| {
            project = project.edit(text).release();
            project.clone()
        })
        .collect()
}

fn shown(scheme: &Scheme, symbols: &[u16]) -> String {
    meaning(scheme, symbols)
        .map_or("refused".into(), |state| state.show(&scheme.types()[0]).to_string())
}

#[test]
fn old_passwords_keep_their_meaning_through_three_releases() {
    let projects = releases(&SAGA);
    assert_eq!(projects[3].lock.as_deref(), Some(include_str!("../../schemes/saga.pws.lock")));
    let newest = projects[3].scheme();
    for (at, project) in projects.iter().enumerate() {
        let old = project.scheme();
        for state in states(&old, 60) {
            let symbols = password(&old, &state);
            // The default that counts is the one that the field was released with.
            let gold = if at == 0 { "gold: 2, class" } else { "class" };
            let expected = shown(&old, &symbols).replace("hp", "health").replace("class", gold);
            assert_eq!(shown(&newest, &symbols), expected);

            let save = Saga::decode(&old.text.as_ref().unwrap().print(&symbols)).unwrap();
            let Saga { level, health, gold, class, items } = &save;
            let items = items.names().collect::<Vec<_>>().join(", ");
            assert_eq!(
                format!(
                    "{{ level: {level}, health: {health}, gold: {gold}, class: {class}, items: [{items}] }}"
                ),
                expected
            );
            assert_eq!(Saga::decode_salted(save.encode().unwrap().as_str()).unwrap().1.version, 4);
        }
    }
}

#[test]
fn a_length_between_two_versions_is_a_wrong_length() {
    assert!(matches!(Saga::decode("000000"), Err(DecodeError::WrongLength { found: 6, .. })));
}

#[test]
fn releasing_and_renaming_change_no_password() {
    let projects = releases(&SAGA);
    for (before, after) in [(&Project::new(SAGA[0]), &projects[0]), (&projects[2], &projects[3])] {
        let (before, after) = (before.scheme(), after.scheme());
        assert!(
            states(&before, 20)
                .iter()
                .all(|state| password(&before, state) == password(&after, state))
        );
    }
}

#[test]
fn before_a_release_stale_passwords_are_refused() {
    let text = "state { a: u4, b: u4, c: enum { x, y } } password { odds: 1_000_000 }";
    let old = Project::new(text).scheme();
    for (from, to) in
        [("a: u4, b", "b: u4, a"), ("x, y", "y, x"), ("a: u4", "a: 1..=16"), ("c:", "d:")]
    {
        let new = Project::new(&text.replace(from, to)).scheme();
        assert!(
            states(&old, 50).iter().all(|state| meaning(&new, &password(&old, state)).is_none())
        );
    }
}

#[test]
fn edits_that_store_nothing_need_no_release() {
    let first = Project::new("state { a: 0..=15, b: enum { x, y } }").release();
    let edited = first.edit("scheme sequel; enum B { x, y } state { /** */ a: u4 = 3, b: B } password { group: 2, alphabet: crockford }");
    assert_eq!(edited.release().lock, first.lock);
    let lock = first.lock.as_ref().map(|lock| {
        format!("\u{feff}{}", lock.trim_end().replace('\n', "\r\n").replace("    ", "\t"))
    });
    let (first, saved) = (first.scheme(), Project { lock, ..edited }.scheme());
    assert!(
        states(&first, 5).iter().all(|state| password(&first, state) == password(&saved, state))
    );
}

#[test]
fn replacing_forgets_only_the_newest_version() {
    let projects = releases(&["state { a: u4 }", "state { a: u4, b: u9 }"]);
    let replaced = projects[1].edit("state { a: u4, c: u2 }").try_replace();
    assert_eq!(replaced, projects[0].edit("state { a: u4, c: u2 }").release().lock);
    assert_eq!(
        projects[0].edit("state { z: u1 }").try_replace(),
        Project::new("state { z: u1 }").release().lock
    );
}

impl Project {
    fn try_replace(&self) -> Option<String> {
        self.try_release(true).unwrap().lock
    }
}

/// A state before and after an edit, what the scheme says of that, and old values with their new meanings.
type Case = (&'static str, &'static str, &'static str, &'static [(&'static str, &'static str)]);

const CASES: &[Case] = &[
    ("a: -3..=3", "a: -9..=4", "", &[("-3", "a: -3"), ("3", "a: 3")]),
    (
        "a: -3..=30",
        "a: 1..=20",
        r#"clamped: ["v1.a"]"#,
        &[("-3", "a: 1"), ("7", "a: 7"), ("30", "a: 20")],
    ),
    ("a: u4", "a: u5?", "", &[("9", "a: 9")]),
    (
        "a: u4, b: u4",
        "a: u4, b: u4",
        r#"renamed: { "v1.a": b, "v1.b": a }"#,
        &[("9", "a: 0, b: 9")],
    ),
    ("a: u4, b: u4 = 5", "b: u4", r#"removed: ["v1.a"]"#, &[("9", "b: 5")]),
    ("a: u4", "a: bool = true", r#"removed: ["v1.a"]"#, &[("0", "a: true"), ("9", "a: true")]),
    (
        "a: enum { x, y, z }",
        "a: enum { z = 4, w = 9 }",
        r#"renamed: { "v1.a.y": w }, replaced: { "v1.a.x": w }"#,
        &[("\"x\"", "a: w"), ("\"y\"", "a: w"), ("\"z\"", "a: z")],
    ),
    (
        "a: flags { p, q, r, s }",
        "a: flags { n, s, t }",
        r#"renamed: { "v1.a.p": t }, removed: ["v1.a.q"], replaced: { "v1.a.r": s }"#,
        &[(r#"["p", "q"]"#, "a: [t]"), (r#"["r"]"#, "a: [s]"), (r#"["r", "s"]"#, "a: [s]")],
    ),
    (
        "a: text(Old, 3)",
        "a: text(New, 30)",
        r#"replaced: { "v1.a.$": "A" }"#,
        &[(r#""CA$""#, r#"a: "CAA""#), (r#""""#, r#"a: """#)],
    ),
    ("a: [u2; 2]", "a: [u3; 3]", "", &[("[3, 1]", "a: [3, 1, 0]")]),
    ("a: [u2?; 2]", "a: [u3?; 70]", "", &[]),
    ("a: [u2; 2]", "a: [u2; ..=30]", "", &[("[3, 1]", "a: [3, 1]")]),
    (
        "a: [u8; ..=9]",
        "a: [u8; 2..=3]",
        r#"clamped: ["v1.a"]"#,
        &[("[7]", "a: [7, 0]"), ("[1, 2, 3, 4]", "a: [1, 2, 3]")],
    ),
    (
        "a: [struct { p: u4 }?; ..=12]",
        "a: [struct { n: [u1; ..=2] = [1], p: u5 }?; ..=14]",
        "",
        &[(r#"[null, {"p": 9}]"#, "a: [null, { n: [1], p: 9 }]")],
    ),
    ("a: [[u4; ..=2]; 1]", "a: [[u5?; ..=3]; 2]", "", &[("[[3, 4]]", "a: [[3, 4], []]")]),
    (
        "a: enum { x, y { p: u4, q: u80 }, z { r: u1 } }",
        "a: enum { w { s: u2 = 2 }, y { q: u90, n: u4 }, x { t: bool = true } }",
        r#"renamed: { "v1.a.y.p": n }, replaced: { "v1.a.z": w }"#,
        &[
            ("\"x\"", "a: x { t: true }"),
            (r#"{"y": {"p": 1, "q": 2}}"#, "a: y { q: 2, n: 1 }"),
            (r#"{"z": {"r": 1}}"#, "a: w { s: 2 }"),
        ],
    ),
];

#[test]
fn every_kind_of_edit_carries_old_values_over() {
    for (before, after, edits, values) in CASES {
        let alphabets = r#"alphabet Old = "ABC$"; alphabet New: u8 { 5: "CZ", 40: "BA" }"#;
        let projects = releases(&[
            &format!("{alphabets} state {{ {before} }}"),
            &format!("{alphabets} state {{ {after} }} password {{ {edits} }}"),
            // The lock remembers what the scheme said.
            &format!("{alphabets} state {{ {after}, last: u1 = 1 }}"),
        ]);
        let (old, newest) = (projects[0].scheme(), projects[2].scheme());
        for (value, expected) in *values {
            let symbols = password(&old, &state(&old, &format!(r#"{{"a": {value}}}"#)));
            assert_eq!(shown(&newest, &symbols), format!("{{ {expected}, last: 1 }}"));
        }
        for scheme in [&old, &projects[1].scheme(), &newest] {
            for state in states(scheme, 6) {
                let symbols = password(scheme, &state);
                let outcome = newest
                    .decode(&symbols, &newest.initial().key)
                    .unwrap_or_else(|_| panic!("{after}"));
                let again =
                    newest.encode(&outcome.data).unwrap_or_else(|_| panic!("{after}")).symbols;
                assert_eq!(again != symbols, outcome.alias, "{after}");
            }
        }
    }
}

#[test]
fn versions_of_any_length_never_share_or_adjoin() {
    for settings in ["", "alphabet: digits", "secret: \"sixteen letters!\"", "odds: 2"] {
        let shapes = [
            "",
            "b: u1",
            "b: u3",
            "b: u3, c: [u8; ..=6]",
            "b: u4, c: [u8; ..=9]",
            "b: u4, c: [u8; ..=9], d: u1",
        ];
        let fixed = |at| if at == 5 { "length: fixed," } else { "" };
        let text = |(at, more)| {
            format!("state {{ a: u9, {more} }} password {{ {} {settings} }}", fixed(at))
        };
        let texts: Vec<_> = shapes.iter().enumerate().map(text).collect();
        let projects = releases(&texts.iter().map(String::as_str).collect::<Vec<_>>());
        let (newest, mut lengths) = (projects[5].scheme(), Vec::new());
        for (version, project) in (1..).zip(&projects) {
            let scheme = project.scheme();
            for state in states(&scheme, 5) {
                let symbols = password(&scheme, &state);
                let Data { salt, .. } =
                    newest.decode(&symbols, &newest.initial().key).unwrap().data;
                assert!(
                    salt.show(&newest.types()[1])
                        .to_string()
                        .contains(&format!("version: {version}"))
                );
                assert!(
                    shown(&newest, &symbols)
                        .starts_with(shown(&scheme, &symbols).trim_end_matches(" }"))
                );
                lengths.push(symbols.len());
            }
        }
        assert!(lengths.iter().all(|length| !lengths.contains(&(length + 1))), "{lengths:?}");
    }
}
