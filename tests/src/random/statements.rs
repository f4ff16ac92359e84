//! Random statements that change variables in place, make them, or map them.

use super::types::Ty;
use super::{Var, Writer};

impl Writer {
    /// A `require`, `warn` or `prefer`. A `require` mostly holds, or little would be encoded.
    pub(super) fn rule(&mut self) -> String {
        let (condition, why) = (self.condition(1), self.name("rule "));
        match self.rng.u32(..3) {
            0 => format!("require ({condition}) || {} % 4 != 3, \"{why}\";", self.number(1).0),
            1 => format!("warn {condition}, \"{why}\";"),
            _ => format!("prefer {condition};"),
        }
    }

    /// Takes a live variable for which `wanted` holds, if there is one.
    pub(super) fn take(&mut self, wanted: impl Fn(&Ty) -> bool) -> Option<Var> {
        let found: Vec<_> = (0..self.live.len()).filter(|&at| wanted(&self.live[at].ty)).collect();
        self.rng.choice(found).map(|at| self.live.remove(at))
    }

    /// Makes a variable alive, and gives its declaration.
    pub(super) fn make(&mut self, ty: Ty) -> String {
        let name = self.name("y");
        let declaration = format!("{name}: {ty}");
        self.live.push(Var { name, ty });
        declaration
    }

    /// Writes one statement of any kind, or a few that belong together.
    pub(super) fn step(&mut self) {
        let statement = match self.rng.u32(..16) {
            0..4 => self.take(|_| true).map(|var| self.reshape(var)),
            4 => self.repack(),
            5 => Some(self.checksum()),
            6 => self.table(),
            7 => self.widening_map(),
            8 => self.accept(),
            9 => Some(self.rule()),
            10 => self.step_call(),
            _ => self.change(2),
        };
        self.lines.extend(statement);
    }

    /// A `let`, which is sometimes dropped again after it has been used.
    pub(super) fn checksum(&mut self) -> String {
        let ty = if self.tiny { Ty::Uint(self.up_to(2, 2)) } else { self.integer() };
        let value = self.fitting(&ty);
        if !self.one_in(4) {
            return format!("let {} = {value};", self.make(ty));
        }
        let (name, def) = (self.name("t"), self.name("d"));
        self.fixed.push(Var { name: name.clone(), ty: ty.clone() });
        let rule = self.rule();
        self.fixed.pop();
        format!("def {def} = {value}; let {name}: {ty} = {def}; {rule} drop {name} = {def};")
    }

    /// A statement after which the same variables are alive.
    pub(super) fn change(&mut self, depth: u32) -> Option<String> {
        fn changeable(ty: &Ty) -> bool {
            match ty {
                Ty::Uint(_) | Ty::Range(..) => true,
                Ty::Array(element, _) => changeable(element),
                Ty::List(element, ..) => matches!(**element, Ty::Uint(_) | Ty::Range(..)),
                Ty::Struct(_, fields) => changeable(&fields[0].ty),
                _ => false,
            }
        }
        let target = self.take(changeable)?;
        let statement = if depth > 0 && self.one_in(4) {
            self.nest(&target, depth)
        } else {
            self.alter(&target.name, &target.ty)
        };
        self.live.push(target);
        Some(statement)
    }

    /// A loop or a branch around changes to `target`, which is the one variable that they change.
    fn nest(&mut self, target: &Var, depth: u32) -> String {
        let outer = std::mem::take(&mut self.live);
        let before = self.fixed.len();
        self.fixed.extend(outer.iter().cloned());
        let body = |writer: &mut Writer| {
            writer.live = vec![target.clone()];
            let changes: Vec<_> =
                (0..writer.up_to(1, 2)).flat_map(|_| writer.change(depth - 1)).collect();
            writer.live.clear();
            format!("{{ {} }}", changes.join(" "))
        };
        let statement = if self.one_in(2) {
            let branch = format!("if {} {}", self.condition(1), body(self));
            if self.one_in(2) { branch } else { format!("{branch} else {}", body(self)) }
        } else {
            let (i, low) = (self.name("i"), self.rng.u32(..2));
            let high =
                if self.one_in(2) { "4".into() } else { format!("{} % 5", self.number(0).0) };
            let range = if self.one_in(4) {
                format!("rev({low}..{high})")
            } else {
                format!("{low}..{high}")
            };
            self.fixed.push(Var { name: i.clone(), ty: Ty::Uint(2) });
            format!("for {i} in {range} {}", body(self))
        };
        self.fixed.truncate(before);
        self.live = outer;
        statement
    }

    /// Changes some part of a place.
    fn alter(&mut self, path: &str, ty: &Ty) -> String {
        match ty {
            Ty::Struct(_, fields) => {
                self.alter(&format!("{path}.{}", fields[0].name), &fields[0].ty)
            }
            Ty::Array(element, len) if element.span().is_none() || self.one_in(3) => {
                if self.one_in(2) {
                    return format!(
                        "swap {path}[{}], {path}[{}];",
                        self.index(*len),
                        self.index(*len)
                    );
                }
                let path = format!("{path}[{}]", self.index(*len));
                self.alter(&path, element)
            }
            Ty::Array(element, len) => self.sweep(path, element, &len.to_string()),
            Ty::List(element, ..) => self.sweep(path, element, &format!("len({path})")),
            Ty::Uint(bits @ 2..) if self.one_in(5) => {
                let cut = self.rng.u32(1..*bits);
                let (op, modulus) = (self.pick(&["^=", "+="]), 1u128 << cut.min(100));
                format!(
                    "{path}[0..{cut}] {op} {path}[{cut}..{}] % {modulus};",
                    (*bits).min(cut + 60)
                )
            }
            Ty::Uint(_) if self.one_in(4) => {
                format!("{path} {} {} % 200;", self.pick(&["<<<=", ">>>="]), self.number(1).0)
            }
            Ty::Uint(_) if self.one_in(2) => format!("{path} ^= {};", self.fitting(ty)),
            _ => match ty.span() {
                Some((low, count @ ..=40)) if self.one_in(2) => {
                    let table = self.shuffled(low, count, count);
                    let shift = if self.one_in(2) { self.small_key() } else { "0".into() };
                    format!("map {path} = {table}[({path} - {low} + {shift}) % {count}];")
                }
                _ => format!("{path} {} {};", self.pick(&["+=", "-="]), self.number(2).0),
            },
        }
    }

    /// A readable variable with few values, on which a map may depend, or else zero.
    fn small_key(&mut self) -> String {
        let small = |var: &&Var| var.ty.span().is_some_and(|span| span.1 <= 8);
        let names: Vec<_> =
            self.live.iter().chain(&self.fixed).filter(small).map(|var| var.name.clone()).collect();
        self.rng.choice(names).unwrap_or("0".into())
    }

    /// A loop over the elements of an array or list of integers.
    fn sweep(&mut self, path: &str, element: &Ty, len: &str) -> String {
        let i = self.name("i");
        let cell = format!("{path}[{i}]");
        let range = |writer: &mut Writer, from: u32| {
            if writer.one_in(3) { format!("rev({from}..{len})") } else { format!("{from}..{len}") }
        };
        self.fixed.push(Var { name: i.clone(), ty: Ty::Uint(10) });
        let statement = match self.rng.u32(..3) {
            0 => {
                let op = if matches!(element, Ty::Uint(_)) && self.one_in(2) { "^=" } else { "+=" };
                format!("for {i} in {} {{ {cell} {op} {path}[{i} - 1]; }}", range(self, 1))
            }
            1 if element.span().is_some_and(|span| span.1 < 1 << 32) => {
                let (h, bits) = (self.name("h"), self.pick(&[8, 16, 32]));
                let (first, factor) = (self.fitting(&Ty::Uint(bits)), self.rng.u32(..1 << 20) | 1);
                let steps = [
                    format!("{cell} += {h} >> {};", bits / 2),
                    format!("next {h} = ({h} + {cell} + 1) * {factor} % {};", 1u64 << bits),
                ];
                let first_step = self.rng.usize(..2);
                let (range, body) =
                    (range(self, 0), format!("{} {}", steps[first_step], steps[1 - first_step]));
                let first = first.replace(&i, "3");
                format!("for {i} in {range} with {h}: u{bits} = {first} {{ {body} }}")
            }
            _ => format!("for {i} in {} {{ {} }}", range(self, 0), self.alter(&cell, element)),
        };
        self.fixed.pop();
        statement
    }

    /// So many different numbers from `low..low + room`, in any order.
    fn distinct(&mut self, low: i128, room: i128, count: i128) -> Vec<String> {
        let mut numbers: Vec<_> = (low..low + room).map(|number| number.to_string()).collect();
        self.rng.shuffle(&mut numbers);
        numbers.truncate(count as usize);
        numbers
    }

    /// The name of a new constant array of such numbers.
    fn shuffled(&mut self, low: i128, room: i128, count: i128) -> String {
        let (name, entries) = (self.name("P"), self.distinct(low, room, count));
        self.items.push(format!("const {name} = [{}];", entries.join(", ")));
        name
    }

    fn small(&mut self, most: i128) -> Option<(Var, i128, i128)> {
        let var = self.take(|ty| ty.span().is_some_and(|span| span.1 <= most))?;
        let (low, count) = var.ty.span()?;
        Some((var, low, count))
    }

    /// A `map` into a new variable with room to spare.
    fn widening_map(&mut self) -> Option<String> {
        let (Var { name, .. }, low, count) = self.small(40)?;
        let room = count + i128::from(self.up_to(2, 20));
        let table = self.shuffled(0, room, count);
        Some(format!(
            "map {name} -> {} = {table}[{name} - {low}];",
            self.make(Ty::Range(0, room - 1))
        ))
    }

    /// A `table`, with alternatives that a salt picks, and with some that are never printed.
    fn table(&mut self) -> Option<String> {
        let (input, low, count) = self.small(8)?;
        let salt = self.live.iter().position(|var| {
            var.name.starts_with('r') && var.ty.span().is_some_and(|span| span.0 == 0)
        });
        let salt = salt.map(|at| self.live.remove(at));
        let room = count * if salt.is_some() { 3 } else { 2 };
        let mut outputs = self.distinct(0, room, room).into_iter();
        let two = self.one_in(3);
        let mut next = || {
            let number: u32 = outputs.next().and_then(|number| number.parse().ok()).unwrap_or(0);
            if two { format!("({}, {})", number / 2, number % 2) } else { number.to_string() }
        };
        let mut rows = Vec::new();
        for value in low..low + count {
            let mut row = format!("{value} => {}", next());
            if salt.is_some() && !self.one_in(3) {
                row += &format!(" | {}", next());
            }
            if self.one_in(3) {
                row += &format!(" also {}", next());
            }
            rows.push(row);
        }
        let made = if two {
            format!("{}, {}", self.make(Ty::Range(0, room / 2)), self.make(Ty::Uint(1)))
        } else {
            self.make(Ty::Range(0, room - 1))
        };
        let pick = salt.map(|salt| format!(" pick {}", salt.name)).unwrap_or_default();
        Some(format!("table ({}) -> ({made}){pick} {{ {} }}", input.name, rows.join(", ")))
    }

    /// Widens a variable, and accepts the values that it gained as its greatest.
    fn accept(&mut self) -> Option<String> {
        let (var, low, count) = self.small(200)?;
        let high = low + count - 1;
        let wider = self.make(Ty::Range(low, high + 2));
        let name = &self.live.last()?.name;
        Some(format!("move {} -> {wider}; accept {name} = min({name}, {high});", var.name))
    }

    /// A call of a new `step`, which changes one variable by another and may fill a third.
    fn step_call(&mut self) -> Option<String> {
        let target = self.take(|ty| ty.span().is_some())?;
        let Some(other) = self.take(|ty| ty.span().is_some()) else {
            self.live.push(target);
            return None;
        };
        let parameter = |name: &str, var: &Var| vec![Var { name: name.into(), ty: var.ty.clone() }];
        let live = std::mem::replace(&mut self.live, parameter("a", &target));
        let fixed = std::mem::replace(&mut self.fixed, parameter("b", &other));
        let (name, change, value) = (self.name("mix"), self.change(1)?, self.fitting(&Ty::Uint(1)));
        (self.live, self.fixed) = (live, fixed);
        let (mut parameters, mut body) = (format!("a: {}, b", target.ty), change);
        let mut arguments = format!("{}, {}", target.name, other.name);
        self.live.extend([target, other]);
        if self.one_in(2) {
            parameters += ", out";
            body += &format!(" let made: u1 = {value}; move made -> out;");
            arguments += &format!(", {}", self.make(Ty::Uint(1)));
        }
        self.items.push(format!("step {name}({parameters}) {{ {body} }}"));
        Some(format!("{name}({arguments});"))
    }
}
