//! Questions that every back end can be asked, and the answers of the reference evaluator.

use pws_compiler::ir::Failure;
use pws_compiler::{Data, Outcome, Scheme};
use pws_runtime::schema::Value;
use pws_runtime::{DecodeError, EncodeError, SiteKind};

/// Every kind of error, in declared order.
pub const KINDS: [SiteKind; 7] = {
    use SiteKind::*;
    [Length, Symbol, Check, Range, Refused, Special, Fault]
};

/// How the encoder gets its salt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Salt {
    /// From the data.
    Given,
    /// The default, or else the lowest that works.
    Lowest,
    /// Drawn from this seed.
    Seeded(u32),
}

/// One call of a codec.
#[derive(Clone, Debug)]
pub enum Query {
    /// Encodes the data.
    Encode(Data, Salt),
    /// Decodes any symbols at all, with a key.
    Decode(Vec<u16>, Value),
    /// Decodes any text at all, with a key.
    Read(String, Value),
}

/// What a call gives, in a form that does not depend on the back end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are those of `Outcome`")]
pub enum Answer {
    /// A password. A save block's text is empty.
    Encoded { symbols: Vec<u16>, text: String, warnings: u32 },
    /// What a password holds.
    Decoded { state: Value, salt: Value, warnings: u32, alias: bool },
    /// An error, with the length or position, the special's name, or else the message.
    Failed(SiteKind, String),
}

/// A scheme, and what to ask of it.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The scheme's source, or its file's name, for reports.
    pub source: String,
    /// The scheme.
    pub scheme: Scheme,
    /// The questions.
    pub queries: Vec<Query>,
}

impl Answer {
    /// The answer for an error that a back end reports with this message and detail.
    pub fn failed(kind: SiteKind, message: &str, detail: u32) -> Answer {
        let what = match kind {
            SiteKind::Length | SiteKind::Symbol => detail.to_string(),
            SiteKind::Special => message.split('`').nth(1).unwrap_or(message).to_owned(),
            _ => message.to_owned(),
        };
        Answer::Failed(kind, what)
    }

    /// The answer for an encoder's error.
    pub fn unencoded(error: EncodeError) -> Answer {
        Answer::failed(error.site().kind, &error.to_string(), 0)
    }

    /// The answer for an error of the runtime's.
    pub fn undecoded(error: DecodeError) -> Answer {
        match (error, error.site()) {
            (DecodeError::WrongLength { found, .. }, _) => {
                Answer::failed(SiteKind::Length, "", found)
            }
            (_, Some(site)) => Answer::failed(site.kind, &error.to_string(), 0),
            _ => Answer::failed(SiteKind::Symbol, "", error.position().unwrap_or(0)),
        }
    }
}

/// What the scheme's own programs answer on the reference evaluator.
pub fn reference(scheme: &Scheme, query: &Query) -> Answer {
    let stopped = |failure: Failure| {
        Answer::failed(scheme.site(failure.site).kind, &scheme.describe(failure), failure.detail)
    };
    let encoded = |Outcome { symbols, warnings, .. }| {
        let text = scheme.text.as_ref().map(|text| text.print(&symbols)).unwrap_or_default();
        Answer::Encoded { symbols, text, warnings }
    };
    let choosing =
        |data, seed| scheme.encode_choosing(data, &vec![false; scheme.salt.fields.len()], seed);
    match query {
        Query::Encode(data, Salt::Given) => scheme.encode(data).map_or_else(stopped, encoded),
        Query::Encode(data, Salt::Lowest) => choosing(data, None).map_or_else(stopped, encoded),
        Query::Encode(data, Salt::Seeded(seed)) => {
            choosing(data, Some(*seed)).map_or_else(stopped, encoded)
        }
        Query::Decode(symbols, key) => refuse_symbols(scheme, symbols).unwrap_or_else(|| {
            scheme.decode(symbols, key).map_or_else(
                stopped,
                |Outcome { data, warnings, alias, .. }| Answer::Decoded {
                    state: data.state,
                    salt: data.salt,
                    warnings,
                    alias,
                },
            )
        }),
        Query::Read(text, key) => match scheme.text.as_ref().expect("a text form").read(text) {
            Ok(symbols) => reference(scheme, &Query::Decode(symbols, key.clone())),
            Err(error) => Answer::undecoded(error),
        },
    }
}

/// The error that a host gives before it runs the decoder, if any.
pub fn refuse_symbols(scheme: &Scheme, symbols: &[u16]) -> Option<Answer> {
    let length = symbols.len() as u32;
    if !(scheme.length.0..=scheme.length.1).contains(&length) {
        return Some(Answer::failed(SiteKind::Length, "", length));
    }
    let text = scheme.text.as_ref()?;
    let wrong =
        (0..symbols.len()).find(|&i| text.alphabet(i).spelling(symbols[i].into()).is_none());
    wrong.map(|i| Answer::failed(SiteKind::Symbol, "", i as u32 + 1))
}

impl Trial {
    /// The first of a back end's answers that is not the reference evaluator's, in words.
    pub fn disagreement(&self, answers: &[Answer]) -> Option<String> {
        assert_eq!(answers.len(), self.queries.len(), "answers are missing for\n{}", self.source);
        self.queries.iter().zip(answers).find_map(|(query, answer)| {
            let expected = reference(&self.scheme, query);
            (*answer != expected)
                .then(|| format!("{query:?}\n  gives {answer:?}\n  and not {expected:?}"))
        })
    }
}
