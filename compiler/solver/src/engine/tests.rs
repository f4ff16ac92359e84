//! Each part of the engine against the reference evaluator, on random programs.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use fastrand::Rng;
use pws_compiler::ir::{
    Builder, Expr, Machine, Op, Port, Program, Role, SiteId, Table, Unary, VarId,
};

use super::blast::blast;
use super::plan::Plan;
use super::relax::relax;
use super::{Prover, Space, Tour, count, list, sat};
use crate::symbolic::{Problem, Terms, unroll};
use crate::{Budget, Count, Verdict};

const BOUNDS: [(u128, u128); 3] = [(0, 7), (2, 10), (0, 4)];
const OPS: [Op; 14] = {
    use Op::*;
    [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Eq, Ne, Lt, Le]
};

struct Generator {
    random: Rng,
    vars: [VarId; 3],
}

impl Generator {
    fn expr(&mut self, builder: &Builder, depth: u32) -> Expr {
        let choice = self.random.u32(..if depth == 0 { 4 } else { 16 });
        let constant = [0, 1, 2, 3, 5, 7, 10, 15, 60, 125, 255, u128::MAX][self.random.usize(..12)];
        let var = self.vars[self.random.usize(..3)];
        let (op, cell) = (OPS[self.random.usize(..OPS.len())], self.random.u128(..3));
        let entries: Vec<u128> = (0..9)
            .map(|at| if cell == 0 { at ^ (at << 2) } else { self.random.u128(..20) })
            .collect();
        let mut inner = || self.expr(builder, depth.saturating_sub(1));
        match choice {
            0 => constant.into(),
            1..4 => builder.load(var, cell),
            4 => builder.load(var, inner()),
            5 => Expr::lookup(&Table::new(entries), inner()),
            6 => inner().unary([Unary::Count, Unary::Parity, Unary::Reverse(5)][cell as usize]),
            7 => inner().below(inner()).select(inner(), inner()),
            8 => inner().and(7).or(inner().shl(3)).bits(cell as u32 * 2, 3),
            9 => {
                inner().add(inner().mul(constant)).sub(inner()).rem(4 + cell).equals(inner().and(3))
            }
            10 => inner().add(inner()).add(inner()).rem(4 + cell).equals(cell),
            11 | 12 => Expr::binary(op, inner(), constant.into()),
            _ => Expr::binary(op, inner(), inner()),
        }
    }

    fn block(&mut self, builder: &mut Builder, depth: u32) {
        for _ in 0..3 {
            let (a, b) = (self.expr(builder, 2), self.expr(builder, 1));
            match self.random.u32(..if depth == 0 { 4 } else { 6 }) {
                0 => builder.check(a.and(3).differs(b.and(7).xor(1)), SiteId(0), 0),
                1..4 => builder.store(self.vars[self.random.usize(..3)], b.and(3), a),
                4 => {
                    let [then, otherwise] =
                        [(); 2].map(|()| builder.nested(|inner| self.block(inner, depth - 1)));
                    builder.branch(a.at_most(b), then, otherwise);
                }
                _ => builder.each(b, 3, |inner, round| {
                    inner.store(self.vars[1], &round, a.add(&round));
                    self.block(inner, depth - 1);
                }),
            }
        }
    }
}

/// A random problem that reports its inputs and a result, and the outputs of its solutions.
fn case(seed: u64) -> (Problem, BTreeSet<Vec<u128>>) {
    let mut builder = Builder::default();
    let vars = [4, 9, 128].map(|bits| builder.var("", bits, 3));
    let mut generator = Generator { random: Rng::with_seed(seed), vars };
    for cell in 0..3 {
        builder.store(vars[1], cell, builder.load(vars[0], 2 - cell));
        builder.store(vars[2], cell, builder.load(vars[0], cell));
    }
    generator.block(&mut builder, 1);
    let last = generator.expr(&builder, 3);
    builder.check(last.unary(Unary::Parity).equals(u128::from(seed % 2)), SiteId(0), 0);
    let port = |role, var| vec![Port { role, vars: vec![var], max: 15 }];
    let (inputs, outputs) = (port(Role::State(0), vars[0]), port(Role::Symbols, vars[1]));
    let program = Program { vars: builder.vars, inputs, outputs, body: builder.block };

    let mut solutions = BTreeSet::new();
    let [a, b, c] = BOUNDS.map(|(low, high)| low..=high);
    for row in a
        .flat_map(|a| b.clone().map(move |b| (a, b)))
        .flat_map(|(a, b)| c.clone().map(move |c| [a, b, c]))
    {
        let mut machine = Machine::new(&program.vars);
        machine.write(vars[0], row);
        if machine.run(&program.body).is_ok() {
            solutions.insert([row.to_vec(), machine.read(vars[1])].concat());
        }
    }
    let mut terms = Terms::new();
    let inputs = BOUNDS.map(|(low, high)| terms.input(low, high));
    let run = unroll(&mut terms, &program, |_, _| inputs.to_vec(), |_| true).unwrap();
    let conditions: Vec<_> = run.passes().collect();
    (terms.problem(&inputs, &conditions, &[&inputs, run.output(Role::Symbols)].concat()), solutions)
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("PWS_CASES").map_or(40, |cases| cases.parse().unwrap())
}

#[test]
fn every_plan_at_any_effort_holds_the_solutions() {
    for seed in seeds() {
        let (problem, solutions) = case(seed);
        let blasted = blast(&problem, 1 << 16);
        for (plan, steps) in Plan::all(&blasted, false)
            .iter()
            .flat_map(|plan| [(plan, 0), (plan, 300), (plan, 1 << 20)])
        {
            let Ok((diagram, untested)) = relax(&blasted, plan, &mut Budget::new(steps)) else {
                assert!(steps < 1 << 20, "seed {seed}");
                continue;
            };
            let (space, mut found) = (Space::new(&problem, diagram, &untested), Vec::new());
            let tally = space.each(Tour::Ordered, &mut Budget::default(), |outputs| {
                found.push(outputs);
                ControlFlow::Continue(())
            });
            found.sort();
            assert!(tally.complete && found.iter().eq(&solutions), "seed {seed}, {steps} steps");
            assert_eq!(space.diagram.count(), Ok(tally.tried.into()), "seed {seed}");
            space.each(Tour::Random(seed), &mut Budget::new(1), |outputs| {
                assert!(solutions.contains(&outputs), "seed {seed}");
                ControlFlow::Continue(())
            });
        }
    }
}

#[test]
fn the_sat_solver_finds_each_solution_once() {
    for seed in seeds().step_by(3) {
        let (problem, solutions) = case(seed);
        let (mut rows, complete) =
            sat::solve(&blast(&problem, 1 << 20), 3, 1000, &mut Budget::default());
        rows.sort();
        assert!(
            complete && rows.iter().eq(solutions.iter().map(|outputs| &outputs[..3])),
            "seed {seed}"
        );
    }
}

#[test]
fn counts_lists_and_proofs_are_right() {
    for seed in seeds() {
        let ((problem, solutions), budget) = (case(seed), &mut Budget::default());
        match Prover::default().impossible(&problem, budget) {
            Verdict::Refuted(outputs) => assert!(solutions.contains(&outputs), "seed {seed}"),
            verdict => assert!(verdict == Verdict::Proved && solutions.is_empty(), "seed {seed}"),
        }
        let problems = [problem.untangled().unwrap_or(problem)];
        assert_eq!(count(&problems, budget), Count::from(solutions.len() as u64), "seed {seed}");
        let found = list(&problems, 1000, budget);
        assert!(found.complete && found.outputs == solutions, "seed {seed}");
    }
}
