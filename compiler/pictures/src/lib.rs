//! Cuts sprite sheets into frames, and draws passwords. It opens no files.

mod boxes;
mod lettering;
mod password;
mod preview;
mod scene;
mod sheet;

pub use image::RgbaImage;
pub use password::{Face, Layout, Pictures, draw};
pub use preview::preview;
pub use scene::{Scene, data_url, to_png};
pub use sheet::{Colour, Cut, Frame, Sheet};

/// The most pixels in a picture that is read or drawn: 8192 × 8192.
pub const MOST_PIXELS: u64 = 1 << 26;

/// Why a picture could not be read or drawn.
#[derive(Debug)]
pub enum Error {
    /// The file is no PNG, or a damaged one.
    Unreadable(image::ImageError),
    /// The picture has this width and height, which come to more than [`MOST_PIXELS`].
    TooLarge(u64, u64),
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Error::Unreadable(cause) => write!(f, "not a readable PNG picture ({cause})"),
            Error::TooLarge(width, height) => write!(
                f,
                "a picture of {width} × {height} pixels is too large; the limit is {MOST_PIXELS} \
                 pixels, such as 8192 × 8192"
            ),
        }
    }
}

impl std::error::Error for Error {}

fn check_size(width: u64, height: u64) -> Result<(), Error> {
    match width.checked_mul(height) {
        Some(..=MOST_PIXELS) => Ok(()),
        _ => Err(Error::TooLarge(width, height)),
    }
}
