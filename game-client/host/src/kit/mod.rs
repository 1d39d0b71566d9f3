//! How a part of the contract gets its handlers.
//!
//! The rhythm kit and every [`Extension`](crate::Extension) use only this interface.
//! `docs/kits.md` explains how to write a kit.

mod handle;
mod handlers;

use std::any::Any;
use std::sync::{Arc, mpsc};

pub use outrigger_proto::Envelope;
pub use outrigger_proto::check::CheckedCall;
use outrigger_proto::check::KitChecks;
pub use outrigger_proto::contract::Entry;
pub use outrigger_proto::flow::TokenBucket;
use outrigger_proto::v1;

pub(crate) use self::handle::KitAccess;
pub use self::handle::{KitAddress, KitHandle};
pub use self::handlers::Handlers;
pub use crate::background::{FairLane, Lane, Priority, Stopwatch, Threads, runtime};
pub use crate::core::Core;
pub use crate::environment::Environment;
use crate::error::Error;
pub use crate::game::Attachment;
pub use crate::registry::{ModRegistry, Request, Running};
pub use crate::session::Credit;
pub use crate::settings::{check_plain, player_name};
pub use crate::snapshot::SnapshotPart;
use crate::store::StoreError;
pub use crate::tabs::{PanelSources, Rejection, Series};

/// A kit before the host starts: see [`Builder::kit`](crate::Builder::kit).
pub trait KitSetup: Any + Send {
    /// The kit's name in a contract. It starts only in a game that has that kit,
    /// or in any game if the name is empty.
    fn name(&self) -> &str;

    /// Registers the checks of the kit's calls beyond their bounds, if it has any.
    fn register_checks(&self, _checks: &mut KitChecks) {}

    /// Makes the kit. `address` leads to it from other threads.
    fn start(self: Box<Self>, core: &mut Core, address: KitAddress) -> Box<dyn Kit>;
}

/// Handles some of a contract's calls and events. Every method runs on the bridge
/// thread and must not block: slow work goes to a [`Lane`] or a [`FairLane`].
pub trait Kit: Any + Send {
    /// Whether it handles this call. Each kit that does gets it, and the game does not poll it.
    fn handles_call(&self, entry: &Entry) -> bool;

    /// A call that it handles, which has passed every check.
    fn call(&mut self, core: &mut Core, request: Request, call: &CheckedCall);

    /// A worker has committed, and made these calls of the kit's in `setup`.
    fn started(&mut self, core: &mut Core, _: &v1::WorkerId, calls: Vec<(Request, CheckedCall)>) {
        for (request, call) in calls {
            self.call(core, request, &call);
        }
    }

    /// Whether the game should not yet show this worker as running.
    fn is_starting(&self, _worker: &v1::WorkerId) -> bool {
        false
    }

    /// Drops `credit` once the mod's calls so far are handled. A mod without credit pauses.
    fn hold(&mut self, _mod_id: &str, _credit: Credit) {}

    /// Whether the host should stop reading from the sidecar for a moment.
    fn is_behind(&self, _core: &Core) -> bool {
        false
    }

    /// Whether this event of the game's comes to the kit, in place of going to mods.
    fn handles_event(&self, _entry: &Entry) -> bool {
        false
    }

    /// An event that it handles, within its bounds.
    fn event(&mut self, core: &mut Core, event: Envelope, _attachment: Option<Attachment>) {
        core.broadcast(event);
    }

    /// Whether the game's later events must wait.
    fn holds_events(&self) -> bool {
        false
    }

    /// There is a new sidecar, which knows nothing that the last one was told.
    fn session_opened(&mut self, _core: &mut Core) {}

    /// The sidecar has listed the mods. If `is_complete`, any other is uninstalled.
    fn listed(&mut self, _core: &mut Core, _is_complete: bool) {}

    /// A mod has lost its worker and has no other.
    fn withdrawn(&mut self, _core: &mut Core, _mod_id: &str) {}

    /// The running workers, or their order, have changed.
    fn declarations_changed(&mut self, _core: &mut Core) {}

    /// Moves the kit's fields from an update to the settings, or refuses them.
    fn take_settings(
        &self,
        _update: &mut v1::SettingsUpdate,
        _settings: &mut v1::Settings,
    ) -> Result<(), Error> {
        Ok(())
    }

    /// The player has changed the settings.
    fn settings_changed(&mut self, _core: &mut Core) {}

    /// Removes what the kit keeps for a mod, which has been withdrawn if it is concerned.
    fn remove_data(&mut self, _core: &mut Core, _removal: &Removal) {}

    /// Called after each round of changes, before they are sent and published.
    fn settle(&mut self, _core: &mut Core) {}

    /// Fills in the kit's fields of the state, and gives its own part of the snapshot:
    /// the same `Arc` for as long as its content stays.
    fn publish(&mut self, _state: &mut v1::GameState) -> Option<SnapshotPart> {
        None
    }

    /// A copy of the kit's data that panels can show. It is requested after each
    /// [`Core::state_and_tabs_changed`].
    fn panel_sources(&self) -> Option<Arc<dyn PanelSources>> {
        None
    }

    /// Adds what the kit has spent for a mod's worker.
    fn add_cost(&self, _mod_id: &str, _cost: &mut v1::ModCost) {}
}

/// What the player has asked to remove.
#[derive(Debug)]
#[non_exhaustive]
pub struct Removal {
    /// The mod's id.
    pub mod_id: String,
    /// Each [`DataOwner::key`](crate::DataOwner::key) to remove.
    pub keys: Vec<String>,
    /// Whether what is kept by the id alone goes too.
    pub includes_id: bool,
    /// The removal ends when every clone of this is dropped. Send it any failure.
    pub outcome: mpsc::Sender<Result<(), StoreError>>,
}
