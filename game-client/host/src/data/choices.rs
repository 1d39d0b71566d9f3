//! The player's choices about all mods together: the load order and the profiles.

use std::collections::BTreeMap;

use outrigger_proto::check::checked;
use outrigger_proto::mod_set::Policy;
use outrigger_proto::sdk::unknown_name;
use outrigger_proto::{Refusal, v1};

use super::records::Records;
use super::saved::{self, StoredMod, StoredProfile};
use crate::error::Error;
use crate::settings::check_plain;
use crate::store::Change;

const MAX_PROFILES: usize = 64;

pub struct Choices {
    pub policy: Policy,
    /// By name in lower case.
    profiles: BTreeMap<String, StoredProfile>,
    unsaved: Vec<Change>,
}

impl Choices {
    pub fn new(load_order: v1::LoadOrder, profiles: Vec<StoredProfile>) -> Self {
        Self {
            policy: Policy {
                load_order: load_order.mod_ids,
                ..Policy::default()
            },
            profiles: profiles.into_iter().map(|it| (it.get_key(), it)).collect(),
            unsaved: Vec::new(),
        }
    }

    pub fn get_load_order(&self) -> v1::LoadOrder {
        let mod_ids = self.policy.load_order.clone();
        v1::LoadOrder { mod_ids }
    }

    pub fn set_load_order(&mut self, mod_ids: Vec<String>) {
        self.policy.load_order = mod_ids;
        (self.unsaved).push(saved::set_load_order(&self.get_load_order()));
    }

    pub fn list_profiles(&self, listed: &[v1::ModInfo], records: &Records) -> Vec<v1::Profile> {
        let current = Vec::from_iter(listed.iter().map(|info| {
            let record = records.get(records.key_of(&info.id));
            (info.id.as_str(), record)
        }));
        let installed = BTreeMap::from_iter(current.iter().copied());
        let to_profile = |profile: &StoredProfile| {
            let enabled = profile.mods.iter().filter(|it| it.is_enabled);
            let expected = (enabled.clone())
                .filter(|it| installed.contains_key(it.mod_id.as_str()))
                .map(|it| (it.mod_id.as_str(), Some(&it.options)));
            let actual = (current.iter())
                .filter(|(_, record)| record.is_none_or(|it| !it.disabled))
                .map(|(id, record)| (*id, record.map(|it| &it.options)));
            v1::Profile {
                name: profile.name.clone(),
                mod_ids: enabled.map(|it| it.mod_id.clone()).collect(),
                is_active: !listed.is_empty() && expected.eq(actual),
            }
        };
        self.profiles.values().map(to_profile).collect()
    }

    /// Saves the `listed` mods as they are now.
    pub fn save_profile(
        &mut self,
        name: &str,
        listed: &[v1::ModInfo],
        records: &Records,
    ) -> Result<(), Refusal> {
        let to_stored = |info: &v1::ModInfo| {
            let record = records.current(&info.id);
            StoredMod {
                mod_id: record.mod_id,
                is_enabled: !record.disabled,
                options: record.options,
            }
        };
        let profile = StoredProfile {
            name: check_name(name)?,
            mods: listed.iter().map(to_stored).collect(),
        };
        if self.profiles.len() >= MAX_PROFILES && !self.profiles.contains_key(&profile.get_key()) {
            let message = format!("the game stores at most {MAX_PROFILES} profiles; delete one");
            return Err(Refusal::new("", message));
        }
        self.unsaved.push(saved::set_profile(&profile));
        self.profiles.insert(profile.get_key(), profile);
        Ok(())
    }

    /// Sets the load order and the records. Returns the records that have changed.
    pub fn apply_profile(
        &mut self,
        name: &str,
        listed: &[v1::ModInfo],
        records: &mut Records,
    ) -> Result<Vec<v1::ModRecord>, Error> {
        let mods = self.find_profile(name)?.mods.clone();
        self.set_load_order(mods.iter().map(|it| it.mod_id.clone()).collect());
        let mut choices = BTreeMap::from_iter(listed.iter().map(|it| (it.id.clone(), None)));
        choices.extend(mods.into_iter().map(|it| (it.mod_id.clone(), Some(it))));
        let mut changed = Vec::new();
        for (mod_id, choice) in choices {
            let key = records.key_of(&mod_id).to_owned();
            // Only a new record can fail, and a mod without one is not installed.
            let Some(old) = records.get(&key).cloned() else {
                continue;
            };
            let record = records.change(&key, |record| match choice {
                Some(it) => (record.disabled, record.options) = (!it.is_enabled, it.options),
                None => record.disabled = true,
            })?;
            changed.extend((record != old).then_some(record));
        }
        Ok(changed)
    }

    pub fn delete_profile(&mut self, name: &str) -> Result<(), Error> {
        let key = self.find_profile(name)?.get_key();
        self.unsaved.push(saved::remove_profile(&key));
        self.profiles.remove(&key);
        Ok(())
    }

    /// Removes the mod's options from every profile.
    pub fn remove_options(&mut self, mod_id: &str) {
        for profile in self.profiles.values_mut() {
            let stored = profile.mods.iter_mut().find(|it| it.mod_id == mod_id);
            if stored.is_some_and(|it| !std::mem::take(&mut it.options).is_empty()) {
                self.unsaved.push(saved::set_profile(profile));
            }
        }
    }

    /// Replaces a profile with one that the store has already.
    pub fn reload_profile(&mut self, key: &str, profile: Option<StoredProfile>) {
        match profile {
            Some(profile) => self.profiles.insert(key.to_owned(), profile),
            None => self.profiles.remove(key),
        };
    }

    pub fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.unsaved)
    }

    fn find_profile(&self, name: &str) -> Result<&StoredProfile, Error> {
        let (name, known) = (check_name(name)?, self.profiles.values());
        let to_error = || unknown_name("profile", &name, known.map(|it| it.name.as_str()));
        (self.profiles.get(&name.to_lowercase())).ok_or_else(|| Error::NotFound(to_error()))
    }
}

/// Returns the name without its surrounding spaces.
fn check_name(name: &str) -> Result<String, Refusal> {
    let name = name.trim().to_owned();
    check_plain("name", &name)?;
    Ok(checked(&v1::ProfileRequest { name })?.name)
}
