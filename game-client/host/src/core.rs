//! What a kit can read and do on the bridge thread.

use std::any::Any;
use std::sync::Arc;
use std::time::Instant;

use outrigger_proto::flow::DropPolicy;
use outrigger_proto::limits::ANSWER_WITHIN;
use outrigger_proto::v1::game_message::Message;
use outrigger_proto::v1::{self, LogLevel, event::Event, query_answer::Outcome};
use outrigger_proto::{Envelope, Refusal};

use crate::content::ModContent;
use crate::environment::Environment;
use crate::redelivery::UnackedEvents;
use crate::registry::{ModRegistry, Request};
use crate::session::Session;
use crate::settings::Settings;
use crate::tabs::{LayoutPlanner, PanelResolver, PanelSources, Rejection};

/// The host as a [`Kit`](crate::kit::Kit) sees it. No method blocks.
pub struct Core {
    environment: Arc<Environment>,
    pub(crate) mods: ModRegistry,
    pub(crate) session: Session,
    pub(crate) settings: Settings,
    pub(crate) layout: LayoutPlanner,
    pub(crate) dirty: DirtyParts,
    /// Data keys that kits have said they hold data under, not yet recorded.
    pub(crate) kit_data: Vec<String>,
    pub(crate) unacked_events: UnackedEvents,
    pub(crate) shared: Vec<Arc<dyn Any + Send + Sync>>,
}

/// What has changed since the last flush.
#[derive(Clone, Copy, Default)]
pub struct DirtyParts {
    pub state: bool,
    /// The kits' data for panels, or the language.
    pub panel_sources: bool,
    /// A mod's values, drawing or grants.
    pub content: bool,
    /// The set of running workers.
    pub workers: bool,
}

impl Core {
    pub(crate) fn new(
        environment: Arc<Environment>,
        session: Session,
        settings: v1::Settings,
        layout: LayoutPlanner,
    ) -> Self {
        Self {
            environment,
            mods: ModRegistry::default(),
            session,
            settings: Settings::new(settings),
            layout,
            dirty: DirtyParts::default(),
            kit_data: Vec::new(),
            unacked_events: UnackedEvents::default(),
            shared: Vec::new(),
        }
    }

    /// The contract, the store, the log and the threads. Clone it for another thread.
    pub fn environment(&self) -> &Arc<Environment> {
        &self.environment
    }

    /// The installed and the running mods.
    pub fn mods(&self) -> &ModRegistry {
        &self.mods
    }

    /// Sends an event to every mod that listens. One that breaks a bound is logged instead.
    pub fn broadcast(&mut self, event: impl Into<Envelope>) {
        self.send_settings();
        match self.environment.contract.check_event(&event.into()) {
            Ok((entry, event)) => {
                (self.session).broadcast(&event, DropPolicy::for_event(entry.number, &entry.sdk));
            }
            Err(refusal) => self.log_invalid("an event", &refusal),
        }
    }

    /// Sends an event to one worker, unless it is gone.
    pub fn deliver(&mut self, worker: &v1::WorkerId, event: impl Into<Envelope>) {
        self.send_delivery(worker, &event.into(), 0);
    }

    /// Sends an event to each worker that uses this data key, until one has handled it.
    pub fn deliver_until_acked(&mut self, data_key: &str, event: Envelope) {
        let ack_number = self.unacked_events.push(data_key, event.clone());
        let running = self
            .mods
            .in_load_order()
            .find(|it| it.owner.key == data_key);
        if let Some(worker) = running.map(|it| it.worker.clone()) {
            self.send_delivery(&worker, &event, ack_number);
        }
    }

    /// Sends a new worker what its predecessors did not handle.
    pub(crate) fn redeliver_events(&mut self, worker: &v1::WorkerId, data_key: &str) {
        for (ack_number, event) in self.unacked_events.list_events(data_key) {
            self.send_delivery(worker, &event, ack_number);
        }
    }

    pub(crate) fn receive_ack(&mut self, ack: v1::DeliveryAck) {
        if let Some(running) = self.mods.find_on_wire(&ack.worker.unwrap_or_default()) {
            (self.unacked_events).acknowledge(&running.owner.key, ack.ack_number);
        }
    }

    fn send_delivery(&mut self, worker: &v1::WorkerId, event: &Envelope, ack_number: u64) {
        let Some(running) = self.mods.current(worker) else {
            return;
        };
        match self.environment.contract.check_event(event) {
            Ok((_, event)) => self.session.send(Message::Delivery(v1::Delivery {
                ack_number,
                worker: Some(running.on_wire.clone()),
                event: Some(event),
            })),
            Err(refusal) => self.log_invalid("an event", &refusal),
        }
    }

    /// Settles a query's promise with an encoded answer or a reason to reject it,
    /// unless its worker is gone.
    pub fn answer(&mut self, request: &Request, answer: Result<Vec<u8>, String>) {
        if let Some(running) = self.mods.current(&request.worker) {
            self.session.send(Message::Answer(v1::QueryAnswer {
                worker: Some(running.on_wire.clone()),
                number: request.number,
                outcome: Some(answer.map_or_else(Outcome::Refusal, |it| Outcome::Value(it.into()))),
            }));
        }
    }

    /// Tells a mod, and the log, that the game withholds one of its declarations.
    pub fn reject(
        &mut self,
        Rejection {
            worker,
            call,
            id,
            reason,
        }: Rejection,
    ) {
        let text = format!("{call} {id:?} is withheld: {reason}");
        self.environment.log(&worker.mod_id, LogLevel::Warn, text);
        let call = call.to_owned();
        let rejected = v1::DeclarationRejected { call, id, reason };
        self.deliver(&worker, Event::DeclarationRejected(rejected));
    }

    /// Sends a message of the session, in order with events. Without a sidecar it is dropped.
    pub fn send(&mut self, message: Message) {
        self.send_settings();
        self.session.send(message);
    }

    /// Has the host watch for a hung sidecar, which a kit has asked something outside the session.
    pub fn expect_answer(&mut self) {
        self.session.expect_answer();
    }

    /// Uses up a recent click on one of this worker's panels, and says when it was made.
    pub fn take_click(&mut self, worker: &v1::WorkerId) -> Result<Instant, Refusal> {
        let running = self.mods.get_running_mut(&worker.mod_id);
        let running = running.filter(|it| it.worker == *worker);
        running
            .and_then(|it| it.clicks.take_latest())
            .ok_or_else(|| {
                let message =
                    format!("is legal once for each click, within {ANSWER_WITHIN:?} of it");
                Refusal::new("", message)
            })
    }

    /// The player's settings.
    pub fn settings(&self) -> &v1::Settings {
        &self.settings.chosen
    }

    /// Changes and saves settings of the kit's own.
    pub fn set_settings(&mut self, settings: v1::Settings) {
        self.dirty.state |= self.settings.set(settings);
    }

    /// Sets the kit's fields of `settings.changed`, which mods then get if it differs.
    pub fn announce_settings(&mut self, amend: impl FnOnce(&mut v1::SettingsChanged)) {
        self.settings.amend_event(amend);
    }

    /// Returns a function that resolves the tabs as they are now, with `sources` in place of the
    /// kits' own. Call it on another thread, since mods choose how long it takes.
    pub fn prepare_tabs(
        &self,
        sources: Vec<Arc<dyn PanelSources>>,
    ) -> impl FnOnce() -> v1::ResolvedTabs + Send + use<> {
        let (layout, mods) = (Arc::clone(self.layout.get_layout()), self.list_contents());
        let resolver = self.create_resolver(sources);
        move || {
            layout.assemble(&mods, &resolver.sources, |owner, it| {
                resolver.resolve(owner, it)
            })
        }
    }

    pub(crate) fn create_resolver(&self, sources: Vec<Arc<dyn PanelSources>>) -> PanelResolver {
        PanelResolver {
            sources: sources.into(),
            language: self.settings().language.as_str().into(),
        }
    }

    pub(crate) fn list_contents(&self) -> Arc<[ModContent]> {
        self.mods
            .in_load_order()
            .map(|it| it.content.clone())
            .collect()
    }

    /// Has [`Kit::publish`](crate::kit::Kit::publish) called for the next snapshot.
    pub fn state_changed(&mut self) {
        self.dirty.state = true;
    }

    /// As [`state_changed`](Self::state_changed), and has the tabs resolved again.
    pub fn state_and_tabs_changed(&mut self) {
        (self.dirty.state, self.dirty.panel_sources) = (true, true);
    }

    /// Notes that a kit holds data under a [`DataOwner::key`](crate::DataOwner::key), so
    /// that the player can find it after its mod has gone.
    pub fn note_data(&mut self, key: String) {
        self.kit_data.push(key);
    }

    /// Gives something to every holder of a [`Control`](crate::Control), such as the
    /// kit's handle. Only [`KitSetup::start`](crate::kit::KitSetup::start) may call it.
    pub fn share(&mut self, shared: impl Any + Send + Sync) {
        self.shared.push(Arc::new(shared));
    }

    pub(crate) fn send_settings(&mut self) {
        if std::mem::take(&mut self.settings.is_untold) {
            self.broadcast(Event::SettingsChanged(self.settings.event.clone()));
        }
    }

    /// Logs that the game sent a message that violates a bound.
    pub fn log_invalid(&self, subject: &str, refusal: &Refusal) {
        let text = format!("the game sent {subject} that no mod gets: {refusal}");
        self.environment.log("", LogLevel::Error, text);
    }
}
