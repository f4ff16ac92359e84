//! Input at and past the limits. A parser that backtracked would never finish these.

use pws_grammar::{MAX_DEPTH, MAX_NESTING, MAX_SOURCE, parse, parse_expression};

/// What stands before and after an expression to nest it once more.
const WRAPPERS: [(&str, &str); 14] = [
    ("(", ")"),
    ("[", "]"),
    ("a - f(", ")"),
    ("a[", "]"),
    ("f(a: ", " + 1)"),
    ("P { a: ", " }"),
    ("a as u4 + (", ")"),
    ("a as 0..=(", ")"),
    ("if a { 1 } else if b { ", " } else { 2 }"),
    ("if a { let b = ", "; }"),
    ("if a { move b -> ", "; }"),
    ("if a { emit b, ", "; }"),
    ("match a { 0 => ", " }"),
    ("match a { 0 => if b { 1 }, ", " => 1 }"),
];

fn nested((before, after): (&str, &str), depth: usize, core: &str) -> String {
    format!("{}{core}{}", before.repeat(depth), after.repeat(depth))
}

fn refusal(text: &str) -> String {
    parse_expression(text, 0).unwrap_err().remove(0).message
}

#[test]
fn the_deepest_nesting_parses_or_fails_at_once() {
    for wrapper in WRAPPERS {
        let depth = MAX_NESTING - 1;
        assert!(parse_expression(&nested(wrapper, depth, "(1)"), 0).is_ok(), "{wrapper:?}");
        assert!(refusal(&nested(wrapper, depth, "(1 +)")).starts_with("expected"), "{wrapper:?}");
        assert_eq!(refusal(&nested(wrapper, 1000, "1")), "brackets nest too deeply");
    }
}

#[test]
fn long_chains_are_refused() {
    for (before, after) in
        [("", " + 1"), ("-", ""), ("", "[0]"), ("", ".a"), ("", " as u8"), ("if a { 1 } else ", "")]
    {
        let chain = |length| nested((before, after), length, "if a { 1 }");
        assert!(parse_expression(&chain(MAX_DEPTH - 4), 0).is_ok(), "{before}{after}");
        for length in [MAX_DEPTH, 20_000] {
            assert_eq!(refusal(&chain(length)), "this expression is too long", "{before}{after}");
        }
    }
    let spread = nested(("(", &format!("{})", " + 1".repeat(10))), 30, "1");
    assert_eq!(refusal(&spread), "this expression is too long");
    assert!(refusal(&"if ".repeat(20_000)).starts_with("expected"));
}

#[test]
fn long_lists_are_not_chains() {
    let text =
        format!("const A = [{}]; fn f() {{ {} }}", "-1, ".repeat(5000), "if -a { } ".repeat(5000));
    assert_eq!(parse(&text, 0).unwrap().len(), 2);
}

#[test]
fn a_huge_file_is_refused() {
    assert_eq!(
        parse(&" ".repeat(MAX_SOURCE + 1), 0).unwrap_err()[0].message,
        "the file is too large"
    );
}

#[test]
fn errors_are_capped() {
    assert_eq!(parse(&"const A = ;\n".repeat(1000), 0).unwrap_err().len(), 20);
}
