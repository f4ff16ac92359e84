//! The `pwsc` command.

fn main() {}
