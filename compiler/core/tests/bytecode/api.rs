//! `Program` and `Machine`, as mods and tools use them.

use pws_compiler::bytecode::{Embedded, Recorder};
use pws_compiler::{File, Files};
use pws_runtime::program::Options;
use pws_runtime::schema::{Cells, Value};
use pws_runtime::{Program, Salting, SiteKind};

use crate::{EVERYTHING, program, quest};

const BLOCK: &str = "scheme block;
    state { gold: u16 }
    encode { move lsb(gold) -> lsb(b: [u8; 2]); let check: u8 = xor(b); emit b, check; }
    bytes { }";

/// The first leaf of a field of the state.
fn leaf(program: &Program, name: &str) -> usize {
    let state = &program.schema().state;
    state.first_leaf(state.fields.iter().position(|field| field.name == name).unwrap())
}

#[test]
fn the_manuals_examples_hold() -> Result<(), Box<dyn std::error::Error>> {
    let program = program(quest());
    let mut state = program.decode("cafah")?.state;
    assert_eq!(state.get("level").and_then(|level| level.number()), Some(3));
    assert_eq!(state.to_string(), "{ level: 3, difficulty: easy, items: [lamp, key] }");
    state.set("difficulty", "hard")?;
    state.set("items", ["rope"])?;
    let seeded = program.encode_with(&state, Options { seed: Some(7), ..Options::default() })?;
    assert_eq!(program.decode(&seeded.password)?.state, state);

    let mut machine = program.machine();
    assert_eq!(machine.decode("CAFAH"), Ok(()));
    assert_eq!(machine.state().get(0, 0), 3);
    machine.state().set(0, 0, 4);
    assert_eq!(machine.encode(Salting::Given), Ok("DAFAA"));
    Ok(())
}

#[test]
fn fields_of_every_type_go_by_name() {
    let program = program(EVERYTHING);
    assert_eq!((program.name(), program.doc()), ("everything", "Has it all."));
    assert_eq!(program.schema().state.fields[0].doc, "How warm it is.");
    let mut state = program.state();
    assert_eq!(state.get("heat").unwrap().number(), Some(1));
    let slot = Value::Items(vec![Value::Number(5), Value::Number(2)]);
    state.set("heat", -3).unwrap();
    state.set("big", 1_u128 << 99).unwrap();
    state.set("done", true).unwrap();
    state.set("mode", "fast").unwrap();
    state.set("name", "éa").unwrap();
    state.set("slots", [slot]).unwrap();
    state.set("pet", "dog").unwrap();
    state.set("spare", Some(2)).unwrap();

    let back = program.decode(&program.encode(&state).unwrap().password).unwrap().state;
    let get = |name| back.get(name).unwrap();
    assert_eq!(back, state);
    assert_eq!((get("heat").number(), get("heat").number::<u8>()), (Some(-3), None));
    assert_eq!(get("big").number(), Some(1_u128 << 99));
    assert_eq!((get("done").bool(), get("mode").name()), (Some(true), Some("fast")));
    assert_eq!(get("name").text().as_deref(), Some("éa"));
    assert_eq!(get("slots").elements().next().unwrap().get("id").unwrap().number(), Some(5));
    assert_eq!(get("pet").get("age").unwrap().number(), Some(1));
    assert_eq!(get("spare").content().unwrap().number(), Some(2));

    assert_eq!(state.set("heat", 4).unwrap_err().message, "`heat` is outside its type, -4..=3");
    for refused in [state.set("heat", -5), state.set("name", "abca"), state.set("mode", "quick")] {
        assert_eq!(refused.unwrap_err().kind, SiteKind::Range);
    }
    assert!(state.set("hat", 1).unwrap_err().message.starts_with("there is no field `hat`"));
    assert_eq!(back, state);
    assert!(program.encode(&program.key()).is_err());
}

#[test]
fn salts_are_given_preferred_or_drawn() {
    let program = program(EVERYTHING);
    let (state, mut salt) = (program.state(), program.salt());
    let chosen = |salt, seed| {
        program.encode_with(&state, Options { salt, key: None, seed }).unwrap().salt.to_string()
    };
    assert_eq!(chosen(None, None), "{ a: 1, b: 0 }");
    salt.set("b", 3).unwrap();
    let drawn: std::collections::BTreeSet<_> =
        (0..40).map(|n| chosen(Some(&salt), Some(n))).collect();
    assert_eq!(Vec::from_iter(drawn), ["{ a: 1, b: 3 }", "{ a: 2, b: 3 }", "{ a: 3, b: 3 }"]);
    let mut shunned = program.salt();
    shunned.set("a", 0).unwrap();
    assert_eq!(chosen(Some(&shunned), None), "{ a: 0, b: 0 }");
}

#[test]
fn keys_warnings_specials_and_typos_are_reported() {
    let program = program(EVERYTHING);
    let mut key = program.key();
    key.set("owner", 7).unwrap();
    let options = Options { key: Some(&key), ..Options::default() };
    let encoded = program.encode_with(&program.state(), options).unwrap();
    assert_eq!(program.decode_keyed(&encoded.password, &key).unwrap().salt, encoded.salt);
    assert!(program.decode_symbols(&encoded.symbols, Some(&key)).is_ok());
    assert_eq!(program.decode(&encoded.password).unwrap_err().kind, SiteKind::Check);
    assert_eq!(program.decode(&"F".repeat(35)).unwrap_err().special(), Some("credits"));
    assert_eq!(program.decode("01x").unwrap_err().position, Some(3));
    assert_eq!(program.decode("01").unwrap_err().kind, SiteKind::Length);
    assert_eq!(program.decode_symbols(&[16_u8; 35], None).unwrap_err().position, Some(1));

    let program = crate::program(quest());
    let mut state = program.state();
    assert!(program.encode(&state).unwrap().warnings.is_empty());
    state.set("items", ["key", "lamp"]).unwrap();
    assert_eq!(state.get("items").unwrap().flags().collect::<Vec<_>>(), ["lamp", "key"]);
    let encoded = program.encode(&state).unwrap();
    assert_eq!(encoded.warnings, ["no item is found in level 1"]);
    assert_eq!(program.decode(&encoded.password).unwrap().warnings, encoded.warnings);
}

#[test]
fn cells_outside_their_types_are_refused_only_while_they_are_live() {
    let program = program(EVERYTHING);
    let mut machine = program.machine();
    let plain = machine.encode(Salting::Lowest).unwrap().to_owned();
    let [mode, name, slots, pet, big] =
        ["mode", "name", "slots", "pet", "big"].map(|n| leaf(&program, n));
    type Writes<'a> = &'a [(usize, usize, u128)];
    let cases: [(Writes, Option<&str>); 11] = [
        (&[(mode, 0, 2)], Some("mode")),
        (&[(mode, 0, 1 << 64 | 1)], Some("mode")),
        (&[(big, 0, 1 << 100)], Some("big")),
        (&[(name + 1, 1, 4), (name, 0, 2)], Some("name")),
        (&[(slots + 1, 0, 0), (slots, 0, 1)], Some("slots")),
        (&[(slots, 0, 3)], Some("slots")),
        (&[(pet + 1, 0, 0), (pet, 0, 1)], Some("pet")),
        (&[(mode, 1, 1)], Some("")),
        (&[(99, 0, 0)], Some("")),
        (&[(name + 1, 1, 4), (slots + 1, 0, 0), (pet + 1, 0, 0)], None),
        (&[(mode, 0, 2), (mode, 0, 1)], None),
    ];
    for (writes, refused) in cases {
        machine.decode(&plain).unwrap();
        writes.iter().for_each(|&(leaf, index, number)| machine.state().set(leaf, index, number));
        let outcome = machine.encode(Salting::Given).map_err(|it| (it.kind(), it.subject()));
        assert_eq!(outcome, refused.map_or(Ok(&*plain), |name| Err((SiteKind::Range, name))));
    }
    machine.key().set(0, 0, 0);
    assert_eq!(machine.decode(&plain).unwrap_err().subject(), "owner");
}

#[test]
fn save_blocks_are_bytes_or_hexadecimal() {
    let program = program(BLOCK);
    let (mut machine, mut buffer) = (program.machine(), [9; 4]);
    machine.decode_bytes(&[0x34, 0x1A, 0x2E]).unwrap();
    assert_eq!(machine.state().get(0, 0), 0x1A34);
    assert_eq!(machine.encode(Salting::Lowest), Ok("341a2e"));
    assert_eq!(machine.encode_bytes(Salting::Lowest, &mut buffer), Ok(3));
    assert_eq!(buffer, [0x34, 0x1A, 0x2E, 9]);
    assert!(machine.encode_bytes(Salting::Lowest, &mut buffer[..2]).is_err());
    let state = program.decode("34 1A\r\n2e").unwrap().state;
    assert_eq!(program.encode(&state).unwrap().bytes().unwrap(), buffer[..3]);
    for (text, kind) in [("341a2", SiteKind::Symbol), ("341a2e00", SiteKind::Length)] {
        assert_eq!(machine.decode(text).unwrap_err().kind(), kind);
    }
    assert_eq!(machine.decode_symbols(&[0x134_u16, 0x1A, 0x2E]).unwrap_err().position(), Some(1));
}

#[test]
fn sources_compile_again_without_folders_or_comments() {
    let file = |name: &str, text: &str| File { name: name.into(), text: text.into() };
    let root = file("/home/me/hack.pws", "scheme hack; // secret\nuse \"base/hack.pws\";");
    let mut disk = |_: &str, path: &str| {
        Ok((path == "base/hack.pws").then(|| file("/home/me/base/hack.pws", BLOCK)))
    };
    let mut recorder = Recorder::new(&root, &mut disk);
    let scheme = pws_compiler::compile(root, &mut recorder).scheme.unwrap();
    let sources = recorder.finish();
    assert!(!format!("{sources:?}").contains("secret") && !format!("{sources:?}").contains("home"));

    let (root, mut embedded) = Embedded::new(&sources).unwrap();
    assert_eq!(embedded.read(&root.name, "/etc/passwd"), Ok(None));
    assert_eq!(pws_compiler::compile(root, &mut embedded).scheme.unwrap().state, scheme.state);
    assert!(Embedded::new(&[]).is_none());
}
