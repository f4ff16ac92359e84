//! The three programs, each as a function that gives -1 or the site at which it stopped.

use std::fmt;

use pws_compiler::codec::{Codec, writes};
use pws_compiler::ir::{Port, Program, Role, Stmt, Table, VarId};

use super::expr::{Exprs, Home};
use super::memory::{Bank, Memory};

/// Lines of code, indented by the braces that they open and close.
#[derive(Default)]
pub(super) struct Lines {
    text: String,
    depth: usize,
}

impl Lines {
    pub(super) fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        self.depth -= usize::from(line.starts_with('}'));
        self.text.extend(std::iter::repeat_n("  ", self.depth).chain([line, "\n"]));
        self.depth += usize::from(line.ends_with('{'));
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The functions and their tables.
#[derive(Default)]
pub(super) struct Programs {
    exprs: Exprs,
    out: Lines,
    /// How many loop counts have been given a name.
    loops: usize,
}

/// The banks that hold a program's state, salt and symbols, on the way in or on the way out.
#[derive(Clone, Copy)]
struct Banks(Bank, Bank, Bank);

impl Programs {
    pub(super) fn print(codec: &Codec, memory: &mut Memory) -> Programs {
        let mut programs = Programs::default();
        let given = Banks(Bank::State, Bank::Salt, Bank::Typed);
        let chosen = Banks(Bank::State, Bank::Chosen, Bank::Printed);
        let decoded = Banks(Bank::DecodedState, Bank::DecodedSalt, Bank::Printed);
        programs.function("chooser", &codec.choose, [given, chosen], memory);
        programs.function("encoder", &codec.encode, [chosen, chosen], memory);
        programs.function("decoder", &codec.decode, [given, decoded], memory);
        programs
    }

    fn function(&mut self, name: &str, program: &Program, banks: [Banks; 2], memory: &mut Memory) {
        let mut homes = vec![None; program.vars.len()];
        let mut first = vec![None; program.vars.len()];
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let inputs = program.inputs.iter().map(|port| (port, true));
        for (port, input) in inputs.chain(program.outputs.iter().map(|port| (port, false))) {
            for (word, &var) in port.vars.iter().enumerate() {
                let (at, len) = (var.0 as usize, program.var(var).len as usize);
                let outside = match place(port, word, banks[usize::from(!input)], memory) {
                    Home::Local(register) => register,
                    Home::Memory(start) if len == 1 => format!("M[{start}]"),
                    // The salt loop needs its inputs again, so the program gets a copy to change.
                    Home::Memory(start) if input && writes(program, var) => {
                        let copy = memory.reserve(len);
                        before.push(format!(
                            "for (let i = 0; i < {len}; i++) M[i + {copy}] = M[i + {start}];"
                        ));
                        homes[at] = Some(Home::Memory(copy));
                        continue;
                    }
                    home => {
                        homes[at] = Some(home);
                        continue;
                    }
                };
                match input {
                    true => first[at] = Some(outside),
                    false => after.push(format!("{outside} = v{at};")),
                }
            }
        }
        let used = used(program);
        let mut locals = Vec::new();
        let mut home = |(at, home): (usize, Option<Home>)| match program.vars[at].len {
            _ if !used[at] => Home::Memory(0),
            1 => {
                locals.push(format!("v{at} = {}", first[at].as_deref().unwrap_or("0")));
                Home::Local(format!("v{at}"))
            }
            len => home.unwrap_or_else(|| Home::Memory(memory.reserve(len as usize))),
        };
        self.exprs.homes = homes.into_iter().enumerate().map(&mut home).collect();

        self.out.line(format!("\nfunction {name}() {{"));
        locals.chunks(8).for_each(|some| self.out.line(format!("let {};", some.join(", "))));
        before.iter().for_each(|line| self.out.line(line));
        self.block(&program.body);
        after.iter().for_each(|line| self.out.line(line));
        self.out.line("return -1;");
        self.out.line("}");
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Set { var, index, value } => {
                    let cell = self.exprs.cell(*var, index);
                    self.out.line(format!("{cell} = {};", self.exprs.value(value)));
                }
                Stmt::If { condition, then, otherwise } => {
                    self.out.line(format!("if ({}) {{", self.exprs.condition(condition)));
                    self.block(then);
                    if !otherwise.is_empty() {
                        self.out.line("} else {");
                        self.block(otherwise);
                    }
                    self.out.line("}");
                }
                Stmt::For { counter, count, body, .. } => {
                    let i = self.exprs.cell(*counter, &0.into());
                    let mut end = self.exprs.unsigned(count).to_string();
                    if count.constant().is_none() {
                        self.out.line(format!("const n{} = {end};", self.loops));
                        end = format!("n{}", self.loops);
                        self.loops += 1;
                    }
                    self.out.line(format!("for ({i} = 0; {i} < {end}; {i}++) {{"));
                    self.block(body);
                    self.out.line("}");
                }
                Stmt::Check { condition, site, detail } => {
                    let failed = self.exprs.condition(&condition.not());
                    let detail = self.exprs.value(detail);
                    self.out
                        .line(format!("if ({failed}) return io.detail = {detail}, {};", site.0));
                }
                Stmt::Mark(_) => {}
            }
        }
    }
}

/// Where the host keeps one word of a port.
fn place(port: &Port, word: usize, Banks(state, salt, symbols): Banks, memory: &Memory) -> Home {
    let cells = |bank, leaf| Home::Memory(memory.place(bank, leaf, word));
    let register = |name| Home::Local(format!("io.{name}"));
    match port.role {
        Role::State(leaf) => cells(state, leaf),
        Role::Salt(leaf) => cells(salt, leaf),
        Role::Key(leaf) => cells(Bank::Key, leaf),
        Role::Given(field) => cells(Bank::Given, field),
        Role::Symbols => cells(symbols, 0),
        Role::Length => register("length"),
        Role::Warnings => register("warnings"),
        Role::Alias => register("alias"),
        Role::Shunned => register("shunned"),
        Role::Seeded => register("seeded"),
        Role::Seed => register("seed"),
        Role::Attempt => register("attempt"),
        Role::Text | Role::TextLength => unreachable!("only readers and printers have text ports"),
    }
}

/// For each variable, whether the code or an output mentions it.
fn used(program: &Program) -> Vec<bool> {
    let mut used = vec![false; program.vars.len()];
    let mut mark = |var: VarId| used[var.0 as usize] = true;
    program.outputs.iter().flat_map(|port| &port.vars).for_each(|&var| mark(var));
    pws_compiler::ir::walk(&program.body, &mut |stmt| {
        if let Some(var) = stmt.written() {
            mark(var);
        }
        stmt.exprs().for_each(|expr| expr.each_load(&mut |var, _| mark(var)));
    });
    used
}

fn table(table: &Table) -> String {
    let kind = match table.max() {
        ..=0xFF => "Uint8",
        0x100..=0xFFFF => "Uint16",
        _ => "Int32",
    };
    let entries: Vec<_> = table.entries().iter().map(|&entry| (entry as i32).to_string()).collect();
    format!("new {kind}Array([{}])", entries.join(","))
}

impl fmt::Display for Programs {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (number, entries) in self.exprs.tables.iter().enumerate() {
            writeln!(f, "const T{number} = {};", table(entries))?;
        }
        self.out.fmt(f)
    }
}
