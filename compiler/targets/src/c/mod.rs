//! The C back end: one header and one source file of C89, fit for 8-bit consoles.
//!
//! | Module | Job |
//! | --- | --- |
//! | `types`, `errors`, `header` | what the header declares |
//! | `prepare`, `shrink`, `unwritten`, `storage` | from a lowered program to one that suits C, and its memory |
//! | `expr`, `body`, `ports` | one function for each program |
//! | `api`, `text`, `init` | the functions around those |
//! | `code`, `names`, `support` | text, identifiers, and what the functions share |

mod api;
mod body;
mod code;
mod errors;
mod expr;
mod header;
mod init;
mod names;
mod ports;
mod prepare;
mod shrink;
mod storage;
mod support;
mod text;
mod types;
mod unwritten;

use pws_compiler::Scheme;
use pws_compiler::codec::{Codec, Goal, Target};
use pws_compiler::ir::{Expr, Program, Role, Stmt, walk};
use pws_runtime::SiteKind;

use code::{Code, Width, put};
use errors::{Errors, has_detail};
use ports::Record;
pub use ports::head;
use support::Support;
use types::Types;
pub use types::{Scalar, field_names, variant_names};

/// The two files of a scheme.
#[derive(Clone, Debug)]
pub struct Files {
    /// The `.h` file.
    pub header: String,
    /// The `.c` file.
    pub source: String,
}

/// What the names of a scheme's types and functions start with, before an underscore.
pub fn prefix(scheme: &Scheme) -> String {
    let mut prefix = names::snake(&scheme.name);
    prefix.truncate(32);
    prefix.trim_end_matches('_').to_owned()
}

/// Writes a scheme as C. The source includes the header by the file name `header`, which is
/// refused if an `#include` cannot spell it.
pub fn generate(scheme: &Scheme, goal: Goal, header: &str) -> Result<Files, String> {
    if header.contains(|c: char| c.is_control() || "\"\\".contains(c)) || header.contains("??") {
        return Err(format!("C cannot include a header called {header:?}"));
    }
    Ok(write(scheme, goal, &format!("#include \"{header}\"")))
}

/// Writes a scheme as one C file, which starts with the header.
pub fn amalgamate(scheme: &Scheme, goal: Goal) -> String {
    let Files { header, source } = write(scheme, goal, "");
    header + "\n" + &source
}

fn write(scheme: &Scheme, goal: Goal, include: &str) -> Files {
    let codec = Codec::new(&without_given_salt(scheme), Target { word: 32, goal });
    let [mut encode, mut decode, choose] =
        [&codec.encode, &codec.decode, &codec.choose].map(|program| {
            prepare::prepare(program, &|site| has_detail(scheme, site), goal == Goal::Size)
        });
    if goal == Goal::Size {
        shrink::pair_tables(&mut encode, &mut decode);
    }
    let prefix = prefix(scheme);
    let mut unit = Unit {
        scheme,
        goal,
        upper: prefix.to_ascii_uppercase(),
        types: Types::new(&prefix, header::FIXED_NAMES.split_whitespace()),
        errors: Errors::default(),
        support: Support::new(&prefix),
        prototypes: Code::default(),
        functions: Code::default(),
        wide_detail: [&encode, &decode].into_iter().any(has_wide_detail),
        risky: false,
        prefix,
    };
    for record in unit.records() {
        if unit.has(record.name) {
            unit.types.record(&format!("{}_{}", unit.prefix, record.name), record.fields);
        }
    }
    unit.symbol_functions(&encode, &decode, &choose);
    unit.init();
    unit.text_functions();
    unit.messages();
    Files { header: unit.header(), source: unit.source(include) }
}

/// The scheme, where every salt field is chosen. C callers give the whole salt or none of it.
fn without_given_salt(scheme: &Scheme) -> Scheme {
    let mut scheme = scheme.clone();
    let choose = &mut scheme.choose;
    for port in
        choose.inputs.extract_if(.., |port| matches!(port.role, Role::Given(_) | Role::Salt(_)))
    {
        if matches!(port.role, Role::Given(_)) {
            let zero = || Expr::from(0);
            choose.body.insert(0, Stmt::Set { var: port.vars[0], index: zero(), value: zero() });
        }
    }
    scheme
}

fn has_wide_detail(program: &Program) -> bool {
    let mut wide = false;
    walk(&program.body, &mut |stmt| {
        wide |=
            matches!(stmt, Stmt::Check { detail, .. } if expr::range(detail).1 > Width::Half.max());
    });
    wide
}

/// Both files, while their functions are written.
struct Unit<'a> {
    scheme: &'a Scheme,
    goal: Goal,
    prefix: String,
    /// The prefix of constants.
    upper: String,
    types: Types,
    errors: Errors,
    support: Support,
    prototypes: Code,
    functions: Code,
    /// Whether an error's detail may need more than 16 bits.
    wide_detail: bool,
    /// Whether the next function computes with more than bytes, which cc65 may optimise wrongly.
    risky: bool,
}

impl<'a> Unit<'a> {
    fn records(&self) -> [Record<'a>; 3] {
        [
            Record { name: "state", fields: &self.scheme.state, role: Role::State },
            Record { name: "salt", fields: &self.scheme.salt, role: Role::Salt },
            Record { name: "key", fields: &self.scheme.key, role: Role::Key },
        ]
    }

    /// Whether this scheme's functions have a parameter, or its report a member, of this name.
    fn has(&self, name: &str) -> bool {
        let scheme = self.scheme;
        match name {
            "salt" => !scheme.salt.fields.is_empty(),
            "key" => !scheme.key.fields.is_empty(),
            "length_out" => scheme.length.0 != scheme.length.1,
            "warnings" => !scheme.warnings.is_empty(),
            "alias" => scheme.decode.output(Role::Alias).is_some(),
            "shunned" => scheme.encode.output(Role::Shunned).is_some(),
            _ => true,
        }
    }

    fn symbol_width(&self) -> Width {
        let alphabets = self.scheme.text.iter().flat_map(|text| &text.alphabets);
        let codes = alphabets.filter_map(|alphabet| alphabet.symbols.last());
        Width::holding(codes.map(|symbol| symbol.0).max().unwrap_or(0))
    }

    fn detail_type(&self) -> String {
        if self.wide_detail { self.types.unsigned(Width::Word) } else { "unsigned".into() }
    }

    /// A statement that returns an error with its detail.
    fn fail(&mut self, error: &str, detail: &str) -> String {
        let (prefix, ty) = (&self.prefix, self.detail_type());
        let function = format!(
            "static void Note({prefix}_report *report, {ty} detail) {{
                if (report) report->detail = detail;
            }}"
        );
        self.support.function("Note", function);
        format!("{{ Note(report, {detail}); return {error}; }}")
    }

    /// A statement that refuses `length` unless it is one that a password can have.
    fn check_length(&mut self, code: &mut Code, length: &str) {
        let (min, max) = self.scheme.length;
        let allowed = if min == max { format!("{max}") } else { format!("{min} to {max}") };
        let message = format!("wrong length: {{}} instead of {allowed} symbols");
        let error = self.errors.host(&mut self.types, SiteKind::Length, "", &message);
        let upper = &self.upper;
        let wrong = match min {
            _ if min == max => format!("{length} != {upper}_MAX_LENGTH"),
            0 => format!("{length} > {upper}_MAX_LENGTH"),
            _ => format!("{length} < {upper}_MIN_LENGTH || {length} > {upper}_MAX_LENGTH"),
        };
        put!(code, "if ({wrong}) {}", self.fail(&error, length));
    }

    /// A statement that returns the error for a wrong symbol at a position.
    fn unknown_symbol(&mut self, position: &str) -> String {
        let message = "unknown symbol at position {}";
        let error = self.errors.host(&mut self.types, SiteKind::Symbol, "", message);
        self.fail(&error, position)
    }
}
