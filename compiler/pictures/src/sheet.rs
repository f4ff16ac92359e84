//! Sprite sheets and their frames.

use std::io::{BufRead, Seek};

use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, Limits, RgbaImage};

use crate::boxes::{Merger, reading_order};
use crate::{Error, check_size};

/// Red, green, blue and alpha.
pub type Colour = [u8; 4];

/// What every pixel with an alpha of zero counts as, whatever colour it hides.
pub(crate) const CLEAR: Colour = [0; 4];

/// A sheet with one clear pixel in this many was drawn on a clear background, even if its
/// sprites are so plain and so close that one of their colours is more frequent.
const CLEAR_SHARE: usize = 10;

/// A rectangle of a sheet, in pixels from its top left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Frame {
    /// The first column.
    pub x: u32,
    /// The first row.
    pub y: u32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Frame {
    pub(crate) fn right(self) -> u32 {
        self.x + self.width
    }

    pub(crate) fn bottom(self) -> u32 {
        self.y + self.height
    }

    pub(crate) fn union(self, other: Frame) -> Frame {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Frame { x, y, width: right - x, height: bottom - y }
    }
}

/// How to find a sheet's frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// Around what is drawn. Pieces with at most this many empty pixels between their boxes,
    /// on both axes, are one frame.
    Gap(u32),
    /// Into equal cells. Only the empty cells after the last drawn one are left out, so that
    /// a cell's number depends on nothing but its place.
    Grid {
        /// The width and height of a cell.
        cell: (u32, u32),
        /// The pixels before the first row and column.
        margin: u32,
        /// The pixels between cells.
        spacing: u32,
    },
}

/// A picture that holds many.
#[derive(Clone, Debug)]
pub struct Sheet {
    image: RgbaImage,
    background: Colour,
}

impl Sheet {
    /// Reads a PNG. Its size is checked before any pixel is.
    pub fn read(png: impl BufRead + Seek, background: Option<Colour>) -> Result<Sheet, Error> {
        let decoder = PngDecoder::with_limits(png, Limits::default()).map_err(Error::Unreadable)?;
        let (width, height) = decoder.dimensions();
        check_size(width.into(), height.into())?;
        let image = DynamicImage::from_decoder(decoder).map_err(Error::Unreadable)?;
        Ok(Sheet::new(image.into_rgba8(), background))
    }

    /// A sheet of these pixels. Its background is found unless it is given.
    pub fn new(image: RgbaImage, background: Option<Colour>) -> Sheet {
        let background = background.unwrap_or_else(|| find_background(image.as_chunks().0));
        Sheet { image, background }
    }

    /// The whole picture.
    pub fn image(&self) -> &RgbaImage {
        &self.image
    }

    /// The colour that is no part of a frame. Clear pixels never are.
    pub fn background(&self) -> Colour {
        self.background
    }

    /// The frames, in reading order.
    pub fn cut(&self, cut: Cut) -> Vec<Frame> {
        match cut {
            Cut::Gap(gap) => reading_order(self.pieces(gap), self.image.width()),
            Cut::Grid { cell, margin, spacing } => self.cells(cell, margin, spacing),
        }
    }

    /// A frame's pixels, exactly as they are in the sheet.
    pub fn picture(&self, frame: Frame) -> RgbaImage {
        let pixels = self.rows(frame).flatten().flatten().copied().collect();
        RgbaImage::from_raw(frame.width, frame.height, pixels).expect("the rows fill the frame")
    }

    fn rows(&self, frame: Frame) -> impl Iterator<Item = &[Colour]> {
        let (pixels, width) = (self.image.as_chunks().0, self.image.width() as usize);
        (frame.y..frame.bottom())
            .map(move |y| &pixels[y as usize * width..][frame.x as usize..frame.right() as usize])
    }

    fn is_drawn(&self, pixel: &Colour) -> bool {
        pixel[3] != 0 && *pixel != self.background
    }

    fn pieces(&self, gap: u32) -> Vec<Frame> {
        let (width, height) = self.image.dimensions();
        let gap = gap.min(width.max(height));
        let mut merger = Merger::new(width, gap);
        for (y, row) in (0..).zip(self.rows(Frame { x: 0, y: 0, width, height })) {
            let mut drawn = (0..).zip(row).filter(|(_, pixel)| self.is_drawn(pixel));
            let Some((x, _)) = drawn.next() else { continue };
            let mut run = Frame { x, y, width: 1, height: 1 };
            for (x, _) in drawn {
                if x - run.right() > gap {
                    merger.add(run);
                    run.x = x;
                }
                run.width = x + 1 - run.x;
            }
            merger.add(run);
        }
        merger.finish()
    }

    fn cells(&self, (width, height): (u32, u32), margin: u32, spacing: u32) -> Vec<Frame> {
        let starts = |size: u32, room: u32| {
            let end = if size == 0 { 0 } else { (room + 1).saturating_sub(size) };
            (margin..end).step_by(size.saturating_add(spacing).max(1) as usize)
        };
        let row = |y| starts(width, self.image.width()).map(move |x| Frame { x, y, width, height });
        let mut cells: Vec<_> = starts(height, self.image.height()).flat_map(row).collect();
        let drawn = |cell: &Frame| self.rows(*cell).flatten().any(|pixel| self.is_drawn(pixel));
        cells.truncate(cells.iter().rposition(drawn).map_or(0, |last| last + 1));
        cells
    }
}

/// The most frequent colour; of equally frequent ones, the greatest.
fn find_background(pixels: &[Colour]) -> Colour {
    let clear = pixels.iter().filter(|pixel| pixel[3] == 0).count();
    if clear * CLEAR_SHARE >= pixels.len() {
        return CLEAR;
    }
    // Sorting is quick for a few colours and, unlike a hash map, still quick for noise.
    let number = |&pixel: &Colour| u32::from_be_bytes(if pixel[3] == 0 { CLEAR } else { pixel });
    let mut colours: Vec<_> = pixels.iter().map(number).collect();
    colours.sort_unstable();
    let commonest = colours.chunk_by(u32::eq).max_by_key(|same| same.len());
    commonest.map_or(CLEAR, |same| same[0].to_be_bytes())
}
