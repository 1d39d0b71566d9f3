//! The part of a running mod that snapshots show.

use std::sync::Arc;
use std::time::Instant;

use outrigger_proto::check::{Declarations, LiveValues};
use outrigger_proto::v1;

use crate::background::CpuAccount;
use crate::message::ModCall;

/// Every field is shared, so the bridge passes a clone to the render thread in constant time.
#[derive(Clone, Debug)]
pub struct ModContent {
    pub mod_id: Arc<str>,
    /// The host's generation of the worker.
    pub generation: u64,
    pub declarations: Arc<Declarations>,
    /// Its declarations through the game's own contract.
    pub game_declarations: Arc<[Arc<ModCall>]>,
    pub values: Arc<LiveValues>,
    /// Stored without the permission too, so that a grant shows it at once.
    pub drawing: Option<Drawing>,
    pub granted_permissions: Arc<[String]>,
    pub cpu: Arc<CpuAccount>,
}

/// The argument of the latest `stage.draw`, with its strings in every language.
#[derive(Clone, Debug)]
pub struct Drawing {
    pub shapes: Arc<[v1::Shape]>,
    pub drawn_at: Instant,
}

impl ModContent {
    /// The latest argument of `values.set` for `key`.
    pub fn get_value(&self, key: &str) -> Option<&v1::live_value::Value> {
        self.values.get(key)?.value.as_ref()
    }

    pub fn is_granted(&self, permission: &str) -> bool {
        is_granted(&self.granted_permissions, permission)
    }
}

/// An empty `permission` is always granted.
pub fn is_granted(granted_permissions: &[String], permission: &str) -> bool {
    permission.is_empty() || granted_permissions.iter().any(|it| it == permission)
}
