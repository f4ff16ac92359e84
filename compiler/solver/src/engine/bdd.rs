//! Binary decision diagrams in one shared arena. Any operation can be cut off at a step count
//! and tried again later, keeping what it had built.

use std::ops::Not;

use crate::Exhausted;

/// The most nodes of an arena, which bounds its memory at about 200 MB.
const NODES: usize = 6 << 20;
/// The most entries in the cache of results.
const CACHE: usize = 1 << 20;

/// A function of the input bits: a node, or its opposite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Edge(pub u32);

/// `low` is never inverted, which makes each function's edge unique.
#[derive(Clone, Copy, PartialEq)]
struct Node {
    level: u32,
    low: Edge,
    high: Edge,
}

pub struct Arena {
    nodes: Vec<Node>,
    /// An open-addressed set of positions in `nodes`, with zero for a free place.
    unique: Vec<u32>,
    /// Three operands and their result. A collision overwrites.
    cache: Vec<[Edge; 4]>,
    /// The steps taken so far.
    pub steps: u64,
    /// The step at which operations give up.
    pub deadline: u64,
}

impl Edge {
    pub const FALSE: Edge = Edge(0);
    pub const TRUE: Edge = Edge(1);

    pub fn flip(self, flip: bool) -> Edge {
        Edge(self.0 ^ u32::from(flip))
    }

    fn inverted(self) -> bool {
        self.0 & 1 == 1
    }
}

impl Not for Edge {
    type Output = Edge;

    fn not(self) -> Edge {
        self.flip(true)
    }
}

/// A place in a table whose size is a power of two.
fn place(a: u32, b: Edge, c: Edge, size: usize) -> usize {
    let mixed = (u64::from(b.0) << 32 | u64::from(c.0))
        .wrapping_add(u64::from(a).wrapping_mul(0xD6E8_FEB8_6659_FD93));
    ((mixed ^ mixed >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 36) as usize & (size - 1)
}

impl Arena {
    /// An arena for functions of this many bits.
    pub fn new(levels: u32) -> Arena {
        let nodes = vec![Node { level: levels, low: Edge::FALSE, high: Edge::FALSE }];
        let cache = vec![[Edge::FALSE; 4]; 256];
        Arena { nodes, unique: vec![0; 256], cache, steps: 0, deadline: 0 }
    }

    /// A number above that of every edge.
    pub fn edges(&self) -> usize {
        self.nodes.len() * 2
    }

    /// The first bit that a function reads, or the number of bits for a constant.
    pub fn level(&self, edge: Edge) -> u32 {
        self.nodes[(edge.0 >> 1) as usize].level
    }

    /// What is left of a function once the bit at `level` is zero, and once it is one.
    #[inline]
    pub fn branches(&self, edge: Edge, level: u32) -> [Edge; 2] {
        let node = self.nodes[(edge.0 >> 1) as usize];
        if node.level != level {
            return [edge; 2];
        }
        [node.low.flip(edge.inverted()), node.high.flip(edge.inverted())]
    }

    #[inline]
    pub fn step(&mut self) -> Result<(), Exhausted> {
        if self.steps >= self.deadline || self.nodes.len() >= NODES {
            return Err(Exhausted);
        }
        self.steps += 1;
        Ok(())
    }

    /// The function that is one of two, by the bit at `level`, which is above all that they read.
    pub fn node(&mut self, level: u32, low: Edge, high: Edge) -> Edge {
        if low == high {
            return low;
        }
        let flip = low.inverted();
        let node = Node { level, low: low.flip(flip), high: high.flip(flip) };
        let at = self.probe(node);
        let mut found = self.unique[at];
        if found == 0 {
            found = self.nodes.len() as u32;
            self.unique[at] = found;
            self.nodes.push(node);
            if self.nodes.len() * 2 > self.unique.len() {
                self.grow();
            }
        }
        Edge(found << 1).flip(flip)
    }

    /// The place that holds a node, or else the free one where it belongs.
    #[inline]
    fn probe(&self, node: Node) -> usize {
        let mut at = place(node.level, node.low, node.high, self.unique.len());
        while self.unique[at] != 0 && self.nodes[self.unique[at] as usize] != node {
            at = (at + 1) & (self.unique.len() - 1);
        }
        at
    }

    #[cold]
    fn grow(&mut self) {
        let size = self.unique.len() * 4;
        self.unique = vec![0; size];
        for (position, node) in self.nodes.iter().enumerate().skip(1) {
            let mut at = place(node.level, node.low, node.high, size);
            while self.unique[at] != 0 {
                at = (at + 1) & (size - 1);
            }
            self.unique[at] = position as u32;
        }
        if self.cache.len() < CACHE {
            let size = (size / 2).min(CACHE);
            for entry in std::mem::replace(&mut self.cache, vec![[Edge::FALSE; 4]; size]) {
                self.cache[place(entry[0].0, entry[1], entry[2], size)] = entry;
            }
        }
    }

    pub fn and(&mut self, a: Edge, b: Edge) -> Result<Edge, Exhausted> {
        self.mux(a.min(b), a.max(b), Edge::FALSE)
    }

    pub fn xor(&mut self, a: Edge, b: Edge) -> Result<Edge, Exhausted> {
        self.mux(a.min(b), !a.max(b), a.max(b))
    }

    /// `then` where `test` holds, and `otherwise` elsewhere. It recurses once for each level.
    pub fn mux(&mut self, test: Edge, then: Edge, otherwise: Edge) -> Result<Edge, Exhausted> {
        let (test, then, otherwise) =
            if test.inverted() { (!test, otherwise, then) } else { (test, then, otherwise) };
        if test == Edge::FALSE {
            return Ok(otherwise);
        }
        let knowing = |edge: Edge, known: Edge| {
            if edge.0 ^ test.0 < 2 { known.flip(edge.inverted()) } else { edge }
        };
        let (then, otherwise) = (knowing(then, Edge::TRUE), knowing(otherwise, Edge::FALSE));
        if then == otherwise {
            return Ok(then);
        } else if then.0 | otherwise.0 == 1 {
            return Ok(test.flip(otherwise.inverted()));
        }
        let flip = otherwise.inverted();
        let (then, otherwise) = (then.flip(flip), otherwise.flip(flip));
        let cached = self.cache[place(test.0, then, otherwise, self.cache.len())];
        if cached[..3] == [test, then, otherwise] {
            return Ok(cached[3].flip(flip));
        }
        self.step()?;
        let level = self.level(test).min(self.level(then)).min(self.level(otherwise));
        let a = self.branches(test, level);
        let (b, c) = (self.branches(then, level), self.branches(otherwise, level));
        let (low, high) = (self.mux(a[0], b[0], c[0])?, self.mux(a[1], b[1], c[1])?);
        let result = self.node(level, low, high);
        let at = place(test.0, then, otherwise, self.cache.len());
        self.cache[at] = [test, then, otherwise, result];
        Ok(result.flip(flip))
    }
}
