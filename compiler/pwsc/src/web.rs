//! The files of `pwsc gen --lang js` and `--lang html`.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::Path;

use pws_compiler::Scheme;
use pws_compiler::codec::Goal;
use pws_pictures::data_url;
use pws_targets::{html, js};

use crate::exit::{Result, Stop};
use crate::files;
use crate::load::Checked;
use crate::sheets::Art;

/// Writes a module with its declarations beside it, or prints the module.
pub fn write_module(
    scheme: &Scheme,
    goal: Goal,
    output: Option<&Path>,
    out: &mut dyn Write,
) -> Result {
    let module = js::generate(scheme, goal);
    let declarations = output.and_then(|path| match path.extension()?.to_str()? {
        "js" => Some(path.with_extension("d.ts")),
        "mjs" => Some(path.with_extension("d.mts")),
        _ => None,
    });
    files::write_or_print(output, module.code.as_bytes(), out)?;
    declarations.map_or(Ok(()), |path| files::write(&path, module.declarations.as_bytes()))
}

/// Writes or prints the page of one scheme, or writes a site for several.
pub fn write_pages(schemes: &[Checked], output: Option<&Path>, out: &mut dyn Write) -> Result {
    if let [only] = schemes {
        return files::write_or_print(output, page(&only.scheme, None)?.as_bytes(), out);
    }
    let output = output.filter(|path| *path != "-");
    let output =
        output.ok_or_else(|| Stop::usage("several schemes make a site; give `-o FOLDER`"))?;
    let named = output.file_name().and_then(|name| name.to_str());
    let (folder, index) = match named.filter(|name| name.ends_with(".html")) {
        Some(name) => (output.parent().unwrap_or(Path::new("")), name),
        None => (output, "index.html"),
    };
    let file = |checked: &Checked| format!("{}.html", checked.scheme.name.replace('_', "-"));
    let names: Vec<_> = schemes.iter().map(file).collect();
    let mut taken = HashSet::from([index.to_lowercase()]);
    if let Some(name) = names.iter().find(|name| !taken.insert(name.to_lowercase())) {
        return Err(Stop::usage(format_args!("two pages would be {name}; rename a scheme")));
    }
    let listed: Vec<_> = schemes.iter().zip(&names).map(|(c, name)| (&c.scheme, &**name)).collect();
    let pages = listed.iter().map(|&(scheme, name)| Ok((name, page(scheme, Some(index))?)));
    let pages = pages.chain([Ok((index, html::index(&listed)))]).collect::<Result<Vec<_>>>()?;
    fs::create_dir_all(folder).map_err(|error| files::failed("create", folder, error))?;
    pages.iter().try_for_each(|(name, page)| files::write(&folder.join(name), page.as_bytes()))
}

fn page(scheme: &Scheme, index: Option<&str>) -> Result<String> {
    let Art { pictures, positions, .. } = Art::load(scheme.glyphs.as_ref())?;
    let url = |(symbol, position): (String, usize)| (symbol, data_url(&pictures.images[position]));
    let [red, green, blue, alpha] = pictures.background;
    let glyphs = html::Glyphs {
        pictures: positions.into_iter().map(url).collect(),
        background: (alpha == u8::MAX).then_some([red, green, blue]),
    };
    html::page(scheme, &glyphs, index)
        .map_err(|why| Stop::no(format_args!("`{}` cannot have a page: {why}", scheme.name)))
}
