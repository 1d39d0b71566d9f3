//! The progression kit's checks, which both the game and the sidecar run.

#![warn(missing_debug_implementations)]

mod catalogue;
mod declarations;

pub use self::catalogue::*;
pub use self::declarations::ProgressionDeclarations;

/// The kit's name in a contract.
pub const KIT_NAME: &str = "progression";
