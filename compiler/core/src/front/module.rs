//! A scheme's files as one list of declarations.
//!
//! A file comes after those that it uses, and what it declares replaces what they declared
//! under the same name: a whole item, or one field or setting.

use std::collections::{HashMap, HashSet};

use pws_grammar::Span;
use pws_grammar::ast::{Block, DataKind, Expr, Field, Item, ItemKind, Name, SettingsKind, Text};

use super::globals::item_name;
use super::limits;
use crate::{Diagnostic, File, Files, Sources};

/// Everything that a scheme declares, with at most one item for each name or kind of block.
#[derive(Clone, Debug)]
pub struct Module {
    /// The name after `scheme` in the root file.
    pub name: Name,
    /// Its doc comment.
    pub doc: String,
    /// The declarations, without `scheme` and `use` lines.
    pub items: Vec<Item>,
}

/// What makes two items the same declaration, and how a message names it.
fn identity(item: &Item) -> Option<String> {
    Some(match &item.kind {
        ItemKind::Scheme(_) => "the `scheme` line".to_owned(),
        ItemKind::Data(kind, _) => format!("the `{}` block", format!("{kind:?}").to_lowercase()),
        ItemKind::Settings(kind, _) => {
            format!("the `{}` block", format!("{kind:?}").to_lowercase())
        }
        ItemKind::Encode(_) => "the `encode` block".to_owned(),
        ItemKind::Special { name, .. } => format!("the special `{}`", name.text),
        _ => format!("`{}`", item_name(item)?.text),
    })
}

/// An item's name, or else its first character.
fn heading(item: &Item) -> Span {
    item_name(item).map_or(Span { end: item.span.start + 1, ..item.span }, |name| name.span)
}

/// Replaces entries by name, and adds the new ones at the end.
fn overlay<T>(old: &mut Vec<T>, new: Vec<T>, name: impl Fn(&T) -> &str) {
    let mut positions: HashMap<_, _> =
        old.iter().enumerate().map(|(at, entry)| (name(entry).to_owned(), at)).collect();
    for entry in new {
        match positions.remove(name(&entry)) {
            Some(at) => old[at] = entry,
            None => old.push(entry),
        }
    }
}

struct Loader<'l> {
    files: &'l mut dyn Files,
    sources: &'l mut Sources,
    /// The files being loaded, outermost first.
    open: Vec<String>,
    loaded: HashSet<String>,
    module: Module,
    errors: Vec<Diagnostic>,
}

impl Module {
    /// Parses a file and those that it uses.
    pub fn load(
        root: File,
        files: &mut dyn Files,
        sources: &mut Sources,
    ) -> Result<Module, Vec<Diagnostic>> {
        let name = Name { text: String::new(), span: Span::default() };
        let module = Module { name, doc: String::new(), items: Vec::new() };
        let mut loader = Loader {
            files,
            sources,
            open: Vec::new(),
            loaded: HashSet::new(),
            module,
            errors: Vec::new(),
        };
        loader.file(root);
        let Loader { module, mut errors, .. } = loader;
        if errors.is_empty() && module.name.text.is_empty() {
            errors.push(
                Diagnostic::error("this file names no scheme")
                    .at(Span::default(), "begin it with `scheme my_game;`"),
            );
        }
        if errors.is_empty() { Ok(module) } else { Err(errors) }
    }

    /// Parses generated declarations, which come after all others.
    pub fn extend(&mut self, file: File, sources: &mut Sources) -> Result<(), Vec<Diagnostic>> {
        parse(file, sources).map(|items| self.merge(items))
    }

    fn merge(&mut self, items: Vec<Item>) {
        let known: HashMap<_, _> = self
            .items
            .iter()
            .enumerate()
            .filter_map(|(at, item)| Some((identity(item)?, at)))
            .collect();
        for item in items {
            let Some(old) = identity(&item).and_then(|identity| known.get(&identity)) else {
                self.items.push(item);
                continue;
            };
            match (&mut self.items[*old].kind, item.kind) {
                (ItemKind::Data(_, old), ItemKind::Data(_, new)) => {
                    overlay(old, new, |field| &field.name.text)
                }
                (ItemKind::Settings(_, old), ItemKind::Settings(_, new)) => {
                    // Of the ways to give the symbols, or to space them, the later stands.
                    for rivals in [&["alphabet", "alphabets", "grid"][..], &["group", "format"]] {
                        if new.iter().any(|setting| rivals.contains(&&*setting.0.text)) {
                            old.retain(|setting| !rivals.contains(&&*setting.0.text));
                        }
                    }
                    overlay(old, new, |setting| &setting.0.text);
                }
                (_, kind) => self.items[*old] = Item { kind, ..item },
            }
        }
    }

    fn data(&self, wanted: DataKind) -> Option<(&Item, &[Field])> {
        self.items.iter().find_map(|item| match &item.kind {
            ItemKind::Data(kind, fields) if *kind == wanted => Some((item, &fields[..])),
            _ => None,
        })
    }

    /// The fields of a block; none if there is no such block.
    pub fn fields(&self, kind: DataKind) -> &[Field] {
        self.data(kind).map_or(&[], |data| data.1)
    }

    /// The doc comment of a block of fields.
    pub fn doc(&self, kind: DataKind) -> &str {
        self.data(kind).map_or("", |data| &data.0.doc)
    }

    /// A block of settings, and where it is.
    pub fn settings(&self, wanted: SettingsKind) -> Option<(&[(Name, Expr)], Span)> {
        self.items.iter().find_map(|item| match &item.kind {
            ItemKind::Settings(kind, settings) if *kind == wanted => {
                Some((&settings[..], item.span))
            }
            _ => None,
        })
    }

    /// The `encode` block.
    pub fn encode(&self) -> Option<&Block> {
        self.items.iter().find_map(|item| {
            if let ItemKind::Encode(block) = &item.kind { Some(block) } else { None }
        })
    }
}

fn parse(file: File, sources: &mut Sources) -> Result<Vec<Item>, Vec<Diagnostic>> {
    let base = sources.add(file);
    let text = &sources.file(Span { start: base, end: base }).text;
    let items = pws_grammar::parse(text, base)
        .map_err(|errors| errors.into_iter().map(Diagnostic::from).collect::<Vec<_>>())?;
    let mut seen = HashMap::new();
    let twice = |item: &Item| {
        let identity = identity(item)?;
        let first = seen.insert(identity.clone(), heading(item))?;
        Some(
            Diagnostic::error(format!("{identity} is declared twice"))
                .at(heading(item), "here")
                .at(first, "and first here"),
        )
    };
    let errors: Vec<_> = items.iter().filter_map(twice).collect();
    if errors.is_empty() { Ok(items) } else { Err(errors) }
}

impl Loader<'_> {
    fn file(&mut self, file: File) {
        let (name, is_root) = (file.name.clone(), self.open.is_empty());
        self.loaded.insert(name.clone());
        let items = match parse(file, self.sources) {
            Ok(items) => items,
            Err(errors) => return self.errors.extend(errors),
        };
        self.open.push(name);
        let mut own = Vec::new();
        for item in items {
            match item.kind {
                ItemKind::Use(path) => self.used(&path),
                ItemKind::Scheme(name) if is_root => {
                    (self.module.name, self.module.doc) = (name, item.doc)
                }
                ItemKind::Scheme(_) => {}
                // What was true of another scheme's passwords need not be of this one's.
                ItemKind::Example { .. } | ItemKind::Reject { .. } if !is_root => {}
                _ => own.push(item),
            }
        }
        self.open.pop();
        self.module.merge(own);
    }

    fn used(&mut self, path: &Text) {
        let from = self.open.last().map_or("", String::as_str);
        let (message, label) = match self.files.read(from, &path.value) {
            Ok(Some(file)) if self.open.contains(&file.name) => (
                format!("`{}` uses itself", file.name),
                format!("this goes {} → {}", self.open.join(" → "), file.name),
            ),
            Ok(Some(file)) if self.loaded.contains(&file.name) => return,
            Ok(Some(_)) if self.loaded.len() > limits::FILES => {
                (format!("a scheme may use {} files", limits::FILES), "this is one more".to_owned())
            }
            Ok(Some(file)) => return self.file(file),
            Ok(None) => (
                format!("there is no file {:?}", path.value),
                "a path starts at this file's folder".to_owned(),
            ),
            Err(why) => (format!("{:?} cannot be read", path.value), why),
        };
        self.errors.push(Diagnostic::error(message).at(path.span, label));
    }
}
