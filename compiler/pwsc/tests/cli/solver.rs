//! The commands that use the solver. The manual's examples cover their usual output.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{Folder, pwsc};

#[test]
fn analysis_as_json_says_what_is_proved() {
    let json: Value = serde_json::from_str(pwsc(&["analyze", "mm2", "--json"]).ok()).unwrap();
    let figures = ["states", "passwords", "accepted", "wrong_symbols"];
    assert_eq!(json!(figures.map(|name| &json[name])), json!(["1280", "1280", "3328", 0.0]));
    assert!(json["status"].as_object().unwrap().values().all(|status| status == "proved"));
}

#[test]
fn streaming_counting_and_listing_agree() {
    for (scheme, pattern) in
        [("dq1", "__ちずどぢぎきつたうずせれえむるのぢえ"), ("mm2", "A1 B_ C_ D2 D5 E_")]
    {
        let lines = |options: &[&str]| {
            let ran = pwsc(&[&["search", scheme, pattern], options].concat());
            ran.ok().lines().map(str::to_owned).collect::<BTreeSet<_>>()
        };
        let all = lines(&["--all"]);
        assert_eq!(all, lines(&["--limit", "1000"]));
        assert_eq!(lines(&["--count"]), [all.len().to_string()].into());
        pwsc(&["decode", scheme, all.last().unwrap()]).ok();
    }
}

#[test]
fn a_save_block_is_searched_in_hexadecimal() {
    let pattern = format!("60__{}", "ff".repeat(27));
    assert_eq!(pwsc(&["search", "smrpg", &pattern, "--count"]).ok(), "256");
    pwsc(&["search", "smrpg", "60_f"]).fails(2, "cannot read the pattern");
}

#[test]
fn a_search_says_no_or_names_the_wrong_call() {
    pwsc(&["search", "mmx", "6385-5336-5365"]).fails(1, "no valid password matches (proved)");
    pwsc(&["search", "mmx", "6385-____"]).fails(2, "cannot read the pattern");
    pwsc(&["search", "mmx", "____________", "--where", "wepons == 1"]).fails(2, "`weapons`");
    let screen = ["search", "mmx", "____________", "--cheapest", "--row", "1234"];
    pwsc(&screen).fails(2, "`5` is not on the screen");
}

#[test]
fn presses_follow_the_screen() {
    let cheapest = |screen: &[&str]| {
        let call = ["search", "offset", "__", "--where", "level == 26", "--cheapest", "--limit=1"];
        let ran = pwsc(&[&call, screen].concat());
        format!("{}, {}", ran.ok(), ran.err.lines().next().unwrap())
    };
    assert_eq!(cheapest(&["--columns", "9"]), "ZZ, note: 12 presses");
    assert_eq!(cheapest(&["--columns", "9", "--wrap"]), "ZZ, note: 4 presses");
    assert_eq!(cheapest(&["--dials", "--wrap"]), "Z@, note: 3 presses");
}

#[test]
fn look_alikes_come_first_and_are_never_applied() {
    let ran = pwsc(&["repair", "punch-out", "OO5 737 5423"]);
    assert_eq!(ran.ok().lines().next(), Some("005 737 5423"));
    assert!(ran.err.contains("`0`, which looks like `O`"), "{ran}");
    let ran = pwsc(&["decode", "punch-out", "0O5 737 5423"]);
    ran.fails(1, "did you mean 005 737 5423");
    assert_eq!(ran.out, "");
    assert!(!pwsc(&["decode", "mmx", "6385-5336-5365"]).err.contains("did you mean"));
    pwsc(&["repair", "mmx", "6385"]).fails(1, "no valid password is within two slips");
}

#[test]
fn check_reads_the_screen() {
    let folder = Folder::new();
    folder.write("a.pws", "scheme a; state { n: u4 } password { screen: [\"012\"] }");
    folder.run(&["check", "a.pws"]).fails(1, "`3` is not on the screen");
}
