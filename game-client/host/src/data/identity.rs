//! Decides which stored data belongs to a listed mod.

use std::collections::{BTreeMap, HashMap};

use outrigger_proto::v1;
use outrigger_proto::version::parse_version;
use xxhash_rust::xxh3::xxh3_64;

use super::saved::get_data_key;

const MAX_NAME_HASHES: usize = 64;

pub type RecordsByKey = BTreeMap<String, v1::ModRecord>;

/// For each mod id, the data key of the mod that has it now.
pub struct DataKeyIndex(HashMap<String, String>);

impl DataKeyIndex {
    /// Assumes that the mods are as they were last listed. If the sidecar finds a mod
    /// with another name, it waits for the right record.
    pub fn new(records: &RecordsByKey) -> Self {
        let mut records: Vec<_> = records.values().collect();
        records.sort_by_key(|record| (!record.is_uninstalled, get_key_number(record)));
        let to_entry = |it: &v1::ModRecord| (it.mod_id.clone(), get_data_key(it).to_owned());
        Self(records.into_iter().map(to_entry).collect())
    }

    pub fn get_key<'a>(&'a self, mod_id: &'a str) -> &'a str {
        self.0.get(mod_id).map_or(mod_id, String::as_str)
    }

    pub fn set_key(&mut self, mod_id: &str, key: &str) {
        self.0.insert(mod_id.to_owned(), key.to_owned());
    }

    /// Drops the entries whose records have been removed.
    pub fn prune(&mut self, records: &RecordsByKey) {
        self.0.retain(|_, key| records.contains_key(key));
    }

    /// Returns the key of the record that matches `info` best, or else an unused key.
    pub fn choose_key(&self, info: &v1::ModInfo, records: &RecordsByKey) -> String {
        let current_key = self.get_key(&info.id);
        let best_match = find_by_id(records, &info.id)
            .map(|record| (rank_match(record, info, current_key), record))
            .filter(|(rank, _)| rank.contains(&true))
            .max_by_key(|(rank, record)| (*rank, get_key_number(record)));
        match best_match {
            Some((_, record)) => get_data_key(record).to_owned(),
            None => std::iter::once(info.id.clone())
                .chain((2..).map(|number| format!("{}~{number}", info.id)))
                .find(|key| !records.contains_key(key))
                .expect("the range is unbounded"),
        }
    }
}

/// The reasons to take `info` for the mod of `record`, the strongest first.
fn rank_match(record: &v1::ModRecord, info: &v1::ModInfo, current_key: &str) -> [bool; 7] {
    let is_comparable = !record.installation.is_empty() && !info.installation.is_empty();
    let is_same_installation = is_comparable && record.installation == info.installation;
    let has_same_name = record.name == info.name;
    let has_had_name = |hash| record.name_hashes.contains(&hash) || hash == hash_name(&record.name);
    let versions = parse_version(&record.version).zip(parse_version(&info.version));
    [
        // The sidecar has started the mod with this record already.
        has_same_name && get_data_key(record) == current_key,
        // It was edited or updated in place.
        !record.is_uninstalled && (is_same_installation || !is_comparable),
        has_same_name,
        hash_names(info).any(has_had_name),
        // Its directory was moved away and back.
        is_same_installation,
        // The player updated it by replacing its directory.
        !record.is_uninstalled && versions.is_some_and(|(old, new)| new > old),
        // The name was never recorded.
        record.name.is_empty(),
    ]
}

/// Every record of a mod that has had this id.
pub fn find_by_id<'a>(
    records: &'a RecordsByKey,
    mod_id: &'a str,
) -> impl Iterator<Item = &'a v1::ModRecord> {
    (records.range(mod_id.to_owned()..))
        .take_while(move |(key, _)| key.starts_with(mod_id))
        .map(|(_, record)| record)
        .filter(move |record| record.mod_id == mod_id)
}

/// Sets the record's name, and adds all of the mod's names to its history.
pub fn record_names(record: &mut v1::ModRecord, info: &v1::ModInfo) {
    record.name.clone_from(&info.name);
    for hash in hash_names(info) {
        if !record.name_hashes.contains(&hash) {
            record.name_hashes.push(hash);
        }
    }
    let excess = record.name_hashes.len().saturating_sub(MAX_NAME_HASHES);
    record.name_hashes.drain(..excess);
}

fn hash_names(info: &v1::ModInfo) -> impl Iterator<Item = u64> {
    let names = std::iter::once(&info.name).chain(info.names.values());
    names.map(|name| hash_name(name))
}

/// Hashes are stored, so this must not change.
fn hash_name(name: &str) -> u64 {
    xxh3_64(name.trim().to_lowercase().as_bytes())
}

/// 1 for the first mod to have an id, then 2 and so on.
fn get_key_number(record: &v1::ModRecord) -> u32 {
    let number = record.data_key.split_once('~');
    number
        .and_then(|(_, number)| number.parse().ok())
        .unwrap_or(1)
}
