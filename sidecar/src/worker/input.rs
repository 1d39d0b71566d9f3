//! The inputs of a worker.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use outrigger_proto::contract::Entry;
use outrigger_proto::schema::Flow;
use outrigger_proto::v1::query_answer::Outcome;
use outrigger_proto::v1::{OptionValue, QueryAnswer};
use outrigger_proto::{Contract, Envelope, Refusal};

use super::events::{Event, EventBatch, changes_retained_state};
use super::service_message::ServiceMessage;
use crate::kits;

/// The values that the player has set for a mod's options, by id.
pub type Options = BTreeMap<String, OptionValue>;

/// Cheap to clone.
#[derive(Clone, Debug)]
pub enum Input {
    /// Loads the mod's files.
    Load {
        /// For `Math.random`.
        seed: [i32; 4],
        /// The player's, for `Intl`. `None` in a recording of a worker that always used en-US.
        language: Option<Arc<str>>,
    },
    Setup(Arc<Setup>),
    /// A `settings.changed` among them holds the mod's [`Options`].
    Events(Arc<EventBatch>),
    /// Changes what `ctx.latest` returns, and runs no listener.
    RetainedUpdate(Arc<Event>),
    /// The game's answers to queries, in any order.
    Answers(Arc<Vec<Answer>>),
    Hook(Arc<Hook>),
    /// A message from another mod.
    Service(Arc<ServiceMessage>),
    /// Runs the timer that is due first.
    Timer,
    /// Replaces the data that a kit's functions read.
    Data(kits::Data),
    /// Runs a function that the mod has registered with a kit.
    Job(kits::Job),
    /// Describes the current saved game. Before `Load`, it also seeds `Math.random`.
    SaveInfo {
        seed: u64,
        previous_version: Option<Arc<str>>,
    },
    /// Sets the game milliseconds that pass for each real one.
    TimeScale(f64),
    /// Does nothing. It marks a position in a queue of inputs.
    Barrier,
}

/// What a mod's `setup` starts with. Recordings store it, so its tags must not change.
#[derive(Clone, prost::Message)]
pub struct Setup {
    #[prost(btree_map = "string, message", tag = "1")]
    pub options: BTreeMap<String, OptionValue>,
    /// `ctx.mods`: the version of each active dependency, by id.
    #[prost(btree_map = "string, string", tag = "2")]
    pub mod_versions: BTreeMap<String, String>,
}

#[derive(Clone, Debug)]
pub struct Answer {
    /// The query's number.
    pub number: u64,
    /// The encoded answer, or the game's reason for rejecting the query.
    pub outcome: Result<Bytes, String>,
}

#[derive(Debug)]
pub struct Hook {
    /// Identifies the game's request.
    pub ticket: u64,
    pub entry: Arc<Entry>,
    pub argument: Bytes,
}

impl Input {
    /// Validates `event` against `contract`.
    pub fn from_event(contract: &Contract, event: &Envelope) -> Result<Self, Refusal> {
        Ok(Event::validate(contract, event)?.into())
    }

    /// Validates `hook` against `contract`.
    pub fn from_hook(contract: &Contract, ticket: u64, hook: &Envelope) -> Result<Self, Refusal> {
        let (entry, hook) = contract.hooks().check(hook, Flow::ToMod)?;
        Ok(Self::Hook(Arc::new(Hook {
            ticket,
            entry: entry.clone(),
            argument: hook.payload,
        })))
    }

    pub fn from_answer(number: u64, outcome: Result<Bytes, String>) -> Self {
        Self::Answers(Arc::new(vec![Answer { number, outcome }]))
    }

    /// Returns the event by which this input changes retained state, if any.
    pub fn get_state_change(&self) -> Option<Event> {
        match self {
            Self::Events(batch) if changes_retained_state(batch.first_entry()) => {
                Some(batch.first())
            }
            Self::RetainedUpdate(event) => Some(Event::clone(event)),
            _ => None,
        }
    }

    /// Estimates the heap memory that this input keeps alive.
    pub fn estimate_heap_bytes(&self) -> usize {
        let get_size = |it: &Answer| it.outcome.as_ref().map_or_else(String::len, Bytes::len);
        match self {
            Self::Events(batch) => size_of::<EventBatch>() + batch.bytes.len(),
            Self::RetainedUpdate(event) => event.payload.len(),
            Self::Answers(all) => all.iter().map(get_size).sum::<usize>() + size_of_val(&all[..]),
            Self::Hook(hook) => hook.argument.len(),
            Self::Service(message) => message.estimate_heap_bytes(),
            Self::Data(data) => data.memory_bytes(),
            Self::Job(job) => job.memory_bytes(),
            Self::Load { .. }
            | Self::Setup(_)
            | Self::Timer
            | Self::SaveInfo { .. }
            | Self::TimeScale(_)
            | Self::Barrier => 0,
        }
    }
}

impl From<QueryAnswer> for Answer {
    fn from(answer: QueryAnswer) -> Self {
        let outcome = match answer.outcome {
            Some(Outcome::Value(value)) => Ok(value),
            Some(Outcome::Refusal(reason)) => Err(reason),
            None => Err("the game gave no answer".to_owned()),
        };
        let number = answer.number;
        Self { number, outcome }
    }
}

impl From<Answer> for QueryAnswer {
    fn from(Answer { number, outcome }: Answer) -> Self {
        Self {
            worker: None,
            number,
            outcome: Some(outcome.map_or_else(Outcome::Refusal, Outcome::Value)),
        }
    }
}

impl From<Event> for Input {
    fn from(event: Event) -> Self {
        Self::Events(EventBatch::from(&event).into())
    }
}

pub fn to_bytes(value: &impl serde::Serialize) -> Bytes {
    serde_json::to_vec(value).expect("it is plain data").into()
}
