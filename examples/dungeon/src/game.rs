//! Thirty levels with three doors each, one of which hides a pit.

use std::io::{self, Write};

use crate::{Difficulty, Items, Save};

const DOORS: [&str; 3] = ["left", "middle", "right"];

/// The door with the pit, level by level.
const PITS: &[u8; 30] = b"rlmmrllrmlrrmlmrlmmlrlrmmrllmr";

/// Plays until the run ends or the player leaves.
pub fn run() -> io::Result<()> {
    let Some(mut save) = start()? else { return Ok(()) };
    loop {
        let items: Vec<_> = save.items.names().collect();
        println!("\nLevel {}. Lives: {}. Items: [{}].", save.level, save.lives, items.join(", "));
        let pit = PITS
            .iter()
            .zip(1..)
            .find(|&(_, level)| level == save.level)
            .map(|(&pit, _)| char::from(pit));
        let has_pit = |door: &str| door.chars().next() == pit;
        if save.items.contains(Items::LAMP) && save.level % 2 == 0 {
            DOORS
                .iter()
                .filter(|door| has_pit(door))
                .for_each(|door| println!("Your lamp shows a pit behind the {door} door."));
        }
        let answer = ask("left, middle, right or save?")?.unwrap_or("save".into()).to_lowercase();
        let is_meant = |word: &str| !answer.is_empty() && word.starts_with(&answer);
        if is_meant("save") {
            println!("Your password is {}", save.encode().map_err(io::Error::other)?);
            return Ok(());
        }
        match DOORS.into_iter().find(|door| is_meant(door)) {
            Some(door) if has_pit(door) => fall(&mut save),
            Some(_) if save.level == 30 => {
                let has_key = save.items.contains(Items::KEY);
                println!(
                    "Daylight! {}",
                    if has_key { "Your key opens the treasure chest." } else { "You are out." }
                );
                return Ok(());
            }
            Some(door) => descend(&mut save, door),
            None => {}
        }
        if save.lives == 0 {
            println!("That was your last life.");
            return Ok(());
        }
    }
}

/// Starts a run, or resumes one from its password.
fn start() -> io::Result<Option<Save>> {
    while let Some(answer) = ask("Type a password, or easy, normal or hard for a new game:")? {
        let (difficulty, lives) = match answer.to_lowercase().as_str() {
            "easy" => (Difficulty::Easy, 9),
            "normal" => (Difficulty::Normal, 6),
            "hard" => (Difficulty::Hard, 3),
            _ => {
                match Save::decode(&answer) {
                    Ok(save) => return Ok(Some(save)),
                    Err(error) => println!("That is no password: {error}."),
                }
                continue;
            }
        };
        return Ok(Some(Save { level: 1, lives, difficulty, items: Items::default() }));
    }
    Ok(None)
}

fn fall(save: &mut Save) {
    if save.items.contains(Items::ROPE) {
        save.items.remove(Items::ROPE);
        println!("A pit! Your rope saves you, and snaps.");
    } else {
        save.lives = save.lives.max(1) - 1;
        println!("A pit! You lose a life.");
    }
}

fn descend(save: &mut Save, door: &str) {
    save.level += 1;
    let found = match (save.level, door) {
        (4, _) if save.difficulty != Difficulty::Hard => Items::LAMP,
        (20, "left") => Items::KEY,
        (level, "middle") if level % 3 == 0 => Items::ROPE,
        _ => return,
    };
    save.items.insert(found);
    found.names().for_each(|name| println!("You find a {name}."));
}

/// The player's next line, or `None` at the end of input.
fn ask(question: &str) -> io::Result<Option<String>> {
    print!("{question} ");
    io::stdout().flush()?;
    io::stdin().lines().next().map(|line| Ok(line?.trim().to_owned())).transpose()
}
