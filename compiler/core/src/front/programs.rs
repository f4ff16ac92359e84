//! Puts the translated statements together as a scheme's encoder and decoder.

use std::collections::HashMap;

use pws_grammar::Span;
use pws_grammar::ast::{ItemKind, Name, SettingsKind, StmtKind, Text};
use pws_runtime::SiteKind;
use pws_runtime::schema::Struct;

use super::footprint::VariableId;
use super::place::Place;
use super::scope::Scope;
use super::stmt::{Pair, closing};
use super::value::Num;
use super::{Checker, Declared, Module, Res, Sample, Stop, limits};
use crate::glyphs::Glyphs;
use crate::ir::{Block, Expr, Port, Program, Role, SiteId, Stmt, VarId};
use crate::text::TextForm;
use crate::{Diagnostic, Scheme, Site};

pub fn port(role: Role, var: VarId, max: u128) -> Port {
    Port { role, vars: vec![var], max }
}

impl<'a> Checker<'a> {
    pub fn scheme(&mut self, module: &'a Module, declared: Declared) -> Res<(Scheme, Vec<Sample>)> {
        let text = self.text_form(module);
        let constants = self.resolve_all(&module.items, true);
        text?;
        let (salt, defaults) = self.salt_defaults(module, &declared.salt);
        let body = self
            .within(Scope { has_variables: true, ..Scope::default() }, |this| this.body(module));
        self.check_uncalled(&module.items);
        let (body, symbols) = constants.and(body)?;
        let length = symbols.length().range;
        let length = (length.lo.as_u32(), length.hi.as_u32());
        if let Some(Err(errors)) = self.text.as_mut().map(|text| text.fit(length)) {
            self.diagnostics.extend(errors);
            return Err(Stop);
        }
        let (last, glyphs) = (self.specials(module, &symbols), self.glyphs());
        let Pair { mut forward, mut backward } = Pair::sequence(vec![body, last?]);
        forward.extend(self.block(|this| this.shun_blocked_words(&symbols))?);

        let signals = self.signals.clone();
        let warned = signals.warned.map(|var| {
            self.b.vars[var.0 as usize].bits = signals.warnings.len() as u32;
            port(Role::Warnings, var, crate::ir::mask(signals.warnings.len() as u32))
        });
        let encoded: Vec<_> = warned
            .iter()
            .cloned()
            .chain(signals.shunned.map(|var| port(Role::Shunned, var, 1)))
            .collect();
        let decoded: Vec<_> =
            warned.into_iter().chain(signals.alias.map(|var| port(Role::Alias, var, 1))).collect();
        for (code, flags) in [(&mut forward, &encoded), (&mut backward, &decoded)] {
            code.splice(
                0..0,
                self.b.nested(|builder| flags.iter().for_each(|flag| builder.set(flag.vars[0], 0))),
            );
        }
        let Declared { state, key, .. } = declared;
        let (state_ports, salt_ports, key_ports) = (
            self.ports(&state, Role::State),
            self.ports(&salt, Role::Salt),
            self.ports(&key, Role::Key),
        );
        let mut password = vec![port(
            Role::Symbols,
            symbols.element(&Num::of(0)).vars()[0],
            symbols.element(&Num::of(0)).ty.bounds().1,
        )];
        password.extend(
            (length.0 < length.1).then(|| port(Role::Length, symbols.vars()[0], length.1.into())),
        );

        let mut sites = Vec::new();
        keep_sites(&mut forward, &self.sites, &mut sites, &mut HashMap::new(), false);
        keep_sites(&mut backward, &self.sites, &mut sites, &mut HashMap::new(), true);
        let program = |inputs: &[&[Port]], outputs: &[&[Port]], body| Program {
            vars: Vec::new(),
            inputs: inputs.concat(),
            outputs: outputs.concat(),
            body,
        };
        let mut encode =
            program(&[&state_ports, &salt_ports, &key_ports], &[&password, &encoded], forward);
        let mut decode =
            program(&[&password, &key_ports], &[&state_ports, &salt_ports, &decoded], backward);
        let (mut choose, attempts) = self.choose(&encode, &mut sites, &salt, defaults?);
        for program in [&mut encode, &mut decode, &mut choose] {
            program.vars.clone_from(&self.b.vars);
            self.expect_affordable(program, module.name.span)?;
        }
        let scheme = Scheme {
            name: module.name.text.clone(),
            doc: module.doc.clone(),
            state,
            salt,
            key,
            text: self.text.clone(),
            length,
            encode,
            decode,
            choose,
            attempts,
            sites,
            warnings: signals.warnings,
            marks: std::mem::take(&mut self.marks),
            examples: Vec::new(),
            glyphs: glyphs?,
            policy: None,
            automatic: None,
        };
        let samples = self.samples(module, &scheme)?;
        Ok((scheme, samples))
    }

    fn text_form(&mut self, module: &Module) -> Res<()> {
        match (module.settings(SettingsKind::Password), module.settings(SettingsKind::Bytes)) {
            (Some((settings, span)), None) => {
                let built = TextForm::build(settings, &self.globals.alphabets, span);
                self.text = Some(
                    built.map_err(|errors| self.diagnostics.extend(errors)).map_err(|()| Stop)?,
                );
                Ok(())
            }
            (None, Some(([], _))) => Ok(()),
            (None, Some(([(name, _), ..], _))) => {
                self.fail("`bytes` has no settings", name.span, "remove this")
            }
            (Some((_, password)), Some((_, bytes))) => {
                let error = Diagnostic::error("a scheme is a password or a save block, not both");
                Err(self.report(error.at(bytes, "a save block").at(password, "a password")))
            }
            (None, None) => {
                let error = Diagnostic::error("this scheme does not say how it is written")
                    .at(module.name.span, "this scheme");
                Err(self.report(error.help(
                    r#"add `password { alphabet: "A"..="Z" }` or, for a save block, `bytes { }`"#,
                )))
            }
        }
    }

    fn glyphs(&mut self) -> Res<Option<Glyphs>> {
        let setting = self.text.as_ref().and_then(|text| {
            Some(Glyphs::new(text.setting("glyphs")?, &text.alphabets, self.sources))
        });
        setting.transpose().map_err(|error| self.report(error))
    }

    /// The rules and the `encode` block, and the symbols that it emits.
    fn body(&mut self, module: &'a Module) -> Res<(Pair, Place)> {
        let Some(block) = module.encode() else {
            return self.fail("this scheme has no `encode` block", module.name.span, "this scheme");
        };
        let mut pairs = Vec::new();
        for item in &module.items {
            if let ItemKind::Rule(rule) = &item.kind
                && !matches!(rule.kind, StmtKind::Def { .. })
            {
                let (first, excused) = (
                    self.sites.len(),
                    self.variables.iter().map(|variable| variable.excused).collect::<Vec<_>>(),
                );
                pairs.push(self.statement(rule));
                self.mark_rules(first);
                // A rule consumes nothing, so a faulty one hides nothing.
                self.variables
                    .iter_mut()
                    .zip(excused)
                    .for_each(|(variable, was)| variable.excused = was);
            }
        }
        let statements = self.statements(block);
        let emitted = self.signals.symbols.take();
        if statements.is_ok() && emitted.is_none() {
            return self.fail(
                "`encode` does not end with `emit`",
                closing(block.span),
                "say here which symbols make the password",
            );
        }
        let end = emitted.as_ref().map_or(closing(block.span), |emitted| emitted.1);
        let mut own: Vec<VariableId> =
            self.frames[0].variables.values().flatten().copied().collect();
        own.sort_unstable();
        let consumed = if self.exhausted.is_none() {
            self.expect_consumed(own.into_iter(), end)
        } else {
            Err(Stop)
        };
        pairs.push(consumed.and(statements));
        Ok((Pair::sequence(pairs.into_iter().collect::<Res<_>>()?), emitted.ok_or(Stop)?.0))
    }

    pub fn field_place(&self, name: &str) -> Place {
        self.variable(self.globals.fields[name]).place.detached()
    }

    fn ports(&self, record: &Struct, role: fn(usize) -> Role) -> Vec<Port> {
        let leaves = record.fields.iter().flat_map(|field| {
            self.field_place(&field.name).vars().into_iter().zip(field.ty.leaves())
        });
        leaves
            .enumerate()
            .map(|(at, (var, leaf))| port(role(at), var, leaf.ty.bounds().1))
            .collect()
    }

    /// Encoding never prints a special, and decoding looks for them before all else.
    fn specials(&mut self, module: &Module, symbols: &Place) -> Res<Pair> {
        let (mut pair, mut result) = (Pair::default(), Ok(()));
        for item in &module.items {
            let ItemKind::Special { patterns, name } = &item.kind else { continue };
            for pattern in patterns {
                result = result.and(self.special(name, pattern, symbols, &mut pair));
            }
        }
        result.map(|()| pair)
    }

    fn special(
        &mut self,
        name: &Name,
        pattern: &Text,
        symbols: &Place,
        pair: &mut Pair,
    ) -> Res<()> {
        let read = self.read_sample(pattern, true).and_then(|read| match symbols.length().range {
            lengths if Num::of(read.len() as u64).range.within(lengths) => Ok(read),
            lengths => Err(format!("it has {} symbols, and a password has {lengths}", read.len())),
        });
        let read = read.or_else(|why| {
            self.fail(format!("the special `{}` cannot be typed", name.text), pattern.span, why)
        })?;
        let (test, differs) = self.capture(|this| {
            let mut differs = this
                .same(&symbols.length(), &Num::of(read.len() as u64), pattern.span)?
                .negated()
                .expr;
            for (at, symbol) in (0u32..).zip(read) {
                let here = symbol.map_or(Expr::from(0), |symbol| {
                    symbols.element(&Num::of(at)).held().differs(u128::from(symbol))
                });
                differs = if at % 64 == 63 {
                    this.b.snapshot(&differs.or(here))
                } else {
                    differs.or(here)
                };
            }
            Ok(differs)
        })?;
        let checks = [
            (
                &mut pair.forward,
                SiteKind::Refused,
                format!("the password would be the special `{}`", name.text),
            ),
            (&mut pair.backward, SiteKind::Special, name.text.clone()),
        ];
        for (code, kind, message) in checks {
            let site = self.site(kind, &name.text, message, name.span);
            self.sites[site.0 as usize].rule = kind == SiteKind::Refused;
            code.extend(
                test.iter()
                    .cloned()
                    .chain(self.b.nested(|builder| builder.check(differs.clone(), site, 0))),
            );
        }
        Ok(())
    }

    fn shun_blocked_words(&mut self, symbols: &Place) -> Res<()> {
        let Some(text) = &self.text else { return Ok(()) };
        let found = crate::blocked::finds(
            text,
            &mut self.b,
            symbols.element(&Num::of(0)).vars()[0],
            symbols.length().exact(),
        );
        found.map_err(|error| self.report(error))?.into_iter().for_each(|found| self.shun(found));
        Ok(())
    }

    fn expect_affordable(&mut self, program: &Program, span: Span) -> Res<()> {
        let (steps, cells) = (
            limits::steps(&program.body),
            program.vars.iter().map(|var| u64::from(var.len)).sum::<u64>(),
        );
        match () {
            _ if steps > limits::STEPS => self.fail(
                format!("a scheme may take {} steps to run", limits::STEPS),
                span,
                format!("this one can take {steps}"),
            ),
            _ if cells > limits::MEMORY => self.fail(
                format!("a scheme's variables may hold {} numbers", limits::MEMORY),
                span,
                format!("this one's hold {cells}"),
            ),
            _ => Ok(()),
        }
    }
}

/// Renumbers the sites that a program uses into `kept`. In decoding, a failed claim only shows
/// that the password is none of the scheme's.
fn keep_sites(
    block: &mut Block,
    all: &[Site],
    kept: &mut Vec<Site>,
    numbers: &mut HashMap<SiteId, SiteId>,
    decoding: bool,
) {
    for stmt in block {
        match stmt {
            Stmt::Check { site, .. } => {
                *site = *numbers.entry(*site).or_insert_with(|| {
                    let own = &all[site.0 as usize];
                    let kind = if decoding && own.kind == SiteKind::Fault {
                        SiteKind::Range
                    } else {
                        own.kind
                    };
                    kept.push(Site { kind, ..own.clone() });
                    SiteId(kept.len() as u32 - 1)
                });
            }
            Stmt::If { then, otherwise, .. } => {
                keep_sites(then, all, kept, numbers, decoding);
                keep_sites(otherwise, all, kept, numbers, decoding);
            }
            Stmt::For { body, .. } => keep_sites(body, all, kept, numbers, decoding),
            Stmt::Set { .. } | Stmt::Mark(_) => {}
        }
    }
}
