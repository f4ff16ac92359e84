//! Faxanadu: a string of bits of varying length, in base 64.

use pws_runtime::schema::Value;
use pws_samples::{items, number};

use super::{Baseline, Fault, Printed, list, numbers, text};

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789,?";
static CODES: text::Codes = text::codes(ALPHABET);

/// For weapons, armour, shields, magic and items: the bits of a code and of a count, and the
/// greatest count.
const KINDS: [(u32, u32, u8); 5] = [(2, 3, 4), (2, 3, 4), (2, 3, 4), (3, 3, 4), (5, 4, 8)];

/// The codec.
pub struct Faxanadu;

/// The state and the salt. Lists are filled out with zeros.
#[derive(Debug, Default, PartialEq)]
pub struct Save {
    town: u8,
    title: u8,
    special_items: u8,
    quests: u8,
    equipped: [Option<u8>; 5],
    carried: [([u8; 8], u8); 5],
    padding: u8,
    extra: ([u8; 21], u8),
}

/// Up to 192 bits, highest first, with a spare word so that no access needs a branch.
#[derive(Default)]
struct Bits {
    words: [u64; 4],
    at: u32,
}

impl Bits {
    /// Appends the top `count` bits of `bits`, whose others are zero.
    #[inline]
    fn put(&mut self, bits: u64, count: u32) {
        let (word, offset) = (self.at as usize / 64, self.at % 64);
        self.words[word % 4] |= bits >> offset;
        self.words[(word + 1) % 4] |= bits << 1 << (63 - offset);
        self.at += count;
    }

    /// The 64 bits from here on.
    #[inline]
    fn peek(&self) -> u64 {
        let (word, offset) = (self.at as usize / 64, self.at % 64);
        self.words[word % 4] << offset | self.words[(word + 1) % 4] >> 1 >> (63 - offset)
    }

    #[inline]
    fn byte_sum(&self) -> u8 {
        const EVEN: u64 = 0x00FF_00FF_00FF_00FF;
        let lanes: u64 =
            self.words[..3].iter().map(|word| (word & EVEN) + (word >> 8 & EVEN)).sum();
        (lanes.wrapping_mul(0x0001_0001_0001_0001) >> 48) as u8
    }
}

impl Baseline for Faxanadu {
    const NAME: &str = "faxanadu";
    type Save = Save;
    type Text = Printed<32>;

    fn save(state: &Value, salt: &Value) -> Save {
        let [town, title, special_items, quests] = numbers(state).map(|n| n as u8);
        let fields = items(state);
        Save {
            town,
            title,
            special_items,
            quests,
            equipped: std::array::from_fn(|i| {
                items(&fields[4 + i]).first().map(|v| number(v) as u8)
            }),
            carried: std::array::from_fn(|i| list(&fields[9 + i])),
            padding: numbers::<1>(salt)[0] as u8,
            extra: list(&items(salt)[1]),
        }
    }

    #[inline]
    fn encode(save: &Save) -> Result<Printed<32>, Fault> {
        let flags = u16::from_le_bytes([save.special_items, save.quests]).reverse_bits();
        let mut head = u64::from(save.town << 4 | save.title) << 16 | u64::from(flags);
        let mut count = 36;
        for (equipped, (width, ..)) in save.equipped.iter().zip(KINDS) {
            let (field, bits) = equipped.map_or((0, 1), |code| (1 << width | code, width + 1));
            (head, count) = (head << bits | u64::from(field), count + bits);
        }
        let mut bits = Bits::default();
        bits.put(head << (64 - count), count);
        for ((codes, len), (width, count_width, most)) in save.carried.iter().zip(KINDS) {
            let all = codes[..most.into()]
                .iter()
                .fold(u64::from(*len), |all, &code| all << width | u64::from(code));
            let room = count_width + width * u32::from(most);
            bits.put(all << (64 - room), count_width + width * u32::from(*len));
        }
        let spare = bits.at.next_multiple_of(6) - bits.at;
        let (extra, len) = (&save.extra.0[..save.extra.1.into()], (bits.at + spare) / 6);
        let len = len + extra.len() as u32;
        if save.padding >> spare != 0 || len > 31 || extra.iter().any(|&code| code > 63) {
            return Err(Fault::Range);
        }
        bits.put(u64::from(save.padding) << 1 << (63 - spare), spare);
        extra.iter().for_each(|&code| bits.put(u64::from(code) << 58, 6));
        bits.words[0] |= u64::from(len) << 51;
        bits.words[0] |= u64::from(bits.byte_sum().wrapping_neg()) << 56;
        let mut bytes = [0; 32];
        for (group, characters) in (0..).zip(bytes.as_chunks_mut::<8>().0) {
            bits.at = 48 * group;
            let next = bits.peek();
            *characters = std::array::from_fn(|i| ALPHABET[(next >> (58 - 6 * i)) as usize % 64]);
        }
        Ok(Printed { bytes, len })
    }

    #[inline]
    fn decode(password: &str) -> Result<Save, Fault> {
        let (symbols, len) = text::read::<32>(password, &CODES)?;
        if !(10..=31).contains(&len) {
            return Err(Fault::Length(len as u32));
        }
        let mut bits = Bits::default();
        for group in symbols.as_chunks::<8>().0 {
            bits.put(group.iter().fold(0, |all, &symbol| all << 6 | u64::from(symbol)) << 16, 48);
        }
        let head = bits.words[0];
        if head >> 51 & 31 != len as u64 || bits.byte_sum() != 0 {
            return Err(Fault::Check);
        }
        let [special_items, quests] = ((head >> 28) as u16).reverse_bits().to_le_bytes();
        let (town, title) = ((head >> 48) as u8 & 7, (head >> 44) as u8 & 15);
        let mut save = Save { town, title, special_items, quests, ..Save::default() };
        bits.at = 36;
        for (equipped, (width, ..)) in save.equipped.iter_mut().zip(KINDS) {
            let next = head << bits.at;
            *equipped = (next >> 63 != 0).then_some((next << 1 >> (64 - width)) as u8);
            bits.at += 1 + width * (next >> 63) as u32;
        }
        for ((codes, count), (width, count_width, most)) in save.carried.iter_mut().zip(KINDS) {
            let next = bits.peek();
            *count = (next >> (64 - count_width)) as u8;
            if *count > most {
                return Err(Fault::Range);
            }
            let used = width * u32::from(*count);
            let live = next << count_width & !(u64::MAX >> used);
            for (i, code) in (0..).zip(&mut codes[..most.into()]) {
                *code = (live << (width * i) >> (64 - width)) as u8;
            }
            bits.at += count_width + used;
        }
        let first_extra = bits.at.div_ceil(6);
        let extra = symbols[..len].get(first_extra as usize..).ok_or(Fault::Length(len as u32))?;
        save.padding = (bits.peek() >> 1 >> (63 - (6 * first_extra - bits.at))) as u8;
        save.extra.1 = extra.len() as u8;
        save.extra.0.iter_mut().zip(extra).for_each(|(slot, &code)| *slot = code);
        Ok(save)
    }
}
