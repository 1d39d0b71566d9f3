//! The queue of messages to the attached game, and each worker's flow-control window.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use outrigger_proto::flow::FairQueue;
use outrigger_proto::v1::LogLine;
use outrigger_proto::v1::sidecar_message::Message;
use parking_lot::Mutex;
use tokio::sync::Notify;
use xxhash_rust::xxh3::xxh3_64;

/// Further log lines of that mod are dropped.
const MAX_QUEUED_LOG_LINES: usize = 1024;
/// The cost of a message beyond its size.
const MESSAGE_OVERHEAD_BYTES: usize = 256;

/// Mods are served round-robin by bytes. Each producer is bounded by itself, calls by their window
/// and log lines by their count, so that none can starve another.
#[derive(Clone, Default)]
pub struct Link(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    credit_added: Notify,
}

#[derive(Default)]
struct State {
    segments: VecDeque<Segment>,
    queued_log_counts: HashMap<ModKey, usize>,
    window_bytes: usize,
    /// The cost of the batches that await credit, by the worker's generation.
    outstanding_bytes: HashMap<u64, usize>,
    waker: Option<Waker>,
    is_closed: bool,
}

/// A hash of a mod's id.
type ModKey = u64;
/// A value that is dropped when its message is dequeued.
type Guard = Option<Arc<dyn Send + Sync>>;

#[derive(Default)]
struct Segment {
    queue: FairQueue<ModKey, (Message, Guard)>,
    /// A message that may concern any mod, and so is not reordered with any other.
    barrier: Option<Message>,
}

impl Link {
    pub fn send(&self, message: Message) {
        self.send_with_guard(message, None);
    }

    pub(super) fn send_with_guard(&self, message: Message, guard: Guard) {
        let mut state = self.0.state.lock();
        if state.is_closed {
            return;
        }
        if let Message::CallBatch(batch) = &message
            && let Some(worker) = &batch.worker
        {
            let outstanding = state.outstanding_bytes.entry(worker.generation);
            *outstanding.or_default() += batch.cost_bytes as usize;
        }
        let segment = match state.segments.back_mut() {
            Some(segment) if segment.barrier.is_none() => segment,
            _ => state.segments.push_back_mut(Segment::default()),
        };
        match get_mod_id(&message).map(|id| xxh3_64(id.as_bytes())) {
            Some(key) => segment.queue.push(key, (message, guard)),
            None => segment.barrier = Some(message),
        }
        state.waker.take().into_iter().for_each(Waker::wake);
    }

    pub(super) fn send_log(&self, line: &LogLine) {
        let mut state = self.0.state.lock();
        let key = xxh3_64(line.mod_id.as_bytes());
        let count = state.queued_log_counts.entry(key).or_default();
        if *count < MAX_QUEUED_LOG_LINES {
            *count += 1;
            drop(state);
            self.send(Message::Log(line.clone()));
        }
    }

    /// Dequeues the next message. Returns `None` once the link is closed and empty.
    pub fn poll_message(&self, context: &Context) -> Poll<Option<Message>> {
        let mut state = self.0.state.lock();
        let Some((message, guard)) = state.pop() else {
            state.waker = Some(context.waker().clone());
            return match state.is_closed {
                true => Poll::Ready(None),
                false => Poll::Pending,
            };
        };
        // In this order, since dropping the guard may send a message.
        drop(state);
        drop(guard);
        Poll::Ready(Some(message))
    }

    /// Wakes the task that last called [`poll_message`](Self::poll_message).
    pub fn wake_reader(&self) {
        let waker = self.0.state.lock().waker.take();
        waker.into_iter().for_each(Waker::wake);
    }

    /// Rejects further messages. Those already queued can still be dequeued.
    pub fn close(&self) {
        self.0.state.lock().is_closed = true;
        self.wake_reader();
    }

    /// Closes the link and drops its messages. A queued hook answer refers to the link, so a link
    /// that is not emptied is never freed.
    pub fn discard(&self) {
        self.close();
        let context = Context::from_waker(Waker::noop());
        while let Poll::Ready(Some(_)) = self.poll_message(&context) {}
    }

    /// Sets the size of every worker's window, and empties the windows.
    pub fn reset_windows(&self, window_bytes: usize) {
        let mut state = self.0.state.lock();
        state.window_bytes = window_bytes;
        state.outstanding_bytes.clear();
        self.0.credit_added.notify_waiters();
    }

    pub fn add_credit(&self, generation: u64, bytes: usize) {
        let outstanding_bytes = &mut self.0.state.lock().outstanding_bytes;
        let remaining = outstanding_bytes.remove(&generation).unwrap_or(0);
        outstanding_bytes.extend((remaining > bytes).then(|| (generation, remaining - bytes)));
        self.0.credit_added.notify_waiters();
    }

    pub(super) fn is_window_open(&self, generation: u64) -> bool {
        let state = self.0.state.lock();
        (state.outstanding_bytes.get(&generation)).is_none_or(|&bytes| bytes < state.window_bytes)
    }

    pub(super) async fn wait_for_window(&self, generation: u64) {
        while let credit_added = self.0.credit_added.notified()
            && !self.is_window_open(generation)
        {
            credit_added.await;
        }
    }
}

impl State {
    fn pop(&mut self) -> Option<(Message, Guard)> {
        let segment = self.segments.front_mut()?;
        let Some((key, (message, guard))) = segment.queue.pop() else {
            let barrier = segment.barrier.take()?;
            self.segments.pop_front();
            return Some((barrier, None));
        };
        let cost_bytes = match &message {
            Message::CallBatch(batch) => batch.cost_bytes as usize,
            other => other.encoded_len(),
        };
        (segment.queue).charge(&key, (cost_bytes + MESSAGE_OVERHEAD_BYTES) as u64);
        if let Message::Log(_) = message {
            self.queued_log_counts.entry(key).and_modify(|it| *it -= 1);
        }
        Some((message, guard))
    }
}

/// Returns the mod whose queue `message` joins, or `None` for a barrier.
fn get_mod_id(message: &Message) -> Option<&str> {
    Some(match message {
        Message::CallBatch(batch) => &batch.worker.as_ref()?.mod_id,
        Message::Commit(commit) => &commit.worker.as_ref()?.mod_id,
        Message::DeliveryAck(ack) => &ack.worker.as_ref()?.mod_id,
        Message::HookAnswer(answer) => answer.worker.as_ref().map_or("", |it| &it.mod_id),
        Message::HookHandlers(handlers) => &handlers.worker.as_ref()?.mod_id,
        Message::SaveBarrierAck(ack) => &ack.mod_id,
        Message::LargeCommit(worker) => &worker.mod_id,
        Message::Log(line) => &line.mod_id,
        Message::Withdraw(mod_id)
        | Message::StorageRequest(mod_id)
        | Message::SaveRequest(mod_id) => mod_id,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mods_alternate_and_no_message_passes_a_barrier() {
        let link = Link::default();
        for sender in "aaaabb-aac".chars() {
            link.send(match sender {
                '-' => Message::Mods(Default::default()),
                _ => Message::Withdraw(sender.into()),
            });
        }
        let mut senders = String::new();
        while let Poll::Ready(Some(it)) = link.poll_message(&Context::from_waker(Waker::noop())) {
            senders += get_mod_id(&it).unwrap_or("-");
        }
        assert_eq!(senders, "ababaa-aca");
    }
}
