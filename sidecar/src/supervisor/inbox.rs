//! One worker's bounded queue of inputs. Batches of events are shared among all inboxes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use outrigger_proto::Contract;
use outrigger_proto::contract::Entry;
use outrigger_proto::flow::{BoundedQueue, Dequeued, DropPolicy, Load};
use outrigger_proto::v1::{self, EventsDropped};
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::hook_invocation::HookInvocation;
use super::save_barrier::SaveBarrier;
use crate::worker::{
    BatchBuilder, EventBatch, Input, RetainedState, Subscriptions, changes_retained_state,
};

/// At this load, droppable events are dropped. Only they add to the count.
const SOFT_LIMIT: Load = Load::new(16_384, 8 << 20);
/// At this size, the inbox overflows and the worker is restarted.
const MAX_BYTES: usize = 64 << 20;
/// Up to this size, events with no listener are queued too, since a running handler may add one.
const MAX_UNSUBSCRIBED_BYTES: usize = 4 << 20;
/// From this size, the worker is behind by more than a frame's usual events.
const BACKLOG_BYTES: usize = 32 << 10;
/// A worker that has dequeued nothing for this long is stalled, so waiting for it would not help.
const STALL_TIMEOUT: Duration = Duration::from_millis(100);
const ITEM_OVERHEAD_BYTES: usize = 192;

#[derive(Default)]
pub struct Inbox {
    state: Mutex<State>,
    filled: Notify,
}

struct State {
    queue: BoundedQueue<QueuedInput>,
    /// As of the first queued item.
    retained: RetainedState,
    subscriptions: Subscriptions,
    popped_at: Instant,
    has_overflowed: bool,
    is_open: bool,
    /// Only hooks and barriers are queued, and `retained` is unused.
    ignores_events: bool,
    is_busy: bool,
}

#[derive(Clone)]
pub struct QueuedInput {
    pub input: Input,
    pub scope: Scope,
    /// The number of droppable events in it that the worker listens to.
    droppable_count: usize,
}

/// Whom an input is for.
#[derive(Clone)]
pub enum Scope {
    /// The mod, so a new version takes it over.
    Mod,
    /// This worker only, since it results from the worker's own calls.
    Worker,
    /// This worker only, and the game awaits an ack with this number.
    AckedDelivery(u64),
    /// The mod, until the hook's deadline.
    Hook(Arc<HookInvocation>),
    /// The mod. The barrier is acknowledged when every copy of the input is gone.
    Barrier { _guard: Arc<SaveBarrier> },
}

/// The inputs that a worker has yet to handle, for its mod's next worker.
pub struct Backlog {
    /// As of the first input. `None` if that is the session's current state.
    pub retained: Option<RetainedState>,
    queue: BoundedQueue<QueuedInput>,
    has_overflowed: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("was restarted because its queue of events exceeded {} MiB", MAX_BYTES >> 20)]
pub struct Overflow;

impl Inbox {
    /// Creates an inbox for a mod whose worker has yet to start. It queues events only if it is
    /// given the `retained` state that they follow.
    pub fn for_next_worker(retained: Option<RetainedState>) -> Self {
        let inbox = Self::default();
        inbox.state.lock().ignores_events = retained.is_none();
        inbox.open(retained.unwrap_or_default(), Vec::new(), None);
        inbox
    }

    /// Creates an inbox for the next worker after a fault, with `unhandled` and then the inputs
    /// that this one holds.
    pub fn create_successor(&self, unhandled: Vec<Input>) -> Self {
        let (successor, backlog) = (Self::default(), self.clone_backlog());
        let retained = self.state.lock().retained.clone();
        successor.copy_subscriptions(self);
        successor.open(retained, unhandled, Some(backlog));
        successor
    }

    pub fn copy_subscriptions(&self, other: &Self) {
        let events = other.state.lock().subscriptions.events.clone();
        self.state.lock().subscriptions.events = events;
    }

    pub fn remove_hooks(&self) {
        (self.state.lock().queue).retain(|it| !matches!(it.scope, Scope::Hook(_)));
    }

    /// Starts to accept inputs. The retained events are queued first, then the `backlog`.
    pub fn open(&self, retained: RetainedState, first: Vec<Input>, backlog: Option<Backlog>) {
        let mut state = self.state.lock();
        (state.is_open, state.is_busy, state.retained) = (true, true, retained);
        for input in first {
            state.push(input, Scope::Mod, 0, DropPolicy::Required);
        }
        state.has_overflowed |= backlog.as_ref().is_some_and(|it| it.has_overflowed);
        let mut queue = backlog.map(|backlog| backlog.queue);
        while let Some(element) = queue.as_mut().and_then(BoundedQueue::pop) {
            match element {
                Dequeued::Item(it) => {
                    state.push(it.input, it.scope, it.droppable_count, DropPolicy::Required);
                }
                Dequeued::Gap(count) => state.queue.push_gap(count),
            }
        }
    }

    pub fn push(&self, input: &Input, scope: Scope) {
        let mut state = self.state.lock();
        match (input, &scope) {
            _ if !state.is_open || state.has_overflowed => {}
            (_, Scope::Mod) if state.ignores_events => {}
            (Input::Events(batch), Scope::Mod) => state.push_events(batch),
            // A hook that does not fit is one that the mod is too late for.
            (_, Scope::Hook(_)) => state.push(input.clone(), scope, 0, DropPolicy::Droppable),
            // No event has either of these numbers.
            (Input::TimeScale(_), _) => {
                state.push(input.clone(), scope, 0, DropPolicy::KeepLatest(u32::MAX));
            }
            (Input::Data(_), _) => state.push(input.clone(), scope, 0, DropPolicy::KeepLatest(0)),
            _ => state.push(input.clone(), scope, 0, DropPolicy::Required),
        }
        if state.has_work() && !std::mem::replace(&mut state.is_busy, true) {
            self.filled.notify_one();
        }
    }

    /// Waits, between dispatches, until there is something to [`pop`](Self::pop). Cancel-safe.
    pub async fn wait_for_input(&self) {
        while !self.update_busy_flag() {
            self.filled.notified().await;
        }
    }

    fn update_busy_flag(&self) -> bool {
        let mut state = self.state.lock();
        state.is_busy = state.has_work();
        state.is_busy
    }

    pub fn pop(&self) -> Result<Option<QueuedInput>, Overflow> {
        let mut state = self.state.lock();
        if state.has_overflowed {
            return Err(Overflow);
        }
        state.popped_at = Instant::now();
        let Some(element) = state.queue.pop() else {
            return Ok(None);
        };
        let next = match element {
            Dequeued::Item(first) => state.merge_following(first),
            Dequeued::Gap(count) => create_gap_marker(count).into(),
        };
        state.retained.apply(&next.input);
        Ok(Some(next))
    }

    pub fn mark_busy(&self) {
        self.state.lock().is_busy = true;
    }

    pub fn is_busy(&self) -> bool {
        self.state.lock().is_busy
    }

    pub fn has_backlog(&self) -> bool {
        self.state.lock().queue.load().bytes >= BACKLOG_BYTES
    }

    /// Whether it is at risk of overflowing although the worker is making progress.
    pub fn is_congested(&self) -> bool {
        let state = self.state.lock();
        state.queue.load().bytes >= MAX_BYTES / 2 && state.popped_at.elapsed() < STALL_TIMEOUT
    }

    pub fn set_subscriptions(&self, subscriptions: Subscriptions) {
        self.state.lock().subscriptions = subscriptions;
    }

    pub fn has_listener(&self, event_number: u32) -> bool {
        (self.state.lock().subscriptions.events).contains(&event_number)
    }

    pub fn has_hook_handler(&self, hook_number: u32) -> bool {
        self.state.lock().subscriptions.hooks.contains(&hook_number)
    }

    pub fn has_subscription(&self, topic: &str) -> bool {
        (self.state.lock().subscriptions.topics.iter()).any(|it| it == topic)
    }

    pub fn count_queued_events(&self, event_number: u32) -> usize {
        let count = |item: &QueuedInput| match &item.input {
            Input::Events(batch) => batch.count_matching(|it| it.number == event_number),
            _ => 0,
        };
        self.state.lock().queue.iter().map(count).sum()
    }

    pub fn count_dropped_events(&self) -> u64 {
        self.state.lock().queue.dropped_count()
    }

    pub fn clone_backlog(&self) -> Backlog {
        let state = self.state.lock();
        let mut queue = state.queue.clone();
        queue.retain(|it| !matches!(it.scope, Scope::Worker | Scope::AckedDelivery(_)));
        let is_behind = !state.queue.is_empty() && !state.ignores_events;
        Backlog {
            retained: is_behind.then(|| state.retained.clone()),
            queue,
            has_overflowed: state.has_overflowed,
        }
    }
}

impl Default for State {
    fn default() -> Self {
        Self {
            queue: BoundedQueue::new(SOFT_LIMIT, Load::new(usize::MAX, MAX_BYTES)),
            retained: RetainedState::default(),
            subscriptions: Subscriptions::default(),
            popped_at: Instant::now(),
            has_overflowed: false,
            is_open: false,
            ignores_events: false,
            is_busy: false,
        }
    }
}

impl State {
    fn has_work(&self) -> bool {
        !self.queue.is_empty() || self.has_overflowed
    }

    fn push(&mut self, input: Input, scope: Scope, droppable_count: usize, policy: DropPolicy) {
        let bytes = input.estimate_heap_bytes() + ITEM_OVERHEAD_BYTES;
        let item = QueuedInput {
            input,
            scope,
            droppable_count,
        };
        let load = Load::new(droppable_count, bytes);
        if self.queue.push(item, load, policy).is_err() {
            self.has_overflowed = true;
            self.queue.retain(|_| false);
        }
    }

    /// Shares the batch if all of it is kept, and otherwise filters it event by event.
    fn push_events(&mut self, batch: &Arc<EventBatch>) {
        let is_dropping = self.queue.is_dropping();
        let keeps_unsubscribed = !is_dropping && self.queue.load().bytes < MAX_UNSUBSCRIBED_BYTES;
        let is_kept = |state: &Self, entry: &Entry| match state.is_subscribed(entry) {
            true => !(is_dropping && entry.sdk.droppable),
            false => keeps_unsubscribed,
        };
        let is_needed = |it: &Entry| self.is_subscribed(it) || changes_retained_state(it);
        if !self.is_busy && batch.count_matching(is_needed) == 0 {
            return;
        }
        if batch.counts.iter().all(|(entry, _)| is_kept(self, entry)) {
            return self.push_batches(vec![batch.clone()]);
        }
        let mut kept = BatchBuilder::default();
        for event in batch.iter() {
            let entry = &*event.entry;
            let count = usize::from(self.is_subscribed(entry));
            if is_kept(self, entry) {
                kept.push(&event.entry, &event.payload);
            } else if changes_retained_state(entry) {
                // It is the first of its batch, so nothing kept precedes it.
                let policy = DropPolicy::KeepLatest(entry.number);
                self.push(event.into(), Scope::Mod, count, policy);
            } else if count > 0 {
                self.push_batches(kept.take_batches());
                self.queue.push_gap(1);
            }
        }
        self.push_batches(kept.take_batches());
    }

    fn push_batches(&mut self, batches: Vec<Arc<EventBatch>>) {
        for batch in batches {
            let count = batch.count_matching(|it| it.sdk.droppable && self.is_subscribed(it));
            self.push(
                Input::Events(batch),
                Scope::Mod,
                count,
                DropPolicy::Required,
            );
        }
    }

    fn is_subscribed(&self, event: &Entry) -> bool {
        self.subscriptions.events.contains(&event.number)
    }

    /// Merges the items that can share a dispatch with `first`, so a worker catches up quickly.
    fn merge_following(&mut self, mut first: QueuedInput) -> QueuedInput {
        match (&mut first.input, &first.scope) {
            (Input::Events(batch), Scope::Mod) if !self.queue.is_empty() => {
                let (mut count, mut bytes) = (batch.len(), batch.bytes.len());
                let mut batches = vec![batch.clone()];
                while let Some(Input::Events(next)) = self.pop_input_if(|it| {
                    matches!((&it.input, &it.scope), (Input::Events(next), Scope::Mod) if next.fits_after(count, bytes))
                }) {
                    (count, bytes) = (count + next.len(), bytes + next.bytes.len());
                    batches.push(next);
                }
                if batches.len() > 1 {
                    *batch = EventBatch::concat(&batches).into();
                }
            }
            (Input::Answers(answers), _) => {
                let is_answers = |it: &QueuedInput| matches!(it.input, Input::Answers(_));
                while let Some(Input::Answers(next)) = self.pop_input_if(is_answers) {
                    Arc::make_mut(answers).extend_from_slice(&next);
                }
            }
            _ => {}
        }
        first
    }

    fn pop_input_if(&mut self, predicate: impl FnOnce(&QueuedInput) -> bool) -> Option<Input> {
        self.queue.pop_item_if(predicate).map(|item| item.input)
    }
}

impl From<Input> for QueuedInput {
    fn from(input: Input) -> Self {
        Self {
            input,
            scope: Scope::Worker,
            droppable_count: 0,
        }
    }
}

fn create_gap_marker(count: u64) -> Input {
    let marker = v1::event::Event::EventsDropped(EventsDropped { count });
    Input::from_event(Contract::built_in(), &marker.into()).expect("every game has this event")
}

#[cfg(test)]
#[path = "inbox_tests.rs"]
mod tests;
