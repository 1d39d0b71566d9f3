//! Parses and validates one call. A large call is validated on another thread, so that it delays
//! no other mod.

use std::sync::Arc;

use bytes::{Buf, Bytes};
use outrigger_proto::check::{Caller, CheckedCall, Declarations};
use outrigger_proto::limits::{CALL_BATCH_BYTES, CALL_BYTES};
use outrigger_proto::{Envelope, Refusal};
use tokio::sync::Semaphore;

use super::api_error::ApiError;
use super::content::{PATCH_CALL, RULE_CALL, RULE_UPDATE_CALL};
use super::rules::Rules;
use crate::mods::{FileReader, ModSource};

const MAX_INLINE_JSON_BYTES: usize = 16 << 10;
const MAX_INLINE_ENCODED_BYTES: usize = 64 << 10;
/// A decoded call takes far more memory than its text, so its value count has its own limit.
const MAX_VALUES: usize = 2_000_000;

/// Validation temporarily takes many times a call's size, so few may run at once. The calls that
/// only `setup` can make have their own permit, so that no handler waits behind one.
static LARGE_CALL_PERMITS: Semaphore = Semaphore::const_new(2);
static SETUP_CALL_PERMITS: Semaphore = Semaphore::const_new(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Load,
    Setup,
    Handlers,
}

/// A call as the worker sent it.
pub enum RawCall {
    /// The function's name, a line feed, then the argument as JSON.
    Json(Bytes),
    /// The function's number, then the argument as protobuf.
    Encoded(Bytes),
}

/// The state that a mod's calls are validated against.
pub struct Validator {
    pub phase: Phase,
    pub caller: Arc<Caller>,
    pub source: Arc<ModSource>,
    pub declarations: Declarations,
    pub rules: Rules,
}

impl RawCall {
    pub fn as_bytes(&self) -> &[u8] {
        let (Self::Json(bytes) | Self::Encoded(bytes)) = self;
        bytes
    }
}

impl Validator {
    /// Validates `call`, and records what it declares. `check_size` runs before that, so a call
    /// that it rejects declares nothing.
    pub async fn validate(
        &mut self,
        call: RawCall,
        files: Arc<FileReader>,
        check_size: impl FnOnce(&CheckedCall) -> Result<(), ApiError> + Send + 'static,
    ) -> Result<CheckedCall, ApiError> {
        let permits = match &call {
            RawCall::Json(text) if text.len() > CALL_BYTES => &SETUP_CALL_PERMITS,
            RawCall::Json(text) if text.len() > MAX_INLINE_JSON_BYTES => &LARGE_CALL_PERMITS,
            RawCall::Json(text) if self.may_block(text) => &LARGE_CALL_PERMITS,
            RawCall::Encoded(it) if it.len() > MAX_INLINE_ENCODED_BYTES => &LARGE_CALL_PERMITS,
            _ => return self.validate_blocking(call, &files, check_size),
        };
        let permit = permits.acquire().await;
        let mut validator = Self {
            phase: self.phase,
            caller: self.caller.clone(),
            source: self.source.clone(),
            declarations: std::mem::take(&mut self.declarations),
            rules: std::mem::take(&mut self.rules),
        };
        let task = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            let result = validator.validate_blocking(call, &files, check_size);
            (result, validator)
        });
        let result;
        (result, *self) = task.await?;
        result
    }

    fn validate_blocking(
        &mut self,
        call: RawCall,
        files: &FileReader,
        check_size: impl FnOnce(&CheckedCall) -> Result<(), ApiError>,
    ) -> Result<CheckedCall, ApiError> {
        let call = match call {
            RawCall::Json(text) => self.parse_json(&text, files)?,
            RawCall::Encoded(_) if self.phase != Phase::Handlers => Err(ApiError::StillInSetup)?,
            RawCall::Encoded(mut payload) => {
                let number = payload.try_get_u32_le().unwrap_or(0);
                CheckedCall::from_wire(&self.caller.contract, &Envelope { number, payload })?
            }
        };
        let encoded_bytes = call.envelope().payload.len();
        let accepted = check_size(&call).and_then(|()| {
            let result = match self.phase {
                Phase::Setup => self.declarations.accept_in_setup(&self.caller, &call),
                _ if encoded_bytes > CALL_BATCH_BYTES => {
                    return Err(ApiError::EncodingTooLarge(encoded_bytes));
                }
                _ => self.declarations.accept_in_handler(&self.caller, &call),
            };
            result.map_err(|error| call.files().explain(error))?;
            let is_rule_call = [RULE_CALL, RULE_UPDATE_CALL].contains(&call.name());
            if let Some(rule_call) = is_rule_call.then(|| call.built_in()).flatten() {
                self.rules.apply_call(&self.caller.contract, rule_call)?;
            }
            Ok(())
        });
        accepted.map_err(|error| error.in_function(call.name()))?;
        Ok(call)
    }

    fn parse_json(&self, text: &[u8], files: &FileReader) -> Result<CheckedCall, ApiError> {
        let count_values = || text.iter().filter(|byte| b",[{".contains(byte)).count();
        if text.len() > MAX_VALUES && count_values() > MAX_VALUES {
            return Err(ApiError::TooManyValues(MAX_VALUES));
        }
        let text = str::from_utf8(text).map_err(|error| Refusal::new("", error.to_string()))?;
        let (name, argument) = text.split_once('\n').unwrap_or((text, ""));
        let contract = &self.caller.contract;
        let result = match (self.phase, name) {
            (Phase::Load, _) => Err(ApiError::StillLoading),
            (Phase::Setup, RULE_CALL) => {
                return self.rules.compile(contract, &self.source, argument);
            }
            (_, RULE_CALL) => Err(Refusal::new("", "is legal in setup only").into()),
            _ => CheckedCall::from_mod(contract, name, argument, files).map_err(ApiError::from),
        };
        result.map_err(|error| error.in_function(name))
    }

    /// Whether validating the call may read files or compile a rule.
    fn may_block(&self, json: &[u8]) -> bool {
        let name = json.split(|&byte| byte == b'\n').next();
        let name = name.and_then(|name| str::from_utf8(name).ok());
        let entry = name.and_then(|name| self.caller.contract.calls().get(name));
        entry.is_some_and(|entry| {
            entry.payload.holds_files
                || entry.payload.holds_assets
                || [PATCH_CALL, RULE_CALL].contains(&entry.name())
        })
    }
}
