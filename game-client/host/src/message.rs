//! What mods send to the game: calls, queries, declarations and answers to hooks. Other threads
//! decode and free them, so reading or dropping one costs the game thread nothing.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use outrigger_proto::Envelope;
use outrigger_proto::check::CheckedCall;
use outrigger_proto::contract::Entry;
use outrigger_proto::limits::CALL_OVERHEAD_BYTES;
use outrigger_proto::schema::{Flow, MessageSchema};

pub type Decoded = Box<dyn Any + Send + Sync>;
pub type Decoder = fn(&Envelope) -> Option<Decoded>;

/// The result of [`GameThread::poll`](crate::GameThread::poll).
#[derive(Clone, Debug)]
pub enum Polled {
    /// A mod's call or query.
    Call(Arc<ModCall>),
    /// The result of a hook.
    Answers(Arc<HookAnswers>),
}

/// A call, a query or a declaration that has passed every check.
#[derive(Debug)]
pub struct ModCall {
    /// The mod that made it. Empty for an entry of the game's own content.
    pub mod_id: String,
    /// For a query, the number to answer or refuse it with.
    pub request: Option<u64>,
    /// Its `get` takes the type given to [`Builder::calls`](crate::Builder::calls).
    pub argument: Payload,
    /// For an entry of content, the mods whose patches changed it, in load order.
    pub patched_by: Vec<String>,
    entry: Arc<Entry>,
}

/// What mods answered to one hook.
#[derive(Debug)]
#[non_exhaustive]
pub struct HookAnswers {
    /// What [`GameThread::ask`](crate::GameThread::ask) returned.
    pub ticket: u64,
    /// The answers that arrived before the deadline, in load order.
    pub answers: Vec<HookAnswer>,
    /// The mods that could have answered and did not, in load order.
    pub missed: Vec<String>,
}

/// One mod's answer to a hook.
#[derive(Debug)]
pub struct HookAnswer {
    /// The mod.
    pub mod_id: String,
    /// Its `get` takes the type that the hook was asked with.
    pub value: Payload,
}

/// A message of the game's contract, in each format that the game asked for.
pub struct Payload {
    encoded: Envelope,
    expanded_bytes: usize,
    decoded: Option<Decoded>,
    /// Ends in a zero byte.
    json: Option<Box<str>>,
}

/// The formats that the game reads messages in, besides protobuf.
#[derive(Clone, Copy, Default)]
pub struct PayloadFormats {
    pub decoder: Option<Decoder>,
    pub json: bool,
}

impl ModCall {
    pub(crate) fn new(
        mod_id: &str,
        entry: &Arc<Entry>,
        encoded: Envelope,
        expanded_bytes: usize,
        formats: PayloadFormats,
    ) -> Self {
        Self {
            mod_id: mod_id.to_owned(),
            request: None,
            argument: Payload::new(&entry.payload, encoded, expanded_bytes, formats),
            patched_by: Vec::new(),
            entry: Arc::clone(entry),
        }
    }

    pub(crate) fn from_checked(mod_id: &str, call: &CheckedCall, formats: PayloadFormats) -> Self {
        Self::new(
            mod_id,
            call.entry(),
            call.envelope().clone(),
            call.expanded_bytes(),
            formats,
        )
    }

    pub(crate) fn get_shared_entry(&self) -> &Arc<Entry> {
        &self.entry
    }

    /// The name that the mod called it by, such as "camera.shake".
    pub fn name(&self) -> &str {
        self.entry.name()
    }

    /// Its entry in the contract.
    pub fn entry(&self) -> &Entry {
        &self.entry
    }
}

impl Payload {
    pub(crate) fn new(
        schema: &MessageSchema,
        encoded: Envelope,
        expanded_bytes: usize,
        formats: PayloadFormats,
    ) -> Self {
        let write_json = || {
            let json = serde_json::to_string(&schema.json(&encoded.payload, Flow::ToMod)).ok()?;
            Some((json + "\0").into())
        };
        Self {
            decoded: formats.decoder.and_then(|decode| decode(&encoded)),
            json: formats.json.then(write_json).flatten(),
            encoded,
            expanded_bytes,
        }
    }

    /// The game's own prost type. `None` for any type but the one that it named.
    pub fn get<M: Any>(&self) -> Option<&M> {
        self.decoded.as_ref()?.downcast_ref()
    }

    /// The JSON that a mod would see, after [`Builder::json`](crate::Builder::json). A zero byte
    /// follows it in memory, so its pointer is also a C string.
    pub fn json(&self) -> Option<&str> {
        self.json.as_deref()?.strip_suffix('\0')
    }

    /// The protobuf encoding of the argument or the answer itself.
    pub fn bytes(&self) -> &[u8] {
        &self.encoded.payload
    }

    pub(crate) fn get_envelope(&self) -> &Envelope {
        &self.encoded
    }

    /// What it counts for in queues and in a frame's limit, in bytes.
    pub(crate) fn get_cost(&self) -> usize {
        self.expanded_bytes.max(self.encoded.payload.len()) + CALL_OVERHEAD_BYTES
    }
}

impl fmt::Debug for Payload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Payload").field(&self.encoded).finish()
    }
}
