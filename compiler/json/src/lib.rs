//! A scheme's values as JSON.
//!
//! A [`Shape`] is a type prepared for the job. It moves data between JSON text and a program's
//! [`Cells`] directly, so that a batch builds no trees.
//!
//! | Type | JSON |
//! | --- | --- |
//! | bool, integer | itself, exactly; an integer may also be read from a string of digits |
//! | enum | its name, or `{"name": {...}}` with a payload |
//! | flags | an array of names, in declared order |
//! | symbol, text | a string |
//! | array, list | an array |
//! | struct | an object; a field that is left out takes its default |
//! | optional | its content, or `null` |

mod plain;
mod read;
mod scalar;
mod shape;
mod write;

use std::fmt;

use pws_runtime::schema::{Cells, Value};

pub use plain::Plain;
pub use read::Reader;
pub use scalar::{check_length, integer, spell, unknown};
pub use shape::Shape;
pub use write::write_string;

/// What is wrong with some JSON, and in which field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The way to the faulty value, such as `items[2].id`; empty for the whole.
    pub path: String,
    /// What is wrong there.
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &*self.path {
            "" => f.write_str(&self.message),
            path => write!(f, "{path}: {}", self.message),
        }
    }
}

impl std::error::Error for Error {}

impl Shape {
    /// Reads one JSON value into the cells of this type.
    pub fn read_into(&self, json: &str, cells: &mut impl Cells) -> Result<(), Error> {
        use serde_core::de::DeserializeSeed;
        let mut reader = Reader::default();
        let mut input = serde_json::Deserializer::from_str(json);
        let result = reader.seed(self, cells).deserialize(&mut input);
        result.and_then(|()| input.end()).map_err(|error| reader.explain(&error))
    }

    /// Reads one JSON value.
    pub fn parse(&self, json: &str) -> Result<Value, Error> {
        let leaves = self.ty.leaves();
        let mut cells: Vec<_> = leaves.iter().map(|leaf| vec![0; leaf.len as usize]).collect();
        self.read_into(json, &mut cells)?;
        Ok(Value::read(&self.ty, &cells, 0, 0))
    }

    /// A value of this type as JSON.
    pub fn print(&self, value: &Value) -> String {
        let mut json = Vec::new();
        self.write(&value.to_cells(&self.ty), &mut json);
        String::from_utf8(json).expect("JSON is written from whole strings")
    }
}
