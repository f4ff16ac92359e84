//! Functions. Each call is expanded in place, so ranges are as tight as its arguments allow.

use pws_grammar::Span;
use pws_grammar::ast::{self, BinaryOp, ExprKind, ItemKind, Name, StmtKind, TypeKind};
use pws_runtime::schema::Type;

use crate::Diagnostic;
use crate::front::place::Place;
use crate::front::range::Range;
use crate::front::scope::{Binding, Returned, Scope};
use crate::front::value::{Num, Val};
use crate::front::{Checker, Res, types};

pub fn has_return(block: &ast::Block) -> bool {
    let within = |expr: &ast::Expr| match &expr.kind {
        ExprKind::If { then, otherwise, .. } => {
            has_return(then) || otherwise.iter().any(has_return)
        }
        ExprKind::Match { arms, .. } => arms.iter().any(|arm| has_return(&arm.body)),
        _ => false,
    };
    block.value.as_deref().is_some_and(within)
        || block.statements.iter().any(|stmt| match &stmt.kind {
            StmtKind::Return(_) => true,
            StmtKind::For { body, .. } => has_return(body),
            StmtKind::Expr(expr) => within(expr),
            _ => false,
        })
}

impl<'a> Checker<'a> {
    /// `name(args)`
    pub fn call(&mut self, name: &'a Name, args: &'a [ast::Expr], span: Span) -> Res<Val> {
        let (declared, params, result, body) = match self.globals.kind(&name.text) {
            Some(ItemKind::Fn { name, params, result, body }) => (name, params, result, body),
            Some(ItemKind::Step { .. }) => {
                return self.fail(
                    format!("the step `{}` gives no value", name.text),
                    span,
                    "call it as a statement",
                );
            }
            _ => return self.builtin(name, args, span),
        };
        self.globals.called.insert(&declared.text);
        self.expect_arguments(declared, params.len(), args.len(), span)?;
        let mut locals = Vec::new();
        for (param, arg) in params.iter().zip(args) {
            let ty = param.ty.as_ref().map(|ty| {
                self.within(Scope::default(), |this| this.parameter_type(ty, &param.name.text))
            });
            let ty = ty.transpose()?;
            let val = self.eval(arg, ty.as_ref().map(|ty| &ty.0))?;
            let val = match ty {
                Some(ty) => self.pass(val, &param.name.text, ty, arg.span)?,
                None => val,
            };
            // An array is read only where the body reads it.
            let by_reference =
                matches!(&val, Val::Place(place) if !place.ty.is_scalar() && !place.volatile);
            let val = if by_reference { val } else { self.keep(val, arg.span)? };
            locals.push((&*param.name.text, Binding::Value(val)));
        }
        let constant =
            locals.iter().all(|local| matches!(&local.1, Binding::Value(val) if val.is_constant()));
        let scope = Scope { locals, ..Scope::default() };
        let expand = |this: &mut Self| {
            this.expanding(declared, span, |this| {
                this.within(scope, |this| this.function(declared, result.as_ref(), body))
            })
        };
        if constant { self.fold(span, expand) } else { expand(self) }
    }

    pub fn expect_arguments(
        &mut self,
        declared: &Name,
        wanted: usize,
        given: usize,
        span: Span,
    ) -> Res<()> {
        if wanted == given {
            return Ok(());
        }
        let plural = if wanted == 1 { "" } else { "s" };
        let error =
            Diagnostic::error(format!("`{}` takes {wanted} argument{plural}", declared.text));
        Err(self.report(
            error.at(span, format!("this gives {given}")).at(declared.span, "declared here"),
        ))
    }

    /// A type that may be `[T]`. That is given as an array of one, and true.
    pub fn parameter_type(&mut self, ty: &'a ast::Type, name: &str) -> Res<(Type, bool)> {
        match &ty.kind {
            TypeKind::Slice(element) => {
                Ok((types::sequence(self.resolve_type(element, name, "")?, 1, 1), true))
            }
            _ => Ok((self.resolve_type(ty, name, "")?, false)),
        }
    }

    /// Gives a value the type of a parameter.
    pub fn pass(
        &mut self,
        val: Val,
        name: &str,
        (ty, any_length): (Type, bool),
        span: Span,
    ) -> Res<Val> {
        let val = self.adapt(&val, &ty, span)?;
        let ty = match ty.elements() {
            Some((element, _)) if any_length => {
                let count = self.sequence(val.clone(), span)?.count.range;
                match val.ty() {
                    Some(own) if own.elements().is_some_and(|own| own.0 == element) => own.clone(),
                    _ => types::sequence(element.clone(), count.lo.as_u32(), count.hi.as_u32()),
                }
            }
            _ => ty,
        };
        if matches!(&val, Val::Place(place) if place.ty == ty && !ty.is_scalar()) {
            return Ok(val);
        }
        let val = self.fetch(val, span)?;
        match val.is_constant() {
            true => self.fold(span, |this| this.coerce(&val, name, &ty, span)),
            false => self.coerce(&val, name, &ty, span),
        }
    }

    fn function(
        &mut self,
        name: &Name,
        result: Option<&'a ast::Type>,
        body: &'a ast::Block,
    ) -> Res<Val> {
        let ty = result.map(|ty| self.resolve_type(ty, &name.text, "")).transpose()?;
        let subject = format!("{}(..)", name.text);
        let end = body.value.as_ref().map_or(body.span, |value| value.span);
        if !has_return(body) {
            let val = self.pure_block(body, ty.as_ref(), false)?;
            let val = ty.map_or(Ok(val.clone()), |ty| self.coerce(&val, &subject, &ty, end))?;
            return match val {
                // It is the function's own, and nothing can change it any more.
                Val::Place(place) if place.volatile => {
                    Ok(Val::Place(Place { volatile: false, ..place }))
                }
                val => self.keep(val, end),
            };
        }
        let Some(ty) = ty else {
            return self.fail(
                "a function with `return` declares its result",
                name.span,
                "add `-> Type`",
            );
        };
        let (place, done) = (self.temp(&subject, &ty), self.b.var("returned", 1, 1));
        self.b.set(done, 0);
        self.scope.exit = Some((place.clone(), done));
        self.pure_block(body, Some(&ty), true)?;
        if self.scope.returned != Returned::Yes {
            return self.fail(
                format!("`{}` can end without a result", name.text),
                end,
                "end with a value",
            );
        }
        Ok(Val::Place(place))
    }

    /// Checks each function that nothing calls, if its parameters' types say enough.
    pub fn check_uncalled(&mut self, items: &'a [ast::Item]) {
        for item in items {
            let ItemKind::Fn { name, params, result, body } = &item.kind else { continue };
            let typed = |param: &'a ast::Param| {
                param.ty.as_ref().filter(|ty| !matches!(ty.kind, TypeKind::Slice(_)))
            };
            let Some(types) = params.iter().map(typed).collect::<Option<Vec<_>>>() else {
                continue;
            };
            if self.globals.called.insert(&name.text) {
                let start = self.b.vars.len();
                let _ = self.within(Scope::default(), |this| {
                    this.block(|this| {
                        for (param, ty) in params.iter().zip(types) {
                            let ty = this.resolve_type(ty, &param.name.text, "")?;
                            let argument = Val::Place(this.temp(&param.name.text, &ty));
                            let argument = this.fetch(argument, name.span)?;
                            this.define(&param.name, Binding::Value(argument));
                        }
                        this.expanding(name, name.span, |this| {
                            this.function(name, result.as_ref(), body)
                        })
                        .map(drop)
                    })
                });
                self.forget_vars(start);
            }
        }
    }

    /// `return value;`
    pub fn leave(&mut self, value: &'a ast::Expr) -> Res<()> {
        let Some((place, done)) = self.scope.exit.clone() else {
            return self.fail(
                "`return` cannot stand here",
                value.span,
                "only among a function's statements",
            );
        };
        let result = self
            .value(value, Some(&place.ty))
            .and_then(|val| self.assign(&place, &val, value.span));
        self.b.set(done, 1);
        self.scope.returned = Returned::Yes;
        result
    }

    /// A statement of a function.
    pub fn pure_statement(&mut self, stmt: &'a ast::Stmt) -> Res<()> {
        match &stmt.kind {
            StmtKind::Let { mutable, name, ty, value } => {
                let binding = self.local_variable(*mutable, name, ty.as_ref(), value);
                self.define(name, binding.clone().unwrap_or(Binding::Poison));
                binding.map(drop)
            }
            StmtKind::Def { name, value } => {
                self.define(name, self.closure(value));
                Ok(())
            }
            StmtKind::Assign { target, op, value } => self.assignment(target, *op, value),
            StmtKind::Swap(a, b) => {
                let (x, y) = (self.value(a, None)?, self.value(b, None)?);
                let (x, y) = (self.keep(x, a.span)?, self.keep(y, b.span)?);
                let (a_at, b_at) = (self.assignable(a)?, self.assignable(b)?);
                self.write(&a_at, y, stmt.span).and_then(|()| self.write(&b_at, x, stmt.span))
            }
            StmtKind::For { name, over, carried, body } if carried.is_empty() => {
                self.pure_loop(name, over, body)
            }
            StmtKind::Return(value) => self.leave(value),
            StmtKind::Expr(expr) => {
                let val = self.flow(expr, None, false)?;
                self.expect_unit(&val, expr.span)
            }
            _ => {
                let error = Diagnostic::error("this statement belongs in `encode` or in a `step`")
                    .at(stmt.span, "in an expression or a function")
                    .help("here there are `let`, `var`, assignments, `swap`, `for`, `if`, `match` and `return`");
                Err(self.report(error))
            }
        }
    }

    pub fn expect_unit(&mut self, val: &Val, span: Span) -> Res<()> {
        match val {
            Val::Unit => Ok(()),
            _ => self.fail("this value is not used", span, "assign it, or make it the result"),
        }
    }

    fn local_variable(
        &mut self,
        mutable: bool,
        name: &Name,
        ty: Option<&'a ast::Type>,
        value: &'a ast::Expr,
    ) -> Res<Binding<'a>> {
        let val = self.eval_as(value, ty, &name.text)?;
        Ok(match self.keep(val, value.span)? {
            val if !mutable => Binding::Value(val),
            Val::Num(num) => Binding::Number(num.clone(), num.ty.filter(|_| ty.is_some())),
            val @ (Val::Word(_) | Val::Text(_)) => {
                Binding::Number(self.numeric(&val, value.span)?, None)
            }
            val => {
                let ty = self.infer(&val, value.span)?;
                if let Some((element, _)) = ty.elements().filter(|_| val.ty().is_none())
                    && Range::of(element).single().is_some()
                    && element.is_scalar()
                {
                    let label = format!("write it as in `var {}: [u8; 4] = [0; 4];`", name.text);
                    return self.fail(format!("`{}` needs a type", name.text), name.span, label);
                }
                let place = Place { volatile: true, ..self.temp(&name.text, &ty) };
                self.assign(&place, &val, value.span)?;
                Binding::Value(Val::Place(place))
            }
        })
    }

    /// What an assignment in a function can write.
    fn assignable(&mut self, target: &'a ast::Expr) -> Res<Assignable> {
        let number = |this: &Self, expr: &ast::Expr| match &expr.kind {
            ExprKind::Name(name)
                if let Some((at, Binding::Number(_, ty))) = this.local(name)
                    && at >= this.scope.sealed =>
            {
                Some((at, ty.clone()))
            }
            _ => None,
        };
        if let Some((at, ty)) = number(self, target) {
            return Ok(Assignable::Number(at, ty));
        }
        if let ExprKind::Index(base, _) | ExprKind::Field(base, _) = &target.kind
            && let Some((at, Some(ty))) = number(self, base)
            && crate::front::place::is_binary(&ty)
        {
            // Bits of a number are written through a copy of it in memory.
            let (whole, saved) =
                (Place { volatile: true, ..self.temp("", &ty) }, self.scope.locals[at].1.clone());
            whole.set(
                &mut self.b,
                &if let Binding::Number(num, _) = &saved { num.clone() } else { Num::of(0) },
            );
            self.scope.locals[at].1 = Binding::Value(Val::Place(whole.clone()));
            let part = self.eval(target, None);
            self.scope.locals[at].1 = saved;
            if let Val::Place(part) = part? {
                return Ok(Assignable::Bits(at, whole, part));
            }
        }
        match self.eval(target, None)? {
            Val::Place(place) if place.volatile => Ok(Assignable::Place(place)),
            _ => self.fail(
                "this cannot be assigned here",
                target.span,
                "only a `var` can, and not from a comprehension, a `def` or the right of `&&`",
            ),
        }
    }

    fn write(&mut self, target: &Assignable, val: Val, span: Span) -> Res<()> {
        match target {
            Assignable::Number(at, ty) => {
                let name = self.scope.locals[*at].0;
                let val =
                    ty.as_ref().map_or(Ok(val.clone()), |ty| self.coerce(&val, name, ty, span))?;
                let num = self.numeric(&val, span)?;
                let num = self.bind(&num);
                self.set_number(*at, num);
            }
            Assignable::Bits(at, whole, part) => {
                if let Binding::Number(latest, _) = &self.scope.locals[*at].1 {
                    whole.set(&mut self.b, latest);
                }
                self.assign(part, &val, span)?;
                let num = self.snapshot(&whole.load());
                self.set_number(*at, num);
            }
            Assignable::Place(place) => {
                let val = self.keep(val, span)?;
                self.assign(place, &val, span)?;
            }
        }
        Ok(())
    }

    fn assignment(
        &mut self,
        target: &'a ast::Expr,
        op: Option<BinaryOp>,
        value: &'a ast::Expr,
    ) -> Res<()> {
        let place = self.assignable(target)?;
        let (ty, old) = match &place {
            Assignable::Number(_, ty) => (ty.clone(), self.eval(target, None)?),
            Assignable::Bits(_, _, place) | Assignable::Place(place) => {
                (Some(place.ty.clone()), Val::Place(place.clone()))
            }
        };
        let val = self.value(value, ty.as_ref())?;
        let val = ty.as_ref().map_or(Ok(val.clone()), |ty| self.adapt(&val, ty, value.span))?;
        let Some(op) = op else { return self.write(&place, val, value.span) };
        let old = self.fetch(old, target.span)?;
        let (old, operand) = (self.numeric(&old, target.span)?, self.numeric(&val, value.span)?);
        let mut new = self.operate(op, &old, &operand, [target.span, value.span])?;
        if let Some(room) = ty.as_ref().map(Range::of)
            && !new.range.within(room)
            && matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl)
        {
            new = self.wrapped(&new, room, value.span)?;
        }
        self.write(&place, new.into(), target.span.to(value.span))
    }
}

/// The target of an assignment in a function.
enum Assignable {
    /// A `var` that holds a number, by its position among the locals.
    Number(usize, Option<Type>),
    /// Some bits of one: its position, a copy of it, and the bits of that copy.
    Bits(usize, Place, Place),
    Place(Place),
}
