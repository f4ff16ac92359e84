//! Tests of the `pwsc` command, as users call it.

#[cfg(unix)]
mod docs;
mod fmt;
mod support;

use support::{Folder, pwsc, root};
