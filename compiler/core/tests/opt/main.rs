//! Optimised and lowered programs agree with the plain ones, and keep the back ends' contract.

mod random;
mod schemes;
mod strict;

use pws_compiler::codec::{Goal, Target};

/// Every word size with every goal.
fn targets() -> impl Iterator<Item = Target> {
    let goals = [Goal::Speed, Goal::Size, Goal::None];
    [32, 64].into_iter().flat_map(move |word| goals.map(|goal| Target { word, goal }))
}
