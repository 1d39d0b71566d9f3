//! Each mod's record and storage: copies of the game's, or the originals while none is attached.

use std::collections::BTreeMap;
use std::sync::Arc;

use outrigger_proto::v1::ModRecord;

use super::mod_cache::ModCache;
use crate::worker::Options;

#[derive(Default)]
pub struct ModRecords {
    records: BTreeMap<String, ModRecord>,
    caches: BTreeMap<String, Arc<ModCache>>,
}

impl ModRecords {
    pub fn new(records: Vec<ModRecord>) -> Self {
        let records = records.into_iter().map(|it| (it.mod_id.clone(), it));
        Self {
            records: records.collect(),
            caches: BTreeMap::new(),
        }
    }

    pub fn get(&self, mod_id: &str) -> Option<&ModRecord> {
        self.records.get(mod_id)
    }

    /// Returns the previous record.
    pub fn replace(&mut self, record: ModRecord) -> ModRecord {
        let previous = self.records.insert(record.mod_id.clone(), record);
        previous.unwrap_or_default()
    }

    /// Keeps only the pinned key, which belongs to the id whatever the mod's name is.
    pub fn reset_record(&mut self, mod_id: &str) {
        if let Some(old) = self.records.remove(mod_id) {
            self.replace(ModRecord {
                mod_id: old.mod_id,
                publisher_key: old.publisher_key,
                ..ModRecord::default()
            });
        }
    }

    pub fn is_enabled(&self, mod_id: &str) -> bool {
        self.get(mod_id).is_none_or(|record| !record.disabled)
    }

    pub fn get_options(&self, mod_id: &str) -> Options {
        self.get(mod_id).map_or_default(|it| it.options.clone())
    }

    pub fn get_cache(&mut self, mod_id: &str) -> Arc<ModCache> {
        let is_storage_empty = self.get(mod_id).is_none_or(|record| !record.has_storage);
        let cache = self.caches.entry(mod_id.to_owned());
        (cache.or_insert_with(|| ModCache::new(is_storage_empty).into())).clone()
    }

    pub fn remove_cache(&mut self, mod_id: &str) {
        self.caches.remove(mod_id);
    }
}
