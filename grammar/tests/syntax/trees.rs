//! What text parses as.

use pws_grammar::ast::ItemKind;
use pws_grammar::{parse, parse_expression, strip_comments, tokens};

use crate::TOUR;
use crate::outline::outline;

fn expression(text: &str) -> String {
    outline(&parse_expression(text, 0).unwrap())
}

#[test]
fn the_tour() {
    let mut lines = Vec::new();
    for item in parse(TOUR, 0).unwrap() {
        match &item.kind {
            ItemKind::Encode(body) => lines.extend(body.statements.iter().map(outline)),
            kind => lines.push(format!("{}{}", item.doc, outline(kind))),
        }
    }
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn operators_bind_as_documented() {
    for (bare, grouped) in [
        (
            "a else b || c && d == e..f | g ^ h & i << j + k * -l",
            "a else (b || (c && (d == (e..(f | (g ^ (h & (i << (j + (k * (-l)))))))))))",
        ),
        (
            "a * b + c >>> d & e ^ f | g..=h in i && j || k",
            "((((((((a * b) + c) >>> d) & e) ^ f) | g)..=h) in i) && j || k",
        ),
        ("a - b - c", "(a - b) - c"),
        ("-x[0] as u4 + 1", "((-(x[0])) as u4) + 1"),
        ("a * x as u4 as u8", "a * ((x as u4) as u8)"),
        ("x as 0..=N - 1 == 3", "(x as 0..=(N - 1)) == 3"),
        ("x as LOW + 1..=9", "x as (LOW + 1)..=9"),
        ("x as u4..9", "(x as u4)..9"),
        ("match - 1 + if", "((match) - 1) + (if)"),
    ] {
        assert_eq!(expression(bare), expression(grouped), "{bare}");
    }
}

#[test]
fn every_list_takes_a_trailing_comma() {
    let text = "state { a: text(A, 1,), b: flags { c, }, d: enum { e { f: u1, }, }, }
        alphabet A: u1 { 0: \"a\", }
        fn f(a,) { g([1,], (1, 2,), { a: 1, }, { \"a\": 1, }, crc(a,),) }
        encode { table (a,) -> (b: u1,) { 0 => 0, } require a, \"b\",; emit a, b,; }";
    let bare = text.replace(",)", ")").replace(", }", " }").replace(",]", "]").replace(",;", ";");
    assert_eq!(outline(&parse(text, 0).unwrap()), outline(&parse(&bare, 0).unwrap()));
}

#[test]
fn files_as_editors_save_them_parse_alike() {
    let saved = format!("\u{feff}{}", TOUR.trim_end().replace('\n', "\r\n").replace("    ", "\t"));
    assert_eq!(outline(&parse(&saved, 0).unwrap()), outline(&parse(TOUR, 0).unwrap()));
}

#[test]
fn spans_are_exact_and_offset() {
    let text = "// ★\nconst A = (1 + 2) * b  ;\n";
    let item = &parse(text, 100).unwrap()[0];
    let ItemKind::Const { value, .. } = &item.kind else { panic!("not a constant") };
    let of = |span: pws_grammar::Span| &text[span.start as usize - 100..span.end as usize - 100];
    assert_eq!([of(item.span), of(value.span)], ["const A = (1 + 2) * b  ;", "(1 + 2) * b"]);
    assert_eq!(parse("state { a }", 100).unwrap_err()[0].span.start, 110);
    assert_eq!(parse_expression("a # b", 100).unwrap_err()[0].span.start, 102);
}

#[test]
fn stripping_comments_keeps_docs_and_lines() {
    let text = "/// Doc\nuse/* a\nb */\"//\"; // c\r\ntype/**/T = u1;";
    assert_eq!(strip_comments(text), "/// Doc\nuse\n \"//\";\r\ntype T = u1;");
    let stripped = strip_comments(TOUR);
    assert_eq!(tokens(&stripped), tokens(TOUR));
    assert_eq!(outline(&parse(&stripped, 0).unwrap()), outline(&parse(TOUR, 0).unwrap()));
}
