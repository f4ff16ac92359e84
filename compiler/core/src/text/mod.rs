//! How a password is written: the `password` block, compiled.

use pws_runtime::schema::{Alphabet, Shared};

/// The text form of a scheme's passwords.
#[derive(Clone, Debug)]
pub struct TextForm {
    /// Position `i` takes alphabet `i % alphabets.len()`. A grid's cells are symbols 0 and 1.
    pub alphabets: Vec<Shared<Alphabet>>,
}
