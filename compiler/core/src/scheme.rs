//! A checked scheme: its data, its text form and its three programs.

use pws_grammar::Span;
use pws_grammar::ast::ExprKind;
use pws_runtime::SiteKind;
use pws_runtime::schema::{Shared, Struct, Type, Value};

use crate::Diagnostic;
use crate::ir::{Failure, Machine, Program, Role, SiteId, VarId};
use crate::text::TextForm;

/// Everything that a back end or the solver needs.
#[derive(Clone, Debug)]
pub struct Scheme {
    /// The name after `scheme`.
    pub name: String,
    /// Its doc comment.
    pub doc: String,
    /// What the game saves.
    pub state: Shared<Struct>,
    /// Free choices that vary the password. It may have no fields.
    pub salt: Shared<Struct>,
    /// What both sides know. It may have no fields.
    pub key: Shared<Struct>,
    /// How symbols are written, or `None` for a save block, whose symbols are its bytes.
    pub text: Option<TextForm>,
    /// Where its symbols' pictures are, if it has any.
    pub glyphs: Option<crate::glyphs::Glyphs>,
    /// The `policy` block that it was expanded from, if any.
    pub policy: Option<crate::policy::Policy>,
    /// The facts of its passwords, if the compiler designed them.
    pub automatic: Option<crate::automatic::Summary>,
    /// The least and greatest number of symbols.
    pub length: (u32, u32),
    /// From state, salt and key to symbols, length, warnings and shunned.
    pub encode: Program,
    /// From symbols, length and key to state, salt, warnings and alias. The host refuses a
    /// length outside [`Scheme::length`] first.
    pub decode: Program,
    /// From state, key, the given salt fields, the seed and the attempt to a salt. It cannot
    /// fail. [`Scheme::encode_choosing`] shows how every host uses it.
    pub choose: Program,
    /// How many salts are tried. One when the choice cannot matter.
    pub attempts: u32,
    /// Every reason for which the programs stop.
    pub sites: Vec<Site>,
    /// The message of each `warn`; at most 32.
    pub warnings: Vec<String>,
    /// The source statements, for explanations.
    pub marks: Vec<Mark>,
    /// The `example` lines, which have passed.
    pub examples: Vec<Example>,
}

/// A reason for which a program stops.
#[derive(Clone, Debug)]
pub struct Site {
    /// The kind of reason. A [`SiteKind::Fault`] that is left in the encoder is a claim that the
    /// checker could neither prove nor refute: that no state and salt stop there.
    pub kind: SiteKind,
    /// The variable, field or special that it is about; may be empty.
    pub subject: String,
    /// One clause for the user, in which the first `{}`, if any, stands for the detail.
    pub message: String,
    /// The source of the check.
    pub span: Span,
    /// Whether it says what states there are: a `require` outside `encode`, or the refusal of an
    /// `else` or a `special`.
    pub rule: bool,
    /// Whether another salt might get past it.
    pub salted: bool,
    /// What the password held and what it should have, for explanations.
    pub compared: Option<[Watched; 2]>,
}

/// A source statement. Its mark follows its code in both of the unoptimised programs.
#[derive(Clone, Debug)]
pub struct Mark {
    /// The statement.
    pub span: Span,
    /// The variables that encoding makes or changes there.
    pub made: Vec<Watched>,
    /// The variables that encoding consumes or changes there, and so decoding rebuilds.
    pub consumed: Vec<Watched>,
}

/// A source variable in the unoptimised programs, which share their numbering of variables.
#[derive(Clone, Debug)]
pub struct Watched {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Its leaves.
    pub vars: Vec<VarId>,
}

/// An `example` line.
#[derive(Clone, Debug)]
pub struct Example {
    /// The password as written.
    pub password: String,
    /// Its key.
    pub key: Value,
}

/// A value for each of a scheme's three blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Data {
    /// The state's fields.
    pub state: Value,
    /// The salt's fields.
    pub salt: Value,
    /// The key's fields.
    pub key: Value,
}

/// A password with its meaning, as encoding or decoding found it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The state, salt and key.
    pub data: Data,
    /// The symbol numbers.
    pub symbols: Vec<u16>,
    /// Bit `i` is set when warning `i` applies.
    pub warnings: u32,
    /// Whether decoding used an `accept` or an `also`.
    pub alias: bool,
    /// Whether encoding met a `prefer` that does not hold.
    pub shunned: bool,
}

impl Scheme {
    /// Whether its passwords depend on a secret, which must not reach a public page.
    pub fn has_secret(&self) -> bool {
        let setting = self.text.as_ref().and_then(|text| text.setting("private"));
        setting.is_some_and(|value| !matches!(&value.kind, ExprKind::Name(name) if name == "false"))
    }

    /// The description of a site.
    pub fn site(&self, site: SiteId) -> &Site {
        &self.sites[site.0 as usize]
    }

    /// A failure in words.
    pub fn describe(&self, failure: Failure) -> String {
        self.site(failure.site).message.replacen("{}", &failure.detail.to_string(), 1)
    }

    /// The error for a claim that has turned out false. The label says for which state.
    pub fn fault(&self, failure: Failure, label: String) -> Diagnostic {
        Diagnostic::error(self.describe(failure))
            .at(self.site(failure.site).span, label)
            .help("every allowed state needs a password: nothing wraps unless you write `%`, and a `require` can rule states out")
    }

    /// The types of the state, the salt and the key.
    pub fn types(&self) -> [Type; 3] {
        [&self.state, &self.salt, &self.key].map(|record| Type::Struct(record.clone()))
    }

    /// What each block holds when every field is left out.
    pub fn initial(&self) -> Data {
        let [state, salt, key] = self.types().each_ref().map(Value::initial);
        Data { state, salt, key }
    }

    /// Encodes on the reference evaluator.
    pub fn encode(&self, data: &Data) -> Result<Outcome, Failure> {
        self.run(&self.encode, data, &[])
    }

    /// Decodes on the reference evaluator. The symbols must be of the scheme's alphabets, and
    /// their number within [`Scheme::length`].
    pub fn decode(&self, symbols: &[u16], key: &Value) -> Result<Outcome, Failure> {
        self.run(&self.decode, &Data { key: key.clone(), ..self.initial() }, symbols)
    }

    /// Encodes on the reference evaluator, choosing each salt field that is not `given`.
    pub fn encode_choosing(
        &self,
        data: &Data,
        given: &[bool],
        seed: Option<u32>,
    ) -> Result<Outcome, Failure> {
        let mut best = None;
        for attempt in 0..self.attempts {
            let mut machine = self.start(&self.choose, data, &[]);
            for port in &self.choose.inputs {
                let value = match port.role {
                    Role::Given(field) => given[field].into(),
                    Role::Seeded => seed.is_some().into(),
                    Role::Seed => seed.unwrap_or(0).into(),
                    Role::Attempt => attempt.into(),
                    _ => continue,
                };
                machine.set(port.vars[0], 0, value);
            }
            machine.run(&self.choose.body)?;
            match self.encode(&self.finish(&self.choose, &machine, data, &[]).data) {
                Ok(outcome) if !outcome.shunned => return Ok(outcome),
                Ok(outcome) if !matches!(best, Some(Ok(_))) => best = Some(Ok(outcome)),
                Err(failure) if !self.site(failure.site).salted => return Err(failure),
                Err(failure) if best.is_none() => best = Some(Err(failure)),
                _ => {}
            }
        }
        best.unwrap_or_else(|| self.encode(data))
    }

    /// Runs one of this scheme's programs, optimised or not but not lowered, on the reference
    /// evaluator. What the program does not put out is copied from the arguments.
    pub fn run(&self, program: &Program, data: &Data, symbols: &[u16]) -> Result<Outcome, Failure> {
        let mut machine = self.start(program, data, symbols);
        machine.run(&program.body)?;
        Ok(self.finish(program, &machine, data, symbols))
    }

    /// A machine that holds a program's inputs.
    pub fn start<'a>(&self, program: &'a Program, data: &Data, symbols: &[u16]) -> Machine<'a> {
        let [state, salt, key] = self.types();
        let (state, salt, key) =
            (data.state.to_cells(&state), data.salt.to_cells(&salt), data.key.to_cells(&key));
        let mut machine = Machine::new(&program.vars);
        for port in &program.inputs {
            let var = port.vars[0];
            match port.role {
                Role::State(leaf) => machine.write(var, state[leaf].iter().copied()),
                Role::Salt(leaf) => machine.write(var, salt[leaf].iter().copied()),
                Role::Key(leaf) => machine.write(var, key[leaf].iter().copied()),
                Role::Symbols => machine.write(var, symbols.iter().map(|&symbol| symbol.into())),
                Role::Length => machine.set(var, 0, symbols.len() as u128),
                _ => {}
            }
        }
        machine
    }

    fn finish(&self, program: &Program, machine: &Machine, data: &Data, given: &[u16]) -> Outcome {
        let scalar = |role| program.output(role).map(|port| machine.get(port.vars[0], 0));
        let record = |ty: &Type, role: fn(usize) -> Role, given: &Value| {
            let ports = program.outputs.iter().skip_while(|port| port.role != role(0));
            let cells: Vec<_> =
                ports.take(ty.leaf_count()).map(|port| machine.read(port.vars[0])).collect();
            if cells.is_empty() { given.clone() } else { Value::read(ty, &cells, 0, 0) }
        };
        let symbols = program.output(Role::Symbols).map_or(given.to_vec(), |port| {
            let length = scalar(Role::Length).unwrap_or(self.length.1.into());
            (0..length).map(|index| machine.get(port.vars[0], index) as u16).collect()
        });
        let [state, salt, _] = self.types();
        Outcome {
            data: Data {
                state: record(&state, Role::State, &data.state),
                salt: record(&salt, Role::Salt, &data.salt),
                key: data.key.clone(),
            },
            symbols,
            warnings: scalar(Role::Warnings).unwrap_or(0) as u32,
            alias: scalar(Role::Alias) == Some(1),
            shunned: scalar(Role::Shunned) == Some(1),
        }
    }
}
