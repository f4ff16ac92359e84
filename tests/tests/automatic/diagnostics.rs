//! What is refused, and how.

use crate::{Project, report};

const STATE: &str = "state {\n    level: 1..=30,\n    hp: u4,\n    mode: enum { easy, hard },\n    items: [flags { lamp, rope }; ..=3],\n}\n";

fn refusal(project: &Project) -> String {
    let compilation = project.compile();
    assert!(compilation.scheme.is_none(), "{}", project.text);
    report(&compilation)
}

#[test]
fn faulty_settings() {
    let faults = [
        "password { odd: 100 }",
        "password { odds: 1 }",
        "password { alphabet: crokford }",
        "password { alphabet: \"01\" }",
        "password { grid: (\"AB\", \"12\") }",
        "password { length: 8 }",
        "password { secret: \"short\" }",
        "password { blocked: [rude] }",
        "password { renamed: { \"hp\": health } }",
        "password { removed: [\"v1.gold\"] }",
        "salt { noise: u4 }",
        "bytes {}",
        "fn max(a, b) { a + b }",
        "password { alphabet: \"ab c\" }",
    ];
    let mut reports: Vec<_> =
        faults.map(|fault| refusal(&Project::new(&format!("state {{ a: u4 }}\n{fault}")))).into();
    reports.push(refusal(&Project::new("state { a: [[u64; 1000]; 100] }")));
    insta::assert_snapshot!(reports.join("\n"));
}

#[test]
fn edits_after_a_release() {
    let released = Project::new(STATE).release();
    let edited = |from, to, settings| {
        released.edit(&format!("{}password {{ {settings} }}", STATE.replace(from, to)))
    };
    let unrecorded = edited("30", "40", "");
    let mut reports = vec![refusal(&unrecorded)];
    for project in [
        edited("hp", "health", ""),
        edited("30", "20", ""),
        edited("u4", "bool", ""),
        edited("easy, ", "", ""),
        edited("lamp, ", "", ""),
        edited("..=3]", "..=2]", ""),
        edited("hp", "health", r#"renamed: { "v1.hq": health }"#),
        edited("hp", "health", r#"renamed: { "v1.hp": helth }"#),
        edited("    hp: u4,\n", "", r#"renamed: { "v1.hp": level }"#),
        edited("30", "40", r#"clamped: ["v1.level"]"#),
        edited("", "", r#"removed: ["v2.hp"]"#),
        edited("", "", "alphabet: digits, odds: 50"),
        edited("", "", "secret: \"sixteen letters!\""),
        edited("state", "key { player: u8 }\nstate", ""),
        unrecorded
            .release()
            .edit(&format!("{}password {{ removed: [\"v1.hp\"] }}", STATE.replace("30", "40"))),
    ] {
        let report = refusal(&project);
        assert_eq!(project.try_release(false).err().as_ref(), Some(&report));
        reports.push(report);
    }
    insta::assert_snapshot!(reports.join("\n"));
}

#[test]
fn a_damaged_lock_is_never_ignored() {
    let released = Project::new(STATE).release();
    let lock = released.lock.clone().unwrap();
    let with = |lock: String| Project { lock: Some(lock), ..released.clone() };
    let cut = (0..lock.trim_end().len()).step_by(23).map(|end| lock[..end].to_owned());
    let lines: Vec<_> = lock.lines().collect();
    let without =
        (0..lines.len()).filter(|&at| !lines[at].is_empty() && !lines[at].starts_with("//"));
    let without = without.map(|at| [&lines[..at], &lines[at + 1..]].concat().join("\n"));
    for damaged in cut.chain(without).chain([lock.repeat(2)]).map(with) {
        assert!(refusal(&damaged).contains("the lock file is damaged"));
        assert!(damaged.try_release(true).is_err());
    }
    let samples = [
        ("30", "40"),
        ("FORMAT = 1", "FORMAT = 2"),
        ("const VERSION_1", "<<<<<<< HEAD\nconst VERSION_1"),
    ];
    insta::assert_snapshot!(
        samples.map(|(from, to)| refusal(&with(lock.replacen(from, to, 1)))).join("\n")
    );
}

#[test]
fn a_forged_lock_with_a_right_checksum_never_panics() {
    const WORDS: [&str; 22] = [
        "0",
        "1",
        "2",
        "129",
        "65536",
        "4294967295",
        "340282366920938463463374607431768211455",
        "- 1",
        "u0",
        "u128",
        "u999",
        "bool",
        "null",
        "\"\"",
        "\"v1.\"",
        "[]",
        "{}",
        "?",
        "a",
        "x",
        "Alphabet1",
        "",
    ];
    let first = "alphabet L = \"AB\"; key { k: u128 }
        state { a: -3..=9 = -1, b: enum { x = 2, y { t: text(L, 3) = \"A\" } = 5 }?, c: [flags { f, g }; 4] = [[f]; 4] }";
    let second = first.replace("a: -3", "z: [u8; ..=9] = [1], d: 0").replace("= -1", "");
    let edits = r#"password { renamed: { "v1.a": d }, clamped: ["v1.a"] }"#;
    let released = Project::new(first).release().edit(&format!("{second} {edits}")).release();
    let tokens = pws_grammar::tokens(released.lock.as_ref().unwrap()).unwrap();
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut past_checksum = 0;
    for _ in 0..std::env::var("PWS_SEEDS").map_or(150, |count| count.parse().unwrap()) {
        let mut forged =
            tokens[..tokens.len() - "const CHECKSUM = 0 ;".split(' ').count()].to_vec();
        for _ in 0..rng.usize(1..=2) {
            let is_value = |at: &usize| {
                !forged[*at].starts_with(|c: char| c.is_ascii_punctuation() && c != '"')
            };
            let at = std::iter::repeat_with(|| rng.usize(5..forged.len())).find(is_value).unwrap();
            forged[at] = WORDS[rng.usize(..WORDS.len())];
        }
        let text = forged.join(" ");
        let lines = pws_grammar::tokens(&text).unwrap().join("\n") + "\n";
        let checksum = siphasher::sip::SipHasher24::new().hash(lines.as_bytes());
        let lock = Some(format!("{text} const CHECKSUM = {checksum};"));
        let said = report(&Project { lock, ..released.clone() }.compile());
        assert!(!said.contains("checksum"), "{said}");
        past_checksum += usize::from(said.contains("no release writes this"));
    }
    assert!(past_checksum > 0);
}
