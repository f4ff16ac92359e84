//! The built-in `crc`, as one table look-up for each byte or smaller element.

use std::collections::HashMap;

use pws_grammar::Span;
use pws_grammar::ast::{self, ExprKind};
use pws_runtime::schema::Type;

use crate::Diagnostic;
use crate::front::guard::Guard;
use crate::front::range::Range;
use crate::front::value::{Num, Val};
use crate::front::{Checker, Res};
use crate::ir::{Expr, Table, Unary, VarId, mask};

const OPTIONS: [&str; 7] = ["width", "poly", "init", "reflect", "reflect_in", "reflect_out", "xor"];

/// A CRC under way. With reflected input the register is held reflected, and shifts right.
struct Crc {
    width: u32,
    poly: u128,
    reflect: bool,
    register: VarId,
    /// By the number of bits fed at once.
    tables: HashMap<u32, Table>,
}

impl Crc {
    /// The register after `bits` bits of `input` are fed to one that holds zero.
    fn entry(&self, input: u128, bits: u32) -> u128 {
        let mirrored = Unary::Reverse(self.width).apply(self.poly);
        (0..bits).fold(0, |register, at| match self.reflect {
            true => (register >> 1) ^ (((register ^ (input >> at)) & 1) * mirrored),
            false => {
                let feedback = ((register >> (self.width - 1)) ^ (input >> (bits - 1 - at))) & 1;
                ((register << 1) & mask(self.width)) ^ (feedback * self.poly)
            }
        })
    }

    /// The register after up to 8 more bits.
    fn feed(&mut self, register: &Expr, input: &Expr, bits: u32) -> Expr {
        if !self.tables.contains_key(&bits) {
            let entries = (0..1 << bits).map(|input| self.entry(input, bits)).collect();
            self.tables.insert(bits, Table::new(entries));
        }
        let (leaving, staying) = match self.width.checked_sub(bits) {
            _ if self.reflect => (register.and(mask(bits)), register.shr(u128::from(bits))),
            Some(rest) => {
                (register.shr(u128::from(rest)), register.and(mask(rest)).shl(u128::from(bits)))
            }
            None => (register.shl(u128::from(bits - self.width)), 0.into()),
        };
        Expr::lookup(&self.tables[&bits], leaving.xor(input)).xor(staying)
    }
}

impl<'a> Checker<'a> {
    /// `crc(data, width: 16, poly: 0x1021, ..)`
    pub fn crc(&mut self, data: &'a ast::Expr, options: &'a [ast::Expr], span: Span) -> Res<Num> {
        let mut given = HashMap::new();
        for option in options {
            let ExprKind::Labelled(name, value) = &option.kind else {
                return self.fail(
                    "expected a named option, such as `poly: 0x1021`",
                    option.span,
                    "the data is one array",
                );
            };
            if !OPTIONS.contains(&&*name.text) {
                let error = Diagnostic::error(format!("`crc` has no option `{}`", name.text));
                return Err(
                    self.report(error.at(name.span, "unknown").suggest(&name.text, OPTIONS))
                );
            }
            if given.insert(&*name.text, &**value).is_some() {
                return self.fail(
                    format!("the option `{}` is given twice", name.text),
                    name.span,
                    "again",
                );
            }
        }
        if !given.contains_key("width") || !given.contains_key("poly") {
            return self.fail(
                "`crc` needs a `width` and a `poly`",
                span,
                "as in `crc(data, width: 8, poly: 0x07)`",
            );
        }
        let constant = |this: &mut Self, name: &str, ty: Type| {
            let Some(expr) = given.get(name) else { return Ok(None) };
            let value = Num::of(this.integer(expr)?);
            Ok(Some(this.fit_type(&value, &ty, name, &Guard::claim(expr.span))?.range.lo.as_u128()))
        };
        let width = constant(self, "width", Type::range(1, 128))?.unwrap_or(1) as u32;
        let ty = Type::unsigned(width);
        let poly = constant(self, "poly", ty.clone())?.unwrap_or(0);
        let last = constant(self, "xor", ty.clone())?.unwrap_or(0);
        let both = constant(self, "reflect", Type::Bool)?;
        let reflect = constant(self, "reflect_in", Type::Bool)?.or(both) == Some(1);
        let reflect_out = constant(self, "reflect_out", Type::Bool)?.or(both) == Some(1);
        let mirror =
            |value: Expr, yes: bool| if yes { value.unary(Unary::Reverse(width)) } else { value };
        let first = match given.get("init") {
            Some(init) => {
                let first = self.num(init)?;
                self.fit_type(&first, &ty, "init", &Guard::claim(init.span))?.exact()
            }
            None => 0.into(),
        };
        let val = self.value(data, None)?;
        let register = self.b.var("crc", width, 1);
        self.b.set(register, mirror(first, reflect));
        self.feed(
            &mut Crc { width, poly, reflect, register, tables: HashMap::new() },
            val,
            data.span,
        )?;
        Ok(Num::raw(mirror(self.b.get(register), reflect != reflect_out).xor(last)).typed(&ty))
    }

    /// Feeds each number in a value at its declared width; one that has none is a byte.
    fn feed(&mut self, crc: &mut Crc, val: Val, span: Span) -> Res<()> {
        if matches!(val, Val::Items(_)) || val.ty().is_some_and(|ty| ty.elements().is_some()) {
            let sequence = self.sequence(val, span)?;
            return self.visit(&sequence, span, &mut |this, item| this.feed(crc, item, span));
        }
        let num = self.numeric(&val, span)?;
        let bits = num.ty.as_ref().map_or(8, Type::bits);
        let what = format!("this element of a `crc` must fit {bits} bits");
        let num = self.prove_within(&num, Range::new(0, mask(bits)), &what, span)?;
        let input = if bits > 8 { self.bind(&num) } else { num }.exact();
        let mut lows: Vec<_> = (0..bits).step_by(8).collect();
        if !crc.reflect {
            lows.reverse();
        }
        for low in lows {
            let count = (bits - low).min(8);
            let next = crc.feed(&self.b.get(crc.register), &input.bits(low, count), count);
            self.b.set(crc.register, next);
        }
        Ok(())
    }
}
