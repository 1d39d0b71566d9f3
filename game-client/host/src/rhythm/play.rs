//! What a rhythm game says on its game thread.

use std::sync::Arc;

use outrigger_proto::Refusal;
use outrigger_proto::v1::{self, event::Event};
use outrigger_proto_rhythm::rules::Judgement;

use super::chart::{check_chart, has_even_lists};
use crate::game::GameThread;

/// What mods are told when a play begins. Making one allocates, so make it
/// before the game thread needs it.
#[derive(Clone, Debug)]
pub struct Play {
    /// The `play.start` event.
    pub start: v1::PlayStart,
    /// The notes as played, when a modifier changed them. Without it, mods read
    /// the library's.
    pub chart: Option<Arc<v1::Chart>>,
}

/// Each is false when no mod gets its event, for one of the reasons in
/// [`Unsent`](crate::Unsent).
impl GameThread {
    /// Selects a chart, whose id must be from 1 to 2^53 - 1.
    pub fn select(&mut self, chart_id: u64) -> bool {
        let selected = v1::ChartSelected {
            chart_id,
            ..Default::default()
        };
        self.emit(&v1::Event::from(Event::ChartSelected(selected)))
            .is_ok()
    }

    /// Begins a play.
    pub fn start_play(&mut self, play: &Arc<Play>) -> bool {
        let sent = self.emit_with("play.start", &play.start, Arc::<Play>::clone(play));
        sent.is_ok() && is_playable(&play.start) && play.chart.as_deref().is_none_or(has_even_lists)
    }

    /// Reports a judged note, and gives it its `seq`. When the ring is full, mods
    /// get `events.dropped` in its place.
    #[inline]
    pub fn hit(&mut self, hit: v1::Hit) -> bool {
        let hit = Event::Hit(v1::Hit { seq: 0, ..hit });
        self.emit(&v1::Event::from(hit)).is_ok()
    }

    /// Ends the play. A name or a replay id that it lacks is taken from the play's start,
    /// so the game thread needs no text of its own.
    pub fn end_play(&mut self, end: v1::PlayEnd) -> bool {
        self.emit(&v1::Event::from(Event::PlayEnd(end))).is_ok()
    }
}

impl Play {
    /// A live play of an unmodified chart, with the judgement's windows at the
    /// chart's overall difficulty.
    pub fn new(chart_id: u64, rate: f64, judgement: &Judgement, overall_difficulty: f64) -> Self {
        let windows = judgement.tiers().iter().map(|tier| v1::TierWindow {
            name: tier.name.clone(),
            window_ms: tier.window(overall_difficulty),
        });
        let start = v1::PlayStart {
            chart_id,
            rate,
            judgement: judgement.name().to_owned(),
            windows: windows.collect(),
            ..Default::default()
        };
        Self { start, chart: None }
    }
}

/// Mods pass a play's chart and rate on to calls that would throw at zero.
pub fn check_play(start: &v1::PlayStart, chart: Option<&v1::Chart>) -> Result<(), Refusal> {
    if !is_playable(start) {
        let (id, rate) = (start.chart_id, start.rate);
        let problem = format!("chartId and rate must be above 0, got {id} and {rate}");
        return Err(Refusal::new("", problem));
    }
    (chart.map_or(Ok(()), check_chart)).map_err(|refusal| refusal.within("chart"))
}

fn is_playable(start: &v1::PlayStart) -> bool {
    start.chart_id > 0 && start.rate > 0.0
}
