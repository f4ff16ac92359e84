//! `NAME=VALUE` and JSON, for every type.

use crate::Folder;

pub const SCHEME: &str = "every-type.pws";

pub fn folder() -> Folder {
    let folder = Folder::new();
    folder.write(SCHEME, include_str!("every-type.pws"));
    folder
}

fn encode(folder: &Folder, fields: &[&str]) -> String {
    folder.run(&[&["encode", SCHEME], fields].concat()).ok().to_owned()
}

#[test]
fn every_type_can_be_set_shown_and_set_from_what_is_shown() {
    let folder = folder();
    let fields = [
        "done=yes",
        "depth=-5",
        "huge=0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF",
        "mode=easy",
        "gear=all",
        "gear.rope=false",
        "name=ど,E\u{301}",
        "initial= ",
        "pair=0b11,15",
        "bag={id: 2},{id: 3, count: 0}",
        "bag[2].id=9",
        "hand.count=7",
        "quest.fetch.item.id=4",
        "quest.fetch.far=true",
        "pepper=2",
    ];
    let password = encode(&folder, &fields);
    let table = folder.run(&["decode", SCHEME, &password]);
    let json = folder.run(&["decode", SCHEME, &password, "--json"]);
    insta::assert_snapshot!(format!("{table}{json}{}", folder.run(&["info", SCHEME])));

    let rows = table.ok().lines().map(|row| row.split_once(' ').unwrap());
    let rows: Vec<_> = rows.map(|(name, value)| format!("{name}={}", value.trim())).collect();
    assert_eq!(encode(&folder, &rows.iter().map(|row| &**row).collect::<Vec<_>>()), password);
    let again = folder.feed(&["encode", SCHEME, "--batch"], json.ok());
    assert_eq!(again.ok(), format!(r#"{{"password":"{password}"}}"#));
}

#[test]
fn fields_that_are_left_out_take_their_defaults() {
    let folder = folder();
    let blank = ["gear=none", "bag=", "hand=none", "mode=none", "name=", "quest=idle", "depth=-5"];
    let password = encode(&folder, &[]);
    assert_eq!(encode(&folder, &blank), password);
    // Nothing of one line may linger in the next.
    let lines = r#"{"state": {"hand": {}, "name": "A"}, "salt": {"pepper": 3}, "key": {"owner": 1}}
                   {"state": {}}"#;
    let answers = folder.feed(&["encode", SCHEME, "--batch"], lines);
    assert_eq!(answers.ok().lines().nth(1), Some(&*format!(r#"{{"password":"{password}"}}"#)));
}

#[test]
fn from_keeps_the_state_and_may_change_the_key() {
    let folder = folder();
    let old = encode(&folder, &["depth=2", "owner=3"]);
    let changed = encode(&folder, &["--from", &old, "owner=3", "done=true"]);
    assert_eq!(changed, encode(&folder, &["depth=2", "owner=3", "done=true"]));
    let rekeyed = encode(&folder, &["--from", &old, "--key", "owner=3", "owner=4"]);
    assert_eq!(rekeyed, encode(&folder, &["depth=2", "owner=4"]));
    folder.run(&["decode", SCHEME, &old]).fails(1, "--key owner=");
}

#[test]
fn the_short_cut_for_plain_lines_changes_no_answer() {
    let line = r#"{"state":{"done":true,"depth":5,"huge":10,"mode":"easy","gear":["lamp","key"],"name":"AB","initial":"A","pair":[3,15],"bag":[{"id":2,"count":1}],"hand":null,"quest":{"talk":{"to":3}}},"salt":{"pepper":2},"key":{"owner":1},"x":"y"}"#;
    let edit = |at: usize| {
        ["", "0", ",", "\"", " "].map(|new| [&line[..at], new, &line[at + 1..]].concat())
    };
    let mut lines: Vec<_> = (1..line.len()).flat_map(edit).collect();
    lines.push(line.to_owned());
    let folder = folder();
    // A tab after the first brace keeps a line off the short cut.
    let [plain, general] = ["{ ", "{\t"].map(|start| {
        let input: Vec<_> = lines.iter().map(|line| line.replacen('{', start, 1)).collect();
        folder.feed(&["encode", SCHEME, "--batch"], input.join("\n")).out
    });
    assert!(plain.lines().last().unwrap().contains("password"));
    assert_eq!(plain, general);
}

#[test]
fn a_seed_draws_the_salt() {
    let folder = folder();
    let drawn = ["1", "2", "3", "4", "5", "1"].map(|seed| encode(&folder, &["--seed", seed]));
    assert_eq!(drawn[0], drawn[5]);
    assert!(drawn.iter().any(|password| *password != drawn[0]));
}

#[test]
fn bad_arguments_name_their_fault() {
    let folder = folder();
    let calls: [&[&str]; 16] = [
        &["depth"],
        &["dpeth=1"],
        &["depth=6"],
        &["depth=deep"],
        &["huge=340282366920938463463374607431768211456"],
        &["depth=1", "depth=2"],
        &["mode=hrad"],
        &["gear=lamp,lamp"],
        &["name=AC"],
        &["name=どどど"],
        &["pair=1"],
        &["pair[2]=1"],
        &["bag[1].id=1"],
        &["done.x=1"],
        &["quest.talk.to=1", "quest.fetch.far=true"],
        &["mode=\u{1b}[2J"],
    ];
    let ran = calls.map(|call| folder.run(&[&["encode", SCHEME], call].concat()));
    insta::assert_snapshot!(ran.map(|ran| ran.to_string()).concat().replacen('\u{1b}', "ESC", 1));
}

#[test]
fn bad_lines_name_their_fault_and_the_run_goes_on() {
    let lines = [
        r#"{"state": {"dpeth": 1}}"#,
        r#"{"state": {"depth": -6}}"#,
        r#"{"state": {"depth": 1.5}}"#,
        r#"{"state": {"huge": 340282366920938463463374607431768211456}}"#,
        r#"{"state": {"done": true, "done": false}}"#,
        r#"{"state": {"done": 1}}"#,
        r#"{"state": {"gear": ["lamp", "lamp"]}}"#,
        r#"{"state": {"gear": ["lmap"]}}"#,
        r#"{"state": {"bag": [{}, {"id": 0}]}}"#,
        r#"{"state": {"bag": [{}, {}, {}, {}]}}"#,
        r#"{"state": {"pair": [1]}}"#,
        r#"{"state": {"name": "AAAAA"}}"#,
        r#"{"state": {"quest": {"fetch": {"item": {"id": "x"}}}}}"#,
        r#"{"state": {"quest": {"idle": {}, "talk": {}}}}"#,
        r#"{"state": {}, "salt": {"pepper": 4}}"#,
        r#"{"state": {}, "state": {}}"#,
        r#"{"stat": {}}"#,
        r#"{"state": {"done": tru"#,
        r#"{"state": {}} {"#,
        "[]",
        r#"{"state": {"done": true, "mode": "hard", "depth": 2.0, "huge": "7"}, "other": [1]}"#,
    ];
    let ran = folder().feed(&["encode", SCHEME, "--batch"], lines.join("\n"));
    assert_eq!((ran.status, ran.out.lines().count()), (1, lines.len()));
    let pairs =
        lines.iter().zip(ran.out.lines()).map(|(line, reply)| format!("{line}\n  {reply}\n"));
    insta::assert_snapshot!(pairs.collect::<String>());
}
