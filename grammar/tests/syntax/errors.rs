//! What is said about faulty text.

use pws_grammar::{parse, parse_expression, tokens};

const SLIPS: &[&str] = &[
    "scheme a\nstate { x: u1 }",
    "state {\n  x: u1\n  y: u1\n}",
    "state { x: u1 y: u1 }",
    "state { x: u1; y: u1 }",
    "state { x: 0..9 }",
    "state { x: LOW..HIGH }",
    "state { x: [u1; 1..9] }",
    "state { x: [u1, 9] }",
    "state { x }",
    "state { x: }",
    "state { x = u1 }",
    "state { 1up: bool }",
    "state { größe: u1 }",
    "state { x:\u{a0}u1 }",
    "stat { x: u1 }",
    "decode { }",
    "const A = [1, 2;\nconst B = 3;",
    "const A = [1, 2\n  3];",
    "const A = (1, 2];",
    "const A = 1);",
    "const A = \"abc;\nconst B = \"\";",
    "const A = 'a';",
    "const A = \"a\\qb\";",
    "const A = 0x1G;",
    "const A = 0x1_0000_0000_0000_0000_0000_0000_0000_0000;",
    "const A = 1 + ;",
    "const A = 1 < 2 < 3;",
    "const A = 1 /* never closed",
    "encode {\n  for i in 0..3 {\n    x += 1;\n  emit x;\n}",
    "encode { move lsb(a, b -> c: u4; }",
    "encode {\n  x += 1\n  emit x;\n}",
    "encode { while x < 3 { x += 1; } }",
    "encode { while (x < 3) { x += 1; } }",
    "encode { let mut x = 1; }",
    "encode { let x; }",
    "encode { x++; }",
    "encode { move a to b; }",
    "encode { if a = 1 { } }",
    "encode { if a == P { x: 1 } { } }",
    "encode { if a { } else x = 1; }",
    "encode { for i 0..3 { } }",
    "encode { table (a) -> (b: u1) { 0 -> 1 } }",
    "encode { match a { 0 => 1\n 1 => 2 } }",
    "warn a;",
    "example { level: 1 }",
    "password { group = 4 }",
    "const A = ;\nstate { x }\nconst B = 1;\nfn f( { }) { }",
];

#[test]
fn slips_are_named_in_plain_words() {
    let mut report = String::new();
    for text in SLIPS {
        for error in parse(text, 0).expect_err(text) {
            let (start, end) = (error.span.start as usize, error.span.end as usize);
            let marked = format!("{}«{}»{}", &text[..start], &text[start..end], &text[end..]);
            report +=
                &format!("{}\n    {}: {}\n", marked.replace('\n', "⏎"), error.message, error.label);
            report.extend(error.help.map(|help| format!("    help: {help}\n")));
        }
    }
    insta::assert_snapshot!(report);
}

#[test]
fn an_expression_must_be_whole() {
    let message = |text| parse_expression(text, 0).unwrap_err().remove(0).message;
    assert_eq!(message(""), "expected a value, found the end of the text");
    assert_eq!(message("level = 3"), "expected the end, found `=`");
}

#[test]
fn no_lost_token_panics_or_misplaces_an_error() {
    for line in crate::TOUR.split("\n\n") {
        let tokens = tokens(line).unwrap();
        for lost in (0..tokens.len()).step_by(3) {
            let text = [&tokens[..lost], &tokens[lost + 1..]].concat().join(" ");
            for error in parse(&text, 0).err().unwrap_or_default() {
                assert!(text.get(error.span.start as usize..error.span.end as usize).is_some());
                assert!(!error.message.contains("something else"), "{text}: {error:?}");
            }
        }
    }
}
