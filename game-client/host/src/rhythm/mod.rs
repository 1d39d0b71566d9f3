//! The rhythm kit: charts, plays, rankings and ratings. It stands on [`crate::kit`],
//! and nothing in the core knows of it.

mod chart;
mod choices;
mod control;
mod library;
mod offline;
mod panels;
mod play;
mod queries;
mod rankings;
mod ratings;
mod scene;
mod scroll;
mod services;
mod setup;
mod state;
mod view;

pub use outrigger_proto_rhythm::rules;

pub use self::control::Playback;
pub use self::library::{
    Judging, Library, LibraryChange, LibraryError, Ranking, RankingRequest, ScoreRequest,
};
pub(crate) use self::offline::remove_data;
pub use self::offline::{read_leaderboard, write_settings};
pub use self::play::Play;
// Public only for `outrigger-library`.
#[doc(hidden)]
pub use self::ratings::forget_ratings;
pub use self::view::{RhythmSnapshot, Rules};
use crate::builder::Builder;

/// A builder that has the kit.
pub(crate) fn attach(builder: Builder) -> Builder {
    (builder.kit(setup::Setup::default())).services(services::add_methods)
}
