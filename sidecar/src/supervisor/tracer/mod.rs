//! Copies what mods receive and do to the readers of `Mods/Trace`.
//!
//! With no reader, each method costs one atomic load. Each reader has a bounded queue, and its
//! records are converted to JSON on another thread.

mod record;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use outrigger_proto::contract::Entry;
use outrigger_proto::flow::{BoundedQueue, Dequeued, DropPolicy, Load};
use outrigger_proto::schema::Flow;
use outrigger_proto::v1::{Fault, TraceEntry, TraceKind, TraceRequest};
use parking_lot::Mutex;
use tokio::sync::Notify;

pub use self::record::TraceRecord;
use crate::worker::DispatchSummary;

/// Each reader costs the sidecar's thread a copy of each record.
const MAX_READERS: usize = 16;
/// At this load, a reader misses records.
const QUEUE_LIMIT: Load = Load::new(16_384, 16 << 20);
/// A reader takes records up to this load at a time.
const BATCH_LIMIT: Load = Load::new(256, 256 << 10);

#[derive(Clone, Default)]
pub struct Tracer(Arc<Shared>);

#[derive(Default)]
struct Shared {
    has_readers: AtomicBool,
    queues: Mutex<Vec<Arc<ReaderQueue>>>,
}

struct ReaderQueue {
    filter: TraceRequest,
    records: Mutex<BoundedQueue<TraceRecord>>,
    filled: Notify,
}

/// Dropping it ends the trace.
pub struct TraceReader {
    tracer: Tracer,
    queue: Arc<ReaderQueue>,
}

#[derive(Debug, thiserror::Error)]
#[error("{MAX_READERS} traces are open already; close one")]
pub struct TooManyReaders;

impl Tracer {
    /// The reader's first record has the kind `Start`.
    pub fn subscribe(&self, filter: TraceRequest) -> Result<TraceReader, TooManyReaders> {
        let mut queues = self.0.queues.lock();
        if queues.len() >= MAX_READERS {
            return Err(TooManyReaders);
        }
        let queue = Arc::new(ReaderQueue {
            filter,
            records: BoundedQueue::new(QUEUE_LIMIT, QUEUE_LIMIT).into(),
            filled: Notify::new(),
        });
        queue.push(|| TraceRecord::new(TraceKind::Start, "", "", 0));
        queues.push(queue.clone());
        self.0.has_readers.store(true, Relaxed);
        let tracer = self.clone();
        Ok(TraceReader { tracer, queue })
    }

    pub fn is_active(&self) -> bool {
        self.0.has_readers.load(Relaxed)
    }

    /// Adds the payload or the answer of `entry`. `outcome` is `Ok(None)` for a hook that the mod
    /// chose not to answer, and an error for a rejected query.
    pub fn add_message(
        &self,
        kind: TraceKind,
        mod_id: &str,
        entry: &Entry,
        number: u64,
        outcome: Result<Option<&[u8]>, &str>,
    ) {
        self.add(&[mod_id], entry.name(), || {
            let record = TraceRecord::new(kind, mod_id, entry.name(), number);
            let (schema, flow) = match kind {
                TraceKind::Call | TraceKind::Query => (Some(&entry.payload), Flow::FromMod),
                TraceKind::QueryAnswer => (entry.answer.as_ref(), Flow::ToMod),
                TraceKind::HookAnswer => (entry.answer.as_ref(), Flow::FromMod),
                _ => (Some(&entry.payload), Flow::ToMod),
            };
            match (outcome, schema) {
                (Err(error), _) => record.with_error(error),
                (Ok(Some(encoded)), Some(schema)) => record.with_message(encoded, schema, flow),
                _ => record,
            }
        });
    }

    /// Adds a request, a response or a publication. A publication has no `caller_id`.
    pub fn add_service_message(
        &self,
        kind: TraceKind,
        caller_id: &str,
        provider_id: &str,
        name: &str,
        number: u64,
        json: Result<&[u8], &str>,
    ) {
        if !self.is_active() {
            return;
        }
        let name = format!("{provider_id}/{name}");
        let mod_id = match caller_id {
            "" => provider_id,
            _ => caller_id,
        };
        self.add(&[mod_id, provider_id], &name, || {
            let record = TraceRecord::new(kind, mod_id, &name, number);
            match json {
                Ok(json) => record.with_json(json),
                Err(error) => record.with_error(error),
            }
        });
    }

    /// Adds a dispatch that has just ended.
    pub fn add_dispatch(&self, mod_id: &str, summary: &DispatchSummary) {
        self.add(&[mod_id], summary.name, || {
            let mut record = TraceRecord::new(TraceKind::Dispatch, mod_id, summary.name, 0);
            let entry = &mut record.entry;
            entry.duration_ms = summary.duration.as_secs_f64() * 1000.0;
            entry.at_ms -= entry.duration_ms;
            entry.handler_count = summary.handler_count as u32;
            summary.location.clone_into(&mut entry.location);
            record
        });
    }

    pub fn add_fault(&self, mod_id: &str, fault: &Fault) {
        self.add(&[mod_id], &fault.during, || {
            let mut record = TraceRecord::new(TraceKind::Fault, mod_id, &fault.during, 0);
            record.entry.location.clone_from(&fault.location);
            record.with_error(&fault.message)
        });
    }

    /// Queues a record for each reader whose filter accepts `name` and one of `mod_ids`.
    fn add(&self, mod_ids: &[&str], name: &str, create_record: impl Fn() -> TraceRecord) {
        if !self.is_active() {
            return;
        }
        for queue in self.0.queues.lock().iter() {
            let TraceRequest { mod_id, names } = &queue.filter;
            if (mod_id.is_empty() || mod_ids.contains(&mod_id.as_str()))
                && (names.is_empty() || names.iter().any(|it| it == name))
            {
                queue.push(&create_record);
            }
        }
    }
}

impl ReaderQueue {
    fn push(&self, create_record: impl Fn() -> TraceRecord) {
        let mut records = self.records.lock();
        if records.is_dropping() {
            return records.push_gap(1);
        }
        let record = create_record();
        let load = record.measure_load();
        let _ = records.push(record, load, DropPolicy::Droppable);
        self.filled.notify_one();
    }

    fn pop_batch(&self) -> Vec<TraceRecord> {
        let (mut records, mut batch, mut load) = (self.records.lock(), Vec::new(), Load::default());
        while !load.reaches(BATCH_LIMIT)
            && let Some(element) = records.pop()
        {
            let record = match element {
                Dequeued::Item(record) => record,
                Dequeued::Gap(count) => {
                    let mut gap = TraceRecord::new(TraceKind::Gap, "", "", 0);
                    gap.entry.missed_count = count;
                    gap
                }
            };
            load += record.measure_load();
            batch.push(record);
        }
        batch
    }
}

impl TraceReader {
    /// Waits for at least one entry.
    pub async fn read_batch(&self) -> Vec<TraceEntry> {
        loop {
            let batch = self.queue.pop_batch();
            if !batch.is_empty() {
                let convert = || batch.into_iter().map(TraceRecord::into_entry).collect();
                return (tokio::task::spawn_blocking(convert).await).unwrap_or_default();
            }
            self.queue.filled.notified().await;
        }
    }
}

impl Drop for TraceReader {
    fn drop(&mut self) {
        let shared = &self.tracer.0;
        let mut queues = shared.queues.lock();
        queues.retain(|queue| !Arc::ptr_eq(queue, &self.queue));
        shared.has_readers.store(!queues.is_empty(), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn publish(tracer: &Tracer, number: u64) {
        tracer.add_service_message(TraceKind::Publication, "", "a", "b", number, Ok(b"1"));
    }

    #[test]
    fn a_slow_reader_gets_a_gap_with_the_missed_count_at_its_position() {
        let tracer = Tracer::default();
        let reader = tracer.subscribe(TraceRequest::default()).unwrap();
        (1..=20_000).for_each(|number| publish(&tracer, number));
        let mut records = reader.queue.pop_batch();
        publish(&tracer, 20_001);
        while !reader.queue.records.lock().is_empty() {
            records.extend(reader.queue.pop_batch());
        }
        let [before, gap, after] = records.last_chunk().unwrap();
        assert_eq!(gap.entry.kind(), TraceKind::Gap);
        assert_eq!(before.entry.number + gap.entry.missed_count, 20_000);
        assert_eq!(after.entry.number, 20_001);
    }

    #[test]
    fn readers_are_limited_and_tracing_stops_with_the_last_one() {
        let tracer = Tracer::default();
        let subscribe = || tracer.subscribe(TraceRequest::default()).ok();
        let readers = Vec::from_iter(std::iter::from_fn(subscribe));
        assert_eq!((readers.len(), tracer.is_active()), (MAX_READERS, true));
        drop(readers);
        assert!(!tracer.is_active());
    }
}
