//! The HTML back end: a page that makes and reads a scheme's passwords, and an index of pages.
//!
//! A page is the JavaScript back end's code, a description of the scheme, and the hand-written
//! files of `page/`, which build the form from that description. It loads nothing.

mod description;

use heck::ToTitleCase;
use html_escape::{encode_double_quoted_attribute, encode_text};
use pws_compiler::Scheme;
use pws_compiler::codec::Goal;

use crate::js;

const SCRIPTS: [&str; 4] = [
    include_str!("page/dom.js"),
    include_str!("page/controls.js"),
    include_str!("page/board.js"),
    include_str!("page/page.js"),
];

/// The pictures of a scheme's symbols.
#[derive(Clone, Debug, Default)]
pub struct Glyphs {
    /// Each symbol that has a picture, with that picture as a `data:` URL.
    pub pictures: Vec<(String, String)>,
    /// The red, green and blue of their background, unless that is clear.
    pub background: Option<[u8; 3]>,
}

/// Why a scheme cannot have a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It has a secret key.
    Secret,
    /// It is a save block.
    Bytes,
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Refusal::Secret => {
                "it has a secret key, and a page works only for those who know the key, who \
                 could then forge any password; use `--lang js` on a server instead"
            }
            Refusal::Bytes => {
                "it is a save block, which has no password to type; use `pwsc edit` or `--lang js`"
            }
        })
    }
}

impl std::error::Error for Refusal {}

/// The page for a scheme. In a site, `index` is the file that it links back to.
pub fn page(scheme: &Scheme, glyphs: &Glyphs, index: Option<&str>) -> Result<String, Refusal> {
    if scheme.has_secret() {
        return Err(Refusal::Secret);
    }
    let text = scheme.text.as_ref().ok_or(Refusal::Bytes)?;
    let Heading { title, aside, about } = Heading::of(scheme);
    let back = index.map(|file| format!("<a href=\"{}\">← All games</a>", link(file)));
    let paragraph = |text: &str| match text.trim() {
        "" => String::new(),
        text => format!("<p>{}</p>", encode_text(text)),
    };
    let mut paragraphs = about
        .split(
            "

",
        )
        .map(paragraph);
    let (about, notes) = (paragraphs.next().unwrap_or_default(), paragraphs.collect::<String>());
    let script = format!(
        "{}{}start({}, codec(parts), parts);",
        js::script(scheme, Goal::Size),
        SCRIPTS.map(js::inline).concat(),
        js::literal(&description::describe(scheme, text, glyphs)),
    );
    let body = format!(
        "<header>{}<h1>{} <small>{}</small></h1>{about}</header>\n{}<footer>{notes}</footer>\n\
         <script type=\"module\">\n{}</script>\n",
        back.unwrap_or_default(),
        encode_text(&title),
        encode_text(aside),
        compact(include_str!("page/body.html")),
        compact(&script),
    );
    Ok(document(&format!("{title} passwords"), &body))
}

/// A page that links to the pages of schemes, each given with the name of its file.
pub fn index(pages: &[(&Scheme, &str)]) -> String {
    let card = |&(scheme, file): &(&Scheme, &str)| {
        let Heading { title, aside, .. } = Heading::of(scheme);
        let example = scheme.examples.first().map_or("", |example| &example.password);
        format!(
            "<li><a class=\"card\" href=\"{}\"><strong>{}</strong><small>{}</small>\
             <samp>{}</samp></a></li>\n",
            link(file),
            encode_text(&title),
            encode_text(aside),
            encode_text(example),
        )
    };
    let body = format!(
        "<header><h1>Passwords</h1><p>Choose a game to make a password, or to see what one holds.\
         </p></header>\n<main><ul class=\"games\">\n{}</ul></main>\n",
        pages.iter().map(card).collect::<String>()
    );
    document("Passwords", &body)
}

fn document(title: &str, body: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; \
         img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n\
         <meta name=\"generator\" content=\"pwsc\">\n<link rel=\"icon\" href=\"data:,\">\n\
         <title>{}</title>\n<style>{}</style>\n{body}</html>\n",
        encode_text(title),
        compact(&js::inline(include_str!("page/style.css"))).replace('\n', "").replace(": ", ":"),
    )
}

/// Text without its indentation. No literal in these sources spans lines.
fn compact(source: &str) -> String {
    source.lines().flat_map(|line| [line.trim_start(), "\n"]).collect()
}

/// A neighbouring file's name as the value of an `href`.
fn link(file: &str) -> String {
    let path = file.replace('%', "%25").replace('#', "%23").replace('?', "%3F");
    format!("./{}", encode_double_quoted_attribute(&path))
}

/// A scheme's doc comment, cut up: `Title (aside): about.`
struct Heading<'a> {
    title: String,
    aside: &'a str,
    about: String,
}

impl Heading<'_> {
    /// The most characters in a title.
    const LONGEST: usize = 80;

    fn of(scheme: &Scheme) -> Heading<'_> {
        let doc = scheme.doc.trim();
        let (line, below) = doc.split_once('\n').unwrap_or((doc, ""));
        let ends = line.ends_with('.') || below.is_empty() || below.starts_with('\n');
        let (title, aside, rest) = match line.split_once(" (") {
            Some((title, rest)) if let Some((aside, rest)) = rest.split_once(')') => {
                (title, aside, rest)
            }
            _ if ends => (line.trim_end_matches('.'), "", ""),
            _ => ("", "", ""),
        };
        if title.is_empty() || title.chars().count() > Self::LONGEST {
            return Heading { title: scheme.name.to_title_case(), aside: "", about: doc.into() };
        }
        let mut rest = rest.trim_start_matches([':', ',', '.', ' ']).chars();
        let first = rest.next().into_iter().flat_map(char::to_uppercase);
        let about = first.chain(rest).chain(['\n']).chain(below.chars()).collect();
        Heading { title: title.to_owned(), aside, about }
    }
}
