//! The screen on which a password is entered, and the button presses that it takes.

use pws_compiler::alphabet::split;
use pws_compiler::{Diagnostic, Scheme};
use pws_grammar::ast::{Expr, ExprKind};
use pws_runtime::schema::Alphabet;

use crate::model;

/// The most dots of a grid whose best order is worked out.
const DOTS: usize = 12;

/// Where the symbols are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Each position's alphabet in order, so many to a row.
    Columns(usize),
    /// What is written in each cell, row by row. A cell that is no symbol is only passed over.
    Rows(Vec<Vec<String>>),
    /// Each position has a dial that starts at its alphabet's first symbol.
    Dials,
}

/// The edges past which the cursor comes back on the other side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wrap {
    /// Left and right; also the ends of a dial.
    pub horizontal: bool,
    /// Top and bottom.
    pub vertical: bool,
}

impl std::str::FromStr for Wrap {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Wrap, Self::Err> {
        let (horizontal, vertical) = match name {
            "none" | "false" => (false, false),
            "horizontal" => (true, false),
            "vertical" => (false, true),
            "both" | "true" => (true, true),
            _ => return Err("the choices are `none`, `horizontal`, `vertical` and `both`"),
        };
        Ok(Wrap { horizontal, vertical })
    }
}

impl Wrap {
    /// A scheme's `wrap` setting.
    pub fn of(scheme: &Scheme) -> Result<Wrap, Diagnostic> {
        let Some(value) = setting(scheme, "wrap") else { return Ok(Wrap::default()) };
        let name = if let ExprKind::Name(name) = &value.kind { name } else { "" };
        name.parse().map_err(|choices| {
            Diagnostic::error("this is no way to wrap").at(value.span, "unknown").help(choices)
        })
    }
}

fn setting<'a>(scheme: &'a Scheme, name: &str) -> Option<&'a Expr> {
    scheme.text.as_ref()?.setting(name)
}

impl Layout {
    /// A scheme's `screen` setting, if it has one.
    pub fn of(scheme: &Scheme) -> Result<Option<Layout>, Diagnostic> {
        let Some(value) = setting(scheme, "screen") else { return Ok(None) };
        let text = |expr: &Expr| {
            if let ExprKind::Text(text) = &expr.kind { Some(text.clone()) } else { None }
        };
        let row = |row: &Expr| match &row.kind {
            ExprKind::Array(cells) => cells.iter().map(text).collect(),
            _ => text(row).map(|row| split(&row)),
        };
        let layout = match &value.kind {
            ExprKind::Number(columns @ 1..=65_536) => Some(Layout::Columns(*columns as usize)),
            ExprKind::Name(name) if name == "dials" => Some(Layout::Dials),
            ExprKind::Array(rows) => rows.iter().map(row).collect::<Option<_>>().map(Layout::Rows),
            _ => None,
        };
        let error = |message: &str, label: &str| Diagnostic::error(message).at(value.span, label);
        let layout = layout.ok_or_else(|| {
            error("this is no entry screen", "not understood").help(
                r#"write its rows, as in `["ABCD", "EFGH"]`, a number of columns, or `dials`"#,
            )
        })?;
        Screen::new(scheme, &layout, Wrap::default())
            .map_err(|message| error(&message, "this screen"))?;
        Ok(Some(layout))
    }
}

/// A row and a column.
pub(crate) type Cell = [u32; 2];

/// An entry screen. The cursor starts at the top left, and one press moves it by one cell or
/// enters the symbol under it. On dials, one press turns a dial by one symbol or leaves it.
#[derive(Clone, Debug)]
pub struct Screen {
    /// For each alphabet, the cell of each code; or for a grid, one list of its cells.
    cells: Vec<Vec<Cell>>,
    /// For each alphabet, the numbers of rows and columns, where the cursor wraps around them.
    rings: Vec<[Option<u32>; 2]>,
    dials: bool,
    grid: bool,
}

impl Screen {
    /// Lays out a scheme's symbols, or says why they do not fit. A grid is its own layout.
    pub fn new(scheme: &Scheme, layout: &Layout, wrap: Wrap) -> Result<Screen, String> {
        let ring = |rows: usize, columns: usize| {
            [wrap.vertical.then_some(rows as u32), wrap.horizontal.then_some(columns as u32)]
        };
        let cell = |at: usize, columns: usize| [(at / columns) as u32, (at % columns) as u32];
        if let Some(names) = scheme.text.as_ref().and_then(|text| text.grid.as_ref()) {
            let [rows, columns] = names.each_ref().map(|names| names.symbols.len());
            let cells = vec![(0..rows * columns).map(|at| cell(at, columns)).collect()];
            return Ok(Screen {
                cells,
                rings: vec![ring(rows, columns)],
                dials: false,
                grid: true,
            });
        }
        let place = |alphabet: &Alphabet| -> Result<_, String> {
            let size = alphabet.symbols.len();
            let (height, width) = match layout {
                Layout::Columns(columns) => {
                    (size.div_ceil(*columns.max(&1)), size.min(*columns.max(&1)))
                }
                Layout::Rows(rows) => (rows.len(), rows.iter().map(Vec::len).max().unwrap_or(0)),
                Layout::Dials => (1, size),
            };
            let mut cells = vec![[0; 2]; alphabet.symbols[size - 1].0 as usize + 1];
            for (rank, (code, spelling)) in alphabet.symbols.iter().enumerate() {
                cells[*code as usize] = match layout {
                    Layout::Rows(rows) => find(rows, spelling)?,
                    _ => cell(rank, width),
                };
            }
            Ok((cells, ring(height, width)))
        };
        let alphabets = (0..model::period(scheme)).map(|at| place(model::alphabet(scheme, at)));
        let (cells, rings) = alphabets.collect::<Result<_, _>>()?;
        Ok(Screen { cells, rings, dials: *layout == Layout::Dials, grid: false })
    }

    fn distance(&self, position: usize, from: Cell, to: Cell) -> u32 {
        let rings = self.rings[position % self.rings.len()];
        let along = |axis: usize| {
            let direct = from[axis].abs_diff(to[axis]);
            rings[axis].map_or(direct, |ring| direct.min(ring.abs_diff(direct)))
        };
        along(0) + along(1)
    }

    /// The presses that enter a symbol, and where they leave the cursor. Not for grids.
    pub(crate) fn enter(&self, position: usize, cursor: Cell, symbol: u16) -> (u32, Cell) {
        let cell = self.cells[position % self.cells.len()][usize::from(symbol)];
        (self.distance(position, cursor, cell) + 1, if self.dials { [0; 2] } else { cell })
    }

    /// The fewest presses that enter a password. The dots of a grid are placed in their best
    /// order, unless [`Screen::labour`] is `None`; then in reading order.
    pub fn presses(&self, password: &[u16]) -> u32 {
        if !self.grid {
            let enter = |(total, cursor), (position, &symbol)| {
                let (presses, cursor) = self.enter(position, cursor, symbol);
                (total + presses, cursor)
            };
            return password.iter().enumerate().fold((0, [0; 2]), enter).0;
        }
        let dots: Vec<Cell> = self.cells[0]
            .iter()
            .zip(password)
            .filter(|dot| *dot.1 != 0)
            .map(|dot| *dot.0)
            .collect();
        let from = |start: Cell| dots.iter().map(|&dot| self.distance(0, start, dot) + 1).collect();
        let moves: Vec<Vec<u32>> = dots.iter().copied().chain([[0; 2]]).map(from).collect();
        let count = dots.len();
        if count > DOTS {
            return moves[count][0] + (1..count).map(|dot| moves[dot - 1][dot]).sum::<u32>();
        }
        // For each set of dots that are left, the fewest presses from each place.
        let mut fewest = vec![[0; DOTS + 1]; 1 << count];
        for left in 1..fewest.len() {
            for start in (0..=count).filter(|start| left >> start & 1 == 0) {
                let next = (0..count).filter(|dot| left >> dot & 1 == 1);
                let best = next.map(|dot| moves[start][dot] + fewest[left ^ 1 << dot][dot]).min();
                fewest[left][start] = best.unwrap_or(0);
            }
        }
        fewest[fewest.len() - 1][count]
    }

    /// The steps that [`Screen::presses`] takes to find the fewest, if it does.
    pub fn labour(&self, password: &[u16]) -> Option<u64> {
        match password.iter().filter(|&&symbol| self.grid && symbol != 0).count() {
            dots @ 0..=DOTS => Some((1 << dots) + password.len() as u64 / 4),
            _ => None,
        }
    }
}

/// The one cell in which a symbol is written.
fn find(rows: &[Vec<String>], spelling: &str) -> Result<Cell, String> {
    let cells =
        (0..).zip(rows).flat_map(|(y, row)| (0..).zip(row).map(move |(x, text)| ([y, x], text)));
    match cells.filter(|cell| cell.1 == spelling).collect::<Vec<_>>()[..] {
        [(cell, _)] => Ok(cell),
        [] => Err(format!("the symbol `{spelling}` is not on the screen")),
        _ => Err(format!("the symbol `{spelling}` is on the screen more than once")),
    }
}
