//! The write-behind queue: one atomic batch is being written while the next one fills.
//! A key written twice in a batch is stored once, so the quotas bound the queue however
//! slow the disk is.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, mpsc};

use outrigger_proto::v1;
use parking_lot::Mutex;

use super::merge::ExternalChanges;
use super::saved::write_durably;
use crate::store::{Change, Store, StoreError};

pub type WriteResult = Result<(), StoreError>;

#[derive(Default)]
pub struct WriteQueue {
    filling: Batch,
    /// Being written, or waiting for a retry.
    in_flight: Option<Batch>,
    /// Each write is rebased on these until `finish` hands them to the caches.
    external_changes: Arc<Mutex<ExternalChanges>>,
    /// Workers, and the last write of each that has become durable.
    durable_writes: Vec<(v1::WorkerId, u64)>,
}

#[derive(Default)]
struct Batch {
    /// Cleared before the changes apply.
    erased_prefixes: Vec<String>,
    changes: BTreeMap<Vec<u8>, PendingChange>,
    /// By mod id, the generation of its worker and the id of its last write.
    last_writes: HashMap<String, (u64, u64)>,
    waiters: Vec<mpsc::SyncSender<WriteResult>>,
}

struct PendingChange {
    value: Option<Vec<u8>>,
    /// Before this batch. If not, removing the key needs no write.
    existed: bool,
}

impl WriteQueue {
    /// `existed` may be false only if the key has no value now.
    pub fn push(&mut self, Change { key, value }: Change, existed: bool) {
        match self.filling.changes.entry(key) {
            Entry::Occupied(pending) if value.is_none() && !pending.get().existed => {
                drop(pending.remove())
            }
            Entry::Occupied(mut pending) => pending.get_mut().value = value,
            Entry::Vacant(_) if value.is_none() && !existed => {}
            Entry::Vacant(slot) => drop(slot.insert(PendingChange { value, existed })),
        }
    }

    pub fn erase_prefix(&mut self, prefix: String) {
        self.filling.erase_prefix(prefix);
    }

    /// Makes `take_durable_writes` return this write once everything queued is durable.
    pub fn track_write(&mut self, worker: &v1::WorkerId, write_id: u64) {
        (self.filling.last_writes).insert(worker.mod_id.clone(), (worker.generation, write_id));
    }

    /// The receiver gets a result once everything queued is durable, or the store has failed.
    pub fn add_waiter(&mut self) -> mpsc::Receiver<WriteResult> {
        let (sender, receiver) = mpsc::sync_channel(1);
        self.filling.waiters.push(sender);
        receiver
    }

    pub fn take_durable_writes(&mut self) -> Vec<(v1::WorkerId, u64)> {
        std::mem::take(&mut self.durable_writes)
    }

    /// Puts the next batch in flight, unless one is. An empty one needs `even_if_empty`.
    pub fn start_batch(&mut self, even_if_empty: bool) -> bool {
        let can_start = self.in_flight.is_none() && (even_if_empty || !self.filling.is_empty());
        if can_start {
            self.in_flight = Some(std::mem::take(&mut self.filling));
        }
        can_start
    }

    /// Puts everything in flight, for the write at shutdown. False if there is nothing.
    pub fn start_final_batch(&mut self) -> bool {
        // The batch in flight may yet fail, so it is written again.
        let batch = self.in_flight.get_or_insert_default();
        let mut later = std::mem::take(&mut self.filling);
        for prefix in later.erased_prefixes {
            batch.erase_prefix(prefix);
        }
        batch.changes.append(&mut later.changes);
        batch.has_changes()
    }

    /// Whether a caller waits for the batch in flight.
    pub fn has_waiters(&self) -> bool {
        (self.in_flight.as_ref()).is_some_and(|batch| !batch.waiters.is_empty())
    }

    /// Returns a job that reads the store's status, for the store's thread.
    pub fn create_status_job(&self) -> impl FnOnce(&dyn Store) -> Option<v1::StoreStatus> + use<> {
        let external_changes = Arc::clone(&self.external_changes);
        move |store| {
            let status = store.get_status();
            // A status that says writable ends the polling, so no takeover may go unnoticed.
            external_changes.lock().collect(store).ok().map(|()| status)
        }
    }

    /// Returns the job that writes the batch in flight, for the store's thread.
    pub fn create_write_job(&self) -> impl FnOnce(&dyn Store) -> WriteResult + use<> {
        let (mut erased_prefixes, mut changes) = (Vec::new(), Vec::new());
        if let Some(batch) = &self.in_flight {
            erased_prefixes.clone_from(&batch.erased_prefixes);
            changes.extend(batch.changes.iter().map(|(key, pending)| Change {
                key: key.clone(),
                value: pending.value.clone(),
            }));
        }
        let external_changes = Arc::clone(&self.external_changes);
        move |store| {
            // Only one job runs at a time, and `finish` only between jobs.
            let mut external_changes = external_changes.lock();
            external_changes.collect(store)?;
            for Change { key, value } in &mut changes {
                external_changes.rebase(key, value);
            }
            if changes.is_empty() && erased_prefixes.is_empty() {
                return Ok(());
            }
            write_durably(store, &erased_prefixes, changes)
        }
    }

    /// Takes a job's result. After an error the batch stays in flight, to be retried.
    /// Returns what another copy of the game has changed, on which the queue is now based.
    pub fn finish(&mut self, result: &WriteResult) -> ExternalChanges {
        let mut batch = self.in_flight.take().unwrap_or_default();
        let external_changes = std::mem::take(&mut *self.external_changes.lock());
        if !external_changes.is_empty() {
            for (key, pending) in batch.changes.iter_mut().chain(&mut self.filling.changes) {
                external_changes.rebase(key, &mut pending.value);
                pending.existed = true;
            }
        }
        batch.notify_waiters(result);
        if result.is_err() {
            self.filling.notify_waiters(result);
            self.in_flight = Some(batch);
        } else {
            for (mod_id, (generation, write_id)) in batch.last_writes {
                (self.durable_writes).push((v1::WorkerId { mod_id, generation }, write_id));
            }
        }
        external_changes
    }
}

impl Batch {
    fn is_empty(&self) -> bool {
        !self.has_changes() && self.last_writes.is_empty() && self.waiters.is_empty()
    }

    fn has_changes(&self) -> bool {
        !self.changes.is_empty() || !self.erased_prefixes.is_empty()
    }

    fn erase_prefix(&mut self, prefix: String) {
        (self.changes).retain(|key, _| !key.starts_with(prefix.as_bytes()));
        self.erased_prefixes.push(prefix);
    }

    fn notify_waiters(&mut self, result: &WriteResult) {
        for waiter in self.waiters.drain(..) {
            let _ = waiter.try_send(result.clone());
        }
    }
}
