//! What the game stores about each mod: its identity, the player's choices and its faults.

use std::collections::{BTreeSet, HashSet};

use outrigger_proto::Refusal;
use outrigger_proto::check::check_mod_id;
use outrigger_proto::sdk::unknown_name;
use outrigger_proto::v1::{self, ModState};

use super::identity::{DataKeyIndex, RecordsByKey, find_by_id, record_names};
use super::saved::{self, get_data_key, get_mod_id};
use crate::error::Error;
use crate::store::Change;

/// Includes uninstalled mods. It also bounds mod storage.
const MAX_RECORDS: usize = 2048;

pub struct Records {
    by_key: RecordsByKey,
    index: DataKeyIndex,
    /// The ids that the sidecar lists. `None` while there is no sidecar.
    listed_ids: Option<HashSet<String>>,
    unsaved: Vec<Change>,
}

/// What follows from a list of mods.
#[derive(Default)]
pub struct ListOutcome {
    /// The records that the sidecar lacks, because a mod was renamed or replaced.
    pub new_records: Vec<v1::ModRecord>,
    /// The mods that start with no data while another's is stored under their id.
    pub id_collisions: Vec<String>,
    /// The mods that are absent because their directory is unavailable.
    pub unavailable_ids: BTreeSet<String>,
}

impl Records {
    pub fn new(records: Vec<v1::ModRecord>) -> Self {
        let to_entry = |record| (get_data_key(&record).to_owned(), record);
        let by_key = records.into_iter().map(to_entry).collect();
        Self {
            index: DataKeyIndex::new(&by_key),
            by_key,
            listed_ids: None,
            unsaved: Vec::new(),
        }
    }

    pub fn get(&self, key: &str) -> Option<&v1::ModRecord> {
        self.by_key.get(key)
    }

    /// The data key of the mod that has this id now.
    pub fn key_of<'a>(&'a self, mod_id: &'a str) -> &'a str {
        self.index.get_key(mod_id)
    }

    /// The record of the mod that has this id now, or the one that it starts with.
    pub fn current(&self, mod_id: &str) -> v1::ModRecord {
        self.get_or_default(self.key_of(mod_id))
    }

    /// At most one record for each id.
    pub fn each_current(&self) -> impl Iterator<Item = &v1::ModRecord> {
        self.by_key
            .values()
            .filter(|record| self.is_current(record))
    }

    /// Whether the mod is enabled and not blocked.
    pub fn is_active(&self, info: &v1::ModInfo) -> bool {
        let record = self.get(self.key_of(&info.id));
        info.block.is_none() && record.is_none_or(|it| !it.disabled)
    }

    /// Whether the mod is active, and its manifest, files and dependencies are usable.
    pub fn is_in_mod_set(&self, info: &v1::ModInfo) -> bool {
        let is_unloadable = info.state() == ModState::Failed
            && (info.fault.as_ref()).is_some_and(|it| it.kind() == v1::FaultKind::Manifest);
        !is_unloadable && self.is_active(info)
    }

    /// The empty permission needs no grant.
    pub fn is_granted(&self, key: &str, permission: &str) -> bool {
        let get_answer = || self.get(key)?.permissions.get(permission);
        permission.is_empty() || get_answer() == Some(&true)
    }

    pub fn change(
        &mut self,
        key: &str,
        change: impl FnOnce(&mut v1::ModRecord),
    ) -> Result<v1::ModRecord, Refusal> {
        check_mod_id(get_mod_id(key))?;
        let old = self.get_or_default(key);
        let mut record = old.clone();
        change(&mut record);
        if record != old {
            if self.get(key).is_none() {
                self.ensure_capacity()?;
            }
            self.unsaved.push(saved::set_record(&record));
            self.by_key.insert(key.to_owned(), record.clone());
        }
        Ok(record)
    }

    /// Replaces a record with one that the store has already.
    pub fn reload(&mut self, key: &str, record: Option<v1::ModRecord>) {
        match record {
            Some(record) => self.by_key.insert(key.to_owned(), record),
            None => self.by_key.remove(key),
        };
        self.index = DataKeyIndex::new(&self.by_key);
    }

    /// Updates the records from the sidecar's list. `directories_id` is `None` for a partial one.
    pub fn apply_list(
        &mut self,
        listed: &[v1::ModInfo],
        directories_id: Option<&str>,
    ) -> ListOutcome {
        self.listed_ids = Some(listed.iter().map(|info| info.id.clone()).collect());
        let mut outcome = ListOutcome::default();
        for info in listed {
            let old = self.current(&info.id);
            let is_identified = has_manifest(info);
            let key = match is_identified {
                true => self.index.choose_key(info, &self.by_key),
                false => get_data_key(&old).to_owned(),
            };
            let is_new = self.get(&key).is_none();
            // It fails for a directory whose name is not an id, which has nothing to store.
            let _ = self.change(&key, |record| {
                update_record(record, info, directories_id);
                // Otherwise a new name would evade the pinned key.
                if record.publisher_key.is_empty() {
                    record.publisher_key.clone_from(&old.publisher_key);
                }
            });
            if is_identified {
                self.assign_key(&info.id, &key);
            }
            let is_replaced = key != get_data_key(&old);
            if is_replaced || is_identified && !old.name.is_empty() && old.name != info.name {
                outcome.new_records.push(self.get_or_default(&key));
            }
            if is_new && find_by_id(&self.by_key, &info.id).any(has_player_data) {
                outcome.id_collisions.push(info.id.clone());
            }
        }
        if let Some(directories_id) = directories_id {
            for key in self.find_absent_keys(|record| !record.is_uninstalled) {
                match self.by_key[&key].directories_id.as_str() {
                    last_seen if last_seen == directories_id => self.mark_uninstalled(&key),
                    // It has not been listed since directories were first recorded.
                    "" => {}
                    _ => drop(outcome.unavailable_ids.insert(get_mod_id(&key).to_owned())),
                }
            }
        }
        outcome
    }

    pub fn forget_list(&mut self) {
        self.listed_ids = None;
    }

    pub fn left_data(&self) -> Vec<v1::LeftData> {
        let absent = self.by_key.values().filter(|record| self.is_absent(record));
        let left = absent.filter(|record| has_player_data(record) || record.fault.is_some());
        left.map(|record| v1::LeftData {
            mod_id: record.mod_id.clone(),
            name: record.name.clone(),
        })
        .collect()
    }

    /// Gives the installed mod the data that was left under its id. The data that it
    /// had is left in turn, so nothing is overwritten.
    pub fn restore(&mut self, request: &v1::RestoreModDataRequest) -> Result<(), Error> {
        let v1::RestoreModDataRequest { mod_id, name } = request;
        check_mod_id(mod_id)?;
        let is_installed =
            |record: &&v1::ModRecord| !record.is_uninstalled && !self.is_absent(record);
        let Some(installed) = self.get(self.key_of(mod_id)).filter(is_installed).cloned() else {
            let known = self
                .each_current()
                .filter(is_installed)
                .map(|it| it.mod_id.as_str());
            return Err(Error::NotFound(unknown_name(
                "installed mod",
                mod_id,
                known,
            )));
        };
        let left = find_by_id(&self.by_key, mod_id);
        let left: Vec<_> = left
            .filter(|it| !self.is_current(it) && has_player_data(it))
            .collect();
        let names: Vec<_> = left.iter().map(|record| record.name.as_str()).collect();
        let chosen = match (name, &left[..]) {
            (_, []) => Err(format!("no other data is stored under the id {mod_id:?}")),
            (None, [only]) => Ok(only),
            (None, _) => {
                let problem = format!("is required, and must be one of {names:?}");
                return Err(Refusal::new("name", problem).into());
            }
            (Some(name), _) => (left.iter().find(|record| record.name == *name))
                .ok_or_else(|| unknown_name("name of left data", name, names.iter().copied())),
        };
        let key = get_data_key(chosen.map_err(Error::NotFound)?).to_owned();
        self.change(&key, |record| {
            let left = std::mem::replace(record, installed);
            clear_data(record);
            (record.data_key, record.options) = (left.data_key, left.options);
            (record.has_storage, record.has_kit_data) = (left.has_storage, left.has_kit_data);
        })?;
        self.assign_key(mod_id, &key);
        Ok(())
    }

    /// The data keys that a request is about. `other_keys` may have no record.
    pub fn keys_to_remove(
        &self,
        v1::RemoveModDataRequest { mod_id, name }: &v1::RemoveModDataRequest,
        other_keys: impl IntoIterator<Item = String>,
    ) -> Result<Vec<String>, Error> {
        check_mod_id(mod_id)?;
        let unrecorded = other_keys.into_iter().filter(|key| self.get(key).is_none());
        let unrecorded: Vec<_> = unrecorded.map(|key| self.get_or_default(&key)).collect();
        let records = self.by_key.values().chain(&unrecorded);
        let (mut matching, others): (Vec<_>, Vec<_>) = records.partition(|it| it.mod_id == *mod_id);
        if matching.is_empty() {
            let known = others.iter().map(|record| record.mod_id.as_str());
            return Err(Error::NotFound(unknown_name("mod", mod_id, known)));
        }
        if let Some(name) = name {
            let known = matching.iter().map(|record| record.name.as_str());
            let message = unknown_name("name of a mod with this id", name, known);
            // A mod whose manifest cannot be read is listed with its id as its name.
            let is_named = matching.iter().any(|record| record.name == *name);
            matching.retain(|it| it.name == *name || !is_named && name == mod_id);
            if matching.len() != 1 {
                return Err(Error::NotFound(message));
            }
        }
        Ok(matching
            .iter()
            .map(|it| get_data_key(it).to_owned())
            .collect())
    }

    /// An installed mod keeps its identity, and whether the player lets it run and draw.
    pub fn remove_data(&mut self, key: &str) {
        if self
            .get(key)
            .is_some_and(|it| it.is_uninstalled || self.is_absent(it))
        {
            return self.remove(key);
        }
        let _ = self.change(key, clear_data);
    }

    pub fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.unsaved)
    }

    /// Makes `key` the current one for its id. Every other record of the id counts as
    /// uninstalled, and needs a different name, by which requests select it.
    fn assign_key(&mut self, mod_id: &str, key: &str) {
        self.index.set_key(mod_id, key);
        let others = find_by_id(&self.by_key, mod_id).map(get_data_key);
        let other_keys: Vec<_> = others.filter(|it| *it != key).map(str::to_owned).collect();
        for other_key in other_keys {
            self.mark_uninstalled(&other_key);
            let name = &self.by_key[&other_key].name;
            if self.get(key).is_some_and(|current| current.name == *name) {
                let unused = (2..)
                    .map(|number| format!("{name} ({number})"))
                    .find(|name| find_by_id(&self.by_key, mod_id).all(|it| it.name != *name));
                let _ = self.change(&other_key, |it| it.name = unused.unwrap_or_default());
            }
        }
    }

    fn mark_uninstalled(&mut self, key: &str) {
        let _ = self.change(key, |record| {
            record.is_uninstalled = true;
            record.permissions.clear();
        });
    }

    fn get_or_default(&self, key: &str) -> v1::ModRecord {
        let mod_id = get_mod_id(key);
        self.get(key).cloned().unwrap_or_else(|| v1::ModRecord {
            mod_id: mod_id.to_owned(),
            data_key: if key == mod_id { "" } else { key }.to_owned(),
            ..Default::default()
        })
    }

    fn remove(&mut self, key: &str) {
        self.unsaved.push(saved::remove_record(key));
        self.by_key.remove(key);
        self.index.prune(&self.by_key);
    }

    fn is_current(&self, record: &v1::ModRecord) -> bool {
        self.key_of(&record.mod_id) == get_data_key(record)
    }

    /// Whether the sidecar's list lacks the record's mod. False while there is no list.
    fn is_absent(&self, record: &v1::ModRecord) -> bool {
        (self.listed_ids.as_ref())
            .is_some_and(|ids| !ids.contains(&record.mod_id) || !self.is_current(record))
    }

    fn find_absent_keys(&self, predicate: fn(&v1::ModRecord) -> bool) -> Vec<String> {
        let matching = self
            .by_key
            .iter()
            .filter(|(_, it)| self.is_absent(it) && predicate(it));
        matching.map(|(key, _)| key.clone()).collect()
    }

    /// At the limit, evicts the records of absent mods that hold nothing of the player's.
    fn ensure_capacity(&mut self) -> Result<(), Refusal> {
        if self.by_key.len() >= MAX_RECORDS {
            for key in self.find_absent_keys(|it| !it.disabled && !has_player_data(it)) {
                self.remove(&key);
            }
        }
        if self.by_key.len() < MAX_RECORDS {
            return Ok(());
        }
        let problem = format!(
            "the game remembers at most {MAX_RECORDS} mods; remove the data of some that are uninstalled"
        );
        Err(Refusal::new("", problem))
    }
}

/// Stores what identifies a mod, and its fault and quarantine for the next sidecar.
fn update_record(record: &mut v1::ModRecord, info: &v1::ModInfo, directories_id: Option<&str>) {
    if has_manifest(info) {
        record_names(record, info);
        record.version.clone_from(&info.version);
        record.is_uninstalled = false;
        // A version that asks for a permission again must not find it granted.
        (record.permissions).retain(|name, _| info.permissions.contains(name));
    }
    if let Some(directories_id) = directories_id {
        directories_id.clone_into(&mut record.directories_id);
    }
    if !info.installation.is_empty() {
        let previous = std::mem::replace(&mut record.installation, info.installation.clone());
        if !previous.is_empty() && previous != info.installation {
            record.permissions.clear();
        }
    }
    if info.state() != ModState::Blocked {
        record.fault = info.fault.clone().or(record.fault.take());
    }
    match info.state() {
        ModState::Quarantined => record.quarantined_fingerprint.clone_from(&info.fingerprint),
        // Its fingerprint is still being computed.
        ModState::Starting if info.fingerprint.is_empty() => {}
        _ => record.quarantined_fingerprint.clear(),
    }
}

/// Without one, there is no name or installation to compare. A mod that is still being
/// bundled has a version and no fingerprint.
fn has_manifest(info: &v1::ModInfo) -> bool {
    !info.version.is_empty() || !info.fingerprint.is_empty()
}

fn clear_data(record: &mut v1::ModRecord) {
    record.options.clear();
    record.quarantined_fingerprint.clear();
    (record.fault, record.has_storage, record.has_kit_data) = (None, false, false);
}

fn has_player_data(record: &v1::ModRecord) -> bool {
    record.has_storage || record.has_kit_data || !record.options.is_empty()
}
