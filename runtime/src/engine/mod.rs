//! Turns stored routines into few, fat operations, and runs those.
//!
//! Nothing here is stored in a file, so all of it may change. The steps are [`verify`], then
//! [`translate`], which has [`select`] fuse each expression into rows and [`schedule`] group rows
//! of one kind, and last [`run`]. Most loops also get a plan for running them by [`columns`].

mod columns;
mod conditions;
mod memory;
mod operand;
mod ops;
mod run;
mod schedule;
mod select;
mod space;
mod translate;
mod verify;

pub use ops::{Compiled, Stop};
pub use run::Engine;
pub use space::Space;
pub use translate::{Binding, translate};
pub use verify::verify;
