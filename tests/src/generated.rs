//! Source code that joins any scheme's generated Rust to [`Value`]s and [`Query`]s.
//!
//! It goes beside the generated struct, which must have the name that `pwsc gen` gives it.
//!
//! [`Value`]: pws_runtime::schema::Value
//! [`Query`]: crate::trial::Query

use pws_compiler::Scheme;
use pws_compiler::rust::{Types, module_name, struct_name};
use pws_runtime::schema::{Struct, Type};

/// [`conversions`], and `pub fn answer(&Query) -> Answer`, which needs this crate.
pub fn glue(scheme: &Scheme) -> String {
    let name = struct_name(&scheme.name);
    let key = if scheme.key.fields.is_empty() { "" } else { "&key_from(key)" };
    let comma = if key.is_empty() { "" } else { "," };
    let (symbols, text, read) = match scheme.text {
        Some(_) => (
            "_symbols",
            format!(
                "match choice {{
                    Salt::Given => state.encode_salted(salt {comma} {key}),
                    Salt::Lowest => state.encode({key}),
                    Salt::Seeded(_) => state.encode_seeded(seed {comma} {key}),
                }}.map(|password| password.to_string())"
            ),
            format!("decoded({name}::decode_detailed(text {comma} {key}))"),
        ),
        None => ("", "Ok(String::new())".to_owned(), "panic!(\"a block has no text\")".to_owned()),
    };
    format!(
        "{}
        /// What the generated code answers.
        #[allow(unused, clippy::all)]
        pub fn answer(query: &::pws_tests::trial::Query) -> ::pws_tests::trial::Answer {{
            use ::pws_tests::trial::{{Answer, Query, Salt}};
            let decoded = |result: Result<::pws_runtime::Decoded<_, _>, _>| match result {{
                Ok(found) => Answer::Decoded {{
                    state: state_to(&found.state),
                    salt: salt_to(&found.salt),
                    warnings: found.warnings.bits(),
                    alias: found.alias,
                }},
                Err(error) => Answer::undecoded(error),
            }};
            match query {{
                Query::Encode(data, choice) => {{
                    let (state, salt, key) = (state_from(&data.state), salt_from(&data.salt), &data.key);
                    let seed = if let Salt::Seeded(seed) = choice {{ u64::from(*seed) }} else {{ 0 }};
                    let symbols = match choice {{
                        Salt::Given => state.encode{symbols}_salted(salt {comma} {key}),
                        Salt::Lowest => state.encode{symbols}({key}),
                        Salt::Seeded(_) => state.encode{symbols}_seeded(seed {comma} {key}),
                    }};
                    let symbols = symbols.map(|all| all.iter().map(|&s| u16::from(s)).collect());
                    ::pws_tests::generated::encoded(symbols, {text}, |symbols| {{
                        let symbols: Vec<_> = symbols.iter().map(|&s| s.try_into().unwrap()).collect();
                        {name}::decode{symbols}_detailed(&symbols {comma} {key}).unwrap().warnings.bits()
                    }})
                }}
                Query::Decode(symbols, key) => {{
                    let symbols: Vec<_> = symbols.iter().map(|&s| s.try_into().unwrap()).collect();
                    decoded({name}::decode{symbols}_detailed(&symbols {comma} {key}))
                }}
                Query::Read(text, key) => {read},
            }}
        }}",
        conversions(scheme)
    )
}

/// The answer for a state that was encoded both as symbols and as text.
#[doc(hidden)]
pub fn encoded(
    symbols: Result<Vec<u16>, pws_runtime::EncodeError>,
    text: Result<String, pws_runtime::EncodeError>,
    warnings: impl Fn(&[u16]) -> u32,
) -> crate::trial::Answer {
    use crate::trial::Answer;
    match (symbols, text) {
        (Ok(symbols), Ok(text)) => Answer::Encoded { warnings: warnings(&symbols), symbols, text },
        (Err(error), text) if text == Err(error) || text.as_deref() == Ok("") => {
            Answer::unencoded(error)
        }
        (symbols, text) => panic!("as symbols it gives {symbols:?}, but as text {text:?}"),
    }
}

/// `state_from(&Value)` and `state_to(&State)`, and the same for the salt and any key.
pub fn conversions(scheme: &Scheme) -> String {
    let module = module_name(&scheme.name);
    let types = Types::new(scheme, &module);
    let mut blocks = vec![
        ("state", struct_name(&scheme.name).to_string(), &scheme.state),
        ("salt", format!("{module}::Salt"), &scheme.salt),
    ];
    if !scheme.key.fields.is_empty() {
        blocks.push(("key", format!("{module}::Key"), &scheme.key));
    }
    let functions = blocks.into_iter().map(|(block, rust, record)| {
        let (from, (pattern, to)) = (fields_from(&types, record), fields_to(&types, record));
        format!(
            "/// The {block} for a value.
            #[allow(unused, clippy::all)]
            pub fn {block}_from(v: &::pws_runtime::schema::Value) -> {rust} {{
                use ::pws_runtime::schema::Value as _V;
                use ::pws_samples::{{items, number}};
                {rust} {from}
            }}
            /// The value of a {block}.
            #[allow(unused, clippy::all)]
            pub fn {block}_to({rust} {pattern}: &{rust}) -> ::pws_runtime::schema::Value {{
                use ::pws_runtime::schema::Value as _V;
                _V::Items({to})
            }}
            "
        )
    });
    functions.collect()
}

/// `{ name: ..., }` from the items of the value `v`.
fn fields_from(types: &Types, record: &Struct) -> String {
    let fields = record.fields.iter().zip(Types::fields(record)).enumerate();
    let fields = fields.map(|(at, (field, name))| {
        format!("{name}: {{ let v = &items(v)[{at}]; {} }},", from(types, &field.ty))
    });
    format!("{{ {} }}", fields.collect::<String>())
}

/// A pattern for the fields, and the vector of their values.
fn fields_to(types: &Types, record: &Struct) -> (String, String) {
    let (mut pattern, mut values) = (String::new(), String::new());
    for (at, (field, name)) in record.fields.iter().zip(Types::fields(record)).enumerate() {
        pattern += &format!("{name}: f{at},");
        values += &format!("{{ let v = f{at}; {} }},", to(types, &field.ty));
    }
    (format!("{{ {pattern} }}"), format!("vec![{values}]"))
}

/// An expression that turns the `&Value` `v` into Rust.
fn from(types: &Types, ty: &Type) -> String {
    let rust = types.rust(ty);
    match ty {
        Type::Bool => "number(v) != 0".to_owned(),
        Type::Int(int) => format!("number(v).wrapping_sub({}) as {rust}", int.bias),
        Type::Flags(_) => format!("{rust}::from_bits(number(v) as _).unwrap()"),
        Type::Symbol(_) => format!("{rust}::from_code(number(v) as u16).unwrap()"),
        Type::Struct(record) => format!("{rust} {}", fields_from(types, record)),
        Type::Enum(choice) => {
            let arms =
                choice.variants.iter().zip(Types::variants(choice)).map(|(variant, name)| {
                    format!(
                        "{} => {rust}::{name} {},",
                        variant.code,
                        fields_from(types, &variant.payload)
                    )
                });
            format!("match number(v) {{ {} _ => unreachable!() }}", arms.collect::<String>())
        }
        Type::Array(element, _) => {
            format!(
                "::core::array::from_fn(|i| {{ let v = &items(v)[i]; {} }})",
                from(types, element)
            )
        }
        Type::List { element, text, .. } => {
            let wrapper = if *text { "::pws_runtime::Text" } else { "" };
            let (filler, each) = (types.initial(element), from(types, element));
            format!(
                "{wrapper}(::pws_runtime::generated::collect_list({filler}, \
                 items(v).iter().map(|v| Ok({each})), 0).unwrap())"
            )
        }
        Type::Optional(content) => format!("items(v).first().map(|v| {})", from(types, content)),
    }
}

/// An expression that turns the reference `v` into a `Value`.
fn to(types: &Types, ty: &Type) -> String {
    let rust = types.rust(ty);
    match ty {
        Type::Bool => "_V::Number(*v as u128)".to_owned(),
        Type::Int(int) => format!("_V::Number((*v as u128).wrapping_add({}))", int.bias),
        Type::Flags(_) => "_V::Number(v.bits().into())".to_owned(),
        Type::Symbol(_) => "_V::Number(v.code().into())".to_owned(),
        Type::Struct(record) => {
            let (pattern, values) = fields_to(types, record);
            format!("{{ let {rust} {pattern} = v; _V::Items({values}) }}")
        }
        Type::Enum(choice) => {
            let arms =
                choice.variants.iter().zip(Types::variants(choice)).map(|(variant, name)| {
                    let (pattern, values) = fields_to(types, &variant.payload);
                    format!("{rust}::{name} {pattern} => _V::Variant({}, {values}),", variant.code)
                });
            format!("match v {{ {} }}", arms.collect::<String>())
        }
        Type::Array(element, _) | Type::List { element, .. } => {
            format!("_V::Items(v.iter().map(|v| {}).collect())", to(types, element))
        }
        Type::Optional(content) => {
            format!("_V::Optional(v.as_ref().map(|v| Box::new({})))", to(types, content))
        }
    }
}
