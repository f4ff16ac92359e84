//! Statements that turn the digits into a password: a tag if there is a secret, diffusion, and
//! the check symbol. Players hold passwords made this way, so none of it can ever change.

use pws_runtime::schema::{Struct, Type, bit_length};

use super::code::{Code, Digits, offset};
use super::names::variable;
use super::plan::Plan;
use super::settings::Secret;
use super::shape::join;

const SIPHASH: &str = include_str!("siphash.pws");

/// Two and three passes leave a measurable bias.
const PASSES: u32 = 4;

pub(super) struct Sealer<'a> {
    pub plan: &'a Plan,
    /// The scheme's own key, which has the shape of the plan's.
    pub key: &'a Struct,
    pub digits: &'a Digits,
    pub code: &'a mut Code,
}

impl Sealer<'_> {
    /// Leaves the digits scrambled, and `$check` beside them.
    pub fn seal(&mut self, secret: Option<Secret>) {
        self.code.declare(format!("const $SEED = {:#010x};", self.plan.seed));
        self.declare_mixer();
        let mut seed = "$SEED";
        let keyed = format!("$key_seed({})", self.arguments());
        let is_keyed = secret.is_none() && !self.key.fields.is_empty();
        if let Some(secret) = secret {
            self.tag(secret);
        } else if is_keyed {
            self.declare_key_seed();
            self.code.state(format!("let $keyed: u32 = {keyed};"));
            seed = "$keyed";
        }
        let size = self.digits.size();
        let start = |pass| format!("$start({pass}, {}, {seed})", offset(&size, 1));
        self.code.state("\n// Diffusion: each digit comes to depend on all the others.");
        for pass in 0..PASSES {
            let order =
                if pass % 2 == 0 { format!("0..{size}") } else { format!("rev(0..{size})") };
            self.code.state(format!(
                "for $i in {order} with $h: u32 = {} {{
                    $digits[$i] += $digit_of($h);
                    next $h = $mix($h, $digits[$i]);
                }}",
                start(pass)
            ));
        }
        self.declare_check();
        self.code.state(format!(
            "\nlet $check: $Digit = $check_symbol($digits, {size}, $digit_of({}));",
            start(PASSES)
        ));
        if is_keyed {
            self.code.state(format!("drop $keyed = {keyed};"));
        }
    }

    fn declare_mixer(&mut self) {
        let radix = self.plan.radix();
        self.code.declare(format!(
            "fn $mix($h: u32, $value: u32) -> u32 {{
                var $mixed: u32 = $h;
                $mixed += $value + 1;
                $mixed *= 0x9E37_79B1;
                $mixed ^ ($mixed >> 15)
            }}

            fn $start($pass: u32, $length: u32, $seed: u32) -> u32 {{
                $mix($mix($mix($mix(0, $pass), $length), $seed), 1)
            }}

            fn $digit_of($h: u32) -> $Digit {{ (($h >> 16) * {radix}) >> 16 }}"
        ));
    }

    /// All symbols, folded in a group, must give the target. `step` adds symbol `$d` to the sum
    /// `$c`, and `last` solves a step for the symbol that leads to `$target`.
    fn declare_check(&mut self) {
        let radix = self.plan.radix();
        let (two, odd) = (1 << radix.trailing_zeros(), radix >> radix.trailing_zeros());
        // Doubling in GF(2)[x] / (x^k + x + 1), where both x and x + 1 can be divided by.
        let doubled = |c: &str| format!("({c} * 2 % {two}) ^ ({c} / {} * 3)", two / 2);
        let low = doubled(&format!("$c % {two}"));
        let (group, step, last) = match (two, odd) {
            (1, _) => ("numbers modulo the alphabet's size", format!("(2 * $c + $d) % {odd}"), format!("($target - 2 * $c) % {odd}")),
            (2, _) => (
                "dihedral group, after Gumm",
                format!(
                    "let $turn = if $i % 2 == 1 && $d % 2 == 0 {{ 1 - $d / 2 }} else {{ $d / 2 }};
                    let $turned = if $c % 2 == 1 {{ $c / 2 - $turn }} else {{ $c / 2 + $turn }};
                    $turned % {odd} * 2 + ($c % 2 ^ $d % 2)"
                ),
                format!(
                    "let $flip = $c % 2 ^ $target % 2;
                    let $turn = if $c % 2 == 1 {{ $c / 2 - $target / 2 }} else {{ $target / 2 - $c / 2 }};
                    let $turned = if $size % 2 == 1 && $flip == 0 {{ 1 - $turn }} else {{ $turn }};
                    $turned % {odd} * 2 + $flip"
                ),
            ),
            (_, 1) => ("polynomials over GF(2)", format!("{} ^ $d", doubled("$c")), format!("{} ^ $target", doubled("$c"))),
            _ => (
                "pairs of an odd residue and a polynomial over GF(2)",
                format!("(2 * ($c / {two}) + $d / {two}) % {odd} * {two} + ({low} ^ $d % {two})"),
                format!("($target / {two} - 2 * ($c / {two})) % {odd} * {two} + ({low} ^ $target % {two})"),
            ),
        };
        let (array, range) = (self.digits.array(), self.digits.range());
        self.code.declare(format!(
            "// A sum in the {group}. Any one wrong symbol
            // changes it, and so does any swap of neighbours.
            fn $fold($c: $Digit, $d: $Digit, $i) -> $Digit {{
                {step}
            }}

            // The last symbol, which brings the sum to `target`.
            fn $check_symbol($digits: {array}, $size: {range}, $target: $Digit) -> $Digit {{
                var $c: $Digit = 0;
                for $i in 0..$size {{ $c = $fold($c, $digits[$i], $i); }}
                {last}
            }}"
        ));
    }

    fn arguments(&self) -> String {
        join(self.key.fields.iter().map(|field| variable(&field.name)))
    }

    /// A function's parameters for the key, and statements that feed them to a hash.
    fn absorb_key(&self, hash: &Hash) -> (String, String) {
        let parameter = |at| format!("$key_{at}");
        let fields = self.key.fields.iter().enumerate();
        let statements =
            fields.map(|(at, field)| hash.absorb(&parameter(at), &field.ty, 1)).collect();
        (join((0..self.key.fields.len()).map(parameter)), statements)
    }

    fn declare_key_seed(&mut self) {
        let (parameters, statements) = self.absorb_key(&Hash { step: "$mix", bits: 32 });
        self.code.declare(format!(
            "fn $key_seed({parameters}) -> u32 {{\nvar $h: u32 = $SEED;\n{statements}$h\n}}"
        ));
    }

    /// Puts a keyed hash of the seed, the size, the key and the digits above the number.
    fn tag(&mut self, secret: Secret) {
        let secret = match secret {
            Secret::Constant(secret) => {
                self.code.declare(format!(
                    "// Whoever can read this can forge passwords.\nconst $SECRET = {secret:#034x};"
                ));
                "$SECRET".into()
            }
            Secret::Field(at) => format!("$key_{at}"),
        };
        let (radix, width) = (self.plan.radix(), self.plan.tag());
        let (tags, per_word) = (self.plan.power(width), 64 / bit_length((radix - 1).into()));
        let (array, range, size) = (self.digits.array(), self.digits.range(), self.digits.size());
        let (parameters, statements) = self.absorb_key(&Hash { step: "$sip_word", bits: 64 });
        let comma = if parameters.is_empty() { "" } else { ", " };
        self.code.declare(SIPHASH);
        self.code.declare(format!(
            "fn $keyed_hash($digits: {array}, $size: {range}{comma}{parameters}) -> u64 {{
                var $h: [u64; 5] = $sip_word($sip_start({secret}), ($SEED << 32) + $size);
                {statements}var $word: u64 = 0;
                for $i in 0..$size {{
                    $word *= {radix};
                    $word += $digits[$i];
                    if ($i + 1) % {per_word} == 0 || $i + 1 == $size {{
                        $h = $sip_word($h, $word);
                        $word = 0;
                    }}
                }}
                $sip_finish($h)
            }}"
        ));
        let (arguments, body) = (self.arguments(), offset(&size, -i64::from(width)));
        self.code.state(format!(
            "
            // The tag takes the place of the top digits, which are zero so far.
            let $tag: 0..={} = $keyed_hash($digits, {size}{comma}{arguments}) % {tags};
            move radix($tag) -> radix(rev($tag_digits: [$Digit; {width}]));
            for $i in 0..{width} {{ swap $tag_digits[$i], $digits[{body} + $i]; }}
            drop $tag_digits = [0; {width}];",
            &tags - 1u32
        ));
    }
}

/// A hash whose state is `$h`.
struct Hash {
    /// The function that takes in one word.
    step: &'static str,
    bits: u32,
}

impl Hash {
    /// Statements that feed `x` to the hash. No two values of a type give the same words.
    fn absorb(&self, x: &str, ty: &Type, depth: usize) -> String {
        let word = |word: &str| format!("$h = {}($h, {word});\n", self.step);
        let part = format!("$part_{depth}");
        let fields = |x: &str, record: &Struct| -> String {
            record
                .fields
                .iter()
                .map(|field| self.absorb(&format!("{x}.{}", field.name), &field.ty, depth + 1))
                .collect()
        };
        let each = |element| {
            format!("for {part} in {x} {{\n{}}}\n", self.absorb(&part, element, depth + 1))
        };
        match ty {
            Type::Struct(record) => fields(x, record),
            Type::Array(element, _) => each(element),
            Type::List { element, .. } => word(&format!("len({x})")) + &each(element),
            Type::Optional(content) => {
                let (absent, present) =
                    (word("0"), word("1") + &self.absorb(&part, content, depth + 1));
                format!(
                    "match {x} {{\nnull => {{\n{absent}}}\nsome({part}) => {{\n{present}}}\n}}\n"
                )
            }
            Type::Enum(choice) if !ty.is_scalar() => {
                let arms = choice.variants.iter().map(|variant| {
                    let body = word(&variant.code.to_string()) + &fields(&part, &variant.payload);
                    format!("{}({part}) => {{\n{body}}}\n", variant.name())
                });
                format!("match {x} {{\n{}}}\n", arms.collect::<String>())
            }
            _ => {
                let held = match ty {
                    Type::Int(int) if int.bias > 0 => format!("({x} + {})", int.bias),
                    _ => x.into(),
                };
                let width = bit_length(ty.bounds().1);
                if width <= self.bits {
                    return word(&held);
                }
                let lows = (0..width).step_by(self.bits as usize);
                lows.map(|low| word(&format!("{held}[{low}..{}]", width.min(low + self.bits))))
                    .collect()
            }
        }
    }
}
