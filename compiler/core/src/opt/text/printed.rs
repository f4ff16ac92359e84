//! A decoder for only the passwords that the encoder prints.

use std::collections::BTreeSet;

use crate::codec::{GIVE_UP, Target};
use crate::ir::{Expr, Program, Role, SiteId, Stmt, VarId, walk};
use crate::opt::code::{Step, each_step};
use crate::opt::execute::{Limits, execute};
use crate::{Mark, Scheme, Watched};

/// The decoder without its `accept`s, if it has any and they are proved to leave printed
/// passwords alone. What it takes is printed, so the whole decoder agrees; it gives up on the rest.
pub(super) fn for_printed(scheme: &Scheme, target: Target) -> Option<Program> {
    fn give_up(block: &mut [Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Check { site, detail, .. } => (*site, *detail) = (GIVE_UP, 0.into()),
                Stmt::If { then, otherwise, .. } => {
                    [then, otherwise].into_iter().for_each(|block| give_up(block))
                }
                Stmt::For { body, .. } => give_up(body),
                _ => {}
            }
        }
    }
    let alias = scheme.decode.output(Role::Alias)?.vars[0];
    let is_mark = |stmt: &Stmt| matches!(stmt, Stmt::Mark(_));
    let mut can_fail = None;
    // The variables of a statement that encoding passes without failing or changing them.
    let mut idle = |mark: &Stmt| {
        let Stmt::Mark(id) = mark else { return None };
        let Mark { made, consumed, .. } = &scheme.marks[id.0 as usize];
        let vars =
            |all: &[Watched]| all.iter().flat_map(|one| one.vars.clone()).collect::<Vec<_>>();
        let code =
            scheme.encode.body.split_inclusive(is_mark).find(|code| code.last() == Some(mark))?;
        let own = Some(vars(made)).filter(|own| *own == vars(consumed) && !sets(code, own))?;
        let can_fail = can_fail.get_or_insert_with(|| sites_left(&scheme.encode, target));
        let mut passes = true;
        walk(code, &mut |stmt| {
            passes &= !matches!(stmt, Stmt::Check { site, .. } if can_fail.contains(site))
        });
        passes.then_some(own)
    };
    let mut body = Vec::new();
    for code in scheme.decode.body.split_inclusive(is_mark) {
        // An `accept` raises the alias and then replaces its variables. What comes before that
        // may belong to a statement that has no mark.
        let raises = |stmt: &Stmt| matches!(stmt, Stmt::Set { var, value, .. } if *var == alias && value.max() > 0);
        match code.iter().rposition(raises).and_then(|at| Some((at, idle(code.last()?)?))) {
            Some((at, own)) => {
                let rest =
                    code[at + 1..].iter().filter(|&stmt| !sets(std::slice::from_ref(stmt), &own));
                body.extend(code[..at].iter().chain(rest).cloned());
            }
            None => body.extend_from_slice(code),
        }
    }
    if body.len() == scheme.decode.body.len() {
        return None;
    }
    // A password that needs an `also` is not printed either, so an `accept` might change it.
    let printed = Expr::load(alias, 1, 0.into()).not();
    body.push(Stmt::Check { condition: printed, site: GIVE_UP, detail: 0.into() });
    give_up(&mut body);
    Some(Program { body, ..scheme.decode.clone() })
}

/// Whether some code stores to any of these variables.
fn sets(code: &[Stmt], vars: &[VarId]) -> bool {
    let mut found = false;
    walk(code, &mut |stmt| found |= matches!(stmt, Stmt::Set { var, .. } if vars.contains(var)));
    found
}

/// The checks of a program that ranges do not settle.
fn sites_left(program: &Program, target: Target) -> BTreeSet<SiteId> {
    let mut sites = BTreeSet::new();
    each_step(
        &mut execute(program, target, Limits::new(program, target.goal)).steps,
        &mut |step| {
            if let Step::Check { site, .. } = step {
                sites.insert(*site);
            }
        },
    );
    sites
}
