//! Asks a SAT solver for solutions, where diagrams are too wide and solutions too rare to meet.

use std::cell::Cell;

use batsat::{Callbacks, Lit, Solver, SolverInterface, SolverOpts, lbool};

use super::blast::Blasted;
use super::circuit::{Gate, Wire};
use crate::Budget;

/// Counts down the solver's decisions, since it asks whether to stop before each.
struct Countdown(Cell<u64>);

impl Callbacks for Countdown {
    fn stop(&self) -> bool {
        self.0.set(self.0.get().saturating_sub(1));
        self.0.get() == 0
    }
}

/// Up to `limit` rows of `inputs` values that meet every condition, and whether there are no more.
pub fn solve(
    blasted: &Blasted,
    inputs: usize,
    limit: usize,
    budget: &mut Budget,
) -> (Vec<Vec<u128>>, bool) {
    /// The steps that it takes to hand a gate to the solver.
    const LOADING: u64 = 8;
    let Blasted { circuit, bits, bounds, conditions, .. } = blasted;
    let gates = circuit.gates.len() as u64;
    let Some(conditions) = conditions.iter().copied().collect::<Option<Vec<Wire>>>() else {
        return (Vec::new(), false);
    };
    // A decision propagates through some share of the circuit.
    let price = 16 + gates / 64;
    let decisions = budget.left().saturating_sub(gates * LOADING) / price;
    if decisions == 0 {
        return (Vec::new(), false);
    }
    let mut solver = Solver::new(SolverOpts::default(), Countdown(Cell::new(decisions)));
    let roots = || conditions.iter().chain(bounds).copied();
    let mut literals: Vec<Lit> = Vec::new();
    let mut read = vec![Lit::UNDEF; bits.len()];
    for (&gate, used) in circuit.gates.iter().zip(circuit.cone(roots())) {
        if !used && !matches!(gate, Gate::Input(_)) {
            literals.push(Lit::UNDEF);
            continue;
        }
        let out = Lit::new(solver.new_var_default(), true);
        let of = |wire: Wire| literals[wire.gate()] ^ wire.inverted();
        let mux = |test: Lit, a: Lit, b: Lit| {
            vec![
                vec![!test, !a, out],
                vec![!test, a, !out],
                vec![test, !b, out],
                vec![test, b, !out],
            ]
        };
        let clauses = match gate {
            Gate::False => vec![vec![!out]],
            Gate::Input(bit) => {
                read[bit as usize] = out;
                Vec::new()
            }
            Gate::And(a, b) => {
                vec![vec![!out, of(a)], vec![!out, of(b)], vec![out, of(!a), of(!b)]]
            }
            Gate::Xor(a, b) => mux(of(a), of(!b), of(b)),
            Gate::Mux(test, a, b) => mux(of(test), of(a), of(b)),
            Gate::Sum(a, _) => vec![vec![!out, of(a)], vec![out, of(!a)]],
        };
        clauses.into_iter().for_each(|mut clause| _ = solver.add_clause_reuse(&mut clause));
        literals.push(out);
    }
    for root in roots() {
        solver.add_clause_reuse(&mut vec![literals[root.gate()] ^ root.inverted()]);
    }
    let (mut rows, mut outcome) = (Vec::new(), lbool::TRUE);
    while rows.len() < limit {
        outcome = solver.solve_limited(&[]);
        if outcome != lbool::TRUE {
            break;
        }
        let (mut row, mut another) = (vec![0; inputs], Vec::new());
        for (bit, &literal) in bits.iter().zip(&read) {
            let set = solver.value_lit(literal) == lbool::TRUE;
            row[bit.input] |= u128::from(set) << bit.place;
            another.push(literal ^ set);
        }
        rows.push(row);
        solver.add_clause_reuse(&mut another);
    }
    budget.spend(gates * LOADING + (decisions - solver.cb().0.get()) * price);
    (rows, outcome == lbool::FALSE)
}
