//! Damaged, newer and hand-made files get a clear error, or do no harm.

use pws_compiler::bytecode::listing;
use pws_runtime::Program;
use pws_runtime::bytecode::Instruction::*;
use pws_runtime::bytecode::{
    Example, HEADER_BYTES, Image, Instruction, LoadError, Routine, Variable, seal,
};
use pws_runtime::program::Limits;
use pws_runtime::schema::{Field, Struct, Type, Value};

use crate::exercise::exercise;
use crate::{EVERYTHING, image, quest};

fn refusal(image: &Image) -> String {
    Program::load(&image.to_bytes()).unwrap_err().to_string()
}

fn with_decoder(len: u32, code: &[Instruction]) -> Image {
    let mut image = Image::default();
    let variables = vec![Variable { bits: 64, len }];
    image.code.decode = Routine { variables, code: code.to_vec(), ..Routine::default() };
    image
}

fn record(types: impl IntoIterator<Item = Type>, default: Option<Value>) -> Struct {
    let field = |ty| Field { name: "x".into(), doc: String::new(), ty, default: default.clone() };
    Struct { fields: types.into_iter().map(field).collect(), ..Struct::default() }
}

fn with_state(ty: Type, default: Option<Value>) -> Image {
    let mut image = Image::default();
    image.schema.state = record([ty], default).into();
    image
}

#[test]
fn any_cut_or_changed_byte_is_noticed() {
    let bytes = include_bytes!("version-1/quest.pwb");
    for at in (0..64).chain((64..bytes.len()).step_by(37)) {
        let expected = if at == 0 { LoadError::NotBytecode } else { LoadError::Truncated };
        assert_eq!(Program::load(&bytes[..at]).unwrap_err(), expected);
        let mut changed = bytes.to_vec();
        changed[at] ^= 1 << (at % 8);
        assert!(Program::load(&changed).is_err(), "byte {at}");
    }
    assert_eq!(Program::load(&[&bytes[..], b"\n"].concat()).unwrap_err(), LoadError::Damaged);
    assert_eq!(Program::load(quest().as_bytes()).unwrap_err(), LoadError::NotBytecode);
}

#[test]
fn a_newer_version_is_named_whatever_follows_it() {
    let error = Program::load(b"\x89PWB\r\n\x1A\n\x02\0\0\0").unwrap_err();
    assert_eq!(
        error.to_string(),
        "this .pwb file has format version 2, but this release reads only up to version 1; \
         update pws, or compile the scheme again"
    );
}

#[test]
fn ill_formed_code_is_refused() {
    let cases: [(&[Instruction], &str); 9] = [
        (&[Set(0)], "lacks an operand"),
        (&[Push(1), Push(1), Set(0)], "leaves an operand unused"),
        (&[Get(1), Set(0)], "names no variable"),
        (&[Push(0), Lookup(0), Set(0)], "names no table"),
        (&[Push(0), Unless, Push(0), Fail(0)], "names no check"),
        (&[Push(0), Unless, Push(0), Fail(u32::MAX)], "names no check"),
        (&[Push(0), Unless, End], "do not nest"),
        (&[Push(1), For(0, 1), Else, End], "do not nest"),
        (&[Push(1), If], "ends within"),
    ];
    for (code, reason) in cases {
        let message = refusal(&with_decoder(1, code));
        assert!(message.contains(reason), "{code:?}: {message}");
    }
}

#[test]
fn memory_and_time_are_bounded_before_anything_runs() {
    let forever = [Push(u64::MAX), For(0, u32::MAX)];
    let nested = [&forever[..], &forever, &forever, &[End; 3]].concat();
    assert!(refusal(&with_decoder(1, &nested)).contains("steps"));
    assert!(refusal(&with_decoder(u32::MAX, &[Push(0), Set(0)])).contains("memory"));
    assert!(refusal(&Image { length: (0, u32::MAX), ..Image::default() }).contains("memory"));

    let nothing = Type::Struct(Struct::default().into());
    let array = |ty: Type, len| Type::Array(ty.into(), len);
    assert!(refusal(&with_state(array(nothing, u32::MAX), None)).contains("memory"));
    let deep = (0..200).fold(Type::Bool, |ty, _| array(ty, 1));
    assert!(refusal(&with_state(deep, None)).contains("nested too deeply"));
    // Sharing makes a small file stand for 2^60 fields.
    let shared =
        (0..60).fold(Type::Bool, |ty, _| Type::Struct(record([ty.clone(), ty], None).into()));
    assert!(matches!(Program::new(with_state(shared, None)), Err(LoadError::TooLarge { .. })));
    assert!(refusal(&with_state(Type::Bool, Some(Value::Number(2)))).contains("a default"));
}

#[test]
fn examples_and_long_names_cannot_multiply_the_work() {
    let mut slow = with_decoder(1, &[Push(u64::MAX), For(0, 1 << 30), End]);
    let (password, none) = (String::new(), Value::Items(Vec::new()));
    let example = Example { password, key: none.clone(), state: none.clone(), salt: none };
    assert!(Program::new(slow.clone()).is_ok());
    slow.examples = vec![example; 3];
    assert!(refusal(&slow).contains("steps"));

    let named = Type::Struct(Struct { name: "é".repeat(5000), ..Struct::default() }.into());
    let program = Program::new(with_state(named, None)).unwrap();
    let message = program.state().set("x", 1).unwrap_err().message;
    assert!(message.len() < 250 && message.ends_with("é..."), "{message}");
}

#[test]
fn a_store_cannot_restart_its_loop() {
    // Cell after cell past the variable is zeroed, and the loop's own count is among them.
    let inner = [Push(7), For(1, 7), Get(1), Push(0), Store(0), End];
    let mut image = with_decoder(1, &inner);
    image.code.decode.variables.push(Variable { bits: 3, len: 1 });
    assert_eq!(Program::new(image).unwrap().machine().decode_bytes(&[]), Ok(()));
}

#[test]
fn the_search_for_a_salt_stays_within_the_steps() {
    let mut image = Image { attempts: u32::MAX, ..image(EVERYTHING) };
    image.sites[0].salted = true;
    let refuse = vec![Push(0), Unless, Push(0), Fail(0)];
    (image.code.encode, image.code.printer) =
        (Routine { code: refuse, ..Routine::default() }, None);
    let program =
        Program::with_limits(image, Limits { steps: 1 << 16, ..Limits::default() }).unwrap();
    assert!(program.encode(&program.state()).unwrap_err().message.contains("ran out of steps"));
}

#[test]
fn an_example_that_no_longer_holds_is_found() {
    let mut image = image(quest());
    assert_eq!(Program::new(image.clone()).unwrap().check_examples(), Ok(1));
    image.examples[0].password = "DAFAA".into();
    let error = Program::new(image).unwrap().check_examples().unwrap_err();
    assert!(error.message.contains("now decodes as something else"), "{error}");
}

#[test]
fn mutations_behind_a_good_checksum_do_no_harm() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut image = image(EVERYTHING);
    // Most of the bytes would otherwise be entries of tables, in which any number is allowed.
    image.code.tables.iter_mut().for_each(|table| table.truncate(2));
    image.text.iter_mut().for_each(|text| text.folds.truncate(9));
    let bytes = image.to_bytes();
    let mutate = |_: &u32| {
        let mut body = bytes[HEADER_BYTES..].to_vec();
        let at = rng.usize(..body.len());
        body[at] ^= 1 << rng.u32(..7);
        let file = seal(&body);
        assert!(Image::from_bytes(&file).iter().all(|image| listing(image).starts_with("scheme")));
        exercise(&file).is_ok()
    };
    let loaded = (0..150).filter(mutate).count();
    assert!((15..135).contains(&loaded), "{loaded} loaded");
}
