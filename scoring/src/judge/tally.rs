//! Adds up what the rules decide.

use outrigger_rules::Judgement;

use super::combo::Combo;
use super::timeline::Event;
use super::{Hit, Part, Score, Timeline, Timing, Weights};
use crate::time::{Micros, millis};

pub(super) struct Tally<'a> {
    pub column: u8,
    pub combo: Combo,
    judgement: &'a Judgement,
    timing: &'a Timing,
    /// Kept only for a timeline.
    events: Option<Vec<(Micros, Event)>>,
    /// A bit for each tier that resets the combo.
    breaking_tiers: u32,
    /// Whether there is a curve or a timeline, which need more than a hit's tier.
    detailed: bool,
    curve_points: i128,
    /// Counted at the end: a store to an address that depends on the tier would
    /// hold up the loads for the next note.
    tiers: Vec<u8>,
    score: Score,
}

/// A judgement that is not a miss by timeout.
pub(super) struct Verdict {
    pub time: Micros,
    pub part: Part,
    pub tier: usize,
    /// The signed error that is reported, on the scale of a press.
    pub offset: Micros,
    /// What a curve weighs, on the scale of a press.
    pub error: Micros,
}

impl<'a> Tally<'a> {
    pub fn new(
        judgement: &'a Judgement,
        timing: &'a Timing,
        with_timeline: bool,
        notes: usize,
    ) -> Self {
        let tiers = judgement.tiers().iter().enumerate();
        Self {
            column: 0,
            combo: Combo::with_capacity(notes),
            judgement,
            timing,
            detailed: timing.curve.is_some() || with_timeline,
            events: with_timeline.then(Vec::new),
            breaking_tiers: tiers
                .map(|(index, tier)| u32::from(tier.breaks_combo) << index)
                .sum(),
            curve_points: 0,
            tiers: Vec::with_capacity(notes),
            score: Score::default(),
        }
    }

    /// Grades a press on a note that starts at `start`, and returns the tier.
    #[inline(always)]
    pub fn press(&mut self, time: Micros, start: Micros, part: Part) -> usize {
        let offset = time - start;
        let error = offset.abs();
        let tier = self.timing.press.grade(error);
        self.count(Verdict {
            time,
            part,
            tier,
            offset,
            error,
        });
        tier
    }

    pub fn miss(&mut self, time: Micros, part: Part) {
        self.count(Verdict {
            time,
            part,
            tier: self.timing.miss,
            offset: 0,
            error: 0,
        });
    }

    #[inline(always)]
    fn count(&mut self, verdict: Verdict) {
        self.tiers.push(verdict.tier as u8);
        let breaks_combo = self.breaking_tiers >> verdict.tier & 1 == 1;
        if !breaks_combo {
            self.combo.gain(verdict.time);
        } else {
            self.combo.reset(verdict.time);
        }
        if !self.detailed {
            return;
        }
        let is_hit = verdict.tier != self.timing.miss;
        let curve = self.timing.curve.as_ref().filter(|_| is_hit);
        let curve_points = curve.map_or(0, |curve| curve.units(verdict.error));
        self.curve_points += i128::from(curve_points);
        if self.events.is_some() {
            self.record_hit(verdict, curve_points, breaks_combo);
        }
    }

    pub fn drop_hold(&mut self, time: Micros) {
        self.score.dropped_holds += 1;
        self.record(time, Event::HoldDropped);
    }

    pub fn mine(&mut self, time: Micros) {
        self.score.mines_hit += 1;
        self.record(time, Event::MineHit);
        if self
            .judgement
            .spec()
            .mines
            .is_some_and(|mines| mines.counts_as_miss)
        {
            self.miss(time, Part::Tap);
        }
    }

    /// Counts what a hold rule decided. It can give a tier that the error alone
    /// would not, and then the offset and a curve's weight follow the tier.
    #[inline(always)]
    pub fn count_hold(&mut self, mut verdict: Verdict) {
        if self.detailed {
            let windows = &self.timing.windows;
            let least = verdict
                .tier
                .checked_sub(1)
                .map_or(0, |better| windows[better]);
            let window = windows[verdict.tier];
            verdict.error = verdict.error.clamp(least, window);
            verdict.offset = verdict.offset.clamp(-window, window);
        }
        self.count(verdict);
    }

    #[cold]
    fn record_hit(&mut self, verdict: Verdict, curve_points: i64, breaks_combo: bool) {
        let is_hit = verdict.tier != self.timing.miss;
        let hit = Hit {
            time_ms: millis(verdict.time),
            column: self.column,
            tier: verdict.tier as u8,
            part: verdict.part,
            offset_ms: is_hit.then(|| self.timing.real_ms(verdict.offset)),
            // Only the timeline, which has every column, can know these.
            combo: 0,
            accuracy: 0.0,
        };
        let event = Event::Hit {
            hit,
            curve_points,
            breaks_combo,
        };
        self.record(verdict.time, event);
    }

    fn record(&mut self, time: Micros, event: Event) {
        if let Some(events) = &mut self.events {
            events.push((time, event));
        }
    }

    pub fn finish(self) -> (Score, Option<Timeline>) {
        let mut score = self.score;
        for (tier, count) in (0..=self.timing.miss as u8).zip(&mut score.counts) {
            *count = memchr::memchr_iter(tier, &self.tiers).count() as u32;
        }
        let weights = Weights::new(self.judgement);
        score.misses = score.counts[self.timing.miss];
        score.accuracy = weights.accuracy(&score, self.curve_points);
        let timeline = self.events.map(|mut events| {
            let resets = self.combo.resets.iter();
            events.extend(resets.map(|&time| (time, Event::ComboBroken)));
            Timeline::new(events, &self.combo.ticks, weights)
        });
        score.max_combo = self.combo.longest();
        (score, timeline)
    }
}
