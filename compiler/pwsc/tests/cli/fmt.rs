//! `pwsc fmt`

use std::fs;
use std::path::Path;

use crate::{Folder, pwsc, root};

const UNTIDY: &str = "state{\n\tlevel:1 ..= 30 , // why\n}";
const TIDY: &str = "state {\n    level: 1..=30, // why\n}\n";

#[test]
fn it_rewrites_files_unless_it_only_checks() {
    let folder = Folder::new();
    folder.write("für dich.pws", UNTIDY).write("tidy.pws", TIDY);
    let checked = folder.run(&["fmt", "--check", "für dich.pws", "tidy.pws"]);
    assert_eq!((checked.status, &*checked.out), (1, "für dich.pws\n"));
    assert_eq!(folder.read("für dich.pws"), UNTIDY.as_bytes());
    folder.run(&["fmt", "für dich.pws"]).ok();
    assert_eq!(folder.read("für dich.pws"), TIDY.as_bytes());
    assert_eq!(folder.feed(&["fmt", "-"], UNTIDY).out, TIDY);
}

#[test]
fn a_faulty_file_is_left_alone_and_the_rest_are_formatted() {
    let folder = Folder::new();
    folder.write("a.pws", "state{ a }").write("b.pws", UNTIDY);
    folder.run(&["fmt", "a.pws", "b.pws"]).fails(1, "expected `:`");
    assert_eq!(
        [folder.read("a.pws"), folder.read("b.pws")],
        ["state{ a }", TIDY].map(str::as_bytes)
    );
    folder.run(&["fmt", "none.pws"]).fails(2, "cannot read none.pws");
}

#[test]
fn the_bundled_schemes_are_formatted() {
    fn collect(folder: &Path, paths: &mut Vec<String>) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                collect(&path, paths);
            } else if path.extension().is_some_and(|extension| extension == "pws") {
                paths.push(path.display().to_string());
            }
        }
    }
    let mut paths = Vec::new();
    collect(&root().join("schemes"), &mut paths);
    assert!(!paths.is_empty());
    let arguments = ["fmt", "--check"].into_iter().chain(paths.iter().map(String::as_str));
    pwsc(&arguments.collect::<Vec<_>>()).ok();
}
