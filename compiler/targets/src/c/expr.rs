//! Prints expressions in the narrowest arithmetic that gives the bits that are needed.
//!
//! `int` may have 16 bits or 32. Signed arithmetic is used only where it provably stays from 0 to
//! 32,767, and `unsigned` arithmetic is trusted only for its low 16 bits.

use pws_compiler::ir::{Expr, Node, Op, Unary, VarId, bit_length, mask};

use super::code::{Width, number};
use super::support::Support;

/// The greatest `int` on every compiler.
const INT_MAX: u128 = 0x7FFF;

/// Where a variable is in C.
#[derive(Clone, Debug)]
pub struct Place {
    /// The lvalue, with `@` for the index if there is one.
    pub pattern: String,
    /// The type of a cell.
    pub width: Width,
}

/// The type of a C expression once it is promoted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// Perhaps `int`, but never negative.
    Int,
    Unsigned,
    Word,
}

/// A C expression that can stand as an operand. The bits that were asked for are right.
struct Term {
    text: String,
    rank: Rank,
    /// The C value never exceeds this.
    max: u128,
    /// Whether all the other bits are right too.
    exact: bool,
}

impl Term {
    fn stored(text: String, width: Width, max: u128) -> Term {
        let rank = if width == Width::Word { Rank::Word } else { Rank::Int };
        Term { text, rank, max: max.min(width.max()), exact: true }
    }

    /// Keeps the low bits.
    fn cut(self, width: Width) -> Term {
        let exact = self.exact && self.max <= width.max();
        Term { exact, ..Term::stored(format!("({}){}", width.name(), self.text), width, self.max) }
    }

    fn raise(self, rank: Rank) -> Term {
        match rank {
            _ if self.rank >= rank => self,
            Rank::Word => Term { text: format!("(u32){}", self.text), rank, ..self },
            _ if self.is_literal() => Term { text: self.text + "u", rank, ..self },
            _ => Term { text: format!("(unsigned){}", self.text), rank, ..self },
        }
    }

    fn is_literal(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }
}

/// Prints the expressions of one program.
pub struct Printer<'a> {
    /// The place of each variable that is used.
    pub places: &'a [Option<Place>],
    /// Collects tables and helper functions.
    pub support: &'a mut Support,
}

impl Printer<'_> {
    /// The value, which is known to fit, ready to be stored in that type.
    pub fn value(&mut self, expr: &Expr, width: Width) -> String {
        let term = self.low(expr, width.bits());
        let plain =
            expr.constant().is_some() || matches!(expr.node(), Node::Load(..) | Node::Lookup(..));
        if width == Width::Word || (plain && term.max <= width.max()) {
            bare(term.text)
        } else if term.text.starts_with(&format!("({})", width.name())) {
            term.text
        } else {
            term.cut(width).text
        }
    }

    /// A condition, without parentheses around it.
    pub fn condition(&mut self, expr: &Expr) -> String {
        bare(self.test(expr, true))
    }

    /// The opposite of a condition, without parentheses around it.
    pub fn refusal(&mut self, expr: &Expr) -> String {
        bare(self.test(expr, false))
    }

    /// An operand that is true when the condition is `wanted`. Jumps cost an 8-bit machine far
    /// less than making zeros and ones.
    fn test(&mut self, expr: &Expr, wanted: bool) -> String {
        let one = |operand: &Expr| operand.constant() == Some(1);
        match expr.node() {
            Node::Binary(op @ (Op::And | Op::Or), a, b) if a.max() <= 1 && b.max() <= 1 => {
                let sign = if (*op == Op::And) == wanted { "&&" } else { "||" };
                format!("({} {sign} {})", self.test(a, wanted), self.test(b, wanted))
            }
            Node::Binary(Op::Xor, a, b) if one(b) && a.max() <= 1 => self.test(a, !wanted),
            Node::Binary(Op::Eq | Op::Ne | Op::Lt | Op::Le, ..) => {
                let asked = if wanted { expr.clone() } else { expr.not() };
                match asked.node() {
                    Node::Binary(Op::And | Op::Shr, ..) => self.test(&asked, true),
                    Node::Binary(op @ (Op::Eq | Op::Ne), a, b)
                        if b.constant() == Some(0)
                            && matches!(a.node(), Node::Binary(Op::Or, ..))
                            && range(a).1 <= Width::Byte.max() =>
                    {
                        let sign = if *op == Op::Eq { "!" } else { "" };
                        format!("{sign}{}", self.exact(a).cut(Width::Byte).text)
                    }
                    _ => self.exact(&asked).text,
                }
            }
            Node::Binary(Op::And | Op::Shr, ..) if let Some(bits) = unshifted(expr) => {
                format!("{}{}", if wanted { "" } else { "!" }, self.exact(&bits).text)
            }
            // Compilers warn of such arithmetic as a condition.
            Node::Binary(Op::Mul | Op::Shl, ..) | Node::Select(..) => {
                format!("({} {} 0)", self.exact(expr).text, if wanted { "!=" } else { "==" })
            }
            _ => format!("{}{}", if wanted { "" } else { "!" }, self.exact(expr).text),
        }
    }

    /// A cell of a variable.
    pub fn cell(&mut self, var: VarId, index: &Expr) -> (String, Width) {
        let place = self.places[var.0 as usize].as_ref().expect("every used variable has a place");
        (self.element(&place.pattern, index), place.width)
    }

    fn element(&mut self, pattern: &str, index: &Expr) -> String {
        // A constant offset is free in an address, where it would make an index wider.
        if let Node::Binary(Op::Add, rest, offset) = index.node()
            && let (Some(array), Some(offset)) = (pattern.strip_suffix("[@]"), offset.constant())
            && index.max() <= Width::Word.max()
        {
            return format!("({array} + {})[{}]", number(offset), bare(self.exact(rest).text));
        }
        pattern.replace('@', &bare(self.exact(index).text))
    }

    /// The whole value, as arithmetic that wraps at 32 bits gives it.
    fn exact(&mut self, expr: &Expr) -> Term {
        self.fitting(expr, range(expr).1)
    }

    /// The whole value, which is known not to exceed `max`.
    fn fitting(&mut self, expr: &Expr, max: u128) -> Term {
        let width = Width::holding(max);
        let term = self.compute(expr, width.bits());
        let term = if term.exact || width == Width::Word { term } else { term.cut(width) };
        Term { exact: true, max: term.max.min(max), ..term }
    }

    /// A term whose low `need` bits are right.
    fn low(&mut self, expr: &Expr, need: u32) -> Term {
        let max = range(expr).1;
        if Width::holding(max) < Width::of(need) {
            self.fitting(expr, max)
        } else {
            self.compute(expr, need.min(32))
        }
    }

    fn compute(&mut self, expr: &Expr, need: u32) -> Term {
        let term = match expr.node() {
            Node::Const(value) => literal(*value, need),
            Node::Load(var, index) => {
                let (text, width) = self.cell(*var, index);
                Term::stored(text, width, expr.max())
            }
            Node::Lookup(table, index) => {
                let pattern = self.support.table(table) + "[@]";
                Term::stored(
                    self.element(&pattern, index),
                    Width::holding(table.max()),
                    table.max(),
                )
            }
            Node::Unary(op, a) => {
                assert!(!matches!(op, Unary::Reverse(_)), "lowering removes reversals");
                let width = Width::holding(range(a).1);
                let call = format!("{}({})", self.support.helper(*op, width), self.value(a, width));
                Term::stored(call, Width::Byte, expr.max())
            }
            Node::Select(condition, a, b) => {
                let (mut a, b) = (self.low(a, need), self.low(b, need));
                // If cc65 2.18 must widen the first arm itself, a choice in the second may jump
                // into that code, and lose its upper bytes.
                if b.max > Width::Byte.max() && b.text.contains('?') {
                    a = a.raise(b.rank.max(Rank::Unsigned));
                }
                let (a, b) = balance(a, b);
                Term {
                    text: format!("({} ? {} : {})", self.test(condition, true), a.text, b.text),
                    rank: a.rank.max(b.rank),
                    max: a.max.max(b.max),
                    exact: a.exact && b.exact,
                }
            }
            Node::Binary(op @ (Op::Eq | Op::Ne | Op::Lt | Op::Le), a, b) => self.compare(*op, a, b),
            Node::Binary(op @ (Op::Div | Op::Rem), a, b) => {
                let (a, b) = (self.exact(a), self.exact(b));
                let rank = a.rank.max(b.rank).max(Rank::Unsigned);
                let max = a.max.min(expr.max());
                Term { text: join(&a.raise(rank), *op, &b), rank, max, exact: true }
            }
            Node::Binary(Op::Shr, a, b) => self.shift_right(a, b, need),
            Node::Binary(op, a, b) => self.arithmetic(expr, *op, a, b, need),
        };
        if term.rank == Rank::Word && need <= 16 { term.cut(Width::of(need)) } else { term }
    }

    /// The operations whose low bits depend only on their operands' low bits.
    fn arithmetic(&mut self, expr: &Expr, op: Op, a: &Expr, b: &Expr, need: u32) -> Term {
        let kept = b.constant().filter(|_| op == Op::And).map(bit_length).filter(|&n| n <= need);
        let x = self.low(a, kept.unwrap_or(need));
        let y = if op == Op::Shl { self.count(b) } else { self.low(b, need) };
        let known = x.exact && y.exact;
        let max = match op {
            Op::And => x.max.min(y.max),
            Op::Or | Op::Xor => mask(bit_length(x.max | y.max)),
            Op::Sub if known => range(expr).1,
            Op::Sub => u128::MAX,
            _ => op.apply(x.max, y.max),
        };
        let bitwise = matches!(op, Op::And | Op::Or | Op::Xor);
        let least = match op {
            _ if bitwise => Rank::Int,
            // cc65 2.18 takes the low byte of a 16-bit shift by an unknown count to be zero.
            Op::Shl if y.max >= 16 || !y.is_literal() => Rank::Word,
            _ if max <= INT_MAX => Rank::Int,
            _ if need > 16 => Rank::Word,
            _ => Rank::Unsigned,
        };
        let rank = least.max(x.rank).max(if op == Op::Shl { Rank::Int } else { y.rank });
        let x = if y.rank >= rank && op != Op::Shl { x } else { x.raise(rank) };
        // `unsigned` may be wider than 16 bits, so what overflows them is unknown.
        let fits = rank == Rank::Word || max <= Width::Half.max();
        let masks = |term: &Term| op == Op::And && term.exact && term.max <= mask(need);
        Term {
            text: join(&x, op, &y),
            rank,
            max: max.min(Width::Word.max()),
            exact: (known && fits) || kept.is_some() || masks(&x) || masks(&y),
        }
    }

    fn shift_right(&mut self, a: &Expr, b: &Expr, need: u32) -> Term {
        let count = self.count(b);
        let mut x = self.low(a, need + count.max as u32);
        let Some(mut places) = b.constant() else {
            let x = if count.max >= 16 { x.raise(Rank::Word) } else { x };
            return Term { text: join(&x, Op::Shr, &count), ..x };
        };
        let shift = |x: Term, places: u128| match places {
            0 => x,
            _ => Term { text: format!("({} >> {places})", x.text), max: x.max >> places, ..x },
        };
        if places >= 16 {
            x = x.raise(Rank::Word);
        }
        // Whole bytes shift for nothing, and leave less to shift bit by bit.
        let rest = (need + places as u32 % 8).min(bit_length(x.max >> (places / 8 * 8)));
        if x.rank == Rank::Word && rest <= 16 {
            x = shift(x, places / 8 * 8).cut(Width::of(rest));
            places %= 8;
        }
        shift(x, places)
    }

    fn count(&mut self, expr: &Expr) -> Term {
        self.fitting(expr, range(expr).1.min(31))
    }

    fn compare(&mut self, op: Op, a: &Expr, b: &Expr) -> Term {
        if let (Op::Eq | Op::Ne, Some(0), Some(bits)) = (op, b.constant(), unshifted(a)) {
            return self.compare(op, &bits, b);
        }
        let (x, y) = balance(self.compared(a, b), self.compared(b, a));
        let text = match op {
            Op::Lt if x.is_literal() => format!("({} > {})", y.text, x.text),
            Op::Le if x.is_literal() => format!("({} >= {})", y.text, x.text),
            _ => join(&x, op, &y),
        };
        Term { text, rank: Rank::Int, max: 1, exact: true }
    }

    /// One side of a comparison. A difference may wrap early if it still lands above the other.
    fn compared(&mut self, side: &Expr, other: &Expr) -> Term {
        if let Node::Binary(Op::Sub, a, b) = side.node() {
            let room = range(a).1.max(range(b).1.saturating_add(range(other).1));
            return self.fitting(side, range(side).1.min(Width::holding(room).max()));
        }
        self.exact(side)
    }
}

/// The least and greatest value. Unlike [`Expr::max`], it sees that `a + 9 - b` cannot wrap.
pub fn range(expr: &Expr) -> (u128, u128) {
    let (min, max) = match expr.node() {
        Node::Const(value) => (*value, *value),
        Node::Binary(op @ (Op::Add | Op::Sub | Op::Mul), a, b) => match (op, range(a), range(b)) {
            (Op::Sub, a, b) if a.0 >= b.1 => (a.0 - b.1, a.1 - b.0),
            (Op::Sub, ..) => (0, u128::MAX),
            (_, a, b) => (op.apply(a.0, b.0), op.apply(a.1, b.1)),
        },
        _ => (0, expr.max()),
    };
    if max > Width::Word.max() { (0, Width::Word.max()) } else { (min, max) }
}

/// The bits of a field where they stand, which is enough to test it for zero.
pub fn unshifted(field: &Expr) -> Option<Expr> {
    let (shifted, bits) = match field.node() {
        Node::Binary(Op::And, shifted, bits) => (shifted, bits.constant()?),
        _ => (field, mask(bit_length(range(field).1))),
    };
    let Node::Binary(Op::Shr, whole, places) = shifted.node() else { return None };
    let bits = Op::Shl.apply(bits, places.constant()?);
    (bits <= Width::Half.max()).then(|| whole.and(bits))
}

fn literal(value: u128, need: u32) -> Term {
    let max = value & Width::of(need).max();
    let (text, rank) = match max {
        0..=INT_MAX => (number(max), Rank::Int),
        0x8000..=0xFFFF => (number(max), Rank::Unsigned),
        _ => (format!("(u32){}", number(max)), Rank::Word),
    };
    Term { text, rank, max, exact: max == value }
}

/// Gives both one signedness, of which compilers would otherwise warn.
fn balance(a: Term, b: Term) -> (Term, Term) {
    let rank = a.rank.max(b.rank).min(Rank::Unsigned);
    (a.raise(rank), b.raise(rank))
}

fn join(a: &Term, op: Op, b: &Term) -> String {
    format!("({} {} {})", a.text, op.sign(), b.text)
}

/// Takes off one pair of parentheses that stands around the whole.
fn bare(text: String) -> String {
    let mut depth = 0;
    let closed = text.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    });
    if text.starts_with('(') && closed == Some(text.len() - 1) {
        text[1..text.len() - 1].to_owned()
    } else {
        text
    }
}
