//! A struct that lists its own fields: matching them to the state, and converting both ways.

use proc_macro2::{Ident, TokenStream};
use pws_runtime::schema::{Int, Struct, Type};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, FieldsNamed, GenericArgument, PathArguments};

use super::Shape;
use super::sites::Sites;
use super::types::{Types, integer_bits};
use crate::nearest;

/// `to_state` and `from_state`, or an error for each field that does not match.
pub(super) fn conversions(
    shape: &Shape,
    name: &Ident,
    fields: &FieldsNamed,
    sites: &mut Sites,
) -> syn::Result<TokenStream> {
    let record = &shape.scheme.state;
    let mut errors = Vec::new();
    let pairs = pair(record, name, fields, &mut errors);
    let (mut to, mut from) = (TokenStream::new(), TokenStream::new());
    for ((field, theirs), own) in record.fields.iter().zip(Types::fields(record)).zip(pairs) {
        let Some(own) = own else { continue };
        errors.extend(check_width(&field.name, &field.ty, &own.ty).err());
        let message = format!("`{}` does not fit its type, {}", field.name, field.ty);
        let converter = Converter { types: shape.types, site: sites.range(&field.name, message) };
        let ours = &own.ident;
        let there = converter.to_state(&field.ty, Some(&own.ty));
        let back = converter.to_own(&field.ty, Some(&own.ty));
        to.extend(quote!(#theirs: { let value = &own.#ours; #there }?,));
        from.extend(quote!(#ours: { let value = &state.#theirs; #back }?,));
    }
    let combined = errors.into_iter().reduce(|mut all, error| {
        all.combine(error);
        all
    });
    let state = &shape.state;
    combined.map_or(Ok(()), Err)?;
    Ok(quote! {
        #[inline]
        fn to_state(own: &#name) -> _rt::Run<#state> {
            Ok(#state { #to })
        }

        #[inline]
        fn from_state(state: &#state) -> _rt::Run<#name> {
            Ok(#name { #from })
        }
    })
}

/// The user's field for each of the state's.
fn pair<'a>(
    record: &Struct,
    name: &Ident,
    fields: &'a FieldsNamed,
    errors: &mut Vec<Error>,
) -> Vec<Option<&'a syn::Field>> {
    let names: Vec<_> = Types::fields(record).iter().map(|name| name.unraw().to_string()).collect();
    let mut pairs = vec![None; names.len()];
    let mut strangers = Vec::new();
    for (own, field) in fields.named.iter().filter_map(|f| Some((f.ident.as_ref()?, f))) {
        match names.iter().position(|name| own.unraw() == name) {
            Some(at) => pairs[at] = Some(field),
            None => strangers.push(own),
        }
    }
    let mut missing: Vec<_> = (0..names.len()).filter(|&at| pairs[at].is_none()).collect();
    for own in strangers {
        let mut message = format!("the scheme's state has no field `{}`", own.unraw());
        // A slip is one mistake, so the field that was meant is not also reported as missing.
        if let Some(meant) = nearest(&own.to_string(), missing.iter().map(|&at| &*names[at])) {
            message += &format!("; did you mean `{meant}`?");
            missing.retain(|&at| names[at] != meant);
        }
        errors.push(Error::new(own.span(), message));
    }
    if !missing.is_empty() {
        let describe = |&at: &usize| format!("`{}: {}`", names[at], record.fields[at].ty);
        let list = missing.iter().map(describe).collect::<Vec<_>>().join(", ");
        errors.push(Error::new(name.span(), format!("`{name}` lacks the scheme's {list}")));
    }
    pairs
}

/// The last name in a type's path, and the element type of an array or generic holder.
fn parts(own: &syn::Type) -> (String, Option<&syn::Type>) {
    match own {
        syn::Type::Group(group) => parts(&group.elem),
        syn::Type::Array(array) => (String::new(), Some(&array.elem)),
        syn::Type::Path(path) => path.path.segments.last().map_or((String::new(), None), |last| {
            let element = match &last.arguments {
                PathArguments::AngleBracketed(arguments) => match arguments.args.first() {
                    Some(GenericArgument::Type(element)) => Some(element),
                    _ => None,
                },
                _ => None,
            };
            (last.ident.to_string(), element)
        }),
        _ => (String::new(), None),
    }
}

/// Refuses a primitive integer that cannot hold every value. Other types are checked at run time.
fn check_width(field: &str, ty: &Type, own: &syn::Type) -> syn::Result<()> {
    match (ty, parts(own)) {
        (Type::Int(int), (name, _)) if !holds(&name, *int) => {
            let natural = super::types::integer(*int);
            let message =
                format!("`{name}` cannot hold every `{field}`, which is {ty}; use `{natural}`");
            Err(Error::new_spanned(own, message))
        }
        (
            Type::Array(inner, _) | Type::List { element: inner, .. } | Type::Optional(inner),
            (_, Some(element)),
        ) => check_width(field, inner, element),
        _ => Ok(()),
    }
}

fn holds(name: &str, int: Int) -> bool {
    let (signed, width) = match name.split_at_checked(1) {
        Some((sign @ ("i" | "u"), width)) => (sign == "i", width.parse::<u32>()),
        _ => return true,
    };
    match width {
        Ok(width) if signed => integer_bits(int) + u32::from(int.bias == 0) <= width,
        Ok(width) => int.bias == 0 && integer_bits(int) <= width,
        Err(_) => signed || int.bias == 0,
    }
}

/// Writes expressions that convert `value`, a reference, and give a `Run`.
struct Converter<'a> {
    types: &'a Types,
    /// Where to stop if a value does not fit.
    site: TokenStream,
}

impl Converter<'_> {
    /// The conversion of a type without parts, with any complaint of rustc's on the user's type.
    fn whole(&self, own: Option<&syn::Type>) -> TokenStream {
        let site = &self.site;
        let span =
            own.map_or_else(proc_macro2::Span::call_site, |own| own.to_token_stream().span());
        let convert = quote_spanned!(span=> ::pws_runtime::generated::convert);
        quote!(#convert(::core::clone::Clone::clone(value), #site))
    }

    fn to_state(&self, ty: &Type, own: Option<&syn::Type>) -> TokenStream {
        let (holder, inner) = own.map(parts).unwrap_or_default();
        let site = &self.site;
        match ty {
            Type::List { text: true, .. } if holder == "String" => {
                quote!(_rt::convert(value.as_str(), #site))
            }
            Type::List { element, text: false, .. } if inner.is_some() => {
                let filler = self.types.initial(element);
                let each = self.to_state(element, inner);
                quote!(_rt::collect_list(#filler, value.iter().map(|value| #each), #site))
            }
            _ => self.alike(ty, own, Self::to_state),
        }
    }

    fn to_own(&self, ty: &Type, own: Option<&syn::Type>) -> TokenStream {
        let (holder, inner) = own.map(parts).unwrap_or_default();
        match ty {
            Type::List { text: true, .. } if holder == "String" => {
                quote!(_rt::Run::Ok(value.chars().collect()))
            }
            Type::List { element, text: false, .. } if inner.is_some() => {
                let (each, site) = (self.to_own(element, inner), &self.site);
                let elements = quote!(value.iter().map(|value| #each));
                if holder == "List" {
                    quote!(_rt::collect_list(::core::default::Default::default(), #elements, #site))
                } else {
                    quote!(#elements.collect::<_rt::Run<_>>())
                }
            }
            _ => self.alike(ty, own, Self::to_own),
        }
    }

    /// The cases that are the same in both directions.
    fn alike(
        &self,
        ty: &Type,
        own: Option<&syn::Type>,
        direction: fn(&Self, &Type, Option<&syn::Type>) -> TokenStream,
    ) -> TokenStream {
        match (ty, own.and_then(|own| parts(own).1)) {
            (Type::Array(element, _), inner @ Some(_)) => {
                let each = direction(self, element, inner);
                quote!(_rt::convert_array(value, |value| #each))
            }
            (Type::Optional(content), inner @ Some(_)) => {
                let each = direction(self, content, inner);
                quote!(value.as_ref().map(|value| #each).transpose())
            }
            _ => self.whole(own),
        }
    }
}
