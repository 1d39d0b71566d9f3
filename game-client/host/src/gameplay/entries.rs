//! One mod's entries and patches, or the game's own entries.

use std::sync::Arc;

use outrigger_proto::check::CheckedCall;
use outrigger_proto::content::ContentSource;
use outrigger_proto::schema::Flow;
use outrigger_proto::{Contract, Envelope, Refusal, v1};
use prost::Message;
use xxhash_rust::xxh3::Xxh3;

use crate::message::{ModCall, PayloadFormats};

pub struct ContentEntries {
    pub mod_id: String,
    pub source: ContentSource,
    /// Each entry as the game receives it if no patch changes it, in the order of `source`.
    pub calls: Vec<Arc<ModCall>>,
    /// Zero if there are no entries and no patches.
    pub hash: u128,
}

pub struct ContentEntriesBuilder {
    entries: ContentEntries,
    hasher: Option<Xxh3>,
    formats: PayloadFormats,
}

impl ContentEntries {
    fn new(mod_id: &str) -> Self {
        Self {
            mod_id: mod_id.to_owned(),
            source: ContentSource::new(mod_id),
            calls: Vec::new(),
            hash: 0,
        }
    }

    /// Checks the arguments of `Builder::base_content`.
    pub fn from_base_content(
        contract: &Contract,
        base_content: &[(String, Vec<String>)],
        formats: PayloadFormats,
    ) -> Result<Self, Refusal> {
        let mut builder = ContentEntriesBuilder::new("", formats);
        for (name, texts) in base_content {
            let locate = |refusal: Refusal| refusal.within(name).within("baseContent");
            let entry = contract
                .calls()
                .named(name)
                .map_err(|it| it.within("baseContent"))?;
            if entry.sdk.key.is_empty() {
                return Err(locate(Refusal::new(
                    "",
                    "must be a declaration with a `key` option",
                )));
            }
            for (index, text) in texts.iter().enumerate() {
                let envelope = entry
                    .read_json(text, Flow::ToMod)
                    .map_err(|it| locate(it.at(index)))?;
                builder.push_entry(ModCall::new("", entry, envelope, 0, formats));
            }
        }
        Ok(builder.finish())
    }
}

impl Default for ContentEntries {
    fn default() -> Self {
        Self::new("")
    }
}

impl ContentEntriesBuilder {
    pub fn new(mod_id: &str, formats: PayloadFormats) -> Self {
        Self {
            entries: ContentEntries::new(mod_id),
            hasher: None,
            formats,
        }
    }

    pub fn push_call(&mut self, call: &CheckedCall) {
        self.push_entry(ModCall::from_checked(
            &self.entries.mod_id,
            call,
            self.formats,
        ));
    }

    pub fn push_patch(&mut self, contract: &Contract, call: &CheckedCall) -> Result<(), Refusal> {
        self.update_hash(call.envelope());
        let patch = v1::ContentPatch::decode(&call.envelope().payload[..])?;
        self.entries.source.push_patch(contract, &patch)
    }

    pub fn finish(self) -> ContentEntries {
        let hash = self.hasher.map_or(0, |it| it.digest128());
        ContentEntries {
            hash,
            ..self.entries
        }
    }

    fn push_entry(&mut self, call: ModCall) {
        let envelope = call.argument.get_envelope();
        self.update_hash(envelope);
        (self.entries.source).push_entry(call.get_shared_entry(), envelope.payload.clone());
        self.entries.calls.push(Arc::new(call));
    }

    fn update_hash(&mut self, Envelope { number, payload }: &Envelope) {
        let hasher = self.hasher.get_or_insert_default();
        hasher.update(&number.to_le_bytes());
        hasher.update(&payload.len().to_le_bytes());
        hasher.update(payload);
    }
}
