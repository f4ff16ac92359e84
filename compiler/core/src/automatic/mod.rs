//! Automatic passwords: a scheme without `encode` gets one written for it, as source text.
//!
//! `history` matches the scheme against its `lock`, and `plan` gives each version its lengths and
//! numbers. `pack` writes the statements that make a number of the state, and `seal` those that
//! make a password of the number.

mod change;
mod code;
mod convert;
mod edits;
mod history;
mod lock;
mod names;
mod pack;
mod plan;
mod room;
mod seal;
mod settings;
mod shape;
mod source;
mod summary;

use pws_grammar::ast::{DataKind, ItemKind, SettingsKind};
use pws_runtime::SiteKind;

use crate::front::{self, Module};
use crate::ir::{Expr, Role, Stmt};
use crate::{Compilation, Diagnostic, File, Files, Scheme, Sources, compile};
use history::Draft;
use lock::Lock;
use settings::{SETTINGS, Settings};
use source::Generated;
pub use summary::{Protection, Summary};

/// What a scheme's file name is followed by in its lock's.
pub const LOCK_SUFFIX: &str = ".lock";

/// The name of the generated source, in a compilation's [`Sources`].
pub const GENERATED: &str = "<automatic>";

/// What the generated source calls, and a scheme's own function would hide.
const BUILT_IN: [&str; 8] = ["counted", "len", "max", "min", "prefix", "radix", "rev", "sum"];

/// Each version nests the generated source one level deeper.
const MOST_VERSIONS: usize = 50;

/// The reason of the generated `require` that refuses lengths between those of the versions.
const WRONG_LENGTH: &str = "a symbol is missing, or there is one too many";

/// What `pwsc release` has to do.
#[derive(Clone, Debug)]
pub struct Release {
    /// The new text of the lock file, or `None` if it records the scheme already.
    pub lock: Option<String>,
    /// The passwords of the released scheme.
    pub summary: Summary,
    /// What passwords of the version before get where they stored nothing, a clause each.
    pub notes: Vec<String>,
}

/// Adds the declarations that a scheme without `encode` stands for.
pub(crate) fn expand(
    module: &mut Module,
    files: &mut dyn Files,
    sources: &mut Sources,
) -> Result<Summary, Vec<Diagnostic>> {
    let (text, summary) = with_draft(module, files, sources, |draft, lock, sources| {
        let (lock, is_released) = as_released(draft, lock)?;
        Ok((Generated::new(draft, &lock, sources).additions(), Summary::new(&lock, is_released)))
    })?;
    for item in &mut module.items {
        if let ItemKind::Settings(SettingsKind::Password, settings) = &mut item.kind {
            settings.retain(|setting| !SETTINGS.contains(&&*setting.0.text));
        }
    }
    module.extend(File { name: GENERATED.into(), text }, sources).map(|()| summary)
}

/// Words the generated checks for players, to whom the names in that source mean nothing.
pub(crate) fn reword(scheme: &mut Scheme, sources: &Sources) {
    let other = if scheme.key.fields.is_empty() { "game" } else { "game or key" };
    for site in &mut scheme.sites {
        if matches!(site.kind, SiteKind::Check | SiteKind::Range)
            && sources.file(site.span).name == GENERATED
        {
            (site.kind, site.message) =
                (SiteKind::Check, format!("the password is mistyped, or is for another {other}"));
        }
    }
    // What an older version cannot hold is refused by a `drop` on the way down to it.
    for site in scheme.sites.iter_mut().filter(|site| site.kind == SiteKind::Refused) {
        if sources.file(site.span).name == GENERATED && sources.text(site.span).starts_with("drop")
        {
            site.message =
                "that version cannot hold this state; leave the salt out for a password \
                of the newest"
                    .to_owned();
        }
    }
    // A length between those of two versions is as wrong as any other.
    let Some(&length) = scheme.decode.input(Role::Length).and_then(|port| port.vars.first()) else {
        return;
    };
    let length = Expr::load(length, scheme.decode.var(length).bits, 0.into());
    for stmt in &mut scheme.decode.body {
        if let Stmt::Check { site, detail, .. } = stmt
            && let site = &mut scheme.sites[site.0 as usize]
            && site.message == WRONG_LENGTH
        {
            (site.kind, *detail) = (SiteKind::Length, length.clone());
        }
    }
}

/// A scheme with an `encode` block that gives the same passwords as an automatic one, and needs
/// neither its lock nor the files that it uses.
///
/// # Errors
///
/// A compilation without a scheme, if the scheme is faulty or is not automatic.
pub fn expanded(root: File, files: &mut dyn Files) -> Result<String, Box<Compilation>> {
    let text = open(root.clone(), files, |draft, lock, sources| {
        Ok(Generated::new(draft, &as_released(draft, lock)?.0, sources).whole(draft, sources))
    })?;
    checked(compile(root, files)).map(|()| text)
}

/// Records a scheme as a new version in its lock, or with `replace` in place of the newest.
///
/// # Errors
///
/// A compilation without a scheme, if the scheme would not compile with that lock.
pub fn release(
    root: File,
    files: &mut dyn Files,
    replace: bool,
) -> Result<Release, Box<Compilation>> {
    let release = open(root.clone(), files, |draft, mut lock, _| {
        let before = lock.as_ref().map(Lock::write);
        if let Some(lock) = lock.as_mut().filter(|_| replace) {
            lock.versions.pop();
        }
        let (lock, is_new) = draft.record(lock.filter(|lock| !lock.versions.is_empty()))?;
        let step = lock.versions.last().and_then(|version| version.step.as_ref());
        Ok(Release {
            lock: Some(lock.write()).filter(|text| before.as_ref() != Some(text)),
            summary: Summary::new(&lock, true),
            notes: step.filter(|_| is_new).map(|step| step.notes.clone()).unwrap_or_default(),
        })
    })?;
    let (name, path) = (root.name.clone(), lock_path(&root.name));
    let mut with_new_lock = |from: &str, wanted: &str| match &release.lock {
        Some(text) if from == name && wanted == path => {
            Ok(Some(File { name: path.clone(), text: text.clone() }))
        }
        _ => files.read(from, wanted),
    };
    checked(compile(root, &mut with_new_lock)).map(|()| release)
}

fn checked(compilation: Compilation) -> Result<(), Box<Compilation>> {
    if compilation.scheme.is_some() { Ok(()) } else { Err(Box::new(compilation)) }
}

/// Reads the declarations of a scheme that should be automatic, and runs `work` on it.
fn open<T>(
    root: File,
    files: &mut dyn Files,
    work: impl FnOnce(&Draft, Option<Lock>, &Sources) -> Result<T, Vec<Diagnostic>>,
) -> Result<T, Box<Compilation>> {
    let mut sources = Sources::default();
    Module::load(root, files, &mut sources)
        .and_then(|module| with_draft(&module, files, &mut sources, work))
        .map_err(|diagnostics| Box::new(Compilation { sources, diagnostics, scheme: None }))
}

/// Runs `work` on a scheme with its settings, and on its lock if it has one.
fn with_draft<T>(
    module: &Module,
    files: &mut dyn Files,
    sources: &mut Sources,
    work: impl FnOnce(&Draft, Option<Lock>, &Sources) -> Result<T, Vec<Diagnostic>>,
) -> Result<T, Vec<Diagnostic>> {
    check_blocks(module).map_err(|error| vec![error])?;
    let declared = &front::declare(module, sources)?;
    let written = module.settings(SettingsKind::Password).unwrap_or_default().0;
    let settings = Settings::read(written, &declared.alphabets, &declared.key);
    let draft = Draft { module, declared, settings: &settings.map_err(|error| vec![error])? };
    let lock = check_size(&draft).and_then(|()| read_lock(&draft, files, sources));
    work(&draft, lock.map_err(|error| vec![error])?, sources)
}

fn check_blocks(module: &Module) -> Result<(), Diagnostic> {
    let name = module.name.span;
    if module.encode().is_some() || module.settings(SettingsKind::Policy).is_some() {
        Err(Diagnostic::error("this scheme is not automatic")
            .at(name, "it has an `encode` or `policy` block")
            .help("`pwsc compat OLD NEW` compares two versions of any scheme"))
    } else if let Some((_, span)) = module.settings(SettingsKind::Bytes) {
        Err(Diagnostic::error("a save block needs an `encode` block")
            .at(span, "only passwords are designed automatically"))
    } else if let Some(field) = module.fields(DataKind::Salt).first() {
        Err(Diagnostic::error("a scheme with a salt needs an `encode` block")
            .at(field.name.span, "an automatic password chooses its own salt")
            .help("`variants: 16` in the `password` block gives each state more passwords"))
    } else if let Some(name) = module.items.iter().find_map(|item| match &item.kind {
        ItemKind::Fn { name, .. } | ItemKind::Step { name, .. } => {
            Some(name).filter(|name| BUILT_IN.contains(&&*name.text))
        }
        _ => None,
    }) {
        Err(Diagnostic::error(format!("an automatic password needs the built-in `{}`", name.text))
            .at(name.span, "give this another name"))
    } else if module.fields(DataKind::State).is_empty() {
        Err(Diagnostic::error("this scheme stores nothing")
            .at(name, "it has no state and no `encode` block")
            .help("say what the game saves, as in `state { level: 1..=30 }`"))
    } else {
        Ok(())
    }
}

fn check_size(draft: &Draft) -> Result<(), Diagnostic> {
    for (kind, record) in
        [(DataKind::State, &draft.declared.state), (DataKind::Key, &draft.declared.key)]
    {
        if !room::is_within_limits(record) {
            let (bits, cells) = (room::MOST_BITS, room::MOST_CELLS);
            return Err(Diagnostic::error("this is too large for an automatic password")
                .at(draft.locate(kind, ""), format!("more than {bits} bits, or {cells} values"))
                .help("save data of this size in a file"));
        }
    }
    Ok(())
}

/// The lock's path, relative to the scheme's file.
fn lock_path(scheme: &str) -> String {
    format!("{}{LOCK_SUFFIX}", scheme.rsplit(std::path::is_separator).next().unwrap_or(scheme))
}

fn read_lock(
    draft: &Draft,
    files: &mut dyn Files,
    sources: &mut Sources,
) -> Result<Option<Lock>, Diagnostic> {
    let root = sources.files().next().map(|root| root.name.clone()).unwrap_or_default();
    let unreadable = |why| {
        Diagnostic::error(why).at(draft.locate(DataKind::State, ""), "the lock of this state")
    };
    let Some(file) = files.read(&root, &lock_path(&root)).map_err(unreadable)? else {
        return Ok(None);
    };
    let text = file.text.clone();
    Lock::read(&text, sources.add(file)).map(Some)
}

/// The lock to compile with, and whether it is a released one rather than a draft's.
fn as_released(draft: &Draft, lock: Option<Lock>) -> Result<(Lock, bool), Vec<Diagnostic>> {
    let is_released = lock.is_some();
    let (lock, is_new) = draft.record(lock)?;
    if is_released && is_new {
        let newest = lock.versions.len() - 1;
        return Err(vec![
            Diagnostic::error(format!("the scheme has changed since version {newest} was released"))
                .at(draft.locate(DataKind::State, ""), "not as the lock records it")
                .help(format!(
                    "run `pwsc release` on this file to record a new version, or `pwsc release --replace` if no player ever had version {newest}"
                )),
        ]);
    }
    Ok((lock, is_released))
}
