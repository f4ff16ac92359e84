//! From source text to a checked scheme.

use pws_grammar::ast::{Item, ItemKind, SettingsKind, Stmt, StmtKind, Text};

use crate::front::{self, Module};
use crate::policy::Policy;
use crate::{Diagnostic, File, Files, Scheme, Sources, automatic, claims};

/// What came of compiling a scheme.
#[derive(Clone, Debug)]
pub struct Compilation {
    /// Every text that was read, for rendering the diagnostics.
    pub sources: Sources,
    /// The errors, in source order.
    pub diagnostics: Vec<Diagnostic>,
    /// The scheme, if there were none.
    pub scheme: Option<Scheme>,
}

/// Checks a scheme, and derives its programs.
pub fn compile(root: File, files: &mut dyn Files) -> Compilation {
    finish(|sources| pipeline(root, files, Scope::Whole, sources))
}

/// The same, for only those states that also meet a condition.
pub fn compile_where(root: File, files: &mut dyn Files, condition: &str) -> Compilation {
    finish(|sources| pipeline(root, files, Scope::Where(condition), sources))
}

/// The same, without running its `example` and `reject` lines, so that an author can find out why
/// one fails.
pub fn compile_draft(root: File, files: &mut dyn Files) -> Compilation {
    finish(|sources| pipeline(root, files, Scope::Draft, sources))
}

/// How much of a scheme counts.
#[derive(Clone, Copy, PartialEq)]
enum Scope<'a> {
    Whole,
    /// The states that meet a condition.
    Where(&'a str),
    /// All but the samples.
    Draft,
}

/// More errors than this help nobody, and take long to draw.
const MOST_ERRORS: usize = 50;

fn finish(run: impl FnOnce(&mut Sources) -> Result<Scheme, Vec<Diagnostic>>) -> Compilation {
    let mut sources = Sources::default();
    match run(&mut sources) {
        Ok(scheme) => Compilation { sources, diagnostics: Vec::new(), scheme: Some(scheme) },
        Err(mut diagnostics) => {
            if diagnostics.len() > MOST_ERRORS {
                let more = diagnostics.split_off(MOST_ERRORS).len();
                diagnostics.push(Diagnostic::error(format!("{more} more errors are not shown")));
            }
            Compilation { sources, diagnostics, scheme: None }
        }
    }
}

fn pipeline(
    root: File,
    files: &mut dyn Files,
    scope: Scope,
    sources: &mut Sources,
) -> Result<Scheme, Vec<Diagnostic>> {
    let mut module = Module::load(root, files, sources)?;
    let policy = expand_policy(&mut module, sources)?;
    let automatic = module
        .encode()
        .is_none()
        .then(|| automatic::expand(&mut module, files, sources))
        .transpose()?;
    if scope != Scope::Whole {
        let is_sample =
            |item: &Item| matches!(item.kind, ItemKind::Example { .. } | ItemKind::Reject { .. });
        module.items.retain(|item| !is_sample(item));
    }
    if let Scope::Where(condition) = scope {
        restrict(&mut module, condition, sources)?;
    }
    let (mut scheme, samples) = front::check(&module, sources)?;
    (scheme.policy, scheme.automatic) = (policy, automatic);
    if scheme.automatic.is_some() {
        automatic::reword(&mut scheme, sources);
    }

    let mut errors = claims::settle(&mut scheme);
    for sample in &samples {
        match sample.run(&scheme) {
            Ok(example) => scheme.examples.extend(example),
            Err(error) => errors.push(error),
        }
    }
    if errors.is_empty() { Ok(scheme) } else { Err(errors) }
}

/// Adds the declarations that a `policy` block stands for.
fn expand_policy(
    module: &mut Module,
    sources: &mut Sources,
) -> Result<Option<Policy>, Vec<Diagnostic>> {
    let Some((settings, span)) = module.settings(SettingsKind::Policy) else { return Ok(None) };
    let declared = front::declare(module, sources)?;
    if module.encode().is_some() || !declared.state.fields.is_empty() {
        let error =
            Diagnostic::error("a scheme with a `policy` has no `state` or `encode` of its own");
        return Err(vec![error.at(span, "this stands for both")]);
    }
    let policy = Policy::new(settings, span, &declared.alphabets).map_err(|error| vec![error])?;
    module.extend(File { name: "<policy>".to_owned(), text: policy.expand() }, sources)?;
    Ok(Some(policy))
}

/// Adds a `require`.
fn restrict(
    module: &mut Module,
    condition: &str,
    sources: &mut Sources,
) -> Result<(), Vec<Diagnostic>> {
    let base = sources.add(File { name: "<condition>".to_owned(), text: condition.to_owned() });
    let parsed = pws_grammar::parse_expression(condition, base);
    let condition =
        parsed.map_err(|errors| errors.into_iter().map(Diagnostic::from).collect::<Vec<_>>())?;
    let span = condition.span;
    let why = Text { value: "the condition does not hold".to_owned(), span };
    let rule = Stmt { kind: StmtKind::Require(condition, Some(why)), span };
    module.items.push(Item { doc: String::new(), kind: ItemKind::Rule(rule), span });
    Ok(())
}
