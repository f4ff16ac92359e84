//! Types as written, resolved; and the types of values that have none declared.

use std::collections::HashMap;

use pws_grammar::Span;
use pws_grammar::ast::{self, ItemKind, Name, TypeKind};
use pws_runtime::schema::{Enum, Field, Flags, Shared, Struct, Type, Variant};

use super::limits;
use super::place::is_binary;
use super::range::{Int, Range};
use super::value::Val;
use super::{Checker, Res, Stop};
use crate::{Diagnostic, alphabet};

/// What a type costs: cells in a value, types mentioned, and depth.
#[derive(Clone, Copy, Default)]
struct Cost {
    cells: u64,
    nodes: u64,
    depth: u32,
}

fn cost(ty: &Type) -> Cost {
    let mut total = Cost { cells: 1, nodes: 1, depth: 0 };
    let mut add = |inner: &Type, times: u32| {
        let inner = cost(inner);
        total.cells = total.cells.saturating_add(inner.cells.saturating_mul(times.into()));
        total.nodes += inner.nodes;
        total.depth = total.depth.max(inner.depth + 1);
    };
    match ty {
        Type::Array(element, max) | Type::List { element, max, .. } => add(element, *max),
        Type::Optional(content) => add(content, 1),
        Type::Struct(record) => record.fields.iter().for_each(|field| add(&field.ty, 1)),
        Type::Enum(choice) => {
            let fields = choice.variants.iter().flat_map(|variant| &variant.payload.fields);
            fields.for_each(|field| add(&field.ty, 1));
        }
        _ => {}
    }
    total.cells -= u64::from(matches!(ty, Type::Array(..) | Type::Struct(_)));
    total
}

/// An array if the length is fixed, or else a list.
pub fn sequence(element: Type, min: u32, max: u32) -> Type {
    let element = Shared::new(element);
    if min == max {
        Type::Array(element, max)
    } else {
        Type::List { element, min, max, text: false }
    }
}

/// Whether two structs can stand for each other, field by field.
pub fn same_names(a: &Struct, b: &Struct) -> bool {
    a.fields.iter().map(|field| &field.name).eq(b.fields.iter().map(|field| &field.name))
}

/// A type that holds the values of both.
pub fn join(a: &Type, b: &Type) -> Option<Type> {
    match (a, b, a.elements().zip(b.elements())) {
        _ if a == b => Some(a.clone()),
        _ if a.is_scalar() && b.is_scalar() => Range::of(a).join(Range::of(b)).to_type(),
        (_, _, Some(((x, x_max), (y, y_max)))) => {
            let min = |ty: &Type, max| if let Type::List { min, .. } = ty { *min } else { max };
            let element = if x_max == 0 {
                y.clone()
            } else if y_max == 0 {
                x.clone()
            } else {
                join(x, y)?
            };
            Some(sequence(element, min(a, x_max).min(min(b, y_max)), x_max.max(y_max)))
        }
        (Type::Optional(x), Type::Optional(y), _) => Some(Type::Optional(join(x, y)?.into())),
        (Type::Optional(x), y, _) | (y, Type::Optional(x), _) => {
            Some(Type::Optional(join(x, y)?.into()))
        }
        _ => None,
    }
}

impl<'a> Checker<'a> {
    /// Resolves a type. An enum, flags or struct written in place takes the name and the doc.
    pub fn resolve_type(&mut self, ty: &'a ast::Type, name: &str, doc: &str) -> Res<Type> {
        let resolved = self.descend(ty.span, |this| this.type_of_kind(ty, name, doc))?;
        self.affordable(resolved, ty.span)
    }

    /// Refuses a type that is too large.
    pub fn affordable(&mut self, ty: Type, span: Span) -> Res<Type> {
        let Cost { cells, nodes, depth } = cost(&ty);
        self.spend(nodes as usize / 16, span)?;
        let (what, size, limit) = match () {
            _ if cells > limits::CELLS => ("numbers", cells, limits::CELLS),
            _ if nodes > limits::TYPE_NODES => ("parts", nodes, limits::TYPE_NODES),
            _ if depth > limits::TYPE_DEPTH => ("levels", depth.into(), limits::TYPE_DEPTH.into()),
            _ => return Ok(ty),
        };
        self.fail(
            format!("a type may have at most {limit} {what}"),
            span,
            format!("this has {size}"),
        )
    }

    fn type_of_kind(&mut self, ty: &'a ast::Type, name: &str, doc: &str) -> Res<Type> {
        let (owned_name, owned_doc) = (name.to_owned(), doc.to_owned());
        Ok(match &ty.kind {
            TypeKind::Named(name) => self.named_type(name)?,
            TypeKind::Range(lo, hi) => {
                let (lo, hi) = (self.integer(lo), self.integer(hi));
                let (lo, hi) = (lo?, hi?);
                match Range::new(lo, hi).to_type() {
                    _ if lo > hi => {
                        return self.fail(
                            "this range is empty",
                            ty.span,
                            format!("{lo} is above {hi}"),
                        );
                    }
                    Some(range) => range,
                    None => {
                        return self.fail(
                            "this range is too wide",
                            ty.span,
                            "it must fit a `u128`, or be an `i128` above -2^64",
                        );
                    }
                }
            }
            TypeKind::Enum(variants) => {
                let variants = self.variants(variants, ty.span)?;
                self.with_words(Type::Enum(
                    Enum { name: owned_name, doc: owned_doc, variants }.into(),
                ))
            }
            TypeKind::Flags(flags) => {
                self.distinct(flags.iter().map(|flag| &flag.1), "flag")?;
                if !(1..=128).contains(&flags.len()) {
                    let label = format!("this has {}", flags.len());
                    return self.fail("a set has from 1 to 128 flags", ty.span, label);
                }
                let flags =
                    flags.iter().map(|(doc, name)| (name.text.clone(), doc.clone())).collect();
                self.with_words(Type::Flags(
                    Flags { name: owned_name, doc: owned_doc, flags }.into(),
                ))
            }
            TypeKind::Struct(fields) if fields.is_empty() => {
                return self.fail("a struct needs a field", ty.span, "this has none");
            }
            TypeKind::Struct(fields) => Type::Struct(self.record(name, doc, fields)?),
            TypeKind::Array(element, len) => {
                let (element, len) = (self.resolve_type(element, name, ""), self.room(len));
                Type::Array(element?.into(), len?)
            }
            TypeKind::List { element, min, max } => {
                let element = self.resolve_type(element, name, "");
                let (min, max) = (
                    min.as_ref().map_or(Ok(0), |min| self.size(min, "a length"))?,
                    self.room(max)?,
                );
                if min > max {
                    return self.fail(
                        "this range is empty",
                        ty.span,
                        format!("{min} is above {max}"),
                    );
                }
                Type::List { element: element?.into(), min, max, text: false }
            }
            TypeKind::Slice(_) => {
                let error =
                    Diagnostic::error("this array needs a length").at(ty.span, "any length");
                return Err(self
                    .report(error.help("write `[T; 8]` for an array, or `[T; ..=8]` for a list")));
            }
            TypeKind::Optional(content) => match self.resolve_type(content, name, doc)? {
                Type::Optional(_) => {
                    return self.fail(
                        "an optional cannot hold an optional",
                        ty.span,
                        "two kinds of `null`",
                    );
                }
                content => Type::Optional(content.into()),
            },
            TypeKind::Text(alphabet, max) => match self.named_type(alphabet)? {
                symbol @ Type::Symbol(_) => {
                    Type::List { element: symbol.into(), min: 0, max: self.room(max)?, text: true }
                }
                other => {
                    return self.fail(
                        "expected an alphabet",
                        alphabet.span,
                        format!("this is `{other}`"),
                    );
                }
            },
        })
    }

    pub fn named_type(&mut self, name: &Name) -> Res<Type> {
        if let Some(declared) = self.global_type(&name.text, name.span) {
            return declared;
        }
        let width =
            |prefix| name.text.strip_prefix(prefix).and_then(|bits: &str| bits.parse::<u32>().ok());
        let error = Diagnostic::error(format!("unknown type `{}`", name.text))
            .at(name.span, "not declared");
        let error = match (width('u'), width('i')) {
            _ if name.text == "bool" => return Ok(Type::Bool),
            (Some(bits @ 1..=128), _) => return Ok(Type::unsigned(bits)),
            (Some(_), _) => error.help("widths go from `u1` to `u128`; for more, use an array"),
            (_, Some(_)) => {
                error.help("for numbers below zero, write a range such as `-128..=127`")
            }
            _ => {
                let declared = self.globals.names(|kind| {
                    matches!(kind, ItemKind::Type { .. } | ItemKind::Alphabet { .. })
                });
                error.suggest(&name.text, declared.into_iter().chain(["bool", "u8"]))
            }
        };
        Err(self.report(error))
    }

    /// The width of a type that must be a `uN`.
    pub fn unsigned_type(&mut self, ty: &'a ast::Type) -> Res<u32> {
        match self.resolve_type(ty, "", "")? {
            resolved if is_binary(&resolved) => Ok(resolved.bits()),
            other => {
                self.fail("expected a type such as `u8`", ty.span, format!("this is `{other}`"))
            }
        }
    }

    /// The value of a constant integer.
    pub fn integer(&mut self, expr: &'a ast::Expr) -> Res<Int> {
        let num = self.num(expr)?;
        num.constant().map_or_else(
            || self.fail("expected a constant", expr.span, "not known until run time"),
            Ok,
        )
    }

    /// A constant that counts something.
    pub fn size(&mut self, expr: &'a ast::Expr, what: &str) -> Res<u32> {
        match self.integer(expr)? {
            size if size >= 0 && size <= Int::from(limits::CELLS) => Ok(size.as_u32()),
            size => self.fail(
                format!("{what} is from 0 to {}", limits::CELLS),
                expr.span,
                format!("this is {size}"),
            ),
        }
    }

    fn room(&mut self, expr: &'a ast::Expr) -> Res<u32> {
        match self.size(expr, "a length")? {
            0 => self.fail("there must be room for an element", expr.span, "this is 0"),
            room => Ok(room),
        }
    }

    /// Refuses a name that is given twice.
    pub fn distinct<'n>(&mut self, names: impl Iterator<Item = &'n Name>, what: &str) -> Res<()> {
        let (mut seen, mut result) = (HashMap::new(), Ok(()));
        for name in names {
            if let Some(first) = seen.insert(&name.text, name.span) {
                let error = Diagnostic::error(format!("the {what} `{}` is given twice", name.text));
                result = Err(self.report(error.at(name.span, "here").at(first, "and first here")));
            }
        }
        result
    }

    fn with_words(&mut self, ty: Type) -> Type {
        for word in super::scope::words(&ty) {
            let owners = self.globals.words.entry(word.to_owned()).or_default();
            // A few owners are enough to tell that a name is ambiguous.
            if owners.len() < 16 && !owners.contains(&ty) {
                owners.push(ty.clone());
            }
        }
        ty
    }

    fn variants(&mut self, variants: &'a [ast::Variant], span: Span) -> Res<Vec<Variant>> {
        if variants.is_empty() {
            return self.fail("an enum needs a variant", span, "this has none");
        }
        let mut result = self.distinct(variants.iter().map(|variant| &variant.name), "variant");
        let (mut resolved, mut owners, mut next) = (Vec::new(), HashMap::new(), Int::ZERO);
        for variant in variants {
            let name = &variant.name;
            let code = variant.code.as_ref().map_or(Ok(next), |code| self.integer(code))?;
            next = code + 1;
            if code < 0 || code >= Int::from(alphabet::MOST_SYMBOLS) {
                let message =
                    format!("an enum's codes are from 0 to {}", alphabet::MOST_SYMBOLS - 1);
                return self.fail(message, name.span, format!("this has {code}"));
            }
            if let Some(first) = owners.insert(code, name.span) {
                let error = Diagnostic::error(format!("two variants have the code {code}"))
                    .at(name.span, "this one")
                    .at(first, "and this one")
                    .help("decoding could not tell them apart");
                result = Err(self.report(error));
            }
            match self.record(&name.text, &variant.doc, &variant.fields) {
                Ok(payload) => resolved.push(Variant { code: code.as_u32(), payload }),
                Err(stop) => result = Err(stop),
            }
        }
        result.map(|()| resolved)
    }

    /// Resolves named fields, with their defaults.
    pub fn record(
        &mut self,
        name: &str,
        doc: &str,
        fields: &'a [ast::Field],
    ) -> Res<Shared<Struct>> {
        let distinct = self.distinct(fields.iter().map(|field| &field.name), "field");
        let resolved: Vec<_> = fields.iter().map(|field| self.field(field, true)).collect();
        let fields = resolved.into_iter().collect::<Res<_>>()?;
        distinct.map(|()| Struct { name: name.to_owned(), doc: doc.to_owned(), fields }.into())
    }

    /// Resolves a field, and its default if that has to be constant.
    pub fn field(&mut self, field: &'a ast::Field, with_default: bool) -> Res<Field> {
        let name = field.name.text.clone();
        let ty = self.resolve_type(&field.ty, &name, &field.doc);
        self.globals.faulty |= ty.is_err();
        let ty = ty?;
        let default = field.default.as_ref().filter(|_| with_default);
        let default = default.and_then(|default| self.constant(default, &name, &ty).ok());
        Ok(Field { name, doc: field.doc.clone(), ty, default })
    }

    /// The value of a constant of a known type.
    pub fn constant(
        &mut self,
        expr: &'a ast::Expr,
        name: &str,
        ty: &Type,
    ) -> Res<pws_runtime::schema::Value> {
        let val = self.fold(expr.span, |this| {
            let val = this.value(expr, Some(ty))?;
            this.coerce(&val, name, ty, expr.span)
        })?;
        self.constant_value(&val, name, ty, expr.span)?.ok_or(Stop)
    }

    /// A type that can hold a value. It only sizes temporary memory, and never shapes a password.
    pub fn infer(&mut self, val: &Val, span: Span) -> Res<Type> {
        match val {
            Val::Place(place) => Ok(place.ty.clone()),
            Val::Num(num) => match &num.ty {
                Some(ty) if !matches!(ty, Type::Int(_)) || is_binary(ty) => {
                    Ok(super::place::tag_type(ty))
                }
                _ => num.range.to_type().ok_or_else(|| self.too_wide(num, span)),
            },
            Val::Word(_) | Val::Text(_) => {
                let num = self.numeric(val, span)?;
                self.infer(&num.into(), span)
            }
            Val::Items(list) => {
                let mut element: Option<Type> = None;
                for item in &list.items {
                    let ty = self.infer(item, span)?;
                    element = match &element {
                        None => Some(ty),
                        Some(so_far) => Some(self.joined(so_far, &ty, span)?),
                    };
                }
                let len = list.items.len() as u32;
                self.affordable(sequence(element.unwrap_or(Type::Bool), len, len), span)
            }
            _ => {
                let error = Diagnostic::error("the type of this value is not known");
                Err(self.report(
                    error.at(span, format!("this is {}", val.describe())).help("declare its type"),
                ))
            }
        }
    }

    /// A type that holds the values of both, which must be alike.
    pub fn joined(&mut self, a: &Type, b: &Type, span: Span) -> Res<Type> {
        join(a, b).map_or_else(
            || self.fail("these values are not alike", span, format!("`{a}` and `{b}`")),
            Ok,
        )
    }
}
