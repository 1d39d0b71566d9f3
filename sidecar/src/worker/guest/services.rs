//! One mod's side of the services between mods: what it may send, and which handler receives what.

use std::sync::Arc;

use bytes::Bytes;
use outrigger_proto::Refusal;
use outrigger_proto::check::quote;
use outrigger_proto::limits::WAITING_QUERIES;
use outrigger_proto::v1::FaultKind;
use serde_json::Value;

use super::Guest;
use crate::worker::api_error::{ApiError, Reply};
use crate::worker::fault::Cause;
use crate::worker::handlers::{Handler, Trigger};
use crate::worker::io::WorkerIo;
use crate::worker::service_message::{
    DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS, ServiceKind, ServiceMessage, qualify_name, validate_value,
};
use crate::worker::transaction::Transaction;

const MAX_NAME_CHARACTERS: usize = 64;
/// A publication counts as this many calls, since it is copied to every subscriber.
const CALLS_PER_PUBLICATION: usize = 10;
/// Memory is checked between dispatches too, so a peer's dispatch this recent may have caused it.
const MEMORY_ATTRIBUTION_MS: f64 = 1000.0;

#[derive(Default)]
pub struct ServiceState {
    /// See [`Guest::tolerate_missing_replies`].
    tolerates_missing_replies: bool,
    last_request_number: u64,
    /// The requests and publications that the mod has received and not replied to.
    unreplied_count: usize,
    /// The peer of the last dispatch that had one, and when that dispatch started.
    last_peer: Option<(Arc<str>, f64)>,
}

/// The first line of a frame. The value's JSON follows it.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    kind: ServiceKind,
    peer: String,
    name: String,
    /// For a request, the id of the handler that receives the reply.
    number: u64,
    #[serde(default)]
    timeout_ms: Value,
}

impl<Io: WorkerIo> Guest<Io> {
    /// Validates a message that the mod sends, and adds it to `transaction`.
    pub fn handle_service_frame(
        &mut self,
        payload: &[u8],
        transaction: &mut Transaction,
    ) -> Result<Reply, Cause> {
        let mut lines = payload.splitn(2, |&byte| byte == b'\n');
        let header: Header = serde_json::from_slice(lines.next().unwrap_or_default())
            .map_err(|error| Cause::protocol(format!("sent a bad service message: {error}")))?;
        // The peer has paid for the reply with its own message.
        let is_expected_reply = header.kind.is_reply() && self.services.unreplied_count > 0;
        match header.kind {
            _ if is_expected_reply => {}
            ServiceKind::Publication => self.charge_rate(CALLS_PER_PUBLICATION, payload.len())?,
            _ => self.charge_rate(1, payload.len())?,
        }
        let message = self.create_message(header, lines.next().unwrap_or_default());
        Ok(message.map(|message| {
            self.services.unreplied_count -= usize::from(is_expected_reply);
            transaction.add_service_message(message);
            Bytes::new()
        }))
    }

    /// Lets no request time out, and matches a reply to its request by name instead of by number.
    pub fn tolerate_missing_replies(&mut self) {
        self.services.tolerates_missing_replies = true;
    }

    fn create_message(&mut self, header: Header, json: &[u8]) -> Result<ServiceMessage, ApiError> {
        check_name(&header.name)?;
        let mut message = ServiceMessage {
            kind: header.kind.into(),
            peer: header.peer,
            name: header.name,
            number: header.number,
            json: validate_value(json)?,
            timeout_ms: 0,
        };
        if header.kind != ServiceKind::Request {
            return Ok(message);
        }
        let name = self.qualify_dependency_name(&message.peer, &message.name)?;
        if self.handlers.count_pending_requests() >= WAITING_QUERIES {
            return Err(ApiError::TooManyRequests);
        }
        let timeout_ms = parse_timeout(&header.timeout_ms)?;
        // Unlike the handler's id, it is the same when an edited mod replays a recording.
        let number = self.services.last_request_number + 1;
        let trigger = Trigger::Response {
            name,
            number,
            timeout_ms: match self.services.tolerates_missing_replies {
                true => u32::MAX,
                false => timeout_ms,
            },
        };
        let location = self.running.location().to_owned();
        (self.add_handler(header.number as u32, trigger)?).set_location(location);
        self.services.last_request_number = number;
        (message.number, message.timeout_ms) = (number, timeout_ms);
        Ok(message)
    }

    /// Fails unless the manifest lists `mod_id` as a dependency or as an optional one.
    pub(super) fn qualify_dependency_name(
        &self,
        mod_id: &str,
        name: &str,
    ) -> Result<String, ApiError> {
        check_name(name)?;
        match self.source.manifest.depends_on(mod_id) {
            true => Ok(qualify_name(mod_id, name)),
            false => Err(ApiError::NotADependency(quote(mod_id))),
        }
    }

    /// Returns the handler that receives `message`. If there is none, replies in its stead.
    pub(super) fn find_recipient(&mut self, message: &ServiceMessage) -> Option<Arc<Handler>> {
        let name = &message.name;
        let handler = match message.kind() {
            ServiceKind::Request => self.handlers.find_provided(name),
            ServiceKind::Publication => {
                (self.handlers).find_subscriber(&qualify_name(&message.peer, name))
            }
            _ if self.services.tolerates_missing_replies => {
                let expected_name = qualify_name(&message.peer, name);
                return self.handlers.take_request(|name, _| name == expected_name);
            }
            _ => return self.handlers.take_request(|_, it| it == message.number),
        };
        match (&handler, message.kind()) {
            (Some(_), _) => self.services.unreplied_count += 1,
            (None, ServiceKind::Request) => {
                let reason = format!("{} does not provide {name:?}", self.source.manifest.id);
                let rejection = message.create_rejection(&reason);
                self.io.send_service_message(rejection);
            }
            (None, _) => {
                let ack = message.create_reply(ServiceKind::Ack, Bytes::new());
                self.io.send_service_message(ack);
            }
        }
        handler
    }

    /// Determines which other mod, if any, pays for the dispatch that is starting.
    pub(super) fn assign_peer(&mut self) {
        let now_ms = self.clock.elapsed_ms;
        self.dispatch.peer = self.running.get_peer(now_ms);
        if let Some(peer) = &self.dispatch.peer {
            self.services.last_peer = Some((peer.clone(), now_ms));
        }
    }

    pub fn get_dispatch_peer(&self) -> Option<Arc<str>> {
        self.dispatch.peer.clone()
    }

    /// Returns the calls that the last dispatch made for `peer`.
    pub fn take_call_count(&mut self, peer: &str) -> usize {
        match self.dispatch.peer.as_deref() == Some(peer) {
            true => std::mem::take(&mut self.dispatch.peer_call_count),
            false => 0,
        }
    }

    /// Returns the mod whose message led to a fault of this kind.
    pub fn find_responsible_peer(&self, kind: FaultKind) -> Option<Arc<str>> {
        let now_ms = self.clock.elapsed_ms;
        let recent_peer = (self.services.last_peer.clone())
            .filter(|(_, started_ms)| now_ms - started_ms < MEMORY_ATTRIBUTION_MS);
        match kind {
            FaultKind::SustainedCpu | FaultKind::Backlog => None,
            FaultKind::Memory => (self.running.get_peer(now_ms)).or(recent_peer.map(|it| it.0)),
            _ => self.running.get_peer(now_ms),
        }
    }
}

pub(super) fn check_name(name: &str) -> Result<(), Refusal> {
    if (1..=MAX_NAME_CHARACTERS).contains(&name.chars().count()) {
        return Ok(());
    }
    let text = format!(
        "must have 1 to {MAX_NAME_CHARACTERS} characters, got {}",
        quote(name)
    );
    Err(Refusal::new("name", text))
}

fn parse_timeout(value: &Value) -> Result<u32, Refusal> {
    match value.as_f64() {
        None if value.is_null() => Ok(DEFAULT_TIMEOUT_MS),
        Some(ms) if (1.0..=MAX_TIMEOUT_MS.into()).contains(&ms) => Ok(ms.ceil() as u32),
        _ => {
            let text = format!("must be a number from 1 to {MAX_TIMEOUT_MS}");
            Err(Refusal::new("timeoutMs", text))
        }
    }
}
