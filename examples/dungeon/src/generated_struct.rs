//! The game, with a save struct that the macro fills in from the scheme.

mod game;

use dungeon::{Difficulty, Items};
use pws_macros::password_scheme;

/// Everything that a password restores.
#[password_scheme("dungeon.pws")]
pub struct Save;

fn main() -> std::io::Result<()> {
    game::run()
}
