//! Word-sized values as a graph in which equal values are one node.
//!
//! Arithmetic wraps at the word. What is known of a node holds wherever it is evaluated, never
//! only after some check, so a node may be evaluated as early as its operands allow.

use std::collections::{BTreeMap, HashMap};
use std::ops::Index;
use std::rc::Rc;

use crate::codec::{Goal, Target};
use crate::ir::Op;

/// A node's position. Operands come before their users, and a small constant is its own position.
pub(crate) type Id = usize;

/// A moment in the order of the code. Stores and loops have one; zero is the start.
pub(crate) type Time = u32;

/// The constant zero.
pub(crate) const ZERO: Id = 0;
/// The constant one.
pub(crate) const ONE: Id = 1;
const SMALL_CONSTANTS: u64 = 256;

/// How a value is made. Indexes, shift counts and divisors are always in range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Node {
    Const(u64),
    /// The counter of the loop that starts at this time.
    Counter(Time),
    /// A cell of a memory, as it was at the time `version`.
    Read {
        memory: usize,
        version: Time,
        index: Id,
    },
    Lookup(usize, Id),
    /// The same value, which fusion does not look into.
    Opaque(Id),
    Count(Id),
    Parity(Id),
    Binary(Op, Id, Id),
    Select(Id, Id, Id),
}

impl Node {
    /// The operands, and zeros for the rest.
    pub fn operands(self) -> [Id; 3] {
        match self {
            Node::Const(_) | Node::Counter(_) => [ZERO; 3],
            Node::Read { index: a, .. }
            | Node::Lookup(_, a)
            | Node::Opaque(a)
            | Node::Count(a)
            | Node::Parity(a) => [a, ZERO, ZERO],
            Node::Binary(_, a, b) => [a, b, ZERO],
            Node::Select(a, b, c) => [a, b, c],
        }
    }
}

/// A node and what is known of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Value {
    pub node: Node,
    pub min: u64,
    pub max: u64,
    /// The bits that can be set.
    pub ones: u64,
    /// The latest version or loop that it depends on.
    pub born: Time,
    /// A node is found again through a list of the users of its newest operand.
    last_user: Id,
    sibling: Id,
}

/// Constant words.
#[derive(Clone)]
pub(crate) struct Words {
    pub entries: Rc<[u64]>,
    min: u64,
    pub max: u64,
    pub ones: u64,
    /// Whether each entry is one more than the last.
    pub counts_up: bool,
    /// Whether the entry is an affine function of the index over GF(2).
    pub affine: bool,
}

/// All values of one program.
pub(crate) struct Graph {
    pub target: Target,
    /// A word of ones.
    pub full: u64,
    pub tables: Vec<Words>,
    values: Vec<Value>,
    constants: BTreeMap<u64, Id>,
    table_ids: HashMap<Rc<[u64]>, usize>,
}

/// A number with this many low bits set.
pub(crate) fn low_bits(count: u32) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// How many bits a number needs.
pub(crate) fn width(number: u64) -> u32 {
    64 - number.leading_zeros()
}

/// The bytes of the smallest machine type that holds a number.
pub(crate) fn bytes_for(number: u64) -> usize {
    width(number).div_ceil(8).next_power_of_two() as usize
}

impl Index<Id> for Graph {
    type Output = Value;

    #[inline(always)]
    fn index(&self, id: Id) -> &Value {
        &self.values.as_slice()[id]
    }
}

impl Graph {
    pub fn new(target: Target) -> Graph {
        let mut graph = Graph {
            target,
            full: low_bits(target.word),
            tables: Vec::new(),
            values: Vec::with_capacity(1024),
            constants: BTreeMap::new(),
            table_ids: HashMap::new(),
        };
        for number in 0..SMALL_CONSTANTS {
            graph.push(Node::Const(number), number, number, number, 0);
        }
        graph
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn for_speed(&self) -> bool {
        self.target.goal == Goal::Speed
    }

    fn push(&mut self, node: Node, min: u64, max: u64, ones: u64, born: Time) -> Id {
        self.values.push(Value { node, min, max, ones, born, last_user: ZERO, sibling: ZERO });
        self.values.len() - 1
    }

    pub fn number(&mut self, number: u64) -> Id {
        if number < SMALL_CONSTANTS {
            return number as Id;
        }
        if let Some(&id) = self.constants.get(&number) {
            return id;
        }
        let id = self.push(Node::Const(number), number, number, number, 0);
        self.constants.insert(number, id);
        id
    }

    #[inline(always)]
    pub fn constant(&self, id: Id) -> Option<u64> {
        if let Node::Const(number) = self[id].node { Some(number) } else { None }
    }

    /// The other operand and the constant, if the node is `op` with a constant on the right.
    pub fn with_constant(&self, id: Id, op: Op) -> Option<(Id, u64)> {
        match self[id].node {
            Node::Binary(found, a, b) if found as u8 == op as u8 => match self[b].node {
                Node::Const(number) => Some((a, number)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Records bounds that hold wherever the node is evaluated.
    pub fn bound(&mut self, id: Id, min: u64, max: u64) -> Id {
        let value = &mut self.values[id];
        value.min = value.min.max(min);
        value.max = value.max.min(max);
        value.ones &= low_bits(width(value.max));
        id
    }

    /// A cell that never exceeds `max`. It is filed under a constant made from its address,
    /// because its index is mostly a small number that everything uses.
    pub fn read(&mut self, memory: usize, version: Time, index: Id, max: u64) -> Id {
        let key = self.number((memory as u64) << 32 ^ u64::from(version) << 12 ^ index as u64);
        self.intern_under(key, Node::Read { memory, version, index }, 0, max, u64::MAX)
    }

    pub fn counter(&mut self, start: Time, limit: u32) -> Id {
        self.intern(Node::Counter(start), 0, u64::from(limit) - 1, u64::MAX)
    }

    /// The node, made if it is new, or a constant if the bounds leave only one value.
    pub fn intern(&mut self, node: Node, min: u64, max: u64, ones: u64) -> Id {
        let [a, b, c] = node.operands();
        let mut key = a;
        if b > key && self.constant(b).is_none() {
            key = b;
        }
        if c > key && self.constant(c).is_none() {
            key = c;
        }
        self.intern_under(key, node, min, max, ones)
    }

    fn intern_under(&mut self, key: Id, node: Node, min: u64, max: u64, ones: u64) -> Id {
        let ones = ones & low_bits(width(max));
        let max = if ones < max { ones } else { max };
        if min >= max {
            return self.number(max);
        }
        let mut user = self[key].last_user;
        while user != ZERO {
            if self[user].node == node {
                return user;
            }
            user = self[user].sibling;
        }
        let [a, b, c] = node.operands();
        let own = match node {
            Node::Counter(time) | Node::Read { version: time, .. } => time,
            _ => 0,
        };
        let born = own.max(self[a].born).max(self[b].born).max(self[c].born);
        let id = self.push(node, min, max, ones, born);
        self.values[id].sibling = std::mem::replace(&mut self.values[key].last_user, id);
        id
    }

    /// The position of a table, which is not empty.
    pub fn table(&mut self, entries: Vec<u64>) -> usize {
        let entries: Rc<[u64]> = entries.into();
        let next = self.tables.len();
        let id = *self.table_ids.entry(entries.clone()).or_insert(next);
        if id == next {
            let all = &entries[..];
            let first = all[0];
            let (mut min, mut max, mut ones) = (first, first, first);
            let (mut counts_up, mut affine) = (true, all.len().is_power_of_two());
            let mut i = 1;
            while i < all.len() {
                let entry = all[i];
                if entry < min {
                    min = entry;
                } else if entry > max {
                    max = entry;
                }
                ones |= entry;
                counts_up = counts_up && entry > first && entry - first == i as u64;
                affine = affine && entry == all[i & (i - 1)] ^ all[i & !(i - 1)] ^ first;
                i += 1;
            }
            self.tables.push(Words { entries, min, max, ones, counts_up, affine });
        }
        id
    }

    /// Makes the tables from this position on count as new if they are made again.
    pub fn disown_tables(&mut self, from: usize) {
        self.table_ids.retain(|_, id| *id < from);
    }

    pub fn lookup(&mut self, table: usize, index: Id) -> Id {
        let Words { ref entries, min, max, ones, counts_up, .. } = self.tables[table];
        if let Some(index) = self.constant(index) {
            let entry = entries[index as usize];
            return self.number(entry);
        }
        if counts_up {
            return self.with(Op::Add, index, min);
        }
        self.intern(Node::Lookup(table, index), min, max, ones)
    }

    /// A look-up in a new table.
    pub fn tabulated(&mut self, entries: Vec<u64>, index: Id) -> Id {
        let table = self.table(entries);
        self.lookup(table, index)
    }

    /// The same operation on the operands that `map` gives for the old ones.
    pub fn remake(&mut self, id: Id, map: &[Id]) -> Id {
        let [a, b, c] = self[id].node.operands();
        if map[a] == a && map[b] == b && map[c] == c {
            return id;
        }
        self.remake_with(id, [map[a], map[b], map[c]])
    }

    /// The same operation on operands that take only values which the old ones could.
    pub fn remake_with(&mut self, id: Id, [a, b, c]: [Id; 3]) -> Id {
        let Value { node, min, max, .. } = self[id];
        let made = match node {
            Node::Const(_) | Node::Counter(_) => id,
            Node::Read { memory, version, .. } => self.read(memory, version, a, max),
            Node::Lookup(table, _) => self.lookup(table, a),
            Node::Opaque(_) => self.opaque(a),
            Node::Count(_) => self.count(a),
            Node::Parity(_) => self.parity(a),
            Node::Binary(op, ..) => self.binary(op, a, b),
            Node::Select(..) => self.select(a, b, c),
        };
        self.bound(made, min, max)
    }

    /// The meaning of an operation on words.
    #[inline]
    pub fn apply(&self, op: Op, a: u64, b: u64) -> u64 {
        op.apply(a as u128, b as u128) as u64 & self.full
    }
}
