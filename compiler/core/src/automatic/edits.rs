//! What a scheme says about members of a released version that have changed since.
//!
//! Each entry names its version, as in `"v1.items.lamp"`, so it applies to one release only and
//! is harmless if it stays in the scheme.

use pws_grammar::Span;
use pws_grammar::ast::{Expr, ExprKind, Name};

use super::shape::quote;
use crate::Diagnostic;

/// The four settings, each with an example of its value.
const FORMS: [(&str, &str); 4] = [
    ("renamed", r#"{ "v1.hp": health }"#),
    ("replaced", r#"{ "v1.difficulty.insane": hard }"#),
    ("removed", r#"["v1.gold"]"#),
    ("clamped", r#"["v1.level"]"#),
];

/// What becomes of a member.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    /// It lives on under this name.
    Renamed(String),
    /// A variant, flag or symbol reads as this other one.
    Replaced(String),
    /// A field or flag is forgotten.
    Removed,
    /// A number or a length moves to the nearest that still fits.
    Clamped,
}

#[derive(Clone, Debug)]
pub(super) struct Edit {
    /// The version that had the member.
    pub version: usize,
    /// The member's names from the state down, each after a dot.
    pub path: String,
    pub fate: Fate,
    pub span: Span,
}

impl Edit {
    pub fn same_as(&self, other: &Edit) -> bool {
        (self.version, &self.path, &self.fate) == (other.version, &other.path, &other.fate)
    }

    pub fn place(&self) -> String {
        place(self.version, &self.path)
    }
}

/// A member as a setting names it.
pub(super) fn place(version: usize, path: &str) -> String {
    quote(&format!("v{version}{path}"))
}

/// The edits among some settings.
pub(super) fn read(settings: &[(Name, Expr)]) -> Result<Vec<Edit>, Diagnostic> {
    let mut edits = Vec::new();
    for (name, value) in settings {
        let Some((name, example)) = FORMS.into_iter().find(|form| form.0 == name.text) else {
            continue;
        };
        let malformed = |span| {
            Diagnostic::error(format!("`{name}` is written as in `{name}: {example}`"))
                .at(span, "not like that")
                .help("a path starts with the released version that has the member")
        };
        let mut add = |place: &str, span, fate| -> Result<(), Diagnostic> {
            let (version, path) = place.split_at(place.find('.').ok_or_else(|| malformed(span))?);
            let version = version.strip_prefix('v').and_then(|number| number.parse().ok());
            edits.push(Edit {
                version: version.ok_or_else(|| malformed(span))?,
                path: path.into(),
                fate,
                span,
            });
            Ok(())
        };
        match (name, &value.kind) {
            ("renamed" | "replaced", ExprKind::Record(None, entries)) if entries.is_empty() => {}
            ("renamed" | "replaced", ExprKind::Dictionary(entries)) => {
                let fate = if name == "renamed" { Fate::Renamed } else { Fate::Replaced };
                for (place, target) in entries {
                    let (ExprKind::Name(new) | ExprKind::Text(new)) = &target.kind else {
                        return Err(malformed(target.span));
                    };
                    add(&place.value, place.span, fate(new.clone()))?;
                }
            }
            ("removed" | "clamped", ExprKind::Array(entries)) => {
                for entry in entries {
                    let ExprKind::Text(place) = &entry.kind else {
                        return Err(malformed(entry.span));
                    };
                    add(
                        place,
                        entry.span,
                        if name == "removed" { Fate::Removed } else { Fate::Clamped },
                    )?;
                }
            }
            _ => return Err(malformed(value.span)),
        }
    }
    Ok(edits)
}

/// The settings that [`read`] turns into these edits.
pub(super) fn write(edits: &[Edit]) -> Vec<String> {
    let entry = |edit: &Edit| match &edit.fate {
        Fate::Renamed(new) => ("renamed", format!("{}: {}", edit.place(), quote(new))),
        Fate::Replaced(new) => ("replaced", format!("{}: {}", edit.place(), quote(new))),
        Fate::Removed => ("removed", edit.place()),
        Fate::Clamped => ("clamped", edit.place()),
    };
    let setting = |(name, example): (&str, &str)| {
        let entries: Vec<_> =
            edits.iter().map(entry).filter(|e| e.0 == name).map(|e| e.1).collect();
        let (open, close) = if example.starts_with('{') { ("{ ", " }") } else { ("[", "]") };
        (!entries.is_empty()).then(|| format!("{name}: {open}{}{close}", entries.join(", ")))
    };
    FORMS.into_iter().filter_map(setting).collect()
}
