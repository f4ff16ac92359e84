//! Gives variables whose lives do not overlap the same storage.

use std::collections::BTreeMap;

use pws_compiler::ir::{Program, Stmt, VarId};

use super::code::Width;
use super::expr::Place;
use super::prepare::as_while;

/// The C variables of one function: each name with its type and, for an array, its length.
pub type Frame = BTreeMap<String, (Width, Option<u32>)>;

/// When a variable is in use, on a clock that ticks before each statement's store and after it.
#[derive(Clone, Copy, Debug)]
pub struct Life {
    /// The first use.
    pub first: u32,
    last: u32,
    /// If the first use writes the whole variable, the block that it is in.
    home: Option<usize>,
}

/// The lives of a program's variables.
#[derive(Default)]
pub struct Lives {
    /// For each variable that the code mentions.
    pub lives: BTreeMap<VarId, Life>,
    /// No check can fail after this time.
    pub last_check: u32,
    now: u32,
    loops: Vec<(u32, u32)>,
    block_ends: Vec<u32>,
}

impl Lives {
    /// Finds them. A value that might pass from one round of a loop to the next lives throughout.
    pub fn new(program: &Program) -> Lives {
        let mut all = Lives::default();
        all.block(program, &program.body);
        for &(start, end) in &all.loops {
            if (start..=end).contains(&all.last_check) {
                all.last_check = end;
            }
        }
        let outputs: Vec<_> = program.outputs.iter().flat_map(|port| &port.vars).collect();
        for (var, life) in &mut all.lives {
            let scoped = life.home.is_some_and(|block| life.last <= all.block_ends[block])
                && !outputs.contains(&var);
            for &(start, end) in &all.loops {
                if start <= life.last && life.first <= end && !(scoped && start < life.first) {
                    (life.first, life.last) = (life.first.min(start), life.last.max(end));
                }
            }
        }
        all
    }

    fn touch(&mut self, var: VarId, home: Option<usize>) {
        let now = self.now;
        self.lives.entry(var).or_insert(Life { first: now, last: now, home }).last = now;
    }

    fn read(&mut self, stmt: &Stmt) {
        self.now += 1;
        stmt.exprs().for_each(|expr| expr.each_load(&mut |var, _| self.touch(var, None)));
    }

    fn block(&mut self, program: &Program, block: &[Stmt]) {
        let id = self.block_ends.len();
        self.block_ends.push(0);
        for stmt in block {
            self.read(stmt);
            self.now += 1;
            match stmt {
                Stmt::Set { var, .. } => {
                    self.touch(*var, (program.var(*var).len == 1).then_some(id))
                }
                Stmt::If { then, otherwise, .. } => {
                    self.block(program, then);
                    self.block(program, otherwise);
                }
                Stmt::For { counter, body, .. } => {
                    let counter = as_while(program, stmt).is_none().then_some(*counter);
                    counter.inspect(|&counter| self.touch(counter, Some(id)));
                    let start = self.now + 1;
                    self.block(program, body);
                    // C reads the count and the counter again after each round.
                    self.read(stmt);
                    counter.inspect(|&counter| self.touch(counter, None));
                    self.loops.push((start, self.now));
                }
                Stmt::Check { .. } => self.last_check = self.now,
                Stmt::Mark(_) => {}
            }
        }
        self.block_ends[id] = self.now;
    }

    /// Finds room for each variable that is in use and has no place yet.
    pub fn allocate(mut self, program: &Program, places: &mut [Option<Place>]) -> Frame {
        for var in program.outputs.iter().flat_map(|port| &port.vars) {
            self.lives.entry(*var).and_modify(|life| life.last = u32::MAX);
        }
        for var in program.inputs.iter().flat_map(|port| &port.vars) {
            self.lives.entry(*var).and_modify(|life| life.first = 0);
        }
        let mut waiting: Vec<_> = self.lives.into_iter().collect();
        waiting.retain(|(var, _)| places[var.0 as usize].is_none());
        waiting.sort_by_key(|(_, life)| life.first);

        // For each type, scalar or not: every slot's length, and until when it is taken.
        let mut pools: BTreeMap<(Width, bool), Vec<(u32, u32)>> = BTreeMap::new();
        let mut frame = Frame::new();
        for (id, life) in waiting {
            let var = program.var(id);
            let (width, array) = (Width::of(var.bits), var.len != 1);
            let pool = pools.entry((width, array)).or_default();
            let free = (0..pool.len()).filter(|&at| pool[at].1 < life.first);
            let best = free.min_by_key(|&at| (var.len.saturating_sub(pool[at].0), pool[at].0));
            let at = best.unwrap_or(pool.len());
            pool.resize(pool.len().max(at + 1), (1, 0));
            pool[at] = (pool[at].0.max(var.len), life.last);
            let stem = ["b", "h", "w"][width as usize];
            let name = format!("{stem}{}{at}", if array { "s" } else { "" });
            let pattern = if array { format!("{name}[@]") } else { name.clone() };
            places[id.0 as usize] = Some(Place { pattern, width });
            frame.insert(name, (width, array.then_some(pool[at].0)));
        }
        frame
    }
}
