//! Expressions: precedence, and the limit on depth.

use super::{Builder, Built, Children, Node};
use crate::ast::{BinaryOp, Block, Expr, ExprKind, UnaryOp};
use crate::parser::Rule;
use crate::{MAX_DEPTH, Span, SyntaxError};

const COMPARISON: u8 = 3;
const RANGE: u8 = 4;

/// An operator's meaning, where it is a [`BinaryOp`], and how tightly it binds.
fn operator(mark: &str) -> (Option<BinaryOp>, u8) {
    use BinaryOp::*;
    let (op, power) = match mark {
        "*" => (Mul, 10),
        "/" => (Div, 10),
        "%" => (Rem, 10),
        "+" => (Add, 9),
        "-" => (Sub, 9),
        "<<" => (Shl, 8),
        ">>" => (Shr, 8),
        "<<<" => (RotateLeft, 8),
        ">>>" => (RotateRight, 8),
        "&" => (BitAnd, 7),
        "^" => (BitXor, 6),
        "|" => (BitOr, 5),
        ".." | "..=" => return (None, RANGE),
        "==" => (Eq, COMPARISON),
        "!=" => (Ne, COMPARISON),
        "<" => (Lt, COMPARISON),
        "<=" => (Le, COMPARISON),
        ">" => (Gt, COMPARISON),
        ">=" => (Ge, COMPARISON),
        "in" => (In, COMPARISON),
        "&&" => (And, 2),
        "||" => (Or, 1),
        _ => return (None, 0),
    };
    (Some(op), power)
}

pub(super) fn binary_op(mark: &str) -> Option<BinaryOp> {
    operator(mark).0
}

/// An expression, with the depth of its tree and its span including any parentheses.
struct Operand {
    expr: Box<Expr>,
    depth: usize,
    span: Span,
}

impl Builder<'_> {
    /// Builds any node that stands for an expression.
    pub fn expr(&mut self, node: Node) -> Built<Expr> {
        self.boxed(node).map(|expr| *expr)
    }

    pub(super) fn optional_expr(&mut self, node: Option<Node>) -> Built<Option<Expr>> {
        node.map(|node| self.expr(node)).transpose()
    }

    pub(super) fn boxed(&mut self, node: Node) -> Built<Box<Expr>> {
        let built = match node.as_rule() {
            Rule::expr | Rule::head | Rule::pattern | Rule::bound => self.chain(node),
            _ => self.primary(node),
        };
        built.map(|operand| operand.expr)
    }

    /// Runs `build`, and returns the depth of the deepest expression that it made too.
    pub(super) fn measured<T>(
        &mut self,
        build: impl FnOnce(&mut Self) -> Built<T>,
    ) -> Built<(T, usize)> {
        let outer = std::mem::take(&mut self.deepest);
        let built = build(self)?;
        let depth = self.deepest;
        self.deepest = depth.max(outer);
        Ok((built, depth))
    }

    /// Records a node at `depth`, or refuses it.
    pub(super) fn reach(&mut self, depth: usize, span: Span) -> Built<()> {
        if depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep(span.start as usize..span.end as usize));
        }
        self.deepest = self.deepest.max(depth);
        Ok(())
    }

    fn node(&mut self, kind: ExprKind, span: Span, deepest_child: usize) -> Built<Operand> {
        let depth = deepest_child + 1;
        self.reach(depth, span)?;
        Ok(Operand { expr: Box::new(Expr { kind, span }), depth, span })
    }

    /// Applies precedence to operands and operators, by the shunting-yard method.
    fn chain(&mut self, node: Node) -> Built<Operand> {
        let mut parts = Children::of(node);
        let mut waiting: Vec<(Operand, &str)> = Vec::new();
        let mut current = self.operand(parts.one())?;
        while let Some(part) = parts.next() {
            if part.as_rule() == Rule::cast {
                current = self.postfix(current, part)?;
                continue;
            }
            let power = operator(part.as_str()).1;
            while let Some((left, mark)) = waiting.pop_if(|(_, mark)| operator(mark).1 >= power) {
                if operator(mark).1 == power && matches!(power, COMPARISON | RANGE) {
                    return Err(chained(power, self.span(&part)));
                }
                current = self.binary(left, mark, current)?;
            }
            waiting.push((current, part.as_str()));
            current = self.operand(parts.one())?;
        }
        waiting.into_iter().try_rfold(current, |right, (left, mark)| self.binary(left, mark, right))
    }

    fn binary(&mut self, left: Operand, mark: &str, right: Operand) -> Built<Operand> {
        let kind = match operator(mark) {
            (Some(op), _) => ExprKind::Binary(op, left.expr, right.expr),
            (None, RANGE) => {
                ExprKind::Range { start: left.expr, end: right.expr, inclusive: mark == "..=" }
            }
            (None, _) => ExprKind::Else(left.expr, right.expr),
        };
        self.node(kind, left.span.to(right.span), left.depth.max(right.depth))
    }

    fn operand(&mut self, node: Node) -> Built<Operand> {
        let mut parts = Children::of(node);
        let prefixes: Vec<Node> = std::iter::from_fn(|| parts.optional(Rule::prefix)).collect();
        let mut operand = self.primary(parts.one())?;
        for part in parts {
            operand = self.postfix(operand, part)?;
        }
        for prefix in prefixes.iter().rev() {
            let op = if prefix.as_str() == "-" { UnaryOp::Negate } else { UnaryOp::Not };
            operand = self.node(
                ExprKind::Unary(op, operand.expr),
                operand.span.to(self.span(prefix)),
                operand.depth,
            )?;
        }
        Ok(operand)
    }

    fn postfix(&mut self, value: Operand, node: Node) -> Built<Operand> {
        let (rule, span) = (node.as_rule(), value.span.to(self.span(&node)));
        let inner = Children::of(node).one();
        let (kind, depth) = self.measured(|this| match rule {
            Rule::index => Ok(ExprKind::Index(value.expr, this.boxed(inner)?)),
            Rule::cast => Ok(ExprKind::Cast(value.expr, Box::new(this.ty(inner)?))),
            _ => Ok(ExprKind::Field(value.expr, this.name(inner))),
        })?;
        self.node(kind, span, depth.max(value.depth))
    }

    fn primary(&mut self, node: Node) -> Built<Operand> {
        let span = self.span(&node);
        let build = match node.as_rule() {
            Rule::number => return self.node(ExprKind::Number(self.number(node)?), span, 0),
            Rule::name => return self.node(ExprKind::Name(node.as_str().into()), span, 0),
            Rule::parens => return self.parens(node),
            Rule::if_expr => return self.if_chain(node),
            Rule::symbols => Self::symbols,
            Rule::call | Rule::crc_call => Self::call,
            Rule::array => Self::array,
            Rule::record => Self::record,
            Rule::match_expr => Self::match_arms,
            _ => Self::labelled,
        };
        let (kind, depth) = self.measured(|this| build(this, node))?;
        self.node(kind, span, depth)
    }

    fn parens(&mut self, node: Node) -> Built<Operand> {
        let span = self.span(&node);
        let mut parts = Children::of(node);
        let first = self.chain(parts.one())?;
        if parts.optional(Rule::last).is_none() {
            return Ok(Operand { span, ..first });
        }
        let (elements, depth) = self.measured(|this| this.list(*first.expr, parts))?;
        self.node(ExprKind::Tuple(elements), span, depth.max(first.depth))
    }

    fn list(&mut self, first: Expr, rest: Children) -> Built<Vec<Expr>> {
        std::iter::once(Ok(first)).chain(rest.map(|element| self.expr(element))).collect()
    }

    fn symbols(&mut self, node: Node) -> Built<ExprKind> {
        let mut parts = Children::of(node);
        let mut runs = Vec::new();
        while let Some(first) = parts.next() {
            let last = parts.optional(Rule::up_to).map(|_| self.text(parts.one())).transpose()?;
            runs.push((self.text(first)?, last));
        }
        Ok(match runs.as_mut_slice() {
            [(text, None)] => ExprKind::Text(std::mem::take(&mut text.value)),
            _ => ExprKind::Symbols(runs),
        })
    }

    fn call(&mut self, node: Node) -> Built<ExprKind> {
        let mut parts = Children::of(node);
        let name = self.name(parts.one());
        Ok(ExprKind::Call(name, parts.map(|argument| self.expr(argument)).collect::<Built<_>>()?))
    }

    fn labelled(&mut self, node: Node) -> Built<ExprKind> {
        let mut parts = Children::of(node);
        let name = self.name(parts.one());
        Ok(match self.optional_type(&mut parts)? {
            Some(ty) => ExprKind::Typed(name, Box::new(ty)),
            None => ExprKind::Labelled(name, self.boxed(parts.one())?),
        })
    }

    fn array(&mut self, node: Node) -> Built<ExprKind> {
        let mut parts = Children::of(node);
        let Some(first) = parts.next() else { return Ok(ExprKind::Array(Vec::new())) };
        let value = self.boxed(first)?;
        if let Some(repeat) = parts.optional(Rule::repeat) {
            return Ok(ExprKind::Repeat(value, self.boxed(Children::of(repeat).one())?));
        }
        if let Some(mut each) = parts.optional(Rule::each).map(Children::of) {
            return Ok(ExprKind::Comprehension {
                value,
                name: self.name(each.one()),
                over: self.boxed(each.one())?,
            });
        }
        self.list(*value, parts).map(ExprKind::Array)
    }

    fn record(&mut self, node: Node) -> Built<ExprKind> {
        let mut parts = Children::of(node);
        if let Some(dictionary) = parts.optional(Rule::dictionary) {
            return self.each_pair(dictionary, Self::text, Self::expr).map(ExprKind::Dictionary);
        }
        let name = parts.optional(Rule::name).map(|name| self.name(name));
        Ok(ExprKind::Record(name, self.entries(parts.one())?))
    }

    fn match_arms(&mut self, node: Node) -> Built<ExprKind> {
        let mut parts = Children::of(node);
        let value = self.boxed(parts.one())?;
        let tag = parts.optional(Rule::name).map(|tag| self.name(tag));
        Ok(ExprKind::Match {
            value,
            tag,
            arms: parts.map(|arm| self.arm(arm)).collect::<Built<_>>()?,
        })
    }

    /// The grammar lists the branches of `if … else if … else` side by side; the tree nests them.
    fn if_chain(&mut self, node: Node) -> Built<Operand> {
        let end = self.span(&node).end;
        let mut parts = Children::of(node);
        let mut branches = Vec::new();
        while let Some(word) = parts.optional(Rule::if_word) {
            let (branch, depth) =
                self.measured(|this| Ok((this.boxed(parts.one())?, this.block(parts.one())?)))?;
            branches.push((Span { start: self.span(&word).start, end }, branch, depth));
        }
        let (mut otherwise, mut below) =
            self.measured(|this| parts.next().map(|last| this.block(last)).transpose())?;
        loop {
            let (span, (condition, then), depth) =
                branches.pop().expect("an `if` has a first branch");
            let built =
                self.node(ExprKind::If { condition, then, otherwise }, span, depth.max(below))?;
            if branches.is_empty() {
                return Ok(built);
            }
            below = built.depth;
            otherwise = Some(Block { statements: Vec::new(), value: Some(built.expr), span });
        }
    }
}

fn chained(power: u8, span: Span) -> SyntaxError {
    match power {
        RANGE => SyntaxError::at("a range has only two ends", span, "a second `..`"),
        _ => SyntaxError::at("comparisons cannot be chained", span, "a second comparison")
            .help("join them with `&&`, or write `x in low..=high`"),
    }
}
