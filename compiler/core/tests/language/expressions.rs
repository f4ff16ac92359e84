//! Expressions are exact mathematics. They are compared with `i128` arithmetic, and functions
//! with published or separately computed values.

use pws_compiler::Data;
use pws_runtime::schema::Value;

use crate::scheme;

/// An expression in `a` and `b`, as text and as a function.
type Both = (String, Box<dyn Fn(i128, i128) -> i128>);

struct Random(u64);

impl Random {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) % bound
    }

    fn expression(&mut self, depth: u32) -> Both {
        if depth == 0 {
            let number = i128::from(self.below(19)) - 9;
            return match self.below(3) {
                0 => ("a".to_owned(), Box::new(|a, _| a)),
                1 => ("b".to_owned(), Box::new(|_, b| b)),
                _ => (format!("({number})"), Box::new(move |_, _| number)),
            };
        }
        type Operator = (&'static str, fn(i128, i128) -> i128);
        const OPERATORS: [Operator; 19] = [
            ("X + Y", |x, y| x + y),
            ("X - Y", |x, y| x - y),
            ("X * Y", |x, y| x * y),
            ("X / max(Y, 1)", |x, y| x.div_euclid(y.max(1))),
            ("X % max(Y, 1)", |x, y| x.rem_euclid(y.max(1))),
            ("X & Y", |x, y| x & y),
            ("X | Y", |x, y| x | y),
            ("X ^ Y", |x, y| x ^ y),
            ("X << Y % 4", |x, y| x << y.rem_euclid(4)),
            ("X >> Y % 5", |x, y| x >> y.rem_euclid(5)),
            ("X < Y", |x, y| (x < y).into()),
            ("X == Y", |x, y| (x == y).into()),
            ("min(X, -Y)", |x, y| x.min(-y)),
            ("sum([X, Y, -1])", |x, y| x + y - 1),
            ("X in -2..Y", |x, y| (-2..y).contains(&x).into()),
            ("X[Y % 6]", |x, y| x >> y.rem_euclid(6) & 1),
            ("gap(X, Y)", |x, y| (x - y).abs()),
            ("walk(X, Y % 4)", |x, y| {
                (0..y.rem_euclid(4)).fold(x, |x, i| if x < i { 2 - x } else { x - 3 })
            }),
            ("match X { 0 => Y, -3..=2 | 7 => 5, _ => -Y }", |x, y| match x {
                0 => y,
                -3..=2 | 7 => 5,
                _ => -y,
            }),
        ];
        let (text, apply) = OPERATORS[self.below(OPERATORS.len() as u64) as usize];
        let shallower = self.below(depth.into()) as u32;
        let ((x, left), (y, right)) = (self.expression(depth - 1), self.expression(shallower));
        let x = if text.starts_with("X[") { format!("({x} + 0)") } else { x };
        let text = text.replace('Y', "\0").replace('X', &x).replace('\0', &y);
        (format!("({text})"), Box::new(move |a, b| apply(left(a, b), right(a, b))))
    }
}

#[test]
fn arithmetic_is_exact() {
    let mut random = Random(1);
    for _ in 0..150 {
        let (text, expected) = random.expression(3);
        let scheme = scheme(&format!(
            "fn gap(x, y) {{ if x >= y {{ x - y }} else {{ y - x }} }}
             fn walk(x, n) {{
                 var at = x;
                 for i in 0..n {{ if at < i {{ at = 2 - at; }} else {{ at -= 3; }} }}
                 at
             }}
             state {{ a: -4..=5, b: 1..=6 }}
             encode {{ let r: u32 = {text} % (1 << 32); emit r[0..8], r[8..16], r[16..24], r[24..32], radix(a), b; }}
             bytes {{ }}"
        ));
        for (a, b) in (-4i128..=5).flat_map(|a| (1..=6).map(move |b| (a, b))) {
            let state = Value::Items([a + 4, b].map(|held| Value::Number(held as u128)).to_vec());
            let symbols = scheme.encode(&Data { state, ..scheme.initial() }).unwrap().symbols;
            let found = u32::from_le_bytes([0, 1, 2, 3].map(|at| symbols[at] as u8));
            assert_eq!(found, expected(a, b) as u32, "{text} for a = {a}, b = {b}");
        }
    }
}

/// Checks that conditions hold where `data` is the bytes of "123456789", at compile time and
/// at run time.
fn holds(functions: &str, conditions: &[&str]) {
    let rules: String =
        conditions.iter().map(|condition| format!("require {condition};\n")).collect();
    let ending = "bytes { } example \"313233343536373839\"";
    scheme(&format!(
        "{functions} {rules} state {{ data: [u8; 9] }} encode {{ emit data; }} {ending} {{ data: [0x31 + i for i in 0..9] }}"
    ));
    scheme(&format!(
        "{functions} {rules} const data: [u8; 9] = [0x31 + i for i in 0..9]; encode {{ emit data; }} {ending} {{ }}"
    ));
}

/// The check values are those of Greg Cook's catalogue of parametrised CRC algorithms.
#[test]
fn crcs_match_the_catalogue() {
    holds(
        "",
        &[
            "crc(data, width: 3, poly: 0x3, xor: 0x7) == 0x4",
            "crc(data, width: 5, poly: 0x05, init: 0x1F, reflect: true, xor: 0x1F) == 0x19",
            "crc(data, width: 8, poly: 0x07) == 0xF4",
            "crc(data, width: 12, poly: 0x80F, reflect_out: true) == 0xDAF",
            "crc(data, width: 16, poly: 0x1021) == 0x31C3",
            "crc(data, width: 16, poly: 0x1021, init: 0xB2AA, reflect: true) == 0x63D0",
            "crc(data, width: 32, poly: 0x04C11DB7, init: 0xFFFFFFFF, reflect: true, xor: 0xFFFFFFFF) == 0xCBF43926",
            "crc(data, width: 64, poly: 0x42F0E1EBA9EA3693) == 0x6C40DF5F0B497347",
            "crc(msb(data) as [u6], width: 16, poly: 0x1021) == 0x31C3",
            "crc(msb(data) as [u24], width: 16, poly: 0x1021) == 0x31C3",
        ],
    );
}

#[test]
fn functions_and_built_ins() {
    holds(
        "fn carry(d: [u8]) -> u8 {
             var total = 0;
             for x in d { total += 3 * x; if total > 255 { total = total % 256 + total / 256; } }
             total % 256
         }
         fn wrapping(d: [u8]) -> u8 { var total: u8 = 0; for x in d { total += x; } total }
         fn find(d: [u8; 9], x: u8) -> 0..=9 {
             for i in 0..9 { if d[i] == x { return i; } }
             9
         }
         fn sorted_down(d: [u8; 9]) -> [u8; 9] {
             var out = d;
             for round in 0..8 { for i in 0..8 { if out[i] < out[i + 1] { swap out[i], out[i + 1]; } } }
             out
         }
         fn lcg(seed: u64) -> u64 { (seed * 6364136223846793005 + 1) % (1 << 64) }
         fn with_bit(x: u8) -> u8 { var y: u8 = x; y[7] = 1; y[0..2] ^= 3; y }
         struct Point { x: u8, y: u8 = 7 }
         const POINTS = [Point { x: 1 }, Point { x: 2, y: 3 }];
         const RAGGED = [[], [1], [2, 49]];",
        &[
            "carry(data) == 156",
            "wrapping(data) == 221 && sum(data) == 477",
            "find(data, 0x34) == 3 && find(data, 0) == 9",
            "sorted_down(data) == rev(data)",
            "lcg(lcg(data[0])) == 0x529E2B2F9915C8C7",
            "with_bit(data[0]) == 0xB2",
            "xor(data) == 0x31 && parity(data) == 1 && count(data) == 33",
            "min(data) == 0x31 && max(data, 3) == 0x39 && len(data[2..5]) == 3",
            "any(data) && all([x > 0x30 for x in data]) && !all(data[0] & 2, 1)",
            "(data[0] <<< 4) == 0x13 && (data[0] >>> -1) == 0x62 && rev(data[0]) == 0x8C && !data[0] == 0xCE",
            "lsb(data[0], data[1]) == 0x3231 && radix(data[0], 3 as 1..=5) == 49 * 5 + 2",
            "POINTS[data[0] % 2].y == 3 && POINTS[data[1] % 2] == Point { x: 1, y: 7 }",
            "data[0] in RAGGED[data[1] % 3] && !(data[0] in RAGGED[data[0] % 3])",
        ],
    );
}
