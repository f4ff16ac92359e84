//! The table of a codec's reasons to stop.

use proc_macro2::TokenStream;
use pws_runtime::SiteKind;
use quote::{format_ident, quote};

use super::types::number;
use crate::Scheme;

struct Entry {
    kind: SiteKind,
    name: String,
    message: String,
    salted: bool,
}

/// The scheme's sites, followed by those of the code around its programs.
pub(super) struct Sites {
    entries: Vec<Entry>,
    /// How many are the scheme's.
    own: usize,
}

impl Sites {
    pub fn new(scheme: &Scheme) -> Sites {
        let entry = |site: &crate::Site| Entry {
            kind: site.kind,
            name: site.subject.clone(),
            message: site.message.clone(),
            salted: site.salted,
        };
        Sites { entries: scheme.sites.iter().map(entry).collect(), own: scheme.sites.len() }
    }

    /// The number of the site that refuses a value which does not fit.
    pub fn range(&mut self, name: &str, message: String) -> TokenStream {
        let added = &self.entries[self.own..];
        let known = added.iter().position(|entry| entry.message == message);
        let position = self.own + known.unwrap_or(added.len());
        if known.is_none() {
            let (kind, name) = (SiteKind::Range, name.to_owned());
            self.entries.push(Entry { kind, name, message, salted: false });
        }
        number(position as u32)
    }

    /// Declares `SITES` and `SALTED`, and the functions that turn a failure into an error.
    pub fn items(mut self) -> TokenStream {
        if self.entries.is_empty() {
            // Nothing fails, but a failure must always find an entry.
            self.range("", String::new());
        }
        let sites = self.entries.iter().map(|Entry { kind, name, message, .. }| {
            let kind = format_ident!("{}", format!("{kind:?}"));
            quote!(_rt::site(::pws_runtime::SiteKind::#kind, #name, #message))
        });
        let salted = self.entries.iter().map(|entry| entry.salted);
        let count = number(self.entries.len() as u32);
        quote! {
            static SITES: [::pws_runtime::Site; #count] = [#(#sites),*];
            const SALTED: [bool; #count] = [#(#salted),*];

            #[inline]
            fn decode_error(failure: _rt::Failure) -> ::pws_runtime::DecodeError {
                ::pws_runtime::DecodeError::at(failure.find(&SITES), failure.detail)
            }

            #[inline]
            fn encode_error(failure: _rt::Failure) -> ::pws_runtime::EncodeError {
                ::pws_runtime::EncodeError::at(failure.find(&SITES), failure.detail)
            }
        }
    }
}
