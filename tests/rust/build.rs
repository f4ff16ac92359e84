//! Lists a use of the macro for each scheme and goal, so that a new scheme needs no edit here.

use std::error::Error;
use std::fmt::Write;
use std::{env, fs};

use pws_compiler::codec::Goal;
use pws_compiler::rust::{self, struct_name};
use pws_tests::{generated, schemes, vectors};

fn main() -> Result<(), Box<dyn Error>> {
    for watched in ["../vectors", "../schemes", "../../schemes", "schemes"] {
        if fs::exists(watched)? {
            println!("cargo::rerun-if-changed={watched}");
        }
    }
    let folder = env::var("OUT_DIR")?;
    let mut files = Vec::new();
    for name in vectors::names() {
        files.push((schemes::path(&name).display().to_string(), schemes::bundled(&name), name));
    }
    let awkward = ("awkward", fs::read_to_string("schemes/awkward.pws")?);
    for (name, text) in schemes::all().chain([awkward]) {
        if files.iter().all(|file| file.2 != name) {
            let path = format!("{folder}/{name}.pws");
            fs::write(&path, &text)?;
            files.push((path, schemes::compile(&text), name.to_owned()));
        }
    }

    let (mut modules, mut list) = (String::new(), String::new());
    for (number, (path, scheme, name)) in files.iter().enumerate() {
        let (state, glue) = (struct_name(&scheme.name), generated::glue(scheme));
        for goal in ["speed", "size"] {
            let attribute =
                format!("#[pws_macros::password_scheme({path:?}, optimize = {goal:?})]");
            writeln!(modules, "mod {goal}_{number} {{ {attribute} pub struct {state}; {glue} }}")?;
        }
        let codecs = format!("[speed_{number}::answer, size_{number}::answer]");
        writeln!(list, "Expanded {{ name: {name:?}, path: {path:?}, codecs: {codecs} }},")?;
        if name == "awkward" {
            fs::write(format!("{folder}/printed.rs"), rust::source(scheme, Goal::Speed) + &glue)?;
        }
    }
    Ok(fs::write(
        format!("{folder}/all.rs"),
        format!("{modules} const ALL: &[Expanded] = &[{list}];"),
    )?)
}
