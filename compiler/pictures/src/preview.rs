//! A sheet with its frames outlined and numbered.

use image::{Pixel, Rgba, RgbaImage};

use crate::lettering::Font;
use crate::scene::paint;
use crate::{Colour, Frame, Sheet};

const OUTLINE: Colour = [214, 31, 105, 255];
const NUMBER: Colour = [255; 4];
const CHEQUERS: [Colour; 2] = [[176, 180, 190, 255], [160, 164, 176, 255]];

/// A small sheet is enlarged until its frames are this high, so that numbers hide little of them.
const FRAME_HEIGHT: u32 = 72;
/// It is not enlarged past this width or height.
const LONGEST_SIDE: u32 = 2048;

/// Draws the sheet over a chequered ground, with each frame's outline and its number, from zero.
pub fn preview(sheet: &Sheet, frames: &[Frame]) -> RgbaImage {
    let image = sheet.image();
    let typical = frames.get(frames.len() / 2).map_or(FRAME_HEIGHT, |frame| frame.height);
    let room = LONGEST_SIDE / image.width().max(image.height());
    let zoom = FRAME_HEIGHT.div_ceil(typical).min(room).max(1);
    let mut out = RgbaImage::from_fn(image.width() * zoom, image.height() * zoom, |x, y| {
        let mut pixel = Rgba(CHEQUERS[(x / 8 + y / 8) as usize % 2]);
        pixel.blend(&image[(x / zoom, y / zoom)]);
        pixel
    });
    let mut font = Font::new();
    for (number, frame) in frames.iter().enumerate() {
        let [x, y, width, height] = [frame.x, frame.y, frame.width, frame.height].map(|n| n * zoom);
        let (across, down) = (Frame { x, y, width, height: 1 }, Frame { x, y, width: 1, height });
        let far = [Frame { y: y + height - 1, ..across }, Frame { x: x + width - 1, ..down }];
        for side in [across, down].into_iter().chain(far) {
            paint(&mut out, side, OUTLINE);
        }
        let ink = font.write(&number.to_string());
        let label = Frame { x, y, width: ink.width + 2, height: ink.height };
        paint(&mut out, label, OUTLINE);
        ink.centred(label, 1).for_each(|run| paint(&mut out, run, NUMBER));
    }
    out
}
