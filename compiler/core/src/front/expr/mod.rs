//! Expressions. Evaluating one writes the code that it needs, and gives its value.

mod access;
mod arithmetic;
mod builtin;
mod crc;
mod flow;
mod function;
mod loops;
mod pattern;
mod sequence;

use pws_grammar::Span;
use pws_grammar::ast::{self, ExprKind};
use pws_runtime::schema::{Type, Value};

use super::place::Place;
use super::range::Range;
use super::value::{Num, Val};
use super::{Checker, Res};
use crate::Diagnostic;
pub use pattern::Case;
pub use sequence::{FEW, Sequence};

/// The type of the items of an array literal that is to be a `ty`.
fn item_type(ty: &Type) -> Option<&Type> {
    match ty {
        Type::Optional(content) => item_type(content),
        Type::Flags(_) => Some(ty),
        _ => ty.elements().map(|elements| elements.0),
    }
}

impl<'a> Checker<'a> {
    /// Evaluates an expression. If it is a place, that is not read yet.
    /// `hint` is the type that is wanted, if that is known.
    pub fn eval(&mut self, expr: &'a ast::Expr, hint: Option<&Type>) -> Res<Val> {
        let val = self.unfold(expr, &mut |this, expr| this.eval_kind(expr, hint))?;
        Ok(match (&val, &self.mapped) {
            (Val::Place(place), Some((target, stand_in)))
                if place.footprint.as_ref() == Some(target) =>
            {
                Val::Place(stand_in.clone())
            }
            _ => val,
        })
    }

    fn eval_kind(&mut self, expr: &'a ast::Expr, hint: Option<&Type>) -> Res<Val> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Number(number) => Ok(Num::of(*number).into()),
            ExprKind::Text(text) => Ok(Val::Text(text.as_str().into())),
            ExprKind::Name(name) => self.lookup(name, hint, span),
            ExprKind::Field(base, name) => self.member(base, name),
            ExprKind::Index(base, index) => self.index(base, index),
            ExprKind::Range { start, end, inclusive } => {
                let (start, end) = (self.num(start), self.num(end));
                let (start, end) =
                    (self.bind(&start?), self.bind(&end?).plus(u8::from(*inclusive)));
                Ok(Val::Span { start, end, reversed: false })
            }
            ExprKind::Call(name, args) => self.call(name, args, span),
            ExprKind::Unary(op, operand) => self.unary(*op, operand).map(Val::Num),
            ExprKind::Binary(op, a, b) => self.binary(*op, a, b).map(Val::Num),
            ExprKind::Cast(value, ty) => self.cast(value, ty, span),
            ExprKind::Else(..) => self.view(expr, hint).map(Val::Place),
            ExprKind::Array(items) => {
                let hint = hint.and_then(item_type);
                let items: Vec<_> = items.iter().map(|item| self.item(item, hint)).collect();
                Ok(Val::items(items.into_iter().collect::<Res<_>>()?))
            }
            ExprKind::Repeat(value, count) => self.repeated(value, count, hint.and_then(item_type)),
            ExprKind::Comprehension { value, name, over } => {
                self.comprehension(value, name, over, hint.and_then(item_type))
            }
            ExprKind::Record(name, fields) => {
                self.record_literal(name.as_ref(), fields, hint, span)
            }
            ExprKind::If { .. } | ExprKind::Match { .. } => {
                // A branch that is to give a value cannot `return` instead.
                let exit = self.scope.exit.take();
                let val = self.flow(expr, hint, false);
                self.scope.exit = exit;
                val
            }
            ExprKind::Typed(..) => {
                self.fail("a variable cannot be introduced here", span, "only on the right of `->`")
            }
            ExprKind::Labelled(name, _) => {
                self.fail("arguments have no names here", name.span, "only those of `crc` do")
            }
            ExprKind::Tuple(_) => {
                self.fail("expected one value", span, "only a `table` takes several")
            }
            ExprKind::Symbols(_) | ExprKind::Dictionary(_) => {
                self.fail("expected a value", span, "this belongs in an alphabet or a setting")
            }
        }
    }

    /// Evaluates an expression and reads it.
    pub fn value(&mut self, expr: &'a ast::Expr, hint: Option<&Type>) -> Res<Val> {
        let val = self.eval(expr, hint)?;
        self.fetch(val, expr.span)
    }

    /// Reads a value that may be a place. A scalar becomes a number.
    pub fn fetch(&mut self, val: Val, span: Span) -> Res<Val> {
        let val = match val {
            Val::Place(place) => {
                self.read(&place, span)?;
                match (place.ty.is_scalar(), place.volatile) {
                    (true, true) => self.snapshot(&place.load()).into(),
                    (true, false) => place.load().into(),
                    (false, _) => Val::Place(place.detached()),
                }
            }
            val => val,
        };
        Ok(if let Val::Num(num) = &val { self.refined(num).into() } else { val })
    }

    /// A number, narrowed by the conditions around it.
    fn refined(&self, num: &Num) -> Num {
        let known = self.facts.iter().filter(|fact| fact.0 == num.expr);
        known.fold(num.clone(), |num, fact| num.narrowed(fact.1))
    }

    /// A value that is to be kept: later stores do not change it, and it is cheap to use.
    pub fn keep(&mut self, val: Val, span: Span) -> Res<Val> {
        match self.fetch(val, span)? {
            Val::Num(num) => Ok(self.bind(&num).into()),
            Val::Place(place) if place.volatile => {
                let copy = self.temp(&place.name, &place.ty);
                self.assign(&copy, &Val::Place(place), span).map(|()| Val::Place(copy))
            }
            Val::Unit => self.expected("a value", &Val::Unit, span),
            val => Ok(val),
        }
    }

    /// An item of an array literal, or a field of a struct literal.
    fn item(&mut self, expr: &'a ast::Expr, hint: Option<&Type>) -> Res<Val> {
        let val = self.eval(expr, hint)?;
        let val = match (self.keep(val, expr.span)?, hint) {
            // A bare `null` has no type for the literal around it to take.
            (Val::Null, Some(ty @ Type::Optional(_))) => {
                Val::Place(Place::constant("", ty, &Value::Optional(None)))
            }
            (val, _) => val,
        };
        self.spend(val.weight() / 2, expr.span)?;
        hint.map_or(Ok(val.clone()), |ty| self.adapt(&val, ty, expr.span))
    }

    /// Evaluates an expression as a value of the type that is written for it, if one is.
    pub fn eval_as(
        &mut self,
        expr: &'a ast::Expr,
        ty: Option<&'a ast::Type>,
        name: &str,
    ) -> Res<Val> {
        let hint = match ty {
            Some(ty) => Some(self.parameter_type(ty, name)?),
            None => None,
        };
        let val = self.eval(expr, hint.as_ref().map(|hint| &hint.0))?;
        match hint {
            Some(hint) => self.pass(val, name, hint, expr.span),
            None => self.fetch(val, expr.span),
        }
    }

    /// Evaluates an expression as a number.
    pub fn num(&mut self, expr: &'a ast::Expr) -> Res<Num> {
        let val = self.value(expr, None)?;
        self.numeric(&val, expr.span)
    }

    /// A value that has been read, as a number.
    pub fn numeric(&mut self, val: &Val, span: Span) -> Res<Num> {
        match val {
            Val::Num(num) => Ok(num.clone()),
            Val::Place(place) if place.ty.is_scalar() => Ok(place.load()),
            Val::Place(place) if matches!(place.ty, Type::Enum(_)) => Ok(place.head().load()),
            Val::Word(word) => {
                let owners = self.globals.words.get(&**word).cloned().unwrap_or_default();
                let meanings: Vec<_> =
                    owners.iter().map(|ty| self.word(word, ty, span)).collect::<Res<_>>()?;
                match meanings.split_first() {
                    Some((first, rest)) if rest.iter().all(|num| num.range == first.range) => {
                        Ok(first.clone())
                    }
                    _ => {
                        let types: Vec<_> =
                            owners.iter().map(|ty| format!("`{ty}.{word}`")).collect();
                        let error =
                            Diagnostic::error(format!("`{word}` could mean several things"))
                                .at(span, "its type is not known here")
                                .help(format!("write {}", types.join(" or ")));
                        Err(self.report(error))
                    }
                }
            }
            Val::Text(text)
                if let Some(form) = &self.text
                    && let [alphabet] = &form.alphabets[..] =>
            {
                self.symbol(text, &alphabet.clone(), span)
            }
            _ => self.expected("a number", val, span),
        }
    }

    /// Evaluates an expression that is true or false.
    pub fn condition(&mut self, expr: &'a ast::Expr) -> Res<Num> {
        let num = self.num(expr)?;
        if !num.range.within(Range::new(0, 1)) {
            let error = Diagnostic::error("expected true or false")
                .at(expr.span, format!("this is {}", num.range))
                .help("compare it, as in `x != 0`");
            return Err(self.report(error));
        }
        Ok(Num { expr: num.exact(), ..num })
    }

    fn cast(&mut self, value: &'a ast::Expr, ty: &'a ast::Type, span: Span) -> Res<Val> {
        if let Some(cut) = self.recut(value, ty, span) {
            return cut.map(Val::Place);
        }
        self.eval_as(value, Some(ty), "")
    }

    fn record_literal(
        &mut self,
        name: Option<&'a ast::Name>,
        fields: &'a [(ast::Name, ast::Expr)],
        hint: Option<&Type>,
        span: Span,
    ) -> Res<Val> {
        let hint = hint.map(|ty| if let Type::Optional(content) = ty { content } else { ty });
        let is_variant =
            |name: &str| hint.is_some_and(|ty| super::scope::words(ty).contains(&name));
        let declared = name.filter(|name| !is_variant(&name.text));
        let declared =
            declared.and_then(|name| self.global_type(&name.text, name.span)).transpose()?;
        let owner = name.and_then(|name| self.globals.words.get(&name.text)?.first());
        let ty = declared.as_ref().or(hint).or(owner).cloned();
        let name = name.filter(|_| declared.is_none());
        let record = match (&ty, name) {
            (Some(Type::Struct(record)), None) => Some(record.clone()),
            (Some(ty @ Type::Enum(choice)), Some(name)) => {
                let code = self.word(&name.text, ty, name.span)?.range.lo.as_u128();
                choice.position(code).map(|at| choice.variants[at].payload.clone())
            }
            (_, Some(name)) => {
                let error = Diagnostic::error(format!("unknown struct `{}`", name.text));
                let known = self.globals.names(|kind| matches!(kind, ast::ItemKind::Type { .. }));
                return Err(
                    self.report(error.at(name.span, "not declared").suggest(&name.text, known))
                );
            }
            _ => None,
        };
        let mut given = Vec::new();
        for (name, value) in fields {
            let field =
                record.iter().flat_map(|record| &record.fields).find(|f| f.name == name.text);
            given.push((name.clone(), self.item(value, field.map(|field| &field.ty))?));
        }
        let literal = Val::Record(name.cloned(), given.into());
        match ty {
            Some(ty) if literal.is_constant() => {
                self.fold(span, |this| this.adapt(&literal, &ty, span))
            }
            Some(ty) => self.adapt(&literal, &ty, span),
            None => Ok(literal),
        }
    }

    /// Evaluates an expression that must be a variable, or a part of one.
    pub fn target(&mut self, expr: &'a ast::Expr) -> Res<Place> {
        match self.eval(expr, None)? {
            Val::Place(place) if place.footprint.is_some() => Ok(place),
            other => self.expected("a variable, or a part of one", &other, expr.span),
        }
    }
}
