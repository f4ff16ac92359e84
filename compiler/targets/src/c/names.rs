//! Identifiers for a scheme's names, which may be keywords or differ only in case.

use std::collections::HashSet;

/// Keywords of C, C++ and the console compilers, and the lower-case macros of their headers.
const RESERVED: &str = "alignas alignof and and_eq asm assert auto bit bitand bitor bool break \
    case catch cdecl char class compl complex concept const const_cast consteval constexpr \
    constinit continue decltype default delete do double dynamic_cast else enum errno explicit \
    export extern false far fastcall float for friend goto i386 if imaginary inline int linux \
    long mutable namespace near new noexcept noreturn not not_eq nullptr operator or or_eq \
    private protected public register reinterpret_cast requires restrict return short signed \
    sizeof static static_assert static_cast stderr stdin stdout struct switch template this \
    thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned \
    using virtual void volatile wchar_t while xor xor_eq size_t ptrdiff_t";

/// Hands out identifiers, each once.
#[derive(Default)]
pub struct Namer {
    taken: HashSet<String>,
}

impl Namer {
    /// `wanted`, with an underscore after it if it is reserved and a number if it is taken.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let reserved = RESERVED.split(' ').any(|word| word == wanted);
        let mut name = if reserved { format!("{wanted}_") } else { wanted.to_owned() };
        for number in 2.. {
            if self.taken.insert(name.clone()) {
                break;
            }
            name = format!("{wanted}_{number}");
        }
        name
    }
}

/// A name in lower-case ASCII, with underscores between its words and a letter first. It is
/// short enough that cc65, which keeps 64 characters, still tells numbered names apart.
pub fn snake(name: &str) -> String {
    let mut words = String::new();
    let mut previous = '_';
    for c in name.chars() {
        let starts_word = c.is_ascii_uppercase() && previous.is_ascii_lowercase();
        if (starts_word || !c.is_ascii_alphanumeric()) && !words.ends_with('_') {
            words.push('_');
        }
        words.extend(c.is_ascii_alphanumeric().then(|| c.to_ascii_lowercase()));
        previous = c;
    }
    words.truncate(58);
    match words.trim_matches('_') {
        words if words.starts_with(|c: char| c.is_ascii_alphabetic()) => words.to_owned(),
        words => format!("x{words}"),
    }
}

/// The members of a C struct or union for fields or variants of these names.
pub fn members<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut namer = Namer::default();
    names.into_iter().map(|name| namer.fresh(&snake(name))).collect()
}
