//! Passwords on the command line, where they may be several words and begin with a dash.

use std::ffi::OsString;

use clap::Command;

/// Keeps the words of a password from being taken for options, while real options may still
/// follow them. It applies to commands with a positional argument named `password` or `pattern`.
///
/// Such a word gets a space in front, which means nothing in a password.
pub fn protect(parser: &Command, mut arguments: Vec<OsString>) -> Vec<OsString> {
    let Some(command) = arguments.get(1).and_then(|name| parser.find_subcommand(name)) else {
        return arguments;
    };
    if !command
        .get_positionals()
        .any(|arg| ["password", "pattern"].contains(&arg.get_id().as_str()))
    {
        return arguments;
    }
    let (mut after_scheme, mut is_value) = (false, false);
    for argument in arguments.iter_mut().skip(2) {
        let word = argument.to_string_lossy();
        let option = command.get_arguments().find(|arg| {
            let long = arg.get_long().map(|long| format!("--{long}"));
            let short = arg.get_short().map(|short| format!("-{short}"));
            [long, short].iter().flatten().any(|name| *name == word)
        });
        if std::mem::take(&mut is_value) {
        } else if word == "--" {
            break;
        } else if let Some(option) = option {
            is_value = option.get_action().takes_values();
        } else if !word.starts_with('-') {
            after_scheme = true;
        } else if after_scheme && word != "-h" && !looks_like_option(&word) {
            *argument = format!(" {word}").into();
        }
    }
    arguments
}

/// Whether a word is `--name` or `--name=value`, and so more likely an option than a password.
fn looks_like_option(word: &str) -> bool {
    let name = word.split('=').next().and_then(|name| name.strip_prefix("--")).unwrap_or_default();
    name.split('-').all(|part| part.len() > 1 && part.bytes().all(|byte| byte.is_ascii_lowercase()))
}
