//! Moves values between their Rust types and a program's ports.

use proc_macro2::{Ident, TokenStream};
use pws_runtime::schema::{Enum, Int, Struct, Type};
use quote::{format_ident, quote};

use super::body::{Body, Cells};
use super::sites::Sites;
use super::types::{Types, integer_bits, list, number, unsigned, width};
use crate::ir::{Port, Role, mask};

/// Sequences with more room are filled in place, and programs work on the caller's copy of them.
pub(super) const LARGE: u32 = 1024;

/// Lists with no more room are copied whole, which needs no branch on their length.
const SHORT: u32 = 32;

/// A value's place among the ports.
#[derive(Clone)]
struct At {
    /// Its first leaf.
    leaf: usize,
    /// Its index in each leaf, as a `usize`; `None` outside any sequence.
    index: Option<TokenStream>,
    /// How many sequences and patterns surround it, which keeps their variables apart.
    depth: usize,
    /// The names of the fields that lead to it.
    path: String,
}

impl At {
    fn index(&self) -> TokenStream {
        self.index.clone().unwrap_or_else(|| quote!(0))
    }

    /// What follows this value's own leaf: its length, presence or code.
    fn after(&self, leaves: usize) -> At {
        At { leaf: self.leaf + leaves, depth: self.depth + 1, ..self.clone() }
    }

    /// A new index variable, and the place of the element that it selects.
    fn element(&self, leaves: usize, room: u32) -> (Ident, At) {
        let (i, room) = (format_ident!("i{}", self.depth), number(room));
        let index = match &self.index {
            Some(outer) => quote!((#outer) * #room + #i),
            None => quote!(#i),
        };
        (i, At { index: Some(index), ..self.after(leaves) })
    }

    /// The name, type and place of each field.
    fn fields<'t>(&self, record: &'t Struct) -> Vec<(Ident, &'t Type, At)> {
        let mut leaf = self.leaf;
        let fields = record.fields.iter().zip(Types::fields(record)).map(|(field, name)| {
            let dot = if self.path.is_empty() { "" } else { "." };
            let at = At { leaf, path: format!("{}{dot}{}", self.path, field.name), ..self.clone() };
            leaf += field.ty.leaf_count();
            (name, &field.ty, at)
        });
        fields.collect()
    }
}

const ROOT: At = At { leaf: 0, index: None, depth: 0, path: String::new() };

/// The ports that hold one of the state, the salt and the key, in order of leaf.
pub(super) fn ports(all: &[Port], role: fn(usize) -> Role) -> Vec<&Port> {
    let from_first = all.iter().skip_while(|port| port.role != role(0));
    (0..).zip(from_first).take_while(|(leaf, port)| port.role == role(*leaf)).map(|p| p.1).collect()
}

/// Writes the code that moves one block.
pub(super) struct Marshal<'a, 'b> {
    pub types: &'a Types,
    pub sites: &'a mut Sites,
    pub body: &'a mut Body<'b>,
    pub ports: Vec<&'b Port>,
}

impl Marshal<'_, '_> {
    /// Keeps the integers of large sequences where they are, in the struct `place`. An input
    /// that the program overwrites still needs its copy.
    pub fn share(&mut self, record: &Struct, place: &TokenStream, output: bool) {
        for (name, ty, at) in ROOT.fields(record) {
            self.share_sequence(ty, &quote!(#place.#name), &at, output);
        }
    }

    fn share_sequence(&mut self, ty: &Type, place: &TokenStream, at: &At, output: bool) {
        let (element, slots, at) = match ty {
            Type::Struct(record) => {
                for (name, ty, at) in at.fields(record) {
                    self.share_sequence(ty, &quote!(#place.#name), &at, output);
                }
                return;
            }
            Type::Array(element, LARGE..) => (element, place.clone(), at.clone()),
            Type::List { element, max: LARGE.., .. } => {
                let slots = if output { quote!(slots_mut) } else { quote!(slots) };
                (element, quote!(#place.#slots()), at.after(1))
            }
            _ => return,
        };
        let mut pending = vec![(&**element, TokenStream::new(), at)];
        while let Some((ty, after, at)) = pending.pop() {
            match (ty, &self.ports.get(at.leaf).map(|port| &port.vars[..])) {
                (Type::Struct(record), _) => {
                    let fields = at.fields(record).into_iter();
                    pending.extend(fields.map(|(name, ty, at)| (ty, quote!(#after.#name), at)));
                }
                (Type::Int(int @ Int { bias: 0, .. }), Some([var]))
                    if output || !self.body.writes(*var) =>
                {
                    let limit = Some(if output { mask(ty.bits()) } else { int.max });
                    let cells =
                        Cells { before: slots.clone(), after, width: width(ty.bits()), limit };
                    self.body.borrow(*var, cells);
                }
                _ => {}
            }
        }
    }

    /// Checks the fields of the struct `place`, and stores them in the ports.
    pub fn store(&mut self, record: &Struct, place: &TokenStream) -> TokenStream {
        self.store_fields(record, place, &ROOT)
    }

    fn store_fields(&mut self, record: &Struct, place: &TokenStream, at: &At) -> TokenStream {
        let fields = at.fields(record).into_iter();
        fields.map(|(name, ty, at)| self.store_value(ty, &quote!(#place.#name), &at)).collect()
    }

    /// Stores an operand of an unsigned type or `bool`, a word at a time.
    fn store_number(&self, value: &TokenStream, at: &At) -> TokenStream {
        let vars = self.ports[at.leaf].vars.iter().filter(|&&var| !self.body.is_borrowed(var));
        let store = |(&var, word): (_, u32)| match number(word * self.body.target.word) {
            _ if word == 0 => self.body.store(var, &at.index(), value),
            shift => self.body.store(var, &at.index(), &quote!((#value >> #shift))),
        };
        vars.zip(0..).map(store).collect()
    }

    fn store_value(&mut self, ty: &Type, place: &TokenStream, at: &At) -> TokenStream {
        match ty {
            Type::Bool => self.store_number(place, at),
            Type::Int(int) => self.store_integer(*int, place, at),
            Type::Flags(_) => self.store_number(&quote!(#place.bits()), at),
            Type::Symbol(_) => self.store_number(&quote!(#place.code()), at),
            Type::Enum(_) if ty.is_scalar() => self.store_number(&quote!(#place.code()), at),
            Type::Enum(choice) => self.store_variant(ty, choice, place, at),
            Type::Struct(record) => self.store_fields(record, place, at),
            Type::Array(element, len) => {
                let (i, inner) = at.element(0, *len);
                let store = self.store_value(element, &quote!(#place[#i]), &inner);
                each(&i, &number(*len), &store)
            }
            Type::List { element, min, max, .. } => {
                let short = (*min > 0).then(|| {
                    let message = format!("`{}` has {{}} elements, but needs {min}", at.path);
                    let (site, min) = (self.sites.range(&at.path, message), number(*min));
                    quote!(if #place.len() < #min { return _rt::fail(#site, #place.len() as u32); })
                });
                let length = self.store_number(&quote!(#place.len()), at);
                let (i, inner) = at.element(1, *max);
                let store = self.store_value(element, &quote!(#place.slots()[#i]), &inner);
                let whole = *max <= SHORT && !can_be_invalid(element);
                let count = if whole { number(*max) } else { quote!(#place.len()) };
                let elements = each(&i, &count, &store);
                quote!(#short #length #elements)
            }
            Type::Optional(content) => {
                let present = self.store_number(&quote!(#place.is_some()), at);
                let name = format_ident!("x{}", at.depth);
                let store = self.store_value(content, &quote!((*#name)), &at.after(1));
                quote!(#present if let Some(#name) = &#place { #store })
            }
        }
    }

    fn store_integer(&mut self, int: Int, place: &TokenStream, at: &At) -> TokenStream {
        let (ty, bias) = (unsigned(integer_bits(int)), number(int.bias));
        let held = match int.bias {
            0 => place.clone(),
            _ => quote!((#place as #ty).wrapping_add(#bias)),
        };
        let store = self.store_number(&held, at);
        if !can_be_invalid(&Type::Int(int)) {
            return store;
        }
        let range = format!("{}..={}", int.show(int.min), int.show(int.max));
        let (message, detail) = if int.bias == 0 && integer_bits(int) <= 32 {
            (format!("`{}` is {{}}, outside {range}", at.path), quote!(#place as u32))
        } else {
            (format!("`{}` is outside {range}", at.path), quote!(0))
        };
        let (site, min, max) =
            (self.sites.range(&at.path, message), number(int.min), number(int.max));
        quote! {
            if !::core::matches!(#held, #min..=#max) {
                return _rt::fail(#site, #detail);
            }
            #store
        }
    }

    fn store_variant(
        &mut self,
        ty: &Type,
        choice: &Enum,
        place: &TokenStream,
        at: &At,
    ) -> TokenStream {
        let (rust, mut arms) = (self.types.rust(ty), TokenStream::new());
        let mut first = at.after(1);
        for (variant, name) in choice.variants.iter().zip(Types::variants(choice)) {
            let code = proc_macro2::Literal::u32_suffixed(variant.code);
            let mut stores = self.store_number(&quote!(#code), at);
            let mut pattern = TokenStream::new();
            for (number, (field, ty, at)) in first.fields(&variant.payload).into_iter().enumerate()
            {
                let bound = format_ident!("x{}_{number}", at.depth);
                pattern.extend(quote!(#field: #bound,));
                stores.extend(self.store_value(ty, &quote!((*#bound)), &at));
            }
            first.leaf += variant.payload.first_leaf(variant.payload.fields.len());
            arms.extend(quote!(#rust::#name { #pattern } => { #stores }));
        }
        quote!(match &#place { #arms })
    }

    /// `{ name: value, ... }`, read from the ports.
    pub fn load(&self, record: &Struct) -> TokenStream {
        self.load_fields(record, &ROOT)
    }

    fn load_fields(&self, record: &Struct, at: &At) -> TokenStream {
        let fields = at.fields(record).into_iter().map(|(name, ty, at)| {
            let value = self.load_value(ty, &at);
            quote!(#name: #value,)
        });
        quote!({ #(#fields)* })
    }

    /// A number, as the unsigned type for `bits`.
    fn load_number(&self, bits: u32, at: &At) -> TokenStream {
        let ty = unsigned(bits);
        let words = self.ports[at.leaf].vars.iter().zip(0u32..).map(|(&var, word)| {
            let (cell, shift) =
                (self.body.load(var, &at.index()), number(word * self.body.target.word));
            if word == 0 { quote!(#cell as #ty) } else { quote!((#cell as #ty) << #shift) }
        });
        quote!(#(#words)|*)
    }

    fn load_length(&self, at: &At) -> TokenStream {
        let cell = self.body.load(self.ports[at.leaf].vars[0], &at.index());
        quote!(#cell as usize)
    }

    /// Dead cells are read too, so this must give some value whatever they hold.
    fn load_value(&self, ty: &Type, at: &At) -> TokenStream {
        let rust = self.types.rust(ty);
        let own = |bits| self.load_number(bits, at);
        let slots = |element: &Type, leaves, room| {
            let (i, inner) = at.element(leaves, room);
            let element = self.load_value(element, &inner);
            quote!(::core::array::from_fn(|#i| #element))
        };
        match ty {
            Type::Bool => {
                let cell = self.body.load(self.ports[at.leaf].vars[0], &at.index());
                quote!(#cell != 0)
            }
            Type::Int(Int { bias: 0, .. }) => own(ty.bits()),
            Type::Int(int) => {
                let (held, bias) = (own(integer_bits(*int)), number(int.bias));
                quote!((#held).wrapping_sub(#bias) as #rust)
            }
            Type::Flags(_) => {
                let bits = own(ty.bits());
                quote!(#rust::from_bits_truncate(#bits))
            }
            Type::Symbol(_) => {
                let code = own(crate::ir::bit_length(ty.bounds().1));
                quote!(#rust::_new(#code))
            }
            Type::Enum(_) if ty.is_scalar() => {
                let (code, other) = (own(ty.bits()), self.types.initial(ty));
                quote!(#rust::from_code(#code).unwrap_or(#other))
            }
            Type::Enum(choice) => {
                let (code, names) = (own(ty.bits()), Types::variants(choice));
                let arms = choice.variants.iter().enumerate().map(|(position, variant)| {
                    let last = position + 1 == names.len();
                    let pattern = if last { quote!(_) } else { number(variant.code) };
                    let first = at.after(choice.first_leaf(position));
                    let (name, fields) =
                        (&names[position], self.load_fields(&variant.payload, &first));
                    quote!(#pattern => #rust::#name #fields,)
                });
                quote!(match #code { #(#arms)* })
            }
            Type::Struct(record) => {
                let fields = self.load_fields(record, at);
                quote!(#rust #fields)
            }
            Type::Array(element, len) => slots(element, 0, *len),
            Type::List { element, max, text, .. } => {
                list(*text, &slots(element, 1, *max), &self.load_length(at))
            }
            Type::Optional(content) => {
                let present = self.load_value(&Type::Bool, at);
                let content = self.load_value(content, &at.after(1));
                quote!((#present).then_some(#content))
            }
        }
    }

    /// Reads the ports into the struct `place`, without a copy of anything large on the stack.
    pub fn fill(&self, record: &Struct, place: &TokenStream) -> TokenStream {
        self.fill_fields(record, place, &ROOT)
    }

    fn fill_fields(&self, record: &Struct, place: &TokenStream, at: &At) -> TokenStream {
        let fields = at.fields(record).into_iter();
        fields.map(|(name, ty, at)| self.fill_value(ty, &quote!(#place.#name), &at)).collect()
    }

    fn fill_value(&self, ty: &Type, place: &TokenStream, at: &At) -> TokenStream {
        match ty {
            Type::Int(_) if self.body.is_borrowed(self.ports[at.leaf].vars[0]) => {
                TokenStream::new()
            }
            Type::Struct(record) => self.fill_fields(record, place, at),
            Type::Array(element, len) => {
                let (i, inner) = at.element(0, *len);
                each(&i, &number(*len), &self.fill_value(element, &quote!(#place[#i]), &inner))
            }
            Type::List { element, max, .. } => {
                let (length, (i, inner)) = (self.load_length(at), at.element(1, *max));
                let fill = self.fill_value(element, &quote!(#place.slots_mut()[#i]), &inner);
                let elements = each(&i, &quote!(#place.len()), &fill);
                quote!(#place.set_len(#length); #elements)
            }
            _ => {
                let value = self.load_value(ty, at);
                quote!(#place = #value;)
            }
        }
    }
}

/// A loop, unless it would be empty.
fn each(index: &Ident, count: &TokenStream, body: &TokenStream) -> TokenStream {
    if body.is_empty() { TokenStream::new() } else { quote!(for #index in 0..#count { #body }) }
}

/// Whether the Rust type has values that the scheme's type does not.
fn can_be_invalid(ty: &Type) -> bool {
    let any_field = |record: &Struct| record.fields.iter().any(|field| can_be_invalid(&field.ty));
    match ty {
        Type::Bool | Type::Flags(_) | Type::Symbol(_) => false,
        Type::Int(int) => int.min > 0 || int.max < mask(width(integer_bits(*int))),
        Type::Enum(choice) => choice.variants.iter().any(|variant| any_field(&variant.payload)),
        Type::Struct(record) => any_field(record),
        Type::List { min: 1.., .. } => true,
        Type::Array(inner, _) | Type::List { element: inner, .. } | Type::Optional(inner) => {
            can_be_invalid(inner)
        }
    }
}
