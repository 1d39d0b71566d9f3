//! Checks a batch of calls, and decodes each into the form that its handler takes.

use std::sync::Arc;

use outrigger_proto::check::CheckedCall;
use outrigger_proto::contract::Entry;
use outrigger_proto::limits::CALL_OVERHEAD_BYTES;
use outrigger_proto::schema::Flow;
use outrigger_proto::{Contract, Envelope, Refusal, v1};
use prost::Message;
use prost::bytes::Bytes;

use crate::error::Error;
use crate::message::{ModCall, Payload, PayloadFormats};

const SET_VALUE: &str = "values.set";
const DRAW: &str = "stage.draw";
const STORE: &str = "storage.set";
const SAVE: &str = "save.set";
const UPDATE_RULE: &str = "rules.update";
const OFFER_FILE: &str = "files.offer";
const CORE_CALLS: [&str; 6] = [SET_VALUE, DRAW, STORE, SAVE, UPDATE_RULE, OFFER_FILE];

pub struct CallDecoder {
    contract: Contract,
    pub formats: PayloadFormats,
    /// The numbers of the calls that a kit handles, sorted.
    kit_calls: Vec<u32>,
    draw_number: Option<u32>,
}

pub struct DecodedCall {
    /// The number that its answer carries.
    pub number: u64,
    pub call: CheckedCall,
    pub action: CallAction,
}

pub enum CallAction {
    SetValue(v1::ValueUpdate),
    Draw(Arc<[v1::Shape]>),
    Store(v1::StorageWrite),
    Save(v1::StorageWrite),
    UpdateRule(v1::RuleUpdate),
    OfferFile(v1::TextFile),
    SendToKits,
    SendToGame(ModCall),
}

#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("the decoded size must be at most {max_bytes} bytes")]
    TooCostly { max_bytes: usize },
    #[error(transparent)]
    Invalid(#[from] Refusal),
}

impl CallDecoder {
    /// Fails if one of Outrigger's calls in `contract` has no handler.
    pub fn new(
        contract: &Contract,
        formats: PayloadFormats,
        has_kit_handler: impl Fn(&Entry) -> bool,
    ) -> Result<Self, Error> {
        let mut kit_calls = Vec::new();
        for entry in contract.calls().iter() {
            let (name, is_polled) = (entry.name(), entry.is_own() || entry.sdk.setup_only);
            if has_kit_handler(entry) {
                kit_calls.push(entry.number);
            } else if !is_polled && !CORE_CALLS.contains(&name) {
                return Err(Error::Unsupported(format!(
                    "the call {name} has no handler"
                )));
            }
        }
        kit_calls.sort_unstable();
        Ok(Self {
            contract: contract.clone(),
            formats,
            kit_calls,
            draw_number: contract.calls().get(DRAW).map(|entry| entry.number),
        })
    }

    /// Decodes all of `calls` or none. Only the last `stage.draw` is decoded, since it replaces
    /// the others.
    pub fn decode(
        &self,
        mod_id: &str,
        calls: &[v1::NumberedCall],
        max_bytes: usize,
    ) -> Result<Vec<DecodedCall>, DecodeError> {
        let is_draw =
            |it: &v1::NumberedCall| it.call.as_ref().map(|it| it.number) == self.draw_number;
        let last_draw = calls.iter().rposition(is_draw);
        let (mut checked, mut cost_bytes) = (Vec::with_capacity(calls.len()), 0);
        for (index, numbered) in calls.iter().enumerate() {
            if is_draw(numbered) && Some(index) != last_draw {
                continue;
            }
            let envelope = numbered.call.clone().unwrap_or_default();
            let call = CheckedCall::from_wire(&self.contract, &envelope)?;
            cost_bytes += call.expanded_bytes() + CALL_OVERHEAD_BYTES;
            if cost_bytes > max_bytes {
                return Err(DecodeError::TooCostly { max_bytes });
            }
            checked.push((numbered.number, call));
        }
        let decoded =
            (checked.into_iter()).map(|(number, call)| self.decode_call(mod_id, number, call));
        Ok(decoded.collect::<Result<_, _>>()?)
    }

    pub fn decode_call(
        &self,
        mod_id: &str,
        number: u64,
        call: CheckedCall,
    ) -> Result<DecodedCall, Refusal> {
        let (entry, payload) = (call.entry(), &call.envelope().payload[..]);
        let action = match entry.name() {
            SET_VALUE => CallAction::SetValue(Message::decode(payload)?),
            DRAW => CallAction::Draw(v1::StageDrawing::decode(payload)?.shapes.into()),
            STORE => CallAction::Store(Message::decode(payload)?),
            SAVE => CallAction::Save(Message::decode(payload)?),
            UPDATE_RULE => CallAction::UpdateRule(Message::decode(payload)?),
            OFFER_FILE => CallAction::OfferFile(Message::decode(payload)?),
            _ if self.kit_calls.binary_search(&entry.number).is_ok() => CallAction::SendToKits,
            _ => CallAction::SendToGame(ModCall::from_checked(mod_id, &call, self.formats)),
        };
        Ok(DecodedCall {
            number,
            call,
            action,
        })
    }
}

pub fn decode_answer(
    hook: &Entry,
    value: &Bytes,
    formats: PayloadFormats,
    max_bytes: usize,
) -> Result<Payload, DecodeError> {
    let schema =
        (hook.answer.as_ref()).ok_or_else(|| Refusal::new("", "the hook has no answer"))?;
    let (payload, expanded_bytes) = schema.check_and_measure(value.clone(), Flow::FromMod)?;
    let number = hook.number;
    match expanded_bytes > max_bytes {
        true => Err(DecodeError::TooCostly { max_bytes }),
        false => Ok(Payload::new(
            schema,
            Envelope { number, payload },
            expanded_bytes,
            formats,
        )),
    }
}

impl From<DecodeError> for Refusal {
    fn from(error: DecodeError) -> Self {
        match error {
            DecodeError::Invalid(refusal) => refusal,
            other => Self::new("", other.to_string()),
        }
    }
}
