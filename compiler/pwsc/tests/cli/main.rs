//! Tests of the `pwsc` command, as users call it.

mod automatic;
mod calls;
#[cfg(unix)]
mod docs;
mod edit;
mod explain;
mod fields;
mod fmt;
mod support;
mod vectors;

use support::{Folder, pwsc, root};
