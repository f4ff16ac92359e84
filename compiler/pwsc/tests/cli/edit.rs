//! Save blocks in files.

use std::fs;

use crate::Folder;

const PURSE: &str = "scheme purse;
state { gold: 0..=9999, keys: u8 }
encode {
    move lsb(gold as u16, keys) -> lsb(body: [u8; 3]);
    let checksum: u8 = sum(body) % 256;
    emit body, checksum;
}
bytes { }";
const SAVE: &[u8] = b"SAVE\xF4\x01\x02\xF7END";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("purse.pws", PURSE).write("game.sav", SAVE);
    folder
}

fn edit(folder: &Folder, save: &str, offset: &str, field: &str) -> crate::support::Ran {
    folder.run(&["edit", "purse.pws", save, "--offset", offset, field])
}

#[test]
fn an_edit_changes_only_its_block_and_keeps_every_backup() {
    let folder = folder();
    edit(&folder, "game.sav", "4", "gold=1").ok();
    let first = folder.read("game.sav");
    assert_eq!(first, b"SAVE\x01\x00\x02\x03END");
    edit(&folder, "game.sav", "0x4", "keys=9").ok();
    assert_eq!((folder.read("game.sav.bak"), folder.read("game.sav.bak2")), (SAVE.into(), first));
    let read = folder.run(&["decode", "purse.pws", "--file", "game.sav", "--offset", "4"]);
    assert_eq!(read.ok(), "gold  1\nkeys  9");
}

#[test]
fn an_error_changes_nothing() {
    let folder = folder();
    edit(&folder, "game.sav", "4", "gold=10000").fails(1, "0..=9999");
    edit(&folder, "game.sav", "4", "glod=1").fails(2, "`gold`");
    edit(&folder, "game.sav", "3", "gold=1").fails(1, "checksum");
    edit(&folder, "game.sav", "8", "gold=1").fails(1, "11 bytes, too few");
    edit(&folder, "other.sav", "4", "gold=1").fails(2, "cannot read");
    folder.run(&["edit", "offset", "game.sav", "level=1"]).fails(2, "not a save block");
    assert!(edit(&folder, "game.sav", "4", "gold=500").ok().contains("nothing to change"));
    let mut locked = fs::metadata(folder.path("game.sav")).unwrap().permissions();
    locked.set_readonly(true);
    fs::set_permissions(folder.path("game.sav"), locked).unwrap();
    edit(&folder, "game.sav", "4", "gold=1").fails(2, "cannot write");
    assert_eq!(folder.read("game.sav"), SAVE);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = folder();
    fs::set_permissions(folder.path("game.sav"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("game.sav", folder.path("link.sav")).unwrap();
    edit(&folder, "link.sav", "4", "gold=1").ok();
    assert!(folder.path("link.sav").is_symlink());
    assert_ne!(folder.read("game.sav"), SAVE);
    for name in ["game.sav", "link.sav.bak"] {
        assert_eq!(fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn a_block_of_variable_length_cannot_move_what_follows_it() {
    let folder = Folder::new();
    let scheme = "scheme bag; state { items: [u8; ..=4] } encode { emit items; } bytes { }";
    folder.write("bag.pws", scheme).write("game.sav", b"\x01\x02REST");
    let edit = |more: &[&str]| folder.run(&[&["edit", "bag.pws", "game.sav"], more].concat());
    edit(&["items=7"]).fails(2, "--length");
    edit(&["--length", "2", "items=7"]).fails(1, "move the rest");
    edit(&["--length", "2", "items=7,8"]).ok();
    edit(&["--offset", "2", "items=9"]).ok();
    assert_eq!(folder.read("game.sav"), b"\x07\x08\x09");
}
