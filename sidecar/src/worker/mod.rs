//! One mod's process, driven one dispatch at a time.
//!
//! A [`Worker`] is a function of its [`Input`]s and of what its [`WorkerIo`] returns, so the same
//! code serves a game, a test and a replay.

mod api_error;
mod bundle_files;
mod calls;
mod codec;
mod console;
mod content;
mod cost;
mod data;
mod engine;
mod events;
mod fault;
mod frames;
mod guest;
mod handlers;
mod history;
mod hooks;
mod import_errors;
mod input;
mod inspector;
mod io;
mod locate;
mod locations;
mod memory;
mod modules;
mod process;
mod profiler;
mod queries;
mod rate_limit;
mod retained;
mod rules;
mod runtime;
mod service_message;
mod spin;
mod summary;
mod tester;
mod timers;
mod transaction;
mod validation;
mod watchdog;

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes};
use outrigger_proto::v1::{Budgets, Fault, FaultKind, LogLevel, NumberedCall};
use tracing::Instrument;

use self::api_error::ApiError;
pub use self::content::{is_content_call, list_content_calls};
pub use self::cost::Cost;
pub use self::data::{ModData, Store};
pub use self::engine::{Engine, cache_dir};
pub use self::events::{BatchBuilder, Event, EventBatch, changes_retained_state, iter_envelopes};
use self::fault::Cause;
use self::frames::{Frame, FromWorker, Report, ToWorker};
use self::guest::{Dispatch, Guest};
use self::handlers::Running;
pub use self::handlers::Subscriptions;
pub use self::history::EventHistory;
pub use self::import_errors::{explain_import, without_engine_advice};
pub use self::input::{Answer, Input, Options, Setup};
pub use self::inspector::Inspector;
pub use self::io::{Clock, WorkerIo};
pub use self::locations::{get_location_prefix, location_in, with_short_paths};
use self::process::Process;
pub use self::profiler::Profiler;
pub use self::rate_limit::to_duration;
pub use self::retained::{RetainedState, SETTINGS_EVENT, map_options};
pub use self::rules::Rules;
pub use self::runtime::{FILES as SDK_FILES, file_url, folder_url};
pub use self::service_message::{
    DEFAULT_TIMEOUT_MS, ServiceKind, ServiceMessage, qualify_name, validate_value,
};
pub use self::summary::DispatchSummary;
pub use self::tester::{FromTests, Tester};
use self::transaction::Transaction;
use self::validation::RawCall;
use self::watchdog::Watchdog;
use crate::mods::ModSource;
use crate::os::Usage;

pub struct Worker<Io> {
    source: Arc<ModSource>,
    process: Process,
    watchdog: Watchdog,
    guest: Guest<Io>,
    cost: Cost,
    slow_handler_ms: f64,
    is_inspected: bool,
}

impl<Io: WorkerIo> Worker<Io> {
    /// Starts the engine, and waits until it is ready for [`Input::Load`].
    pub async fn boot(
        engine: &Engine,
        source: Arc<ModSource>,
        budgets: &Budgets,
        io: Io,
    ) -> Result<Self, Fault> {
        let is_inspected = engine.inspector_of(&source).is_some();
        let budgets = &match is_inspected {
            true => inspector::without_time_limits(budgets),
            false if engine.profiler.is_some() => profiler::raise_limits(budgets),
            false => *budgets,
        };
        let process = Process::start(engine, &source, budgets).await;
        let process = process.map_err(|cause| cause.blame(&source, &Running::Boot))?;
        let mut worker = Self {
            watchdog: Watchdog::new(&process, *budgets),
            guest: Guest::new(source.clone(), engine.contract(), budgets, io),
            cost: Cost::new(budgets.slow_handler_ms()),
            slow_handler_ms: budgets.slow_handler_ms(),
            is_inspected,
            source,
            process,
        };
        worker.watchdog.begin(&Running::Boot);
        let mut data = ModData::default();
        if let Err(cause) = worker.serve_frames(&mut Transaction::new(&mut data)).await {
            return Err(worker.attribute_failure(cause).await);
        }
        worker.process.limit_memory();
        Ok(worker)
    }

    /// Runs the dispatch that `input` starts, if any. After a fault the worker is unusable.
    pub async fn run(&mut self, input: &Input, data: &mut ModData) -> Result<(), Fault> {
        let Some(dispatch) = self.guest.prepare_dispatch(input) else {
            return Ok(());
        };
        let span = tracing::debug_span!("dispatch", trigger = self.guest.running.name());
        let traced_since = self.guest.io.is_traced().then(Instant::now);
        let mut transaction = Transaction::new(data);
        let result = self.run_dispatch(input, dispatch, &mut transaction);
        let result = result.instrument(span).await;
        // As in JavaScript, the calls before a throw take effect. A stopped handler's do not.
        if (result.as_ref().err()).is_none_or(|cause| cause.kind == FaultKind::Throw) {
            transaction.commit();
        }
        transaction.flush(&mut self.guest.io);
        drop(transaction);
        if let Some(started_at) = traced_since {
            self.summarize_dispatch(started_at, result.as_ref().ok().map(|it| &it.0));
        }
        match result {
            Ok((report, cpu_before)) => self.record_times(report, cpu_before).await,
            Err(cause) => return Err(self.attribute_failure(cause).await),
        }
        Ok(())
    }

    /// Checks the memory limit now, rather than at the watchdog's next tick.
    pub async fn check_memory(&mut self) -> Result<(), Fault> {
        match self.process.memory.check() {
            Ok(()) => Ok(()),
            Err(cause) => Err(self.attribute_failure(cause).await),
        }
    }

    /// Under a profiler, lets the worker exit, which writes the profile.
    pub async fn finish_profile(&mut self) {
        self.process.finish_profile().await;
    }

    /// For a run whose inputs lack some of the replies to the mod's requests.
    pub fn tolerate_missing_replies(&mut self) {
        self.guest.tolerate_missing_replies();
    }

    /// Resolves if the worker exits or misbehaves between dispatches. Cancel-safe. Pass the result
    /// to [`attribute_failure`](Self::attribute_failure).
    pub async fn watch_idle(&mut self) -> Cause {
        self.guest.running = Running::Nothing;
        tokio::select! {
            biased;
            cause = self.watchdog.idle() => cause,
            frame = self.process.output.next(0) => match frame {
                Err(closed) if closed.kind == FaultKind::Exit => closed,
                _ => Cause::protocol("wrote between dispatches"),
            },
        }
    }

    /// Ends the process, and returns a fault that names the running code.
    pub async fn attribute_failure(&mut self, cause: Cause) -> Fault {
        let cause = self.process.explain(cause).await;
        cause.blame(&self.source, &self.guest.running)
    }

    /// After a fault, returns the retained events that the running code depended on.
    pub fn list_retained_inputs(&self) -> Vec<Event> {
        self.guest.list_retained_inputs()
    }

    /// After a throw, returns how many of the batch's events follow the one that was being handled.
    /// The worker reports this number, so it may exceed the batch's length.
    pub fn count_unhandled_events(&self) -> usize {
        self.guest.count_unhandled_events()
    }

    /// After a fault, returns the other mod whose request or publication led to it.
    pub fn find_responsible_peer(&self, fault: &Fault) -> Option<Arc<str>> {
        self.guest.find_responsible_peer(fault.kind())
    }

    /// Returns the CPU milliseconds and the calls that were spent for each other mod. Call it after
    /// each dispatch.
    pub fn take_peer_usage(&mut self) -> Vec<(Arc<str>, f64, usize)> {
        let usage = self.watchdog.take_peer_cpu_ms().into_iter();
        Vec::from_iter(usage.map(|(peer, cpu_ms)| {
            let call_count = self.guest.take_call_count(&peer);
            (peer, cpu_ms, call_count)
        }))
    }

    /// Returns the calls that `setup` made, in order.
    pub fn take_setup_calls(&mut self) -> Vec<NumberedCall> {
        std::mem::take(&mut self.guest.calls.setup_calls)
    }

    /// Returns how long to delay the next dispatch of a backlog, to stay within the call rate.
    pub fn get_backlog_delay(&self, elapsed_ms: f64) -> Option<Duration> {
        Some(self.guest.get_backlog_delay(elapsed_ms)).filter(|delay| !delay.is_zero())
    }

    /// When [`Input::Timer`] is next due, as [`Clock::elapsed_ms`].
    pub fn next_timer_ms(&self) -> Option<f64> {
        self.guest.handlers.timers.get_next_due_ms()
    }

    pub fn io(&mut self) -> &mut Io {
        &mut self.guest.io
    }

    pub fn usage(&self) -> Usage {
        self.process.usage.clone()
    }

    pub fn walls(&self) -> &[&'static str] {
        &self.process.walls
    }

    /// A live view of its totals.
    pub fn cost(&self) -> Cost {
        self.cost.clone()
    }

    /// Returns the worker's report, and its CPU time before the dispatch.
    async fn run_dispatch(
        &mut self,
        input: &Input,
        Dispatch { kind, header, body }: Dispatch,
        transaction: &mut Transaction<'_>,
    ) -> Result<(Report, Duration), Cause> {
        self.watchdog.set_peer(self.guest.get_dispatch_peer());
        match self.guest.get_hook_budget_ms() {
            Some(budget_ms) if !self.is_inspected => self.watchdog.begin_slow_hook(budget_ms),
            _ => self.watchdog.begin(&self.guest.running),
        }
        if let Input::Timer = input {
            self.guest.charge_rate(1, 0)?;
        }
        // Before the write, after which the worker may preempt this thread for the whole dispatch.
        let cpu_before = self.process.usage.cpu();
        self.send_frame(kind, &header, &body).await?;
        let report = self.serve_frames(transaction).await?;
        if let Input::Setup(_) = input {
            let held_bytes = self.guest.calls.estimate_held_bytes() as u64;
            self.cost.set_held_bytes(held_bytes);
            self.process.memory.hold_outside(held_bytes)?;
        }
        Ok((report, cpu_before))
    }

    /// Handles the worker's frames until it ends the dispatch.
    async fn serve_frames(&mut self, transaction: &mut Transaction<'_>) -> Result<Report, Cause> {
        loop {
            let has_frame = self.process.output.has_frame();
            let next = self.process.output.next(self.guest.get_max_frame_bytes());
            let Frame { kind, payload } = match has_frame {
                true => next.await?,
                false => self.watchdog.guard(spin::spin_for(next)).await?,
            };
            self.watchdog.charge_frame();
            if let FromWorker::Call | FromWorker::EncodedCall | FromWorker::Post = kind
                && let Some(duration) = self.guest.io.wait_for_window().await
            {
                self.watchdog.credit_wait(duration);
            }
            let guest = &mut self.guest;
            let reply = match (kind, payload) {
                (_, Err(bytes)) => {
                    guest.charge_rate(1, bytes)?;
                    Err(ApiError::CallTooLarge(bytes))
                }
                (FromWorker::Call, Ok(it)) => {
                    guest.handle_call(RawCall::Json(it), transaction).await?
                }
                (FromWorker::EncodedCall, Ok(payload)) => {
                    (guest.handle_call(RawCall::Encoded(payload), transaction)).await?
                }
                (FromWorker::Request, Ok(it)) => {
                    guest.handle_request(&it, transaction.get_data())?
                }
                (FromWorker::Service, Ok(it)) => guest.handle_service_frame(&it, transaction)?,
                (FromWorker::Thrown, Ok(payload)) => return Err(guest.handle_thrown(&payload)),
                (FromWorker::Done, Ok(payload)) => {
                    self.watchdog.progress();
                    return Report::decode(payload);
                }
                (kind, Ok(payload)) => {
                    self.handle_one_way_frame(kind, payload, transaction)
                        .await?;
                    continue;
                }
            };
            match reply {
                Ok(reply) => self.send_frame(ToWorker::Reply, &[], &reply).await?,
                Err(error) => {
                    let message = error.to_string();
                    (self.send_frame(ToWorker::Refusal, &[], message.as_bytes())).await?;
                }
            }
        }
    }

    async fn handle_one_way_frame(
        &mut self,
        kind: FromWorker,
        mut payload: Bytes,
        transaction: &mut Transaction<'_>,
    ) -> Result<(), Cause> {
        match kind {
            FromWorker::Post => self.guest.handle_post(payload, transaction).await?,
            FromWorker::Log => {
                if !self.guest.handle_log(&payload) {
                    self.cost.count_dropped_log();
                }
            }
            FromWorker::Enter => {
                // A hook's `budget_ms` covers the whole dispatch.
                if self.guest.enter_handler(payload.try_get_u32_le()?)?
                    && self.guest.get_hook_budget_ms().is_none()
                {
                    self.watchdog.progress();
                }
                transaction.commit();
                if transaction.is_flush_due() {
                    transaction.flush(&mut self.guest.io);
                }
            }
            _ => self.guest.handle_notification(kind, payload, transaction)?,
        }
        Ok(())
    }

    async fn send_frame(
        &mut self,
        kind: ToWorker,
        header: &[u8],
        body: &[u8],
    ) -> Result<(), Cause> {
        let write = self.process.input.send(kind, header, body);
        self.watchdog.guard(write).await
    }

    /// Adds the dispatch to the totals, and reports a slow handler.
    async fn record_times(&mut self, report: Report, cpu_before: Duration) {
        if !self.guest.running.is_handler() {
            return;
        }
        if self.guest.get_hook_budget_ms().is_some() {
            return self.cost.count_untimed_runs(report.buckets.len());
        }
        let limit_ms = self.slow_handler_ms;
        if report.slowest_ms <= limit_ms {
            return self.cost.count_runs(&report.buckets);
        }
        // The worker measured wall time, which a busy machine inflates. The kernel's CPU time is
        // exact once the worker sleeps again.
        tokio::time::sleep(Duration::from_millis(1)).await;
        let cpu = self.process.usage.cpu().saturating_sub(cpu_before);
        let handler = self.guest.get_handler(report.slowest_id);
        let handler = handler.map_or_else(|| self.guest.running.clone(), Running::Handler);
        let slow_ms = (self.cost).count_slow_dispatch(&report, cpu, handler.to_string());
        // A debugger's own work at a breakpoint would be reported too.
        if let Some(ms) = slow_ms.filter(|_| !self.is_inspected) {
            let text =
                format!("slow handler: {ms:.1} ms, over {limit_ms} ms (slowHandlerMs), {handler}");
            self.guest.io.log(LogLevel::Warn, text);
        }
    }
}

/// Creates a fault that names the mod and has no location in its code.
pub fn fault(source: &ModSource, kind: FaultKind, text: impl Into<String>) -> Fault {
    Cause::new(kind, text).blame(source, &Running::Nothing)
}
