//! A drawing of rectangles and pictures, which PNG and SVG show alike.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Pixel, Rgba, RgbaImage};

use crate::{Colour, Error, Frame, check_size};

/// A drawing on a grid of square units, each of which becomes `scale` pixels wide.
#[derive(Clone, Debug)]
pub struct Scene<'a> {
    size: (u32, u32),
    /// The pixels to a unit.
    pub scale: u32,
    pictures: &'a [RgbaImage],
    shapes: Vec<Shape>,
}

#[derive(Clone, Debug)]
enum Shape {
    /// Rectangles of one opaque colour.
    Fill(Colour, Vec<Frame>),
    /// One of the scene's pictures, with its top left corner.
    Picture(usize, (u32, u32)),
}

impl<'a> Scene<'a> {
    pub(crate) fn new(size: (u32, u32), scale: u32, pictures: &'a [RgbaImage]) -> Self {
        Scene { size, scale, pictures, shapes: Vec::new() }
    }

    pub(crate) fn fill(&mut self, colour: Colour, areas: impl IntoIterator<Item = Frame>) {
        self.shapes.push(Shape::Fill(colour, areas.into_iter().collect()));
    }

    pub(crate) fn place(&mut self, picture: usize, corner: (u32, u32)) {
        self.shapes.push(Shape::Picture(picture, corner));
    }

    fn pixels(&self) -> Result<(u32, u32), Error> {
        let [width, height] = [self.size.0, self.size.1].map(|n| n as u64 * self.scale as u64);
        check_size(width, height).map(|()| (width as u32, height as u32))
    }

    /// The drawing as pixels.
    pub fn to_image(&self) -> Result<RgbaImage, Error> {
        let (width, height) = self.pixels()?;
        let mut units = RgbaImage::new(self.size.0, self.size.1);
        for shape in &self.shapes {
            match shape {
                Shape::Fill(colour, areas) => {
                    areas.iter().for_each(|&area| paint(&mut units, area, *colour));
                }
                Shape::Picture(picture, (left, top)) => {
                    for (x, y, pixel) in self.pictures[*picture].enumerate_pixels() {
                        units[(left + x, top + y)].blend(pixel);
                    }
                }
            }
        }
        Ok(RgbaImage::from_fn(width, height, |x, y| units[(x / self.scale, y / self.scale)]))
    }

    /// The drawing as an SVG document that needs no font and no other file.
    pub fn to_svg(&self, title: &str) -> Result<String, Error> {
        let ((width, height), (across, down)) = (self.pixels()?, self.size);
        // XML has no way to write these, escaped or not.
        let title = title.replace(|c: char| c.is_control() || c > '\u{FFFD}' && c < '𐀀', " ");
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {across} {down}\" shape-rendering=\"crispEdges\" role=\"img\">\n\
             <title>{}</title>\n",
            html_escape::encode_text(&title)
        );
        let mut defined = vec![false; self.pictures.len()];
        for shape in &self.shapes {
            self.write_shape(&mut svg, shape, &mut defined).expect("writing to a string succeeds");
        }
        Ok(svg + "</svg>\n")
    }

    fn write_shape(&self, svg: &mut String, shape: &Shape, seen: &mut [bool]) -> std::fmt::Result {
        match *shape {
            Shape::Fill([red, green, blue, _], ref areas) => {
                write!(svg, "<path fill=\"#{red:02x}{green:02x}{blue:02x}\" d=\"")?;
                for Frame { x, y, width, height } in areas {
                    write!(svg, "M{x} {y}h{width}v{height}h-{width}z")?;
                }
                writeln!(svg, "\"/>")
            }
            Shape::Picture(number, (x, y)) => {
                if !std::mem::replace(&mut seen[number], true) {
                    let picture = &self.pictures[number];
                    let ((width, height), url) = (picture.dimensions(), data_url(picture));
                    writeln!(
                        svg,
                        "<defs><image id=\"glyph{number}\" width=\"{width}\" height=\"{height}\" \
                         image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\" \
                         href=\"{url}\"/></defs>"
                    )?;
                }
                writeln!(svg, "<use href=\"#glyph{number}\" x=\"{x}\" y=\"{y}\"/>")
            }
        }
    }
}

/// Sets the pixels of an area, as far as it lies in the image.
pub(crate) fn paint(image: &mut RgbaImage, area: Frame, colour: Colour) {
    for y in area.y..area.bottom().min(image.height()) {
        for x in area.x..area.right().min(image.width()) {
            image[(x, y)] = Rgba(colour);
        }
    }
}

/// The bytes of a PNG file. The image must not be empty.
pub fn to_png(image: &RgbaImage) -> Vec<u8> {
    let mut png = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Level(2), FilterType::Up);
    image.write_with_encoder(encoder).expect("an image in memory can be encoded");
    png
}

/// A URL that holds the image itself.
pub fn data_url(image: &RgbaImage) -> String {
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(to_png(image)))
}
