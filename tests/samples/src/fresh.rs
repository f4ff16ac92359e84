//! Schemes that the optimiser is not tuned to. Most come in any size, for measuring growth.

use std::fmt::Write;

/// The name and source of each of the four in the benchmarks.
pub fn all() -> [(&'static str, String); 4] {
    [("long", long(260)), ("crc32", CRC32.to_owned()), ("deck", deck(2000)), ("wide", wide(500))]
}

/// A save of 20 bytes under a CRC-32, masked by a salt.
const CRC32: &str = r#"scheme crc32;

state {
    score: u32,
    seconds: 0..=359_999,
    stage: 1..=48,
    lives: 0..=99,
    rank: enum { cadet, pilot, captain, ace, legend },
    upgrades: [0..=5; 8],
    best: [u12; 4],
    medals: flags { bronze, silver, gold, pacifist, speed, perfect, secret },
}
salt { mask: u8 }

encode {
    move lsb(score, seconds, stage, lives, rank, upgrades, best, medals, 0 as u6)
        -> lsb(data: [u8; 19]);
    let check: u32 = crc(data, width: 32, poly: 0x04C11DB7, init: 0xFFFFFFFF, reflect: true, xor: 0xFFFFFFFF);
    for i in 0..19 { data[i] ^= (mask * (2 * i + 1)) % 256; }
    move msb(mask, data, check) -> msb(symbols: [u6; 32]);
    emit symbols;
}

password { alphabet: "A"..="Z" "a"..="z" "0"..="9" "+/", group: 8 }
"#;

/// A role-playing game's party in this many symbols, a multiple of 20, under a keystream.
pub fn long(symbols: u32) -> String {
    // Each member takes 120 bits, and so does everything else together.
    let (members, bytes) = (symbols / 20 - 1, symbols * 6 / 8 - 2);
    format!(
        r#"scheme long;

struct Member {{
    level: 1..=99,
    health: 0..=1999,
    power: 0..=1999,
    attack: 0..=999,
    defence: 0..=999,
    agility: 0..=999,
    luck: 0..=99,
    items: [u9; 6],
}}

state {{ party: [Member; {members}], coins: u32, spirits: u64, chapter: 0..=200 }}

encode {{
    move msb(party, coins, spirits, chapter) -> msb(data: [u8; {bytes}]);
    let check: u16 = sum([data[i] * (i % 7 + 1) for i in 0..{bytes}]) % 65536;
    for i in 0..{bytes} with h: u16 = check {{
        data[i] ^= h >> 8;
        next h = (h * 25173 + 13849) % 65536;
    }}
    move msb(data, check) -> msb(symbols: [u6; {symbols}]);
    for i in 0..{symbols} {{ symbols[i] += i % 64; }}
    emit symbols;
}}

password {{ alphabet: "A"..="Z" "a"..="z" "0"..="9" "!?", group: 10 }}
"#
    )
}

/// An automatic password for about this many bits: a deck of cards.
pub fn deck(bits: u32) -> String {
    // A card has 1,000 values, which is just under 10 bits.
    let cards = bits / 10;
    format!(
        "scheme deck;

struct Card {{ kind: 1..=250, rarity: enum {{ common, uncommon, rare, foil }} }}

state {{ cards: [Card; {cards}], wins: 0..=127 }}
"
    )
}

/// This many fields of mixed types, a multiple of 20, under a checksum.
pub fn wide(fields: u32) -> String {
    // Five fields in a row take 20 bits.
    let types = ["bool", "0..=9", "u7", "1..=50", "Mood"];
    let (mut declared, mut names) = (String::new(), String::new());
    for (number, ty) in (0..fields).zip(types.iter().cycle()) {
        writeln!(declared, "    field_{number}: {ty},").expect("a string takes all");
        writeln!(names, "        field_{number},").expect("a string takes all");
    }
    let (bytes, symbols) = (fields / 2, fields * 4 / 5 + 2);
    format!(
        r#"scheme wide;

enum Mood {{ calm, angry, asleep }}

state {{
{declared}}}

encode {{
    move lsb(
{names}    ) -> lsb(data: [u8; {bytes}]);
    let check: u10 = sum(data) % 1021;
    move lsb(data, check) -> lsb(symbols: [u5; {symbols}]);
    emit symbols;
}}

password {{ alphabet: "A"..="Z" "2"..="7" }}
"#
    )
}

/// A save block with a list of up to this many items, four bytes each.
pub fn slots(slots: u32) -> String {
    let bytes = 4 * slots;
    format!(
        "scheme slots;

struct Item {{ kind: 0..=59_999, count: 1..=999 }}
struct Raw {{ kind: u16, count: u16 }}

state {{ items: [Item; ..={slots}] }}

encode {{
    move (items else Raw {{ kind: 0xFFFF, count: 0xFFFF }}) -> raw: [Raw; {slots}];
    move lsb(raw) -> lsb(block: [u8; {bytes}]);
    emit block;
}}

bytes {{ }}
"
    )
}
