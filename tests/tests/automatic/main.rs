//! Automatic passwords.

mod construction;
mod diagnostics;
mod expansion;
mod typos;
mod versions;

use pws_compiler::{Compilation, Data, File, Scheme, automatic, compile};
use pws_json::Shape;
use pws_runtime::schema::Value;

/// A scheme's file, and its lock if it has one.
#[derive(Clone, Default)]
struct Project {
    text: String,
    lock: Option<String>,
}

impl Project {
    fn new(text: &str) -> Project {
        Project::default().edit(text)
    }

    /// The same lock beside new text, which is given a name if it has none.
    fn edit(&self, text: &str) -> Project {
        let name = if text.contains("scheme ") { "" } else { "scheme game;\n" };
        Project { text: format!("{name}{text}"), lock: self.lock.clone() }
    }

    fn root(&self) -> File {
        File { name: "game.pws".into(), text: self.text.clone() }
    }

    fn files(&self) -> impl FnMut(&str, &str) -> Result<Option<File>, String> {
        |_, path| {
            let text = self.lock.clone().filter(|_| path == "game.pws.lock");
            Ok(text.map(|text| File { name: path.into(), text }))
        }
    }

    fn compile(&self) -> Compilation {
        compile(self.root(), &mut self.files())
    }

    #[track_caller]
    fn scheme(&self) -> Scheme {
        let compilation = self.compile();
        assert_eq!(report(&compilation), "");
        compilation.scheme.unwrap()
    }

    fn try_release(&self, replace: bool) -> Result<Project, String> {
        let release = automatic::release(self.root(), &mut self.files(), replace);
        let lock = release.map_err(|failed| report(&failed))?.lock.or(self.lock.clone());
        Ok(Project { text: self.text.clone(), lock })
    }

    #[track_caller]
    fn release(&self) -> Project {
        self.try_release(false).unwrap_or_else(|report| panic!("{report}"))
    }
}

fn report(compilation: &Compilation) -> String {
    let render = |diagnostic| compilation.sources.render(diagnostic, false);
    compilation.diagnostics.iter().map(render).collect()
}

/// The password that a game would print for a state.
fn password(scheme: &Scheme, state: &Value) -> Vec<u16> {
    let data = Data { state: state.clone(), ..scheme.initial() };
    let given = vec![false; scheme.salt.fields.len()];
    scheme.encode_choosing(&data, &given, None).unwrap().symbols
}

/// The state in a password, if it is valid.
fn meaning(scheme: &Scheme, symbols: &[u16]) -> Option<Value> {
    let fits = (scheme.length.0..=scheme.length.1).contains(&(symbols.len() as u32));
    fits.then(|| Some(scheme.decode(symbols, &scheme.initial().key).ok()?.data.state))?
}

fn state(scheme: &Scheme, json: &str) -> Value {
    Shape::new(&scheme.types()[0]).parse(json).unwrap()
}

/// Seeded random states.
fn states(scheme: &Scheme, count: usize) -> Vec<Value> {
    let mut rng = fastrand::Rng::with_seed(4);
    (0..count).map(|_| pws_samples::value(&mut rng, &scheme.types()[0])).collect()
}
