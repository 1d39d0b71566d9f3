//! The load order, profiles and the mod set.

use outrigger_proto::v1;

use super::Control;
use crate::bridge::player::SaveResult;
use crate::bridge::{HostState, mod_set};
use crate::error::Error;

impl Control {
    /// Sets the player's load order, within what the mods' relations allow. Mods that it does not
    /// list follow, by id. Durable as for [`update_settings`](Self::update_settings).
    pub fn set_load_order(&self, mod_ids: Vec<String>) -> Result<(), Error> {
        self.change_durably(move |state| mod_set::set_load_order(state, mod_ids))
    }

    /// Saves which mods are enabled, their order and their options. It replaces a profile of the
    /// same name. Durable as for [`update_settings`](Self::update_settings).
    pub fn save_profile(&self, name: &str) -> Result<(), Error> {
        let name = name.to_owned();
        self.change_durably(move |state| mod_set::save_profile(state, &name))
    }

    /// Switches to a profile in one step, and disables the mods that it does not list. Durable as
    /// for [`update_settings`](Self::update_settings).
    pub fn apply_profile(&self, name: &str) -> Result<(), Error> {
        let name = name.to_owned();
        self.change_durably(move |state| mod_set::apply_profile(state, &name))
    }

    /// Deletes a profile. Durable as for [`update_settings`](Self::update_settings).
    pub fn delete_profile(&self, name: &str) -> Result<(), Error> {
        let name = name.to_owned();
        self.change_durably(move |state| mod_set::delete_profile(state, &name))
    }

    /// Returns the mods that take part in the game, and a hash to compare with another player's.
    /// It may fail with [`Error::Unavailable`] until `state.ready`.
    pub fn get_mod_set(&self) -> Result<v1::ModSet, Error> {
        self.ask(|state| mod_set::get_mod_set(state))?
    }

    /// Runs `change` on the bridge thread, and waits until the store has what it changed.
    pub(super) fn change_durably(
        &self,
        change: impl FnOnce(&mut HostState) -> Result<SaveResult, Error> + Send + 'static,
    ) -> Result<(), Error> {
        Ok(self.ask(change)??.recv().or(Err(Error::Stopped))??)
    }
}
