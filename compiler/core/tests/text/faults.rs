use crate::try_form;

#[test]
fn each_fault_has_its_message() {
    let cases = [
        ("prefix", r#"alphabet: ["1", "11", "2"]"#),
        ("alias_is_symbol", r#"alphabet: "0O1", spellings: { "0": "O" }"#),
        ("alias_of_two", r#"alphabet: "01", spellings: { "0": "x", "1": ["x"] }"#),
        ("alias_of_nothing", r#"alphabet: "01", spellings: { "O": "0" }"#),
        ("same_text", r#"alphabet: ["a b", "ab", "c"]"#),
        ("symbol_is_separator", r###"alphabet: "AB-", format: "##-##""###),
        ("separator_inside", r#"alphabet: ["[d-pad]", "A"], group: 2, separator: "-""#),
        ("blank_symbol", r#"alphabet: "AB ""#),
        ("unknown_setting", r#"alphabt: "AB""#),
        ("no_alphabet", "group: 2"),
        ("rivals", r#####"alphabet: "AB", group: 2, format: "####""#####),
        ("bad_group", r#"alphabet: "AB", group: 0"#),
        ("format_length", r###"alphabet: "AB", format: "## ###""###),
        ("format_without_places", r#"alphabet: "AB", format: "xxxx""#),
        ("grid_size", r#"grid: ("AB", "123")"#),
        ("grid_shape", r#"grid: "AB""#),
        ("grid_group", r#"grid: ("AB", "12"), group: 2"#),
        ("too_many_alphabets", r#"alphabets: ["a", "b", "c", "d", "e"]"#),
    ];
    let drawn = cases.map(|(name, settings)| {
        format!("== {name}\n{}", try_form(settings, (4, 4)).expect_err(name))
    });
    insta::assert_snapshot!(drawn.join("\n"));
}
