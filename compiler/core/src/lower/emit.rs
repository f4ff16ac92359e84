//! Writes scheduled code out as a program.

use super::schedule::{Point, Schedule};
use crate::codec::Goal;
use crate::ir::{Block, Builder, Expr, Op, Port, Program, Stmt, Table, Unary, VarId};
use crate::opt::code::{Code, Step};
use crate::opt::graph::{Id, Node, Time, bytes_for, width};

struct Emitter<'a> {
    code: &'a Code,
    schedule: Schedule,
    out: Builder,
    point: Point,
    memories: Vec<Option<VarId>>,
    tables: Vec<Option<Table>>,
    /// The variable of each kept value.
    homes: Vec<VarId>,
    counters: Vec<(Time, VarId)>,
    /// Whether variables are used again, to save memory.
    recycle: bool,
    /// Variables that are free from some point on.
    spare: Vec<(VarId, Point)>,
}

/// The program that does what the code does.
pub(crate) fn emit(code: &mut Code) -> Program {
    let live = code.sweep();
    let mut emitter = Emitter {
        code,
        schedule: Schedule::new(code, &live),
        out: Builder::default(),
        point: 0,
        memories: vec![None; code.memories.len()],
        tables: vec![None; code.graph.tables.len()],
        homes: vec![VarId(0); code.graph.len()],
        counters: Vec::new(),
        recycle: code.graph.target.goal == Goal::Size,
        spare: Vec::new(),
    };
    let [inputs, outputs] = [&code.inputs, &code.outputs].map(|ports| {
        let port = |port: &Port| {
            let vars = port.vars.iter().map(|var| emitter.memory(var.0 as usize)).collect();
            Port { vars, ..*port }
        };
        ports.iter().map(port).collect()
    });
    let body = emitter.block(&code.steps);
    Program { vars: emitter.out.vars, inputs, outputs, body }
}

impl Emitter<'_> {
    fn memory(&mut self, memory: usize) -> VarId {
        let var = &self.code.memories[memory];
        *self.memories[memory].get_or_insert_with(|| self.out.var(&var.name, var.bits, var.len))
    }

    /// A scalar for numbers up to `max`.
    fn scalar(&mut self, name: &str, max: u64) -> VarId {
        if !self.recycle {
            return self.out.var(name, width(max), 1);
        }
        let bits = 8 * bytes_for(max) as u32;
        let free = |&(var, from): &(VarId, Point)| {
            from <= self.point && self.out.vars[var.0 as usize].bits == bits
        };
        match self.spare.iter().rposition(free) {
            Some(at) => self.spare.remove(at).0,
            None => self.out.var(name, bits, 1),
        }
    }

    /// Computes the values that are kept from the current point on.
    fn keep_values(&mut self) {
        for id in std::mem::take(&mut self.schedule.before[self.point]).into_iter().rev() {
            let value = self.compute(id).0;
            self.homes[id] = self.scalar("t", self.code.graph[id].max);
            self.out.set(self.homes[id], value);
        }
    }

    fn block(&mut self, steps: &[Step]) -> Block {
        let outer = std::mem::take(&mut self.out.block);
        for step in steps {
            self.keep_values();
            self.step(step);
        }
        std::mem::replace(&mut self.out.block, outer)
    }

    fn step(&mut self, step: &Step) {
        match *step {
            Step::Store { memory, index, value, .. } => {
                let (var, index, value) =
                    (self.memory(memory), self.exact(index), self.expr(value));
                self.out.store(var, index, value.0);
                self.point += 1;
            }
            Step::If { condition, ref then, ref otherwise } => {
                let condition = self.exact(condition);
                self.point += 1;
                let (then, otherwise) = (self.block(then), self.block(otherwise));
                if then.is_empty() {
                    self.out.branch(condition.not(), otherwise, then);
                } else {
                    self.out.branch(condition, then, otherwise);
                }
            }
            Step::For { start, count, limit, ref body } => {
                let counter = self.scalar("i", u64::from(limit) - 1);
                let count = self.exact(count);
                self.point += 1;
                self.counters.push((start, counter));
                let body = self.block(body);
                self.counters.pop();
                self.spare.extend(self.recycle.then_some((counter, self.point)));
                self.out.repeat(counter, count, limit, body);
            }
            Step::Check { condition, site, detail } => {
                let condition = self.exact(condition);
                self.point += 1;
                let start = self.out.block.len();
                self.keep_values();
                let detail = self.exact(detail);
                self.point += 1;
                if self.out.block.len() == start {
                    return self.out.check(condition, site, detail);
                }
                let mut failing = self.out.block.split_off(start);
                failing.push(Stmt::Check { condition: 0.into(), site, detail });
                self.out.branch(condition.not(), failing, Vec::new());
            }
        }
    }

    /// A value with nothing above the word.
    fn exact(&mut self, id: Id) -> Expr {
        match self.expr(id) {
            (expr, true) => expr.and(u128::from(self.code.graph.full)),
            (expr, false) => expr,
        }
    }

    /// A value, and whether wider arithmetic would leave bits above the word.
    fn expr(&mut self, id: Id) -> (Expr, bool) {
        let usage = &mut self.schedule.usage[id];
        if !usage.kept {
            return self.compute(id);
        }
        usage.count -= 1;
        if usage.count == 0 && self.recycle {
            self.spare.push((self.homes[id], usage.held_until));
        }
        (Expr::load(self.homes[id], width(self.code.graph[id].max), 0.into()), false)
    }

    fn compute(&mut self, id: Id) -> (Expr, bool) {
        let graph = &self.code.graph;
        let bits = width(graph[id].max);
        let exact = match graph[id].node {
            Node::Const(number) => u128::from(number).into(),
            Node::Counter(time) => {
                let around = self.counters.iter().find(|(start, _)| *start == time);
                Expr::load(around.expect("a counter is used only in its loop").1, bits, 0.into())
            }
            Node::Read { memory, index, .. } => {
                Expr::load(self.memory(memory), bits, self.exact(index))
            }
            Node::Lookup(table, index) => {
                let index = self.exact(index);
                let made = self.tables[table].get_or_insert_with(|| {
                    Table::new(graph.tables[table].entries.iter().map(|&x| x as u128).collect())
                });
                Expr::lookup(made, index)
            }
            Node::Opaque(a) => return self.expr(a),
            Node::Count(a) => self.exact(a).unary(Unary::Count),
            Node::Parity(a) => self.exact(a).unary(Unary::Parity),
            Node::Select(condition, a, b) => {
                let (condition, a, b) = (self.exact(condition), self.expr(a), self.expr(b));
                return (condition.select(a.0, b.0), a.1 || b.1);
            }
            Node::Binary(op @ (Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor), a, b) => {
                let (x, y) = (self.expr(a), self.expr(b));
                let loose = if op == Op::And { x.1 && y.1 } else { x.1 || y.1 };
                return (Expr::binary(op, x.0, y.0), loose || graph.wraps(op, a, b));
            }
            Node::Binary(Op::Shl, a, b) => {
                let (x, loose) = self.expr(a);
                return (x.shl(self.exact(b)), loose || graph.wraps(Op::Shl, a, b));
            }
            Node::Binary(op, a, b) => Expr::binary(op, self.exact(a), self.exact(b)),
        };
        (exact, false)
    }
}
