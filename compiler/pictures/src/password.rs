//! Lays a password out as tiles.

use image::RgbaImage;

use crate::lettering::{Font, HEIGHT, Ink, centre};
use crate::sheet::CLEAR;
use crate::{Colour, Error, Frame, Scene, check_size};

const GROUND: Colour = [22, 25, 43, 255];
const TILE: Colour = [46, 52, 84, 255];
const LETTER: Colour = [245, 246, 252, 255];
const LABEL: Colour = [160, 169, 208, 255];
const DOT: Colour = [255, 92, 105, 255];

/// Unless it is given, the scale makes a tile about this many pixels high.
const TILE_PIXELS: u32 = 64;
/// Unless it is given, a line holds about this many symbols at most.
const LINE: usize = 12;

/// What a tile shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Face {
    /// This text, in the built-in lettering.
    Text(String),
    /// The picture at this position in [`Pictures::images`].
    Picture(usize),
    /// A marked cell of a grid.
    Dot,
    /// Nothing.
    Blank,
}

/// Where the tiles go.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Groups in lines, with a space between groups.
    Groups {
        /// The symbols of each group.
        groups: Vec<Vec<Face>>,
        /// The most symbols on a line, or `None` for a pleasant number. A group that fits on a
        /// line is never split.
        line: Option<usize>,
    },
    /// A table with its labels.
    Grid {
        /// The label of each row.
        rows: Vec<String>,
        /// The label of each column.
        columns: Vec<String>,
        /// The cells, row by row.
        cells: Vec<Face>,
    },
}

/// The pictures of a scheme's symbols.
#[derive(Clone, Debug, Default)]
pub struct Pictures {
    /// The frames that are in use.
    pub images: Vec<RgbaImage>,
    /// The background of their sheet. If it is opaque, their tiles take that colour.
    pub background: Colour,
}

/// Draws a password.
pub fn draw<'a>(layout: &Layout, pictures: &'a Pictures) -> Result<Scene<'a>, Error> {
    match layout {
        Layout::Groups { groups, line } => {
            Painter::new(groups.iter().flatten(), pictures).groups(groups, *line)
        }
        Layout::Grid { rows, columns, cells } => {
            Painter::new(cells.iter(), pictures).grid(rows, columns, cells)
        }
    }
}

struct Painter<'a> {
    pictures: &'a Pictures,
    font: Font,
    /// The units to a pixel of lettering, so that it keeps up with large pictures.
    zoom: u32,
    /// The width and height of a tile.
    tile: (u32, u32),
}

impl<'a> Painter<'a> {
    fn new<'f>(faces: impl Iterator<Item = &'f Face>, pictures: &'a Pictures) -> Self {
        let mut font = Font::new();
        let most = |side: fn(&RgbaImage) -> u32| pictures.images.iter().map(side).max();
        let height = most(RgbaImage::height).unwrap_or(0).max(HEIGHT);
        let zoom = height / HEIGHT;
        let widths = faces.map(|face| match face {
            Face::Text(text) => font.write(text).width.max(10).saturating_mul(zoom),
            _ => HEIGHT * zoom,
        });
        let width = widths.chain(most(RgbaImage::width)).max().unwrap_or(0);
        Painter { pictures, font, zoom, tile: (width.saturating_add(6 * zoom), height + 6 * zoom) }
    }

    /// The distance from one tile to the next, across and down.
    fn pitch(&self) -> (u64, u64) {
        let space = u64::from(2 * self.zoom);
        (u64::from(self.tile.0) + space, u64::from(self.tile.1) + space)
    }

    /// The border around everything, and the space between groups.
    fn margin(&self) -> u64 {
        u64::from(8 * self.zoom)
    }

    /// An empty scene whose last tile's pitch ends at this point.
    fn scene(&self, right: u64, bottom: u64) -> Result<Scene<'a>, Error> {
        let [width, height] = [right, bottom].map(|end| end + u64::from(6 * self.zoom));
        check_size(width, height)?;
        let (width, height) = (width as u32, height as u32);
        let scale = TILE_PIXELS.div_ceil(self.tile.1);
        let mut scene = Scene::new((width, height), scale, &self.pictures.images);
        scene.fill(GROUND, [Frame { x: 0, y: 0, width, height }]);
        Ok(scene)
    }

    fn area(&self, x: u64, y: u64) -> Frame {
        Frame { x: x as u32, y: y as u32, width: self.tile.0, height: self.tile.1 }
    }

    fn groups(mut self, groups: &[Vec<Face>], line: Option<usize>) -> Result<Scene<'a>, Error> {
        let line = line.unwrap_or_else(|| pleasant_line(groups)).max(1);
        let (pitch, margin) = (self.pitch(), self.margin());
        let (mut x, mut y, mut held, mut right) = (margin, margin, 0, margin);
        let mut tiles = Vec::new();
        for piece in groups.iter().flat_map(|group| group.chunks(line)) {
            if held + piece.len() > line {
                (x, y, held) = (margin, y + pitch.1 + margin / 2, 0);
            }
            tiles.extend((0..).zip(piece).map(|(i, face)| (x + i * pitch.0, y, face)));
            let end = x + piece.len() as u64 * pitch.0;
            (x, held, right) = (end + margin, held + piece.len(), right.max(end));
        }
        let mut scene = self.scene(right, y + pitch.1)?;
        for (x, y, face) in tiles {
            self.tile(&mut scene, self.area(x, y), face);
        }
        Ok(scene)
    }

    fn grid(
        mut self,
        rows: &[String],
        columns: &[String],
        cells: &[Face],
    ) -> Result<Scene<'a>, Error> {
        let mut write = |labels: &[String]| -> (Vec<Ink>, u32) {
            let inks: Vec<_> = labels.iter().map(|label| self.font.write(label)).collect();
            let widest = inks.iter().map(|ink| ink.width).max().unwrap_or(0);
            (inks, widest.saturating_mul(self.zoom))
        };
        let ((rows, row_width), (columns, column_width)) = (write(rows), write(columns));
        self.tile.0 = self.tile.0.max(column_width);
        let (pitch, margin) = (self.pitch(), self.margin());
        let (left, top) = (margin * 3 / 2 + u64::from(row_width), margin / 2 + pitch.1);
        let (across, down) = (columns.len() as u64, rows.len() as u64);
        let mut scene = self.scene(left + across * pitch.0, top + down * pitch.1)?;
        for (i, ink) in (0..).zip(&columns) {
            scene.fill(LABEL, ink.centred(self.area(left + i * pitch.0, margin / 2), self.zoom));
        }
        for (i, ink) in (0..).zip(&rows) {
            let area = Frame { width: row_width, ..self.area(margin, top + i * pitch.1) };
            scene.fill(LABEL, ink.centred(area, self.zoom));
        }
        for (i, face) in (0..across * down).zip(cells) {
            let area = self.area(left + i % across * pitch.0, top + i / across * pitch.1);
            self.tile(&mut scene, area, face);
        }
        Ok(scene)
    }

    fn tile(&mut self, scene: &mut Scene, area: Frame, face: &Face) {
        let zoom = self.zoom;
        let ground =
            if matches!(face, Face::Picture(_)) { self.pictures.background } else { CLEAR };
        // Two crossed rectangles leave the corners out.
        let wide = Frame { y: area.y + zoom, height: area.height - 2 * zoom, ..area };
        let tall = Frame { x: area.x + zoom, width: area.width - 2 * zoom, ..area };
        scene.fill(if ground[3] == u8::MAX { ground } else { TILE }, [wide, tall]);
        match face {
            Face::Text(text) => scene.fill(LETTER, self.font.write(text).centred(area, zoom)),
            Face::Picture(number) => {
                let (width, height) = self.pictures.images[*number].dimensions();
                scene.place(*number, centre(area, width, height));
            }
            Face::Dot => {
                let squared = |n: u32| (2 * n).abs_diff(13).pow(2);
                let dot = Ink::new(14, 14, |x, y| squared(x) + squared(y) < 180);
                scene.fill(DOT, dot.centred(area, zoom));
            }
            Face::Blank => {}
        }
    }
}

/// A line length that shares the groups evenly among as few lines as [`LINE`] allows.
fn pleasant_line(groups: &[Vec<Face>]) -> usize {
    let total: usize = groups.iter().map(Vec::len).sum();
    let even = total.div_ceil(total.div_ceil(LINE).max(1));
    let mut ends = groups.iter().scan(0, |end, group| {
        *end += group.len();
        Some(*end)
    });
    ends.find(|&end| end >= even).filter(|&end| end <= LINE * 3 / 2).unwrap_or(even)
}
