//! Values as tables for people.

use std::io::{self, Write};

use pws_runtime::schema::{Struct, Type, Value};

use crate::terminal::safe;

/// Rows of a name and a value. Each is a valid `NAME=VALUE`, but for the equals sign.
#[derive(Default)]
pub struct Table {
    rows: Vec<(String, String)>,
}

impl Table {
    /// Adds a row.
    pub fn row(&mut self, name: impl Into<String>, value: impl ToString) {
        self.rows.push((name.into(), value.to_string()));
    }

    /// Adds the rows for a value. A field or element that has parts gets rows of its own.
    pub fn add(&mut self, path: &str, ty: &Type, value: &Value) {
        match (ty, value) {
            (Type::Struct(record), Value::Items(values)) => self.fields(path, record, values),
            (Type::Enum(choice), Value::Variant(code, values)) if !values.is_empty() => {
                for variant in choice.variants.iter().filter(|variant| variant.code == *code) {
                    self.fields(&format!("{path}.{}", variant.name()), &variant.payload, values);
                }
            }
            (Type::Optional(content), Value::Optional(Some(value))) => {
                self.add(path, content, value);
            }
            (Type::Array(element, _) | Type::List { element, .. }, Value::Items(values))
                if !element.is_scalar() && !values.is_empty() =>
            {
                let present = |entry: &(usize, &Value)| *entry.1 != Value::Optional(None);
                let before = self.rows.len();
                for (i, value) in values.iter().enumerate().filter(present) {
                    self.row(format!("{path}[{i}]"), value.show(element));
                }
                if self.rows.len() == before {
                    self.row(path, format_args!("({} empty slots)", values.len()));
                }
            }
            _ => {
                let shown = value.show(ty).to_string();
                let bare = shown.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
                self.row(path, bare.filter(|bare| !bare.is_empty()).unwrap_or(&shown));
            }
        }
    }

    fn fields(&mut self, path: &str, record: &Struct, values: &[Value]) {
        let dot = if path.is_empty() { "" } else { "." };
        for (field, value) in record.fields.iter().zip(values) {
            self.add(&format!("{path}{dot}{}", field.name), &field.ty, value);
        }
    }

    /// Prints the rows with their values in line.
    pub fn print(&self, indent: &str, out: &mut dyn Write) -> io::Result<()> {
        let width = self.rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0);
        for (name, value) in &self.rows {
            writeln!(out, "{}", safe(format_args!("{indent}{name:width$}  {value}")))?;
        }
        Ok(())
    }
}
