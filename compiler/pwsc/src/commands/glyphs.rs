//! `pwsc glyphs`

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use pws_compiler::glyphs::DEFAULT_GAP;
use pws_pictures::{Cut, Frame, preview, to_png};

use crate::exit::{Result, Stop};
use crate::{files, sheets, terminal};

/// The most frames that are written as files or numbered in a preview. More than that is noise.
const MOST_DRAWN: usize = 1 << 16;

/// Cut a sprite sheet into frames
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc glyphs icons.png --preview numbered.png
  pwsc glyphs icons.png --gap 1 --json
  pwsc glyphs font.png --grid 8x8 -o frames")]
pub struct Args {
    /// A PNG file
    sheet: PathBuf,
    /// Pieces with at most this many empty pixels between them are one frame
    #[arg(long, value_name = "N", default_value_t = DEFAULT_GAP, conflicts_with = "grid")]
    gap: u32,
    /// Cuts equal cells of this size instead, such as 16x16
    #[arg(long, value_name = "WxH", value_parser = cell)]
    grid: Option<(u32, u32)>,
    /// The pixels before the grid's first row and column
    #[arg(long, value_name = "N", default_value_t = 0, requires = "grid")]
    margin: u32,
    /// The pixels between the grid's cells
    #[arg(long, value_name = "N", default_value_t = 0, requires = "grid")]
    spacing: u32,
    /// The background colour [default: the most frequent]
    #[arg(long, value_name = "RRGGBB", value_parser = colour)]
    background: Option<u32>,
    /// Prints the frames as JSON
    #[arg(long)]
    json: bool,
    /// Writes each frame into this folder, as a PNG file named after the sheet and its number
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Names those files instead: one name for each frame
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "output")]
    names: Vec<String>,
    /// Writes the sheet with its frames outlined and numbered
    #[arg(long, value_name = "FILE.png")]
    preview: Option<PathBuf>,
    /// Replaces files that exist
    #[arg(long)]
    force: bool,
}

fn cell(text: &str) -> Result<(u32, u32), &'static str> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    match (width.parse(), height.parse()) {
        (Ok(width @ 1..), Ok(height @ 1..)) => Ok((width, height)),
        _ => Err("expected a width and a height, such as 16x24"),
    }
}

fn colour(text: &str) -> Result<u32, &'static str> {
    let digits = text.trim_start_matches('#');
    let number = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 6);
    number.ok_or("expected six hexadecimal digits, such as ff00ff")
}

pub fn run(args: Args, out: &mut dyn Write) -> Result {
    let sheet = sheets::open(&args.sheet, args.background)?;
    let Args { gap, grid, margin, spacing, .. } = args;
    let frames = sheet.cut(grid.map_or(Cut::Gap(gap), |cell| Cut::Grid { cell, margin, spacing }));
    if frames.is_empty() {
        terminal::warning("the sheet has no frames");
    }
    if frames.len() > MOST_DRAWN && (args.output.is_some() || args.preview.is_some()) {
        return Err(Stop::no(format_args!(
            "{} frames are too many to draw (the limit is {MOST_DRAWN}); try a larger `--gap`",
            frames.len()
        )));
    }

    // Nothing is written until every file is known to be free.
    let paths = args.output.as_ref().map(|folder| paths(&args, folder, frames.len()));
    let paths = paths.transpose()?.unwrap_or_default();
    let mut seen = HashSet::new();
    for path in paths.iter().chain(&args.preview) {
        if !seen.insert(path.to_string_lossy().to_lowercase()) {
            return Err(Stop::usage(format_args!("two files would be {}", path.display())));
        }
        if path.symlink_metadata().is_ok() {
            files::keep_apart(&args.sheet, path)?;
            if !args.force {
                let path = path.display();
                return Err(Stop::usage(format_args!("{path} exists; `--force` replaces it")));
            }
        }
    }
    let write = |path: &Path, png: Vec<u8>| match File::create_new(path) {
        Err(_) if args.force => files::write(path, &png),
        file => file
            .and_then(|mut file| file.write_all(&png))
            .map_err(|error| files::failed("write", path, error)),
    };
    if let Some(folder) = &args.output {
        fs::create_dir_all(folder).map_err(|error| files::failed("create", folder, error))?;
    }
    for (path, &frame) in paths.iter().zip(&frames) {
        write(path, to_png(&sheet.picture(frame)))?;
    }
    if let Some(path) = &args.preview {
        write(path, to_png(&preview(&sheet, &frames)))?;
    }
    if args.json { print_json(&frames, out) } else { print_table(&frames, out) }
}

/// The file for each frame.
fn paths(args: &Args, folder: &Path, count: usize) -> Result<Vec<PathBuf>> {
    let file = |name: &str| folder.join(format!("{name}.png"));
    if args.names.is_empty() {
        let stem = args.sheet.file_stem().unwrap_or_default().to_string_lossy();
        let digits = count.saturating_sub(1).to_string().len();
        return Ok((0..count).map(|number| file(&format!("{stem}-{number:0digits$}"))).collect());
    }
    if args.names.len() != count {
        let names = args.names.len();
        return Err(Stop::usage(format_args!("there are {count} frames, but {names} names")));
    }
    let checked = |name: &String| match name.trim() {
        name if name.is_empty() || name.contains(std::path::is_separator) => {
            Err(Stop::usage(format_args!("{name:?} cannot name a file")))
        }
        name => Ok(file(name)),
    };
    args.names.iter().map(checked).collect()
}

fn print_json(frames: &[Frame], out: &mut dyn Write) -> Result {
    write!(out, "{{\"frames\": [")?;
    for (number, Frame { x, y, width, height }) in frames.iter().enumerate() {
        let comma = if number == 0 { "" } else { ", " };
        write!(out, r#"{comma}{{"x": {x}, "y": {y}, "width": {width}, "height": {height}}}"#)?;
    }
    Ok(writeln!(out, "]}}")?)
}

fn print_table(frames: &[Frame], out: &mut dyn Write) -> Result {
    writeln!(out, "frame      x      y  width height")?;
    for (number, Frame { x, y, width, height }) in frames.iter().enumerate() {
        writeln!(out, "{number:5} {x:6} {y:6} {width:6} {height:6}")?;
    }
    Ok(())
}
