//! Evaluates terms on many rows at once, in the narrowest lanes that give the same results.

use std::ops::{Shl, Shr};

use pws_compiler::ir::{Op, Unary};
use rustc_hash::FxHashMap;

use crate::symbolic::{Kind, Problem, Term};

/// Rows that one pass over a tape handles.
const LANES: usize = 64;

/// A machine word that holds the low bits of a value.
trait Lane: Copy + Into<u128> + Shl<u32, Output = Self> + Shr<u32, Output = Self> {
    const BITS: u32;
    fn wrap(number: u128) -> Self;
}

macro_rules! lanes {
    ($($ty:ty),*) => {$(
        impl Lane for $ty {
            const BITS: u32 = <$ty>::BITS;
            #[inline]
            fn wrap(number: u128) -> Self {
                number as $ty
            }
        }
    )*};
}
lanes!(u32, u64, u128);

#[derive(Debug)]
enum Action {
    /// Fetches the input at this position in each row.
    Load(usize),
    /// A shift by a constant, which vector units do best.
    Shift(Op, Term, u32),
    /// Any other operation. Its operands are registers.
    Compute(Kind),
}

/// Straight-line code for some terms of a problem.
#[derive(Debug)]
pub struct Tape {
    /// Each action, with the register that it fills.
    code: Vec<(Action, usize)>,
    registers: usize,
    results: Vec<usize>,
    /// The values in a row.
    inputs: usize,
    /// The bits that a lane must hold.
    width: u32,
}

impl Tape {
    pub fn new(problem: &Problem, results: &[Term]) -> Tape {
        let cone = problem.cone(results);
        let mut last_use: FxHashMap<Term, Term> = FxHashMap::default();
        for &term in &cone {
            last_use.extend(problem[term].kind.operands().map(|operand| (operand, term)));
        }
        results.iter().for_each(|result| _ = last_use.remove(result));
        let (mut homes, mut free) = (FxHashMap::<Term, Term>::default(), Vec::new());
        let mut width = results.iter().map(|&result| problem[result].width()).max().unwrap_or(0);
        let (mut code, mut registers) = (Vec::new(), 0);
        for term in cone {
            let kind = &problem[term].kind;
            // Ring operations are right in their low bits whatever is lost above. Others need
            // their operands whole.
            let lossy = match kind {
                Kind::Binary(Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor, ..) => 2,
                Kind::Binary(Op::Shl, ..) => 1,
                Kind::Select(..) => 3,
                _ => 0,
            };
            width = kind.operands().skip(lossy).map(|a| problem[a].width()).fold(width, u32::max);
            let action = match *kind {
                Kind::Input => Action::Load(term.index()),
                Kind::Binary(op @ (Op::Shl | Op::Shr), a, b) if problem[b].constant().is_some() => {
                    Action::Shift(op, homes[&a], problem[b].low.min(128) as u32)
                }
                _ => Action::Compute(kind.map(|operand| homes[&operand])),
            };
            let home = free.pop().unwrap_or_else(|| {
                registers += 1;
                Term(registers - 1)
            });
            homes.insert(term, home);
            code.push((action, home.index()));
            for operand in kind.operands() {
                if last_use.get(&operand) == Some(&term) {
                    last_use.remove(&operand);
                    free.push(homes[&operand]);
                }
            }
        }
        let results = results.iter().map(|result| homes[result].index()).collect();
        Tape { code, registers: registers as usize, results, inputs: problem.inputs, width }
    }

    /// What it costs to run this many rows, in steps.
    pub fn cost(&self, rows: usize) -> u64 {
        let passes = rows.div_ceil(LANES) * self.code.len();
        (passes as u64 * u64::from(self.width.max(32).next_power_of_two())).div_ceil(64)
    }

    /// Runs on `count` rows that lie end to end, and tells `visit` each row's position and results.
    pub fn run(
        &self,
        rows: &[impl Copy + Into<u128>],
        count: usize,
        visit: impl FnMut(usize, &[u128]),
    ) {
        match self.width {
            0..=32 => self.run_in::<u32>(rows, count, visit),
            33..=64 => self.run_in::<u64>(rows, count, visit),
            _ => self.run_in::<u128>(rows, count, visit),
        }
    }

    fn run_in<L: Lane>(
        &self,
        rows: &[impl Copy + Into<u128>],
        count: usize,
        mut visit: impl FnMut(usize, &[u128]),
    ) {
        let mut registers = vec![[L::wrap(0); LANES]; self.registers];
        let mut results = vec![0; self.results.len()];
        for first in (0..count).step_by(LANES) {
            let lanes = LANES.min(count - first);
            self.pass(&rows[first * self.inputs..(first + lanes) * self.inputs], &mut registers);
            for (lane, row) in (first..first + lanes).enumerate() {
                for (result, &home) in results.iter_mut().zip(&self.results) {
                    *result = registers[home][lane].into();
                }
                visit(row, &results);
            }
        }
    }

    fn pass<L: Lane>(&self, rows: &[impl Copy + Into<u128>], registers: &mut [[L; LANES]]) {
        for (action, home) in &self.code {
            // An action never reads the register that it fills.
            let (below, rest) = registers.split_at_mut(*home);
            let (out, above) = rest.split_at_mut(1);
            let read = |term: Term| {
                below.get(term.index()).unwrap_or_else(|| &above[term.index() - home - 1])
            };
            let out = &mut out[0];
            match *action {
                Action::Load(input) => {
                    out.iter_mut()
                        .zip(rows.chunks(self.inputs))
                        .for_each(|(out, row)| *out = L::wrap(row[input].into()));
                }
                Action::Shift(_, _, count) if count >= L::BITS => out.fill(L::wrap(0)),
                Action::Shift(Op::Shl, a, count) => fill(out, read(a), |a| a << count),
                Action::Shift(_, a, count) => fill(out, read(a), |a| a >> count),
                Action::Compute(Kind::Input) => {}
                Action::Compute(Kind::Const(number)) => out.fill(L::wrap(number)),
                Action::Compute(Kind::Lookup(ref table, a)) => {
                    fill(out, read(a), |a| L::wrap(table.get(a.into())));
                }
                Action::Compute(Kind::Unary(Unary::Parity, a)) => {
                    fill(out, read(a), |a| L::wrap(Unary::Parity.apply(a.into())));
                }
                Action::Compute(Kind::Unary(op, a)) => {
                    fill(out, read(a), |a| L::wrap(op.apply(a.into())))
                }
                Action::Compute(Kind::Binary(op, a, b)) => binary(op, out, read(a), read(b)),
                Action::Compute(Kind::Select(test, a, b)) => {
                    let (test, a, b) = (read(test), read(a), read(b));
                    for lane in 0..LANES {
                        out[lane] = std::hint::select_unpredictable(
                            test[lane].into() != 0,
                            a[lane],
                            b[lane],
                        );
                    }
                }
            }
        }
    }
}

#[inline]
fn fill<L: Lane>(out: &mut [L; LANES], from: &[L; LANES], change: impl Fn(L) -> L) {
    out.iter_mut().zip(from).for_each(|(out, &value)| *out = change(value));
}

fn binary<L: Lane>(op: Op, out: &mut [L; LANES], a: &[L; LANES], b: &[L; LANES]) {
    // One loop for each operation, so that each is narrowed and vectorised.
    macro_rules! loops {
        ($($name:ident)*) => {
            match op {$(
                Op::$name => for lane in 0..LANES {
                    out[lane] = L::wrap(Op::$name.apply(a[lane].into(), b[lane].into()));
                },
            )*}
        };
    }
    loops!(Add Sub Mul Div Rem And Or Xor Shl Shr Eq Ne Lt Le);
}

/// Tests conditions in stages, so that cheap ones spare most rows the dear ones.
#[derive(Debug)]
pub struct Filter {
    stages: Vec<Tape>,
}

impl Filter {
    pub fn new(problem: &Problem, conditions: &[Term]) -> Filter {
        const GROWTH: usize = 4;
        let mut conditions = conditions.to_vec();
        conditions.sort_unstable();
        let mut seen = vec![false; problem.nodes.len()];
        let (mut stages, mut first, mut size) = (Vec::new(), 0, 0);
        for (at, &condition) in conditions.iter().enumerate() {
            let (before, mut pending) = (size, vec![condition]);
            while let Some(term) = pending.pop() {
                if !std::mem::replace(&mut seen[term.index()], true) {
                    size += 1;
                    pending.extend(problem[term].kind.operands());
                }
            }
            if at > first && size > before * GROWTH {
                stages.push(Tape::new(problem, &conditions[first..at]));
                first = at;
            }
        }
        stages.extend((first < conditions.len()).then(|| Tape::new(problem, &conditions[first..])));
        Filter { stages }
    }

    /// Whether every row passes.
    pub fn is_empty(&self) -> bool {
        self.stages.is_empty()
    }

    /// The most that a row costs, in steps.
    pub fn cost(&self) -> f64 {
        self.stages.iter().map(|stage| stage.cost(LANES) as f64 / LANES as f64).sum()
    }

    /// Keeps those of `count` rows that pass, and returns their number and the steps taken.
    pub fn retain(&self, rows: &mut Vec<u128>, mut count: usize) -> (usize, u64) {
        let mut steps = 0;
        for stage in &self.stages {
            let mut kept = Vec::new();
            steps += stage.cost(count);
            stage.run(rows, std::mem::take(&mut count), |at, results| {
                if !results.contains(&0) {
                    kept.extend_from_slice(&rows[at * stage.inputs..][..stage.inputs]);
                    count += 1;
                }
            });
            *rows = kept;
        }
        (count, steps)
    }
}
