//! `pwsc new`, `expand` and `release`

use crate::{Folder, pwsc};

#[test]
fn a_starter_checks_and_is_never_overwritten() {
    let folder = Folder::new();
    assert_eq!(folder.run(&["new", "space-race"]).ok(), "wrote space-race.pws");
    assert!(folder.run(&["check", "space-race.pws"]).ok().contains("not released"));
    folder.run(&["fmt", "--check", "space-race.pws"]).ok();
    folder.write("space-race.pws", "mine");
    folder.run(&["new", "space-race.pws"]).fails(2, "cannot create space-race.pws");
    assert_eq!(folder.read("space-race.pws"), b"mine");
    folder.run(&["new", "3d"]).fails(2, "cannot name a scheme");
}

#[test]
fn the_lock_lies_beside_the_scheme_and_travels_with_its_bytecode() {
    let (folder, file) = (Folder::new(), "spiele/größe.pws");
    folder.write("spiele/common.pws", "state { level: 1..=9 } password { odds: 5000 }");
    folder.write(file, "scheme game; use \"common.pws\";");
    folder.run(&["release", file]).ok();
    let password = folder.run(&["encode", file, "level=7"]).ok().to_owned();

    folder.write(file, "scheme game; use \"common.pws\"; state { gold: u8 = 5 }");
    folder.run(&["check", file]).fails(1, "has changed since version 1");
    assert!(folder.run(&["release", file]).ok().contains("`gold` is 5"));
    assert!(folder.run(&["release", file]).ok().contains("already, as version 2"));
    folder.run(&["compile", file, "-o", "game.pwb"]).ok();
    folder.write("plain.pws", folder.run(&["expand", "game.pwb"]).ok());
    for scheme in [file, "game.pwb", "plain.pws"] {
        assert!(
            folder
                .run(&["decode", scheme, &password, "--json"])
                .ok()
                .contains(r#""level":7,"gold":5"#)
        );
        let fresh = folder.run(&["encode", scheme, "level=7"]);
        assert_eq!(folder.run(&["encode", scheme, "--from", &password]).ok(), fresh.ok());
    }
}

#[test]
fn a_refused_release_leaves_the_lock_alone() {
    let folder = Folder::new();
    folder.write("a.pws", "scheme a; state { x: u4, y: u4 }").run(&["release", "a.pws"]).ok();
    let lock = folder.read("a.pws.lock");
    folder
        .write("a.pws", "scheme a; state { x: u4 }")
        .run(&["release", "a.pws"])
        .fails(1, "`y` is gone");
    folder
        .write("a.pws", "scheme a; state { x: u5, y: u4 } require z;")
        .run(&["release", "a.pws"])
        .fails(1, "unknown name");
    assert_eq!(folder.read("a.pws.lock"), lock);
}

#[test]
fn only_automatic_schemes_expand_and_release() {
    pwsc(&["expand", "mmx"]).fails(1, "not automatic");
    pwsc(&["release", "mmx"]).fails(2, "only a .pws file");
}

#[test]
fn a_secret_reaches_neither_the_lock_nor_a_page() {
    let folder = Folder::new();
    folder
        .write("a.pws", "scheme a; state { x: u4 } password { secret: \"open sesame, said he\" }");
    folder.run(&["release", "a.pws"]).ok();
    assert!(!String::from_utf8(folder.read("a.pws.lock")).unwrap().contains("sesame"));
    folder.write("expanded.pws", folder.run(&["expand", "a.pws"]).ok());
    for scheme in ["a.pws", "expanded.pws"] {
        folder.run(&["gen", scheme, "--lang", "html", "-o", "a.html"]).fails(1, "secret");
        assert!(!folder.path("a.html").exists());
    }
}

#[test]
fn an_old_version_says_that_it_cannot_hold_a_new_field() {
    let folder = Folder::new();
    for fields in ["a: 0..=3", "a: 0..=3, b: bool"] {
        folder.write("q.pws", format!("scheme q; state {{ {fields} }}"));
        folder.run(&["release", "q.pws"]).ok();
    }
    folder.run(&["encode", "q.pws", "version=1", "b=true"]).fails(1, "cannot hold this state");
}

#[test]
fn a_key_or_a_file_in_place_of_a_password_gets_its_option() {
    pwsc(&["decode", "castlevania3", ".H..W....WR.RR.H", "name=A"]).fails(2, "`--key name=A`");
    let folder = Folder::new();
    folder.write("game.sav", "");
    folder.run(&["decode", "smrpg", "game.sav"]).fails(2, "`--file`");
}
