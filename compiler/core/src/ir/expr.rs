//! Expressions. Their constructors fold constants and keep an upper bound for each.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::{VarId, bit_length, mask};

/// A shared, immutable expression, compared by structure.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Expr(Arc<(Node, u128)>);

/// The top of an expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A number.
    Const(u128),
    /// A cell of a variable, or zero for an index past the end.
    Load(VarId, Expr),
    /// An entry of a table, or zero for an index past the end.
    Lookup(Table, Expr),
    /// An operation on one number.
    Unary(Unary, Expr),
    /// An operation on two.
    Binary(Op, Expr, Expr),
    /// The second if the first, which is zero or one, is one; or else the third.
    Select(Expr, Expr, Expr),
}

/// Operations on one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// How many bits are set.
    Count,
    /// One if an odd number of bits are set.
    Parity,
    /// This many low bits, in the opposite order.
    Reverse(u32),
}

/// Operations on two numbers. Comparisons give zero or one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Wrapping sum.
    Add,
    /// Wrapping difference.
    Sub,
    /// Wrapping product.
    Mul,
    /// Quotient, or zero for a divisor of zero.
    Div,
    /// Remainder, or zero for a divisor of zero.
    Rem,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Left shift; zero from 128 places on.
    Shl,
    /// Right shift; zero from 128 places on.
    Shr,
    /// Equal.
    Eq,
    /// Not equal.
    Ne,
    /// Less.
    Lt,
    /// Less or equal.
    Le,
}

/// Shared constant numbers, compared by content.
#[derive(Clone, PartialEq, Eq)]
pub struct Table(Arc<TableData>);

#[derive(PartialEq, Eq)]
struct TableData {
    digest: u64,
    max: u128,
    entries: Vec<u128>,
}

impl Table {
    /// A table of these entries.
    pub fn new(entries: Vec<u128>) -> Table {
        let mut hasher = DefaultHasher::new();
        entries.hash(&mut hasher);
        let max = entries.iter().copied().max().unwrap_or(0);
        Table(Arc::new(TableData { digest: hasher.finish(), max, entries }))
    }

    /// All entries.
    pub fn entries(&self) -> &[u128] {
        &self.0.entries
    }

    /// The greatest entry.
    pub fn max(&self) -> u128 {
        self.0.max
    }

    /// The entry at `index`, or zero past the end.
    pub fn get(&self, index: u128) -> u128 {
        usize::try_from(index).ok().and_then(|at| self.0.entries.get(at)).copied().unwrap_or(0)
    }
}

impl Hash for Table {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.digest.hash(state);
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "table of {}", self.entries().len())
    }
}

impl Unary {
    /// The operation's meaning.
    pub fn apply(self, a: u128) -> u128 {
        match self {
            Unary::Count => a.count_ones().into(),
            Unary::Parity => (a.count_ones() & 1).into(),
            Unary::Reverse(bits) => a.reverse_bits().unbounded_shr(u128::BITS - bits),
        }
    }
}

impl Op {
    /// The operation's meaning.
    #[inline]
    pub fn apply(self, a: u128, b: u128) -> u128 {
        match self {
            Op::Add => a.wrapping_add(b),
            Op::Sub => a.wrapping_sub(b),
            Op::Mul => a.wrapping_mul(b),
            Op::Div => a.checked_div(b).unwrap_or(0),
            Op::Rem => a.checked_rem(b).unwrap_or(0),
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Shl => a.unbounded_shl(b.min(128) as u32),
            Op::Shr => a.unbounded_shr(b.min(128) as u32),
            Op::Eq => (a == b).into(),
            Op::Ne => (a != b).into(),
            Op::Lt => (a < b).into(),
            Op::Le => (a <= b).into(),
        }
    }

    /// Whether the operands can be exchanged.
    pub fn commutes(self) -> bool {
        matches!(self, Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Eq | Op::Ne)
    }

    /// The operator as C and listings write it.
    pub fn sign(self) -> &'static str {
        match self {
            Op::Add => "+",
            Op::Sub => "-",
            Op::Mul => "*",
            Op::Div => "/",
            Op::Rem => "%",
            Op::And => "&",
            Op::Or => "|",
            Op::Xor => "^",
            Op::Shl => "<<",
            Op::Shr => ">>",
            Op::Eq => "==",
            Op::Ne => "!=",
            Op::Lt => "<",
            Op::Le => "<=",
        }
    }

    fn bound(self, a: &Expr, b: &Expr) -> u128 {
        let (x, y) = (a.max(), b.max());
        match self {
            Op::Add => x.saturating_add(y),
            Op::Sub if a.constant().is_some_and(|a| a >= y) => x,
            Op::Sub => u128::MAX,
            Op::Mul => x.saturating_mul(y),
            Op::Div => x / b.constant().unwrap_or(1).max(1),
            Op::Rem => x.min(y.saturating_sub(1)),
            Op::And => x.min(y),
            Op::Or | Op::Xor => mask(bit_length(x | y)).min(x.saturating_add(y)),
            Op::Shl if y <= u128::from(x.leading_zeros()) => self.apply(x, y),
            Op::Shl => u128::MAX,
            Op::Shr => self.apply(x, b.constant().unwrap_or(0)),
            Op::Eq | Op::Ne | Op::Lt | Op::Le => 1,
        }
    }
}

impl From<u128> for Expr {
    fn from(number: u128) -> Expr {
        Expr(Arc::new((Node::Const(number), number)))
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Expr {
        expr.clone()
    }
}

impl std::fmt::Debug for Expr {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.node().fmt(f)
    }
}

macro_rules! operators {
    ($($name:ident $op:ident),*) => {$(
        #[doc = concat!("[`Op::", stringify!($op), "`] of the two.")]
        pub fn $name(&self, other: impl Into<Expr>) -> Expr {
            Expr::binary(Op::$op, self.clone(), other.into())
        }
    )*};
}

impl Expr {
    fn new(node: Node, max: u128) -> Expr {
        if max == 0 { Expr::from(0) } else { Expr(Arc::new((node, max))) }
    }

    /// The top node.
    #[inline]
    pub fn node(&self) -> &Node {
        &self.0.0
    }

    /// A number that the value never exceeds, whatever the variables hold.
    #[inline]
    pub fn max(&self) -> u128 {
        self.0.1
    }

    /// The value, if this is a number.
    #[inline]
    pub fn constant(&self) -> Option<u128> {
        if let Node::Const(number) = self.node() { Some(*number) } else { None }
    }

    /// A cell of a variable whose cells are `bits` wide.
    pub fn load(var: VarId, bits: u32, index: Expr) -> Expr {
        Expr::new(Node::Load(var, index), mask(bits))
    }

    /// An entry of a table.
    pub fn lookup(table: &Table, index: Expr) -> Expr {
        match index.constant() {
            Some(index) => table.get(index).into(),
            None => Expr::new(Node::Lookup(table.clone(), index), table.max()),
        }
    }

    /// An operation on this value.
    pub fn unary(&self, op: Unary) -> Expr {
        let max = match (op, self.constant()) {
            (_, Some(a)) => return op.apply(a).into(),
            (Unary::Count | Unary::Parity | Unary::Reverse(1), _) if self.max() == 1 => {
                return self.clone();
            }
            (Unary::Count, _) => bit_length(self.max()).into(),
            (Unary::Parity, _) => 1,
            (Unary::Reverse(bits), _) => mask(bits),
        };
        Expr::new(Node::Unary(op, self.clone()), max)
    }

    /// An operation on two values. A constant goes on the right where it can.
    pub fn binary(op: Op, a: Expr, b: Expr) -> Expr {
        match (a.constant(), b.constant()) {
            (Some(a), Some(b)) => return op.apply(a, b).into(),
            (Some(_), None) if op.commutes() => return Expr::binary(op, b, a),
            (Some(0), None) if op == Op::Shl => return a,
            (Some(0), None) if op == Op::Le => return 1.into(),
            (Some(number), None) if op == Op::Lt && number >= b.max() => return 0.into(),
            (None, Some(number)) => {
                if let Some(simpler) = a.with_constant(op, number) {
                    return simpler;
                }
            }
            _ => {}
        }
        let max = op.bound(&a, &b);
        Expr::new(Node::Binary(op, a, b), max)
    }

    /// Something simpler than `self op number`.
    fn with_constant(&self, op: Op, number: u128) -> Option<Expr> {
        let max = self.max();
        let inner = match self.node() {
            Node::Binary(op, a, b) => b.constant().map(|number| (*op, a, number)),
            _ => None,
        };
        Some(match (op, inner) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr, _) if number == 0 => {
                self.clone()
            }
            (Op::Div | Op::Rem, _) if number == 0 => 0.into(),
            (Op::Mul, _) if number.is_power_of_two() => self.shl(u128::from(number.ilog2())),
            (Op::Div, _) if number.is_power_of_two() => self.shr(u128::from(number.ilog2())),
            (Op::Rem, _) if max < number => self.clone(),
            (Op::Rem, _) if number.is_power_of_two() => self.and(number - 1),
            (Op::And, _) if mask(bit_length(max)) & !number == 0 => self.clone(),
            (Op::And, Some((Op::And, a, first))) => a.and(first & number),
            (Op::Xor, Some((Op::Xor, a, first))) => a.xor(first ^ number),
            (Op::Shr, Some((Op::Shr, a, first))) => a.shr(first.saturating_add(number)),
            (Op::Add, Some((Op::Add, a, first))) => a.add(first.wrapping_add(number)),
            (Op::Add, Some((Op::Sub, a, first))) if first <= number => a.add(number - first),
            (Op::Add, Some((Op::Sub, a, first))) => a.sub(first - number),
            (Op::Sub, Some((Op::Add, a, first))) if first >= number => a.add(first - number),
            (Op::Lt | Op::Ne, _) if max < number => 1.into(),
            (Op::Le, _) if max <= number => 1.into(),
            (Op::Eq, _) if max < number => 0.into(),
            (Op::Lt, _) if number == 0 => 0.into(),
            (Op::Eq, _) if max == 1 && number == 1 => self.clone(),
            (Op::Ne, _) if max == 1 && number == 0 => self.clone(),
            _ => return None,
        })
    }

    operators!(
        add Add, sub Sub, mul Mul, div Div, rem Rem, and And, or Or, xor Xor, shl Shl, shr Shr,
        equals Eq, differs Ne, below Lt, at_most Le
    );

    /// The opposite of a condition.
    pub fn not(&self) -> Expr {
        match self.node() {
            Node::Binary(Op::Eq, a, b) => a.differs(b),
            Node::Binary(Op::Ne, a, b) => a.equals(b),
            Node::Binary(Op::Lt, a, b) => b.at_most(a),
            Node::Binary(Op::Le, a, b) => b.below(a),
            _ => self.xor(1),
        }
    }

    /// `width` bits, from bit `low` up.
    pub fn bits(&self, low: u32, width: u32) -> Expr {
        self.shr(u128::from(low)).and(mask(width))
    }

    /// `then` if this condition is one, and `otherwise` if it is zero.
    pub fn select(&self, then: impl Into<Expr>, otherwise: impl Into<Expr>) -> Expr {
        let (then, otherwise) = (then.into(), otherwise.into());
        match (self.constant(), then.constant(), otherwise.constant()) {
            (Some(0), ..) => otherwise,
            (Some(_), ..) => then,
            (_, Some(1), Some(0)) => self.clone(),
            (_, Some(a), Some(b)) if a == b => then,
            _ => {
                let max = then.max().max(otherwise.max());
                Expr::new(Node::Select(self.clone(), then, otherwise), max)
            }
        }
    }

    /// The operands of the top node.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let operands = match self.node() {
            Node::Const(_) => [None, None, None],
            Node::Load(_, a) | Node::Lookup(_, a) | Node::Unary(_, a) => [Some(a), None, None],
            Node::Binary(_, a, b) => [Some(a), Some(b), None],
            Node::Select(a, b, c) => [Some(a), Some(b), Some(c)],
        };
        operands.into_iter().flatten()
    }

    /// The same operation on other operands.
    pub fn map(&self, mut change: impl FnMut(&Expr) -> Expr) -> Expr {
        match self.node() {
            Node::Const(_) => self.clone(),
            Node::Load(var, index) => Expr::new(Node::Load(*var, change(index)), self.max()),
            Node::Lookup(table, index) => Expr::lookup(table, change(index)),
            Node::Unary(op, a) => change(a).unary(*op),
            Node::Binary(op, a, b) => Expr::binary(*op, change(a), change(b)),
            Node::Select(a, b, c) => change(a).select(change(b), change(c)),
        }
    }

    /// Visits every load, with its variable and index.
    pub fn each_load(&self, visit: &mut impl FnMut(VarId, &Expr)) {
        if let Node::Load(var, index) = self.node() {
            visit(*var, index);
        }
        self.operands().for_each(|operand| operand.each_load(visit));
    }
}
