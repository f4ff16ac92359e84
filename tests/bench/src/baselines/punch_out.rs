//! Punch-Out: ten digits, with aliases and fixed pass keys.

use pws_runtime::schema::Value;

use super::{Baseline, Fault, Printed, numbers, text};

const OFFSET: [u8; 10] = [6, 3, 5, 7, 9, 0, 1, 4, 2, 8];
const SPECIAL: [u64; 6] =
    [0x0073735963, 0x1357924680, 0x1061130120, 0x0755416113, 0x8004222602, 0x2068822040];
const BITS: u32 = (1 << 28) - 1;

static CODES: text::Codes = text::codes(b"0123456789");

/// The codec.
pub struct PunchOut;

/// The state.
#[derive(Debug, PartialEq)]
pub struct Save {
    wins: u8,
    losses: u8,
    knockouts: u8,
    circuit: u8,
}

impl Save {
    #[inline]
    fn is_allowed(&self) -> bool {
        let most = if self.wins >= 10 { self.wins } else { 11 * self.wins };
        (3..=99).contains(&self.wins) & (self.losses <= 2) & (self.knockouts <= most)
    }
}

/// What fails the ordinary checks may still be a fixed pass key.
#[cold]
fn refuse(digits: [u8; 10], fault: Fault) -> Fault {
    let packed = digits.iter().fold(0, |packed, &digit| packed << 4 | u64::from(digit));
    if SPECIAL.contains(&packed) { Fault::Special } else { fault }
}

/// The 30 bits of raw digits of which some are 8 or 9.
#[cold]
fn fold_surplus(raw: [u8; 10]) -> Option<u32> {
    let rotated = raw[9] & 3 != 0;
    let mut bits = raw.iter().fold(0, |bits, &digit| bits << 3 | u32::from(digit & 7));
    for i in (0..10).filter(|&i| raw[i] > 7) {
        match i {
            0 if rotated => bits |= 4,
            8 if !rotated => return None,
            1.. if rotated || i % 2 == 1 => bits |= 1 << (30 - 3 * i),
            _ => {}
        }
    }
    Some(bits)
}

impl Baseline for PunchOut {
    const NAME: &str = "punch-out";
    type Save = Save;
    type Text = Printed<12>;

    fn save(state: &Value, _: &Value) -> Save {
        let [wins, losses, knockouts, circuit] = numbers(state).map(|n| n as u8);
        Save { wins, losses, knockouts, circuit }
    }

    #[inline]
    fn encode(save: &Save) -> Result<Printed<12>, Fault> {
        if !save.is_allowed() {
            return Err(Fault::Range);
        }
        let [wins, losses, knockouts, circuit] =
            [save.wins, save.losses, save.knockouts, save.circuit].map(u32::from);
        let (wt, wu, kt, ku) = (wins / 10, wins % 10, knockouts / 10, knockouts % 10);
        let sum = 255 - (wt + wu + kt + ku + losses);
        let row = |sum: u32, high: u32, low: u32| (sum & 3) << 4 | high & 12 | low & 3;
        let bits = row(sum >> 4, wt, ku) << 22
            | row(sum >> 2, ku, wt) << 16
            | row(sum, kt, wu) << 10
            | row(sum >> 6, wu, kt) << 4
            | losses << 2
            | circuit;
        let turns = (1 + losses + circuit) % 3;
        let bits = ((bits << turns | bits >> (28 - turns)) & BITS) << 2 | turns;
        let [a, b, c, d, e, f, g, h, i, j] = std::array::from_fn(|i| {
            b"01234567890123456"[(bits >> (27 - 3 * i)) as usize % 8 + usize::from(OFFSET[i])]
        });
        Ok(Printed::whole([a, b, c, b' ', d, e, f, b' ', g, h, i, j]))
    }

    #[inline]
    fn decode(password: &str) -> Result<Save, Fault> {
        let digits = text::read_exactly::<10>(password, &CODES)?;
        let raw: [u8; 10] = std::array::from_fn(|i| {
            let difference = digits[i].wrapping_sub(OFFSET[i]);
            difference.min(difference.wrapping_add(10))
        });
        let bits = if raw.iter().fold(0, |any, digit| any | digit) < 8 {
            raw.iter().fold(0, |bits, &digit| bits << 3 | u32::from(digit))
        } else {
            fold_surplus(raw).ok_or_else(|| refuse(digits, Fault::Check))?
        };
        let (turns, bits) = (bits & 3, bits >> 2);
        let bits = (bits >> turns | bits << (28 - turns)) & BITS;
        let [a, b, c, d] = [22, 16, 10, 4].map(|place| bits >> place & 63);
        let sum = a & 48 | (b >> 4) << 2 | c >> 4 | (d >> 4) << 6;
        let (wt, ku, kt, wu) = (a & 12 | b & 3, b & 12 | a & 3, c & 12 | d & 3, d & 12 | c & 3);
        let (losses, circuit) = (bits >> 2 & 3, bits & 3);
        if sum + wt + wu + kt + ku + losses != 255 || turns != (1 + losses + circuit) % 3 {
            return Err(refuse(digits, Fault::Check));
        }
        let (wins, knockouts) = ((10 * wt + wu) as u8, (10 * kt + ku) as u8);
        let save = Save { wins, losses: losses as u8, knockouts, circuit: circuit as u8 };
        if wu > 9 || ku > 9 || circuit > 2 || !save.is_allowed() {
            return Err(refuse(digits, Fault::Range));
        }
        Ok(save)
    }
}
