//! From JSON to cells.

use std::fmt;

use pws_runtime::schema::Cells;
use serde_core::de::{
    self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Unexpected,
    Visitor,
};
use serde_json::value::RawValue;

use crate::shape::{Choice, Kind, Names, Record, Shape};
use crate::{Error, scalar};

/// The working memory of reading, which a batch keeps from line to line.
#[derive(Debug, Default)]
pub struct Reader {
    /// For each struct that is being read, which of its fields have been seen.
    seen: Vec<bool>,
    /// The way to a fault, innermost step first. It is written as the error unwinds.
    path: Vec<String>,
    codes: Vec<u32>,
}

impl Reader {
    /// Reads a value of the shape into the cells, as part of some larger document.
    pub fn seed<'a, 'de, C: Cells>(
        &'a mut self,
        shape: &'a Shape,
        cells: &'a mut C,
    ) -> impl DeserializeSeed<'de, Value = ()> {
        self.seen.clear();
        self.path.clear();
        Place { reader: self, cells, shape, index: 0, outermost: true }
    }

    /// Fills the cells of a struct as if all its fields were left out.
    pub fn leave_out(&mut self, shape: &Shape, cells: &mut impl Cells) {
        self.seen.clear();
        if let Kind::Struct(record) = &shape.kind {
            self.seen.resize(record.fields.len(), false);
            fill(record, &self.seen, cells, 0);
        }
    }

    /// Which fields the struct that was just read gave.
    pub fn given(&self) -> &[bool] {
        &self.seen
    }

    /// Puts an error from reading into words, with the way to the value that caused it.
    pub fn explain(&mut self, error: &serde_json::Error) -> Error {
        let path: String = self.path.drain(..).rev().collect();
        let text = error.to_string();
        let (line, column) = (error.line(), error.column());
        let what = text.strip_suffix(&format!(" at line {line} column {column}")).unwrap_or(&text);
        let message = match error.is_data() {
            true => what.to_owned(),
            false if line == 1 => format!("not JSON: {what} at column {column}"),
            false => format!("not JSON: {text}"),
        };
        Error { path: path.trim_start_matches('.').to_owned(), message }
    }

    #[cold]
    fn step<E>(&mut self, step: fmt::Arguments, error: E) -> E {
        self.path.push(step.to_string());
        error
    }
}

/// Writes the defaults of the fields that were not seen.
fn fill(record: &Record, seen: &[bool], cells: &mut impl Cells, index: usize) {
    for (at, field) in record.fields.iter().enumerate() {
        if seen.get(at) != Some(&true) {
            record.initial(at).write(&field.ty, cells, field.leaf, index);
        }
    }
}

/// One value's place in the cells.
struct Place<'a, C> {
    reader: &'a mut Reader,
    cells: &'a mut C,
    shape: &'a Shape,
    index: usize,
    /// Whether [`Reader::given`] is to tell of this value.
    outermost: bool,
}

impl<C: Cells> Place<'_, C> {
    fn part<'b>(&'b mut self, shape: &'b Shape, index: usize) -> Place<'b, C> {
        Place { reader: self.reader, cells: self.cells, shape, index, outermost: false }
    }

    #[inline]
    fn set<E>(&mut self, number: impl Into<u128>) -> Result<(), E> {
        self.cells.set(self.shape.leaf, self.index, number.into());
        Ok(())
    }

    #[inline]
    fn integer<E: de::Error>(mut self, negative: bool, size: u64) -> Result<(), E> {
        let text = || format!("{}{size}", if negative { "-" } else { "" });
        match self.shape.kind {
            Kind::Int(int) => match scalar::hold(int, negative, size.into()) {
                Some(held) => self.set(held),
                None => Err(E::custom(scalar::out_of_range(int, text()))),
            },
            _ => self.mismatch(text()),
        }
    }

    #[cold]
    fn mismatch<E: de::Error>(&self, found: impl fmt::Display) -> Result<(), E> {
        Err(E::custom(format_args!("expected {}, not {found}", self as &dyn de::Expected)))
    }

    fn fields<'de, M: MapAccess<'de>>(
        &mut self,
        record: &Record,
        mut map: M,
    ) -> Result<(), M::Error> {
        let base = self.reader.seen.len();
        self.reader.seen.resize(base + record.fields.len(), false);
        let (mut hint, mut count) = (0, 0);
        while let Some(at) =
            map.next_key_seed(Name { names: &record.names, hint, what: "field" })?
        {
            let name = &record.names.plain[at];
            if std::mem::replace(&mut self.reader.seen[base + at], true) {
                return Err(de::Error::custom(format_args!("the field `{name}` is given twice")));
            }
            let result = map.next_value_seed(self.part(&record.fields[at], self.index));
            result.map_err(|error| self.reader.step(format_args!(".{name}"), error))?;
            (hint, count) = (at + 1, count + 1);
        }
        if count < record.fields.len() {
            fill(record, &self.reader.seen[base..], self.cells, self.index);
        }
        if !self.outermost {
            self.reader.seen.truncate(base);
        }
        Ok(())
    }

    fn variant<'de, M: MapAccess<'de>>(
        mut self,
        choice: &Choice,
        mut map: M,
    ) -> Result<(), M::Error> {
        let name = Name { names: &choice.names, hint: 0, what: "variant" };
        let Some(at) = map.next_key_seed(name)? else { return self.mismatch("an empty object") };
        let payload = Payload(self.part(self.shape, self.index), &choice.payloads[at]);
        let result = map.next_value_seed(payload);
        let name = &choice.names.plain[at];
        result.map_err(|error| self.reader.step(format_args!(".{name}"), error))?;
        match map.next_key::<IgnoredAny>()? {
            Some(_) => self.mismatch("an object with several members"),
            None => self.set(choice.codes[at]),
        }
    }

    fn flags<'de, S: SeqAccess<'de>>(mut self, names: &Names, mut seq: S) -> Result<(), S::Error> {
        let (mut bits, mut hint) = (0u128, 0);
        while let Some(at) = seq.next_element_seed(Name { names, hint, what: "flag" })? {
            if bits >> at & 1 != 0 {
                let name = &names.plain[at];
                return Err(de::Error::custom(format_args!("the flag `{name}` is given twice")));
            }
            (bits, hint) = (bits | 1 << at, at + 1);
        }
        self.set(bits)
    }
}

impl<'de, C: Cells> DeserializeSeed<'de> for Place<'_, C> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(mut self, input: D) -> Result<(), D::Error> {
        match self.shape.kind {
            Kind::Optional(_) => input.deserialize_option(self),
            // The parser would round so large a number, so its digits are taken as they are.
            Kind::Int(int) if int.max > i64::MAX as u128 => {
                let text = <&RawValue>::deserialize(input)?.get().trim_matches('"');
                self.set(scalar::integer(int, text).map_err(de::Error::custom)?)
            }
            _ => input.deserialize_any(self),
        }
    }
}

impl<'de, C: Cells> Visitor<'de> for Place<'_, C> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match &self.shape.kind {
            Kind::Bool => "true or false",
            Kind::Int(int) => return f.write_str(&scalar::wanted(*int)),
            Kind::Flags(_) => "an array of flags' names",
            Kind::Enum(_) => "the name of a variant",
            Kind::Symbol(_) | Kind::Text { .. } => "a string",
            Kind::Struct(_) => "an object",
            Kind::Sequence { .. } => "an array",
            Kind::Optional(_) => "a value or null",
        })
    }

    fn visit_bool<E: de::Error>(mut self, value: bool) -> Result<(), E> {
        match self.shape.kind {
            Kind::Bool => self.set(value),
            _ => self.mismatch(value),
        }
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.integer(false, value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.integer(value < 0, value.unsigned_abs())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        // Some writers of JSON give 3 as `3.0`. Beyond 2^53 the digits may be lost already.
        if value.fract() == 0.0 && value.abs() < (1u64 << f64::MANTISSA_DIGITS) as f64 {
            return self.visit_i64(value as i64);
        }
        self.mismatch(format_args!("{value:?}"))
    }

    fn visit_str<E: de::Error>(mut self, text: &str) -> Result<(), E> {
        match &self.shape.kind {
            Kind::Int(int) => self.set(scalar::integer(*int, text).map_err(E::custom)?),
            Kind::Enum(choice) => {
                let at = Name { names: &choice.names, hint: 0, what: "variant" }.visit_str(text)?;
                fill(&choice.payloads[at], &[], self.cells, self.index);
                self.set(choice.codes[at])
            }
            Kind::Symbol(letters) => {
                let codes = &mut self.reader.codes;
                scalar::spell(letters.speller(), text, (1, 1), codes).map_err(E::custom)?;
                self.set(self.reader.codes[0])
            }
            &Kind::Text { ref letters, min, max } => {
                let codes = &mut self.reader.codes;
                scalar::spell(letters.speller(), text, (min, max), codes).map_err(E::custom)?;
                for (at, &code) in (self.index * max as usize..).zip(&*codes) {
                    self.cells.set(self.shape.leaf + 1, at, code.into());
                }
                self.set(self.reader.codes.len() as u64)
            }
            _ => self.mismatch("a string"),
        }
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.mismatch("null")
    }

    fn visit_none<E: de::Error>(mut self) -> Result<(), E> {
        self.set(false)
    }

    fn visit_some<D: Deserializer<'de>>(mut self, input: D) -> Result<(), D::Error> {
        let Kind::Optional(content) = &self.shape.kind else {
            return Err(de::Error::invalid_type(Unexpected::Option, &self));
        };
        self.part(content, self.index).deserialize(input)?;
        self.set(true)
    }

    fn visit_seq<S: SeqAccess<'de>>(mut self, mut seq: S) -> Result<(), S::Error> {
        let (element, min, max, counted) = match &self.shape.kind {
            Kind::Sequence { element, min, max, counted } => (element, *min, *max, *counted),
            Kind::Flags(names) => return self.flags(names, seq),
            _ => return self.mismatch("an array"),
        };
        let mut len = 0;
        while len < max as usize {
            match seq.next_element_seed(self.part(element, self.index * max as usize + len)) {
                Ok(Some(())) => len += 1,
                Ok(None) => break,
                Err(error) => return Err(self.reader.step(format_args!("[{len}]"), error)),
            }
        }
        while len >= max as usize && seq.next_element::<IgnoredAny>()?.is_some() {
            len += 1;
        }
        scalar::check_length(len, min, max, "elements").map_err(de::Error::custom)?;
        if counted { self.set(len as u64) } else { Ok(()) }
    }

    fn visit_map<M: MapAccess<'de>>(mut self, map: M) -> Result<(), M::Error> {
        match &self.shape.kind {
            Kind::Struct(record) => self.fields(record, map),
            Kind::Enum(choice) => self.variant(choice, map),
            _ => self.mismatch("an object"),
        }
    }
}

/// The fields of a variant.
struct Payload<'a, C>(Place<'a, C>, &'a Record);

impl<'de, C: Cells> DeserializeSeed<'de> for Payload<'_, C> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_map(self)
    }
}

impl<'de, C: Cells> Visitor<'de> for Payload<'_, C> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, map: M) -> Result<(), M::Error> {
        self.0.fields(self.1, map)
    }
}

/// The position of a field, variant or flag, read from its name.
struct Name<'a> {
    names: &'a Names,
    hint: usize,
    what: &'static str,
}

impl<'de> DeserializeSeed<'de> for Name<'_> {
    type Value = usize;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<usize, D::Error> {
        input.deserialize_str(self)
    }
}

impl Visitor<'_> for Name<'_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the name of a {}", self.what)
    }

    #[inline]
    fn visit_str<E: de::Error>(self, name: &str) -> Result<usize, E> {
        self.names.find(name, self.hint).ok_or_else(|| {
            E::custom(scalar::unknown(self.what, name, self.names.plain.iter().map(|name| &**name)))
        })
    }
}
