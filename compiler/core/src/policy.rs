//! The `policy` block: the passwords that a site takes.
//!
//! A policy is sugar for a scheme whose state is its symbols. It also numbers its passwords, so
//! that one can be drawn without bias. Derived passwords depend on that numbering and on the
//! order of a [`Policy`]'s fields, so neither can ever change.

use std::collections::BTreeMap;

use num_bigint::BigUint;
use pws_grammar::Span;
use pws_grammar::ast::{Expr, ExprKind, Name};

use crate::Diagnostic;
use crate::alphabet::{self, Named};

const SETTINGS: [&str; 3] = ["length", "alphabet", "required"];
const LONGEST: u128 = 128;
const MOST_CLASSES: usize = 8;
const MOST_SYMBOLS: usize = 1024;

/// A length, an alphabet and the classes that must each appear. It does not depend on the order
/// in which a scheme lists symbols or classes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    /// The number of symbols in a password.
    pub length: usize,
    /// The alphabet, in order of code point.
    pub symbols: Vec<char>,
    /// The members of each class as rising positions in `symbols`. Sorted, without repeats.
    pub classes: Vec<Vec<u16>>,
}

impl Policy {
    /// Reads the settings of the block at `span`, and refuses a policy that nothing meets.
    pub fn new(settings: &[(Name, Expr)], span: Span, named: &Named) -> Result<Self, Diagnostic> {
        if let Some((name, _)) = settings.iter().find(|s| !SETTINGS.contains(&s.0.text.as_str())) {
            return Err(Diagnostic::error(format!("a policy has no setting `{}`", name.text))
                .at(name.span, "unknown")
                .suggest(&name.text, SETTINGS));
        }
        let setting = |name: &str| settings.iter().rfind(|s| s.0.text == name).map(|s| &s.1);
        let needed = |name: &str| {
            setting(name).ok_or_else(|| {
                Diagnostic::error(format!("this policy has no `{name}`"))
                    .at(span, "incomplete")
                    .help(r#"a PIN's is `policy { length: 8, alphabet: "0"..="9" }`"#)
            })
        };
        let written = needed("length")?;
        let ExprKind::Number(length @ 1..=LONGEST) = written.kind else {
            return Err(Diagnostic::error(format!("a length is a number from 1 to {LONGEST}"))
                .at(written.span, "not such a number"));
        };
        let symbols = characters(needed("alphabet")?, named)?;
        let classes =
            setting("required").map_or(Ok(Vec::new()), |e| classes(e, &symbols, named))?;
        let policy = Policy { length: length as usize, symbols, classes };
        if *policy.numbering().count() == BigUint::ZERO {
            return Err(Diagnostic::error("no password meets this policy")
                .at(written.span, format!("too short for {} classes", policy.classes.len())));
        }
        Ok(policy)
    }

    /// The declarations that the policy stands for.
    pub fn expand(&self) -> String {
        let quoted = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""));
        let symbols: Vec<_> = self.symbols.iter().map(|c| quoted(&c.to_string())).collect();
        let mut source = format!(
            "alphabet PolicySymbol = [{}];\n\n\
             state {{\n    /// The password itself.\n    symbols: [PolicySymbol; {}],\n}}\n\n",
            symbols.join(", "),
            self.length
        );
        for class in &self.classes {
            let runs = class.chunk_by(|a, b| a + 1 == *b);
            let tests: Vec<_> =
                runs.map(|run| format!("s in {}..={}", run[0], run[run.len() - 1])).collect();
            let members: String = class.iter().map(|&at| self.symbols[usize::from(at)]).collect();
            // A message's `{}` would be taken for the place of its detail.
            let why = quoted(&format!("it needs one of {}", members.replace("{}", "}{")));
            source += &format!("require any([{} for s in symbols]), {why};\n", tests.join(" || "));
        }
        source + "\nencode {\n    emit symbols;\n}\n\npassword { alphabet: PolicySymbol }\n"
    }

    /// Numbers the passwords that meet the policy.
    pub fn numbering(&self) -> Numbering {
        let mut met = vec![0; self.symbols.len()];
        for (bit, class) in self.classes.iter().enumerate() {
            class.iter().for_each(|&symbol| met[usize::from(symbol)] |= 1 << bit);
        }
        let mut kinds = BTreeMap::<usize, u32>::new();
        met.iter().for_each(|&classes| *kinds.entry(classes).or_default() += 1);
        let sets = 0..1usize << self.classes.len();
        let mut endings = vec![sets.clone().map(|set| u8::from(set == 0).into()).collect()];
        for shorter in 0..self.length {
            let shorter: &Vec<BigUint> = &endings[shorter];
            let ways = |set: usize| kinds.iter().map(|(met, n)| &shorter[set & !met] * n).sum();
            endings.push(sets.clone().map(ways).collect());
        }
        Numbering { met, endings }
    }
}

/// A policy's passwords in dictionary order.
#[derive(Clone, Debug)]
pub struct Numbering {
    /// For each symbol, the set of classes that it is in.
    met: Vec<usize>,
    /// `endings[n][set]` counts the strings of `n` symbols in which each class of `set` appears.
    endings: Vec<Vec<BigUint>>,
}

impl Numbering {
    /// How many passwords there are.
    pub fn count(&self) -> &BigUint {
        self.endings.last().and_then(|sets| sets.last()).expect("the table is never empty")
    }

    /// The symbols of the password with this number, which must be below [`Numbering::count`].
    pub fn password(&self, mut number: BigUint) -> Vec<u16> {
        let mut missing = self.endings[0].len() - 1;
        let mut password = Vec::new();
        for endings in self.endings.iter().rev().skip(1) {
            let mut symbol = 0;
            while number >= endings[missing & !self.met[symbol]] {
                number -= &endings[missing & !self.met[symbol]];
                symbol += 1;
            }
            missing &= !self.met[symbol];
            password.push(symbol as u16);
        }
        password
    }
}

/// The sorted characters of an alphabet or a class.
fn characters(expr: &Expr, named: &Named) -> Result<Vec<char>, Diagnostic> {
    let refuse = |why: String| Diagnostic::error(why).at(expr.span, "in these symbols");
    let alphabet = alphabet::evaluate(expr, named)?;
    if alphabet.symbols.len() > MOST_SYMBOLS {
        return Err(refuse(format!("a policy has at most {MOST_SYMBOLS} symbols")));
    }
    let character = |(_, spelling): &(u32, String)| {
        let visible =
            spelling.parse().ok().filter(|c: &char| !c.is_whitespace() && !c.is_control());
        visible.ok_or_else(|| refuse(format!("{spelling:?} is not one visible character")))
    };
    let mut characters = alphabet.symbols.iter().map(character).collect::<Result<Vec<_>, _>>()?;
    characters.sort_unstable();
    Ok(characters)
}

fn classes(expr: &Expr, symbols: &[char], named: &Named) -> Result<Vec<Vec<u16>>, Diagnostic> {
    let written = match &expr.kind {
        ExprKind::Array(written) if written.len() <= MOST_CLASSES => written,
        _ => {
            return Err(Diagnostic::error(format!("expected up to {MOST_CLASSES} classes"))
                .at(expr.span, "not such a list")
                .help(r#"for a digit and a capital, write `required: ["0"..="9", "A"..="Z"]`"#));
        }
    };
    let mut classes: Vec<Vec<u16>> = Vec::new();
    for class in written {
        let position = |member: char| {
            symbols.binary_search(&member).map(|at| at as u16).map_err(|_| {
                Diagnostic::error(format!("{member:?} is required, but is not in the alphabet"))
                    .at(class.span, "in this class")
            })
        };
        let members =
            characters(class, named)?.into_iter().map(position).collect::<Result<_, _>>()?;
        if classes.contains(&members) {
            return Err(Diagnostic::error("this class is required twice")
                .at(class.span, "again")
                .help("one symbol meets both; to ask for two, add a `require` on `symbols`"));
        }
        classes.push(members);
    }
    classes.sort_unstable();
    Ok(classes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbering_lists_each_password_once_in_order() {
        let classes = vec![vec![0], vec![1, 2], vec![2, 3]];
        let policy = Policy { length: 4, symbols: "abcde".chars().collect(), classes };
        let strings = (0..625u16).map(|n| vec![n / 125, n / 25 % 5, n / 5 % 5, n % 5]);
        let meets = |s: &Vec<u16>| policy.classes.iter().all(|c| s.iter().any(|x| c.contains(x)));
        let expected: Vec<_> = strings.filter(meets).collect();
        let numbering = policy.numbering();
        assert_eq!(*numbering.count(), expected.len().into());
        let listed: Vec<_> = (0..expected.len()).map(|n| numbering.password(n.into())).collect();
        assert_eq!(listed, expected);
    }
}
