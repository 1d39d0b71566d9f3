//! The contract as mods see it: camelCase JSON, and TypeScript types for it.
//!
//! Enums are short names, numbers stay numbers, and an absent optional field is
//! left out on the way in and `null` on the way out.

mod comments;
mod files;
mod json_schema;
mod json_text;
mod modules;
mod read;
mod scalar;
mod testing;
mod types;
mod value;
mod write;

use serde_json::Value;

#[doc(hidden)]
pub use self::comments::Comments;
pub(crate) use self::files::resolve_asset;
pub use self::files::{ModFiles, NamedFiles};
pub(crate) use self::json_text::JsonText;
pub use self::modules::typescript;
#[doc(hidden)]
pub use self::scalar::find_by_name;
#[doc(hidden)]
pub use self::types::{Definition, Member, Types};
#[doc(hidden)]
pub use self::value::{decode_value, encode_value};
use crate::contract::Entries;
use crate::schema::{BuiltIn, Flow, MessageSchema};
use crate::{Contract, Envelope, Refusal};

/// The message in the SDK's shape, with zeros and nulls present.
pub fn to_json<M: BuiltIn>(message: &M) -> Value {
    MessageSchema::of::<M>().json_value(&message.encode_to_vec(), Flow::ToMod)
}

/// Reads a message from the SDK's shape, checks its bounds and fills defaults.
pub fn from_json<M: BuiltIn>(json: &Value) -> Result<M, Refusal> {
    let mut encoded = Vec::new();
    MessageSchema::of::<M>().read_json(&json.to_string(), Flow::FromMod, &mut encoded)?;
    Ok(M::decode(&encoded[..])?)
}

impl MessageSchema {
    /// [`json`](Self::json) as a tree.
    pub fn json_value(&self, encoded: &[u8], flow: Flow) -> Value {
        serde_json::to_value(self.json(encoded, flow)).expect("its keys are strings")
    }
}

impl Contract {
    /// An event's name and payload as a mod gets them, if the game has such an event.
    pub fn event_to_json(&self, event: &Envelope) -> Option<(&str, Value)> {
        named_payload(self.events(), event, Flow::ToMod)
    }

    /// A call's name and argument as a mod gives them, if the game has such a call.
    pub fn call_to_json(&self, call: &Envelope) -> Option<(&str, Value)> {
        named_payload(self.calls(), call, Flow::FromMod)
    }

    /// Reads and checks an event that somebody typed. Fields that are left out are zero.
    pub fn event_from_json(&self, name: &str, payload: &Value) -> Result<Envelope, Refusal> {
        self.events()
            .named(name)?
            .read_json(&payload.to_string(), Flow::ToMod)
    }
}

fn named_payload<'a>(
    entries: &'a Entries,
    envelope: &Envelope,
    flow: Flow,
) -> Option<(&'a str, Value)> {
    let entry = entries.at(envelope.number)?;
    Some((
        entry.name(),
        entry.payload.json_value(&envelope.payload, flow),
    ))
}

/// Says that `name` is none of `known`, and which one may have been meant.
pub fn unknown_name<'a>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let name: String = name.chars().take(64).collect();
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    let nearest = known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest {
        Some(nearest) if likeness(nearest) > 0.85 => {
            format!("unknown {what} {name:?}; did you mean {nearest:?}?")
        }
        Some(_) => format!(
            "unknown {what} {name:?}; expected one of {}",
            known.join(", ")
        ),
        None => format!("unknown {what} {name:?}; there is none"),
    }
}
