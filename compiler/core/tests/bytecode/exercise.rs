//! Uses all of a file that may be nonsense. The fuzz target shares this.

use pws_runtime::bytecode::{Image, LoadError};
use pws_runtime::program::{Limits, Options};
use pws_runtime::schema::Cells;
use pws_runtime::{Program, Salting};

/// Small enough that each file takes only a moment.
const LIMITS: Limits = Limits { cells: 1 << 16, steps: 1 << 20 };

/// Loads a file and calls everything on it. Calls may fail, but must come back.
pub fn exercise(bytes: &[u8]) -> Result<(), LoadError> {
    let image = Image::from_bytes(bytes)?;
    let program = Program::with_limits(image.clone(), LIMITS)?;
    assert!(Image::from_bytes(&image.to_bytes()) == Ok(image), "writing changes what was read");
    let _ = program.check_examples();
    let encoded =
        program.encode_with(&program.state(), Options { seed: Some(7), ..Default::default() });
    let examples = program.examples().iter().take(2).map(|example| example.password.clone());
    for text in examples.chain(encoded.map(|encoded| encoded.password)) {
        match program.decode(&text) {
            Ok(decoded) => assert!(!decoded.state.to_string().is_empty()),
            Err(error) => drop(error.to_string()),
        }
    }
    let mut machine = program.machine();
    let (min, max) = program.length();
    let mut buffer = vec![1; max as usize];
    let _ = machine.decode_bytes(&buffer[..min as usize]);
    let _ = machine.encode_bytes(Salting::Given, &mut buffer);
    let _ = machine.decode_bytes(&buffer);
    (0..4).for_each(|leaf| machine.state().set(leaf, leaf / 2, 1));
    if let Ok(text) = machine.encode(Salting::Lowest).map(String::from) {
        let _ = machine.decode(&text);
    }
    assert!(machine.warnings().count() <= program.warnings().len());
    Ok(())
}
