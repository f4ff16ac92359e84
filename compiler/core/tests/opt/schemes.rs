//! The bundled schemes, on their examples and on states and passwords near them.

use fastrand::Rng;
use pws_compiler::codec::{Codec, GIVE_UP, Goal, Target};
use pws_compiler::ir::{Failure, Program, Role};
use pws_compiler::{Data, File, Scheme, compile};
use pws_runtime::schema::{Type, Value};

use crate::strict::{Cells, run_lowered, run_plain};

/// Larger save blocks are left to the back ends' tests, since the evaluators here are slow.
const MOST_SYMBOLS: u32 = 4096;

fn bundled(name: &str) -> Scheme {
    let file = |name: &str| {
        let text = pws_schemes::get(name.trim_end_matches(".pws"))?;
        Some(File { name: name.to_owned(), text: text.to_owned() })
    };
    compile(file(name).unwrap(), &mut |_: &str, path: &str| Ok(file(path))).scheme.unwrap()
}

/// The value with a few cells changed, each change within its type.
fn vary(value: &Value, ty: &Type, rng: &mut Rng) -> Value {
    let (leaves, mut cells) = (ty.leaves(), value.to_cells(ty));
    for _ in 0..leaves.len() {
        let leaf = rng.usize(..leaves.len());
        let (min, max) = leaves[leaf].ty.bounds();
        let (at, number) = (rng.usize(..cells[leaf].len()), rng.u128(min..=max));
        if leaves[leaf].ty.sparse_codes().is_none_or(|codes| codes.contains(&(number as u32))) {
            cells[leaf][at] = number;
        }
    }
    Some(Value::read(ty, &cells, 0, 0))
        .filter(|made| made.is_of(ty))
        .unwrap_or_else(|| value.clone())
}

fn inputs(scheme: &Scheme, program: &Program, data: &Data, symbols: &[u16]) -> Cells {
    let machine = scheme.start(program, data, symbols);
    program.inputs.iter().map(|port| (port.role, machine.read(port.vars[0]))).collect()
}

fn cells(outputs: &Cells, role: Role) -> Option<&[u128]> {
    outputs.iter().find(|output| output.0 == role).map(|output| &output.1[..])
}

/// The outputs, with dead cells reset or left out.
fn live(scheme: &Scheme, outcome: Result<Cells, Failure>) -> Result<Cells, Failure> {
    let mut outputs = outcome?;
    let [state, salt, _] = scheme.types();
    for (ty, first) in [(state, Role::State(0)), (salt, Role::Salt(0))] {
        let leaves = outputs.iter_mut().skip_while(|output| output.0 != first);
        let leaves: Vec<_> = leaves.take(ty.leaf_count()).map(|output| &mut output.1).collect();
        if !leaves.is_empty() {
            let cells: Vec<_> = leaves.iter().map(|cells| cells.to_vec()).collect();
            let tidy = Value::read(&ty, &cells, 0, 0).to_cells(&ty);
            leaves.into_iter().zip(tidy).for_each(|(cells, tidy)| *cells = tidy);
        }
    }
    if let Some(&[length]) = cells(&outputs, Role::Length) {
        let symbols = outputs.iter_mut().find(|output| output.0 == Role::Symbols).unwrap();
        symbols.1.truncate(length as usize);
    }
    Ok(outputs)
}

/// What the readers make of a text, unless they give up.
fn read(
    scheme: &Scheme,
    codec: &Codec,
    others: &Cells,
    text: &[u8],
) -> Option<Result<Cells, Failure>> {
    let fitting =
        codec.readers.iter().filter(|r| (r.bytes.0..=r.bytes.1).contains(&(text.len() as u32)));
    let mut given = others.clone();
    given.push((Role::Text, text.iter().map(|&byte| byte.into()).collect()));
    given.push((Role::TextLength, vec![text.len() as u128]));
    let outcomes = fitting.map(|reader| run_lowered(&reader.program, codec.target.word, &given));
    outcomes
        .map(|outcome| live(scheme, outcome))
        .find(|o| !o.as_ref().is_err_and(|f| f.site == GIVE_UP))
}

fn encodes_alike(scheme: &Scheme, codec: &Codec, data: &Data) {
    let (given, word) = (inputs(scheme, &scheme.encode, data, &[]), codec.target.word);
    let expected = live(scheme, run_plain(&scheme.encode, &given));
    let found = live(scheme, run_lowered(&codec.encode, word, &given));
    assert_eq!(found, expected, "{} for {:?}", scheme.name, codec.target);
    if let (Some(printer), Some(form)) = (&codec.printer, &scheme.text) {
        let found = run_lowered(printer, word, &given).map(|outputs| {
            let words = cells(&outputs, Role::Text).unwrap().iter();
            let mut bytes: Vec<u8> =
                words.flat_map(|x| x.to_le_bytes().into_iter().take(word as usize / 8)).collect();
            let rest = bytes.split_off(cells(&outputs, Role::TextLength).unwrap()[0] as usize);
            assert!(rest.iter().all(|&byte| byte == 0));
            String::from_utf8(bytes).unwrap()
        });
        assert_eq!(found, scheme.encode(data).map(|outcome| form.print(&outcome.symbols)));
    }
}

fn decodes_alike(scheme: &Scheme, codec: &Codec, data: &Data, symbols: &[u16], rng: &mut Rng) {
    let given = inputs(scheme, &scheme.decode, data, symbols);
    let expected = live(scheme, run_plain(&scheme.decode, &given));
    let found = live(scheme, run_lowered(&codec.decode, codec.target.word, &given));
    assert_eq!(found, expected, "{} for {:?}", scheme.name, codec.target);
    let Some(form) = scheme.text.as_ref().filter(|_| !codec.readers.is_empty()) else { return };
    let mut text = form.print(symbols).into_bytes();
    // A reader may leave out the `accept`s, and then takes only what is printed.
    match read(scheme, codec, &given, &text) {
        None => {
            assert!(scheme.decode.output(Role::Alias).is_some(), "{}", scheme.name);
            assert!(!expected.is_ok_and(|outputs| cells(&outputs, Role::Alias) == Some(&[0])));
        }
        Some(found) => assert_eq!(found, expected, "{}", scheme.name),
    }
    let at = rng.usize(..text.len());
    text[at] ^= 1 << rng.u8(..8);
    if let Some(found) = read(scheme, codec, &given, &text) {
        let symbols = form.read(std::str::from_utf8(&text).unwrap()).unwrap();
        let given = inputs(scheme, &scheme.decode, data, &symbols);
        assert_eq!(found, live(scheme, run_plain(&scheme.decode, &given)), "{}", scheme.name);
    }
}

#[test]
fn bundled_schemes_agree() {
    let rng = &mut Rng::with_seed(1);
    let schemes = pws_schemes::ALL.iter().map(|(name, _)| bundled(name));
    for scheme in schemes.filter(|scheme| scheme.length.1 <= MOST_SYMBOLS) {
        let [state, salt, _] = scheme.types();
        let mut known = vec![scheme.initial()];
        known.extend(scheme.examples.iter().take(3).filter_map(|example| {
            let symbols = scheme.text.as_ref()?.read(&example.password).ok()?;
            Some(scheme.decode(&symbols, &example.key).ok()?.data)
        }));
        for target in crate::targets().filter(|target| target.goal != Goal::None) {
            let codec = Codec::with_text(&scheme, target);
            assert!(codec.table_bytes() <= 48 * 1024, "{}", scheme.name);
            for data in &known {
                let (state, salt) = (vary(&data.state, &state, rng), vary(&data.salt, &salt, rng));
                for data in [data, &Data { state, salt, key: data.key.clone() }] {
                    encodes_alike(&scheme, &codec, data);
                    let Ok(mut outcome) = scheme.encode(data) else { continue };
                    decodes_alike(&scheme, &codec, data, &outcome.symbols, rng);
                    let at = rng.usize(..outcome.symbols.len());
                    outcome.symbols[at] = match &scheme.text {
                        Some(form) => rng.choice(&form.alphabet(at).symbols).unwrap().0 as u16,
                        None => rng.u16(..256),
                    };
                    decodes_alike(&scheme, &codec, data, &outcome.symbols, rng);
                }
            }
        }
    }
}

#[test]
fn a_linear_scheme_is_read_with_one_lookup_a_symbol() {
    let scheme = bundled("mmx");
    let codec = Codec::with_text(&scheme, Target { word: 64, goal: Goal::Speed });
    assert_eq!(codec.readers.len(), 2);
    for reader in &codec.readers {
        let listing = pws_compiler::opt::listing(&reader.program);
        assert_eq!(listing.matches("\ntable ").count(), 12, "{listing}");
    }
}

#[test]
fn readers_leave_out_an_accept_that_printed_passwords_pass() {
    let scheme = bundled("punch-out");
    let codec = Codec::with_text(&scheme, Target { word: 64, goal: Goal::Speed });
    let taken = read(&scheme, &codec, &Vec::new(), b"005 737 5423").unwrap().unwrap();
    assert_eq!(cells(&taken, Role::State(0)), Some(&[3][..]));
    assert_eq!(read(&scheme, &codec, &Vec::new(), b"005 737 5424"), None);
}
