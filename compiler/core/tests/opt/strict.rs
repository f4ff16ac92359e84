//! Runs a lowered program as a back end would, and panics where it breaks the contract.

use pws_compiler::ir::{Expr, Failure, Machine, Node, Op, Port, Program, Role, Stmt, Unary, mask};

/// The cells of each port.
pub type Cells = Vec<(Role, Vec<u128>)>;

struct Strict<'a> {
    program: &'a Program,
    word: u32,
    memory: Machine<'a>,
}

/// The outputs of a plain program on the reference evaluator.
pub fn run_plain(program: &Program, inputs: &Cells) -> Result<Cells, Failure> {
    let mut machine = Machine::new(&program.vars);
    fill(&mut machine, program, 128, inputs);
    machine.run(&program.body)?;
    Ok(outputs(&machine, program, 128))
}

/// The outputs of a lowered program, whose memory starts with every bit set.
pub fn run_lowered(program: &Program, word: u32, inputs: &Cells) -> Result<Cells, Failure> {
    let mut memory = Machine::new(&program.vars);
    for (id, var) in (0..).zip(&program.vars) {
        assert!(var.bits <= word, "a variable is wider than the word");
        let id = pws_compiler::ir::VarId(id);
        let ports = program.inputs.iter().chain(&program.outputs);
        assert!(ports.filter(|port| port.vars.contains(&id)).count() <= 1);
        memory.write(id, (0..var.len).map(|_| u128::MAX));
    }
    fill(&mut memory, program, word, inputs);
    let mut strict = Strict { program, word, memory };
    strict.run(&program.body)?;
    Ok(outputs(&strict.memory, program, word))
}

fn fill(machine: &mut Machine, program: &Program, word: u32, inputs: &Cells) {
    for port in &program.inputs {
        let cells = &inputs.iter().find(|(role, _)| *role == port.role).unwrap().1;
        for (at, &var) in (0..).zip(&port.vars) {
            machine.write(var, cells.iter().map(|cell| cell >> (at * word)));
        }
    }
}

fn outputs(machine: &Machine, program: &Program, word: u32) -> Cells {
    let cell = |port: &Port, index: u32| {
        let words = (0..).zip(&port.vars);
        words.map(|(at, &var)| machine.get(var, index.into()) << (at * word)).sum()
    };
    let cells = |port: &Port| (0..program.var(port.vars[0]).len).map(|i| cell(port, i)).collect();
    program.outputs.iter().map(|port| (port.role, cells(port))).collect()
}

impl Strict<'_> {
    /// A value whose higher bits matter, and so must not depend on where arithmetic wraps.
    fn exact(&self, expr: &Expr) -> u128 {
        let (narrow, wide) = self.eval(expr);
        assert_eq!(narrow, wide, "bits above the word are left in {expr:?}");
        narrow
    }

    fn index(&self, expr: &Expr, len: usize) -> u128 {
        let index = self.exact(expr);
        assert!(index < len as u128, "index {index} of {len}");
        index
    }

    /// The value with wrapping at the word, and at 128 bits.
    fn eval(&self, expr: &Expr) -> (u128, u128) {
        let value = match expr.node() {
            Node::Const(number) => *number,
            Node::Load(var, index) => {
                let len = self.program.var(*var).len;
                assert!(len > 1 || index.constant() == Some(0));
                self.memory.get(*var, self.index(index, len as usize))
            }
            Node::Lookup(table, index) => {
                assert!(table.max() <= mask(self.word));
                table.get(self.index(index, table.entries().len()))
            }
            Node::Unary(op, a) => {
                assert!(!matches!(op, Unary::Reverse(_)));
                op.apply(self.exact(a))
            }
            Node::Select(condition, a, b) => {
                return [self.eval(b), self.eval(a)][self.index(condition, 2) as usize];
            }
            Node::Binary(op @ (Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor), a, b) => {
                let (a, b) = (self.eval(a), self.eval(b));
                return (op.apply(a.0, b.0) & mask(self.word), op.apply(a.1, b.1));
            }
            Node::Binary(Op::Shl, a, b) => {
                let (a, count) = (self.eval(a), self.index(b, self.word as usize));
                return (a.0 << count & mask(self.word), a.1 << count);
            }
            Node::Binary(Op::Shr, a, b) => self.exact(a) >> self.index(b, self.word as usize),
            Node::Binary(op, a, b) => {
                let (a, b) = (self.exact(a), self.exact(b));
                assert!(b != 0 || !matches!(op, Op::Div | Op::Rem));
                op.apply(a, b)
            }
        };
        assert!(value <= mask(self.word).min(expr.max()), "{value} is too great for {expr:?}");
        (value, value)
    }

    fn run(&mut self, block: &[Stmt]) -> Result<(), Failure> {
        for stmt in block {
            match stmt {
                Stmt::Set { var, index, value } => {
                    let shape = self.program.var(*var);
                    let (index, value) =
                        (self.index(index, shape.len as usize), self.eval(value).0);
                    assert!(value <= mask(shape.bits), "{value} needs a mask in {stmt:?}");
                    self.memory.set(*var, index, value);
                }
                Stmt::If { condition, then, otherwise } => {
                    self.run([otherwise, then][self.index(condition, 2) as usize])?;
                }
                Stmt::For { counter, count, limit, body } => {
                    for round in 0..self.index(count, *limit as usize + 1) {
                        self.memory.set(*counter, 0, round);
                        self.run(body)?;
                    }
                }
                Stmt::Check { condition, site, detail } => {
                    if self.index(condition, 2) == 0 {
                        let detail = self.exact(detail).try_into().unwrap();
                        return Err(Failure { site: *site, detail });
                    }
                }
                Stmt::Mark(_) => panic!("a mark is left"),
            }
        }
        Ok(())
    }
}
