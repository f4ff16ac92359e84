//! The attribute's arguments.

use pws_compiler::codec::Goal;
use pws_compiler::rust::Options;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, LitStr, Token};

/// `"path"`, then any of `optimize = "size"` and `module = name`.
pub struct Arguments {
    pub path: LitStr,
    pub options: Options,
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let path = input.parse().map_err(|error: Error| {
            Error::new(error.span(), "expected the scheme's path, such as \"schemes/save.pws\"")
        })?;
        let mut options = Options { goal: Goal::Speed, module: None };
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            let Some(name) = input.parse::<Option<Ident>>()? else { break };
            if name != "optimize" && name != "module" {
                return Err(Error::new(name.span(), "the options are `optimize` and `module`"));
            }
            input.parse::<Token![=]>()?;
            if name == "module" {
                options.module = Some(input.parse()?);
                continue;
            }
            let goal: LitStr = input.parse()?;
            options.goal = match goal.value().as_str() {
                "speed" => Goal::Speed,
                "size" => Goal::Size,
                _ => return Err(Error::new(goal.span(), "expected \"speed\" or \"size\"")),
            };
        }
        Ok(Arguments { path, options })
    }
}
