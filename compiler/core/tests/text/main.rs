//! The text form: reading as people type, printing, and the checker's rule on spellings.

mod faults;
mod reading;

use pws_compiler::text::TextForm;
use pws_compiler::{Diagnostic, File, Sources};
use pws_grammar::ast::ItemKind;

/// Compiles the settings of a `password` block; errors come back drawn.
fn try_form(settings: &str, length: (u32, u32)) -> Result<TextForm, String> {
    let text = format!("password {{ {settings} }}");
    let items = pws_grammar::parse(&text, 0).expect("the settings parse");
    let ItemKind::Settings(_, parsed) = &items[0].kind else { panic!("not a password block") };
    let mut sources = Sources::default();
    sources.add(File { name: "test.pws".into(), text });
    let draw = |errors: Vec<Diagnostic>| -> String {
        errors.iter().map(|error| sources.render(error, false)).collect()
    };
    let mut form = TextForm::build(parsed, &Default::default(), items[0].span).map_err(draw)?;
    form.fit(length).map_err(draw)?;
    Ok(form)
}

fn form(settings: &str, length: u32) -> TextForm {
    try_form(settings, (length, length)).unwrap_or_else(|errors| panic!("{errors}"))
}
