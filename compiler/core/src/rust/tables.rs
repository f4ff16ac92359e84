//! The look-up tables of a codec, each printed once.

use std::collections::HashMap;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::types::{number, unsigned, width};
use crate::ir::{Table, bit_length};

/// Longer tables are byte strings, which cost the macro and rustc one token each.
const LONGEST_LISTED: usize = 32;

/// The tables that have been used so far.
#[derive(Default)]
pub(super) struct Tables {
    numbers: HashMap<Table, usize>,
    /// Their declarations.
    pub items: TokenStream,
}

impl Tables {
    /// An expression for an entry, and the width of its type.
    pub fn entry(&mut self, table: &Table, index: &TokenStream) -> (TokenStream, u32) {
        let bits = width(bit_length(table.max()));
        let (ty, next) = (unsigned(bits), self.numbers.len());
        let position = *self.numbers.entry(table.clone()).or_insert(next);
        let name = format_ident!("TABLE_{position}");
        let entries = table.entries();
        let listed = entries.len() <= LONGEST_LISTED;
        if position == next {
            let size = bits as usize / 8;
            let len = Literal::usize_unsuffixed(entries.len() * if listed { 1 } else { size });
            self.items.extend(if listed {
                let entries = entries.iter().copied().map(number);
                quote!(static #name: [#ty; #len] = [#(#entries),*];)
            } else {
                let mut bytes = Vec::with_capacity(entries.len() * size);
                for entry in entries {
                    bytes.extend_from_slice(&entry.to_le_bytes()[..size]);
                }
                let bytes = Literal::byte_string(&bytes);
                match size {
                    1 => quote!(static #name: [u8; #len] = *#bytes;),
                    _ => quote!(static #name: _rt::Packed<#len> = _rt::Packed(*#bytes);),
                }
            });
        }
        (if listed || bits == 8 { quote!(#name[#index]) } else { quote!(#name.#ty(#index)) }, bits)
    }
}
