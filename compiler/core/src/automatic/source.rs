//! Puts the generated source together.

use std::collections::HashSet;

use pws_grammar::ast::{DataKind, Expr, ExprKind, Field, Item, ItemKind, Name, SettingsKind};

use super::code::{Code, Digits};
use super::history::Draft;
use super::lock::Lock;
use super::names;
use super::pack::Packer;
use super::seal::Sealer;
use super::settings::{SETTINGS, Settings, find};
use super::shape::{self, join, lines};
use crate::Sources;
use crate::front::item_name;

/// Passwords longer than this are printed in groups, unless the scheme says otherwise.
const LONGEST_UNGROUPED: u32 = 10;
const GROUP: u32 = 5;

/// The source that an automatic scheme stands for.
pub(super) struct Generated {
    /// The salt, the declarations and `encode`.
    code: String,
    /// Password settings that replace or complete the scheme's own.
    settings: Vec<(&'static str, String)>,
}

impl Generated {
    pub fn new(draft: &Draft, lock: &Lock, sources: &Sources) -> Generated {
        let (Draft { module, declared, settings }, plan) = (draft, &lock.plan);
        let lengths = || lock.owners().map(|(_, version)| lock.lengths(version.slot));
        let (least, most) =
            lengths().fold((u32::MAX, 0), |all, own| (all.0.min(own.0), all.1.max(own.1)));
        let digits = Digits { least: least - 1, most: most - 1 };

        let mut code = Code::default();
        let mut salt = format!(
            "/// Which of the state's passwords this is.\n$variant: 0..={},\n",
            plan.variants - 1
        );
        if lock.owners().count() > 1 {
            let newest = lock.versions.len();
            salt += &format!(
                "/// The release that wrote the password.\n$version: 1..={newest} = {newest},\n"
            );
        }
        code.declare(format!("salt {{\n{salt}}}"));
        code.declare(format!("type $Digit = 0..={};", plan.radix() - 1));
        Packer { lock, digits: &digits, code: &mut code }.pack(&declared.state);
        Sealer { plan, key: &declared.key, digits: &digits, code: &mut code }.seal(settings.secret);
        if digits.varies() {
            let mut tests: Vec<_> = lengths()
                .map(|(shortest, longest)| match (shortest - 1, longest - 1) {
                    (low, high) if low == high => format!("$size == {low}"),
                    (low, high) => format!("$size in {low}..={high} && $size % 2 == {}", low % 2),
                })
                .collect();
            tests.sort();
            tests.dedup();
            code.state(format!("require {},\n\"{}\";", tests.join("\n|| "), super::WRONG_LENGTH));
            code.state(format!(
                "move prefix($digits, $size) -> $body: [$Digit; {}];",
                digits.range()
            ));
        }
        code.state(format!("emit {}, $check;", if digits.varies() { "$body" } else { "$digits" }));

        let fields = declared
            .state
            .fields
            .iter()
            .chain(&declared.key.fields)
            .map(|field| field.name.clone());
        let mut taken: HashSet<_> = fields.chain(declared.words.iter().cloned()).collect();
        taken.extend(module.items.iter().filter_map(item_name).map(|name| name.text.clone()));
        let code = names::resolve(&format!("{}encode {{\n{}}}\n", code.items, code.body), taken);
        Generated { code, settings: password_settings(settings, most, sources) }
    }

    /// The text to merge over the scheme.
    pub fn additions(&self) -> String {
        tidy(self.with_settings(&[], &Sources::default()))
    }

    /// A whole scheme that stands alone: the merged declarations, and then the additions.
    pub fn whole(&self, draft: &Draft, sources: &Sources) -> String {
        let mut text = format!("{}scheme {};\n\n", doc(&draft.module.doc), draft.module.name.text);
        for item in &draft.module.items {
            text.extend(
                declaration(item, sources).map(|code| format!("{}{code}\n\n", doc(&item.doc))),
            );
        }
        tidy(text + &self.with_settings(draft.settings.written, sources))
    }

    fn with_settings(&self, written: &[(Name, Expr)], sources: &Sources) -> String {
        let is_kept =
            |name: &str| !SETTINGS.contains(&name) && self.settings.iter().all(|own| own.0 != name);
        let kept = written.iter().filter(|setting| is_kept(&setting.0.text));
        let kept = kept.map(|(name, value)| format!("{}: {}", name.text, sources.text(value.span)));
        let entries =
            self.settings.iter().map(|(name, value)| format!("{name}: {value}")).chain(kept);
        format!("{}\npassword {}\n", self.code, lines(entries.collect(), 0))
    }
}

fn tidy(text: String) -> String {
    // The formatter takes padding before some lines for the author's layout.
    let flush: Vec<_> = text.lines().map(str::trim_start).collect();
    pws_grammar::format(&flush.join("\n")).unwrap_or(text)
}

fn password_settings(
    settings: &Settings,
    longest: u32,
    sources: &Sources,
) -> Vec<(&'static str, String)> {
    let given = |name| find(settings.written, name);
    let mut entries = Vec::new();
    if !settings.is_plain_alphabet {
        entries.push(("alphabet", shape::symbols(&settings.symbols)));
    }
    if let Some(preset) =
        settings.preset.map(|preset| preset.spellings).filter(|entries| !entries.is_empty())
    {
        match given("spellings").map(|value| &value.kind) {
            None => entries.push(("spellings", format!("{{ {preset} }}"))),
            Some(ExprKind::Dictionary(own)) => {
                let own = own.iter().map(|(symbol, more)| {
                    format!("{}: {}", sources.text(symbol.span), sources.text(more.span))
                });
                entries.push(("spellings", format!("{{ {preset}, {} }}", join(own))));
            }
            Some(_) => {}
        }
    }
    if settings.secret.is_some() {
        entries.push(("private", "true".to_owned()));
    }
    if longest > LONGEST_UNGROUPED && given("group").or(given("format")).is_none() {
        entries.push(("group", GROUP.to_string()));
    }
    if given("blocked").is_none() {
        entries.push(("blocked", "default".into()));
    }
    entries
}

/// The text of a merged declaration, unless the generated source restates it.
fn declaration(item: &Item, sources: &Sources) -> Option<String> {
    // The fields of a block may come from several files.
    let field = |field: &Field| {
        let default =
            field.default.as_ref().map(|value| format!(" = {}", sources.text(value.span)));
        format!(
            "{}{}: {}{}",
            doc(&field.doc),
            field.name.text,
            sources.text(field.ty.span),
            default.unwrap_or_default()
        )
    };
    match &item.kind {
        ItemKind::Settings(SettingsKind::Password, _) | ItemKind::Data(DataKind::Salt, _) => None,
        ItemKind::Data(kind, fields) => Some(format!(
            "{} {}",
            format!("{kind:?}").to_lowercase(),
            lines(fields.iter().map(field).collect(), 0)
        )),
        _ => Some(sources.text(item.span).into()),
    }
}

fn doc(text: &str) -> String {
    text.lines().map(|line| format!("/// {line}\n")).collect()
}
