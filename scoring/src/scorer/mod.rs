//! Scores many plays of one chart.

mod counted;

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use outrigger_rules::{Calculator, Judgement, Modifier};

use crate::chart::Length;
use crate::judge::{Engine, Layout, Timeline, Timing};
use crate::replay::check_rate;
use crate::{
    Chart, Difficulty, OwnRules, PackedReplay, PlayInfo, Playback, ReplayError, Score, Window,
    is_available,
};

pub use counted::Counted;

/// Rises, from 1, whenever the same play of the same chart can come to another score or rank.
/// Store it with any score that is kept.
pub const JUDGING_VERSION: u32 = 2;

/// How many rates or lists of modifiers a scorer stays prepared for.
const PREPARED: usize = 256;
/// How many notes it may keep in all, over those lists.
const PREPARED_NOTES: usize = 2_000_000;

/// One chart under one judgement and calculator. What plays have in common is
/// worked out on first use and kept, so keep a scorer for as long as those three hold.
pub struct Scorer {
    chart: Arc<Chart>,
    judgement: Arc<Judgement>,
    calculator: Option<Calculator>,
    own_rules: Option<OwnRules>,
    engine: Engine,
    timings: HashMap<u64, Timing>,
    variants: HashMap<Vec<Modifier>, Variant>,
}

/// The chart under one list of modifiers.
struct Variant {
    layout: Arc<Layout>,
    length: Length,
    /// By the bits of the rate; none where the calculator has no answer.
    difficulties: HashMap<u64, Option<Difficulty>>,
}

/// The calculator in force: the player's `choice`, or else the judgement's.
/// None if this build lacks it.
pub fn calculator_in_force(
    judgement: &Judgement,
    choice: Option<Calculator>,
) -> Option<Calculator> {
    choice
        .or(judgement.calculator())
        .filter(|&calculator| is_available(calculator))
}

impl Scorer {
    /// Judges every play by the same windows, as a leaderboard does.
    /// `chart` is one that [`Chart::checked`] gave.
    pub fn new(
        chart: impl Into<Arc<Chart>>,
        judgement: &Judgement,
        calculator: Option<Calculator>,
    ) -> Self {
        Self {
            chart: chart.into(),
            judgement: Arc::new(judgement.clone()),
            calculator,
            own_rules: None,
            engine: Engine::default(),
            timings: HashMap::new(),
            variants: HashMap::new(),
        }
    }

    /// Applies a replay's Hard Rock or Easy too, to compare with its header.
    /// [`OwnRules::built_in`] gives the judgement to go with them.
    pub fn with_own_rules(mut self, rules: &OwnRules) -> Self {
        self.own_rules = Some(rules.clone());
        self.timings.clear();
        self
    }

    /// The judgement that it applies.
    pub fn judgement(&self) -> &Judgement {
        &self.judgement
    }

    /// Whether a play belongs on the chart's leaderboard. Beyond [`PlayInfo::ranks`], that takes
    /// the chart: a failed play of osu!stable or Quaver shows only in its too few judgements.
    pub fn ranks(&mut self, info: &PlayInfo) -> bool {
        // Modifiers that cannot be reproduced leave the length unknown.
        info.ranks()
            && (info.unreproducible.is_some()
                || !info.ended_early(self.variant(&info.modifiers).length))
    }

    /// Judges a play at its own rate and with its own modifiers.
    pub fn score(&mut self, replay: &PackedReplay) -> Result<Score, ReplayError> {
        Ok(self.judge(replay, false)?.0)
    }

    /// Judges a play, and lists its hits.
    pub fn playback(&mut self, replay: &PackedReplay) -> Result<Playback, ReplayError> {
        let (score, timeline) = self.judge(replay, true)?;
        let timeline = timeline.expect("it was asked for");
        Ok(Playback {
            hits: timeline.hits(),
            windows: self.windows(replay.info.rate)?,
            score,
            timeline,
        })
    }

    /// Each tier's window on this chart at `rate`, Miss last.
    pub fn windows(&self, rate: f64) -> Result<Vec<Window>, ReplayError> {
        check_rate(rate)?;
        let timing = Timing::new(
            &self.judgement,
            self.chart.overall_difficulty,
            rate,
            self.window_scale(),
        );
        Ok(timing.real_windows(&self.judgement))
    }

    fn window_scale(&self) -> f64 {
        self.own_rules.as_ref().map_or(1.0, OwnRules::window_scale)
    }

    fn judge(
        &mut self,
        replay: &PackedReplay,
        with_timeline: bool,
    ) -> Result<(Score, Option<Timeline>), ReplayError> {
        let info = &replay.info;
        if let Some(reason) = &info.unreproducible {
            return Err(ReplayError::Unreproducible(reason.clone()));
        }
        check_rate(info.rate)?;
        let layout = self.variant(&info.modifiers).layout.clone();
        let (judgement, scale) = (&self.judgement, self.window_scale());
        let timing = prepared(&mut self.timings, PREPARED, &info.rate.to_bits(), || {
            Timing::new(judgement, self.chart.overall_difficulty, info.rate, scale)
        });
        let (mut score, timeline) =
            self.engine
                .judge(judgement, timing, &layout, replay, with_timeline);

        score.performance = self.rate(&score, info.rate, &info.modifiers);
        let is_foreign = |calculator| !self.judgement.is_standard_for(calculator);
        score.performance_nonstandard =
            score.performance.is_some() && self.calculator.is_some_and(is_foreign);
        Ok((score, timeline))
    }

    /// The performance of a whole play.
    fn rate(&mut self, score: &Score, rate: f64, modifiers: &[Modifier]) -> Option<f64> {
        let (judgement, own_rules) = (self.judgement.clone(), self.own_rules.clone());
        let difficulty = self.difficulty(rate, modifiers)?;
        difficulty
            .performance_of(score, &judgement, own_rules.as_ref())
            .ok()
    }

    fn difficulty(&mut self, rate: f64, modifiers: &[Modifier]) -> Option<&mut Difficulty> {
        let (calculator, chart) = (self.calculator?, self.chart.clone());
        let difficulties = &mut self.variant(modifiers).difficulties;
        let rate_chart = || Difficulty::new(calculator, &chart.modified(modifiers), rate).ok();
        prepared(difficulties, PREPARED, &rate.to_bits(), rate_chart).as_mut()
    }

    fn variant(&mut self, modifiers: &[Modifier]) -> &mut Variant {
        let most = PREPARED.min(PREPARED_NOTES / self.chart.notes.len().max(1));
        prepared(&mut self.variants, most, &modifiers.to_vec(), || {
            let chart = self.chart.modified(modifiers);
            Variant {
                layout: Arc::new(Layout::new(&chart, self.judgement.spec())),
                length: chart.length(),
                difficulties: HashMap::new(),
            }
        })
    }
}

/// The value kept for `key`, made if need be. A full cache starts again empty.
fn prepared<'a, K: Clone + Eq + Hash, V>(
    cache: &'a mut HashMap<K, V>,
    capacity: usize,
    key: &K,
    make: impl FnOnce() -> V,
) -> &'a mut V {
    if cache.len() >= capacity && !cache.contains_key(key) {
        cache.clear();
    }
    cache.entry(key.clone()).or_insert_with(make)
}
