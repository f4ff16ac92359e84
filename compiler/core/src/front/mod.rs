//! The front end: from declarations to a [`Scheme`] and its three programs.
//!
//! One pass resolves names, checks types and reversibility, and writes code. Functions, steps and
//! `def`s are expanded where they are used, so that ranges and the rules on what a statement may
//! read are exact about each use.

mod checker;
mod compare;
mod enumerate;
mod expr;
mod footprint;
mod globals;
mod guard;
mod layout;
mod limits;
mod literals;
mod live;
mod module;
mod place;
mod programs;
mod range;
mod salt;
mod samples;
mod scope;
mod stmt;
mod store;
mod types;
mod value;

use pws_grammar::ast::{DataKind, Item};
use pws_runtime::schema::{Shared, Struct};

use crate::{Diagnostic, Scheme, Sources, alphabet};
use checker::{Checker, Res, Stop};
pub(crate) use globals::item_name;
pub(crate) use layout::digit_count;
pub(crate) use limits::steps;
pub use module::Module;
pub(crate) use samples::{Sample, shortened};

/// A scheme's data, resolved; what is needed to design a password for it.
#[derive(Clone, Debug)]
pub struct Declared {
    /// What the game saves.
    pub state: Shared<Struct>,
    /// The free choices. Their defaults are not resolved.
    pub salt: Shared<Struct>,
    /// What both sides know.
    pub key: Shared<Struct>,
    /// The declared alphabets.
    pub alphabets: alphabet::Named,
    /// The names of all variants and flags, in no order.
    pub words: Vec<String>,
}

/// Resolves a module's types and fields.
pub fn declare(module: &Module, sources: &Sources) -> Result<Declared, Vec<Diagnostic>> {
    run(&module.items, sources, |checker| checker.declarations(module))
}

/// Checks a module that has an `encode` block. Its claims and samples are still to be tried.
pub(crate) fn check(
    module: &Module,
    sources: &Sources,
) -> Result<(Scheme, Vec<Sample>), Vec<Diagnostic>> {
    run(&module.items, sources, |checker| {
        let declared = checker.declarations(module)?;
        checker.scheme(module, declared)
    })
}

fn run<'a, T: Send>(
    items: &'a [Item],
    sources: &'a Sources,
    work: impl FnOnce(&mut Checker<'a>) -> Res<T> + Send,
) -> Result<T, Vec<Diagnostic>> {
    let check = move || {
        let mut checker = Checker::new(sources, globals::Globals::new(items));
        let result = work(&mut checker);
        let Checker { mut diagnostics, exhausted, .. } = checker;
        diagnostics.extend(exhausted);
        // A function or a loop's body that is expanded several times may repeat a mistake.
        let mut seen = std::collections::HashSet::new();
        diagnostics.retain(|error| seen.insert(error.labels.first().map(|label| label.0)));
        diagnostics.sort_by_key(|error| error.labels.first().map(|label| label.0));
        result.ok().filter(|_| diagnostics.is_empty()).ok_or(diagnostics)
    };
    // The checker recurses as deep as `limits::DEPTH`, whatever stack its caller has.
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(limits::STACK).spawn_scoped(scope, check);
        let thread = thread.map_err(|error| {
            vec![Diagnostic::error(format!("the checker could not start: {error}"))]
        })?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

impl<'a> Checker<'a> {
    /// Resolves the types, and makes a variable for each field.
    fn declarations(&mut self, module: &'a Module) -> Res<Declared> {
        let types = self.resolve_all(&module.items, false);
        let kinds = [(DataKind::State, "state"), (DataKind::Salt, "salt"), (DataKind::Key, "key")];
        let names = kinds.iter().flat_map(|kind| module.fields(kind.0)).map(|field| &field.name);
        let distinct = self.distinct(names, "field");
        let [state, salt, key] = kinds.map(|(kind, name)| {
            let fields: Vec<_> = module
                .fields(kind)
                .iter()
                .map(|field| self.field(field, kind != DataKind::Salt))
                .collect();
            let record = Struct {
                name: name.to_owned(),
                doc: module.doc(kind).to_owned(),
                fields: fields.into_iter().collect::<Res<_>>()?,
            };
            let record = Shared::new(record);
            self.affordable(pws_runtime::schema::Type::Struct(record.clone()), module.name.span)
                .map(|_| record)
        });
        types.and(distinct)?;
        let declared = Declared {
            state: state?,
            salt: salt?,
            key: key?,
            alphabets: self.globals.alphabets.clone(),
            words: self.globals.words.keys().cloned().collect(),
        };
        for ((kind, _), record) in
            kinds.into_iter().zip([&declared.state, &declared.salt, &declared.key])
        {
            for (written, field) in module.fields(kind).iter().zip(&record.fields) {
                let id = self.new_variable(&written.name, &field.ty);
                self.variables[id.0].is_key = kind == DataKind::Key;
                self.set_alive(&footprint::Footprint::whole(id, &field.ty), true);
                self.globals.fields.insert(field.name.clone(), id);
                self.frames[0].variables.insert(field.name.clone(), vec![id]);
            }
        }
        Ok(declared)
    }
}
