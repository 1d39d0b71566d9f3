//! The queries that the game has yet to answer, as the bridge and the game thread each track them.
//!
//! Request numbers increase, and a number modulo `SLOTS` is its slot, so the game thread finds a
//! query without a map.

use std::cmp::Ordering;
use std::collections::HashMap;

use outrigger_proto::Contract;
use outrigger_proto::limits::{MODS, WAITING_QUERIES};
use outrigger_proto::schema::MessageSchema;

use super::sender::Unsent;
use crate::message::ModCall;
use crate::registry::{ModRegistry, Request};

/// Every mod can have its maximum open, and one slot is still free.
const SLOTS: usize = MODS * WAITING_QUERIES + 1;

/// The bridge's table.
#[derive(Default)]
pub struct OpenQueries {
    /// By slot, each with its request number.
    open: HashMap<usize, (u64, Request)>,
    /// By the worker's generation.
    counts: HashMap<u64, usize>,
    last_number: u64,
}

/// The game thread's table: the query that was last polled in each slot.
pub struct PolledQueries {
    request_numbers: Vec<u64>,
    /// Zero once the query is answered.
    call_numbers: Vec<u32>,
}

impl OpenQueries {
    /// Returns the request number for the game, or `None` if the worker has too many open.
    pub fn open(&mut self, request: &Request) -> Option<u64> {
        let count = self.counts.entry(request.worker.generation).or_default();
        if *count == WAITING_QUERIES || self.open.len() == SLOTS {
            return None;
        }
        *count += 1;
        let number = (self.last_number + 1..).find(|it| !self.open.contains_key(&to_slot(*it)))?;
        self.last_number = number;
        self.open.insert(to_slot(number), (number, request.clone()));
        Some(number)
    }

    /// Returns `None` if the query's worker has ended.
    pub fn close(&mut self, number: u64) -> Option<Request> {
        self.open
            .get(&to_slot(number))
            .filter(|it| it.0 == number)?;
        let (_, request) = self.open.remove(&to_slot(number))?;
        (self.counts.entry(request.worker.generation)).and_modify(|count| *count -= 1);
        Some(request)
    }

    /// Closes the queries of workers that have ended.
    pub fn close_stale(&mut self, mods: &ModRegistry) {
        self.open.retain(|_, (_, request)| {
            let is_current = mods.current(&request.worker).is_some();
            if !is_current {
                self.counts.remove(&request.worker.generation);
            }
            is_current
        });
        self.counts.retain(|_, count| *count > 0);
    }
}

impl Default for PolledQueries {
    fn default() -> Self {
        Self {
            request_numbers: vec![0; SLOTS],
            call_numbers: vec![0; SLOTS],
        }
    }
}

impl PolledQueries {
    pub fn insert(&mut self, call: &ModCall) {
        if let Some(request) = call.request {
            self.request_numbers[to_slot(request)] = request;
            self.call_numbers[to_slot(request)] = call.entry().number;
        }
    }

    /// Returns the query's call number and the schema of its answer. `None` means that a later
    /// query has its slot: its worker ended long ago, which is no error of the game's.
    pub fn find<'a>(
        &self,
        request: u64,
        contract: &'a Contract,
    ) -> Result<Option<(u32, &'a MessageSchema)>, Unsent> {
        let slot = to_slot(request);
        let entry = contract.calls().at(self.call_numbers[slot]);
        match (request.cmp(&self.request_numbers[slot]), entry) {
            (Ordering::Less, _) if request != 0 => Ok(None),
            (Ordering::Equal, Some(entry)) => {
                Ok(entry.answer.as_deref().map(|it| (entry.number, it)))
            }
            _ => Err(Unsent::UnknownRequest),
        }
    }

    pub fn close(&mut self, request: u64) {
        self.call_numbers[to_slot(request)] = 0;
    }
}

fn to_slot(request: u64) -> usize {
    (request % SLOTS as u64) as usize
}
