//! The friendly layer: each call makes its own [`Machine`], and gives back values that it owns.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;

use super::{BlockCells, Error, Failure, Machine, Program, Record, Salting};
use crate::SiteKind;
use crate::bytecode::Example;
use crate::schema::{Shared, Struct, Type, Value};
use crate::text::{Symbol, print_hex};

/// What a password holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decoded {
    /// The state.
    pub state: Record,
    /// The salt, with which the state encodes as this password again.
    pub salt: Record,
    /// The message of each warning that applies.
    pub warnings: Vec<String>,
    /// Whether the scheme takes this password, but would print another.
    pub alias: bool,
}

/// A new password.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Encoded {
    /// Its text, or a save block in hexadecimal.
    pub password: String,
    /// Its symbol numbers, or a save block's bytes.
    pub symbols: Vec<u16>,
    /// The salt that was given or chosen.
    pub salt: Record,
    /// The message of each warning that applies.
    pub warnings: Vec<String>,
}

impl Encoded {
    /// The symbol numbers as bytes, if they all fit, as a save block's do.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        self.symbols.iter().map(|&symbol| symbol.try_into().ok()).collect()
    }
}

/// What encoding takes besides the state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// A salt. Its fields that were decoded or set are kept, and the others are chosen.
    pub salt: Option<&'a Record>,
    /// The key, unless it is the default one.
    pub key: Option<&'a Record>,
    /// A seed from which to draw the salt, in the place of the lowest.
    pub seed: Option<u64>,
}

impl Program {
    /// A state with every field at its default.
    pub fn state(&self) -> Record {
        Record::new(&self.schema().state)
    }

    /// A salt with no field given.
    pub fn salt(&self) -> Record {
        Record::new(&self.schema().salt)
    }

    /// A key with every field at its default.
    pub fn key(&self) -> Record {
        Record::new(&self.schema().key)
    }

    /// Decodes a password as people type it, or a save block in hexadecimal.
    pub fn decode(&self, text: &str) -> Result<Decoded, Error> {
        self.decode_by(None, |machine| machine.decode(text))
    }

    /// Like [`Program::decode`], with a key.
    pub fn decode_keyed(&self, text: &str, key: &Record) -> Result<Decoded, Error> {
        self.decode_by(Some(key), |machine| machine.decode(text))
    }

    /// Decodes symbol numbers, or the bytes of a save block.
    pub fn decode_symbols<S: Symbol>(
        &self,
        symbols: &[S],
        key: Option<&Record>,
    ) -> Result<Decoded, Error> {
        self.decode_by(key, |machine| machine.decode_symbols(symbols))
    }

    /// Encodes a state with the lowest salt.
    pub fn encode(&self, state: &Record) -> Result<Encoded, Error> {
        self.encode_with(state, Options::default())
    }

    /// Encodes a state with a salt, a key or a seed.
    pub fn encode_with(&self, state: &Record, options: Options) -> Result<Encoded, Error> {
        let (schema, mut machine) = (self.schema(), self.machine());
        write(Some(state), "state", &schema.state, machine.state())?;
        write(options.salt, "salt", &schema.salt, machine.salt())?;
        write(options.key, "key", &schema.key, machine.key())?;
        let given = options.salt.map_or(&[][..], |salt| &salt.given);
        let symbols =
            machine.encode_symbols(Salting::Partly { given, seed: options.seed })?.to_vec();
        let mut text = Vec::new();
        match self.tables() {
            Some(tables) => tables.print_with(&symbols, |piece| text.extend(piece)),
            None => text.extend(print_hex(&symbols)),
        }
        let password = String::from_utf8(text).map_err(|_| faulty("password"))?;
        let salt = read("salt", &schema.salt, machine.salt())?;
        Ok(Encoded { password, symbols, salt, warnings: warnings(&machine) })
    }

    /// Checks that each `example` line still decodes as it did and encodes back, and gives
    /// their number.
    pub fn check_examples(&self) -> Result<usize, Error> {
        let mut machine = self.machine();
        for example in self.examples() {
            self.check_example(&mut machine, example).map_err(|reason| {
                let message = format!("the example {:?} fails: {reason}", example.password);
                Error::new(SiteKind::Fault, "", message)
            })?;
        }
        Ok(self.examples().len())
    }

    fn check_example(&self, machine: &mut Machine, example: &Example) -> Result<(), String> {
        let [state, salt, key] = self.schema().types();
        example.key.write(&key, &mut machine.key(), 0, 0);
        let decode = |machine: &mut Machine, text: &str| {
            machine.decode(text).map_err(|failure| failure.to_string())?;
            let found = Value::read(&state, &machine.state(), 0, 0);
            if found != example.state || Value::read(&salt, &machine.salt(), 0, 0) != example.salt {
                return Err(format!("{text:?} now decodes as something else"));
            }
            Ok(())
        };
        decode(machine, &example.password)?;
        let again =
            machine.encode(Salting::Given).map_err(|failure| failure.to_string())?.to_string();
        decode(machine, &again)
    }

    fn decode_by<'p>(
        &'p self,
        key: Option<&Record>,
        decode: impl FnOnce(&mut Machine<'p>) -> Result<(), Failure<'p>>,
    ) -> Result<Decoded, Error> {
        let (schema, mut machine) = (self.schema(), self.machine());
        write(key, "key", &schema.key, machine.key())?;
        decode(&mut machine)?;
        Ok(Decoded {
            state: read("state", &schema.state, machine.state())?,
            salt: read("salt", &schema.salt, machine.salt())?,
            warnings: warnings(&machine),
            alias: machine.alias(),
        })
    }
}

fn warnings(machine: &Machine) -> Vec<String> {
    machine.warnings().map(String::from).collect()
}

/// The error for a result that no compiled scheme gives.
fn faulty(what: &str) -> Error {
    Error::new(SiteKind::Fault, "", format!("the program is faulty: it made an impossible {what}"))
}

fn read(name: &str, fields: &Shared<Struct>, cells: BlockCells) -> Result<Record, Error> {
    let ty = Type::Struct(fields.clone());
    let (value, given) = (Value::read(&ty, &cells, 0, 0), vec![true; fields.fields.len()]);
    if value.is_of(&ty) { Ok(Record { ty, value, given }) } else { Err(faulty(name)) }
}

fn write(
    record: Option<&Record>,
    name: &str,
    fields: &Shared<Struct>,
    mut cells: BlockCells,
) -> Result<(), Error> {
    let Some(Record { ty, value, .. }) = record else { return Ok(()) };
    if !matches!(ty, Type::Struct(own) if own == fields) {
        return Err(Error::new(
            SiteKind::Range,
            "",
            format!("this is not a {name} of this scheme"),
        ));
    }
    value.write(ty, &mut cells, 0, 0);
    Ok(())
}
