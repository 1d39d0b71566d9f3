//! Merges this process's unsaved changes with what another copy of the game has saved.

use std::collections::BTreeMap;

use prost::encoding::{DecodeContext, decode_key, skip_field};

use super::saved::{self, PREFIX};
use crate::store::{Change, Store, StoreError};

/// The keys that the other copy changed, which this process's caches do not reflect yet.
#[derive(Default)]
pub struct ExternalChanges(BTreeMap<Vec<u8>, ExternalChange>);

pub struct ExternalChange {
    /// The value that both copies started from.
    base: Option<Vec<u8>>,
    pub theirs: Option<Vec<u8>>,
}

impl ExternalChanges {
    /// Adds the changes that `store` has found since the last call.
    pub fn collect(&mut self, store: &dyn Store) -> Result<(), StoreError> {
        for Change { key, value } in store.take_external_changes(PREFIX.as_bytes()) {
            let base = value.or_else(|| saved::get_default_value(&key));
            let theirs = store.get(&key)?;
            self.0.insert(key, ExternalChange { base, theirs });
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_entries(self) -> impl Iterator<Item = (Vec<u8>, ExternalChange)> {
        self.0.into_iter()
    }

    /// Changes the value that this process is about to write to `key`, so that it
    /// preserves the other copy's change.
    pub fn rebase(&self, key: &[u8], ours: &mut Option<Vec<u8>>) {
        if let Some(change) = self.0.get(key) {
            *ours = match ours.as_ref().filter(|_| saved::is_message(key)) {
                Some(ours) => change.merge_message(ours),
                None => change.theirs.clone(),
            };
        }
    }
}

impl ExternalChange {
    /// A three-way merge of protobuf fields and map entries. Where both copies changed
    /// the same one, theirs wins, because it has been acknowledged as durable.
    pub fn merge_message(&self, ours: &[u8]) -> Option<Vec<u8>> {
        let base = split_fields(self.base.as_deref().unwrap_or_default());
        let (ours, theirs) = (split_fields(ours), split_fields(self.theirs.as_ref()?));
        let is_added = |field: &&&[u8]| !base.contains(field);
        let unchanged = base
            .iter()
            .filter(|it| ours.contains(it) && theirs.contains(it));
        // A decoder keeps the last occurrence of a field.
        let merged = unchanged.chain(ours.iter().chain(&theirs).filter(is_added));
        Some(merged.copied().collect::<Vec<_>>().concat())
    }
}

fn split_fields(mut message: &[u8]) -> Vec<&[u8]> {
    let next_field = || {
        let start = message;
        let (tag, wire_type) = decode_key(&mut message).ok()?;
        skip_field(wire_type, tag, &mut message, DecodeContext::default()).ok()?;
        Some(&start[..start.len() - message.len()])
    };
    std::iter::from_fn(next_field).collect()
}
