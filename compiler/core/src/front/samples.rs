//! `example` and `reject` lines: real passwords, which catch a wrong table that still round-trips.

use pws_grammar::Span;
use pws_grammar::ast::{self, ItemKind, Name, Text};
use pws_runtime::SiteKind;
use pws_runtime::schema::{Struct, Value};

use super::{Checker, Module, Res};
use crate::{Diagnostic, Example, Scheme};

/// For each field of the state and of the salt: its value, if an example lists it, and where.
type Listed = [Vec<Option<(Value, Span)>>; 2];

/// An `example` or a `reject` line, ready to run.
#[derive(Clone, Debug)]
pub struct Sample {
    password: Text,
    /// Its symbols, or why it has none.
    symbols: Result<Vec<u16>, String>,
    key: Value,
    /// `None` for a `reject` line.
    listed: Option<Listed>,
}

impl<'a> Checker<'a> {
    /// The symbols of a password in the source. A pattern may have wildcards.
    pub fn read_sample(&self, password: &Text, pattern: bool) -> Result<Vec<Option<u16>>, String> {
        let text = &password.value;
        match &self.text {
            Some(form) if pattern => form.read_pattern(text, '#'),
            Some(form) => form.read(text).map(|symbols| symbols.into_iter().map(Some).collect()),
            None => {
                let mut bytes = vec![0; text.len()];
                let count = pws_runtime::text::read_hex(text, &mut bytes);
                count.map(|count| bytes[..count].iter().copied().map(Some).collect())
            }
        }
        .map_err(|error| error.to_string())
    }

    pub fn samples(&mut self, module: &'a Module, scheme: &Scheme) -> Res<Vec<Sample>> {
        let samples: Vec<_> = module
            .items
            .iter()
            .filter_map(|item| match &item.kind {
                ItemKind::Example { password, values } => {
                    Some(self.sample(scheme, password, values, true))
                }
                ItemKind::Reject { password, values } => {
                    Some(self.sample(scheme, password, values, false))
                }
                _ => None,
            })
            .collect();
        samples.into_iter().collect()
    }

    fn sample(
        &mut self,
        scheme: &Scheme,
        password: &Text,
        values: &'a [(Name, ast::Expr)],
        is_example: bool,
    ) -> Res<Sample> {
        let mut result = self.distinct(values.iter().map(|value| &value.0), "field");
        let records = [&scheme.state, &scheme.salt, &scheme.key];
        let allowed = &records[if is_example { 0 } else { 2 }..];
        let fields: Vec<_> =
            allowed.iter().flat_map(|record| record.fields.iter().cloned()).collect();
        let all = Struct {
            name: (if is_example { &scheme.name } else { "key" }).to_owned(),
            fields,
            ..Struct::default()
        };
        let mut given = vec![None; all.fields.len()];
        for (name, value) in values {
            result = result.and(self.field_position(&all, name).and_then(|at| {
                given[at] =
                    Some((self.constant(value, &name.text, &all.fields[at].ty)?, value.span));
                Ok(())
            }));
        }
        result?;
        let key = given.split_off(given.len() - scheme.key.fields.len());
        let key = key
            .into_iter()
            .zip(&scheme.key.fields)
            .map(|(given, field)| given.map_or_else(|| field.initial(), |given| given.0));
        let listed = is_example.then(|| {
            let salt = given.split_off(scheme.state.fields.len());
            [given, salt]
        });
        let symbols =
            self.read_sample(password, false).and_then(|symbols| match symbols.len() as u32 {
                count if (scheme.length.0..=scheme.length.1).contains(&count) => {
                    Ok(symbols.into_iter().flatten().collect())
                }
                count => Err(format!("it has {count} bytes")),
            });
        Ok(Sample { password: password.clone(), symbols, key: Value::Items(key.collect()), listed })
    }
}

impl Sample {
    /// Runs the line. An example that passes is given back.
    pub fn run(&self, scheme: &Scheme) -> Result<Option<Example>, Diagnostic> {
        let span = self.password.span;
        let decoded = self.symbols.as_ref().map(|symbols| scheme.decode(symbols, &self.key));
        let Some(listed) = &self.listed else {
            let meaning = match decoded {
                Ok(Ok(outcome)) => {
                    format!("it means {}", outcome.data.state.show(&scheme.types()[0]))
                }
                Ok(Err(failure)) if scheme.site(failure.site).kind == SiteKind::Special => {
                    format!("it is the special `{}`", scheme.describe(failure))
                }
                _ => return Ok(None),
            };
            return Err(Diagnostic::error("this password should be rejected, and is not")
                .at(span, shortened(meaning)));
        };
        let outcome = match decoded {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(failure)) => {
                let error = Diagnostic::error("this example is rejected")
                    .at(span, scheme.describe(failure));
                return Err(self.with_own_password(
                    error.at(scheme.site(failure.site).span, "by this"),
                    scheme,
                    listed,
                ));
            }
            Err(why) => return Err(Diagnostic::error("this example cannot be read").at(span, why)),
        };
        let mut error = Diagnostic::error("this example means something else");
        for (is_state, record, decoded, listed) in [
            (true, &scheme.state, &outcome.data.state, &listed[0]),
            (false, &scheme.salt, &outcome.data.salt, &listed[1]),
        ] {
            let Value::Items(decoded) = decoded else { continue };
            for ((field, decoded), listed) in record.fields.iter().zip(decoded).zip(listed) {
                let shown = || shortened(decoded.show(&field.ty).to_string());
                match listed {
                    Some((value, at)) if value != decoded => {
                        error = error.at(*at, format!("the password has {}", shown()))
                    }
                    None if is_state && *decoded != field.initial() => {
                        error = error.at(span, format!("it also has `{}: {}`", field.name, shown()))
                    }
                    _ => {}
                }
            }
        }
        if !error.labels.is_empty() {
            return Err(self.with_own_password(error, scheme, listed));
        }
        if let Err(failure) = scheme.encode(&outcome.data) {
            let error = Diagnostic::error("this example's state has no password")
                .at(span, scheme.describe(failure));
            return Err(error.at(scheme.site(failure.site).span, "refused by this"));
        }
        Ok(Some(Example { password: self.password.value.clone(), key: self.key.clone() }))
    }

    /// Adds the password that the listed values do have.
    fn with_own_password(&self, error: Diagnostic, scheme: &Scheme, listed: &Listed) -> Diagnostic {
        let values = |record: &Struct, listed: &[Option<(Value, Span)>]| {
            let each = record.fields.iter().zip(listed);
            Value::Items(
                each.map(|(field, listed)| {
                    listed.as_ref().map_or_else(|| field.initial(), |listed| listed.0.clone())
                })
                .collect(),
            )
        };
        let data = crate::Data {
            state: values(&scheme.state, &listed[0]),
            salt: values(&scheme.salt, &listed[1]),
            key: self.key.clone(),
        };
        let given: Vec<_> = listed[1].iter().map(Option::is_some).collect();
        match scheme.text.as_ref().zip(scheme.encode_choosing(&data, &given, None).ok()) {
            Some((text, outcome)) => error.help(format!(
                "these values encode as {}",
                shortened(format!("{:?}", text.print(&outcome.symbols)))
            )),
            None => error,
        }
    }
}

/// Cuts what would not fit a label.
pub fn shortened(text: String) -> String {
    let short = &text[..text.floor_char_boundary(300)];
    if short.len() < text.len() { format!("{short}…") } else { text }
}
