//! Rewrites a lowered program so that it prints as small C without warnings.

use std::collections::HashSet;

use pws_compiler::ir::{
    Block, Builder, Expr, Node, Op, Program, SiteId, Stmt, VarId, bit_length, walk,
};

use pws_compiler::opt::as_matrix;

use super::expr::{range, unshifted};
use super::shrink::{flatten, read_gathered, roll_copies};
use super::unwritten;

/// The same program, in which no variable is idle or read before it is written, and a counter
/// holds its loop's count. Only the checks for which `detailed` holds keep their details.
pub fn prepare(program: &Program, detailed: &dyn Fn(SiteId) -> bool, small: bool) -> Program {
    let mut program = program.clone();
    rewrite(&mut program, &mut |builder, stmt| tidy(builder, stmt, detailed));
    if small {
        program = as_matrix(&program).unwrap_or(program);
        rewrite(&mut program, &mut |builder, stmt| tidy(builder, stmt, detailed));
    }
    while drop_idle(&mut program) {}
    if small {
        read_gathered(&mut program);
        roll_copies(&mut program);
    }
    rewrite(&mut program, &mut steady_loop);
    unwritten::clear(&mut program);
    if small {
        flatten(&mut program);
    }
    program
}

/// Replaces each statement, inner ones first, by what `change` writes.
pub fn rewrite(program: &mut Program, change: &mut dyn FnMut(&mut Builder, Stmt)) {
    fn each(
        builder: &mut Builder,
        block: Block,
        change: &mut dyn FnMut(&mut Builder, Stmt),
    ) -> Block {
        builder.nested(|builder| {
            for mut stmt in block {
                let inner = match &mut stmt {
                    Stmt::If { then, otherwise, .. } => vec![then, otherwise],
                    Stmt::For { body, .. } => vec![body],
                    _ => Vec::new(),
                };
                for block in inner {
                    *block = each(builder, std::mem::take(block), change);
                }
                change(builder, stmt);
            }
        })
    }
    let mut builder = Builder { vars: std::mem::take(&mut program.vars), block: Vec::new() };
    program.body = each(&mut builder, std::mem::take(&mut program.body), change);
    program.vars = builder.vars;
}

fn tidy(builder: &mut Builder, stmt: Stmt, detailed: &dyn Fn(SiteId) -> bool) {
    match stmt {
        Stmt::Set { var, index, value } => builder.store(var, settle(&index), settle(&value)),
        Stmt::If { condition, then, otherwise } => {
            builder.branch(settle(&condition), then, otherwise)
        }
        Stmt::For { counter, count, limit, body } => {
            builder.repeat(counter, settle(&count), limit, body)
        }
        Stmt::Check { condition, site, detail } => {
            let detail = if detailed(site) { settle(&detail) } else { 0.into() };
            builder.check(settle(&condition), site, detail);
        }
        Stmt::Mark(_) => {}
    }
}

/// Makes a loop's counter wide enough for its count, and the count safe to read in every round.
/// A loop that does not read its counter counts down, and so reads the count only once.
fn steady_loop(builder: &mut Builder, mut stmt: Stmt) {
    if let Stmt::For { counter, count, limit, body } = &mut stmt {
        let bits = &mut builder.vars[counter.0 as usize].bits;
        *bits = bit_length((*limit).into()).max(*bits);
        let changes = matches!(count.node(), Node::Load(var, _) if stores(body).contains(var));
        if (changes || !is_simple(count)) && loads(body).contains(counter) {
            *count = hold(builder, count, (*limit).into());
        }
    }
    builder.block.push(stmt);
}

/// The test and the round of a loop that C can write as `while`: it does nothing once some
/// variable is zero, and halves that in each round, of which it has enough.
pub fn as_while<'a>(program: &Program, stmt: &'a Stmt) -> Option<(&'a Expr, &'a [Stmt])> {
    let Stmt::For { counter, count, body, .. } = stmt else { return None };
    let [Stmt::If { condition, then, otherwise }] = &body[..] else { return None };
    let rest = tested(condition)?;
    let Node::Load(var, index) = rest.node() else { return None };
    let halve = Stmt::Set { var: *var, index: index.clone(), value: rest.shr(1) };
    let (before, after) = then.split_at(then.iter().position(|stmt| *stmt == halve)?);
    let only = [before, &after[1..]].iter().all(|others| !stores(others).contains(var));
    let enough = count.constant()? >= u128::from(program.var(*var).bits);
    (only && enough && is_simple(rest) && otherwise.is_empty() && !loads(body).contains(counter))
        .then_some((rest, then))
}

/// Whether no bit above the eighth of any value matters.
pub fn is_bytewise(program: &Program) -> bool {
    fn low_byte(expr: &Expr) -> bool {
        match expr.node() {
            Node::Binary(Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor, a, b) => {
                low_byte(a) && low_byte(b)
            }
            Node::Binary(Op::Shl, a, b) => low_byte(a) && b.constant().is_some(),
            _ => range(expr).1 <= 255 && expr.operands().all(byte),
        }
    }
    fn byte(expr: &Expr) -> bool {
        range(expr).1 <= 255 && low_byte(expr)
    }
    let mut bytewise = true;
    walk(&program.body, &mut |stmt| {
        bytewise &= match stmt {
            Stmt::Set { var, index, value } => {
                program.var(*var).bits <= 8 && byte(index) && low_byte(value)
            }
            _ => stmt.exprs().all(byte),
        };
    });
    bytewise
}

/// The variables that a block writes.
pub fn stores(block: &[Stmt]) -> HashSet<VarId> {
    let mut vars = HashSet::new();
    walk(block, &mut |stmt| {
        if let Stmt::Set { var, .. } = stmt {
            vars.insert(*var);
        }
    });
    vars
}

/// The variables that a block reads.
pub fn loads(block: &[Stmt]) -> HashSet<VarId> {
    let mut vars = HashSet::new();
    walk(block, &mut |stmt| {
        stmt.exprs().for_each(|expr| expr.each_load(&mut |var, _| _ = vars.insert(var)));
    });
    vars
}

/// Drops stores that nothing reads, and says whether there were any.
fn drop_idle(program: &mut Program) -> bool {
    let mut read = loads(&program.body);
    read.extend(program.outputs.iter().flat_map(|port| &port.vars));
    let mut dropped = false;
    rewrite(program, &mut |builder, stmt| match stmt {
        Stmt::Set { var, .. } if !read.contains(&var) => dropped = true,
        Stmt::If { condition, then, otherwise } => builder.branch(condition, then, otherwise),
        Stmt::For { counter, count, limit, body } => builder.repeat(counter, count, limit, body),
        stmt => builder.block.push(stmt),
    });
    dropped
}

/// Folds the comparisons whose answers a compiler would see and warn of, and joins tests for zero.
fn settle(expr: &Expr) -> Expr {
    let expr = expr.map(settle);
    match expr.node() {
        Node::Binary(op @ (Op::Eq | Op::Ne), a, b)
            if b.constant() == Some(0)
                && matches!(a.node(), Node::Binary(Op::Or, ..))
                && settled(*op, a, b).is_none() =>
        {
            Expr::binary(*op, any_bits(a), b.clone())
        }
        Node::Binary(op @ (Op::Eq | Op::Ne | Op::Lt | Op::Le), a, b) => {
            settled(*op, a, b).map_or(expr.clone(), |answer| u128::from(answer).into())
        }
        Node::Binary(Op::Or, a, b) => match (tested(a), tested(b)) {
            (Some(a), Some(b)) => any_bits(&a.or(b)).differs(0),
            _ => expr,
        },
        _ => expr,
    }
}

/// A number that is zero just when this union is. Fields of one cell are tested together, and the
/// union nests to the right, where an 8-bit compiler needs no temporaries.
fn any_bits(union: &Expr) -> Expr {
    let mut fields: Vec<(Expr, u128)> = Vec::new();
    let mut waiting = vec![union.clone()];
    while let Some(term) = waiting.pop() {
        if let Node::Binary(Op::Or, a, b) = term.node() {
            waiting.extend([a.clone(), b.clone()]);
            continue;
        }
        let field = unshifted(&term).unwrap_or(term.clone());
        let (whole, bits) = match field.node() {
            Node::Binary(Op::And, whole, bits) if is_simple(whole) && range(whole).1 <= 255 => {
                bits.constant().map_or((term, None), |bits| (whole.clone(), Some(bits)))
            }
            _ => (term, None),
        };
        let bits = bits.unwrap_or(u128::MAX);
        match fields.iter_mut().find(|known| known.0 == whole) {
            Some(known) => known.1 |= bits,
            None => fields.push((whole, bits)),
        }
    }
    let fields = fields.into_iter().map(|(whole, bits)| match bits {
        u128::MAX => whole,
        _ => whole.and(bits),
    });
    let (simple, others): (Vec<_>, Vec<_>) = fields.partition(is_simple);
    let others = others.into_iter().rev().fold(Expr::from(0), |all, field| all.or(field));
    simple.into_iter().fold(others, |all, field| field.or(all))
}

/// What a condition compares with zero, if it holds for any other number.
fn tested(condition: &Expr) -> Option<&Expr> {
    match condition.node() {
        Node::Binary(Op::Ne, a, b) if b.constant() == Some(0) => Some(a),
        _ => None,
    }
}

/// The answer to a comparison, if the operands' forms give it away.
fn settled(op: Op, a: &Expr, b: &Expr) -> Option<bool> {
    let (x, y) = (range(a), range(b));
    let clash = match (a.node(), b.constant()) {
        (Node::Binary(Op::And, _, bits), Some(value)) => bits.constant().map(|bits| value & !bits),
        (Node::Binary(Op::Or, _, bits), Some(value)) => bits.constant().map(|bits| bits & !value),
        _ => None,
    };
    match op {
        _ if a == b => Some(op.apply(0, 0) == 1),
        Op::Eq | Op::Ne if x.1 < y.0 || y.1 < x.0 || clash.is_some_and(|bits| bits != 0) => {
            Some(op == Op::Ne)
        }
        Op::Lt | Op::Le if op.apply(x.1, y.0) == op.apply(x.0, y.1) => {
            Some(op.apply(x.1, y.0) == 1)
        }
        _ => None,
    }
}

/// Whether it is a constant, or a cell at a constant index.
pub fn is_simple(expr: &Expr) -> bool {
    match expr.node() {
        Node::Load(_, index) => index.constant().is_some(),
        node => matches!(node, Node::Const(_)),
    }
}

/// Computes a value that is known not to exceed `max` into a new variable.
pub fn hold(builder: &mut Builder, value: &Expr, max: u128) -> Expr {
    let var = builder.var("", bit_length(range(value).1.min(max)), 1);
    builder.set(var, value);
    builder.get(var)
}
