//! The files of `pwsc gen --lang js` and `--lang html`. `.ci/web` tests what they do.

use crate::{Folder, pwsc};

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn declarations_go_beside_the_module() {
    let folder = Folder::new();
    for (module, declarations) in [("a.js", "a.d.ts"), ("b.mjs", "b.d.mts")] {
        folder.run(&["gen", "mm2", "--lang", "js", "-o", module]).ok();
        assert!(text(&folder, declarations).contains("export type State"));
        assert_eq!(text(&folder, module), pwsc(&["gen", "mm2", "--lang", "js"]).out);
    }
}

#[test]
fn several_schemes_make_a_site() {
    let folder = Folder::new();
    folder.run(&["gen", "mm2", "punch-out", "--lang", "html", "-o", "site"]).ok();
    assert!(text(&folder, "site/index.html").contains(r#"href="./punch-out.html""#));
    assert!(text(&folder, "site/mm2.html").contains(r#"href="./index.html""#));
    folder.run(&["gen", "mm2", "punch-out", "--lang", "html", "-o", "all.html"]).ok();
    assert!(text(&folder, "mm2.html").contains(r#"href="./all.html""#));
    pwsc(&["gen", "mm2", "punch-out", "--lang", "html"]).fails(2, "-o");
    pwsc(&["gen", "mm2", "mm2", "--lang", "html", "-o", "site"]).fails(2, "two pages");
}

#[test]
fn a_site_is_written_whole_or_not_at_all() {
    let folder = Folder::new();
    folder.run(&["gen", "mm2", "smrpg", "--lang", "html", "-o", "site"]).fails(1, "save block");
    assert!(!folder.path("site").exists());
}

#[test]
fn a_secret_never_reaches_a_page() {
    let folder = Folder::new();
    let secret = "password { secret: \"swordfish swordfish\" }";
    folder.write("own.pws", format!("scheme own;\nstate {{ level: u4 }}\n{secret}\n"));
    folder.run(&["gen", "own.pws", "--lang", "html", "-o", "own.html"]).fails(1, "secret key");
    folder.run(&["gen", "mm2", "own.pws", "--lang", "html", "-o", "site"]).fails(1, "secret key");
    assert!(!folder.path("own.html").exists() && !folder.path("site").exists());
}
