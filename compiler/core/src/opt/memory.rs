//! What symbolic execution knows of memory.
//!
//! A store at a constant index is only noted. It becomes a step when something needs the real
//! memory: a run-time index, a loop, a branch or the host. So scalars and the arrays of unrolled
//! code dissolve into the graph, and large arrays stay as they are.

use super::code::Step;
use super::graph::{Graph, Id, Time, ZERO, low_bits};
use crate::ir::{Op, Var};

/// The longest array that is indexed at run time by choosing among its cells.
const CHOSEN_CELLS: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
struct Cell {
    index: u32,
    value: Id,
    /// Whether the real memory is yet to be given the value.
    pending: bool,
}

/// One memory at one point of the code.
#[derive(Clone, Default)]
pub(crate) struct Contents {
    /// In order of index.
    cells: Vec<Cell>,
    /// When the real memory last changed.
    version: Time,
    /// The greatest value in the real memory, or `None` if nothing was ever put there.
    max: Option<u64>,
    /// The branch that has saved what came before.
    branch: u32,
}

impl Contents {
    fn find(&self, index: u32) -> Result<usize, usize> {
        match self.cells.get(index as usize) {
            Some(cell) if cell.index == index => Ok(index as usize),
            None if self.cells.is_empty() => Err(0),
            _ => self.cells.binary_search_by_key(&index, |cell| cell.index),
        }
    }
}

/// What one side of a branch did.
pub(crate) struct Arm {
    pub steps: Vec<Step>,
    /// The memories that it touched, as it left them, in order.
    changed: Vec<(usize, Contents)>,
    end: Time,
}

/// What [`State::leave`] needs to get back out of a branch.
pub(crate) struct Outside(Vec<Step>, Vec<(usize, Contents)>, u32);

/// The graph, the steps of the current block and the contents of every memory.
pub(crate) struct State {
    pub graph: Graph,
    pub steps: Vec<Step>,
    pub memories: Vec<Var>,
    contents: Vec<Contents>,
    /// What the current branch found in the memories that it has touched.
    saved: Vec<(usize, Contents)>,
    branch: u32,
    now: Time,
}

impl State {
    pub fn new(graph: Graph) -> State {
        let (steps, memories, contents, saved) = Default::default();
        State { graph, steps, memories, contents, saved, branch: 0, now: 0 }
    }

    pub fn tick(&mut self) -> Time {
        self.now += 1;
        self.now
    }

    pub fn declare(&mut self, var: Var) -> usize {
        self.memories.push(var);
        self.contents.push(Contents::default());
        self.memories.len() - 1
    }

    /// Notes that the host fills a memory with numbers up to `max`.
    pub fn fill(&mut self, memory: usize, max: u64) {
        self.contents[memory].max = Some(max.min(low_bits(self.memories[memory].bits)));
    }

    fn touch(&mut self, memory: usize) -> &mut Contents {
        let contents = &mut self.contents[memory];
        if contents.branch != self.branch {
            self.saved.push((memory, contents.clone()));
            contents.branch = self.branch;
        }
        contents
    }

    /// Notes that the real memory has changed.
    fn advance(&mut self, memory: usize) {
        let (version, max) = (self.tick(), low_bits(self.memories[memory].bits));
        let contents = self.touch(memory);
        (contents.version, contents.max) = (version, Some(max));
    }

    /// Forgets the cells of a memory, whose real contents may have changed.
    pub fn clobber(&mut self, memory: usize) {
        self.advance(memory);
        self.contents[memory].cells.clear();
    }

    /// Makes the real memory hold what was noted.
    pub fn flush(&mut self, memory: usize) {
        if self.contents[memory].cells.iter().any(|cell| cell.pending) {
            let time = self.tick();
            let mut cells = std::mem::take(&mut self.touch(memory).cells);
            for cell in &mut cells {
                self.steps.extend(store(&mut self.graph, memory, *cell, time));
                cell.pending = false;
            }
            self.contents[memory].cells = cells;
            self.advance(memory);
        }
    }

    /// Gives a scalar a value that is never stored, or takes it away.
    pub fn lend(&mut self, memory: usize, value: Option<Id>) {
        let cells = &mut self.touch(memory).cells;
        cells.clear();
        cells.extend(value.map(|value| Cell { index: 0, value, pending: false }));
    }

    /// A cell, whose index is in range.
    pub fn load(&mut self, memory: usize, index: Id) -> Id {
        let contents = &self.contents[memory];
        if let Some(at) = self.graph.constant(index) {
            return value_at(&mut self.graph, memory, contents, at as u32).unwrap_or(ZERO);
        }
        let len = self.memories[memory].len;
        if contents.cells.len() == len as usize {
            let numbers = contents.cells.iter().map(|cell| self.graph.constant(cell.value));
            if let Some(entries) = numbers.collect() {
                return self.graph.tabulated(entries, index);
            }
            if len <= CHOSEN_CELLS && self.graph.for_speed() {
                return contents.cells[1..].iter().fold(contents.cells[0].value, |rest, cell| {
                    let here = self.graph.with(Op::Eq, index, cell.index.into());
                    self.graph.select(here, cell.value, rest)
                });
            }
        }
        self.flush(memory);
        let Contents { version, max, .. } = self.contents[memory];
        self.graph.read(memory, version, index, max.unwrap_or(0))
    }

    /// Stores a value that fits at an index that is in range.
    pub fn store(&mut self, memory: usize, index: Id, value: Id) {
        if let Some(index) = self.graph.constant(index) {
            let cell = Cell { index: index as u32, value, pending: true };
            let contents = self.touch(memory);
            match contents.find(cell.index) {
                Ok(at) if contents.cells[at].value == value => {}
                Ok(at) => contents.cells[at] = cell,
                Err(at) => contents.cells.insert(at, cell),
            }
        } else {
            self.flush(memory);
            let time = self.tick();
            self.steps.push(Step::Store { memory, index, value, time });
            self.clobber(memory);
        }
    }

    /// Starts one side of a branch.
    pub fn enter(&mut self) -> Outside {
        let branch = self.tick();
        let outer = std::mem::replace(&mut self.branch, branch);
        Outside(std::mem::take(&mut self.steps), std::mem::take(&mut self.saved), outer)
    }

    /// Ends one side of a branch, and puts memory back as it was before.
    pub fn leave(&mut self, Outside(steps, saved, branch): Outside) -> Arm {
        let mut changed = std::mem::replace(&mut self.saved, saved);
        for (memory, contents) in &mut changed {
            std::mem::swap(contents, &mut self.contents[*memory]);
        }
        changed.sort_unstable_by_key(|(memory, _)| *memory);
        self.branch = branch;
        Arm { steps: std::mem::replace(&mut self.steps, steps), changed, end: self.tick() }
    }

    /// Joins memory after a branch. With `choose`, for which neither side may have stored
    /// anything, cells that differ become selections; otherwise each side stores its own.
    pub fn join(&mut self, condition: Id, arms: &mut [Arm; 2], choose: bool) {
        loop {
            let last = |arm: &Arm| arm.changed.last().map(|changed| changed.0);
            let Some(memory) = last(&arms[0]).max(last(&arms[1])) else { return };
            let mut side = |at: usize| match arms[at].changed.pop_if(|changed| changed.0 == memory)
            {
                Some((_, contents)) => contents,
                None => self.contents[memory].clone(),
            };
            let sides = [side(0), side(1)];
            let before = self.contents[memory].version;
            let mut stored = sides[0].version != before || sides[1].version != before;
            let (mut cells, mut bounds) = (Vec::new(), Vec::new());
            let (mut left, mut right) = (sides[0].cells.as_slice(), sides[1].cells.as_slice());
            loop {
                let (index, found);
                (index, found, left, right) = match (left, right) {
                    ([a, p @ ..], [b, q @ ..]) if a.index == b.index => {
                        (a.index, [Some(*a), Some(*b)], p, q)
                    }
                    ([a, p @ ..], [b, ..]) if a.index < b.index => {
                        (a.index, [Some(*a), None], p, right)
                    }
                    (_, [b, q @ ..]) => (b.index, [None, Some(*b)], left, q),
                    ([a, p @ ..], []) => (a.index, [Some(*a), None], p, right),
                    ([], []) => break,
                };
                match found {
                    [Some(a), Some(b)] if a.value == b.value => {
                        cells.push(Cell { pending: a.pending || b.pending, ..a });
                    }
                    [Some(a), None] | [None, Some(a)]
                        if choose && self.contents[memory].max.is_none() =>
                    {
                        cells.push(Cell { pending: true, ..a });
                    }
                    _ if choose => {
                        let [a, b] = [0, 1]
                            .map(|side| value_at(&mut self.graph, memory, &sides[side], index));
                        let (a, b) = (a.or(b).unwrap_or(ZERO), b.or(a).unwrap_or(ZERO));
                        let value = self.graph.select(condition, a, b);
                        cells.push(Cell { index, value, pending: true });
                    }
                    _ => {
                        for (arm, cell) in arms.iter_mut().zip(found) {
                            let step =
                                cell.and_then(|c| store(&mut self.graph, memory, c, arm.end));
                            stored |= step.is_some();
                            arm.steps.extend(step);
                        }
                        if let [Some(a), Some(b)] = found {
                            bounds.push((
                                index,
                                self.graph[a.value].max.max(self.graph[b.value].max),
                            ));
                        }
                    }
                }
            }
            self.touch(memory).cells = cells;
            if stored {
                self.advance(memory);
                for (index, max) in bounds {
                    let index = self.graph.number(index.into());
                    let value = self.load(memory, index);
                    self.graph.bound(value, 0, max);
                }
            }
        }
    }

    /// Starts a loop of at most `limit` rounds, and gives its counter. It may change only the
    /// `written` memories; any other that it indexes at run time must have been flushed.
    pub fn open_loop(&mut self, written: &[usize], limit: u32) -> (Id, Loop) {
        written.iter().for_each(|&memory| self.flush(memory));
        let start = self.tick();
        written.iter().for_each(|&memory| self.clobber(memory));
        let outer = std::mem::take(&mut self.steps);
        (self.graph.counter(start, limit), Loop { start, limit, outer })
    }

    /// Ends the loop, which runs `count` times.
    pub fn close_loop(&mut self, written: &[usize], count: Id, open: Loop) {
        written.iter().for_each(|&memory| self.flush(memory));
        let body = std::mem::replace(&mut self.steps, open.outer);
        self.steps.push(Step::For { start: open.start, count, limit: open.limit, body });
        written.iter().for_each(|&memory| self.clobber(memory));
    }
}

/// A loop whose body is being written.
pub(crate) struct Loop {
    start: Time,
    limit: u32,
    outer: Vec<Step>,
}

/// The value of a cell, or `None` if it was never written.
fn value_at(graph: &mut Graph, memory: usize, contents: &Contents, index: u32) -> Option<Id> {
    if let Ok(at) = contents.find(index) {
        return Some(contents.cells[at].value);
    }
    let index = graph.number(index.into());
    Some(graph.read(memory, contents.version, index, contents.max?))
}

fn store(graph: &mut Graph, memory: usize, cell: Cell, time: Time) -> Option<Step> {
    let Cell { index, value, pending } = cell;
    pending.then(|| Step::Store { memory, index: graph.number(index.into()), value, time })
}
