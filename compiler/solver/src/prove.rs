//! Proves what the checker left open: that nothing is at fault, and that every state encodes.

use std::collections::BTreeMap;

use pws_compiler::ir::{Failure, SiteId, Stmt, walk};
use pws_compiler::{Data, Diagnostic, Scheme};
use pws_runtime::SiteKind;
use rustc_hash::FxHashSet;

use crate::claims::Premises;
use crate::engine::Prover;
use crate::model::{self, Cells, Dead, Open};
use crate::symbolic::{Run, Term, Terms};
use crate::{Budget, Exhausted, Verdict};

/// The most salts that are combined to show that every state has one.
const SALTS: usize = 256;

/// Data that does not encode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    /// The state, salt and key.
    pub data: Data,
    /// Where the encoder stops on them.
    pub failure: Failure,
}

/// What is known about a scheme's encoder.
#[derive(Clone, Debug)]
pub struct Proof {
    /// For each [`SiteKind::Fault`] in the encoder, whether no data ever stops there.
    pub faults: BTreeMap<SiteId, Verdict<Counterexample>>,
    /// Whether every state that the scheme's rules allow has a password for some salt.
    pub total: Verdict<Counterexample>,
}

/// Decides every claim about a scheme's encoder, for all keys.
pub fn prove(scheme: &Scheme, budget: &mut Budget) -> Proof {
    let mut proof = Proof { faults: BTreeMap::new(), total: Verdict::Proved };
    walk(&scheme.encode.body, &mut |stmt| match stmt {
        Stmt::Check { site, .. } if scheme.site(*site).kind == SiteKind::Fault => {
            proof.faults.insert(*site, Verdict::Unknown);
        }
        Stmt::Check { site, .. } if !scheme.site(*site).rule => proof.total = Verdict::Unknown,
        _ => {}
    });
    if proof.faults.is_empty() && proof.total == Verdict::Proved {
        return proof;
    }
    let mut terms = Terms::new();
    let Ok(key) = Open::new(&mut terms, &scheme.key, Dead::Free) else { return proof };
    let Ok(mut encoder) = Encoder::new(terms, scheme, key.cells.clone(), Dead::Free) else {
        return proof;
    };
    let parts = if proof.total == Verdict::Proved { 1 } else { 2 };
    budget.share(parts, |budget| encoder.faults(&mut proof.faults, &key, budget));
    if proof.total == Verdict::Unknown {
        proof.total = encoder.total(&key, budget);
    }
    proof
}

/// The encoder, run on any state and salt.
pub(crate) struct Encoder<'a> {
    scheme: &'a Scheme,
    pub terms: Terms,
    pub state: Open,
    pub salt: Open,
    key: Cells,
    pub run: Run,
}

impl<'a> Encoder<'a> {
    pub fn new(
        mut terms: Terms,
        scheme: &'a Scheme,
        key: Cells,
        dead: Dead,
    ) -> Result<Self, Exhausted> {
        let state = Open::new(&mut terms, &scheme.state, dead)?;
        let salt = Open::new(&mut terms, &scheme.salt, dead)?;
        let run = model::encode(&mut terms, scheme, [&state.cells, &salt.cells, &key], false)?;
        Ok(Encoder { scheme, terms, state, salt, key, run })
    }

    /// The cells that make a counterexample.
    fn witness(&self) -> Vec<Term> {
        [&self.state.cells, &self.salt.cells, &self.key]
            .into_iter()
            .flatten()
            .flatten()
            .copied()
            .collect()
    }

    /// Runs a solution through the reference evaluator, so that only a real failure is shown.
    fn confirm(&self, key: &Open, verdict: Verdict<Vec<u128>>) -> Verdict<Counterexample> {
        verdict.and_then(|outputs| {
            let outputs = &mut outputs.into_iter();
            let [state, salt, key] = [&self.state, &self.salt, key].map(|open| open.take(outputs));
            let data = Data { state, salt, key };
            self.scheme.encode(&data).err().map(|failure| Counterexample { data, failure })
        })
    }

    fn faults(
        &mut self,
        faults: &mut BTreeMap<SiteId, Verdict<Counterexample>>,
        key: &Open,
        budget: &mut Budget,
    ) {
        if faults.is_empty() {
            return;
        }
        faults.values_mut().for_each(|verdict| *verdict = Verdict::Proved);
        let (mut premises, witness) = (Premises::default(), self.witness());
        for guard in &self.run.guards {
            if let Some(verdict @ Verdict::Proved) = faults.get_mut(&guard.site) {
                let prove = |budget: &mut _| {
                    premises.prove(&mut self.terms, guard.passes, &witness, budget)
                };
                let found = budget.share(2, prove);
                *verdict = self.confirm(key, found);
                if *verdict == Verdict::Proved {
                    continue;
                }
            }
            premises.assume(&self.terms, guard.passes);
        }
    }

    fn total(&mut self, key: &Open, budget: &mut Budget) -> Verdict<Counterexample> {
        let mut premises = Premises::default();
        for rule in self.run.guards.iter().filter(|guard| self.scheme.site(guard.site).rule) {
            premises.assume(&self.terms, rule.passes);
        }
        let witness = self.witness();
        let Ok(needs) = budget.share(2, |budget| self.encodable(false, budget)) else {
            return Verdict::Unknown;
        };
        for need in needs {
            let verdict = premises.prove(&mut self.terms, need, &witness, budget);
            if verdict != Verdict::Proved {
                return self.confirm(key, verdict);
            }
        }
        Verdict::Proved
    }

    /// The conditions under which a state has a password for some salt. Faults count as
    /// refusals only if `strict`.
    ///
    /// It gathers salts until no state needs one that is not among them. Most schemes need one
    /// or two, however many they have.
    pub fn encodable(&mut self, strict: bool, budget: &mut Budget) -> Result<Vec<Term>, Exhausted> {
        let scheme = self.scheme;
        let refusals = |run: &Run| -> Vec<Term> {
            let counts = |site| strict || scheme.site(site).kind != SiteKind::Fault;
            run.guards.iter().filter(|guard| counts(guard.site)).map(|guard| guard.passes).collect()
        };
        let salted = self.terms.readers(&self.salt.inputs().collect::<Vec<_>>());
        let mut conditions = refusals(&self.run);
        let mut needs: Vec<Term> =
            conditions.iter().copied().filter(|term| !salted[term.index()]).collect();
        if needs.len() == conditions.len() {
            return Ok(needs);
        }
        let unsalted: FxHashSet<Term> = needs.iter().copied().collect();
        let (mut salt, mut served, mut prover) =
            (scheme.initial().salt, Term::FALSE, Prover::default());
        for _ in 0..SALTS {
            let terms = &mut self.terms;
            let cells = model::constants(terms, &self.salt.ty, &salt);
            let run = model::encode(terms, scheme, [&self.state.cells, &cells, &self.key], false)?;
            let serves =
                terms.all(refusals(&run).into_iter().filter(|term| !unsalted.contains(term)));
            served = terms.or(served, serves);
            conditions.push(terms.not(serves));
            match prover
                .impossible(&terms.problem(&[], &conditions, &self.salt.cells.concat()), budget)
            {
                Verdict::Refuted(outputs) => salt = self.salt.take(&mut outputs.into_iter()),
                Verdict::Unknown => break,
                Verdict::Proved => {
                    needs.push(served);
                    return Ok(needs);
                }
            }
        }
        Err(Exhausted)
    }
}

impl Proof {
    /// Whether every claim is proved.
    pub fn is_complete(&self) -> bool {
        self.faults.values().chain([&self.total]).all(|verdict| *verdict == Verdict::Proved)
    }

    /// An error for each fault that happens, and a warning for whatever else is not proved.
    pub fn diagnostics(&self, scheme: &Scheme) -> Vec<Diagnostic> {
        let fault = |(&site, verdict): (&SiteId, &Verdict<Counterexample>)| {
            let site = scheme.site(site);
            match verdict {
                Verdict::Proved => None,
                Verdict::Refuted(example) => Some(
                    scheme.fault(example.failure, format!("for {}", example.show(scheme, true))),
                ),
                Verdict::Unknown => Some(
                    Diagnostic::warning("it is unknown whether encoding can fail here")
                        .at(site.span, site.message.replace("{}", "a value"))
                        .help("the solver's budget ran out, so the encoder checks at run time"),
                ),
            }
        };
        let total = match &self.total {
            Verdict::Proved => None,
            Verdict::Refuted(example) => Some(
                Diagnostic::warning("some states have no password")
                    .at(scheme.site(example.failure.site).span, scheme.describe(example.failure))
                    .help(format!(
                        "one is {}; if the game never saves it, rule it out with a top-level `require`",
                        example.show(scheme, false)
                    )),
            ),
            Verdict::Unknown => Some(
                Diagnostic::warning("it is unknown whether every state has a password")
                    .help("the solver's budget ran out; encoding refuses a state that has none"),
            ),
        };
        self.faults.iter().filter_map(fault).chain(total).collect()
    }
}

impl Counterexample {
    /// The blocks that have fields, each cut short if it is long.
    fn show(&self, scheme: &Scheme, salted: bool) -> String {
        let Data { state, salt, key } = &self.data;
        let blocks =
            ["state", "salt", "key"].into_iter().zip([state, salt, key]).zip(scheme.types());
        let shown =
            blocks.filter(|((name, _), ty)| ty.leaf_count() > 0 && (salted || *name != "salt"));
        let shown =
            shown.map(|((name, value), ty)| format!("{name} {}", crate::abridge(value.show(&ty))));
        shown.collect::<Vec<_>>().join(", ")
    }
}
