//! The functions that a mod has registered, and what triggers each.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use outrigger_proto::contract::Entry;

use super::api_error::ApiError;
use super::service_message::MAX_TIMEOUT_MS;
use super::timers::{TimerSpec, Timers};
use crate::kits::{CallFilter, JOB_NAME};

/// The maximum number of listeners, timers and other registered functions of one mod.
pub const MAX_HANDLERS: usize = 1024;

/// What a worker is running.
#[derive(Clone, Debug)]
pub enum Running {
    Nothing,
    Boot,
    Load,
    Setup,
    Handler(Arc<Handler>),
}

#[derive(Debug)]
pub struct Handler {
    pub id: u32,
    trigger: Trigger,
    /// The line that registered it. A timer reports it when it first fires.
    location: OnceLock<Arc<str>>,
    origin: Origin,
}

/// What a timer or a query's continuation inherits from the handler that created it.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    location: Option<Arc<str>>,
    /// See [`CallFilter::is_suppressed`].
    is_suppressed: bool,
    /// The event at the start of the chain of queries and timeouts.
    event: Option<Arc<Entry>>,
    has_timer_in_chain: bool,
    /// The mod whose message started the chain, and until when it is responsible for the chain.
    peer: Option<(Arc<str>, f64)>,
}

#[derive(Clone, Debug)]
pub enum Trigger {
    Event(Arc<Entry>),
    Hook(Arc<Entry>),
    /// The answer to this query, which resumes the code that awaits it.
    Answer(Arc<Entry>),
    Timer(TimerSpec),
    Job(String),
    /// A request for the function of this name.
    Provided(String),
    /// A publication with this qualified name.
    Subscription(String),
    /// The reply to a request, or else its timeout, which is a timer.
    Response {
        name: String,
        number: u64,
        timeout_ms: u32,
    },
}

/// The events, hooks and publications that a mod has a handler for.
#[derive(Default)]
pub struct Subscriptions {
    pub events: Vec<u32>,
    pub hooks: Vec<u32>,
    pub topics: Vec<String>,
}

#[derive(Default)]
pub struct Handlers {
    /// Ids increase, so this is also the order in which an event's handlers run.
    by_id: BTreeMap<u32, Arc<Handler>>,
    pub timers: Timers,
}

impl Handler {
    /// Represents the code that an answer resumes. Its id counts down from `u32::MAX`, and is valid
    /// for one dispatch.
    pub fn for_continuation(index: usize, query: Arc<Entry>, origin: Origin) -> Arc<Self> {
        Arc::new(Self {
            id: u32::MAX - index as u32,
            trigger: Trigger::Answer(query),
            location: origin.location.clone().unwrap_or_default().into(),
            origin,
        })
    }

    /// Returns a copy that runs for `peer`, as do its timers and continuations for a limited time.
    pub fn for_peer(&self, peer: &str, now_ms: f64) -> Arc<Self> {
        Arc::new(Self {
            id: self.id,
            trigger: self.trigger.clone(),
            location: self.location.clone(),
            origin: Origin {
                peer: Some((peer.into(), now_ms + f64::from(MAX_TIMEOUT_MS))),
                ..Origin::default()
            },
        })
    }

    pub fn is_continuation_of(&self, query: &Entry, origin: &Origin) -> bool {
        let get_key = |it: &Origin| {
            let event_number = it.event.as_ref().map(|event| event.number);
            (it.is_suppressed, event_number, it.has_timer_in_chain)
        };
        matches!(&self.trigger, Trigger::Answer(entry) if entry.number == query.number)
            && self.origin.location == origin.location
            && self.origin.peer == origin.peer
            && get_key(&self.origin) == get_key(origin)
    }

    /// The event that it handles, directly or after awaiting queries.
    pub fn event(&self) -> Option<&Arc<Entry>> {
        (self.root_event()).filter(|_| !self.origin.has_timer_in_chain)
    }

    /// The event that it handles, directly or after any chain of queries and timeouts.
    pub fn root_event(&self) -> Option<&Arc<Entry>> {
        match &self.trigger {
            Trigger::Event(event) => Some(event),
            _ => self.origin.event.as_ref(),
        }
    }

    pub fn location(&self) -> &str {
        self.location.get().map_or("", |location| location)
    }

    pub fn set_location(&self, location: String) {
        let _ = self.location.set(location.into());
    }
}

impl Handlers {
    pub fn register(
        &mut self,
        id: u32,
        trigger: Trigger,
        now_ms: f64,
        creator: Origin,
    ) -> Result<&Handler, ApiError> {
        if self.by_id.len() >= MAX_HANDLERS {
            return Err(ApiError::TooManyHandlers(MAX_HANDLERS));
        }
        if let Trigger::Hook(hook) = &trigger
            && self.find_for_hook(hook.number).is_some()
        {
            return Err(ApiError::DuplicateHookHandler(hook.name().to_owned()));
        }
        if let Trigger::Provided(name) = &trigger
            && self.find_provided(name).is_some()
        {
            return Err(ApiError::DuplicateProvider(name.clone()));
        }
        self.unregister(id);
        let origin = match trigger {
            Trigger::Timer(spec) => {
                self.timers.add(id, spec, now_ms);
                Origin {
                    event: creator.event.filter(|_| !spec.repeat),
                    has_timer_in_chain: true,
                    ..creator
                }
            }
            Trigger::Response { timeout_ms, .. } => {
                let spec = TimerSpec {
                    delay_ms: timeout_ms.into(),
                    repeat: false,
                    is_game_time: false,
                };
                self.timers.add(id, spec, now_ms);
                creator
            }
            _ => Origin::default(),
        };
        Ok(self.by_id.entry(id).or_insert(Arc::new(Handler {
            id,
            trigger,
            location: OnceLock::new(),
            origin,
        })))
    }

    /// Returns whether the [`Subscriptions`] may have changed.
    pub fn unregister(&mut self, id: u32) -> bool {
        let Some(handler) = self.by_id.remove(&id) else {
            return false;
        };
        self.timers.remove(id);
        !matches!(handler.trigger, Trigger::Timer(_))
    }

    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn get(&self, id: u32) -> Option<Arc<Handler>> {
        self.by_id.get(&id).cloned()
    }

    pub fn list_subscriptions(&self) -> Subscriptions {
        let mut subscriptions = Subscriptions::default();
        for handler in self.by_id.values() {
            match &handler.trigger {
                Trigger::Event(event) => subscriptions.events.push(event.number),
                Trigger::Hook(hook) => subscriptions.hooks.push(hook.number),
                Trigger::Subscription(topic) => subscriptions.topics.push(topic.clone()),
                _ => {}
            }
        }
        subscriptions
    }

    pub fn find_for_event(&self, number: u32) -> Option<Arc<Handler>> {
        self.find_first(|trigger| matches!(trigger, Trigger::Event(it) if it.number == number))
    }

    pub fn find_for_hook(&self, number: u32) -> Option<Arc<Handler>> {
        self.find_first(|trigger| matches!(trigger, Trigger::Hook(it) if it.number == number))
    }

    pub fn find_for_job(&self, name: &str) -> Option<Arc<Handler>> {
        self.find_first(|trigger| matches!(trigger, Trigger::Job(it) if it == name))
    }

    pub fn find_provided(&self, name: &str) -> Option<Arc<Handler>> {
        self.find_first(|trigger| matches!(trigger, Trigger::Provided(it) if it == name))
    }

    pub fn find_subscriber(&self, topic: &str) -> Option<Arc<Handler>> {
        self.find_first(|trigger| matches!(trigger, Trigger::Subscription(it) if it == topic))
    }

    /// Removes the newest request whose name and number `predicate` accepts, with its timeout.
    pub fn take_request(&mut self, predicate: impl Fn(&str, u64) -> bool) -> Option<Arc<Handler>> {
        let is_match = |it: &&Arc<Handler>| matches!(&it.trigger, Trigger::Response { name, number, .. } if predicate(name, *number));
        let handler = self.by_id.values().rfind(is_match)?.clone();
        self.unregister(handler.id);
        Some(handler)
    }

    pub fn count_pending_requests(&self) -> usize {
        let triggers = self.by_id.values().map(|it| &it.trigger);
        triggers
            .filter(|it| matches!(it, Trigger::Response { .. }))
            .count()
    }

    fn find_first(&self, predicate: impl Fn(&Trigger) -> bool) -> Option<Arc<Handler>> {
        let mut handlers = self.by_id.values();
        handlers.find(|it| predicate(&it.trigger)).cloned()
    }

    /// Takes the timer that is due first.
    pub fn pop_timer(&mut self, now_ms: f64) -> Option<Arc<Handler>> {
        match self.timers.pop(now_ms)? {
            (id, true) => self.get(id),
            (id, false) => self.by_id.remove(&id),
        }
    }
}

impl Running {
    /// Whether the handler budgets apply, as opposed to those of loading, `setup` or a job.
    pub fn is_handler(&self) -> bool {
        matches!(self, Self::Handler(_)) && !self.is_job()
    }

    pub fn is_job(&self) -> bool {
        matches!(self.trigger(), Some(Trigger::Job(_)))
    }

    pub fn is_suppressed(&self, filter: &CallFilter) -> bool {
        self.handler().is_some_and(|handler| {
            let event = match &handler.trigger {
                Trigger::Event(event) => Some(&**event),
                _ => None,
            };
            filter.is_suppressed(event, handler.origin.is_suppressed)
        })
    }

    /// Returns the origin of a timer or a query that is created now.
    pub fn create_origin(&self, filter: &CallFilter) -> Origin {
        self.handler().map_or_default(|handler| Origin {
            location: handler.location.get().cloned(),
            is_suppressed: self.is_suppressed(filter),
            event: handler.root_event().cloned(),
            has_timer_in_chain: handler.origin.has_timer_in_chain,
            peer: handler.origin.peer.clone(),
        })
    }

    /// Returns the other mod that the running code works for.
    pub fn get_peer(&self, now_ms: f64) -> Option<Arc<str>> {
        let (peer, end_ms) = self.handler()?.origin.peer.as_ref()?;
        (now_ms < *end_ms).then(|| peer.clone())
    }

    /// Whether it is the code that awaited a query or a request.
    pub fn is_continuation(&self) -> bool {
        matches!(
            self.trigger(),
            Some(Trigger::Answer(_) | Trigger::Response { .. })
        )
    }

    /// Whether `other` can run in the same dispatch.
    pub fn shares_dispatch_with(&self, other: &Handler) -> bool {
        let is_same_kind =
            |it| std::mem::discriminant(it) == std::mem::discriminant(&other.trigger);
        self.is_handler() && self.trigger().is_some_and(is_same_kind)
    }

    pub fn handler(&self) -> Option<&Arc<Handler>> {
        match self {
            Self::Handler(handler) => Some(handler),
            _ => None,
        }
    }

    fn trigger(&self) -> Option<&Trigger> {
        self.handler().map(|handler| &handler.trigger)
    }

    /// The value of `Fault.during`.
    pub fn name(&self) -> &str {
        match self {
            Self::Nothing | Self::Boot => "",
            Self::Load => "load",
            Self::Setup => "setup",
            Self::Handler(handler) => match &handler.trigger {
                Trigger::Event(it) | Trigger::Hook(it) | Trigger::Answer(it) => it.name(),
                Trigger::Timer(_) => "timer",
                Trigger::Job(_) => JOB_NAME,
                Trigger::Provided(name)
                | Trigger::Subscription(name)
                | Trigger::Response { name, .. } => name,
            },
        }
    }

    pub fn location(&self) -> &str {
        self.handler().map_or("", |handler| handler.location())
    }
}

impl fmt::Display for Running {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.location()) {
            (Self::Load, _) => f.write_str("while loading"),
            (_, at) if self.is_continuation() => {
                write!(f, "after the answer to {}", self.name())?;
                match at {
                    "" => Ok(()),
                    at => write!(f, ", asked by the handler registered at {at}"),
                }
            }
            (Self::Handler(_), "") => write!(f, "in a {} handler", self.name()),
            (Self::Handler(_), at) => {
                write!(f, "in the {} handler registered at {at}", self.name())
            }
            _ => write!(f, "in {}", self.name()),
        }
    }
}
