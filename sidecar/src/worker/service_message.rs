//! The messages that mods exchange.

use std::fmt;

use bytes::Bytes;
use outrigger_proto::Refusal;
use outrigger_proto::check::check_json_value;

use super::input::to_bytes;

/// The maximum size of an argument, a result or a publication, as JSON.
pub const MAX_VALUE_BYTES: usize = 128 << 10;
pub const DEFAULT_TIMEOUT_MS: u32 = 10_000;
pub const MAX_TIMEOUT_MS: u32 = 60_000;

/// Recordings store it, so its tags must not change.
#[derive(Clone, PartialEq, prost::Message)]
pub struct ServiceMessage {
    #[prost(enumeration = "ServiceKind", tag = "1")]
    pub kind: i32,
    /// The other mod's id: the sender of an input, and the recipient of an output. Empty for an
    /// outgoing publication.
    #[prost(string, tag = "2")]
    pub peer: String,
    /// The name of the provided function or of the topic.
    #[prost(string, tag = "3")]
    pub name: String,
    /// A reply has the number of the message that it replies to.
    #[prost(uint64, tag = "4")]
    pub number: u64,
    /// Empty for `undefined`.
    #[prost(bytes = "bytes", tag = "5")]
    pub json: Bytes,
    /// Set in an outgoing request only.
    #[prost(uint32, tag = "6")]
    pub timeout_ms: u32,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, prost::Enumeration, serde::Deserialize, serde::Serialize,
)]
#[serde(rename_all = "camelCase")]
#[repr(i32)]
pub enum ServiceKind {
    Request = 0,
    Response = 1,
    /// Its value is the reason, as a string.
    Rejection = 2,
    Publication = 3,
    /// The handlers of a publication have settled. Its value is the error, if one threw.
    Ack = 4,
}

impl ServiceKind {
    pub fn is_reply(self) -> bool {
        !matches!(self, Self::Request | Self::Publication)
    }
}

impl ServiceMessage {
    /// Returns a reply with the same peer, name and number.
    pub fn create_reply(&self, kind: ServiceKind, json: Bytes) -> Self {
        Self {
            kind: kind.into(),
            json,
            timeout_ms: 0,
            ..self.clone()
        }
    }

    pub fn create_rejection(&self, reason: &str) -> Self {
        self.create_reply(ServiceKind::Rejection, to_bytes(&reason))
    }

    /// Returns the body of its dispatch: `[kind, peer, number, value?]` as JSON.
    pub(super) fn encode_for_worker(&self) -> Bytes {
        let mut body = Vec::from(to_bytes(&(self.kind(), &self.peer, self.number)));
        if !self.json.is_empty() {
            body.pop();
            body.push(b',');
            body.extend_from_slice(&self.json);
            body.push(b']');
        }
        body.into()
    }

    pub fn estimate_heap_bytes(&self) -> usize {
        size_of::<Self>() + self.peer.len() + self.name.len() + self.json.len()
    }
}

impl fmt::Display for ServiceMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { peer, name, .. }, value) = (self, String::from_utf8_lossy(&self.json));
        match self.kind() {
            ServiceKind::Request => write!(f, "request {peer}/{name} {value}"),
            ServiceKind::Response => write!(f, "response to {peer}: {name} {value}"),
            ServiceKind::Rejection => write!(f, "rejection to {peer}: {name} {value}"),
            ServiceKind::Publication => write!(f, "publication {name} {value}"),
            ServiceKind::Ack => write!(f, "end of the handlers of {peer}/{name} {value}"),
        }
    }
}

/// Returns the key of a mod's provided function or topic. No mod's id contains a slash.
pub fn qualify_name(mod_id: &str, name: &str) -> String {
    format!("{mod_id}/{name}")
}

/// Validates `json`, and copies it so that it keeps no larger buffer alive.
pub fn validate_value(json: &[u8]) -> Result<Bytes, Refusal> {
    let create_error = |text: String| Refusal::new("value", text);
    if json.len() > MAX_VALUE_BYTES {
        let text = format!("must be at most {MAX_VALUE_BYTES} bytes of JSON");
        return Err(create_error(text));
    }
    if !json.is_empty() {
        let text = str::from_utf8(json).map_err(|error| create_error(error.to_string()))?;
        check_json_value(text).map_err(|error| error.within("value"))?;
    }
    Ok(Bytes::copy_from_slice(json))
}
