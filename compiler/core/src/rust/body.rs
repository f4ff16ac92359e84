//! Prints one program's variables and statements. Every value is computed as a machine word.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::scopes::{self, Scope};
use super::tables::Tables;
use super::types::{number, unsigned, width};
use crate::codec::{Goal, Target};
use crate::ir::{Expr, Node, Op, Program, Stmt, Unary, VarId, mask};

/// The most operations in the arms of a choice that is made without a branch.
const EAGER_ARMS: usize = 12;

/// Memory that holds a variable's cells: cell `i` is `before[i]after`.
#[derive(Clone)]
pub(super) struct Cells {
    pub before: TokenStream,
    pub after: TokenStream,
    /// The width of a cell's unsigned type.
    pub width: u32,
    /// What a load is limited to, where the memory is the caller's and may hold more.
    pub limit: Option<u128>,
}

impl Cells {
    /// A plain array of the type for `bits`.
    pub fn array(name: TokenStream, bits: u32) -> Cells {
        Cells { before: name, after: TokenStream::new(), width: width(bits), limit: None }
    }
}

/// Where a variable lives.
enum Home {
    /// In a local word, which may still wait for its `let`.
    Scalar { declared: bool },
    /// In a local array.
    Local(Cells),
    /// In memory that the function is given.
    Borrowed(Cells),
}

/// An expression, and whether it needs brackets to be an operand.
struct Code {
    tokens: TokenStream,
    compound: bool,
}

impl Code {
    fn atom(tokens: TokenStream) -> Code {
        Code { tokens, compound: false }
    }

    fn compound(tokens: TokenStream) -> Code {
        Code { tokens, compound: true }
    }

    fn operand(self) -> TokenStream {
        let tokens = self.tokens;
        if self.compound { quote!((#tokens)) } else { tokens }
    }
}

/// The printer of one program.
pub(super) struct Body<'a> {
    pub program: &'a Program,
    pub target: Target,
    /// The type of a word.
    pub word: Ident,
    tables: &'a mut Tables,
    scopes: Vec<(Scope, u32)>,
    homes: Vec<Home>,
}

fn name(var: VarId) -> Ident {
    format_ident!("v{}", var.0)
}

impl<'a> Body<'a> {
    pub fn new(program: &'a Program, target: Target, tables: &'a mut Tables) -> Self {
        let scopes = scopes::find(program);
        let home = |(id, (var, scope)): (u32, (&crate::ir::Var, &(Scope, u32)))| match var.len {
            1 => Home::Scalar { declared: scope.0 == Scope::Whole },
            _ => {
                let name = name(VarId(id));
                Home::Local(Cells::array(quote!(#name), var.bits))
            }
        };
        let homes = (0..).zip(program.vars.iter().zip(&scopes)).map(home).collect();
        Body { program, target, word: unsigned(target.word), tables, scopes, homes }
    }

    /// Keeps a variable in memory that the function is given.
    pub fn borrow(&mut self, var: VarId, cells: Cells) {
        self.homes[var.0 as usize] = Home::Borrowed(cells);
    }

    /// Whether a variable is kept in memory that the function is given.
    pub fn is_borrowed(&self, var: VarId) -> bool {
        matches!(self.homes[var.0 as usize], Home::Borrowed(_))
    }

    /// Whether the program stores to a variable.
    pub fn writes(&self, var: VarId) -> bool {
        self.scopes[var.0 as usize].1 > 0
    }

    /// Declares the variables that are not declared at their first store.
    pub fn declarations(&self) -> TokenStream {
        let word = &self.word;
        let whole = (0..).map(VarId).zip(&self.scopes).filter(|(_, scope)| scope.0 == Scope::Whole);
        let declare = |(var, _)| {
            let name = name(var);
            match &self.homes[var.0 as usize] {
                Home::Scalar { .. } => quote!(let mut #name: #word = 0;),
                Home::Local(cells) => {
                    let (ty, len) = (unsigned(cells.width), number(self.program.var(var).len));
                    quote!(let mut #name: [#ty; #len] = [0; #len];)
                }
                Home::Borrowed(_) => TokenStream::new(),
            }
        };
        whole.map(declare).collect()
    }

    /// A cell as a word, fit to be an operand. `index` is a `usize`.
    pub fn load(&self, var: VarId, index: &TokenStream) -> TokenStream {
        self.load_code(var, index).operand()
    }

    fn load_code(&self, var: VarId, index: &TokenStream) -> Code {
        match &self.homes[var.0 as usize] {
            Home::Scalar { .. } => {
                let name = name(var);
                Code::atom(quote!(#name))
            }
            Home::Local(cells) | Home::Borrowed(cells) => {
                let Cells { before, after, width, limit } = cells;
                let limit = limit.filter(|&limit| limit < mask(*width)).map(number).into_iter();
                self.widen(quote!(#before[#index]#after #(.min(#limit))*), *width)
            }
        }
    }

    fn widen(&self, value: TokenStream, width: u32) -> Code {
        let word = &self.word;
        if width == self.target.word {
            Code::atom(value)
        } else {
            Code::compound(quote!(#value as #word))
        }
    }

    /// Stores an operand of any integer type, whose value fits the variable.
    pub fn store(&self, var: VarId, index: &TokenStream, value: &TokenStream) -> TokenStream {
        match &self.homes[var.0 as usize] {
            Home::Scalar { .. } => {
                let (name, word) = (name(var), &self.word);
                quote!(#name = #value as #word;)
            }
            Home::Local(cells) | Home::Borrowed(cells) => {
                let (Cells { before, after, .. }, ty) = (cells, unsigned(cells.width));
                quote!(#before[#index]#after = #value as #ty;)
            }
        }
    }

    /// Prints statements.
    pub fn block(&mut self, block: &[Stmt]) -> TokenStream {
        block.iter().map(|stmt| self.statement(stmt)).collect()
    }

    fn statement(&mut self, stmt: &Stmt) -> TokenStream {
        match stmt {
            Stmt::Set { var, index, value } => self.set(*var, index, value),
            Stmt::If { condition, then, otherwise } => {
                let (condition, then) = (self.condition(condition).tokens, self.block(then));
                let otherwise = (!otherwise.is_empty()).then(|| self.block(otherwise)).into_iter();
                quote!(if #condition { #then } #(else { #otherwise })*)
            }
            Stmt::For { counter, count, limit, body } => {
                // The limit never takes effect, but lets rustc drop bounds checks.
                let (rounds, limit) = (self.value(count).operand(), number(*limit));
                let bound = (count.constant().is_none()).then(|| quote!(.min(#limit)));
                let (counter, body) = (name(*counter), self.block(body));
                quote!(for #counter in 0..#rounds #bound { #body })
            }
            Stmt::Check { condition, site, detail } => {
                let (failed, site) = (self.condition(&condition.not()).tokens, number(site.0));
                let detail = match detail.constant() {
                    Some(detail) => number(detail),
                    None => {
                        let detail = self.value(detail).operand();
                        quote!(#detail as u32)
                    }
                };
                quote!(if #failed { return _rt::fail(#site, #detail); })
            }
            Stmt::Mark(_) => TokenStream::new(),
        }
    }

    fn set(&mut self, var: VarId, index: &Expr, value: &Expr) -> TokenStream {
        let value = self.value(value);
        let Home::Scalar { declared } = &mut self.homes[var.0 as usize] else {
            let index = self.index(index, self.program.var(var).len as usize);
            return self.store(var, &index, &value.operand());
        };
        let (name, value) = (name(var), value.tokens);
        match (std::mem::replace(declared, true), self.scopes[var.0 as usize].1) {
            (true, _) => quote!(#name = #value;),
            (false, 1) => quote!(let #name = #value;),
            (false, _) => quote!(let mut #name = #value;),
        }
    }

    /// An index, which is known to be below `len`. Where rustc cannot see that, a mask or a
    /// minimum is cheaper than its check and the code for a panic.
    fn index(&mut self, index: &Expr, len: usize) -> TokenStream {
        if let Some(index) = index.constant() {
            return number(index);
        }
        let (value, last) = (self.value(index).operand(), number(len.saturating_sub(1) as u64));
        let masked = matches!(index.node(), Node::Binary(Op::And, ..)) && index.max() < len as u128;
        if masked {
            quote!(#value as usize)
        } else if len.is_power_of_two() {
            quote!(#value as usize & #last)
        } else if self.target.goal == Goal::Size {
            quote!((#value as usize).min(#last))
        } else {
            quote!(#value as usize)
        }
    }

    /// An expression that is zero or one, as a `bool`.
    fn condition(&mut self, expr: &Expr) -> Code {
        let (sign, a, b) = match expr.node() {
            Node::Const(0) => return Code::atom(quote!(false)),
            Node::Const(_) => return Code::atom(quote!(true)),
            Node::Binary(Op::Xor, a, b) if b.constant() == Some(1) && a.max() == 1 => {
                (quote!(==), a, &Expr::from(0))
            }
            Node::Binary(Op::Eq, a, b) => (quote!(==), a, b),
            Node::Binary(Op::Ne, a, b) => (quote!(!=), a, b),
            Node::Binary(Op::Lt, a, b) => (quote!(<), a, b),
            Node::Binary(Op::Le, a, b) => (quote!(<=), a, b),
            _ => (quote!(!=), expr, &Expr::from(0)),
        };
        let (a, b) = (self.value(a).operand(), self.right(b));
        Code::compound(quote!(#a #sign #b))
    }

    /// A right-hand operand, which takes its type from the left.
    fn right(&mut self, expr: &Expr) -> TokenStream {
        expr.constant().map_or_else(|| self.value(expr).operand(), number)
    }

    fn value(&mut self, expr: &Expr) -> Code {
        let word = self.word.clone();
        match expr.node() {
            Node::Const(value) => {
                let literal = match self.target.word {
                    32 => Literal::u32_suffixed(*value as u32),
                    _ => Literal::u64_suffixed(*value as u64),
                };
                Code::atom(quote!(#literal))
            }
            Node::Load(var, index) => {
                let index = self.index(index, self.program.var(*var).len as usize);
                self.load_code(*var, &index)
            }
            Node::Lookup(table, index) => {
                let index = self.index(index, table.entries().len());
                let (entry, width) = self.tables.entry(table, &index);
                self.widen(entry, width)
            }
            Node::Unary(op, a) => {
                let a = self.value(a).operand();
                Code::compound(match op {
                    Unary::Count => quote!(#a.count_ones() as #word),
                    Unary::Parity => quote!(#a.count_ones() as #word & 1),
                    Unary::Reverse(_) => unreachable!("lowering removes reversals"),
                })
            }
            Node::Binary(Op::Eq | Op::Ne | Op::Lt | Op::Le, ..) => {
                let condition = self.condition(expr).operand();
                Code::compound(quote!(#condition as #word))
            }
            Node::Binary(op, a, b) => self.binary(*op, a, b),
            Node::Select(condition, a, b) => {
                let eager = self.target.goal == Goal::Speed && cost(a) + cost(b) <= EAGER_ARMS;
                let condition = self.condition(condition).tokens;
                let (a, b) = (self.value(a).tokens, self.value(b).tokens);
                if eager {
                    Code::atom(quote!(::core::hint::select_unpredictable(#condition, #a, #b)))
                } else {
                    Code::compound(quote!(if #condition { #a } else { #b }))
                }
            }
        }
    }

    fn binary(&mut self, op: Op, a: &Expr, b: &Expr) -> Code {
        let left = self.value(a);
        let chained = matches!(op, Op::And | Op::Or | Op::Xor)
            && matches!(a.node(), Node::Binary(inner, ..) if *inner == op);
        let left = if chained { left.tokens } else { left.operand() };
        let sign = match op {
            Op::Add | Op::Sub | Op::Mul => {
                let method = match op {
                    Op::Add => quote!(wrapping_add),
                    Op::Sub => quote!(wrapping_sub),
                    _ => quote!(wrapping_mul),
                };
                let right = b.constant().map_or_else(|| self.value(b).tokens, number);
                return Code::atom(quote!(#left.#method(#right)));
            }
            Op::Div => quote!(/),
            Op::Rem => quote!(%),
            Op::And => quote!(&),
            Op::Or => quote!(|),
            Op::Xor => quote!(^),
            Op::Shl => quote!(<<),
            Op::Shr => quote!(>>),
            Op::Eq | Op::Ne | Op::Lt | Op::Le => unreachable!("comparisons are conditions"),
        };
        let right = self.right(b);
        Code::compound(quote!(#left #sign #right))
    }
}

/// Roughly how many instructions an expression takes.
fn cost(expr: &Expr) -> usize {
    let own = match expr.node() {
        Node::Const(_) => 0,
        Node::Binary(Op::Div | Op::Rem, ..) => 4,
        _ => 1,
    };
    own + expr.operands().map(cost).sum::<usize>()
}
