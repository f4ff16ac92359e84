//! The interpreter's answers.

use pws_runtime::schema::Value;
use pws_runtime::{Failure, Machine, Salting};

use crate::trial::{Answer, Query, Salt};

/// What a machine answers. It may have been used before, as a game's would have been.
pub fn answer(machine: &mut Machine, query: &Query) -> Answer {
    attempt(machine, query).unwrap_or_else(|failure| match failure {
        Failure::Text(error) => Answer::undecoded(error),
        Failure::Stopped { site, detail } => {
            Answer::failed(site.kind, &failure.to_string(), detail)
        }
    })
}

fn attempt<'p>(machine: &mut Machine<'p>, query: &Query) -> Result<Answer, Failure<'p>> {
    let program = machine.program();
    let [state, salt, key] = program.schema().types();
    let warnings = |machine: &Machine| {
        // Two warnings may have the same words, so they are told apart by address.
        let position =
            |message: &str| program.warnings().iter().position(|w| std::ptr::eq(&**w, message));
        machine.warnings().filter_map(position).map(|bit| 1 << bit).sum()
    };
    let (Query::Decode(_, given)
    | Query::Read(_, given)
    | Query::Encode(pws_compiler::Data { key: given, .. }, _)) = query;
    given.write(&key, &mut machine.key(), 0, 0);
    match query {
        Query::Encode(data, choice) => {
            data.state.write(&state, &mut machine.state(), 0, 0);
            data.salt.write(&salt, &mut machine.salt(), 0, 0);
            let salting = match choice {
                Salt::Given => Salting::Given,
                Salt::Lowest => Salting::Lowest,
                Salt::Seeded(seed) => Salting::Seeded((*seed).into()),
            };
            let symbols = machine.encode_symbols(salting)?.to_vec();
            let text = if program.is_block() { "" } else { machine.encode(salting)? }.to_owned();
            return Ok(Answer::Encoded { symbols, text, warnings: warnings(machine) });
        }
        Query::Decode(symbols, _) => machine.decode_symbols(symbols)?,
        Query::Read(text, _) => machine.decode(text)?,
    }
    Ok(Answer::Decoded {
        state: Value::read(&state, &machine.state(), 0, 0),
        salt: Value::read(&salt, &machine.salt(), 0, 0),
        warnings: warnings(machine),
        alias: machine.alias(),
    })
}
