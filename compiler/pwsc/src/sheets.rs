//! Sprite sheets on disk, and the pictures that a scheme takes from one.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use pws_compiler::glyphs::Glyphs;
use pws_pictures::{Colour, Cut, Pictures, Sheet};

use crate::exit::{Result, Stop};
use crate::files;

/// Reads a PNG file.
pub fn open(path: &Path, background: Option<u32>) -> Result<Sheet> {
    let file = File::open(path).map_err(|error| files::failed("read", path, error))?;
    let opaque = |rgb: u32| -> Colour { (rgb << 8 | 0xFF).to_be_bytes() };
    Sheet::read(BufReader::new(file), background.map(opaque))
        .map_err(|error| Stop::no(format_args!("{}: {error}", path.display())))
}

/// The pictures of a scheme's symbols. The default is that there are none.
#[derive(Default)]
pub struct Art {
    /// The sheet's file.
    pub path: PathBuf,
    /// The frames that are in use.
    pub pictures: Pictures,
    /// For each symbol that has a picture, its position among those.
    pub positions: BTreeMap<String, usize>,
}

impl Art {
    /// Cuts the sheet that a scheme names, if it names one.
    pub fn load(glyphs: Option<&Glyphs>) -> Result<Art> {
        let Some(glyphs) = glyphs else { return Ok(Art::default()) };
        let path = Path::new(&glyphs.from).with_file_name("").join(&glyphs.sheet);
        let sheet = open(&path, glyphs.background)?;
        let &Glyphs { gap, grid, margin, spacing, .. } = glyphs;
        let frames =
            sheet.cut(grid.map_or(Cut::Gap(gap), |cell| Cut::Grid { cell, margin, spacing }));
        let needed = glyphs.frames.iter().map(|entry| entry.1 as usize + 1).max().unwrap_or(0);
        // With a frame too many, such as a loose piece, the later symbols would all look wrong.
        if frames.len() < needed || (frames.len() > needed && !glyphs.numbered) {
            return Err(Stop::no(format_args!(
                "{} has {} frames, but the scheme needs {needed}; look at them with `pwsc glyphs \
                 --preview`, then set `gap`, `grid` or `frames` in the scheme's `glyphs`",
                path.display(),
                frames.len(),
            )));
        }
        let (mut images, mut cut) = (Vec::new(), HashMap::new());
        let positions = glyphs.frames.iter().map(|(symbol, number)| {
            let position = *cut.entry(number).or_insert_with(|| {
                images.push(sheet.picture(frames[*number as usize]));
                images.len() - 1
            });
            (symbol.clone(), position)
        });
        let positions = positions.collect();
        Ok(Art { path, pictures: Pictures { images, background: sheet.background() }, positions })
    }
}
