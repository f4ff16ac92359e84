//! Turns the grammar's matches into the syntax tree.

mod expr;
mod item;
mod literal;
mod stmt;

use pest::iterators::{Pair, Pairs};

use crate::ast::Name;
use crate::parser::{Rule, Source};
use crate::{Span, SyntaxError};

type Node<'i> = Pair<'i, Rule>;
type Built<T> = Result<T, SyntaxError>;

/// Builds the tree of one match.
pub(crate) struct Builder<'s> {
    source: &'s Source<'s>,
    /// What to add to the match's positions.
    offset: u32,
    /// The depth of the deepest expression built since [`Builder::measured`] last reset it.
    deepest: usize,
}

impl<'s> Builder<'s> {
    /// A builder for a match that was made from byte `start` of the source.
    pub fn new(source: &'s Source<'s>, start: usize) -> Self {
        Builder { source, offset: source.base + start as u32, deepest: 0 }
    }

    /// A match takes in the white space before an optional part that is absent; a span does not.
    fn span(&self, node: &Node) -> Span {
        let span = node.as_span();
        let start = self.offset + span.start() as u32;
        Span { start, end: start + span.as_str().trim_ascii_end().len() as u32 }
    }

    fn name(&self, node: Node) -> Name {
        Name { text: node.as_str().into(), span: self.span(&node) }
    }

    /// Builds each child of `node`.
    fn each<T>(
        &mut self,
        node: Node,
        build: impl Fn(&mut Self, Node) -> Built<T>,
    ) -> Built<Vec<T>> {
        Children::of(node).map(|child| build(self, child)).collect()
    }

    /// Builds each child of `node` together with the one after it.
    fn each_pair<K, V>(
        &mut self,
        node: Node,
        key: impl Fn(&Self, Node) -> Built<K>,
        value: impl Fn(&mut Self, Node) -> Built<V>,
    ) -> Built<Vec<(K, V)>> {
        let mut children = Children::of(node);
        let mut pairs = Vec::new();
        while let Some(first) = children.next() {
            pairs.push((key(self, first)?, value(self, children.one())?));
        }
        Ok(pairs)
    }
}

/// The children of a match, without keywords and punctuation.
struct Children<'i> {
    rest: Pairs<'i, Rule>,
    first: Option<Node<'i>>,
}

impl<'i> Children<'i> {
    fn of(node: Node<'i>) -> Self {
        let mut children = Children { rest: node.into_inner(), first: None };
        children.next();
        children
    }

    /// The next child, which the grammar demands.
    fn one(&mut self) -> Node<'i> {
        self.next().expect("the grammar demands this part")
    }

    /// The next child, if it matched `rule`.
    fn optional(&mut self, rule: Rule) -> Option<Node<'i>> {
        if self.first.as_ref()?.as_rule() == rule { self.next() } else { None }
    }
}

impl<'i> Iterator for Children<'i> {
    type Item = Node<'i>;

    fn next(&mut self) -> Option<Node<'i>> {
        use Rule::*;
        let following = self.rest.find(|node| {
            let rule = node.as_rule();
            !matches!(
                rule,
                keyword
                    | in_word
                    | semicolon
                    | comma
                    | colon
                    | equals
                    | arrow
                    | fat_arrow
                    | bar
                    | through
            ) && !matches!(
                rule,
                open_brace | close_brace | open_paren | close_paren | open_bracket | close_bracket
            )
        });
        std::mem::replace(&mut self.first, following)
    }
}
