//! `pwsc info`

use std::io::Write;
use std::path::PathBuf;

use pws_compiler::codec::Goal;
use pws_runtime::schema::{Alphabet, Struct, Type};
use pws_runtime::text::Tables;
use pws_runtime::{Program, SiteKind};

use crate::exit::Result;
use crate::load;
use crate::table::Table;
use crate::terminal::{count, safe};

/// Describe a scheme and its fields
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc info mmx
  pwsc info mmx --source > my-hack.pws")]
pub struct Args {
    /// A .pws file, a .pwb file or a bundled scheme
    scheme: PathBuf,
    /// Print the scheme's text instead
    #[arg(long)]
    source: bool,
}

/// The most symbols that are listed of one alphabet.
const MOST_LISTED: usize = 128;

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    if args.source {
        return Ok(out.write_all(load::source(&args.scheme)?.root.text.as_bytes())?);
    }
    let program = load::program(&args.scheme, Goal::None)?;
    writeln!(out, "{}", safe(format!("{}\n{}", program.name(), program.doc()).trim_end()))?;
    let schema = program.schema();
    let mut sections =
        vec![(if program.is_block() { "block" } else { "password" }, form(&program))];
    for (title, record) in [("state", &schema.state), ("salt", &schema.salt), ("key", &schema.key)]
    {
        let mut table = Table::default();
        fields(&mut table, "", record);
        sections.extend((!record.fields.is_empty()).then_some((title, table)));
    }
    for (title, table) in sections {
        writeln!(out, "\n{title}")?;
        table.print("  ", out)?;
    }
    Ok(())
}

/// A password's length in words.
pub fn length((min, max): (u32, u32), block: bool) -> String {
    let unit = if block { "byte" } else { "symbol" };
    if min == max { count(max as usize, unit) } else { format!("{min} to {max} {unit}s") }
}

fn form(program: &Program) -> Table {
    let mut table = Table::default();
    let tables = program.tables();
    match &tables {
        Some(tables) if tables.columns > 0 => {
            table.row("rows", alphabet_at(tables, 0));
            table.row("columns", alphabet_at(tables, 1));
        }
        _ => table.row("length", length(program.length(), program.is_block())),
    }
    if let Some(tables) = tables.filter(|tables| tables.columns == 0) {
        match tables.alphabets.len() / 4 {
            1 => table.row("alphabet", alphabet_at(&tables, 0)),
            rows => (0..rows)
                .for_each(|i| table.row(format!("alphabet {}", i + 1), alphabet_at(&tables, i))),
        }
    }
    if let Some(example) = program.examples().first().filter(|_| !program.is_block()) {
        table.row("example", &example.password);
    }
    let specials = program.sites().iter().filter(|site| site.kind == SiteKind::Special);
    let specials: std::collections::BTreeSet<&str> = specials.map(|site| &*site.subject).collect();
    if !specials.is_empty() {
        table.row("specials", Vec::from_iter(specials).join(", "));
    }
    table
}

fn alphabet_at(tables: &Tables, position: usize) -> String {
    let spellings = (0..u16::MAX).map(|code| tables.spelling(position, code));
    symbols(spellings.filter(|one| !one.is_empty()).map(String::from_utf8_lossy).collect())
}

fn symbols<S: std::borrow::Borrow<str>>(all: Vec<S>) -> String {
    let listed = &all[..all.len().min(MOST_LISTED)];
    let gap = if listed.iter().all(|one| one.borrow().chars().count() == 1) { "" } else { " " };
    let more = if listed.len() < all.len() {
        format!(" … ({} in all)", all.len())
    } else {
        String::new()
    };
    listed.join(gap) + &more
}

fn fields(table: &mut Table, prefix: &str, record: &Struct) {
    for field in &record.fields {
        let path = format!("{prefix}{}", field.name);
        let mut text = describe(&field.ty);
        if let Some(default) = &field.default {
            text += &format!(" (default {})", default.show(&field.ty));
        }
        if !field.doc.is_empty() {
            text += &format!("  // {}", field.doc.replace('\n', " "));
        }
        table.row(&path, text);
        parts(table, &path, &field.ty);
    }
}

/// Adds the fields inside a type, under the paths that `NAME=VALUE` takes.
fn parts(table: &mut Table, path: &str, ty: &Type) {
    match ty {
        Type::Struct(record) => fields(table, &format!("{path}."), record),
        Type::Enum(choice) => {
            for variant in &choice.variants {
                fields(table, &format!("{path}.{}.", variant.name()), &variant.payload);
            }
        }
        Type::Array(element, _) | Type::List { element, .. } => {
            parts(table, &format!("{path}[i]"), element);
        }
        Type::Optional(content) => parts(table, path, content),
        _ => {}
    }
}

/// What may be given for a type.
fn describe(ty: &Type) -> String {
    let letters =
        |alphabet: &Alphabet| symbols(alphabet.symbols.iter().map(|one| &*one.1).collect());
    match ty {
        Type::Bool => "true or false".to_owned(),
        Type::Int(int) => format!("{}..={}", int.show(int.min), int.show(int.max)),
        Type::Enum(choice) => {
            let names: Vec<_> = choice.variants.iter().map(|variant| variant.name()).collect();
            format!("one of {}", names.join(", "))
        }
        Type::Flags(set) => {
            let names: Vec<_> = set.flags.iter().map(|flag| &*flag.0).collect();
            format!("any of {}", names.join(", "))
        }
        Type::Symbol(alphabet) => format!("one of “{}”", letters(alphabet)),
        Type::Struct(_) => "a struct".to_owned(),
        Type::Array(element, len) => format!("{len} elements, each {}", describe(element)),
        Type::List { element, min, max, text } => match &**element {
            Type::Symbol(alphabet) if *text => {
                format!("text, up to {max} of “{}”", letters(alphabet))
            }
            _ => format!("{min} to {max} elements, each {}", describe(element)),
        },
        Type::Optional(content) => format!("null or {}", describe(content)),
    }
}
