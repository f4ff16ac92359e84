use pws_compiler::text::{Speller, TextForm};
use pws_runtime::DecodeError::{RepeatedCell, UnknownSymbol, WrongLength};
use pws_runtime::schema::Alphabet;
use pws_runtime::text::Tables;

use crate::{form, try_form};

/// Each of `typed` reads as the password that prints as `printed`, with and without the short cut.
#[track_caller]
fn same(form: &TextForm, printed: &str, typed: &[&str]) {
    let slow = Tables { quick: &[], ..form.tables() };
    for text in typed.iter().chain([&printed]) {
        let symbols = form.read(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(form.print(&symbols), printed, "from {text:?}");
        let mut again = vec![0u16; slow.max as usize];
        assert_eq!(slow.read(text, &mut again), Ok(symbols.len()));
        assert_eq!(again[..symbols.len()], symbols);
    }
    assert!(printed.len() <= form.capacity());
}

#[test]
fn spaces_separators_case_and_width_mean_nothing() {
    let form = form(r####"alphabet: "0"..="9" "A"..="F", format: "###-###""####, 6);
    let typed = [
        "12abcf",
        " 1 2\tA\r\nB\u{A0}C\u{3000}F\n",
        "\u{FEFF}12A\u{200B}B\u{AD}C\u{FE0F}F",
        "-1.2,a–b—c−f",
        "１２Ａ－ｂｃＦ",
        "12Aー、BCF。",
    ];
    same(&form, "12A-BCF", &typed);
}

#[test]
fn errors_are_told_apart() {
    let form = form(r#"alphabet: "0"..="9", group: 2"#, 4);
    assert_eq!(form.read("12-x4"), Err(UnknownSymbol { position: 3, character: Some('x') }));
    assert_eq!(form.read("12345😀"), Err(UnknownSymbol { position: 6, character: Some('😀') }));
    assert_eq!(form.read("123"), Err(WrongLength { found: 3, min: 4, max: 4 }));
    assert_eq!(form.read("123456"), Err(WrongLength { found: 6, min: 4, max: 4 }));
    assert_eq!(form.read(""), Err(WrongLength { found: 0, min: 4, max: 4 }));
}

#[test]
fn case_and_punctuation_count_where_the_alphabet_has_them() {
    let form = form(r#"alphabet: "ABab-.♥", group: 2"#, 4);
    same(&form, "Aa -.", &["A,a–。", "Ａａ－．"]);
    same(&form, "-♥ bB", &["-♥\u{FE0F}bB"]);
}

#[test]
fn kana_and_accents_read_in_every_form() {
    let kana = form(r#"alphabet: "かがはばぱ""#, 4);
    same(&kana, "がかぱは", &["か\u{3099}かは\u{309A}は", "か゛かは゜は", "か ﾞかはﾟは"]);
    same(&form(r#"alphabet: "カガー""#, 3), "ガーカ", &["ｶﾞｰｶ", "ガ-ー-カ"]);
    same(
        &form(r#"alphabet: "EÉÑ가각""#, 4),
        "ÉEÑ각",
        &["e\u{301}eñ\u{1100}\u{1161}\u{11A8}", "e´EN˜각"],
    );
}

#[test]
fn a_voicing_mark_may_be_a_symbol() {
    same(&form(r#"alphabet: "かき゛""#, 3), "か゛き", &["がき", "か\u{3099}き"]);
    let both = form(r#"alphabet: "かが゛""#, 3);
    same(&both, "がか゛", &["か\u{3099}か゛"]);
}

#[test]
fn symbols_may_be_long_and_have_further_spellings() {
    let settings = r#"alphabet: ["[up arrow]", "★", "0", "😀", "😁"], group: 1,
                      spellings: { "★": "[star]", "0": ["O", "o"] }"#;
    same(&form(settings, 4), "[up arrow] ★ 0 😁", &["[UP\nARROW][ Star ]o😁"]);
    let cut = form(settings, 4).read("0[up");
    assert_eq!(cut, Err(UnknownSymbol { position: 2, character: Some('[') }));
}

#[test]
fn each_position_has_its_alphabet() {
    let form = form(r#"alphabets: ["OAB", "012"], spellings: { "0": "O", "O": "0" }"#, 4);
    same(&form, "O0B2", &["0ob2"]);
    assert_eq!(form.read("AA"), Err(UnknownSymbol { position: 2, character: Some('A') }));
}

#[test]
fn a_format_serves_every_length() {
    let form = try_form(r#"alphabet: "01", format: "<##/##>""#, (1, 4)).unwrap();
    same(&form, "<01>", &["01"]);
    same(&form, "<01/1>", &["0/11"]);
    assert_eq!(form.capacity(), 7);
}

#[test]
fn grid_cells_come_in_any_order() {
    let form = form(r#"grid: ("AB", ("1"..="9") + ["10"])"#, 20);
    same(&form, "A1 A10 B5", &["b 5,a10a1", "Ａ１０ Ｂ５ Ａ１"]);
    same(&form, "", &[" "]);
    assert_eq!(form.read("A1 B2 a1"), Err(RepeatedCell { position: 3 }));
    assert_eq!(form.read("A1 C2"), Err(UnknownSymbol { position: 2, character: Some('C') }));
    assert_eq!(form.read("A1 B"), Err(UnknownSymbol { position: 2, character: None }));
}

#[test]
fn patterns_have_wildcards() {
    let plain = form(r#"alphabets: ["AB", "01#"]"#, 4);
    assert_eq!(plain.read_pattern("_1 ＿#", '_'), Ok(vec![None, Some(1), None, Some(2)]));
    assert_eq!(plain.read_pattern("A#B#", '#'), Ok(vec![Some(0), Some(2), Some(1), Some(2)]));
    assert_eq!(plain.read_pattern("__", '_'), Err(WrongLength { found: 2, min: 4, max: 4 }));
    let grid = form(r#"grid: ("AB", "12")"#, 4);
    assert_eq!(grid.read_pattern("_ B1", '_'), Ok(vec![None, None, Some(1), None]));
    assert_eq!(grid.read_pattern("A_ B1", '_'), Ok(vec![None, None, Some(1), Some(0)]));
}

#[test]
fn large_alphabets_have_small_tries() {
    let form = form(r#"alphabet: "一"..="忿""#, 2);
    same(&form, "一忿", &["一　忿"]);
    assert_eq!(form.tables().edges.len(), 5);
}

#[test]
fn text_fields_are_normalised_to_their_alphabet() {
    let symbols = (0..).zip(["と", "゛", " ", "É", "A", "-"].map(String::from)).collect();
    let speller = Speller::new(&Alphabet { name: String::new(), bits: 3, symbols });
    let spell = |text| {
        let mut codes = Vec::new();
        speller.spell(text, &mut codes).map(|()| codes)
    };
    assert_eq!(spell("ど　と\u{3099}"), Ok(vec![0, 1, 2, 0, 1]));
    assert_eq!(spell("E\u{301}Ａー"), Ok(vec![3, 4, 5]));
    assert_eq!(spell("Aa"), Err('a'));
}

#[test]
fn damaged_tables_neither_panic_nor_hang() {
    let forms = [
        form(r#"alphabets: ["かが", ["ab", "c"]], group: 2"#, 4),
        form(r#"grid: ("AB", "12")"#, 4),
    ];
    let mut state = 1u32;
    let mut random = move || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) as u16
    };
    let mut outcomes = [0; 2];
    for round in 0..4000 {
        let good = forms[round % 2].tables();
        let mut parts =
            [good.alphabets, good.folds, good.edges, good.gaps, good.starts, good.quick]
                .map(<[u16]>::to_vec);
        let part = &mut parts[usize::from(random()) % 6];
        let at = usize::from(random()) % (part.len() + 1);
        match part.get_mut(at) {
            Some(word) if round % 5 > 0 => *word = [0, 1, 0xFFFF, random()][round / 2 % 4],
            _ => part.truncate(at),
        }
        let [alphabets, folds, edges, gaps, starts, quick] = parts.each_ref().map(|part| &part[..]);
        let tables = Tables { alphabets, folds, edges, gaps, starts, quick, ..good };
        for text in ["がab かc", "かcかc", "A1 b2"] {
            outcomes[usize::from(tables.read(text, &mut [0u8; 4]).is_ok())] += 1;
        }
        assert!(tables.print::<9, _>(&[1, random(), 0, 1]).len() <= 9);
    }
    assert!(outcomes.iter().all(|&count| count > 1000), "{outcomes:?}");
}
