//! The JSON form of `encode` and `decode`: one object in, one object out.

mod lines;

use std::fmt;
use std::io::{self, Write};

use pws_json::{Plain, Reader, Shape, write_string};
use pws_runtime::schema::Value;
use pws_runtime::{Failure, Machine, Program, Salting};
use serde_core::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};

use crate::exit::{Result, Stop};

/// Which way a batch goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// From states to passwords, with a seed for the salt fields that a line leaves out.
    Encode(Option<u64>),
    /// From passwords to states.
    Decode,
}

/// Answers each line of standard input. The answer is no if any line was bad.
pub fn run(program: &Program, key: &Value, direction: Direction, out: &mut dyn Write) -> Result {
    let mut batch = Batch {
        shapes: Shapes::new(program),
        machine: program.machine(),
        reader: Reader::default(),
        direction,
        key,
        password: String::new(),
        given: Vec::new(),
        member: "",
    };
    let mut all_good = true;
    lines::each(&mut io::stdin().lock(), out, |line, reply| {
        if let Err(message) = line.and_then(|line| batch.answer(line, reply)) {
            write_error(&message, reply);
            all_good = false;
        }
    })?;
    if all_good { Ok(()) } else { Err(Stop::Reported) }
}

/// The shapes of a program's three blocks.
pub struct Shapes {
    state: Shape,
    salt: Shape,
    key: Shape,
}

impl Shapes {
    /// Prepares a program's types.
    pub fn new(program: &Program) -> Shapes {
        let [state, salt, key] = program.schema().types().each_ref().map(Shape::new);
        Shapes { state, salt, key }
    }

    /// Appends what the machine has just decoded, or gives the reason why it did not.
    pub fn write_decoded<'p>(
        &self,
        result: Result<(), Failure<'p>>,
        machine: &mut Machine<'p>,
        out: &mut Vec<u8>,
    ) -> Result<(), Failure<'p>> {
        if let Err(failure) = result {
            write_member("{\"special\":", failure.special().ok_or(failure)?, out);
        } else {
            out.extend_from_slice(b"{\"state\":");
            self.state.write(&machine.state(), out);
            out.extend_from_slice(b",\"salt\":");
            self.salt.write(&machine.salt(), out);
            write_warnings(machine, out);
            if machine.alias()
                && let Ok(canonical) = machine.encode(Salting::Given)
            {
                write_member(",\"canonical\":", canonical, out);
            }
        }
        out.push(b'}');
        Ok(())
    }
}

/// Appends the line for a failure.
pub fn write_error(message: &str, out: &mut Vec<u8>) {
    write_member("{\"error\":", message, out);
    out.push(b'}');
}

#[inline]
fn write_member(start: &str, text: &str, out: &mut Vec<u8>) {
    out.extend_from_slice(start.as_bytes());
    write_string(text, out);
}

fn write_warnings(machine: &Machine, out: &mut Vec<u8>) {
    let before = out.len();
    for (i, warning) in machine.warnings().enumerate() {
        write_member(if i == 0 { ",\"warnings\":[" } else { "," }, warning, out);
    }
    if out.len() > before {
        out.push(b']');
    }
}

struct Batch<'p> {
    shapes: Shapes,
    machine: Machine<'p>,
    reader: Reader,
    direction: Direction,
    /// The key of a line that has none.
    key: &'p Value,
    password: String,
    /// Which salt fields the line gave.
    given: Vec<bool>,
    /// The member that is being read, for errors.
    member: &'static str,
}

impl Batch<'_> {
    /// Reads a line to encode by the short cut, if it is plain enough.
    fn read_plain(&mut self, line: &str) -> Option<()> {
        let Batch { shapes, machine, direction: Direction::Encode(_), .. } = self else {
            return None;
        };
        let (mut plain, mut seen) = (Plain::new(line), [false; MEMBERS.len()]);
        let mut before = b'{';
        while plain.mark(std::mem::replace(&mut before, b',')).is_some() {
            let name = plain.string()?;
            let member = MEMBERS.iter().position(|member| *member == name);
            plain.mark(b':')?;
            match member {
                Some(member) if std::mem::replace(&mut seen[member], true) => None,
                Some(STATE) => plain.value(&shapes.state, &mut machine.state()),
                Some(SALT) => plain.value(&shapes.salt, &mut machine.salt()),
                Some(KEY) => plain.value(&shapes.key, &mut machine.key()),
                _ => plain.string().map(drop),
            }?;
        }
        plain.mark(b'}').filter(|()| plain.is_done() && seen[STATE])?;
        self.given.clear();
        self.given.resize(machine.program().schema().salt.fields.len(), true);
        self.fill_in(seen);
        Some(())
    }

    /// Supplies the members that a line left out.
    fn fill_in(&mut self, seen: [bool; MEMBERS.len()]) {
        if self.direction != Direction::Decode && !seen[SALT] {
            self.reader.leave_out(&self.shapes.salt, &mut self.machine.salt());
            self.reader.given().clone_into(&mut self.given);
        }
        if !seen[KEY] {
            self.key.write(self.shapes.key.ty(), &mut self.machine.key(), 0, 0);
        }
    }

    fn answer(&mut self, line: &str, reply: &mut Vec<u8>) -> Result<(), String> {
        let mut input = serde_json::Deserializer::from_str(line);
        if self.read_plain(line).is_none()
            && let Err(error) = input.deserialize_map(&mut *self).and_then(|()| input.end())
        {
            let mut explained = self.reader.explain(&error);
            let member = std::mem::take(&mut self.member);
            explained.path = match &*explained.path {
                _ if !error.is_data() => String::new(),
                "" => member.to_owned(),
                path => format!("{member}.{path}"),
            };
            return Err(explained.to_string());
        }
        let machine = &mut self.machine;
        let result = match self.direction {
            Direction::Decode => {
                self.shapes.write_decoded(machine.decode(&self.password), machine, reply)
            }
            Direction::Encode(seed) => {
                let password = machine.encode(Salting::Partly { given: &self.given, seed });
                password.map(|password| write_member("{\"password\":", password, reply)).map(|()| {
                    write_warnings(machine, reply);
                    reply.push(b'}');
                })
            }
        };
        result.map_err(|failure| failure.to_string())
    }
}

/// The members that a line may have; others are ignored.
const MEMBERS: [&str; 4] = ["password", "state", "salt", "key"];
const PASSWORD: usize = 0;
const STATE: usize = 1;
const SALT: usize = 2;
const KEY: usize = 3;

/// Reads a line into the machine.
impl<'de> Visitor<'de> for &mut Batch<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        let Batch { shapes, machine, reader, password, given, .. } = self;
        let encoding = self.direction != Direction::Decode;
        let mut seen = [false; MEMBERS.len()];
        let position = || Text(|name: &str| MEMBERS.iter().position(|member| *member == name));
        while let Some(member) = map.next_key_seed(position())? {
            let wanted = |&member: &usize| member == KEY || (member != PASSWORD) == encoding;
            let Some(member) = member.filter(wanted) else {
                map.next_value::<IgnoredAny>()?;
                continue;
            };
            self.member = MEMBERS[member];
            if std::mem::replace(&mut seen[member], true) {
                return Err(de::Error::custom("given twice"));
            }
            match member {
                PASSWORD => map.next_value_seed(Text(|text: &str| text.clone_into(password)))?,
                STATE => map.next_value_seed(reader.seed(&shapes.state, &mut machine.state()))?,
                KEY => map.next_value_seed(reader.seed(&shapes.key, &mut machine.key()))?,
                _ => {
                    map.next_value_seed(reader.seed(&shapes.salt, &mut machine.salt()))?;
                    reader.given().clone_into(given);
                }
            }
        }
        self.member = "";
        let needed = if encoding { STATE } else { PASSWORD };
        if !seen[needed] {
            return Err(de::Error::custom(format_args!("this line has no `{}`", MEMBERS[needed])));
        }
        self.fill_in(seen);
        Ok(())
    }
}

/// Hands a JSON string to a function, without allocating.
struct Text<F>(F);

impl<'de, T, F: FnOnce(&str) -> T> DeserializeSeed<'de> for Text<F> {
    type Value = T;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<T, D::Error> {
        input.deserialize_str(self)
    }
}

impl<T, F: FnOnce(&str) -> T> Visitor<'_> for Text<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    #[inline]
    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        Ok(self.0(text))
    }
}
