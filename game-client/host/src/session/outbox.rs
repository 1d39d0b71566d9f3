//! The queue to the sidecar. It is bounded in bytes, so a sidecar that stops reading costs the game
//! a fixed amount of memory.

use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use outrigger_proto::event_batch;
use outrigger_proto::flow::{BoundedQueue, Dequeued, DropPolicy, Load};
use outrigger_proto::v1::{self, event::Event, game_message::Message};
use parking_lot::Mutex;
use prost::bytes::Bytes;
use tokio_stream::Stream;

/// At this load, droppable events are dropped.
const DROP_LIMIT: Load = Load::new(65_536, 16 << 20);
/// At this many bytes, the bridge stops reading the game thread's ring, and `emit` reports `Full`.
const CONGESTION_BYTES: usize = 64 << 20;
/// At this load, which only replies to the sidecar's own requests can reach, the session ends.
const OVERFLOW_LIMIT: Load = Load::new(usize::MAX, 128 << 20);
/// Consecutive events are merged into one message until it has this many bytes.
const BATCH_BYTES: usize = 1 << 20;

pub struct Outbox {
    /// The stream is polled on the bridge thread too, so the lock is never contended.
    state: Arc<Mutex<State>>,
    has_unflushed: bool,
    has_overflowed: bool,
}

struct State {
    queue: BoundedQueue<Queued>,
    /// A ping bypasses the queue, so that a backlog does not look like a hang.
    ping: Option<u64>,
    is_closed: bool,
    waker: Option<Waker>,
}

enum Queued {
    /// An encoded `EventBatch`.
    Events(Bytes),
    Message(Box<Message>),
}

struct OutboxStream {
    state: Arc<Mutex<State>>,
    session: u64,
    on_decongested: Box<dyn Fn() + Send>,
}

impl Outbox {
    pub fn new<F: Fn() + Send + 'static>(
        session: u64,
        on_decongested: F,
    ) -> (Self, impl Stream<Item = v1::GameMessage> + use<F>) {
        let state = Arc::new(Mutex::new(State {
            queue: BoundedQueue::new(DROP_LIMIT, OVERFLOW_LIMIT),
            ping: None,
            is_closed: false,
            waker: None,
        }));
        let stream = OutboxStream {
            state: Arc::clone(&state),
            session,
            on_decongested: Box::new(on_decongested),
        };
        let outbox = Self {
            state,
            has_unflushed: false,
            has_overflowed: false,
        };
        (outbox, stream)
    }

    pub fn push_events(&mut self, batch: Bytes, count: usize, policy: DropPolicy) {
        let load = Load::new(count, batch.len() + 2 * size_of::<Queued>());
        self.push(Queued::Events(batch), load, policy);
    }

    pub fn push_message(&mut self, message: Message) {
        let load = Load::new(0, message.encoded_len() + size_of::<Message>());
        self.push(
            Queued::Message(Box::new(message)),
            load,
            DropPolicy::Required,
        );
    }

    pub fn push_gap(&mut self, count: u64) {
        self.state.lock().queue.push_gap(count);
        self.has_unflushed = true;
    }

    /// A ping does not count as work for `flush`, or each one would cause the next.
    pub fn send_ping(&mut self, number: u64) {
        let mut state = self.state.lock();
        state.ping = Some(number);
        state.wake();
    }

    /// Wakes the stream, and returns whether anything was queued since the last flush.
    pub fn flush(&mut self) -> bool {
        if self.has_unflushed {
            self.state.lock().wake();
        }
        std::mem::take(&mut self.has_unflushed)
    }

    /// Ends the stream after the queued messages.
    pub fn close(&mut self) {
        let mut state = self.state.lock();
        state.is_closed = true;
        state.wake();
    }

    pub fn is_dropping(&self) -> bool {
        self.state.lock().queue.is_dropping()
    }

    pub fn is_congested(&self) -> bool {
        self.state.lock().is_congested()
    }

    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed
    }

    fn push(&mut self, item: Queued, load: Load, policy: DropPolicy) {
        self.has_unflushed = true;
        self.has_overflowed |= self.state.lock().queue.push(item, load, policy).is_err();
    }
}

impl Drop for Outbox {
    fn drop(&mut self) {
        self.state.lock().queue.retain(|_| false);
        self.close();
    }
}

impl State {
    fn is_congested(&self) -> bool {
        self.queue.load().bytes >= CONGESTION_BYTES
    }

    fn wake(&mut self) {
        self.waker.take().into_iter().for_each(Waker::wake);
    }

    fn pop(&mut self) -> Option<Message> {
        if let Some(number) = self.ping.take() {
            return Some(Message::Ping(number));
        }
        let first = match self.queue.pop()? {
            Dequeued::Item(Queued::Message(message)) => return Some(*message),
            Dequeued::Item(Queued::Events(batch)) => batch,
            Dequeued::Gap(count) => {
                event_batch::encode([Event::EventsDropped(v1::EventsDropped { count }).into()])
            }
        };
        let mut merged = Vec::new();
        while first.len() + merged.len() < BATCH_BYTES
            && let Some(Queued::Events(next)) =
                self.queue.pop_item_if(|it| matches!(it, Queued::Events(_)))
        {
            if merged.is_empty() {
                merged.extend_from_slice(&first);
            }
            merged.extend_from_slice(&next);
        }
        Some(Message::Events(if merged.is_empty() {
            first
        } else {
            merged.into()
        }))
    }
}

impl Stream for OutboxStream {
    type Item = v1::GameMessage;

    fn poll_next(
        self: std::pin::Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Self::Item>> {
        let mut state = self.state.lock();
        let was_congested = state.is_congested();
        let Some(message) = state.pop() else {
            state.waker = Some(context.waker().clone());
            return if state.is_closed {
                Poll::Ready(None)
            } else {
                Poll::Pending
            };
        };
        if was_congested && !state.is_congested() {
            (self.on_decongested)();
        }
        Poll::Ready(Some(v1::GameMessage {
            session: self.session,
            message: Some(message),
        }))
    }
}
