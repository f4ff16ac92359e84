//! The password reader. The first line is the inside of a `password` block, and the rest is typed.
#![no_main]

use pws_compiler::text::TextForm;
use pws_grammar::ast::ItemKind;
use pws_runtime::text::{Tables, read_hex};

const ROOM: u32 = 64;

fn text_form(settings: &str) -> Option<TextForm> {
    let items = pws_grammar::parse(&format!("password {{ {settings} }}"), 0).ok()?;
    let ItemKind::Settings(_, parsed) = &items.first()?.kind else { return None };
    TextForm::build(parsed, &Default::default(), items[0].span).ok()
}

fn read(tables: Tables, text: &str) -> Result<Vec<u16>, pws_runtime::DecodeError> {
    let mut symbols = vec![0; tables.max as usize];
    let count = tables.read(text, &mut symbols)?;
    symbols.truncate(count);
    Ok(symbols)
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((settings, typed)) = input.split_once('\n') else { return };
    let _ = read_hex(typed, &mut [0; 8]);
    let Some(form) = text_form(settings) else { return };
    let mut tables = form.tables();
    if form.grid.is_none() {
        tables.max = ROOM;
    }
    let outcome = read(tables, typed);
    let slow = Tables { quick: &[], ..tables };
    assert_eq!(outcome, read(slow, typed), "the short cut changes the result");
    let spaced = format!(" {typed}\r\n");
    assert_eq!(outcome, read(tables, &spaced), "white space changes the result");
    match outcome {
        Ok(symbols) => {
            let printed = form.print(&symbols);
            assert_eq!(read(tables, &printed), Ok(symbols), "{printed:?} does not read back");
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
