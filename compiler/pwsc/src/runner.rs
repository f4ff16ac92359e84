//! A program with its memory, for commands that handle one password.

use std::fmt::Write as _;

use pws_compiler::Data;
use pws_runtime::schema::{Type, Value};
use pws_runtime::{Failure, Machine, Program};

use crate::exit::Stop;
use crate::terminal;

/// Moves values in and out of a machine.
pub struct Runner<'p> {
    /// The machine.
    pub machine: Machine<'p>,
    /// The types of the state, the salt and the key.
    pub types: [Type; 3],
}

impl<'p> Runner<'p> {
    /// A machine whose fields hold their defaults.
    pub fn new(program: &'p Program) -> Self {
        Runner { machine: program.machine(), types: program.schema().types() }
    }

    /// What the machine holds.
    pub fn data(&mut self) -> Data {
        let [state, salt, key] = &self.types;
        Data {
            state: Value::read(state, &self.machine.state(), 0, 0),
            salt: Value::read(salt, &self.machine.salt(), 0, 0),
            key: Value::read(key, &self.machine.key(), 0, 0),
        }
    }

    /// Sets the key.
    pub fn set_key(&mut self, key: &Value) {
        key.write(&self.types[2], &mut self.machine.key(), 0, 0);
    }

    /// Sets the state, the salt and the key.
    pub fn set(&mut self, data: &Data) {
        data.state.write(&self.types[0], &mut self.machine.state(), 0, 0);
        data.salt.write(&self.types[1], &mut self.machine.salt(), 0, 0);
        self.set_key(&data.key);
    }

    /// Tells the user of the warnings from the last run.
    pub fn warn(&self) {
        self.machine.warnings().for_each(terminal::warning);
    }

    /// The end of a command whose password was rejected. A key that was left out may be why.
    pub fn rejected(&self, failure: Failure, keyed: bool) -> Stop {
        let mut message = failure.to_string();
        if let (Failure::Stopped { .. }, Type::Struct(key)) = (failure, &self.types[2])
            && let (Some(field), false) = (key.fields.first(), keyed)
        {
            let _ = write!(message, "; if the password has a key, give `--key {}=...`", field.name);
        }
        Stop::No(message)
    }
}
