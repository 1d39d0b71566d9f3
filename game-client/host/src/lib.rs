//! What a game links to run mods in the Outrigger sidecar.
//!
//! ```no_run
//! use outrigger_host::{Body, Host, Polled};
//!
//! let (_host, mut game) = Host::builder().contract("arena.proto").start()?;
//! loop {
//!     game.emit_named("enemy.spawned", Body::Json(r#"{"name": "Gull"}"#))?;
//!     while let Some(Polled::Call(call)) = game.poll() {
//!         println!("{} called {}", call.mod_id, call.name());
//!     }
//!     game.end_frame();
//! #   break;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`GameThread`] is for the one thread that must never wait, and [`Control`]
//! for all others. Whatever must outlive the game goes to a [`Store`]. The core
//! knows no genre: a game brings its own [`Contract`], and chooses [kits](kit).

#![warn(missing_debug_implementations)]

mod background;
mod bridge;
mod builder;
mod content;
mod control;
mod core;
mod data;
mod debug;
mod deferred_drop;
mod environment;
mod error;
mod extension;
mod file_offers;
mod game;
mod gameplay;
mod host;
mod intake;
// Public only for `outrigger-library`, which shares the file format.
#[doc(hidden)]
pub mod journal;
pub mod kit;
mod mailbox;
mod message;
mod number;
mod offline;
mod options;
mod os;
mod redelivery;
mod registry;
mod render;
#[cfg(feature = "rhythm")]
mod rhythm;
mod saves;
mod services;
mod session;
mod settings;
mod sidecar;
mod snapshot;
mod store;
mod tabs;

pub use builder::{Builder, ContractSource};
pub use control::Control;
pub use error::Error;
pub use extension::{Extension, ModSender};
pub use game::{Body, GameThread, Unsent};
pub use host::{Host, store_dir_of};
pub use message::{HookAnswer, HookAnswers, ModCall, Payload, Polled};
pub use number::format_accuracy;
pub use offline::{change_settings, read_settings, restore_mod_data};
pub use outrigger_proto::log::Logger;
pub use outrigger_proto::transport::{Services, Transport};
pub use outrigger_proto::{Contract, Shared, check, log, v1};
pub use registry::DataOwner;
#[cfg(feature = "rhythm")]
pub use rhythm::*;
#[doc(hidden)]
pub use services::{LocalClient, MethodClient};
pub use settings::UNNAMED_PLAYER;
pub use sidecar::find_sidecar;
pub use snapshot::{Element, Snapshot, SnapshotPart, StageLayer};
pub use store::{Change, DiskStore, MemoryStore, Store, StoreError, copies, resolve_store_dir};

impl Host {
    /// The way to set one up.
    pub fn builder() -> Builder {
        #[cfg(feature = "rhythm")]
        return rhythm::attach(Builder::new());
        #[cfg(not(feature = "rhythm"))]
        Builder::new()
    }
}

/// Does what [`Control::remove_mod_data`] does, with no host running. The mod's
/// cache and recordings go when the game next runs a sidecar.
pub fn remove_mod_data(
    store: &dyn Store,
    extensions: &[&dyn Extension],
    request: &v1::RemoveModDataRequest,
) -> Result<(), Error> {
    offline::remove_mod_data(store, extensions, request)?;
    #[cfg(feature = "rhythm")]
    rhythm::remove_data(store, &request.mod_id)?;
    Ok(store.purge()?)
}
