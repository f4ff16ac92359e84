//! For 8-bit machines: a program as one loop over a matrix of bytes.
//!
//! Where a program substitutes symbols, shuffles bits and takes parities, everything between the
//! substitutions is affine over GF(2). A loop that XORs in a row for each set bit of the inputs
//! then takes the place of all the shifts and masks, which cost such a machine a dozen bytes each.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::affine::{Form, Forms, set_bits};
use super::code::Step;
use super::execute::execute;
use super::graph::{Graph, Id, Node, ZERO, width};
use crate::codec::{Goal, Target};
use crate::ir::{self, Builder, Expr, Op, Program, Stmt, Table, Unary, VarId, mask, walk};

/// A byte counts the rows.
const MOST_ROWS: usize = 255;
/// Past this many operations outside the matrix, a program is not of this kind.
const MOST_OPERATIONS: usize = 400;

/// The lowered program as a matrix, if it can be one and is then smaller.
pub fn as_matrix(program: &Program) -> Option<Program> {
    let ports = || program.inputs.iter().chain(&program.outputs);
    let cells = ports().flat_map(|port| &port.vars).map(|&var| program.var(var).len as usize);
    if ports().any(|port| port.vars.len() != 1) || cells.sum::<usize>() > MOST_ROWS {
        return None;
    }
    let mut code = execute(
        program,
        Target { word: 32, goal: Goal::Speed },
        super::Limits::new(program, Goal::Speed),
    );
    let live = code.sweep();
    let mut plan = Plan {
        graph: &code.graph,
        forms: Forms::new(&code.graph, &live),
        inputs: code.inputs.iter().map(|port| port.vars[0].0 as usize).collect(),
        out: Builder { vars: code.memories.clone(), block: Vec::new() },
        planes: Vec::new(),
        fields: Vec::new(),
        operations: 0,
    };
    let mut stores: BTreeMap<usize, BTreeMap<u64, Id>> = BTreeMap::new();
    for step in &code.steps {
        match *step {
            Step::Store { memory, index, value, .. } => {
                stores.entry(memory).or_default().insert(code.graph.constant(index)?, value);
            }
            Step::Check { condition, site, detail } => {
                let (condition, detail) = (plan.expr(condition)?, plan.expr(detail)?);
                plan.out.check(condition, site, detail);
            }
            Step::If { .. } | Step::For { .. } => return None,
        }
    }
    for (memory, cells) in stores {
        plan.store(VarId(memory as u32), &cells)?;
    }
    let rest = std::mem::take(&mut plan.out.block);
    plan.feed()?;
    let Builder { vars, block } = plan.out;
    let made =
        Program { vars, inputs: code.inputs, outputs: code.outputs, body: [block, rest].concat() };
    (bytes(&made) < bytes(program)).then_some(made)
}

/// About how many bytes a program takes on an 8-bit machine.
fn bytes(program: &Program) -> usize {
    fn measure(expr: &Expr, tables: &mut HashSet<Table>) -> usize {
        let own = match expr.node() {
            ir::Node::Const(_) => 0,
            ir::Node::Lookup(table, _) if tables.insert(table.clone()) => {
                4 + table.entries().len() * ir::bit_length(table.max()).div_ceil(8) as usize
            }
            ir::Node::Load(..) | ir::Node::Lookup(..) => 3,
            ir::Node::Binary(Op::Shl | Op::Shr, _, places) => {
                places.constant().map_or(12, |n| n as usize % 8)
            }
            ir::Node::Binary(_, _, b) => match b.node() {
                ir::Node::Const(_) => 2,
                ir::Node::Load(..) | ir::Node::Lookup(..) => 1,
                // The left operand waits in memory.
                _ => 8,
            },
            ir::Node::Unary(..) | ir::Node::Select(..) => 16,
        };
        own + expr.operands().map(|operand| measure(operand, tables)).sum::<usize>()
    }
    let (mut total, mut tables) = (0, HashSet::new());
    walk(&program.body, &mut |stmt| {
        total += if matches!(stmt, Stmt::Set { .. }) { 3 } else { 12 };
        total += stmt.exprs().map(|expr| measure(expr, &mut tables)).sum::<usize>();
    });
    total
}

/// One byte of the matrix's result.
struct Plane {
    var: VarId,
    cell: u128,
    form: Form,
    /// How many low bits are taken.
    taken: u32,
}

struct Plan<'a> {
    graph: &'a Graph,
    forms: Forms,
    inputs: Vec<usize>,
    out: Builder,
    planes: Vec<Plane>,
    /// What the planes hold so far, and how each is read.
    fields: Vec<(Form, Expr)>,
    operations: usize,
}

impl Plan<'_> {
    /// The one input cell that a node is a function of, if that has at most a byte of values.
    fn only_cell(&self, mut id: Id) -> Option<Id> {
        loop {
            id = match self.graph[id].node {
                Node::Read { .. } => return (self.graph[id].max <= 255).then_some(id),
                _ => self.only_operand(id)?,
            };
        }
    }

    fn only_operand(&self, id: Id) -> Option<Id> {
        let operands = self.graph[id].node.operands();
        let mut varying = operands.into_iter().filter(|&id| self.graph.constant(id).is_none());
        varying.next().filter(|_| varying.next().is_none())
    }

    /// What a node is when `from`, on which alone it depends, is `value`.
    fn evaluate(&self, id: Id, from: Id, value: u64) -> u64 {
        let of = |id| self.evaluate(id, from, value);
        match self.graph[id].node {
            _ if id == from => value,
            Node::Const(number) => number,
            Node::Lookup(table, a) => {
                *self.graph.tables[table].entries.get(of(a) as usize).unwrap_or(&0)
            }
            Node::Opaque(a) => of(a),
            Node::Count(a) => of(a).count_ones().into(),
            Node::Parity(a) => (of(a).count_ones() & 1).into(),
            Node::Binary(op, a, b) => self.graph.apply(op, of(a), of(b)),
            Node::Select(condition, a, b) => of(if of(condition) != 0 { a } else { b }),
            Node::Read { .. } | Node::Counter(_) => unreachable!("a second operand varies"),
        }
    }

    /// A node's form, if the matrix can make it: each of its sources is a function of one cell.
    fn form(&mut self, id: Id) -> Option<Form> {
        let form = self.forms.need(self.graph, id).clone();
        form.columns.iter().all(|column| self.only_cell(column.source()).is_some()).then_some(form)
    }

    /// Whether a form is better taken from the matrix than computed.
    fn is_mixed(&self, form: &Form) -> bool {
        let sources: BTreeSet<Id> = form.columns.iter().map(|column| column.source()).collect();
        sources.len() > 1
            || sources.iter().any(|&id| matches!(self.graph[id].node, Node::Lookup(..)))
    }

    /// A value for after the loop.
    fn expr(&mut self, id: Id) -> Option<Expr> {
        self.operations += 1;
        if self.operations > MOST_OPERATIONS {
            return None;
        }
        if let Some(form) = self.form(id).filter(|form| self.is_mixed(form)) {
            return Some(self.field(&form));
        }
        Some(match self.graph[id].node {
            Node::Const(number) => u128::from(number).into(),
            Node::Read { .. } => self.read(id).map(|(var, cell)| self.out.load(var, cell))?,
            Node::Opaque(a) => self.expr(a)?,
            Node::Count(a) => self.expr(a)?.unary(Unary::Count),
            Node::Parity(a) => self.expr(a)?.unary(Unary::Parity),
            Node::Binary(op @ (Op::Eq | Op::Ne), a, b)
                if b != ZERO
                    && let Some(difference) =
                        self.form(a).zip(self.form(b)).map(|(a, b)| a.xor(&b))
                    && self.is_mixed(&difference) =>
            {
                Expr::binary(op, self.field(&difference), 0.into())
            }
            Node::Binary(op, a, b) => {
                let made = Expr::binary(op, self.expr(a)?, self.expr(b)?);
                if made.max() > mask(32) { made.and(mask(32)) } else { made }
            }
            Node::Select(condition, a, b) => {
                self.expr(condition)?.select(self.expr(a)?, self.expr(b)?)
            }
            // An index may be in range only because of what the graph knows of it.
            Node::Lookup(..) | Node::Counter(_) => return None,
        })
    }

    /// The variable and the cell, if a node reads an input as it was given.
    fn read(&self, id: Id) -> Option<(VarId, u128)> {
        match self.graph[id].node {
            Node::Read { memory, version: 0, index } if self.inputs.contains(&memory) => {
                Some((VarId(memory as u32), self.graph.constant(index)?.into()))
            }
            _ => None,
        }
    }

    /// Finds room for a form in the planes, a byte at a time.
    fn field(&mut self, form: &Form) -> Expr {
        if let Some((known, expr)) =
            self.fields.iter().find(|field| field.0.columns == form.columns)
        {
            return expr.xor(u128::from(known.constant ^ form.constant));
        }
        let mut whole = Expr::from(0);
        for low in (0..width(form.ones)).step_by(8) {
            let part = form.map(|value| value >> low & 0xFF);
            let bits = width(part.ones);
            let at =
                self.planes.iter().position(|plane| plane.taken + bits <= 8).unwrap_or_else(|| {
                    let var = self.out.var("plane", 8, 1);
                    self.planes.push(Plane { var, cell: 0, form: Form::default(), taken: 0 });
                    self.planes.len() - 1
                });
            let plane = &mut self.planes[at];
            plane.form = plane.form.xor(&part.map(|value| value << plane.taken));
            whole = whole.or(self.out.get(plane.var).bits(plane.taken, bits).shl(u128::from(low)));
            plane.taken += bits;
        }
        self.fields.push((form.clone(), whole.clone()));
        whole
    }

    fn store(&mut self, var: VarId, cells: &BTreeMap<u64, Id>) -> Option<()> {
        let whole = cells.len() > 3 && cells.len() == self.out.vars[var.0 as usize].len as usize;
        if !whole || self.store_in_loop(var, cells).is_none() {
            for (&cell, &value) in cells {
                let value = self.expr(value)?;
                self.out.store(var, u128::from(cell), value);
            }
        }
        Some(())
    }

    /// Fills an array whose every cell is a function of a few of the matrix's bits.
    fn store_in_loop(&mut self, var: VarId, cells: &BTreeMap<u64, Id>) -> Option<()> {
        let mut digits = Vec::new();
        for &cell in cells.values() {
            let mut id = cell;
            let form = loop {
                match self.form(id) {
                    Some(form) => break form,
                    None => id = self.only_operand(id)?,
                }
            };
            let varying = form.columns.iter().fold(0, |all, column| all | column.value);
            digits.push((cell, id, form, set_bits(varying).collect::<Vec<u32>>()));
        }
        let bits =
            digits.iter().map(|digit| digit.3.len() as u32).max().filter(|&bits| bits <= 8)?;
        // Two small digits share a byte, of which the loop moves the upper half to its turn.
        let count = digits.len();
        let planes = if bits <= 4 { count.div_ceil(2) } else { count };
        let shared = planes < count;
        let held = self.out.var("planes", 8, (count + if shared { planes } else { 0 }) as u32);
        let first = self.planes.len();
        self.planes.extend((0..planes as u128).map(|cell| Plane {
            var: held,
            cell,
            form: Form::default(),
            taken: 8,
        }));
        let mut entries = Vec::new();
        for (at, (cell, id, form, places)) in digits.iter().enumerate() {
            let spread = |digit: u64| {
                (0..).zip(places).map(|(bit, place)| (digit >> bit & 1) << place).sum::<u64>()
            };
            let gather = |value: u64| {
                (0..).zip(places).map(|(bit, place)| (value >> place & 1) << bit).sum::<u64>()
            };
            let fixed = form.constant & !spread(0xFF);
            entries.extend(
                (0..1 << bits)
                    .map(|digit| u128::from(self.evaluate(*cell, *id, fixed | spread(digit)))),
            );
            let plane = &mut self.planes[first + at % planes];
            plane.form = plane.form.xor(&form.map(|value| gather(value) << (at / planes * 4)));
        }
        let room = mask(self.out.vars[var.0 as usize].bits);
        entries.iter_mut().for_each(|entry| *entry &= room);
        self.out.each((count as u128).into(), count as u32, |out, i| {
            if shared {
                out.store(held, i.add(planes as u128), out.load(held, &i).shr(4));
            }
            let digit = out.load(held, &i).and(mask(bits));
            out.store(var, &i, substitute(entries, &i, bits, digit));
        });
        Some(())
    }

    /// Writes the loop that makes the planes.
    fn feed(&mut self) -> Option<()> {
        let columns = self.planes.iter().flat_map(|plane| &plane.form.columns);
        let sources: BTreeSet<Id> = columns.map(|column| column.source()).collect();
        let place = |id| self.only_cell(id).and_then(|cell| Some((self.read(cell)?, cell, id)));
        let mut sources: Vec<_> = sources.into_iter().map(place).collect::<Option<_>>()?;
        sources.sort();
        let widths: Vec<u32> =
            sources.iter().map(|source| width(self.graph[source.2].ones)).collect();
        let rows: Vec<(Id, u32)> = sources
            .iter()
            .zip(&widths)
            .flat_map(|(source, &bits)| (0..bits).map(|bit| (source.2, bit)))
            .collect();
        if sources.len() < 2 || rows.len() > MOST_ROWS || widths.iter().any(|&bits| bits > 8) {
            return None;
        }
        let bits = sources.iter().map(|source| width(self.graph[source.1].max)).max()?;
        let mut entries = Vec::new();
        for &(_, cell, id) in &sources {
            // Values that the cell cannot have keep an identity an identity.
            entries.extend((0..1 << bits).map(|value| {
                let possible = value <= self.graph[cell].max;
                u128::from(if possible { self.evaluate(id, cell, value) & 0xFF } else { value })
            }));
        }
        let (out, count) = (&mut self.out, sources.len() as u32);
        let mut given = sources[0].0.0;
        if (0..).zip(&sources).any(|(cell, source)| source.0 != (given, cell)) {
            given = out.var("given", 8, count);
            for (at, &((var, cell), ..)) in (0..).zip(&sources) {
                out.store(given, at, out.load(var, cell));
            }
        }
        for plane in &self.planes {
            out.store(plane.var, plane.cell, u128::from(plane.form.constant));
        }
        let (row, rest) = (out.var("row", 8, 1), out.var("rest", 8, 1));
        let first_rows =
            Table::new((0..).zip(&rows).filter(|row| row.1.1 == 0).map(|row| row.0).collect());
        out.each(u128::from(count).into(), count, |out, i| {
            out.set(rest, substitute(entries, &i, bits, out.load(given, &i)));
            out.set(row, first_row(&first_rows, &i));
            let round = out.nested(|out| {
                let add_row = out.nested(|out| {
                    for Plane { var, cell, form, .. } in &self.planes {
                        let entry = |&(id, bit): &(Id, u32)| {
                            let found =
                                form.columns.iter().find(|c| (c.source(), c.bit()) == (id, bit));
                            found.map_or(0, |column| column.value.into())
                        };
                        let column = Expr::lookup(
                            &Table::new(rows.iter().map(entry).collect()),
                            out.get(row),
                        );
                        out.store(*var, *cell, out.load(*var, *cell).xor(column));
                    }
                });
                out.branch(out.get(rest).and(1), add_row, Vec::new());
                out.set(rest, out.get(rest).shr(1));
                out.set(row, out.get(row).add(1));
            });
            out.each(8.into(), 8, |out, _| out.branch(out.get(rest).differs(0), round, Vec::new()));
        });
        Some(())
    }
}

/// The first row of a source. Evenly spaced rows may need no table, but only a shift and a sum.
fn first_row(rows: &Table, source: &Expr) -> Expr {
    let step = rows.entries().get(1).copied().unwrap_or(0);
    let even = (0..).zip(rows.entries()).all(|(at, &row)| row == at * step);
    match step {
        1 | 2 | 4 | 8 if even => source.shl(u128::from(step.ilog2())),
        3 | 5 if even => source.shl(u128::from(step.ilog2())).add(source),
        _ => Expr::lookup(rows, source.clone()),
    }
}

/// A digit of so many bits, through the table for its position. Identities need no table.
fn substitute(entries: Vec<u128>, position: &Expr, bits: u32, digit: Expr) -> Expr {
    if (0..).zip(&entries).all(|(at, &entry)| entry == at & mask(bits)) {
        return digit;
    }
    Expr::lookup(&Table::new(entries), position.shl(u128::from(bits)).add(digit))
}
