//! The settings of a `password` block.

use pws_grammar::Span;
use pws_grammar::ast::{Expr, ExprKind, Name, Text};
use pws_runtime::schema::{Alphabet, Shared};
use unicode_normalization::UnicodeNormalization;

use crate::Diagnostic;
use crate::alphabet::{self, Named};

/// Every setting of a `password` block. A feature with settings of its own lists them here, and
/// reads them with [`TextForm::setting`](super::TextForm::setting).
pub const SETTINGS: &[&str] = &[
    // The text form.
    "alphabet",
    "alphabets",
    "grid",
    "format",
    "group",
    "separator",
    "spellings",
    // Words to avoid.
    "blocked",
    // Pictures.
    "glyphs",
    // The entry screen.
    "screen",
    "wrap",
    // No page may be made of it.
    "private",
];

/// The most symbols in a group, and the most cells in a grid.
const MOST_PLACES: usize = 4096;

/// What stands around and between the symbols.
#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    pub prefix: String,
    /// Entry `i % len` stands before symbol `i`, except the first.
    pub gaps: Vec<String>,
    pub suffix: String,
    /// How many symbols a `format` has room for.
    pub places: Option<usize>,
    pub span: Span,
}

/// The settings that make the text form.
pub(super) struct Settings {
    /// The alphabet of each position, or a grid's rows and columns.
    pub names: Vec<(Shared<Alphabet>, Span)>,
    pub grid: bool,
    pub layout: Layout,
    /// Printed spellings, each with a further one.
    pub further: Vec<(String, Text)>,
}

impl Layout {
    /// Every character that it prints.
    pub fn characters(&self) -> impl Iterator<Item = char> {
        self.gaps.iter().chain([&self.prefix, &self.suffix]).flat_map(|text| text.chars())
    }
}

impl Settings {
    pub fn parse(
        settings: &[(Name, Expr)],
        named: &Named,
        block: Span,
    ) -> Result<Settings, Vec<Diagnostic>> {
        let unknown = settings.iter().filter(|setting| !SETTINGS.contains(&&*setting.0.text));
        let mut errors: Vec<_> = unknown
            .map(|(name, _)| {
                Diagnostic::error(format!("a password has no setting `{}`", name.text))
                    .at(name.span, "unknown")
                    .suggest(&name.text, SETTINGS.iter().copied())
            })
            .collect();
        let block = Block { settings, span: block };
        let symbols = match block.one_of(&["alphabet", "alphabets", "grid"]) {
            // A misspelt setting is likely to be the missing one.
            Ok(None) if !errors.is_empty() => return Err(errors),
            Ok(None) => Err(Diagnostic::error("this password has no alphabet")
                .at(block.span, "needs `alphabet`, `alphabets` or `grid`")
                .help(r#"list its symbols, as in `alphabet: "0"..="9" "A"..="F"`"#)),
            Ok(Some((name, value))) => names(name, value, named).map(|all| (all, name == "grid")),
            Err(error) => Err(error),
        };
        let symbols = symbols.map_err(|error| errors.push(error));
        let grid = matches!(symbols, Ok((_, true)));
        let layout = block.layout(grid).map_err(|error| errors.push(error));
        let (Ok((names, _)), Ok(layout)) = (symbols, layout) else { return Err(errors) };
        let further = block.get("spellings").map(|value| further(value, &names, &mut errors));
        let further = further.unwrap_or_default();
        if errors.is_empty() { Ok(Settings { names, grid, layout, further }) } else { Err(errors) }
    }
}

struct Block<'a> {
    settings: &'a [(Name, Expr)],
    span: Span,
}

impl<'a> Block<'a> {
    fn find(&self, name: &str) -> Option<&'a (Name, Expr)> {
        self.settings.iter().rfind(|setting| setting.0.text == name)
    }

    fn get(&self, name: &str) -> Option<&'a Expr> {
        self.find(name).map(|setting| &setting.1)
    }

    /// The one of some rival settings that is given. One in the block replaces those inherited.
    fn one_of(&self, rivals: &[&str]) -> Result<Option<(&'a str, &'a Expr)>, Diagnostic> {
        let own = |setting: &&(Name, Expr)| self.span.to(setting.0.span) == self.span;
        let mut given: Vec<_> = rivals.iter().filter_map(|name| self.find(name)).collect();
        if given.iter().any(own) {
            given.retain(own);
        }
        match given[..] {
            [(a, _), (b, _), ..] => {
                Err(Diagnostic::error(format!("`{}` cannot go with `{}`", b.text, a.text))
                    .at(b.span, "keep this")
                    .at(a.span, "or this"))
            }
            _ => Ok(given.first().map(|(name, value)| (&*name.text, value))),
        }
    }

    fn layout(&self, grid: bool) -> Result<Layout, Diagnostic> {
        let separator = self.get("separator");
        let (size, span) = match self.one_of(&["format", "group"])? {
            Some((name, value)) if grid => {
                return Err(Diagnostic::error(format!("a grid has no `{name}`"))
                    .at(value.span, "not for a grid")
                    .help("a grid is written as the names of its set cells, as in `A1 B5`"));
            }
            Some(("format", value)) => {
                self.one_of(&["format", "separator"])?;
                return format(value);
            }
            Some((_, value)) => match value.kind {
                ExprKind::Number(size) if (1..=MOST_PLACES as u128).contains(&size) => {
                    (size as usize, value.span)
                }
                _ => {
                    return Err(expected(&format!("a number from 1 to {MOST_PLACES}"), value)
                        .help("for groups of different sizes, use `format: \"### ## ###\"`"));
                }
            },
            None if grid || separator.is_some() => (1, self.span),
            None => return Ok(Layout::default()),
        };
        let mut gaps = vec![String::new(); size];
        gaps[0] = separator.map_or(Ok(" "), string)?.to_owned();
        Ok(Layout { gaps, span: separator.map_or(span, |value| value.span), ..Layout::default() })
    }
}

fn expected(what: &str, value: &Expr) -> Diagnostic {
    Diagnostic::error(format!("expected {what}")).at(value.span, "not this")
}

fn string(value: &Expr) -> Result<&str, Diagnostic> {
    match &value.kind {
        ExprKind::Text(text) => Ok(text),
        _ => Err(expected("text in quotes", value)),
    }
}

fn format(value: &Expr) -> Result<Layout, Diagnostic> {
    let mut gaps: Vec<_> = string(value)?.split('#').map(str::to_owned).collect();
    let suffix = gaps.pop().unwrap_or_default();
    let Some(prefix) = gaps.first_mut().map(std::mem::take) else {
        return Err(Diagnostic::error("this format has no place for a symbol")
            .at(value.span, "no `#`")
            .help("write `#` for each symbol, as in \"####-####\""));
    };
    Ok(Layout { prefix, places: Some(gaps.len()), gaps, suffix, span: value.span })
}

fn names(
    setting: &str,
    value: &Expr,
    named: &Named,
) -> Result<Vec<(Shared<Alphabet>, Span)>, Diagnostic> {
    let each = |items: &[Expr]| -> Result<Vec<_>, _> {
        items.iter().map(|item| Ok((alphabet::evaluate(item, named)?, item.span))).collect()
    };
    match (setting, &value.kind) {
        ("alphabet", _) => each(std::slice::from_ref(value)),
        ("alphabets", ExprKind::Array(items)) if !items.is_empty() => each(items),
        ("alphabets", _) => Err(expected("a list of alphabets, as in `[Letters, Digits]`", value)),
        (_, ExprKind::Tuple(items)) if items.len() == 2 => {
            let mut names = each(items)?;
            for (alphabet, _) in &mut names {
                let symbols = &mut Shared::make_mut(alphabet).symbols;
                symbols.iter_mut().zip(0..).for_each(|(symbol, code)| symbol.0 = code);
            }
            match names[0].0.symbols.len() * names[1].0.symbols.len() {
                ..=MOST_PLACES => Ok(names),
                cells => Err(Diagnostic::error(format!("a grid has at most {MOST_PLACES} cells"))
                    .at(value.span, format!("{cells} cells"))),
            }
        }
        _ => Err(expected(r#"the rows and the columns, as in `("ABCDE", "12345")`"#, value)),
    }
}

fn further(
    value: &Expr,
    names: &[(Shared<Alphabet>, Span)],
    errors: &mut Vec<Diagnostic>,
) -> Vec<(String, Text)> {
    let entries = match &value.kind {
        ExprKind::Dictionary(entries) => &entries[..],
        ExprKind::Record(None, fields) if fields.is_empty() => &[],
        _ => {
            errors.push(expected(r#"symbols with their spellings, as in `{ "0": "O" }`"#, value));
            &[]
        }
    };
    let symbols = || names.iter().flat_map(|names| &names.0.symbols).map(|symbol| &*symbol.1);
    let known: std::collections::HashSet<_> = symbols().collect();
    let mut further = Vec::new();
    for (symbol, spellings) in entries {
        let printed: String = symbol.value.nfc().collect();
        if !known.contains(&*printed) {
            errors.push(
                Diagnostic::error(format!("{printed:?} is not a symbol of the password"))
                    .at(symbol.span, "not in the alphabet")
                    .help("write the printed symbol first, and then what else may be typed"),
            );
            continue;
        }
        let spellings = match &spellings.kind {
            ExprKind::Array(items) => &items[..],
            _ => std::slice::from_ref(spellings),
        };
        for spelling in spellings {
            match string(spelling) {
                Ok(text) => further
                    .push((printed.clone(), Text { value: text.into(), span: spelling.span })),
                Err(error) => errors.push(error),
            }
        }
    }
    further
}
