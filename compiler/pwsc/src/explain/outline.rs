//! The loops, branches and steps around each statement, for headings.

use std::collections::HashSet;

use pws_compiler::{Sources, Span};
use pws_grammar::ast::{BinaryOp, Block, Expr, ExprKind, ItemKind, StmtKind};

/// Something that holds statements.
#[derive(PartialEq)]
pub struct Frame {
    /// The text before its body, such as `for i in 0..8`.
    pub head: Span,
    /// What to write after that text.
    pub tail: &'static str,
    /// Whether it is a loop.
    pub repeats: bool,
    body: Span,
}

/// What the syntax tree says about a scheme's statements.
#[derive(Default)]
pub struct Outline {
    /// Outer ones first.
    frames: Vec<Frame>,
    /// The statements that mix one value into another: `^=`, `+=` and `-=`.
    pub mixers: HashSet<Span>,
    /// The `let` statements.
    pub lets: HashSet<Span>,
}

impl Outline {
    /// Finds the frames in all files that hold declarations.
    pub fn new(sources: &Sources) -> Outline {
        let (mut outline, mut offsets) = (Outline::default(), Sources::default());
        for file in sources.files() {
            let items = pws_grammar::parse(&file.text, offsets.add(file.clone()));
            for item in items.unwrap_or_default() {
                match &item.kind {
                    ItemKind::Encode(body) => outline.block(body),
                    ItemKind::Step { name, body, .. } => outline.open(name.span, body),
                    _ => {}
                }
            }
        }
        outline
    }

    /// The frames around a statement, outermost first.
    pub fn around(&self, span: Span) -> Vec<&Frame> {
        self.frames.iter().filter(|frame| frame.body.to(span) == frame.body).collect()
    }

    /// Whether a span is part of a heading, as the pattern of a `match` arm is.
    pub fn is_heading(&self, span: Span) -> bool {
        self.frames.iter().any(|frame| frame.head.to(span) == frame.head)
    }

    fn open(&mut self, start: Span, body: &Block) {
        self.frame(Span { start: start.start, end: body.span.start }, body, "");
    }

    fn frame(&mut self, head: Span, body: &Block, tail: &'static str) {
        self.frames.push(Frame { head, tail, repeats: false, body: body.span });
        self.block(body);
    }

    fn block(&mut self, block: &Block) {
        for stmt in &block.statements {
            match &stmt.kind {
                StmtKind::For { body, .. } => {
                    let at = self.frames.len();
                    self.open(stmt.span, body);
                    self.frames[at].repeats = true;
                }
                StmtKind::Assign {
                    op: Some(BinaryOp::BitXor | BinaryOp::Add | BinaryOp::Sub),
                    ..
                } => {
                    self.mixers.insert(stmt.span);
                }
                StmtKind::Let { .. } => {
                    self.lets.insert(stmt.span);
                }
                StmtKind::Expr(expr) => self.compound(expr),
                _ => {}
            }
        }
        block.value.iter().for_each(|expr| self.compound(expr));
    }

    fn compound(&mut self, expr: &Expr) {
        let up_to = |end: Span| Span { start: expr.span.start, end: end.end };
        match &expr.kind {
            ExprKind::If { then, otherwise, .. } => {
                let head = Span { start: expr.span.start, end: then.span.start };
                self.frame(head, then, "");
                otherwise.iter().for_each(|block| self.frame(head, block, " { … } else"));
            }
            ExprKind::Match { value, tag, arms } => {
                let head = up_to(tag.as_ref().map_or(value.span, |tag| tag.span));
                self.frames.push(Frame { head, tail: "", repeats: false, body: expr.span });
                for arm in arms {
                    self.open(arm.patterns.first().map_or(arm.body.span, |p| p.span), &arm.body);
                }
            }
            _ => {}
        }
    }
}
