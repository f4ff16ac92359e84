//! What the checker has to say, as data.

use pws_grammar::{Span, SyntaxError};

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The scheme does not compile.
    Error,
    /// The scheme compiles, but its author should know.
    Warning,
}

/// One finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong, in one clause.
    pub message: String,
    /// The places involved, the main one first.
    pub labels: Vec<(Span, String)>,
    /// The rule, or a way out.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error, as yet without a place.
    pub fn error(message: impl Into<String>) -> Self {
        let message = message.into();
        Diagnostic { severity: Severity::Error, message, labels: Vec::new(), help: None }
    }

    /// A warning, as yet without a place.
    pub fn warning(message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(message) }
    }

    /// Adds a place.
    pub fn at(mut self, span: Span, label: impl Into<String>) -> Self {
        self.labels.push((span, label.into()));
        self
    }

    /// Sets the help.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers the known name that is nearest to an unknown one, or else lists a few.
    pub fn suggest<'a>(self, unknown: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        match nearest(unknown, known.iter().copied()) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if (1..=12).contains(&known.len()) => {
                self.help(format!("the choices are `{}`", known.join("`, `")))
            }
            None => self,
        }
    }
}

impl From<SyntaxError> for Diagnostic {
    fn from(SyntaxError { message, span, label, help }: SyntaxError) -> Self {
        Diagnostic { help, ..Diagnostic::error(message).at(span, label) }
    }
}

/// The known name that an unknown one is most likely a slip for.
pub fn nearest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let unknown = unknown.to_lowercase();
    let allowed = match unknown.chars().count() {
        0 | 1 => 0,
        length => (length / 3).max(1),
    };
    let near = |name: &&str| name.len().abs_diff(unknown.len()) <= 4 * allowed;
    let scored = |name: &'a str| (strsim::osa_distance(&unknown, &name.to_lowercase()), name);
    let best = known.into_iter().filter(near).map(scored).min();
    best.filter(|best| best.0 <= allowed).map(|best| best.1)
}
