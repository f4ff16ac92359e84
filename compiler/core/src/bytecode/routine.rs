//! Writes a lowered program as stack code.

use std::collections::HashMap;

use pws_runtime::bytecode::{Binary, Instruction, Port, Role, Routine, Variable};

use crate::ir::{self, Expr, Node, Op, Program, Stmt, Table, Unary};

/// The tables of all routines, each once.
#[derive(Default)]
pub struct Tables {
    positions: HashMap<Table, u32>,
    pub entries: Vec<Vec<u64>>,
}

/// The routine for a program that is lowered to 64-bit words.
pub fn write(program: &Program, tables: &mut Tables) -> Routine {
    let mut writer = Writer { program, tables, code: Vec::new() };
    writer.block(&program.body);
    let variable = |var: &ir::Var| Variable { bits: var.bits as u8, len: var.len };
    Routine {
        variables: program.vars.iter().map(variable).collect(),
        inputs: program.inputs.iter().map(port).collect(),
        outputs: program.outputs.iter().map(port).collect(),
        code: writer.code,
    }
}

fn port(port: &ir::Port) -> Port {
    let role = match port.role {
        ir::Role::State(leaf) => Role::State(leaf as u32),
        ir::Role::Salt(leaf) => Role::Salt(leaf as u32),
        ir::Role::Key(leaf) => Role::Key(leaf as u32),
        ir::Role::Symbols => Role::Symbols,
        ir::Role::Length => Role::Length,
        ir::Role::Warnings => Role::Warnings,
        ir::Role::Alias => Role::Alias,
        ir::Role::Shunned => Role::Shunned,
        ir::Role::Given(field) => Role::Given(field as u32),
        ir::Role::Seeded => Role::Seeded,
        ir::Role::Seed => Role::Seed,
        ir::Role::Attempt => Role::Attempt,
        ir::Role::Text => Role::Text,
        ir::Role::TextLength => Role::TextLength,
    };
    Port { role, variables: port.vars.iter().map(|var| var.0).collect() }
}

fn operation(op: Op) -> Binary {
    macro_rules! same {
        ($($name:ident)*) => {
            match op { $(Op::$name => Binary::$name),* }
        };
    }
    same!(Add Sub Mul Div Rem And Or Xor Shl Shr Eq Ne Lt Le)
}

/// The nodes in a test that is worth jumping over.
const LONG_TEST: usize = 10;

fn size(expr: &Expr) -> usize {
    1 + expr.operands().map(size).sum::<usize>()
}

struct Writer<'a> {
    program: &'a Program,
    tables: &'a mut Tables,
    code: Vec<Instruction>,
}

impl Writer<'_> {
    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Set { var, value, .. } if self.program.var(*var).len == 1 => {
                    self.apply([value], Instruction::Set(var.0));
                }
                Stmt::Set { var, index, value } => {
                    self.apply([index, value], Instruction::Store(var.0));
                }
                Stmt::If { condition, then, otherwise } => {
                    self.apply([condition], Instruction::If);
                    self.block(then);
                    if !otherwise.is_empty() {
                        self.code.push(Instruction::Else);
                        self.block(otherwise);
                    }
                    self.code.push(Instruction::End);
                }
                Stmt::For { counter, count, limit, body } => {
                    self.apply([count], Instruction::For(counter.0, *limit));
                    self.block(body);
                    self.code.push(Instruction::End);
                }
                Stmt::Check { condition, site, detail } => self.check(condition, site.0, detail),
                Stmt::Mark(_) => {}
            }
        }
    }

    /// Where one flag is enough to pass a long test, a jump costs the interpreter less than the
    /// rest of the test does.
    fn check(&mut self, condition: &Expr, site: u32, detail: &Expr) {
        if let Node::Binary(Op::Or, flag, rest) = condition.node()
            && matches!(flag.node(), Node::Load(..))
            && size(rest) >= LONG_TEST
        {
            self.apply([&flag.equals(0)], Instruction::If);
            self.check(rest, site, detail);
            return self.code.push(Instruction::End);
        }
        self.apply([condition], Instruction::Unless);
        self.apply([detail], Instruction::Fail(site));
    }

    fn apply<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>, last: Instruction) {
        operands.into_iter().for_each(|operand| self.expr(operand));
        self.code.push(last);
    }

    fn expr(&mut self, expr: &Expr) {
        let last = match expr.node() {
            Node::Const(number) => Instruction::Push(*number as u64),
            Node::Load(var, _) if self.program.var(*var).len == 1 => {
                return self.code.push(Instruction::Get(var.0));
            }
            Node::Load(var, _) => Instruction::Load(var.0),
            Node::Lookup(table, _) => Instruction::Lookup(self.tables.position(table)),
            Node::Unary(Unary::Count, _) => Instruction::Count,
            Node::Unary(Unary::Parity, _) => Instruction::Parity,
            Node::Unary(Unary::Reverse(_), _) => unreachable!("lowering removes reversals"),
            Node::Binary(op, ..) => Instruction::Binary(operation(*op)),
            Node::Select(..) => Instruction::Select,
        };
        self.apply(expr.operands(), last);
    }
}

impl Tables {
    fn position(&mut self, table: &Table) -> u32 {
        *self.positions.entry(table.clone()).or_insert_with(|| {
            self.entries.push(table.entries().iter().map(|&entry| entry as u64).collect());
            self.entries.len() as u32 - 1
        })
    }
}
