//! Error codes, and their messages.

use pws_compiler::Scheme;
use pws_compiler::ir::SiteId;
use pws_runtime::SiteKind;

use super::code::{Code, put};
use super::types::Types;

/// The kinds of error, in the order of their codes, with what the header says of each.
const KINDS: [(SiteKind, &str); 7] = [
    (SiteKind::Length, "The password has the wrong number of symbols."),
    (SiteKind::Symbol, "A symbol is wrong. The report's detail is its position, from 1."),
    (SiteKind::Check, "A checksum, constant or padding is wrong."),
    (SiteKind::Range, "A value is outside its type."),
    (SiteKind::Refused, "A rule of the scheme refuses the state or the salt."),
    (SiteKind::Special, "The password is a special one, which holds no state."),
    (SiteKind::Fault, "The scheme is at fault."),
];

/// What one error code stands for.
#[derive(Clone, PartialEq, Eq)]
struct Reason {
    kind: SiteKind,
    subject: String,
    message: String,
    salted: bool,
}

/// The errors that the functions so far can return, each with the name of its constant.
#[derive(Default)]
pub struct Errors(Vec<(Reason, String)>);

/// Whether a site's detail is ever shown.
pub fn has_detail(scheme: &Scheme, site: SiteId) -> bool {
    let site = scheme.site(site);
    matches!(site.kind, SiteKind::Length | SiteKind::Symbol) || site.message.contains("{}")
}

impl Errors {
    /// The constant for a check in a program.
    pub fn site(&mut self, types: &mut Types, scheme: &Scheme, site: SiteId) -> String {
        let site = scheme.site(site);
        let (subject, message) = (site.subject.clone(), site.message.clone());
        self.add(types, Reason { kind: site.kind, subject, message, salted: site.salted })
    }

    /// The constant for a check that is made around the programs.
    pub fn host(
        &mut self,
        types: &mut Types,
        kind: SiteKind,
        subject: &str,
        message: &str,
    ) -> String {
        self.add(
            types,
            Reason { kind, subject: subject.into(), message: message.into(), salted: false },
        )
    }

    fn add(&mut self, types: &mut Types, reason: Reason) -> String {
        if let Some((_, name)) = self.0.iter().find(|known| known.0 == reason) {
            return name.clone();
        }
        let name = types.fresh(&format!("error_{:?}_{}", reason.kind, reason.subject));
        self.0.push((reason, name.to_ascii_uppercase()));
        name.to_ascii_uppercase()
    }

    /// The constants of the errors that another salt might get past.
    pub fn salted(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|error| error.0.salted).map(|error| error.1.as_str())
    }

    /// The errors in the order of their codes, which start at 1.
    fn sorted(&self) -> impl Iterator<Item = &(Reason, String)> {
        KINDS.iter().flat_map(|(kind, _)| self.0.iter().filter(|error| error.0.kind == *kind))
    }

    /// The message of each code, from 0.
    pub fn messages(&self) -> Vec<String> {
        let message = |(reason, _): &(Reason, String)| match reason.kind {
            SiteKind::Special => format!("this is the special password `{}`", reason.subject),
            _ => reason.message.clone(),
        };
        ["no error".to_owned()].into_iter().chain(self.sorted().map(message)).collect()
    }

    /// Declares the type, the codes and their kinds.
    pub fn declare(&self, prefix: &str, code: &mut Code) {
        let upper = prefix.to_ascii_uppercase();
        code.comment("Zero, or why a function failed. The numbers change with the scheme.");
        let ty = if self.0.len() < 255 { "char" } else { "short" };
        put!(code, "typedef unsigned {ty} {prefix}_error;\n#define {upper}_OK 0");
        for ((number, (_, name)), message) in (1..).zip(self.sorted()).zip(&self.messages()[1..]) {
            code.comment(message);
            put!(code, "#define {name} {number}");
        }
        code.line("");
        let (mut first, mut tests) = (1, Vec::new());
        for (number, (kind, doc)) in (1..).zip(KINDS) {
            code.comment(doc);
            put!(
                code,
                "#define {upper}_KIND_{} {number}",
                format!("{kind:?}").to_ascii_uppercase()
            );
            tests.push(format!("((error) >= {first})"));
            first += self.0.iter().filter(|error| error.0.kind == kind).count();
        }
        code.comment("The kind of an error, or zero. It evaluates its argument more than once.");
        put!(code, "#define {upper}_KIND(error) ({})\n", tests.join(" + "));
    }
}
