//! The render thread. It turns the bridge's state into snapshots, and renders only the panels and
//! layers whose inputs changed.

mod mod_cache;
mod renderer;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use arc_swap::ArcSwapOption;
use outrigger_proto::flow::TokenBucket;

use self::mod_cache::FinishedPanel;
use self::renderer::Renderer;
pub use self::renderer::{Published, RenderCallbacks, RenderInput};
use crate::background::{Priority, Threads};
use crate::deferred_drop::PendingDrops;
use crate::mailbox::Waiter;

/// A pass that takes longer counts against the thread's share of a core. Beyond that share the
/// thread pauses, so that frequent changes are coalesced.
const CHEAP_PASS: Duration = Duration::from_micros(100);
const CORES: f64 = 0.2;
const BURST_SECONDS: f64 = 0.4;
const MAX_PAUSE: Duration = Duration::from_millis(8);

/// The bridge's handle. Dropping it publishes the last input and ends the thread.
pub struct RenderThread {
    /// A new input replaces an unread one, so a slow render callback causes no backlog.
    unread_input: Arc<ArcSwapOption<RenderInput>>,
    messages: Sender<Message>,
}

enum Message {
    InputChanged,
    PanelFinished(Box<FinishedPanel>),
    Flush(Waiter),
    Stop,
}

impl RenderThread {
    /// Publishes the snapshot of `input`, then starts the thread.
    pub fn start(
        input: RenderInput,
        callbacks: RenderCallbacks,
        threads: &Threads,
        pending_drops: &PendingDrops,
    ) -> (Self, Published) {
        let (messages, receiver) = mpsc::channel();
        let sender = messages.clone();
        let on_finished = Arc::new(move |panel| {
            let _ = sender.send(Message::PanelFinished(Box::new(panel)));
        });
        let mut renderer = Renderer::new(callbacks, on_finished, threads, pending_drops);
        renderer.set_input(Arc::new(input));
        renderer.render();
        let published = renderer.subscribe();
        let unread_input = Arc::<ArcSwapOption<RenderInput>>::default();
        let input = Arc::clone(&unread_input);
        threads.spawn("render", Priority::Relay, move || {
            run(renderer, &input, &receiver)
        });
        let handle = Self {
            unread_input,
            messages,
        };
        (handle, published)
    }

    pub fn submit(&self, input: RenderInput) {
        if self.unread_input.swap(Some(Arc::new(input))).is_none() {
            let _ = self.messages.send(Message::InputChanged);
        }
    }

    /// Drops `waiter` once the inputs submitted so far are published.
    pub fn flush(&self, waiter: Waiter) {
        let _ = self.messages.send(Message::Flush(waiter));
    }
}

impl Drop for RenderThread {
    fn drop(&mut self) {
        let _ = self.messages.send(Message::Stop);
    }
}

fn run(mut renderer: Renderer, input: &ArcSwapOption<RenderInput>, messages: &Receiver<Message>) {
    let (mut next_pass, mut paused_until) = (None::<Instant>, Instant::now());
    let (mut waiters, mut is_stopping) = (Vec::new(), false);
    let mut share = TokenBucket::new(CORES, BURST_SECONDS).with_max_delay(MAX_PAUSE);
    while !is_stopping {
        let timeout = next_pass.map_or(Duration::MAX, |at| at - Instant::now());
        let first = messages.recv_timeout(timeout);
        is_stopping = matches!(first, Err(RecvTimeoutError::Disconnected));
        for message in first.into_iter().chain(messages.try_iter()) {
            next_pass = Some(paused_until);
            match message {
                Message::InputChanged => {}
                Message::PanelFinished(panel) => renderer.store_panel(*panel),
                Message::Flush(waiter) => waiters.push(waiter),
                Message::Stop => is_stopping = true,
            }
        }
        let started = Instant::now();
        if is_stopping || !waiters.is_empty() || next_pass.is_some_and(|at| at <= started) {
            if let Some(input) = input.swap(None) {
                renderer.set_input(input);
            }
            let retry_delay = renderer.render();
            waiters.clear();
            let (now, cost) = (Instant::now(), started.elapsed());
            if cost > CHEAP_PASS {
                paused_until = now + share.charge(cost.as_secs_f64(), now);
            }
            next_pass = retry_delay.map(|delay| paused_until.max(now + delay));
        }
    }
}
