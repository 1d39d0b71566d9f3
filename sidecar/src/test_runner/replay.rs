//! Gives a mod a recorded run again.

use std::sync::Arc;

use outrigger_proto::check::ModStorage;
use outrigger_proto::v1::{Budgets, Fault, FaultKind};

use super::scripted_io::{Script, ScriptedIo};
use super::scripted_worker::{ScriptedWorker, remove_speed_limits};
use crate::mods::ModSource;
use crate::recording::{About, Comparison, Difference, Output, OutputCollector, Step};
use crate::worker::{Engine, Input, ModData, list_content_calls};

/// The recorded clock and a timer's due time may differ by their rounding.
const ROUNDING_MS: f64 = 0.001;
/// A timer this late is one that the recorded run did not have.
const OVERDUE_MS: f64 = 100.0;

/// The steps from one input up to the next.
struct RecordedDispatch {
    input: Input,
    script: Script,
    /// `None` if the recording lacks them.
    outputs: Option<Vec<Output>>,
}

/// Runs every dispatch, printing the mod's log, unless it faults. Returns the first difference from
/// the output in `steps`. `about.budgets` must be checked.
pub async fn replay(
    engine: &Engine,
    source: &Arc<ModSource>,
    about: &About,
    steps: Vec<Step>,
) -> Result<Option<Difference>, Fault> {
    let mut io = ScriptedIo::with_printed_log(&source.manifest.id);
    io.outputs = OutputCollector::new(true);
    let mut scripted = ScriptedWorker::boot(engine, source, &budgets(about), io).await?;
    scripted.data = ModData {
        storage: ModStorage::new(about.storage.clone()),
        save: ModStorage::new(about.save.clone()),
    };
    if about.lost_steps > 0 {
        scripted.worker.tolerate_missing_replies();
    }
    let is_exact = about.lost_steps == 0 && source.has_fingerprint(&about.fingerprint);
    let mut comparison = Comparison::new(engine.contract());
    let mut dispatches = group_by_dispatch(steps).peekable();
    while let Some(RecordedDispatch {
        input,
        script,
        outputs,
    }) = dispatches.next()
    {
        let is_timer = matches!(input, Input::Timer);
        let is_setup = matches!(input, Input::Setup(_));
        let mut is_skipped = false;
        // An edited mod's timers need not be the recorded ones.
        if let Some(&clock) = script.clocks.front().filter(|_| !is_exact) {
            // On a busy machine an overdue timer waits for one other input, as it did here.
            let is_timer_next =
                (dispatches.peek()).is_some_and(|it| matches!(it.input, Input::Timer));
            while !(is_timer || is_setup || is_timer_next)
                && (scripted.find_timer_due_by(clock.elapsed_ms - OVERDUE_MS)).is_some()
            {
                scripted.io().script.clocks = [clock].into();
                scripted.run(&Input::Timer).await?;
            }
            let due_timer = scripted.find_timer_due_by(clock.elapsed_ms + ROUNDING_MS);
            is_skipped = is_timer && due_timer.is_none();
        }
        if !is_skipped {
            scripted.io().script = script;
            scripted.run(&input).await?;
        }
        if is_setup {
            let calls = [
                list_content_calls(source),
                scripted.worker.take_setup_calls(),
            ];
            scripted.io().outputs.add_calls(&calls.concat());
        }
        let replayed = scripted.io().outputs.take_outputs().unwrap_or_default();
        comparison.compare_dispatch(&input, outputs, replayed);
    }
    scripted.worker.check_memory().await?;
    scripted.worker.finish_profile().await;
    Ok(comparison.first_difference)
}

fn budgets(about: &About) -> Budgets {
    let mut budgets = remove_speed_limits(about.budgets);
    if about.fault.as_ref().map(Fault::kind) == Some(FaultKind::SustainedCpu) {
        budgets.sustained_cores = about.budgets.sustained_cores;
    }
    budgets
}

fn group_by_dispatch(steps: Vec<Step>) -> impl Iterator<Item = RecordedDispatch> {
    let mut steps = steps.into_iter().peekable();
    std::iter::from_fn(move || {
        let input = steps.find_map(|step| match step {
            Step::Input(input) => Some(input),
            _ => None,
        })?;
        let (mut script, mut outputs) = (Script::default(), None::<Vec<_>>);
        while let Some(answer) = steps.next_if(|step| !matches!(step, Step::Input(_))) {
            match answer {
                Step::Clock(clock) => script.clocks.push_back(clock),
                Step::Permit(is_acquired) => script.permits.push_back(is_acquired),
                Step::History(events) => script.history = Some(events),
                Step::Outputs(more) => outputs.get_or_insert_default().extend(more),
                Step::Input(_) => {}
            }
        }
        Some(RecordedDispatch {
            input,
            script,
            outputs,
        })
    })
}
