//! `#[password_scheme]`: compiles a pws scheme into a Rust encoder and decoder.
//!
//! The generated code needs the crate `pws-runtime`, and nothing else.

mod arguments;
mod files;

use proc_macro2::{Ident, TokenStream};

use pws_compiler::{Severity, compile, rust};
use quote::{format_ident, quote};
use syn::{Error, Fields, ItemStruct};

use arguments::Arguments;
use files::Disk;

/// Gives a struct the state, the encoder and the decoder of a scheme.
///
/// ```
/// use pws_macros::password_scheme;
///
/// #[password_scheme("tests/dungeon.pws")]
/// #[derive(Debug, PartialEq)]
/// pub struct Save;
///
/// let mut save = Save { level: 7, ..Save::default() };
/// save.items.insert(dungeon::Items::ROPE);
/// let password = save.encode()?;
/// assert_eq!(Save::decode(&password)?, save);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The path is relative to the crate's `Cargo.toml`. After it may come `optimize = "size"`, which
/// trades speed for bytes, and `module = name`. Write `#[derive]` below this attribute.
///
/// A unit struct gains the state's fields and `Default`. A struct that lists its own fields is
/// matched to the state by name. The scheme's enums, flags, structs, `Salt` and `Key` go in a
/// module that is named after the scheme.
#[proc_macro_attribute]
pub fn password_scheme(
    arguments: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let item: ItemStruct = match syn::parse2(item.into()) {
        Ok(item) => item,
        Err(error) => {
            let message = "`password_scheme` goes on a struct, such as `struct Save;`";
            return Error::new(error.span(), message).into_compile_error().into();
        }
    };
    let mut disk = Disk::default();
    let mut module = None;
    let code = expand(arguments.into(), &item, &mut disk, &mut module)
        .unwrap_or_else(|error| stub(&item, module, error));
    let tracked = disk.tracked();
    quote!(#code #(const _: &[u8] = ::core::include_bytes!(#tracked);)*).into()
}

/// Sets `module` as soon as its name is known, for the stub.
fn expand(
    arguments: TokenStream,
    item: &ItemStruct,
    disk: &mut Disk,
    module: &mut Option<Ident>,
) -> syn::Result<TokenStream> {
    let Arguments { path, options } = syn::parse2(arguments)?;
    let root = disk.root(&path.value());
    let name = files::scheme_name(root.as_ref().ok(), &path.value());
    *module = Some(options.module.clone().unwrap_or_else(|| rust::module_name(&name)));
    let compilation = compile(root.map_err(|message| Error::new(path.span(), message))?, disk);
    let Some(scheme) = compilation.scheme else {
        let errors = compilation.diagnostics.iter().filter(|d| d.severity == Severity::Error);
        let mut errors = errors.map(|e| Error::new(path.span(), compilation.sources.quote(e)));
        let mut all = errors.next().expect("a scheme fails with an error");
        all.extend(errors);
        return Err(all);
    };
    if matches!(item.fields, Fields::Unit) && files::derive_above(proc_macro::Span::call_site()) {
        let message = "move `#[derive]` below `#[password_scheme]`: above it, it sees no fields";
        return Err(Error::new(item.ident.span(), message));
    }
    rust::expand(&scheme, item, &options)
}

/// Reports the errors from inside a module, and imports the struct and the scheme's module from
/// it. rustc takes a module with such an error to hold anything, and so says nothing about the
/// code that uses them.
fn stub(item: &ItemStruct, module: Option<Ident>, error: Error) -> TokenStream {
    let ItemStruct { vis, ident, .. } = item;
    let (faulty, errors) = (format_ident!("_faulty_{ident}"), error.into_compile_error());
    quote! {
        #[allow(nonstandard_style)]
        mod #faulty { #errors }
        #[allow(unused_imports)]
        #vis use #faulty::{#ident, #module};
    }
}
