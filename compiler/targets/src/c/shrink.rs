//! Rewrites that make a program smaller under an 8-bit compiler.

use pws_compiler::ir::{
    Builder, Expr, Node, Op, Program, Role, Stmt, Table, Var, VarId, bit_length, mask, walk,
};

use super::code::Width;
use super::expr::range;
use super::prepare::{hold, is_simple, rewrite, stores};

/// A loop is smaller than this many copies.
const COPIES: u128 = 5;

/// The variable and cell that a statement copies to, and those that it copies from.
fn as_copy(stmt: &Stmt) -> Option<[(VarId, u128); 2]> {
    let Stmt::Set { var, index, value } = stmt else { return None };
    let Node::Load(source, from) = value.node() else { return None };
    Some([(*var, index.constant()?), (*source, from.constant()?)])
}

/// The single inputs that a program starts by copying into an array of bytes, each with the array
/// and the cell. Nothing else writes to either, so the cell can be the input's only place.
pub fn gathered(program: &Program) -> Vec<(VarId, VarId, u128)> {
    let is_field = |var: VarId| {
        let mut fields = program
            .inputs
            .iter()
            .filter(|port| matches!(port.role, Role::State(_) | Role::Salt(_) | Role::Key(_)));
        program.var(var).len == 1 && fields.any(|port| port.vars == [var])
    };
    let mut copies: Vec<(VarId, VarId, u128)> = Vec::new();
    for [(array, cell), (input, _)] in program.body.iter().map_while(as_copy) {
        let follows = cell == copies.len() as u128
            && copies.iter().all(|copy| copy.0 != input && copy.1 == array);
        let Var { bits, len, .. } = *program.var(array);
        if !(follows && is_field(input) && bits <= 8 && program.var(input).bits <= bits && len > 1)
        {
            break;
        }
        copies.push((input, array, cell));
    }
    let mut taken = stores(&program.body[copies.len()..]);
    taken.extend(program.outputs.iter().flat_map(|port| &port.vars));
    let given = |var: &VarId| program.inputs.iter().any(|port| port.vars.contains(var));
    if copies.iter().any(|(a, b, _)| taken.contains(a) || taken.contains(b) || given(b)) {
        copies.clear();
    }
    copies
}

/// Reads the [`gathered`] inputs from their array.
pub fn read_gathered(program: &mut Program) {
    let copies = gathered(program);
    let first: Vec<Stmt> = program.body.drain(..copies.len()).collect();
    let vars = program.vars.clone();
    replace(program, &|expr| {
        let Node::Load(var, _) = expr.node() else { return None };
        let &(_, array, cell) = copies.iter().find(|copy| copy.0 == *var)?;
        Some(Expr::load(array, vars[var.0 as usize].bits, cell.into()))
    });
    program.body.splice(..0, first);
}

/// Turns runs of copies between neighbouring cells into loops.
pub fn roll_copies(program: &mut Program) {
    let mut builder = Builder { vars: std::mem::take(&mut program.vars), block: Vec::new() };
    let follows = |a: &Stmt, b: &Stmt| {
        as_copy(a).is_some_and(|copy| as_copy(b) == Some(copy.map(|(var, cell)| (var, cell + 1))))
    };
    for run in program.body.chunk_by(follows) {
        match (as_copy(&run[0]), run.len() as u128) {
            (Some([to, from]), count @ COPIES..) => {
                builder.each(count.into(), count as u32, |builder, i| {
                    builder.store(to.0, i.add(to.1), builder.load(from.0, i.add(from.1)));
                })
            }
            _ => builder.block.extend_from_slice(run),
        }
    }
    (program.vars, program.body) = (builder.vars, builder.block);
}

/// Keeps a substitution and its inverse in the two halves of the same bytes.
pub fn pair_tables(encode: &mut Program, decode: &mut Program) {
    let (lows, mut highs) = (nibble_tables(encode), nibble_tables(decode));
    highs.retain(|high| !lows.contains(high));
    let used = nibble_tables(decode);
    for low in lows.iter().filter(|low| !used.contains(low)) {
        let Some(at) = highs.iter().position(|high| high.entries().len() == low.entries().len())
        else {
            continue;
        };
        let high = highs.remove(at);
        let both = low.entries().iter().zip(high.entries()).map(|(low, high)| low | high << 4);
        let both = Table::new(both.collect());
        replace_table(encode, low, &|index| Expr::lookup(&both, index).and(15));
        replace_table(decode, &high, &|index| Expr::lookup(&both, index).shr(4));
    }
}

/// The tables of small entries that are long enough to be worth a shift.
fn nibble_tables(program: &Program) -> Vec<Table> {
    fn collect(expr: &Expr, tables: &mut Vec<Table>) {
        match expr.node() {
            Node::Lookup(table, _)
                if table.max() < 16 && table.entries().len() >= 48 && !tables.contains(table) =>
            {
                tables.push(table.clone());
            }
            _ => {}
        }
        expr.operands().for_each(|operand| collect(operand, tables));
    }
    let mut tables = Vec::new();
    walk(&program.body, &mut |stmt| stmt.exprs().for_each(|expr| collect(expr, &mut tables)));
    tables
}

fn replace_table(program: &mut Program, old: &Table, new: &dyn Fn(Expr) -> Expr) {
    replace(program, &|expr| match expr.node() {
        Node::Lookup(table, index) if table == old => Some(new(index.clone())),
        _ => None,
    });
}

/// Replaces each expression, inner ones first, for which `new` has another.
fn replace(program: &mut Program, new: &dyn Fn(&Expr) -> Option<Expr>) {
    fn within(expr: &Expr, new: &dyn Fn(&Expr) -> Option<Expr>) -> Expr {
        let expr = expr.map(|operand| within(operand, new));
        new(&expr).unwrap_or(expr)
    }
    rewrite(program, &mut |builder, mut stmt| {
        let exprs = match &mut stmt {
            Stmt::Set { index: a, value: b, .. } | Stmt::Check { condition: a, detail: b, .. } => {
                vec![a, b]
            }
            Stmt::If { condition: a, .. } | Stmt::For { count: a, .. } => vec![a],
            Stmt::Mark(_) => Vec::new(),
        };
        exprs.into_iter().for_each(|expr| *expr = within(expr, new));
        builder.block.push(stmt);
    });
}

/// Puts indexes, and values for elements, in variables of their own. An 8-bit compiler then
/// reaches an element with one indexed instruction, and not through a pointer on its stack.
pub fn flatten(program: &mut Program) {
    let given = program.inputs.iter().flat_map(|port| port.vars.clone()).collect::<Vec<_>>();
    rewrite(program, &mut |builder, mut stmt| {
        let mut flat = Flattener { builder, given: &given };
        match &mut stmt {
            Stmt::Set { var, index, value } => {
                let Var { bits, len, .. } = flat.builder.vars[var.0 as usize];
                *value = flat.expr(value, Width::of(bits).bits());
                *index = flat.index(index, len as usize);
                if index.constant().is_none() && bits <= 8 && !is_simple(value) {
                    *value = hold(flat.builder, value, mask(bits));
                }
            }
            Stmt::If { condition, .. } | Stmt::Check { condition, .. } => {
                *condition = flat.expr(condition, 32)
            }
            Stmt::For { .. } | Stmt::Mark(_) => {}
        }
        builder.block.push(stmt);
    });
}

struct Flattener<'a> {
    builder: &'a mut Builder,
    /// The inputs, which may be behind the caller's pointers.
    given: &'a [VarId],
}

impl Flattener<'_> {
    /// An expression with the same low `need` bits.
    fn expr(&mut self, expr: &Expr, need: u32) -> Expr {
        match expr.node() {
            Node::Load(var, _) => {
                let len = self.builder.vars[var.0 as usize].len as usize;
                expr.map(|index| self.index(index, len))
            }
            Node::Lookup(table, _) => expr.map(|index| self.index(index, table.entries().len())),
            Node::Binary(op, a, b) => {
                let need = match (op, b.constant()) {
                    (Op::And, Some(bits)) => need.min(Width::holding(bits).bits()),
                    (Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor, _) => need,
                    _ => 32,
                };
                let (mut a, mut b) = (self.expr(a, need), self.expr(b, need));
                // cc65 2.18 may fetch a left operand again from a scratch register that the shift
                // which made it has since cleared.
                if b.constant().is_none()
                    && need.min(bit_length(range(&a).1)) <= 16
                    && shifts_a_word(&a)
                {
                    a = hold(
                        self.builder,
                        &if need < 32 { a.and(mask(need)) } else { a },
                        mask(need),
                    );
                }
                if !is_simple(&b)
                    && matches!(b.node(), Node::Load(var, _) if self.given.contains(var))
                {
                    b = hold(self.builder, &b, mask(32));
                }
                Expr::binary(*op, a, b)
            }
            _ => expr.map(|operand| self.expr(operand, 32)),
        }
    }

    /// A variable, or a variable plus a constant, that is this index into `len` cells.
    fn index(&mut self, index: &Expr, len: usize) -> Expr {
        if let Node::Binary(Op::Add, rest, offset) = index.node()
            && let Some(offset) = offset.constant().filter(|_| index.max() <= mask(32))
        {
            return self.index(rest, len.saturating_sub(offset as usize)).add(offset);
        }
        let index = self.expr(index, 32);
        if is_simple(&index) {
            index
        } else {
            hold(self.builder, &index, len.saturating_sub(1) as u128)
        }
    }
}

fn shifts_a_word(expr: &Expr) -> bool {
    matches!(expr.node(), Node::Binary(Op::Shr, a, _) if range(a).1 > mask(16))
        || expr.operands().any(shifts_a_word)
}
