//! A chart sorted into columns, ready for many plays.

use outrigger_rules::{HoldRule, JudgementSpec, Matching, Rounding};

use crate::time::{Micros, NEVER, micros, nearest_millisecond};
use crate::{Chart, NoteKind};

pub(crate) struct Layout {
    pub(super) lanes: Vec<Lane>,
}

#[derive(Clone, Default)]
pub(super) struct Lane {
    /// Taps, holds and rolls. Where the nearest note gets a press, lifts and short mines as well.
    pub notes: Vec<Target>,
    pub lifts: Vec<Target>,
    pub mines: Vec<Target>,
}

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub start: Micros,
    pub end: Micros,
    /// Before this time, the note before it locks the column.
    pub locked_until: Micros,
    /// From this time on, presses belong to the following note.
    pub yields_at: Micros,
    /// For a mine, how long a beat is there.
    pub beat: u32,
    pub kind: NoteKind,
}

impl Layout {
    pub fn new(chart: &Chart, rules: &JudgementSpec) -> Self {
        let time = |ms: f64| {
            let time = micros(ms.clamp(-crate::MAX_TIME_MS, crate::MAX_TIME_MS));
            if rules.rounding == Rounding::Floor {
                nearest_millisecond(time)
            } else {
                time
            }
        };
        let mut lanes = vec![Lane::default(); chart.keys.into()];
        let even_share = chart.notes.len() / lanes.len().max(1);
        for lane in &mut lanes {
            lane.notes.reserve(even_share + even_share / 4);
        }
        for note in &chart.notes {
            let Some(lane) = lanes.get_mut(usize::from(note.column)) else {
                continue;
            };
            let target = Target {
                start: time(note.time_ms),
                end: time(note.end_ms),
                locked_until: -NEVER,
                yields_at: NEVER,
                beat: 0,
                kind: note.kind,
            };
            let nearest = rules.matching == Matching::Nearest;
            match note.kind {
                NoteKind::Mine if rules.mines.is_none() => {}
                NoteKind::Mine if nearest && target.start == target.end => {
                    let beat = micros(beat_ms(chart, note.time_ms)) as u32;
                    append(&mut lane.notes, Target { beat, ..target }, rules);
                }
                NoteKind::Mine => lane.mines.push(target),
                NoteKind::Lift if !nearest => append(&mut lane.lifts, target, rules),
                _ => append(&mut lane.notes, target, rules),
            }
        }
        Self { lanes }
    }
}

/// The length of a beat at a time, up to a minute. A chart with no tempo has 60 beats a minute.
fn beat_ms(chart: &Chart, time_ms: f64) -> f64 {
    let so_far = chart
        .tempos
        .partition_point(|tempo| tempo.time_ms <= time_ms);
    let tempo = chart.tempos.get(so_far.saturating_sub(1));
    60e3 / tempo.map_or(60.0, |tempo| tempo.bpm.max(1.0))
}

/// Adds a column's next note, with what it and the note before it mean for each other.
#[inline]
fn append(targets: &mut Vec<Target>, mut target: Target, rules: &JudgementSpec) {
    if let Some(before) = targets.last_mut() {
        match rules.matching {
            Matching::EarliestLocked => target.locked_until = before.start,
            Matching::EarliestUntilNext => before.yields_at = target.start,
            Matching::Earliest | Matching::Nearest => {}
            other => unreachable!("unhandled matching {other:?}"),
        }
        // A sustained hold looks at every stroke up to its end, so holds that
        // overlap would take quadratic time. StepMania's rows cannot express them.
        if matches!(rules.holds, HoldRule::Sustain { .. }) {
            before.end = before.end.min(target.start);
        }
    }
    targets.push(target);
}
