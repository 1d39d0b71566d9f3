//! Content: the tables that the game and all mods build together from entries and patches.

mod merge;
mod patch;

use std::sync::Arc;

use bytes::Bytes;

pub use self::merge::{Merged, MergedEntry, merge};
pub(crate) use self::patch::Patch;
use crate::contract::Entry;
use crate::schema::FieldSchema;
use crate::schema::wire::{self, Raw};
use crate::{Contract, Refusal, v1};

/// The entries and patches of one mod, or the game's own entries.
#[derive(Clone, Debug)]
pub struct ContentSource {
    mod_id: String,
    entries: Vec<SourceEntry>,
    patches: Vec<Patch>,
}

#[derive(Clone, Debug)]
struct SourceEntry {
    declaration: Arc<Entry>,
    key: Bytes,
    payload: Bytes,
}

impl ContentSource {
    /// An empty source. The game's `mod_id` is empty.
    pub fn new(mod_id: &str) -> Self {
        Self {
            mod_id: mod_id.to_owned(),
            entries: Vec::new(),
            patches: Vec::new(),
        }
    }

    /// Adds an entry whose `payload` has already passed the check of `declaration`.
    pub fn push_entry(&mut self, declaration: &Arc<Entry>, payload: Bytes) {
        let key_number = declaration.find_key_field().map(|field| field.number);
        let mut rest = &payload[..];
        let mut records = std::iter::from_fn(|| wire::next_record(&mut rest));
        let key = match records.find(|(number, _)| Some(*number) == key_number) {
            Some((_, Raw::Bytes(key))) => payload.slice_ref(key),
            _ => Bytes::new(),
        };
        self.entries.push(SourceEntry {
            declaration: Arc::clone(declaration),
            key,
            payload,
        });
    }

    /// Adds a patch. Fails unless it names content, has a key, and has only known fields.
    pub fn push_patch(
        &mut self,
        contract: &Contract,
        patch: &v1::ContentPatch,
    ) -> Result<(), Refusal> {
        self.patches.push(Patch::parse(contract, patch, None)?);
        Ok(())
    }
}

impl Entry {
    /// The field that the `key` option names, if this declaration is content.
    pub fn find_key_field(&self) -> Option<&FieldSchema> {
        self.payload.find_field(&self.sdk.key)
    }
}
