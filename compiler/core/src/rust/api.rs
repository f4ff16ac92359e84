//! The public functions and constants of the user's struct.

use codegen::{Function, Impl, Scope};
use proc_macro2::{Ident, TokenStream};
use pws_runtime::schema::Alphabet;
use quote::quote;

use super::marshal::LARGE;
use super::sites::Sites;
use super::types::{list, number, unsigned};
use super::{Shape, tokens};
use crate::text::TextForm;

/// Writes the interface.
pub(super) struct Api<'a> {
    shape: &'a Shape<'a>,
    /// Whether the struct lists its own fields, and so needs `to_state` and `from_state`.
    own: bool,
    methods: Impl,
}

/// One way to come by a salt.
struct Salting {
    suffix: &'static str,
    about: &'static str,
    parameter: Option<(&'static str, TokenStream)>,
    /// The seed, unless the salt is given.
    seed: Option<TokenStream>,
}

impl<'a> Api<'a> {
    /// The implementations for the struct `name`.
    pub fn items(shape: &'a Shape<'a>, name: &Ident, own: bool, sites: &mut Sites) -> TokenStream {
        let mut api = Api { shape, own, methods: Impl::new("Self") };
        let symbol = unsigned(shape.symbol_bits);
        let key = &shape.key;
        let mut constants = api.lengths();
        match &shape.scheme.text {
            Some(text) => {
                constants.extend(alphabets(text));
                api.decoders(
                    "decode",
                    "a password as people type it",
                    ("text", quote!(&str)),
                    |pattern, value| quote!(read(text, #key |#pattern| #value)),
                );
                api.encoders(
                    "encode",
                    "the password",
                    &shape.password,
                    &quote!(run_print(state, salt, #key)),
                    None,
                );
                let run = api.with_symbols(&quote!(symbols), &quote!());
                api.decoders(
                    "decode_symbols",
                    "symbol numbers",
                    ("symbols", quote!(&[#symbol])),
                    bind(&run),
                );
                api.symbol_encoders("encode_symbols", "the password's symbol numbers");
            }
            None => {
                api.block_decoders();
                api.symbol_encoders("encode", "the save block");
                api.buffer_encoders(sites);
            }
        }
        api.warnings();
        let mut scope = Scope::new();
        scope.push_impl(api.methods);
        // Only the braces are taken, so that the struct's name keeps its span.
        let methods = tokens(&scope).into_iter().last();
        let parse = (shape.scheme.text.is_some() && key.is_empty()).then(|| {
            quote! {
                impl ::core::str::FromStr for #name {
                    type Err = ::pws_runtime::DecodeError;

                    #[inline]
                    fn from_str(text: &str) -> ::core::result::Result<Self, Self::Err> {
                        Self::decode(text)
                    }
                }
            }
        });
        quote! {
            impl #name { #constants }
            impl #name #methods
            #parse
        }
    }

    fn lengths(&self) -> TokenStream {
        let (min, max) = self.shape.scheme.length;
        let unit = if self.shape.scheme.text.is_some() {
            "symbols in a password"
        } else {
            "bytes in a block"
        };
        let constant = |name: TokenStream, about: &str, value: u32| {
            let (about, value) = (format!(" The {about} {unit}."), number(value));
            quote!(#[doc = #about] pub const #name: usize = #value;)
        };
        let fixed = (min == max).then(|| constant(quote!(LENGTH), "number of", max));
        let bounds = [
            constant(quote!(MIN_LENGTH), "fewest", min),
            constant(quote!(MAX_LENGTH), "most", max),
        ];
        quote!(#fixed #(#bounds)*)
    }

    /// Adds a function that gives a `Result`. The key comes after the other parameters.
    fn method(
        &mut self,
        name: &str,
        about: &str,
        parameters: &[(&str, TokenStream)],
        result: &TokenStream,
        error: &str,
    ) -> &mut Function {
        let function = self.methods.new_fn(name).vis("pub").attr("inline").doc(about);
        for (name, ty) in parameters {
            function.arg(name, ty);
        }
        if let Some(key) = &self.shape.key_type {
            function.arg("key", format!("&{key}"));
        }
        function.ret(format!("::core::result::Result<{result}, ::pws_runtime::{error}>"))
    }

    /// Checks symbols or bytes and runs the decoder on them.
    fn with_symbols(&self, symbols: &TokenStream, state: &TokenStream) -> TokenStream {
        let (key, (min, max)) = (&self.shape.key, self.shape.scheme.length);
        let all = if min == max {
            quote!(&#symbols.as_chunks().0[0])
        } else {
            quote!(&_rt::padded(#symbols))
        };
        quote!({
            check_symbols(#symbols)?;
            run_decode(#state #all, #symbols.len(), #key).map_err(decode_error)?
        })
    }

    /// The state in the user's form, from a place that holds the scheme's.
    fn returned(&self, state: &TokenStream) -> TokenStream {
        if self.own { quote!(from_state(&#state).map_err(decode_error)?) } else { state.clone() }
    }

    /// Declares `state`, in the scheme's form.
    fn borrowed(&self) -> TokenStream {
        if self.own {
            quote!(let state = &to_state(self).map_err(encode_error)?;)
        } else {
            quote!(let state = self;)
        }
    }

    /// Three functions. `body` is given a pattern for a `Decoded`, and the result to make of it.
    fn decoders(
        &mut self,
        name: &str,
        what: &str,
        input: (&str, TokenStream),
        body: impl Fn(TokenStream, TokenStream) -> TokenStream,
    ) {
        let (salt, state) = (&self.shape.salt, self.returned(&quote!(state)));
        let results = [
            ("", "", quote!(Self), state.clone()),
            ("_salted", ", and gives the salt too", quote!((Self, #salt)), quote!((#state, salt))),
            (
                "_detailed",
                ", and gives the salt, the warnings and whether it was an alias",
                quote!(::pws_runtime::Decoded<Self, #salt>),
                quote!(::pws_runtime::Decoded { state: #state, salt, warnings, alias }),
            ),
        ];
        for (suffix, more, result, value) in results {
            let (name, about) = (format!("{name}{suffix}"), format!("Decodes {what}{more}."));
            self.method(&name, &about, std::slice::from_ref(&input), &result, "DecodeError").line(
                body(
                    quote!(::pws_runtime::Decoded { state, salt, warnings, alias }),
                    quote!(Ok(#value)),
                ),
            );
        }
    }

    fn block_decoders(&mut self) {
        let (state, salt) = (&self.shape.state, &self.shape.salt);
        let (input, bytes) = (("bytes", quote!(&[u8])), quote!(bytes));
        let fill = self.with_symbols(&bytes, &quote!(&mut state,));
        let run = quote!({
            let mut state: #state = ::core::default::Default::default();
            let ::pws_runtime::Decoded { salt, warnings, alias, .. } = #fill;
            ::pws_runtime::Decoded { state, salt, warnings, alias }
        });
        self.decoders("decode", "a save block", input.clone(), bind(&run));
        let code = if self.own {
            let state = self.returned(&quote!(state));
            quote! {
                let ::pws_runtime::Decoded { state, salt, warnings, alias } = #run;
                *self = #state;
                Ok(::pws_runtime::Decoded { state: (), salt, warnings, alias })
            }
        } else {
            let fill = self.with_symbols(&bytes, &quote!(self,));
            quote!(Ok(#fill))
        };
        let about = format!(
            "Decodes a save block over this state, which spares the stack a copy of it.\n\n\
             After an error, arrays and lists with room for {LARGE} or more may have changed."
        );
        let result = quote!(::pws_runtime::Decoded<(), #salt>);
        self.method("decode_into", &about, &[input], &result, "DecodeError")
            .arg_mut_self()
            .line(code);
    }

    fn saltings(&self) -> [Salting; 3] {
        [
            Salting {
                suffix: "",
                about: "the default or lowest salt that will do",
                parameter: None,
                seed: Some(quote!(None)),
            },
            Salting {
                suffix: "_seeded",
                about: "a salt that is drawn from the seed",
                parameter: Some(("seed", quote!(u64))),
                seed: Some(quote!(Some(seed))),
            },
            Salting {
                suffix: "_salted",
                about: "this salt",
                parameter: Some(("salt", self.shape.salt.clone())),
                seed: None,
            },
        ]
    }

    /// Declares `encoded`, from an expression that encodes `state` with `salt`.
    fn encoding(&self, seed: Option<&TokenStream>, run: &TokenStream) -> TokenStream {
        let (state, key) = (self.borrowed(), &self.shape.key);
        let run = match seed {
            Some(seed) => quote!(choosing(state, #seed, #key |salt| #run)),
            None => quote!({ let salt = &salt; #run }),
        };
        quote!(#state let encoded = #run.map_err(encode_error)?;)
    }

    /// Three functions around an expression that encodes `state` with `salt`.
    fn encoders(
        &mut self,
        name: &str,
        what: &str,
        result: &TokenStream,
        run: &TokenStream,
        around: Option<(TokenStream, TokenStream)>,
    ) {
        let (before, value) = around.unwrap_or((quote!(), quote!(encoded.output)));
        for Salting { suffix, about, parameter, seed } in self.saltings() {
            let (name, about) = (format!("{name}{suffix}"), format!("Gives {what}, with {about}."));
            let code = self.encoding(seed.as_ref(), run);
            let function = self.method(&name, &about, parameter.as_slice(), result, "EncodeError");
            function.arg_ref_self().line(quote!(#before #code Ok(#value)));
        }
    }

    fn symbol_encoders(&mut self, name: &str, what: &str) {
        let Shape { scheme, symbols, key, .. } = self.shape;
        let (result, value) = if scheme.length.0 == scheme.length.1 {
            (symbols.clone(), quote!(symbols))
        } else {
            let (symbol, max) = (unsigned(self.shape.symbol_bits), number(scheme.length.1));
            (
                quote!(::pws_runtime::List<#symbol, #max>),
                list(false, &quote!(symbols), &quote!(encoded.output)),
            )
        };
        let (zeros, run) =
            (self.shape.zeros(), quote!(run_encode(state, salt, &mut symbols, #key)));
        self.encoders(name, what, &result, &run, Some((quote!(let mut symbols = #zeros;), value)));
    }

    fn buffer_encoders(&mut self, sites: &mut Sites) {
        let (key, max, zeros) = (&self.shape.key, self.shape.scheme.length.1, self.shape.zeros());
        let site = sites.range("", format!("the buffer has {{}} bytes, but needs {max}"));
        let room = number(max);
        let (target, copy, caveat) = if max < LARGE {
            let copy =
                quote!(buffer[..encoded.output].copy_from_slice(&symbols[..encoded.output]););
            (quote!(&mut #zeros), copy, "After an error the buffer is unchanged.")
        } else {
            (quote!(buffer), quote!(), "After an error the buffer may hold part of a block.")
        };
        for Salting { suffix, about, parameter, seed } in self.saltings() {
            let about = format!(
                "Writes the save block at the start of a buffer, with {about}, and gives its \
                 length.\n\nThe buffer needs [`Self::MAX_LENGTH`] bytes. {caveat}"
            );
            let code =
                self.encoding(seed.as_ref(), &quote!(run_encode(state, salt, symbols, #key)));
            let parameters: Vec<_> =
                [("buffer", quote!(&mut [u8]))].into_iter().chain(parameter).collect();
            let name = format!("encode_into{suffix}");
            self.method(&name, &about, &parameters, &quote!(usize), "EncodeError")
                .arg_ref_self()
                .line(quote! {
                    let detail = buffer.len() as u32;
                    let Some(buffer) = buffer.first_chunk_mut::<#room>() else {
                        return Err(encode_error(_rt::Failure { site: #site, detail }));
                    };
                    let symbols = #target;
                    #code
                    #copy
                    Ok(encoded.output)
                });
        }
    }

    fn warnings(&mut self) {
        let (key, zeros) = (&self.shape.key, self.shape.zeros());
        let code =
            self.encoding(Some(&quote!(None)), &quote!(run_encode(state, salt, &mut #zeros, #key)));
        let about = "Gives the scheme's warnings about this state, if it can be encoded.";
        self.method("warnings", about, &[], &quote!(::pws_runtime::Warnings), "EncodeError")
            .arg_ref_self()
            .line(quote!(#code Ok(::pws_runtime::Warnings::new(encoded.warnings, WARNINGS))));
    }
}

/// The body of a decoder, around an expression that gives a `Decoded`.
fn bind(run: &TokenStream) -> impl Fn(TokenStream, TokenStream) -> TokenStream {
    move |pattern, value| quote!(let #pattern = #run; #value)
}

fn alphabets(text: &TextForm) -> TokenStream {
    let spellings = |alphabet: &Alphabet| {
        let greatest = alphabet.symbols.last().map_or(0, |entry| entry.0);
        let all = (0..=greatest).map(|code| alphabet.spelling(code.into()).unwrap_or(""));
        quote!(&[#(#all),*])
    };
    let grid = text.grid.as_ref().map(|[rows, columns]| {
        let (rows, columns) = (spellings(rows), spellings(columns));
        quote! {
            /// The names of the grid's rows. Each cell is a symbol, 0 or 1, row after row.
            pub const ROWS: &'static [&'static str] = #rows;
            /// The names of the grid's columns.
            pub const COLUMNS: &'static [&'static str] = #columns;
        }
    });
    let (single, all) = match &text.alphabets[..] {
        [only] => (Some(spellings(only)), vec![quote!(Self::ALPHABET)]),
        several => (None, several.iter().map(|alphabet| spellings(alphabet)).collect()),
    };
    let single = single.into_iter();
    quote! {
        #(
            /// How each symbol is written, by its number. A number that is no symbol has `""`.
            pub const ALPHABET: &'static [&'static str] = #single;
        )*
        /// The spellings for each position: position `i` takes entry `i % ALPHABETS.len()`.
        pub const ALPHABETS: &'static [&'static [&'static str]] = &[#(#all),*];
        #grid
    }
}
