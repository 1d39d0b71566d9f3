//! All that happened in a play, in order of time, from which its score at any moment follows.

use super::combo::Ticks;
use super::{Hit, Progress, Weights};
use crate::time::{Micros, NEVER, micros, millis};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Timeline {
    events: Vec<(Micros, Event)>,
    /// Lists of runs that do not overlap, each run with the number of ticks before it.
    /// They are not events, since a long hold can have millions.
    ticks: Vec<Vec<(Ticks, u64)>>,
    weights: Weights,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Event {
    Hit {
        hit: Hit,
        curve_points: i64,
        breaks_combo: bool,
    },
    ComboBroken,
    HoldDropped,
    MineHit,
}

/// The sum of the events so far.
#[derive(Default)]
struct Running {
    progress: Progress,
    curve_points: i128,
    /// The ticks that `progress` has counted.
    ticks: u64,
}

impl Timeline {
    /// `events` and `ticks` come one column after another.
    pub(super) fn new(mut events: Vec<(Micros, Event)>, ticks: &[Ticks], weights: Weights) -> Self {
        // A gain at the very time of a reset comes before it, and a hit shows a cost that comes with it.
        events.sort_by_key(|(time, event)| match event {
            Event::HoldDropped | Event::MineHit => (*time, 0),
            Event::Hit { breaks_combo, .. } => (*time, 1 + u8::from(*breaks_combo)),
            Event::ComboBroken => (*time, 3),
        });
        let numbered = |runs: &[Ticks]| {
            let mut before = 0;
            let number = |run: &Ticks| {
                let after = before + run.until(NEVER);
                (*run, std::mem::replace(&mut before, after))
            };
            runs.iter().map(number).collect()
        };
        let lists = ticks.chunk_by(|earlier, later| earlier.last <= later.from);
        Self {
            events,
            ticks: lists.map(numbered).collect(),
            weights,
        }
    }

    /// The hits, each with the combo and accuracy that it leaves.
    pub fn hits(&self) -> Vec<Hit> {
        let mut running = Running::default();
        let hits = self.events.iter().filter_map(|(time, event)| {
            running.tick(self.ticks_until(*time));
            running.add(event);
            let Event::Hit { hit, .. } = *event else {
                return None;
            };
            Some(Hit {
                combo: running.progress.combo,
                accuracy: running.accuracy(&self.weights),
                ..hit
            })
        });
        hits.collect()
    }

    pub fn at(&self, time_ms: f64) -> Progress {
        let now = micros(time_ms).clamp(-NEVER, NEVER);
        let mut running = Running::default();
        for (time, event) in self.events.iter().take_while(|(time, _)| *time <= now) {
            // Ticks are slow to count, and only a reset needs to know those before it.
            if event.breaks_combo() {
                running.tick(self.ticks_until(*time));
            }
            running.add(event);
        }
        running.tick(self.ticks_until(now));
        running.progress.score.accuracy = running.accuracy(&self.weights);
        running.progress
    }

    /// When the last thing happens that counts.
    pub fn end_ms(&self) -> Option<f64> {
        self.events.last().map(|&(time, _)| millis(time))
    }

    fn ticks_until(&self, time: Micros) -> u64 {
        let in_list = |runs: &Vec<(Ticks, u64)>| {
            let started = &runs[..runs.partition_point(|(run, _)| run.from <= time)];
            started
                .last()
                .map_or(0, |(run, before)| before + run.until(time))
        };
        self.ticks.iter().map(in_list).sum()
    }
}

impl Event {
    fn breaks_combo(&self) -> bool {
        match self {
            Self::Hit { breaks_combo, .. } => *breaks_combo,
            Self::ComboBroken => true,
            Self::HoldDropped | Self::MineHit => false,
        }
    }
}

impl Running {
    fn tick(&mut self, ticks_so_far: u64) {
        let new = ticks_so_far - std::mem::replace(&mut self.ticks, ticks_so_far);
        self.gain(new.try_into().unwrap_or(u32::MAX));
    }

    fn gain(&mut self, gains: u32) {
        let Progress { score, combo } = &mut self.progress;
        *combo = combo.saturating_add(gains);
        score.max_combo = score.max_combo.max(*combo);
    }

    fn add(&mut self, event: &Event) {
        let score = &mut self.progress.score;
        match *event {
            Event::Hit {
                hit, curve_points, ..
            } => {
                score.counts[usize::from(hit.tier)] += 1;
                score.misses += u32::from(hit.offset_ms.is_none());
                self.curve_points += i128::from(curve_points);
            }
            Event::HoldDropped => score.dropped_holds += 1,
            Event::MineHit => score.mines_hit += 1,
            Event::ComboBroken => {}
        }
        if event.breaks_combo() {
            self.progress.combo = 0;
        } else if let Event::Hit { .. } = event {
            self.gain(1);
        }
    }

    fn accuracy(&self, weights: &Weights) -> f64 {
        weights.accuracy(&self.progress.score, self.curve_points)
    }
}
