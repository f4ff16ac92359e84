//! Draws which field feeds which symbol: a row for each field, under the password.

use std::fmt::Write;
use std::ops::Range;

use pws_compiler::{Data, Scheme};

use super::feeds::{Link, feeds};
use crate::load::Checked;
use crate::terminal::safe;

/// A longer password has several symbols to a column.
const MOST_COLUMNS: usize = 64;
const MARGIN: usize = 20;
const ROW: usize = 24;
/// The width of a letter in the monospaced font.
const LETTER: usize = 8;
/// Where the symbols' boxes start, and the first row.
const BOXES: usize = 66;
const ROWS: usize = BOXES + 54;
const INK: &str = "#1f2933";
const FAINT: &str = "#66727f";
const HUES: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#b5569a", "#b8860b", "#3d9fd3", "#6a51a3"];

/// One symbol, or a run of them.
struct Column {
    symbols: Range<usize>,
    label: String,
    /// Whether a separator stands before it.
    apart: bool,
    /// Whether it is a grid's cell that is not set.
    empty: bool,
}

/// The picture for one password's data.
pub fn picture(checked: &Checked, data: &Data) -> String {
    let scheme = &checked.scheme;
    let (password, feeds) = feeds(checked, data);
    let columns = columns(scheme, &password);
    let letters =
        |text: &str| text.chars().map(|c| if c < '\u{2E80}' { 1 } else { 2 }).sum::<usize>();
    let widest = |texts: &mut dyn Iterator<Item = &String>| texts.map(|text| letters(text)).max();
    let cell = (widest(&mut columns.iter().map(|c| &c.label)).unwrap_or(0) * LETTER + 10).max(26);
    let left = MARGIN + (widest(&mut feeds.iter().map(|f| &f.name)).unwrap_or(0) + 9) * LETTER;
    let mut right = left;
    let place = |column: &Column| {
        right += cell + if column.apart { 10 } else { 0 };
        right - cell / 2
    };
    let centres: Vec<usize> = columns.iter().map(place).collect();
    let bottom = ROWS + feeds.len() * ROW;
    let title = format!("{}: which field feeds which symbol", scheme.name);
    let legend = "● is stored there; ○ gets there by a checksum or mixing";
    let width = right.max(MARGIN + letters(&title).max(letters(legend)) * LETTER) + MARGIN;

    let mut svg = Svg(String::new());
    svg.add(format_args!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="monospace" font-size="13">"#,
        height = bottom + MARGIN
    ));
    svg.add(format_args!(r#"<rect width="100%" height="100%" fill="white"/>"#));
    svg.text((MARGIN, 28), INK, r#"font-weight="bold""#, &title);
    svg.text((MARGIN, 48), FAINT, "", legend);
    for (row, feed) in feeds.iter().enumerate() {
        let (top, hue) = (ROWS + row * ROW, HUES[row % HUES.len()]);
        if row % 2 == 0 {
            let (x, width) = (MARGIN - 6, right - MARGIN + 10);
            svg.add(format_args!(
                r##"<rect x="{x}" y="{top}" width="{width}" height="{ROW}" fill="#f2f4f7"/>"##
            ));
        }
        if row == 0 || feeds[row - 1].block != feed.block {
            svg.text((MARGIN, top + 16), FAINT, "", feed.block);
        }
        svg.text(
            (left - LETTER, top + 16),
            hue,
            r#"text-anchor="end" font-weight="bold""#,
            &feed.name,
        );
    }
    for (column, &x) in columns.iter().zip(&centres) {
        let (corner, side) = (x - cell / 2 + 1, cell - 2);
        let (paper, ink) = if column.empty { ("#e4e7eb", FAINT) } else { (INK, "white") };
        svg.add(format_args!(
            r#"<rect x="{corner}" y="{BOXES}" width="{side}" height="28" rx="4" fill="{paper}"/>"#
        ));
        svg.text((x, BOXES + 19), ink, r#"text-anchor="middle" font-weight="bold""#, &column.label);
        // Symbols are counted from 1, as in errors, and bytes from 0, as in files.
        let number = column.symbols.start + usize::from(scheme.text.is_some());
        svg.text(
            (x, BOXES + 44),
            FAINT,
            r#"text-anchor="middle" font-size="9""#,
            &number.to_string(),
        );
        svg.add(format_args!(r##"<path d="M{x} {ROWS}V{bottom}" stroke="#d5dae0"/>"##));
        for (row, feed) in feeds.iter().enumerate() {
            let (y, hue) = (ROWS + row * ROW + ROW / 2, HUES[row % HUES.len()]);
            let (radius, fill) = match feed.symbols[column.symbols.clone()].iter().max() {
                Some(Link::Stored) => (7, hue),
                Some(Link::Mixed) => (3, "white"),
                _ => continue,
            };
            svg.add(format_args!(
                r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}" stroke="{hue}"/>"#
            ));
        }
    }
    svg.0 + "</svg>\n"
}

fn columns(scheme: &Scheme, password: &[u16]) -> Vec<Column> {
    let run = password.len().div_ceil(MOST_COLUMNS).max(1);
    let column = |at: usize| {
        let (label, apart) = match &scheme.text {
            _ if run > 1 => ("…".to_owned(), false),
            None => (format!("{:02x}", password[at]), at.is_multiple_of(8)),
            Some(text) => match &text.grid {
                Some([rows, across]) => {
                    let (row, column) = (at / across.symbols.len(), at % across.symbols.len());
                    (format!("{}{}", rows.symbols[row].1, across.symbols[column].1), column == 0)
                }
                None => {
                    let spelling = text.alphabet(at).spelling(password[at].into());
                    (spelling.unwrap_or_default().to_owned(), !text.before(at).is_empty())
                }
            },
        };
        Column {
            symbols: at..password.len().min(at + run),
            label,
            apart,
            empty: scheme.text.as_ref().is_some_and(|text| text.grid.is_some())
                && password[at] == 0,
        }
    };
    (0..password.len()).step_by(run).map(column).collect()
}

struct Svg(String);

impl Svg {
    fn add(&mut self, element: std::fmt::Arguments) {
        writeln!(self.0, "{element}").expect("writing to a string succeeds");
    }

    fn text(&mut self, (x, y): (usize, usize), fill: &str, style: &str, text: &str) {
        let text =
            safe(text).to_string().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        self.add(format_args!(r#"<text x="{x}" y="{y}" fill="{fill}" {style}>{text}</text>"#));
    }
}
