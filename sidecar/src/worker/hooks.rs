//! The hooks that a mod has received and not yet answered.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;
use outrigger_proto::Refusal;
use outrigger_proto::limits::CALL_BATCH_BYTES;
use outrigger_proto::schema::Flow;

use super::api_error::ApiError;
use super::handlers::Handler;
use super::input::Hook;

/// Past this many, the oldest is evicted unanswered.
const MAX_PENDING_HOOKS: usize = 1024;

#[derive(Default)]
pub struct PendingHooks {
    hooks: VecDeque<PendingHook>,
    last_id: u32,
}

pub struct PendingHook {
    id: u32,
    pub hook: Arc<Hook>,
    pub handler: Arc<Handler>,
    /// When its `budget_ms` runs out, as `Clock::elapsed_ms`.
    budget_end_ms: f64,
}

impl PendingHooks {
    /// Returns the body of the hook's dispatch, and the ticket of an evicted hook.
    pub fn add(&mut self, hook: Arc<Hook>, handler: Arc<Handler>) -> (Bytes, Option<u64>) {
        self.last_id = self.last_id.wrapping_add(1);
        let id = self.last_id;
        let body = [&id.to_le_bytes(), &hook.argument[..]].concat();
        self.hooks.push_back(PendingHook {
            id,
            hook,
            handler,
            budget_end_ms: 0.0,
        });
        let is_over_limit = self.hooks.len() > MAX_PENDING_HOOKS;
        let evicted = self.hooks.pop_front_if(|_| is_over_limit);
        (body.into(), evicted.map(|it| it.hook.ticket))
    }

    /// Starts the `budget_ms` of the newest hook, and returns it unless it is zero.
    pub fn start_budget(&mut self, now_ms: f64) -> Option<f64> {
        let pending = self.hooks.back_mut()?;
        let budget_ms = f64::from(pending.hook.entry.sdk.budget_ms);
        pending.budget_end_ms = now_ms + budget_ms;
        (budget_ms > 0.0).then_some(budget_ms)
    }

    /// Returns the most that any pending hook has left of its `budget_ms`.
    pub fn get_remaining_budget_ms(&self, now_ms: f64) -> f64 {
        let remainders = self.hooks.iter().map(|it| it.budget_end_ms - now_ms);
        remainders.fold(0.0, f64::max).ceil()
    }

    pub fn remove(&mut self, id: u32) -> Option<PendingHook> {
        let index = self.hooks.iter().rposition(|it| it.id == id)?;
        self.hooks.remove(index)
    }
}

impl PendingHook {
    /// Returns the encoded answer and its expanded size.
    pub fn validate_answer(&self, value: Bytes, is_json: bool) -> Result<(Bytes, usize), ApiError> {
        let schema = self.hook.entry.answer.as_ref();
        let schema = schema.ok_or_else(|| Refusal::new("", "the hook takes no answer"))?;
        let encoded = if is_json {
            let mut encoded = Vec::new();
            schema.read_json(
                &String::from_utf8_lossy(&value),
                Flow::FromMod,
                &mut encoded,
            )?;
            encoded.into()
        } else {
            schema.check(value, Flow::FromMod)?
        };
        if encoded.len() > CALL_BATCH_BYTES {
            return Err(ApiError::EncodingTooLarge(encoded.len()));
        }
        let expanded_bytes = schema.expanded_size(&encoded);
        Ok((encoded, expanded_bytes))
    }
}
