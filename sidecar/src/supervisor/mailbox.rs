//! The messages that other mods have sent to one mod. Each sender has its own queue and its own
//! share of the recipient's time, so a costly sender delays only itself.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use outrigger_proto::flow::TokenBucket;
use outrigger_proto::v1::Budgets;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::timeout_at;

use crate::worker::{DEFAULT_TIMEOUT_MS, ServiceKind, ServiceMessage};

/// The limits of one sender's queue.
const MAX_QUEUED_COUNT: usize = 4096;
const MAX_QUEUED_BYTES: usize = 4 << 20;
/// How many of one sender's messages may have unsettled handlers. This keeps async handlers from
/// using up the recipient's queries, requests and timers.
const MAX_IN_FLIGHT: usize = 64;
/// An unsettled handler counts against that limit for at least this long.
const MIN_IN_FLIGHT_TIMEOUT: Duration = Duration::from_millis(DEFAULT_TIMEOUT_MS as u64);
/// One sender may cause this fraction of `sustainedCores` and of `callsPerSecond`.
const SENDER_SHARE: f64 = 0.5;
/// Each fault that a sender causes suspends it for the next of these, in seconds.
const SUSPENSIONS: [u64; 5] = [2, 10, 60, 600, 3600];
const MAX_THROTTLE_DELAY: Duration = Duration::from_secs(3600);

/// The mailboxes of one session, by the recipient's id.
#[derive(Default)]
pub struct Mailboxes(Mutex<BTreeMap<String, Arc<Mailbox>>>);

/// It outlives its mod's workers.
pub struct Mailbox {
    budgets: Budgets,
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    senders: BTreeMap<String, Sender>,
    /// Senders are served in turn, starting after this one.
    last_sender_id: String,
    last_number: u64,
}

#[derive(Clone)]
pub struct QueuedMessage {
    /// Its peer is the sender.
    pub message: ServiceMessage,
    /// For a request and its reply, the generation of the worker that made the request.
    pub caller_generation: u64,
    /// When a request times out.
    pub deadline: Option<Instant>,
}

struct Sender {
    queue: VecDeque<QueuedMessage>,
    queued_bytes: usize,
    queued_reply_count: usize,
    in_flight: Vec<InFlight>,
    /// In CPU seconds.
    share: TokenBucket,
    fault_count: usize,
    suspended_until: Option<Instant>,
    /// A publication was dropped since the queue was last empty.
    is_dropping: bool,
}

/// A request or a publication that a worker has received and not replied to.
struct InFlight {
    /// The number under which the worker received it.
    number: u64,
    worker_generation: u64,
    expires_at: Instant,
    queued: QueuedMessage,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PushError {
    #[error("the provider has too many of this mod's requests queued")]
    QueueFull,
    #[error("this mod is suspended for {0} s, because its message stopped the provider")]
    Suspended(u64),
    /// The publication was queued in place of older ones. Returned once until the queue empties.
    #[error("the oldest are being dropped")]
    StartedDropping,
}

impl Mailboxes {
    pub fn get_or_create(&self, mod_id: &str, budgets: &Budgets) -> Arc<Mailbox> {
        let mut mailboxes = self.0.lock();
        if let Some(mailbox) = mailboxes.get(mod_id) {
            return mailbox.clone();
        }
        let mailbox = Arc::new(Mailbox {
            budgets: *budgets,
            state: Mutex::default(),
            changed: Notify::new(),
        });
        mailboxes.insert(mod_id.to_owned(), mailbox.clone());
        mailbox
    }

    /// Returns those that hold a queued or in-flight message.
    pub fn list_nonempty(&self) -> Vec<(String, Arc<Mailbox>)> {
        let has_messages = |it: &Sender| !(it.queue.is_empty() && it.in_flight.is_empty());
        let mailboxes = self.0.lock();
        let nonempty =
            (mailboxes.iter()).filter(|(_, it)| it.state.lock().senders.values().any(has_messages));
        Vec::from_iter(nonempty.map(|(id, mailbox)| (id.clone(), mailbox.clone())))
    }

    pub fn has_queued_messages(&self) -> bool {
        let is_queued = |it: &Sender| !it.queue.is_empty();
        (self.0.lock().values()).any(|it| it.state.lock().senders.values().any(is_queued))
    }

    /// Resets the suspensions in which `mod_id` is the sender or the recipient.
    pub fn reset_suspensions(&self, mod_id: &str) {
        for (recipient_id, mailbox) in self.0.lock().iter() {
            for (sender_id, sender) in &mut mailbox.state.lock().senders {
                if recipient_id == mod_id || sender_id == mod_id {
                    (sender.fault_count, sender.suspended_until) = (0, None);
                }
            }
        }
    }
}

impl Mailbox {
    /// Always queues a reply, since the recipient's own requests bound their number.
    pub fn push(&self, queued: QueuedMessage, now: Instant) -> Result<(), PushError> {
        self.changed.notify_one();
        let (kind, sender_id) = (queued.message.kind(), queued.message.peer.clone());
        self.update_sender(&sender_id, |sender| {
            let suspension = sender.suspended_until.filter(|&until| until > now);
            if let Some(until) = suspension.filter(|_| !kind.is_reply()) {
                return Err(PushError::Suspended((until - now).as_secs() + 1));
            }
            let was_dropping = sender.is_dropping;
            while !kind.is_reply() && sender.is_full() {
                let index = (sender.find_queued(|it| it == ServiceKind::Publication))
                    .filter(|_| kind == ServiceKind::Publication);
                sender.remove_queued(index.ok_or(PushError::QueueFull)?);
                sender.is_dropping = true;
            }
            sender.queued_bytes += queued.message.estimate_heap_bytes();
            sender.queued_reply_count += usize::from(kind.is_reply());
            sender.queue.push_back(queued);
            match sender.is_dropping && !was_dropping {
                true => Err(PushError::StartedDropping),
                false => Ok(()),
            }
        })
    }

    /// Waits until there may be something to [`pop`](Self::pop). Cancel-safe.
    pub async fn wait_for_message(&self) {
        loop {
            match self.get_ready_time() {
                Some(ready_at) if ready_at <= Instant::now() => return,
                Some(ready_at) => drop(timeout_at(ready_at.into(), self.changed.notified()).await),
                None => self.changed.notified().await,
            }
        }
    }

    fn get_ready_time(&self) -> Option<Instant> {
        let mut state = self.state.lock();
        let waiting = state.senders.values_mut().filter(|it| !it.queue.is_empty());
        waiting.map(|it| it.get_ready_time(Instant::now())).min()
    }

    /// Takes the next message for the worker of this generation.
    pub fn pop(&self, worker_generation: u64, now: Instant) -> Option<ServiceMessage> {
        let state = &mut *self.state.lock();
        let senders = state.senders.iter_mut();
        let (sender_id, sender, index) = senders
            .filter_map(|(id, sender)| sender.find_next(now).map(|index| (id, sender, index)))
            .min_by_key(|(id, ..)| **id <= state.last_sender_id)?;
        state.last_sender_id.clone_from(sender_id);
        let mut queued = sender.remove_queued(index)?;
        if queued.message.kind().is_reply() {
            return (queued.caller_generation == worker_generation).then_some(queued.message);
        }
        if queued.deadline.is_some_and(|deadline| deadline <= now) {
            return None;
        }
        state.last_number += 1;
        let message = ServiceMessage {
            number: state.last_number,
            json: std::mem::take(&mut queued.message.json),
            ..queued.message.clone()
        };
        sender.in_flight.push(InFlight {
            number: message.number,
            worker_generation,
            expires_at: (now + MIN_IN_FLIGHT_TIMEOUT).max(queued.deadline.unwrap_or(now)),
            queued,
        });
        Some(message)
    }

    /// Removes and returns the in-flight message that `reply` answers.
    pub fn complete(&self, reply: &ServiceMessage) -> Option<QueuedMessage> {
        self.changed.notify_one();
        let mut state = self.state.lock();
        let in_flight = &mut state.senders.get_mut(&reply.peer)?.in_flight;
        let index = in_flight.iter().position(|it| it.number == reply.number)?;
        Some(in_flight.remove(index).queued)
    }

    /// Charges a sender for work that its messages caused.
    pub fn charge(&self, sender_id: &str, cpu_ms: f64, call_count: usize, now: Instant) {
        let budgets = &self.budgets;
        let call_seconds = budgets.sustained_cores() / f64::from(budgets.calls_per_second());
        let seconds = cpu_ms / 1000.0 + call_count as f64 * call_seconds;
        self.update_sender(sender_id, |sender| sender.share.charge(seconds, now));
    }

    /// Refuses a sender's messages for a while. Returns how long, and those that were queued.
    pub fn suspend(&self, sender_id: &str, now: Instant) -> (Duration, Vec<QueuedMessage>) {
        self.update_sender(sender_id, |sender| {
            let seconds = SUSPENSIONS[sender.fault_count.min(SUSPENSIONS.len() - 1)];
            let duration = Duration::from_secs(seconds);
            sender.fault_count += 1;
            sender.suspended_until = Some(now + duration);
            (duration, sender.take_queue())
        })
    }

    /// Removes the in-flight messages of every worker but the one of `current_generation`.
    pub fn take_abandoned(&self, current_generation: Option<u64>) -> Vec<QueuedMessage> {
        self.changed.notify_one();
        let is_abandoned = |it: &mut InFlight| Some(it.worker_generation) != current_generation;
        let mut state = self.state.lock();
        let senders = state.senders.values_mut();
        let abandoned = senders.flat_map(|it| it.in_flight.extract_if(.., is_abandoned));
        abandoned.map(|it| it.queued).collect()
    }

    pub fn take_queued(&self) -> Vec<QueuedMessage> {
        let mut state = self.state.lock();
        (state.senders.values_mut().flat_map(Sender::take_queue)).collect()
    }

    fn update_sender<T>(&self, sender_id: &str, update: impl FnOnce(&mut Sender) -> T) -> T {
        let mut state = self.state.lock();
        let sender = state.senders.entry(sender_id.to_owned());
        update(sender.or_insert_with(|| Sender::new(&self.budgets)))
    }
}

impl Sender {
    fn new(budgets: &Budgets) -> Self {
        let cores = budgets.sustained_cores() * SENDER_SHARE;
        Self {
            queue: VecDeque::new(),
            queued_bytes: 0,
            queued_reply_count: 0,
            in_flight: Vec::new(),
            // The burst is one second's worth.
            share: TokenBucket::new(cores, cores).with_max_delay(MAX_THROTTLE_DELAY),
            fault_count: 0,
            suspended_until: None,
            is_dropping: false,
        }
    }

    fn is_full(&self) -> bool {
        self.queue.len() >= MAX_QUEUED_COUNT || self.queued_bytes >= MAX_QUEUED_BYTES
    }

    /// Returns when its next request or publication may be delivered.
    fn get_unthrottled_time(&mut self, now: Instant) -> Instant {
        self.in_flight.retain(|it| it.expires_at > now);
        let expirations = self.in_flight.iter().map(|it| it.expires_at);
        let vacant_at = (expirations.min()).filter(|_| self.in_flight.len() >= MAX_IN_FLIGHT);
        (now + self.share.charge(0.0, now)).max(vacant_at.unwrap_or(now))
    }

    fn get_ready_time(&mut self, now: Instant) -> Instant {
        match self.queued_reply_count {
            0 => self.get_unthrottled_time(now),
            _ => now,
        }
    }

    /// Returns the index of the next message. Only replies pass a throttled queue.
    fn find_next(&mut self, now: Instant) -> Option<usize> {
        if !self.queue.is_empty() && self.get_unthrottled_time(now) <= now {
            return Some(0);
        }
        (self.queued_reply_count > 0).then(|| self.find_queued(ServiceKind::is_reply))?
    }

    fn find_queued(&self, predicate: impl Fn(ServiceKind) -> bool) -> Option<usize> {
        (self.queue.iter()).position(|it| predicate(it.message.kind()))
    }

    fn remove_queued(&mut self, index: usize) -> Option<QueuedMessage> {
        let queued = self.queue.remove(index)?;
        self.queued_bytes -= queued.message.estimate_heap_bytes();
        self.queued_reply_count -= usize::from(queued.message.kind().is_reply());
        self.is_dropping &= !self.queue.is_empty();
        Some(queued)
    }

    fn take_queue(&mut self) -> Vec<QueuedMessage> {
        std::iter::from_fn(|| self.remove_queued(0)).collect()
    }
}

#[cfg(test)]
#[path = "mailbox_tests.rs"]
mod tests;
