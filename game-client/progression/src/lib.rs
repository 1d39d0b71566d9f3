//! A codex, a passport and collection quests, which the game owns and mods fill.
//!
//! A mod or the game declares a catalogue and reports what the player did.
//! [`Progression`] keeps the record, and a [`Viewer`] answers one player with
//! only what that player may know.
//!
//! ```
//! use std::sync::Arc;
//!
//! use outrigger_host::{MemoryStore, v1};
//! use outrigger_progression::{GAME, LOCAL_PLAYER, Progression, Report, parse_catalogue};
//!
//! let progression = Progression::open(Arc::new(MemoryStore::default()))?;
//! let catalogue = parse_catalogue(
//!     r#"{ "categories": [{ "id": "birds", "name": "Birds" }],
//!          "entries": [{ "id": "tern", "category": "birds", "name": "Tern" },
//!                      { "id": "skua", "category": "birds", "name": "Skua" }] }"#,
//! )?;
//! progression.declare("Shoreline", &catalogue)?;
//! progression.report(LOCAL_PLAYER, GAME, &[Report::Discover("tern".into())])?;
//!
//! let codex = progression.viewer(LOCAL_PLAYER).get_codex(&v1::CodexRequest::default())?;
//! assert_eq!(codex.entries.len(), 1);
//! assert_eq!(codex.entries[0].key, "_game/tern");
//! # Ok::<(), outrigger_progression::Error>(())
//! ```

mod error;
mod extension;
mod grpc;
mod journal;
mod notices;
mod progression;
mod rules;
mod state;
pub mod synthetic;
mod viewer;
mod writer;

use outrigger_proto::{Refusal, sdk, v1};

pub use outrigger_proto_progression::{Catalogue, Report};

pub use self::error::Error;
pub use self::grpc::{ADMIN_HEADER, PLAYER_HEADER};
pub use self::notices::Notices;
pub use self::progression::{Clock, LOCAL_PLAYER, PerksReader, Progression, random_secret};
pub use self::rules::{GAME, Perks};
pub use self::viewer::Viewer;

/// Reads a catalogue from JSON in the shape that `progression.register` takes.
pub fn parse_catalogue(json: &str) -> Result<v1::CatalogueDeclaration, Error> {
    let json = serde_json::from_str(json.trim_start_matches('\u{feff}'))
        .map_err(|error| Refusal::new("", format!("a catalogue must be JSON: {error}")))?;
    Ok(sdk::from_json(&json)?)
}
