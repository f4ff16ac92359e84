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
