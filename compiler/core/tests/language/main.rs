//! The language: what it refuses, and what the rest means.

mod expressions;
mod refusals;
mod statements;

use pws_compiler::{Compilation, File, Scheme};

/// Compiles a scheme that may use `other.pws`, a file that uses it back, or `base.pws`.
fn compile(text: &str) -> Compilation {
    let file = |name: &str, text: &str| File { name: name.to_owned(), text: text.to_owned() };
    let mut files = |_: &str, path: &str| {
        Ok(match path {
            "test.pws" => Some(file(path, text)),
            "other.pws" => Some(file(path, r#"use "test.pws";"#)),
            "base.pws" => Some(file(path, include_str!("base.pws"))),
            _ => None,
        })
    };
    pws_compiler::compile(file("test.pws", text), &mut files)
}

/// Names a scheme and gives it the digits in base 32, unless it says otherwise.
fn complete(body: &str) -> String {
    let written = ["password {", "bytes {", "use \"base"].iter().any(|word| body.contains(word));
    let password =
        if written { "" } else { "password { alphabet: \"0\"..=\"9\" \"A\"..=\"V\" }\n" };
    format!("scheme test;\n{}\n{password}", body.trim())
}

fn errors(compilation: &Compilation) -> String {
    compilation.diagnostics.iter().map(|error| compilation.sources.render(error, false)).collect()
}

fn scheme(body: &str) -> Scheme {
    let compilation = compile(&complete(body));
    let errors = errors(&compilation);
    compilation.scheme.unwrap_or_else(|| panic!("{body}\n{errors}"))
}

/// The cases of a file, each after a line `=== name`.
fn cases(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split("=== ").skip(1).map(|case| case.split_once('\n').unwrap())
}
