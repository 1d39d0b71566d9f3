//! Validates events, hooks and answers, and routes them to the workers' inboxes.

use std::sync::Arc;

use outrigger_proto::schema::Flow;
use outrigger_proto::v1::{
    Delivery, HookRequest, LogLevel, ModState, QueryAnswer, SaveBarrierAck, TargetedEvent,
    TraceKind,
};
use outrigger_proto::{Envelope, Refusal, event_batch};

use super::hook_invocation::HookInvocation;
use super::inbox::Scope;
use super::link::Link;
use super::records::ModRecords;
use super::save_barrier::SaveBarrier;
use super::session::Session;
use super::slot::{Slot, find_current, find_index};
use crate::kits;
use crate::worker::{BatchBuilder, Event, EventBatch, Input, SETTINGS_EVENT, Setup, map_options};

/// A view of the state that routing reads.
pub struct Router<'a> {
    pub session: &'a Session,
    pub slots: &'a [Slot],
    pub records: &'a ModRecords,
}

impl Router<'_> {
    /// Routes an encoded `EventBatch`. Invalid events reach no mod, and the first one is logged.
    pub fn publish_events(&self, encoded: &[u8]) {
        let (mut builder, mut first_error) = (BatchBuilder::with_capacity(encoded.len()), None);
        for record in event_batch::iter_records(encoded) {
            let entry = self.session.contract.events().numbered(record.number);
            let result = entry.and_then(|entry| {
                let payload = entry.payload.check_slice(record.payload, Flow::ToMod)?;
                builder.push(entry, &payload);
                Ok(())
            });
            if let Err(error) = result {
                first_error.get_or_insert((record.number, error));
            }
        }
        if let Some((number, error)) = first_error {
            self.log_invalid_event(number, &error);
        }
        for batch in builder.take_batches() {
            self.broadcast(&Input::Events(batch));
        }
    }

    pub fn broadcast(&self, input: &Input) {
        self.session.retained.lock().apply(input);
        self.session.history.lock().record(input);
        self.slots.iter().for_each(|it| self.send_to_mod(it, input));
        if let Input::Events(batch) = input
            && self.session.tracer.is_active()
        {
            self.trace_unhandled_events(batch);
        }
    }

    /// Each worker traces the events that it listens to, so these are the others.
    fn trace_unhandled_events(&self, batch: &EventBatch) {
        let inboxes = || self.slots.iter().flat_map(Slot::inboxes);
        for event in batch.iter() {
            if !inboxes().any(|inbox| inbox.has_listener(event.entry.number)) {
                let payload = Ok(Some(&event.payload[..]));
                (self.session.tracer).add_message(TraceKind::Event, "", &event.entry, 0, payload);
            }
        }
    }

    /// Sends a tester's event to one mod or to all. Returns how many of them listen to it.
    pub fn emit(&self, event: &Envelope, mod_id: Option<&str>) -> Result<usize, Refusal> {
        let input = Input::from_event(&self.session.contract, event)?;
        let slots = (self.slots.iter()).filter(|slot| mod_id.is_none_or(|id| id == slot.id()));
        match !self.session.has_game() && mod_id.is_none() {
            true => self.broadcast(&input),
            false => slots.clone().for_each(|it| self.send_to_mod(it, &input)),
        }
        let workers = slots.filter_map(|slot| slot.current.as_ref());
        let listeners = workers.filter(|worker| worker.inbox.has_listener(event.number));
        Ok(listeners.count())
    }

    pub fn route_delivery(&self, delivery: Delivery) {
        let envelope = delivery.event.unwrap_or_default();
        let event = match Event::validate(&self.session.contract, &envelope) {
            Ok(event) => event,
            Err(error) => return self.log_invalid_event(envelope.number, &error),
        };
        let id = delivery.worker.unwrap_or_default();
        let Some((slot, worker)) = find_current(self.slots, &id) else {
            return;
        };
        match delivery.ack_number {
            0 if kits::outlives_worker(&event.entry) => self.send_to_mod(slot, &event.into()),
            0 => worker.inbox.push(&event.into(), Scope::Worker),
            number => (worker.inbox).push(&event.into(), Scope::AckedDelivery(number)),
        }
    }

    pub fn route_targeted_event(&self, targeted: TargetedEvent) {
        let envelope = targeted.event.unwrap_or_default();
        match Input::from_event(&self.session.contract, &envelope) {
            Ok(input) => find_index(self.slots, &targeted.mod_id)
                .map_or((), |index| self.send_to_mod(&self.slots[index], &input)),
            Err(error) => self.log_invalid_event(envelope.number, &error),
        }
    }

    pub fn route_save_barrier(&self, number: u64) {
        let Some(link) = &self.session.link else {
            return;
        };
        for slot in self.slots {
            let barrier = Arc::new(SaveBarrier {
                link: link.clone(),
                ack: SaveBarrierAck {
                    mod_id: slot.id().to_owned(),
                    number,
                },
            });
            for inbox in slot
                .inboxes()
                .filter(|_| slot.uses_save() || slot.found.is_bundling())
            {
                let _guard = barrier.clone();
                inbox.push(&Input::Barrier, Scope::Barrier { _guard });
            }
        }
    }

    pub fn route_answer(&self, answer: QueryAnswer) {
        let id = answer.worker.as_ref();
        if let Some((_, worker)) = id.and_then(|id| find_current(self.slots, id)) {
            let input = Input::Answers(Arc::new(vec![answer.into()]));
            worker.inbox.push(&input, Scope::Worker);
        }
    }

    pub fn route_hook(&self, request: HookRequest) {
        let Some(link) = self.session.link.clone() else {
            return;
        };
        if let Err(error) = self.send_hook(link, request) {
            let text = format!("no mod is asked the game's hook: {error}");
            self.session.log("", LogLevel::Error, text);
        }
    }

    /// The answers go to `link`. So does the `last` one, even after an error.
    pub fn send_hook(&self, link: Link, request: HookRequest) -> Result<(), Refusal> {
        let invocation = HookInvocation::new(link, &request);
        let hook = request.hook.unwrap_or_default();
        let input = Input::from_hook(&self.session.contract, request.ticket, &hook)?;
        for inbox in self
            .iter_hook_receivers(hook.number)
            .flat_map(Slot::inboxes)
        {
            inbox.push(&input, Scope::Hook(invocation.clone()));
        }
        Ok(())
    }

    /// Iterates over the mods that answer the hook with this number, or may once they have started.
    pub fn iter_hook_receivers(&self, number: u32) -> impl Iterator<Item = &Slot> {
        self.slots.iter().filter(move |slot| match &slot.current {
            Some(worker) => worker.inbox.has_hook_handler(number),
            None => slot.idle_state == ModState::Starting,
        })
    }

    /// Notifies a mod that the player has changed its options.
    pub fn send_options(&self, slot: &Slot) {
        let latest = self.get_latest(SETTINGS_EVENT);
        let default =
            || Event::validate(&self.session.contract, &kits::get_default_settings()).ok();
        if let Some(settings) = latest.or_else(default) {
            self.send_to_mod(slot, &settings.into());
        }
    }

    /// Opens the inbox of the slot's candidate, which from now on misses no event. Returns the
    /// inputs that it must run first.
    pub fn open_inbox(&self, slot: &Slot) -> Option<Vec<Input>> {
        // The old worker keeps its own copy, which it runs only if the candidate never commits.
        let previous = slot.current.as_ref().map(|worker| &*worker.inbox);
        let mut backlog = (previous.or(slot.pending_inbox.as_ref())).map(|it| it.clone_backlog());
        let retained = backlog.as_mut().and_then(|it| it.retained.take());
        let mut retained = retained.unwrap_or_else(|| self.session.retained.lock().clone());
        for event in &mut retained.events {
            *event = self.add_options(slot, event).to_resumed();
        }
        let setup = Input::Setup(Arc::new(Setup {
            options: self.records.get_options(slot.id()),
            mod_versions: slot.mod_versions.clone(),
        }));
        let inputs = retained.to_inputs().chain([setup]).collect();
        let replayed = (retained.events.iter())
            .filter(|event| !slot.skipped_events.iter().any(|it| it.has_value_of(event)))
            .map(|event| event.clone().into());
        let replayed = replayed.collect();
        (slot.candidate.as_ref()?.inbox).open(retained, replayed, backlog);
        Some(inputs)
    }

    /// Whether `event`, as this mod received it, is still the latest of its type.
    pub fn is_latest(&self, slot: &Slot, event: &Event) -> bool {
        let latest = self.get_latest(event.entry.name());
        latest.is_some_and(|latest| self.add_options(slot, &latest).has_value_of(event))
    }

    fn get_latest(&self, name: &str) -> Option<Event> {
        self.session.retained.lock().get_latest(name).cloned()
    }

    fn send_to_mod(&self, slot: &Slot, input: &Input) {
        let push = |input: &Input| (slot.inboxes()).for_each(|it| it.push(input, Scope::Mod));
        match input {
            Input::Events(batch) if batch.first_entry().name() == SETTINGS_EVENT => {
                let mut builder = BatchBuilder::default();
                for event in batch.iter().map(|event| self.add_options(slot, &event)) {
                    builder.push(&event.entry, &event.payload);
                }
                (builder.take_batches().into_iter()).for_each(|it| push(&Input::Events(it)));
            }
            _ => push(input),
        }
    }

    /// Each mod's `settings.changed` carries that mod's options.
    fn add_options(&self, slot: &Slot, event: &Event) -> Event {
        map_options(event, |given| {
            let recorded = self.records.get_options(slot.id());
            recorded.into_iter().chain(given).collect()
        })
    }

    fn log_invalid_event(&self, number: u32, error: &Refusal) {
        let entry = self.session.contract.events().at(number);
        let name = entry.map_or("event", |entry| entry.name());
        let text = format!("no mod is sent the game's {name}: {error}");
        self.session.log("", LogLevel::Error, text);
    }
}
