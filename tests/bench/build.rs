//! Writes, for each scheme, a use of the macro and a `.pwb` file.
//!
//! `PWS_BENCH=mmx,dq1` leaves the other schemes out, which makes the build quick.

use std::collections::HashSet;
use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use pws_compiler::codec::{Codec, Goal, Target};
use pws_compiler::ir::{Expr, Node, Table, bit_length, walk};
use pws_compiler::rust::struct_name;
use pws_compiler::{Scheme, bytecode};
use pws_tests::{generated, schemes};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=PWS_BENCH");
    let only = env::var("PWS_BENCH").unwrap_or_default();
    let folder = env::var("OUT_DIR")?;
    let (mut modules, mut subjects) = (String::new(), String::new());
    for (name, text) in schemes::all() {
        if !only.is_empty() && !only.split(',').any(|wanted| wanted == name) {
            continue;
        }
        let scheme = schemes::compile(&text);
        let codec = Codec::with_text(&scheme, Target { word: 64, goal: Goal::Speed });
        let (source, image) = (format!("{folder}/{name}.pws"), format!("{folder}/{name}.pwb"));
        fs::write(Path::new(&source), text)?;
        fs::write(Path::new(&image), bytecode::compile(&scheme).to_bytes())?;

        let (module, state) = (name.replace('-', "_"), struct_name(&scheme.name));
        let key = if scheme.key.fields.is_empty() { "" } else { "key_from" };
        let form = if scheme.text.is_some() { "password" } else { "block" };
        writeln!(
            modules,
            "#[allow(missing_docs, clippy::module_inception)]
            pub mod {module} {{
                #[pws_macros::password_scheme({source:?})]
                pub struct {state};
                {}
                crate::codecs::cases!({form} {state} {key});
            }}",
            generated::conversions(&scheme)
        )?;
        println!("cargo::rustc-cfg=scheme={name:?}");
        writeln!(
            subjects,
            "Subject {{ name: {name:?}, path: {source:?}, image: include_bytes!({image:?}), \
             cases: {module}::cases, table_bytes: {} }},",
            table_bytes(&scheme, &codec)
        )?;
    }
    println!("cargo::rustc-check-cfg=cfg(scheme, values(any()))");
    let all = format!("{modules}\n/// Every scheme.\npub const ALL: &[Subject] = &[{subjects}];");
    Ok(fs::write(format!("{folder}/subjects.rs"), all)?)
}

/// The size of every table in the generated Rust, those for text included.
fn table_bytes(scheme: &Scheme, codec: &Codec) -> usize {
    fn collect(expr: &Expr, tables: &mut HashSet<Table>) {
        if let Node::Lookup(table, _) = expr.node() {
            tables.insert(table.clone());
        }
        expr.operands().for_each(|operand| collect(operand, tables));
    }
    let readers = codec.readers.iter().map(|reader| &reader.program);
    let programs = [&codec.encode, &codec.decode, &codec.choose].into_iter();
    let mut tables = HashSet::new();
    for program in programs.chain(readers).chain(&codec.printer) {
        walk(&program.body, &mut |stmt| stmt.exprs().for_each(|expr| collect(expr, &mut tables)));
    }
    let entry = |table: &Table| bit_length(table.max()).div_ceil(8).next_power_of_two() as usize;
    let text = scheme.text.as_ref().map(|text| text.tables()).unwrap_or_default();
    let rows = [text.alphabets, text.folds, text.edges, text.gaps, text.starts, text.quick];
    tables.iter().map(|table| table.entries().len() * entry(table)).sum::<usize>()
        + rows.iter().map(|rows| size_of_val(*rows)).sum::<usize>()
        + text.pool.len()
}
