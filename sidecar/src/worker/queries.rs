//! A mod's queries that wait for the game's answers.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::{BufMut, Bytes};
use outrigger_proto::contract::Entry;
use outrigger_proto::limits::WAITING_QUERIES;
use outrigger_proto::schema::Flow;

use super::api_error::ApiError;
use super::handlers::{Handler, Origin};
use super::input::Answer;

/// Oldest first.
#[derive(Default)]
pub struct PendingQueries(VecDeque<Query>);

struct Query {
    number: u64,
    entry: Arc<Entry>,
    origin: Origin,
    outcome: Option<Result<Bytes, String>>,
}

impl PendingQueries {
    pub fn add(&mut self, number: u64, entry: Arc<Entry>, origin: Origin) -> Result<(), ApiError> {
        if self.0.len() >= WAITING_QUERIES {
            return Err(ApiError::TooManyQueries);
        }
        self.0.push_back(Query {
            number,
            entry,
            origin,
            outcome: None,
        });
        Ok(())
    }

    pub fn find_entry(&self, number: u64) -> Option<&Arc<Entry>> {
        let index = self.0.binary_search_by_key(&number, |it| it.number).ok()?;
        Some(&self.0[index].entry)
    }

    /// Stores `answers`, and removes the answered queries that no older query precedes. Returns the
    /// body of their dispatch, and the handlers that stand for their continuations.
    pub fn resolve(&mut self, answers: &[Answer]) -> (Bytes, Vec<Arc<Handler>>) {
        for Answer { number, outcome } in answers {
            if let Ok(index) = self.0.binary_search_by_key(number, |it| it.number)
                && let query = &mut self.0[index]
                && let (Some(schema), None) = (&query.entry.answer, &query.outcome)
            {
                query.outcome = Some(outcome.clone().and_then(|value| {
                    let checked = schema.check(value, Flow::ToMod);
                    checked.map_err(|error| format!("the game's answer is not valid: {error}"))
                }));
            }
        }
        let (mut body, mut handlers) = (Vec::new(), Vec::<Arc<Handler>>::new());
        while let Some(outcome) = self.0.front_mut().and_then(|it| it.outcome.take())
            && let Some(Query { entry, origin, .. }) = self.0.pop_front()
        {
            if !(handlers.last()).is_some_and(|last| last.is_continuation_of(&entry, &origin)) {
                handlers.push(Handler::for_continuation(handlers.len(), entry, origin));
            }
            body.put_u32_le(handlers[handlers.len() - 1].id);
            body.put_u8(outcome.is_err().into());
            let payload = outcome.unwrap_or_else(Bytes::from);
            body.put_u32_le(payload.len() as u32);
            body.put_slice(&payload);
        }
        (body.into(), handlers)
    }
}
