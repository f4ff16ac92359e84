//! Symbolic execution: from a program to steps and a graph of words.
//!
//! It unrolls small loops, turns small branches into selections, drops checks that earlier ones
//! imply, and writes out the guards that make indexing total.

use std::collections::{BTreeMap, HashMap};

use super::code::{Code, Step};
use super::graph::{Graph, Id, Node as Made, ONE, ZERO, low_bits};
use super::known::Known;
use super::memory::{Arm, State};
use crate::codec::{Goal, Target};
use crate::ir::{
    Expr, Node, Op, Port, Program, Role, Stmt, Table, Var, VarId, bit_length, mask, walk,
};
use crate::lower::{Wide, divide};

/// How far code may grow.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// The most rounds of a loop that is unrolled.
    pub rounds: u32,
    /// The most operations that unrolling one loop may make.
    pub unrolled: usize,
    /// The most operations in the two sides of a branch that becomes selections.
    pub converted: usize,
}

impl Limits {
    /// The limits for a program and a goal.
    pub fn new(program: &Program, goal: Goal) -> Limits {
        let long = |port: &Port| match port.role {
            Role::Text => false,
            _ => program.var(port.vars[0]).len > LONGEST_UNROLLED_PORT,
        };
        let looped = program.inputs.iter().chain(&program.outputs).any(long);
        match goal {
            Goal::Speed => {
                Limits { rounds: if looped { 16 } else { 256 }, unrolled: 4000, converted: 24 }
            }
            Goal::Size | Goal::None => Limits { rounds: 1, unrolled: 0, converted: 0 },
        }
    }
}

/// A program with a longer input or output does better with loops, which back ends can vectorise.
const LONGEST_UNROLLED_PORT: u32 = 128;

/// The most rounds that are all run, whatever the count, when each indexes an array at run time.
const MOST_SPECULATED: u32 = 8;

/// Once unrolling has made this many operations, the remaining loops stay loops.
const UNROLLED_IN_ALL: usize = 24_000;

struct Executor<'a> {
    program: &'a Program,
    limits: Limits,
    state: State,
    known: Known,
    /// The first memory of each variable, and the end of the last.
    first: Vec<usize>,
    /// The graph's table for a word of a stretch of one of the program's.
    tables: HashMap<(Table, usize, u64, u64), usize>,
    unrolled: usize,
}

/// Runs a program symbolically.
pub(crate) fn execute(program: &Program, target: Target, limits: Limits) -> Code {
    let mut state = State::new(Graph::new(target));
    let mut first = vec![0];
    for var in &program.vars {
        for at in 0..state.graph.words_for(var.bits) as u32 {
            let bits = (var.bits - at * target.word).min(target.word);
            state.declare(Var { name: var.name.clone(), bits, len: var.len });
        }
        first.push(state.memories.len());
    }
    let (known, tables) = Default::default();
    let mut executor = Executor { program, limits, state, known, first, tables, unrolled: 0 };
    for port in &program.inputs {
        for (at, memory) in executor.memories(port.vars[0]).enumerate() {
            let max = port.max >> (at as u32 * target.word);
            executor.state.fill(memory, max.try_into().unwrap_or(u64::MAX));
        }
    }
    executor.block(&program.body);
    let [inputs, outputs] = [&program.inputs, &program.outputs].map(|ports| {
        let words = |port: &Port| executor.memories(port.vars[0]).map(|at| VarId(at as u32));
        ports.iter().map(|port| Port { vars: words(port).collect(), ..*port }).collect::<Vec<_>>()
    });
    for var in outputs.iter().flat_map(|port| &port.vars) {
        executor.state.flush(var.0 as usize);
    }
    let State { graph, steps, memories, .. } = executor.state;
    Code { graph, steps, memories, inputs, outputs }
}

fn expr_weight(expr: &Expr) -> usize {
    match expr.node() {
        Node::Const(_) => 0,
        Node::Load(_, a) => expr_weight(a),
        Node::Lookup(_, a) | Node::Unary(_, a) => 1 + expr_weight(a),
        Node::Binary(_, a, b) => 1 + expr_weight(a) + expr_weight(b),
        Node::Select(a, b, c) => 1 + expr_weight(a) + expr_weight(b) + expr_weight(c),
    }
}

/// About how many operations a block is when all its loops are unrolled.
fn weight(block: &[Stmt]) -> usize {
    block.iter().fold(0, |total: usize, stmt| {
        total.saturating_add(match stmt {
            Stmt::Set { index, value, .. } => 1 + expr_weight(index) + expr_weight(value),
            Stmt::If { condition, then, otherwise } => weight(then)
                .saturating_add(weight(otherwise))
                .saturating_add(expr_weight(condition)),
            Stmt::For { limit, body, .. } => weight(body).saturating_mul(*limit as usize),
            Stmt::Check { condition, .. } => 1 + expr_weight(condition),
            Stmt::Mark(_) => 0,
        })
    })
}

/// The small scalars to which each round adds a constant, and which it does not otherwise change.
fn steps(program: &Program, body: &[Stmt]) -> BTreeMap<VarId, u64> {
    let (mut steps, mut others) = (BTreeMap::new(), Vec::new());
    for stmt in body {
        if let Stmt::Set { var, index, value } = stmt
            && let Node::Binary(Op::Add, old, step) = value.node()
            && let (Some(0), Some(step @ ..0x1_0000)) = (index.constant(), step.constant())
            && matches!(old.node(), Node::Load(same, at) if same == var && at == index)
            && matches!(program.var(*var), Var { bits: ..=32, len: 1, .. })
        {
            *steps.entry(*var).or_default() += step as u64;
        } else {
            walk(std::slice::from_ref(stmt), &mut |stmt| {
                others.extend(if let Stmt::Set { var, .. } = stmt { Some(*var) } else { None });
            });
        }
    }
    steps.retain(|var, _| !others.contains(var));
    steps
}

impl Executor<'_> {
    fn memories(&self, var: VarId) -> std::ops::Range<usize> {
        self.first[var.0 as usize]..self.first[var.0 as usize + 1]
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Set { var, index, value } => self.set(*var, index, value),
                Stmt::If { condition, then, otherwise } => {
                    let condition = self.condition(condition);
                    self.branch(condition, &mut |this| this.block(then), otherwise);
                }
                Stmt::For { counter, count, limit, body } => {
                    self.repeat(*counter, count, *limit, body);
                }
                Stmt::Check { condition, site, detail } => {
                    let condition = self.condition(condition);
                    if condition != ONE {
                        let detail = self.value(detail, 1).words[0];
                        let detail = self.state.graph.with(Op::And, detail, low_bits(32));
                        self.state.steps.push(Step::Check { condition, site: *site, detail });
                        self.known.assume(&self.state.graph, condition, true);
                    }
                }
                Stmt::Mark(_) => {}
            }
        }
    }

    fn condition(&mut self, expr: &Expr) -> Id {
        let id = self.value(expr, 1).words[0];
        let id = self.state.graph.with(Op::And, id, 1);
        self.known.decide(&self.state.graph, id)
    }

    fn set(&mut self, var: VarId, index: &Expr, value: &Expr) {
        let memories = self.memories(var);
        let (index, inside) = self.index(index, self.program.var(var).len);
        let value = self.value(value, memories.end - memories.start);
        let mut store = |this: &mut Self| {
            let (state, mut memory) = (&mut this.state, memories.start);
            while memory < memories.end {
                let mask = low_bits(state.memories[memory].bits);
                let word = state.graph.with(Op::And, value.words[memory - memories.start], mask);
                state.store(memory, index, word);
                memory += 1;
            }
        };
        let inside = self.known.decide(&self.state.graph, inside);
        self.branch(inside, &mut store, &[]);
    }

    /// The low word of an index, and whether the whole is below `len`.
    fn index(&mut self, index: &Expr, len: u32) -> (Id, Id) {
        if let Node::Const(0) = index.node() {
            return (ZERO, (len > 0) as Id);
        }
        let index = self.whole(index);
        let inside = self.state.graph.wide_below(&index, len.into());
        (if len == 1 { ZERO } else { index.words[0] }, inside)
    }

    fn branch(&mut self, condition: Id, then: &mut dyn FnMut(&mut Self), otherwise: &[Stmt]) {
        match condition {
            ONE => return then(self),
            ZERO => return self.block(otherwise),
            _ => {}
        }
        let before = self.state.graph.len();
        let mut arms = [true, false].map(|holds| {
            let (outside, mark) = (self.state.enter(), self.known.mark());
            self.known.assume(&self.state.graph, condition, holds);
            if holds {
                then(self)
            } else {
                self.block(otherwise)
            }
            self.known.forget(mark);
            self.state.leave(outside)
        });
        let convert = self.is_slight(before, &arms);
        self.state.join(condition, &mut arms, convert);
        let [then, otherwise] = arms.map(|arm| arm.steps);
        if !convert {
            return self.state.steps.push(Step::If { condition, then, otherwise });
        }
        let opposite = self.state.graph.not(condition);
        for (steps, excused) in [(then, opposite), (otherwise, condition)] {
            for mut step in steps {
                if let Step::Check { condition, .. } = &mut step {
                    *condition = self.state.graph.binary(Op::Or, excused, *condition);
                }
                self.state.steps.push(step);
            }
        }
    }

    fn repeat(&mut self, counter: VarId, count: &Expr, limit: u32, body: &[Stmt]) {
        let count = self.whole(count);
        let graph = &mut self.state.graph;
        let count = match count.single() {
            Some(count) => count,
            None => {
                let (fits, most) =
                    (graph.wide_below(&count, limit.into()), graph.number(limit.into()));
                graph.select(fits, count.words[0], most)
            }
        };
        let most = self.known.range(graph, count).1;
        let limit = most.min(limit.into()) as u32;
        let count = if most <= limit.into() { count } else { graph.at_most(count, limit.into()) };
        let fixed = graph.constant(count).is_some();
        let counter = self.first[counter.0 as usize];
        let size = weight(body).saturating_mul(limit as usize);
        let small = limit <= if fixed { self.limits.rounds } else { self.limits.rounds / 8 }
            && size <= self.limits.unrolled
            && self.unrolled + size <= UNROLLED_IN_ALL;
        if limit <= 1 || (small && (fixed || self.converts(counter, limit, body))) {
            let outer = self.unrolled;
            self.unroll(counter, count, limit, body);
            if limit > 1 {
                self.unrolled = outer + size;
            }
        } else {
            self.keep_loop(counter, count, limit, body);
        }
        self.state.lend(counter, None);
    }

    /// Whether a loop's first round needs no branch around it. It is run, and then thrown away.
    fn converts(&mut self, counter: usize, limit: u32, body: &[Stmt]) -> bool {
        let (outside, mark) = (self.state.enter(), self.known.mark());
        let (before, unrolled) = (self.state.graph.len(), self.unrolled);
        self.state.lend(counter, Some(ZERO));
        self.block(body);
        self.known.forget(mark);
        self.unrolled = unrolled;
        let arm = self.state.leave(outside);
        let graph = &self.state.graph;
        let indexes = |id: Id| matches!(graph[id].node, Made::Read { index, .. } if graph.constant(index).is_none());
        self.is_slight(before, &[arm])
            && (limit <= MOST_SPECULATED || !(before..graph.len()).any(indexes))
    }

    /// Whether some arms, whose nodes start at `before`, are cheap and do nothing but check.
    fn is_slight(&self, before: Id, arms: &[Arm]) -> bool {
        let graph = &self.state.graph;
        let works = |&id: &Id| !matches!(graph[id].node, Made::Const(_) | Made::Read { .. });
        self.limits.converted > 0
            && (before..graph.len()).filter(works).nth(self.limits.converted).is_none()
            && arms.iter().flat_map(|arm| &arm.steps).all(|step| matches!(step, Step::Check { .. }))
    }

    /// Writes each round out. A variable that only counts up is given its value for the round
    /// whether the round runs or not, so that positions which start constant stay so.
    fn unroll(&mut self, counter: usize, count: Id, limit: u32, body: &[Stmt]) {
        let mut stepping = Vec::new();
        if self.state.graph.constant(count).is_none() {
            for (var, step) in steps(self.program, body) {
                let memory = self.first[var.0 as usize];
                stepping.push((memory, self.state.load(memory, ZERO), step));
            }
        }
        let advance = |state: &mut State, rounds: Id| {
            for &(memory, first, step) in &stepping {
                let graph = &mut state.graph;
                let gone = graph.with(Op::Mul, rounds, step);
                let value = graph.binary(Op::Add, first, gone);
                let value = graph.with(Op::And, value, low_bits(state.memories[memory].bits));
                state.store(memory, ZERO, value);
            }
        };
        for round in 0..limit {
            let graph = &mut self.state.graph;
            let round = graph.number(round.into());
            let runs = graph.binary(Op::Lt, round, count);
            advance(&mut self.state, round);
            self.state.lend(counter, Some(round));
            let runs = self.known.decide(&self.state.graph, runs);
            self.branch(runs, &mut |this| this.block(body), &[]);
        }
        advance(&mut self.state, count);
    }

    fn keep_loop(&mut self, counter: usize, count: Id, limit: u32, body: &[Stmt]) {
        let (mut written, mut indexed) = (Vec::new(), Vec::new());
        walk(body, &mut |stmt| {
            if let Stmt::Set { var, .. } = stmt {
                written.extend(self.memories(*var));
            }
            for expr in stmt.exprs() {
                expr.each_load(&mut |var, index| {
                    if index.constant().is_none() {
                        indexed.extend(self.memories(var));
                    }
                });
            }
        });
        written.sort_unstable();
        written.dedup();
        indexed.into_iter().for_each(|memory| self.state.flush(memory));
        let mark = self.known.mark();
        let (round, open) = self.state.open_loop(&written, limit);
        self.state.lend(counter, Some(round));
        self.block(body);
        self.state.close_loop(&written, count, open);
        self.known.forget(mark);
    }

    fn whole(&mut self, expr: &Expr) -> Wide {
        self.value(expr, self.state.graph.all_words())
    }

    /// The value of an expression, of which only the low `wanted` words need be right.
    fn value(&mut self, expr: &Expr, wanted: usize) -> Wide {
        match expr.node() {
            Node::Const(number) => self.state.graph.wide_number(*number),
            Node::Load(var, index) => self.load(*var, index),
            Node::Lookup(table, index) => self.lookup(table, index),
            Node::Unary(op, a) => {
                let a = self.whole(a);
                self.state.graph.wide_unary(*op, &a)
            }
            Node::Binary(op, a, b) => self.binary(*op, a, b, wanted),
            Node::Select(condition, a, b) => match self.condition(condition) {
                ONE => self.value(a, wanted),
                ZERO => self.value(b, wanted),
                condition => {
                    let (a, b) = (self.value(a, wanted), self.value(b, wanted));
                    self.state.graph.wide_select(condition, &a, &b)
                }
            },
        }
    }

    fn binary(&mut self, op: Op, a: &Expr, b: &Expr, mut wanted: usize) -> Wide {
        let all = self.state.graph.all_words();
        if op == Op::Or
            && let Some(rotated) = self.rotation(a, b).or_else(|| self.rotation(b, a))
        {
            return rotated;
        }
        let (left, right) = match op {
            Op::And => {
                let most = self.state.graph.words_for(bit_length(a.max().min(b.max())));
                wanted = wanted.min(most);
                (wanted, wanted)
            }
            Op::Add | Op::Sub | Op::Mul | Op::Or | Op::Xor => (wanted, wanted),
            Op::Shl => (wanted, all),
            _ => (all, all),
        };
        let (a, b) = (self.value(a, left), self.value(b, right));
        match op {
            Op::Div | Op::Rem => divide(&mut self.state, &a, &b)[(op == Op::Rem) as usize],
            _ => self.state.graph.wide_binary(op, &a, &b, wanted),
        }
    }

    /// `up | down`, if they are a number of whole words shifted each way by counts that add up to
    /// its width.
    fn rotation(&mut self, up: &Expr, down: &Expr) -> Option<Wide> {
        let Node::Binary(Op::Shr, value, right) = down.node() else { return None };
        let (bits, word) = (bit_length(value.max()), self.state.graph.target.word);
        let up = match up.node() {
            Node::Binary(Op::And, up, kept) if kept.constant() == Some(mask(bits)) => up,
            _ if bits == u128::BITS => up,
            _ => return None,
        };
        let Node::Binary(Op::Shl, same, left) = up.node() else { return None };
        let rest_of = |a: &Expr, b: &Expr| {
            b.max() <= u128::from(bits) && *a == Expr::from(u128::from(bits)).sub(b)
        };
        if bits < word || !bits.is_power_of_two() || same != value || right.constant().is_some() {
            return None;
        }
        let (op, count) = match (rest_of(left, right), rest_of(right, left)) {
            (true, _) => (Op::Shr, right),
            (_, true) => (Op::Shl, left),
            _ => return None,
        };
        let (value, count) = (self.whole(value), self.whole(count).words[0]);
        Some(self.state.graph.rotate(op, &value, (bits / word) as usize, count))
    }

    fn load(&mut self, var: VarId, index: &Expr) -> Wide {
        let len = self.program.var(var).len;
        let (mut index, inside) = self.index(index, len);
        if inside == ZERO {
            return Wide::ZERO;
        }
        if inside != ONE {
            // A read may be moved above the checks, so it is kept in range whatever they show.
            let graph = &mut self.state.graph;
            let last = u64::from(len - 1);
            index = match len.is_power_of_two() {
                true => graph.with(Op::And, index, last),
                false => graph.at_most(index, last),
            };
        }
        let (mut value, memories) = (Wide::ZERO, self.memories(var));
        let mut memory = memories.start;
        while memory < memories.end {
            value.words[memory - memories.start] = self.state.load(memory, index);
            memory += 1;
        }
        match self.known.decide(&self.state.graph, inside) {
            ONE => value,
            inside => self.state.graph.wide_select(inside, &value, &Wide::ZERO),
        }
    }

    /// A look-up in just the stretch of the table that the index can reach, with zeros added.
    fn lookup(&mut self, table: &Table, index: &Expr) -> Wide {
        let index = self.whole(index);
        let graph = &mut self.state.graph;
        if let Some(index) = graph.wide_constant(&index) {
            return graph.wide_number(table.get(index));
        }
        let len = table.entries().len() as u64;
        let padded = if graph.for_speed() { (2 * len).max(256) } else { len + 16 };
        let mut at = match index.single() {
            Some(at) if graph[at].max < padded => at,
            _ => {
                let (inside, end) = (graph.wide_below(&index, len), graph.number(len));
                let at = graph.select(inside, index.words[0], end);
                graph.bound(at, 0, len)
            }
        };
        let (mut start, mut end) = (0, graph[at].max + 1);
        if graph.target.goal == Goal::Size {
            // Whole tables are shared between look-ups.
            end = end.max(len);
        } else if let Made::Binary(op @ (Op::Add | Op::Or), x, y) = graph[at].node
            && let Some(offset) = graph.constant(y)
            && if op == Op::Add { !graph.wraps(op, x, y) } else { graph[x].ones & offset == 0 }
        {
            (at, start, end) = (x, offset, offset + graph[x].max + 1);
        }
        let mut value = Wide::ZERO;
        for word in 0..graph.words_for(bit_length(table.max())) {
            let id = *self.tables.entry((table.clone(), word, start, end)).or_insert_with(|| {
                let entries = (start..end).map(|i| graph.word_of(table.get(i.into()), word));
                graph.table(entries.collect())
            });
            value.words[word] = graph.lookup(id, at);
        }
        value
    }
}
