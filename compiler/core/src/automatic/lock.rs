//! The lock file: what each release froze.
//!
//! It is written in the language's own syntax, with every type and value spelt out:
//!
//! ```text
//! const FORMAT = 1;
//! const PLAN = { seed, alphabet, odds, variants, secret };
//! struct Key { .. }
//! const VERSION_1 = { symbols, base, size, length, renamed, replaced, removed, clamped };
//! struct State1 { .. }
//! const CHECKSUM = ..;
//! ```

use pws_grammar::ast::{self, Expr, ExprKind, Item, ItemKind, Name, TypeKind, UnaryOp};
use pws_runtime::schema::{
    Enum, Field, Flags, Int, Shared, Struct, Type, Value, Variant, bit_length,
};

use super::change::Step;
use super::edits::{self, Edit};
use super::plan::{Plan, SecretMark, Slot};
use super::settings::{self, MOST_ODDS, MOST_VARIANTS, digest, find};
use super::shape::{self, Printer, lines, outline};
use super::{MOST_VERSIONS, room};
use crate::alphabet::{self, Named};
use crate::{Diagnostic, Span};

const FORMAT: u128 = 1;

const HEADER: &str = "\
// Written by `pwsc release`. Keep it beside the scheme and under version control, and never
// edit it: it is what keeps the passwords that players hold working.
";

/// The tokens of `const CHECKSUM = 0;`, which covers all tokens before it.
const CHECKSUM_TOKENS: usize = 5;

/// A scheme's versions, oldest first.
pub(super) struct Lock {
    pub plan: Plan,
    pub versions: Vec<Version>,
}

pub(super) struct Version {
    /// Its state, with the defaults that it had when it was released.
    pub state: Shared<Struct>,
    pub may_vary: bool,
    /// What became of the members of the version before.
    pub edits: Vec<Edit>,
    /// The step from the version before.
    pub step: Option<Step>,
    pub slot: Slot,
}

impl Lock {
    /// Adds a version. One that differs from the last only in names takes over its passwords.
    pub fn push(
        &mut self,
        state: Shared<Struct>,
        may_vary: bool,
        edits: Vec<Edit>,
        locate: &dyn Fn(&str) -> Span,
    ) -> Result<(), Vec<Diagnostic>> {
        let last = self.versions.last();
        let step = last
            .map(|last| Step::new(self.versions.len(), [&last.state, &state], &edits, locate))
            .transpose()?;
        let slot = match (last, &step) {
            (Some(last), Some(Step { loses: false, reorders: false, .. }))
                if last.may_vary == may_vary
                    && outline(&last.state, false) == outline(&state, false) =>
            {
                last.slot
            }
            _ => {
                let taken: Vec<_> = self.owners().map(|(_, version)| version.slot).collect();
                self.plan.place(&state, may_vary, &taken)
            }
        };
        self.versions.push(Version { state, may_vary, edits, step, slot });
        Ok(())
    }

    /// The versions that passwords decode as, with their numbers: the last to hold each slot.
    pub fn owners(&self) -> impl Iterator<Item = (usize, &Version)> {
        (1..).zip(&self.versions).filter(|&(number, version)| {
            self.versions.get(number).is_none_or(|next: &Version| next.slot != version.slot)
        })
    }

    /// The least and greatest number of symbols in a slot's passwords.
    pub fn lengths(&self, slot: Slot) -> (u32, u32) {
        (self.plan.length(slot.shortest), self.plan.length(slot.longest))
    }

    pub fn write(&self) -> String {
        let Plan { seed, symbols, odds, variants, key, secret } = &self.plan;
        let mut entries = vec![
            format!("seed: {seed:#010x}"),
            format!("alphabet: {}", shape::symbols(symbols)),
            format!("odds: {odds}"),
            format!("variants: {variants}"),
        ];
        entries.extend(secret.as_ref().map(|mark| match mark {
            SecretMark::Digest(digest) => format!("secret_digest: {digest:#010x}"),
            SecretMark::Field(position) => format!("secret_field: {position}"),
        }));
        let mut printer = Printer::new("Alphabet");
        let mut text =
            format!("{HEADER}\nconst FORMAT = {FORMAT};\nconst PLAN = {};\n", lines(entries, 0));
        text += &printer.declare("Key", key);
        for (number, version) in (1..).zip(&self.versions) {
            let ((shortest, longest), Slot { base, size, .. }) =
                (self.lengths(version.slot), version.slot);
            let mut entries = vec![
                format!("symbols: {shortest}..={longest}"),
                format!("base: {base}"),
                format!("size: {size}"),
            ];
            entries.extend((!version.may_vary).then(|| "length: fixed".into()));
            entries.extend(edits::write(&version.edits));
            text += &format!("\nconst VERSION_{number} = {};\n", lines(entries, 0));
            text += &printer.declare(&format!("State{number}"), &version.state);
        }
        let checksum = digest(pws_grammar::tokens(&text).unwrap_or_default());
        format!("{text}\nconst CHECKSUM = {checksum:#018x};\n")
    }

    /// Reads a lock whose text starts at offset `base`.
    pub fn read(text: &str, base: u32) -> Result<Lock, Diagnostic> {
        let damaged = |span, label: &str| {
            Diagnostic::error("the lock file is damaged").at(span, label).help(
                "restore it from version control; without it, released passwords stop working",
            )
        };
        let start = Span { start: base, end: base };
        let items = pws_grammar::parse(text, base)
            .map_err(|errors| damaged(errors[0].span, &errors[0].message))?;
        match items.first().and_then(|item| Some((number(constant(item, "FORMAT")?)?, item.span))) {
            Some((FORMAT, _)) => {}
            Some((FORMAT.., span)) => {
                return Err(Diagnostic::error("the lock file was written by a newer compiler")
                    .at(span, format!("this compiler reads format {FORMAT}")));
            }
            _ => return Err(damaged(start, "it does not start with its format")),
        }
        let [_, body @ .., last] = &items[..] else {
            return Err(damaged(start, "it is cut short"));
        };
        let checksum = constant(last, "CHECKSUM")
            .and_then(number)
            .ok_or_else(|| damaged(last.span, "no checksum follows"))?;
        let tokens = pws_grammar::tokens(text).unwrap_or_default();
        if checksum != u128::from(digest(tokens[..tokens.len() - CHECKSUM_TOKENS].iter().copied()))
        {
            return Err(damaged(last.span, "the contents do not match this checksum"));
        }
        let mut reader = Reader { items: body.iter(), named: Named::new(), at: start };
        reader.lock().ok_or_else(|| damaged(reader.at, "no release writes this"))
    }
}

/// Reads the declarations of a lock. It trusts nothing, although their checksum was right.
struct Reader<'a> {
    items: std::slice::Iter<'a, Item>,
    named: Named,
    /// The declaration that is being read.
    at: Span,
}

impl<'a> Reader<'a> {
    fn lock(&mut self) -> Option<Lock> {
        let entries = self.entries("PLAN")?;
        let get = |name| find(entries, name).and_then(number);
        let key = self.record()?;
        let secret = match (get("secret_digest"), get("secret_field")) {
            (Some(digest), _) => Some(SecretMark::Digest(digest.try_into().ok()?)),
            (_, Some(position)) => Some(SecretMark::Field(position.try_into().ok()?)),
            _ => None,
        };
        let plan = Plan {
            seed: get("seed")?.try_into().ok()?,
            symbols: settings::symbols(Some(find(entries, "alphabet")?), &self.named).ok()?.0,
            odds: get("odds").filter(|odds| (2..=MOST_ODDS).contains(odds))? as u64,
            variants: get("variants").filter(|count| (1..=MOST_VARIANTS).contains(count))? as u32,
            key,
            secret,
        };
        let mut lock = Lock { plan, versions: Vec::new() };
        for version in 1..=MOST_VERSIONS {
            let entries = self.entries(&format!("VERSION_{version}"))?;
            let (state, at) = (self.record()?, self.at);
            lock.push(
                state,
                find(entries, "length").is_none(),
                edits::read(entries).ok()?,
                &|_| at,
            )
            .ok()?;

            // A slot follows from the shapes. It is recorded so that no change can go unnoticed.
            let slot = lock.versions.last()?.slot;
            let ExprKind::Range { start, end, .. } = &find(entries, "symbols")?.kind else {
                return None;
            };
            let recorded =
                [&**start, end, find(entries, "base")?, find(entries, "size")?].map(number);
            let (shortest, longest) = lock.lengths(slot);
            if recorded != [shortest.into(), longest.into(), slot.base, slot.size].map(Some) {
                return None;
            }
            if self.items.len() == 0 {
                return Some(lock);
            }
        }
        None
    }

    fn next(&mut self) -> Option<&'a Item> {
        self.items.next().inspect(|item| self.at = item.span)
    }

    fn entries(&mut self, name: &str) -> Option<&'a [(Name, Expr)]> {
        match &constant(self.next()?, name)?.kind {
            ExprKind::Record(None, entries) => Some(entries),
            _ => None,
        }
    }

    /// A struct, after the alphabets that it needs.
    fn record(&mut self) -> Option<Shared<Struct>> {
        loop {
            let item = self.next()?;
            match &item.kind {
                ItemKind::Alphabet { name, runs, .. } => {
                    let runs: Vec<_> = runs.iter().map(|(code, run)| (*code, run)).collect();
                    let alphabet = alphabet::from_runs(&runs, &self.named, item.span).ok()?;
                    self.named.insert(name.text.clone(), Shared::new(alphabet));
                }
                ItemKind::Type { ty: ast::Type { kind: TypeKind::Struct(fields), .. }, .. } => {
                    return self.fields("", fields).filter(room::is_within_limits);
                }
                _ => return None,
            }
        }
    }

    fn fields(&self, name: &str, fields: &[ast::Field]) -> Option<Shared<Struct>> {
        let field = |field: &ast::Field| {
            let ty = self.ty(&field.ty)?;
            let default = match &field.default {
                Some(written) => Some(value(written, &ty).filter(|value| value.is_of(&ty))?),
                None => None,
            };
            Some(Field { name: field.name.text.clone(), doc: String::new(), ty, default })
        };
        let fields = fields.iter().map(field).collect::<Option<_>>()?;
        Some(Shared::new(Struct { name: name.into(), doc: String::new(), fields }))
    }

    fn ty(&self, written: &ast::Type) -> Option<Type> {
        let length = |written: &Expr| u32::try_from(number(written)?).ok();
        let inner = |written| self.ty(written).map(Shared::new);
        let (name, doc) = Default::default();
        let ty = match &written.kind {
            TypeKind::Named(name) if name.text == "bool" => Type::Bool,
            TypeKind::Named(name) => match self.named.get(&name.text) {
                Some(alphabet) => Type::Symbol(alphabet.clone()),
                None => Type::unsigned(name.text.strip_prefix('u')?.parse().ok()?),
            },
            TypeKind::Range(low, high) => {
                let bias = negated(low).map_or(Some(0), |bias| bias.try_into().ok())?;
                let int = Int { min: held(low, bias)?, max: held(high, bias)?, bias };
                Type::Int(Some(int).filter(|int| int.min <= int.max)?)
            }
            TypeKind::Flags(flags)
                if (1..=bit_length(u128::MAX) as usize).contains(&flags.len()) =>
            {
                let flags = flags.iter().map(|flag| (flag.1.text.clone(), String::new())).collect();
                Type::Flags(Shared::new(Flags { name, doc, flags }))
            }
            TypeKind::Enum(variants) if !variants.is_empty() => {
                let variant = |(variant, position): (&ast::Variant, u32)| {
                    let code = variant.code.as_ref().map_or(Some(position), length)?;
                    Some(Variant {
                        code,
                        payload: self.fields(&variant.name.text, &variant.fields)?,
                    })
                };
                let variants = variants.iter().zip(0..).map(variant).collect::<Option<_>>()?;
                Type::Enum(Shared::new(Enum { name, doc, variants }))
            }
            TypeKind::Struct(fields) => Type::Struct(self.fields("", fields)?),
            TypeKind::Array(element, len) => Type::Array(inner(element)?, length(len)?),
            TypeKind::List { element, min: Some(min), max } if length(min)? <= length(max)? => {
                Type::List {
                    element: inner(element)?,
                    min: length(min)?,
                    max: length(max)?,
                    text: false,
                }
            }
            TypeKind::Optional(content) => Type::Optional(inner(content)?),
            _ => return None,
        };
        Some(ty).filter(|ty| room::cells(ty) <= room::MOST_CELLS)
    }
}

fn constant<'a>(item: &'a Item, wanted: &str) -> Option<&'a Expr> {
    match &item.kind {
        ItemKind::Const { name, value, .. } if name.text == wanted => Some(value),
        _ => None,
    }
}

fn number(written: &Expr) -> Option<u128> {
    if let ExprKind::Number(number) = written.kind { Some(number) } else { None }
}

fn negated(written: &Expr) -> Option<u128> {
    if let ExprKind::Unary(UnaryOp::Negate, magnitude) = &written.kind {
        number(magnitude)
    } else {
        None
    }
}

/// An integer plus its type's bias.
fn held(written: &Expr, bias: u64) -> Option<u128> {
    match negated(written) {
        Some(magnitude) => u128::from(bias).checked_sub(magnitude),
        None => number(written)?.checked_add(bias.into()),
    }
}

/// The inverse of [`shape::literal`].
fn value(written: &Expr, ty: &Type) -> Option<Value> {
    let fields = |record: &Struct, entries| {
        record
            .fields
            .iter()
            .map(|field| value(find(entries, &field.name)?, &field.ty))
            .collect::<Option<_>>()
    };
    let variant = |choice: &Enum, name: &str, entries| {
        let variant = choice.variants.iter().find(|variant| variant.name() == name)?;
        Some(Value::Variant(variant.code, fields(&variant.payload, entries)?))
    };
    Some(match (&written.kind, ty) {
        (ExprKind::Name(name), Type::Optional(_)) if name == "null" => Value::Optional(None),
        (_, Type::Optional(content)) => Value::Optional(Some(Box::new(value(written, content)?))),
        (ExprKind::Name(name), Type::Bool) => Value::Number(name.parse::<bool>().ok()?.into()),
        (_, Type::Int(int)) => Value::Number(held(written, int.bias)?),
        (ExprKind::Text(text), Type::Symbol(alphabet)) => {
            Value::Number(alphabet.code(text)?.into())
        }
        (ExprKind::Array(names), Type::Flags(set)) => {
            Value::Number(names.iter().try_fold(0, |bits, name| {
                let ExprKind::Name(name) = &name.kind else { return None };
                Some(bits | 1 << set.flags.iter().position(|flag| flag.0 == *name)?)
            })?)
        }
        (ExprKind::Name(name), Type::Enum(choice)) => variant(choice, name, &[])?,
        (ExprKind::Record(Some(name), entries), Type::Enum(choice)) => {
            variant(choice, &name.text, entries)?
        }
        (ExprKind::Record(None, entries), Type::Struct(record)) => {
            Value::Items(fields(record, entries)?)
        }
        (ExprKind::Array(items), _) => Value::Items(
            items.iter().map(|item| value(item, ty.elements()?.0)).collect::<Option<_>>()?,
        ),
        (ExprKind::Repeat(item, count), _) => {
            let (element, room) = ty.elements()?;
            Value::Items(vec![
                value(item, element)?;
                number(count).filter(|&n| n <= u128::from(room))? as usize
            ])
        }
        _ => return None,
    })
}
