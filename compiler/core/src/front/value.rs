//! What an expression stands for while a scheme is checked.

use std::cell::OnceCell;
use std::rc::Rc;

use pws_grammar::ast::Name;
use pws_runtime::schema::Type;

use super::place::Place;
use super::range::{Int, Range, magnitude};
use crate::ir::{Expr, Node, Op, mask};

/// The value of an expression. Literals stay as written until their use gives them a type.
#[derive(Clone, Debug)]
pub enum Val {
    /// What a block without a last expression gives.
    Unit,
    Num(Num),
    /// Memory that has not been read yet.
    Place(Place),
    Items(Rc<Items>),
    /// `Name { field: value }`
    Record(Option<Name>, Rc<[(Name, Val)]>),
    /// A string.
    Text(Rc<str>),
    /// The name of a variant or a flag.
    Word(Rc<str>),
    Null,
    /// `start..end`, counted down if reversed.
    Span {
        start: Num,
        end: Num,
        reversed: bool,
    },
}

/// `[a, b, c]`
#[derive(Debug)]
pub struct Items {
    pub items: Vec<Val>,
    /// The same as constant tables, once an index that varies has needed them.
    pub tables: OnceCell<Place>,
    constant: bool,
    weight: usize,
}

/// A range that an expression is known to be in.
pub type Fact = (Expr, Range);

/// An exact integer.
#[derive(Clone, Debug)]
pub struct Num {
    /// The value modulo 2^128.
    pub expr: Expr,
    pub range: Range,
    /// Its declared type, which arithmetic loses.
    pub ty: Option<Type>,
    /// For a condition: what follows if it is false, and if it is true.
    pub facts: Option<Rc<[Vec<Fact>; 2]>>,
}

impl Val {
    pub fn items(items: Vec<Val>) -> Val {
        let constant = items.iter().all(Val::is_constant);
        let weight = 1 + items.iter().map(Val::weight).sum::<usize>();
        Val::Items(Rc::new(Items { items, tables: OnceCell::new(), constant, weight }))
    }

    /// How many values a walk over a literal meets. Shared ones count each time.
    pub fn weight(&self) -> usize {
        match self {
            Val::Items(list) => list.weight,
            Val::Record(_, fields) => {
                1 + fields.iter().map(|field| field.1.weight()).sum::<usize>()
            }
            _ => 1,
        }
    }

    /// The declared type, if there is one.
    pub fn ty(&self) -> Option<&Type> {
        match self {
            Val::Num(num) => num.ty.as_ref(),
            Val::Place(place) => Some(&place.ty),
            _ => None,
        }
    }

    /// Whether the value is known without running anything.
    pub fn is_constant(&self) -> bool {
        match self {
            Val::Num(num) => num.constant().is_some(),
            Val::Place(place) => place.is_constant(),
            Val::Items(list) => list.constant,
            Val::Record(_, fields) => fields.iter().all(|field| field.1.is_constant()),
            Val::Span { start, end, .. } => start.constant().and(end.constant()).is_some(),
            Val::Unit | Val::Text(_) | Val::Word(_) | Val::Null => true,
        }
    }

    /// What kind of thing it is, for messages.
    pub fn describe(&self) -> String {
        match (self, self.ty()) {
            (_, Some(ty)) => format!("a `{ty}`"),
            (Val::Items(list), _) => format!("an array of {}", list.items.len()),
            (Val::Record(..), _) => "a struct".to_owned(),
            (Val::Text(_), _) => "text".to_owned(),
            (Val::Word(word), _) => format!("the name `{word}`"),
            (Val::Null, _) => "`null`".to_owned(),
            (Val::Span { .. }, _) => "a range".to_owned(),
            (Val::Unit, _) => "a block with no value".to_owned(),
            _ => "a number".to_owned(),
        }
    }
}

impl From<Num> for Val {
    fn from(num: Num) -> Val {
        Val::Num(num)
    }
}

impl Num {
    pub fn new(expr: Expr, range: Range) -> Num {
        // The IR's own bound is sometimes the better one, as for an entry of a table.
        let own = match expr.constant() {
            Some(value) => Range::new(value, value),
            None => Range::new(0, expr.max()),
        };
        let range = if range.is_unsigned() { range.meet(own).unwrap_or(range) } else { range };
        let expr = range.single().map_or(expr, |value| value.as_u128().into());
        Num { expr, range, ty: None, facts: None }
    }

    pub fn of(value: impl Into<Int>) -> Num {
        let value = value.into();
        Num::new(value.as_u128().into(), Range::new(value, value))
    }

    /// An IR value, known only by its own bound.
    pub fn raw(expr: Expr) -> Num {
        let range = Range::new(0, expr.max());
        Num::new(expr, range)
    }

    pub fn truth(condition: Expr) -> Num {
        Num::raw(condition).typed(&Type::Bool)
    }

    /// The value of type `ty` that a cell holds as `held`.
    pub fn held(held: Expr, ty: &Type) -> Num {
        let bias = if let Type::Int(int) = ty { int.bias } else { 0 };
        match held.constant() {
            Some(held) => Num::of(Int::from(held) - Int::from(bias)).typed(ty),
            None => Num::new(held.sub(u128::from(bias)), Range::of(ty)).typed(ty),
        }
    }

    pub fn typed(self, ty: &Type) -> Num {
        Num { ty: Some(ty.clone()), ..self }
    }

    /// The same value, now known to be within `range`.
    pub fn narrowed(&self, range: Range) -> Num {
        let narrow = Num::new(self.expr.clone(), self.range.meet(range).unwrap_or(self.range));
        Num { ty: self.ty.clone(), facts: self.facts.clone(), ..narrow }
    }

    pub fn constant(&self) -> Option<Int> {
        self.range.single()
    }

    /// The value with a bound that the IR can see. Its range must be unsigned.
    pub fn exact(&self) -> Expr {
        self.expr.and(mask(magnitude(self.range.hi)))
    }

    pub fn add(&self, other: &Num) -> Num {
        Num::new(self.expr.add(&other.expr), self.range.add(other.range))
    }

    pub fn sub(&self, other: &Num) -> Num {
        Num::new(self.expr.sub(&other.expr), self.range.sub(other.range))
    }

    pub fn mul(&self, other: &Num) -> Num {
        Num::new(self.expr.mul(&other.expr), self.range.mul(other.range))
    }

    pub fn plus(&self, amount: impl Into<Int>) -> Num {
        match amount.into() {
            amount if amount < 0 => self.sub(&Num::of(-amount)),
            amount => self.add(&Num::of(amount)),
        }
    }

    /// The value as an expression plus a constant, so that `i` and `i - 1` can be told apart.
    pub fn affine(&self) -> (Expr, i128) {
        let (mut base, mut offset) = (&self.expr, 0i128);
        while let Node::Binary(op @ (Op::Add | Op::Sub), inner, amount) = base.node()
            && let Some(amount) = amount.constant()
        {
            offset = op.apply(offset.cast_unsigned(), amount).cast_signed();
            base = inner;
        }
        match base.constant() {
            Some(value) => (0.into(), offset.wrapping_add(value.cast_signed())),
            None => (base.clone(), offset),
        }
    }
}
