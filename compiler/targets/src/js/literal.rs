//! A scheme's text and values as JavaScript that can only ever be data.

use std::collections::BTreeMap;

use pws_json::Shape;
use pws_runtime::schema::{Int, Type, Value};
use serde_json::value::RawValue;
use serde_json::{Value as Json, from_str, json};

/// JSON as an expression that is also safe inside a `<script>` element.
pub(crate) fn literal(json: &Json) -> String {
    match json {
        Json::Array(items) => {
            format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(","))
        }
        Json::Object(members) => {
            let member = |(name, value): (&String, _)| format!("{}:{}", key(name), literal(value));
            format!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(","))
        }
        _ => json.to_string().replace('<', "\\u003c"),
    }
}

/// A string.
pub(super) fn string(text: &str) -> String {
    literal(&json!(text))
}

/// A name before the colon of an object literal, where a plain `__proto__` would set the prototype.
pub(super) fn key(name: &str) -> String {
    if name == "__proto__" { format!("[{}]", string(name)) } else { string(name) }
}

/// A documentation comment on lines of its own, or nothing for no text.
pub(super) fn comment(text: &str, indent: &str) -> String {
    let text = text.replace("*/", "*\\/").replace('<', "&lt;").replace('@', "&#64;");
    let text = text.replace(|c: char| c.is_control() && c != '\n', " ");
    let lines = text.lines().map(|line| format!("{indent} * {line}").trim_end().to_owned() + "\n");
    match text.lines().count() {
        0 => String::new(),
        1 => format!("{indent}/** {} */\n", text.trim()),
        _ => format!("{indent}/**\n{}{indent} */\n", lines.collect::<String>()),
    }
}

/// Whether an integer type needs a `bigint`, because a `number` would lose digits.
pub(super) fn is_big(int: Int) -> bool {
    int.max >= 1 << 53 || int.bias >= 1 << 53
}

/// A value in the batch form. An integer that a `number` might not hold is a string of digits.
pub(crate) fn to_json(value: &Value, ty: &Type) -> Json {
    fn exact(raw: &RawValue) -> serde_json::Result<Json> {
        let text = raw.get();
        Ok(match text.as_bytes()[0] {
            b'[' => from_str::<Vec<&RawValue>>(text)?
                .into_iter()
                .map(exact)
                .collect::<Result<_, _>>()?,
            b'{' => {
                let members = from_str::<BTreeMap<String, &RawValue>>(text)?.into_iter();
                members.map(|(name, raw)| Ok((name, exact(raw)?))).collect::<Result<_, _>>()?
            }
            b'-' | b'0'..=b'9' if text.len() > 15 => json!(text),
            _ => from_str(text)?,
        })
    }
    from_str(&Shape::new(ty).print(value)).and_then(exact).expect("a shape prints JSON")
}
