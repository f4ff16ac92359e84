//! Runs the examples in the README and the manual.
//!
//! Each page gets an empty folder with copies of `schemes/` and `examples/`, and its blocks are
//! taken in order.
//!
//! | Block | Is |
//! | --- | --- |
//! | `pws` | saved as `NAME.pws` after its `scheme NAME;`, and must pass `pwsc check` |
//! | `pws,error` | saved likewise, and must fail it |
//! | `pws,part` | left alone |
//! | `console` | run: each `$ ` line in `sh`, with its output, errors included, below it |
//!
//! A block whose first line is a comment such as `// common.pws` is saved under that name, even
//! if it is a part. In expected output, a line `...` stands for any lines and `[..]` for any text
//! within a line. With `PWS_BLESS=1`, output that differs is rewritten in the page.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use crate::{Folder, root};

#[test]
fn the_examples_in_the_manual_work() {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain(fs::read_dir(root()).unwrap().map(|entry| entry.unwrap().path()));
    let only = env::var("PWS_PAGE").unwrap_or_default();
    let wanted = |page: &Path| page.file_name().unwrap().to_string_lossy().contains(&only);
    let pages: Vec<_> =
        pages.filter(|page| page.extension().is_some_and(|e| e == "md") && wanted(page)).collect();
    assert!(!pages.is_empty());
    let faults: Vec<String> = thread::scope(|scope| {
        let runs: Vec<_> = pages.iter().map(|page| scope.spawn(|| try_page(page))).collect();
        runs.into_iter().flat_map(|run| run.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn wildcards_match_only_what_they_should() {
    assert!(matches(&["a", "...", "d [..] f"], &["a", "b", "c", "d e f"]));
    assert!(!matches(&["a", "..."], &["b"]));
    assert!(!matches(&["a [..] c"], &["a b d"]));
    assert!(!matches(&["a"], &["a", "b"]));
}

fn try_page(path: &Path) -> Vec<String> {
    let folder = Folder::new();
    for name in ["schemes", "examples"] {
        copy(&root().join(name), &folder, name);
    }
    let text = fs::read_to_string(path).unwrap();
    let (mut faults, mut blessed) = (Vec::new(), Vec::new());
    let mut lines = text.lines().enumerate();
    while let Some((number, line)) = lines.next() {
        blessed.push(line.to_owned());
        let kind = line.trim_start_matches('`');
        let fence = &line[..line.len() - kind.len()];
        if fence.len() < 3 {
            continue;
        }
        let block: Vec<_> = lines.by_ref().map(|line| line.1).take_while(|&l| l != fence).collect();
        let mut found = Vec::new();
        match kind {
            "console" => blessed.extend(try_console(&block, &folder, &mut found)),
            _ => blessed.extend(block.iter().map(|&line| line.to_owned())),
        }
        if kind.starts_with("pws") {
            found.extend(try_scheme(kind, &block, &folder));
        }
        blessed.push(fence.to_owned());
        let name = path.file_name().unwrap().display();
        faults.extend(found.iter().map(|fault| format!("{name}:{}: {fault}", number + 1)));
    }
    if env::var_os("PWS_BLESS").is_some() && !faults.is_empty() {
        fs::write(path, blessed.join("\n") + "\n").unwrap();
    }
    faults
}

fn copy(from: &Path, folder: &Folder, to: &str) {
    if from.is_file() {
        folder.write(to, fs::read(from).unwrap());
    } else if from.is_dir() && !from.ends_with("target") {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            copy(&entry.path(), folder, &format!("{to}/{}", entry.file_name().display()));
        }
    }
}

fn try_scheme(kind: &str, block: &[&str], folder: &Folder) -> Option<String> {
    let comment = block.first().and_then(|line| line.strip_prefix("// "));
    let named = comment.filter(|name| name.ends_with(".pws") && !name.contains(' '));
    let declared = block.iter().find_map(|line| line.strip_prefix("scheme ")?.split(';').next());
    let name =
        named.map_or_else(|| format!("{}.pws", declared.unwrap_or("example")), str::to_owned);
    if kind != "pws,part" || named.is_some() {
        folder.write(&name, block.join("\n") + "\n");
    }
    let status = match kind {
        "pws" => 0,
        "pws,error" => 1,
        "pws,part" => return None,
        _ => return Some(format!("unknown kind of block `{kind}`")),
    };
    let ran = folder.run(&["check", &name]);
    (ran.status != status).then(|| format!("expected status {status}\n{ran}"))
}

/// Gives the block as it should be.
fn try_console(block: &[&str], folder: &Folder, faults: &mut Vec<String>) -> Vec<String> {
    let bin = Path::new(env!("CARGO_BIN_EXE_pwsc")).parent().unwrap();
    let path = format!("{}:{}", bin.display(), env::var("PATH").unwrap());
    let mut blessed = Vec::new();
    for step in block.chunk_by(|_, next| !next.starts_with("$ ")) {
        let len = step.iter().take_while(|line| line.ends_with('\\')).count() + 1;
        let (call, expected) = step.split_at(len.min(step.len()));
        let call = call.join("\n");
        let script = call.strip_prefix("$ ").unwrap_or_else(|| panic!("no `$ ` before `{call}`"));
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("exec 2>&1\n{script}")]).stdin(Stdio::null());
        let output = shell.env("PATH", &path).current_dir(folder.path("")).output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        let actual: Vec<_> = text.trim_end().lines().map(str::trim_end).collect();
        let blanks = expected.iter().rev().take_while(|line| line.is_empty()).count();
        let (expected, blanks) = expected.split_at(expected.len() - blanks);
        // A command whose output is not shown must at least succeed.
        let shown = expected.iter().any(|line| *line != "...");
        let good = matches(expected, &actual) && (shown || output.status.success());
        if !good {
            let (status, expected) = (output.status, expected.join("\n"));
            faults.push(format!("{call}\n-- expected\n{expected}\n-- got ({status})\n{text}"));
        }
        blessed.push(call);
        let lines = if good { expected } else { &actual };
        blessed.extend(lines.iter().chain(blanks).map(|&line| line.to_owned()));
    }
    blessed
}

fn matches(expected: &[&str], actual: &[&str]) -> bool {
    match (expected, actual) {
        (["...", rest @ ..], _) => (0..=actual.len()).any(|skip| matches(rest, &actual[skip..])),
        ([pattern, rest @ ..], [line, more @ ..]) => fits(pattern, line) && matches(rest, more),
        _ => expected.is_empty() && actual.is_empty(),
    }
}

fn fits(pattern: &str, line: &str) -> bool {
    let Some((start, rest)) = pattern.split_once("[..]") else { return pattern.trim_end() == line };
    line.strip_prefix(start).is_some_and(|line| {
        (0..=line.len()).filter_map(|skip| line.get(skip..)).any(|tail| fits(rest, tail))
    })
}
