//! A decoder for only the passwords that the encoder prints.

use crate::codec::GIVE_UP;
use crate::ir::{Program, Role, Stmt, walk};
use crate::{Mark, Scheme};

/// The decoder without its `accept`s, if it has any and they are proved to leave printed
/// passwords alone. What it takes is printed, so the whole decoder agrees; it gives up on the rest.
pub(super) fn for_printed(scheme: &Scheme) -> Option<Program> {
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
    // Whether encoding passes a statement without a check, and leaves its variables as they were.
    let idle = |mark: &Stmt| {
        let mut statements = scheme.encode.body.split_inclusive(is_mark);
        let (Stmt::Mark(id), Some(code)) =
            (mark, statements.find(|code| code.last() == Some(mark)))
        else {
            return false;
        };
        let Mark { made, consumed, .. } = &scheme.marks[id.0 as usize];
        let [made, consumed] =
            [made, consumed].map(|all| all.iter().flat_map(|w| &w.vars).collect::<Vec<_>>());
        let mut idle = made == consumed && !made.is_empty();
        walk(code, &mut |stmt| match stmt {
            Stmt::Set { var, .. } => idle &= !made.contains(&var),
            Stmt::Check { .. } => idle = false,
            _ => {}
        });
        idle
    };
    let mut body = Vec::new();
    for code in scheme.decode.body.split_inclusive(is_mark) {
        let raises = |stmt: &Stmt| matches!(stmt, Stmt::Set { var, value, .. } if *var == alias && value.max() > 0);
        let accepts = !body.is_empty() && code.iter().any(raises) && code.last().is_some_and(idle);
        body.extend_from_slice(if accepts { &[] } else { code });
    }
    give_up(&mut body);
    (body.len() < scheme.decode.body.len()).then(|| Program { body, ..scheme.decode.clone() })
}
