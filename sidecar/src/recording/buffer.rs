//! A running worker's recent steps. They are cheap clones, and reach the disk only at its end.

use std::collections::VecDeque;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use outrigger_proto::Contract;
use outrigger_proto::log::printable;
use outrigger_proto::v1::{Budgets, Fault};

use super::model::{About, Recording, Step};
use super::output::OutputCollector;
use super::run::RunRecording;
use crate::mods::ModSource;
use crate::worker::{Input, ModData, RetainedState, cache_dir};

/// Enough for about 10,000 small events that come one at a time.
const DEFAULT_MAX_BYTES: usize = 2 << 20;
const WHOLE_RUN_BYTES: usize = 256 << 20;
/// What an allocation takes beyond its contents.
const OVERHEAD_BYTES: usize = 64;
/// All mods share the kits' data, so each buffer counts only this part of it.
const SHARED_DATA_DIVISOR: usize = 8;

pub struct RecordingBuffer {
    /// As `setup` found it.
    pub data: ModData,
    pub outputs: OutputCollector,
    source: Arc<ModSource>,
    contract: Contract,
    budgets: Budgets,
    /// The load and `setup`, which are never evicted.
    pinned: Vec<Step>,
    /// The state after the evicted dispatches.
    retained: RetainedState,
    steps: VecDeque<Step>,
    bytes: usize,
    max_bytes: usize,
    lost_steps: u64,
    /// If set, the buffer is saved when it is dropped.
    whole_run: Option<RunRecording>,
}

impl RecordingBuffer {
    pub fn new(
        source: Arc<ModSource>,
        contract: Contract,
        budgets: Budgets,
        whole_run: Option<RunRecording>,
    ) -> Self {
        Self {
            data: ModData::default(),
            outputs: OutputCollector::new(whole_run.is_some()),
            source,
            contract,
            budgets,
            pinned: Vec::new(),
            retained: RetainedState::default(),
            steps: VecDeque::new(),
            bytes: 0,
            max_bytes: if whole_run.is_some() {
                WHOLE_RUN_BYTES
            } else {
                DEFAULT_MAX_BYTES
            },
            lost_steps: 0,
            whole_run,
        }
    }

    /// First evicts the oldest dispatches, each as a whole, until the rest fit.
    pub fn add_input(&mut self, input: &Input) {
        while self.bytes > self.max_bytes && !self.pinned.is_empty() {
            self.evict_oldest();
            while self
                .steps
                .front()
                .is_some_and(|step| !matches!(step, Step::Input(_)))
            {
                self.evict_oldest();
            }
        }
        self.push(Step::Input(input.clone()));
    }

    /// Adds a result of the worker's I/O, unless the dispatch has exceeded the capacity.
    pub fn add_step(&mut self, step: Step) {
        if self.bytes > 2 * self.max_bytes {
            self.lost_steps += 1;
        } else {
            self.push(step);
        }
    }

    /// Adds the output so far. Call it when a dispatch has ended without a fault.
    pub fn flush_outputs(&mut self) {
        if let Some(outputs) = self.outputs.take_outputs() {
            self.add_step(Step::Outputs(outputs));
        }
    }

    /// Exempts the steps so far from eviction. Call it when `setup` has ended.
    pub fn pin_steps(&mut self) {
        self.pinned = std::mem::take(&mut self.steps).into();
        self.bytes = 0;
    }

    pub async fn save_fault(&mut self, fault: &Fault) -> io::Result<PathBuf> {
        let whole_run = self.whole_run.take().unwrap_or_default();
        let cache = cache_dir(&self.contract);
        let recording = self.take(Some(fault.clone()));
        tokio::task::spawn_blocking(move || recording.save(&cache, whole_run.directory())).await?
    }

    fn push(&mut self, step: Step) {
        self.bytes += estimate_bytes(&step);
        self.steps.push_back(step);
    }

    fn evict_oldest(&mut self) {
        let Some(step) = self.steps.pop_front() else {
            return;
        };
        self.bytes -= estimate_bytes(&step);
        self.lost_steps += 1;
        if let Step::Input(input) = &step {
            self.retained.apply(input);
        }
    }

    fn take(&mut self, fault: Option<Fault>) -> Recording {
        let manifest = &self.source.manifest;
        let mut steps = std::mem::take(&mut self.pinned);
        let events = self.retained.events.iter().map(|it| it.to_resumed().into());
        let restored = (self.retained.to_non_event_inputs().chain(events)).map(Step::Input);
        steps.extend(restored.chain(self.steps.drain(..)));
        let about = About {
            mod_id: manifest.id.clone(),
            mod_version: manifest.version.to_string(),
            mod_dir: self.source.dir.display().to_string(),
            fingerprint: self.source.fingerprint.clone(),
            budgets: self.budgets,
            storage: self.data.storage.values().clone(),
            save: self.data.save.values().clone(),
            fault,
            lost_steps: self.lost_steps,
            contract: self.contract.to_wire(),
        };
        Recording { about, steps }
    }
}

impl Drop for RecordingBuffer {
    fn drop(&mut self) {
        let is_tested =
            |step: &Step| matches!(step, Step::Input(Input::Events(_) | Input::Hook(_)));
        if let Some(whole_run) = self.whole_run.take()
            && !self.pinned.is_empty()
            // An idle run would hide the game's as the newest recording.
            && (!whole_run.is_between_games() || self.steps.iter().any(is_tested))
        {
            let cache = cache_dir(&self.contract);
            let outcome = match self.take(None).save(&cache, whole_run.directory()) {
                Ok(file) => format!("recorded its run: outrigger replay {}", file.display()),
                Err(error) => format!("cannot keep the recording of its run: {error}"),
            };
            // The log may be gone already: this also runs as the sidecar exits.
            eprintln!("[{}] {}", self.source.manifest.id, printable(&outcome));
        }
    }
}

/// Estimates the memory that a step keeps alive.
fn estimate_bytes(step: &Step) -> usize {
    let heap_bytes = match step {
        Step::Input(Input::Data(data)) => data.memory_bytes() / SHARED_DATA_DIVISOR,
        Step::Input(input) => input.estimate_heap_bytes(),
        Step::History(events) => events.len(),
        Step::Outputs(outputs) => {
            let payload_bytes = outputs.iter().map(|it| it.encoded_len() + OVERHEAD_BYTES);
            payload_bytes.sum::<usize>() + size_of_val(&outputs[..])
        }
        Step::Clock(_) | Step::Permit(_) => return size_of::<Step>(),
    };
    size_of::<Step>() + OVERHEAD_BYTES + heap_bytes
}

#[cfg(test)]
mod tests {
    use outrigger_proto::v1::event::Event;
    use outrigger_proto::v1::{ChartSelected, Hit};

    use super::*;
    use crate::worker::Clock;

    #[test]
    fn a_full_buffer_keeps_its_pinned_steps_the_retained_event_and_about_10000_events() {
        let template = concat!(env!("CARGO_MANIFEST_DIR"), "/../sdk-ts/template");
        let source = crate::mods::read(template.into()).source.unwrap();
        let mut buffer =
            RecordingBuffer::new(source, Contract::default(), Budgets::default(), None);
        let input = |event: Event| Input::from_event(&Contract::default(), &event.into()).unwrap();
        buffer.add_input(&Input::Load {
            seed: [0; 4],
            language: None,
        });
        buffer.pin_steps();
        buffer.add_input(&input(Event::ChartSelected(ChartSelected {
            chart_id: 1,
            rate: 1.0,
            resumed: false,
        })));
        let hit = input(Event::Hit(Hit::default()));
        for _ in 0..100_000 {
            buffer.add_input(&hit);
            buffer.add_step(Step::Clock(Clock::default()));
        }
        let Recording { about, steps } = buffer.take(None);
        let [
            Step::Input(Input::Load { .. }),
            Step::Input(Input::Events(selected)),
            hits @ ..,
        ] = &steps[..]
        else {
            panic!("{:?}", &steps[..2]);
        };
        assert_eq!(selected.first_entry().name(), "chart.selected");
        assert!(matches!(hits[0], Step::Input(Input::Events(_))));
        assert!(
            (10_000..12_500).contains(&(hits.len() / 2)),
            "{}",
            hits.len() / 2
        );
        assert_eq!(about.lost_steps as usize + hits.len(), 200_001);
    }
}
