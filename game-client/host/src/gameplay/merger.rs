//! Merges all content on a thread of its own. An entry that has not changed stays the same `Arc`.

use std::collections::HashMap;
use std::sync::Arc;

use outrigger_proto::content::merge;
use outrigger_proto::{Envelope, v1};

use super::entries::ContentEntries;
use crate::background::{Lane, Priority, Threads};
use crate::content::is_granted;
use crate::mailbox::Mailbox;
use crate::message::{ModCall, PayloadFormats};

pub struct Merger {
    base: Arc<ContentEntries>,
    result: Arc<MergedContent>,
    is_running: bool,
    is_finished: bool,
    formats: PayloadFormats,
    lane: Lane,
    threads: Threads,
    mailbox: Mailbox<Self>,
}

pub struct MergeSource {
    pub entries: Arc<ContentEntries>,
    pub granted_permissions: Arc<[String]>,
}

#[derive(Default)]
pub struct MergedContent {
    pub entries: Arc<[Arc<ModCall>]>,
    pub conflicts: Vec<v1::Conflict>,
    /// The entries that patches have changed.
    patched: HashMap<Envelope, Arc<ModCall>>,
}

impl Merger {
    /// Merges `base` at once, so that the first snapshot has the game's entries.
    pub fn new(
        base: ContentEntries,
        formats: PayloadFormats,
        threads: &Threads,
        mailbox: Mailbox<Self>,
    ) -> Self {
        let base = Arc::new(base);
        Self {
            result: Arc::new(merge_sources(
                &base,
                &[],
                &MergedContent::default(),
                formats,
            )),
            base,
            is_running: false,
            is_finished: false,
            formats,
            lane: Lane::new(threads, "content", Priority::Relay),
            threads: threads.clone(),
            mailbox,
        }
    }

    pub fn get_result(&self) -> &MergedContent {
        &self.result
    }

    pub fn is_running(&self) -> bool {
        self.is_running
    }

    /// Returns whether a merge has finished since the last call.
    pub fn take_is_finished(&mut self) -> bool {
        std::mem::take(&mut self.is_finished)
    }

    pub fn start(&mut self, sources: Vec<MergeSource>) {
        self.is_running = true;
        let (base, previous) = (Arc::clone(&self.base), Arc::clone(&self.result));
        let (formats, threads, mailbox) =
            (self.formats, self.threads.clone(), self.mailbox.clone());
        self.lane.run(move || {
            let merge = || Arc::new(merge_sources(&base, &sources, &previous, formats));
            let result = threads
                .catch_panic("merging content", merge)
                .unwrap_or(previous);
            mailbox.post(move |merger| {
                (merger.result, merger.is_running, merger.is_finished) = (result, false, true);
            });
        });
    }
}

fn merge_sources(
    base: &ContentEntries,
    mods: &[MergeSource],
    previous: &MergedContent,
    formats: PayloadFormats,
) -> MergedContent {
    let owners: Vec<_> = [base]
        .into_iter()
        .chain(mods.iter().map(|it| &*it.entries))
        .collect();
    let sources: Vec<_> = owners.iter().map(|it| &it.source).collect();
    let merged = merge(&sources, |index, entry| {
        index == 0 || is_granted(&mods[index - 1].granted_permissions, &entry.sdk.permission)
    });
    let mut patched = HashMap::new();
    let entries = merged.entries.into_iter().map(|entry| {
        let original = &owners[entry.source_index].calls[entry.entry_index];
        let Some(payload) = entry.patched else {
            return Arc::clone(original);
        };
        let envelope = Envelope {
            number: original.entry().number,
            payload,
        };
        let patched_by: Vec<_> = entry
            .patched_by
            .iter()
            .map(|&it| owners[it].mod_id.clone())
            .collect();
        let call = match previous.patched.get(&envelope) {
            Some(it) if it.mod_id == original.mod_id && it.patched_by == patched_by => {
                Arc::clone(it)
            }
            _ => {
                let mut call = ModCall::new(
                    &original.mod_id,
                    original.get_shared_entry(),
                    envelope.clone(),
                    0,
                    formats,
                );
                call.patched_by = patched_by;
                Arc::new(call)
            }
        };
        patched.insert(envelope, Arc::clone(&call));
        call
    });
    MergedContent {
        entries: entries.collect(),
        conflicts: merged.conflicts,
        patched,
    }
}
