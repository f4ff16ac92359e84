//! The corpus: real passwords with their meanings, in `tests/vectors`.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use pws_compiler::{Data, Scheme};
use pws_json::Shape;
use pws_runtime::schema::Value;
use serde_json::value::RawValue;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/vectors");

/// One line of the corpus.
#[derive(Clone, Debug)]
pub struct Vector {
    /// The password, or a save block's bytes in hexadecimal.
    pub password: String,
    /// The key to decode it with.
    pub key: Value,
    /// What it holds, or `None` if it must be rejected.
    pub meaning: Option<Data>,
    /// What encoding prints instead, if the password is an alias.
    pub canonical: Option<String>,
}

/// The name of each scheme that has vectors, in order.
pub fn names() -> Vec<String> {
    let paths = fs::read_dir(FOLDER).expect("the corpus exists").map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| path.extension().is_some_and(|suffix| suffix == "jsonl"));
    let mut names: Vec<_> =
        files.map(|path| path.file_stem().unwrap().to_string_lossy().into_owned()).collect();
    names.sort();
    names
}

/// The vectors of the scheme with this name, of which there is at least one.
pub fn read(name: &str, scheme: &Scheme) -> Vec<Vector> {
    let path = Path::new(FOLDER).join(format!("{name}.jsonl"));
    let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    let [state, salt, key] = scheme.types().map(|ty| Shape::new(&ty));
    let vector = |(line, number): (&str, usize)| {
        let members: HashMap<&str, &RawValue> = serde_json::from_str(line).expect("a JSON object");
        let string =
            |member| members.get(member).map(|json| serde_json::from_str(json.get()).unwrap());
        let value = |member, shape: &Shape| {
            let json = members.get(member).map_or("{}", |json| json.get());
            shape.parse(json).unwrap_or_else(|error| panic!("{name}.jsonl:{number}: {error}"))
        };
        let key = value("key", &key);
        let meaning = (!members.contains_key("error")).then(|| Data {
            state: value("state", &state),
            salt: value("salt", &salt),
            key: key.clone(),
        });
        let password = string("password").expect("each line has a password");
        Vector { password, key, meaning, canonical: string("canonical") }
    };
    let vectors: Vec<_> = text.lines().zip(1..).map(vector).collect();
    assert!(!vectors.is_empty(), "{path:?} is empty");
    vectors
}

/// The bytes that a save block's vector spells, as symbols.
pub fn bytes(hexadecimal: &str) -> Vec<u16> {
    let byte = |at| u16::from_str_radix(&hexadecimal[at..at + 2], 16).expect("hexadecimal");
    (0..hexadecimal.len()).step_by(2).map(byte).collect()
}
