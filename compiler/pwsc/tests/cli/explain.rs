//! `pwsc explain`

use crate::Folder;

const SCHEME: &str = r#"scheme demo;

state { level: u4, side: enum { left, right { far: bool } } }
salt { mask: u4 }

step spread(digits, by) {
    for i in 0..2 {
        digits[i] ^= by;
    }
}

encode {
    match side -> kind {
        left => { let extra: u3 = 0; }
        right(r) => { move (r.far as u3) -> extra: u3; }
    }
    move msb(level, kind, extra) -> msb(digits: [u4; 2]);
    if mask < 8 { digits[0] += 1; } else { spread(digits, mask); }
    let check: u4 = sum(digits) % 16;
    emit digits, mask, check;
}

password { alphabet: "0"..="9" "A"..="D" "<&", group: 2 }
special "00 0#" blank;
"#;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("demo.pws", SCHEME);
    folder
}

#[test]
fn the_working_goes_both_ways_and_stops_where_a_password_fails() {
    let folder = folder();
    let calls: [&[&str]; 4] = [&["A0 9A"], &["A0", "9B", "--rounds"], &["00 07"], &["00 X"]];
    let ran = calls.map(|call| folder.run(&[&["explain", "demo.pws"], call].concat()).to_string());
    insta::assert_snapshot!(ran.join("\n"));
}

#[test]
fn a_failing_example_can_be_explained() {
    let folder = Folder::new();
    folder.write("demo.pws", format!("{SCHEME}example \"A0 9B\" {{ level: 3 }}"));
    assert_eq!(folder.run(&["check", "demo.pws"]).status, 1);
    assert!(folder.run(&["explain", "demo.pws", "A0 9B"]).out.contains("it should be 10"));
}

#[test]
fn the_picture_has_a_dot_where_a_field_feeds_a_symbol() {
    let folder = folder();
    let password = folder.run(&["encode", "demo.pws", "level=13", "side.right.far=true"]);
    let picture = folder.run(&["explain", "demo.pws", password.ok(), "--svg"]);
    assert!(picture.ok().contains(">&lt;</text>"));
    let number = |line: &str, name: &str| -> u32 {
        line.split(name).nth(1).unwrap().split('"').nth(1).unwrap().parse().unwrap()
    };
    let mut rows = std::collections::BTreeMap::<u32, String>::new();
    for dot in picture.ok().lines().filter(|line| line.starts_with("<circle")) {
        let mark = if number(dot, " r=") > 5 { '●' } else { '○' };
        *rows.entry(number(dot, " cy=")).or_default() += &format!("{mark}{} ", number(dot, " cx="));
    }
    // The rows are `level`, `side.right.far` and `mask`; the numbers tell the four columns.
    assert_eq!(Vec::from_iter(rows.values()), ["●217 ○305 ", "●243 ○305 ", "○217 ○243 ●279 ○305 "]);
}
