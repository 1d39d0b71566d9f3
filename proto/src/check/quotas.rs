//! What a mod may accumulate over many calls.

use std::collections::BTreeMap;
use std::sync::Arc;

use prost::Message;

use super::{Refusal, quote};
use crate::limits::{LIVE_LIST_BYTES, LIVE_VALUES, SHORT_SERIES, STORAGE_BYTES, STORAGE_KEYS};
use crate::v1::{self, live_value::Value};

/// One mod's stored values, kept within its quota.
#[derive(Clone, Debug, Default)]
pub struct ModStorage {
    values: BTreeMap<String, String>,
    bytes: usize,
}

impl ModStorage {
    /// Storage that holds these JSON texts by key.
    pub fn new(values: BTreeMap<String, String>) -> Self {
        let bytes = values
            .iter()
            .map(|(key, json)| key.len() + json.len())
            .sum();
        Self { values, bytes }
    }

    /// The JSON texts by key.
    pub fn values(&self) -> &BTreeMap<String, String> {
        &self.values
    }

    /// The bytes and the keys that the quota has left.
    pub fn room(&self) -> (usize, usize) {
        (
            STORAGE_BYTES.saturating_sub(self.bytes),
            STORAGE_KEYS.saturating_sub(self.values.len()),
        )
    }

    /// Stores or deletes a value, unless that would pass the quota.
    pub fn write(&mut self, write: &v1::StorageWrite) -> Result<(), Refusal> {
        self.replace(write.clone()).map(drop)
    }

    /// As [`write`](Self::write), and returns the write that undoes it.
    pub fn replace(&mut self, write: v1::StorageWrite) -> Result<v1::StorageWrite, Refusal> {
        let size = |json: &String| write.key.len() + json.len();
        let old = self.values.get(&write.key);
        let bytes = self.bytes - old.map_or(0, size) + write.value.as_ref().map_or(0, size);
        let value = match write.value {
            Some(_) if bytes > STORAGE_BYTES => {
                let problem = format!(
                    "must fit the mod's storage quota of {STORAGE_BYTES} bytes, got {bytes} in all"
                );
                return Err(Refusal::new("value", problem));
            }
            Some(_) if old.is_none() && self.values.len() >= STORAGE_KEYS => {
                return Err(too_many_keys(STORAGE_KEYS, &write.key));
            }
            Some(json) => self.values.insert(write.key.clone(), json),
            None => self.values.remove(&write.key),
        };
        self.bytes = bytes;
        Ok(v1::StorageWrite { value, ..write })
    }
}

/// What one mod last gave to `values.set`, by key.
#[derive(Clone, Debug, Default)]
pub struct LiveValues {
    /// Each with the bytes that it counts for.
    values: BTreeMap<String, (Arc<v1::LiveValue>, usize)>,
    bytes: usize,
}

impl LiveValues {
    /// The value under `key`.
    pub fn get(&self, key: &str) -> Option<&Arc<v1::LiveValue>> {
        self.values.get(key).map(|(value, _)| value)
    }

    /// Returns the bytes and the keys that the quotas have left.
    pub fn get_free_capacity(&self) -> (usize, usize) {
        (
            LIVE_LIST_BYTES - self.bytes,
            LIVE_VALUES - self.values.len(),
        )
    }

    /// Sets or clears a value, unless that would pass a quota.
    pub fn set(&mut self, update: v1::ValueUpdate) -> Result<(), Refusal> {
        let old = self.values.get(&update.key);
        let size = update.value.as_ref().map_or(0, list_bytes);
        let bytes = self.bytes - old.map_or(0, |(_, size)| *size) + size;
        match update.value {
            Some(_) if bytes > LIVE_LIST_BYTES => {
                let problem = format!(
                    "must fit the mod's quota of {LIVE_LIST_BYTES} bytes for rows and points, got {bytes} in all; clear a value with null"
                );
                return Err(Refusal::new("value", problem));
            }
            Some(_) if old.is_none() && self.values.len() >= LIVE_VALUES => {
                return Err(too_many_keys(LIVE_VALUES, &update.key));
            }
            Some(value) => self.values.insert(update.key, (Arc::new(value), size)),
            None => self.values.remove(&update.key),
        };
        self.bytes = bytes;
        Ok(())
    }
}

/// The number of keys is bound enough for small values, which a mod may set without waiting.
fn list_bytes(value: &v1::LiveValue) -> usize {
    match &value.value {
        Some(Value::Series(series)) if series.items.len() > SHORT_SERIES => {
            size_of_val(&series.items[..])
        }
        Some(Value::Points(points)) => size_of_val(&points.items[..]),
        Some(Value::Rows(rows)) => rows.encoded_len(),
        _ => 0,
    }
}

fn too_many_keys(most: usize, key: &str) -> Refusal {
    Refusal::new(
        "key",
        format!(
            "must fit the quota of {most} keys, got one more: {}",
            quote(key)
        ),
    )
}
