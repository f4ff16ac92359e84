//! The optimiser. `docs/optimiser.md` describes its passes and its cost model.

mod affine;
mod arrays;
mod checks;
pub(crate) mod code;
mod cost;
mod execute;
mod fuse;
mod gates;
pub(crate) mod graph;
mod known;
mod listing;
mod matrix;
pub(crate) mod memory;
mod simplify;
mod sums;
mod synthesis;
mod tabulate;
pub(crate) mod text;

pub use listing::listing;
pub use matrix::as_matrix;

use crate::codec::{Goal, Target};
use crate::ir::{Builder, Program};
use crate::lower::emit;
use execute::{Limits, execute};

/// The bytes that a scheme's tables may take in all, unless its own come to more.
pub(crate) const TABLE_BUDGET: usize = 48 * 1024;

/// A program that does the same, optimised and lowered as [`crate::codec`] describes.
pub fn optimise(program: &Program, target: Target) -> Program {
    optimise_within(program, target, TABLE_BUDGET / 2)
}

/// The same, adding tables only while all of the program's come to at most `allowance` bytes.
pub(crate) fn optimise_within(program: &Program, target: Target, allowance: usize) -> Program {
    let mut code = execute(&separate_ports(program), target, Limits::new(program, target.goal));
    if target.goal != Goal::None {
        arrays::forward(&mut code);
    }
    if target.goal == Goal::Speed {
        checks::expose_differences(&mut code);
        checks::join_by_root(&mut code);
        checks::screen(&mut code.graph, &mut code.steps);
        sums::add_in_lanes(&mut code);
        gates::merge_gates(&mut code);
        tabulate::tabulate(&mut code, allowance);
        fuse::fuse(&mut code, allowance);
        checks::merge(&mut code.graph, &mut code.steps);
    }
    emit(&mut code)
}

/// The same program, with a copy for each output whose variable is in another port too.
fn separate_ports(program: &Program) -> Program {
    let Program { vars, inputs, mut outputs, body } = program.clone();
    let mut taken = vec![false; vars.len()];
    inputs.iter().for_each(|port| taken[port.vars[0].0 as usize] = true);
    let mut out = Builder { vars, block: body };
    for port in &mut outputs {
        let shared = port.vars[0];
        if std::mem::replace(&mut taken[shared.0 as usize], true) {
            let var = program.var(shared);
            let copy = out.var(&var.name, var.bits, var.len);
            out.each(u128::from(var.len).into(), var.len, |out, i| {
                out.store(copy, &i, out.load(shared, &i));
            });
            port.vars[0] = copy;
        }
    }
    Program { vars: out.vars, inputs, outputs, body: out.block }
}
