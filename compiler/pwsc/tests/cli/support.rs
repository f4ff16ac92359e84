//! Running the command.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use assert_cmd::Command;
use tempfile::TempDir;

/// The root of the repository.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Runs the command in an empty folder.
pub fn pwsc(arguments: &[&str]) -> Ran {
    Folder::new().run(arguments)
}

/// What a run of the command gave. It displays as a transcript, for snapshots.
#[derive(Debug)]
pub struct Ran {
    pub call: String,
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    /// Standard output without its last line feed, from a run that must have said yes.
    #[track_caller]
    pub fn ok(&self) -> &str {
        assert_eq!(self.status, 0, "{self}");
        self.out.trim_end_matches('\n')
    }

    /// Checks the exit status, and that standard error holds some text.
    #[track_caller]
    pub fn fails(&self, status: i32, saying: &str) {
        assert!(self.status == status && self.err.contains(saying), "{self}");
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "$ pwsc {}\n{}", self.call, self.out)?;
        self.err.lines().try_for_each(|line| writeln!(f, "{}", format!("! {line}").trim_end()))?;
        if self.status == 0 { Ok(()) } else { writeln!(f, "[status {}]", self.status) }
    }
}

/// A temporary folder to run the command in.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(TempDir::new().unwrap())
    }

    /// The path of a file in it.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and the folders that lead to it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Folder {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.feed(arguments, "")
    }

    /// Runs the command with something on standard input.
    pub fn feed(&self, arguments: &[&str], input: impl Into<Vec<u8>>) -> Ran {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pwsc"));
        let output = command.current_dir(&self.0).args(arguments).write_stdin(input).output();
        let output = output.unwrap();
        Ran {
            call: arguments.join(" "),
            status: output.status.code().expect("the command was not killed"),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }
}
