//! Gives names, strings and struct literals the meaning that their type gives them.

use pws_grammar::Span;
use pws_grammar::ast::Name;
use pws_runtime::schema::{Alphabet, Shared, Struct, Type};

use super::place::Place;
use super::range::Range;
use super::scope::words;
use super::value::{Num, Val};
use super::{Checker, Res};
use crate::{Diagnostic, alphabet};

impl Checker<'_> {
    /// Reads a literal as a value of `ty`. Anything else is left as it is.
    pub fn adapt(&mut self, val: &Val, ty: &Type, span: Span) -> Res<Val> {
        Ok(match (val, ty) {
            (Val::Place(_) | Val::Num(_) | Val::Null, _) => val.clone(),
            (_, Type::Optional(content)) => self.adapt(val, content, span)?,
            (Val::Word(word), Type::Enum(_) | Type::Flags(_)) => self.word(word, ty, span)?.into(),
            (Val::Items(list), Type::Flags(_)) => {
                let mut set = Num::of(0);
                for item in &list.items {
                    let flag = self.adapt(item, ty, span)?;
                    let flag = self.numeric(&flag, span)?;
                    set =
                        self.operate(pws_grammar::ast::BinaryOp::BitOr, &set, &flag, [span; 2])?;
                }
                Num { ty: set.range.within(Range::of(ty)).then(|| ty.clone()), ..set }.into()
            }
            (Val::Text(text), Type::Symbol(alphabet)) => self.symbol(text, alphabet, span)?.into(),
            (Val::Text(text), Type::Array(element, _) | Type::List { element, .. }) => {
                let mut symbols = Vec::new();
                for spelling in alphabet::split(text) {
                    symbols.push(self.adapt(&Val::Text(spelling.into()), element, span)?);
                }
                Val::items(symbols)
            }
            (Val::Record(None, given), Type::Struct(record)) => {
                let place = self.temp(&record.name, ty);
                self.fill(&place, record, given)?;
                Val::Place(place)
            }
            (Val::Record(Some(name), given), Type::Enum(choice)) => {
                let code = self.word(&name.text, ty, name.span)?;
                let position = choice.position(code.range.lo.as_u128()).unwrap_or(0);
                let place = self.temp(&choice.name, ty);
                place.head().set(&mut self.b, &code);
                self.fill(
                    &place.payload(choice, position),
                    &choice.variants[position].payload,
                    given,
                )?;
                Val::Place(place)
            }
            _ => val.clone(),
        })
    }

    /// A variant's code, or the set of one flag.
    pub fn word(&mut self, word: &str, ty: &Type, span: Span) -> Res<Num> {
        let known = words(ty);
        let value = match (ty, known.iter().position(|&name| name == word)) {
            (Type::Enum(choice), Some(at)) => u128::from(choice.variants[at].code),
            (_, Some(at)) => 1 << at,
            (Type::Flags(_), None) if word == "all" => ty.bounds().1,
            _ => {
                let error =
                    Diagnostic::error(format!("`{ty}` has no `{word}`")).at(span, "unknown");
                return Err(self.report(error.suggest(word, known)));
            }
        };
        Ok(Num::of(value).typed(ty))
    }

    pub fn symbol(&mut self, text: &str, alphabet: &Shared<Alphabet>, span: Span) -> Res<Num> {
        match alphabet.code(&alphabet::split(text).concat()) {
            Some(code) => Ok(Num::of(code).typed(&Type::Symbol(alphabet.clone()))),
            None if alphabet.name.is_empty() => {
                self.fail(format!("{text:?} is not in the alphabet"), span, "unknown symbol")
            }
            None => {
                self.fail(format!("{text:?} is not in `{}`", alphabet.name), span, "unknown symbol")
            }
        }
    }

    /// Stores the given fields, and defaults for the rest.
    pub fn fill(&mut self, place: &Place, record: &Struct, given: &[(Name, Val)]) -> Res<()> {
        self.distinct(given.iter().map(|field| &field.0), "field")?;
        for (name, _) in given {
            self.field_position(record, name)?;
        }
        for (field, place) in record.fields.iter().zip(place.fields(record)) {
            match given.iter().find(|given| given.0.text == field.name) {
                Some((name, val)) => self.assign(&place, val, name.span)?,
                None => {
                    let initial = Place::constant(&field.name, &field.ty, &field.initial());
                    self.assign(&place, &Val::Place(initial), Span::default())?;
                }
            }
        }
        Ok(())
    }

    pub fn field_position(&mut self, record: &Struct, name: &Name) -> Res<usize> {
        record.fields.iter().position(|field| field.name == name.text).ok_or_else(|| {
            let error =
                Diagnostic::error(format!("`{}` has no field `{}`", record.name, name.text));
            let known = record.fields.iter().map(|field| field.name.as_str());
            self.report(error.at(name.span, "unknown field").suggest(&name.text, known))
        })
    }
}
