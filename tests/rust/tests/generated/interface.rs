//! The functions and types that a game calls by name.

use std::collections::{BTreeSet, HashSet};

use pws_macros::password_scheme;
use pws_runtime::{DecodeError, EncodeError, List, Site, TextError};

#[password_scheme("../../schemes/mmx.pws")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mmx;

#[password_scheme("schemes/dungeon.pws")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Dungeon;

#[password_scheme("../../schemes/punch-out.pws")]
#[derive(Debug, PartialEq)]
struct PunchOut;

#[password_scheme("../../schemes/castlevania3.pws")]
#[derive(Debug, PartialEq)]
struct Castlevania;

#[password_scheme("schemes/awkward.pws")]
#[derive(Debug, PartialEq)]
struct Awkward;

#[test]
fn passwords_are_decoded_changed_and_encoded() -> Result<(), Box<dyn std::error::Error>> {
    let (mut save, salt) = Mmx::decode_salted("6385-5336-5364")?;
    assert_eq!(save, "6385 5336 5364".parse()?);
    assert_eq!((save.weapons, salt.mask), (mmx::Weapons::SHOTGUN_ICE, 5));
    assert_eq!(save.encode_salted(salt)?, "6385-5336-5364");

    save.weapons.insert(mmx::Weapons::FIRE_WAVE);
    assert_eq!(Mmx::decode_salted(&save.encode()?)?, (save, mmx::Salt { mask: 0 }));
    let seeded: HashSet<_> = (0..200).map(|seed| save.encode_seeded(seed << 32).unwrap()).collect();
    assert_eq!(seeded.len(), 8);
    Ok(())
}

#[test]
fn symbols_follow_the_alphabet() {
    let save = Mmx::decode("6385-5336-5364").unwrap();
    let symbols: [u8; Mmx::LENGTH] = save.encode_symbols().unwrap();
    let spelled = symbols.map(|symbol| Mmx::ALPHABET[usize::from(symbol)]).concat();
    assert_eq!(spelled, save.encode().unwrap().replace('-', ""));
    assert_eq!(Mmx::decode_symbols(&symbols), Ok(save));
    let wrong_length = DecodeError::WrongLength { found: 11, min: 12, max: 12 };
    assert_eq!(Mmx::decode_symbols(&symbols[1..]), Err(wrong_length));
    assert_eq!(Mmx::decode_symbols(&[8; 12]).unwrap_err().position(), Some(1));
}

#[test]
fn errors_can_be_matched() {
    let unknown = DecodeError::UnknownSymbol { position: 6, character: Some('9') };
    assert_eq!(Mmx::decode("6385-5936-5364"), Err(unknown));
    assert!(matches!(Mmx::decode("6385-5336-5365"), Err(DecodeError::FailedCheck { .. })));
    let special = PunchOut::decode("007 373 5963");
    assert!(matches!(special, Err(DecodeError::Special { site: Site { name: "mike_tyson", .. } })));
    let early = Mmx { upgrades: mmx::Upgrades::all(), ..Mmx::default() };
    assert!(matches!(early.encode(), Err(EncodeError::Refused { .. })));
}

#[test]
fn values_outside_their_types_are_refused() {
    let refusal = |save: Dungeon| save.encode().unwrap_err().to_string();
    let save = Dungeon::default();
    assert_eq!(refusal(Dungeon { level: 31, ..save }), "`level` is 31, outside 1..=30");
    assert_eq!(refusal(Dungeon { level: 0, ..save }), "`level` is 0, outside 1..=30");
    assert_eq!(refusal(Dungeon { warmth: -21, ..save }), "`warmth` is outside -20..=40");
    assert_eq!(refusal(Dungeon { pet: Some(16), ..save }), "`pet` is 16, outside 0..=15");
    let potions = List::from([1, 10]);
    assert_eq!(refusal(Dungeon { potions, ..save }), "`potions` is 10, outside 1..=9");
    let salted = Mmx::default().encode_salted(mmx::Salt { mask: 8 });
    assert!(matches!(
        salted,
        Err(EncodeError::OutOfRange { site: Site { name: "mask", .. }, detail: 8 })
    ));

    let mut shortened = Dungeon { potions, ..save };
    shortened.potions.pop();
    assert_eq!(Dungeon::decode(&shortened.encode().unwrap()), Ok(shortened));
}

#[test]
fn defaults_are_the_schemes() {
    let save = Dungeon::default();
    assert_eq!((save.level, save.warmth, save.difficulty), (1, 15, dungeon::Difficulty::Normal));
    assert!(save.items.is_empty() && save.name.is_empty() && save.pet.is_none());
    assert_eq!(BTreeSet::from([save, Dungeon::INITIAL]).len(), 1);
}

#[test]
fn flags_act_as_sets() {
    use dungeon::Items;
    let mut items = Items::LAMP | Items::KEY;
    assert!(items.contains(Items::KEY) && !items.contains(Items::KEY | Items::ROPE));
    assert_eq!(items.iter().collect::<Vec<_>>(), [Items::LAMP, Items::KEY]);
    assert_eq!(format!("{items:?}"), "[lamp, key]");
    assert_eq!(
        (!items, items - Items::KEY, items & Items::ROPE),
        (Items::ROPE, Items::LAMP, Items::empty())
    );
    items.remove(Items::LAMP);
    items ^= Items::all();
    assert_eq!((items.bits(), items.len()), (0b011, 2));
    assert_eq!(items.into_iter().collect::<Items>(), items);
    assert_eq!((Items::from_bits(8), Items::from_name("rope")), (None, Some(Items::ROPE)));
}

#[test]
fn text_is_parsed_and_shown() {
    let mut save = Dungeon { name: "ADA".parse().unwrap(), ..Dungeon::default() };
    save.name.push("M".parse().unwrap()).unwrap();
    let name = Dungeon::decode(&save.encode().unwrap()).unwrap().name;
    assert_eq!(name, "ADAM");
    assert_eq!(format!("{name:>5} {name:?}"), " ADAM \"ADAM\"");
    let parse = |text: &str| text.parse().map(|name| Dungeon { name, ..save }).unwrap_err();
    assert_eq!(parse("ADAMS"), TextError::TooLong { capacity: 4 });
    assert_eq!(parse("A?"), TextError::Unknown { found: '?', position: 2 });
}

#[test]
fn text_takes_what_input_methods_give() {
    #[password_scheme("../../schemes/dq1.pws")]
    struct Quest;

    for typed in ["と゛1", "ど１", "と\u{3099}1"] {
        assert_eq!(Quest { name: typed.parse().unwrap(), ..Quest::default() }.name, "と゛1");
    }
}

#[test]
fn the_key_comes_last() {
    let key = castlevania3::Key { name: "HELP ME".parse().unwrap() };
    let (save, salt) = Castlevania::decode_salted(".H.. W... .WR. RR.H", &key).unwrap();
    assert_eq!(save.partner.to_string(), "alucard");
    assert_eq!(save.encode_salted(salt, &key).unwrap(), ".H.. W... .WR. RR.H");
}

#[test]
fn aliases_and_warnings_are_told() {
    let aliases = pws_tests::vectors::read("punch-out", &pws_tests::schemes::bundled("punch-out"));
    let vector = aliases.iter().find(|vector| vector.canonical.is_some()).unwrap();
    assert!(PunchOut::decode_detailed(&vector.password).unwrap().alias);
    assert!(!PunchOut::decode_detailed("005 737 5423").unwrap().alias);

    let (key, save) = (awkward::Key { r#async: 1 }, Awkward { hp: 100, ..Awkward::default() });
    let warnings = Awkward::decode_detailed(&save.encode(&key).unwrap(), &key).unwrap().warnings;
    assert_eq!(warnings.iter().collect::<Vec<_>>(), ["hp is over 99 {} \"really\""]);
    assert_eq!(save.warnings(&key), Ok(warnings));
    assert!(Awkward::default().warnings(&key).unwrap().is_empty());
}

#[test]
fn nothing_allocates() {
    let counted = allocation_counter::measure(|| {
        let save = Dungeon { name: "ADA".parse().unwrap(), ..Dungeon::default() };
        assert_eq!(Dungeon::decode(&save.encode_seeded(7).unwrap()), Ok(save));
        assert!(Mmx::decode(" ６３８５ 5336\n5364").unwrap().encode().is_ok());
        assert!(Mmx::decode("6385-5336-5365").is_err());
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
#[allow(dead_code)]
fn it_works_in_a_function_under_shadowed_names() {
    struct Option;
    struct Some;
    struct None;
    struct Ok;
    struct Err;
    struct Default;
    trait Iterator {}
    trait From {}

    #[password_scheme("schemes/awkward.pws", optimize = "size", module = types)]
    #[derive(Debug, PartialEq)]
    struct Result;

    let key = types::Key { r#async: 9 };
    let save =
        Result { r#type: 1, HP: -200, r#dyn: types::Default::FIRE_WAVE_2, ..Result::INITIAL };
    assert_eq!(Result::decode(&save.encode(&key).unwrap(), &key).unwrap(), save);
}
