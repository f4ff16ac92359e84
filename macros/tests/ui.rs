//! Each mistake gives one error, in the right place.

use std::fs;
use std::path::Path;

#[test]
fn mistakes_are_explained() {
    // Schemes are found beside the manifest, and trybuild writes one of its own.
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/trybuild/pws-macros");
    fs::create_dir_all(&project).unwrap();
    for scheme in ["dungeon.pws", "faulty.pws"] {
        fs::copy(Path::new("tests").join(scheme), project.join(scheme)).unwrap();
    }
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
