//! Checks and decodes what mods send, before the bridge applies it.
//!
//! A small message is decoded at once. A commit or a large message is decoded on a thread of its
//! mod's own, and that mod's later messages follow it there to preserve their order. The bridge
//! therefore does a bounded amount of work for each message, and no mod waits for another.

mod calls;
mod commit;
mod download;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use outrigger_proto::check::Caller;
use outrigger_proto::contract::Entry;
use outrigger_proto::transport::Connection;
use outrigger_proto::{Refusal, v1};
use prost::Message;
use prost::bytes::Bytes;

pub use self::calls::{CallAction, CallDecoder, DecodedCall};
use self::calls::{DecodeError, decode_answer};
pub use self::commit::{CheckedCommit, CommitError};
use self::download::Downloads;
use crate::background::{CpuAccount, Lane, Priority, Threads};
use crate::gameplay::ModGameplay;
use crate::mailbox::Mailbox;
use crate::message::{Payload, PayloadFormats};

/// The largest cost, in bytes after expansion, that the bridge decodes itself.
const INLINE_BYTES: usize = 32 << 10;
/// The largest cost of any message. The sidecar's own limits are lower.
const MAX_BYTES: usize = 64 << 20;
/// At this many queued bytes the host stops reading the session. Credit holds a correct sidecar
/// far below it.
const BACKLOG_BYTES: usize = 256 << 20;
const JOB_OVERHEAD_BYTES: usize = 1024;

/// A message about one mod, ready to apply. Each `worker` has the sidecar's generation.
pub enum ModMessage {
    Commit {
        worker: v1::WorkerId,
        commit: Result<Box<(CheckedCommit, ModGameplay)>, CommitError>,
        cpu: Arc<CpuAccount>,
        was_downloaded: bool,
    },
    Calls {
        worker: v1::WorkerId,
        calls: Result<Vec<DecodedCall>, Refusal>,
        cost_bytes: u32,
        save_epoch: u64,
    },
    HookAnswer {
        worker: v1::WorkerId,
        ticket: u64,
        entry: Arc<Entry>,
        value: Result<Payload, Refusal>,
    },
    /// The worker's handler chose not to answer.
    HookDeclined {
        mod_id: String,
        ticket: u64,
    },
    HookHandlers(v1::WorkerId, Vec<u32>),
    DeliveryAck(v1::DeliveryAck),
    SaveRequest(String),
    SaveBarrierAck(v1::SaveBarrierAck),
    Withdraw(String),
    StorageRequest(String),
    DataRemoved(String),
}

/// What checking a commit needs to know about its mod and the player.
pub struct CommitContext {
    pub caller: Caller,
    pub language: String,
}

pub struct Intake {
    decoder: Arc<CallDecoder>,
    /// By mod id, for the mods that have committed in this session.
    lanes: HashMap<String, ModLane>,
    downloads: Downloads,
    decoded: VecDeque<(String, ModMessage)>,
    queued_bytes: usize,
    /// Increases with each session, so that a job's result can be recognised as stale.
    epoch: u64,
    cores_per_mod: f64,
    threads: Threads,
    mailbox: Mailbox<Self>,
}

struct ModLane {
    lane: Lane,
    cpu: Arc<CpuAccount>,
    /// The messages that are queued, being decoded or in `Intake::decoded`.
    pending_count: usize,
    pending_commit_count: usize,
    /// The highest generation that has committed.
    generation: u64,
}

impl Intake {
    pub fn new(
        decoder: CallDecoder,
        cores_per_mod: f64,
        threads: &Threads,
        mailbox: Mailbox<Self>,
    ) -> Self {
        Self {
            decoder: Arc::new(decoder),
            lanes: HashMap::new(),
            downloads: Downloads::default(),
            decoded: VecDeque::new(),
            queued_bytes: 0,
            epoch: 0,
            cores_per_mod,
            threads: threads.clone(),
            mailbox,
        }
    }

    pub fn receive_commit(
        &mut self,
        worker: v1::WorkerId,
        commit: v1::Commit,
        context: CommitContext,
    ) {
        if self.start_generation(&worker) {
            let bytes = commit.encoded_len();
            self.queue_commit(worker, context, bytes, false, || Ok(commit));
        }
    }

    /// Downloads a commit that is too large for the session, and then treats it as any other.
    pub fn download_commit(
        &mut self,
        worker: v1::WorkerId,
        connection: Connection,
        context: CommitContext,
    ) {
        if !self.start_generation(&worker) {
            return;
        }
        let (mailbox, on_wire) = (self.mailbox.clone(), worker.clone());
        self.downloads.start(connection, worker, move |download| {
            mailbox.post(move |intake| {
                if intake.downloads.finish(&on_wire.mod_id, download.number) {
                    intake.queue_commit(on_wire, context, 0, true, || download.decode());
                }
            });
        });
    }

    /// Returns the batch if it can be applied at once.
    pub fn receive_calls(&mut self, batch: v1::CallBatch) -> Option<ModMessage> {
        let (worker, cost_bytes, save_epoch) = (batch.worker?, batch.cost_bytes, batch.save_epoch);
        let (decoder, calls, mod_id) = (
            Arc::clone(&self.decoder),
            batch.calls,
            worker.mod_id.clone(),
        );
        let encoded_bytes = calls.iter().map(Message::encoded_len).sum();
        self.decode_message(
            worker,
            encoded_bytes,
            move |max_bytes| decoder.decode(&mod_id, &calls, max_bytes),
            move |worker, calls| ModMessage::Calls {
                worker,
                calls,
                cost_bytes,
                save_epoch,
            },
        )
    }

    /// Returns the answer if it can be applied at once.
    pub fn receive_answer(
        &mut self,
        worker: v1::WorkerId,
        ticket: u64,
        (entry, formats): (Arc<Entry>, PayloadFormats),
        value: Bytes,
    ) -> Option<ModMessage> {
        let hook = Arc::clone(&entry);
        self.decode_message(
            worker,
            value.len(),
            move |max_bytes| decode_answer(&hook, &value, formats, max_bytes),
            move |worker, value| ModMessage::HookAnswer {
                worker,
                ticket,
                entry,
                value,
            },
        )
    }

    /// Returns `message`, which needs no decoding, unless earlier ones of `mod_id` are pending.
    pub fn receive_in_order(&mut self, mod_id: &str, message: ModMessage) -> Option<ModMessage> {
        if matches!(message, ModMessage::Withdraw(_)) {
            self.downloads.cancel(mod_id);
        }
        if self
            .lanes
            .get(mod_id)
            .is_none_or(|it| it.pending_count == 0)
        {
            return Some(message);
        }
        self.queue_job(mod_id, 0, |_| message);
        None
    }

    /// Removes the next message that a mod's thread has decoded.
    pub fn pop_decoded(&mut self) -> Option<ModMessage> {
        let (mod_id, message) = self.decoded.pop_front()?;
        if let Some(lane) = self.lanes.get_mut(&mod_id) {
            lane.pending_count -= 1;
            if matches!(message, ModMessage::Commit { .. }) {
                lane.pending_commit_count -= 1;
                // Most mods send nothing large after their commit.
                if lane.pending_count == 0 {
                    lane.lane.release_thread();
                }
            }
        }
        Some(message)
    }

    pub fn has_committed(&self, mod_id: &str) -> bool {
        self.lanes.contains_key(mod_id)
    }

    pub fn has_pending_commit(&self, mod_id: &str) -> bool {
        let is_decoding = |it: &ModLane| it.pending_count > 0 && it.pending_commit_count > 0;
        self.downloads.is_active(mod_id) || self.lanes.get(mod_id).is_some_and(is_decoding)
    }

    pub fn is_idle(&self) -> bool {
        self.queued_bytes == 0
    }

    pub fn is_overloaded(&self) -> bool {
        self.queued_bytes > BACKLOG_BYTES
    }

    /// Discards the state of the mods that are no longer listed.
    pub fn retain_mods(&mut self, is_listed: impl Fn(&str) -> bool) {
        self.lanes
            .retain(|id, lane| lane.pending_count > 0 || is_listed(id));
        self.downloads.retain(is_listed);
    }

    /// Lets every queued message be decoded without delay, at shutdown.
    pub fn stop_throttling(&self) {
        self.lanes.values().for_each(|lane| lane.cpu.close());
    }

    /// Discards everything, at the end of a session.
    pub fn clear(&mut self) {
        self.lanes.clear();
        self.downloads.retain(|_| false);
        self.decoded.clear();
        (self.queued_bytes, self.epoch) = (0, self.epoch + 1);
    }

    /// Returns false unless `worker` is newer than every worker of its mod that has committed.
    fn start_generation(&mut self, worker: &v1::WorkerId) -> bool {
        let previous = self.lanes.get(&worker.mod_id);
        if previous.is_some_and(|lane| lane.generation >= worker.generation) {
            return false;
        }
        self.downloads.cancel(&worker.mod_id);
        let lane = self.lanes.entry(worker.mod_id.clone());
        let lane = lane.or_insert_with(|| ModLane {
            lane: Lane::new(&self.threads, "decode", Priority::Background),
            cpu: Arc::new(CpuAccount::new(self.cores_per_mod)),
            pending_count: 0,
            pending_commit_count: 0,
            generation: 0,
        });
        lane.generation = worker.generation;
        true
    }

    /// A commit is not charged: the limit on restarts bounds its rate.
    fn queue_commit(
        &mut self,
        worker: v1::WorkerId,
        context: CommitContext,
        encoded_bytes: usize,
        was_downloaded: bool,
        read: impl FnOnce() -> Result<v1::Commit, CommitError> + Send + 'static,
    ) {
        let decoder = Arc::clone(&self.decoder);
        (self.lanes.entry(worker.mod_id.clone())).and_modify(|it| it.pending_commit_count += 1);
        self.queue_job(&worker.mod_id.clone(), encoded_bytes, move |cpu| {
            let check =
                |commit| CheckedCommit::new(commit, context.caller, &context.language, &decoder);
            ModMessage::Commit {
                worker,
                commit: read().and_then(check).map(Box::new),
                cpu: Arc::clone(cpu),
                was_downloaded,
            }
        });
    }

    /// `decode` gets the largest cost that it may accept.
    fn decode_message<T>(
        &mut self,
        worker: v1::WorkerId,
        encoded_bytes: usize,
        decode: impl Fn(usize) -> Result<T, DecodeError> + Send + 'static,
        wrap: impl FnOnce(v1::WorkerId, Result<T, Refusal>) -> ModMessage + Send + 'static,
    ) -> Option<ModMessage> {
        let lane = self.lanes.get(&worker.mod_id);
        if lane?.pending_count == 0 && encoded_bytes <= INLINE_BYTES {
            match decode(INLINE_BYTES) {
                Err(DecodeError::TooCostly { .. }) => {}
                result => return Some(wrap(worker, result.map_err(Refusal::from))),
            }
        }
        self.queue_job(&worker.mod_id.clone(), encoded_bytes, move |cpu| {
            cpu.wait_until_ready();
            wrap(
                worker,
                cpu.charge(|| decode(MAX_BYTES)).map_err(Refusal::from),
            )
        });
        None
    }

    fn queue_job(
        &mut self,
        mod_id: &str,
        encoded_bytes: usize,
        job: impl FnOnce(&Arc<CpuAccount>) -> ModMessage + Send + 'static,
    ) {
        let Some(lane) = self.lanes.get_mut(mod_id) else {
            return;
        };
        let (bytes, epoch) = (encoded_bytes + JOB_OVERHEAD_BYTES, self.epoch);
        self.queued_bytes += bytes;
        lane.pending_count += 1;
        let (cpu, threads) = (Arc::clone(&lane.cpu), self.threads.clone());
        let (mailbox, mod_id) = (self.mailbox.clone(), mod_id.to_owned());
        lane.lane.run(move || {
            let span = tracing::debug_span!("mod", id = mod_id);
            let message = span.in_scope(|| threads.catch_panic("decoding a message", || job(&cpu)));
            // Later calls must not be applied without the lost ones.
            let message = message.unwrap_or_else(|| ModMessage::Withdraw(mod_id.clone()));
            mailbox.post(move |intake| {
                if intake.epoch == epoch {
                    intake.queued_bytes -= bytes;
                    intake.decoded.push_back((mod_id, message));
                }
            });
        });
    }
}

impl Drop for ModLane {
    fn drop(&mut self) {
        self.cpu.close();
    }
}
