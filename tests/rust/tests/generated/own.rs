//! Structs that list their own fields.

use pws_macros::password_scheme;
use pws_runtime::{DecodeError, EncodeError, List, Site};

#[password_scheme("schemes/dungeon.pws", module = plain)]
#[derive(Debug, PartialEq)]
struct Plain;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Hard(u8);

impl From<dungeon::Difficulty> for Hard {
    fn from(difficulty: dungeon::Difficulty) -> Hard {
        Hard(difficulty.code())
    }
}

impl TryFrom<Hard> for dungeon::Difficulty {
    type Error = ();

    fn try_from(hard: Hard) -> Result<Self, ()> {
        dungeon::Difficulty::from_code(hard.0).ok_or(())
    }
}

#[password_scheme("schemes/dungeon.pws")]
#[derive(Clone, Debug, PartialEq)]
struct Game {
    name: String,
    level: usize,
    warmth: i32,
    difficulty: Hard,
    items: dungeon::Items,
    potions: Vec<u32>,
    scores: [i64; 2],
    pet: Option<u16>,
}

/// An alias hides its width from the macro.
type Byte = u8;

#[password_scheme("schemes/dungeon.pws", module = narrow)]
#[derive(Debug)]
struct Narrow {
    name: pws_runtime::Text<narrow::Letter, 4>,
    level: u8,
    warmth: i8,
    difficulty: narrow::Difficulty,
    items: narrow::Items,
    potions: List<u16, 3>,
    scores: [Byte; 2],
    pet: Option<u8>,
}

fn game() -> Game {
    Game {
        name: "ADA".to_owned(),
        level: 30,
        warmth: -20,
        difficulty: Hard(2),
        items: dungeon::Items::ROPE,
        potions: vec![9, 1],
        scores: [0, 256],
        pet: Some(15),
    }
}

#[test]
fn fields_are_matched_by_name() {
    let password = game().encode().unwrap();
    assert_eq!(Game::decode(&password), Ok(game()));
    let plain = Plain::decode(&password).unwrap();
    assert_eq!((plain.level, plain.warmth, plain.scores), (30, -20, [0, 256]));
    assert_eq!(plain.encode().unwrap(), password);
}

#[test]
fn nothing_is_truncated() {
    let refused = |game: Game| match game.encode() {
        Err(EncodeError::OutOfRange { site, .. }) => site.name,
        other => panic!("{other:?}"),
    };
    assert_eq!(refused(Game { level: 256 + 1, ..game() }), "level");
    assert_eq!(refused(Game { level: 31, ..game() }), "level");
    assert_eq!(refused(Game { scores: [-1, 0], ..game() }), "scores");
    assert_eq!(refused(Game { potions: vec![1; 4], ..game() }), "potions");
    assert_eq!(refused(Game { name: "ada".to_owned(), ..game() }), "name");
    assert_eq!(refused(Game { difficulty: Hard(3), ..game() }), "difficulty");

    let narrow = Narrow::decode(&game().encode().unwrap());
    assert!(matches!(
        narrow,
        Err(DecodeError::OutOfRange { site: Site { name: "scores", .. }, .. })
    ));
    let fits = Game { scores: [0, 255], ..game() }.encode().unwrap();
    assert_eq!(Narrow::decode(&fits).unwrap().encode().unwrap(), fits);
}
