//! Built-in lettering: GNU Unifont, which draws nearly all of Unicode at 16 pixels high.

use unifont_bitmap::Unifont;

use crate::Frame;

/// The height of every letter.
pub(crate) const HEIGHT: u32 = 16;

/// A shape of one colour, as runs of pixels from its top left corner.
pub(crate) struct Ink {
    pub(crate) width: u32,
    pub(crate) height: u32,
    runs: Vec<Frame>,
}

impl Ink {
    /// The pixels for which `inked` holds.
    pub(crate) fn new(width: u32, height: u32, inked: impl Fn(u32, u32) -> bool) -> Ink {
        let mut runs: Vec<Frame> = Vec::new();
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            match runs.last_mut() {
                _ if !inked(x, y) => {}
                Some(run) if (run.right(), run.y) == (x, y) => run.width += 1,
                _ => runs.push(Frame { x, y, width: 1, height: 1 }),
            }
        }
        Ink { width, height, runs }
    }

    /// The shape, enlarged `zoom` times and centred in an area that holds it.
    pub(crate) fn centred(&self, area: Frame, zoom: u32) -> impl Iterator<Item = Frame> {
        let (left, top) = centre(area, self.width * zoom, self.height * zoom);
        self.runs.iter().map(move |run| Frame {
            x: left + run.x * zoom,
            y: top + run.y * zoom,
            width: run.width * zoom,
            height: zoom,
        })
    }
}

/// The top left corner of something of this size in the middle of an area.
pub(crate) fn centre(area: Frame, width: u32, height: u32) -> (u32, u32) {
    (area.x + area.width.saturating_sub(width) / 2, area.y + area.height.saturating_sub(height) / 2)
}

/// The font, which unpacks its pages as they are needed.
pub(crate) struct Font(Unifont);

impl Font {
    pub(crate) fn new() -> Font {
        Font(Unifont::open())
    }

    /// One line of text.
    pub(crate) fn write(&mut self, text: &str) -> Ink {
        let mut line = Ink { width: 0, height: HEIGHT, runs: Vec::new() };
        // Variation selectors and joiners have no shape, but the font draws a box for each.
        for character in text.chars().filter(|c| !matches!(c, '\u{FE00}'..='\u{FE0F}' | '\u{200D}'))
        {
            let bitmap = self.0.load_bitmap(character.into());
            let (width, bytes) = (if bitmap.is_wide() { 16 } else { 8 }, bitmap.get_bytes());
            let inked = |x, y| bytes[(y * width + x) as usize / 8] << (x % 8) >= 0x80;
            let runs = Ink::new(width, HEIGHT, inked).runs.into_iter();
            line.runs.extend(runs.map(|run| Frame { x: run.x + line.width, ..run }));
            line.width += width;
        }
        line
    }
}
