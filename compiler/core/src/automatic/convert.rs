//! Writes a [`Change`] as an expression, in either direction.
//!
//! Upwards, it gives an old value's meaning. Downwards, it gives an old value with that meaning
//! if there is one, and any old value if there is none. A `let` of one and a `drop` of the other
//! make a reversible step of the two.

use pws_runtime::schema::{Enum, Struct, Type, Value};

use super::change::{Change, Fields, Heir, ends, sequence};
use super::shape::{join, literal, record};

/// Which way a conversion goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    Up,
    Down,
}

/// For each member of the target, the member of the source that it comes from.
fn sources(heirs: impl Iterator<Item = Option<Heir>>, count: usize) -> Vec<Option<usize>> {
    let mut sources = vec![None; count];
    for (old, heir) in heirs.enumerate() {
        if let Some(heir) = heir.filter(|heir| !heir.replaces || sources[heir.position].is_none()) {
            sources[heir.position] = Some(old);
        }
    }
    sources
}

impl Way {
    /// An expression for each field of `to`. `value` gives one for a field of `from`.
    pub fn fields(
        self,
        changes: &Fields,
        [from, to]: [&Struct; 2],
        value: &dyn Fn(usize) -> String,
        depth: usize,
    ) -> Vec<String> {
        let mut values: Vec<_> =
            to.fields.iter().map(|field| literal(&field.initial(), &field.ty)).collect();
        for (old, change) in changes.iter().enumerate() {
            let Some((new, change)) = change else { continue };
            let (source, target) = if self == Way::Up { (old, *new) } else { (*new, old) };
            let types = [&from.fields[source].ty, &to.fields[target].ty];
            values[target] = self.convert(change, types, &value(source), depth);
        }
        values
    }

    /// An expression for each field of `to`, from the record `x`.
    pub fn members(
        self,
        changes: &Fields,
        [from, to]: [&Struct; 2],
        x: &str,
        depth: usize,
    ) -> Vec<String> {
        self.fields(changes, [from, to], &|at| format!("{x}.{}", from.fields[at].name), depth)
    }

    /// `x`, of the first type, as the second. `depth` numbers the variables that it introduces.
    fn convert(self, change: &Change, [from, to]: [&Type; 2], x: &str, depth: usize) -> String {
        let inner = format!("$part_{depth}");
        let unwrap = |change, types, absent: &str| {
            let present = self.convert(change, types, &inner, depth + 1);
            format!("match {x} {{ some({inner}) => {present}, null => {absent} }}")
        };
        match (change, from, to) {
            (Change::Number, Type::Int(from), Type::Int(to)) => clamp(x, ends(*from), ends(*to)),
            (Change::Flags(heirs), Type::Flags(from), _) => self.flags(heirs, from.flags.len(), x),
            (Change::Symbols(heirs), Type::Symbol(from), Type::Symbol(to)) => {
                let targets = self.targets(heirs.iter().copied(), from.symbols.len());
                table(
                    x,
                    from.symbols
                        .iter()
                        .zip(targets)
                        .map(|(own, at)| (own.0, to.symbols[at.unwrap_or(0)].0)),
                )
            }
            (Change::Variants(variants), Type::Enum(source), Type::Enum(target)) => {
                let is_plain =
                    [from, to].iter().all(|ty| ty.is_scalar() && ty.sparse_codes().is_none());
                self.variants(variants, [source, target], is_plain, x, depth)
            }
            (Change::Struct(changes), Type::Struct(from), Type::Struct(to)) => {
                record(to, self.members(changes, [from, to], x, depth))
            }
            (Change::Elements(change), ..) => self.elements(change, [from, to], x, depth),
            (Change::Optional(change), Type::Optional(from), Type::Optional(to)) => {
                unwrap(change, [from, to], "null")
            }
            (Change::Wrapped(change), _, Type::Optional(to)) if self == Way::Up => {
                self.convert(change, [from, to], x, depth)
            }
            (Change::Wrapped(change), Type::Optional(from), _) => {
                unwrap(change, [from, to], &initial(to))
            }
            _ => x.into(),
        }
    }

    /// For each of the source's `count` members, its position in the target.
    fn targets(self, heirs: impl Iterator<Item = Heir>, count: usize) -> Vec<Option<usize>> {
        match self {
            Way::Up => heirs.map(|heir| Some(heir.position)).collect(),
            Way::Down => sources(heirs.map(Some), count),
        }
    }

    fn flags(self, heirs: &[Option<Heir>], count: usize, x: &str) -> String {
        let targets = match self {
            Way::Up => heirs.iter().map(|heir| heir.map(|heir| heir.position)).collect(),
            Way::Down => sources(heirs.iter().copied(), count),
        };
        let moves: Vec<_> =
            targets.into_iter().enumerate().filter_map(|(from, to)| Some((from, to?))).collect();
        let runs = moves.chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b).map(|run| match run[0] {
            (0, 0) if run.len() == count => x.into(),
            (from, 0) => format!("{x}[{from}..{}]", from + run.len()),
            (from, to) => format!("{x}[{from}..{}] << {to}", from + run.len()),
        });
        runs.reduce(|all, run| format!("{all} | {run}")).unwrap_or("0".into())
    }

    fn variants(
        self,
        variants: &[(Heir, Fields)],
        [from, to]: [&Enum; 2],
        is_plain: bool,
        x: &str,
        depth: usize,
    ) -> String {
        let targets = self.targets(variants.iter().map(|variant| variant.0), from.variants.len());
        let pairs = from.variants.iter().zip(targets);
        if is_plain {
            return table(x, pairs.map(|(own, at)| (own.code, to.variants[at.unwrap_or(0)].code)));
        }
        let has_payloads = to.variants.iter().any(|variant| !variant.payload.fields.is_empty());
        let inner = format!("$part_{depth}");
        let arms = pairs.enumerate().map(|(position, (own, at))| {
            let target = &to.variants[at.unwrap_or(0)].payload;
            let changes = at.map(|at| &variants[if self == Way::Up { position } else { at }].1);
            let values = self.members(
                changes.unwrap_or(&Vec::new()),
                [&own.payload, target],
                &inner,
                depth + 1,
            );
            let binding =
                if own.payload.fields.is_empty() { String::new() } else { format!("({inner})") };
            let payload =
                if has_payloads { format!(" {}", record(target, values)) } else { String::new() };
            format!("{}{binding} => {}{payload}", own.name(), target.name)
        });
        format!("match {x} {{ {} }}", join(arms))
    }

    fn elements(self, change: &Change, types: [&Type; 2], x: &str, depth: usize) -> String {
        let [Some((from, had)), Some((to, has))] = types.map(sequence) else { return x.into() };
        let (each, i) = (format!("$part_{depth}"), format!("$at_{depth}"));
        let convert = |element: &str| self.convert(change, [from, to], element, depth + 1);
        if has.0 <= had.0 && had.1 <= has.1 {
            let element = convert(&each);
            return if element == each {
                x.into()
            } else {
                format!("[{element} for {each} in {x}]")
            };
        }
        let count = if has.0 == has.1 {
            has.0.to_string()
        } else {
            clamp(&format!("len({x})"), had.into(), has.into())
        };
        let element = if had.0 < has.0 {
            let kept = convert(&format!("{x}[min({i}, {})]", had.1.saturating_sub(1)));
            format!("if {i} < len({x}) {{ {kept} }} else {{ {} }}", initial(to))
        } else {
            convert(&format!("{x}[{i}]"))
        };
        format!("[{element} for {i} in 0..{count}]")
    }
}

fn initial(ty: &Type) -> String {
    literal(&Value::initial(ty), ty)
}

fn clamp<T: Ord + std::fmt::Display>(x: &str, from: [T; 2], [low, high]: [T; 2]) -> String {
    let raised = if from[0] < low { format!("max({x}, {low})") } else { x.into() };
    if from[1] > high { format!("min({raised}, {high})") } else { raised }
}

/// Looks a code up among pairs of codes.
fn table(x: &str, pairs: impl Iterator<Item = (u32, u32)>) -> String {
    let mut pairs: Vec<_> = pairs.collect();
    if pairs.iter().all(|(from, to)| from == to) {
        return x.into();
    }
    pairs.sort_unstable();
    let (first, last) = (pairs[0].0, pairs[pairs.len() - 1].0);
    let entries =
        (first..=last).map(|code| pairs[pairs.partition_point(|pair| pair.0 < code)].1.to_string());
    let index = if first == 0 { x.into() } else { format!("{x} - {first}") };
    format!("[{}][{index}]", join(entries))
}
