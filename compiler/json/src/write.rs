//! From cells to JSON.

use pws_runtime::schema::{Cells, Int};

use crate::shape::{Kind, Letters, Record, Shape};

/// Appends text as a JSON string.
pub fn write_string(text: &str, out: &mut Vec<u8>) {
    serde_json::to_writer(out, text).expect("writing to memory succeeds");
}

impl Shape {
    /// Appends the value in the cells, on one line. A code that is not of its type is `null`.
    pub fn write(&self, cells: &impl Cells, out: &mut Vec<u8>) {
        self.write_at(cells, 0, out);
    }

    fn write_at(&self, cells: &impl Cells, index: usize, out: &mut Vec<u8>) {
        let number = || cells.get(self.leaf, index);
        let live = |max: u32, len: u128| {
            let first = index * max as usize;
            first..first + len.min(max.into()) as usize
        };
        match &self.kind {
            Kind::Bool if number() != 0 => out.extend_from_slice(b"true"),
            Kind::Bool => out.extend_from_slice(b"false"),
            Kind::Int(int) => write_integer(*int, number(), out),
            Kind::Flags(names) => {
                out.push(b'[');
                let mut bits = number();
                // With no bit left the position is 128, which is past every flag.
                while let Some(name) = names.quoted.get(bits.trailing_zeros() as usize) {
                    out.extend_from_slice(name);
                    bits &= bits - 1;
                }
                close(b']', out);
            }
            Kind::Enum(choice) => match position(&choice.codes, number(), |&code| code) {
                Some(at) if choice.payloads[at].fields.is_empty() => {
                    out.extend_from_slice(&choice.names.quoted[at]);
                    out.pop();
                }
                Some(at) => {
                    out.push(b'{');
                    out.extend_from_slice(&choice.names.quoted[at]);
                    choice.payloads[at].write(cells, index, out);
                    out.push(b'}');
                }
                None => out.extend_from_slice(b"null"),
            },
            Kind::Symbol(letters) => letters.write([number()], out),
            Kind::Text { letters, max, .. } => {
                letters.write(live(*max, number()).map(|at| cells.get(self.leaf + 1, at)), out);
            }
            Kind::Struct(record) => record.write(cells, index, out),
            Kind::Sequence { element, max, counted, .. } => {
                out.push(b'[');
                for at in live(*max, if *counted { number() } else { u128::MAX }) {
                    element.write_at(cells, at, out);
                    out.push(b',');
                }
                close(b']', out);
            }
            Kind::Optional(content) if number() != 0 => content.write_at(cells, index, out),
            Kind::Optional(_) => out.extend_from_slice(b"null"),
        }
    }
}

impl Record {
    fn write(&self, cells: &impl Cells, index: usize, out: &mut Vec<u8>) {
        out.push(b'{');
        for (name, field) in self.names.quoted.iter().zip(&self.fields) {
            out.extend_from_slice(name);
            field.write_at(cells, index, out);
            out.push(b',');
        }
        close(b'}', out);
    }
}

impl Letters {
    fn write(&self, codes: impl IntoIterator<Item = u128>, out: &mut Vec<u8>) {
        out.push(b'"');
        for code in codes {
            if let Some(at) = position(&self.alphabet.symbols, code, |symbol| symbol.0) {
                out.extend_from_slice(&self.escaped[at]);
            }
        }
        out.push(b'"');
    }
}

/// Where a code is in a sorted list. Most codes are their own position.
fn position<T>(sorted: &[T], code: u128, code_of: impl Fn(&T) -> u32) -> Option<usize> {
    let code = u32::try_from(code).ok()?;
    match sorted.get(code as usize) {
        Some(entry) if code_of(entry) == code => Some(code as usize),
        _ => sorted.binary_search_by_key(&code, code_of).ok(),
    }
}

/// Ends an array or object, in the place of the last comma if there is one.
fn close(bracket: u8, out: &mut Vec<u8>) {
    match out.last_mut() {
        Some(last @ b',') => *last = bracket,
        _ => out.push(bracket),
    }
}

fn write_integer(int: Int, held: u128, out: &mut Vec<u8>) {
    let bias = u128::from(int.bias);
    if held < bias {
        out.push(b'-');
    }
    let (mut digits, size) = (itoa::Buffer::new(), held.abs_diff(bias));
    let text = match u64::try_from(size) {
        Ok(small) => digits.format(small),
        Err(_) => digits.format(size),
    };
    out.extend_from_slice(text.as_bytes());
}
