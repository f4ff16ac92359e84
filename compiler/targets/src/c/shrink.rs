//! Rewrites that make a program smaller under an 8-bit compiler.

use pws_compiler::ir::{Builder, Expr, Node, Op, Program, Stmt, Table, VarId, walk};

use super::prepare::{hold, is_simple, rewrite};

/// A loop is smaller than this many copies.
const COPIES: u128 = 5;

/// The variable and cell that a statement copies to, and those that it copies from.
fn as_copy(stmt: &Stmt) -> Option<[(VarId, u128); 2]> {
    let Stmt::Set { var, index, value } = stmt else { return None };
    let Node::Load(source, from) = value.node() else { return None };
    Some([(*var, index.constant()?), (*source, from.constant()?)])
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
    fn replace(expr: &Expr, old: &Table, new: &dyn Fn(Expr) -> Expr) -> Expr {
        match expr.node() {
            Node::Lookup(table, index) if table == old => new(replace(index, old, new)),
            _ => expr.map(|operand| replace(operand, old, new)),
        }
    }
    rewrite(program, &mut |builder, mut stmt| {
        let exprs = match &mut stmt {
            Stmt::Set { index: a, value: b, .. } | Stmt::Check { condition: a, detail: b, .. } => {
                vec![a, b]
            }
            Stmt::If { condition: a, .. } | Stmt::For { count: a, .. } => vec![a],
            Stmt::Mark(_) => Vec::new(),
        };
        exprs.into_iter().for_each(|expr| *expr = replace(expr, old, new));
        builder.block.push(stmt);
    });
}

/// Puts indexes, and values for elements, in variables of their own. An 8-bit compiler then
/// reaches an element with one indexed instruction, and not through a pointer on its stack.
pub fn flatten(builder: &mut Builder, stmt: Stmt) {
    let stmt = match stmt {
        Stmt::Set { var, index, value } => {
            let mut value = flat(builder, &value);
            let index = flat_index(builder, &index, builder.vars[var.0 as usize].len as usize);
            let bits = builder.vars[var.0 as usize].bits;
            if index.constant().is_none() && bits <= 8 && !is_simple(&value) {
                value = hold(builder, &value, (1 << bits) - 1);
            }
            Stmt::Set { var, index, value }
        }
        Stmt::If { condition, then, otherwise } => {
            Stmt::If { condition: flat(builder, &condition), then, otherwise }
        }
        Stmt::Check { condition, site, detail } => {
            Stmt::Check { condition: flat(builder, &condition), site, detail }
        }
        stmt => stmt,
    };
    builder.block.push(stmt);
}

fn flat(builder: &mut Builder, expr: &Expr) -> Expr {
    match expr.node() {
        Node::Load(var, _) => {
            let len = builder.vars[var.0 as usize].len as usize;
            expr.map(|index| flat_index(builder, index, len))
        }
        Node::Lookup(table, _) => {
            expr.map(|index| flat_index(builder, index, table.entries().len()))
        }
        _ => expr.map(|operand| flat(builder, operand)),
    }
}

/// A variable, or a variable plus a constant, that is this index into `len` cells.
fn flat_index(builder: &mut Builder, index: &Expr, len: usize) -> Expr {
    if let Node::Binary(Op::Add, rest, offset) = index.node()
        && let Some(offset) = offset.constant().filter(|_| index.max() <= u128::from(u32::MAX))
    {
        return flat_index(builder, rest, len.saturating_sub(offset as usize)).add(offset);
    }
    let index = flat(builder, index);
    if is_simple(&index) { index } else { hold(builder, &index, len.saturating_sub(1) as u128) }
}
