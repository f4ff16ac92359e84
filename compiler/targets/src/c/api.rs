//! The functions of the interface: their signatures, and those that work on symbol numbers.

use pws_compiler::ir::Program;

use super::Unit;
use super::body::Job;
use super::code::{Code, Width, number, put};
use super::support::Part;

/// Every parameter: what lists call it, its C type with `$` for the prefix, and its C name.
const PARAMETERS: [(&str, &str, &str); 16] = [
    ("state", "const $_state *", "state"),
    ("state_out", "$_state *", "state"),
    ("salt", "const $_salt *", "salt"),
    ("salt_out", "$_salt *", "salt"),
    ("key", "const $_key *", "key"),
    ("seed", "$_u32 ", "seed"),
    ("any_seed", "const $_u32 *", "seed"),
    ("attempt", "$_u32 ", "attempt"),
    ("symbols", "const $_symbol *", "symbols"),
    ("symbols_out", "$_symbol *", "symbols"),
    ("length", "unsigned ", "length"),
    ("length_out", "unsigned *", "length"),
    ("count_out", "unsigned *", "length"),
    ("text", "const char *", "text"),
    ("text_out", "char *", "text"),
    ("report", "$_report *", "report"),
];

/// A function that returns an error code.
pub struct Function<'a> {
    /// What follows the prefix or, if it starts with a capital, a static function's whole name.
    pub name: &'a str,
    /// Its comment.
    pub doc: &'a str,
    /// Its parameters, of which those that the scheme has no use for are left out.
    pub parameters: &'a str,
}

impl Unit<'_> {
    fn parameters(&self, list: &str) -> impl Iterator<Item = (String, &'static str)> {
        list.split(' ').filter_map(|wanted| {
            let (_, ty, name) = PARAMETERS.iter().find(|known| known.0 == wanted)?;
            (self.has(wanted) && self.has(name)).then(|| (ty.replace('$', &self.prefix), *name))
        })
    }

    /// Arguments, of which each is the name of a parameter or `parameter=expression`.
    pub(super) fn arguments(&self, list: &str) -> String {
        let arguments = list.split(' ').filter_map(|argument| {
            let (parameter, value) = argument.split_once('=').unwrap_or((argument, ""));
            let (_, name) = self.parameters(parameter).next()?;
            Some(if value.is_empty() { name } else { value })
        });
        arguments.collect::<Vec<_>>().join(", ")
    }

    /// Writes what `write` does into one part of the source.
    pub(super) fn part(&mut self, part: Part, write: impl FnOnce(&mut Self)) {
        self.support.part = part;
        put!(self.functions, "#ifdef {}\n", part.switch(&self.prefix));
        write(self);
        self.functions.line("#endif\n");
    }

    /// Declares a public function, and defines it.
    pub(super) fn export(&mut self, head: &str, doc: &str, body: &Code) {
        let switch = self.support.part.switch(&self.prefix);
        self.prototypes.comment(&format!("{doc}\nPart: {switch}"));
        put!(self.prototypes, "{};\n", head.replace("register ", ""));
        self.define(head, body);
    }

    fn define(&mut self, head: &str, body: &Code) {
        let risky = std::mem::take(&mut self.risky);
        let pragma = |setting| format!("#ifdef CAREFUL\n#pragma optimize ({setting})\n#endif");
        if risky {
            self.functions.line(&pragma("push, off"));
        }
        self.functions.block(head, body);
        if risky {
            self.functions.line(&pragma("pop"));
        }
        self.functions.line("");
    }

    /// Writes a function around its body, which starts with its declarations.
    pub(super) fn function(&mut self, function: &Function, body: &Code) {
        let words =
            || body.as_str().split(|c: char| !c.is_ascii_alphanumeric() && !"_.>".contains(c));
        let (mut parameters, mut unused) = (Vec::new(), String::new());
        for (ty, name) in self.parameters(function.parameters) {
            if !words().any(|word| word == name) {
                unused += &format!("(void){name};\n");
            }
            let register = if earns_register(body.as_str(), name) { "register " } else { "" };
            parameters.push(format!("{register}{ty}{name}"));
        }
        let mut lines: Vec<&str> = body.as_str().lines().collect();
        let last = lines.len() - 1;
        lines.splice(last..last, unused.lines());
        let mut body = Code::default();
        lines.into_iter().for_each(|line| body.line(line));

        let (prefix, name, parameters) = (&self.prefix, function.name, parameters.join(", "));
        if name.starts_with(char::is_uppercase) {
            self.functions.comment(function.doc);
            self.define(&format!("static {prefix}_error {name}({parameters})"), &body);
        } else {
            self.export(
                &format!("{prefix}_error {prefix}_{name}({parameters})"),
                function.doc,
                &body,
            );
        }
    }

    /// For each way to choose the salt: the end of the encoder's name, its parameter and its doc.
    pub(super) fn encoders(&self) -> Vec<(&'static str, &'static str, &'static str)> {
        if !self.has("salt") {
            return vec![("", "", "")];
        }
        vec![
            ("_salted", "salt", ", with the given salt"),
            ("", "", ", with the default salt, or else the lowest that works"),
            ("_seeded", "seed", ", with a salt that is drawn from the seed"),
        ]
    }

    /// The encoders and the decoder on symbol numbers.
    pub(super) fn symbol_functions(&mut self, encode: &Program, decode: &Program, draw: &Program) {
        let encoders = self.encoders();
        let upper = self.upper.clone();
        let encoder = |unit: &mut Self, at: usize, body: &Code| {
            let (suffix, choice, how) = encoders[at];
            let function = Function {
                name: &format!("encode_symbols{suffix}"),
                doc: &format!(
                    "Encodes a state as symbol numbers{how}.\n\
                     `symbols` has room for {upper}_MAX_LENGTH, and means nothing after an error."
                ),
                parameters: &format!("state {choice} key symbols_out length_out report"),
            };
            unit.function(&function, body);
        };
        self.part(Part::Encode, |unit| {
            let body = unit.body(encode, Job::Encode);
            encoder(unit, 0, &body);
        });
        if self.has("salt") {
            self.part(Part::Salt, |unit| {
                unit.choose(draw);
                for (at, seed) in [(1, "0"), (2, "&seed")] {
                    let mut body = Code::default();
                    let arguments =
                        format!("state any_seed={seed} key symbols_out length_out report");
                    put!(body, "return Choose({});", unit.arguments(&arguments));
                    encoder(unit, at, &body);
                }
            });
        }
        self.part(Part::Decode, |unit| {
            let body = unit.body(decode, Job::Decode);
            let function = Function {
                name: "decode_symbols",
                doc: &format!("Decodes symbol numbers. {}", unit.decoder_doc()),
                parameters: "symbols length key state_out salt_out report",
            };
            unit.function(&function, &body);
        });
    }

    /// What both decoders promise.
    pub(super) fn decoder_doc(&self) -> String {
        let salt = if self.has("salt") { " `salt` may be null." } else { "" };
        format!("An error leaves `state` as it was.{salt}")
    }

    /// The salt loop of [`Scheme::encode_choosing`](pws_compiler::Scheme::encode_choosing).
    fn choose(&mut self, draw: &Program) {
        let body = self.body(draw, Job::Draw);
        let parameters = "state key any_seed attempt salt_out";
        self.function(
            &Function { name: "Draw", doc: "The salt for one attempt.", parameters },
            &body,
        );

        let (prefix, attempts) = (&self.prefix, self.scheme.attempts);
        let attempt = format!(
            "error = Draw({});
            if (!error) error = {prefix}_encode_symbols_salted({});",
            self.arguments("state key any_seed attempt salt=&salt"),
            self.arguments("state salt=&salt key symbols length_out report"),
        );
        let (counter, end) = (Width::holding(attempts).name(), number(attempts));
        let mut body = Code::default();
        put!(body, "LOCAL {prefix}_salt salt;\n{prefix}_error error;\n{counter} attempt = 0;");
        if attempts > 1 {
            let mut again: Vec<_> =
                self.errors.salted().map(|error| format!("error == {error}")).collect();
            put!(body, "{counter} best = {end};\nu8 last = 0;");
            if self.has("shunned") {
                put!(body, "LOCAL {prefix}_report own;\nif (!report) report = &own;");
                again.push("(!error && report->shunned)".into());
            }
            put!(
                body,
                "for (;;) {{
                    {attempt}
                    if (last || !({})) break;
                    if (!error && best == {end}) best = attempt;
                    if (++attempt == {end}) {{
                        last = 1;
                        attempt = best == {end} ? 0 : best;
                    }}
                }}",
                if again.is_empty() { "0".into() } else { again.join(" || ") },
            );
        } else {
            body.line(&attempt);
        }
        body.line("return error;");
        let function = Function {
            name: "Choose",
            doc: "Tries salts until one is good. If none is, it repeats the best attempt.",
            parameters: "state any_seed key symbols_out length_out report",
        };
        self.function(&function, &body);
    }
}

/// Whether a pointer is worth a place in a 6502's zero page, which costs some twenty bytes. That
/// saves much at a constant offset, but little at any other, where cc65 copies the pointer anyway.
fn earns_register(body: &str, name: &str) -> bool {
    let saved = body.match_indices(name).map(|(at, _)| match body.as_bytes()[at + name.len()..] {
        [b'-', b'>', ..] | [b'[', b'0'..=b'9', ..] => 8,
        [b'[', ..] => 2,
        _ => 0,
    });
    saved.sum::<usize>() > 24
}
