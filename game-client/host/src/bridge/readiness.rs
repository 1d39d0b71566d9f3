//! Decides when a loading screen can end.

use std::collections::HashSet;

use outrigger_proto::v1::{self, ModState, SidecarState};

#[derive(Default)]
pub struct Readiness {
    /// The enabled mods that have declared or failed. A later restart does not remove one.
    settled_mods: HashSet<String>,
    is_ready: bool,
}

impl Readiness {
    /// Sets `ready` and its counts. `is_loading` says whether a mod's commit is still being applied.
    pub fn update(
        &mut self,
        state: &mut v1::GameState,
        is_merging: bool,
        is_loading: impl Fn(&str) -> bool,
    ) {
        let enabled = state
            .mods
            .iter()
            .filter(|it| it.enabled)
            .filter_map(|it| it.info.as_ref());
        state.enabled_count = enabled.clone().count() as u32;
        match state.sidecar.as_ref().map(v1::SidecarStatus::state) {
            Some(SidecarState::Running) => {
                let previous = std::mem::take(&mut self.settled_mods);
                let settled = enabled.filter(|info| {
                    let is_starting =
                        matches!(info.state(), ModState::Starting | ModState::Disabled);
                    previous.contains(&info.id) || !(is_starting || is_loading(&info.id))
                });
                self.settled_mods = settled.map(|info| info.id.clone()).collect();
                state.ready_count = self.settled_mods.len() as u32;
                self.is_ready =
                    state.ready_count == state.enabled_count && (self.is_ready || !is_merging);
            }
            Some(SidecarState::Quarantined) => self.is_ready = true,
            _ => {}
        }
        state.ready = self.is_ready;
    }
}
