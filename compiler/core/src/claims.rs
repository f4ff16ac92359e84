//! Settles the claims that ranges left open, by running the encoder.
//!
//! A claim is a check of kind [`SiteKind::Fault`]. It is proved if the inputs that can reach it
//! are few enough to try them all, and refuted by any state that fails it. What is neither stays
//! in the encoder as a run-time check, for the solver to decide.

use std::collections::{BTreeMap, BTreeSet};

use pws_runtime::SiteKind;
use pws_runtime::schema::{Leaf, Struct, Type, Value};

use crate::front::{shortened, steps};
use crate::ir::{Block, Failure, Machine, Role, SiteId, Stmt, VarId, walk};
use crate::{Diagnostic, Scheme};

/// The most steps for one claim, and for all together.
const STEPS_EACH: u64 = 1 << 20;
const STEPS_IN_ALL: u64 = 1 << 22;
/// The most inputs that are drawn where there are too many to try all.
const SAMPLES: u64 = 256;
/// The most times that the whole encoder runs to confirm a failure of its slice.
const CONFIRMATIONS: u32 = 64;

/// The cells that matter: for each variable, some of them or, for `None`, all.
type Needed = BTreeMap<VarId, Option<BTreeSet<u128>>>;

/// The statements that some checks depend on, and the inputs that those read.
struct Slice {
    code: Block,
    inputs: Vec<Input>,
}

/// One cell of the state, the salt or the key.
struct Input {
    role: Role,
    var: VarId,
    index: u128,
    min: u128,
    last: u128,
    codes: Option<Vec<u32>>,
}

impl Input {
    fn value(&self, digit: u128) -> u128 {
        self.codes.as_ref().map_or(self.min + digit, |codes| codes[digit as usize].into())
    }
}

/// Keeps, last statement first, what the chosen checks depend on.
fn slice(
    block: &[Stmt],
    chosen: &mut dyn FnMut(SiteId) -> bool,
    needed: &mut Needed,
    certain: bool,
) -> Block {
    let mut kept = Vec::new();
    for stmt in block.iter().rev() {
        let stmt = match stmt {
            Stmt::Check { site, .. } if chosen(*site) => stmt.clone(),
            Stmt::Set { var, index, .. } => match (needed.get_mut(var), index.constant()) {
                (Some(Some(cells)), Some(at)) if cells.contains(&at) => {
                    cells.retain(|&cell| !certain || cell != at);
                    stmt.clone()
                }
                (Some(Some(cells)), None) if !cells.is_empty() => stmt.clone(),
                (Some(None), _) => stmt.clone(),
                _ => continue,
            },
            Stmt::If { condition, then, otherwise } => {
                let (then, otherwise) =
                    (slice(then, chosen, needed, false), slice(otherwise, chosen, needed, false));
                if then.is_empty() && otherwise.is_empty() {
                    continue;
                }
                Stmt::If { condition: condition.clone(), then, otherwise }
            }
            Stmt::For { counter, count, limit, body } => {
                let mut size = 0;
                let body = loop {
                    let body = slice(body, chosen, needed, false);
                    let mut now = 0;
                    walk(&body, &mut |_| now += 1);
                    if std::mem::replace(&mut size, now) == now {
                        break body;
                    }
                };
                if body.is_empty() {
                    continue;
                }
                Stmt::For { counter: *counter, count: count.clone(), limit: *limit, body }
            }
            _ => continue,
        };
        for expr in stmt.exprs() {
            expr.each_load(&mut |var, index| match (
                needed.entry(var).or_insert(Some(BTreeSet::new())),
                index.constant(),
            ) {
                (Some(cells), Some(at)) => cells.extend([at]),
                (cells, _) => *cells = None,
            });
        }
        kept.push(stmt);
    }
    kept.reverse();
    kept
}

struct Prover<'s> {
    scheme: &'s Scheme,
    leaves: Vec<Leaf>,
    budget: u64,
    random: u128,
}

enum Verdict {
    Proved,
    Refuted(Diagnostic),
    Open,
}

impl Prover<'_> {
    /// The slice for a claim. With `refusals`, it also has the checks that turn states away first.
    fn slice(&self, claim: SiteId, refusals: bool) -> Slice {
        let (mut needed, mut met) = (Needed::new(), false);
        let mut chosen = |site| {
            met |= site == claim;
            site == claim || (refusals && met && self.scheme.site(site).kind == SiteKind::Refused)
        };
        let code = slice(&self.scheme.encode.body, &mut chosen, &mut needed, true);
        let mut inputs = Vec::new();
        for (port, leaf) in self.scheme.encode.inputs.iter().zip(&self.leaves) {
            let Some(cells) = needed.remove(&port.vars[0]) else { continue };
            let ((min, max), codes) = (leaf.ty.bounds(), leaf.ty.sparse_codes());
            let last = codes.as_ref().map_or(max - min, |codes| codes.len() as u128 - 1);
            let cells = cells.unwrap_or_else(|| (0..leaf.len.into()).collect());
            inputs.extend(cells.into_iter().map(|index| Input {
                role: port.role,
                var: port.vars[0],
                index,
                min,
                last,
                codes: codes.clone(),
            }));
        }
        Slice { code, inputs }
    }

    /// A digit for sample number `case`: first the extremes, and then a mixture.
    fn draw(&mut self, case: u64, last: u128) -> u128 {
        self.random =
            self.random.wrapping_mul(0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645).wrapping_add(1);
        let bits = self.random ^ (self.random >> 64);
        match (case, self.random >> 125) {
            (0, _) | (2.., 0) => last,
            (1, _) | (2.., 1) => 0,
            _ => bits.checked_rem(last.wrapping_add(1)).unwrap_or(bits),
        }
    }

    fn settle(&mut self, claim: SiteId, refusals: bool) -> Verdict {
        self.budget = self.budget.saturating_sub(self.scheme.encode.body.len() as u64);
        if self.budget == 0 {
            return Verdict::Open;
        }
        let Slice { code, inputs } = self.slice(claim, refusals);
        let cost = steps(&code) + inputs.len() as u64 + 1;
        let affordable = self.budget.min(STEPS_EACH) / cost;
        let all = inputs.iter().try_fold(1u64, |all, input| {
            all.checked_mul(u64::try_from(input.last).ok()?.checked_add(1)?)
        });
        let all = all.filter(|&all| all <= affordable);
        let (mut machine, mut failures) = (Machine::new(&self.scheme.encode.vars), 0);
        let mut values = vec![0; inputs.len()];
        for case in 0..all.unwrap_or(affordable.min(SAMPLES)) {
            self.budget = self.budget.saturating_sub(cost);
            let mut rest = u128::from(case);
            for (input, value) in inputs.iter().zip(&mut values).rev() {
                let digit = if all.is_some() {
                    rest % (input.last + 1)
                } else {
                    self.draw(case, input.last)
                };
                rest /= input.last.saturating_add(1);
                *value = input.value(digit);
                machine.set(input.var, input.index, *value);
            }
            if machine.run(&code).is_err_and(|failure| failure.site == claim) {
                if let Some(error) = self.confirm(claim, &inputs, &values) {
                    return Verdict::Refuted(error);
                }
                failures += 1;
                if failures == CONFIRMATIONS {
                    break;
                }
            }
        }
        match (all, failures) {
            (Some(_), 0) => Verdict::Proved,
            (_, 1..) if !refusals => self.settle(claim, true),
            _ => Verdict::Open,
        }
    }

    /// The error, if the whole encoder fails the claim on these inputs and plain other ones.
    fn confirm(&mut self, claim: SiteId, inputs: &[Input], values: &[u128]) -> Option<Diagnostic> {
        let scheme = self.scheme;
        self.budget = self.budget.checked_sub(steps(&scheme.encode.body).min(STEPS_EACH))?;
        let lowest = |leaves: Vec<Leaf>| {
            leaves
                .into_iter()
                .map(|leaf| vec![leaf.ty.bounds().0; leaf.len as usize])
                .collect::<Vec<_>>()
        };
        let types = scheme.types();
        let (mut cells, mut involved) =
            (types.each_ref().map(|ty| lowest(ty.leaves())), BTreeSet::new());
        for (input, &value) in inputs.iter().zip(values) {
            let (block, leaf) = match input.role {
                Role::State(leaf) => (0, leaf),
                Role::Salt(leaf) => (1, leaf),
                Role::Key(leaf) => (2, leaf),
                _ => continue,
            };
            cells[block][leaf][input.index as usize] = value;
            involved.insert((block, leaf));
        }
        let [state, salt, key] =
            [0, 1, 2].map(|block| Value::read(&types[block], &cells[block], 0, 0));
        let failure: Failure = scheme
            .encode(&crate::Data { state, salt, key })
            .err()
            .filter(|failure| failure.site == claim)?;
        let records: [&Struct; 3] = [&scheme.state, &scheme.salt, &scheme.key];
        let mut shown = Vec::new();
        for (block, record) in records.into_iter().enumerate() {
            let mut leaf = 0;
            for field in &record.fields {
                let leaves = leaf..leaf + field.ty.leaf_count();
                if leaves.clone().any(|leaf| involved.contains(&(block, leaf))) {
                    shown.push(format!(
                        "{}: {}",
                        field.name,
                        Value::read(&field.ty, &cells[block], leaf, 0).show(&field.ty)
                    ));
                }
                leaf = leaves.end;
            }
        }
        let label = if shown.is_empty() {
            "for every state".to_owned()
        } else {
            shortened(format!("for {{ {} }}", shown.join(", ")))
        };
        Some(scheme.fault(failure, label))
    }
}

fn remove(block: &mut Block, proved: &BTreeSet<SiteId>) {
    block.retain_mut(|stmt| {
        match stmt {
            Stmt::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|block| remove(block, proved))
            }
            Stmt::For { body, .. } => remove(body, proved),
            _ => {}
        }
        !matches!(stmt, Stmt::Check { site, .. } if proved.contains(site))
    });
}

/// Removes the claims that are proved from the encoder, and reports those that are refuted.
pub fn settle(scheme: &mut Scheme) -> Vec<Diagnostic> {
    let leaves = scheme.types().iter().flat_map(Type::leaves).collect();
    let mut prover = Prover { scheme, leaves, budget: STEPS_IN_ALL, random: 1 };
    let (mut proved, mut errors) = (BTreeSet::new(), Vec::new());
    for (claim, site) in (0..).map(SiteId).zip(&scheme.sites) {
        let repeats = |error: &Diagnostic| error.labels[0].0 == site.span;
        if site.kind == SiteKind::Fault && !errors.iter().any(repeats) {
            match prover.settle(claim, false) {
                Verdict::Proved => proved.extend([claim]),
                Verdict::Refuted(error) => errors.push(error),
                Verdict::Open => {}
            }
        }
    }
    remove(&mut scheme.encode.body, &proved);
    errors
}
