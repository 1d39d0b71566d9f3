//! Checks what the game thread sends and writes it to the ring, without allocating.

use std::sync::Arc;
use std::time::{Duration, Instant};

use outrigger_proto::contract::Entry;
use outrigger_proto::flow::DropPolicy;
use outrigger_proto::schema::{Flow, MessageSchema, without_field};
use outrigger_proto::{Contract, Envelope, Refusal};
use prost::Message;
use prost::encoding::uint64;

use super::hooks::MAX_OPEN_HOOKS;
use super::ring::{Attachment, FrameMetadata, MessageKind, RingWriter};
use crate::message::Decoder;

/// The largest encoded event, hook or answer.
pub const MESSAGE_BYTES: usize = 1 << 20;
/// The host numbers a kit's events from 1 in a field of this name, whatever the game sets.
const COUNTER_FIELD: &str = "seq";
/// More than a mod's id or a key's name has.
pub const MAX_NAME_BYTES: usize = 256;
const MAX_DEADLINE: Duration = Duration::from_secs(60);

/// Every payload that its methods take has passed its check.
pub struct Sender {
    pub ring: RingWriter,
    /// The events that a game may emit, sorted by number.
    events: Vec<EventState>,
    last_ticket: u64,
    open_hook_count: usize,
}

struct EventState {
    entry: Arc<Entry>,
    policy: DropPolicy,
    counter_field: Option<u32>,
    /// Includes dropped events.
    emitted_count: u64,
}

/// A message given without its prost type.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Body<'a> {
    /// In the SDK's shape. An omitted field is zero.
    Json(&'a str),
    /// Its protobuf encoding.
    Bytes(&'a [u8]),
}

/// Error returned by `GameThread::emit`, `ask`, `answer` and their variants.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Unsent {
    /// The queue is full. For a droppable event, mods receive `events.dropped` instead.
    #[error("the queue to mods is full")]
    Full,
    /// The contract lacks the message, or it violates a bound. The log has the cause.
    #[error("it violates the contract; the log has the cause")]
    Invalid,
    /// As `Invalid`, from the methods that take a [`Body`]. Creating this variant allocates.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The encoded message is too large.
    #[error("it must encode to at most {MESSAGE_BYTES} bytes")]
    TooLarge,
    /// The query was never polled, or was answered already.
    #[error("no query with that request number waits for an answer")]
    UnknownRequest,
}

impl Sender {
    pub fn new(contract: &Contract, ring: RingWriter) -> Self {
        // Only the host sends the core's own events.
        let entries = contract.events().iter();
        let entries = entries.filter(|it| it.is_own() || !it.sdk.kit.is_empty());
        let events = entries.map(|entry| {
            let mut fields = entry.payload.fields.iter().filter(|_| !entry.is_own());
            EventState {
                entry: Arc::clone(entry),
                policy: DropPolicy::for_event(entry.number, &entry.sdk),
                counter_field: fields
                    .find(|it| it.name == COUNTER_FIELD)
                    .map(|it| it.number),
                emitted_count: 0,
            }
        });
        Self {
            ring,
            events: events.collect(),
            last_ticket: 0,
            open_hook_count: 0,
        }
    }

    /// Checks an event that prost encoded, and emits it.
    #[inline]
    pub fn check_and_emit(
        &mut self,
        number: u32,
        payload: &[u8],
        attachment: Option<Attachment>,
    ) -> Result<(), Unsent> {
        match self.find_event(number) {
            Some(index)
                if self.events[index]
                    .entry
                    .payload
                    .is_valid(payload, Flow::ToMod) =>
            {
                self.emit_at(index, payload, attachment)
            }
            _ => Err(self.report_invalid(MessageKind::Event, number, payload)),
        }
    }

    #[inline]
    pub fn emit(&mut self, number: u32, payload: &[u8]) -> Result<(), Unsent> {
        match self.find_event(number) {
            Some(index) => self.emit_at(index, payload, None),
            None => Err(self.report_invalid(MessageKind::Event, number, payload)),
        }
    }

    pub fn emit_to(&mut self, mod_id: &str, entry: &Entry, payload: &[u8]) -> Result<(), Unsent> {
        if !entry.is_own() || mod_id.len() > MAX_NAME_BYTES {
            return Err(self.report_invalid(MessageKind::Event, entry.number, payload));
        }
        let (parts, metadata) = (
            [mod_id.as_bytes(), payload],
            FrameMetadata::Targeted(mod_id.len()),
        );
        let is_queued = self
            .ring
            .push(entry.number, parts, Some(metadata), DropPolicy::Required);
        is_queued.then_some(()).ok_or(Unsent::Full)
    }

    pub fn ask(
        &mut self,
        number: u32,
        payload: &[u8],
        timeout: Duration,
        decoder: Option<Decoder>,
    ) -> Result<u64, Unsent> {
        if self.open_hook_count == MAX_OPEN_HOOKS {
            return Err(Unsent::Full);
        }
        let ticket = self.last_ticket + 1;
        let metadata = FrameMetadata::Hook {
            ticket,
            deadline: Instant::now() + timeout.min(MAX_DEADLINE),
            decoder,
        };
        self.push(number, payload, metadata)?;
        (self.last_ticket, self.open_hook_count) = (ticket, self.open_hook_count + 1);
        Ok(ticket)
    }

    pub fn close_hook(&mut self) {
        self.open_hook_count -= 1;
    }

    pub fn push(
        &mut self,
        number: u32,
        payload: &[u8],
        metadata: FrameMetadata,
    ) -> Result<(), Unsent> {
        let is_queued = self
            .ring
            .push(number, [payload], Some(metadata), DropPolicy::Required);
        is_queued.then_some(()).ok_or(Unsent::Full)
    }

    /// Has the bridge log why `payload` is invalid.
    #[cold]
    pub fn report_invalid(&mut self, kind: MessageKind, number: u32, payload: &[u8]) -> Unsent {
        self.ring.push_invalid(kind, number, payload);
        Unsent::Invalid
    }

    #[inline]
    fn find_event(&self, number: u32) -> Option<usize> {
        self.events
            .binary_search_by_key(&number, |it| it.entry.number)
            .ok()
    }

    #[inline]
    fn emit_at(
        &mut self,
        index: usize,
        payload: &[u8],
        attachment: Option<Attachment>,
    ) -> Result<(), Unsent> {
        let (event, metadata) = (
            &mut self.events[index],
            attachment.map(FrameMetadata::Attached),
        );
        event.emitted_count += 1;
        let is_queued = match event.counter_field {
            None => self
                .ring
                .push(event.entry.number, [payload], metadata, event.policy),
            Some(field) => {
                let mut counter = [0; 16];
                uint64::encode(field, &event.emitted_count, &mut &mut counter[..]);
                let counter = &counter[..uint64::encoded_len(field, &event.emitted_count)];
                let [before, after] = without_field(payload, field);
                (self.ring).push(
                    event.entry.number,
                    [counter, before, after],
                    metadata,
                    event.policy,
                )
            }
        };
        is_queued.then_some(()).ok_or(Unsent::Full)
    }
}

/// prost writes to a slice faster than to a `Vec`.
#[inline]
pub fn encode_message<'a>(
    buffer: &'a mut [u8],
    message: &impl Message,
) -> Result<&'a [u8], Unsent> {
    if message.encoded_len() > buffer.len() {
        return Err(Unsent::TooLarge);
    }
    let mut unused = &mut *buffer;
    message.encode_raw(&mut unused);
    let unused_length = unused.len();
    Ok(&buffer[..buffer.len() - unused_length])
}

/// Returns the number and the payload of the oneof's field. An empty oneof has the number zero,
/// which no contract has.
#[inline]
pub fn encode_envelope<'a>(
    buffer: &'a mut [u8],
    message: &impl Message,
) -> Result<(u32, &'a [u8]), Unsent> {
    Ok(Envelope::split(encode_message(buffer, message)?).unwrap_or_default())
}

/// Checks `body`, and returns its protobuf encoding.
#[inline]
pub fn read_body<'a>(
    scratch: &'a mut Vec<u8>,
    schema: &MessageSchema,
    body: Body<'a>,
) -> Result<&'a [u8], Unsent> {
    scratch.clear();
    let payload = match body {
        Body::Bytes(encoded) if encoded.len() > MESSAGE_BYTES => return Err(Unsent::TooLarge),
        Body::Bytes(encoded) => schema.accept_bytes(encoded, scratch)?,
        Body::Json(text) => {
            schema.read_json(text, Flow::ToMod, scratch)?;
            scratch
        }
    };
    (payload.len() <= MESSAGE_BYTES)
        .then_some(payload)
        .ok_or(Unsent::TooLarge)
}
