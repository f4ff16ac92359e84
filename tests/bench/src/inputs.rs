//! Random inputs: so many that branch prediction cannot learn them.

use std::collections::HashSet;

use fastrand::Rng;
use pws_runtime::schema::Value;
use pws_runtime::{Machine, Program, Salting};

use crate::subjects::Subject;

const MOST: usize = 4096;
/// About how many symbols the inputs have in all, where passwords are long.
const SYMBOLS: usize = 1 << 17;

/// A scheme that is ready to be timed.
pub struct Loaded {
    /// Its forms.
    pub subject: &'static Subject,
    /// Its bytecode.
    pub program: Program,
    /// What it is timed on.
    pub inputs: Inputs,
}

/// What one scheme is timed on. A save block's inputs are bytes, and a password's are UTF-8.
pub struct Inputs {
    /// The key of all of them: the scheme's default.
    pub key: Value,
    /// States with salts.
    pub saves: Vec<(Value, Value)>,
    /// Their passwords as printed.
    pub valid: Vec<Vec<u8>>,
    /// The same with a wrong symbol or, where the scheme would not notice, one too few.
    pub invalid: Vec<Vec<u8>>,
    /// The same as people might type them; none for a save block.
    pub messy: Vec<Vec<u8>>,
}

/// Passwords as strings.
pub fn texts(passwords: &[Vec<u8>]) -> Vec<&str> {
    passwords.iter().map(|bytes| str::from_utf8(bytes).expect("a password is text")).collect()
}

impl Loaded {
    /// Loads the bytecode, and has it make the inputs.
    pub fn new(subject: &'static Subject) -> Loaded {
        let program = Program::load(subject.image).expect("the compiler's bytecode loads");
        let inputs = Inputs::new(&program);
        Loaded { subject, program, inputs }
    }

    /// The scheme's name, as it is written in a table.
    pub fn label(&self) -> String {
        format!("`{}`", self.subject.name)
    }
}

impl Inputs {
    fn new(program: &Program) -> Inputs {
        let (rng, machine) = (&mut Rng::with_seed(1), &mut program.machine());
        let [state_type, salt_type, key_type] = program.schema().types();
        let count = (SYMBOLS / program.length().1.max(1) as usize).clamp(8, MOST);
        let (mut saves, mut symbols) = (Vec::new(), Vec::new());
        for _ in 0..100 * count {
            let state = pws_samples::value(rng, &state_type);
            state.write(&state_type, &mut machine.state(), 0, 0);
            if let Ok(encoded) = machine.encode_symbols(Salting::Seeded(rng.u64(..))) {
                symbols.push(encoded.to_vec());
                saves.push((state, Value::read(&salt_type, &machine.salt(), 0, 0)));
            }
            if saves.len() == count {
                break;
            }
        }
        assert!(saves.len() > count / 10, "few random states of {} encode", program.name());

        let print = |symbols: &[u16]| match program.tables() {
            Some(tables) => {
                let mut text = Vec::new();
                tables.print_with(symbols, |piece| text.extend_from_slice(piece));
                text
            }
            None => symbols.iter().map(|&byte| byte as u8).collect(),
        };
        let valid: Vec<_> = symbols.iter().map(|symbols| print(symbols)).collect();
        let seen: HashSet<_> = symbols.iter().flatten().copied().collect();
        let mut seen: Vec<_> = seen.into_iter().collect();
        seen.sort_unstable();
        let invalid = symbols.iter().map(|symbols| print(&damage(rng, machine, symbols, &seen)));
        let invalid = invalid.collect();
        let typed = if program.is_block() { Vec::new() } else { texts(&valid) };
        let messy = typed.iter().map(|password| pws_samples::messy(rng, password).into_bytes());
        Inputs { key: Value::initial(&key_type), saves, messy: messy.collect(), valid, invalid }
    }
}

fn damage(rng: &mut Rng, machine: &mut Machine, symbols: &[u16], alphabet: &[u16]) -> Vec<u16> {
    for _ in 0..50 {
        let mut damaged = symbols.to_vec();
        damaged[rng.usize(..symbols.len())] = alphabet[rng.usize(..alphabet.len())];
        let error = machine.decode_symbols(&damaged).err();
        if error.is_some_and(|error| error.position().is_none()) {
            return damaged;
        }
    }
    symbols[..machine.program().length().0.saturating_sub(1) as usize].to_vec()
}
