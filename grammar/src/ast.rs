//! The syntax tree. Each node's comment shows the text that it stands for.
//!
//! Layouts, patterns, constants and settings are all written as [`Expr`]s, and the statements
//! of `encode`, `step` and `fn` are all [`Stmt`]s. The checker says what is allowed where.
#![allow(missing_docs, reason = "a node's comment shows all its fields in place")]

use crate::Span;

/// A name as written.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A string literal, with its escapes resolved.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub value: String,
    pub span: Span,
}

/// A declaration, with the `///` lines before it joined by line feeds.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub doc: String,
    pub kind: ItemKind,
    pub span: Span,
}

/// What a file can declare.
#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind {
    /// `scheme name;`
    Scheme(Name),
    /// `use "path";`
    Use(Text),
    /// `state { fields }`, `salt { fields }` or `key { fields }`
    Data(DataKind, Vec<Field>),
    /// `const NAME: ty = value;`, where the type is optional
    Const { name: Name, ty: Option<Type>, value: Expr },
    /// `type Name = ty;`, `enum Name { .. }`, `flags Name { .. }` or `struct Name { .. }`
    Type { name: Name, ty: Type },
    /// `alphabet Name = symbols;` (one run at code 0) or `alphabet Name: ty { code: symbols, .. }`
    Alphabet { name: Name, ty: Option<Type>, runs: Vec<(u128, Expr)> },
    /// `fn name(params) -> result { body }`, where the result type is optional
    Fn { name: Name, params: Vec<Param>, result: Option<Type>, body: Block },
    /// `step name(params) { body }`
    Step { name: Name, params: Vec<Param>, body: Block },
    /// A `def`, `require`, `warn` or `prefer` outside `encode`
    Rule(Stmt),
    /// `encode { body }`
    Encode(Block),
    /// `password { name: value, .. }`, and likewise for each [`SettingsKind`]
    Settings(SettingsKind, Vec<(Name, Expr)>),
    /// `special "pattern" | "pattern" name;`
    Special { patterns: Vec<Text>, name: Name },
    /// `example "password" { name: value, .. }`
    Example { password: Text, values: Vec<(Name, Expr)> },
    /// `reject "password";` or, with a key, `reject "password" { name: value, .. }`
    Reject { password: Text, values: Vec<(Name, Expr)> },
}

/// The three blocks of fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataKind {
    State,
    Salt,
    Key,
}

/// The blocks of settings, named by their keywords.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingsKind {
    Password,
    Bytes,
    Policy,
}

/// `name: ty = default`, where the default is optional
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub doc: String,
    pub name: Name,
    pub ty: Type,
    pub default: Option<Expr>,
}

/// `name: ty`, where the type is optional
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: Name,
    pub ty: Option<Type>,
}

/// A type as written.
#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

/// The forms of a type. Bounds and lengths are constant expressions.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    /// `bool`, `u8`, or a declared name
    Named(Name),
    /// `low..=high`
    Range(Box<Expr>, Box<Expr>),
    /// `enum { variants }`
    Enum(Vec<Variant>),
    /// `flags { names }`, each with its doc comment first
    Flags(Vec<(String, Name)>),
    /// `struct { fields }`
    Struct(Vec<Field>),
    /// `[element; length]`
    Array(Box<Type>, Box<Expr>),
    /// `[element; ..=max]` or `[element; min..=max]`
    List { element: Box<Type>, min: Option<Box<Expr>>, max: Box<Expr> },
    /// `[element]`: any length
    Slice(Box<Type>),
    /// `ty?`
    Optional(Box<Type>),
    /// `text(Alphabet, max)`
    Text(Name, Box<Expr>),
}

/// `name { fields } = code`, where the fields and the code are optional
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub doc: String,
    pub name: Name,
    pub fields: Vec<Field>,
    pub code: Option<Expr>,
}

/// `{ statements value }`, where the value is a last expression without a semicolon.
///
/// An `if` or `match` is always an [`Expr`]; in last place it is the block's value.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub statements: Vec<Stmt>,
    pub value: Option<Box<Expr>>,
    pub span: Span,
}

/// A statement as written.
#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// The forms of a statement.
#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    /// `let name: ty = value;` or, when mutable, `var name: ty = value;`; the type is optional
    Let { mutable: bool, name: Name, ty: Option<Type>, value: Expr },
    /// `drop target = value;`
    Drop { target: Expr, value: Expr },
    /// `def name = value;`
    Def { name: Name, value: Expr },
    /// `move from -> to;`
    Move { from: Expr, to: Expr },
    /// `target = value;` or `target op= value;`, for every operator but comparisons and logic
    Assign { target: Expr, op: Option<BinaryOp>, value: Expr },
    /// `swap a, b;`
    Swap(Expr, Expr),
    /// `map target = value;` or `map target -> name: ty = value;`
    Map { target: Expr, into: Option<(Name, Type)>, value: Expr },
    /// `table (inputs) -> (outputs) pick salt { rows }`, where the pick is optional
    Table { inputs: Vec<Expr>, outputs: Vec<Expr>, pick: Option<Expr>, rows: Vec<Row> },
    /// `for name in over with carried, .. { body }`, where `with ..` is optional
    For { name: Name, over: Expr, carried: Vec<Carried>, body: Block },
    /// `next name = value;`
    Next { name: Name, value: Expr },
    /// `require condition, "why";`, where the reason is optional
    Require(Expr, Option<Text>),
    /// `warn condition, "why";`
    Warn(Expr, Text),
    /// `prefer condition;`
    Prefer(Expr),
    /// `accept target = value;`
    Accept { target: Expr, value: Expr },
    /// `emit a, b;`
    Emit(Vec<Expr>),
    /// `return value;`
    Return(Expr),
    /// `name(args);`, or an `if` or `match` that is not in last place
    Expr(Expr),
}

/// `name: ty = first`
#[derive(Clone, Debug, PartialEq)]
pub struct Carried {
    pub name: Name,
    pub ty: Type,
    pub first: Expr,
}

/// `input => a | b also c | d also e`. Several inputs or outputs are an [`ExprKind::Tuple`].
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub input: Expr,
    pub printed: Vec<Expr>,
    pub also: Vec<Vec<Expr>>,
    pub span: Span,
}

/// An expression as written. Parentheses leave no node.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// The forms of an expression.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// `42`, `0x2A`, `0b10_1010`
    Number(u128),
    /// `"text"`
    Text(String),
    /// `"a"..="z" "?-"`: a range of strings, or several strings and ranges side by side
    Symbols(Vec<(Text, Option<Text>)>),
    /// A name, including `true`, `false`, `null` and `_`
    Name(String),
    /// `name: ty`, only as an argument, a side of a `move` or an output of a `table`
    Typed(Name, Box<Type>),
    /// `value.name`
    Field(Box<Expr>, Name),
    /// `value[index]`; a slice has a range for its index
    Index(Box<Expr>, Box<Expr>),
    /// `start..end` or `start..=end`
    Range { start: Box<Expr>, end: Box<Expr>, inclusive: bool },
    /// `name(args)`
    Call(Name, Vec<Expr>),
    /// `name: value`, as an argument. Text that could be either is [`ExprKind::Typed`],
    /// except in a call of `crc`.
    Labelled(Name, Box<Expr>),
    /// `-a` or `!a`
    Unary(UnaryOp, Box<Expr>),
    /// `a op b`
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `value as ty`
    Cast(Box<Expr>, Box<Type>),
    /// `value else filler`
    Else(Box<Expr>, Box<Expr>),
    /// `(a, b)`
    Tuple(Vec<Expr>),
    /// `[a, b]`
    Array(Vec<Expr>),
    /// `[value; count]`
    Repeat(Box<Expr>, Box<Expr>),
    /// `[value for name in over]`
    Comprehension { value: Box<Expr>, name: Name, over: Box<Expr> },
    /// `Name { field: value, .. }` or, where the type is known, `{ field: value, .. }`
    Record(Option<Name>, Vec<(Name, Expr)>),
    /// `{ "key": value, .. }`
    Dictionary(Vec<(Text, Expr)>),
    /// `if condition { then } else { otherwise }`; `else if` is a block that holds an `if`
    If { condition: Box<Expr>, then: Block, otherwise: Option<Block> },
    /// `match value { arms }` or `match value -> tag { arms }`
    Match { value: Box<Expr>, tag: Option<Name>, arms: Vec<Arm> },
}

/// `pattern | pattern => body`. A body that is one expression or statement is put in a block.
/// A pattern is `_`, a constant, a range, or `variant(binding)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Arm {
    pub patterns: Vec<Expr>,
    pub body: Block,
}

/// Prefix operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    /// `-`
    Negate,
    /// `!`
    Not,
}

/// Infix operators. From tightest to loosest: prefix operators; `as`; `* / %`; `+ -`;
/// `<< >> <<< >>>`; `&`; `^`; `|`; ranges; comparisons and `in`; `&&`; `||`; `else`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Mul,
    Div,
    Rem,
    Add,
    Sub,
    Shl,
    Shr,
    RotateLeft,
    RotateRight,
    BitAnd,
    BitXor,
    BitOr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    In,
    And,
    Or,
}
