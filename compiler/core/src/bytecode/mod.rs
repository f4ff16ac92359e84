//! The bytecode back end: from a scheme to the [`Image`] of a `.pwb` file.

mod listing;
mod routine;
mod sources;

use pws_runtime::bytecode::{Code, Example, Image, Schema, Site};

pub use listing::listing;
pub use sources::{Embedded, Recorder};

use crate::Scheme;
use crate::codec::{Codec, Goal, Target};
use routine::Tables;

/// The bytecode of a scheme, optimised for speed and without its sources.
pub fn compile(scheme: &Scheme) -> Image {
    image(scheme, &Codec::with_text(scheme, Target { word: 64, goal: Goal::Speed }))
}

/// The bytecode of a scheme's codec, which must be for 64-bit words.
pub fn image(scheme: &Scheme, codec: &Codec) -> Image {
    assert_eq!(codec.target.word, 64, "bytecode has 64-bit words");
    let mut tables = Tables::default();
    let mut routine = |program| routine::write(program, &mut tables);
    let code = Code {
        encode: routine(&codec.encode),
        decode: routine(&codec.decode),
        choose: routine(&codec.choose),
        readers: codec.readers.iter().map(|it| (it.bytes, routine(&it.program))).collect(),
        printer: codec.printer.as_ref().map(routine),
        tables: tables.entries,
    };
    let site = |site: &crate::Site| Site {
        kind: site.kind,
        subject: site.subject.clone(),
        message: site.message.clone(),
        salted: site.salted,
    };
    let (state, salt, key) = (scheme.state.clone(), scheme.salt.clone(), scheme.key.clone());
    Image {
        name: scheme.name.clone(),
        doc: scheme.doc.clone(),
        schema: Schema { state, salt, key },
        length: scheme.length,
        text: scheme.text.as_ref().map(|form| form.tables().into()),
        sites: scheme.sites.iter().map(site).collect(),
        warnings: scheme.warnings.clone(),
        attempts: scheme.attempts,
        code,
        examples: scheme.examples.iter().filter_map(|line| example(scheme, line)).collect(),
        sources: Vec::new(),
    }
}

/// An example with what it means on the reference evaluator, or `None` for a `special`.
fn example(scheme: &Scheme, line: &crate::Example) -> Option<Example> {
    let symbols = match &scheme.text {
        Some(form) => form.read(&line.password).ok()?,
        None => {
            let mut bytes = vec![0; scheme.length.1 as usize];
            let count = pws_runtime::text::read_hex(&line.password, &mut bytes).ok()?;
            bytes.get(..count)?.to_vec()
        }
    };
    let crate::Data { state, salt, key } = scheme.decode(&symbols, &line.key).ok()?.data;
    Some(Example { password: line.password.clone(), key, state, salt })
}
