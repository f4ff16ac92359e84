//! Decides where each value is computed: as late as its uses allow, outside every loop that it
//! does not depend on, and before any store that would change what it reads.

use crate::opt::code::{Code, Step};
use crate::opt::graph::{Id, Node, Time};

/// Expressions are cut at this depth, so that no back end recurses far.
const DEEPEST: u32 = 16;

/// A position in the order of the code. Each step has one, and a check has a second for its detail.
pub(super) type Point = usize;

#[derive(Clone, Copy)]
struct Position {
    /// The step that holds this one's block.
    parent: Point,
    /// The first point of the block, which identifies it.
    block: Point,
    depth: u32,
    /// For a loop, when it starts and the point after it.
    repeats: Option<(Time, Point)>,
}

/// How a value is used.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub count: u32,
    /// Whether it is kept in a variable, and not written out where it is used.
    pub kept: bool,
    /// The point before which it is still needed, if a loop uses it again and again.
    pub held_until: Point,
    first: Point,
    last: Point,
    depth: u32,
}

/// Where everything goes.
pub(super) struct Schedule {
    pub usage: Vec<Usage>,
    /// The kept values that are computed just before each point, users first.
    pub before: Vec<Vec<Id>>,
    positions: Vec<Position>,
    /// The time, point and index of each store, by memory.
    stores: Vec<Vec<(Time, Point, Id)>>,
}

impl Schedule {
    pub fn new(code: &Code, live: &[Id]) -> Schedule {
        let mut schedule = Schedule {
            usage: vec![Usage::default(); code.graph.len()],
            before: Vec::new(),
            positions: Vec::new(),
            stores: vec![Vec::new(); code.memories.len()],
        };
        schedule.number(&code.steps, 0, 0);
        schedule.before.resize(schedule.positions.len(), Vec::new());
        for &id in live.iter().rev() {
            schedule.place(code, id);
        }
        schedule
    }

    fn number(&mut self, steps: &[Step], parent: Point, depth: u32) {
        let block = self.positions.len();
        for step in steps {
            let point = self.positions.len();
            self.positions.push(Position { parent, block, depth, repeats: None });
            match *step {
                Step::Store { memory, index, value, time } => {
                    self.stores[memory].push((time, point, index));
                    self.note_use(index, point, 0);
                    self.note_use(value, point, 0);
                }
                Step::Check { condition, detail, .. } => {
                    let (block, depth) = (point + 1, depth + 1);
                    self.positions.push(Position { parent: point, block, depth, repeats: None });
                    self.note_use(condition, point, 0);
                    self.note_use(detail, block, 0);
                }
                Step::If { condition, ref then, ref otherwise } => {
                    self.note_use(condition, point, 0);
                    self.number(then, point, depth + 1);
                    self.number(otherwise, point, depth + 1);
                }
                Step::For { start, count, ref body, .. } => {
                    self.note_use(count, point, 0);
                    self.number(body, point, depth + 1);
                    self.positions[point].repeats = Some((start, self.positions.len()));
                }
            }
        }
    }

    /// The latest point that comes before both on every path.
    fn common(&self, mut a: Point, mut b: Point) -> Point {
        loop {
            let (x, y) = (&self.positions[a], &self.positions[b]);
            if x.block == y.block {
                return if a < b { a } else { b };
            }
            if x.depth >= y.depth { a = x.parent } else { b = y.parent }
        }
    }

    fn note_use(&mut self, id: Id, point: Point, depth: u32) {
        if id == 0 {
            return;
        }
        let Usage { count, first, .. } = self.usage[id];
        let first = if count == 0 { point } else { self.common(first, point) };
        let usage = &mut self.usage[id];
        (usage.count, usage.first, usage.depth) = (count + 1, first, depth);
        if point > usage.last {
            usage.last = point;
        }
    }

    /// The outermost loop around a point that starts after `born`, and the point after it.
    fn invariant_in(&self, mut point: Point, born: Time) -> Option<(Point, Point)> {
        let mut found = None;
        while self.positions[point].depth > 0 {
            point = self.positions[point].parent;
            match self.positions[point].repeats {
                Some((start, end)) if start > born => found = Some((point, end)),
                Some(_) => break,
                None => {}
            }
        }
        found
    }

    fn place(&mut self, code: &Code, id: Id) {
        let graph = &code.graph;
        let (node, born) = (graph[id].node, graph[id].born);
        let Usage { count, first, last, depth, .. } = self.usage[id];
        let mut point = self.invariant_in(first, born).map_or(first, |(point, _)| point);
        let held_until = self.invariant_in(last, born).map_or(0, |(_, end)| end);
        let mut kept = count > 1 || point != first || depth > DEEPEST;
        match node {
            Node::Counter(_) => return,
            Node::Read { memory, index, .. } => {
                let fixed = graph.constant(index).is_some();
                let stores = &self.stores[memory];
                let later = &stores[stores.partition_point(|&(time, ..)| time <= born)..];
                let overwritten = later
                    .iter()
                    .take_while(|&&(_, store, _)| store < last.max(held_until))
                    .find(|&&(.., at)| at == index || !fixed || graph.constant(at).is_none());
                if let Some(&(_, store, _)) = overwritten {
                    point = self.common(point, store);
                    kept = true;
                } else if fixed {
                    return;
                }
            }
            _ => {}
        }
        (self.usage[id].kept, self.usage[id].held_until) = (kept, held_until);
        if kept {
            self.before[point].push(id);
        }
        let ([a, b, c], depth) = (node.operands(), if kept { 0 } else { depth + 1 });
        self.note_use(a, point, depth);
        self.note_use(b, point, depth);
        self.note_use(c, point, depth);
    }
}
