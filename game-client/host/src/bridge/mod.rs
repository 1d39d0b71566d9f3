//! The bridge thread's router. It passes messages between the game thread, the sidecar and the
//! host's parts. It never blocks, and does no work whose size a mod chooses.

mod calls;
mod events;
mod incoming;
pub mod input;
mod kits;
pub mod mod_set;
pub mod player;
mod publisher;
mod readiness;
mod state;

use std::sync::Arc;

use outrigger_proto::PROTOCOL_VERSION;
use outrigger_proto::transport::Connection;
use outrigger_proto::v1;
use outrigger_proto::v1::game_message::Message as Outgoing;
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio_stream::Stream;

use self::calls::{CallRouter, WINDOW_BYTES};
use self::events::EventRouter;
use self::kits::Kits;
use self::publisher::Publisher;
pub use self::state::HostState;
use crate::background::Threads;
use crate::core::Core;
use crate::data::ModData;
use crate::data::saved::Saved;
use crate::deferred_drop::PendingDrops;
use crate::environment::Environment;
use crate::error::Error;
use crate::game::{CallQueue, GameThread, Hooks, Inbound, create_ring};
use crate::gameplay::{ContentEntries, Gameplay, Merger};
use crate::intake::{CallDecoder, Intake};
use crate::kit::{KitAccess, KitAddress, KitSetup};
use crate::mailbox::{Job, Mailbox, Waiter};
use crate::options::Options;
use crate::os::Doorbell;
use crate::render::{Published, RenderCallbacks};
use crate::saves::Saves;
use crate::session::Session;
use crate::tabs::LayoutPlanner;

pub struct Bridge {
    pub state: HostState,
    events: EventRouter,
    calls: CallRouter,
    hooks: Hooks,
    intake: Intake,
    publisher: Publisher,
    budgets: Option<v1::Budgets>,
}

/// The bridge, shared by its thread's tasks. They run on that one thread, so the lock is never
/// contended.
#[derive(Clone)]
pub struct SharedBridge {
    bridge: Arc<Mutex<Bridge>>,
    threads: Threads,
}

impl Bridge {
    /// Starts the kits and the render thread. Fails if one of Outrigger's calls has no handler.
    pub fn new(
        environment: &Arc<Environment>,
        options: &Options,
        saved: Saved,
        kits: Vec<Box<dyn KitSetup>>,
        callbacks: RenderCallbacks,
        mailbox: &Mailbox<Self>,
        doorbell: Arc<Doorbell>,
    ) -> Result<(Self, GameThread, Published), Error> {
        let (contract, threads) = (&environment.contract, &environment.threads);
        let session = Session::new(
            mailbox.of(|it| &mut it.state.core.session),
            options.hang_timeout,
        );
        let layout = LayoutPlanner::new(options.tab_titles(contract));
        let mut core = Core::new(
            Arc::clone(environment),
            session,
            saved.settings.clone(),
            layout,
        );
        let kits = kits.into_iter().enumerate().map(|(position, kit)| {
            let mailbox = mailbox.of::<dyn KitAccess>(|it| &mut it.state);
            kit.start(&mut core, KitAddress { mailbox, position })
        });
        let kits = Kits::new(kits.collect(), threads);
        let decoder = CallDecoder::new(contract, options.formats, |it| kits.handles_call(it))?;
        let data_mailbox = mailbox.of(|it| &mut it.state.data);
        let mut data = ModData::new(saved, environment, data_mailbox);
        data.choices.policy.trusted_keys = options.parse_trusted_keys()?;
        let base =
            ContentEntries::from_base_content(contract, &options.base_content, options.formats)?;
        let merger_mailbox = mailbox.of(|it| &mut it.state.gameplay.merger);
        let mut state = HostState {
            core,
            kits,
            data,
            gameplay: Gameplay::new(Merger::new(base, options.formats, threads, merger_mailbox)),
            saves: Saves::default(),
            index: options.index.clone(),
            install: None,
            file_offers: Default::default(),
            are_events_paused: false,
        };

        let (pending_drops, (writer, reader)) = (PendingDrops::default(), create_ring());
        let (queue, calls) = CallQueue::new(&pending_drops);
        let (hooks, answers) = Hooks::new(mailbox.of(|it| &mut it.hooks), &pending_drops);
        let publisher_mailbox = mailbox.of(|it| &mut it.publisher);
        let (publisher, published) =
            Publisher::start(&mut state, callbacks, &pending_drops, publisher_mailbox);
        let intake_mailbox = mailbox.of(|it| &mut it.intake);
        let bridge = Self {
            events: EventRouter::new(reader, &state, options.formats.json),
            calls: CallRouter::new(queue),
            intake: Intake::new(
                decoder,
                options.get_cores_per_mod()?,
                threads,
                intake_mailbox,
            ),
            budgets: options.budgets,
            state,
            hooks,
            publisher,
        };
        let (inbound, snapshot) = (Inbound { calls, answers }, Arc::clone(&published.snapshot));
        let game = GameThread::new(
            contract.clone(),
            writer,
            inbound,
            snapshot,
            doorbell,
            pending_drops,
        );
        Ok((bridge, game, published))
    }

    /// Runs a job from the mailbox. One with a waiter runs after the events emitted so far.
    pub fn run_job(&mut self, Job { run, waiter }: Job<Self>) {
        if waiter.is_some() {
            self.drain_ring();
        }
        let threads = self.state.core.environment().threads.clone();
        threads.catch_panic("a job on the bridge thread", || run(self));
        if waiter.is_some() {
            self.flush(waiter);
        }
    }

    pub fn drain_ring(&mut self) {
        (self.events).drain_ring(&mut self.state, &mut self.calls, &mut self.hooks);
    }

    /// Returns the stream to send. It starts with all that a new sidecar needs to know.
    pub fn open_session(
        &mut self,
        connection: Connection,
        abort: oneshot::Sender<String>,
    ) -> impl Stream<Item = v1::GameMessage> + use<> {
        let HostState {
            core,
            kits,
            data,
            saves,
            index,
            ..
        } = &mut self.state;
        let stream = core.session.open(connection, abort);
        let hello = v1::Hello {
            protocol_version: PROTOCOL_VERSION,
            records: data.records.each_current().cloned().collect(),
            budgets: self.budgets,
            contract: Some(core.environment().contract.to_wire()),
            call_batching: Some(v1::CallBatching {
                window_bytes: WINDOW_BYTES,
            }),
            save_epoch: saves.get_epoch(),
            load_order: Some(data.choices.get_load_order()),
            trusted_keys: data.choices.policy.trusted_keys.clone(),
            index: index.clone(),
            ..Default::default()
        };
        core.session.send(Outgoing::Hello(hello));
        core.session.resend_time_scale();
        for mod_id in data.unswept() {
            core.session.send(Outgoing::DataRemoved(mod_id.clone()));
        }
        core.settings.is_untold = true;
        kits.for_each(|kit| kit.session_opened(core));
        self.events.send_retained(core);
        for request in self.hooks.take_unsent_requests() {
            core.send(Outgoing::Hook(request));
        }
        stream
    }

    /// Ends the game's half of the stream once every event is queued. Returns whether it did.
    pub fn finish_sending(&mut self) -> bool {
        self.intake.stop_throttling();
        self.drain_ring();
        if !self.state.are_events_paused {
            self.state.core.session.finish_sending();
        }
        !self.state.are_events_paused
    }

    /// Whether every message received so far has been applied.
    pub fn is_idle(&self) -> bool {
        self.intake.is_idle()
    }

    /// Every mod's declarations end with the session.
    pub fn close_session(&mut self) {
        self.state.core.session.close();
        self.intake.clear();
        self.state.saves.close_session();
        self.state.fail_running_install();
        self.hooks.finish_all();
        self.hooks.send_results(&self.state.core.mods);
        self.state.clear_list();
    }

    /// Whether to stop reading the session for a moment. The watchdog is then reset, since the
    /// silence is not the sidecar's.
    pub fn is_overloaded(&mut self) -> bool {
        let HostState { core, kits, .. } = &mut self.state;
        (self.intake.is_overloaded() || kits.any(|kit| kit.is_behind(core)))
            && core.session.record_activity(0)
    }

    /// Applies decoded messages, fills the game thread's rings, starts pending store writes, wakes
    /// the session's stream, and submits a snapshot if any part is dirty.
    fn flush(&mut self, waiter: Option<Waiter>) {
        while let Some(message) = self.intake.pop_decoded() {
            self.apply(message);
        }
        if self.state.are_events_paused {
            self.drain_ring();
        }
        let state = &mut self.state;
        player::apply_reload(state);
        state.kits.for_each(|kit| kit.settle(&mut state.core));
        state.core.send_settings();
        state.flush_gameplay();
        self.calls.flush(state);
        self.hooks.send_results(&state.core.mods);
        state.flush_data();
        state.core.session.flush();
        self.publisher.flush(state, &self.intake, waiter);
    }
}

impl SharedBridge {
    pub fn new(bridge: Bridge) -> Self {
        Self {
            threads: bridge.state.core.environment().threads.clone(),
            bridge: Arc::new(Mutex::new(bridge)),
        }
    }

    /// Makes a change and then flushes. Returns `None` if `change` panics, which is logged.
    pub fn with<T>(&self, change: impl FnOnce(&mut Bridge) -> T) -> Option<T> {
        let mut bridge = self.bridge.lock();
        let result = self
            .threads
            .catch_panic("the bridge", || change(&mut bridge));
        self.threads
            .catch_panic("the bridge", || bridge.flush(None));
        result
    }
}
