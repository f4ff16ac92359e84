//! What every back end must do, as assertions on its answers.

use fastrand::Rng;
use pws_compiler::{Data, Scheme};
use pws_runtime::schema::Value;

use crate::trial::{Answer, Query, Salt, reference};
use crate::{random, vectors};

/// A back end, loaded with one scheme.
pub type Codec<'a> = &'a mut dyn FnMut(&Query) -> Answer;

/// The query that decodes a password, or a save block in hexadecimal.
fn reading(scheme: &Scheme, password: &str, key: &Value) -> Query {
    match scheme.text {
        Some(_) => Query::Read(password.to_owned(), key.clone()),
        None => Query::Decode(vectors::bytes(password), key.clone()),
    }
}

/// Runs a scheme's vectors in both directions, and its passwords again as people might type them.
pub fn follows_vectors(name: &str, scheme: &Scheme, codec: Codec) {
    let rng = &mut Rng::with_seed(1);
    for (vector, line) in vectors::read(name, scheme).into_iter().zip(1..) {
        let place = format!("{name}.jsonl:{line}");
        let answer = codec(&reading(scheme, &vector.password, &vector.key));
        let Some(data) = vector.meaning else {
            assert!(matches!(answer, Answer::Failed(..)), "{place} gives {answer:?}");
            continue;
        };
        let Answer::Decoded { state, salt, alias, .. } = &answer else {
            panic!("{place} gives {answer:?}")
        };
        let expected = (&data.state, &data.salt, vector.canonical.is_some());
        assert_eq!((state, salt, *alias), expected, "{place}");
        if scheme.text.is_some() {
            let typed = pws_samples::messy(rng, &vector.password);
            assert_eq!(
                codec(&reading(scheme, &typed, &vector.key)),
                answer,
                "{place} as {typed:?}"
            );
        }
        let printed = vector.canonical.unwrap_or(vector.password);
        match codec(&Query::Encode(data, Salt::Given)) {
            Answer::Encoded { text, .. } if scheme.text.is_some() => {
                assert_eq!(text, printed, "{place}");
            }
            Answer::Encoded { symbols, .. } => {
                assert!(symbols == vectors::bytes(&printed), "{place}")
            }
            answer => panic!("{place} encodes as {answer:?}"),
        }
    }
}

/// Seeded queries, valid and not, whose number keeps the test quick whatever the length.
fn queries(scheme: &Scheme) -> Vec<Query> {
    random::queries(scheme, 1, (600 / scheme.length.1.max(1)).clamp(1, 40))
}

/// Checks that back ends answer as the reference evaluator does, errors included.
pub fn agree(scheme: &Scheme, codecs: &mut [(&str, Codec)]) {
    for query in queries(scheme) {
        let expected = reference(scheme, &query);
        for (label, codec) in &mut *codecs {
            assert_eq!(codec(&query), expected, "{label} on {}: {query:?}", scheme.name);
        }
    }
}

/// Checks that `decode(p) = (state, salt)` exactly when `encode(state, salt) = p`, aliases apart.
pub fn keeps_the_law(scheme: &Scheme, codec: Codec) {
    let mut round_trips = 0;
    for query in queries(scheme) {
        match (&query, codec(&query)) {
            (Query::Encode(data, choice), Answer::Encoded { symbols, .. }) => {
                let answer = codec(&Query::Decode(symbols, data.key.clone()));
                let Answer::Decoded { state, salt, alias: false, .. } = answer else {
                    panic!("{}: the password of {query:?} gives {answer:?}", scheme.name)
                };
                assert_eq!(state, data.state, "{}", scheme.name);
                assert!(salt == data.salt || *choice != Salt::Given, "{}: {query:?}", scheme.name);
                round_trips += 1;
            }
            (Query::Decode(given, key), Answer::Decoded { state, salt, alias, .. }) => {
                let data = Data { state, salt, key: key.clone() };
                let answer = codec(&Query::Encode(data, Salt::Given));
                let Answer::Encoded { symbols, .. } = answer else {
                    panic!("{}: the state of {query:?} gives {answer:?}", scheme.name)
                };
                assert_eq!(symbols != *given, alias, "{}: {query:?}", scheme.name);
            }
            _ => {}
        }
    }
    assert!(round_trips > 0, "no random state of {} encodes", scheme.name);
}
