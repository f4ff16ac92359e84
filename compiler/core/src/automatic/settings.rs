//! The settings of an automatic scheme's `password` block.

use std::hash::Hasher;

use pws_grammar::Span;
use pws_grammar::ast::{Expr, ExprKind, Name};
use pws_runtime::schema::{Struct, Type};
use siphasher::sip::SipHasher24;

use super::edits::{self, Edit};
use super::plan::SecretMark;
use crate::alphabet::{self, Named};
use crate::{Diagnostic, text};

/// The settings that only an automatic scheme has.
pub(super) const SETTINGS: [&str; 8] =
    ["odds", "variants", "length", "secret", "renamed", "replaced", "removed", "clamped"];

const SYMBOLS: std::ops::RangeInclusive<usize> = 3..=4096;
pub(super) const MOST_ODDS: u128 = 1_000_000_000_000;
pub(super) const MOST_VARIANTS: u128 = 64;
const SHORTEST_SECRET: usize = 16;

/// A ready-made alphabet.
pub(super) struct Preset {
    name: &'static str,
    symbols: &'static str,
    /// The entries of its `spellings`.
    pub spellings: &'static str,
}

const PRESETS: [Preset; 4] = [
    Preset {
        name: "crockford",
        symbols: "0123456789ABCDEFGHJKMNPQRSTVWXYZ",
        spellings: r#""0": "O", "1": ["I", "L"]"#,
    },
    Preset { name: "consonants", symbols: "BCDFGHJKLMNPQRSTVWXZ", spellings: "" },
    Preset { name: "digits", symbols: "0123456789", spellings: r#""0": "O", "1": ["I", "L"]"# },
    Preset {
        name: "buttons",
        symbols: "↑↓←→ABXY",
        spellings: r#""↑": ["U", "[up]"], "↓": ["D", "[down]"], "←": ["L", "[left]"], "→": ["R", "[right]"]"#,
    },
];

/// The key of the keyed hash.
#[derive(Clone, Copy)]
pub(super) enum Secret {
    Constant(u128),
    /// The key field at this position, which the game supplies when it runs.
    Field(usize),
}

impl Secret {
    pub fn mark(self) -> SecretMark {
        match self {
            Secret::Constant(key) => SecretMark::Digest(
                SipHasher24::new_with_key(&key.to_le_bytes()).hash(b"lock") as u32,
            ),
            Secret::Field(position) => SecretMark::Field(position),
        }
    }
}

/// A hash of words, for fingerprints and checksums. It is the same on every machine.
pub(super) fn digest<'a>(words: impl IntoIterator<Item = &'a str>) -> u64 {
    let mut hasher = SipHasher24::new();
    for word in words {
        hasher.write(word.as_bytes());
        hasher.write(b"\n");
    }
    hasher.finish()
}

pub(super) struct Settings<'a> {
    pub written: &'a [(Name, Expr)],
    pub symbols: Vec<String>,
    pub preset: Option<&'static Preset>,
    /// Whether the `alphabet` as written numbers its symbols from zero, as digits need.
    pub is_plain_alphabet: bool,
    pub odds: u64,
    pub variants: u32,
    pub may_vary: bool,
    pub secret: Option<Secret>,
    pub edits: Vec<Edit>,
}

impl<'a> Settings<'a> {
    pub fn read(
        written: &'a [(Name, Expr)],
        named: &Named,
        key: &Struct,
    ) -> Result<Self, Diagnostic> {
        for (name, _) in written {
            let known = || text::SETTINGS.iter().chain(&SETTINGS).copied();
            if matches!(&*name.text, "alphabets" | "grid") {
                return Err(Diagnostic::error(format!(
                    "an automatic password has no `{}`",
                    name.text
                ))
                .at(name.span, "needs an `encode` block")
                .help("its typo check needs one `alphabet` for all positions"));
            } else if !known().any(|known| known == name.text) {
                return Err(Diagnostic::error(format!(
                    "a password has no setting `{}`",
                    name.text
                ))
                .at(name.span, "unknown")
                .suggest(&name.text, known()));
            }
        }
        let get = |name| find(written, name);
        let (symbols, preset) = symbols(get("alphabet"), named)?;
        let secret = get("secret").map(|value| secret(value, key)).transpose()?;
        let number = |name, least, most, default| match get(name) {
            None => Ok(default),
            Some(Expr { kind: ExprKind::Number(number), .. })
                if (least..=most).contains(number) =>
            {
                Ok(*number)
            }
            Some(other) => {
                Err(Diagnostic::error(format!("`{name}` is a number from {least} to {most}"))
                    .at(other.span, "not such a number"))
            }
        };
        let may_vary = match get("length").map(|value| (&value.kind, value.span)) {
            None => true,
            Some((ExprKind::Name(name), _)) if name == "fixed" => false,
            Some((_, span)) => {
                return Err(Diagnostic::error(
                    "the length of an automatic password follows from its state",
                )
                .at(span, "only `fixed` can stand here")
                .help("for shorter passwords, lower `odds` or use a larger `alphabet`"));
            }
        };
        Ok(Settings {
            written,
            symbols,
            preset,
            is_plain_alphabet: matches!(get("alphabet"), Some(value) if !matches!(value.kind, ExprKind::Name(_))),
            odds: number("odds", 2, MOST_ODDS, if secret.is_some() { 1_000_000 } else { 1000 })?
                as u64,
            variants: number("variants", 1, MOST_VARIANTS, 4)? as u32,
            may_vary,
            secret,
            edits: edits::read(written)?,
        })
    }

    /// Where a setting is written.
    pub fn span(&self, name: &str) -> Option<Span> {
        find(self.written, name).map(|value| value.span)
    }
}

pub(super) fn find<'a>(written: &'a [(Name, Expr)], name: &str) -> Option<&'a Expr> {
    written.iter().rfind(|setting| setting.0.text == name).map(|setting| &setting.1)
}

pub(super) fn symbols(
    written: Option<&Expr>,
    named: &Named,
) -> Result<(Vec<String>, Option<&'static Preset>), Diagnostic> {
    let of_preset = |preset: &'static Preset| (alphabet::split(preset.symbols), Some(preset));
    let Some(written) = written else { return Ok(of_preset(&PRESETS[0])) };
    if let ExprKind::Name(name) = &written.kind
        && !named.contains_key(name)
    {
        return PRESETS.iter().find(|preset| preset.name == name).map(of_preset).ok_or_else(|| {
            let mut declared: Vec<_> = named.keys().map(String::as_str).collect();
            declared.sort_unstable();
            Diagnostic::error(format!("there is no alphabet `{name}`"))
                .at(written.span, "not declared, and not a preset")
                .suggest(name, PRESETS.iter().map(|preset| preset.name).chain(declared))
        });
    }
    let symbols = &alphabet::evaluate(written, named)?.symbols;
    if !SYMBOLS.contains(&symbols.len()) {
        let (least, most) = SYMBOLS.into_inner();
        return Err(Diagnostic::error(format!(
            "an automatic password needs {least} to {most} symbols"
        ))
        .at(written.span, format!("{} here", symbols.len()))
        .help("with fewer than three, no check symbol can catch every swap"));
    }
    Ok((symbols.iter().map(|symbol| symbol.1.clone()).collect(), None))
}

fn secret(written: &Expr, key: &Struct) -> Result<Secret, Diagnostic> {
    let secret = match &written.kind {
        ExprKind::Text(text) if text.chars().count() >= SHORTEST_SECRET => {
            let key = siphasher::sip128::SipHasher24::new().hash(text.as_bytes());
            Some(Secret::Constant(key.as_u128()))
        }
        ExprKind::Name(name) => {
            let mut fields = key.fields.iter();
            fields
                .position(|field| field.name == *name && field.ty == Type::unsigned(128))
                .map(Secret::Field)
        }
        _ => None,
    };
    secret.ok_or_else(|| {
        Diagnostic::error(format!("a secret is text of at least {SHORTEST_SECRET} characters, or a key field of type `u128`"))
            .at(written.span, "neither")
            .help("`openssl rand -hex 16` prints a good one")
    })
}
