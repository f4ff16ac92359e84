//! Gives literals their types, and stores and compares values of every type.

use pws_grammar::Span;
use pws_grammar::ast::Name;
use pws_runtime::SiteKind;
use pws_runtime::schema::{Alphabet, Shared, Struct, Type};

use super::guard::Guard;
use super::place::{Place, tag_type};
use super::range::Range;
use super::scope::words;
use super::value::{Num, Val};
use super::{Checker, Res};
use crate::ir::Expr;
use crate::{Diagnostic, alphabet};

impl Checker<'_> {
    /// Reads a literal as a value of `ty`. Anything else is left as it is.
    pub fn adapt(&mut self, val: &Val, ty: &Type, span: Span) -> Res<Val> {
        Ok(match (val, ty) {
            (Val::Place(_) | Val::Num(_) | Val::Null, _) => val.clone(),
            (_, Type::Optional(content)) => self.adapt(val, content, span)?,
            (Val::Word(word), Type::Enum(_) | Type::Flags(_)) => self.word(word, ty, span)?.into(),
            (Val::Items(list), Type::Flags(_)) => {
                let mut set = Num::of(0);
                for item in &list.items {
                    let flag = self.adapt(item, ty, span)?;
                    let flag = self.to_num(&flag, span)?;
                    set =
                        self.operate(pws_grammar::ast::BinaryOp::BitOr, &set, &flag, [span; 2])?;
                }
                set.into()
            }
            (Val::Text(text), Type::Symbol(alphabet)) => self.symbol(text, alphabet, span)?.into(),
            (Val::Text(text), Type::Array(element, _) | Type::List { element, .. }) => {
                let mut symbols = Vec::new();
                for spelling in alphabet::split(text) {
                    symbols.push(self.adapt(&Val::Text(spelling.into()), element, span)?);
                }
                Val::items(symbols)
            }
            (Val::Record(None, given), Type::Struct(record)) => {
                let place = self.temp(&record.name, ty);
                self.fill(&place, record, given)?;
                Val::Place(place)
            }
            (Val::Record(Some(name), given), Type::Enum(choice)) => {
                let code = self.word(&name.text, ty, name.span)?;
                let position = choice.position(code.range.lo.as_u128()).unwrap_or(0);
                let place = self.temp(&choice.name, ty);
                place.head().set(&mut self.b, &code);
                self.fill(
                    &place.payload(choice, position),
                    &choice.variants[position].payload,
                    given,
                )?;
                Val::Place(place)
            }
            _ => val.clone(),
        })
    }

    /// A variant's code, or the set of one flag.
    pub fn word(&mut self, word: &str, ty: &Type, span: Span) -> Res<Num> {
        let known = words(ty);
        let value = match (ty, known.iter().position(|&name| name == word)) {
            (Type::Enum(choice), Some(at)) => u128::from(choice.variants[at].code),
            (_, Some(at)) => 1 << at,
            (Type::Flags(_), None) if word == "all" => ty.bounds().1,
            _ => {
                let error =
                    Diagnostic::error(format!("`{ty}` has no `{word}`")).at(span, "unknown");
                return Err(self.report(error.suggest(word, known)));
            }
        };
        Ok(Num::of(value).typed(ty))
    }

    pub fn symbol(&mut self, text: &str, alphabet: &Shared<Alphabet>, span: Span) -> Res<Num> {
        match alphabet.code(&alphabet::split(text).concat()) {
            Some(code) => Ok(Num::of(code).typed(&Type::Symbol(alphabet.clone()))),
            None if alphabet.name.is_empty() => {
                self.fail(format!("{text:?} is not in the alphabet"), span, "unknown symbol")
            }
            None => {
                self.fail(format!("{text:?} is not in `{}`", alphabet.name), span, "unknown symbol")
            }
        }
    }

    /// Stores the given fields, and defaults for the rest.
    pub fn fill(&mut self, place: &Place, record: &Struct, given: &[(Name, Val)]) -> Res<()> {
        self.distinct(given.iter().map(|field| &field.0), "field")?;
        for (name, _) in given {
            self.field_position(record, name)?;
        }
        for (field, place) in record.fields.iter().zip(place.fields(record)) {
            match given.iter().find(|given| given.0.text == field.name) {
                Some((name, val)) => self.assign(&place, val, name.span)?,
                None => {
                    let initial = Place::constant(&field.name, &field.ty, &field.initial());
                    self.assign(&place, &Val::Place(initial), Span::default())?;
                }
            }
        }
        Ok(())
    }

    pub fn field_position(&mut self, record: &Struct, name: &Name) -> Res<usize> {
        record.fields.iter().position(|field| field.name == name.text).ok_or_else(|| {
            let error =
                Diagnostic::error(format!("`{}` has no field `{}`", record.name, name.text));
            let known = record.fields.iter().map(|field| field.name.as_str());
            self.report(error.at(name.span, "unknown field").suggest(&name.text, known))
        })
    }

    /// A value as one of type `ty`, which it is claimed to fit.
    pub fn coerce(&mut self, val: &Val, name: &str, ty: &Type, span: Span) -> Res<Val> {
        match self.adapt(val, ty, span)? {
            val if ty.is_scalar() => {
                let num = self.to_num(&val, span)?;
                Ok(self.fit_type(&num, ty, name, &Guard::claim(span))?.into())
            }
            Val::Place(place) if place.ty == *ty => Ok(Val::Place(place)),
            val => {
                let place = self.temp(name, ty);
                self.assign(&place, &val, span)?;
                Ok(Val::Place(place))
            }
        }
    }

    /// An array literal in memory: in tables if it is constant.
    pub fn to_place(&mut self, val: &Val, span: Span) -> Res<Place> {
        match val {
            Val::Place(place) => return Ok(place.clone()),
            Val::Items(list) if let Some(tables) = list.tables.get() => return Ok(tables.clone()),
            _ => {}
        }
        let ty = self.infer(val, span)?;
        if let Val::Items(list) = val
            && val.is_constant()
            && let Some(value) = self.to_value(val, "", &ty, span)?
        {
            return Ok(list.tables.get_or_init(|| Place::constant("", &ty, &value)).clone());
        }
        let place = self.temp("", &ty);
        self.assign(&place, val, span).map(|()| place)
    }

    /// Stores a value that is claimed to fit.
    pub fn assign(&mut self, to: &Place, val: &Val, span: Span) -> Res<()> {
        self.store(to, val, &Guard::claim(span))
    }

    /// Stores a value, and checks every part of it against the place's type.
    pub fn store(&mut self, to: &Place, val: &Val, guard: &Guard) -> Res<()> {
        let span = guard.span;
        self.work += 1;
        let val = self.adapt(val, &to.ty, span)?;
        let from = if let Val::Place(from) = &val { Some((from, &from.ty)) } else { None };
        match (&to.ty, &val, from) {
            (ty, ..) if ty.is_scalar() => {
                let num = self.to_num(&val, span)?;
                let num = self.fit(&num, to, guard)?;
                to.set(&mut self.b, &num);
            }
            (Type::Optional(_), Val::Null, _) => to.head().put(&mut self.b, 0.into()),
            (Type::Optional(content), _, Some((from, Type::Optional(own)))) => {
                to.head().put(&mut self.b, from.head().held());
                let inner = Val::Place(from.content(own));
                self.when(from.head().held(), |this| {
                    this.store(&to.content(content), &inner, guard)
                })?;
            }
            (Type::Optional(content), ..) => {
                to.head().put(&mut self.b, 1.into());
                self.store(&to.content(content), &val, guard)?;
            }
            (Type::Array(..) | Type::List { .. }, Val::Items(list), _) => {
                self.store_length(to, &Num::of(list.items.len() as u64), guard)?;
                for (at, item) in (0u32..).zip(&list.items) {
                    self.store(&to.element(&Num::of(at)), item, guard)?;
                }
            }
            (Type::Array(..) | Type::List { .. }, _, Some((from, own)))
                if own.elements().is_some() =>
            {
                let length = self.store_length(to, &from.length(), guard)?;
                self.each(&length, |this, at| {
                    this.store(&to.element(at), &Val::Place(from.element(at)), guard)
                })?;
            }
            (Type::Struct(record), _, Some((from, Type::Struct(own))))
                if same_names(record, own) =>
            {
                for (to, from) in to.fields(record).iter().zip(from.fields(own)) {
                    self.store(to, &Val::Place(from), guard)?;
                }
            }
            (Type::Enum(choice), _, Some((from, own))) if *own == to.ty => {
                to.head().put(&mut self.b, from.head().held());
                for (at, variant) in choice.variants.iter().enumerate() {
                    let chosen = from.head().held().equals(u128::from(variant.code));
                    let payload = Val::Place(from.payload(choice, at));
                    self.when(chosen, |this| this.store(&to.payload(choice, at), &payload, guard))?;
                }
            }
            (Type::Enum(choice), Val::Num(code), _) if code.ty.as_ref() == Some(&to.ty) => {
                let position = choice.position(code.range.lo.as_u128()).unwrap_or(0);
                to.head().set(&mut self.b, code);
                self.fill(&to.payload(choice, position), &choice.variants[position].payload, &[])?;
            }
            (ty, ..) => return self.expected(&format!("a `{ty}`"), &val, span),
        }
        Ok(())
    }

    /// Gives an array or list its length. A list that is full refuses more.
    pub fn store_length(&mut self, to: &Place, length: &Num, guard: &Guard) -> Res<Num> {
        let room = match to.ty {
            Type::Array(_, len) => Range::new(len, len),
            _ => Range::of(&tag_type(&to.ty)),
        };
        let name = &to.name;
        let wanted = if name.is_empty() {
            "there must be".to_owned()
        } else {
            format!("`{name}` must have")
        };
        if length.range.meet(room).is_none() {
            let label = format!("this has {}", length.range);
            return self.fail(format!("{wanted} {room} elements"), guard.span, label);
        }
        let length = self.bind(length);
        let too_many = match to.ty {
            Type::List { .. } => guard.refusal(SiteKind::Range),
            _ => guard.kind(SiteKind::Range),
        };
        let bounds = [
            (&Num::of(room.lo), &length, guard.kind(SiteKind::Range)),
            (&length, &Num::of(room.hi), too_many),
        ];
        for (low, high, kind) in bounds {
            let holds = self.at_most(low, high, guard.span)?.expr;
            let message = format!("{wanted} {room} elements, not {{}}");
            self.check_with(holds, length.expr.clone(), kind, name, message, guard.span);
        }
        let length = length.narrowed(room);
        if let Type::List { .. } = to.ty {
            to.head().set(&mut self.b, &length);
        }
        Ok(length)
    }

    /// Whether two values are the same.
    pub fn equal(&mut self, a: &Val, b: &Val, span: Span) -> Res<Expr> {
        self.spend(1, span)?;
        let a = b.ty().map_or(Ok(a.clone()), |ty| self.adapt(a, ty, span))?;
        let b = a.ty().map_or(Ok(b.clone()), |ty| self.adapt(b, ty, span))?;
        let rank = |val: &Val| match val.ty().filter(|_| matches!(val, Val::Place(_))) {
            Some(Type::Optional(_)) => 2,
            Some(ty) => u8::from(!ty.is_scalar()),
            None => 0,
        };
        let (a, b) = if rank(&a) < rank(&b) { (b, a) } else { (a, b) };
        match (&a, &b) {
            (Val::Place(place), _) if rank(&a) > 0 => self.equal_to_place(place, &b, span),
            (Val::Items(x), Val::Items(y)) if x.items.len() != y.items.len() => Ok(0.into()),
            (Val::Items(x), Val::Items(y)) => {
                self.all_equal(x.items.iter().cloned().zip(y.items.iter().cloned()), span)
            }
            _ => {
                let (a, b) = (self.to_num(&a, span)?, self.to_num(&b, span)?);
                Ok(self.same(&a, &b, span)?.expr)
            }
        }
    }

    fn all_equal(&mut self, pairs: impl Iterator<Item = (Val, Val)>, span: Span) -> Res<Expr> {
        let mut all = Expr::from(1);
        for (at, (a, b)) in pairs.enumerate() {
            all = all.and(self.equal(&a, &b, span)?);
            if at % 16 == 15 {
                all = self.b.snapshot(&all);
            }
        }
        Ok(all)
    }

    /// `first`, and also what `then` computes, which runs only if `first` holds.
    fn and_then(&mut self, first: Expr, then: impl FnOnce(&mut Self) -> Res<Expr>) -> Res<Expr> {
        let (mut block, second) = self.capture(then)?;
        if block.is_empty() {
            return Ok(first.and(second));
        }
        let both = self.b.var("same", 1, 1);
        self.b.set(both, 0);
        block.extend(self.b.nested(|builder| builder.set(both, second)));
        self.b.branch(first, block, Vec::new());
        Ok(self.b.get(both))
    }

    fn equal_to_place(&mut self, a: &Place, b: &Val, span: Span) -> Res<Expr> {
        let other = if let Val::Place(other) = b { Some((other, &other.ty)) } else { None };
        let places =
            |this: &mut Self, x: Place, y: Place| this.equal(&Val::Place(x), &Val::Place(y), span);
        match (&a.ty, b, other) {
            (Type::Optional(_), Val::Null, _) => Ok(a.head().held().not()),
            (Type::Optional(x), _, Some((other, Type::Optional(y)))) => {
                let (mine, theirs) = (a.head().held(), other.head().held());
                let both = self.and_then(mine.and(&theirs), |this| {
                    places(this, a.content(x), other.content(y))
                })?;
                Ok(both.or(mine.or(theirs).not()))
            }
            (Type::Optional(content), ..) => self.and_then(a.head().held(), |this| {
                this.equal(&Val::Place(a.content(content)), b, span)
            }),
            (Type::Array(_, room) | Type::List { max: room, .. }, Val::Items(list), _) => {
                let same_length =
                    self.same(&a.length(), &Num::of(list.items.len() as u64), span)?;
                let mine = (0..*room).map(|at| Val::Place(a.element(&Num::of(at))));
                self.and_then(same_length.expr, |this| {
                    this.all_equal(mine.zip(list.items.iter().cloned()), span)
                })
            }
            (Type::Array(..) | Type::List { .. }, _, Some((other, ty)))
                if ty.elements().is_some() =>
            {
                let same_length = self.same(&a.length(), &other.length(), span)?;
                let length = a.length().narrowed(other.length().range);
                self.and_then(same_length.expr.clone(), |this| {
                    let all = this.b.var("same", 1, 1);
                    this.b.set(all, 1);
                    if same_length.constant().is_none_or(|same| same == 1) {
                        this.each(&length, |this, at| {
                            let same = places(this, a.element(at), other.element(at))?;
                            this.b.set(all, this.b.get(all).and(same));
                            Ok(())
                        })?;
                    }
                    Ok(this.b.get(all))
                })
            }
            (Type::Struct(x), _, Some((other, Type::Struct(y)))) if same_names(x, y) => {
                let (mine, theirs) = (a.fields(x).into_iter(), other.fields(y).into_iter());
                self.all_equal(mine.map(Val::Place).zip(theirs.map(Val::Place)), span)
            }
            (Type::Enum(choice), _, Some((other, ty))) if *ty == a.ty => {
                let mut all = a.head().held().equals(other.head().held());
                for (at, variant) in choice.variants.iter().enumerate() {
                    let chosen = all.and(a.head().held().equals(u128::from(variant.code)));
                    let chosen = self.b.snapshot(&chosen);
                    let same = self.and_then(chosen.clone(), |this| {
                        places(this, a.payload(choice, at), other.payload(choice, at))
                    })?;
                    all = self.b.snapshot(&all.and(chosen.not().or(same)));
                }
                Ok(all)
            }
            (Type::Enum(_), Val::Num(code), _) => Ok(self.same(&a.head().load(), code, span)?.expr),
            (ty, ..) => self.expected(&format!("a `{ty}` to compare with"), b, span),
        }
    }
}

fn same_names(a: &Struct, b: &Struct) -> bool {
    a.fields.iter().map(|field| &field.name).eq(b.fields.iter().map(|field| &field.name))
}
