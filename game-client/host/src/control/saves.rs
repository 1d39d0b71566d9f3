//! `Control`'s methods for saved games. Blobs are encoded and decoded on the caller's thread.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use outrigger_proto::Refusal;
use outrigger_proto::v1::{self, SidecarState, game_message::Message};

use super::Control;
use crate::bridge::HostState;
use crate::error::Error;
use crate::saves::{BlobError, EnabledMods, SavedGame};

/// How long to wait for a sidecar that is starting, or that is not reading events.
const SIDECAR_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_EXPORT_TIMEOUT: Duration = Duration::from_secs(50);
const POLL_INTERVAL: Duration = Duration::from_millis(2);

impl Control {
    /// Empties every mod's `save`, and restarts the mods that use it. Events that are sent
    /// after it returns reach their new workers. `seed` determines each mod's `save.seed`.
    pub fn new_save(&self, seed: u64) -> Result<(), Error> {
        self.replace_game(SavedGame::new(seed))
    }

    /// Returns every mod's `save` as one blob, with the effect of every event sent before the
    /// call. A mod that is still behind after `timeout`, 50 seconds at most, contributes its
    /// last complete state and is listed in `late_mods`.
    pub fn export_save(&self, timeout: Duration) -> Result<v1::ExportedSave, Error> {
        let deadline = Instant::now() + timeout.min(MAX_EXPORT_TIMEOUT);
        let get_time_left = || deadline.saturating_duration_since(Instant::now());
        self.wait_for_mod_list(get_time_left());
        let is_ordered = self.wait_for_sent_events(deadline)?;
        let (waiter, finished) = mpsc::channel();
        let barrier_number = self.ask(move |state| {
            let enabled_mods = list_enabled_mods(state);
            let barrier_number = state.saves.start_export(enabled_mods, waiter);
            // Without a barrier no mod acks, so all are late.
            if is_ordered {
                state.core.send(Message::SaveBarrier(barrier_number));
            }
            barrier_number
        })?;
        let _ = finished.recv_timeout(get_time_left());
        let export = self.ask(move |state| state.saves.finish_export(barrier_number))?;
        let export = export.ok_or(Error::Stopped)?;
        Ok(v1::ExportedSave {
            data: export.game.encode(&self.contract().info().id)?,
            late_mods: export.late_mods.into_iter().collect(),
        })
    }

    /// Replaces every mod's `save` with that in `data`, and restarts the mods that use it, as
    /// [`new_save`](Self::new_save) does. If `data` is invalid, nothing changes.
    pub fn load_save(&self, data: &[u8]) -> Result<v1::SaveReport, Error> {
        let game = SavedGame::decode(data, &self.contract().info().id)?;
        // First, so that mods that have not started yet start only once.
        self.replace_game(game.clone())?;
        self.create_report(&game)
    }

    /// Returns what [`load_save`](Self::load_save) would, and changes nothing.
    pub fn inspect_save(&self, data: &[u8]) -> Result<v1::SaveReport, Error> {
        self.create_report(&SavedGame::decode(data, &self.contract().info().id)?)
    }

    fn replace_game(&self, game: SavedGame) -> Result<(), Error> {
        self.wait_for_sent_events(Instant::now() + SIDECAR_TIMEOUT)?;
        let _previous_game = self.ask(|state| {
            let (epoch, previous_game) = state.saves.replace_game(game);
            state.core.send(Message::SaveReset(epoch));
            previous_game
        })?;
        Ok(())
    }

    fn create_report(&self, game: &SavedGame) -> Result<v1::SaveReport, Error> {
        self.wait_for_mod_list(SIDECAR_TIMEOUT);
        let enabled_mods = self.ask(|state| list_enabled_mods(state))?;
        Ok(game.compare_mods(&enabled_mods.unwrap_or_default()))
    }

    fn wait_for_mod_list(&self, timeout: Duration) {
        self.wait_for(timeout, |snapshot| {
            let state = snapshot
                .state
                .sidecar
                .as_ref()
                .map(v1::SidecarStatus::state);
            matches!(
                state,
                Some(SidecarState::Running | SidecarState::Quarantined)
            )
        });
    }

    /// Waits until the events sent so far have left the game thread's ring, so that a later
    /// message cannot overtake them. Returns false at `deadline`.
    fn wait_for_sent_events(&self, deadline: Instant) -> Result<bool, Error> {
        while self.ask(|state| state.are_events_paused)? {
            if Instant::now() >= deadline {
                return Ok(false);
            }
            thread::sleep(POLL_INTERVAL);
        }
        Ok(true)
    }
}

/// `None` while no sidecar has listed the mods.
fn list_enabled_mods(state: &HostState) -> Option<EnabledMods> {
    let session = &state.core.session;
    let has_list = session.is_open() && session.status.state() == SidecarState::Running;
    let enabled =
        (state.core.mods.listed().iter()).filter(|it| state.data.records.is_in_mod_set(it));
    has_list.then(|| {
        enabled
            .map(|info| (info.id.clone(), info.version.clone()))
            .collect()
    })
}

impl From<BlobError> for Error {
    fn from(error: BlobError) -> Self {
        Refusal::new("data", error.to_string()).into()
    }
}
