//! Trees as short text.

use std::fmt::Debug;

/// The `Debug` text of a tree, without spans and wrappers.
pub fn outline(tree: &impl Debug) -> String {
    let mut text = format!("{tree:?}");
    while let Some(start) = text.find(", span: Span {") {
        let end = start + text[start..].find('}').unwrap() + 1;
        text.replace_range(start..end, "");
    }
    for (wrapper, close) in [
        ("Expr { kind: ", " }"),
        ("Type { kind: ", " }"),
        ("Stmt { kind: ", " }"),
        ("Name { text: ", " }"),
        ("Text { value: ", " }"),
        ("Number(", ")"),
        ("Name(", ")"),
    ] {
        while let Some(start) = text.rfind(wrapper) {
            let inside = start + wrapper.len();
            let mut depth = 0;
            let length = text[inside..].find(|character| {
                depth += i32::from("({".contains(character)) - i32::from(")}".contains(character));
                depth < 0
            });
            let end = inside + length.unwrap() + 1;
            text.replace_range(end - close.len()..end, "");
            text.replace_range(start..inside, "");
        }
    }
    text.replace("doc: \"\", ", "").replace('"', "")
}
