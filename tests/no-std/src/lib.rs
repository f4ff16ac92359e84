//! Generated code needs neither `std` nor `alloc`, and gives no warning. Since `cargo test` runs
//! this crate's doctests, it also shows that the code in a scheme's comments becomes none.
#![no_std]
#![deny(warnings, clippy::pedantic)]

use pws_macros::password_scheme;

/// A real game's scheme.
#[password_scheme("../../schemes/mmx.pws")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mmx;

/// Generated code uses nothing from the prelude.
#[no_implicit_prelude]
pub mod bare {
    #[::pws_macros::password_scheme("../rust/schemes/awkward.pws", optimize = "size")]
    pub struct Awkward;
}

/// Gives the player every weapon.
///
/// ```
/// let armed = pws_tests_no_std::arm("6385-5336-5364").unwrap();
/// assert!(pws_tests_no_std::Mmx::decode(&armed).unwrap().weapons.is_all());
/// ```
#[must_use]
pub fn arm(password: &str) -> Option<pws_runtime::Password<14>> {
    Mmx { weapons: mmx::Weapons::all(), ..password.parse().ok()? }.encode().ok()
}

/// Whether a `.pwb` file takes a password.
#[cfg(feature = "interpreter")]
#[must_use]
pub fn takes(file: &[u8], password: &str) -> bool {
    pws_runtime::Program::load(file).is_ok_and(|program| program.decode(password).is_ok())
}
