//! Compares a scheme with its lock, and adds the version that the lock lacks.

use pws_grammar::ast::{DataKind, ItemKind};

use super::MOST_VERSIONS;
use super::lock::Lock;
use super::plan::Plan;
use super::settings::{Secret, Settings, digest};
use super::shape::{self, outline};
use crate::front::{Declared, Module};
use crate::{Diagnostic, Span};

/// A scheme, as far as its lock is concerned.
pub(super) struct Draft<'a> {
    pub module: &'a Module,
    pub declared: &'a Declared,
    pub settings: &'a Settings<'a>,
}

impl Draft<'_> {
    /// The lock whose newest version is this scheme, and whether that version is new.
    pub fn record(&self, lock: Option<Lock>) -> Result<(Lock, bool), Vec<Diagnostic>> {
        let (state, Settings { may_vary, edits, .. }) = (&self.declared.state, self.settings);
        let mut lock = lock.unwrap_or_else(|| Lock { plan: self.plan(), versions: Vec::new() });
        let newest = lock.versions.len();
        let mut errors = self.thawed(&lock.plan);
        let (pending, past): (Vec<_>, Vec<_>) =
            edits.iter().cloned().partition(|edit| newest > 0 && edit.version == newest);
        for edit in past {
            let error = match lock.versions.get(edit.version).filter(|_| edit.version > 0) {
                Some(next) if next.edits.iter().any(|recorded| recorded.same_as(&edit)) => continue,
                Some(_) => Diagnostic::error(format!("version {} was released without this", edit.version + 1))
                    .help(format!("for an edit since the last release, start the path with `v{newest}`")),
                None if newest == 0 => Diagnostic::error("this speaks of a release, but none is recorded")
                    .help("if the scheme was released, restore its lock file; otherwise delete this"),
                None => Diagnostic::error(format!("there is no version {}", edit.version))
                    .help(format!("a path starts with the version that has the member; the newest is `v{newest}`")),
            };
            errors.push(error.at(edit.span, "not in the lock"));
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let is_recorded = lock.versions.last().is_some_and(|last| {
            pending.is_empty()
                && last.may_vary == *may_vary
                && outline(&last.state, true) == outline(state, true)
        });
        if !is_recorded {
            if newest == MOST_VERSIONS {
                let error =
                    Diagnostic::error(format!("a lock holds at most {MOST_VERSIONS} versions"));
                return Err(vec![
                    error.at(self.locate(DataKind::State, ""), "this would be one more"),
                ]);
            }
            lock.push(state.clone(), *may_vary, pending, &|field| {
                self.locate(DataKind::State, field)
            })?;
        }
        Ok((lock, !is_recorded))
    }

    /// The plan of a first release. Its seed changes with every edit that could make an old
    /// password mean something else, so that such a password is refused.
    fn plan(&self) -> Plan {
        let (Declared { state, key, .. }, settings) = (self.declared, self.settings);
        let shapes = [state, key].map(|record| outline(record, true));
        let numbers = [
            settings.odds,
            settings.variants.into(),
            settings.may_vary.into(),
            settings.secret.is_some().into(),
        ];
        let numbers = numbers.map(|number| number.to_string());
        let words = [&self.module.name.text]
            .into_iter()
            .chain(&shapes)
            .chain(&numbers)
            .chain(&settings.symbols);
        Plan {
            seed: digest(words.map(String::as_str)) as u32,
            symbols: settings.symbols.clone(),
            odds: settings.odds,
            variants: settings.variants,
            key: key.clone(),
            secret: settings.secret.map(Secret::mark),
        }
    }

    /// An error for each frozen setting that the scheme has changed.
    fn thawed(&self, frozen: &Plan) -> Vec<Diagnostic> {
        let now = self.plan();
        let secret = if frozen.secret.is_some() { "the secret that it had" } else { "no secret" };
        let differences = [
            (
                "alphabet",
                now.symbols != frozen.symbols,
                format!("`alphabet: {}`", shape::symbols(&frozen.symbols)),
            ),
            ("secret", now.secret != frozen.secret, secret.into()),
            (
                "odds",
                now.odds != frozen.odds && now.secret.is_some() == frozen.secret.is_some(),
                format!("`odds: {}`", frozen.odds),
            ),
            (
                "variants",
                now.variants != frozen.variants,
                format!("`variants: {}`", frozen.variants),
            ),
            (
                "key",
                outline(&now.key, true) != outline(&frozen.key, true),
                "the fields of `Key` in the lock".into(),
            ),
        ];
        let error = |(name, _, was): (&str, bool, String)| {
            Diagnostic::error(format!("`{name}` has changed since the first release"))
                .at(
                    self.settings.span(name).unwrap_or_else(|| self.locate(DataKind::Key, "")),
                    "every released password would stop working",
                )
                .help(format!("go back to {was}; to give those passwords up, delete the lock file"))
        };
        differences.into_iter().filter(|difference| difference.1).map(error).collect()
    }

    /// The name of a field, or else the keyword of its block, or else the scheme's name.
    pub fn locate(&self, kind: DataKind, field: &str) -> Span {
        let block = self.module.items.iter().find_map(|item| match &item.kind {
            ItemKind::Data(own, fields) if *own == kind => Some((item.span.start, fields)),
            _ => None,
        });
        let Some((start, fields)) = block else {
            return self.module.name.span;
        };
        let keyword = Span { start, end: start + format!("{kind:?}").len() as u32 };
        fields.iter().find(|own| own.name.text == field).map_or(keyword, |field| field.name.span)
    }
}
