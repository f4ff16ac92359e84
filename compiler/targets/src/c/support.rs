//! The parts of the source file, and the tables, helpers and memory that they share.

use std::collections::{BTreeMap, BTreeSet};

use pws_compiler::ir::{Table, Unary};

use super::code::{Code, Width, number, put};

/// A section of the source file that is compiled only on request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// The encoder for a given salt.
    Encode,
    /// The decoder.
    Decode,
    /// The encoders that choose the salt.
    Salt,
    /// The state's defaults.
    Init,
    /// Symbols to text.
    Print,
    /// Text to symbols.
    Read,
    /// The codec on text.
    Text,
    /// Errors and warnings in words.
    Messages,
}

impl Part {
    /// Every part.
    pub const ALL: [Part; 8] = {
        use Part::*;
        [Encode, Decode, Salt, Init, Print, Read, Text, Messages]
    };

    /// The macro that asks for it.
    pub fn switch(self, prefix: &str) -> String {
        format!("{prefix}_WITH_{self:?}").to_ascii_uppercase()
    }
}

/// Something at file scope, and the parts that use it.
struct Shared<T> {
    item: T,
    users: BTreeSet<Part>,
}

/// Collects what the functions need before them.
pub struct Support {
    /// The part that is being written.
    pub part: Part,
    prefix: String,
    tables: Vec<Shared<Table>>,
    helpers: BTreeMap<String, Shared<String>>,
    memory: BTreeMap<String, Shared<(Width, Option<u32>)>>,
}

impl Support {
    /// Nothing needed yet.
    pub fn new(prefix: &str) -> Support {
        let (tables, helpers, memory) = Default::default();
        Support { part: Part::Encode, prefix: prefix.to_owned(), tables, helpers, memory }
    }

    /// The name of a table. It has a capital, so no name from the scheme is like it.
    pub fn table(&mut self, table: &Table) -> String {
        let at = self.tables.iter().position(|known| known.item == *table).unwrap_or_else(|| {
            self.tables.push(Shared { item: table.clone(), users: BTreeSet::new() });
            self.tables.len() - 1
        });
        self.tables[at].users.insert(self.part);
        format!("Table{at}")
    }

    /// The name of a table of these numbers.
    pub fn numbers(&mut self, entries: impl IntoIterator<Item = impl Into<u128>>) -> String {
        self.table(&Table::new(entries.into_iter().map(Into::into).collect()))
    }

    /// The name of a function that counts bits or finds their parity.
    pub fn helper(&mut self, op: Unary, width: Width) -> String {
        let (ty, name) = (width.name(), format!("{op:?}{}", width.bits()));
        let body = if op == Unary::Count {
            format!("u8 count = 0;\nfor (; x; ++count) x &= ({ty})(x - 1);\nreturn count;")
        } else {
            let folds = (0..width.bits().ilog2()).rev();
            folds.map(|step| format!("x ^= x >> {};\n", 1 << step)).collect::<String>()
                + "return (u8)(x & 1);"
        };
        self.function(&name, format!("static u8 {name}({ty} x) {{\n{body}\n}}"));
        name
    }

    /// Notes a function that any part may call.
    pub fn function(&mut self, name: &str, item: String) {
        let helper = self.helpers.entry(name.to_owned());
        helper.or_insert(Shared { item, users: BTreeSet::new() }).users.insert(self.part);
    }

    /// Notes a variable that all functions share where memory is static.
    pub fn memory(&mut self, name: &str, width: Width, len: Option<u32>) {
        let known = self.memory.entry(name.to_owned());
        let known = known.or_insert(Shared { item: (width, len), users: BTreeSet::new() });
        known.item.1 = known.item.1.max(len);
        known.users.insert(self.part);
    }

    /// Declares it all, each under the condition that a part which uses it is compiled.
    pub fn declare(&self, code: &mut Code) {
        self.guarded(code, self.tables.iter().enumerate(), |code, at, table| {
            let ty = Width::holding(table.max()).name();
            let entries = table.entries().iter().map(|&entry| number(entry));
            code.array(&format!("static const {ty} Table{at}[{}]", entries.len()), entries);
        });
        self.guarded(code, self.helpers.iter(), |code, _, helper| code.line(helper));
        put!(code, "#if {}_STATIC", self.prefix.to_ascii_uppercase());
        self.guarded(code, self.memory.iter(), |code, name, &(width, len)| {
            put!(code, "static {}", declaration(name, width, len));
        });
        code.line("#endif\n");
    }

    fn guarded<'a, K, T: 'a>(
        &self,
        code: &mut Code,
        items: impl Iterator<Item = (K, &'a Shared<T>)>,
        write: impl Fn(&mut Code, K, &T),
    ) {
        let mut groups: BTreeMap<_, Code> = BTreeMap::new();
        for (key, shared) in items {
            write(groups.entry(&shared.users).or_default(), key, &shared.item);
        }
        for (users, group) in groups {
            let tests = users.iter().map(|part| format!("defined({})", part.switch(&self.prefix)));
            put!(code, "#if {}", tests.collect::<Vec<_>>().join(" || "));
            code.append(&group);
            code.line("#endif\n");
        }
    }
}

/// The declaration of a scalar or an array.
pub fn declaration(name: &str, width: Width, len: Option<u32>) -> String {
    let len = len.map(|len| format!("[{len}]")).unwrap_or_default();
    format!("{} {name}{len};", width.name())
}
