//! The host's keys in the game's store.
//!
//! | Key | Value |
//! | --- | --- |
//! | `host/format` | The format's version, as text |
//! | `host/settings` | `Settings` |
//! | `host/load-order` | `LoadOrder` |
//! | `host/profile/<name in lower case>` | [`StoredProfile`] |
//! | `host/mod/<data key>` | `ModRecord` |
//! | `host/storage/<data key>/<key>` | JSON text |
//! | `host/unswept/<mod>` | Nothing: the sidecar has yet to remove the mod's files |
//!
//! A kit keeps its own keys beside these.

use std::collections::{BTreeMap, BTreeSet};

use outrigger_proto::v1;
use prost::Message;

use crate::store::{Change, Store, StoreError};

pub const PREFIX: &str = "host/";
const FORMAT: u32 = 1;
const FORMAT_KEY: &str = "host/format";
const SETTINGS_KEY: &str = "host/settings";
const LOAD_ORDER_KEY: &str = "host/load-order";
const PROFILE_PREFIX: &str = "host/profile/";
const RECORD_PREFIX: &str = "host/mod/";
const STORAGE_PREFIX: &str = "host/storage/";
const UNSWEPT_PREFIX: &str = "host/unswept/";

/// What the host reads at start.
pub struct Saved {
    pub settings: v1::Settings,
    pub records: Vec<v1::ModRecord>,
    pub load_order: v1::LoadOrder,
    pub profiles: Vec<StoredProfile>,
    pub unswept: Vec<String>,
    pub store_status: v1::StoreStatus,
    /// After a recovery, the data keys that have storage. Their records may have been lost.
    pub recovered_storage: BTreeSet<String>,
}

#[derive(Clone, Message)]
pub struct StoredProfile {
    #[prost(string, tag = "1")]
    pub name: String,
    /// The mods that were installed, in load order.
    #[prost(message, repeated, tag = "2")]
    pub mods: Vec<StoredMod>,
}

#[derive(Clone, Message)]
pub struct StoredMod {
    #[prost(string, tag = "1")]
    pub mod_id: String,
    #[prost(bool, tag = "2")]
    pub is_enabled: bool,
    #[prost(btree_map = "string, message", tag = "3")]
    pub options: BTreeMap<String, v1::OptionValue>,
}

/// A key whose value the host caches.
pub enum CachedKey<'a> {
    Settings,
    LoadOrder,
    Profile { key: &'a str },
    Record { data_key: &'a str },
    Storage { data_key: &'a str, key: &'a str },
}

impl Saved {
    pub fn read(store: &dyn Store) -> Result<Self, StoreError> {
        check_format(store)?;
        let mut settings = match store.get(SETTINGS_KEY.as_bytes())? {
            Some(bytes) => decode(SETTINGS_KEY.as_bytes(), &bytes)?,
            None => get_default_settings(),
        };
        // Earlier versions stored any name.
        settings.player_name.retain(|it| !it.is_control());
        let load_order = store.get(LOAD_ORDER_KEY.as_bytes())?.unwrap_or_default();
        let mut unswept = Vec::new();
        store.scan(UNSWEPT_PREFIX.as_bytes(), &mut |key, _| {
            unswept.push(String::from_utf8_lossy(&key[UNSWEPT_PREFIX.len()..]).into_owned());
        })?;
        let (store_status, mut recovered_storage) = (store.get_status(), BTreeSet::new());
        if store_status.recovery.is_some() {
            store.scan(STORAGE_PREFIX.as_bytes(), &mut |key, _| {
                if let Some(CachedKey::Storage { data_key, .. }) = CachedKey::parse(key) {
                    recovered_storage.insert(data_key.to_owned());
                }
            })?;
        }
        Ok(Self {
            settings,
            records: read_messages(store, RECORD_PREFIX)?,
            load_order: decode(LOAD_ORDER_KEY.as_bytes(), &load_order)?,
            profiles: read_messages(store, PROFILE_PREFIX)?,
            unswept,
            store_status,
            recovered_storage,
        })
    }
}

impl StoredProfile {
    pub fn get_key(&self) -> String {
        self.name.to_lowercase()
    }
}

impl<'a> CachedKey<'a> {
    pub fn parse(key: &'a [u8]) -> Option<Self> {
        let key = str::from_utf8(key).ok()?;
        if key == SETTINGS_KEY {
            return Some(Self::Settings);
        }
        if key == LOAD_ORDER_KEY {
            return Some(Self::LoadOrder);
        }
        if let Some(key) = key.strip_prefix(PROFILE_PREFIX) {
            return Some(Self::Profile { key });
        }
        if let Some(data_key) = key.strip_prefix(RECORD_PREFIX) {
            return Some(Self::Record { data_key });
        }
        let (data_key, key) = key.strip_prefix(STORAGE_PREFIX)?.split_once('/')?;
        Some(Self::Storage { data_key, key })
    }
}

/// Whether the value under `key` is a protobuf message that can be merged field by field.
pub fn is_message(key: &[u8]) -> bool {
    matches!(
        CachedKey::parse(key),
        Some(CachedKey::Settings | CachedKey::Record { .. })
    )
}

/// The value that an absent `key` stands for, if that is not the empty message.
pub fn get_default_value(key: &[u8]) -> Option<Vec<u8>> {
    (key == SETTINGS_KEY.as_bytes()).then(|| get_default_settings().encode_to_vec())
}

fn get_default_settings() -> v1::Settings {
    v1::Settings {
        rate: 1.0,
        language: "en".to_owned(),
        ..Default::default()
    }
}

pub fn set_settings(settings: &v1::Settings) -> Change {
    new_change(SETTINGS_KEY.to_owned(), Some(settings.encode_to_vec()))
}

pub fn set_load_order(load_order: &v1::LoadOrder) -> Change {
    new_change(LOAD_ORDER_KEY.to_owned(), Some(load_order.encode_to_vec()))
}

pub fn set_profile(profile: &StoredProfile) -> Change {
    let key = format!("{PROFILE_PREFIX}{}", profile.get_key());
    new_change(key, Some(profile.encode_to_vec()))
}

pub fn remove_profile(key: &str) -> Change {
    new_change(format!("{PROFILE_PREFIX}{key}"), None)
}

pub fn set_record(record: &v1::ModRecord) -> Change {
    let key = format!("{RECORD_PREFIX}{}", get_data_key(record));
    new_change(key, Some(record.encode_to_vec()))
}

pub fn remove_record(data_key: &str) -> Change {
    new_change(format!("{RECORD_PREFIX}{data_key}"), None)
}

pub fn set_unswept(mod_id: &str, is_unswept: bool) -> Change {
    let key = format!("{UNSWEPT_PREFIX}{mod_id}");
    new_change(key, is_unswept.then(Vec::new))
}

pub fn set_storage_value(data_key: &str, write: v1::StorageWrite) -> Change {
    let key = get_storage_prefix(data_key) + &write.key;
    new_change(key, write.value.map(String::into_bytes))
}

/// What a mod's data is stored under: see [`DataOwner::key`](crate::DataOwner::key).
pub fn get_data_key(record: &v1::ModRecord) -> &str {
    match record.data_key.as_str() {
        "" => &record.mod_id,
        key => key,
    }
}

pub fn get_mod_id(data_key: &str) -> &str {
    data_key.split_once('~').map_or(data_key, |(id, _)| id)
}

pub fn get_storage_prefix(data_key: &str) -> String {
    format!("{STORAGE_PREFIX}{data_key}/")
}

pub fn read_storage(
    store: &dyn Store,
    data_key: &str,
) -> Result<BTreeMap<String, String>, StoreError> {
    let (prefix, mut values) = (get_storage_prefix(data_key), BTreeMap::new());
    let to_text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    store.scan(prefix.as_bytes(), &mut |key, json| {
        values.insert(to_text(&key[prefix.len()..]), to_text(json));
    })?;
    Ok(values)
}

/// Removes every key under `erased_prefixes`, then applies `later_changes`, atomically.
pub fn write_durably(
    store: &dyn Store,
    erased_prefixes: &[String],
    later_changes: Vec<Change>,
) -> Result<(), StoreError> {
    let mut changes = Vec::new();
    for prefix in erased_prefixes {
        store.scan(prefix.as_bytes(), &mut |key, _| {
            let key = key.to_vec();
            changes.push(Change { key, value: None });
        })?;
    }
    changes.extend(later_changes);
    // The store may have been taken over from a newer release.
    if !check_format(store)? {
        let version = FORMAT.to_string().into_bytes();
        changes.push(new_change(FORMAT_KEY.to_owned(), Some(version)));
    }
    store.write(changes)?;
    store.flush()
}

/// Returns whether the store has a version stamp, and fails if it is an unknown one.
fn check_format(store: &dyn Store) -> Result<bool, StoreError> {
    let Some(format) = store.get(FORMAT_KEY.as_bytes())? else {
        return Ok(false);
    };
    let format = String::from_utf8_lossy(&format);
    if format != FORMAT.to_string() {
        return Err(StoreError(format!(
            "the settings and mod data have format {format:.16}, and this game reads format {FORMAT}; use a newer game"
        )));
    }
    Ok(true)
}

fn new_change(key: String, value: Option<Vec<u8>>) -> Change {
    Change {
        key: key.into_bytes(),
        value,
    }
}

fn read_messages<M: Message + Default>(
    store: &dyn Store,
    prefix: &str,
) -> Result<Vec<M>, StoreError> {
    let mut messages = Vec::new();
    store.scan(prefix.as_bytes(), &mut |key, bytes| {
        messages.push(decode(key, bytes))
    })?;
    messages.into_iter().collect()
}

fn decode<M: Message + Default>(key: &[u8], bytes: &[u8]) -> Result<M, StoreError> {
    M::decode(bytes).map_err(|error| {
        let key = String::from_utf8_lossy(key);
        StoreError(format!(
            "the stored {key} is damaged ({error}); restore a backup"
        ))
    })
}
