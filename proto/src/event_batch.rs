//! The encoding of an `EventBatch`. `GameMessage.events` is generated as bytes, so that an event is
//! framed once. A batch is a sequence of records, and concatenated batches are a batch.

use bytes::Bytes;
use prost::encoding::{WireType, encode_key, encode_varint, encoded_len_varint, key_len, message};

use crate::Envelope;
use crate::schema::wire::{Raw, next_record};

/// The field number of `EventBatch.events`.
const EVENTS_FIELD: u32 = 1;
/// Two keys and two lengths.
pub const MAX_HEADER_BYTES: usize = 16;

/// One event of a batch.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    /// The event's number. Zero if the record does not hold exactly one event.
    pub number: u32,
    /// The encoded payload.
    pub payload: &'a [u8],
    /// The header and the payload.
    pub encoded: &'a [u8],
}

/// Writes the bytes that precede an event's payload to `buffer`, and returns them. `number` must
/// not be zero, and `payload_bytes` must be below 4 GiB. Allocates nothing.
#[inline]
pub fn encode_header(
    number: u32,
    payload_bytes: usize,
    buffer: &mut [u8; MAX_HEADER_BYTES],
) -> &[u8] {
    let event_bytes = key_len(number) + encoded_len_varint(payload_bytes as u64) + payload_bytes;
    let mut unused = &mut buffer[..];
    for (field, length) in [(EVENTS_FIELD, event_bytes), (number, payload_bytes)] {
        encode_key(field, WireType::LengthDelimited, &mut unused);
        encode_varint(length as u64, &mut unused);
    }
    let header_bytes = MAX_HEADER_BYTES - unused.len();
    &buffer[..header_bytes]
}

/// Iterates over the records of `batch`. Malformed bytes form a last record with number zero.
/// Allocates nothing.
#[inline]
pub fn iter_records(mut batch: &[u8]) -> impl Iterator<Item = Record<'_>> {
    std::iter::from_fn(move || {
        let start = Some(batch).filter(|it| !it.is_empty())?;
        let event = match next_record(&mut batch) {
            Some((EVENTS_FIELD, Raw::Bytes(event))) => Envelope::split(event),
            Some(_) => None,
            None => {
                batch = &[];
                None
            }
        };
        let (number, payload) = event.unwrap_or_default();
        let encoded = &start[..start.len() - batch.len()];
        Some(Record {
            number,
            payload,
            encoded,
        })
    })
}

/// Encodes `events` as one batch.
pub fn encode(events: impl IntoIterator<Item = Envelope>) -> Bytes {
    let mut batch = Vec::new();
    for event in events {
        message::encode(EVENTS_FIELD, &event, &mut batch);
    }
    batch.into()
}

/// Decodes the events of `batch`. Their payloads share its memory.
pub fn decode(batch: &Bytes) -> Vec<Envelope> {
    let to_envelope = |record: Record| Envelope {
        number: record.number,
        payload: batch.slice_ref(record.payload),
    };
    iter_records(batch).map(to_envelope).collect()
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;
    use crate::v1::EventBatch;

    #[test]
    fn records_match_the_generated_encoding() {
        let sizes = [(1, 0), (15, 125), (16, 126), ((1 << 29) - 1, 3 << 20)];
        let events = Vec::from(sizes.map(|(number, size)| Envelope {
            number,
            payload: vec![7; size].into(),
        }));
        let batch = encode(events.clone());
        assert_eq!(EventBatch::decode(batch.clone()).unwrap().events, events);
        assert_eq!(decode(&batch), events);
        for record in iter_records(&batch) {
            let mut buffer = [0; MAX_HEADER_BYTES];
            let header = encode_header(record.number, record.payload.len(), &mut buffer);
            assert_eq!([header, record.payload].concat(), record.encoded);
        }
        let truncated = iter_records(&batch[..20]).map(|record| record.number);
        assert_eq!(Vec::from_iter(truncated), [1, 0]);
    }
}
