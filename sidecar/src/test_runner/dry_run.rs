//! What `check` and `pack` try: loading, `setup`, and the timers that `setup` sets.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use outrigger_proto::Contract;
use outrigger_proto::limits::WAITING_QUERIES;
use outrigger_proto::v1::{Fault, LogLevel, NumberedCall};

use super::scripted_io::ScriptedIo;
use super::scripted_worker::{ScriptedWorker, create_load_input, get_default_budgets};
use crate::kits;
use crate::mods::ModSource;
use crate::worker::{Engine, Input, Setup, WorkerIo};

/// How far the mod's clock is advanced, and the most CPU time that this may take.
const SIMULATED_MS: f64 = 86_400_000.0;
const MAX_CPU_TIME: Duration = Duration::from_secs(3);
/// After this many dispatches, each advances the clock by at least `CLOCK_GROWTH`, so that a short
/// interval does not hide a long timeout.
const EXACT_DISPATCHES: usize = 200;
const CLOCK_GROWTH: f64 = 1.03;
const MAX_DISPATCHES: usize = 4000;
const TOO_LATE: &str = "in setup only";

/// One run of a mod's `setup` and timers.
struct Trial {
    setup_calls: Vec<NumberedCall>,
    /// A fault after `setup`.
    fault: Option<Fault>,
    has_queried: bool,
    has_requested: bool,
}

/// What a trial gives the mod after `setup`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Inputs {
    /// Also the default settings, and an empty answer to each query.
    All,
    TimersOnly,
}

/// Loads a mod and runs its `setup`, printing what it logs, and then its timers. Returns the calls
/// of `setup`.
pub async fn dry_run(engine: &Engine, source: &Arc<ModSource>) -> Result<Vec<NumberedCall>, Fault> {
    if !source.has_code() {
        return Ok(Vec::new());
    }
    let trial = run_trial(engine, source, Inputs::All).await?;
    let Some(mut fault) = trial.fault else {
        return Ok(trial.setup_calls);
    };
    if fault.message.contains(TOO_LATE) {
        fault.message += "\nSetup ends when it first waits for a timer, a query or a request; move this call before that.";
        return Err(fault);
    }
    let is_in_timer = |fault: &Fault| fault.during == "timer";
    let mut is_certain = true;
    // An empty answer may be the cause, so a timer's fault must also occur without one.
    if trial.has_queried || !is_in_timer(&fault) {
        let second_trial = run_trial(engine, source, Inputs::TimersOnly).await?;
        match (is_in_timer(&fault), second_trial.fault.filter(is_in_timer)) {
            (true, other) => is_certain = other.is_some_and(|it| it.location == fault.location),
            (false, Some(other)) => fault = other,
            (false, None) => return Ok(trial.setup_calls),
        }
    }
    // No request is answered here, and code that uses the missing result throws a `TypeError`.
    if is_certain && !(trial.has_requested && fault.message.contains("threw TypeError")) {
        return Err(fault);
    }
    let text = format!(
        "{}\nThis may be because no game or other mod answers it here.",
        fault.message
    );
    ScriptedIo::with_printed_log(&source.manifest.id).log(LogLevel::Warn, text);
    Ok(trial.setup_calls)
}

async fn run_trial(
    engine: &Engine,
    source: &Arc<ModSource>,
    inputs: Inputs,
) -> Result<Trial, Fault> {
    let mut io = ScriptedIo::with_printed_log(&source.manifest.id);
    io.is_muted = inputs == Inputs::TimersOnly;
    let mut scripted = ScriptedWorker::boot(engine, source, &get_default_budgets(), io).await?;
    scripted.worker.tolerate_missing_replies();
    scripted.run(&create_load_input(0)).await?;
    let setup = Setup {
        mod_versions: source.list_dependency_versions(),
        ..Setup::default()
    };
    scripted.run(&Input::Setup(setup.into())).await?;
    let mut trial = Trial {
        setup_calls: scripted.worker.take_setup_calls(),
        fault: None,
        has_queried: false,
        has_requested: false,
    };
    scripted.io().is_muted = true;
    let result = trial.run_timers(&mut scripted, engine.contract(), inputs);
    trial.fault = result.await.err();
    trial.has_requested = scripted.io().count_sent_requests() > 0;
    Ok(trial)
}

impl Trial {
    /// Runs each timer without waiting for it.
    async fn run_timers(
        &mut self,
        scripted: &mut ScriptedWorker,
        contract: &Contract,
        inputs: Inputs,
    ) -> Result<(), Fault> {
        let is_query = |made: &NumberedCall| {
            let entry = (made.call.as_ref()).and_then(|call| contract.calls().at(call.number));
            entry.is_some_and(|entry| entry.answer.is_some())
        };
        let mut queries =
            VecDeque::from_iter(self.setup_calls.iter().filter(|it| is_query(it)).cloned());
        // Every game sends its settings at the start.
        let settings = Input::from_event(contract, &kits::get_default_settings());
        if let (Ok(settings), Inputs::All) = (settings, inputs) {
            scripted.run(&settings).await?;
        }
        let usage = scripted.worker.usage();
        let end_cpu = usage.cpu() + MAX_CPU_TIME;
        for index in (0..MAX_DISPATCHES).take_while(|_| usage.cpu() < end_cpu) {
            let io = scripted.io();
            queries.extend(io.calls.drain(..).filter(is_query));
            self.has_queried |= !queries.is_empty();
            // A mod whose queries and requests were answered would not reach the limits on them.
            let unanswered_count = queries.len() * usize::from(inputs == Inputs::TimersOnly);
            if unanswered_count.max(io.count_sent_requests()) >= WAITING_QUERIES / 2 {
                break;
            }
            let min_ms = match index < EXACT_DISPATCHES {
                true => 0.0,
                false => io.clock.elapsed_ms * CLOCK_GROWTH,
            };
            let query = queries.pop_front_if(|_| inputs == Inputs::All);
            let input = match (query, scripted.find_timer_due_by(SIMULATED_MS)) {
                (Some(query), _) => Input::from_answer(query.number, Ok(Bytes::new())),
                (None, Some(due_ms)) => {
                    scripted
                        .io()
                        .advance_clock(due_ms.max(min_ms.min(SIMULATED_MS)));
                    Input::Timer
                }
                (None, None) => break,
            };
            scripted.run(&input).await?;
        }
        Ok(())
    }
}
