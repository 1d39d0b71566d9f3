//! The ring that carries all that the game thread sends, in one order.
//!
//! Each frame is already a record of an `EventBatch`, so the bridge forwards consecutive events
//! without encoding them again. Any other frame has its [`FrameMetadata`] in a second ring.

use std::any::Any;
use std::sync::Arc;
use std::time::Instant;

use outrigger_proto::Envelope;
use outrigger_proto::event_batch::{MAX_HEADER_BYTES, encode_header, iter_records};
use outrigger_proto::flow::{DropPolicy, Gap};
use prost::bytes::{Buf, BufMut, Bytes};
use rtrb::{Consumer, Producer, RingBuffer};

use crate::message::Decoder;

const RING_BYTES: usize = 4 << 20;
/// The capacity that droppable events leave to other frames.
const RESERVED_BYTES: usize = 3 << 20;
const METADATA_SLOTS: usize = 8192;
const RESERVED_METADATA_SLOTS: usize = METADATA_SLOTS / 2;
const DEFERRED_BYTES: usize = 2 << 20;
/// A run of events ends after this many bytes, so the outbox exceeds a limit by little.
const RUN_BYTES: usize = 256 << 10;
/// The number in a frame that only its metadata describes. A record cannot have zero.
pub const PLACEHOLDER_NUMBER: u32 = 1;

/// A value that travels with an event, without being encoded, to the kit that handles the event.
pub type Attachment = Arc<dyn Any + Send + Sync>;

pub enum FrameMetadata {
    Attached(Attachment),
    Gap(u64),
    Hook {
        ticket: u64,
        deadline: Instant,
        decoder: Option<Decoder>,
    },
    /// The payload answers the query with this request number.
    Answer(u64),
    /// The payload is the reason for rejecting the query with this request number.
    Rejection(u64),
    /// The payload is a mod's id, of this many bytes, followed by the event for that mod.
    Targeted(usize),
    /// The payload is the key's name.
    KeyPress,
    /// The payload is the id of the mod whose rule with this index was skipped.
    RuleSkipped(u32),
    /// The payload failed its check. The bridge finds the cause, since that allocates.
    Invalid(MessageKind, u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MessageKind {
    Event,
    Hook,
    Answer,
    Rule,
}

pub struct RingWriter {
    frames: FrameWriter,
    gap: Gap,
    /// The latest record of each retained event that found the ring full.
    deferred: Vec<u8>,
    /// The bridge must be woken at the end of this frame.
    pub needs_wake: bool,
}

struct FrameWriter {
    bytes: Producer<u8>,
    /// Each with the index of its frame.
    metadata: Producer<(u64, FrameMetadata)>,
    frame_count: u64,
}

pub struct RingReader {
    bytes: Consumer<u8>,
    metadata: Consumer<(u64, FrameMetadata)>,
    /// Frames that have left the ring and have not been read.
    unread: Bytes,
    frame_count: u64,
}

pub fn create_ring() -> (RingWriter, RingReader) {
    let (mut bytes, mut bytes_consumer) = RingBuffer::new(RING_BYTES);
    let (mut metadata, mut metadata_consumer) = RingBuffer::new(METADATA_SLOTS);
    // Touching every page now spares the game thread a page fault every few dozen events.
    while bytes.push_entire_slice(&[0; 4096]).is_ok() {}
    if let Ok(chunk) = bytes_consumer.read_chunk(bytes_consumer.slots()) {
        chunk.commit_all();
    }
    while metadata.push((0, FrameMetadata::Gap(0))).is_ok() {}
    while metadata_consumer.pop().is_ok() {}
    let writer = RingWriter {
        frames: FrameWriter {
            bytes,
            metadata,
            frame_count: 0,
        },
        gap: Gap::default(),
        deferred: Vec::with_capacity(DEFERRED_BYTES),
        needs_wake: false,
    };
    let reader = RingReader {
        bytes: bytes_consumer,
        metadata: metadata_consumer,
        unread: Bytes::new(),
        frame_count: 0,
    };
    (writer, reader)
}

impl RingWriter {
    /// Appends a frame whose payload is the concatenation of `parts`. Returns false if the ring is
    /// full and the frame will not reach mods.
    #[inline]
    pub fn push<const PARTS: usize>(
        &mut self,
        number: u32,
        parts: [&[u8]; PARTS],
        metadata: Option<FrameMetadata>,
        policy: DropPolicy,
    ) -> bool {
        let is_required = policy == DropPolicy::Required;
        if self.has_capacity(count_bytes(parts), metadata.is_some(), is_required) {
            if self.gap.is_open() || !self.deferred.is_empty() {
                self.write_pending();
            }
            self.frames.write(number, parts, metadata);
            self.needs_wake = true;
            return true;
        }
        let is_deferred = matches!(policy, DropPolicy::KeepLatest(_))
            && metadata.is_none()
            && self.defer(number, &parts);
        if !(is_required || is_deferred) {
            self.gap.widen(1);
        }
        is_deferred
    }

    pub fn push_invalid(&mut self, kind: MessageKind, number: u32, payload: &[u8]) {
        if self.has_capacity(payload.len(), true, false) {
            let metadata = FrameMetadata::Invalid(kind, number);
            self.frames
                .write(PLACEHOLDER_NUMBER, [payload], Some(metadata));
            self.needs_wake = true;
        }
    }

    /// Writes the gap and the deferred events that no later frame has written.
    pub fn end_frame(&mut self) {
        let has_deferred = !self.deferred.is_empty();
        if (has_deferred || self.gap.is_open()) && self.has_capacity(0, false, has_deferred) {
            self.write_pending();
            self.needs_wake = true;
        }
    }

    /// Whether a frame fits, after the gap marker and the deferred events that must precede it.
    #[inline]
    fn has_capacity(
        &mut self,
        payload_bytes: usize,
        has_metadata: bool,
        is_required: bool,
    ) -> bool {
        let reserve = usize::from(!is_required);
        let frame_bytes = 2 * MAX_HEADER_BYTES + payload_bytes + self.deferred.len();
        let bytes = frame_bytes + reserve * RESERVED_BYTES;
        let slots = usize::from(has_metadata) + usize::from(self.gap.is_open());
        let FrameWriter {
            bytes: ring,
            metadata,
            ..
        } = &mut self.frames;
        // The cached count avoids reading a cache line that the bridge writes.
        (ring.cached_slots() >= bytes || ring.slots() >= bytes)
            && (slots == 0 || metadata.slots() >= slots + reserve * RESERVED_METADATA_SLOTS)
    }

    /// Stores a retained event in place of the previous one with this `number`.
    #[cold]
    fn defer(&mut self, number: u32, parts: &[&[u8]]) -> bool {
        let mut offset = 0;
        let previous = iter_records(&self.deferred).find_map(|record| {
            offset += record.encoded.len();
            (record.number == number).then(|| offset - record.encoded.len()..offset)
        });
        if let Some(range) = previous {
            self.deferred.drain(range);
            self.gap.widen(1);
        }
        let payload_bytes = parts.iter().map(|part| part.len()).sum();
        let fits = self.deferred.len() + MAX_HEADER_BYTES + payload_bytes <= DEFERRED_BYTES;
        if fits {
            (self.deferred).extend(encode_header(
                number,
                payload_bytes,
                &mut Default::default(),
            ));
            parts.iter().for_each(|part| self.deferred.extend(*part));
        }
        fits
    }

    #[cold]
    fn write_pending(&mut self) {
        if let Some(dropped) = self.gap.close() {
            let metadata = FrameMetadata::Gap(dropped.count);
            self.frames.write(PLACEHOLDER_NUMBER, [], Some(metadata));
        }
        for record in iter_records(&self.deferred) {
            self.frames.write(record.number, [record.payload], None);
        }
        self.deferred.clear();
    }
}

impl FrameWriter {
    /// The frame becomes visible whole, and after its metadata. The caller has checked the capacity.
    #[inline]
    fn write<const PARTS: usize>(
        &mut self,
        number: u32,
        parts: [&[u8]; PARTS],
        metadata: Option<FrameMetadata>,
    ) {
        if let Some(metadata) = metadata {
            let _ = self.metadata.push((self.frame_count, metadata));
        }
        self.frame_count += 1;
        let mut header = Default::default();
        let header = encode_header(number, count_bytes(parts), &mut header);
        if let Ok(mut chunk) = self.bytes.write_chunk(header.len() + count_bytes(parts)) {
            let (mut unused, mut wrapped) = chunk.as_mut_slices();
            let mut append = |mut part: &[u8]| {
                if part.len() > unused.len() {
                    part.copy_to_slice(unused);
                    unused = std::mem::take(&mut wrapped);
                }
                unused.put_slice(part);
            };
            append(header);
            parts.into_iter().for_each(append);
            chunk.commit_all();
        }
    }
}

#[inline]
fn count_bytes<const PARTS: usize>(parts: [&[u8]; PARTS]) -> usize {
    parts.iter().map(|part| part.len()).sum()
}

impl RingReader {
    /// Moves every frame out of the ring, unless earlier ones are unread.
    pub fn refill(&mut self) {
        if self.unread.is_empty()
            && let Ok(chunk) = self.bytes.read_chunk(self.bytes.slots())
        {
            self.unread = <[&[u8]; 2]>::from(chunk.as_slices()).concat().into();
            chunk.commit_all();
        }
    }

    pub fn has_unread(&self) -> bool {
        !self.unread.is_empty()
    }

    /// Reads the leading frames that have no metadata and whose number satisfies `predicate`.
    /// Returns them as an encoded `EventBatch`, with their count.
    pub fn read_events_while(&mut self, predicate: impl Fn(u32) -> bool) -> Option<(Bytes, usize)> {
        let next_metadata = self.metadata.peek().map_or(u64::MAX, |(index, _)| *index);
        let (mut length, mut count) = (0, 0);
        for (record, _) in iter_records(&self.unread).zip(self.frame_count..next_metadata) {
            if length > RUN_BYTES || !predicate(record.number) {
                break;
            }
            (length, count) = (length + record.encoded.len(), count + 1);
        }
        self.frame_count += count as u64;
        (count > 0).then(|| (self.unread.split_to(length), count))
    }

    /// Reads one frame. Its payload is a copy, so holding it does not hold the other frames.
    pub fn read_frame(&mut self) -> Option<(Envelope, Option<FrameMetadata>)> {
        let record = iter_records(&self.unread).next()?;
        let (number, payload) = (record.number, Bytes::copy_from_slice(record.payload));
        self.unread.advance(record.encoded.len());
        let has_metadata =
            (self.metadata.peek()).is_ok_and(|(index, _)| *index == self.frame_count);
        let metadata = has_metadata.then(|| self.metadata.pop().ok()).flatten();
        self.frame_count += 1;
        Some((Envelope { number, payload }, metadata.map(|(_, it)| it)))
    }
}
