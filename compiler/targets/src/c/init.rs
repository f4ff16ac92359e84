//! The function that gives a state its defaults.

use pws_runtime::schema::{Struct, Type, Value};

use super::Unit;
use super::code::{Code, number, put};
use super::ports::{counter, head, signed};
use super::storage::Frame;
use super::support::{Part, declaration};
use super::types::{Scalar, field_names, variant_names};

impl Unit<'_> {
    /// Writes the function.
    pub(super) fn init(&mut self) {
        let (mut frame, mut stores) = (Frame::new(), Code::default());
        let values: Vec<_> = self.scheme.state.fields.iter().map(|field| field.initial()).collect();
        Writer { frame: &mut frame, depth: 0 }.fields(
            &mut stores,
            &self.scheme.state,
            &values,
            "state->",
        );
        let mut body = Code::default();
        frame.iter().for_each(|(name, &(width, len))| body.line(&declaration(name, width, len)));
        body.line("unsigned at;\nfor (at = 0; at < sizeof *state; ++at) ((u8 *)state)[at] = 0;");
        body.append(&stores);
        let head = format!("void {0}_init({0}_state *state)", self.prefix);
        let doc = "Gives each field its default, or else false, empty, absent or its lowest value.";
        self.part(Part::Init, |unit| unit.export(&head, doc, &body));
    }
}

/// Stores values in memory that is all zeros.
struct Writer<'a> {
    frame: &'a mut Frame,
    depth: usize,
}

impl Writer<'_> {
    fn fields(&mut self, code: &mut Code, record: &Struct, values: &[Value], path: &str) {
        for ((field, member), value) in record.fields.iter().zip(field_names(record)).zip(values) {
            self.value(code, &field.ty, value, &format!("{path}{member}"));
        }
    }

    fn value(&mut self, code: &mut Code, ty: &Type, value: &Value, path: &str) {
        let own =
            |code: &mut Code, held: u128| store(code, ty, held, &format!("{path}{}", head(ty)));
        match (ty, value) {
            (_, Value::Number(held)) => own(code, *held),
            (Type::Enum(choice), Value::Variant(number, values)) => {
                own(code, (*number).into());
                if let Some(at) = choice.position((*number).into()) {
                    let path = format!("{path}.as.{}.", variant_names(choice)[at]);
                    self.fields(code, &choice.variants[at].payload, values, &path);
                }
            }
            (Type::Struct(record), Value::Items(values)) => {
                self.fields(code, record, values, &format!("{path}."));
            }
            (Type::Array(element, _), Value::Items(values)) => {
                self.items(code, element, values, path)
            }
            (Type::List { element, .. }, Value::Items(values)) => {
                own(code, values.len() as u128);
                self.items(code, element, values, &format!("{path}.items"));
            }
            (Type::Optional(content), Value::Optional(Some(value))) => {
                own(code, 1);
                self.value(code, content, value, &format!("{path}.value"));
            }
            _ => {}
        }
    }

    fn items(&mut self, code: &mut Code, element: &Type, values: &[Value], path: &str) {
        if values.len() < 2 || values.iter().any(|value| *value != values[0]) {
            for (i, value) in values.iter().enumerate() {
                self.value(code, element, value, &format!("{path}[{i}]"));
            }
            return;
        }
        let (len, mut body) = (values.len() as u32, Code::default());
        let i = counter(&mut Frame::new(), self.depth, len);
        let mut inner = Writer { frame: self.frame, depth: self.depth + 1 };
        inner.value(&mut body, element, &values[0], &format!("{path}[{i}]"));
        if !body.is_empty() {
            counter(self.frame, self.depth, len);
        }
        code.block(&format!("for ({i} = 0; {i} < {}; ++{i})", number(len)), &body);
    }
}

fn store(code: &mut Code, ty: &Type, held: u128, path: &str) {
    match Scalar::of(ty) {
        Scalar::Plain(_) if held != 0 => put!(code, "{path} = {};", number(held)),
        Scalar::Signed(_, bias) if held != u128::from(bias) => {
            put!(code, "{path} = {};", signed(held as i128 - i128::from(bias)));
        }
        Scalar::Words(words) if held != 0 => {
            for word in 0..words {
                put!(code, "{path}[{word}] = {};", number((held >> (32 * word)) as u32));
            }
        }
        _ => {}
    }
}
