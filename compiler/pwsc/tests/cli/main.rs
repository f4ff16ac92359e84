//! Tests of the `pwsc` command, as users call it.

mod automatic;
mod calls;
mod derive;
#[cfg(unix)]
mod docs;
mod edit;
mod explain;
mod fields;
mod fmt;
mod pictures;
mod solver;
mod support;
mod vectors;
mod web;

use support::{Folder, pwsc, root};
