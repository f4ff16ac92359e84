//! Names and comments that C would misread.

use pws_compiler::codec::Goal;
use pws_targets::c::generate;

use crate::{HOST, agree, trial};

const HOSTILE: &str = r#"
/// Ends early */ #error escaped /* and opens again, ??/
/// joins lines \
/// ??) ??! ??= {
scheme int;
/// }
enum state { /** not a doc */ ok, OK, Ok, /// */
    all, error }
flags kind { length, LENGTH, all }
struct report { int: bool, Int: bool, int_: bool, union: bool, near: bool, _: bool, _9: bool }
enum symbol { kind { as: u2, kind: bool }, as { length: [bool; ..=2] }, NULL }
alphabet Marks = "*/?\\";
state {
    /// ??/
    class: state,
    register: kind,
    INT_MAX: report,
    errno: symbol,
    symbols: text(Marks, 2),
    aVeryLongNameThatGoesOnAndOnPastWhatOldCompilersCanTellApartFromTheNext1: bool,
    aVeryLongNameThatGoesOnAndOnPastWhatOldCompilersCanTellApartFromTheNext2: bool,
}
key { this: u3, NULL: bool }
require class != error, "no \"error\" */ ??/ \\ @ $ #";
warn register.length, "all */ of ??/";
"#;

#[test]
fn keywords_collisions_and_comments_give_correct_code() {
    agree("names", HOST, Goal::Size, &[trial(HOSTILE)]);
}

#[cfg(feature = "cc65")]
#[test]
fn they_do_on_a_6502_too() {
    agree("6502/names", pws_tests::c::Toolchain::Cc65, Goal::Size, &[trial(HOSTILE)]);
}

#[test]
fn the_header_keeps_what_it_can() {
    let header = generate(&trial(HOSTILE).scheme, Goal::Size, "int.h").unwrap().header;
    for kept in ["Ends early * / #error escaped / * and", "int_state_2 class_;", "INT_STATE_OK_2 1"]
    {
        assert!(header.contains(kept), "{kept:?} is not in\n{header}");
    }
}

#[test]
fn a_header_that_cannot_be_included_is_refused() {
    let refusal = generate(&trial(HOSTILE).scheme, Goal::Size, "a\"b.h").unwrap_err();
    assert_eq!(refusal, r#"C cannot include a header called "a\"b.h""#);
}
