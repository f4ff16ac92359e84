//! Declarations and types.

use super::{Builder, Built, Children, Node};
use crate::ast::{
    DataKind, Expr, ExprKind, Field, Item, ItemKind, Name, Param, SettingsKind, Type, TypeKind,
    Variant,
};
use crate::parser::Rule;
use crate::{MAX_NESTING, Span, SyntaxError};

impl Builder<'_> {
    pub fn item(&mut self, node: Node) -> Built<Item> {
        let span = self.span(&node);
        let node = Children::of(node).one();
        let (rule, text) = (node.as_rule(), node.as_str());
        let mut parts = Children::of(node);
        let first = parts.one();
        let kind = match rule {
            Rule::scheme_item => ItemKind::Scheme(self.name(first)),
            Rule::use_item => ItemKind::Use(self.text(first)?),
            Rule::data_item => {
                let kind = match text {
                    _ if text.starts_with("state") => DataKind::State,
                    _ if text.starts_with("salt") => DataKind::Salt,
                    _ => DataKind::Key,
                };
                ItemKind::Data(kind, self.each(first, Self::field)?)
            }
            Rule::const_item => {
                let ty = self.optional_type(&mut parts)?;
                ItemKind::Const { name: self.name(first), ty, value: self.expr(parts.one())? }
            }
            Rule::type_item => ItemKind::Type { name: self.name(first), ty: self.ty(parts.one())? },
            Rule::named_type_item => ItemKind::Type {
                name: self.name(first),
                ty: Type { kind: self.members(parts.one())?, span },
            },
            Rule::alphabet_item => {
                let ty = self.optional_type(&mut parts)?;
                let runs = match parts.optional(Rule::runs) {
                    Some(runs) => self.each_pair(runs, Self::number, Self::expr)?,
                    None => vec![(0, self.expr(parts.one())?)],
                };
                ItemKind::Alphabet { name: self.name(first), ty, runs }
            }
            Rule::fn_item => {
                let params = self.each(parts.one(), Self::param)?;
                let result = self.optional_type(&mut parts)?;
                ItemKind::Fn {
                    name: self.name(first),
                    params,
                    result,
                    body: self.block(parts.one())?,
                }
            }
            Rule::step_item => {
                let params = self.each(parts.one(), Self::param)?;
                ItemKind::Step { name: self.name(first), params, body: self.block(parts.one())? }
            }
            Rule::encode_item => ItemKind::Encode(self.block(first)?),
            Rule::settings_item => {
                let kind = match text {
                    _ if text.starts_with("password") => SettingsKind::Password,
                    _ if text.starts_with("bytes") => SettingsKind::Bytes,
                    _ => SettingsKind::Policy,
                };
                ItemKind::Settings(kind, self.entries(first)?)
            }
            Rule::special_item => {
                let mut patterns = vec![self.text(first)?];
                while let Some(pattern) = parts.optional(Rule::string) {
                    patterns.push(self.text(pattern)?);
                }
                ItemKind::Special { patterns, name: self.name(parts.one()) }
            }
            Rule::example_item => ItemKind::Example {
                password: self.text(first)?,
                values: self.entries(parts.one())?,
            },
            Rule::reject_item => {
                let values =
                    parts.next().map_or(Ok(Vec::new()), |entries| self.entries(entries))?;
                ItemKind::Reject { password: self.text(first)?, values }
            }
            _ => ItemKind::Rule(self.stmt(first, span)?),
        };
        Ok(Item { doc: self.source.doc(span), kind, span })
    }

    pub(super) fn entries(&mut self, node: Node) -> Built<Vec<(Name, Expr)>> {
        self.each_pair(node, |this, name| Ok(this.name(name)), Self::expr)
    }

    fn field(&mut self, node: Node) -> Built<Field> {
        let mut parts = Children::of(node);
        let (doc, name) = self.documented(parts.one());
        Ok(Field {
            doc,
            name,
            ty: self.ty(parts.one())?,
            default: self.optional_expr(parts.next())?,
        })
    }

    fn variant(&mut self, node: Node) -> Built<Variant> {
        let mut parts = Children::of(node);
        let (doc, name) = self.documented(parts.one());
        let fields = parts
            .optional(Rule::fields)
            .map_or(Ok(Vec::new()), |fields| self.each(fields, Self::field))?;
        Ok(Variant { doc, name, fields, code: self.optional_expr(parts.next())? })
    }

    fn documented(&self, node: Node) -> (String, Name) {
        let name = self.name(node);
        (self.source.doc(name.span), name)
    }

    fn param(&mut self, node: Node) -> Built<Param> {
        let mut parts = Children::of(node);
        Ok(Param { name: self.name(parts.one()), ty: self.optional_type(&mut parts)? })
    }

    pub(super) fn optional_type(&mut self, parts: &mut Children) -> Built<Option<Type>> {
        parts.optional(Rule::ty).map(|ty| self.ty(ty)).transpose()
    }

    pub(super) fn ty(&mut self, node: Node) -> Built<Type> {
        let mut parts = Children::of(node);
        let inner = parts.one();
        let span = self.span(&inner);
        let (kind, depth) = self.measured(|this| this.type_kind(inner))?;
        let mut ty = Type { kind, span };
        let mut marks = 0;
        for mark in parts {
            marks += 1;
            let span = span.to(self.span(&mark));
            if marks > MAX_NESTING {
                return Err(SyntaxError::at("this type nests too deeply", span, "too many `?`"));
            }
            ty = Type { kind: TypeKind::Optional(Box::new(ty)), span };
        }
        self.reach(depth + marks + 1, ty.span)?;
        Ok(ty)
    }

    fn type_kind(&mut self, node: Node) -> Built<TypeKind> {
        let rule = node.as_rule();
        if rule == Rule::name {
            return Ok(TypeKind::Named(self.name(node)));
        }
        let mut parts = Children::of(node);
        let first = parts.one();
        Ok(match rule {
            Rule::range_ty => TypeKind::Range(self.boxed(first)?, self.boxed(parts.one())?),
            Rule::text_ty => TypeKind::Text(self.name(first), self.boxed(parts.one())?),
            Rule::bracket_ty => {
                let element = Box::new(self.ty(first)?);
                let is_list = parts.optional(Rule::up_to).is_some();
                match self.optional_expr(parts.next())? {
                    None => TypeKind::Slice(element),
                    Some(max) if is_list => {
                        TypeKind::List { element, min: None, max: Box::new(max) }
                    }
                    Some(Expr { kind: ExprKind::Range { start, end, inclusive }, span }) => {
                        if !inclusive {
                            return Err(exclusive_length(span));
                        }
                        TypeKind::List { element, min: Some(start), max: end }
                    }
                    Some(length) => TypeKind::Array(element, Box::new(length)),
                }
            }
            _ => self.members(first)?,
        })
    }

    /// The braces of an `enum`, `flags` or `struct`.
    fn members(&mut self, node: Node) -> Built<TypeKind> {
        Ok(match node.as_rule() {
            Rule::variants => TypeKind::Enum(self.each(node, Self::variant)?),
            Rule::flag_names => {
                TypeKind::Flags(self.each(node, |this, name| Ok(this.documented(name)))?)
            }
            _ => TypeKind::Struct(self.each(node, Self::field)?),
        })
    }
}

fn exclusive_length(span: Span) -> SyntaxError {
    SyntaxError::at("a list's range of lengths includes its upper bound", span, "write `..=`")
}
