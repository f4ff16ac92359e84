//! Queries and answers as the driver reads and writes them.

use pws_runtime::schema::{Struct, Type, Value};
use pws_targets::c::Scalar;

use crate::trial::{Answer, Query, Salt, Trial};

/// The driver's call that asks for the default state.
const INIT: u32 = 6;

/// The driver's input: for each scheme, a request for its default state and then its queries.
pub fn queries(trials: &[Trial]) -> Vec<u8> {
    let mut out = Writer(Vec::new());
    for (number, trial) in (0..).zip(trials) {
        let [state, salt, key] = trial.scheme.types();
        let start = |out: &mut Writer, call, value| {
            out.words([call, number]);
            out.value(&key, value);
        };
        let initial = Value::initial(&key);
        start(&mut out, INIT, &initial);
        for query in &trial.queries {
            match query {
                Query::Encode(data, choice) => {
                    let (call, seed) = match choice {
                        Salt::Given => (1, 0),
                        Salt::Lowest => (2, 0),
                        Salt::Seeded(seed) => (3, *seed),
                    };
                    start(&mut out, call, &data.key);
                    out.value(&state, &data.state);
                    out.value(&salt, &data.salt);
                    out.words([seed]);
                }
                Query::Decode(symbols, key) => {
                    start(&mut out, 4, key);
                    out.words([symbols.len() as u32]);
                    out.words(symbols.iter().map(|&symbol| symbol.into()));
                }
                Query::Read(text, key) => {
                    start(&mut out, 5, key);
                    out.words([text.len() as u32]);
                    out.0.extend(text.bytes());
                }
            }
        }
    }
    out.words([0]);
    out.0
}

/// The answers in the driver's output. It checks each default state itself.
pub fn answers(trials: &[Trial], output: &[u8]) -> Vec<Vec<Answer>> {
    let mut input = Reader(output);
    let answer_all = |trial: &Trial| {
        let [state, salt, _] = trial.scheme.types();
        let initial = (input.word(), input.value(&state));
        assert_eq!(initial, (0, Value::initial(&state)), "the default state of\n{}", trial.source);
        let answer = |query: &Query| match (input.word() as usize, query) {
            (0, Query::Encode(..)) => Answer::Encoded {
                symbols: (0..input.word()).map(|_| input.word() as u16).collect(),
                text: input.text(),
                warnings: input.word(),
            },
            (0, _) => Answer::Decoded {
                state: input.value(&state),
                salt: input.value(&salt),
                warnings: input.word(),
                alias: input.word() == 1,
            },
            (kind, _) => {
                let detail = input.word();
                Answer::failed(crate::trial::KINDS[kind - 1], &input.text(), detail)
            }
        };
        trial.queries.iter().map(answer).collect()
    };
    trials.iter().map(answer_all).collect()
}

struct Writer(Vec<u8>);

impl Writer {
    fn words(&mut self, words: impl IntoIterator<Item = u32>) {
        self.0.extend(words.into_iter().flat_map(u32::to_le_bytes));
    }

    fn number(&mut self, ty: &Type, held: u128) {
        match Scalar::of(ty) {
            Scalar::Plain(_) => self.words([held as u32]),
            Scalar::Signed(_, bias) => self.words([held.wrapping_sub(bias.into()) as u32]),
            Scalar::Words(words) => self.words((0..words).map(|word| (held >> (32 * word)) as u32)),
        }
    }

    fn fields(&mut self, record: &Struct, values: &[Value]) {
        record.fields.iter().zip(values).for_each(|(field, value)| self.value(&field.ty, value));
    }

    /// Writes a value, which need not be in its type's range.
    fn value(&mut self, ty: &Type, value: &Value) {
        match (ty, value) {
            (_, Value::Number(held)) => self.number(ty, *held),
            (Type::Enum(choice), Value::Variant(code, values)) => {
                self.number(ty, (*code).into());
                if let Some(at) = choice.position((*code).into()) {
                    self.fields(&choice.variants[at].payload, values);
                }
            }
            (Type::Struct(record), Value::Items(values)) => self.fields(record, values),
            (Type::Array(element, max) | Type::List { element, max, .. }, Value::Items(values)) => {
                self.words(matches!(ty, Type::List { .. }).then_some(values.len() as u32));
                values.iter().take(*max as usize).for_each(|value| self.value(element, value));
            }
            (Type::Optional(content), Value::Optional(value)) => {
                self.words([value.is_some().into()]);
                value.iter().for_each(|value| self.value(content, value));
            }
            _ => panic!("{value:?} has not the shape of {ty}"),
        }
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn word(&mut self) -> u32 {
        let (word, rest) = self.0.split_first_chunk().expect("the driver answers every query");
        self.0 = rest;
        u32::from_le_bytes(*word)
    }

    fn text(&mut self) -> String {
        let len = self.word() as usize;
        String::from_utf8_lossy(self.0.split_off(..len).expect("the whole text")).into_owned()
    }

    fn fields(&mut self, record: &Struct) -> Vec<Value> {
        record.fields.iter().map(|field| self.value(&field.ty)).collect()
    }

    fn items(&mut self, element: &Type, len: u32) -> Value {
        Value::Items((0..len).map(|_| self.value(element)).collect())
    }

    fn value(&mut self, ty: &Type) -> Value {
        match ty {
            Type::Struct(record) => Value::Items(self.fields(record)),
            Type::Array(element, len) => self.items(element, *len),
            Type::List { element, max, .. } => {
                let len = self.word();
                self.items(element, len.min(*max))
            }
            Type::Optional(content) => {
                Value::Optional((self.word() != 0).then(|| self.value(content).into()))
            }
            Type::Enum(choice) => {
                let code = self.word();
                let payload = choice
                    .position(code.into())
                    .map(|at| self.fields(&choice.variants[at].payload));
                Value::Variant(code, payload.unwrap_or_default())
            }
            _ => Value::Number(match Scalar::of(ty) {
                Scalar::Plain(_) => self.word().into(),
                Scalar::Signed(_, bias) => {
                    (i128::from(self.word() as i32) + i128::from(bias)) as u128
                }
                Scalar::Words(words) => {
                    (0..words).map(|word| u128::from(self.word()) << (32 * word)).sum()
                }
            }),
        }
    }
}
