//! The user's struct, given the state's fields.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, ItemStruct, Path, Token};

use super::doc_attributes;
use super::module::{default, field_doc};
use super::names::doc;
use super::types::Types;
use crate::Scheme;

/// A unit struct with the state's fields filled in, and its `Default`.
pub(super) fn with_fields(scheme: &Scheme, types: &Types, item: &ItemStruct) -> TokenStream {
    let ItemStruct { attrs, vis, struct_token, ident, .. } = item;
    let documented = attrs.iter().any(|attribute| attribute.path().is_ident("doc"));
    let about = doc(&scheme.doc, &format!("The state of the scheme `{}`.", scheme.name));
    let about = (!documented).then(|| doc_attributes(&about));
    let attributes = attrs.iter().map(without_default);
    let names = Types::fields(&scheme.state);
    let fields = scheme.state.fields.iter().zip(&names).map(|(field, name)| {
        let (about, ty) = (doc_attributes(&field_doc(field)), types.rust(&field.ty));
        quote!(#about pub #name: #ty,)
    });
    let initial = types.initial_fields(&scheme.state);
    let default = default(ident, &quote!(Self::INITIAL));
    quote! {
        #about
        #(#attributes)*
        #[allow(non_snake_case, clippy::struct_excessive_bools, rustdoc::bare_urls)]
        #[allow(clippy::doc_markdown, clippy::doc_lazy_continuation)]
        #vis #struct_token #ident { #(#fields)* }

        impl #ident {
            /// The state in which every field has its default: `Default`, for constants.
            pub const INITIAL: Self = Self #initial;
        }

        #default
    }
}

/// Takes `Default` out of a `derive`, since the scheme's defaults are not Rust's.
fn without_default(attribute: &Attribute) -> TokenStream {
    let derives = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated);
    match derives {
        Ok(derives) if attribute.path().is_ident("derive") => {
            let is_default =
                |path: &&Path| path.segments.last().is_some_and(|last| last.ident == "Default");
            let (derive, kept) =
                (attribute.path(), derives.iter().filter(|path| !is_default(path)));
            quote!(#[#derive(#(#kept),*)])
        }
        _ => attribute.to_token_stream(),
    }
}
