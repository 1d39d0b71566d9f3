//! One play or playback: its rules, its clock, and what has been pressed and judged so far.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use outrigger_host::v1::PlayEnd;
use outrigger_library::scoring::{Calculator, Chart, Hit, Judgement, Live, PlayInfo};
use parking_lot::{Mutex, MutexGuard};

/// How many hits the playfield gets with each frame: enough to light every column.
const LATEST_HITS: usize = 24;

pub struct Play {
    /// Differs from every other play's.
    pub serial: u64,
    pub chart_id: u64,
    /// With the play's modifiers applied.
    pub chart: Arc<Chart>,
    pub last_note_ms: f64,
    pub info: PlayInfo,
    pub judgement: Arc<Judgement>,
    pub calculator: Option<Calculator>,
    /// Of the replay that is played back.
    pub replay_id: Option<u64>,
    pub source: Source,
    pub clock: Clock,
    /// The keys, and the verdict on them. For a bot or a replay, both run ahead of the clock.
    pub(super) live: Mutex<Live>,
    /// How it ended, and at which chart time.
    pub(super) end: OnceLock<(Ending, f64)>,
    /// What mods were told at its end, once they have been.
    pub(super) result: OnceLock<PlayEnd>,
}

/// Where a play's keys come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Keyboard,
    Bot,
    Replay,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    /// A playback reached its end.
    Watched,
    /// Under this replay id.
    Recorded(u64),
    /// Finished, but the library could not keep it, for this reason.
    Unsaved(String),
    Abandoned,
}

/// Chart time, as a function of real time.
#[derive(Clone, Copy)]
pub struct Clock {
    pub started: Instant,
    pub start_ms: f64,
    /// Chart milliseconds in a real one: the rate, times the speed of a playback.
    pub pace: f64,
}

/// What the playfield shows of a play.
pub struct Moment {
    pub time_ms: f64,
    pub combo: usize,
    /// Whether each column's key is down.
    pub held: Vec<bool>,
    pub latest_hits: Vec<Hit>,
}

/// How a play has gone so far.
pub struct Standing {
    /// None before the first note is judged.
    pub accuracy: Option<f64>,
    pub max_combo: u32,
    /// By tier, Miss last.
    pub counts: Vec<u32>,
}

impl Clock {
    pub fn now_ms(&self) -> f64 {
        self.start_ms + self.started.elapsed().as_secs_f64() * 1000.0 * self.pace
    }

    pub fn instant_of(&self, time_ms: f64) -> Instant {
        let real_ms = (time_ms - self.start_ms).max(0.0) / self.pace;
        self.started + Duration::from_secs_f64(real_ms / 1000.0)
    }
}

impl Play {
    /// None while it runs.
    pub fn ending(&self) -> Option<&Ending> {
        self.end.get().map(|(ending, _)| ending)
    }

    pub fn moment(&self) -> Moment {
        let time_ms = self.time_ms();
        let live = self.live();
        let (edges, hits) = (&live.replay().edges, &live.playback().hits);
        let edges = &edges[..edges.partition_point(|edge| edge.time_ms <= time_ms)];
        let hits = &hits[..hits.partition_point(|hit| hit.time_ms <= time_ms)];
        let is_down = |column| {
            edges
                .iter()
                .rfind(|edge| edge.column == column)
                .is_some_and(|edge| edge.down)
        };
        Moment {
            time_ms,
            combo: live.playback().at(time_ms).combo as usize,
            held: (0..self.chart.keys).map(is_down).collect(),
            latest_hits: hits[hits.len().saturating_sub(LATEST_HITS)..].to_vec(),
        }
    }

    pub fn standing(&self) -> Standing {
        self.standing_at(self.time_ms())
    }

    pub(super) fn standing_at(&self, time_ms: f64) -> Standing {
        let score = self.live().playback().at(time_ms).score;
        Standing {
            accuracy: (score.judged() > 0).then_some(score.accuracy),
            max_combo: score.max_combo,
            counts: score.counts[..self.judgement.tiers().len()].to_vec(),
        }
    }

    fn time_ms(&self) -> f64 {
        self.end
            .get()
            .map_or_else(|| self.clock.now_ms(), |&(_, time_ms)| time_ms)
    }

    pub(super) fn live(&self) -> MutexGuard<'_, Live> {
        self.live.lock()
    }
}
