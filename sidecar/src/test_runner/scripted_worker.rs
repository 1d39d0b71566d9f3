//! A worker with scripted I/O, and its stores.

use std::sync::Arc;

use outrigger_proto::check::checked;
use outrigger_proto::v1::{Budgets, Fault};

use super::scripted_io::ScriptedIo;
use crate::mods::ModSource;
use crate::worker::{Engine, Input, ModData, Worker};

const SEED: [i32; 4] = [0x243f_6a88, 0x1319_8a2e, 0x0370_7344, 1];

pub struct ScriptedWorker {
    pub worker: Worker<ScriptedIo>,
    pub data: ModData,
}

impl ScriptedWorker {
    pub async fn boot(
        engine: &Engine,
        source: &Arc<ModSource>,
        budgets: &Budgets,
        io: ScriptedIo,
    ) -> Result<Self, Fault> {
        Ok(Self {
            worker: Worker::boot(engine, source.clone(), budgets, io).await?,
            data: ModData::default(),
        })
    }

    pub async fn run(&mut self, input: &Input) -> Result<(), Fault> {
        self.io().history.record(input);
        self.worker.run(input, &mut self.data).await
    }

    pub fn io(&mut self) -> &mut ScriptedIo {
        self.worker.io()
    }

    /// Returns the due time of the next timer, if that is at most `elapsed_ms`.
    pub fn find_timer_due_by(&self, elapsed_ms: f64) -> Option<f64> {
        (self.worker.next_timer_ms()).filter(|&due_ms| due_ms <= elapsed_ms)
    }
}

pub fn create_load_input(seed: i32) -> Input {
    Input::Load {
        seed: SEED.map(|word| word ^ seed),
        language: Some("en".into()),
    }
}

pub fn get_default_budgets() -> Budgets {
    remove_speed_limits(checked(&Budgets::default()).expect("the defaults are valid"))
}

/// A scripted run never pauses between events, so its CPU share is meaningless. Its log must not
/// depend on the machine's speed either.
pub fn remove_speed_limits(budgets: Budgets) -> Budgets {
    Budgets {
        sustained_cores: Some(f64::MAX),
        slow_handler_ms: Some(f64::MAX),
        ..budgets
    }
}
