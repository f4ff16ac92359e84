//! A scheme's declarations, each resolved when it is first needed.

use std::collections::{HashMap, HashSet};

use pws_grammar::Span;
use pws_grammar::ast::{self, Item, ItemKind, Name, StmtKind};
use pws_runtime::schema::{Shared, Type};

use super::footprint::VariableId;
use super::place::Place;
use super::scope::Scope;
use super::value::Val;
use super::{Checker, Res};
use crate::ir::bit_length;
use crate::{Diagnostic, alphabet};

/// What is declared outside `encode`.
#[derive(Default)]
pub struct Globals<'a> {
    pub items: HashMap<&'a str, &'a Item>,
    pub alphabets: alphabet::Named,
    types: HashMap<&'a str, Res<Type>>,
    constants: HashMap<&'a str, Res<Val>>,
    /// For each name of a variant or a flag, the types that have it.
    pub words: HashMap<String, Vec<Type>>,
    /// The fields of the state, the salt and the key.
    pub fields: HashMap<String, VariableId>,
    /// The functions that have been called.
    pub called: HashSet<&'a str>,
    /// Set when a type is faulty, so that an unknown name may be one that it declares.
    pub faulty: bool,
}

/// The name by which an item is known, if it has one.
pub fn item_name(item: &Item) -> Option<&Name> {
    match &item.kind {
        ItemKind::Const { name, .. }
        | ItemKind::Type { name, .. }
        | ItemKind::Alphabet { name, .. }
        | ItemKind::Fn { name, .. }
        | ItemKind::Step { name, .. }
        | ItemKind::Rule(ast::Stmt { kind: StmtKind::Def { name, .. }, .. }) => Some(name),
        _ => None,
    }
}

impl<'a> Globals<'a> {
    pub fn new(items: &'a [Item]) -> Self {
        let named = items.iter().filter_map(|item| Some((item_name(item)?.text.as_str(), item)));
        Globals { items: named.collect(), ..Globals::default() }
    }

    pub fn kind(&self, name: &str) -> Option<&'a ItemKind> {
        self.items.get(name).map(|item| &item.kind)
    }

    pub fn is_step(&self, name: &str) -> bool {
        matches!(self.kind(name), Some(ItemKind::Step { .. }))
    }

    /// The names of the items of some kind, in order.
    pub fn names(&self, wanted: impl Fn(&ItemKind) -> bool) -> Vec<&'a str> {
        let mut names: Vec<_> =
            self.items.iter().filter(|entry| wanted(&entry.1.kind)).map(|entry| *entry.0).collect();
        names.sort_unstable();
        names
    }

    /// The names that can stand for a value anywhere.
    pub fn value_names(&self) -> impl Iterator<Item = &str> {
        let items = self.names(|kind| matches!(kind, ItemKind::Const { .. } | ItemKind::Rule(_)));
        items.into_iter().chain(self.words.keys().map(String::as_str)).chain(["true", "false"])
    }
}

impl<'a> Checker<'a> {
    /// Expands a declaration, unless that is already under way.
    pub fn expanding<T>(
        &mut self,
        name: &'a Name,
        used: Span,
        expand: impl FnOnce(&mut Self) -> Res<T>,
    ) -> Res<T> {
        if let Some(at) = self.active.iter().position(|active| active.span == name.span) {
            let mut cycle: Vec<_> = self.active[at..].iter().map(|name| &*name.text).collect();
            cycle.push(&name.text);
            let error = Diagnostic::error(format!("`{}` depends on itself", name.text))
                .at(used, "used here")
                .at(name.span, "declared here")
                .help(format!("nothing may be recursive, and this goes {}", cycle.join(" → ")));
            return Err(self.report(error));
        }
        self.active.push(name);
        let result = self.descend(used, expand);
        self.active.pop();
        result
    }

    /// The value of the constant of this name, if there is one.
    pub fn global_constant(&mut self, text: &str, used: Span) -> Option<Res<Val>> {
        let ItemKind::Const { name, ty, value } = self.globals.kind(text)? else { return None };
        if let Some(known) = self.globals.constants.get(text) {
            return Some(known.clone());
        }
        let result = self.expanding(name, used, |this| {
            this.within(Scope::default(), |this| this.named_constant(name, ty.as_ref(), value))
        });
        self.globals.constants.insert(&name.text, result.clone());
        Some(result)
    }

    fn named_constant(
        &mut self,
        name: &Name,
        ty: Option<&'a ast::Type>,
        value: &'a ast::Expr,
    ) -> Res<Val> {
        let val = self.fold(value.span, |this| this.eval_as(value, ty, &name.text))?;
        Ok(match val {
            Val::Place(place) => Val::Place(Place { name: name.text.as_str().into(), ..place }),
            val => val,
        })
    }

    /// The type or alphabet of this name, if there is one.
    pub fn global_type(&mut self, text: &str, used: Span) -> Option<Res<Type>> {
        let item = *self.globals.items.get(text)?;
        if let Some(known) = self.globals.types.get(text) {
            return Some(known.clone());
        }
        let name = item_name(item)?;
        let result = match &item.kind {
            ItemKind::Type { ty, .. } => self.expanding(name, used, |this| {
                this.within(Scope::default(), |this| this.resolve_type(ty, &name.text, &item.doc))
            }),
            ItemKind::Alphabet { ty, runs, .. } => {
                self.expanding(name, used, |this| this.named_alphabet(name, ty.as_ref(), runs))
            }
            _ => return None,
        };
        self.globals.faulty |= result.is_err();
        self.globals.types.insert(&name.text, result.clone());
        Some(result)
    }

    fn named_alphabet(
        &mut self,
        name: &Name,
        ty: Option<&'a ast::Type>,
        runs: &'a [(u128, ast::Expr)],
    ) -> Res<Type> {
        runs.iter().try_for_each(|run| self.resolve_alphabets_in(&run.1))?;
        let runs: Vec<_> = runs.iter().map(|(code, run)| (*code, run)).collect();
        let built = alphabet::from_runs(&runs, &self.globals.alphabets, name.span);
        let mut built = built.map_err(|error| self.report(error))?;
        built.name.clone_from(&name.text);
        if let Some(ty) = ty {
            let bits = self.within(Scope::default(), |this| this.unsigned_type(ty))?;
            let last = built.symbols.last().map_or(0, |symbol| symbol.0);
            if bit_length(last.into()) > bits {
                let message = format!("the codes of `{}` do not fit {bits} bits", name.text);
                return self.fail(message, ty.span, format!("they go up to {last}"));
            }
            built.bits = bits;
        }
        let built = Shared::new(built);
        self.globals.alphabets.insert(name.text.clone(), built.clone());
        Ok(Type::Symbol(built))
    }

    fn resolve_alphabets_in(&mut self, expr: &ast::Expr) -> Res<()> {
        match &expr.kind {
            ast::ExprKind::Name(name) => self.global_type(name, expr.span).transpose().map(drop),
            ast::ExprKind::Binary(_, a, b) => {
                self.resolve_alphabets_in(a).and_then(|()| self.resolve_alphabets_in(b))
            }
            _ => Ok(()),
        }
    }

    /// Resolves every item of a kind, so that even one that is never used is checked.
    pub fn resolve_all(&mut self, items: &'a [Item], constants: bool) -> Res<()> {
        let mut result = Ok(());
        for item in items {
            let resolved = match (&item.kind, constants) {
                (ItemKind::Type { name, .. } | ItemKind::Alphabet { name, .. }, false) => {
                    self.global_type(&name.text, name.span).transpose().map(drop)
                }
                (ItemKind::Const { name, .. }, true) => {
                    self.global_constant(&name.text, name.span).transpose().map(drop)
                }
                _ => Ok(()),
            };
            result = result.and(resolved);
        }
        result
    }
}
