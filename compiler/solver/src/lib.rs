//! Proves, counts, searches and repairs the passwords of any pws scheme.
//!
//! Every question is answered from the scheme's two programs, within a [`Budget`], and every
//! answer says whether it is proved, refuted, estimated or unknown.
//!
//! `symbolic` unrolls a program into terms, `engine` solves conditions on terms, and `model`
//! turns a scheme's types and symbols into their inputs. Each other module poses one question.

mod analyze;
mod answer;
mod budget;
mod cheapest;
mod claims;
mod compat;
mod engine;
mod judge;
mod meaning;
mod model;
mod prove;
mod repair;
mod screen;
mod search;
mod symbolic;
mod typos;

pub use analyze::{Analysis, Census, analyze, census};
pub use answer::{Count, Estimate, Verdict, abridge, log2};
pub use budget::Budget;
pub(crate) use budget::Exhausted;
pub use cheapest::Cheapest;
pub use compat::{Breakage, Reading, compat};
pub use model::{Valid, alphabet};
pub use num_bigint::BigUint;
pub use prove::{Counterexample, Proof, prove};
pub use repair::{Edit, Repair, Repairs, repair, spell, tokens};
pub use screen::{Layout, Screen, Wrap};
pub use search::{Matches, Search};
pub use typos::{Rate, Typos};
