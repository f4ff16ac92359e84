//! The same game, with a struct of its own that the macro matches to the scheme by name.

mod game;

use dungeon::{Difficulty, Items};
use pws_macros::password_scheme;

/// Everything that a password restores. Any integer type that is wide enough will do.
#[password_scheme("dungeon.pws")]
pub struct Save {
    items: Items,
    difficulty: Difficulty,
    level: usize,
    lives: i32,
}

fn main() -> std::io::Result<()> {
    game::run()
}
