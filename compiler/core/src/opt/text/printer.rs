//! From symbols to the words of the printed text.

use pws_runtime::schema::Alphabet;

use super::{lookup, packed, plain_form, shape, take_symbols};
use crate::Scheme;
use crate::ir::{Builder, Expr, Port, Program, Role, Table, bit_length, mask};

/// The unoptimised printer, which packs its text into words of this many bits.
pub(crate) fn printer(scheme: &Scheme, word: u32) -> Option<Program> {
    let form = plain_form(scheme).filter(|_| scheme.length.0 > 0)?;
    let shape = shape(form, scheme.length.1, true);
    let Program { vars, inputs, mut outputs, body } = scheme.encode.clone();
    let (symbols, length) = take_symbols(&mut outputs)?;
    let mut out = Builder { vars, block: body };
    let count = length.map_or(u128::from(scheme.length.1).into(), |length| out.get(length));
    let (suffix, size) = (form.suffix().as_bytes(), word as usize / 8);
    let longest = shape.ends[scheme.length.1 as usize] + suffix.len();

    let mut words = vec![Expr::from(0); longest.div_ceil(size)];
    let mut place = |start: usize, width: usize, value: Expr| {
        for (at, word) in
            (start / size..).zip(&mut words[start / size..(start + width).div_ceil(size)])
        {
            let [right, left] =
                [(at * size).saturating_sub(start), start.saturating_sub(at * size)];
            let part = value.shr(8 * right as u128).and(mask(8 * (size - left) as u32));
            *word = word.or(part.shl(8 * left as u128));
        }
    };
    let spellings = |alphabet: &Alphabet| {
        let mut entries = Vec::new();
        for (code, text) in &alphabet.symbols {
            entries.resize(*code as usize + 1, packed(text.as_bytes()));
        }
        Table::new(entries)
    };
    let tables: Vec<Table> = form.alphabets.iter().map(|alphabet| spellings(alphabet)).collect();
    for (position, &start) in shape.starts.iter().enumerate() {
        let spelled =
            Expr::lookup(&tables[position % tables.len()], out.load(symbols, position as u128));
        place(start, shape.ends[position + 1] - start, spelled);
    }
    shape.literals.iter().for_each(|&(at, byte)| place(at, 1, u128::from(byte).into()));

    let text = out.var("text", word, words.len() as u32);
    let bytes = out.var("bytes", bit_length(longest as u128), 1);
    out.set(bytes, lookup(shape.ends.iter().map(|end| end + suffix.len()), &count));
    for (at, whole) in words.into_iter().enumerate() {
        let start = at * size;
        let by_count = |byte: &dyn Fn(usize, usize) -> u8| {
            let word =
                |&end| packed(&(start..start + size).map(|at| byte(at, end)).collect::<Vec<_>>());
            match count.constant() {
                Some(count) => word(&shape.ends[count as usize]).into(),
                None => {
                    Expr::lookup(&Table::new(shape.ends.iter().map(word).collect()), count.clone())
                }
            }
        };
        let mut value = whole;
        if start + size > shape.ends[scheme.length.0 as usize] {
            let kept = by_count(&|at, end| if at < end { 0xFF } else { 0 });
            let last = by_count(&|at, end| *suffix.get(at.wrapping_sub(end)).unwrap_or(&0));
            value = value.and(kept).or(last);
        }
        let [then, otherwise] =
            [value, 0.into()].map(|value| out.nested(|out| out.store(text, at as u128, value)));
        let always = start < shape.ends[scheme.length.0 as usize];
        let reached =
            if always { 1.into() } else { Expr::from(start as u128).below(out.get(bytes)) };
        out.branch(reached, then, otherwise);
    }
    outputs.push(Port { role: Role::Text, vars: vec![text], max: mask(word) });
    outputs.push(Port { role: Role::TextLength, vars: vec![bytes], max: longest as u128 });
    Some(Program { vars: out.vars, inputs, outputs, body: out.block })
}
