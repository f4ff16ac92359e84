//! `pwsc glyphs` and `pwsc render`.

use std::fs;
use std::io::Cursor;

use pws_pictures::{Cut, Sheet};

use crate::{Folder, pwsc, root};

/// A folder with the example's sheet of eight icons, and a scheme that has this `glyphs` setting.
fn icons(setting: &str) -> Folder {
    let folder = Folder::new();
    folder.write("art/icons.png", fs::read(root().join("examples/icons/icons.png")).unwrap());
    let scheme = format!(
        "scheme own;\nstate {{ d: [u3; 2] }}\nencode {{ emit d; }}\n\
         password {{ alphabet: \"abcdefgh\", glyphs: {setting} }}\n"
    );
    folder.write("art/own.pws", scheme);
    folder
}

fn sheet(png: Vec<u8>) -> Sheet {
    Sheet::read(Cursor::new(png), None).unwrap()
}

#[test]
fn frames_are_listed_and_written() {
    let folder = icons("");
    let call = ["glyphs", "art/icons.png", "--json", "-o", "out", "--preview", "all.png"];
    let json: serde_json::Value = serde_json::from_str(folder.run(&call).ok()).unwrap();
    assert_eq!(json["frames"].as_array().unwrap().len(), 8);
    assert_eq!(json["frames"][0], serde_json::json!({"x": 4, "y": 5, "width": 12, "height": 10}));
    let whole = sheet(folder.read("art/icons.png"));
    let last = whole.picture(whole.cut(Cut::Gap(3))[7]);
    assert_eq!(*sheet(folder.read("out/icons-7.png")).image(), last);
    assert!(sheet(folder.read("all.png")).image().width() > whole.image().width());
    let grid = ["glyphs", "art/icons.png", "--grid", "12x12", "--margin", "4", "--spacing", "6"];
    assert!(folder.run(&grid).ok().ends_with("    7     58     22     12     12"));
}

#[test]
fn nothing_is_overwritten_unasked() {
    let folder = icons("");
    folder.write("out/icons-7.png", "mine");
    folder.run(&["glyphs", "art/icons.png", "-o", "out"]).fails(2, "--force");
    assert!(!folder.path("out/icons-0.png").exists());
    assert_eq!(folder.read("out/icons-7.png"), b"mine");
    folder.run(&["glyphs", "art/icons.png", "-o", "out", "--force"]).ok();
    assert!(folder.read("out/icons-7.png").starts_with(b"\x89PNG"));
    let over_itself = ["glyphs", "art/icons.png", "--preview", "art/icons.png", "--force"];
    folder.run(&over_itself).fails(2, "would replace");
    for (names, why) in [("a,b", "8 frames"), ("a,b,c,d,e,f,g,A", "two"), ("../a,,,,,,,", "name")] {
        folder.run(&["glyphs", "art/icons.png", "-o", "named", "--names", names]).fails(2, why);
    }
    folder.run(&["glyphs", "art/own.pws"]).fails(1, "not a readable PNG");
}

#[test]
fn symbols_take_the_frames_that_the_scheme_names() {
    let render = |setting: &str, password| {
        let folder = icons(setting);
        folder.run(&["render", "art/own.pws", password, "-o", "out.png"]).ok();
        folder.read("out.png")
    };
    let reversed = r#"{ sheet: "icons.png", frames: [7, 6, 5, 4, 3, 2, 1, 0] }"#;
    assert_eq!(render(r#""icons.png""#, "ab"), render(reversed, "hg"));
    assert_ne!(render(reversed, "ab"), render(reversed, "hg"));
    let folder = icons(r#"{ sheet: "icons.png", grid: (18, 18), frames: { "c": 1 } }"#);
    folder.run(&["render", "art/own.pws", "bc", "-o", "out.svg"]).ok();
    assert_eq!(String::from_utf8(folder.read("out.svg")).unwrap().matches("<use").count(), 1);
    folder.run(&["render", "art/own.pws", "bc", "-o", "art/icons.png"]).fails(2, "would replace");
}

#[test]
fn a_password_is_checked_before_it_is_drawn() {
    let folder = Folder::new();
    folder.run(&["render", "mmx", "6385-5336-5365", "-o", "a.png"]).fails(1, "--unchecked");
    assert!(!folder.path("a.png").exists());
    folder.run(&["render", "mmx", "6385-5336-5365", "-o", "a.png", "--unchecked"]).ok();
    folder.run(&["render", "mm2", "a1 b5 c3 c4 d2 d5 e1 e2 e4", "-o", "grid.SVG"]).ok();
    let svg = String::from_utf8(folder.read("grid.SVG")).unwrap();
    assert!(svg.contains("<title>A1 B5 C3 C4 D2 D5 E1 E2 E4</title>"));
    pwsc(&["render", "mmx", "6385-5336-5364", "-o", "a.gif"]).fails(2, ".png");
    pwsc(&["render", "mmx", "6385-5336-5364", "-o", "a.png", "--scale", "9999"]).fails(1, "large");
}

#[test]
fn faulty_settings_are_refused() {
    let faults = [
        "5",
        r#""missing.png""#,
        r#"{ sheet: "icons.png", gap: 9 }"#,
        r#"{ sheet: "icons.png", gpa: 1 }"#,
        r#"{ sheet: "icons.png", margin: 1 }"#,
        r#"{ sheet: "icons.png", grid: (0, 8) }"#,
        r#"{ sheet: "icons.png", frames: [1, 2] }"#,
        r#"{ sheet: "icons.png", frames: { "z": 1 } }"#,
        r#"{ sheet: "icons.png", frames: { "a": 8 } }"#,
    ];
    let run = |fault| icons(fault).run(&["render", "art/own.pws", "ab", "-o", "a.png"]).to_string();
    insta::assert_snapshot!(faults.map(run).join("\n"));
}
