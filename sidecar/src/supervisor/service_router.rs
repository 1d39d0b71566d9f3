//! Routes requests, replies and publications between mods.

use std::sync::Arc;
use std::time::{Duration, Instant};

use outrigger_proto::v1::{LogLevel, ModState, TraceKind, WorkerId};

use super::mailbox::{Mailbox, PushError, QueuedMessage};
use super::router::Router;
use super::slot::{Slot, find_index};
use crate::worker::{ServiceKind, ServiceMessage, qualify_name};

impl Router<'_> {
    /// Routes the messages that a committed worker has sent.
    pub fn route_service_messages(&self, sender: &WorkerId, messages: Vec<ServiceMessage>) {
        let mut dependents = None;
        for message in messages {
            match message.kind() {
                ServiceKind::Request => self.route_request(sender, message),
                ServiceKind::Publication => {
                    let list = || self.list_dependents(&sender.mod_id);
                    self.route_publication(
                        &sender.mod_id,
                        message,
                        dependents.get_or_insert_with(list),
                    );
                }
                kind => {
                    let request = self.get_mailbox(&sender.mod_id).complete(&message);
                    if let Some(request) = request.filter(|_| kind != ServiceKind::Ack) {
                        let reply = request.message.create_reply(kind, message.json);
                        self.send_reply(&sender.mod_id, &request, reply);
                    }
                }
            }
        }
    }

    /// Rejects the requests whose provider has restarted or will not run. Call it after any change
    /// of a mod's state.
    pub fn reject_orphaned_requests(&self) {
        for (mod_id, mailbox) in self.session.mailboxes.list_nonempty() {
            let current = self.find_slot(&mod_id).and_then(|it| it.current.as_ref());
            let abandoned = mailbox.take_abandoned(current.map(|it| it.generation));
            let Some(reason) = self.describe_absence(&mod_id) else {
                let reason = format!("{mod_id} restarted before it responded");
                self.reject_requests(&mod_id, abandoned, &reason);
                continue;
            };
            self.reject_requests(
                &mod_id,
                [abandoned, mailbox.take_queued()].concat(),
                &reason,
            );
        }
    }

    /// Discards what is queued for a mod, so that nothing of one saved game reaches the next.
    pub fn clear_mailbox(&self, mod_id: &str) {
        let reason = format!("{mod_id} restarted for another saved game");
        self.reject_requests(mod_id, self.get_mailbox(mod_id).take_queued(), &reason);
    }

    /// Keeps `sender_id` from `mod_id`, whose worker it has stopped. Returns for how long.
    pub fn suspend_sender(&self, mod_id: &str, sender_id: &str) -> Duration {
        let (duration, queued) = self.get_mailbox(mod_id).suspend(sender_id, Instant::now());
        let reason = PushError::Suspended(duration.as_secs()).to_string();
        self.reject_requests(mod_id, queued, &reason);
        duration
    }

    fn route_request(&self, caller: &WorkerId, mut message: ServiceMessage) {
        let provider_id = std::mem::replace(&mut message.peer, caller.mod_id.clone());
        let timeout = Duration::from_millis(std::mem::take(&mut message.timeout_ms).into());
        self.trace_message(&provider_id, &message);
        let now = Instant::now();
        let request = QueuedMessage {
            message,
            caller_generation: caller.generation,
            deadline: Some(now + timeout),
        };
        let reason = self.describe_absence(&provider_id).or_else(|| {
            let result = self.get_mailbox(&provider_id).push(request.clone(), now);
            result.err().map(|error| error.to_string())
        });
        if let Some(reason) = reason {
            self.reject_requests(&provider_id, [request], &reason);
        }
    }

    fn route_publication(
        &self,
        publisher_id: &str,
        mut message: ServiceMessage,
        dependents: &[&Slot],
    ) {
        let topic = qualify_name(publisher_id, &message.name);
        message.peer = publisher_id.to_owned();
        self.trace_message(publisher_id, &message);
        // A mod that is starting may yet subscribe, so start order does not decide what it receives.
        let may_subscribe = |slot: &&&Slot| match (&slot.current, &slot.candidate) {
            (Some(worker), None) => worker.inbox.has_subscription(&topic),
            _ => true,
        };
        for slot in dependents.iter().filter(may_subscribe) {
            let queued = QueuedMessage {
                message: message.clone(),
                caller_generation: 0,
                deadline: None,
            };
            let result = self.get_mailbox(slot.id()).push(queued, Instant::now());
            if let Err(error @ PushError::StartedDropping) = result {
                let text =
                    format!("{publisher_id} publishes faster than this mod receives: {error}");
                self.session.log(slot.id(), LogLevel::Warn, text);
            }
        }
    }

    /// Ignores those of `messages` that are not requests.
    fn reject_requests(
        &self,
        provider_id: &str,
        messages: impl IntoIterator<Item = QueuedMessage>,
        reason: &str,
    ) {
        for request in messages {
            self.send_reply(
                provider_id,
                &request,
                request.message.create_rejection(reason),
            );
        }
    }

    /// The peer of `request` and of `reply` is the caller.
    fn send_reply(&self, provider_id: &str, request: &QueuedMessage, mut reply: ServiceMessage) {
        if request.message.kind() != ServiceKind::Request {
            return;
        }
        self.trace_message(provider_id, &reply);
        let caller_id = std::mem::replace(&mut reply.peer, provider_id.to_owned());
        let queued = QueuedMessage {
            message: reply,
            caller_generation: request.caller_generation,
            deadline: None,
        };
        if self.describe_absence(&caller_id).is_none() {
            let _ = self.get_mailbox(&caller_id).push(queued, Instant::now());
        }
    }

    /// The peer of a request or a reply is the caller.
    fn trace_message(&self, provider_id: &str, message: &ServiceMessage) {
        let tracer = &self.session.tracer;
        if !tracer.is_active() {
            return;
        }
        let (caller_id, json) = (message.peer.as_str(), &message.json[..]);
        let reason: String;
        let (kind, caller_id, outcome) = match message.kind() {
            ServiceKind::Request => (TraceKind::Request, caller_id, Ok(json)),
            ServiceKind::Publication => (TraceKind::Publication, "", Ok(json)),
            ServiceKind::Rejection => {
                reason = serde_json::from_slice(json).unwrap_or_default();
                (TraceKind::Response, caller_id, Err(reason.as_str()))
            }
            _ => (TraceKind::Response, caller_id, Ok(json)),
        };
        tracer.add_service_message(
            kind,
            caller_id,
            provider_id,
            &message.name,
            message.number,
            outcome,
        );
    }

    /// Returns the mods that may subscribe to `mod_id`, and that run or are about to.
    fn list_dependents(&self, mod_id: &str) -> Vec<&Slot> {
        let is_dependent = |slot: &&Slot| {
            let running = slot.current.iter().map(|worker| &worker.source);
            (running.chain(slot.source())).any(|it| it.manifest.depends_on(mod_id))
        };
        let slots = self.slots.iter().filter(|slot| slot.will_run());
        slots.filter(is_dependent).collect()
    }

    /// Returns why `mod_id` will receive no message, if that is so.
    fn describe_absence(&self, mod_id: &str) -> Option<String> {
        let Some(slot) = self.find_slot(mod_id) else {
            return Some(format!("{mod_id} is not installed"));
        };
        let reason = match slot.idle_state {
            _ if slot.will_run() => return None,
            ModState::Running => "has no code",
            ModState::Disabled => "is disabled",
            ModState::Quarantined => "is quarantined",
            _ => "could not start",
        };
        Some(format!("{mod_id} {reason}"))
    }

    fn find_slot(&self, mod_id: &str) -> Option<&Slot> {
        find_index(self.slots, mod_id).map(|index| &self.slots[index])
    }

    fn get_mailbox(&self, mod_id: &str) -> Arc<Mailbox> {
        self.session.get_mailbox(mod_id)
    }
}
