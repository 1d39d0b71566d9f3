//! Routes each frame of the game thread's ring: events, hooks and answers.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use outrigger_proto::flow::DropPolicy;
use outrigger_proto::schema::Flow;
use outrigger_proto::v1::{self, game_message::Message};
use outrigger_proto::{Envelope, Refusal};

use super::calls::CallRouter;
use super::input;
use super::state::HostState;
use crate::core::Core;
use crate::game::{Attachment, FrameMetadata, Hooks, MessageKind, RetainedEvents, RingReader};
use crate::message::{Decoder, PayloadFormats};

/// A game that violates a bound is likely to do so in every frame.
const ERROR_LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct EventRouter {
    reader: RingReader,
    /// The events that are not simply forwarded, by number: each with the index of the kit that
    /// handles it, or `None` if it only changes retained state.
    special_events: BTreeMap<u32, Option<usize>>,
    retained: RetainedEvents,
    wants_json: bool,
    logged_errors: HashMap<(MessageKind, u32), Instant>,
}

impl EventRouter {
    pub fn new(reader: RingReader, state: &HostState, wants_json: bool) -> Self {
        let events = state.core.environment().contract.events().iter();
        let special_events = events.filter_map(|entry| {
            let kit_index = state.kits.find_index(|kit| kit.handles_event(entry));
            let is_special = kit_index.is_some() || RetainedEvents::is_affected_by(entry);
            is_special.then_some((entry.number, kit_index))
        });
        Self {
            reader,
            special_events: special_events.collect(),
            retained: RetainedEvents::default(),
            wants_json,
            logged_errors: HashMap::new(),
        }
    }

    pub fn send_retained(&self, core: &mut Core) {
        self.retained
            .iter()
            .for_each(|event| core.broadcast(event.clone()));
    }

    /// Routes the frames that are in the ring now. The game thread wakes the bridge for later ones.
    pub fn drain_ring(&mut self, state: &mut HostState, calls: &mut CallRouter, hooks: &mut Hooks) {
        for _ in 0..1 + usize::from(self.reader.has_unread()) {
            self.reader.refill();
            loop {
                let session = &mut state.core.session;
                state.are_events_paused =
                    session.is_congested() || state.kits.any(|kit| kit.holds_events());
                if state.are_events_paused {
                    return;
                }
                // While the outbox drops, each event needs its own policy.
                let is_plain = |number| !self.special_events.contains_key(&number);
                if !session.is_dropping()
                    && let Some((batch, count)) = self.reader.read_events_while(is_plain)
                {
                    session.broadcast_batch(batch, count);
                } else if let Some((frame, metadata)) = self.reader.read_frame() {
                    self.route_frame(state, calls, hooks, frame, metadata);
                } else {
                    break;
                }
            }
        }
    }

    fn route_frame(
        &mut self,
        state: &mut HostState,
        calls: &mut CallRouter,
        hooks: &mut Hooks,
        frame: Envelope,
        metadata: Option<FrameMetadata>,
    ) {
        match metadata {
            None => self.route_event(state, frame, None),
            Some(FrameMetadata::Attached(it)) => self.route_event(state, frame, Some(it)),
            Some(FrameMetadata::Gap(count)) => state.core.session.mark_gap(count),
            Some(FrameMetadata::Hook {
                ticket,
                deadline,
                decoder,
            }) => self.invoke_hook(&mut state.core, hooks, frame, ticket, deadline, decoder),
            Some(FrameMetadata::Answer(request)) => {
                calls.answer_query(state, request, Ok(frame.payload.into()));
            }
            Some(FrameMetadata::Rejection(request)) => {
                let reason = String::from_utf8_lossy(&frame.payload).into_owned();
                calls.answer_query(state, request, Err(reason));
            }
            Some(FrameMetadata::Targeted(id_bytes)) => {
                let mut event = frame;
                let mod_id =
                    String::from_utf8_lossy(&event.payload.split_to(id_bytes)).into_owned();
                let event = Some(event);
                state
                    .core
                    .send(Message::TargetedEvent(v1::TargetedEvent { mod_id, event }));
            }
            Some(FrameMetadata::KeyPress) => {
                input::press_key(state, &String::from_utf8_lossy(&frame.payload))
            }
            Some(FrameMetadata::RuleSkipped(index)) => {
                state.report_skipped_rule(
                    &String::from_utf8_lossy(&frame.payload),
                    frame.number,
                    index,
                );
            }
            Some(FrameMetadata::Invalid(kind, number)) => {
                self.log_invalid(&state.core, kind, Envelope { number, ..frame });
            }
        }
    }

    fn route_event(
        &mut self,
        state: &mut HostState,
        event: Envelope,
        attachment: Option<Attachment>,
    ) {
        let core = &mut state.core;
        if let Some(&Some(index)) = self.special_events.get(&event.number) {
            state
                .kits
                .with_kit(index, |kit| kit.event(core, event, attachment));
            return;
        }
        let events = core.environment().contract.events();
        if let Some(entry) = events.at(event.number) {
            self.retained.update(events, entry, &event);
            let policy = DropPolicy::for_event(entry.number, &entry.sdk);
            core.session.broadcast(&event, policy);
        }
    }

    fn invoke_hook(
        &self,
        core: &mut Core,
        hooks: &mut Hooks,
        hook: Envelope,
        ticket: u64,
        deadline: Instant,
        decoder: Option<Decoder>,
    ) {
        let Some(entry) = core.environment().contract.hooks().at(hook.number) else {
            return;
        };
        let json = self.wants_json;
        hooks.open(
            ticket,
            entry,
            deadline,
            PayloadFormats { decoder, json },
            hook,
            &core.mods,
        );
        // While the sidecar starts, the hook waits for its session.
        let is_starting = core.session.status.state() != v1::SidecarState::Quarantined;
        if !core.session.is_open() && is_starting && deadline > Instant::now() {
            return;
        }
        match hooks
            .take_request(ticket)
            .filter(|_| core.session.is_open())
        {
            Some(request) => core.send(Message::Hook(request)),
            None => hooks.finish(ticket),
        }
    }

    fn log_invalid(&mut self, core: &Core, kind: MessageKind, frame: Envelope) {
        (self.logged_errors).retain(|_, logged_at| logged_at.elapsed() < ERROR_LOG_INTERVAL);
        if self.logged_errors.contains_key(&(kind, frame.number)) {
            return;
        }
        self.logged_errors
            .insert((kind, frame.number), Instant::now());
        let contract = &core.environment().contract;
        let (subject, entries) = match kind {
            MessageKind::Event => ("an event", contract.events()),
            MessageKind::Hook => ("a hook", contract.hooks()),
            MessageKind::Answer => ("an answer", contract.calls()),
            MessageKind::Rule => ("a rule's message", contract.rules()),
        };
        match entries.numbered(frame.number) {
            Ok(entry) => {
                let answer = entry
                    .answer
                    .as_ref()
                    .filter(|_| kind == MessageKind::Answer);
                let refusal = answer
                    .unwrap_or(&entry.payload)
                    .check(frame.payload, Flow::ToMod)
                    .err();
                let refusal = refusal.unwrap_or_else(|| Refusal::new("", "only the host sends it"));
                core.log_invalid(&format!("{subject} ({})", entry.name()), &refusal);
            }
            Err(refusal) => core.log_invalid(subject, &refusal),
        }
    }
}
