//! The effects of one dispatch. Those of each handler are applied together or not at all.

use std::time::{Duration, Instant};

use bytes::Bytes;
use outrigger_proto::Refusal;
use outrigger_proto::limits::CALL_BATCH_BYTES;
use outrigger_proto::v1::{NumberedCall, StorageWrite};

use super::data::{ModData, Store};
use super::io::WorkerIo;
use super::service_message::ServiceMessage;

/// A long dispatch sends its committed calls at either threshold, so the game works in parallel.
const EARLY_FLUSH_BYTES: usize = 64 << 10;
const EARLY_FLUSH_DELAY: Duration = Duration::from_millis(10);

/// Dropping it discards the uncommitted calls and rolls back their writes.
pub struct Transaction<'a> {
    data: &'a mut ModData,
    /// The inverse of each uncommitted write.
    undo_log: Vec<(Store, StorageWrite)>,
    uncommitted: CallBuffer,
    committed: CallBuffer,
    hook_answers: Vec<(u64, Option<Bytes>)>,
    flushed_at: Instant,
}

#[derive(Default)]
struct CallBuffer {
    calls: Vec<NumberedCall>,
    service_messages: Vec<ServiceMessage>,
    cost_bytes: usize,
}

impl<'a> Transaction<'a> {
    pub fn new(data: &'a mut ModData) -> Self {
        Self {
            data,
            undo_log: Vec::new(),
            uncommitted: CallBuffer::default(),
            committed: CallBuffer::default(),
            hook_answers: Vec::new(),
            flushed_at: Instant::now(),
        }
    }

    /// Returns the mod's stores, with the uncommitted writes.
    pub fn get_data(&self) -> &ModData {
        self.data
    }

    /// Flushes until a call of `cost_bytes` fits the batch. A handler's calls are split only if they
    /// alone exceed [`CALL_BATCH_BYTES`].
    pub fn reserve(&mut self, cost_bytes: usize, io: &mut impl WorkerIo) {
        let handler_bytes = self.uncommitted.cost_bytes + cost_bytes;
        if handler_bytes > CALL_BATCH_BYTES {
            self.commit();
        }
        if handler_bytes > CALL_BATCH_BYTES
            || handler_bytes + self.committed.cost_bytes > CALL_BATCH_BYTES
        {
            self.flush(io);
        }
    }

    pub fn write_value(&mut self, store: Store, write: StorageWrite) -> Result<(), Refusal> {
        let inverse = self.data.get_store_mut(store).replace(write)?;
        self.undo_log.push((store, inverse));
        Ok(())
    }

    pub fn add_call(&mut self, call: NumberedCall, cost_bytes: usize) {
        self.uncommitted.calls.push(call);
        self.uncommitted.cost_bytes += cost_bytes;
    }

    pub fn add_service_message(&mut self, message: ServiceMessage) {
        self.uncommitted.service_messages.push(message);
    }

    /// The answer is sent after the calls that preceded it.
    pub fn add_hook_answer(&mut self, ticket: u64, answer: Option<Bytes>) {
        self.hook_answers.push((ticket, answer));
    }

    /// Marks the effects so far as final.
    pub fn commit(&mut self) {
        self.undo_log.clear();
        self.committed.calls.append(&mut self.uncommitted.calls);
        (self.committed.service_messages).append(&mut self.uncommitted.service_messages);
        self.committed.cost_bytes += std::mem::take(&mut self.uncommitted.cost_bytes);
    }

    pub fn is_flush_due(&self) -> bool {
        self.committed.cost_bytes >= EARLY_FLUSH_BYTES
            || self.flushed_at.elapsed() >= EARLY_FLUSH_DELAY
    }

    /// Sends the committed calls as one batch.
    pub fn flush(&mut self, io: &mut impl WorkerIo) {
        let CallBuffer {
            calls,
            service_messages,
            cost_bytes,
        } = std::mem::take(&mut self.committed);
        if !calls.is_empty() {
            io.send_calls(calls, cost_bytes);
            self.flushed_at = Instant::now();
        }
        for message in service_messages {
            io.send_service_message(message);
        }
        if self.uncommitted.calls.is_empty() {
            (self.hook_answers.drain(..)).for_each(|(ticket, value)| io.answer_hook(ticket, value));
        }
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        // In reverse order each step restores an earlier state, which was within the quota.
        while let Some((store, write)) = self.undo_log.pop() {
            let _ = self.data.get_store_mut(store).replace(write);
        }
    }
}
