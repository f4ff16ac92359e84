//! What names mean.

use std::collections::HashMap;
use std::rc::Rc;

use pws_grammar::Span;
use pws_grammar::ast::{self, Name};
use pws_runtime::schema::Type;

use super::footprint::VariableId;
use super::place::Place;
use super::value::{Num, Val};
use super::{Checker, Res, Stop};
use crate::Diagnostic;
use crate::ir::VarId;

/// The variables of the `encode` block, which is frame 0, or of one call of a step.
#[derive(Debug, Default)]
pub struct Frame {
    /// A name has one variable for each type that it has been declared with, the latest last.
    /// So two branches that declare the same thing share its memory.
    pub variables: HashMap<String, Vec<VariableId>>,
    /// Names that a faulty statement would have declared.
    pub poisoned: Vec<String>,
}

/// The names in sight.
#[derive(Clone, Debug, Default)]
pub struct Scope<'a> {
    pub frame: usize,
    /// Whether variables are in sight. In functions and constants they are not.
    pub has_variables: bool,
    pub locals: Vec<(&'a str, Binding<'a>)>,
    /// In a function with `return`: where its result goes, and whether it has gone there.
    pub exit: Option<(Place, VarId)>,
    pub returned: Returned,
    /// The `var`s among this many locals cannot be assigned from here.
    pub sealed: usize,
}

/// Whether a function has met a `return` by this point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Returned {
    #[default]
    No,
    Maybe,
    Yes,
}

/// What a local name stands for.
#[derive(Clone, Debug)]
pub enum Binding<'a> {
    Value(Val),
    /// A `var` that holds a number, with its present value and its declared type.
    Number(Num, Option<Type>),
    /// A `def` or a step's argument: an expression, evaluated at each use in its own scope.
    Def(&'a ast::Expr, Rc<Scope<'a>>),
    /// A value that a loop carries, the next round's, and the one `next` that may set that.
    Carried(Place, Place, Span),
    /// Something whose declaration was faulty.
    Poison,
}

impl<'a> Checker<'a> {
    /// Runs `work` in another scope.
    pub fn within<T>(&mut self, scope: Scope<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }

    /// Runs `work`, and then forgets the local names and the facts that it added.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let depths = (self.scope.locals.len(), self.facts.len(), self.counters.len());
        let result = work(self);
        self.scope.locals.truncate(depths.0);
        self.facts.truncate(depths.1);
        self.counters.truncate(depths.2);
        result
    }

    /// Runs `work` for code that is evaluated any number of times, and so may assign no `var`.
    pub fn sealed<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope.sealed, self.scope.locals.len());
        let result = work(self);
        self.scope.sealed = outer;
        result
    }

    pub fn define(&mut self, name: &'a Name, binding: Binding<'a>) {
        self.scope.locals.push((&name.text, binding));
    }

    pub fn closure(&self, expr: &'a ast::Expr) -> Binding<'a> {
        Binding::Def(expr, Rc::new(Scope { sealed: self.scope.locals.len(), ..self.scope.clone() }))
    }

    /// Runs `work` on an expression or, if that names a `def`, on what the `def` says.
    pub fn unfold<T>(
        &mut self,
        expr: &'a ast::Expr,
        work: &mut dyn FnMut(&mut Self, &'a ast::Expr) -> Res<T>,
    ) -> Res<T> {
        let ast::ExprKind::Name(name) = &expr.kind else {
            return self.descend(expr.span, |this| work(this, expr));
        };
        match (self.local(name), self.globals.kind(name)) {
            (Some((_, Binding::Def(meant, scope))), _) => {
                let (meant, scope) = (*meant, (**scope).clone());
                self.descend(expr.span, |this| this.within(scope, |this| this.unfold(meant, work)))
            }
            (
                None,
                Some(ast::ItemKind::Rule(ast::Stmt {
                    kind: ast::StmtKind::Def { name, value },
                    ..
                })),
            ) if self.find_variable(&name.text).is_none() => {
                let scope = Scope { has_variables: self.scope.has_variables, ..Scope::default() };
                self.expanding(name, expr.span, |this| {
                    this.within(scope, |this| this.unfold(value, work))
                })
            }
            _ => self.spend(1, expr.span).and_then(|()| work(self, expr)),
        }
    }

    pub fn local(&self, name: &str) -> Option<(usize, &Binding<'a>)> {
        let at = self.scope.locals.iter().rposition(|local| local.0 == name)?;
        Some((at, &self.scope.locals[at].1))
    }

    /// The variable of this name. A step also sees the scheme's fields.
    pub fn find_variable(&self, name: &str) -> Option<VariableId> {
        if !self.scope.has_variables {
            return None;
        }
        let own = self.frames[self.scope.frame].variables.get(name).and_then(|all| {
            all.iter().find(|&&id| !self.life(id).is_dead()).or(all.last()).copied()
        });
        own.or_else(|| self.globals.fields.get(name).copied())
    }

    /// The value of a name that is no `def`. `hint` is the type that is wanted, if that is known.
    pub fn lookup(&mut self, name: &str, hint: Option<&Type>, span: Span) -> Res<Val> {
        let is_word = hint.is_some_and(|hint| has_word(hint, name));
        let val = if let Some((_, binding)) = self.local(name) {
            match binding.clone() {
                Binding::Value(val) => val,
                Binding::Number(num, _) => num.into(),
                Binding::Carried(place, ..) => Val::Place(place),
                Binding::Def(..) | Binding::Poison => return Err(Stop),
            }
        } else if let Some(id) = self.find_variable(name) {
            Val::Place(self.variable(id).place.clone())
        } else if let Some(val) = self.global_constant(name, span) {
            val?
        } else {
            match name {
                "true" | "false" => Num::truth(u128::from(name == "true").into()).into(),
                "null" => Val::Null,
                _ if is_word || self.globals.words.contains_key(name) => Val::Word(name.into()),
                _ => return Err(self.unknown(name, hint, span)),
            }
        };
        // A variant may share its name with a variable of another type.
        Ok(if is_word && val.ty() != hint { Val::Word(name.into()) } else { val })
    }

    fn unknown(&mut self, name: &str, hint: Option<&Type>, span: Span) -> Stop {
        let frame = &self.frames[self.scope.frame];
        if self.globals.faulty || frame.poisoned.iter().any(|poisoned| poisoned == name) {
            return Stop;
        }
        let error = Diagnostic::error(format!("unknown name `{name}`")).at(span, "not declared");
        if !self.scope.has_variables && self.globals.fields.contains_key(name) {
            let help =
                "a function or constant cannot see the scheme's fields; pass them as arguments";
            return self.report(error.help(help));
        }
        let mut known: Vec<&str> = hint.map(words).unwrap_or_default();
        if known.is_empty() || crate::nearest(name, known.iter().copied()).is_none() {
            let mut others: Vec<&str> = self.scope.locals.iter().map(|local| local.0).collect();
            if self.scope.has_variables {
                others
                    .extend(frame.variables.keys().chain(self.globals.fields.keys()).map(|n| &**n));
            }
            others.extend(self.globals.value_names());
            if let Some(near) = crate::nearest(name, others) {
                known = vec![near];
            }
        }
        let error = error.suggest(name, known.iter().copied());
        // The variable that was meant is then not consumed, which is no second mistake.
        if let Some(id) = crate::nearest(name, known).and_then(|near| self.find_variable(near)) {
            self.variables[id.0].excused = true;
        }
        self.report(error)
    }

    /// The place for a variable that a statement introduces. It holds nothing yet.
    pub fn declare(&mut self, name: &Name, ty: &Type) -> Res<Place> {
        if let Some((_, binding)) = self.local(&name.text) {
            // A step may fill a variable that it is given.
            let val = match binding.clone() {
                Binding::Def(expr, scope) => {
                    self.within((*scope).clone(), |this| this.eval(expr, None))?
                }
                _ => self.lookup(&name.text, None, name.span)?,
            };
            return match val {
                Val::Place(place) if place.ty == *ty && self.is_dead(&place) => Ok(place),
                _ => self.fail(
                    format!("`{}` is already in use", name.text),
                    name.span,
                    "declared again here",
                ),
            };
        }
        if let Some(id) = self.find_variable(&name.text)
            && (self.scope.frame == 0 || !self.globals.fields.values().any(|&field| field == id))
            && !self.is_dead(&self.variable(id).place)
        {
            return Err(self.report(
                Diagnostic::error(format!("`{}` still holds something", name.text))
                    .at(name.span, "declared again here")
                    .at(self.variable(id).declared, "first declared here")
                    .help("store or `drop` the old value first, or choose another name"),
            ));
        }
        let mut all =
            self.frames[self.scope.frame].variables.remove(&name.text).unwrap_or_default();
        let same = all.iter().position(|&id| self.variable(id).place.ty == *ty);
        let id = same.map_or_else(|| self.new_variable(name, ty), |at| all.remove(at));
        all.push(id);
        self.frames[self.scope.frame].variables.insert(name.text.clone(), all);
        Ok(self.variable(id).place.clone())
    }

    /// Silences what would only echo a faulty statement: that the variables which it mentions
    /// are not stored, and that those which it introduces are unknown.
    pub fn excuse(&mut self, statement: Span) {
        let text = self.sources.text(statement);
        for word in text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
            match self.find_variable(word) {
                Some(id) => self.variables[id.0].excused = true,
                None if self.local(word).is_some() || self.globals.is_step(word) => {
                    // It may stand for any variable.
                    let hides = !matches!(self.local(word), Some((_, Binding::Value(Val::Num(_)))));
                    self.variables.iter_mut().for_each(|variable| variable.excused |= hides);
                }
                None => {}
            }
        }
        let introduced = text.match_indices(':').map(|(at, _)| text[..at].trim_end());
        let names = introduced.filter_map(|before| {
            before.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()
        });
        self.frames[self.scope.frame].poisoned.extend(names.map(str::to_owned));
    }
}

/// The names that are values of a type, or of its elements.
pub fn words(ty: &Type) -> Vec<&str> {
    match ty {
        Type::Enum(choice) => choice.variants.iter().map(|variant| variant.name()).collect(),
        Type::Flags(set) => set.flags.iter().map(|flag| flag.0.as_str()).collect(),
        Type::Optional(content) => words(content),
        _ => Vec::new(),
    }
}

fn has_word(ty: &Type, name: &str) -> bool {
    words(ty).contains(&name) || (matches!(ty, Type::Flags(_)) && name == "all")
}
