//! The checker's state, and the services that all its parts use.

use std::collections::HashMap;

use pws_grammar::Span;
use pws_runtime::SiteKind;
use pws_runtime::schema::Type;

use super::footprint::Footprint;
use super::globals::Globals;
use super::limits;
use super::live::{Access, Effect, Life, Variable};
use super::place::{Place, Source};
use super::range::{Int, Range, magnitude};
use super::scope::{Frame, Scope};
use super::stmt::Signals;
use super::value::{Fact, Num, Val};
use crate::ir::{Block, Builder, Expr, Node, SiteId, VarId};
use crate::text::TextForm;
use crate::{Diagnostic, Mark, Site, Sources};

/// An error has been reported, here or earlier.
#[derive(Clone, Copy, Debug)]
pub struct Stop;

pub type Res<T> = Result<T, Stop>;

/// Resolves, checks and translates a scheme in one pass.
pub struct Checker<'a> {
    pub sources: &'a Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub globals: Globals<'a>,
    pub text: Option<TextForm>,

    /// The variables of all three programs, and the code being written.
    pub b: Builder,
    /// What each variable can hold, where that is less than its width allows.
    pub domains: HashMap<VarId, (u128, u128)>,
    pub sites: Vec<Site>,
    pub site_ids: HashMap<(SiteKind, String, Span), SiteId>,
    pub marks: Vec<Mark>,
    pub signals: Signals,

    pub scope: Scope<'a>,
    pub frames: Vec<Frame>,
    /// The declarations being expanded, to find cycles.
    pub active: Vec<&'a pws_grammar::ast::Name>,
    /// What the conditions around the current code prove.
    pub facts: Vec<Fact>,
    /// The counters of the loops around the current code, each with a value that it is below.
    pub counters: Vec<(Num, Num)>,

    pub variables: Vec<Variable>,
    pub lives: Vec<Life>,
    /// What the current statement reads and writes.
    pub reads: Vec<Access>,
    pub writes: Vec<(Effect, Access)>,
    /// Checks that decoding makes after it has undone the current statement.
    pub rebuilt: Block,
    /// What the conditions and bounds around the current statement read, and what read it.
    pub frozen: Vec<(Access, &'static str)>,
    /// The indexes of the comprehensions whose rounds are being checked all at once.
    pub sweeping: Vec<Expr>,
    /// What the current `map` maps, and the memory that stands in for it.
    pub mapped: Option<(Footprint, Place)>,
    /// Every access inside the innermost loop that carries a value, if there is one.
    pub touched: Option<Vec<(bool, Access)>>,

    /// How many checks so far rest on an unproved claim.
    pub claims: usize,
    pub work: usize,
    pub depth: usize,
    /// Where a budget ran out. After that, everything stops.
    pub exhausted: Option<Diagnostic>,
}

/// Memory for a number whose range is known.
pub struct Slot {
    var: VarId,
    bias: Int,
    pub range: Range,
}

impl Slot {
    pub fn get(&self, builder: &Builder) -> Num {
        Num::new(builder.get(self.var).sub(self.bias.as_u128()), self.range)
    }

    pub fn set(&self, builder: &mut Builder, value: &Num) {
        builder.set(self.var, value.expr.add(self.bias.as_u128()));
    }
}

impl<'a> Checker<'a> {
    pub fn new(sources: &'a Sources, globals: Globals<'a>) -> Self {
        Checker {
            sources,
            globals,
            frames: vec![Frame::default()],
            diagnostics: Vec::new(),
            text: None,
            b: Builder::default(),
            domains: HashMap::new(),
            sites: Vec::new(),
            site_ids: HashMap::new(),
            marks: Vec::new(),
            signals: Signals::default(),
            scope: Scope::default(),
            active: Vec::new(),
            facts: Vec::new(),
            counters: Vec::new(),
            variables: Vec::new(),
            lives: Vec::new(),
            reads: Vec::new(),
            writes: Vec::new(),
            rebuilt: Vec::new(),
            frozen: Vec::new(),
            sweeping: Vec::new(),
            mapped: None,
            touched: None,
            claims: 0,
            work: 0,
            depth: 0,
            exhausted: None,
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) -> Stop {
        if self.exhausted.is_none() {
            self.diagnostics.push(diagnostic);
        }
        Stop
    }

    /// Reports an error that has one place.
    pub fn fail<T>(
        &mut self,
        message: impl Into<String>,
        at: Span,
        label: impl Into<String>,
    ) -> Res<T> {
        Err(self.report(Diagnostic::error(message).at(at, label)))
    }

    /// Reports a value of the wrong kind.
    pub fn expected<T>(&mut self, wanted: &str, found: &Val, span: Span) -> Res<T> {
        self.fail(format!("expected {wanted}"), span, format!("this is {}", found.describe()))
    }

    /// Gives up on the whole scheme.
    pub fn exhaust(&mut self, message: String, span: Span) -> Stop {
        self.exhausted.get_or_insert_with(|| {
            Diagnostic::error(message).at(span, "the limit is reached here")
        });
        Stop
    }

    /// Counts work against the budget.
    pub fn spend(&mut self, work: usize, span: Span) -> Res<()> {
        self.work = self.work.saturating_add(work);
        if self.work > limits::WORK {
            let limit = limits::WORK;
            self.exhaust(format!("the scheme expands to more than {limit} operations"), span);
        }
        if self.exhausted.is_some() { Err(Stop) } else { Ok(()) }
    }

    /// Does one unit of work, one level down.
    pub fn descend<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        self.spend(1, span)?;
        if self.depth >= limits::DEPTH {
            let limit = limits::DEPTH;
            return Err(self.exhaust(format!("expressions and calls nest over {limit} deep"), span));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Collects the code that `write` writes, and leaves the current block as it was.
    pub fn capture<T>(&mut self, write: impl FnOnce(&mut Self) -> Res<T>) -> Res<(Block, T)> {
        let outer = std::mem::take(&mut self.b.block);
        let result = write(self);
        let block = std::mem::replace(&mut self.b.block, outer);
        Ok((block, result?))
    }

    pub fn block(&mut self, write: impl FnOnce(&mut Self) -> Res<()>) -> Res<Block> {
        self.capture(write).map(|(block, ())| block)
    }

    /// Writes code that runs only when a condition holds.
    pub fn when(&mut self, condition: Expr, write: impl FnOnce(&mut Self) -> Res<()>) -> Res<()> {
        // The dead cells of a constant need not be of their types.
        if condition.constant() == Some(0) {
            return Ok(());
        }
        let then = self.block(write)?;
        self.b.branch(condition, then, Vec::new());
        Ok(())
    }

    /// A new counter for a loop of `count` rounds, and its value.
    pub fn counter(&mut self, count: &Num) -> (VarId, Num) {
        let limit = count.range.hi.as_u32();
        let counter = self.b.counter(limit);
        let last = limit.saturating_sub(1);
        self.domains.insert(counter, (0, last.into()));
        (counter, Num::new(self.b.get(counter), Range::new(0, last)))
    }

    /// Writes a loop of `count` rounds; `write` is given the counter.
    pub fn each(&mut self, count: &Num, write: impl FnOnce(&mut Self, &Num) -> Res<()>) -> Res<()> {
        if count.range.hi > 0 {
            let (counter, index) = self.counter(count);
            let body = self.block(|this| write(this, &index))?;
            self.b.repeat(counter, count.exact(), count.range.hi.as_u32(), body);
        }
        Ok(())
    }

    /// Tries a translation that may not work. If it reports an error, or `accept` turns it down,
    /// it leaves no trace.
    pub fn attempt<T>(
        &mut self,
        translate: impl FnOnce(&mut Self) -> Res<T>,
        accept: impl FnOnce(&Self, &T, bool) -> bool,
    ) -> Option<T> {
        let (errors, claims, marks) = (self.diagnostics.len(), self.claims, self.marks.len());
        let (reads, writes, rebuilt) = (self.reads.len(), self.writes.len(), self.rebuilt.len());
        let touched = self.touched.as_ref().map_or(0, Vec::len);
        let (vars, variables) = (self.b.vars.len(), self.variables.len());
        let (lives, scope, signals) =
            (self.lives.clone(), self.scope.clone(), self.signals.clone());
        let excused: Vec<_> = self.variables.iter().map(|variable| variable.excused).collect();
        let poisoned = self.frames[self.scope.frame].poisoned.len();
        self.work += variables / 64;
        if let Ok((block, result)) = self.capture(translate)
            && self.diagnostics.len() == errors
            && accept(self, &result, self.claims > claims)
        {
            self.b.block.extend(block);
            return Some(result);
        }
        self.diagnostics.truncate(errors);
        self.marks.truncate(marks);
        self.reads.truncate(reads);
        self.writes.truncate(writes);
        self.rebuilt.truncate(rebuilt);
        self.touched.iter_mut().for_each(|all| all.truncate(touched));
        (self.claims, self.lives, self.scope, self.signals) = (claims, lives, scope, signals);
        self.frames[self.scope.frame].poisoned.truncate(poisoned);
        for (at, variable) in self.variables.iter_mut().enumerate() {
            variable.excused = excused.get(at) == Some(&true);
        }
        if self.variables.len() == variables {
            self.forget_vars(vars);
        }
        None
    }

    /// Forgets the variables from `start` on, which no code may use.
    pub fn forget_vars(&mut self, start: usize) {
        for var in start..self.b.vars.len() {
            self.domains.remove(&VarId(var as u32));
        }
        self.b.vars.truncate(start);
    }

    /// Memory for a value of a type.
    pub fn temp(&mut self, name: &str, ty: &Type) -> Place {
        let leaves = ty.leaves();
        self.work += leaves.len();
        let sources = leaves.into_iter().map(|leaf| {
            let bits = leaf.ty.bits();
            let var = self.b.var(name, bits, leaf.len);
            self.domains.insert(var, leaf.ty.bounds());
            Source::Var { var, bits }
        });
        Place::new(name, ty, sources)
    }

    /// Memory for a number. One that is wider than the IR's keeps its low 128 bits.
    pub fn slot(&mut self, range: Range) -> Slot {
        let bias = -range.lo.min(Int::ZERO);
        let held = range.add(Range::new(bias, bias));
        if !held.is_unsigned() {
            return Slot { var: self.b.var("", 128, 1), bias: Int::ZERO, range };
        }
        let var = self.b.var("", magnitude(held.hi), 1);
        self.domains.insert(var, (held.lo.as_u128(), held.hi.as_u128()));
        Slot { var, bias, range }
    }

    /// Computes a number now, so that later stores do not change it.
    pub fn snapshot(&mut self, num: &Num) -> Num {
        if num.constant().is_some() {
            return num.clone();
        }
        let slot = self.slot(num.range);
        slot.set(&mut self.b, num);
        Num { ty: num.ty.clone(), facts: num.facts.clone(), ..slot.get(&self.b) }
    }

    /// Makes a number cheap to use more than once.
    pub fn bind(&mut self, num: &Num) -> Num {
        match num.affine().0.node() {
            Node::Load(_, index) if index.constant().is_some() => num.clone(),
            _ => self.snapshot(num),
        }
    }
}
