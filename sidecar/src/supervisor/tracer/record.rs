//! A trace entry whose payload has yet to be converted.

use std::sync::Arc;

use bytes::Bytes;
use outrigger_proto::flow::Load;
use outrigger_proto::schema::{Flow, MessageSchema};
use outrigger_proto::sdk::encode_value;
use outrigger_proto::v1::{TraceEntry, TraceKind};

/// A larger payload is omitted, which keeps each entry below gRPC's default message limit.
const MAX_VALUE_BYTES: usize = 1 << 20;
const MAX_ERROR_CHARACTERS: usize = 8192;

pub struct TraceRecord {
    pub(super) entry: TraceEntry,
    /// A copy, since a slice would keep a whole buffer of the worker's pipe alive.
    payload: Option<(Bytes, Encoding)>,
}

enum Encoding {
    Json,
    Protobuf(Arc<MessageSchema>, Flow),
}

impl TraceRecord {
    pub(super) fn new(kind: TraceKind, mod_id: &str, name: &str, number: u64) -> Self {
        let unix_time = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
        let entry = TraceEntry {
            kind: kind.into(),
            at_ms: unix_time.as_micros() as f64 / 1000.0,
            mod_id: mod_id.to_owned(),
            name: name.to_owned(),
            number,
            ..TraceEntry::default()
        };
        Self {
            entry,
            payload: None,
        }
    }

    pub(super) fn with_error(mut self, error: &str) -> Self {
        self.entry.error = error.chars().take(MAX_ERROR_CHARACTERS).collect();
        self
    }

    pub(super) fn with_json(self, json: &[u8]) -> Self {
        self.with_payload(json, Encoding::Json)
    }

    pub(super) fn with_message(
        self,
        encoded: &[u8],
        schema: &Arc<MessageSchema>,
        flow: Flow,
    ) -> Self {
        self.with_payload(encoded, Encoding::Protobuf(schema.clone(), flow))
    }

    fn with_payload(mut self, bytes: &[u8], encoding: Encoding) -> Self {
        match bytes.len() {
            0..=MAX_VALUE_BYTES => self.payload = Some((Bytes::copy_from_slice(bytes), encoding)),
            length => self.entry.omitted_bytes = length as u32,
        }
        self
    }

    pub(super) fn measure_load(&self) -> Load {
        let payload_bytes = self.payload.as_ref().map_or(0, |(bytes, _)| bytes.len());
        Load::new(1, payload_bytes + self.entry.error.len())
    }

    /// Takes time in proportion to the payload's size.
    pub(super) fn into_entry(self) -> TraceEntry {
        let Self { mut entry, payload } = self;
        let Some((mut bytes, encoding)) = payload else {
            return entry;
        };
        let byte_count = bytes.len();
        let json = match encoding {
            Encoding::Json => String::from_utf8(bytes.into()).ok(),
            Encoding::Protobuf(schema, flow) => {
                // The worker validates a game's answer only after it has been traced.
                if entry.kind() == TraceKind::QueryAnswer {
                    match schema.check(bytes, flow) {
                        Ok(checked) => bytes = checked,
                        Err(error) => {
                            entry.error = format!("the game's answer is not valid: {error}");
                            return entry;
                        }
                    }
                }
                let is_small = schema.expanded_size(&bytes) <= MAX_VALUE_BYTES;
                is_small.then(|| schema.json_value(&bytes, flow).to_string())
            }
        };
        match json.and_then(|json| encode_value(&json).ok()) {
            Some(value) if value.len() <= MAX_VALUE_BYTES => entry.value = value,
            _ => entry.omitted_bytes = byte_count as u32,
        }
        entry
    }
}
