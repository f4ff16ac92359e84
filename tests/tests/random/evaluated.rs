//! The law, the optimiser and the bytecode, none of which needs another compiler.

use pws_compiler::codec::{Codec, Goal, Target};
use pws_compiler::ir::{Program, Role};
use pws_compiler::{Data, Scheme, bytecode};
use pws_runtime::SiteKind;
use pws_runtime::schema::Value;
use pws_tests::interpreted;
use pws_tests::trial::{Answer, Query, Salt, Trial, reference, refuse_symbols};

use crate::strict::{Cells, run_lowered, run_plain};
use crate::{Verdict, compare, run, seeds};

#[test]
fn the_law_holds_and_the_optimiser_and_the_interpreter_agree() {
    run(seeds(40), 1, |trials| {
        law(&trials[0])?;
        optimised(&trials[0])?;
        let program = pws_runtime::Program::load(&bytecode::compile(&trials[0].scheme).to_bytes());
        let program = program.map_err(|error| format!("the bytecode does not load\n{error}"))?;
        let mut machine = program.machine();
        let answers =
            trials[0].queries.iter().map(|query| interpreted::answer(&mut machine, query));
        compare("the bytecode", trials, &[answers.collect()])
    });
}

/// Whatever is encoded decodes to the same, and the reverse, unless it is an alias.
fn law(Trial { scheme, queries, .. }: &Trial) -> Verdict {
    for query in queries {
        let answer = reference(scheme, query);
        let broken = match (query, &answer) {
            (Query::Encode(..), Answer::Failed(kind, _)) => {
                !matches!(kind, SiteKind::Refused | SiteKind::Special)
            }
            (Query::Encode(data, choice), Answer::Encoded { symbols, text, warnings }) => {
                let back = reference(scheme, &Query::Decode(symbols.clone(), data.key.clone()));
                let same = matches!(&back, Answer::Decoded { state, salt, warnings: again, alias: false }
                    if *state == data.state && again == warnings && (*choice != Salt::Given || *salt == data.salt));
                !same
                    || scheme
                        .text
                        .as_ref()
                        .is_some_and(|form| form.read(text).as_ref() != Ok(symbols))
            }
            (Query::Decode(given, key), Answer::Decoded { state, salt, alias, .. }) => {
                let data = Data { state: state.clone(), salt: salt.clone(), key: key.clone() };
                let [state_type, salt_type, _] = scheme.types();
                !state.is_of(&state_type)
                    || !salt.is_of(&salt_type)
                    || scheme.encode(&data).is_ok_and(|again| again.symbols == *given) == *alias
            }
            _ => false,
        };
        if broken {
            return Err(format!("the law is broken\n{query:?}\n  gives {answer:?}"));
        }
    }
    Ok(())
}

/// Each lowered program keeps its contract with the back ends, and does what the plain one does.
fn optimised(Trial { scheme, queries, .. }: &Trial) -> Verdict {
    let mut runs = Vec::new();
    for (number, query) in (0..).zip(queries) {
        match query {
            Query::Encode(data, Salt::Given) => {
                runs.push((0, inputs(scheme, &scheme.encode, data, &[], 0)))
            }
            Query::Encode(data, _) => {
                runs.push((2, inputs(scheme, &scheme.choose, data, &[], number)))
            }
            Query::Decode(symbols, key) if refuse_symbols(scheme, symbols).is_none() => {
                let data = Data { key: key.clone(), ..scheme.initial() };
                runs.push((1, inputs(scheme, &scheme.decode, &data, symbols, 0)));
            }
            _ => {}
        }
    }
    let plain = [&scheme.encode, &scheme.decode, &scheme.choose];
    let expected = runs
        .iter()
        .map(|(which, inputs)| run_plain(plain[*which], inputs).map(|cells| live(scheme, cells)));
    let expected: Vec<_> = expected.collect();
    for (word, goal) in
        [32, 64].into_iter().flat_map(|word| [(word, Goal::Speed), (word, Goal::Size)])
    {
        let codec = Codec::new(scheme, Target { word, goal });
        for ((which, inputs), expected) in runs.iter().zip(&expected) {
            let program = [&codec.encode, &codec.decode, &codec.choose][*which];
            let found = run_lowered(program, word, inputs).map(|cells| live(scheme, cells));
            if found != *expected {
                return Err(format!(
                    "the optimiser differs\nfor {goal:?} and {word} bits, {inputs:?}\n  gives {found:?}\n  and not {expected:?}"
                ));
            }
        }
    }
    Ok(())
}

/// A program's inputs. Those that steer the choice of salt are made from `number`.
fn inputs(scheme: &Scheme, program: &Program, data: &Data, symbols: &[u16], number: u32) -> Cells {
    let machine = scheme.start(program, data, symbols);
    let noise = u128::from(number.wrapping_mul(0x9E37_79B1));
    let cells = program.inputs.iter().map(|port| match port.role {
        Role::Seeded => vec![noise >> 31],
        Role::Given(field) => vec![noise >> (20 + field) & 1],
        Role::Seed => vec![noise],
        Role::Attempt => vec![(noise >> 8) % u128::from(scheme.attempts)],
        _ => machine.read(port.vars[0]),
    });
    program.inputs.iter().map(|port| port.role).zip(cells).collect()
}

/// Outputs without their dead cells.
fn live(scheme: &Scheme, mut cells: Cells) -> (Vec<Value>, Cells) {
    let [state, salt, _] = scheme.types();
    let mut read = |ty, wanted: fn(Role) -> bool| {
        let leaves: Vec<_> =
            cells.extract_if(.., |port| wanted(port.0)).map(|port| port.1).collect();
        (!leaves.is_empty()).then(|| Value::read(ty, &leaves, 0, 0))
    };
    let values = [
        read(&state, |role| matches!(role, Role::State(_))),
        read(&salt, |role| matches!(role, Role::Salt(_))),
    ];
    let length = cells.iter().find(|port| port.0 == Role::Length).map(|port| port.1[0] as usize);
    if let (Some(length), Some(symbols)) =
        (length, cells.iter_mut().find(|port| port.0 == Role::Symbols))
    {
        symbols.1.truncate(length);
    }
    (values.into_iter().flatten().collect(), cells)
}
