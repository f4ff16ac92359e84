//! Matches one version's state with the next one's, by name, and refuses what would be lost.

use std::collections::HashMap;

use pws_grammar::Span;
use pws_runtime::schema::{Alphabet, Enum, Field, Flags, Int, Struct, Type};

use super::edits::{Edit, Fate, place};
use crate::{Diagnostic, nearest};

/// How an old value becomes a new one.
#[derive(Clone, Debug)]
pub(super) enum Change {
    /// A bool stays, and an integer moves to the nearest in range.
    Number,
    /// What becomes of each old flag, if it is kept.
    Flags(Vec<Option<Heir>>),
    /// What becomes of each old symbol.
    Symbols(Vec<Heir>),
    /// What becomes of each old variant and of its fields.
    Variants(Vec<(Heir, Fields)>),
    Struct(Fields),
    /// An array or list is cut or padded to the nearest length in range.
    Elements(Box<Change>),
    Optional(Box<Change>),
    /// A value becomes an optional that is present.
    Wrapped(Box<Change>),
}

/// For each old field that is kept, its new position and its change.
pub(super) type Fields = Vec<Option<(usize, Change)>>;

/// The new member that an old one reads as.
#[derive(Clone, Copy, Debug)]
pub(super) struct Heir {
    pub position: usize,
    /// Whether it only stands in for the old one, and may have others to stand for.
    pub replaces: bool,
}

/// The step from one version to the next.
pub(super) struct Step {
    pub fields: Fields,
    /// Whether some old states now read alike.
    pub loses: bool,
    /// Whether some member has changed its position.
    pub reorders: bool,
    /// What old passwords get where they stored nothing.
    pub notes: Vec<String>,
}

impl Step {
    /// `edits` are those of the `old` state, which is that of `version`. `locate` gives the place
    /// in the source to show for a field of the new state.
    pub fn new(
        version: usize,
        [old, new]: [&Struct; 2],
        edits: &[Edit],
        locate: &dyn Fn(&str) -> Span,
    ) -> Result<Step, Vec<Diagnostic>> {
        let step = Step { fields: Vec::new(), loses: false, reorders: false, notes: Vec::new() };
        let used = vec![false; edits.len()];
        let mut matcher =
            Matcher { version, edits, used, locate, paths: Vec::new(), errors: Vec::new(), step };
        let fields = matcher.fields("", old, new);
        let Matcher { used, paths, mut errors, step, .. } = matcher;
        for (edit, _) in edits.iter().zip(used).filter(|(_, used)| !used) {
            let error = if paths.contains(&edit.path) {
                Diagnostic::error(format!("this does not apply to {}", edit.place()))
                    .at(edit.span, "has no effect")
                    .help("fields and flags can be `removed`, variants, flags and symbols `replaced`, and what has shrunk `clamped`")
            } else {
                let known: Vec<_> = paths.iter().map(|path| place(version, path)).collect();
                Diagnostic::error(format!("version {version} has no `{}`", &edit.path[1..]))
                    .at(edit.span, "not in the lock")
                    .suggest(&edit.place(), known.iter().map(String::as_str))
            };
            errors.insert(0, error);
        }
        if errors.is_empty() { Ok(Step { fields, ..step }) } else { Err(errors) }
    }

    /// The step from a state to itself.
    pub fn unchanged(state: &Struct) -> Step {
        Step::new(0, [state; 2], &[], &|_| Span::default())
            .expect("a state loses nothing of itself")
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Member {
    Field,
    Flag,
    Variant,
    Symbol,
}

struct Matcher<'a> {
    version: usize,
    edits: &'a [Edit],
    used: Vec<bool>,
    locate: &'a dyn Fn(&str) -> Span,
    /// Every old member that was met.
    paths: Vec<String>,
    errors: Vec<Diagnostic>,
    step: Step,
}

impl<'a> Matcher<'a> {
    /// Uses up the first edit of `path` that `applies`.
    fn edit(&mut self, path: &str, applies: impl Fn(&Fate) -> bool) -> Option<&'a Edit> {
        let at = self.edits.iter().position(|edit| edit.path == path && applies(&edit.fate))?;
        self.used[at] = true;
        self.step.loses |= !matches!(self.edits[at].fate, Fate::Renamed(_));
        Some(&self.edits[at])
    }

    fn refuse(&mut self, path: &str, fault: String, help: String) {
        let field = path.split('.').nth(1).unwrap_or_default();
        let message = format!("`{}` {fault}", &path[1..]);
        let label = format!("passwords of version {} would lose their meaning", self.version);
        self.errors.push(Diagnostic::error(message).at((self.locate)(field), label).help(help));
    }

    /// Finds each old member among the new.
    fn members(
        &mut self,
        parent: &str,
        kind: Member,
        old: &[&str],
        new: &[&str],
    ) -> Vec<Option<Heir>> {
        let positions: HashMap<&str, usize> = new.iter().copied().zip(0..).collect();
        let mut claimed: HashMap<usize, &str> = HashMap::new();
        let mut heirs = Vec::new();
        for (was, &name) in old.iter().enumerate() {
            let path = format!("{parent}.{name}");
            self.paths.push(path.clone());
            let edit = self.edit(&path, |fate| match fate {
                Fate::Renamed(_) => true,
                Fate::Replaced(_) => kind != Member::Field,
                Fate::Removed => matches!(kind, Member::Field | Member::Flag),
                Fate::Clamped => false,
            });
            let (target, replaces) = match edit.map(|edit| &edit.fate) {
                Some(Fate::Renamed(target)) => (&**target, false),
                Some(Fate::Replaced(target)) => (&**target, true),
                Some(_) => {
                    heirs.push(None);
                    continue;
                }
                None => (name, false),
            };
            let position = positions.get(target).copied();
            heirs.push(position.map(|position| Heir { position, replaces }));
            self.step.reorders |= position != Some(was);
            match (position, edit) {
                (None, Some(edit)) => self.errors.push(
                    Diagnostic::error(format!(
                        "there is no `{target}` for `{}` to become",
                        &path[1..]
                    ))
                    .at(edit.span, "has nowhere to go")
                    .suggest(target, new.iter().copied()),
                ),
                (None, None) => {
                    let added: Vec<_> =
                        new.iter().copied().filter(|name| !old.contains(name)).collect();
                    let help = self.ways_out(
                        &path,
                        kind,
                        nearest(name, added.clone()).or(added.first().copied()),
                        new,
                    );
                    self.refuse(&path, "is gone, but released passwords store it".into(), help);
                }
                (Some(position), _) if !replaces => {
                    if let Some(rival) = claimed.insert(position, name) {
                        let help = "rename or remove the other too; to merge variants or flags, use `replaced`";
                        self.refuse(
                            &path,
                            format!("and `{rival}` would both become `{target}`"),
                            help.into(),
                        );
                    }
                }
                _ => {}
            }
        }
        heirs
    }

    fn ways_out(&self, path: &str, kind: Member, added: Option<&str>, new: &[&str]) -> String {
        let place = place(self.version, path);
        let entry = |target: &str| match kind {
            Member::Symbol => format!("{{ {place}: {target:?} }}"),
            _ => format!("{{ {place}: {target} }}"),
        };
        let renamed =
            added.map(|name| format!("`renamed: {}` or ", entry(name))).unwrap_or_default();
        let given_up = match kind {
            Member::Field | Member::Flag => format!("removed: [{place}]"),
            _ => format!("replaced: {}", entry(new.first().unwrap_or(&""))),
        };
        format!("say what becomes of it in the `password` block, as in {renamed}`{given_up}`")
    }

    fn fields(&mut self, parent: &str, old: &Struct, new: &Struct) -> Fields {
        let [before, after] = [old, new]
            .map(|record| record.fields.iter().map(|field| &*field.name).collect::<Vec<_>>());
        let heirs = self.members(parent, Member::Field, &before, &after);
        for (position, field) in new.fields.iter().enumerate() {
            if !heirs.iter().flatten().any(|heir| heir.position == position) {
                let (path, value) = (format!("{parent}.{}", field.name), field.initial());
                self.step.notes.push(format!("`{}` is {}", &path[1..], value.show(&field.ty)));
            }
        }
        let change = |(field, heir): (&Field, Option<Heir>)| {
            let position = heir?.position;
            Some((
                position,
                self.change(
                    &format!("{parent}.{}", field.name),
                    &field.ty,
                    &new.fields[position].ty,
                ),
            ))
        };
        old.fields.iter().zip(heirs).map(change).collect()
    }

    fn change(&mut self, path: &str, old: &Type, new: &Type) -> Change {
        let mut inner = |old, new| Box::new(self.change(path, old, new));
        match (old, new) {
            (Type::Bool, Type::Bool) => Change::Number,
            (Type::Optional(old), Type::Optional(new)) => Change::Optional(inner(old, new)),
            (_, Type::Optional(new)) => Change::Wrapped(inner(old, new)),
            (Type::Int(before), Type::Int(after)) => {
                self.check_fit(path, holds(*after, *before), old, new);
                Change::Number
            }
            (Type::Flags(old), Type::Flags(new)) => self.flags(path, old, new),
            (Type::Symbol(old), Type::Symbol(new)) => self.symbols(path, old, new),
            (Type::Enum(old), Type::Enum(new)) => self.variants(path, old, new),
            (Type::Struct(old), Type::Struct(new)) => Change::Struct(self.fields(path, old, new)),
            _ => {
                let (Some((before, was)), Some((after, is))) = (sequence(old), sequence(new))
                else {
                    let help = format!(
                        "give the new field another name, or let old passwords forget it with `removed: [{}]`",
                        place(self.version, path)
                    );
                    self.refuse(path, format!("was {}, and is now {}", kind(old), kind(new)), help);
                    return Change::Number;
                };
                let change = Change::Elements(inner(before, after));
                let grows =
                    matches!((old, new), (Type::Array(..), Type::Array(..))) && was.1 < is.1;
                if grows {
                    let added = pws_runtime::schema::Value::initial(after);
                    self.step.notes.push(format!(
                        "the new elements of `{}` are {}",
                        &path[1..],
                        added.show(after)
                    ));
                }
                self.check_fit(path, grows || (is.0 <= was.0 && was.1 <= is.1), old, new);
                change
            }
        }
    }

    fn check_fit(&mut self, path: &str, fits: bool, old: &Type, new: &Type) {
        if !fits && self.edit(path, |fate| *fate == Fate::Clamped).is_none() {
            let show = |ty: &Type| match sequence(ty) {
                Some((_, (min, max))) if min == max => format!("{max} elements"),
                Some((_, (min, max))) => format!("{min} to {max} elements"),
                None => format!("`{ty}`"),
            };
            let help = format!(
                "to move what does not fit to the nearest that does, add `clamped: [{}]` to the `password` block",
                place(self.version, path)
            );
            self.refuse(path, format!("held {}, and now holds {}", show(old), show(new)), help);
        }
    }

    fn flags(&mut self, path: &str, old: &Flags, new: &Flags) -> Change {
        let [old, new] =
            [old, new].map(|set| set.flags.iter().map(|flag| &*flag.0).collect::<Vec<_>>());
        Change::Flags(self.members(path, Member::Flag, &old, &new))
    }

    fn symbols(&mut self, path: &str, old: &Alphabet, new: &Alphabet) -> Change {
        let [old, new] =
            [old, new].map(|all| all.symbols.iter().map(|symbol| &*symbol.1).collect::<Vec<_>>());
        Change::Symbols(
            self.members(path, Member::Symbol, &old, &new).into_iter().flatten().collect(),
        )
    }

    fn variants(&mut self, path: &str, old: &Enum, new: &Enum) -> Change {
        let [before, after] =
            [old, new].map(|all| all.variants.iter().map(|v| v.name()).collect::<Vec<_>>());
        let heirs = self.members(path, Member::Variant, &before, &after);
        let mut variants = Vec::new();
        for (variant, heir) in old.variants.iter().zip(heirs) {
            let Some(heir) = heir else { continue };
            let fields = if heir.replaces {
                vec![None; variant.payload.fields.len()]
            } else {
                self.fields(
                    &format!("{path}.{}", variant.name()),
                    &variant.payload,
                    &new.variants[heir.position].payload,
                )
            };
            variants.push((heir, fields));
        }
        Change::Variants(variants)
    }
}

/// The element type of an array or list, with its least and greatest length.
pub(super) fn sequence(ty: &Type) -> Option<(&Type, (u32, u32))> {
    match ty {
        Type::Array(element, len) => Some((element, (*len, *len))),
        Type::List { element, min, max, .. } => Some((element, (*min, *max))),
        _ => None,
    }
}

/// The least and greatest integer of a range.
pub(super) fn ends(int: Int) -> [num_bigint::BigInt; 2] {
    [int.min, int.max].map(|held| num_bigint::BigInt::from(held) - int.bias)
}

fn holds(outer: Int, inner: Int) -> bool {
    let ([low, high], [from, to]) = (ends(outer), ends(inner));
    low <= from && to <= high
}

fn kind(ty: &Type) -> &'static str {
    match ty {
        Type::Bool => "a bool",
        Type::Int(_) => "a number",
        Type::Enum(_) => "an enum",
        Type::Flags(_) => "flags",
        Type::Symbol(_) => "a symbol",
        Type::Struct(_) => "a struct",
        Type::Array(..) => "an array",
        Type::List { .. } => "a list",
        Type::Optional(_) => "an optional",
    }
}
