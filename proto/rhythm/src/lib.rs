//! The rhythm kit's checks, which both the game and the sidecar run.

#![warn(missing_debug_implementations)]

mod declarations;
mod sources;

pub use outrigger_rules as rules;

pub use self::declarations::{RhythmDeclarations, convert_calculator};

/// The kit's name in a contract.
pub const KIT_NAME: &str = "rhythm";
/// The most notes of a chart, or hits of a play, in the answer to a query.
pub const MAX_READ_ITEMS: usize = 100_000;
/// The most notes in a chart that a mod's `compute` receives. More could exceed a healthy mod's
/// budgets.
pub const MAX_RATED_NOTES: usize = 200_000;
