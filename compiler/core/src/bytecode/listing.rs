//! A readable listing of a `.pwb` file's code.

use std::fmt::{self, Write};

use pws_runtime::bytecode::{GIVE_UP, Image, Instruction, Routine, VERSION};

/// The most entries of a table that are shown.
const SHOWN_ENTRIES: usize = 8;
/// The deepest indentation, which keeps the listing of any file in proportion to it.
const DEEPEST: usize = 24;

/// Lists the routines, a statement a line, and then the tables and the checks.
pub fn listing(image: &Image) -> String {
    let mut text = String::new();
    write_image(&mut text, image).expect("writing to a string succeeds");
    text
}

fn write_image(out: &mut String, image: &Image) -> fmt::Result {
    let (code, (min, max)) = (&image.code, image.length);
    writeln!(out, "scheme {}  ; format version {VERSION}", image.name.escape_debug())?;
    writeln!(out, "length {min}..={max}, attempts {}", image.attempts)?;
    write_routine(out, "encode", &code.encode)?;
    write_routine(out, "decode", &code.decode)?;
    write_routine(out, "choose", &code.choose)?;
    for ((min, max), reader) in &code.readers {
        write_routine(out, &format!("read {min}..={max} bytes"), reader)?;
    }
    if let Some(printer) = &code.printer {
        write_routine(out, "print", printer)?;
    }
    writeln!(out)?;
    for (at, table) in code.tables.iter().enumerate() {
        write!(out, "t{at}: {} entries:", table.len())?;
        table
            .iter()
            .take(SHOWN_ENTRIES)
            .try_for_each(|&entry| write!(out, " {}", number(entry)))?;
        writeln!(out, "{}", if table.len() > SHOWN_ENTRIES { " ..." } else { "" })?;
    }
    for (at, site) in image.sites.iter().enumerate() {
        writeln!(out, "s{at}: {:?} {:?}", site.kind, site.message)?;
    }
    for source in &image.sources {
        writeln!(out, "source {:?}: {} bytes", source.name, source.text.len())?;
    }
    Ok(())
}

fn write_routine(out: &mut String, title: &str, routine: &Routine) -> fmt::Result {
    writeln!(out, "\n{title}:")?;
    for (direction, ports) in [("in", &routine.inputs), ("out", &routine.outputs)] {
        for port in ports {
            write!(out, "  {direction} {:?}:", port.role)?;
            for &at in &port.variables {
                write!(out, " v{at}")?;
                if let Some(variable) = routine.variables.get(at as usize) {
                    write!(out, " [u{}; {}]", variable.bits, variable.len)?;
                }
            }
            writeln!(out)?;
        }
    }
    let (mut at, mut depth) = (0, 0_usize);
    for statement in routine.code.split_inclusive(|instruction| instruction.is_statement()) {
        use Instruction::*;
        let last = statement[statement.len() - 1];
        depth = depth.saturating_sub(matches!(last, Else | End).into());
        write!(out, "{at:6}  {:indent$}", "", indent = 2 * depth.min(DEEPEST))?;
        let words: Vec<_> = statement.iter().map(|&instruction| word(instruction)).collect();
        writeln!(out, "{}", words.join(" "))?;
        depth += usize::from(matches!(last, If | Else | For(..) | Unless));
        depth = depth.saturating_sub(matches!(last, Fail(_)).into());
        at += statement.len();
    }
    Ok(())
}

fn word(instruction: Instruction) -> String {
    match instruction {
        Instruction::Push(value) => number(value),
        Instruction::Get(variable) => format!("v{variable}"),
        Instruction::Load(variable) => format!("v{variable}[]"),
        Instruction::Lookup(table) => format!("t{table}[]"),
        Instruction::Binary(operation) => format!("{operation:?}").to_lowercase(),
        Instruction::Set(variable) => format!("-> v{variable}"),
        Instruction::Store(variable) => format!("-> v{variable}[]"),
        Instruction::For(counter, limit) => format!("for v{counter} < {limit}"),
        Instruction::Fail(GIVE_UP) => "give up".to_owned(),
        Instruction::Fail(site) => format!("fail s{site}"),
        other => format!("{other:?}").to_lowercase(),
    }
}

fn number(value: u64) -> String {
    if value < 1000 { value.to_string() } else { format!("{value:#x}") }
}
