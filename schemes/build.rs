//! Lists the `.pws` files beside this one, so that adding a scheme needs no other edit.

use std::fmt::Write;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=.");
    let mut names = Vec::new();
    for entry in fs::read_dir(".")? {
        let file = entry?.file_name();
        names.extend(file.to_str().and_then(|file| file.strip_suffix(".pws")).map(str::to_owned));
    }
    names.sort();
    let mut list = String::new();
    for name in names {
        let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/{name}.pws")"#);
        writeln!(list, "({name:?}, include_str!({path})),")?;
    }
    Ok(fs::write(env::var("OUT_DIR")? + "/all.rs", format!("&[{list}]"))?)
}
