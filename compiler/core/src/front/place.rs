//! Typed views of memory: a variable, or a field, element or slice of one.

use std::rc::Rc;

use pws_runtime::schema::{Enum, Field, Leaf, Shared, Struct, Type, Value};

use super::footprint::{Footprint, size};
use super::range::Range;
use super::value::Num;
use crate::Watched;
use crate::ir::{Builder, Expr, Table, VarId, mask};

/// Where one leaf of a value is.
#[derive(Clone, Debug)]
pub enum Source {
    Var { var: VarId, bits: u32 },
    Table(Table),
}

/// A value in memory, laid out as [`pws_runtime::schema`] describes.
#[derive(Clone, Debug)]
pub struct Place {
    /// What messages call it.
    pub name: Rc<str>,
    pub ty: Type,
    pub leaves: Rc<[Source]>,
    /// Its index in each leaf.
    pub index: Expr,
    /// Set for some of a number's bits, or some of an array's elements.
    pub window: Option<Rc<Window>>,
    /// The part of a scheme's variable that it is, if it is one.
    pub footprint: Option<Footprint>,
    /// Whether it belongs to a `var` in a function, and so may change before a value is used.
    pub volatile: bool,
}

/// A run of bits or elements.
#[derive(Clone, Debug)]
pub struct Window {
    /// What the run is cut from, which is no window itself.
    pub whole: Place,
    /// The lowest bit or element.
    pub first: Num,
    /// Whether elements are numbered from the highest.
    pub reversed: bool,
}

/// Whether every pattern of a scalar's bits is a value of its type.
pub fn is_binary(ty: &Type) -> bool {
    ty.is_scalar() && ty.sparse_codes().is_none() && Range::of(ty) == Range::new(0, mask(ty.bits()))
}

/// The type of an enum's code, without its payloads.
pub fn tag_type(ty: &Type) -> Type {
    match ty {
        Type::Enum(choice) if !ty.is_scalar() => {
            let mut bare = (**choice).clone();
            for variant in &mut bare.variants {
                Shared::make_mut(&mut variant.payload).fields.clear();
            }
            Type::Enum(Shared::new(bare))
        }
        Type::List { min, max, .. } => Type::range((*min).into(), (*max).into()),
        Type::Optional(_) => Type::Bool,
        _ => ty.clone(),
    }
}

impl Place {
    pub fn new(name: &str, ty: &Type, leaves: impl Iterator<Item = Source>) -> Place {
        Place {
            name: name.into(),
            ty: ty.clone(),
            leaves: leaves.collect(),
            index: 0.into(),
            window: None,
            footprint: None,
            volatile: false,
        }
    }

    /// A constant, held in tables.
    pub fn constant(name: &str, ty: &Type, value: &Value) -> Place {
        // Code for other variants and longer lists is checked too, so dead cells must fit their types.
        let lowest = |leaf: &Leaf| vec![leaf.ty.bounds().0; leaf.len as usize];
        let mut cells: Vec<_> = ty.leaves().iter().map(lowest).collect();
        value.write(ty, &mut cells, 0, 0);
        let tables = cells.into_iter().map(|cells| Source::Table(Table::new(cells)));
        Place::new(name, ty, tables)
    }

    pub fn is_constant(&self) -> bool {
        self.index.constant().is_some()
            && self.window.as_ref().is_none_or(|window| window.first.constant().is_some())
            && self.leaves.iter().all(|leaf| matches!(leaf, Source::Table(_)))
    }

    /// The same memory, no longer as part of a scheme's variable.
    pub fn detached(&self) -> Place {
        let window = self
            .window
            .as_deref()
            .map(|window| Rc::new(Window { whole: window.whole.detached(), ..window.clone() }));
        Place { footprint: None, window, ..self.clone() }
    }

    /// A whole variable, for explanations.
    pub fn watched(&self) -> Watched {
        Watched { name: self.name.to_string(), ty: self.ty.clone(), vars: self.vars() }
    }

    /// The variables that hold it.
    pub fn vars(&self) -> Vec<VarId> {
        let var =
            |leaf: &Source| if let Source::Var { var, .. } = leaf { Some(*var) } else { None };
        self.leaves.iter().filter_map(var).collect()
    }

    /// The part of type `ty` that starts at a leaf, and at a bit of the footprint.
    fn part(&self, ty: Type, leaf: usize, start: u64) -> Place {
        Place {
            leaves: self.leaves[leaf..leaf + ty.leaf_count()].into(),
            footprint: self.footprint.as_ref().map(|outer| outer.part(start, size(&ty))),
            ty,
            ..self.clone()
        }
    }

    /// A list's length, an optional's presence or an enum's code.
    pub fn head(&self) -> Place {
        if self.ty.is_scalar() { self.clone() } else { self.part(tag_type(&self.ty), 0, 0) }
    }

    /// What an optional holds.
    pub fn content(&self, content: &Type) -> Place {
        self.part(content.clone(), 1, size(&Type::Bool))
    }

    /// The fields of an enum's variant, as a struct.
    pub fn payload(&self, choice: &Enum, position: usize) -> Place {
        let record = |at: usize| Type::Struct(choice.variants[at].payload.clone());
        let start =
            size(&tag_type(&self.ty)) + (0..position).map(|at| size(&record(at))).sum::<u64>();
        self.part(record(position), choice.first_leaf(position), start)
    }

    /// One field of a struct.
    pub fn field(&self, record: &Struct, position: usize) -> Place {
        let start = record.fields[..position].iter().map(|field| size(&field.ty)).sum();
        self.named_part(&record.fields[position], record.first_leaf(position), start)
    }

    /// Each field of a struct.
    pub fn fields(&self, record: &Struct) -> Vec<Place> {
        let (mut leaf, mut start) = (0, 0);
        let place = |field: &Field| {
            let place = self.named_part(field, leaf, start);
            leaf += place.leaves.len();
            start += size(&field.ty);
            place
        };
        record.fields.iter().map(place).collect()
    }

    fn named_part(&self, field: &Field, leaf: usize, start: u64) -> Place {
        let name = format!("{}.{}", self.name, field.name).into();
        Place { name, ..self.part(field.ty.clone(), leaf, start) }
    }

    /// The number of elements of an array or list.
    pub fn length(&self) -> Num {
        match self.ty {
            Type::Array(_, len) => Num::of(len),
            _ => self.head().load(),
        }
    }

    /// An element of an array or list, at an index that is within its room.
    pub fn element(&self, at: &Num) -> Place {
        let (element, room) = self.ty.elements().expect("only arrays and lists are indexed");
        if let Some(window) = &self.window {
            return window.whole.element(&window.position(at, 1, room));
        }
        let counted = matches!(self.ty, Type::List { .. });
        let start = if counted { size(&tag_type(&self.ty)) } else { 0 };
        let stride = size(element);
        Place {
            ty: element.clone(),
            leaves: if counted { self.leaves[1..].into() } else { self.leaves.clone() },
            index: self.index.mul(u128::from(room)).add(at.exact()),
            footprint: self.footprint.as_ref().map(|outer| outer.run(start, stride, at, 1)),
            ..self.clone()
        }
    }

    /// `count` elements of an array or list, or `count` bits of a number, from `first` up.
    pub fn slice(&self, first: &Num, count: u32) -> Place {
        let room = self.ty.elements().map_or(0, |elements| elements.1);
        let (whole, first, reversed) = match &self.window {
            Some(window) => (&window.whole, window.position(first, count, room), window.reversed),
            None => (self, first.clone(), false),
        };
        let (ty, start, stride) = match &whole.ty {
            Type::Array(element, _) => (Type::Array(element.clone(), count), 0, size(element)),
            Type::List { element, .. } => {
                (Type::Array(element.clone(), count), size(&tag_type(&whole.ty)), size(element))
            }
            _ => (Type::unsigned(count), 0, 1),
        };
        Place {
            ty,
            footprint: whole
                .footprint
                .as_ref()
                .map(|outer| outer.run(start, stride, &first, count)),
            window: Some(Rc::new(Window { whole: whole.clone(), first, reversed })),
            ..whole.clone()
        }
    }

    /// An array of `len` elements, last first.
    pub fn reversed(&self, len: u32) -> Place {
        let mut place = self.slice(&Num::of(0), len);
        if let Some(window) = &mut place.window {
            Rc::make_mut(window).reversed ^= true;
        }
        place
    }

    /// The cell that holds the place's own number.
    fn cell(&self) -> Expr {
        match &self.leaves[0] {
            Source::Var { var, bits } => Expr::load(*var, *bits, self.index.clone()),
            Source::Table(table) => Expr::lookup(table, self.index.clone()),
        }
    }

    /// A scalar as it is held.
    pub fn held(&self) -> Expr {
        match &self.window {
            Some(window) => self.cell().shr(window.first.exact()).and(mask(self.ty.bits())),
            None => self.cell(),
        }
    }

    /// A scalar's value.
    pub fn load(&self) -> Num {
        Num::held(self.held(), &self.ty)
    }

    /// Writes a scalar as it is held, keeping the bits that it has room for.
    pub fn put(&self, builder: &mut Builder, held: Expr) {
        let Source::Var { var, bits } = self.leaves[0] else { return };
        let value = match &self.window {
            Some(window) => {
                let (low, ones) = (window.first.exact(), Expr::from(mask(self.ty.bits())));
                self.cell().and(ones.shl(&low).xor(mask(bits))).or(held.and(ones).shl(low))
            }
            None => held,
        };
        builder.store(var, self.index.clone(), value);
    }

    /// Writes a scalar's value, which is of its type.
    pub fn set(&self, builder: &mut Builder, value: &Num) {
        let bias = if let Type::Int(int) = self.ty { int.bias } else { 0 };
        self.put(builder, value.expr.add(u128::from(bias)));
    }
}

impl Window {
    /// Where `count` items from `at` start in the whole, for a window of `room` items.
    fn position(&self, at: &Num, count: u32, room: u32) -> Num {
        match self.reversed {
            true => self.first.plus(room - count).sub(at),
            false => at.add(&self.first),
        }
    }
}
