//! Plays both builds of the game.

use assert_cmd::Command;

const BUILDS: [&str; 2] = [env!("CARGO_BIN_EXE_dungeon"), env!("CARGO_BIN_EXE_dungeon-own-struct")];

fn play(build: &str, input: &str) -> String {
    let run = Command::new(build).write_stdin(input).assert().success();
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

#[test]
fn each_build_resumes_what_the_other_saved() {
    for (saver, loader) in BUILDS.into_iter().zip(BUILDS.into_iter().rev()) {
        let saved = play(saver, "normal\nright\nleft\nmiddle\nleft\nsave\n");
        let password = saved.split_whitespace().last().unwrap().to_lowercase();
        let resumed = play(loader, &format!("{password}x\n{password}\n"));
        assert!(resumed.contains("That is no password"), "{resumed}");
        assert!(resumed.contains("Level 4. Lives: 5. Items: [lamp, rope]."), "{resumed}");
    }
}
