//! `table`: rows that are looked up forwards and backwards.

use std::collections::BTreeMap;

use pws_grammar::Span;
use pws_grammar::ast::{self, ExprKind, Row};
use pws_runtime::SiteKind;
use pws_runtime::schema::Type;

use super::Pair;
use crate::Diagnostic;
use crate::front::layout::{Mode, Operand, Order, Side, digit_count};
use crate::front::place::Place;
use crate::front::range::Range;
use crate::front::value::Val;
use crate::front::{Checker, Res};
use crate::ir::{Expr, Table, bit_length};

/// For each key, the numbers that it gives.
pub type Entries = BTreeMap<u128, Vec<u128>>;

/// A table with up to this many possible keys is indexed by them, however few it uses.
const DENSE: u128 = 1 << 10;

/// A table's columns, and the rows so far.
#[derive(Default)]
struct Rows<'p> {
    ins: &'p [&'p Place],
    outs: &'p [&'p Place],
    /// The inputs and the pick.
    all: &'p [&'p Place],
    /// The types in which a row writes its inputs and its outputs.
    types: [&'p [Type]; 2],
    picks: u128,
    inputs: BTreeMap<u128, Span>,
    outputs: BTreeMap<u128, Span>,
    forward: Entries,
    /// Gives the inputs, the pick, and whether the output is never printed.
    backward: Entries,
}

/// Numbers side by side as one key.
fn key(places: &[&Place], values: impl IntoIterator<Item = Expr>) -> Expr {
    places
        .iter()
        .zip(values)
        .fold(0.into(), |key: Expr, (place, value)| key.shl(u128::from(place.ty.bits())).or(value))
}

fn constant_key(places: &[&Place], values: &[u128]) -> u128 {
    key(places, values.iter().map(|&value| value.into())).max()
}

fn present_key(places: &[&Place]) -> Expr {
    key(places, places.iter().map(|place| place.held()))
}

fn names(places: &[&Place]) -> String {
    places.iter().map(|place| format!("`{}`", place.name)).collect::<Vec<_>>().join(" and ")
}

impl<'a> Checker<'a> {
    /// Looks a key up: whether it is there, and each number of its entry.
    pub fn find(&mut self, entries: &Entries, key: &Expr) -> (Expr, Vec<Expr>) {
        let key = self.b.share(key);
        let columns = 0..entries.values().next().map_or(0, Vec::len);
        let last = entries.keys().next_back().copied().unwrap_or(0);
        if last < DENSE.max(4 * entries.len() as u128) {
            let column = |get: &dyn Fn(&[u128]) -> u128| {
                let cells = (0..=last).map(|key| entries.get(&key).map_or(0, |entry| get(entry)));
                Expr::lookup(&Table::new(cells.collect()), key.clone())
            };
            let found =
                if entries.len() as u128 > last { key.at_most(last) } else { column(&|_| 1) };
            return (found, columns.map(|at| column(&|entry| entry[at])).collect());
        }
        // A binary search with no branches. The keys are padded to a power of two with the last.
        let steps = bit_length(entries.len() as u128 - 1);
        let padded = |cells: Vec<u128>| {
            Table::new((0..1usize << steps).map(|at| cells[at.min(cells.len() - 1)]).collect())
        };
        let keys = padded(entries.keys().copied().collect());
        let at = self.b.var("row", steps, 1);
        self.b.set(at, 0);
        for step in (0..steps).rev() {
            let later = self.b.get(at).or(1 << step);
            self.b.set(
                at,
                self.b.get(at).or(Expr::lookup(&keys, later).at_most(&key).shl(u128::from(step))),
            );
        }
        let column = |column: usize| {
            Expr::lookup(
                &padded(entries.values().map(|entry| entry[column]).collect()),
                self.b.get(at),
            )
        };
        (Expr::lookup(&keys, self.b.get(at)).equals(key), columns.map(column).collect())
    }

    pub fn table_statement(
        &mut self,
        inputs: &'a [ast::Expr],
        outputs: &'a [ast::Expr],
        pick: Option<&'a ast::Expr>,
        rows: &'a [Row],
        span: Span,
    ) -> Res<Pair> {
        let (Some(first), Some(last), false) = (inputs.first(), outputs.last(), rows.is_empty())
        else {
            return self.fail(
                "a table needs an input, an output and a row",
                span,
                "something is missing",
            );
        };
        let head = first.span.to(last.span);
        let sources = self.columns(inputs.iter().chain(pick), Side::From);
        let ((sources, in_types), (targets, out_types)) =
            (sources?, self.columns(outputs.iter(), Side::To)?);
        let (all, outs): (Vec<_>, Vec<_>) = (
            sources.iter().map(|from| &from.place).collect(),
            targets.iter().map(|to| &to.place).collect(),
        );
        let ins = &all[..inputs.len()];
        let picks = match pick.zip(all.last()) {
            Some((pick, place))
                if Range::of(&place.ty).lo != 0 || place.ty.sparse_codes().is_some() =>
            {
                return self.fail(
                    "a `pick` counts the alternatives from 0",
                    pick.span,
                    format!("this is a `{}`", place.ty),
                );
            }
            Some((_, place)) => place.ty.bounds().1.saturating_add(1),
            None => 1,
        };
        let mut read = Rows {
            ins,
            outs: &outs,
            all: &all,
            types: [&in_types, &out_types],
            picks,
            ..Rows::default()
        };
        let results: Vec<_> = rows.iter().map(|row| self.row(&mut read, row)).collect();
        results.into_iter().collect::<Res<()>>()?;
        let forward = self.block(|this| {
            let cases =
                ins.iter().try_fold(1u128, |all, place| all.checked_mul(digit_count(&place.ty)?));
            if cases != Some(rows.len() as u128) {
                let known = read.inputs.keys().map(|&key| (key, Vec::new())).collect();
                let found = this.find(&known, &present_key(ins)).0;
                this.check(
                    found,
                    SiteKind::Fault,
                    &ins[0].name,
                    format!("the table has no row for this {}", names(ins)),
                    head,
                );
            }
            let (found, values) = this.find(&read.forward, &present_key(&all));
            if let Some(pick) = all
                .get(ins.len())
                .filter(|_| rows.iter().any(|row| (row.printed.len() as u128) < picks))
            {
                let message =
                    format!("`{}` is {{}}, and this row has no such alternative", pick.name);
                this.check_with(found, pick.held(), SiteKind::Refused, &pick.name, message, head);
            }
            this.put_all(&outs, &values);
            Ok(())
        })?;
        let backward = self.block(|this| {
            let (found, values) = this.find(&read.backward, &present_key(&outs));
            this.check(
                found,
                SiteKind::Check,
                &outs[0].name,
                format!("no row of the table gives this {}", names(&outs)),
                head,
            );
            if rows.iter().any(|row| !row.also.is_empty()) {
                this.raise(|signals| &mut signals.alias, "alias", 1, values[all.len()].clone());
            }
            this.put_all(&all, &values);
            Ok(())
        })?;
        Ok(Pair { forward, backward }.between(&sources, &targets))
    }

    /// Stores numbers that may have been computed from the places' old contents.
    fn put_all(&mut self, places: &[&Place], values: &[Expr]) {
        let values: Vec<_> =
            values[..places.len()].iter().map(|value| self.b.snapshot(value)).collect();
        places.iter().zip(values).for_each(|(place, value)| place.put(&mut self.b, value));
    }

    /// Each column as one number, and its own type. An array's elements are packed side by side.
    fn columns(
        &mut self,
        exprs: impl Iterator<Item = &'a ast::Expr>,
        side: Side,
    ) -> Res<(Vec<Operand>, Vec<Type>)> {
        let (mut columns, mut types, mut bits) = (Vec::new(), Vec::new(), 0);
        for expr in exprs {
            let mut operand = self.operand(expr, side, None)?;
            types.push(operand.place.ty.clone());
            if matches!(&operand.place.ty, Type::Array(element, _) if element.is_scalar()) {
                let mode = Mode::Bits(Order::Msb);
                let parts = self.parts_of(&operand.place, mode, side, expr.span)?;
                let Operand { place, pack, unpack } =
                    self.one_number(&parts, mode, side, expr.span)?;
                let place = Place { name: operand.place.name.clone(), ..place };
                operand = operand.wrapped(place, pack, unpack);
            }
            if !operand.place.ty.is_scalar() || operand.place.is_constant() {
                return self.expected(
                    "a variable that holds a number, or an array of them",
                    &Val::Place(operand.place),
                    expr.span,
                );
            }
            bits += operand.place.ty.bits();
            if bits > 128 {
                return self.fail(
                    "one side of a table has at most 128 bits",
                    expr.span,
                    format!("this makes {bits}"),
                );
            }
            columns.push(operand);
        }
        Ok((columns, types))
    }

    /// The numbers that one side of a row holds.
    fn cells(&mut self, expr: &'a ast::Expr, places: &[&Place], types: &[Type]) -> Res<Vec<u128>> {
        let items = if let ExprKind::Tuple(items) = &expr.kind {
            items
        } else {
            std::slice::from_ref(expr)
        };
        if items.len() != places.len() {
            let plural = if places.len() == 1 { "" } else { "s" };
            return self.fail(
                format!("expected {} value{plural}", places.len()),
                expr.span,
                format!("this has {}", items.len()),
            );
        }
        let cell = |((item, place), ty): ((&'a ast::Expr, &&Place), &Type)| {
            let held = self.constant(item, &place.name, ty)?.to_cells(ty).concat();
            let bits = ty.elements().map_or(ty, |elements| elements.0).bits();
            Ok(held.into_iter().fold(0u128, |all, held| all.unbounded_shl(bits) | held))
        };
        items.iter().zip(places).zip(types).map(cell).collect()
    }

    fn row(&mut self, rows: &mut Rows, row: &'a Row) -> Res<()> {
        let input = self.cells(&row.input, rows.ins, rows.types[0])?;
        if let Some(first) = rows.inputs.insert(constant_key(rows.ins, &input), row.input.span) {
            let error = Diagnostic::error("two rows have the same input")
                .at(row.input.span, "this one")
                .at(first, "and this one");
            return Err(self.report(
                error.help("give one row alternatives, as in `a | b`, and `pick` between them"),
            ));
        }
        let groups = [&row.printed].into_iter().chain(&row.also).enumerate();
        for (group, pick, output) in groups.flat_map(|(group, all)| {
            (0u128..).zip(all).map(move |(pick, output)| (group, pick, output))
        }) {
            if pick >= rows.picks.min(row.printed.len() as u128) {
                let (label, help) = match group {
                    0 => (
                        format!("nothing picks alternative {pick}"),
                        "add `pick salt` after the outputs, with a salt wide enough",
                    ),
                    _ => (
                        format!("the row prints no alternative {pick}"),
                        "each `also` has at most as many as the row prints; use another `also`",
                    ),
                };
                return Err(self.report(
                    Diagnostic::error("this row has too many alternatives")
                        .at(output.span, label)
                        .help(help),
                ));
            }
            let values = self.cells(output, rows.outs, rows.types[1])?;
            let source: Vec<_> = input.iter().copied().chain([pick]).take(rows.all.len()).collect();
            let key = constant_key(rows.outs, &values);
            if let Some(first) = rows
                .outputs
                .insert(key, output.span)
                .filter(|_| rows.backward[&key][..source.len()] != source)
            {
                let error = Diagnostic::error(format!(
                    "the output {} stands in two places",
                    self.sources.text(output.span)
                ))
                .at(output.span, "here")
                .at(first, "and here")
                .help("decoding could not tell which was meant");
                return Err(self.report(error));
            }
            if group == 0 {
                rows.forward.insert(constant_key(rows.all, &source), values);
            }
            rows.backward.entry(key).or_insert([source, vec![u128::from(group > 0)]].concat());
        }
        Ok(())
    }
}
