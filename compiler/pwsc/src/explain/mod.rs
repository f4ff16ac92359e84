//! The working of one password, as text and as a picture.

mod feeds;
mod outline;
mod svg;
mod trace;
mod working;

pub use svg::picture;
pub use working::working;

/// How much of the working to show.
#[derive(Clone, Copy, clap::Args)]
pub struct Detail {
    /// Show every round of each loop
    #[arg(long)]
    rounds: bool,
    /// Do not cut long values
    #[arg(long)]
    full: bool,
}
