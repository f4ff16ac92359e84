//! Prints a program as the body of a function.

use pws_compiler::ir::{Expr, Node, Program, Role, Stmt, VarId, walk};
use pws_runtime::SiteKind;
use pws_runtime::schema::Type;

use super::Unit;
use super::code::{Code, Width, number, put};
use super::errors::has_detail;
use super::expr::{Place, Printer, range};
use super::ports::{Cursor, Mover, Record, counter, outside};
use super::prepare::{as_while, is_bytewise, loads, stores};
use super::shrink::gathered;
use super::storage::{Frame, Lives};
use super::support::declaration;
use super::types::field_names;

/// Which of a scheme's programs it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Job {
    /// The encoder.
    Encode,
    /// The decoder.
    Decode,
    /// The program that draws a salt.
    Draw,
}

struct Body<'u, 'a> {
    unit: &'u mut Unit<'a>,
    program: &'u Program,
    job: Job,
    places: Vec<Option<Place>>,
    frame: Frame,
    code: Code,
    /// The test of a symbol and the refusal, if they wait for the program's own loop over symbols.
    symbol_check: Option<(String, String)>,
}

impl Unit<'_> {
    /// The declarations and statements that run a program on the function's parameters.
    pub(super) fn body(&mut self, program: &Program, job: Job) -> Code {
        self.risky = !is_bytewise(program);
        let lives = Lives::new(program);
        let mut places = self.callers_places(program, job, &lives);
        // These inputs go straight to their cells, in place of the program's first statements.
        let mut gathered = gathered(program);
        let read = loads(&program.body[gathered.len()..]);
        if gathered.iter().any(|(var, ..)| places[var.0 as usize].is_none() || read.contains(var)) {
            gathered.clear();
        }
        let frame = lives.allocate(program, &mut places);
        for &(input, array, cell) in &gathered {
            places[input.0 as usize] = places[array.0 as usize].as_ref().map(|array| Place {
                pattern: array.pattern.replace('@', &number(cell)),
                width: array.width,
            });
        }
        let (code, symbol_check) = Default::default();
        let mut body = Body { unit: self, program, job, places, frame, code, symbol_check };
        body.inputs();
        body.block(&program.body[gathered.len()..]);
        body.outputs();
        let Body { frame, code: statements, .. } = body;

        let mut code = Code::default();
        if !frame.is_empty() {
            put!(code, "#if !{}_STATIC", self.upper);
            for (name, (width, len)) in frame {
                code.line(&declaration(&name, width, len));
                self.support.memory(&name, width, len);
            }
            code.line("#endif");
        }
        code.append(&statements);
        code
    }

    /// Places in the caller's memory, for the variables that need no copy.
    fn callers_places(&self, program: &Program, job: Job, lives: &Lives) -> Vec<Option<Place>> {
        let mut places = vec![None; program.vars.len()];
        let written = stores(&program.body);
        let mut offer = |var: VarId, place: Option<Place>, output: bool| {
            let roomy = |place: &Place| place.width >= Width::of(program.var(var).bits);
            if output || !written.contains(&var) {
                places[var.0 as usize] = place.filter(|place| !output || roomy(place));
            }
        };
        for record in self.records() {
            for (leaf, offered) in record.leaves().into_iter().enumerate() {
                if let Some(port) = record.port(&program.inputs, leaf) {
                    offer(port.vars[0], offered.place, false);
                } else if let Some(port) = record.port(&program.outputs, leaf) {
                    // A refused password must leave the caller's state as it was.
                    let late = lives
                        .lives
                        .get(&port.vars[0])
                        .is_some_and(|life| life.first > lives.last_check);
                    if late && (job == Job::Draw || record.name == "state") {
                        offer(port.vars[0], offered.place, true);
                    }
                }
            }
        }
        let symbols = Some(Place { pattern: "symbols[@]".into(), width: self.symbol_width() });
        match (program.input(Role::Symbols), program.output(Role::Symbols)) {
            (Some(port), _) if !self.has("length_out") => offer(port.vars[0], symbols, false),
            (_, Some(port)) => offer(port.vars[0], symbols, true),
            _ => {}
        }
        places
    }
}

impl Body<'_, '_> {
    fn printer(&mut self) -> Printer<'_> {
        Printer { places: &self.places, support: &mut self.unit.support }
    }

    /// The place of a port's variable, if it is in use and is not the caller's own memory.
    fn copy(&self, var: VarId) -> Option<Place> {
        let place = self.places[var.0 as usize].clone();
        place.filter(|place| self.frame.contains_key(place.pattern.trim_end_matches("[@]")))
    }

    /// Runs a statement, in which `@` is the index, for each index below `count`.
    fn each(&mut self, count: &str, max: u32, statement: &str) {
        if statement.contains('@') {
            let i = counter(&mut self.frame, 0, max);
            let statement = statement.replace('@', &i);
            put!(self.code, "for ({i} = 0; {i} != {count}; ++{i}) {{\n{statement}\n}}");
        } else {
            self.code.line(statement);
        }
    }

    fn inputs(&mut self) {
        let program = self.program;
        if self.job == Job::Decode {
            self.symbols_in();
        }
        let [state, salt, key] = self.unit.records();
        let used = loads(&program.body);
        let records = match self.job {
            Job::Encode => vec![state, salt, key],
            Job::Decode => vec![key],
            Job::Draw => vec![state, key],
        };
        for record in records {
            let leaves = record.leaves();
            let vars =
                |leaf| record.port(&program.inputs, leaf).into_iter().flat_map(|port| &port.vars);
            // The encoder, which runs next, checks whatever the draw does not read.
            if self.job == Job::Draw
                && !(0..leaves.len()).flat_map(vars).any(|var| used.contains(var))
            {
                continue;
            }
            for &var in (0..leaves.len()).filter(|&leaf| leaves[leaf].partial).flat_map(vars) {
                if let (Some(place), len @ 1..) = (self.copy(var), program.var(var).len) {
                    self.each(&number(len), len, &format!("{} = 0;", place.pattern));
                }
            }
            let code = self.record(record, true);
            self.code.append(&code);
        }
        for port in &program.inputs {
            let value = match port.role {
                Role::Length => "length",
                Role::Seeded => "(seed != 0)",
                Role::Seed => "(seed ? *seed : 0)",
                Role::Attempt => "attempt",
                _ => continue,
            };
            if let Some(place) = self.copy(port.vars[0]) {
                put!(self.code, "{} = ({}){value};", place.pattern, place.width.name());
            }
        }
    }

    fn symbols_in(&mut self) {
        let scheme = self.unit.scheme;
        let max = scheme.length.1;
        self.unit.check_length(&mut self.code, "length");
        let count = if self.unit.has("length_out") { "length".into() } else { number(max) };
        let alphabets = scheme.text.as_ref().map_or(&[][..], |text| &text.alphabets);
        let mut distinct: Vec<Vec<usize>> = Vec::new();
        for (row, alphabet) in alphabets.iter().enumerate() {
            let codes = |row: usize| alphabets[row].symbols.iter().map(|symbol| symbol.0);
            match distinct
                .iter_mut()
                .find(|rows| codes(rows[0]).eq(alphabet.symbols.iter().map(|s| s.0)))
            {
                Some(rows) => rows.push(row),
                None => distinct.push(vec![row]),
            }
        }
        let mut tests = Vec::new();
        for (class, rows) in distinct.iter().enumerate() {
            let (ty, width) = (Type::Symbol(alphabets[rows[0]].clone()), self.unit.symbol_width());
            let Some(mut wrong) = outside(&mut self.unit.support, &ty, Some(width), "symbols[@]")
            else {
                continue;
            };
            if distinct.len() > 1 {
                let class_of =
                    |row| distinct.iter().position(|rows| rows.contains(&row)).unwrap_or(0) as u128;
                let table = self.unit.support.numbers((0..alphabets.len()).map(class_of));
                let row = if alphabets.len() < max as usize {
                    format!("@ % {}", alphabets.len())
                } else {
                    "@".into()
                };
                wrong = format!("({table}[{row}] == {class} && ({wrong}))");
            }
            tests.push(wrong);
        }
        if !tests.is_empty() && max > 0 {
            let refuse = self.unit.unknown_symbol("@ + 1u");
            if self.starts_with_each_symbol() {
                self.symbol_check = Some((tests.join(" || "), refuse));
            } else {
                self.each(&count, max, &format!("if ({}) {refuse}", tests.join(" || ")));
            }
        }
        if let Some(place) =
            self.program.input(Role::Symbols).and_then(|port| self.copy(port.vars[0]))
        {
            let index = if max == 1 { "0" } else { "@" };
            let mut value = format!("symbols[{index}]");
            if self.unit.has("length_out") {
                value = format!("({index} < length ? {value} : 0)");
            }
            self.each(
                &number(max),
                max,
                &format!("{} = ({}){value};", place.pattern, place.width.name()),
            );
        }
    }

    /// Whether the program, before anything can fail, takes each of the caller's symbols in turn
    /// at the head of its first loop, and reads them nowhere else until that is over.
    fn starts_with_each_symbol(&self) -> bool {
        let (program, max) = (self.program, self.unit.scheme.length.1);
        let Some(symbols) = program.input(Role::Symbols).map(|port| port.vars[0]) else {
            return false;
        };
        let at = program.body.iter().take_while(|stmt| matches!(stmt, Stmt::Set { .. })).count();
        let Some(Stmt::For { counter, count, body, .. }) = program.body.get(at) else {
            return false;
        };
        let [Stmt::Set { var, value, .. }, rest @ ..] = &body[..] else { return false };
        let Node::Load(source, index) = value.node() else { return false };
        let mut fails = false;
        walk(rest, &mut |stmt| fails |= matches!(stmt, Stmt::Check { .. }));
        *source == symbols
            && matches!(index.node(), Node::Load(index, _) if index == counter)
            && count.constant() == Some(max.into())
            && program.var(*var).len == 1
            && self.unit.symbol_width() == Width::Byte
            && self.copy(symbols).is_none()
            && !self.unit.has("key")
            && !fails
            && [&program.body[..at], rest].iter().all(|block| !loads(block).contains(&symbols))
            && program.body.iter().take(at + 1).all(|stmt| self.is_private(stmt))
    }

    /// Whether a statement leaves the caller's memory as it was.
    fn is_private(&self, stmt: &Stmt) -> bool {
        stores(std::slice::from_ref(stmt)).into_iter().all(|var| self.copy(var).is_some())
    }

    fn record(&mut self, record: Record, inward: bool) -> Code {
        let (mut code, mut leaf) = (Code::default(), 0);
        for (field, member) in record.fields.fields.iter().zip(field_names(record.fields)) {
            let (program, places, frame) = (self.program, &self.places[..], &mut self.frame);
            let mut mover =
                Mover { program, places, frame, support: &mut self.unit.support, record, inward };
            let path = format!("{}->{member}", record.name);
            let mut moved = mover
                .value(&field.ty, &Cursor { path, leaf, index: None, depth: 0 })
                .as_str()
                .to_owned();
            if moved.contains('@') {
                let message = format!("`{}` is outside its type, {}", field.name, field.ty);
                let error = self.unit.errors.host(
                    &mut self.unit.types,
                    SiteKind::Range,
                    &field.name,
                    &message,
                );
                moved = moved.replace('@', &error);
            }
            moved.lines().for_each(|line| code.line(line));
            leaf += field.ty.leaf_count();
        }
        code
    }

    fn outputs(&mut self) {
        let [state, salt, _] = self.unit.records();
        let (state, salt) = (self.record(state, false), self.record(salt, false));
        self.code.append(&state);
        if self.job == Job::Decode {
            self.code.block("if (salt)", &salt);
        } else {
            self.code.append(&salt);
        }
        let program = self.program;
        let scalar = |role| {
            let place = program.output(role).and_then(|port| self.copy(port.vars[0]));
            place.map(|place| place.pattern)
        };
        let mut report = Code::default();
        let members = match self.job {
            Job::Encode => &[("warnings", Role::Warnings), ("shunned", Role::Shunned)][..],
            Job::Decode => &[("warnings", Role::Warnings), ("alias", Role::Alias)],
            Job::Draw => &[],
        };
        for &(member, role) in members.iter().filter(|member| self.unit.has(member.0)) {
            put!(report, "report->{member} = {};", scalar(role).unwrap_or("0".into()));
        }
        let (length, max) = (scalar(Role::Length), self.unit.scheme.length.1);
        if let Some(place) = program.output(Role::Symbols).and_then(|port| self.copy(port.vars[0]))
        {
            let index = if max == 1 { "0" } else { "@" };
            let copy =
                format!("symbols[{index}] = ({}_symbol){};", self.unit.prefix, place.pattern);
            self.each(length.as_ref().unwrap_or(&number(max)), max, &copy);
        }
        if let Some(length) = length {
            put!(self.code, "*length = {length};");
        }
        self.code.block("if (report)", &report);
        put!(self.code, "return {}_OK;", self.unit.upper);
    }

    fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Set { var, index, value } => {
                let (cell, width) = self.printer().cell(*var, index);
                let old = Expr::load(*var, self.program.var(*var).bits, index.clone());
                if *value == old.add(1) && value.constant().is_none() {
                    put!(self.code, "++{cell};");
                } else {
                    let value = self.printer().value(value, width);
                    put!(self.code, "{cell} = {value};");
                }
            }
            Stmt::If { condition, then, otherwise } if then.is_empty() => {
                let (then, otherwise) = (otherwise.clone(), Vec::new());
                self.statement(&Stmt::If { condition: condition.not(), then, otherwise });
            }
            Stmt::If { condition, then, otherwise } => {
                let condition = self.printer().condition(condition);
                put!(self.code, "if ({condition}) {{");
                self.block(then);
                if !otherwise.is_empty() {
                    self.code.line("} else {");
                    self.block(otherwise);
                }
                self.code.line("}");
            }
            Stmt::For { .. } if let Some((rest, round)) = as_while(self.program, stmt) => {
                let rest = self.printer().condition(rest);
                put!(self.code, "while ({rest}) {{");
                self.block(round);
                self.code.line("}");
            }
            Stmt::For { counter, count, body, .. } => {
                let (i, width) = self.printer().cell(*counter, &0.into());
                let end = self.printer().value(count, width);
                // `do` would be smaller, but cc65 2.18 can lose track of a register at its head.
                if loads(body).contains(counter) {
                    put!(self.code, "for ({i} = 0; {i} != {end}; ++{i}) {{");
                } else {
                    put!(self.code, "for ({i} = {end}; {i}; --{i}) {{");
                }
                let mut body = &body[..];
                if let Some((wrong, refuse)) = self.symbol_check.take()
                    && let [first @ Stmt::Set { var, index, .. }, rest @ ..] = body
                {
                    self.statement(first);
                    let wrong = wrong.replace("symbols[@]", &self.printer().cell(*var, index).0);
                    self.code.line(&format!("if ({wrong}) {refuse}").replace('@', &i));
                    body = rest;
                }
                self.block(body);
                self.code.line("}");
            }
            Stmt::Check { condition, site, detail } => {
                let wrong = self.printer().refusal(condition);
                let unit = &mut *self.unit;
                let error = unit.errors.site(&mut unit.types, unit.scheme, *site);
                let refuse = if has_detail(unit.scheme, *site) {
                    let width = Width::holding(range(detail).1);
                    let detail = self.printer().value(detail, width);
                    self.unit.fail(&error, &detail)
                } else {
                    format!("return {error};")
                };
                put!(self.code, "if ({wrong}) {refuse}");
            }
            Stmt::Mark(_) => {}
        }
    }
}
