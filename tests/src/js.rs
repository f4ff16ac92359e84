//! Runs generated JavaScript under Node, and asks it questions.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use pws_compiler::codec::Goal;
use pws_json::Shape;
use serde_json::value::RawValue;
use serde_json::{from_str, json};

use crate::c::output;
use crate::trial::{Answer, KINDS, Query, Salt, Trial};

const DRIVER: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../compiler/targets/tests/web/driver.js");

/// Writes each scheme's module into `directory`, and runs its queries.
pub fn answers(directory: &Path, goal: Goal, trials: &[Trial]) -> Result<Vec<Vec<Answer>>, String> {
    fs::create_dir_all(directory).unwrap();
    let mut node = Command::new("node");
    node.arg(DRIVER);
    let shapes = |trial: &Trial| trial.scheme.types().each_ref().map(Shape::new);
    for (number, trial) in trials.iter().enumerate() {
        let (stem, shapes) = (directory.join(number.to_string()), shapes(trial));
        let code = pws_targets::js::generate(&trial.scheme, goal).code;
        let queries: String =
            trial.queries.iter().map(|query| ask(query, &shapes) + "\n").collect();
        fs::write(stem.with_extension("mjs"), code).unwrap();
        fs::write(stem.with_extension("jsonl"), queries).unwrap();
        node.arg(stem);
    }
    let replies = String::from_utf8(output(&mut node)?).expect("Node prints UTF-8");
    let mut lines = replies.lines();
    let answers = |trial: &Trial| {
        let shapes = shapes(trial);
        lines.by_ref().take(trial.queries.len()).map(|line| hear(line, trial, &shapes)).collect()
    };
    trials.iter().map(answers).collect()
}

fn ask(query: &Query, [state, salt, key]: &[Shape; 3]) -> String {
    let (members, given) = match query {
        Query::Encode(data, choice) => {
            let choice = match choice {
                Salt::Given => format!(r#""salt":{}"#, salt.print(&data.salt)),
                Salt::Lowest => r#""salt":{}"#.to_owned(),
                Salt::Seeded(seed) => format!(r#""seed":{seed}"#),
            };
            (format!(r#""state":{},{choice}"#, state.print(&data.state)), &data.key)
        }
        Query::Decode(symbols, key) => (format!(r#""symbols":{symbols:?}"#), key),
        Query::Read(text, key) => (format!(r#""password":{}"#, json!(text)), key),
    };
    format!(r#"{{{members},"key":{}}}"#, key.print(given))
}

fn hear(line: &str, trial: &Trial, [state, salt, _]: &[Shape; 3]) -> Result<Answer, String> {
    let members: HashMap<&str, &RawValue> = from_str(line).expect("the driver prints objects");
    let json = |name| members.get(name).map(|json| json.get());
    let string = |name| json(name).map_or(String::new(), |json| from_str(json).unwrap());
    let warned: Vec<String> = from_str(json("warnings").unwrap_or("[]")).unwrap();
    let messages = (0..).zip(&trial.scheme.warnings);
    let warnings = messages.map(|(bit, message)| u32::from(warned.contains(message)) << bit).sum();
    if let Some(detail) = json("detail") {
        let kind = KINDS.iter().find(|kind| format!("{kind:?}").to_lowercase() == string("kind"));
        let kind = kind.ok_or_else(|| format!("{line}\nfrom\n{}", trial.source))?;
        return Ok(Answer::failed(*kind, &string("message"), from_str(detail).unwrap()));
    }
    if let Some(symbols) = json("symbols") {
        let text = if trial.scheme.text.is_some() { string("password") } else { String::new() };
        return Ok(Answer::Encoded { symbols: from_str(symbols).unwrap(), text, warnings });
    }
    let value = |name, shape: &Shape| {
        shape.parse(json(name).unwrap_or_default()).map_err(|error| format!("{error} in {line}"))
    };
    let alias = members.contains_key("canonical");
    Ok(Answer::Decoded {
        state: value("state", state)?,
        salt: value("salt", salt)?,
        warnings,
        alias,
    })
}
