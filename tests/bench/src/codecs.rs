//! Generated Rust and the interpreter, on every scheme.

use std::hint::black_box;

use pws_runtime::Salting;
use pws_runtime::schema::{Cells, Type, Value};

use crate::inputs::{Loaded, texts};
use crate::table::{self, figure, with_ratio};
use crate::timing::{self, Case};

/// Defines `cases` beside a generated struct and its conversions. Naming `key_from` says that
/// the scheme has a key.
macro_rules! cases {
    (password $state:ident $($key:ident)?) => {
        pub fn cases(inputs: &$crate::inputs::Inputs) -> [$crate::timing::Case<'_>; 4] {
            use $crate::{inputs::texts, timing::Case};
            $(let $key = $key(&inputs.key);)?
            let saves: Vec<_> = $crate::codecs::cases!(saves inputs);
            let encode = Case::new(saves, move |(state, salt)| {
                state.encode_salted(*salt, $(&$key)?)
            });
            let [valid, invalid, messy] = [&inputs.valid, &inputs.invalid, &inputs.messy]
                .map(|all| Case::new(texts(all), move |text| $state::decode_salted(text, $(&$key)?)));
            [encode, valid, invalid, messy]
        }
    };
    (block $state:ident $($key:ident)?) => {
        pub fn cases(inputs: &$crate::inputs::Inputs) -> [$crate::timing::Case<'_>; 4] {
            use std::hint::black_box;
            use $crate::timing::Case;
            $(let $key = $key(&inputs.key);)?
            let mut buffer = vec![0; $state::MAX_LENGTH];
            let saves: Vec<_> = $crate::codecs::cases!(saves inputs);
            let encode = Case::new(saves, move |(state, salt)| {
                state.encode_into_salted(black_box(&mut buffer), *salt, $(&$key)?)
            });
            let [valid, invalid, messy] = [&inputs.valid, &inputs.invalid, &inputs.messy].map(|all| {
                let mut state = Box::new($state::default());
                Case::new(all, move |bytes: &Vec<u8>| {
                    black_box(&mut state).decode_into(bytes, $(&$key)?)
                })
            });
            [encode, valid, invalid, messy]
        }
    };
    (saves $inputs:ident) => {
        $inputs.saves.iter().map(|(state, salt)| (state_from(state), salt_from(salt))).collect()
    };
}
pub(crate) use cases;

/// What is timed on each scheme.
pub const COLUMNS: [&str; 5] = ["Scheme", "encode", "decode", "reject", "messy"];

/// The times of generated Rust alone.
pub fn generated(scheme: &Loaded) -> Vec<f64> {
    timing::least((scheme.subject.cases)(&scheme.inputs))
}

/// Prints the tables for the macro and for the interpreter.
pub fn report(schemes: &[Loaded]) {
    let both = |scheme: &Loaded| {
        let generated = (scheme.subject.cases)(&scheme.inputs);
        timing::least(generated.into_iter().chain(interpreted(scheme)))
    };
    let times: Vec<_> = schemes.iter().map(both).collect();
    table::begin("Generated Rust", "Nanoseconds a call, text included.", &COLUMNS);
    for (scheme, times) in schemes.iter().zip(&times) {
        table::row(&scheme.label(), times[..4].iter().copied().map(figure));
    }
    let about = "Nanoseconds a call, and how many times as long as generated Rust takes. `encode` \
        first sets each cell of the state; `encode again` finds it in place.";
    table::begin("The interpreter", about, &[&COLUMNS[..], &["encode again"]].concat());
    for (scheme, times) in schemes.iter().zip(&times) {
        table::row(
            &scheme.label(),
            (4..9).map(|at| with_ratio(times[at], times[at] / times[at % 4])),
        );
    }
}

/// The live cells of a value, each as its leaf, its index and its number.
struct Live(Vec<(u32, u32, u64, u64)>);

impl Cells for Live {
    fn get(&self, _: usize, _: usize) -> u128 {
        unreachable!("writing a value reads nothing")
    }

    fn set(&mut self, leaf: usize, index: usize, number: u128) {
        self.0.push((leaf as u32, index as u32, number as u64, (number >> 64) as u64));
    }
}

impl Live {
    fn new(value: &Value, ty: &Type) -> Live {
        let mut live = Live(Vec::new());
        value.write(ty, &mut live, 0, 0);
        live
    }

    fn copy_to(&self, mut cells: impl Cells) {
        for &(leaf, index, low, high) in &self.0 {
            cells.set(leaf as usize, index as usize, u128::from(high) << 64 | u128::from(low));
        }
    }
}

/// The interpreter's four cases, and encoding a state that is already in the machine.
pub fn interpreted(Loaded { program, inputs, .. }: &Loaded) -> [Case<'_>; 5] {
    let [state_type, salt_type, _] = program.schema().types();
    let live = |(state, salt): &_| (Live::new(state, &state_type), Live::new(salt, &salt_type));
    let saves: Vec<_> = inputs.saves.iter().map(live).collect();
    let encoder = |again: bool| {
        let (mut machine, mut buffer) = (program.machine(), vec![0; program.length().1 as usize]);
        let (mut first, block) = (true, program.is_block());
        move |(state, salt): &(Live, Live)| {
            if !again || std::mem::take(&mut first) {
                state.copy_to(machine.state());
                salt.copy_to(machine.salt());
            }
            if block {
                machine.encode_bytes(Salting::Given, black_box(&mut buffer)).is_ok()
            } else {
                black_box(machine.encode_utf8(Salting::Given)).is_ok()
            }
        }
    };
    let [valid, invalid, messy] = [&inputs.valid, &inputs.invalid, &inputs.messy].map(|all| {
        let mut machine = program.machine();
        if program.is_block() {
            Case::new(all, move |bytes: &Vec<u8>| machine.decode_bytes(bytes))
        } else {
            Case::new(texts(all), move |text| machine.decode(text))
        }
    });
    let again = Case::new(inputs.saves.iter().map(live).collect::<Vec<_>>(), encoder(true));
    [Case::new(saves, encoder(false)), valid, invalid, messy, again]
}

/// Prints the sizes of tables and bytecode.
pub fn tables(schemes: &[Loaded]) {
    let about = "Kilobytes of tables in generated Rust, those for text included, and of bytecode.";
    table::begin("Sizes", about, &["Scheme", "tables", "`.pwb`"]);
    for scheme in schemes {
        let sizes = [scheme.subject.table_bytes, scheme.subject.image.len()];
        table::row(&scheme.label(), sizes.map(|bytes| figure(bytes as f64 / 1024.0)));
    }
}
