use pws_macros::password_scheme;

#[password_scheme("missing.pws")]
struct Missing;

#[password_scheme("dungeon.pws", optimize = "fast")]
struct Fast;

#[password_scheme]
struct Pathless;

#[password_scheme("dungeon.pws", module = tuple)]
struct Tuple(u8);

#[password_scheme("dungeon.pws")]
enum Choice {}

#[derive(PartialEq)]
#[password_scheme("dungeon.pws", module = early)]
struct Early;

fn main() {}
