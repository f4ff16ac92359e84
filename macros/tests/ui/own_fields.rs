use pws_macros::password_scheme;

#[password_scheme("dungeon.pws", module = slip)]
struct Slip {
    levle: u8,
    gold: u16,
    items: slip::Items,
}

#[password_scheme("dungeon.pws", module = lacking)]
struct Lacking {
    level: u8,
}

#[password_scheme("dungeon.pws", module = extra)]
struct Extra {
    level: u8,
    gold: u16,
    items: extra::Items,
    volume: f32,
}

#[password_scheme("dungeon.pws", module = narrow)]
struct Narrow {
    level: u8,
    gold: u8,
    items: narrow::Items,
}

fn main() {}
