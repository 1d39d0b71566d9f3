//! The contract between a game, the sidecar and mods.
//!
//! The `.proto` files are its one source. From their options come the checks
//! that both processes run ([`check`]), the JSON that mods see and the SDK's
//! types ([`sdk`]).
//!
//! This crate has no kit's logic. Each kit's checks are a crate that implements
//! [`check::KitDeclarations`]. Hidden modules are public only for Outrigger's other crates.

#![warn(missing_debug_implementations)]

#[doc(hidden)]
pub mod budgets;
pub mod check;
pub mod content;
pub mod contract;
mod envelope;
#[doc(hidden)]
pub mod event_batch;
#[doc(hidden)]
pub mod flow;
mod fold;
mod folders;
#[doc(hidden)]
pub mod limits;
pub mod log;
#[doc(hidden)]
pub mod mod_set;
#[doc(hidden)]
pub mod os;
#[doc(hidden)]
pub mod restart;
#[doc(hidden)]
pub mod rule;
pub mod schema;
pub mod sdk;
mod shared;
#[doc(hidden)]
pub mod terminal;
#[doc(hidden)]
pub mod translation;
pub mod transport;
#[doc(hidden)]
pub mod version;

pub use check::Refusal;
pub use contract::Contract;
pub use envelope::Envelope;
pub use fold::{MAX_FOLD_GROWTH, fold_for_search};
pub use folders::Folders;
pub use os::Priority;
pub use schema::BuiltIn;
pub use shared::Shared;

/// The messages and services of gRPC package `outrigger.v1`.
#[allow(missing_docs, clippy::large_enum_variant)]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/outrigger.v1.rs"));
}

/// The version of the session protocol, which [`v1::Hello`] must carry.
pub const PROTOCOL_VERSION: u32 = 1;

/// The time now in Unix milliseconds, the contract's unit for dates.
pub fn unix_ms() -> i64 {
    let elapsed = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    elapsed.as_millis() as i64
}

impl From<v1::event::Event> for v1::Event {
    fn from(event: v1::event::Event) -> Self {
        Self { event: Some(event) }
    }
}
