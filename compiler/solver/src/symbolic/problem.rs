//! A question for the engine, cut loose from every term that it does not need.

use num_bigint::BigUint;
use pws_compiler::ir::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, Node, Term, Terms};

/// Inputs, conditions on them, and what to report of each solution. Problems of the same shape
/// are equal, whichever inputs they came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    /// The inputs first, in the order in which they are best decided.
    pub nodes: Vec<Node>,
    /// How many inputs there are.
    pub inputs: usize,
    /// A solution makes each of these one.
    pub conditions: Vec<Term>,
    pub outputs: Vec<Term>,
}

impl Terms {
    /// Poses a problem. Its inputs are those listed, less any constants, and then any others
    /// that the conditions and outputs read.
    pub fn problem(&self, inputs: &[Term], conditions: &[Term], outputs: &[Term]) -> Problem {
        Problem::cut(&self.nodes, inputs, &self.conjuncts(conditions), outputs)
    }

    /// The same conditions, with each `a && b` taken apart.
    pub fn conjuncts(&self, conditions: &[Term]) -> Vec<Term> {
        let mut pending: Vec<Term> = conditions.iter().rev().copied().collect();
        let (mut seen, mut conjuncts) = (FxHashSet::from_iter([Term::TRUE]), Vec::new());
        while let Some(term) = pending.pop() {
            match self[term].kind {
                _ if !seen.insert(term) => {}
                Kind::Binary(Op::And, a, b) if self[a].high | self[b].high == 1 => {
                    pending.extend([b, a]);
                }
                _ => conjuncts.push(term),
            }
        }
        let contradicts = |&term: &Term| match self[term].kind {
            Kind::Binary(Op::Xor, opposite, Term::TRUE) => seen.contains(&opposite),
            _ => term == Term::FALSE,
        };
        if conjuncts.iter().any(contradicts) { vec![Term::FALSE] } else { conjuncts }
    }

    /// The inputs that some terms read, in order.
    pub fn support(&self, roots: &[Term]) -> Vec<Term> {
        let mut cone = cone(&self.nodes, roots.iter().copied());
        cone.retain(|&term| self[term].kind == Kind::Input);
        cone
    }

    /// For every term, whether it reads one of these inputs.
    pub fn readers(&self, inputs: &[Term]) -> Vec<bool> {
        let mut reads = vec![false; self.len()];
        inputs.iter().for_each(|&input| reads[input.index()] = self[input].kind == Kind::Input);
        for (at, node) in self.nodes.iter().enumerate() {
            reads[at] |= node.kind.operands().any(|operand| reads[operand.index()]);
        }
        reads
    }
}

/// The roots and every term below them, in order.
fn cone(nodes: &[Node], roots: impl Iterator<Item = Term>) -> Vec<Term> {
    let (mut pending, mut seen): (Vec<Term>, _) = (roots.collect(), FxHashSet::default());
    while let Some(term) = pending.pop() {
        if seen.insert(term) {
            pending.extend(nodes[term.index()].kind.operands());
        }
    }
    let mut cone: Vec<Term> = seen.into_iter().collect();
    cone.sort_unstable();
    cone
}

impl std::ops::Index<Term> for Problem {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.nodes[term.index()]
    }
}

impl Problem {
    fn cut(nodes: &[Node], inputs: &[Term], conditions: &[Term], outputs: &[Term]) -> Problem {
        let is_input = |term: &&Term| nodes[term.index()].kind == Kind::Input;
        let cone = cone(nodes, conditions.iter().chain(outputs).copied());
        let (mut renamed, mut kept) = (FxHashMap::<Term, Term>::default(), Vec::new());
        for &term in inputs.iter().chain(&cone).filter(is_input).chain(&cone) {
            if !renamed.contains_key(&term) {
                let node = &nodes[term.index()];
                kept.push(Node { kind: node.kind.map(|operand| renamed[&operand]), ..*node });
                renamed.insert(term, Term(kept.len() as u32 - 1));
            }
        }
        let rename = |terms: &[Term]| terms.iter().map(|term| renamed[term]).collect();
        Problem {
            inputs: kept.partition_point(|node| node.kind == Kind::Input),
            nodes: kept,
            conditions: rename(conditions),
            outputs: rename(outputs),
        }
    }

    /// The roots and every term below them, in order.
    pub fn cone(&self, roots: &[Term]) -> Vec<Term> {
        cone(&self.nodes, roots.iter().copied())
    }

    /// How many low bits of each term the roots read.
    pub fn widths(&self, roots: &[Term]) -> Vec<u32> {
        let mut widths = vec![0; self.nodes.len()];
        roots.iter().for_each(|root| widths[root.index()] = u128::BITS);
        for (at, node) in self.nodes.iter().enumerate().rev() {
            let width = widths[at].min(node.width());
            widths[at] = width;
            let reads = match node.kind {
                _ if width == 0 => continue,
                Kind::Binary(Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor, ..) => {
                    [width; 3]
                }
                Kind::Binary(Op::Shl, ..) => [width, 128, 0],
                Kind::Binary(Op::Shr, _, count) => {
                    [width + self[count].high.min(128) as u32, 128, 0]
                }
                Kind::Select(..) => [1, width, width],
                _ => [128; 3],
            };
            for (operand, read) in node.kind.operands().zip(reads) {
                widths[operand.index()] = widths[operand.index()].max(read);
            }
        }
        widths
    }

    /// The number of ways to choose the inputs, conditions aside.
    pub fn size(&self) -> BigUint {
        self.nodes[..self.inputs]
            .iter()
            .map(|node| BigUint::from(node.high - node.low) + 1u8)
            .product()
    }

    /// Splits into problems that share no input. Each reports its inputs, whose positions in
    /// this problem come with it.
    pub fn factors(&self) -> impl Iterator<Item = (Vec<Term>, Problem)> {
        fn leader(leaders: &mut [usize], mut at: usize) -> usize {
            while leaders[at] != at {
                leaders[at] = leaders[leaders[at]];
                at = leaders[at];
            }
            at
        }
        let mut leaders: Vec<usize> = (0..self.nodes.len()).collect();
        for term in self.cone(&self.conditions) {
            for operand in self[term].kind.operands().filter(|&a| self[a].constant().is_none()) {
                let [a, b] = [term, operand].map(|term| leader(&mut leaders, term.index()));
                leaders[a.max(b)] = a.min(b);
            }
        }
        let mut groups = std::collections::BTreeMap::<usize, [Vec<Term>; 2]>::new();
        let inputs = (0..self.inputs as u32).map(|input| (0, Term(input)));
        for (list, term) in inputs.chain(self.conditions.iter().map(|&condition| (1, condition))) {
            groups.entry(leader(&mut leaders, term.index())).or_default()[list].push(term);
        }
        groups.into_values().map(|[inputs, conditions]| {
            let factor = Problem::cut(&self.nodes, &inputs, &conditions, &inputs);
            (inputs, factor)
        })
    }
}
