//! The module that is named after the scheme, with the declarations of its types.

use std::collections::BTreeSet;

use codegen::Scope;
use proc_macro2::{Ident, TokenStream};
use pws_runtime::schema::{Alphabet, Enum, Field, Flags, Struct, Type, mask};
use quote::quote;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::compose;

use super::names::{Namespace, doc, screaming};
use super::types::{Types, number, unsigned};
use super::{DERIVES, tokens};
use crate::Scheme;
use crate::text::Speller;

/// The items of the module. `with_state` adds a struct for the state.
pub(super) fn items(scheme: &Scheme, types: &Types, with_state: bool) -> TokenStream {
    let types = types.inside();
    let module = Module { types: &types };
    let [state, salt, key] = &types.blocks;
    let mut items = TokenStream::new();
    for (ty, name) in &types.declared {
        items.extend(match ty {
            Type::Enum(choice) => module.choice(name, ty, choice),
            Type::Flags(set) => flags(name, set),
            Type::Symbol(alphabet) => symbol(name, alphabet),
            Type::Struct(record) => {
                module.record(name, record, &format!("The scheme's `{}`.", record.name))
            }
            _ => unreachable!("other types need no declaration"),
        });
    }
    if with_state {
        items.extend(module.record(state, &scheme.state, "The state, in the scheme's own types."));
    }
    items.extend(module.record(salt, &scheme.salt, "The free choices that vary a password."));
    if !scheme.key.fields.is_empty() {
        items.extend(module.record(key, &scheme.key, "What both sides know."));
    }
    items
}

/// The documentation of a field: its comment, and its bounds where its Rust type does not tell.
pub(super) fn field_doc(field: &Field) -> String {
    let declared = format!("`{}: {}`", field.name, field.ty);
    match doc(&field.doc, "") {
        comment if comment.is_empty() => declared,
        comment => format!("{comment}\n\n{declared}"),
    }
}

struct Module<'a> {
    types: &'a Types,
}

impl Module<'_> {
    fn fields(&self, record: &Struct) -> impl Iterator<Item = codegen::Field> {
        record.fields.iter().zip(Types::fields(record)).map(|(field, name)| {
            let mut declared = codegen::Field::new(name, self.types.rust(&field.ty));
            declared.doc(field_doc(field));
            declared
        })
    }

    fn record(&self, name: &Ident, record: &Struct, about: &str) -> TokenStream {
        let mut scope = Scope::new();
        let declared = scope.new_struct(name).vis("pub").doc(doc(&record.doc, about));
        declared.derive(DERIVES).derive("Debug");
        for mut field in self.fields(record) {
            field.vis("pub");
            declared.push_field(field);
        }
        let (declared, fields) = (tokens(&scope), self.types.initial_fields(record));
        let default = default(name, &quote!(Self #fields));
        quote!(#declared #default)
    }

    fn choice(&self, name: &Ident, ty: &Type, choice: &Enum) -> TokenStream {
        let variants = Types::variants(choice);
        let repr = unsigned(ty.bits());
        let mut scope = Scope::new();
        let about = doc(&choice.doc, &format!("The scheme's `{}`.", choice.name));
        let declared = scope.new_enum(name).vis("pub").doc(about).derive(DERIVES).derive("Debug");
        if ty.is_scalar() {
            declared.repr(&repr);
        }
        for (variant, name) in choice.variants.iter().zip(&variants) {
            let about = doc(&variant.payload.doc, &format!("`{}`", variant.name()));
            let declared = declared.new_variant(name).doc(about);
            if ty.is_scalar() {
                declared.discriminant(variant.code);
            }
            for field in self.fields(&variant.payload) {
                declared.push_named(field);
            }
        }
        let declared = tokens(&scope);
        let default = default(name, &self.types.initial(ty));
        let spellings = choice.variants.iter().map(|variant| variant.name());
        let naming = quote! {
            /// What the scheme calls this variant.
            pub const fn name(&self) -> &'static str {
                match self { #(Self::#variants { .. } => #spellings,)* }
            }
        };
        if !ty.is_scalar() {
            return quote!(#declared #default impl #name { #naming });
        }
        let codes = choice.variants.iter().map(|variant| number(variant.code));
        let count = number(variants.len() as u32);
        quote! {
            #declared
            #default
            impl #name {
                /// Every variant, in declared order.
                pub const ALL: [Self; #count] = [#(Self::#variants),*];

                #naming

                /// The number that stands for this variant.
                #[inline]
                pub const fn code(self) -> #repr {
                    self as #repr
                }

                /// The variant with this code.
                #[inline]
                pub const fn from_code(code: #repr) -> ::core::option::Option<Self> {
                    ::core::option::Option::Some(match code {
                        #(#codes => Self::#variants,)*
                        _ => return ::core::option::Option::None,
                    })
                }
            }
            impl ::core::fmt::Display for #name {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    f.pad(self.name())
                }
            }
        }
    }
}

/// An implementation of `Default`.
pub(super) fn default(name: &Ident, value: &TokenStream) -> TokenStream {
    quote! {
        #[automatically_derived]
        impl ::core::default::Default for #name {
            #[inline]
            fn default() -> Self {
                #value
            }
        }
    }
}

fn flags(name: &Ident, set: &Flags) -> TokenStream {
    let count = set.flags.len() as u32;
    let (bits, all) = (unsigned(count), number(mask(count)));
    let mut scope = Scope::new();
    let about = doc(&set.doc, &format!("A set of the scheme's `{}`.", set.name));
    let declared = scope.new_struct(name).vis("pub").doc(about).derive(DERIVES).derive("Default");
    declared.repr("transparent").tuple_field(&bits);
    let declared = tokens(&scope);
    let mut space = Namespace::default();
    space.claim("_NAMES");
    let constants = set.flags.iter().zip(0..count).map(|((flag, comment), bit)| {
        let (about, bit) = (doc(comment, &format!("`{flag}`")), number(bit));
        let (about, constant) = (super::doc_attributes(&about), space.claim(&screaming(flag)));
        quote!(#about pub const #constant: Self = Self(1 << #bit);)
    });
    let (names, count) = (set.flags.iter().map(|flag| &flag.0), number(count));
    quote! {
        #declared
        impl #name {
            #(#constants)*
            const _NAMES: [&'static str; #count] = [#(#names),*];
        }
        ::pws_runtime::flags_methods!(#name, #bits, #all);
    }
}

fn symbol(name: &Ident, alphabet: &Alphabet) -> TokenStream {
    let greatest = alphabet.symbols.last().map_or(0, |entry| entry.0);
    let code = unsigned(crate::ir::bit_length(greatest.into()));
    let mut scope = Scope::new();
    let about = "One symbol of an alphabet. Make one with `parse` or `from_code`.";
    scope.new_struct(name).vis("pub").doc(about).derive(DERIVES).tuple_field(&code);
    let declared = tokens(&scope);
    let entries = alphabet.symbols.iter().map(|(code, spelling)| {
        let code = number(*code);
        quote!((Self(#code), #spelling))
    });
    let typed = typed_forms(alphabet).into_iter().map(|(codes, text)| {
        let codes = codes.into_iter().map(number);
        quote!((&[#(Self(#codes)),*], #text))
    });
    quote! {
        #declared
        impl #name {
            #[doc(hidden)]
            #[inline]
            pub(super) const fn _new(code: #code) -> Self {
                Self(code)
            }
        }
        impl ::pws_runtime::Symbol for #name {
            const ALL: &'static [(Self, &'static str)] = &[#(#entries),*];
            const TYPED: &'static [(&'static [Self], &'static str)] = &[#(#typed),*];

            fn code(self) -> u16 {
                self.0 as u16
            }
        }
        ::pws_runtime::symbol_methods!(#name);
    }
}

/// What keyboards and input methods give in the place of an alphabet's symbols, with the codes
/// that it stands for: full-width forms, and accents or voicing marks, joined or apart.
fn typed_forms(alphabet: &Alphabet) -> Vec<(Vec<u32>, String)> {
    let spellings = || alphabet.symbols.iter().map(|symbol| &symbol.1);
    let mut candidates = BTreeSet::new();
    for spelling in spellings() {
        let widen =
            |c: char| char::from_u32(u32::from(c) + 0xFEE0).filter(|_| c.is_ascii_graphic());
        let wide =
            spelling.chars().map(|c| widen(c).unwrap_or(if c == ' ' { '\u{3000}' } else { c }));
        candidates.extend([wide.collect(), spelling.nfd().collect(), spelling.nfc().collect()]);
    }
    for mark in spellings().filter(|spelling| !spelling.is_ascii()) {
        // A mark that takes a place of its own is a space and a combining mark.
        if let [' ', mark] = mark.nfkd().collect::<Vec<_>>()[..] {
            let joined = spellings().filter_map(|base| compose(base.parse().ok()?, mark));
            candidates.extend(joined.chain([mark]).map(String::from));
        }
    }
    let speller = Speller::new(alphabet);
    let spell = |text: String| {
        let mut codes = Vec::new();
        speller.spell(&text, &mut codes).ok().map(|()| (codes, text))
    };
    spellings().for_each(|spelling| _ = candidates.remove(spelling));
    candidates.into_iter().filter_map(spell).collect()
}
