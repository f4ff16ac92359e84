//! A finished decision diagram: a set of rows, each a value for every input, that can be
//! counted, walked in order and sampled evenly.

use std::ops::{Add, Shl};

use num_bigint::BigUint;

use super::bdd::{Arena, Edge};
use super::blast::InputBit;
use super::linear::Completion;
use crate::Exhausted;

/// The most bits that exact counting may hold at once.
const COUNTING: usize = 1 << 31;

#[derive(Clone, Copy, Debug)]
struct Node {
    level: u32,
    next: [u32; 2],
    /// The base-two logarithm of the share of all values of the remaining bits that succeed.
    density: f64,
}

/// Disjoint sets of rows that share nodes. Nodes 0 and 1 are failure and success, and every node
/// comes after those that it leads to.
#[derive(Debug)]
pub struct Diagram {
    nodes: Vec<Node>,
    /// Each set's first node, and its share of all rows together with the sets before it.
    roots: Vec<(u32, f64)>,
    /// The bit that each level decides.
    bits: Vec<InputBit>,
    /// What is still to be done to each row that is walked or drawn.
    pub completion: Completion,
    /// The base-two logarithm of the number of rows.
    pub size: f64,
}

/// The rows that agree with `row` on the bits above `level`.
#[derive(Clone, Debug)]
pub struct Slice {
    node: u32,
    level: u32,
    row: Vec<u128>,
}

/// The logarithm of the sum of two numbers, from theirs.
fn log_sum(a: f64, b: f64) -> f64 {
    match (a.min(b), a.max(b)) {
        (f64::NEG_INFINITY, high) => high,
        (low, high) if low == high => high + 1.0,
        (low, high) => high + (1.0 + (low - high).exp2()).log2(),
    }
}

impl InputBit {
    #[inline]
    fn set(self, row: &mut [u128], value: bool) {
        let bit = 1 << self.place;
        row[self.input] = if value { row[self.input] | bit } else { row[self.input] & !bit };
    }
}

impl Diagram {
    /// Copies disjoint functions out of an arena. It recurses once for each level.
    pub fn new(
        arena: &Arena,
        roots: &[Edge],
        bits: Vec<InputBit>,
        completion: Completion,
    ) -> Diagram {
        fn copy(arena: &Arena, edge: Edge, copies: &mut [u32], nodes: &mut Vec<Node>) -> u32 {
            if edge > Edge::TRUE && copies[edge.0 as usize] == 0 {
                let level = arena.level(edge);
                let [low, high] = arena.branches(edge, level);
                let next = [copy(arena, low, copies, nodes), copy(arena, high, copies, nodes)];
                let [low, high] = next.map(|next| nodes[next as usize].density);
                copies[edge.0 as usize] = nodes.len() as u32;
                nodes.push(Node { level, next, density: log_sum(low, high) - 1.0 });
            }
            copies[edge.0 as usize]
        }
        let level = bits.len() as u32;
        let end = |(at, density)| Node { level, next: [at; 2], density };
        let mut nodes = Vec::from([(0, f64::NEG_INFINITY), (1, 0.0)].map(end));
        let mut copies = vec![0; arena.edges()];
        copies[1] = 1;
        let mut total = f64::NEG_INFINITY;
        let root = |&root: &Edge| {
            let root = copy(arena, root, &mut copies, &mut nodes);
            total = log_sum(total, nodes[root as usize].density);
            (root, total)
        };
        let mut roots: Vec<_> = roots.iter().map(root).collect();
        roots.iter_mut().for_each(|root| root.1 = (root.1 - total).exp2());
        Diagram { nodes, roots, size: total + f64::from(level), bits, completion }
    }

    /// The exact number of rows.
    pub fn count(&self) -> Result<BigUint, Exhausted> {
        if self.size < 127.0 {
            Ok(self.count_in::<u128>().into())
        } else if self.nodes.len() * self.bits.len() <= COUNTING {
            Ok(self.count_in())
        } else {
            Err(Exhausted)
        }
    }

    fn count_in<N: From<u8> + Add<Output = N>>(&self) -> N
    where
        for<'a> &'a N: Shl<u32, Output = N>,
    {
        let mut counts = vec![N::from(0), N::from(1)];
        let from = |counts: &[N], node: u32, level: u32| match node {
            0 => N::from(0),
            _ => &counts[node as usize] << (self.nodes[node as usize].level - level),
        };
        for &Node { level, next: [low, high], .. } in &self.nodes[2..] {
            counts.push(from(&counts, low, level + 1) + from(&counts, high, level + 1));
        }
        self.roots.iter().fold(N::from(0), |sum, root| sum + from(&counts, root.0, 0))
    }

    /// The first node of each set.
    pub fn roots(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.roots.iter().map(|root| root.0)
    }

    /// Where a node leads by each value of the bit at `level`. Zero is failure.
    #[inline]
    pub fn next(&self, node: u32, level: u32) -> [u32; 2] {
        let found = &self.nodes[node as usize];
        if found.level == level { found.next } else { [node; 2] }
    }

    /// All rows in order, cut into slices of at most `2^size` rows of `inputs` values.
    pub fn slices(&self, inputs: usize, size: f64) -> impl Iterator<Item = Slice> {
        let whole = |node| Slice { node, level: 0, row: vec![0; inputs] };
        let mut pending: Vec<Slice> = self.roots().rev().map(whole).collect();
        std::iter::from_fn(move || {
            let mut slice = pending.pop()?;
            let left = |slice: &Slice| f64::from(self.bits.len() as u32 - slice.level);
            while self.nodes[slice.node as usize].density + left(&slice) > size {
                let (bit, next) =
                    (self.bits[slice.level as usize], self.next(slice.node, slice.level));
                slice.level += 1;
                bit.set(&mut slice.row, true);
                slice.node = next[1];
                if next[0] != 0 {
                    pending.extend((next[1] != 0).then(|| slice.clone()));
                    bit.set(&mut slice.row, false);
                    slice.node = next[0];
                }
            }
            Some(slice)
        })
    }

    /// Visits the rows of a slice in order.
    pub fn walk(&self, slice: Slice, mut visit: impl FnMut(&[u128])) {
        let Slice { mut node, mut level, mut row } = slice;
        let mut forks = Vec::new();
        loop {
            while let Some(bit) = self.bits.get(level as usize) {
                let [low, high] = self.next(node, level);
                if low != 0 && high != 0 {
                    forks.push((high, level));
                }
                bit.set(&mut row, low == 0);
                (node, level) = (if low == 0 { high } else { low }, level + 1);
            }
            visit(&row);
            let Some((high, fork)) = forks.pop() else { return };
            self.bits[fork as usize].set(&mut row, true);
            (node, level) = (high, fork + 1);
        }
    }

    /// Draws a row of a diagram that has some, each as likely as any other.
    pub fn sample(&self, random: &mut fastrand::Rng, row: &mut [u128]) {
        let draw = random.f64();
        let at = self.roots.partition_point(|root| root.1 <= draw).min(self.roots.len() - 1);
        let mut node = &self.nodes[self.roots[at].0 as usize];
        for (level, bit) in (0..).zip(&self.bits) {
            if node.level != level {
                bit.set(row, random.bool());
                continue;
            }
            let [low, high] = node.next.map(|next| &self.nodes[next as usize]);
            let value = match node.next {
                [0, _] => true,
                [_, 0] => false,
                _ if low.density == high.density => random.bool(),
                _ => random.f64() < (high.density - node.density - 1.0).exp2(),
            };
            bit.set(row, value);
            node = if value { high } else { low };
        }
    }
}
