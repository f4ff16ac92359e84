//! `pwsc derive`. People's accounts depend on the pinned passwords: never change one.

use crate::{Folder, pwsc};

const MASTER: &str = "correct horse battery staple";
const PLAIN: &str = "a-sKhWl5GKEIgVCzO&eW";

fn derive(master: &str, options: &[&str]) -> String {
    let ran = Folder::new().feed(&[&["derive", "site-password"], options].concat(), master);
    assert_eq!(ran.err, "");
    ran.ok().to_owned()
}

fn with(declarations: &str) -> Folder {
    let folder = Folder::new();
    folder.write("own.pws", format!("scheme own;\n{declarations}\n"));
    folder
}

fn derive_own(declarations: &str, site: &str) -> String {
    with(declarations).feed(&["derive", "own.pws", "--site", site], MASTER).ok().to_owned()
}

/// These were also computed from the manual's steps, on the reference implementation of Argon2.
#[test]
fn version_1_is_pinned() {
    let site = ["--site", "example.com"];
    assert_eq!(derive(MASTER, &site), PLAIN);
    assert_eq!(derive(MASTER, &[site, ["--name", "alice"]].concat()), "xyqb=Z-zYA6Nj3Kz12!e");
    assert_eq!(derive(MASTER, &[site, ["--counter", "2"]].concat()), "5kHa_*kt$zrn44Qn%X_p");
    let foreign = ["--site", "Bücher.example", "--name", "Zoe\u{308}"];
    assert_eq!(derive("pa\u{302}té 合言葉", &foreign), "sbmgn&g2sk%NibthMa#u");
    assert_eq!(derive_own(r#"policy { length: 8, alphabet: "0"..="9" }"#, "My Bank"), "33811081");
}

#[test]
fn the_way_of_typing_changes_nothing() {
    let saved = format!("\u{FEFF}{MASTER}\r\n\r\n");
    assert_eq!(derive(&saved, &["--site", "https://www.Example.com/login"]), PLAIN);
}

#[test]
fn only_the_meaning_of_a_policy_counts() {
    let policy = |length| {
        format!(
            r#"alphabet M = "_@?=-+*&%$#!"; // in another order
            policy {{ required: [M, "9876543210", "a"..="z", "A"..="Z"], length: {length},
                alphabet: M + "0"..="9" "A"..="Z" "a"..="z" }}"#
        )
    };
    assert_eq!(derive_own(&policy(20), "example.com"), PLAIN);
    assert_eq!(derive_own(&policy(4), "example.com"), "j&L4");
    assert!(derive_own(&policy(128), "example.com").ends_with("3iMou=$v_-GenEg@*J"));
}

#[test]
fn further_rules_are_obeyed() {
    let rules = r#"policy { length: 3, alphabet: "\"\\{}" }
        require symbols[0] == 1 && symbols[1] == 0 && symbols[2] == 3;"#;
    assert_eq!(derive_own(rules, "a"), r#"\"}"#);
}

#[test]
fn a_policy_is_an_ordinary_scheme() {
    assert!(pwsc(&["decode", "site-password", PLAIN]).ok().contains("symbols"));
    pwsc(&["decode", "site-password", "a-sKhWlxGKEIgVCzO&eW"]).fails(1, "one of 0123456789");
}

#[test]
fn a_bad_master_is_refused_and_never_shown() {
    let call = ["derive", "site-password", "--site", "example.com"];
    for (master, why) in [
        (&b""[..], "is empty"),
        (b" \n", "is empty"),
        (b"hunter2\nhunter2\n", "one line"),
        (b"hunter2\xFF", "not UTF-8"),
        (&b"hunter2".repeat(1000), "longer than"),
    ] {
        let ran = Folder::new().feed(&call, master);
        ran.fails(1, why);
        assert!(ran.out.is_empty() && !ran.err.contains("hunter2"));
    }
    for stray in ["hunter2", "--master=hunter2"] {
        let ran = pwsc(&[&call[..], &[stray]].concat());
        assert!(ran.status == 2 && !ran.err.contains("hunter2"), "{ran}");
    }
    pwsc(&["derive", "mmx", "--site", "a"]).fails(1, "no `policy`");
    pwsc(&["derive", "site-password", "--site", " "]).fails(2, "the site is empty");
}

#[test]
fn faulty_policies_are_refused() {
    let faults = [
        r#"policy { length: 2, alphabet: "abc", required: ["a", "b", "c"] }"#,
        r#"policy { length: 4, alphabet: "abc", required: ["a1"] }"#,
        r#"policy { length: 4, alphabet: "abc", required: ["ab", "ba"] }"#,
        r#"policy { length: 4, alphabet: "abc", required: "a" }"#,
        r#"policy { length: 0, alphabet: "abc" }"#,
        r#"policy { length: 4, alphabet: "a c" }"#,
        r#"policy { lenght: 4, alphabet: "abc" }"#,
        r#"policy { length: 4 }"#,
    ];
    let run = |fault| with(fault).feed(&["derive", "own.pws", "--site", "a"], MASTER).to_string();
    insta::assert_snapshot!(faults.map(run).join("\n"));
}
