//! Statements that turn the state, in any released version, into the digits of one number.

use pws_runtime::schema::{Struct, Type};

use super::change::Step;
use super::code::{Code, Digits, offset};
use super::convert::Way;
use super::lock::Lock;
use super::names::{private, variable};
use super::plan::Slot;
use super::room::Room;
use super::shape::{Printer, join, lines};

pub(super) struct Packer<'a> {
    pub lock: &'a Lock,
    pub digits: &'a Digits,
    pub code: &'a mut Code,
}

impl Packer<'_> {
    /// `state` is the scheme's own, which has the shape of the newest version.
    pub fn pack(&mut self, state: &Struct) {
        let owners: Vec<_> =
            self.lock.owners().map(|(number, version)| (number, version.slot)).collect();
        let Some((&(newest, slot), older)) = owners.split_last() else { return };
        if !older.is_empty() || slot.varies() {
            self.declare_window();
        }
        if older.is_empty() {
            return self.store(newest, slot, state, "");
        }
        let states = self.declare_versions(older[0].0);
        self.code.state(format!("if $version == {newest} {{"));
        self.store(newest, slot, state, "");
        self.code
            .state("} else {\n// Decoding brings an old state up to date, one version at a time.");
        self.copy(state, &states[newest - 1], newest);
        let mut later = newest;
        for (at, &(number, slot)) in older.iter().enumerate().rev() {
            self.step_down(later, number);
            let is_oldest = at == 0;
            if !is_oldest {
                self.code.state(format!("if $version == {number} {{"));
            }
            self.store(number, slot, &states[number - 1], &format!("$state_{number}."));
            if !is_oldest {
                self.code.state("} else {");
            }
            later = number;
        }
        self.code.state(vec!["}"; older.len()].join("\n"));
        self.drop_version(older, newest);
    }

    fn window(&self) -> u32 {
        self.lock.plan.window().min(self.digits.most - self.lock.plan.tag())
    }

    fn declare_window(&mut self) {
        let (window, array, plan) = (self.window(), self.digits.array(), &self.lock.plan);
        let (most, powers) =
            (self.digits.most, join((0..window).map(|i| plan.power(i).to_string())));
        self.code.declare(format!(
            "// The top digits of a number of `length` digits. Each version owns an interval of them.
            fn $top($digits: {array}, $length: 0..={most}) {{
                let $low = max($length, {window}) - {window};
                sum([$digits[$low + $i] * [{powers}][$i] for $i in 0..{window}])
            }}"
        ));
    }

    /// Packs a version's state, whose fields are reached through `prefix`.
    fn store(&mut self, number: usize, slot: Slot, state: &Struct, prefix: &str) {
        let plan = &self.lock.plan;
        let mut parts = Vec::new();
        collect_parts(state, prefix, slot.varies(), &mut parts);
        // A part whose room varies saves most at the significant end.
        parts.sort_by_key(|&(_, varies)| !varies);
        let parts = parts.into_iter().map(|part| part.0).chain(["$variant".into()]);
        let array = self.digits.array();
        self.code
            .state(format!("move radix({})\n-> radix(rev($digits: {array}));", wrapped(parts)));

        let tag = i64::from(plan.tag());
        let size = if slot.varies() {
            self.declare_length(number, slot)
        } else {
            slot.longest.to_string()
        };
        if self.digits.varies() {
            self.code.state(format!(
                "let $size: {} = {};",
                self.digits.range(),
                offset(&size, tag)
            ));
        }
        if slot.base > 0 {
            let (radix, window) = (u128::from(plan.radix()), self.window().min(slot.shortest));
            let base = join((0..window).map(|i| (slot.base / radix.pow(i) % radix).to_string()));
            let low = match slot.varies() {
                true => format!("max({}, {window}) - {window}", offset("$size", -tag)),
                false => (slot.longest - window).to_string(),
            };
            self.code.declare(format!("const $BASE_{number} = [{base}];"));
            self.code.state(format!(
                "def $low = {low};
                for $i in 0..{window} with $carry: u1 = 0 {{
                    next $carry = ($digits[$low + $i] + $BASE_{number}[$i] + $carry) / {radix};
                    $digits[$low + $i] += $BASE_{number}[$i] + $carry;
                }}"
            ));
        }
    }

    /// Declares how a version whose length varies picks one, and gives a call of that.
    fn declare_length(&mut self, number: usize, slot: Slot) -> String {
        let (Slot { shortest, longest, size, .. }, array) = (slot, self.digits.array());
        let shorter = (longest - shortest) / 2;
        self.code.declare(format!(
            "// The fewest digits that hold the number. Lengths are two apart, so that no lost or
            // added symbol gives another valid length.
            fn $length_{number}($digits: {array}) -> {shortest}..={longest} {{
                var $used: 0..={longest} = 0;
                for $i in 0..{longest} {{
                    if $digits[$i] != 0 {{ $used = $i + 1; }}
                }}
                var $fewest: {shortest}..={longest} = {longest};
                for $i in rev(0..{shorter}) {{
                    let $length = {shortest} + 2 * $i;
                    if $used <= $length {{
                        if $top($digits, $length) < {size} {{ $fewest = $length; }}
                    }}
                }}
                $fewest
            }}"
        ));
        format!("$length_{number}($digits)")
    }

    /// Declares each version's state from `oldest` on, and the functions between neighbours.
    fn declare_versions(&mut self, oldest: usize) -> Vec<Struct> {
        let versions = &self.lock.versions;
        let states: Vec<_> =
            (1..).zip(versions).map(|(number, version)| private(&version.state, number)).collect();
        let mut printer = Printer::new("$Alphabet");
        for new in oldest..=versions.len() {
            self.code.declare(printer.declare(&format!("$State{new}"), &states[new - 1]));
            let Some(step) = versions[new - 1].step.as_ref().filter(|_| new > oldest) else {
                continue;
            };
            let old = new - 1;
            for (way, name, from, to) in [(Way::Up, "up", old, new), (Way::Down, "down", new, old)]
            {
                let types = [&states[from - 1], &states[to - 1]];
                let value = record_lines(types[1], way.members(&step.fields, types, "$from", 1));
                self.code.declare(format!("fn ${name}_to_{to}($from: $State{from}) -> $State{to} {{\n$State{to} {value}\n}}"));
            }
        }
        states
    }

    /// Gathers the scheme's fields in a record of a type that functions can name.
    fn copy(&mut self, state: &Struct, private: &Struct, number: usize) {
        let same = Step::unchanged(state).fields;
        let parameter = |at| format!("$field_{at}");
        let value = record_lines(private, Way::Up.fields(&same, [state, private], &parameter, 1));
        let parameters = wrapped((0..state.fields.len()).map(parameter));
        self.code.declare(format!(
            "fn $gather({parameters}) -> $State{number} {{\n$State{number} {value}\n}}"
        ));
        let names = || state.fields.iter().map(|field| variable(&field.name));
        self.code
            .state(format!("let $state_{number}: $State{number} = $gather({});", wrapped(names())));
        let values = Way::Down.members(&same, [private, state], &format!("$state_{number}"), 1);
        for (name, value) in names().zip(values) {
            self.code.state(format!("drop {name} = {value};"));
        }
    }

    fn step_down(&mut self, from: usize, to: usize) {
        let down = |x| (to..from).rev().fold(x, |x, version| format!("$down_to_{version}({x})"));
        let up = (to + 1..=from)
            .fold(format!("$state_{to}"), |x, version| format!("$up_to_{version}({x})"));
        self.code
            .state(format!("let $state_{to}: $State{to} = {};", down(format!("$state_{from}"))));
        self.code.state(format!("drop $state_{from} = {up};"));
        if self.lock.versions[to..from]
            .iter()
            .flat_map(|version| &version.step)
            .any(|step| step.loses)
        {
            self.code.state(format!("accept $state_{to} = {};", down(up)));
        }
    }

    fn drop_version(&mut self, older: &[(usize, Slot)], newest: usize) {
        let body = offset(&self.digits.size(), -i64::from(self.lock.plan.tag()));
        let tests = older.iter().map(|(number, slot)| {
            let (Slot { shortest, longest, .. }, interval) = (slot, slot.interval());
            format!("if $length in {shortest}..={longest} && $high in {interval:?} {{\n{number}\n}} else ")
        });
        let (array, most, tests) =
            (self.digits.array(), self.digits.most, tests.collect::<String>());
        self.code.declare(format!(
            "fn $version_of($digits: {array}, $length: 0..={most}) -> 1..={newest} {{
                let $high = $top($digits, $length);
                {tests}{{\n{newest}\n}}
            }}"
        ));
        self.code.state(format!("drop $version = $version_of($digits, {body});"));
    }
}

/// The parts of a `radix` for a record, each with whether its room varies.
fn collect_parts(record: &Struct, prefix: &str, counted: bool, parts: &mut Vec<(String, bool)>) {
    for field in &record.fields {
        let place = format!("{prefix}{}", field.name);
        let varies = counted && Room::of(&field.ty, true).varies();
        match &field.ty {
            Type::Struct(inner) if varies => {
                collect_parts(inner, &format!("{place}."), counted, parts)
            }
            Type::List { min, max, .. } if counted => {
                parts.push((format!("counted({min}..={max}, {place})"), varies))
            }
            _ => parts.push((place, varies)),
        }
    }
}

fn record_lines(of: &Struct, values: Vec<String>) -> String {
    lines(
        of.fields
            .iter()
            .zip(values)
            .map(|(field, value)| format!("{}: {value}", field.name))
            .collect(),
        0,
    )
}

/// A list, on as many lines as it needs.
fn wrapped(items: impl Iterator<Item = String>) -> String {
    const WIDTH: usize = 72;
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < WIDTH => line.extend([", ", &item]),
            _ => lines.push(item),
        }
    }
    lines.join(",\n")
}
