//! The share of slips in printed passwords that give another valid password.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};
use pws_compiler::Scheme;
use pws_runtime::schema::Value;
use rayon::prelude::*;

use crate::answer::DEVIATIONS;
use crate::engine::{self, Portfolio, Tour};
use crate::judge::Judge;
use crate::model::{self, Printing, Valid};
use crate::symbolic::{Problem, Terms};
use crate::{Budget, Count, Estimate, Exhausted};

/// The fewest passwords that make an estimate.
const SAMPLE: usize = 100;
/// How many times more passwords are sampled for swaps, of which each has far fewer.
const SWAPS: usize = 8;
/// The most passwords that are held.
const MOST: u64 = 1 << 19;
/// The longest passwords whose typos are measured.
const LONGEST: u32 = 1 << 10;

/// The share of one kind of typo that is accepted.
#[derive(Clone, Debug, PartialEq)]
pub enum Rate {
    /// Exactly this share, over every printed password and every such typo in it.
    Proved {
        /// The typos that are accepted.
        unnoticed: BigUint,
        /// All typos.
        all: BigUint,
    },
    /// From all the typos of passwords that were drawn evenly.
    Estimated(Estimate<f64>),
    /// The budget ran out.
    Unknown,
}

/// What is known of one kind of typo.
#[derive(Clone, Debug, PartialEq)]
pub struct Typos {
    /// How many go unnoticed.
    pub rate: Rate,
    /// A printed password and a typo in it that is accepted.
    pub example: Option<[Vec<u16>; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Slip {
    Wrong,
    Swap,
}

const UNKNOWN: Typos = Typos { rate: Rate::Unknown, example: None };

/// Measures wrong symbols and swaps. Few passwords are all tried. For many, the typos at each
/// position are counted as solutions; and if that is too hard, a sample is tried.
pub(crate) fn measure(
    scheme: &Scheme,
    key: &Value,
    passwords: &Count,
    budget: &mut Budget,
) -> [Typos; 2] {
    let mut results = [UNKNOWN; 2];
    let Ok(longest) = (match scheme.length.1 {
        ..=LONGEST => Judge::new(scheme, key, scheme.length.1 as usize),
        _ => Err(Exhausted),
    }) else {
        return results;
    };
    let choices: usize =
        (0..scheme.length.1 as usize).map(|at| model::alphabet(scheme, at).symbols.len()).sum();
    let price = longest.cost(choices) + 16;
    let affordable = |budget: &Budget| (budget.left() / price).min(MOST);
    let few =
        passwords.proved().and_then(BigUint::to_u64).filter(|&count| count <= affordable(budget));
    let slips = [Slip::Wrong, Slip::Swap];
    if let (None, Some(passwords)) = (few, passwords.proved()) {
        let exact = |slip| budget.share(16, |budget| solve(scheme, key, slip, passwords, budget));
        results = slips.map(exact).map(|typos| typos.unwrap_or(UNKNOWN));
    }
    if results.iter().all(|typos| typos.rate != Rate::Unknown) {
        return results;
    }
    let (tour, wanted) = few
        .map_or((Tour::Random(0), affordable(budget).min(MOST / SWAPS as u64)), |few| {
            (Tour::Ordered, few)
        });
    let Ok(drawn) =
        draw(scheme, key, tour, wanted as usize * if few.is_some() { 1 } else { SWAPS }, budget)
    else {
        return results;
    };
    let sampled = drawn.len().min(wanted as usize);
    let whole = few == Some(drawn.len() as u64);
    if !whole && (few.is_some() || sampled < SAMPLE) {
        return results;
    }
    let mut judges = BTreeMap::from([(scheme.length.1 as usize, longest)]);
    for length in drawn.iter().map(Vec::len) {
        if let std::collections::btree_map::Entry::Vacant(entry) = judges.entry(length) {
            let Ok(judge) = Judge::new(scheme, key, length) else { return results };
            entry.insert(judge);
        }
    }
    for (typos, slip) in
        results.iter_mut().zip(slips).filter(|(typos, _)| typos.rate == Rate::Unknown)
    {
        let tried = if slip == Slip::Wrong { &drawn[..sampled] } else { &drawn };
        *typos = try_all(scheme, &judges, tried, slip, whole);
    }
    budget.spend(sampled as u64 * price);
    results
}

/// Up to `wanted` printed passwords.
fn draw(
    scheme: &Scheme,
    key: &Value,
    tour: Tour,
    wanted: usize,
    budget: &mut Budget,
) -> Result<Vec<Vec<u16>>, Exhausted> {
    let printing = Printing::new(scheme, key)?;
    let problems = [printing.problem(&[&[printing.length], &printing.symbols[..]].concat())];
    let mut portfolio = Portfolio::new(&problems);
    // A filter that rejects few rows does no harm, so a rough diagram is tried first.
    while portfolio.refine(budget) || portfolio.settled() {
        let Some(space) = &portfolio.best else { continue };
        let trial = budget.at_most(1, |budget| space.tally(Tour::Random(1), budget));
        let rough = trial.found * 2 < trial.tried || tour == Tour::Ordered;
        if portfolio.settled() || !rough {
            break;
        }
    }
    let mut drawn = Vec::new();
    portfolio.best.ok_or(Exhausted)?.each(tour, budget, |outputs| {
        drawn.push(model::symbols(&outputs[1..][..outputs[0] as usize]));
        if drawn.len() < wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    Ok(drawn)
}

/// Lays every typo of a password end to end. Returns their number, and that of the swaps which
/// put a symbol where it cannot stand and so are noticed at once.
fn mistype(scheme: &Scheme, password: &[u16], slip: Slip, typos: &mut Vec<u16>) -> (usize, usize) {
    let (mut count, mut unreadable) = (0, 0);
    let mut add = |at: usize, symbols: &[u16]| {
        let start = typos.len() + at;
        typos.extend_from_slice(password);
        typos[start..start + symbols.len()].copy_from_slice(symbols);
        count += 1;
    };
    for (at, &symbol) in password.iter().enumerate() {
        let here = model::alphabet(scheme, at);
        if slip == Slip::Wrong {
            let others =
                here.symbols.iter().map(|entry| entry.0 as u16).filter(|&other| other != symbol);
            others.for_each(|other| add(at, &[other]));
        } else if let Some(&next) = password.get(at + 1) {
            let there = model::alphabet(scheme, at + 1);
            let (first, second) = (here.spelling(symbol.into()), there.spelling(next.into()));
            let moved = || Some([here.code(second?)? as u16, there.code(first?)? as u16]);
            match if model::period(scheme) == 1 { Some([next, symbol]) } else { moved() } {
                _ if first == second => {}
                Some(pair) => add(at, &pair),
                None => unreadable += 1,
            }
        }
    }
    (count, unreadable)
}

/// Tries every typo of these passwords, which are all that there are if `whole`.
fn try_all(
    scheme: &Scheme,
    judges: &BTreeMap<usize, Judge>,
    passwords: &[Vec<u16>],
    slip: Slip,
    whole: bool,
) -> Typos {
    // For each password, the typos that are accepted and all its typos.
    let attempt = |group: &[Vec<u16>]| {
        let (mut typos, mut owners, mut tallies, mut example) =
            (Vec::new(), Vec::new(), Vec::new(), None);
        for (owner, password) in group.iter().enumerate() {
            let (count, unreadable) = mistype(scheme, password, slip, &mut typos);
            owners.resize(owners.len() + count, owner);
            tallies.push((0, (count + unreadable) as u64));
        }
        let length = group[0].len();
        judges[&length].run(&typos, owners.len(), |at| {
            tallies[owners[at]].0 += 1;
            example.get_or_insert_with(|| {
                [group[owners[at]].clone(), typos[at * length..][..length].to_vec()]
            });
        });
        (tallies, example)
    };
    let groups: Vec<_> =
        passwords.chunk_by(|a, b| a.len() == b.len()).flat_map(|run| run.chunks(16)).collect();
    let (tallies, examples): (Vec<Vec<(u64, u64)>>, Vec<_>) =
        groups.into_par_iter().map(attempt).unzip();
    let (tallies, example) = (tallies.concat(), examples.into_iter().flatten().next());
    let (unnoticed, all) =
        tallies.iter().fold((0, 0), |sum, tally| (sum.0 + tally.0, sum.1 + tally.1));
    if whole {
        return Typos {
            rate: Rate::Proved { unnoticed: unnoticed.into(), all: all.into() },
            example,
        };
    } else if unnoticed == 0 {
        return Typos {
            rate: Rate::Estimated(Estimate::of_trials(0.0, tallies.len() as f64)),
            example,
        };
    }
    // The typos of one password are not independent, so the spread is taken between passwords.
    let mut estimate = Estimate::of_trials(unnoticed as f64, all as f64);
    let squares =
        tallies.iter().map(|&(hits, tried)| (hits as f64 - estimate.value * tried as f64).powi(2));
    let spread = DEVIATIONS * squares.sum::<f64>().sqrt() / all as f64;
    estimate.low = estimate.low.min(estimate.value - spread).max(0.0);
    estimate.high = estimate.high.max(estimate.value + spread).min(1.0);
    Typos { rate: Rate::Estimated(estimate), example }
}

/// Counts the typos at each position exactly, for passwords of one length.
fn solve(
    scheme: &Scheme,
    key: &Value,
    slip: Slip,
    passwords: &BigUint,
    budget: &mut Budget,
) -> Result<Typos, Exhausted> {
    let length = scheme.length.1 as usize;
    if scheme.length.0 != scheme.length.1 || slip == Slip::Swap && model::period(scheme) > 1 {
        return Err(Exhausted);
    }
    let (mut unnoticed, mut all, mut example) = (BigUint::zero(), BigUint::zero(), None);
    let positions = length.saturating_sub(usize::from(slip == Slip::Swap));
    for at in 0..positions {
        let [possible, accepted] = pairs(scheme, key, slip, at)?.map(|problem| [problem]);
        // Giving up at the first hard position wastes only its share.
        let mut count = |problems: &[Problem]| {
            let count = budget.share((positions - at).div_ceil(2) as u64, |budget| {
                engine::count_exactly(problems, budget)
            });
            count.proved().cloned().ok_or(Exhausted)
        };
        let hits = count(&accepted)?;
        all += match slip {
            Slip::Wrong => passwords * (model::alphabet(scheme, at).symbols.len() - 1),
            Slip::Swap => count(&possible)?,
        };
        if example.is_none() && !hits.is_zero() {
            let found = engine::list(&accepted, 1, budget).outputs.pop_first();
            example = found.map(|both| [&both[..length], &both[length..]].map(model::symbols));
        }
        unnoticed += hits;
    }
    Ok(Typos { rate: Rate::Proved { unnoticed, all }, example })
}

/// The printed passwords, each with a typo at a position; and those of the pairs whose typo is
/// accepted.
fn pairs(scheme: &Scheme, key: &Value, slip: Slip, at: usize) -> Result<[Problem; 2], Exhausted> {
    let mut terms = Terms::new();
    let key = model::key(&mut terms, scheme, key);
    let blanks = vec![None; scheme.length.1 as usize];
    let (meant, others) =
        (model::fill(&mut terms, scheme, &blanks), model::fill(&mut terms, scheme, &blanks));
    let (mut typed, mut order) = (meant.clone(), meant.clone());
    if slip == Slip::Wrong {
        typed[at] = others[at];
        order.insert(at + 1, others[at]);
    } else {
        typed.swap(at, at + 1);
    }
    let inputs: Vec<_> = order.iter().flat_map(|&symbol| terms.support(&[symbol])).collect();
    let same = terms.equal(meant[at], typed[at]);
    let mut conditions = vec![terms.not(same)];
    conditions.extend(model::validity(&mut terms, scheme, &meant, &key, Valid::Printed)?);
    let possible = terms.problem(&inputs, &conditions, &[]);
    conditions.extend(model::validity(&mut terms, scheme, &typed, &key, Valid::Accepted)?);
    Ok([possible, terms.problem(&inputs, &conditions, &[meant, typed].concat())])
}
