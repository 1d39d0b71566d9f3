//! The sidecar's state for one running mod: turns inputs into dispatches, and handles its frames.

mod notifications;
mod requests;
mod services;

use std::sync::Arc;
use std::time::Duration;

use bytes::{BufMut, Bytes};
use outrigger_proto::Contract;
use outrigger_proto::limits::{CALL_BYTES, WAITING_QUERIES};
use outrigger_proto::v1::{Budgets, FaultKind};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_128;

use self::services::ServiceState;
use super::api_error::{ApiError, Reply};
use super::calls::{Admitted, Calls};
use super::console::Console;
use super::events::{Event, EventBatch, write_envelope};
use super::fault::{Cause, Thrown};
use super::frames::ToWorker;
use super::handlers::{Handler, Handlers, MAX_HANDLERS, Running, Trigger};
use super::hooks::PendingHooks;
use super::input::{Input, Options, to_bytes};
use super::io::{Clock, WorkerIo};
use super::rate_limit::RateLimit;
use super::retained::{RetainedState, SETTINGS_EVENT, map_options};
use super::service_message::{DEFAULT_TIMEOUT_MS, MAX_VALUE_BYTES};
use super::transaction::Transaction;
use super::validation::{Phase, RawCall};
use crate::kits;
use crate::mods::ModSource;

/// This many bytes count as one call against `callsPerSecond`.
const BYTES_PER_CALL: usize = 1024;
/// While a worker works off a backlog, each dispatch starts with this many seconds' worth of calls.
const BACKLOG_RESERVE_SECONDS: f64 = 4.0;

/// The frame that starts a dispatch.
pub struct Dispatch {
    pub kind: ToWorker,
    /// Both clocks, the versions of the retained state, and the first handler's id.
    pub header: [u8; 28],
    pub body: Bytes,
}

pub struct Guest<Io> {
    pub io: Io,
    pub handlers: Handlers,
    pub running: Running,
    pub calls: Calls,
    source: Arc<ModSource>,
    hooks: PendingHooks,
    services: ServiceState,
    clock: Clock,
    view: StateView,
    dispatch: DispatchState,
    call_rate: RateLimit,
    console: Console,
    handler_cpu_ms: f64,
}

/// What the mod can read of the game.
#[derive(Default)]
struct StateView {
    retained: RetainedState,
    /// The worker caches the retained events and the kits' data until these versions change.
    events_version: u32,
    data_version: u32,
    options: Options,
    /// The event whose history the worker maintains, and so receives even with no listener.
    history_event: Option<u32>,
    save_seed: Option<u64>,
    save_previous_version: Option<Arc<str>>,
}

/// State that is reset for each dispatch.
#[derive(Default)]
struct DispatchState {
    /// An upper bound on the handler invocations that remain.
    remaining_invocations: usize,
    continuations: Vec<Arc<Handler>>,
    job: Option<kits::Job>,
    /// The retained events that `setup` has read with `ctx.latest`.
    read_events: Vec<Event>,
    permanent_error: Option<PermanentError>,
    /// The `budget_ms` of a hook, if it replaces the handler budgets.
    hook_budget_ms: Option<f64>,
    /// As the worker reported it with a throw.
    unhandled_event_count: usize,
    /// The other mod that pays for the dispatch, and the calls that it pays for.
    peer: Option<Arc<str>>,
    peer_call_count: usize,
}

/// An error that `setup` would get at every start: a name that the contract lacks, or an invalid
/// rule.
struct PermanentError {
    /// Only a prefix, since a fault's message is truncated.
    message_prefix: String,
    location: Option<String>,
}

impl PermanentError {
    fn new(error: &impl ToString, location: Option<String>) -> Self {
        Self {
            message_prefix: error.to_string().chars().take(200).collect(),
            location,
        }
    }
}

impl<Io: WorkerIo> Guest<Io> {
    pub fn new(source: Arc<ModSource>, contract: &Contract, budgets: &Budgets, io: Io) -> Self {
        let mut caller = source.manifest.caller();
        caller.contract = contract.clone();
        Self {
            io,
            handlers: Handlers::default(),
            running: Running::Boot,
            calls: Calls::new(caller, source.clone(), budgets.memory_mb()),
            hooks: PendingHooks::default(),
            services: ServiceState::default(),
            console: Console::new(source.clone(), budgets),
            source,
            clock: Clock::default(),
            view: StateView::default(),
            dispatch: DispatchState::default(),
            call_rate: RateLimit::new(budgets.calls_per_second()),
            handler_cpu_ms: budgets.handler_cpu_ms(),
        }
    }

    pub fn get_max_frame_bytes(&self) -> usize {
        self.calls.get_max_call_bytes().max(CALL_BYTES)
    }

    /// Applies `input`, and returns the dispatch that it starts, if any.
    pub fn prepare_dispatch(&mut self, input: &Input) -> Option<Dispatch> {
        let state_change = self.view.retained.apply(input);
        // The options that `setup` declares change the settings that it has read.
        if state_change.is_some() || self.calls.validator.phase == Phase::Setup {
            self.view.events_version = self.view.events_version.wrapping_add(1);
        }
        if let Some(event) = state_change {
            (self.calls.filter).observe_event(&event.entry, &event.payload);
            map_options(&event, |it| std::mem::replace(&mut self.view.options, it));
        }
        self.dispatch = DispatchState {
            remaining_invocations: 1,
            ..DispatchState::default()
        };
        let (kind, body, handler) = self.encode_input(input)?;
        self.clock = self.io.read_clock();
        let elapsed_ms = self.clock.elapsed_ms;
        (self.calls.validator.phase, self.running) = match input {
            Input::Load { .. } => (Phase::Load, Running::Load),
            Input::Setup(_) => (Phase::Setup, Running::Setup),
            Input::Timer => {
                let timer = self.handlers.pop_timer(elapsed_ms)?;
                (Phase::Handlers, Running::Handler(timer))
            }
            Input::Service(message) if !message.kind().is_reply() => {
                let handler = handler?.for_peer(&message.peer, elapsed_ms);
                (Phase::Handlers, Running::Handler(handler))
            }
            _ => {
                let running = handler.map_or(Running::Nothing, Running::Handler);
                (Phase::Handlers, running)
            }
        };
        self.assign_peer();
        self.dispatch.hook_budget_ms = match input {
            Input::Hook(_) => self.hooks.start_budget(elapsed_ms),
            // These resume a hook's handler that awaits a query, a request or a timer.
            _ if matches!(input, Input::Timer) || self.running.is_continuation() => {
                let remaining_ms = self.hooks.get_remaining_budget_ms(elapsed_ms);
                (remaining_ms > self.handler_cpu_ms).then_some(remaining_ms)
            }
            _ => None,
        };
        self.console.report_dropped(elapsed_ms, &mut self.io);

        let mut header = [0; 28];
        let mut fields = &mut header[..];
        fields.put_f64_le(self.clock.unix_ms);
        fields.put_f64_le(elapsed_ms);
        fields.put_u32_le(self.view.events_version);
        fields.put_u32_le(self.view.data_version);
        fields.put_u32_le(self.running.handler().map_or(0, |handler| handler.id));
        Some(Dispatch { kind, header, body })
    }

    /// Returns the kind and body of the dispatch, and the handler that runs first.
    fn encode_input(&mut self, input: &Input) -> Option<(ToWorker, Bytes, Option<Arc<Handler>>)> {
        Some(match input {
            Input::Load { seed, language } => {
                let config = json!({
                    "handlers": MAX_HANDLERS,
                    "queries": WAITING_QUERIES,
                    "serviceValueBytes": MAX_VALUE_BYTES,
                    "requestTimeoutMs": DEFAULT_TIMEOUT_MS,
                    "usesSystemClock": Io::USES_SYSTEM_CLOCK,
                });
                let load = json!({
                    "main": self.source.get_module_url(),
                    "seed": seed,
                    "saveSeed": self.view.save_seed.map(expand_seed),
                    "language": language.as_deref(),
                    "config": config,
                });
                (ToWorker::Load, to_bytes(&load), None)
            }
            Input::Setup(setup) => {
                self.view.options.clone_from(&setup.options);
                let manifest = &self.source.manifest;
                let identity = json!({ "id": manifest.id, "version": manifest.version.to_string(), "mods": setup.mod_versions });
                (ToWorker::Setup, to_bytes(&identity), None)
            }
            Input::RetainedUpdate(_) | Input::Barrier => return None,
            Input::SaveInfo {
                seed,
                previous_version,
            } => {
                self.view.save_seed = Some(*seed);
                self.view.save_previous_version.clone_from(previous_version);
                return None;
            }
            Input::TimeScale(scale) => {
                self.clock = self.io.read_clock();
                (self.handlers.timers.game_clock).set_scale(*scale, self.clock.elapsed_ms);
                self.view.events_version = self.view.events_version.wrapping_add(1);
                return None;
            }
            Input::Data(_) => {
                self.view.data_version = self.view.data_version.wrapping_add(1);
                return None;
            }
            Input::Events(batch) => {
                self.calls.complete_request(batch, &mut self.io);
                let mut numbers = batch.counts.iter().map(|(entry, _)| entry.number);
                let first = (numbers.clone()).find_map(|it| self.handlers.find_for_event(it));
                if first.is_none() {
                    numbers.find(|&number| Some(number) == self.view.history_event)?;
                }
                self.dispatch.remaining_invocations = batch.len() * self.handlers.len();
                (ToWorker::Events, self.encode_events(batch), first)
            }
            Input::Answers(answers) => {
                let body;
                (body, self.dispatch.continuations) = self.calls.queries.resolve(answers);
                self.dispatch.remaining_invocations = WAITING_QUERIES;
                let first = self.dispatch.continuations.first()?.clone();
                (ToWorker::Answers, body, Some(first))
            }
            Input::Hook(hook) => {
                let Some(handler) = self.handlers.find_for_hook(hook.entry.number) else {
                    self.io.answer_hook(hook.ticket, None);
                    return None;
                };
                let (body, evicted) = self.hooks.add(hook.clone(), handler.clone());
                evicted.inspect(|&ticket| self.io.abandon_hook(ticket));
                (ToWorker::Hook, body, Some(handler))
            }
            Input::Service(message) => {
                let handler = self.find_recipient(message)?;
                (
                    ToWorker::Service,
                    message.encode_for_worker(),
                    Some(handler),
                )
            }
            Input::Timer => (ToWorker::Timer, Bytes::new(), None),
            Input::Job(job) => {
                let handler = self.handlers.find_for_job(job.name())?;
                self.dispatch.job = Some(job.clone());
                (ToWorker::Job, job.encode(), Some(handler))
            }
        })
    }

    fn encode_events(&self, batch: &EventBatch) -> Bytes {
        if batch.first_entry().name() != SETTINGS_EVENT {
            return batch.bytes.clone();
        }
        let mut bytes = Vec::new();
        for event in batch.iter().map(|event| self.fill_options(&event)) {
            write_envelope(event.entry.number, &event.payload, &mut bytes);
        }
        bytes.into()
    }

    /// `settings.changed` lists every declared option, whether or not the player has set it.
    fn fill_options(&self, event: &Event) -> Event {
        map_options(event, |_| self.list_option_values())
    }

    fn list_option_values(&self) -> Options {
        (self.calls.validator.declarations).option_values(&self.view.options)
    }

    fn add_handler(&mut self, id: u32, trigger: Trigger) -> Result<&Handler, ApiError> {
        let origin = self.running.create_origin(&self.calls.filter);
        (self.handlers).register(id, trigger, self.clock.elapsed_ms, origin)
    }

    /// Returns the time limit of the current dispatch, if a hook's `budget_ms` applies to it.
    pub fn get_hook_budget_ms(&self) -> Option<f64> {
        self.dispatch.hook_budget_ms
    }

    pub fn get_handler(&self, id: u32) -> Option<Arc<Handler>> {
        let continuation = self.dispatch.continuations.get((u32::MAX - id) as usize);
        continuation.cloned().or_else(|| self.handlers.get(id))
    }

    /// Records that the handler `id` starts. Returns whether it gets a new time budget: a worker
    /// that forges these frames gets no more than its events allow.
    pub fn enter_handler(&mut self, id: u32) -> Result<bool, Cause> {
        let unknown = || Cause::protocol(format!("entered the unknown handler {id}"));
        let handler = self.get_handler(id).ok_or_else(unknown)?;
        if !self.running.shares_dispatch_with(&handler) {
            return Ok(false);
        }
        self.running = Running::Handler(handler);
        let remaining = self.dispatch.remaining_invocations.checked_sub(1);
        self.dispatch.remaining_invocations = remaining.unwrap_or(0);
        Ok(remaining.is_some())
    }

    /// Handles a call for which the worker awaits a reply.
    pub async fn handle_call(
        &mut self,
        call: RawCall,
        transaction: &mut Transaction<'_>,
    ) -> Result<Reply, Cause> {
        let admitted = self.submit_call(call, transaction).await?;
        if let Err(error @ ApiError::InvalidRule { location, .. }) = &admitted {
            self.dispatch.permanent_error = Some(PermanentError::new(error, location.clone()));
        }
        Ok(admitted.map(|it| to_bytes(&self.calls.create_reply(it, transaction.get_data()))))
    }

    /// Handles a call that the worker has validated, and for which it does not wait.
    pub async fn handle_post(
        &mut self,
        payload: Bytes,
        transaction: &mut Transaction<'_>,
    ) -> Result<(), Cause> {
        let admitted = self.submit_call(RawCall::Encoded(payload), transaction);
        let to_cause = |error| Cause::protocol(format!("posted a bad call: {error}"));
        admitted.await?.map(drop).map_err(to_cause)
    }

    async fn submit_call(
        &mut self,
        call: RawCall,
        transaction: &mut Transaction<'_>,
    ) -> Result<Result<Admitted, ApiError>, Cause> {
        let submission = (self.calls).submit(call, &self.running, transaction, &mut self.io);
        let (result, bytes) = submission.await;
        self.charge_rate(1, bytes)?;
        Ok(result)
    }

    /// Counts `call_count` calls and `bytes` against `callsPerSecond`.
    pub fn charge_rate(&mut self, call_count: usize, bytes: usize) -> Result<(), Cause> {
        let amount = call_count + bytes / BYTES_PER_CALL;
        let is_within_limit = match self.dispatch.peer {
            // The supervisor slows the peer down between its messages.
            Some(_) => {
                self.dispatch.peer_call_count += amount;
                self.dispatch.peer_call_count <= self.call_rate.get_capacity()
            }
            None => self.call_rate.try_acquire(amount, self.clock.elapsed_ms),
        };
        if is_within_limit {
            return Ok(());
        }
        let limit = self.call_rate.per_second;
        let text =
            format!("was stopped for making more than {limit} calls a second (callsPerSecond)");
        Err(Cause::new(FaultKind::CallRate, text))
    }

    pub fn get_backlog_delay(&self, elapsed_ms: f64) -> Duration {
        (self.call_rate).get_refill_delay(BACKLOG_RESERVE_SECONDS, elapsed_ms)
    }

    pub fn handle_thrown(&mut self, payload: &[u8]) -> Cause {
        let Ok(thrown) = serde_json::from_slice::<Thrown>(payload) else {
            return Cause::protocol("sent an error report that is not one");
        };
        self.dispatch.unhandled_event_count = thrown.unhandled_event_count;
        let validator = &self.calls.validator;
        let mut cause = Cause::thrown(thrown, &self.source, &validator.caller.contract);
        if let (Phase::Setup, Some(error)) = (validator.phase, &self.dispatch.permanent_error)
            && cause.mentions(&error.message_prefix)
        {
            cause = cause.with_location(error.location.clone());
            cause.kind = FaultKind::Load;
        }
        cause
    }

    pub fn count_unhandled_events(&self) -> usize {
        self.dispatch.unhandled_event_count
    }

    /// Returns whether the line was within the rate limit.
    pub fn handle_log(&mut self, payload: &[u8]) -> bool {
        (self.console).write(payload, self.clock.elapsed_ms, &mut self.io)
    }

    /// Returns the retained events that the running code depends on: the one that triggered the
    /// handler, or those that `setup` has read.
    pub fn list_retained_inputs(&self) -> Vec<Event> {
        let Some(handler) = self.running.handler() else {
            return self.dispatch.read_events.clone();
        };
        let event = handler.root_event();
        Vec::from_iter(event.and_then(|it| self.view.retained.get_latest(it.name()).cloned()))
    }

    fn publish_subscriptions(&mut self) {
        let mut subscriptions = self.handlers.list_subscriptions();
        subscriptions.events.extend(self.view.history_event);
        self.io.set_subscriptions(subscriptions);
    }
}

/// Returns the state of `Math.random` for a save's `seed`. Saved games depend on this mapping.
fn expand_seed(seed: u64) -> [i32; 4] {
    let hash = xxh3_128(&seed.to_le_bytes());
    [0, 32, 64, 96].map(|shift| (hash >> shift) as i32)
}
