//! The `glyphs` setting: which frame of which sprite sheet shows each symbol.
//!
//! The compiler only records the setting. The commands that draw open the sheet.

use std::collections::{HashMap, HashSet};

use pws_grammar::ast::{Expr, ExprKind};
use pws_runtime::schema::{Alphabet, Shared};
use unicode_normalization::UnicodeNormalization;

use crate::{Diagnostic, Sources};

/// The gap that joins a frame's pieces, unless another is given.
pub const DEFAULT_GAP: u32 = 3;

const OPTIONS: [&str; 7] = ["sheet", "gap", "grid", "margin", "spacing", "background", "frames"];

/// Where a scheme's symbols get their pictures.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glyphs {
    /// The name of the file that holds the setting.
    pub from: String,
    /// The sheet's path, relative to that file.
    pub sheet: String,
    /// Pieces this close are one frame, unless there is a grid.
    pub gap: u32,
    /// The width and height of a fixed grid's cells.
    pub grid: Option<(u32, u32)>,
    /// The pixels before the grid's first row and column.
    pub margin: u32,
    /// The pixels between the grid's cells.
    pub spacing: u32,
    /// The sheet's background as `0xRRGGBB`, unless it is to be found.
    pub background: Option<u32>,
    /// Each symbol that has a picture, with the number of its frame, in the alphabets' order.
    pub frames: Vec<(String, u32)>,
    /// Whether the scheme numbers the frames. If not, the sheet must have one for each symbol.
    pub numbered: bool,
}

impl Glyphs {
    /// Reads `"sheet.png"` or `{ sheet: "sheet.png", .. }`, for a password of these alphabets.
    pub fn new(
        setting: &Expr,
        alphabets: &[Shared<Alphabet>],
        sources: &Sources,
    ) -> Result<Glyphs, Diagnostic> {
        let mut seen = HashSet::new();
        let spellings = alphabets.iter().flat_map(|alphabet| &alphabet.symbols);
        let symbols: Vec<_> = spellings.map(|s| s.1.as_str()).filter(|s| seen.insert(*s)).collect();
        let mut options = HashMap::new();
        match &setting.kind {
            ExprKind::Record(None, fields) => {
                for (name, value) in fields {
                    let refuse = |why| Diagnostic::error(why).at(name.span, "here");
                    if !OPTIONS.contains(&name.text.as_str()) {
                        let unknown = refuse(format!("`glyphs` has no option `{}`", name.text));
                        return Err(unknown.suggest(&name.text, OPTIONS));
                    }
                    if options.insert(name.text.as_str(), value).is_some() {
                        return Err(refuse(format!("`{}` is given twice", name.text)));
                    }
                }
            }
            _ => options.extend([("sheet", setting)]),
        }
        let option = |name: &str| options.get(name).copied();
        let Some(ExprKind::Text(sheet)) = option("sheet").map(|sheet| &sheet.kind) else {
            return Err(Diagnostic::error("`glyphs` needs the path of a sprite sheet")
                .at(option("sheet").unwrap_or(setting).span, "no path")
                .help(
                    r#"write `glyphs: "icons.png"` or `glyphs: { sheet: "icons.png", gap: 1 }`"#,
                ));
        };
        let grid = option("grid").map(cell).transpose()?;
        let (unused, why): (&[_], _) = match grid {
            Some(_) => (&["gap"], "with a `grid`"),
            None => (&["margin", "spacing"], "without a `grid`"),
        };
        if let Some((name, value)) = unused.iter().find_map(|name| Some((name, option(name)?))) {
            return Err(Diagnostic::error(format!("`{name}` has no effect {why}"))
                .at(value.span, "not used"));
        }
        let pixels = |name, default| option(name).map_or(Ok(default), small);
        Ok(Glyphs {
            from: sources.file(setting.span).name.clone(),
            sheet: sheet.clone(),
            gap: pixels("gap", DEFAULT_GAP)?,
            grid,
            margin: pixels("margin", 0)?,
            spacing: pixels("spacing", 0)?,
            background: option("background").map(small).transpose()?,
            frames: frames(option("frames"), &symbols)?,
            numbered: option("frames").is_some(),
        })
    }
}

/// A number of at most 24 bits, which is enough for a size, a frame and a colour.
fn small(expr: &Expr) -> Result<u32, Diagnostic> {
    match expr.kind {
        ExprKind::Number(number @ ..=0xFF_FFFF) => Ok(number as u32),
        _ => Err(Diagnostic::error("expected a number from 0 to 0xFFFFFF").at(expr.span, "here")),
    }
}

fn cell(expr: &Expr) -> Result<(u32, u32), Diagnostic> {
    if let ExprKind::Tuple(sides) = &expr.kind
        && let [width, height] = &sides[..]
        && let size @ (1.., 1..) = (small(width)?, small(height)?)
    {
        return Ok(size);
    }
    Err(Diagnostic::error("expected the width and height of a cell, such as `(16, 16)`")
        .at(expr.span, "not a size"))
}

fn frames(option: Option<&Expr>, symbols: &[&str]) -> Result<Vec<(String, u32)>, Diagnostic> {
    let spellings = symbols.iter().map(|&symbol| symbol.to_owned());
    let Some(option) = option else { return Ok(spellings.zip(0..).collect()) };
    match &option.kind {
        ExprKind::Array(numbers) if numbers.len() == symbols.len() => {
            spellings.zip(numbers).map(|(symbol, number)| Ok((symbol, small(number)?))).collect()
        }
        ExprKind::Dictionary(entries) => {
            let mut numbers: HashMap<_, _> = spellings.clone().map(|s| (s, None)).collect();
            for (text, number) in entries {
                let refuse = |why| {
                    Diagnostic::error(format!("{:?} {why}", text.value)).at(text.span, "here")
                };
                match numbers.get_mut(&text.value.nfc().collect::<String>()) {
                    None => return Err(refuse("is not a symbol of the password")),
                    Some(Some(_)) => return Err(refuse("has two frames")),
                    Some(frame) => *frame = Some(small(number)?),
                }
            }
            Ok(spellings.filter_map(|symbol| numbers[&symbol].map(|n| (symbol, n))).collect())
        }
        _ => Err(Diagnostic::error(format!("expected {} frame numbers", symbols.len()))
            .at(option.span, "not one for each symbol")
            .help(r#"to give only some symbols a picture, name them: `frames: { "★": 4 }`"#)),
    }
}
