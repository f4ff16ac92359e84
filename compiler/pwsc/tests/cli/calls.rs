//! What all commands share: finding the scheme, exit statuses, streams and files.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use crate::{Folder, pwsc};

const MMX: &str = "6385-5336-5364";
const TINY: &str = "scheme tiny;\nstate { level: u4 }\nencode {\n    emit level;\n}\n\
                    password { alphabet: \"0123456789ABCDEF\" }\nexample \"3\" { level: 3 }\n";

fn spawn(arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pwsc"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

#[test]
fn wrong_calls_and_wrong_passwords_have_their_statuses() {
    pwsc(&["decode", "mmx", "6385-5336-5365"]).fails(1, "error: ");
    pwsc(&["decode", "mmx", "6385-5336-5369"]).fails(1, "position 12");
    pwsc(&["decode", "mmx", "6385"]).fails(1, "4 symbols instead of 12");
    pwsc(&["encode", "mmx", "hearts=all"]).fails(1, "intro");
    pwsc(&["decode", "mmx"]).fails(2, "PASSWORD");
    pwsc(&["decode", "mmx", MMX, "--jsno"]).fails(2, "--json");
    pwsc(&["decode", "mmz", MMX]).fails(2, "did you mean `mm");
    pwsc(&["decode", "no/such.pws", MMX]).fails(2, "cannot read no/such.pws");
    pwsc(&["gen", "mmx", "offset", "--lang", "rust"]).fails(2, "several");
}

#[test]
fn a_password_may_begin_with_a_dash_and_options_may_follow_it() {
    let expected = pwsc(&["decode", "mmx", "--json", MMX]);
    for words in [&["-6385", "-5336", "---", "-5364"][..], &["--6385-5336-5364"]] {
        assert_eq!(pwsc(&[&["decode", "mmx"], words, &["--json"]].concat()).ok(), expected.ok());
    }
}

#[test]
fn files_as_editors_save_them_read_like_clean_ones() {
    let folder = Folder::new();
    let messy = format!("\u{FEFF}{}", TINY.replace("    ", "\t").replace('\n', "\r\n"));
    folder.write("ゲーム é/tiny.pws", messy.trim_end());
    let lines = "\u{FEFF}{\"password\": \"3\"}\r\n\r\n \t\n\t{\"password\":\"a\"}";
    let ran = folder.feed(&["decode", "ゲーム é/tiny.pws", "--batch"], lines);
    let expected = "{\"state\":{\"level\":3},\"salt\":{}}\n{\"state\":{\"level\":10},\"salt\":{}}";
    assert_eq!(ran.ok(), expected);
    folder.write("latin.pws", b"scheme a;\n// caf\xE9\n");
    folder.run(&["check", "latin.pws"]).fails(1, "latin.pws:2: this is not UTF-8");
}

#[test]
fn a_compiled_scheme_carries_the_files_that_it_uses() {
    let folder = Folder::new();
    folder.write("common/tiny.pws", TINY);
    folder.write("game/hack.pws", "scheme hack;\nuse \"../common/tiny.pws\";\n");
    let source = folder.path("game/hack.pws");
    folder.run(&["compile", source.to_str().unwrap(), "-o", "hack.pwb"]).ok();
    folder.run(&["compile", "hack.pwb", "--strip", "-o", "bare.pwb"]).ok();
    let compiled = folder.read("hack.pwb");
    let place = folder.path("");
    assert!(!String::from_utf8_lossy(&compiled).contains(place.to_str().unwrap()));

    let elsewhere = Folder::new();
    elsewhere.write("hack.pwb", &compiled).write("bare.pwb", folder.read("bare.pwb"));
    assert!(elsewhere.run(&["explain", "hack.pwb", "7"]).ok().contains("emit level;"));
    assert_eq!(elsewhere.run(&["encode", "bare.pwb", "level=11"]).ok(), "B");
    elsewhere.run(&["explain", "bare.pwb", "7"]).fails(2, "--strip");
    elsewhere.write("cut.pwb", &compiled[..compiled.len() / 2]).write("empty.pwb", "");
    elsewhere.run(&["decode", "cut.pwb", "7"]).fails(1, "cut.pwb");
    elsewhere.run(&["check", "empty.pwb"]).fails(1, "empty.pwb");
}

#[test]
fn a_used_file_that_is_missing_is_the_bundled_scheme() {
    let folder = Folder::new();
    folder.write("hack.pws", "scheme hack;\nuse \"offset.pws\";\n");
    assert_eq!(folder.run(&["encode", "hack.pws", "level=2", "points=10"]).ok(), "BJ");
    folder.write("offset.pws", TINY);
    assert_eq!(folder.run(&["encode", "hack.pws", "level=2"]).ok(), "2");
}

#[test]
fn an_output_never_replaces_its_scheme() {
    let folder = Folder::new();
    folder.write("tiny.pws", TINY);
    folder.run(&["compile", "tiny.pws", "-o", "./tiny.pws"]).fails(2, "would replace");
    folder.run(&["gen", "tiny.pws", "--lang", "rust", "-o", "tiny.pws"]).fails(2, "would replace");
    assert_eq!(folder.read("tiny.pws"), TINY.as_bytes());
}

#[test]
fn check_reports_on_every_scheme() {
    let folder = Folder::new();
    folder.write("good.pws", TINY).write("bad.pws", TINY.replace("emit level", "emit levle"));
    folder.run(&["compile", "good.pws", "-o", "good.pwb"]).ok();
    let text = folder.run(&["check", "bad.pws", "good.pws", "good.pwb"]);
    let json = folder.run(&["check", "--json", "bad.pws", "good.pws", "absent.pws"]);
    insta::assert_snapshot!(format!("{text}{json}"));
}

#[test]
fn a_lone_line_is_answered_at_once() {
    let mut child = spawn(&["decode", "offset", "--batch"]);
    let mut input = child.stdin.take().unwrap();
    let mut replies = BufReader::new(child.stdout.take().unwrap()).lines();
    for part in ["{\"password\": \"BJ\"}\n{\"pass", "word\": \"BJ\"}\n"] {
        input.write_all(part.as_bytes()).unwrap();
        assert!(replies.next().unwrap().unwrap().contains("\"points\":10"));
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = spawn(&["decode", "offset", "--batch"]);
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(b"{\"password\": \"BJ\"}\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}

#[test]
fn every_command_has_examples_and_completions() {
    let (help, completions) = (pwsc(&["--help"]), pwsc(&["completions", "bash"]));
    let listed = help.ok().lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = listed.map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> = commands.filter(|&command| command != "help").collect();
    assert!(commands.contains(&"decode"));
    for command in commands {
        assert!(pwsc(&[command, "--help"]).ok().contains("\nExample"), "{command}");
        assert!(completions.ok().contains(&format!("pwsc,{command})")), "{command}");
    }
}
