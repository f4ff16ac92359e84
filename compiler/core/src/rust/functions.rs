//! The private functions: one around each program, and those that join them to text.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::Shape;
use super::body::{Body, Cells};
use super::marshal::{Marshal, ports};
use super::sites::Sites;
use super::tables::Tables;
use super::types::{number, unsigned};
use crate::codec::{Codec, GIVE_UP, Goal};
use crate::ir::{Port, Program, Role};
use crate::text::TextForm;

/// Writes the private items of one codec.
pub(super) struct Functions<'a> {
    pub shape: &'a Shape<'a>,
    pub codec: &'a Codec,
    pub sites: &'a mut Sites,
}

impl Functions<'_> {
    /// Every function and table.
    pub fn items(&mut self) -> TokenStream {
        let mut tables = Tables::default();
        let mut items = self.encoder(&mut tables);
        items.extend(self.chooser(&mut tables));
        items.extend(self.decoder(&mut tables));
        items.extend(self.symbol_check());
        if let Some(text) = &self.shape.scheme.text {
            items.extend(self.printer(&mut tables));
            items.extend(self.reader(&mut tables));
            items.extend(self.text_tables(text));
        }
        let messages = &self.shape.scheme.warnings;
        items.extend(quote!(const WARNINGS: &[&str] = &[#(#messages),*];));
        items.extend(tables.items);
        items
    }

    /// Inlining lets a caller drop the outputs that it has no use for.
    fn inline(&self) -> TokenStream {
        match self.codec.target.goal {
            Goal::Speed => quote!(#[cfg_attr(not(debug_assertions), inline(always))]),
            _ => TokenStream::new(),
        }
    }

    fn marshal<'m, 'p>(
        &'m mut self,
        body: &'m mut Body<'p>,
        all: &'p [Port],
        role: fn(usize) -> Role,
    ) -> Marshal<'m, 'p> {
        Marshal { types: self.shape.types, sites: self.sites, body, ports: ports(all, role) }
    }

    /// Stores each of the arguments `state`, `salt` and `key` that a program takes.
    fn inputs(&mut self, body: &mut Body, with_salt: bool) -> TokenStream {
        let (scheme, program) = (self.shape.scheme, body.program);
        let blocks = [
            (&scheme.state, Role::State as fn(usize) -> Role, quote!(state)),
            (&scheme.salt, Role::Salt, quote!(salt)),
            (&scheme.key, Role::Key, quote!(key)),
        ];
        let mut code = TokenStream::new();
        for (record, role, place) in blocks {
            if program.input(role(0)).is_some() && (with_salt || role(0) != Role::Salt(0)) {
                let mut marshal = self.marshal(body, &program.inputs, role);
                marshal.share(record, &place, false);
                code.extend(marshal.store(record, &place));
            }
        }
        code
    }

    /// `run_encode`, which writes symbols to a buffer and gives their number.
    fn encoder(&mut self, tables: &mut Tables) -> TokenStream {
        let Shape { state, salt, symbols, key_parameter, .. } = self.shape;
        let mut body = Body::new(&self.codec.encode, self.codec.target, tables);
        let port = body.program.output(Role::Symbols).expect("an encoder puts out symbols");
        let limit = Some(crate::ir::mask(body.program.var(port.vars[0]).bits));
        body.borrow(port.vars[0], Cells { limit, ..self.symbol_cells() });
        let inputs = self.inputs(&mut body, true);
        let (inline, code) = (self.inline(), run(&mut body, &inputs));
        let longest = number(self.shape.scheme.length.1);
        let length = output(&body, Role::Length).unwrap_or(longest);
        let result = encoded(&body, &quote!(#length as usize));
        quote! {
            #inline
            fn run_encode(
                state: &#state,
                salt: &#salt,
                symbols: &mut #symbols,
                #key_parameter
            ) -> _rt::Run<_rt::Encoded<usize>> {
                #code
                Ok(#result)
            }
        }
    }

    fn symbol_cells(&self) -> Cells {
        Cells::array(quote!(symbols), self.shape.symbol_bits)
    }

    /// `run_print`, which gives the password's text.
    fn printer(&mut self, tables: &mut Tables) -> TokenStream {
        let Shape { state, salt, password, key_parameter, key, .. } = self.shape;
        let code = match &self.codec.printer {
            Some(program) => {
                let mut body = Body::new(program, self.codec.target, tables);
                let inputs = self.inputs(&mut body, true);
                let code = run(&mut body, &inputs);
                let text = program.output(Role::Text).expect("a printer puts out text").vars[0];
                let (word, count) = (body.load(text, &quote!(i)), number(program.var(text).len));
                let length = output(&body, Role::TextLength);
                let password = quote! {
                    ::pws_runtime::Password::from_parts(_rt::unpack(&words), #length as usize)
                };
                let result = encoded(&body, &password);
                quote! {
                    #code
                    let words: [_; #count] = ::core::array::from_fn(|i| #word.to_le_bytes());
                    Ok(#result)
                }
            }
            None => {
                let zeros = self.shape.zeros();
                quote! {
                    let mut symbols = #zeros;
                    let encoded = run_encode(state, salt, &mut symbols, #key)?;
                    Ok(encoded.with(TEXT.print(&symbols[..encoded.output])))
                }
            }
        };
        let inline = self.inline();
        quote! {
            #inline
            fn run_print(
                state: &#state,
                salt: &#salt,
                #key_parameter
            ) -> _rt::Run<_rt::Encoded<#password>> {
                #code
            }
        }
    }

    /// `choosing`, which hands salts to an encoder until one will do.
    fn chooser(&mut self, tables: &mut Tables) -> TokenStream {
        let Shape { scheme, state, salt, key_parameter, key, .. } = self.shape;
        let inline = self.inline();
        let signature = quote! {
            #inline
            fn choosing<_T>(
                state: &#state,
                seed: ::core::option::Option<u64>,
                #key_parameter
                mut encode: impl ::core::ops::FnMut(&#salt) -> _rt::Run<_rt::Encoded<_T>>,
            ) -> _rt::Run<_rt::Encoded<_T>>
        };
        if scheme.salt.fields.is_empty() {
            return quote!(#signature { encode(&#salt {}) });
        }
        let program = &self.codec.choose;
        let mut body = Body::new(program, self.codec.target, tables);
        // No salt field is given, and those ports start as zeros.
        let mut inputs = self.inputs(&mut body, false);
        for port in &program.inputs {
            let value = match port.role {
                Role::Seeded => quote!(seed.is_some()),
                Role::Seed => quote!(seed.map_or(0, |seed| (seed ^ (seed >> 32)) as u32)),
                Role::Attempt => quote!(attempt),
                _ => continue,
            };
            inputs.extend(body.store(port.vars[0], &quote!(0), &value));
        }
        let code = run(&mut body, &inputs);
        let fields = self.marshal(&mut body, &program.outputs, Role::Salt).load(&scheme.salt);
        let search = match number(scheme.attempts) {
            _ if scheme.attempts <= 1 => quote!(encode(&run_choose(state, seed, 0, #key)?)),
            attempts => quote! {
                _rt::choose(#attempts, &SALTED, |attempt| {
                    encode(&run_choose(state, seed, attempt, #key)?)
                })
            },
        };
        quote! {
            #inline
            fn run_choose(
                state: &#state,
                seed: ::core::option::Option<u64>,
                attempt: u32,
                #key_parameter
            ) -> _rt::Run<#salt> {
                #code
                Ok(#salt #fields)
            }

            #signature { #search }
        }
    }

    /// `run_decode`. For a save block it fills the caller's state, and otherwise returns one.
    fn decoder(&mut self, tables: &mut Tables) -> TokenStream {
        let Shape { scheme, state, salt, symbols, key_parameter, .. } = self.shape;
        let mut body = Body::new(&self.codec.decode, self.codec.target, tables);
        let var = body.program.input(Role::Symbols).expect("a decoder takes symbols").vars[0];
        let mut inputs = input(&body, Role::Length, &quote!(length));
        if body.writes(var) {
            inputs.extend(quote!(let mut symbols = *symbols;));
        }
        body.borrow(var, self.symbol_cells());
        let (inline, code) = (self.inline(), self.decoding(&mut body, inputs));
        let (filled, returned) = match scheme.text {
            None => (quote!(state: &mut #state,), &quote!(())),
            Some(_) => (TokenStream::new(), state),
        };
        quote! {
            #inline
            fn run_decode(
                #filled
                symbols: &#symbols,
                length: usize,
                #key_parameter
            ) -> _rt::Run<::pws_runtime::Decoded<#returned, #salt>> {
                #code
            }
        }
    }

    /// The statements of a decoder or a reader, given those that take its own inputs.
    fn decoding(&mut self, body: &mut Body, mut inputs: TokenStream) -> TokenStream {
        let Shape { scheme, state, salt, .. } = self.shape;
        let (outputs, place) = (&body.program.outputs, quote!(state));
        inputs.extend(self.inputs(body, false));
        if scheme.text.is_none() {
            self.marshal(body, outputs, Role::State).share(&scheme.state, &place, true);
        }
        let mut code = run(body, &inputs);
        let marshal = self.marshal(body, outputs, Role::State);
        let state = if scheme.text.is_none() {
            code.extend(marshal.fill(&scheme.state, &place));
            quote!(())
        } else {
            let fields = marshal.load(&scheme.state);
            quote!(#state #fields)
        };
        let fields = self.marshal(body, outputs, Role::Salt).load(&scheme.salt);
        let (warnings, alias) = (warnings(body), flag(body, Role::Alias));
        quote! {
            #code
            Ok(::pws_runtime::Decoded {
                state: #state,
                salt: #salt #fields,
                warnings: ::pws_runtime::Warnings::new(#warnings, WARNINGS),
                alias: #alias,
            })
        }
    }

    /// `read`, which tries each fast path and then the general reader.
    fn reader(&mut self, tables: &mut Tables) -> TokenStream {
        let Shape { state, salt, key_parameter, key, .. } = self.shape;
        let decoded = quote!(::pws_runtime::Decoded<#state, #salt>);
        let (inline, give_up) = (self.inline(), number(GIVE_UP.0));
        let (mut items, mut tries) = (TokenStream::new(), TokenStream::new());
        for (position, reader) in self.codec.readers.iter().enumerate() {
            let mut body = Body::new(&reader.program, self.codec.target, tables);
            let var = reader.program.input(Role::Text).expect("a reader takes text").vars[0];
            body.borrow(var, Cells::array(quote!(text), 8));
            let inputs = input(&body, Role::TextLength, &quote!(length));
            let code = self.decoding(&mut body, inputs);
            let (name, room) = (format_ident!("run_read_{position}"), reader.program.var(var).len);
            let (least, most, len) = (number(reader.bytes.0), number(reader.bytes.1), number(room));
            items.extend(quote! {
                #inline
                fn #name(text: &[u8; #len], length: usize, #key_parameter) -> _rt::Run<#decoded> {
                    #code
                }
            });
            let test = if reader.bytes == (room, room) {
                quote!(let Ok(bytes) = text.as_bytes().try_into())
            } else {
                quote!(let (#least..=#most, bytes) = (text.len(), text.as_bytes()))
            };
            let bytes = if reader.bytes == (room, room) {
                quote!(bytes)
            } else {
                quote!(&_rt::padded(bytes))
            };
            tries.extend(quote! {
                if #test {
                    match #name(#bytes, text.len(), #key) {
                        Err(_rt::Failure { site: #give_up, .. }) => {}
                        outcome => return keep(outcome.map_err(decode_error)?),
                    }
                }
            });
        }
        let result = |value| quote!(::core::result::Result<#value, ::pws_runtime::DecodeError>);
        let (kept, whole) = (result(quote!(_T)), result(decoded.clone()));
        let keep = quote!(keep: impl ::core::ops::FnOnce(#decoded) -> #kept);
        let zeros = self.shape.zeros();
        // Each path builds the caller's result itself, or rustc would join them through memory.
        quote! {
            #items

            #inline
            fn read<_T>(text: &str, #key_parameter #keep) -> #kept {
                #tries
                read_apart(text, #key keep)
            }

            #[inline(never)]
            fn read_apart<_T>(text: &str, #key_parameter #keep) -> #kept {
                keep(read_typed(text, #key)?)
            }

            #[inline]
            fn read_typed(text: &str, #key_parameter) -> #whole {
                let mut symbols = #zeros;
                let length = TEXT.read(text, &mut symbols)?;
                run_decode(&symbols, length, #key).map_err(decode_error)
            }
        }
    }

    /// `check_symbols`, which refuses what the decoder may not be given.
    fn symbol_check(&self) -> TokenStream {
        let (scheme, symbol) = (self.shape.scheme, unsigned(self.shape.symbol_bits));
        let (min, max) = (number(scheme.length.0), number(scheme.length.1));
        let alphabets = scheme.text.as_ref().map(|text| {
            let tests = text.alphabets.iter().map(|alphabet| {
                let runs = alphabet.symbols.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| {
                    let (first, last) = (number(run[0].0), number(run[run.len() - 1].0));
                    quote!(#first..=#last)
                });
                quote!(::core::matches!(symbol, #(#runs)|*))
            });
            let (rows, count) = ((0u32..).map(number), number(text.alphabets.len() as u32));
            let arms = rows.zip(tests).map(|(row, test)| quote!(#row => #test,));
            quote! {
                _rt::check_symbols(symbols, |at, symbol| match at % #count {
                    #(#arms)*
                    _ => false,
                })?;
            }
        });
        quote! {
            #[inline]
            fn check_symbols(
                symbols: &[#symbol],
            ) -> ::core::result::Result<(), ::pws_runtime::DecodeError> {
                _rt::check_length(symbols.len(), #min, #max)?;
                #alphabets
                Ok(())
            }
        }
    }

    /// `TEXT`, the tables of the general reader and printer.
    fn text_tables(&self, text: &TextForm) -> TokenStream {
        let mut tables = text.tables();
        if self.codec.target.goal == Goal::Size {
            (tables.quick, tables.window, tables.window_len) = (&[], 0, 0);
        }
        let numbers = [
            ("min", tables.min),
            ("max", tables.max),
            ("columns", tables.columns.into()),
            ("window", tables.window.into()),
            ("window_len", tables.window_len.into()),
        ];
        let slices = [
            ("alphabets", tables.alphabets),
            ("folds", tables.folds),
            ("edges", tables.edges),
            ("gaps", tables.gaps),
            ("starts", tables.starts),
            ("quick", tables.quick),
        ];
        let field = |name| Ident::new(name, proc_macro2::Span::call_site());
        let numbers = numbers.map(|(name, value)| (field(name), number(value)));
        let numbers = numbers.iter().map(|(name, value)| quote!(#name: #value,));
        let slices = slices.iter().map(|(name, entries)| {
            let (name, entries) =
                (field(name), entries.iter().map(|&e| Literal::u16_unsuffixed(e)));
            quote!(#name: &[#(#entries),*],)
        });
        let pool = Literal::byte_string(tables.pool);
        quote! {
            const TEXT: &::pws_runtime::text::Tables<'static> = &::pws_runtime::text::Tables {
                #(#numbers)*
                #(#slices)*
                pool: #pool,
            };
        }
    }
}

/// A program's declarations, the code that fills its inputs, and its statements.
fn run(body: &mut Body, inputs: &TokenStream) -> TokenStream {
    let program: &Program = body.program;
    let (declarations, statements) = (body.declarations(), body.block(&program.body));
    quote!(#declarations #inputs #statements)
}

/// Stores a scalar input, if the program has it.
fn input(body: &Body, role: Role, value: &TokenStream) -> TokenStream {
    let port = body.program.input(role);
    port.map(|port| body.store(port.vars[0], &quote!(0), value)).unwrap_or_default()
}

/// A scalar output, if the program has it.
fn output(body: &Body, role: Role) -> Option<TokenStream> {
    body.program.output(role).map(|port| body.load(port.vars[0], &quote!(0)))
}

fn flag(body: &Body, role: Role) -> TokenStream {
    output(body, role).map_or(quote!(false), |flag| quote!(#flag != 0))
}

fn warnings(body: &Body) -> TokenStream {
    output(body, Role::Warnings).map_or(quote!(0), |bits| quote!(#bits as u32))
}

fn encoded(body: &Body, output: &TokenStream) -> TokenStream {
    let (warnings, shunned) = (warnings(body), flag(body, Role::Shunned));
    quote!(_rt::Encoded { output: #output, warnings: #warnings, shunned: #shunned })
}
