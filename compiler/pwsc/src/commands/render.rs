//! `pwsc render`

use std::io::Write;
use std::path::PathBuf;

use pws_compiler::text::TextForm;
use pws_pictures::{Face, Layout, draw, to_png};
use pws_runtime::SiteKind;
use pws_runtime::schema::Alphabet;

use crate::assign::KeyArgs;
use crate::exit::{Result, Stop};
use crate::sheets::Art;
use crate::{files, load, terminal};

/// Draw a password as a PNG or SVG picture
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pwsc render mmx 6385-5336-5364 -o password.png
  pwsc render mm2 A1 B5 C3 C4 D2 D5 E1 E2 E4 -o grid.svg
  pwsc render mmx 6385-5336-5364 --line 4 --scale 6 -o large.png")]
pub struct Args {
    /// A .pws file or a bundled scheme
    scheme: PathBuf,
    /// The password; several words are one password
    #[arg(required = true)]
    password: Vec<String>,
    /// Where to write it; the name ends in .png or .svg
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Pixels in the picture for each pixel of art [default: tiles about 64 pixels high]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    scale: Option<u32>,
    /// The most symbols on a line [default: about 12, in whole groups]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    line: Option<u16>,
    /// Draws the password even if the scheme rejects it
    #[arg(long)]
    unchecked: bool,
    #[command(flatten)]
    key: KeyArgs,
}

pub fn run(args: Args, _: &mut dyn Write) -> Result {
    let extension = args.output.extension().unwrap_or_default().to_ascii_lowercase();
    if extension != "png" && extension != "svg" {
        return Err(Stop::usage("the output's name must end in `.png` or `.svg`"));
    }
    let scheme = load::scheme(&args.scheme)?.scheme;
    let text = scheme.text.as_ref();
    let text = text.ok_or_else(|| Stop::usage("a save block has no password to draw"))?;
    let symbols = text.read(&args.password.join(" ")).map_err(Stop::no)?;
    let key = args.key.value(&scheme.types())?;
    if args.unchecked {
    } else if !scheme.key.fields.is_empty() && !args.key.is_given() {
        terminal::note("without `--key`, the password is drawn but not checked");
    } else if let Err(failure) = scheme.decode(&symbols, &key)
        && scheme.site(failure.site).kind != SiteKind::Special
    {
        let reason = scheme.describe(failure);
        return Err(Stop::no(format_args!("{reason}; `--unchecked` draws it anyway")));
    }

    let art = Art::load(scheme.glyphs.as_ref())?;
    files::keep_apart(&art.path, &args.output)?;
    let layout = layout(text, &symbols, &art, args.line.map(usize::from));
    let mut scene = draw(&layout, &art.pictures).map_err(Stop::no)?;
    scene.scale = args.scale.unwrap_or(scene.scale);
    let contents = match extension == "svg" {
        true => scene.to_svg(&text.print(&symbols)).map(String::into_bytes),
        false => scene.to_image().map(|image| to_png(&image)),
    };
    files::write(&args.output, &contents.map_err(Stop::no)?)
}

fn layout(text: &TextForm, symbols: &[u16], art: &Art, line: Option<usize>) -> Layout {
    let face = |at: usize| {
        let spelling = text.alphabet(at).spelling(symbols[at].into()).unwrap_or_default();
        match art.positions.get(spelling) {
            Some(&position) => Face::Picture(position),
            None if text.grid.is_some() && symbols[at] == 0 => Face::Blank,
            None if text.grid.is_some() => Face::Dot,
            None => {
                let name = spelling.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
                Face::Text(name.filter(|name| !name.is_empty()).unwrap_or(spelling).to_owned())
            }
        }
    };
    let positions: Vec<_> = (0..symbols.len()).collect();
    let faces = |positions: &[usize]| positions.iter().map(|&at| face(at)).collect();
    if let Some([rows, columns]) = &text.grid {
        let labels = |names: &Alphabet| names.symbols.iter().map(|name| name.1.clone()).collect();
        return Layout::Grid {
            rows: labels(rows),
            columns: labels(columns),
            cells: faces(&positions),
        };
    }
    let groups = positions.chunk_by(|_, &next| text.before(next).is_empty());
    let first_break = positions.iter().skip(1).find(|&&at| text.before(at).contains('\n'));
    Layout::Groups { groups: groups.map(faces).collect(), line: line.or(first_break.copied()) }
}
