//! Updates the host's caches with what another copy of the game has saved.

use std::collections::{BTreeSet, HashMap};

use outrigger_proto::check::ModStorage;
use outrigger_proto::v1;
use prost::Message;

use super::choices::Choices;
use super::merge::{ExternalChange, ExternalChanges};
use super::records::Records;
use super::saved::{CachedKey, get_mod_id};

/// The cache of one mod's storage.
pub enum Storage {
    Loading,
    Loaded(ModStorage),
}

/// What has changed because the store was taken over from another copy of the game.
#[derive(Default)]
pub struct Reload {
    /// The mods whose records the sidecar must be sent again.
    pub changed_ids: BTreeSet<String>,
    /// Those among them whose workers have read stale storage, and must restart.
    pub stale_ids: BTreeSet<String>,
    pub has_new_load_order: bool,
    settings: Option<ExternalChange>,
}

impl Reload {
    /// Returns `ours` with the other copy's changes, if it made any.
    pub fn merge_settings(&self, ours: &v1::Settings) -> Option<v1::Settings> {
        let merged = self
            .settings
            .as_ref()?
            .merge_message(&ours.encode_to_vec())?;
        v1::Settings::decode(&merged[..]).ok()
    }

    /// Applies what another copy of the game has saved to the caches.
    pub(super) fn apply(
        &mut self,
        external_changes: ExternalChanges,
        records: &mut Records,
        choices: &mut Choices,
        storage: &mut HashMap<String, Storage>,
    ) {
        let mut storage_changes = HashMap::<String, Vec<_>>::new();
        for (key, change) in external_changes.into_entries() {
            match CachedKey::parse(&key) {
                Some(CachedKey::Settings) => self.settings = Some(change),
                Some(CachedKey::LoadOrder) => {
                    let theirs = v1::LoadOrder::decode(&change.theirs.unwrap_or_default()[..]);
                    choices.policy.load_order = theirs.unwrap_or_default().mod_ids;
                    self.has_new_load_order = true;
                }
                Some(CachedKey::Profile { key }) => {
                    let theirs = change.theirs.and_then(|it| Message::decode(&it[..]).ok());
                    choices.reload_profile(key, theirs);
                }
                Some(CachedKey::Record { data_key }) => {
                    let mod_id = get_mod_id(data_key);
                    let old_key = records.key_of(mod_id).to_owned();
                    let ours = records.get(data_key).map(Message::encode_to_vec);
                    let merged = ours.map_or(change.theirs.clone(), |it| change.merge_message(&it));
                    let merged = merged.and_then(|it| v1::ModRecord::decode(&it[..]).ok());
                    records.reload(data_key, merged);
                    self.changed_ids.insert(mod_id.to_owned());
                    if records.key_of(mod_id) != old_key {
                        self.stale_ids.insert(mod_id.to_owned());
                    }
                }
                Some(CachedKey::Storage { data_key, key }) => {
                    let changes = storage_changes.entry(data_key.to_owned()).or_default();
                    changes.push((key.to_owned(), change.theirs));
                }
                None => {}
            }
        }
        for (data_key, changes) in storage_changes {
            if let Some(Storage::Loaded(storage)) = storage.get_mut(&data_key) {
                let mut values = storage.values().clone();
                for (key, value) in changes {
                    match value {
                        Some(json) => {
                            values.insert(key, String::from_utf8_lossy(&json).into_owned())
                        }
                        None => values.remove(&key),
                    };
                }
                *storage = ModStorage::new(values);
            }
            let mod_id = get_mod_id(&data_key);
            if records.key_of(mod_id) == data_key {
                self.changed_ids.insert(mod_id.to_owned());
                self.stale_ids.insert(mod_id.to_owned());
            }
        }
    }
}
