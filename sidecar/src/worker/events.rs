//! Validated events, and the batches in which all workers share them.

use std::sync::Arc;

use bytes::{Buf, Bytes};
use outrigger_proto::contract::Entry;
use outrigger_proto::schema::{Type, wire, without_field};
use outrigger_proto::{Contract, Envelope, Refusal};
use prost::encoding::{self, DecodeContext};

/// A batch of this size fits the pipe, so writing it does not block.
const MAX_BATCH_BYTES: usize = 60_000;
const MAX_BATCH_EVENTS: usize = 2000;

/// An event that satisfies its bounds, with its defaults filled in.
#[derive(Clone, Debug)]
pub struct Event {
    pub entry: Arc<Entry>,
    pub payload: Bytes,
}

/// The events of one dispatch. Only the first may [change retained state](changes_retained_state),
/// so `ctx.latest` is constant during the dispatch.
#[derive(Debug, Default)]
pub struct EventBatch {
    /// The concatenated envelopes.
    pub bytes: Bytes,
    /// The number of events of each type, in order of first appearance.
    pub counts: Vec<(Arc<Entry>, usize)>,
}

/// Packs events into as few batches as possible.
#[derive(Default)]
pub struct BatchBuilder {
    batches: Vec<Arc<EventBatch>>,
    bytes: Vec<u8>,
    counts: Vec<(Arc<Entry>, usize)>,
    event_count: usize,
}

pub fn changes_retained_state(entry: &Entry) -> bool {
    entry.sdk.retained || !entry.sdk.ends.is_empty()
}

impl Event {
    pub fn validate(contract: &Contract, event: &Envelope) -> Result<Self, Refusal> {
        let (entry, Envelope { payload, .. }) = contract.check_event(event)?;
        let entry = entry.clone();
        Ok(Self { entry, payload })
    }

    pub fn to_envelope(&self) -> Envelope {
        Envelope {
            number: self.entry.number,
            payload: self.payload.clone(),
        }
    }

    /// Returns the event with its `resumed` field set, if it has one.
    pub fn to_resumed(&self) -> Self {
        let mut fields = self.entry.payload.fields.iter();
        let flag = fields.find(|it| it.name == "resumed" && matches!(it.item, Type::Bool));
        let Some(flag) = flag else {
            return self.clone();
        };
        let mut payload = without_field(&self.payload, flag.number).concat();
        encoding::bool::encode(flag.number, &true, &mut payload);
        Self {
            entry: self.entry.clone(),
            payload: payload.into(),
        }
    }

    /// Whether both are equal, apart from the `resumed` field.
    pub fn has_value_of(&self, other: &Self) -> bool {
        self.entry.number == other.entry.number
            && self.to_resumed().payload == other.to_resumed().payload
    }

    /// Returns the number of the call that the event answers.
    pub fn get_request_id(&self) -> Option<u64> {
        let mut fields = self.entry.payload.fields.iter();
        let field = fields.find(|field| field.name == "requestId")?;
        let mut bytes = &self.payload[..];
        while bytes.has_remaining() {
            let (number, wire_type) = encoding::decode_key(&mut bytes).ok()?;
            if number == field.number {
                return encoding::decode_varint(&mut bytes).ok();
            }
            encoding::skip_field(wire_type, number, &mut bytes, DecodeContext::default()).ok()?;
        }
        None
    }
}

impl From<&Event> for EventBatch {
    fn from(event: &Event) -> Self {
        Self {
            bytes: prost::Message::encode_to_vec(&event.to_envelope()).into(),
            counts: vec![(event.entry.clone(), 1)],
        }
    }
}

impl EventBatch {
    /// Each batch must [fit after](Self::fits_after) those before it.
    pub fn concat(batches: &[Arc<Self>]) -> Self {
        let mut counts = Vec::new();
        for (entry, count) in batches.iter().flat_map(|batch| &batch.counts) {
            add_count(&mut counts, entry, *count);
        }
        let parts = Vec::from_iter(batches.iter().map(|batch| &batch.bytes[..]));
        let bytes = parts.concat().into();
        Self { bytes, counts }
    }

    pub fn fits_after(&self, event_count: usize, byte_count: usize) -> bool {
        event_count + self.len() <= MAX_BATCH_EVENTS
            && byte_count + self.bytes.len() <= MAX_BATCH_BYTES
            && !changes_retained_state(self.first_entry())
    }

    pub fn len(&self) -> usize {
        self.count_matching(|_| true)
    }

    pub fn count_matching(&self, predicate: impl Fn(&Entry) -> bool) -> usize {
        let counts = self.counts.iter().filter(|(entry, _)| predicate(entry));
        counts.map(|(_, count)| count).sum()
    }

    pub fn first_entry(&self) -> &Arc<Entry> {
        &self.counts[0].0
    }

    pub fn first(&self) -> Event {
        self.iter().next().expect("a batch is never empty")
    }

    pub fn iter(&self) -> impl Iterator<Item = Event> {
        iter_envelopes(&self.bytes).filter_map(|(number, payload)| {
            let (entry, _) = self.counts.iter().find(|(it, _)| it.number == number)?;
            Some(Event {
                entry: entry.clone(),
                payload: self.bytes.slice_ref(payload),
            })
        })
    }
}

impl BatchBuilder {
    /// Preallocates for events of about `byte_count` bytes in total.
    pub fn with_capacity(byte_count: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(byte_count.min(MAX_BATCH_BYTES)),
            ..Self::default()
        }
    }

    pub fn push(&mut self, entry: &Arc<Entry>, payload: &[u8]) {
        if self.event_count == MAX_BATCH_EVENTS
            || self.bytes.len() + payload.len() > MAX_BATCH_BYTES
            || changes_retained_state(entry)
        {
            self.end_batch();
        }
        write_envelope(entry.number, payload, &mut self.bytes);
        add_count(&mut self.counts, entry, 1);
        self.event_count += 1;
    }

    /// Returns the batches so far, and leaves the builder empty.
    pub fn take_batches(&mut self) -> Vec<Arc<EventBatch>> {
        self.end_batch();
        std::mem::take(&mut self.batches)
    }

    fn end_batch(&mut self) {
        if std::mem::take(&mut self.event_count) > 0 {
            self.batches.push(Arc::new(EventBatch {
                // No spare capacity, since queues meter a batch by its length.
                bytes: std::mem::take(&mut self.bytes).into_boxed_slice().into(),
                counts: std::mem::take(&mut self.counts),
            }));
        }
    }
}

fn add_count(counts: &mut Vec<(Arc<Entry>, usize)>, entry: &Arc<Entry>, amount: usize) {
    match counts.iter_mut().find(|(it, _)| it.number == entry.number) {
        Some((_, count)) => *count += amount,
        None => counts.push((entry.clone(), amount)),
    }
}

pub fn write_envelope(number: u32, payload: &[u8], output: &mut Vec<u8>) {
    wire::write_bytes_field(number, payload, output);
}

/// Iterates over the number and payload of each envelope, up to the first malformed one.
pub fn iter_envelopes(mut bytes: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    std::iter::from_fn(move || {
        bytes.first()?;
        let (number, _) = encoding::decode_key(&mut bytes).ok()?;
        let length = encoding::decode_varint(&mut bytes).ok()?;
        Some((number, bytes.split_off(..length as usize)?))
    })
}
