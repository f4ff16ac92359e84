//! The program that chooses a salt: defaults, and the order in which other values are tried.

use pws_grammar::ast::DataKind;
use pws_runtime::schema::{Shared, Struct, Type, Value};

use super::footprint::Footprint;
use super::layout::{from_digit, last_digit};
use super::limits::ATTEMPTS;
use super::place::Place;
use super::programs::port;
use super::scope::Scope;
use super::value::{Num, Val};
use super::{Checker, Module, Res};
use crate::ir::{Block, Builder, Expr, Program, Role, Stmt, VarId, bit_length, mask, walk};
use crate::{Diagnostic, Site};

/// A set of salt fields. The last bit stands for all from there on.
type Fields = u128;

fn bit(field: usize) -> Fields {
    1 << field.min(127)
}

/// Follows the salt through a block, and notes which fields can reach each check.
fn follow(block: &[Stmt], around: Fields, reach: &mut Vec<Fields>, sites: &mut [Fields]) -> bool {
    let mut grew = false;
    for stmt in block {
        let mut from = around;
        stmt.exprs().for_each(|expr| expr.each_load(&mut |var, _| from |= reach[var.0 as usize]));
        let mut extend = |var: &VarId, reach: &mut Vec<Fields>| {
            grew |= from & !reach[var.0 as usize] != 0;
            reach[var.0 as usize] |= from;
        };
        match stmt {
            Stmt::Set { var, .. } => extend(var, reach),
            Stmt::If { then, otherwise, .. } => {
                grew |= follow(then, from, reach, sites) | follow(otherwise, from, reach, sites)
            }
            Stmt::For { counter, body, .. } => {
                extend(counter, reach);
                while follow(body, from, reach, sites) {
                    grew = true;
                }
            }
            Stmt::Check { site, .. } => sites[site.0 as usize] |= from,
            Stmt::Mark(_) => {}
        }
    }
    grew
}

/// How many values of a type are tried. Only numbers, and arrays and structs of them, vary.
fn choices(ty: &Type) -> u128 {
    match ty {
        _ if ty.is_scalar() => last_digit(ty).saturating_add(1),
        Type::Array(element, len) => choices(element).saturating_pow(*len),
        Type::Struct(record) => {
            record.fields.iter().fold(1, |all, field| all.saturating_mul(choices(&field.ty)))
        }
        _ => 1,
    }
}

/// Where the digits of a salt come from.
struct Dice {
    /// The attempt, less the digits that have been taken from it.
    count: VarId,
    /// The generator's state.
    state: VarId,
    /// Whether the generator is used.
    random: Expr,
}

impl Dice {
    /// 32 more bits: a Weyl sequence through the finaliser of MurmurHash3.
    fn roll(&self, builder: &mut Builder) -> Expr {
        builder.set(self.state, builder.get(self.state).add(0x9E37_79B9));
        let bits = builder.var("random", 32, 1);
        builder.set(bits, builder.get(self.state));
        for (shift, factor) in [(16, 0x85EB_CA6B), (13, 0xC2B2_AE35), (16, 1)] {
            builder.set(bits, builder.get(bits).xor(builder.get(bits).shr(shift)).mul(factor));
        }
        builder.get(bits)
    }

    /// A digit from 0 to `last`. If `counted`, successive attempts go through all of them.
    fn digit(&self, builder: &mut Builder, last: u128, counted: bool) -> Expr {
        let digit = builder.var("digit", bit_length(last), 1);
        let reduce = |value: Expr| {
            if last == mask(bit_length(last)) { value.and(last) } else { value.rem(last + 1) }
        };
        builder.set(digit, 0);
        let drawn = builder.nested(|builder| {
            let rolls = (0..bit_length(last))
                .step_by(32)
                .map(|low| self.roll(builder).shl(u128::from(low)));
            let bits = rolls.fold(Expr::from(0), |all, roll| all.or(roll));
            builder.set(digit, reduce(bits));
        });
        builder.branch(self.random.clone(), drawn, Vec::new());
        if !counted {
            return builder.get(digit);
        }
        let sum = builder.snapshot(&reduce(builder.get(digit).add(builder.get(self.count))));
        builder.set(self.count, builder.get(self.count).div(last.saturating_add(1)));
        sum
    }

    /// Fills a place, its last number counting fastest.
    fn fill(&self, checker: &mut Checker, place: &Place, counted: bool) -> Res<()> {
        match &place.ty {
            ty if ty.is_scalar() => {
                let digit = self.digit(&mut checker.b, last_digit(ty), counted);
                place.set(&mut checker.b, &from_digit(ty, &digit));
                Ok(())
            }
            Type::Array(_, len) => checker.each(&Num::of(*len), |checker, at| {
                self.fill(checker, &place.reversed(*len).element(at), counted)
            }),
            Type::Struct(record) => place
                .fields(record)
                .iter()
                .rev()
                .try_for_each(|field| self.fill(checker, field, counted)),
            ty => checker.assign(
                place,
                &Val::Place(Place::constant("", ty, &Value::initial(ty))),
                pws_grammar::Span::default(),
            ),
        }
    }
}

impl<'a> Checker<'a> {
    /// The salt with its constant defaults, and the code of every default. One may read the
    /// state, the key and the salt fields before it.
    pub fn salt_defaults(
        &mut self,
        module: &'a Module,
        salt: &Struct,
    ) -> (Shared<Struct>, Res<Vec<Option<Block>>>) {
        let mut salt = salt.clone();
        let footprints: Vec<_> = salt
            .fields
            .iter()
            .map(|field| Footprint::whole(self.globals.fields[&field.name], &field.ty))
            .collect();
        footprints.iter().for_each(|footprint| self.set_alive(footprint, false));
        let mut defaults = Vec::new();
        for ((written, field), footprint) in
            module.fields(DataKind::Salt).iter().zip(&mut salt.fields).zip(&footprints)
        {
            let place = self.field_place(&field.name);
            let code = written.default.as_ref().map(|default| {
                let scope = Scope { has_variables: true, ..Scope::default() };
                let (mut code, val) = self.within(scope, |this| {
                    this.capture(|this| this.value(default, Some(&field.ty)))
                })?;
                if self.reads.is_empty() {
                    field.default = Some(self.constant(default, &field.name, &field.ty)?);
                    let constant = Val::Place(Place::constant("", &field.ty, &field.initial()));
                    return self.block(|this| this.assign(&place, &constant, default.span));
                }
                code.extend(self.block(|this| this.assign(&place, &val, default.span))?);
                let mut checks = false;
                walk(&code, &mut |stmt| checks |= matches!(stmt, Stmt::Check { .. }));
                if checks {
                    let error =
                        Diagnostic::error(format!("the default of `{}` might not fit", field.name))
                            .at(default.span, format!("it must be a `{}`", field.ty));
                    return Err(self.report(
                        error.help("this must follow from types alone; reduce it with `%`"),
                    ));
                }
                Ok(code)
            });
            defaults.push(code.transpose());
            self.reads.clear();
            self.set_alive(footprint, true);
        }
        (salt.into(), defaults.into_iter().collect())
    }

    /// The program, and how many attempts are worth making. Marks the sites that a salt can reach.
    ///
    /// Attempts count through the fields that matter, from the lowest values or from drawn ones.
    /// Where those are more than the attempts, the later attempts, or all with a seed, draw afresh.
    pub fn choose(
        &mut self,
        encode: &Program,
        sites: &mut [Site],
        salt: &Struct,
        defaults: Vec<Option<Block>>,
    ) -> (Program, u32) {
        let places: Vec<_> =
            salt.fields.iter().map(|field| self.field_place(&field.name)).collect();
        let (mut reach, mut reached) = (vec![0; self.b.vars.len()], vec![0; sites.len()]);
        for (at, (place, default)) in places.iter().zip(&defaults).enumerate() {
            match default {
                Some(code) => _ = follow(code, 0, &mut reach, &mut reached),
                None => place.vars().iter().for_each(|var| reach[var.0 as usize] = bit(at)),
            }
        }
        follow(&encode.body, 0, &mut reach, &mut reached);
        sites.iter_mut().zip(&reached).for_each(|(site, &fields)| site.salted = fields != 0);
        let shunning =
            encode.output(Role::Shunned).map_or(0, |port| reach[port.vars[0].0 as usize]);
        let refusing = sites
            .iter()
            .zip(&reached)
            .filter(|(site, _)| site.kind == pws_runtime::SiteKind::Refused);
        let matters = refusing.fold(shunning, |all, (_, fields)| all | fields);
        let free = || places.iter().enumerate().filter(|&(at, _)| defaults[at].is_none());
        let room = free()
            .filter(|&(at, _)| matters & bit(at) != 0)
            .fold(1u128, |all, (_, place)| all.saturating_mul(choices(&place.ty)));
        let attempts = room.min(ATTEMPTS.into()) as u32;

        let mut inputs = encode.inputs.clone();
        let mut input = |role, name: &str, max: u128| {
            let var = self.b.var(name, bit_length(max), 1);
            inputs.push(port(role, var, max));
            self.b.get(var)
        };
        let given: Vec<_> =
            (0..places.len()).map(|at| input(Role::Given(at), "given", 1)).collect();
        let (seeded, seed) =
            (input(Role::Seeded, "seeded", 1), input(Role::Seed, "seed", u32::MAX.into()));
        let attempt = input(Role::Attempt, "attempt", (attempts - 1).into());
        let afresh = if room > u128::from(ATTEMPTS) {
            seeded.or(Expr::from(u128::from(ATTEMPTS / 2)).at_most(&attempt))
        } else {
            0.into()
        };
        let dice = Dice {
            count: self.b.var("count", bit_length((attempts - 1).into()), 1),
            state: self.b.var("generator", 32, 1),
            random: seeded.or(&afresh),
        };
        let body = self.block(|this| {
            this.b.set(dice.count, &attempt);
            this.b.set(
                dice.state,
                seeded.select(seed, 0).add(afresh.select(attempt.mul(0x632B_E5AB), 0)),
            );
            for (at, place) in free().rev() {
                this.when(given[at].not(), |this| dice.fill(this, place, matters & bit(at) != 0))?;
            }
            for (code, given) in defaults.iter().zip(&given) {
                this.b.branch(given.not(), code.clone().unwrap_or_default(), Vec::new());
            }
            Ok(())
        });
        let outputs = encode
            .inputs
            .iter()
            .filter(|port| matches!(port.role, Role::Salt(_)))
            .cloned()
            .collect();
        (Program { vars: Vec::new(), inputs, outputs, body: body.unwrap_or_default() }, attempts)
    }
}
