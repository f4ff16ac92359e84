//! What `pwsc gen` prints.

use pws_compiler::codec::Goal;
use pws_compiler::rust::source;
use pws_samples::fresh;
use pws_tests::schemes::{bundled, compile};

/// It is not optimised, so that the snapshot shows changes of printing alone.
#[test]
fn a_small_scheme_reads_well() {
    insta::assert_snapshot!(source(&compile(include_str!("../../schemes/tiny.pws")), Goal::None));
}

#[test]
fn code_does_not_grow_with_slots() {
    let lines = |scheme| source(&scheme, Goal::Speed).lines().count();
    assert!(lines(bundled("recettear")) < 500);
    let [few, many] = [20_000, 200_000].map(|slots| lines(compile(&fresh::slots(slots))));
    assert!(many <= few + 2, "{few} lines become {many}");
}

#[test]
fn comments_hold_no_doctests() {
    let code = source(&compile(include_str!("../../schemes/awkward.pws")), Goal::None);
    let comments: Vec<_> =
        code.lines().filter_map(|line| line.trim().strip_prefix("///")).collect();
    let fences: Vec<_> = comments.iter().filter(|line| line.contains("```")).collect();
    assert_eq!(fences, [&" ````text", &" ````"]);
    assert!(comments.iter().all(|line| !line.starts_with("    ")));
}
